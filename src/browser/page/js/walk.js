// Walks the rendered elements, and finds those that differ from what the last walk found.

import { forgetPinnedRows, pinnedTo } from "./aria_grid.js";
import { isOutOfView } from "./clipping.js";
import { CONTROL } from "./controls.js";
import { detailsOf, symbolTitle } from "./details.js";
import { isKnownRoot, shadowOf } from "./dom.js";
import { drawnStates, forgetVariants } from "./drawn_state.js";
import { addEntry, entryOf, saysClickable, stateOf } from "./known_elements.js";
import { noteLayer } from "./layers.js";
import { layout } from "./layout.js";
import { markOf } from "./marks.js";
import { notationMark } from "./notation.js";
import { isChanged, isRestyled, isTouched, markChanged, markRemoved } from "./pending_changes.js";
import { setOf } from "./strings.js";
import { unseenTexts } from "./unseen_texts.js";
import { isRendered, isShown } from "./visibility.js";
import { pathsToChanges, unwatchAll, watch } from "./walk_paths.js";

/** @import {Known} from "./known_elements.js" */
/** @import {Around, Mark} from "./marks.js" */
/**
 * With `whole`, every child is visited. Otherwise only those that lead to a change. With `replaced`, a notation
 * stands in place of the text.
 * @typedef {Around & {restyle: boolean, confined: boolean, whole: boolean, replaced: boolean,
 *   parent: Known | null}} Inside
 */

/** In a document of more elements, visiting them all and measuring its controls would slow every action. */
const LARGE_DOCUMENT = 4000;
const POINTERS = setOf("pointer grab move");
const SHADOW_HOSTS = setOf("div span section p article aside main nav header footer");

let elementCount = 0;
/** Counts the times that the caller has dropped all marks. Those of what was hidden then must be sent again. */
let generation = 0;
/** Those that the last walk visited, if it left some out. @type {Element[] | null} */
let visited = null;
/** The elements whose style gives them a scroll bar if they need one. @type {Set<Element>} */
const scrolling = new Set();

/** The elements whose marks give them a line of their own, which would outlast them. @type {Set<Element>} */
const placed = new Set();

/** Takes back the marks of those that have gone with an ancestor, where no walk gets. @param {boolean} isLarge */
function unmarkGone(isLarge) {
  const gone = [...placed].filter((element) => !element.isConnected || (!isLarge && !isShown(element)));
  for (const element of gone) {
    placed.delete(element);
    Object.assign(entryOf(element) ?? {}, { shown: false, mark: "" });
  }
  return gone.map((node) => ({ node }));
}

export const scrollingAreas = () =>
  [...scrolling].filter((area) => area.scrollHeight > area.clientHeight + 1);

/** About how many elements a walk of the whole document visits. */
export const walkedCount = () => elementCount;

export const visitedByPartialWalk = () => visited;

/** @param {Element} element */
const asksForPassword = (element) =>
  element instanceof HTMLInputElement &&
  (element.type === "password" || /password/.test(element.autocomplete));

/**
 * An element that shows something although no children can be seen may have a closed shadow root.
 * @param {Element} element
 */
function mayHideRoot(element) {
  const tag = element.localName;
  const isEmpty = SHADOW_HOSTS.has(tag) && !element.firstElementChild && !element.textContent?.trim();
  return (isEmpty || tag.includes("-")) && !shadowOf(element);
}

/**
 * Reads a shown element's style into its entry, and gives its mark.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Known} entry @param {Around} around
 * @param {boolean} measures @param {boolean} mayBeClipped
 * @returns {Mark | null}
 */
function readStyle(element, style, entry, around, measures, mayBeClipped) {
  entry.pointer = POINTERS.has(style.cursor);
  // It stays a secret when a "show password" button turns it into text.
  entry.secret ||= entry.isField && asksForPassword(element);
  entry.confines = measures && (/hidden|clip/.test(style.overflow) || /absolute|fixed/.test(style.position));
  if (
    element.firstElementChild &&
    /auto|scroll/.test(style.overflowY) &&
    element !== document.documentElement
  )
    scrolling.add(element);
  const deferred = style.contentVisibility === "auto";
  const original = element.localName === "tr" && pinnedTo(element);
  if (original) return { pinnedTo: original };
  // Most elements of a large document end here, since nothing below applies to them.
  const isBare = !(entry.isField || entry.pointer || around.clickable || measures || element.hasAttributes());
  if (isBare && !deferred && style.display !== "inline-block") return null;
  const kind = markOf(element, style, around, entry);
  const isControl = element.matches(CONTROL);
  const details = detailsOf(element, mayBeClipped || (entry.confines && isControl));
  const acts = isControl || Boolean(kind?.clickable);
  const drawn = drawnStates(element, style, acts, measures);
  const title = acts && symbolTitle(element);
  return details || drawn.length || title || deferred
    ? { ...kind, ...details, ...(drawn.length && { drawn }), ...(title && { title }), deferred }
    : kind;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Known} entry @param {Inside} around */
function readNotation(element, style, entry, around) {
  const notation = around.replaced ? null : notationMark(element, style);
  entry.notated = notation && {
    content: element.textContent,
    nodes: notation.nodes,
    replaces: notation.text !== undefined,
  };
  const flows = /^(inline|contents|math)/.test(style.display) || element.matches("ruby,ruby *");
  return notation && { notation, ...(flows && { inline: true }) };
}

/** A change deep inside an element does not touch it. @param {Element} element @param {Known} entry */
const hasStaleNotation = (element, { notated }) =>
  notated !== null &&
  (notated.content !== element.textContent || notated.nodes.some((node) => !node.isConnected));

/**
 * Compares the rendered elements with what they were: CSS shows and hides things without any mutation.
 * @param {boolean} anew
 * @param {(root: ShadowRoot) => void} observe Is given each new shadow root.
 */
export function walk(anew, observe) {
  /** @type {Mark[]} */
  const marks = [];
  /** @type {Element[]} */
  const hosts = [];
  /** @type {Element[]} */
  const restyled = [];
  const isLarge = Boolean(document.getElementsByTagName("*").item(LARGE_DOCUMENT));
  const measures = layout.measuresInWalk(isLarge);
  const paths = isLarge && !anew && elementCount > LARGE_DOCUMENT ? pathsToChanges() : null;
  visited = paths && [];
  if (anew) generation++;
  if (!paths) {
    elementCount = 0;
    unwatchAll();
  }
  for (const area of scrolling) if (!area.isConnected) scrolling.delete(area);
  const top = { pointer: false, control: false, clickable: false, restyle: anew, confined: false };
  /** @type {[Element, Inside][]} */
  const todo = [];
  if (document.documentElement)
    todo.push([document.documentElement, { ...top, whole: !paths, replaced: false, parent: null }]);
  for (let next = todo.pop(); next; next = todo.pop()) {
    const [element, around] = next;
    const shown = isShown(element);
    const earlier = entryOf(element);
    const entry = earlier ?? addEntry(element);
    const flipped = earlier?.shown !== shown;
    const mayBeClipped =
      measures && shown && around.confined && (element.matches(CONTROL) || saysClickable(entry));
    const state = (entry.isField ? stateOf(element) : "") + (mayBeClipped && isOutOfView(element) ? "!" : "");
    if (earlier && !anew && (flipped || entry.state !== state)) markChanged(element);
    if (entry.shown && !shown) markRemoved(element);
    const restyle = around.restyle || flipped || isRestyled(element);
    const touched = isTouched(element) || hasStaleNotation(element, entry);
    if (shown && (restyle || entry.state !== state || touched)) {
      const style = getComputedStyle(element);
      noteLayer(element, style, flipped);
      const styled = readStyle(element, style, entry, around, measures, mayBeClipped);
      const notated = readNotation(element, style, entry, around);
      /** @type {Mark | null} */
      const mark = notated ? { ...styled, ...notated } : styled;
      const summary = mark ? JSON.stringify(mark, (_, value) => (value instanceof Node ? 0 : value)) : "";
      if (summary !== entry.mark || (mark && (entry.generation !== generation || touched)))
        marks.push({ node: element, ...mark });
      entry.mark = summary;
      entry.generation = generation;
      if (mark?.ancestors) placed.add(element);
      if (hosts.length < 500 && mayHideRoot(element)) hosts.push(element);
    } else if (!shown && entry.mark && !entry.secret) {
      marks.push({ node: element });
      entry.mark = "";
    }
    const wasOpen = entry.open;
    entry.shown = shown;
    entry.open = shown || isRendered(element);
    // An element without a box of its own is not shown, but its text is.
    const mayDiffer = restyle || touched || entry.state !== state;
    if (mayDiffer && (shown || (entry.open && !element.checkVisibility()))) restyled.push(element);
    entry.vouched = false;
    entry.state = state;
    if (shown && around.parent) around.parent.vouched = true;
    if (!paths || !earlier) elementCount++;
    if (isLarge) watch(element, entry);
    visited?.push(element);
    const shadow = shadowOf(element);
    const last = element.lastElementChild;
    if ((!last && !shadow) || !entry.open) continue;
    if (shadow && !isKnownRoot(shadow)) {
      observe(shadow);
      markChanged(element);
    }
    const inside = {
      pointer: shown ? entry.pointer : around.pointer,
      control: around.control || (entry.pointer && element.matches(`${CONTROL},label`)),
      clickable: around.clickable || saysClickable(entry),
      restyle,
      confined: around.confined || entry.confines,
      whole: around.whole || restyle || !wasOpen || isChanged(element),
      replaced: around.replaced || Boolean(entry.notated?.replaces),
      parent: entry,
    };
    for (let child = last; child; child = child.previousElementSibling)
      if (inside.whole || paths?.has(child)) todo.push([child, inside]);
    for (let child = shadow?.lastElementChild; child; child = child.previousElementSibling)
      if (inside.whole || paths?.has(child)) todo.push([child, inside]);
  }
  forgetVariants();
  forgetPinnedRows();
  const unmarked = unmarkGone(isLarge);
  return { marks: anew ? marks : [...marks, ...unmarked], hosts, unseen: unseenTexts(restyled, anew) };
}
