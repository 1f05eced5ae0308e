// The parts of an item in a tree: its arrow and its box.

import { closest, descendants } from "./dom.js";
import { rangeOver, textsUnder } from "./shown.js";
import { isPerceivable } from "./visibility.js";

export const TICK_BOX = "input[type=checkbox],input[type=radio],[role=checkbox]";

/** Its own, and not that of an item in it. @param {Element} item */
export const ownBox = (item) =>
  [...descendants(item)].find((one) => one.matches(TICK_BOX) && closest(one, "[role=treeitem]") === item) ??
  null;

/** The arrow before the words of a branch. @param {Element} item */
export function expanderOf(item) {
  const expanded = item.getAttribute("aria-expanded");
  if (!item.matches("[role=treeitem],[role=row]")) return null;
  const text = [...textsUnder(item)].find((one) => /[\p{L}\p{N}]/u.test(one.data));
  const start = text ? rangeOver(text).getBoundingClientRect().left : 0;
  const isArrow = (/** @type {Element} */ one) => {
    const box = one.getBoundingClientRect();
    const looksActive =
      one.matches("button") ||
      (expanded && (one.matches("svg,i") || getComputedStyle(one).cursor === "pointer"));
    return (
      looksActive &&
      isPerceivable(one) &&
      box.width <= 40 &&
      box.right <= start + 1 &&
      !one.matches(TICK_BOX) &&
      !one.querySelector(TICK_BOX)
    );
  };
  const before = item.previousElementSibling;
  const beside =
    before && !before.textContent?.trim() && !before.matches("[role=treeitem],[role=row]") ? [before] : [];
  return [...beside, ...descendants(item)].find(isArrow) ?? null;
}
