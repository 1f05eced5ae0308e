// Takes points from a frame's viewport to that of the document around it.

import { motionOf } from "./actionability.js";
import { elementAt, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { coverOf } from "./overlays.js";

/** @import {Point} from "./hit_test.js" */

/**
 * Takes a point from a frame's viewport to this one, through any transform.
 * @param {Element} owner
 * @param {Point} point
 */
function throughFrame(owner, point) {
  let matrix = new DOMMatrix();
  for (const element of lineage(owner)) {
    const { transform, rotate, scale, zoom } = getComputedStyle(element);
    const [scaleX = 1, scaleY = scaleX] = scale === "none" ? [] : scale.split(" ").map(Number);
    const own = new DOMMatrix()
      .scale(Number(zoom) || 1)
      .rotate(parseFloat(rotate) || 0)
      .scale(scaleX, scaleY);
    matrix = own.multiply(new DOMMatrix(transform === "none" ? undefined : transform)).multiply(matrix);
  }
  // An affine transform takes the middle of a box to the middle of its bounds.
  const style = getComputedStyle(owner);
  const { offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (owner);
  const x = point.x + owner.clientLeft + parseFloat(style.paddingLeft) - offsetWidth / 2;
  const y = point.y + owner.clientTop + parseFloat(style.paddingTop) - offsetHeight / 2;
  const bounds = owner.getBoundingClientRect();
  return {
    x: bounds.left + bounds.width / 2 + matrix.a * x + matrix.c * y,
    y: bounds.top + bounds.height / 2 + matrix.b * x + matrix.d * y,
  };
}

/** @param {{owner: Element | null, point: Point}} options */
export const checkThroughFrame = ({ owner, point }) =>
  owner?.isConnected ? layout.findPointThrough(owner, point) : { state: "gone" };

/** @param {Element} owner @param {Point} point */
export function findPointThrough(owner, point) {
  const lifted = throughFrame(owner, point);
  const hit = elementAt(lifted.x, lifted.y);
  const { arriving, unsteady } = motionOf(owner);
  if (arriving) return { state: "moving" };
  if (hit === owner) return { state: "ready", point: lifted, unsteady };
  return hit && !holds(hit, owner) ? coverOf(hit, owner) : { state: "hidden" };
}

/** @param {{owner: Element | null, points: Point[]}} options */
export const mapFromFrame = ({ owner, points }) =>
  owner ? points.map((point) => throughFrame(owner, point)) : [];
