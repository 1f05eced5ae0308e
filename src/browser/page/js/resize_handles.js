// The bars by which panes and columns are resized.

import { closest, descendants, parentOf } from "./dom.js";
import { layout } from "./layout.js";

export const RESIZE_CURSOR = /^(col|row|ew|ns|[ewns])-resize$/;
export const SPLITTER = "[role=separator][aria-valuenow]";
const HEADER = "th,[role=columnheader]";
/** A shorter bar resizes a shape or a cell, and no pane. */
const PANE_BAR = 60;

/** @param {Element} element */
const hasResizeCursor = (element) => RESIZE_CURSOR.test(getComputedStyle(element).cursor);

/** The pane before a bar, or the one on whose edge it lies. @param {Element} bar */
export function paneOf(bar) {
  const header = closest(bar, HEADER);
  if (header) return header;
  const isOnEdge = getComputedStyle(bar).position === "absolute";
  return isOnEdge
    ? parentOf(bar)
    : (bar.previousElementSibling ?? bar.parentElement?.previousElementSibling ?? parentOf(bar));
}

/** Whether an element with a resize cursor is the bar of a pane, and says nothing of that. @param {Element} element */
export function isPaneBar(element) {
  const { width, height } = layout.boxOf(element);
  return (
    Math.min(width, height) <= 24 &&
    Math.max(width, height) >= PANE_BAR &&
    !closest(element, `${SPLITTER},${HEADER},[role=slider],svg`) &&
    hasResizeCursor(element) &&
    !(element.parentElement && hasResizeCursor(element.parentElement))
  );
}

/** The bar that an element is, or the one at the end of its column's header. @param {Element} element */
export function resizeHandleOf(element) {
  if (isPaneBar(element)) return element;
  const header = closest(element, HEADER);
  const handles = header ? layout.drawn([...descendants(header)]).filter(hasResizeCursor) : [];
  const right = (/** @type {Element} */ one) => one.getBoundingClientRect().right;
  return handles.filter((one) => one.getClientRects().length).sort((a, b) => right(b) - right(a))[0] ?? null;
}
