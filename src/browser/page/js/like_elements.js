// Groups the elements of a large document that are built alike, since judging the look of each would take too long.

import { parentOf } from "./dom.js";

/**
 * The elements with one tag and the same classes, whose parents are of one group. `seen` counts their texts that have
 * been found in sight.
 * @typedef {{seen: number, inside: Map<string, Group> | null}} Group
 */

const MANY_ELEMENTS = 2000;
const ENOUGH_SEEN = 2;
const OWN_LOOK = "[style],[color],[bgcolor],[size],[hidden]";

/** These last for one reading. @type {Map<Element | null, Group>} */
const groups = new Map();
let isLarge = false;

export const forgetGroups = () => groups.clear();

/** @param {Element} element @param {Group} around */
function groupIn(element, around) {
  if (element.matches(OWN_LOOK)) return { seen: 0, inside: null };
  const key = `${element.localName} ${element.getAttribute("class")}`;
  around.inside ??= new Map();
  let group = around.inside.get(key);
  if (!group) around.inside.set(key, (group = { seen: 0, inside: null }));
  return group;
}

/** Null in a small document. @param {Element | null} element */
export function groupOf(element) {
  if (!groups.size) {
    queueMicrotask(forgetGroups);
    groups.set(null, { seen: 0, inside: null });
    isLarge = Boolean(document.getElementsByTagName("*").item(MANY_ELEMENTS));
  }
  if (!isLarge) return null;
  const unknown = [];
  let group = groups.get(element);
  for (; !group && element; group = groups.get(element)) {
    unknown.push(element);
    element = parentOf(element);
  }
  for (let next = unknown.pop(); next && group; next = unknown.pop())
    groups.set(next, (group = groupIn(next, group)));
  return group ?? null;
}

/** Whether enough of its like are in sight, and none is hidden. @param {Group | null} group */
export const isTakenAsSeen = (group) => group !== null && group.seen >= ENOUGH_SEEN;
