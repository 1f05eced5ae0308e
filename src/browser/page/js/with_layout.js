// Geometry and pointing on an engine that lays pages out, from its boxes and hit tests.

import { findPointOn, partToAimAt } from "./actionability.js";
import { isOutOfView } from "./clipping.js";
import { hasValue } from "./controls.js";
import { allRoots, elementAt, lineage } from "./dom.js";
import { drawnLines, drawsPart, isHiddenInput } from "./drawn_editor.js";
import { findPointThrough } from "./frames.js";
import { dialogOverBackdrop } from "./modal.js";
import { generatedText } from "./rendered_text.js";
import { scrollAlong } from "./scroll.js";
import { isFlatOrClear, measureGap } from "./shown.js";
import { endsOf } from "./text_selection.js";
import { isPerceivable } from "./visibility.js";

/** @type {import("./layout.js").Layout} */
export const WITH_LAYOUT = {
  drawn: (nodes) => nodes,
  boxOf: (element) => element.getBoundingClientRect(),
  boxOfNode,
  elementAt,
  measuresInWalk: (isLarge) => !isLarge,
  isPerceivable,
  isOutOfView,
  isFlatOrClear,
  isConcealed,
  isSliver: (field) =>
    !isPerceivable(field) ||
    field.getBoundingClientRect().width < 20 ||
    (field.parentElement?.getBoundingClientRect().height ?? 9) < 2,
  drawsPart,
  standsInForCanvas,
  takesKeys: () => true,
  textOf(field) {
    if (isHiddenInput(field)) return drawnLines(field).join("\n");
    return hasValue(field) ? field.value : field instanceof HTMLElement ? field.innerText : "";
  },
  generatedText,
  whiteSpaceOf: (_, style) => style.whiteSpace,
  gapBetween: measureGap,
  blockingDialog: dialogOverBackdrop,
  endsOf,
  partToAimAt,
  findPointOn,
  findPointThrough,
  mayBlockPress: (until) => performance.now() < until,
  scrollTo: (area, to) => area.scrollTo({ ...to, behavior: "instant" }),
  scrollAlong,
};

/** One serves for all, since each range that is not yet collected slows every mutation. @type {Range | undefined} */
let range;

/** @param {Node} node */
function boxOfNode(node) {
  if (node instanceof Element) return node.getBoundingClientRect();
  range ??= document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @param {HTMLSelectElement} select */
function isConcealed(select) {
  const [{ width, height, right }, style] = [select.getBoundingClientRect(), getComputedStyle(select)];
  const isUntouchable = style.opacity === "0" && (style.pointerEvents === "none" || select.tabIndex < 0);
  return Math.min(width, height) <= 2 || right + scrollX < 0 || /^rect/.test(style.clip) || isUntouchable;
}

/** A transparent field that takes the keys for one that an app paints on a canvas. @param {Element} field */
function standsInForCanvas(field) {
  const isTransparent = (/** @type {Element} */ one) => {
    const { opacity, filter } = getComputedStyle(one);
    return opacity === "0" || /opacity\(0%?\)/.test(filter);
  };
  return lineage(field).some(isTransparent) && allRoots().some((root) => root.querySelector("canvas"));
}
