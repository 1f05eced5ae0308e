// What the accessibility tree does not tell of an element: that it is clickable, draggable, secret or inline.

import { CONTROL } from "./controls.js";
import { lineage } from "./dom.js";
import { isActionIcon } from "./guess.js";
import { generatedSigns } from "./numbers.js";
import { RESIZE_CURSOR, SPLITTER, isPaneBar } from "./resize_handles.js";
import { isShown } from "./visibility.js";

/** What marks an element for a listener further up, or is its own. */
const DELEGATED = "[data-href],[onclick]";

/** @typedef {Record<string, unknown>} Mark */
/**
 * What an element's ancestors are.
 * @typedef {{pointer: boolean, control: boolean, clickable: boolean}} Around
 */

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Around} around
 * @param {{pointer: boolean, secret: boolean}} found
 * @returns {Mark | null}
 */
export function markOf(element, style, around, found) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)
    return found.secret ? { secret: true } : null;
  if (element === document.body || element === document.documentElement) return null;
  if (element instanceof HTMLLabelElement && element.control) {
    const control = element.control;
    if (isShown(control) || !(control instanceof HTMLInputElement)) return null;
    const role = ["checkbox", "radio"].includes(control.type) ? control.type : "button";
    return { role, checked: control.checked, ...placeOf(element, style) };
  }
  if (element.matches(SPLITTER) || (RESIZE_CURSOR.test(style.cursor) && isPaneBar(element)))
    return { role: "separator", ...placeOf(element, style) };
  const grabbed = found.pointer && !around.pointer && style.cursor !== "pointer";
  if (element.getAttribute("draggable") === "true" || grabbed)
    return { draggable: true, ...placeOf(element, style) };
  if (around.control) return null;
  // What is drawn for a box is that box.
  if (
    found.pointer &&
    element.closest("label")?.control?.matches("[type=checkbox],[type=radio]") &&
    !element.textContent?.trim()
  )
    return null;
  const isPart = around.clickable && (takesItsOwnClick(element) || isActionIcon(element));
  if (((found.pointer && !around.pointer) || isPart) && !element.matches(CONTROL)) {
    return { clickable: true, cursorOnly: !element.matches(DELEGATED), ...placeOf(element, style) };
  }
  if (style.display === "inline" && isChip(element, style)) return { chip: textsOf(element) };
  // A style sheet's sign gives a number a node of its own.
  if (
    style.display === "inline" &&
    element.localName === "span" &&
    /\d/.test(element.firstChild?.nodeValue ?? "") &&
    generatedSigns(element).join("")
  )
    return { inline: true };
  const besideText = element.previousSibling instanceof Text || element.nextSibling instanceof Text;
  if (!besideText) return null;
  const inTree =
    element.matches("[id],[title],[lang],[aria-live],[tabindex]") || style.display === "inline-block";
  const flows = inTree && style.display.startsWith("inline") && !element.matches(CONTROL);
  // Cards are often laid out as inline blocks.
  return flows && !element.querySelector("div,p,h1,h2,h3,h4,h5,h6,ul") ? { inline: true } : null;
}

/** One of several labels side by side, each in a box of its own. @param {Element} element @param {CSSStyleDeclaration} style */
function isChip(element, style) {
  const isLike = (/** @type {"previousSibling" | "nextSibling"} */ side) => {
    let other = element[side];
    while (other && !(other instanceof Element) && !other.textContent?.trim()) other = other[side];
    return other instanceof Element && other.localName === element.localName;
  };
  return (
    (isLike("previousSibling") || isLike("nextSibling")) &&
    parseFloat(style.paddingLeft) >= 2 &&
    (style.backgroundColor !== "rgba(0, 0, 0, 0)" || parseFloat(style.borderLeftWidth) > 0) &&
    !element.closest("pre,code,kbd")
  );
}

/** Its first texts. @param {Element} element */
function textsOf(element) {
  const texts = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.length < 12 && walker.nextNode()) texts.push(walker.currentNode);
  return texts;
}

/** Whether a part of something clickable is an icon with a job of its own, or does the job of the whole. @param {Element} part */
function takesItsOwnClick(part) {
  if (!part.matches(DELEGATED)) return false;
  const text = part.textContent?.trim() ?? "";
  return !/[\p{L}\p{N}]/u.test(text) || (text.length > 2 && !part.parentElement?.closest(DELEGATED));
}

/**
 * Where an element belongs that the accessibility tree may leave out.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function placeOf(element, style) {
  if (style.display !== "inline" && element.textContent?.trim() && !element.closest("[aria-hidden=true]"))
    return {};
  let previous = element.previousSibling;
  while (previous && !(previous instanceof Element) && !previous.textContent?.trim())
    previous = previous.previousSibling;
  return { texts: textsOf(element), previous, ancestors: lineage(element).slice(1, 5) };
}
