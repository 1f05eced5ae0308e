// Counts the mutations since an action began, which is how a caller tells that the page has settled.

/** How long one element may go on changing before it is no longer waited for. */
const PATIENCE_MS = { afterLoad: 500, afterAction: 1500 };

let patience = PATIENCE_MS.afterLoad;
let count = 0;
/** When each element first changed. @type {WeakMap<Element, number>} */
let firstChanges = new WeakMap();

export const changeCount = () => count;

/** @param {Element} element @param {number} now */
export function countChange(element, now) {
  if (!firstChanges.has(element)) firstChanges.set(element, now);
  if (now - (firstChanges.get(element) ?? now) < patience) count++;
}

/** @param {Element[]} ignored Their changes are not counted. */
export function resetChangeCount(ignored) {
  patience = PATIENCE_MS.afterAction;
  count = 0;
  firstChanges = new WeakMap(ignored.map((element) => [element, -Infinity]));
}
