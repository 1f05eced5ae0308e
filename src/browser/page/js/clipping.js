// How much of an element the viewport and the boxes around it leave in view.

import { lineage } from "./dom.js";

/** @param {DOMRect} one @param {DOMRect} other */
export function overlap(one, other) {
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return right - left >= 1 && bottom - top >= 1 ? new DOMRect(left, top, right - left, bottom - top) : null;
}

export const viewportBox = () => new DOMRect(0, 0, innerWidth, innerHeight);

/** @param {DOMRect} box */
export const middleOf = (box) => ({ x: box.left + box.width / 2, y: box.top + box.height / 2 });

/**
 * The elements that cut off what `element` draws outside them, innermost first.
 * @param {Element} element
 */
export function clippersOf(element) {
  const found = [];
  let { position } = getComputedStyle(element);
  for (const around of lineage(element).slice(1)) {
    if (around === document.body || around === document.documentElement) break;
    const style = getComputedStyle(around);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (escapes && style.transform === "none") continue;
    position = style.position;
    if (style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display)) found.push(around);
  }
  return found;
}

/** The part of one of an element's boxes that is in view. @param {DOMRect} box @param {Element} element */
export const visiblePart = (box, element) =>
  clippersOf(element).reduce(
    (part, clipper) => part && overlap(part, clipper.getBoundingClientRect()),
    overlap(box, viewportBox()),
  );

/** Whether no scroll bar would bring any of the element into view. @param {Element} element */
export function isOutOfView(element) {
  const box = element.getBoundingClientRect();
  if (box.width <= 2 || box.height <= 2) return false;
  for (const clipper of clippersOf(element)) {
    if (/auto|scroll/.test(getComputedStyle(clipper).overflow) && clipper.clientHeight > 1) {
      return isOutOfView(clipper);
    }
    // A control that is kept for screen readers has a drawn lookalike.
    if (clipper.clientWidth <= 1 && clipper.clientHeight <= 1) return false;
    if (!overlap(box, clipper.getBoundingClientRect())) return true;
  }
  if (lineage(element).some((one) => getComputedStyle(one).position === "fixed" && !hasOffsetParent(one)))
    return !overlap(box, viewportBox());
  const scrollsLeft = getComputedStyle(document.documentElement).direction === "rtl";
  return (box.right + scrollX <= 0 && !scrollsLeft) || box.bottom + scrollY <= 0;
}

/** A fixed element has one only inside a transform, with which it then scrolls. @param {Element} element */
const hasOffsetParent = (element) => element instanceof HTMLElement && element.offsetParent !== null;
