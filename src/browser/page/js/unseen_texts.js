// Keeps track of the texts that the tree must leave out or mark, and of the names that are made from them.

import { hasValue } from "./controls.js";
import { dependants } from "./damage.js";
import { focused, holds, lineage, shadowOf } from "./dom.js";
import { groupOf, isTakenAsSeen } from "./like_elements.js";
import { nameOf } from "./names.js";
import { roleOf } from "./roles.js";
import { charsOf, isSetApart, lookAgain, markUnseen, sightOf } from "./sight.js";
import { idOf } from "./tree.js";

/** @import {Sight} from "./sight.js" */

/** Of more, a walk judges again only those near the pointer or the focus. */
const MOST_WATCHED = 200;
/** How far up from the pointer or the focus their row may be. */
const ROW_LEVELS = 3;
/** The names around so many restyled elements are made again. */
const MOST_RESTYLED = 2000;

/** CSS can bring these into view without a mutation. @type {Map<Node, Sight>} */
const watched = new Map();
/** The names that the caller has, as JSON. @type {Map<Element, string>} */
const toldNames = new Map();

/** @param {Node} node @param {Set<Node>} changed */
function judge(node, changed) {
  const [was, sight] = [watched.get(node) ?? "seen", node.isConnected ? sightOf(node) : "seen"];
  if (sight !== was && (isSetApart(sight) || isSetApart(was))) changed.add(node);
  if (sight === "appearing" || isSetApart(sight)) watched.set(node, sight);
  else watched.delete(node);
}

/** What is judged of an element itself. @param {Element} element */
function contentOf(element) {
  if (hasValue(element) || element instanceof HTMLIFrameElement) return [element];
  const texts = [];
  for (const parent of [element, shadowOf(element)])
    for (let child = parent?.firstChild; child; child = child.nextSibling)
      if (child instanceof Text && /\S/.test(child.data)) texts.push(child);
  return texts;
}

/** @param {Element[]} elements @param {Set<Node>} changed */
function judgeAll(elements, changed) {
  for (const element of elements) {
    if (!watched.size && isTakenAsSeen(groupOf(element))) continue;
    for (const node of contentOf(element)) {
      // Its words may have changed, and with them its length.
      if (watched.has(node)) changed.add(node);
      judge(node, changed);
    }
  }
}

function worthAnotherLook() {
  if (watched.size <= MOST_WATCHED) return [...watched.keys()];
  const places = [[...document.querySelectorAll(":hover")].at(-1), focused()];
  const rows = places.map((place) => place && (place.closest("tr,li") ?? lineage(place).at(ROW_LEVELS)));
  const isNear = (/** @type {Node} */ node) => rows.some((row) => row && holds(row, node));
  const all = [...watched.keys()];
  const isDue = (/** @type {Node} */ node) => watched.get(node) === "appearing" || !node.isConnected;
  return [...all.filter(isDue), ...all.filter(isNear).slice(0, MOST_WATCHED)];
}

/** Its name without and with what is left out, or nothing if the tree's own will do. @param {Element} element */
function namesOf(element) {
  let usesUnseen = false;
  /** @param {boolean} showsAll @returns {(text: Text, drawn: string) => string} */
  const writer = (showsAll) => (text, drawn) => {
    const sight = watched.get(text) ?? "seen";
    if (!isSetApart(sight)) return drawn;
    usesUnseen = true;
    return sight === "unseen" && !showsAll ? "" : markUnseen(drawn);
  };
  const role = roleOf(element);
  const name = nameOf(element, role, writer(false));
  if (usesUnseen) return [name, nameOf(element, role, writer(true))];
  // An engine's own tree names these by their content.
  return /cell|header|row|term/.test(role) || element.matches("td,th,tr,dt") ? [name, name] : null;
}

/** @param {Set<Node>} changed @param {Element[]} restyled */
function changedNames(changed, restyled) {
  const around = new Set([...changed].flatMap((node) => (node instanceof Text ? lineage(node) : [])));
  const touched = toldNames.size ? restyled.slice(0, MOST_RESTYLED).flatMap(lineage) : [];
  const stale = touched.filter((element) => toldNames.has(element));
  return [...new Set([...around, ...dependants(around), ...stale])].flatMap((element) => {
    const names = namesOf(element);
    const json = JSON.stringify(names);
    if (json === (toldNames.get(element) ?? "null")) return [];
    if (names) toldNames.set(element, json);
    else toldNames.delete(element);
    return [[element, names]];
  });
}

/** What differs from the last time. @param {Element[]} restyled Those whose own texts may look different now. @param {boolean} anew */
export function unseenTexts(restyled, anew) {
  lookAgain();
  if (anew) [watched, toldNames].forEach((known) => known.clear());
  /** @type {Set<Node>} */
  const changed = new Set();
  for (const node of worthAnotherLook()) judge(node, changed);
  judgeAll(restyled, changed);
  for (const element of toldNames.keys()) if (!element.isConnected) toldNames.delete(element);
  const texts = [...changed].map((node) => {
    const [sight, chars] = [watched.get(node) ?? "seen", node instanceof Text ? charsOf(node) : 0];
    return [idOf(node), isSetApart(sight) ? { isLeftOut: sight === "unseen", chars } : null];
  });
  return { texts, names: changedNames(changed, restyled) };
}

/** Whether the last walk found a text that is not given as it is in an element, which may have gone since. @param {Element} element */
export const heldUnseen = (element) =>
  [...watched].some(([node, sight]) => isSetApart(sight) && element.contains(node));
