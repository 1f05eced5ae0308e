// Finds the nodes that may bear a name, so that a large document need not be read whole to look for it.

import { CONTROL } from "./controls.js";
import { childrenOf, shadowOf } from "./dom.js";
import { guessName } from "./guess.js";
import { entryOf, isMarked } from "./known_elements.js";
import { listensForClicks } from "./listeners.js";
import { nameOf } from "./names.js";
import { roleOf } from "./roles.js";
import { letters, setOf } from "./strings.js";
import { isRendered } from "./visibility.js";

/** What gives an element, or the control around it, other words than its text. */
const NAMING = "[aria-label],[aria-labelledby],[aria-hidden],[title],[alt],input,select,textarea,svg";
const NAMED = `${CONTROL},[alt],[aria-labelledby],[contenteditable],[onclick]`;
const TITLES = ["aria-label", "title", "data-tooltip"];
const FRAMES = setOf("iframe frame object embed");

/** The shown texts and elements, in order. */
function shownNodes() {
  /** @type {Text[]} */
  const texts = [];
  /** @type {Element[]} */
  const elements = [];
  const todo = /** @type {Node[]} */ ([document.documentElement]);
  for (let node = todo.pop(); node; node = todo.pop()) {
    if (node instanceof Text) texts.push(node);
    if (!(node instanceof Element) || !(entryOf(node)?.shown || isRendered(node))) continue;
    elements.push(node);
    // The text of these is a field's name or value, and has no node in the tree.
    if (node instanceof HTMLTextAreaElement || node.matches("select:not([multiple],[size])")) continue;
    if (node instanceof HTMLSlotElement) todo.push(...[...childrenOf(node)].reverse());
    else
      for (let child = (shadowOf(node) ?? node).lastChild; child; child = child.previousSibling)
        todo.push(child);
  }
  return { texts, elements };
}

/** What an element is called, beside the text in it. @param {Element} element @param {string} wanted */
function namesOf(element, wanted) {
  const names = element.hasAttributes() ? TITLES.map((name) => element.getAttribute(name)) : [];
  if (!element.matches(NAMED) && !isMarked(element) && !listensForClicks(element)) return names;
  // A style sheet may write the rest of a name.
  const isPlain =
    !wanted.includes(letters(element.textContent)) &&
    !element.matches(NAMING) &&
    !(element.firstElementChild && element.querySelector(NAMING));
  if (isPlain) return names;
  const name = nameOf(element, roleOf(element));
  return [...names, letters(name) || letters(element.textContent) ? name : guessName(element)];
}

/**
 * Each text at which the words begin, and whether they fill whole texts from there on.
 * @param {Text[]} texts @param {string} wanted @returns {Generator<[Node, boolean]>}
 */
function* textsWith(texts, wanted) {
  const parts = texts.map((text) => letters(text.data));
  const all = parts.join("");
  let [at, start] = [0, 0];
  for (let found = all.indexOf(wanted); found >= 0; found = all.indexOf(wanted, found + 1)) {
    while (start + parts[at].length <= found) start += parts[at++].length;
    let end = start;
    for (let next = at; end < found + wanted.length; next++) end += parts[next].length;
    yield [texts[at], start === found && end === found + wanted.length];
  }
}

/**
 * If more than `most` nodes have the words, only those that have no others. Null if these are too many also.
 * @param {{name: string, most: number}} options
 */
export function nameCandidates({ name, most }) {
  const wanted = letters(name);
  if (!wanted) return null;
  const { texts, elements } = shownNodes();
  // A label's text stands for its control, which is found by its name.
  const isOwn = (/** @type {Node} */ text) =>
    !text.parentElement?.closest("label")?.control?.checkVisibility();
  const found = [...textsWith(texts, wanted)].filter(([text]) => isOwn(text));
  for (const element of elements) {
    for (const said of namesOf(element, wanted).map(letters))
      if (said.includes(wanted)) found.push([element, said === wanted]);
  }
  const all = new Set(found.map(([node]) => node));
  const nodes =
    all.size <= most ? all : new Set(found.filter(([, isExact]) => isExact).map(([node]) => node));
  const frames = elements.filter((element) => FRAMES.has(element.localName) && element.checkVisibility());
  if (nodes.size > most || frames.length > most) return null;
  return { nodes: [...nodes], frames, onlyExact: nodes !== all };
}
