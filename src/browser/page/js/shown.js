// The elements and words that a person can see, which leaves out what is kept for screen readers.

import { childrenOf } from "./dom.js";
import { hasLayout } from "./layout.js";
import { squeeze } from "./strings.js";
import { flowsInline, isRendered, isShown } from "./visibility.js";

/** Whether an element hides all that is inside it. @param {Element} element */
export function hidesContent(element) {
  if (!isRendered(element) || element.matches("script,style,select,title,desc")) return true;
  if (!hasLayout()) return false;
  const style = getComputedStyle(element);
  if (style.opacity === "0") return true;
  const isFlat = (element.clientHeight < 2 || element.clientWidth < 2) && element !== document.body;
  return isFlat && style.overflow !== "visible" && !flowsInline(style) && element instanceof HTMLElement;
}

/**
 * The nodes that can be seen under `root`, in document order.
 * @param {Node} root @param {(element: Element) => boolean} [skips] Leaves an element and its content out.
 * @returns {Generator<Element | Text>}
 */
export function* shownUnder(root, skips = () => false) {
  /** @type {[Node, boolean][]} */
  const todo = [[root, true]];
  for (let next = todo.pop(); next; next = todo.pop()) {
    const [node, parentIsShown] = next;
    if (node instanceof Text && parentIsShown && /\S/.test(node.data)) yield node;
    if (!(node instanceof Element) || (node !== root && (skips(node) || hidesContent(node)))) continue;
    const shown = isShown(node) || getComputedStyle(node).visibility === "visible";
    if (shown) yield node;
    for (const child of [...childrenOf(node)].toReversed()) todo.push([child, shown]);
  }
}

/** @param {Node} root @param {(element: Element) => boolean} [skips] @returns {Generator<Text>} */
export function* textsUnder(root, skips) {
  for (const node of shownUnder(root, skips)) if (node instanceof Text) yield node;
}

/**
 * The words under `root`, with one entry for each block.
 * @param {Element} root @param {(element: Element) => boolean} [skips]
 */
export function blocksUnder(root, skips = () => false) {
  /** @param {Node} node @returns {string} */
  const write = (node) => {
    if (node instanceof Text) return node.data.replaceAll("\n", " ");
    if (!(node instanceof Element) || (node !== root && (skips(node) || hidesContent(node)))) return "";
    const style = getComputedStyle(node);
    const inside = style.visibility === "hidden" ? "" : Array.from(childrenOf(node), write).join("");
    return flowsInline(style) && node.localName !== "br" ? inside : `\n${inside}\n`;
  };
  return write(root).split("\n").map(squeeze).filter(Boolean);
}

/** @param {Text} text @param {number} [start] @param {number} [end] */
export function rangeOver(text, start = 0, end = text.length) {
  const range = document.createRange();
  range.setStart(text, start);
  range.setEnd(text, end);
  return range;
}
