// The nodes that have changed since the caller last collected them.

import { squeeze } from "./strings.js";
import { heldUnseen } from "./unseen_texts.js";

/** More changed nodes than this are not listed: the document is read anew. */
const MOST_CHANGES = 2000;

/** @typedef {ReturnType<typeof noChanges>} Changes */

const noChanges = () => ({
  /** New, or different all through. @type {Set<Node>} */
  changed: new Set(),
  /** Different in itself, or in which children it has. @type {Set<Node>} */
  touched: new Set(),
  /** Its styles may have changed, and with them all that is under it. @type {Set<Element>} */
  restyled: new Set(),
  /** The words of what went away. @type {string[]} */
  removed: [],
  /** The lists above do not tell all that has changed. */
  incomplete: false,
});
let pending = noChanges();

/** @param {Node} node */
export const markChanged = (node) => void pending.changed.add(node);

/** @param {Node} node */
export const markTouched = (node) => void pending.touched.add(node);

/** @param {Element} element */
export const markRestyled = (element) => void pending.restyled.add(element);

/** @param {Element} element */
export function markRemoved(element) {
  if (pending.removed.length < 5 && !element.matches("script,style,textarea") && !heldUnseen(element)) {
    const words = squeeze(element.textContent?.slice(0, 200));
    if (words) pending.removed.push(words);
  }
}

export function markIncomplete() {
  pending.incomplete = true;
}

/** @param {Node} node */
export const isTouched = (node) => pending.touched.has(node);

/** @param {Element} element */
export const isRestyled = (element) => pending.restyled.has(element);

/** @param {Node} node */
export const isChanged = (node) => pending.changed.has(node);

export const changedNodes = () => [...pending.changed, ...pending.touched, ...pending.restyled];

export const isIncomplete = () => pending.incomplete;

export const hasChanges = () => pending.touched.size + pending.changed.size > 0;

export function limitChanges() {
  if (pending.changed.size + pending.touched.size > MOST_CHANGES)
    pending = { ...noChanges(), incomplete: true };
}

export function takeChanges() {
  const taken = pending;
  pending = noChanges();
  return taken;
}
