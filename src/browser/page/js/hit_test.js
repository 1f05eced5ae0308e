// Where a node is in the viewport, and at which point the pointer reaches it.

import { isOwnControl, pointsOnStroke } from "./aim.js";
import { overlap, viewportBox, visiblePart } from "./clipping.js";
import { CONTROL, controlOf, isDisabled, labelsOf } from "./controls.js";
import { closest, elementAt, elementOf, holds, lineage, parentOf } from "./dom.js";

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

/** Controls over which a widget draws parts of its own. */
const OVERLAID = "input[role=combobox],input[readonly]";

/** The boxes of a node, or of the given words in a text. @param {Node} node @param {string} [words] */
export function boxesOf(node, words = "") {
  const sized = (/** @type {DOMRectList} */ list) =>
    [...list].filter((box) => box.width > 0 && box.height > 0);
  const own = node instanceof Element ? sized(node.getClientRects()) : [];
  if (own.length) return own;
  // The box of a level or upright line leaves its stroke out.
  const line = node instanceof SVGGraphicsElement ? node.getBoundingClientRect() : null;
  if (line && line.width + line.height > 0)
    return [new DOMRect(line.x - 1, line.y - 1, line.width + 2, line.height + 2)];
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
  if (typing) return isDecoration(hit, target);
  const isApart = closest(hit, CONTROL) !== closest(parentOf(target), CONTROL);
  // A field that cannot be seen is pressed through the box around it.
  const isOverlaid = target.matches(OVERLAID) || [...target.children].some((one) => one.matches(OVERLAID));
  return isOverlaid && !isApart && isDecoration(hit, target);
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
  if (!widget || widget.getBoundingClientRect().height > room) return false;
  const parts = lineage(hit).slice(0, lineage(hit).indexOf(widget));
  return !parts.some((part) => getComputedStyle(part).position === "fixed");
}

/** @param {DOMRect | null} box */
const spotsIn = (box) =>
  box
    ? SPOTS.map(([across = 0, down = 0]) => ({
        x: box.left + box.width * across,
        y: box.top + box.height * down,
      }))
    : [];

/** The points to try, the cheapest to find first. @param {DOMRect[]} boxes @param {Element} target */
function* candidates(boxes, target) {
  for (const box of boxes.slice(0, 8)) yield* spotsIn(overlap(box, viewportBox()));
  yield* pointsOnStroke(target);
  const [first] = boxes;
  if (!first) return;
  const part = visiblePart(first, target);
  yield* spotsIn(part);
  // Only a rim may be left around the controls inside it.
  if (part) yield* [part.left + 2, part.right - 3].map((x) => ({ x, y: part.top + part.height / 2 }));
}

/**
 * @param {DOMRect[]} boxes @param {Element} target @param {(hit: Element | null) => boolean} accepts
 * @param {Point | null} [preferred] @param {boolean} [sparesControls] Keeps off the controls inside the target.
 */
export function findPoint(boxes, target, accepts, preferred, sparesControls = false) {
  const whole = (/** @type {Point} */ { x, y }) => ({ x: Math.floor(x), y: Math.floor(y) });
  const first = preferred && whole(preferred);
  if (first && accepts(elementAt(first.x, first.y))) return { point: first };
  /** @type {{point?: Point, cover?: Element, crowded?: boolean}} */
  const found = {};
  for (const candidate of candidates(boxes, target)) {
    const point = whole(candidate);
    const hit = elementAt(point.x, point.y);
    if (!accepts(hit)) {
      if (hit) found.cover ??= hit;
      continue;
    }
    // The middle of a card may be its Delete button.
    const chain = lineage(hit);
    const inner = chain.slice(0, Math.max(chain.indexOf(target), 0)).filter(isOwnControl);
    if (!inner.length || !sparesControls) return { point };
    found.crowded = true;
    // A wrapper around one control is that control.
    const isWrapper = boxes.length === 1 && target.querySelectorAll(CONTROL).length <= 1;
    if (isWrapper && !found.point) found.point = point;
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
