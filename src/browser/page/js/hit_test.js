// Where a node is in the viewport, and at which point the pointer reaches it.

import { CONTROL, controlOf, isDisabled, labelsOf } from "./controls.js";
import { closest, elementAt, elementOf, holds, lineage } from "./dom.js";
import { isMarkedClickable } from "./walk.js";

/** @typedef {{x: number, y: number}} Point */

/** Where in a box to try, as shares of its width and height. */
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.06, 0.5],
  [0.94, 0.5],
  [0.06, 0.1],
  [0.94, 0.1],
  [0.06, 0.9],
  [0.94, 0.9],
];

/** The boxes of a node, or of the given words in a text. @param {Node} node @param {string} [words] */
export function boxesOf(node, words = "") {
  const sized = (/** @type {DOMRectList} */ list) =>
    [...list].filter((box) => box.width > 0 && box.height > 0);
  const own = node instanceof Element ? sized(node.getClientRects()) : [];
  if (own.length) return own;
  const range = document.createRange();
  range.selectNodeContents(node);
  const at = node instanceof Text && words ? node.data.toLowerCase().indexOf(words.toLowerCase()) : -1;
  if (node instanceof Text && at >= 0 && at + words.length <= node.length) {
    range.setStart(node, at);
    range.setEnd(node, at + words.length);
  }
  return sized(range.getClientRects());
}

/** Whether a pointer over `hit` is over the target. @param {Element} target @param {boolean} typing */
export const reaches = (target, typing) => (/** @type {Element | null} */ hit) => {
  if (!hit) return false;
  if (holds(target, hit)) return true;
  if (labelsOf(target).some((label) => holds(label, hit)) && controlOf(hit) === target) return true;
  if (!target.matches(CONTROL) && holds(hit, target))
    return closest(target, CONTROL) === hit || getComputedStyle(target).display === "contents";
  return typing && isDecoration(hit, target);
};

/**
 * A placeholder or a chosen value that a widget draws over its own field.
 * @param {Element} hit
 * @param {Element} field
 */
function isDecoration(hit, field) {
  const widget = lineage(field)
    .slice(1, 4)
    .find((element) => holds(element, hit));
  const room = Math.max(field.getBoundingClientRect().height * 3, 60);
  return Boolean(
    widget && widget.getBoundingClientRect().height <= room && getComputedStyle(hit).position !== "fixed",
  );
}

/** @param {DOMRect[]} boxes @param {Element} target @param {(hit: Element | null) => boolean} accepts */
export function findPoint(boxes, target, accepts) {
  /** @type {{point?: Point, cover?: Element}} */
  const found = {};
  for (const box of boxes.slice(0, 8)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across = 0, down = 0] of width >= 1 && height >= 1 ? SPOTS : []) {
      const point = { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
      const hit = elementAt(point.x, point.y);
      if (!accepts(hit)) {
        if (hit) found.cover ??= hit;
        continue;
      }
      // The middle of a card may be its Delete button.
      const chain = lineage(hit);
      const inner = chain.slice(0, Math.max(chain.indexOf(target), 0));
      if (!inner.some((one) => one.matches(CONTROL) || isMarkedClickable(one))) return { point };
      if (boxes.length === 1 && target.querySelectorAll(CONTROL).length <= 1 && !found.point)
        found.point = point;
    }
  }
  return found;
}

/**
 * The corners of each node's box, in this viewport.
 * @param {{nodes: (Node | null)[], onTop: boolean}} options
 */
export function corners({ nodes, onTop }) {
  return nodes.map((node) => {
    const element = node && elementOf(node);
    if (!node || !element) return null;
    const boxes =
      [node, ...labelsOf(element)]
        .map((one) => boxesOf(one))
        .find((list) => list.some((box) => box.width > 2)) ?? [];
    if (!boxes.length || (onTop && !findPoint(boxes, element, reaches(element, true)).point)) return null;
    const edge = (/** @type {"left" | "top" | "right" | "bottom"} */ side) => boxes.map((box) => box[side]);
    return [
      { x: Math.min(...edge("left")), y: Math.min(...edge("top")) },
      { x: Math.max(...edge("right")), y: Math.max(...edge("bottom")) },
    ];
  });
}

/** What is at a point, innermost first. Null outside the viewport. @param {{point: Point}} options */
export function elementsAt({ point }) {
  const hit = elementAt(point.x, point.y);
  return hit && { chain: lineage(hit), disabled: isDisabled(hit) };
}
