// Whether something is painted behind a text that its ancestors' background colours do not tell of.

import { overlap } from "./clipping.js";
import { readColour } from "./colours.js";
import { childrenOf, lineage, shadowOf } from "./dom.js";
import { layout } from "./layout.js";

/** @import {Colour} from "./colours.js" */

export const PICTURE = "img,picture,video,canvas,svg,iframe,object,embed,progress,meter";
/** Of 255, in the channel that differs most. */
const LEAST_DIFFERENCE = 12;
/** On each side of an ancestor. */
const MOST_SIBLINGS = 12;
const MOST_LOOKS = 600;

/** @param {Colour} colour @param {Colour} ground @param {number} opacity */
export function blendsInto(colour, ground, opacity = 1) {
  const most = Math.max(
    Math.abs(colour[0] - ground[0]),
    Math.abs(colour[1] - ground[1]),
    Math.abs(colour[2] - ground[2]),
  );
  return most * colour[3] * opacity < LEAST_DIFFERENCE;
}

/** @param {string} css */
const isSet = (css) => Boolean(css) && css !== "none" && css !== "normal";

/** Whether it paints something other than `ground`. @param {CSSStyleDeclaration} style @param {Colour} ground */
function paints(style, ground) {
  const insets = style.boxShadow?.match(/[a-z]+\([^)]*\)(?=[^,]*inset)/g) ?? [];
  const border = parseFloat(style.borderTopWidth) > 6 ? [style.borderTopColor] : [];
  return (
    isSet(style.backgroundImage) ||
    isSet(style.borderImageSource) ||
    [style.backgroundColor, ...insets, ...border].some((css) => !blendsInto(readColour(css), ground))
  );
}

/** @param {Element} element @param {Colour} ground */
const hasBackdrop = (element, ground) =>
  layout.drawn([element]).length > 0 &&
  ["::before", "::after"]
    .map((which) => getComputedStyle(element, which))
    .some((style) => isSet(style.content) && (/url/.test(style.content) || paints(style, ground)));

/** @param {Element} element */
function siblingsOf(element) {
  const found = [];
  let [before, after] = [element.previousElementSibling, element.nextElementSibling];
  while ((before || after) && found.length < 2 * MOST_SIBLINGS) {
    found.push(before, after);
    [before, after] = [before?.previousElementSibling ?? null, after?.nextElementSibling ?? null];
  }
  // A backdrop is mostly the first or the last of many.
  found.push(element.parentNode?.firstElementChild, element.parentNode?.lastElementChild);
  return [...new Set(found)].flatMap((one) => (one && one !== element ? [one] : []));
}

/** Whether a neighbour of one of `around` paints at `box`. @param {Element[]} around @param {DOMRect} box @param {Colour} ground */
function hasPaintedNeighbour(around, box, ground) {
  const todo = layout.drawn(around).flatMap(siblingsOf);
  for (const other of todo) {
    // What could not be searched may well be there.
    if (todo.length > MOST_LOOKS) return true;
    const own = other.getBoundingClientRect();
    const shared = overlap(own, box);
    // A box of no size may hold what is placed elsewhere.
    if (!shared && own.width > 0 && own.height > 0) continue;
    const style = getComputedStyle(other);
    if (style.display === "none") continue;
    const isBehind = shared && shared.width * shared.height > (box.width * box.height) / 4;
    if ((isBehind && (other.matches(PICTURE) || paints(style, ground))) || hasBackdrop(other, ground))
      return true;
    const children = [...childrenOf(other)].filter((child) => child instanceof Element);
    todo.push(...children.slice(0, 4 * MOST_SIBLINGS));
  }
  return false;
}

/** @param {CSSStyleDeclaration} style */
const changesColours = (style) =>
  /text/.test(style.backgroundClip) || [style.mixBlendMode, style.filter, style.backdropFilter].some(isSet);

/** A drawing's shapes, or what a closed shadow root paints. @param {Element} element */
const hasUnknownGround = (element) =>
  element instanceof SVGElement ||
  (element.localName.includes("-") && element.matches(":defined") && !shadowOf(element));

/** @param {DOMRect} area @param {DOMRect} box */
const holdsMiddle = (area, box) =>
  overlap(area, new DOMRect(box.x + box.width / 2, box.y + box.height / 2, 1, 1));

/**
 * Whether a text that blends into `ground` may stand out all the same.
 * @param {Element} element @param {DOMRect} box The text's. @param {Colour} ground
 */
export function mayStandOut(element, box, ground) {
  const own = getComputedStyle(element);
  const outline = parseFloat(own.webkitTextStrokeWidth) > 0 ? [own.webkitTextStrokeColor] : [];
  const edges = [...outline, ...(own.textShadow?.match(/[a-z]+\([^)]*\)|#\w+/g) ?? [])];
  if (edges.some((css) => !blendsInto(readColour(css), ground))) return true;
  const around = lineage(element);
  const styles = around.map((one) => getComputedStyle(one));
  if (styles.some(changesColours) || around.some(hasUnknownGround)) return true;
  const base = styles.findIndex((style) => readColour(style.backgroundColor)[3] === 1);
  // It has run over the edge of its ground.
  const [filled] = layout.drawn(around.slice(base, base + 1)).filter((one) => !one.matches("html,body"));
  if (
    filled &&
    !Number.isNaN(box.left) &&
    !holdsMiddle(filled.getBoundingClientRect(), box) &&
    styles[base].overflow === "visible"
  )
    return true;
  const above = base < 0 ? around : around.slice(0, base + 1);
  const isClear = readColour(own.webkitTextFillColor || own.color)[3] === 0;
  const isPainted = (/** @type {Element} */ one, /** @type {number} */ at) =>
    at === base
      ? isSet(styles[at].backgroundImage) || /inset/.test(styles[at].boxShadow) || hasBackdrop(one, ground)
      : paints(styles[at], ground) || hasBackdrop(one, ground);
  // Clear text lies over a picture of itself, as in a viewer of scans.
  return (!isClear && above.some(isPainted)) || hasPaintedNeighbour(around, box, ground);
}
