// Source code as it was written, where a highlighter has added line numbers or made an element of each line.

import { childrenOf } from "./dom.js";
import { layout } from "./layout.js";
import { flowsInline } from "./visibility.js";
import { GUTTER, MONOSPACE } from "./words.js";

const MAX_DEPTH = 100;
/** A highlighter marks every line alike, so a block's first elements tell. */
const SAMPLED_ELEMENTS = 8;

/** @param {Element} element */
const isUnselectable = (element) => getComputedStyle(element).userSelect === "none";

/** @param {Element} element */
function hasGutterClass({ classList }) {
  const names = [...classList];
  return names.some((name) => GUTTER.test(name)) && !names.some((name) => /[-_](code|content)$/.test(name));
}

/** Whether the page sets it apart from the text that a person would copy. @param {Element} element */
const isSetApart = (element) =>
  hasGutterClass(element) ||
  element.getAttribute("aria-hidden") === "true" ||
  (isUnselectable(element) && !isUnselectable(element.parentElement ?? element));

/** Whether the text is several numbers that count up, with or without breaks between them. @param {string} text */
function countsUp(text) {
  const digits = text.replace(/\s/g, "");
  return [1, 2, 3, 4, 5].some((width) => {
    let [run, next] = ["", Number(digits.slice(0, width))];
    while (run.length < digits.length) run += next++;
    return run === digits && digits.length >= 3 * width;
  });
}

/** Whether an element inside a code block holds line numbers. @param {Element} element @param {CSSStyleDeclaration} style */
function isLineNumber(element, style) {
  if (element.localName === "code" || (element.childElementCount > 1 && !hasGutterClass(element)))
    return false;
  const text = element.textContent ?? "";
  // A style sheet writes the number.
  if (!text) return !element.matches("pre>*,code>*") && hasGutterClass(element);
  if (!/^\s*\d[\d\s]*(?:[.:|]\s*)?$/.test(text)) return false;
  if (isSetApart(element)) return true;
  // A number that starts a line may be code, but then it has no box or margin of its own.
  const [before, after] = [element.previousSibling, element.nextSibling];
  const startsLine = !before?.textContent || before.textContent.endsWith("\n");
  if (!startsLine || !after || (after.textContent?.startsWith("\n") && !parseFloat(style.paddingRight)))
    return false;
  if (style.display !== "block")
    return !flowsInline(style) || parseFloat(style.paddingRight) + parseFloat(style.marginRight) > 0;
  return (
    !element.matches("pre>*,code>*") &&
    /flex|grid/.test(getComputedStyle(element.parentElement ?? element).display)
  );
}

/** Its first text, which is quicker to get than all of it. @param {Element} element */
function startOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (walker.currentNode.nodeValue?.trim()) return walker.currentNode.nodeValue;
  return "";
}

/** Whether an element is a column of line numbers beside code. @param {Element} element */
export function isGutter(element) {
  const code =
    /^(td|div|pre)$/.test(element.localName) && !element.previousElementSibling && element.nextElementSibling;
  if (!code || code.nextElementSibling?.nextElementSibling) return false;
  const start = startOf(element);
  if (start ? !/^[\d\s]+$/.test(start) : !hasGutterClass(element)) return false;
  const text = element.textContent ?? "";
  // Numbers that count up may be data, unless they are styled as a gutter or the code is highlighted.
  const isColumn = () => {
    const inner = [...element.querySelectorAll("pre,br,div,span")].slice(0, SAMPLED_ELEMENTS);
    const isFaint = (/** @type {Element} */ one) =>
      getComputedStyle(one).color !== getComputedStyle(code).color;
    const isStyled = () =>
      inner.some((one) => isSetApart(one) || isFaint(one)) || code.querySelector("span,code[class]") !== null;
    return inner.length > 0 && countsUp(text) && isStyled();
  };
  if (!/^[\d\s]*$/.test(text) || !(isSetApart(element) || isColumn())) return false;
  const holdsCode =
    code.matches("pre") ||
    code.querySelector("pre,code") !== null ||
    MONOSPACE.test(getComputedStyle(code).fontFamily);
  // A table with headers holds data.
  return holdsCode && !(element.matches("td") && element.closest("table")?.querySelector("th"));
}

/** @param {Element} block */
function hasLineMarkup(block) {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_ELEMENT);
  for (let seen = 0; seen < SAMPLED_ELEMENTS && walker.nextNode(); seen++) {
    const element = /** @type {Element} */ (walker.currentNode);
    const style = getComputedStyle(element);
    const isLine =
      !flowsInline(style) && style.display !== "none" && !element.matches("code,button,button *");
    const isNumbered = () => seen < 2 && /^\s*\d+\s*$/.test(layout.generatedText(element, "::before"));
    if (isLine || isLineNumber(element, style) || isNumbered()) return true;
  }
  return false;
}

/** Whether it is a block of code that its texts alone would give wrongly. @param {Element} element @param {CSSStyleDeclaration} style */
export function isMarkedUpCode(element, style) {
  switch (element.localName) {
    case "pre":
      return hasLineMarkup(element) && !element.closest("[contenteditable]");
    case "table": {
      const first = element.querySelector("td");
      const isOneBlock = () => element.querySelector("pre") && !first?.parentElement?.nextElementSibling;
      return first?.closest("table") === element && isGutter(first) && !isOneBlock();
    }
    case "code":
    case "div":
      return (
        element.childElementCount > 1 &&
        style.whiteSpace === "pre" &&
        style.display !== "inline" &&
        MONOSPACE.test(style.fontFamily) &&
        !/flex/.test(style.display) &&
        !element.closest("pre,[contenteditable]") &&
        !element.querySelector("a[href],button,input,textarea,[contenteditable],[role],h1,h2,h3,pre") &&
        hasLineMarkup(element)
      );
    default:
      return false;
  }
}

/** @param {Element} block */
export function sourceOf(block) {
  /** @type {string[]} */
  const parts = [];
  const isAtLineStart = () => parts.at(-1)?.endsWith("\n") ?? true;
  /** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} keptSpaces @param {number} depth */
  const writeContent = (element, style, keptSpaces, depth) => {
    const keepsSpaces = style.whiteSpace ? /^(pre|break)/.test(style.whiteSpace) : keptSpaces;
    const holdsBoxes = /flex|grid|table(?!-cell)/.test(style.display) || element.matches("table,tbody,tr");
    const isRow =
      element.matches("tr") || (/flex/.test(style.display) && !/column/.test(style.flexDirection));
    for (const child of childrenOf(element)) {
      if (child instanceof Text) {
        const isDropped =
          /^[ \t\r\n]*$/.test(child.data) && (holdsBoxes || (!keepsSpaces && isAtLineStart()));
        if (child.data && !isDropped)
          parts.push(keepsSpaces ? child.data : child.data.replace(/[ \t\r\n]+/g, " "));
      }
      if (!(child instanceof Element) || child.matches("button,svg,script,style")) continue;
      const inner = getComputedStyle(child);
      if (inner.display === "none" || isLineNumber(child, inner)) continue;
      const isLine = !isRow && !/^(inline|contents|table-cell)/.test(inner.display);
      if (child.localName === "br" || (isLine && !isAtLineStart())) parts.push("\n");
      const before = parts.length;
      if (depth < MAX_DEPTH) writeContent(child, inner, keepsSpaces, depth + 1);
      else parts.push(child.textContent ?? "");
      const isBlankLine =
        parts.length === before && inner.position !== "absolute" && child.localName !== "br";
      if (isLine && (isBlankLine || !isAtLineStart())) parts.push("\n");
    }
  };
  writeContent(block, getComputedStyle(block), true, 0);
  return parts.join("").replaceAll("\u00a0", " ").replace(/^\n+/, "").trimEnd();
}
