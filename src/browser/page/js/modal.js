// Dialogs that put the rest of the page out of reach.

import { CONTROL } from "./controls.js";
import { allRoots, closest, descendants, elementAt, holds, lineage } from "./dom.js";
import { isMarkedClickable } from "./known_elements.js";
import { pinnedLayers } from "./layers.js";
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

/** @param {Element} element */
export function fillsViewport(element) {
  const { width, height } = layout.boxOf(element);
  return width >= 0.95 * innerWidth && height >= 0.95 * innerHeight;
}

/** What is on top in the corners of the viewport. A toast may stand in one of them, and a drawer in two. */
function cornerElement() {
  const corners = [0.02, 0.97].flatMap((x) =>
    [0.02, 0.97].map((y) => layout.elementAt(x * innerWidth, y * innerHeight)),
  );
  const times = (/** @type {Element | null} */ one) => corners.filter((other) => other === one).length;
  return corners.find((one) => times(one) >= 3 || (one && times(one) === 2 && isBackdrop(one)));
}

/** The part of the page that it has hidden from screen readers, as libraries do behind a dialog. */
const hiddenPage = () =>
  [...document.querySelectorAll("body>[aria-hidden=true],body>[inert]")].find(
    (one) => one.querySelector(CONTROL) && isShown(one) && !isPinned(one) && one.clientHeight > 0,
  );

/** @param {Element} element */
function isBackdrop(element) {
  const { backgroundColor, opacity } = getComputedStyle(element);
  const dims =
    /[,/] 0\.\d+\)$/.test(backgroundColor) || (Number(opacity) < 1 && /^rgb\(/.test(backgroundColor));
  return fillsViewport(element) && lineage(element).some(isPinned) && (dims || hiddenPage() !== undefined);
}

/** @param {Element} element */
export const isHiddenBehindModal = (element) =>
  closest(element, "[aria-hidden=true],[inert]") !== null && holds(hiddenPage() ?? document.head, element);

/** The dialog that keeps the pointer from everything else. */
export function blockingModal() {
  const dialogs = allRoots().flatMap((root) => [
    ...root.querySelectorAll("dialog[open],[role=dialog],[role=alertdialog]"),
  ]);
  const open = dialogs.filter(isShown);
  return (open.length ? layout.blockingDialog(open) : null) ?? panelOverBackdrop(open);
}

/** @param {Element} dialog */
function isOnTop(dialog) {
  const box = dialog.getBoundingClientRect();
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  return holds(dialog, elementAt(box.left + box.width / 2, y));
}

/** @param {Element[]} open */
export function dialogOverBackdrop(open) {
  const backdrop = cornerElement();
  if (!backdrop) return null;
  if (!lineage(backdrop).some(isPinned) && !open.some((dialog) => dialog.ariaModal === "true")) return null;
  return open.filter(isOnTop).at(-1) ?? null;
}

/** A dialog without a role, or one whose own popup lies over its middle. @param {Element[]} open Those with a role. */
function panelOverBackdrop(open) {
  const pinned = pinnedLayers();
  const corner = pinned.some(fillsViewport) ? cornerElement() : null;
  const layer = lineage(corner ?? null).findLast(isPinned);
  if (
    !layer ||
    ![...lineage(corner ?? null), ...layer.children, layer.previousElementSibling].some(isShownBackdrop)
  )
    return null;
  const hasControl = (/** @type {Element} */ one) =>
    one.textContent?.trim() &&
    [...descendants(one)].some(
      (inner) => (inner.matches(CONTROL) || isMarkedClickable(inner)) && isShown(inner),
    );
  if (hasControl(layer)) return open.findLast((dialog) => holds(layer, dialog)) ?? layer;
  const beside = [layer.nextElementSibling, layer.previousElementSibling];
  return pinned.findLast((one) => beside.includes(one) && hasControl(one) && isOnTop(one)) ?? null;
}

/** @param {Element | null} element */
const isShownBackdrop = (element) =>
  element !== null && isShown(element) && getComputedStyle(element).opacity !== "0" && isBackdrop(element);
