// Keeps track of the texts that the tree must leave out or mark, and of the names that are made from them.

import { hasValue } from "./controls.js";
import { dependants } from "./damage.js";
import { lineage, shadowOf } from "./dom.js";
import { nameOf } from "./names.js";
import { numberOf } from "./node_ids.js";
import { roleOf } from "./roles.js";
import { charsOf, isSetApart, lookAgain, markUnseen, sightOf } from "./sight.js";
import { idOf } from "./tree.js";

/** @import {Sight} from "./sight.js" */

/** Those that are judged again at each walk, since CSS can bring them into view without a mutation. @type {Map<Node, Sight>} */
const watched = new Map();
let lastTold = "";

/** @param {Node} node */
function judge(node) {
  const sight = node.isConnected ? sightOf(node) : "seen";
  if (sight === "appearing" || isSetApart(sight)) watched.set(node, sight);
  else watched.delete(node);
}

/** @param {Element} element */
function judgeContent(element) {
  if (hasValue(element) || element instanceof HTMLIFrameElement) return judge(element);
  for (let child = element.firstChild; child; child = child.nextSibling)
    if (child instanceof Text) judge(child);
  for (let child = shadowOf(element)?.firstChild; child; child = child.nextSibling)
    if (child instanceof Text) judge(child);
}

/** @param {boolean} showsAll @returns {(text: Text, drawn: string) => string} */
const writer = (showsAll) => (text, drawn) => {
  const sight = watched.get(text) ?? "seen";
  return !isSetApart(sight) ? drawn : sight === "unseen" && !showsAll ? "" : markUnseen(drawn);
};

/** Each element whose name may come from one of `texts`, with its name without and with what is left out. @param {Node[]} texts */
function namesFrom(texts) {
  const around = new Set(texts.flatMap(lineage));
  return [...new Set([...around, ...dependants(around)])].flatMap((element) => {
    const role = roleOf(element);
    const [name, full] = [false, true].map((showsAll) => nameOf(element, role, writer(showsAll)));
    const isCell = element.matches("td,th,tr,dt") || /cell|header|row|term/.test(role);
    return isCell || full !== nameOf(element, role) ? [[element, name, full]] : [];
  });
}

/** Null if it is as it was. @param {Element[]} restyled Those whose own texts may look different now. @param {boolean} anew */
export function unseenTexts(restyled, anew) {
  lookAgain();
  if (anew) watched.clear();
  for (const node of [...watched.keys()]) judge(node);
  restyled.forEach(judgeContent);
  const apart = [...watched].filter(([, sight]) => isSetApart(sight));
  const names = namesFrom(apart.map(([node]) => node).filter((node) => node instanceof Text));
  const summary = JSON.stringify([apart, names], (_, value) =>
    value instanceof Node ? numberOf(value) : value,
  );
  const isNews = anew || summary !== lastTold;
  lastTold = summary;
  const texts = apart.map(([node, sight]) => [
    idOf(node),
    { isLeftOut: sight === "unseen", chars: node instanceof Text ? charsOf(node) : 0 },
  ]);
  return isNews ? { texts, names } : null;
}

/** Whether the last walk found a text that is not given as it is in an element, which may have gone since. @param {Element} element */
export const heldUnseen = (element) =>
  [...watched].some(([node, sight]) => isSetApart(sight) && element.contains(node));
