// The elements and words that a person can see, which leaves out what is kept for screen readers.

import { childrenOf, closest, holds, lineage, parentOf } from "./dom.js";
import { layout } from "./layout.js";
import { squeeze } from "./strings.js";
import { flowsInline, isRendered, isShown } from "./visibility.js";
import { ICON_FONT } from "./words.js";

const MOST_LINES = 40;

/** Whether an element hides all that is inside it. @param {Element} element */
export function hidesContent(element) {
  return (
    !isRendered(element) || element.matches("script,style,select,title,desc") || layout.isFlatOrClear(element)
  );
}

/** @param {Element} element */
export function isFlatOrClear(element) {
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

/** The letters of an icon font and the keys of a shortcut are no words. @param {Element} element */
const isDecoration = (element) =>
  closest(element, "kbd") !== null || ICON_FONT.test(getComputedStyle(element).fontFamily?.split(",")[0]);

/** The elements around one text that do not hold another. @param {Text} text @param {Text} other */
const ownElements = (text, other) => lineage(text).filter((element) => !holds(element, other));

/**
 * What a person sees between two texts that follow each other. Markup alone does not say: the words of one caption
 * are often in several elements, and two captions in one line.
 * @param {Text} one @param {Text} next @param {boolean} isLast Nothing follows `next`.
 * @returns {"" | " " | "\n"}
 */
function gapBetween(one, next, isLast) {
  const own = [...ownElements(one, next), ...ownElements(next, one)];
  const blocks = own.map((element) => getComputedStyle(element)).filter((style) => !flowsInline(style));
  const isCount = isLast && /^\s*\d[\d,.]*[k+]?\s*$/i.test(next.data) && /\D\s*$/.test(one.data);
  if (
    isCount &&
    ownElements(next, one).length &&
    (blocks.length || /^\s/.test(next.data) || /\s$/.test(one.data))
  )
    return "\n";
  return layout.gapBetween(one, next, blocks);
}

/** @param {Text} one @param {Text} next @param {CSSStyleDeclaration[]} blocks Those around only one of them. */
export function measureGap(one, next, blocks) {
  const [end, start] = [[...rangeOver(one).getClientRects()].at(-1), rangeOver(next).getClientRects()[0]];
  const [size, nextSize] = [one, next].map((text) =>
    parseFloat(getComputedStyle(parentOf(text) ?? document.body).fontSize),
  );
  if (!end || !start) return " ";
  const isBelow = start.top >= end.bottom - end.height / 3 || end.top >= start.bottom - start.height / 3;
  if (isBelow) return blocks.length || size !== nextSize ? "\n" : " ";
  const distance = Math.max(start.left - end.right, end.left - start.right);
  const isBadge = blocks.some((style) => style.backgroundColor !== "rgba(0, 0, 0, 0)");
  return distance >= size || isBadge || (blocks.length && size !== nextSize) ? "\n" : distance > 1 ? " " : "";
}

/** Joins texts into those that a person reads as one each, such as a title and the description below it. @param {Iterable<Text>} texts */
export function linesOf(texts) {
  /** @type {{text: string, nodes: Text[]}[]} */
  const lines = [];
  const worded = [...texts].filter((node) => !isDecoration(parentOf(node) ?? document.body));
  for (const node of worded) {
    const last = lines.at(-1);
    const gap = last ? gapBetween(last.nodes[last.nodes.length - 1], node, node === worded.at(-1)) : "\n";
    if (!last || gap === "\n") lines.push({ text: node.data, nodes: [node] });
    else Object.assign(last, { text: last.text + gap + node.data, nodes: [...last.nodes, node] });
    if (lines.length > MOST_LINES) break;
  }
  return lines.map(({ text, nodes }) => ({ text: squeeze(text), nodes }));
}
