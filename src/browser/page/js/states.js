// The states and the value that an element shows in the accessibility tree.

import { CONTROL, hasValue } from "./controls.js";
import { closest } from "./dom.js";
import { isModal } from "./modal.js";
import { blocksUnder } from "./shown.js";
import { squeeze } from "./strings.js";

/** The bits of `States` in Rust. */
const STATE = {
  checked: 1,
  mixed: 2,
  pressed: 4,
  selected: 8,
  expanded: 16,
  collapsed: 32,
  disabled: 64,
  readonly: 128,
  required: 256,
  invalid: 512,
  multiple: 1024,
  busy: 2048,
  modal: 4096,
  filled: 8192,
};

/** @param {Element} element @param {string} role */
export function statesOf(element, role) {
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  const field = /** @type {HTMLInputElement} */ (element);
  const native = element.matches("input,select,textarea");
  const tick = element.matches("input[type=checkbox],input[type=radio]")
    ? field.indeterminate && role === "checkbox"
      ? "mixed"
      : String(field.checked)
    : aria("checked");
  const open =
    element.localName === "summary"
      ? String(element.parentElement?.hasAttribute("open"))
      : /button|link|box$|tab$|item|row/.test(role)
        ? aria("expanded")
        : null;
  const ticks = /checkbox|radio|switch|option|treeitem/.test(role);
  const complains = native && field.validity?.valid === false && !field.validity.valueMissing;
  const states = {
    checked: ticks && tick === "true",
    mixed: (ticks && tick === "mixed") || aria("pressed") === "mixed",
    pressed: aria("pressed") === "true",
    selected: element instanceof HTMLOptionElement ? element.selected : aria("selected") === "true",
    expanded: open === "true",
    collapsed: open === "false",
    disabled:
      (element.matches(":disabled") && element.localName !== "fieldset") ||
      aria("disabled") === "true" ||
      (element.matches(CONTROL) && closest(element, "[aria-disabled=true]") !== null),
    readonly:
      (hasValue(element) && element.hasAttribute("readonly") && role !== "combobox") ||
      aria("readonly") === "true",
    required:
      ((native && element.hasAttribute("required")) || aria("required") === "true") &&
      /box$|spin|radiogroup/.test(role) &&
      role !== "checkbox",
    invalid: (aria("invalid") ?? String(complains)) !== "false",
    multiple:
      (element.localName === "select" && element.hasAttribute("multiple")) ||
      aria("multiselectable") === "true",
    busy: aria("busy") === "true",
    modal: role.endsWith("dialog") && (aria("modal") === "true" || isModal(element)),
    filled: element.localName === "input" && field.type === "password" && field.value !== "",
  };
  return Object.entries(states).reduce(
    (bits, [name, on]) => (on ? bits | STATE[/** @type {keyof STATE} */ (name)] : bits),
    0,
  );
}

/** What a slider or a spin button says, which is nothing for an empty one. @param {Element} element */
export function rangeValue(element) {
  const said = element.getAttribute("aria-valuetext");
  if (!hasValue(element)) return said || (element.getAttribute("aria-valuenow") ?? "");
  return element.type === "password" ? "" : (element.type === "range" && said) || element.value;
}

/** @param {Element} element @param {string} role */
export function shownValue(element, role) {
  if (element instanceof HTMLInputElement && element.type === "file") {
    return [...(element.files ?? [])].map((file) => file.name).join(", ") || "No file chosen";
  }
  if (/slider|spinbutton/.test(role)) return rangeValue(element);
  if (hasValue(element)) return element.type === "password" ? "" : element.value;
  if (element instanceof HTMLSelectElement)
    return role === "combobox" ? squeeze(element.options[element.selectedIndex]?.label) : "";
  if (/progressbar|meter|scrollbar/.test(role)) {
    return (
      element.getAttribute("aria-valuetext") ??
      element.getAttribute("aria-valuenow") ??
      element.getAttribute("value") ??
      ""
    );
  }
  if (!/textbox|searchbox|combobox/.test(role) || !(element instanceof HTMLElement)) return "";
  // What is rendered only near the screen has no `innerText` meanwhile.
  const isDeferred = element.checkVisibility() && !element.checkVisibility({ contentVisibilityAuto: true });
  return isDeferred ? blocksUnder(element).join("\n") : element.innerText;
}
