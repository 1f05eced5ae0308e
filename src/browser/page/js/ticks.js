// Whether the page states that a target is checked, or that it is expanded.

import { controlBeside, widgetBeside } from "./captions.js";
import { CONTROL, controlOf } from "./controls.js";
import { descendants, lineage } from "./dom.js";
import { expanderOf, ownBox } from "./tree_items.js";
import { isBox, watchValue } from "./typed_values.js";
import { isShown } from "./visibility.js";

/** @typedef {"on" | "off" | "mixed" | "several" | "unknown"} State */

const BOX = "input[type=checkbox],input[type=radio],[aria-checked]";
const EXPANDER = "[aria-expanded],details,summary";
/** The controls that a native box inside them speaks for. */
const BOX_HOLDER = "[role=checkbox],[role=switch],[role=radio],[role=option],[role^=menuitem]";

/** The `aria-checked` with which each native box was first seen. @type {WeakMap<Element, string | null>} */
const firstSaid = new WeakMap();

/** @param {string | boolean | null} said @returns {State} */
function stateFrom(said) {
  const word = String(said).toLowerCase();
  return word === "true" ? "on" : word === "false" ? "off" : word === "mixed" ? "mixed" : "unknown";
}

/**
 * A page that cancels the click and keeps the state itself tells it only in `aria-checked`.
 * Other pages write that attribute once, and never again.
 * @param {HTMLInputElement} box
 */
function nativeState(box) {
  const said = box.getAttribute("aria-checked");
  const own = stateFrom(box.indeterminate && box.type === "checkbox" ? "mixed" : box.checked);
  if (!firstSaid.has(box)) firstSaid.set(box, said);
  if (firstSaid.get(box) === said) return said === "mixed" ? "mixed" : own;
  firstSaid.set(box, "kept up");
  return said === null ? own : stateFrom(said);
}

/** @param {Element} element */
const ownChecked = (element) =>
  element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type)
    ? nativeState(element)
    : stateFrom(
        ["checked", "pressed", "selected"]
          .map((name) => element.getAttribute(`aria-${name}`))
          .find(Boolean) ?? null,
      );

/** @param {Element} element */
function ownExpanded(element) {
  const details = element.localName === "summary" ? element.parentElement : element;
  return stateFrom(
    details?.localName === "details" ? details.hasAttribute("open") : element.getAttribute("aria-expanded"),
  );
}

/** The parts that have a state, less those that only back another. @param {Element} element @param {string} selector */
function partsOf(element, selector) {
  const all = [...descendants(element)].filter((one) => one.matches(selector));
  const outer = all.filter((one) => !lineage(one).some((other) => other !== one && all.includes(other)));
  const offered = outer.filter((one) => !one.matches("input[aria-hidden=true]"));
  return offered.length ? offered : outer;
}

/** @param {Element[]} parts @param {(element: Element) => State} read @returns {State} */
const stateOfOnly = ([only, another], read) => (another ? "several" : only ? read(only) : "unknown");

/** @param {Element} control @returns {State} */
function checkedState(control) {
  const own = ownChecked(control);
  // An item of a tree may call itself unchecked while its box says that some of its children are.
  if (
    own === "off" &&
    control.querySelector(BOX)?.matches(":indeterminate:not([type=radio]),[aria-checked=mixed]")
  )
    return "mixed";
  if (control.matches(CONTROL) && (own !== "unknown" || !control.matches(BOX_HOLDER))) return own;
  if (control.hasAttribute("aria-checked")) return own;
  const inside = stateOfOnly(partsOf(control, BOX), ownChecked);
  if (inside !== "unknown" && inside !== "several") return inside;
  if (own !== "unknown" || inside === "several") return own === "unknown" ? inside : own;
  const beside = control.localName === "label" ? controlBeside(control) : widgetBeside(control);
  return beside ? checkedState(beside) : "unknown";
}

/** @param {Element} control @returns {State} */
function expandedState(control) {
  const sameWords = lineage(control).filter(
    (one) => one === control || (!control.matches(CONTROL) && one.textContent === control.textContent),
  );
  const own = sameWords.find((one) => one.matches(EXPANDER));
  if (own || control.matches(CONTROL)) return own ? ownExpanded(own) : "unknown";
  const parts = partsOf(control, EXPANDER).filter(isShown);
  return stateOfOnly(parts, ownExpanded);
}

/**
 * An element that has left the page keeps what it was given, which says nothing of what the page took.
 * @param {{node: Node | null, toggle: "checked" | "expanded", watches?: boolean}} options @returns {State}
 */
export function readToggle({ node, toggle, watches }) {
  const control = node?.isConnected ? controlOf(node) : null;
  if (!control) return "unknown";
  if (watches && isBox(control)) watchValue(control);
  return toggle === "checked" ? checkedState(control) : expandedState(control);
}

/** The arrow or the box of an item in a tree, whose words do something else. @param {{node: Node | null, toggle: string}} options */
export function partToToggle({ node, toggle }) {
  const item = node && controlOf(node);
  if (!item?.matches("[role=treeitem]")) return null;
  return toggle === "checked" ? ownBox(item) : expanderOf(item);
}

/** Null unless the page states one or the other. @param {Node} node */
export function isTicked(node) {
  const state = readToggle({ node, toggle: "checked" });
  return state === "on" || state === "off" ? state === "on" : null;
}
