// Follows an element on a page that keeps replacing it with a copy.

import { lastActivity } from "./activity.js";
import { elementOf, lineage } from "./dom.js";

/** A part that has been replaced so many times in a row, each within this of the last, keeps being redrawn. */
const REDRAWS = 3;
const REDRAW_GAP_MS = 400;

/** The element that each removed subtree was taken from. @type {WeakMap<Node, Element>} */
const formerParents = new WeakMap();
/** @type {WeakMap<Element, {count: number, last: number}>} */
const redraws = new WeakMap();

/** @param {Node} node @param {Element} parent @param {number} now */
export function noteRemoval(node, parent, now) {
  formerParents.set(node, parent);
  const past = redraws.get(parent);
  if (past?.last === now) return;
  const goesOn = past && now - past.last < REDRAW_GAP_MS;
  const isReaction = now - lastActivity("input") < REDRAW_GAP_MS;
  redraws.set(parent, { count: goesOn ? past.count + Number(!isReaction) : 0, last: now });
}

/** @param {Element} element */
function keepsRedrawing(element) {
  const past = redraws.get(element);
  return past !== undefined && past.count >= REDRAWS && performance.now() - past.last < REDRAW_GAP_MS;
}

/** @param {Element} element */
export function isRedrawnOften(element) {
  for (let above = element.parentElement; above; above = above.parentElement)
    if (keepsRedrawing(above)) return true;
  return false;
}

/** The text of the row around an element, within the part that is redrawn. @param {Element} element @param {Element} holder */
function rowText(element, holder) {
  let row = element.parentElement;
  while (row && row !== holder && row.textContent === element.textContent) row = row.parentElement;
  return row && row !== holder ? row.textContent : "";
}

/** The node if it is in the document, or else its one exact copy in the same row. @param {Node | null} node */
export function currentCopy(node) {
  const element = node && !node.isConnected ? elementOf(node) : null;
  if (!element) return node;
  let holder = formerParents.get(element.getRootNode());
  for (let steps = 0; holder && !holder.isConnected && steps < 8; steps++)
    holder = formerParents.get(holder.getRootNode());
  if (!holder?.isConnected || !keepsRedrawing(holder)) return node;
  const place = holder;
  const copies = [...place.getElementsByTagName(element.localName)].filter(
    (one) => one.isEqualNode(element) && rowText(one, place) === rowText(element, place),
  );
  return copies.length === 1 ? copies[0] : node;
}

/** Gives what finds the element, or the one of its kind that the page has drawn in its place. @param {Element} element */
export function followerOf(element) {
  const chain = lineage(element);
  const places = chain.map((one) => [...(one.parentNode?.children ?? [])].indexOf(one));
  return () => {
    const kept = chain.findIndex((one) => one.isConnected);
    /** @type {Element | undefined} */
    let found = chain[kept];
    for (let at = kept - 1; at >= 0; at--) found = found?.children[places[at]];
    return found?.localName === element.localName ? found : null;
  };
}
