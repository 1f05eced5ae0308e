// Whether a target is checked or pressed.

import { controlBeside, widgetBeside } from "./captions.js";
import { CONTROL, controlOf } from "./controls.js";
import { descendants } from "./dom.js";
import { isDrawnSwitch, isSwitchedOn } from "./drawn_state.js";

const TICKED = "[type=checkbox],[type=radio],[aria-checked]";

/** The `aria-checked` with which each native box was first seen. @type {WeakMap<Element, string | null>} */
const firstSaid = new WeakMap();

/**
 * A page that cancels the click and keeps the state itself tells it only in `aria-checked`.
 * Other pages write that attribute once, and never again.
 * @param {HTMLInputElement} box
 */
function isBoxTicked(box) {
  const said = box.getAttribute("aria-checked");
  if (!firstSaid.has(box)) firstSaid.set(box, said);
  if (firstSaid.get(box) === said) return box.checked;
  firstSaid.set(box, "kept up");
  return said === null ? box.checked : said === "true";
}

/** @param {Element} element */
function boxOf(element) {
  const inside = element.shadowRoot || element.localName === "label" ? descendants(element) : [];
  const beside = element.localName === "label" ? controlBeside(element) : null;
  return element.querySelector(TICKED) ?? [...inside, beside].find((one) => one?.matches(TICKED));
}

/** Null if the target has no such state. @param {{node: Node | null}} options */
export function isTicked({ node }) {
  const own = node && controlOf(node);
  const control = own && !own.matches(CONTROL) ? (boxOf(own) ?? own) : own;
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type))
    return isBoxTicked(control);
  const said = control?.ariaChecked ?? control?.ariaPressed ?? control?.ariaSelected ?? null;
  if (said !== null || !control) return said === null ? null : said === "true";
  const drawn = widgetBeside(control) ?? control;
  return isDrawnSwitch(drawn) ? isSwitchedOn(drawn) : null;
}
