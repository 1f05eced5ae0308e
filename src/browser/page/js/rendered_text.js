// Text as the style sheets draw it.

import { layout } from "./layout.js";

/** A text as it is drawn. @param {Text} node @param {CSSStyleDeclaration} style */
export function drawnText({ data: text, parentElement }, style) {
  const spacing = layout.whiteSpaceOf(parentElement, style);
  const spaced = /^(pre|pre-wrap|break-spaces)$/.test(spacing)
    ? text
    : text.replace(spacing === "pre-line" ? /[ \t]+/g : /[ \t\r\n]+/g, " ");
  if (style.textTransform === "uppercase") return spaced.toUpperCase();
  if (style.textTransform === "lowercase") return spaced.toLowerCase();
  return style.textTransform === "capitalize"
    ? spaced.replace(/(^|\s)\p{L}/gu, (start) => start.toUpperCase())
    : spaced;
}

/** What a style sheet writes before or after an element. @param {Element} element @param {string} which */
export function generatedText(element, which) {
  const { content, display } = getComputedStyle(element, which);
  if (!content?.includes('"') || content.startsWith("url") || display === "none") return "";
  const strings =
    content
      .split(/\s\/\s(?=")/)
      .at(-1)
      ?.match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  const unescape = (/** @type {string} */ _, /** @type {string} */ hex, /** @type {string} */ other) =>
    hex ? String.fromCodePoint(parseInt(hex, 16)) : other;
  return strings.map((one) => one.slice(1, -1).replace(/\\([\da-f]{1,5}) ?|\\(.)/gi, unescape)).join("");
}
