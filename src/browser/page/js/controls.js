// What counts as a control, and what all controls have in common.

import { closest, elementOf } from "./dom.js";

const CONTROL_ROLES = [
  "button",
  "link",
  "checkbox",
  "radio",
  "switch",
  "tab",
  "option",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "treeitem",
  "textbox",
  "searchbox",
  "combobox",
  "slider",
  "spinbutton",
];
export const CONTROL = [
  "a[href],button,input,select,textarea,summary,option",
  ...CONTROL_ROLES.map((role) => `[role=${role}]`),
].join();

const NOT_TEXT = new Set(["checkbox", "radio", "file", "button", "submit", "reset", "image", "hidden"]);

/** @param {Element | null} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export const hasValue = (element) =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && !NOT_TEXT.has(element.type));

/** @param {Element} element */
export const isEditingHost = (element) =>
  /^(|true|plaintext-only)$/.test(element.getAttribute("contenteditable") ?? "no");

/** @param {Node} node */
export const isDisabled = (node) =>
  Boolean(closest(node, `${CONTROL},label`)?.matches(":disabled")) ||
  closest(node, "[aria-disabled]")?.getAttribute("aria-disabled") === "true";

/** A label stands for its control. @param {Node} node */
export function controlOf(node) {
  const found = closest(node, `${CONTROL},label`);
  return (found instanceof HTMLLabelElement ? found.control : null) ?? found ?? elementOf(node);
}

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  // Each list costs a walk of the whole document.
  if (!element.id && !element.closest("label")) return [];
  const { labels } = /** @type {HTMLInputElement} */ (element);
  // Firefox keeps a label on the list after its `for` has changed.
  return [...(labels ?? [])].filter((label) => !label.htmlFor || label.htmlFor === element.id);
}

/** Tells the page of a value that no keystroke could have set. @param {Element} element */
export function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}
