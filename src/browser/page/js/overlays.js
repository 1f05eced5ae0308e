// Names what lies over a target.

import { holds, lineage } from "./dom.js";
import { guessName } from "./guess.js";
import { blockingModal } from "./modal.js";
import { isShown } from "./visibility.js";

/**
 * The overlay that `hit` is part of, and the elements from there down to it.
 * @param {Element} hit
 * @param {Element} target
 */
export function coverOf(hit, target) {
  const chain = lineage(hit)
    .filter((element) => element === hit || !holds(element, target))
    .toReversed();
  const placed = (/** @type {RegExp} */ how) =>
    chain.findIndex((element) => how.test(getComputedStyle(element).position));
  const start = [placed(/fixed|sticky/), placed(/absolute/), chain.length - 1].find((index) => index >= 0);
  const cover = chain.slice(start);
  const modal = blockingModal();
  return {
    state: "covered",
    cover: modal && !holds(modal, target) ? [modal] : cover,
    hint: guessName(hit) || hit.localName,
  };
}

/** Whether its styles stretch an element over the whole viewport. @param {Element} element */
function isStretched(element) {
  const style = getComputedStyle(element);
  const value = (/** @type {string} */ name) =>
    style.getPropertyValue(name) ||
    (element instanceof HTMLElement ? element.style.getPropertyValue(name) : "");
  if (value("position") !== "fixed" || value("pointer-events") === "none" || !isShown(element)) return false;
  const zero = (/** @type {string} */ name) => /^0(px)?$/.test(value(name));
  return (
    zero("inset") ||
    ["top", "right", "bottom", "left"].every(zero) ||
    ["width", "height"].every((name) => /^100(%|v[wh])$/.test(value(name)))
  );
}

/**
 * The overlay that the styles put over a target. One that comes before the target's own layer is its
 * backdrop.
 * @param {Element} target
 */
export function overlayOver(target) {
  const modal = blockingModal();
  if (modal) return holds(modal, target) ? null : modal;
  const raised = lineage(target).some((element) => getComputedStyle(element).position === "fixed");
  const candidates = raised ? [] : [...document.querySelectorAll("body>*,body>*>*,[style*=fixed]")];
  return candidates.findLast((element) => !holds(element, target) && isStretched(element)) ?? null;
}
