// Controls that take a value and no text: sliders, spin buttons, ratings, and dates in segments.

import { controlBeside, labelledBy } from "./captions.js";
import { middleOf } from "./clipping.js";
import { CONTROL, hasValue, labelsOf } from "./controls.js";
import { descendants, elementOf, focused, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { squeeze } from "./strings.js";
import { isTicked } from "./ticks.js";
import { isShown } from "./visibility.js";

const RANGE = "input[type=range],[role=slider]:not(input),[role=spinbutton]:not(input)";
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

/** @param {Element} element @param {...string} attributes */
function numberIn(element, ...attributes) {
  const number = parseFloat(attributes.map((name) => element.getAttribute(name)).find(Boolean) ?? "");
  return Number.isNaN(number) ? null : number;
}

/** Where the ends of a slider's track are, and where it is held. @param {Element} slider */
function trackOf(slider) {
  const vertical = slider.getAttribute("aria-orientation") === "vertical";
  const length = (/** @type {Element} */ one) => one.getBoundingClientRect()[vertical ? "height" : "width"];
  const breadth = (/** @type {Element} */ one) => one.getBoundingClientRect()[vertical ? "width" : "height"];
  const chain = lineage(slider).slice(0, 6);
  const handle = chain.find(layout.isPerceivable);
  const track = chain.find((one) => handle && length(one) > Math.max(2.5 * breadth(handle), 40));
  if (!handle || !track || !slider.matches("[role=slider],[type=range]")) return null;
  const [box, grip] = [track.getBoundingClientRect(), middleOf(handle.getBoundingClientRect())];
  const ends = vertical
    ? [box.bottom, box.top].map((y) => ({ ...grip, y }))
    : [box.left, box.right].map((x) => ({ ...grip, x }));
  const isReversed = !vertical && getComputedStyle(track).direction === "rtl";
  return { ends: isReversed ? ends.toReversed() : ends, grip: holds(handle, track) ? null : grip };
}

/** @param {{node: Element | null, focus: boolean}} options */
export function readRange({ node, focus }) {
  if (!node?.isConnected) return null;
  if (focus && (node instanceof HTMLElement || node instanceof SVGElement))
    node.focus({ preventScroll: true });
  const native = node instanceof HTMLInputElement;
  const bound = (/** @type {string} */ name, /** @type {number} */ usual) =>
    native ? (numberIn(node, name) ?? usual) : numberIn(node, `aria-value${name}`);
  return {
    now: native ? Number(node.value) : numberIn(node, "aria-valuenow"),
    text: node.getAttribute("aria-valuetext") ?? "",
    min: bound("min", 0),
    max: bound("max", 100),
    step: native && node.getAttribute("step") !== "any" ? (numberIn(node, "step") ?? 1) : null,
    native,
    held: holds(node, focused()),
    upright: native || node.matches("[role=spinbutton],[aria-orientation=vertical]"),
    track: trackOf(node),
  };
}

/** @param {{node: HTMLInputElement | null, value: number, quietly: boolean}} options */
export function moveRange({ node, value, quietly }) {
  if (!node) return;
  node.value = String(value);
  for (const type of quietly ? [] : ["input", "change"])
    node.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** For a page that takes a range's value only when the pointer lets go of it. @param {{node: Element | null}} options */
export function releaseRange({ node }) {
  node?.dispatchEvent(new PointerEvent("pointerup", { bubbles: true, composed: true }));
  node?.dispatchEvent(new MouseEvent("mouseup", { bubbles: true, composed: true }));
}

/** @param {{node: Element | null}} options */
export const readSegments = ({ node }) =>
  (node?.isConnected ? segmentsOf(node) : []).map((segment) => ({
    node: segment,
    hint: [segment.ariaLabel, labelsOf(segment)[0]?.textContent, segment.getAttribute("name")]
      .join(" ")
      .toLowerCase(),
    text: squeeze(hasValue(segment) ? segment.value : segment.textContent),
    now: numberIn(segment, "aria-valuenow"),
    max: numberIn(segment, "aria-valuemax", "max"),
  }));

/** False if the page keeps the focus from it. @param {{node: HTMLElement | null}} options */
export function enterSegment({ node }) {
  if (!node) return false;
  // Coming to a segment anew makes the next digit its first.
  if (focused() === node) node.blur();
  node.focus({ preventScroll: true });
  if (hasValue(node)) node.select();
  return focused() === node;
}

/** @param {{node: Element | null}} options */
export const readStars = ({ node }) => (node ? starsOf(node) : []);
