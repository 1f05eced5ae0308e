// What an input of Chrome's Recorder comes to on the element that it is for.

import { CONTROL, controlOf } from "./controls.js";
import { closest, elementAt, holds } from "./dom.js";
import { layout } from "./layout.js";
import { squeeze } from "./strings.js";

/** @import {Point} from "./hit_test.js" */

/** Something without words that is no larger is an icon, on which any point will do. */
const ICON_SIZE = 48;
const SURFACE = "canvas,input[type=range],input[type=image],img[usemap],img[ismap],[role=slider]";
const BOX = "input[type=checkbox],input[type=radio]";

/** What each step was, by its number. @type {Map<number, {element: Element, kind: string}>} */
const done = new Map();

/** @param {Element} element @param {Point} offset */
function isInside(element, { x, y }) {
  const { width, height } = layout.boxOf(element);
  return x >= 0 && y >= 0 && x <= width && y <= height;
}

/**
 * The Recorder also notes the click that a label passes on, and the one that ends the move of a slider.
 * @param {Element} element @param {Point | null} offset @param {{element: Element, kind: string}} before
 */
function isEcho(element, offset, before) {
  if (before.kind === "change") return element === before.element && element.matches("[type=range]");
  const label = before.kind === "click" ? closest(before.element, `${CONTROL},label`) : null;
  const box = label instanceof HTMLLabelElement ? label.control : null;
  if (!box?.matches(BOX)) return false;
  // For a box that is not drawn, it names the nearest thing around it.
  return layout.boxOf(box).width === 0
    ? holds(element, box)
    : element === box && offset !== null && !isInside(box, offset);
}

/** Whether it matters where on the element the click lands. @param {Element} element @param {Point} offset */
function needsPoint(element, offset) {
  const { left, top, width, height } = layout.boxOf(element);
  if (element.matches(SURFACE) || closest(element, "[role=slider]")) return true;
  if (element.matches(`${CONTROL},label`) || !(Math.max(width, height) > ICON_SIZE)) return false;
  if (!squeeze(element.textContent) || element instanceof SVGElement) return true;
  // The click was beside what it holds, as on a dialog's backdrop.
  return element.childElementCount > 0 && elementAt(left + offset.x, top + offset.y) === element;
}

/** @param {HTMLInputElement} box @param {string} value @param {{element: Element} | undefined} before */
function changeOfBox(box, value, before) {
  // Its value is the same in both states, and the click has already brought it into one.
  if (before && controlOf(before.element) === box) return { use: "nothing" };
  return { use: "tick", on: value !== "" && value !== "false" };
}

/** @param {Element} element @param {boolean} sideways @param {number} to */
function scrollBy(element, sideways, to) {
  const isPage = element === document.documentElement;
  const area = (isPage && document.scrollingElement) || element;
  const [at, most] = sideways
    ? [area.scrollLeft, area.scrollWidth - area.clientWidth]
    : [area.scrollTop, area.scrollHeight - area.clientHeight];
  const by = Math.round(Math.min(to, most) - at);
  return by ? { use: "scroll", by, sideways, page: isPage } : { use: "nothing" };
}

/**
 * @typedef {{kind: string, offset: Point | null, sideways: boolean, to: number}} Input
 * @param {{node: Element, number: number, input: Input, value: string}} options
 */
export function recordedUse({ node, number, input: { kind, offset, sideways, to }, value }) {
  const before = done.get(number - 1);
  done.delete(number);
  if (kind === "click" && before && isEcho(node, offset, before)) return { use: "nothing" };
  done.set(number, { element: node, kind });
  if (kind === "scroll") return scrollBy(node, sideways, to);
  if (kind === "click" && offset && needsPoint(node, offset)) return { use: "point", ...offset };
  if (kind === "change" && node instanceof HTMLSelectElement) return { use: "choose" };
  if (kind === "change" && node instanceof HTMLInputElement && node.matches(BOX))
    return changeOfBox(node, value, before);
  return { use: "plain" };
}

/**
 * The point at an offset from the node's corner, brought into view. Null if the node is not under it.
 * @param {{node: Node | null, offset: Point}} options
 */
export function pointAtOffset({ node, offset }) {
  if (!(node instanceof Element) || !isInside(node, offset)) return null;
  for (const alignment of /** @type {const} */ ([null, "center", "start", "end"])) {
    if (alignment) node.scrollIntoView({ block: alignment, inline: alignment, behavior: "instant" });
    const { left, top } = node.getBoundingClientRect();
    const point = { x: left + offset.x, y: top + offset.y };
    if (holds(node, elementAt(point.x, point.y))) return point;
  }
  return null;
}
