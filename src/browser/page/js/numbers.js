// Numbers whose value depends on how they are drawn: in several elements, or with signs that a style sheet writes.

import { layout } from "./layout.js";
import { flowsInline } from "./visibility.js";
import { ICON_FONT } from "./words.js";

const MOST_CHARS = 40;
const MOST_CHILDREN = 5;
/** In ems. Digits that are further apart are not one run. */
const LEAST_GAP = 0.12;

/** @param {Element} element @returns {boolean} */
function isSmall(element, levels = 3) {
  if (element.childElementCount > (levels && MOST_CHILDREN)) return false;
  for (let child = element.firstElementChild; child; child = child.nextElementSibling)
    if (!isSmall(child, levels - 1)) return false;
  return true;
}

/** Its text, if it is no larger than a price. This reads no style and no box. @param {Element} element */
export function shortText(element) {
  const text = isSmall(element) ? (element.textContent?.trim() ?? "") : null;
  return text !== null && text.length <= MOST_CHARS ? text : null;
}

/** @param {Node} node */
export function boxAround(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return layout.boxOf(/** @type {any} */ (range));
}

/** @param {Text} text @param {number} at */
function boxOfCharacter(text, at) {
  const range = document.createRange();
  range.setStart(text, at);
  range.setEnd(text, at + 1);
  return layout.boxOf(/** @type {any} */ (range));
}

/** @param {Element} element @param {"::before" | "::after"} which */
function drawnSign(element, which) {
  const text = layout.generatedText(element, which).replace(/[\p{Co}\p{Cf}\x60]/gu, "");
  // A word before a value is its label, and a longer text after it is a tooltip.
  if (!text.trim() || text.length > 16 || (which === "::before" && /\p{L}{4}/u.test(text))) return "";
  const style = getComputedStyle(element, which);
  const isSeen = style.opacity !== "0" && style.visibility === "visible";
  if (!isSeen || style.content.includes("counter") || ICON_FONT.test(style.fontFamily.split(",")[0]))
    return "";
  const isApart = (/** @type {"Left" | "Right"} */ side) =>
    style.display === "block" ||
    parseFloat(style[`margin${side}`]) + parseFloat(style[`padding${side}`]) >
      2 * LEAST_GAP * parseFloat(style.fontSize);
  return (isApart("Left") ? " " : "") + text + (isApart("Right") ? " " : "");
}

/**
 * What a style sheet writes before and after a number: a minus, a decimal comma, a currency, or digits.
 * The tree has these already.
 * @param {Element} element
 */
export function generatedSigns(element) {
  const text = shortText(element);
  if (text === null || (text && !/\d/.test(text))) return ["", ""];
  const signs = [drawnSign(element, "::before"), drawnSign(element, "::after")];
  if (!signs.join("") || element.closest("pre,code")) return ["", ""];
  const isNumeric =
    text || /\d/.test(signs.join("") + (element.parentElement && shortText(element.parentElement)));
  return isNumeric ? signs : ["", ""];
}

/**
 * The first text that shows from `start` on, among its siblings. `passed` gets the elements and spaces on the way.
 * @param {Node | null} start @param {boolean} isForward @param {Node[]} passed @returns {Text | null}
 */
function nearestText(start, isForward, passed) {
  for (
    let node = start;
    node && passed.length < 12;
    node = isForward ? node.nextSibling : node.previousSibling
  ) {
    if (node instanceof Text && node.data.trim()) return node;
    passed.push(node);
    const inner = nearestText(isForward ? node.firstChild : node.lastChild, isForward, passed);
    if (inner) return inner;
  }
  return null;
}

/** Infinite between lines, and NaN where nothing is drawn. @param {Text} one @param {Text} next */
function gapInEms(one, next) {
  const [end, start] = [
    boxOfCharacter(one, one.data.trimEnd().length - 1),
    boxOfCharacter(next, next.data.search(/\S/)),
  ];
  if (!end.height || !start.height) return NaN;
  const isBeside = start.top < end.top + end.height && end.top < start.top + start.height;
  return isBeside
    ? Math.abs(start.left - end.left - end.width) / (Math.max(end.height, start.height) / 1.15)
    : Infinity;
}

/** Whether digits meet at the start of `node` that markup would join, and that are not drawn as one run. @param {Node} node */
function startsNewNumber(node) {
  /** @type {[Node[], Node[]]} */
  const [behind, ahead] = [[], []];
  const next = nearestText(node, true, ahead);
  if (!next || !/^\s*\d/.test(next.data) || !node.contains(next)) return false;
  const one = nearestText(node.previousSibling, false, behind);
  if (!one || !/\d$/.test(one.data.trimEnd())) return false;
  const [closed, opened] = [behind, ahead].map((nodes) => nodes.filter((some) => some instanceof Element));
  const isSpaced =
    /\s/.test(one.data.slice(-1) + next.data[0]) || behind.some((some) => some instanceof Text && some.data);
  // Chromium's tree drops a space beside an element that holds an inline block.
  if (isSpaced)
    return [...closed.slice(1), ...opened.slice(1)].some((some) =>
      /^inline-/.test(getComputedStyle(some).display),
    );
  // A search marks its match inside a number.
  if ([...closed, ...opened].some((some) => some.localName === "mark")) return false;
  const hasSign =
    closed.some(
      (some) =>
        some.localName === "br" || generatedSigns(some)[1] || (!some.firstChild && generatedSigns(some)[0]),
    ) || opened.some((some) => generatedSigns(some)[0]);
  return !hasSign && gapInEms(one, next) > LEAST_GAP;
}

/** The spaces that keep an element's digits from those around it. @param {Element} element @param {CSSStyleDeclaration} style */
export function spacesAround(element, style) {
  const { previousSibling, nextSibling } = element;
  const isBeforeDigit = nextSibling instanceof Text && /^\s*\d/.test(nextSibling.data);
  if (!(previousSibling || isBeforeDigit) || element.localName === "td") return null;
  const text = shortText(element);
  if (text === null || !(/^\d/.test(text) || isBeforeDigit)) return null;
  if (!(flowsInline(style) || /^inline/.test(style.display) || style.position === "absolute")) return null;
  const [before, after] = [startsNewNumber(element), isBeforeDigit && startsNewNumber(nextSibling)];
  return (before || after) && !element.closest("pre")
    ? { before: before ? " " : "", after: after ? " " : "" }
    : null;
}

/** The texts of a price whose parts are flex items or floats, from left to right. @param {Element} element @param {CSSStyleDeclaration} style */
export function partsOfAmount(element, style) {
  const first = element.firstElementChild;
  const text = first && element.childNodes.length > 1 && shortText(element)?.replace(/\s/g, "");
  if (!text || !/^[-−+\p{Sc}\p{L}.,]{0,4}\d[\d.,]*[\p{Sc}\p{L}.%\d]{0,5}$/u.test(text)) return null;
  if (
    element.matches("tr,[role]") ||
    element.querySelector(":not(span,div,small,sup,b,strong),[role],[aria-hidden],[onclick],[tabindex]")
  )
    return null;
  if (!/flex/.test(style.display) && !/left|right/.test(getComputedStyle(first).float)) return null;
  const isPlain = (/** @type {CSSStyleDeclaration} */ inner) =>
    inner.cursor === style.cursor &&
    inner.textDecorationLine === "none" &&
    inner.position !== "absolute" &&
    inner.visibility === "visible" &&
    inner.opacity !== "0";
  if (
    ![...element.querySelectorAll("*")].every(
      (one) => isPlain(getComputedStyle(one)) && !generatedSigns(one).join(""),
    )
  )
    return null;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const parts = [];
  while (walker.nextNode())
    if (walker.currentNode.nodeValue?.trim()) parts.push(/** @type {Text} */ (walker.currentNode));
  parts.sort((one, other) => boxAround(one).left - boxAround(other).left);
  const isOneLine = parts.slice(1).every((part, at) => gapInEms(parts[at], part) < 0.4);
  return parts.length > 1 && isOneLine && style.direction === "ltr" ? parts : null;
}

/** Smaller digits after larger ones are cents. @param {Text[]} parts */
export function amountText(parts) {
  const size = (/** @type {Text} */ part) => boxAround(part).height;
  const joint = (/** @type {Text} */ one, /** @type {Text} */ next) => {
    const digitsMeet = /\d\s*$/.test(one.data) && /^\s*\d/.test(next.data);
    if (digitsMeet && size(next) < 0.9 * size(one)) return /^\s*\d\d(?!\d)/.test(next.data) ? "^" : " ";
    return gapInEms(one, next) > LEAST_GAP ? " " : "";
  };
  return parts.map((part, at) => (at ? joint(parts[at - 1], part) : "") + part.data.trim()).join("");
}
