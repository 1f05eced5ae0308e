// Controls that take a value and no text: sliders, spin buttons, ratings, and dates in segments.

import { controlBeside, labelledBy } from "./captions.js";
import { CONTROL, hasValue, labelsOf } from "./controls.js";
import { descendants, elementOf, lineage } from "./dom.js";
import { SPLITTER, resizeHandleOf } from "./resize_handles.js";
import { squeeze } from "./strings.js";
import { isTicked } from "./ticks.js";
import { isShown } from "./visibility.js";

const RANGE = `input[type=range],[role=slider]:not(input),[role=spinbutton]:not(input),${SPLITTER}`;
const SEGMENT = "[role=spinbutton],[role=textbox][inputmode=numeric],input:not([aria-hidden=true])";
const STAR = "input[type=radio],[role=radio]";

/** @param {Element} element @param {string} selector */
const shownIn = (element, selector) =>
  [...descendants(element)].filter((one) => one.matches(selector) && isShown(one));

/** The parts of a date or time, in their order. @param {Element} field */
export function segmentsOf(field) {
  if (field.matches("[role=spinbutton]")) return [field];
  const all = shownIn(field, SEGMENT).filter((one) => one.localName !== "input" || hasValue(one));
  const spinners = all.filter((one) => one.matches("[role=spinbutton]"));
  const isNarrow = (/** @type {Element} */ one) => one.getBoundingClientRect().width <= 120;
  const parts =
    spinners.length > 1 ? spinners : field.matches("[role=group],fieldset") && all.every(isNarrow) ? all : [];
  return parts.length > 1 && parts.length <= 7 ? parts : [];
}

/** @param {Element} element */
function isSegment(element) {
  if (!element.matches("[role=spinbutton]:not(input)")) return false;
  return element.matches("[contenteditable]:not([contenteditable=false]),[inputmode]");
}

/** Stars that say nothing: a row of icons in two or three shapes. @param {Element} group */
function muteStarsOf(group) {
  const stars = [...group.children].filter((one) => isShown(one));
  const isIcon = (/** @type {Element} */ one) =>
    !one.textContent?.trim() &&
    !one.matches(CONTROL) &&
    !one.querySelector(CONTROL) &&
    getComputedStyle(one).cursor === "pointer";
  const shapes = new Set(stars.map((one) => one.querySelector("path")?.getAttribute("d") ?? one.className));
  const isRating = [5, 10].includes(stars.length) && stars.every(isIcon) && shapes.size <= 3;
  return isRating ? stars.map((node, index) => ({ node, number: index + 1, ticked: null })) : [];
}

/** A rating's stars with their numbers. None for radio buttons of another kind. @param {Element} group */
export function starsOf(group) {
  const stars = [...descendants(group)].filter((one) => one.matches(STAR));
  if (!stars.length) return muteStarsOf(group);
  const said = (/** @type {Element} */ star) =>
    squeeze(star.ariaLabel ?? (labelsOf(star)[0] ?? star).textContent);
  const numberOf = (/** @type {Element} */ star, /** @type {number} */ index) => {
    const told =
      /^\d+([.,]\d+)?/.exec(said(star))?.[0].replace(",", ".") ?? star.getAttribute("aria-posinset");
    if (told !== null) return Number(told);
    const value = star.getAttribute("value");
    if (value !== null && /^[\d.]+$/.test(value)) return Number(value);
    return /\p{L}/u.test(said(star)) ? NaN : index + 1;
  };
  const numbered = stars
    .map((node, index) => ({ node, number: numberOf(node, index), ticked: isTicked(node) }))
    .filter(({ number }) => !Number.isNaN(number));
  return numbered.length >= 3 && numbered.length >= stars.length - 1 ? numbered : [];
}

/** @param {Node} node @param {Element | null} control What the node is, or is the label of. */
export function valueControlOf(node, control) {
  const element = elementOf(node);
  if (!element || !control) return null;
  if (isSegment(control)) return { node: control, kind: "segments" };
  if (control.matches(RANGE)) return { node: control, kind: "range" };
  // A field in segments keeps its whole value in a hidden input, which its label names.
  const isStandIn = control.matches("input[aria-hidden=true]");
  if (hasValue(control) && !isStandIn) return null;
  const handle = resizeHandleOf(element);
  if (handle) return { node: handle, kind: "size" };
  const beside = controlBeside(element);
  const labelled = [...labelledBy(element), ...(beside?.matches(RANGE) ? [beside] : [])];
  for (const group of [...(isStandIn ? lineage(control).slice(1, 3) : [element]), ...labelled]) {
    if (group.matches(RANGE)) return { node: group, kind: "range" };
    if (group.querySelectorAll("*").length > 200) continue;
    if (segmentsOf(group).length) return { node: group, kind: "segments" };
    const [range, another] = shownIn(group, RANGE);
    if (range && !another) return { node: range, kind: "range" };
    if (starsOf(group).length) return { node: group, kind: "rating" };
  }
  return null;
}
