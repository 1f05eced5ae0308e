// Text whose contrast is below WCAG's level AA. Text over a picture or another element is not judged.

import { isOutOfView, overlap } from "./clipping.js";
import { canvasColour, over, readColour } from "./colours.js";
import { isDisabled } from "./controls.js";
import { closest, holds, lineage } from "./dom.js";
import { isPerceivable } from "./visibility.js";

/** @import {Colour} from "./colours.js" */

const [LEAST_RATIO, LEAST_RATIO_IF_LARGE] = [4.5, 3];
/** In pixels: 18 points, or 14 if bold. */
const [LARGE, LARGE_IF_BOLD] = [24, 18.66];

/** @param {Colour} colour */
function luminance(colour) {
  const [red, green, blue] = colour
    .map((byte) => byte / 255)
    .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @param {Colour} colour */
function hex(colour) {
  const bytes = colour.slice(0, 3).map((byte) => Math.round(byte).toString(16).padStart(2, "0"));
  return `#${bytes.join("")}`;
}

/** The text's colour and its ground's, as they are drawn. @param {Element} element */
function coloursOf(element) {
  const own = getComputedStyle(element);
  let [text, ground] = [readColour(own.webkitTextFillColor || own.color), [0, 0, 0, 0]];
  /** The element that gives it a solid ground. @type {Element | null} */
  let base = null;
  for (const around of lineage(element)) {
    const style = getComputedStyle(around);
    if (
      (!base && style.backgroundImage !== "none") ||
      style.mixBlendMode !== "normal" ||
      style.filter !== "none"
    )
      return null;
    [text, ground] = [text, ground].map((colour) => over(colour, readColour(style.backgroundColor)));
    [text, ground] = [text, ground].map((colour) => [
      ...colour.slice(0, 3),
      colour[3] * Number(style.opacity),
    ]);
    base ??= ground[3] === 1 ? around : null;
  }
  const canvas = canvasColour();
  return { text: over(text, canvas), ground: over(ground, canvas), base: base ?? document.documentElement };
}

/** @param {CSSStyleDeclaration} style */
const paints = (style) => style.backgroundImage !== "none" || readColour(style.backgroundColor)[3] > 0.2;

/** Whether something other than its ancestors may be drawn behind it. @param {Element} element @param {Element} base @param {Element[]} painted */
function hasOtherGround(element, base, painted) {
  const box = element.getBoundingClientRect();
  const covers = (/** @type {Element} */ other) => {
    const shared = overlap(box, other.getBoundingClientRect());
    return (
      shared !== null &&
      shared.width * shared.height > (box.width * box.height) / 2 &&
      !holds(other, element) &&
      holds(base, other)
    );
  };
  const hasBackdrop = (/** @type {Element} */ around) =>
    ["::before", "::after"]
      .map((name) => getComputedStyle(around, name))
      .some(
        (style) =>
          style.content !== "none" &&
          style.position === "absolute" &&
          paints(style) &&
          parseFloat(style.height) >= box.height / 2 &&
          parseFloat(style.width) >= box.width / 2,
      );
  return (
    painted.some(covers) ||
    lineage(element)
      .filter((around) => holds(base, around))
      .some(hasBackdrop)
  );
}

/** @param {Element} element */
const hasOwnWords = (element) =>
  element instanceof HTMLElement &&
  [...element.childNodes].some((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data));

/** @param {Element} element */
function isInSight(element) {
  const box = element.getBoundingClientRect();
  const isClipped = /^rect\((0|1)px,? /.test(getComputedStyle(element).clip);
  return (
    isPerceivable(element) &&
    box.right + scrollX > 0 &&
    box.bottom + scrollY > 0 &&
    !isClipped &&
    !isOutOfView(element)
  );
}

/** @param {Element[]} elements */
export function poorContrasts(elements) {
  /** @type {Element[] | undefined} */
  let painted;
  const found = [];
  for (const element of elements.filter((one) => hasOwnWords(one) && isInSight(one))) {
    const [colours, style] = [coloursOf(element), getComputedStyle(element)];
    if (!colours || style.textShadow !== "none") continue;
    const [darker, lighter] = [colours.text, colours.ground].map(luminance).sort((a, b) => a - b);
    const ratio = (lighter + 0.05) / (darker + 0.05);
    const isLarge = parseFloat(style.fontSize) >= (Number(style.fontWeight) >= 700 ? LARGE_IF_BOLD : LARGE);
    const least = isLarge ? LEAST_RATIO_IF_LARGE : LEAST_RATIO;
    const label = closest(element, "label");
    const isOff =
      isDisabled(element) ||
      closest(element, ":disabled,[aria-disabled=true]") ||
      (label instanceof HTMLLabelElement && label.control?.matches(":disabled"));
    // Text in the very colour of its ground is hidden on purpose, or drawn in another way.
    if (ratio >= least || ratio < 1.01 || isOff) continue;
    painted ??= elements.filter(
      (one) => (one.matches("img,video,canvas,svg") || paints(getComputedStyle(one))) && isPerceivable(one),
    );
    if (hasOtherGround(element, colours.base, painted)) continue;
    const detail = `${hex(colours.text)} on ${hex(colours.ground)} is ${Math.floor(ratio * 100) / 100}:1, needs ${least}`;
    found.push({ element, ratio, detail });
  }
  return found.sort((a, b) => a.ratio - b.ratio);
}
