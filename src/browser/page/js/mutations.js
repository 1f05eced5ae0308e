// Observes the document and its shadow roots, and passes each mutation on to those that keep track of it.

import { noteActivity } from "./activity.js";
import { countChange } from "./change_count.js";
import { addRoot, elementOf, ownNode } from "./dom.js";
import { wasWalked } from "./known_elements.js";
import { noteCandidate } from "./notices.js";
import {
  isIncomplete,
  limitChanges,
  markChanged,
  markIncomplete,
  markRemoved,
  markRestyled,
  markTouched,
} from "./pending_changes.js";
import { noteRemoval } from "./redrawn.js";
import { noteTick } from "./tickers.js";
import { noteDrawing } from "./unseen_changes.js";
import { noteInvalid } from "./validation.js";

/** Attributes that change what everything under the element is. */
const INHERITED = new Set(["aria-hidden", "aria-disabled", "inert", "disabled", "role", "contenteditable"]);
/** Attributes that change some other element, which the record does not name. */
const FAR_REACHING = new Set(["for", "slot", "aria-owns"]);

const observer = new MutationObserver(noteMutations);
/** @type {WeakSet<Node>} */
const observed = new WeakSet();

/** @param {Document | ShadowRoot} root */
export function observe(root) {
  addRoot(root);
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  root.addEventListener("invalid", noteInvalid, true);
  root.addEventListener(
    "contentvisibilityautostatechange",
    ({ target }) => target instanceof Element && markChanged(target),
    true,
  );
}

export function observeOnceParsed() {
  // The parser's own work is no news, and noting it slows a large page down.
  if (document.readyState === "loading")
    document.addEventListener("readystatechange", () => observe(document), { once: true });
  else observe(document);
}

/** Takes in the mutations that the observer has not delivered yet. */
export function flushMutations() {
  noteMutations(observer.takeRecords());
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  const now = performance.now();
  for (const record of records) {
    const target = ownNode(record.target);
    const element = target instanceof ShadowRoot ? target.host : target && elementOf(target);
    if (!target || !element) {
      markIncomplete();
      continue;
    }
    if (record.type !== "attributes" || record.attributeName?.startsWith("aria-value"))
      noteTick(element, now);
    if (record.attributeName === "style") noteActivity("style");
    countChange(element, now);
    if (record.attributeName !== "class") noteDrawing(element);
    noteComingAndGoing(record, element, now);
    if (!isIncomplete()) noteMutation(record, target, element);
  }
  limitChanges();
}

/** @param {MutationRecord} record @param {Element} element @param {number} now */
function noteComingAndGoing(record, element, now) {
  noteCandidate(element, false);
  for (const node of Array.from(record.addedNodes, ownNode))
    if (node instanceof Element) noteCandidate(node, true);
  for (const node of Array.from(record.removedNodes, ownNode))
    if (node instanceof Element) noteRemoval(node, element, now);
}

/** @param {MutationRecord} record @param {Node} target @param {Element} element */
function noteMutation(record, target, element) {
  markTouched(element);
  if (record.type === "attributes") {
    markRestyled(element);
    if (FAR_REACHING.has(record.attributeName ?? "")) markIncomplete();
    if (INHERITED.has(record.attributeName ?? "")) markChanged(element);
  } else if (record.type === "characterData") {
    markChanged(target);
  } else {
    for (const node of Array.from(record.addedNodes, ownNode)) if (node) markChanged(node);
    for (const node of Array.from(record.removedNodes, ownNode))
      if (node instanceof Element && wasWalked(node)) markRemoved(node);
    // The space at the edge of a text depends on what stands beside it.
    for (const beside of [record.previousSibling, record.nextSibling].map(ownNode)) {
      if (beside instanceof Text) markTouched(beside);
    }
  }
  if (element.matches("style,head,link")) markRestyled(document.documentElement);
}
