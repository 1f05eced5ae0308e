// Dialogs that put the rest of the page out of reach.

import { allRoots, elementAt, holds, lineage } from "./dom.js";
import { hasLayout } from "./layout.js";
import { isShown } from "./visibility.js";

/** @param {Element} element */
export const isModal = (element) => element.localName === "dialog" && element.matches(":modal");

/** Everything outside a modal dialog is inert. */
export const topModal = () =>
  allRoots()
    .flatMap((root) => [...root.querySelectorAll("dialog[open]")])
    .findLast(isModal) ?? null;

/** The dialog that keeps the pointer from everything else. */
export function blockingModal() {
  const dialogs = allRoots().flatMap((root) => [
    ...root.querySelectorAll("dialog[open],[role=dialog],[role=alertdialog]"),
  ]);
  const open = dialogs.filter(isShown);
  if (!open.length || !hasLayout())
    return open.findLast((dialog) => isModal(dialog) || dialog.getAttribute("aria-modal") === "true") ?? null;
  const pinned = (/** @type {Element} */ element) =>
    getComputedStyle(element).position === "fixed" || element.matches(":modal");
  const corners = [0.02, 0.97].flatMap((x) =>
    [0.02, 0.97].map((y) => elementAt(x * innerWidth, y * innerHeight)),
  );
  // A toast may stand in one corner.
  const backdrop = corners.find((one) => corners.filter((other) => other === one).length >= 3);
  if (!backdrop) return null;
  if (!lineage(backdrop).some(pinned) && !open.some((dialog) => dialog.ariaModal === "true")) return null;
  const onTop = (/** @type {Element} */ dialog) => {
    const box = dialog.getBoundingClientRect();
    const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
    return holds(dialog, elementAt(box.left + box.width / 2, y));
  };
  return open.filter(onTop).at(-1) ?? null;
}
