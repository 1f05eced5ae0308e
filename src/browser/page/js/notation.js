// How text is written whose meaning lies in the way that it is drawn: 10^6, H_2O, ~~struck out~~, $\frac{1}{2}$,
// 漢字(かんじ), and code without its line numbers. Markdown, cells and the tree all go by this.

import { isGutter, isMarkedUpCode, sourceOf } from "./code_blocks.js";
import { childrenOf } from "./dom.js";
import { hasDrawnStrike } from "./drawn_strike.js";
import { formulaOf, mathOf } from "./formulas.js";
import { layout } from "./layout.js";
import { amountText, boxAround, generatedSigns, partsOfAmount, spacesAround } from "./numbers.js";
import { holdsUnseen } from "./sight.js";
import { setOf, squeeze } from "./strings.js";
import { flowsInline } from "./visibility.js";
import { ORDINAL_ENDINGS } from "./words.js";

/**
 * `text` stands in place of the element's content. Otherwise `before` and `after` go around that. `texts` are
 * those that `text` is made of.
 * @typedef {{text?: string, texts?: Text[], isCode?: boolean, before?: string, after?: string}} Notation
 */

export const STRIKE = "~~";
const STRUCK_TAGS = setOf("del s strike");
/** Those that a style sheet may raise or lower. */
const SCRIPT_TAGS = setOf("span small a i em b strong font div");
const MOST_SCRIPT_CHARS = 40;
/** Of one element. The tree is told of each. */
const MOST_TEXTS = 200;

/** @param {Element} element @param {CSSStyleDeclaration} style */
const strikes = (element, style) =>
  STRUCK_TAGS.has(element.localName) ||
  /line-through/.test(style.textDecorationLine || style.textDecoration || "") ||
  hasDrawnStrike(element, style);

/** A line through an element does not reach into a box that stands apart in it. @param {CSSStyleDeclaration} style */
const inheritsStrike = (style) => !/^inline-/.test(style.display) && !/absolute|fixed/.test(style.position);

/** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} isParentStruck */
export const isStruck = (element, style, isParentStruck) =>
  strikes(element, style) ||
  (isParentStruck && (inheritsStrike(style) || element.closest("del,s,strike") !== null));

/** Whether one of the nearest elements around it is struck out. @param {Element} element @returns {boolean} */
export function isInStruck(element, levels = 4) {
  const parent = element.parentElement;
  if (!parent || !levels) return false;

  return isStruck(parent, getComputedStyle(parent), isInStruck(parent, levels - 1));
}

/** The text that an element directly follows. @param {Element} element */
function textBefore(element) {
  let node = element.previousSibling;
  while (node instanceof Comment || (node instanceof Text && !node.data.trim())) node = node.previousSibling;
  if (node instanceof Element && /^[.,]$/.test(node.textContent ?? "") && layout.isFlatOrClear(node))
    node = node.previousSibling;
  while (node?.lastChild) {
    const last = node.lastChild;
    // A price may keep its decimal point for screen readers.
    const isUnseen = last instanceof Element && last.previousSibling && layout.isFlatOrClear(last);
    node = isUnseen ? last.previousSibling : last;
  }
  return node instanceof Text ? node : null;
}

/** The sign of a few small characters that offsets or alignment have moved off the line. @param {Element} element @param {CSSStyleDeclaration} style @param {string} text */
function signByPosition(element, style, text) {
  const base = /^[-−+]?[\p{L}\d]{1,3}$/u.test(text) && textBefore(element);
  if (!base || !base.parentElement) return "";
  const followsNumber = /\d\s*$/.test(base.data) && /\d/.test(text);
  if (!followsNumber && !(flowsInline(style) && /[\p{L}\d)]$/u.test(base.data))) return "";
  if (style.fontVariantPosition === "super" || /"sups"(?! 0)/.test(style.fontFeatureSettings)) return "^";
  if (style.fontVariantPosition === "sub") return "_";
  if (!(parseFloat(style.fontSize) < 0.9 * parseFloat(getComputedStyle(base.parentElement).fontSize)))
    return "";
  const [own, other] = [boxAround(element), boxAround(base)];
  const baseline = (/** @type {typeof own} */ box) => box.top + 0.8 * box.height;
  const rise = (baseline(other) - baseline(own)) / other.height;
  const gap = own.left - other.left - other.width;
  // The box of a text that wraps is several lines high, and says nothing of where that ends.
  const isBeside = gap < other.height / 3 && gap > -other.height / 2 && Math.abs(rise) < 0.8;
  const touches = element.previousSibling?.textContent?.endsWith(base.data) && /\d$/.test(base.data);
  const isCents = touches && /^\d\d$/.test(text) && !/[.,]\d{1,2}$|\b0[.,]\d+$/.test(base.data);
  if (isCents && flowsInline(style)) return "^";
  const isCentred = style.verticalAlign === "middle" || (!flowsInline(style) && rise < 0.2);
  if (!isBeside || isCentred) return "";
  return rise > 0.15 ? "^" : rise < -0.1 ? "_" : "";
}

/** @param {Element} element @param {CSSStyleDeclaration} style @returns {Notation | null} */
function scriptOf(element, style) {
  const tag = element.localName;
  const isTag = tag === "sup" || tag === "sub";
  if (!isTag) {
    const inner = element.firstElementChild;
    if (!SCRIPT_TAGS.has(tag) || inner?.firstElementChild || inner?.nextElementSibling) return null;
    if (inner?.matches("sup,sub") || !element.previousSibling) return null;
  }
  const text = element.textContent?.trim() ?? "";
  // Pages also use these for small print.
  if (text.length > MOST_SCRIPT_CHARS || (text.includes(" ") && !textBefore(element))) return null;
  const align = isTag ? tag : style.verticalAlign;
  const sign = /^sup/.test(align) ? "^" : align === "sub" ? "_" : signByPosition(element, style, text);
  // Brackets and symbols stand apart by themselves.
  if (!sign || !/^(?!\[).*[\p{L}\p{N}+−-]/su.test(text) || ORDINAL_ENDINGS.has(text)) return null;
  // A badge on an icon or a tab is often a `sup`.
  if (!flowsInline(style) && !/\d\s*$/.test(textBefore(element)?.data ?? "")) return null;
  // Cents that have a decimal point are not raised in writing.
  const previous = textBefore(element)?.parentElement;
  if (
    /[.,]/.test(
      generatedSigns(element)[0] +
        (previous && !previous.contains(element) ? generatedSigns(previous)[1] : ""),
    )
  )
    return null;
  const isOneToken = /^[-−+]?(\d*[.,]?\d+|\p{L}+)?[-−+]?$/u.test(text);
  const runsOn = /\d$/.test(text) && /^\d/.test(element.nextSibling?.textContent ?? "");
  return isOneToken && !runsOn ? { before: sign } : { before: `${sign}{`, after: "}" };
}

/** The readings of rubies that touch go after the last of them, so that the word stays whole. @param {Element} ruby @returns {Notation} */
function readingOf(ruby) {
  if (ruby.nextSibling?.nodeName === ruby.nodeName) return {};
  /** @type {string[]} */
  const readings = [];
  for (
    let one = /** @type {Node | null} */ (ruby);
    one?.nodeName === ruby.nodeName;
    one = one.previousSibling
  ) {
    const shown = [.../** @type {Element} */ (one).querySelectorAll("rt")].filter(
      (part) => getComputedStyle(part).display !== "none",
    );
    readings.unshift(...shown.map((part) => squeeze(part.textContent)));
  }
  const reading = squeeze(readings.join(/\p{sc=Latin}/u.test(readings.join("")) ? " " : ""));
  return reading ? { after: `(${reading})` } : {};
}

/** @param {Element} element @param {CSSStyleDeclaration} style @returns {Notation | null} */
export function notationOf(element, style) {
  const tag = element.localName;
  if (tag === "ruby") return readingOf(element);
  if (tag === "rt" || tag === "rp" || isGutter(element)) return { text: "" };
  if (isMarkedUpCode(element, style)) return { text: sourceOf(element), isCode: true };
  const formula = formulaOf(element);
  if (formula) return { text: formula };
  const texts = partsOfAmount(element, style);
  return texts
    ? { text: amountText(texts), texts }
    : (scriptOf(element, style) ?? spacesAround(element, style));
}

/** The same with the signs that a style sheet writes, for a reader of the DOM. @param {Element} element @param {CSSStyleDeclaration} style @returns {Notation | null} */
export function notationWithSigns(element, style) {
  const notation = notationOf(element, style);
  // It would be made of every text, seen or not.
  if (notation?.text && holdsUnseen(element)) return null;
  if (notation?.text !== undefined && !notation.texts) return notation;
  const [first, last] = generatedSigns(element);
  if (!first && !last) return notation;
  const { before = "", after = "", text } = notation ?? {};
  return text ? { text: first + text + last } : { before: before + first, after: last + after };
}

/** @param {Element} root @param {(element: Element) => boolean} enters */
function textsIn(root, enters) {
  const texts = [];
  const todo = [...childrenOf(root)].reverse();
  for (let node = todo.pop(); node && texts.length < MOST_TEXTS; node = todo.pop()) {
    if (node instanceof Text && node.data.trim()) texts.push(node);
    if (node instanceof Element && enters(node)) todo.push(...[...childrenOf(node)].reverse());
  }
  return texts;
}

/** @param {Node} node @returns {string} */
function labelText(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches("select,textarea,[aria-hidden=true]")) return "";
  const style = getComputedStyle(node);
  const { before = "", after = "" } = (node.localName !== "ruby" && notationOf(node, style)) || {};
  const inside = before + Array.from(childrenOf(node), labelText).join("") + after;
  const text = strikes(node, style) && inside.trim() ? STRIKE + inside.trim() + STRIKE : inside;
  return style.display === "none" ? "" : flowsInline(style) ? text : ` ${text} `;
}

/**
 * The same for the tree, which has texts and few of the elements around them. Null if there is nothing to tell.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
export function notationMark(element, style) {
  const [notation, isStruckOut] = [notationOf(element, style), strikes(element, style)];
  if (!notation && !isStruckOut) return null;
  // The tree has no node for a drawing that is hidden from screen readers, so the text before it tells of it.
  const lead = notation?.text && element.matches(".katex") && !mathOf(element) && textBefore(element);
  if (lead) return { after: ` ${notation.text}`, struck: false, nodes: [lead] };
  const isBase = (/** @type {Element} */ one) => !one.matches("rt,rp");
  const isReplaced = notation?.text !== undefined;
  const { texts: parts = [], ...written } = notation ?? {};
  const texts = isReplaced
    ? parts
    : textsIn(element, notation ? isBase : (one) => isStruck(one, getComputedStyle(one), true));
  const math = isReplaced && mathOf(element);
  const label = !isReplaced && element.parentElement?.closest("label");
  // A task that is struck out when it is ticked keeps its name.
  const isPart = label && squeeze(label.textContent) !== squeeze(element.textContent);
  const control = isPart && label.control;
  return {
    ...written,
    struck: isStruckOut,
    nodes: math && math !== element ? [...element.children, math] : texts,
    ...(control && { label: [control, labelText(label)] }),
  };
}
