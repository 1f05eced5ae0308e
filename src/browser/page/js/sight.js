// Whether a person can see a text, and what becomes of one that they cannot. The tree, Markdown and cells all go by this.

import { CONTROL, hasValue } from "./controls.js";
import { childrenOf, closest, elementOf } from "./dom.js";
import { forgetSettings, hidingOf, isFinal } from "./hiding.js";
import { forgetGroups, groupOf, isTakenAsSeen } from "./like_elements.js";
import { squeeze } from "./strings.js";
import { isRendered } from "./visibility.js";

/**
 * - `seen` and `appearing` are given as they are. The second is still being animated.
 * - `name` is short, and names something for a screen reader. It is given like an `aria-label`.
 * - `aside` is short and kept for screen readers, but names nothing. It is marked.
 * - `doubtful` may or may not come into view. It is marked.
 * - `unseen` is left out and counted.
 * @typedef {"seen" | "appearing" | "name" | "aside" | "doubtful" | "unseen"} Sight
 */

const SHORT_CHARS = 100;
const NAMED = `${CONTROL},label`;
const TITLING =
  "h1,h2,h3,h4,h5,h6,th,dt,caption,legend,figcaption,output,[aria-live],[role=heading],[role=columnheader],[role=rowheader],[role=status],[role=alert],[role=progressbar]";
const DRAWING = "[aria-hidden=true],svg,img,canvas,i:empty";
/** Their texts are not drawn as texts. */
const UNDRAWN =
  "script,style,noscript,template,title,desc,textarea,select,datalist,canvas,object,video,audio,iframe";

let isFrameUnseen = false;
/** For one reading: how many characters of an element are hidden, and how many are not. @type {Map<Element, number[]>} */
const amounts = new Map();

/** True if that is news. @param {boolean} isUnseen A person cannot see the frame that holds this document. */
export function setFrameUnseen(isUnseen) {
  const was = isFrameUnseen;
  isFrameUnseen = isUnseen;
  return was !== isUnseen;
}

/** Makes the next judgement look at the page as it is now. */
export function lookAgain() {
  forgetSettings();
  forgetGroups();
  amounts.clear();
}

/** @param {Node} node @returns {node is Text} */
export const isDrawnText = (node) =>
  node instanceof Text && /\S/.test(node.data) && !node.parentElement?.matches(UNDRAWN);

/** The texts that are rendered under `root`. @param {Node} root @returns {Generator<Text>} */
function* textsIn(root) {
  const todo = [root];
  for (let node = todo.pop(); node; node = todo.pop()) {
    if (isDrawnText(node)) yield node;
    else if (node instanceof Element && isRendered(node))
      for (const child of childrenOf(node)) todo.push(child);
  }
}

/** @param {Text | Element} node @returns {import("./hiding.js").Hiding | null} */
const hidingHere = (node) =>
  isFrameUnseen ? { by: document.documentElement, how: "opacity" } : hidingOf(node);

/** @param {Element} element */
function amountsIn(element) {
  if (!amounts.size) queueMicrotask(() => amounts.clear());
  let found = amounts.get(element);
  if (!found) {
    found = [0, 0];
    for (const text of textsIn(element)) {
      const hiding = hidingHere(text);
      found[hiding && hiding.how !== "passing" ? 0 : 1] += squeeze(text.data).length;
      if (found[0] > SHORT_CHARS) break;
    }
    amounts.set(element, found);
  }
  return found;
}

/** @param {Element} element */
const hidesLittle = (element) => amountsIn(element)[0] <= SHORT_CHARS;

/** Whether it says in words what a neighbour draws. @param {Element} element */
const standsIn = (element) =>
  [element.previousElementSibling, element.nextElementSibling].some((one) => one?.matches(DRAWING));

/** @param {Text} text @param {import("./hiding.js").Hiding} hiding @returns {Sight} */
function sightOfHidden(text, { by, how }) {
  const [element, control] = [elementOf(text) ?? by, closest(text, NAMED)];
  // These are the ways in which pages keep a text for screen readers.
  const isForReaders = how === "clip" || how === "place" || how === "size";
  if (how === "colour") return control && hidesLittle(control) ? "doubtful" : "unseen";
  if (control && hidesLittle(control) && (isForReaders || how === "unsure" || !amountsIn(control)[1]))
    return "name";
  if (how === "unsure") return "doubtful";
  if (closest(text, "math") && standsIn(by)) return "name";
  if (!hidesLittle(by) || (control && !hidesLittle(control))) return "unseen";
  const isHandle = getComputedStyle(element).cursor === "pointer" && !amountsIn(by.parentElement ?? by)[1];
  if (isHandle || !/[\p{L}\p{N}]/u.test(by.textContent ?? "")) return "name";
  if (!isForReaders) return "unseen";
  const title = closest(text, TITLING);
  return !/[\p{L}\p{N}]/u.test(text.data) || standsIn(by) || (title && hidesLittle(title)) ? "name" : "aside";
}

/** Of a text, a picture, a frame, or what a field holds. @param {Node} node @returns {Sight} */
export function sightOf(node) {
  const group = node instanceof Text ? groupOf(node.parentElement) : null;
  if (isTakenAsSeen(group) || !(node instanceof Element || isDrawnText(node))) return "seen";
  if (node instanceof Element && hasValue(node) && node.value.length <= SHORT_CHARS) return "seen";
  const hiding = hidingHere(node);
  if (group) group.seen = hiding ? -Infinity : group.seen + 1;
  if (!hiding) return "seen";
  if (hiding.how === "passing") return "appearing";
  if (node instanceof Text) return sightOfHidden(node, hiding);
  // An editor often takes the keys in a hidden field, and draws the text itself.
  return !isFinal(hiding) ? "seen" : hasValue(node) ? "doubtful" : "unseen";
}

/** Whether it is not given as it is. @param {Sight} sight */
export const isSetApart = (sight) => sight === "aside" || sight === "doubtful" || sight === "unseen";

/** @param {Element} element */
export function holdsUnseen(element) {
  for (const text of textsIn(element)) if (isSetApart(sightOf(text))) return true;
  return false;
}

/** As `content/unseen.rs` does it. The text cannot end the mark itself. @param {string} text */
export const markUnseen = (text) =>
  text.replace(/\S(.*\S)?/s, (words) => `(unseen: ${words.replaceAll("(", "[").replaceAll(")", "]")})`);

/** @param {Text} text */
export const charsOf = (text) => [...squeeze(text.data)].length;

/**
 * The words that a person can see in an element, from its `innerText` or the like, and how many characters that leaves out.
 * @param {Element} element @param {string} words
 */
export function seenWords(element, words) {
  if (!holdsUnseen(element)) return { words, leftOut: 0 };
  let leftOut = 0;
  const parts = [...textsIn(element)].reverse().map((text) => {
    const sight = sightOf(text);
    if (sight !== "unseen") return isSetApart(sight) ? markUnseen(text.data) : text.data;
    leftOut += charsOf(text);
    return "";
  });
  return { words: squeeze(parts.join(" ")), leftOut };
}
