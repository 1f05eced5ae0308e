// Dialogs that put the rest of the page out of reach.

import { allRoots, elementAt, elementOf, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { isShown } from "./visibility.js";

/** @param {Element} element */
export const isModal = (element) => element.localName === "dialog" && element.matches(":modal");

/** Everything outside a modal dialog is inert. */
export const topModal = () =>
  allRoots()
    .flatMap((root) => [...root.querySelectorAll("dialog[open]")])
    .findLast(isModal) ?? null;

/** @param {Element} element */
const isPinned = (element) => getComputedStyle(element).position === "fixed" || element.matches(":modal");

/** What is on top in the corners of the viewport. A toast may stand in one of them. */
function cornerElement() {
  const corners = [0.02, 0.97].flatMap((x) =>
    [0.02, 0.97].map((y) => layout.elementAt(x * innerWidth, y * innerHeight)),
  );
  return corners.find((one) => corners.filter((other) => other === one).length >= 3);
}

/**
 * For each node, whether it lies behind a backdrop that dims the page, as that of a dialog without a role does.
 * @param {{nodes: (Node | null)[]}} options
 */
export function areDimmed({ nodes }) {
  const backdrop = cornerElement();
  const dims = backdrop && /^rgba\(.*, 0\.\d+\)$/.test(getComputedStyle(backdrop).backgroundColor);
  const layer = dims ? lineage(backdrop).findLast(isPinned) : null;
  return nodes.map((node) => {
    const element = node && elementOf(node);
    if (!layer || !element || holds(layer, element)) return false;
    const { left, top, width, height } = element.getBoundingClientRect();
    return !holds(element, elementAt(left + width / 2, top + height / 2));
  });
}

/** The dialog that keeps the pointer from everything else. */
export function blockingModal() {
  const dialogs = allRoots().flatMap((root) => [
    ...root.querySelectorAll("dialog[open],[role=dialog],[role=alertdialog]"),
  ]);
  const open = dialogs.filter(isShown);
  return open.length ? layout.blockingDialog(open) : null;
}

/** @param {Element[]} open */
export function dialogOverBackdrop(open) {
  const backdrop = cornerElement();
  if (!backdrop) return null;
  if (!lineage(backdrop).some(isPinned) && !open.some((dialog) => dialog.ariaModal === "true")) return null;
  const onTop = (/** @type {Element} */ dialog) => {
    const box = dialog.getBoundingClientRect();
    const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
    return holds(dialog, elementAt(box.left + box.width / 2, y));
  };
  return open.filter(onTop).at(-1) ?? null;
}
