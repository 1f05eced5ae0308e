// The parts of a page that float above the rest, and the one that the last input has opened.

import { lastActivity } from "./activity.js";
import { CONTROL } from "./controls.js";
import { closest, holds, lineage, originOf } from "./dom.js";
import { layout } from "./layout.js";
import { shownUnder } from "./shown.js";
import { isShown } from "./visibility.js";

const MOST_LAYERS = 200;
/** What appears later than this after an input has not come of it. */
const REACTION_MS = 3000;
/** A menu opens no further than this from what was pressed. */
const REACH = 250;
/** So many of its first and of its last parts place a layer in the tree. */
const END_PARTS = 3;

/** @type {Set<Element>} */
const pinned = new Set();
/** The floating elements that have appeared since the last press. @type {Element[]} */
let appeared = [];
/** @type {Element | null} */
let pressed = null;
/** @type {Element | null} */
let popup = null;

/** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} isNew */
export function noteLayer(element, { position }, isNew) {
  if (position !== "fixed" && position !== "absolute") return;
  if (position === "fixed" && pinned.size < MOST_LAYERS) pinned.add(element);
  const isReaction = pressed && performance.now() - lastActivity("input") < REACTION_MS;
  if (isNew && isReaction && appeared.length < MOST_LAYERS) appeared.push(element);
}

/** The elements with a fixed position that are shown. */
export function pinnedLayers() {
  for (const one of pinned) if (!one.isConnected || !isShown(one)) pinned.delete(one);
  return layout.drawn([...pinned]);
}

export function watchLayers() {
  const note = (/** @type {Event} */ event) => {
    const target = originOf(event);
    pressed = target instanceof Element ? target : null;
    if (event.type === "keydown") return;
    appeared = [];
    if (popup && !holds(popup, pressed)) popup = null;
  };
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, note, { capture: true, passive: true });
}

/** @param {DOMRect} one @param {DOMRect} other */
export const gapBetweenBoxes = (one, other) =>
  Math.max(one.left - other.right, other.left - one.right, one.top - other.bottom, other.top - one.bottom);

/** Its words and controls, in order. @param {Element} layer */
const partsOf = (layer) =>
  [...shownUnder(layer)].filter((node) => node instanceof Text || node.matches(CONTROL));

/** Such as the buttons that a row shows under the pointer, or a row of a virtual list. @param {Element} layer */
function isPartOfItem(layer) {
  if (getComputedStyle(layer).position === "fixed") return false;
  const isLike = (/** @type {Element | null} */ other) =>
    other?.className === layer.className && isShown(other) && getComputedStyle(other).position === "absolute";
  if (isLike(layer.previousElementSibling) || isLike(layer.nextElementSibling)) return true;
  const box = layer.getBoundingClientRect();
  const item = layer instanceof HTMLElement ? layer.offsetParent?.getBoundingClientRect() : null;
  return Boolean(
    item && item.height < 5 * box.height && box.top >= item.top - 16 && box.bottom <= item.bottom + 16,
  );
}

/** @param {Element} layer */
function isMenuOrDialog(layer) {
  const box = layer.getBoundingClientRect();
  if (box.height < 20 || closest(layer, "[role=alert],[role=status],[aria-live]:not([aria-live=off])"))
    return false;
  const stated = "dialog,[role=dialog],[role=alertdialog],[role=menu],[role=listbox]";
  if (layer.matches(stated) || layer.querySelector(stated)) return true;
  const isTip = getComputedStyle(layer).pointerEvents === "none" || layer.matches("[role=tooltip]");
  if ((isTip && !layer.querySelector(CONTROL)) || !pressed?.isConnected || holds(layer, pressed))
    return false;
  const middle = new DOMRect(innerWidth / 2, innerHeight / 2, 0, 0);
  const isInReach =
    gapBetweenBoxes(box, pressed.getBoundingClientRect()) <= REACH ||
    gapBetweenBoxes(box, middle) <= 0 ||
    box.height > innerHeight * 0.6;
  return (
    isInReach && !isPartOfItem(layer) && partsOf(layer).filter((part) => part instanceof Text).length > 1
  );
}

/** The menu or dialog that the last press has opened, or was made in. */
export function openPopup() {
  const fresh = layout
    .drawn(appeared)
    .filter((one) => one.isConnected && isShown(one) && isMenuOrDialog(one));
  const isOutermost = (/** @type {Element} */ one) =>
    !lineage(one)
      .slice(1)
      .some((above) => fresh.includes(above));
  popup = fresh.findLast(isOutermost) ?? popup;
  if (popup && !(popup.isConnected && isShown(popup))) popup = null;
  return popup;
}

/** The accessibility tree may omit the element itself. @param {Element | null} layer */
export function placeOfLayer(layer) {
  if (!layer) return null;
  const parts = layer.matches("dialog,[role=dialog],[role=alertdialog]") ? [] : partsOf(layer);
  return { node: layer, ends: [...new Set([...parts.slice(0, END_PARTS), ...parts.slice(-END_PARTS)])] };
}
