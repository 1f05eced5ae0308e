// Writes what is shown as HTML.

import { gridRows } from "./aria_grid.js";
import { childrenOf, elementOf } from "./dom.js";
import {
  FOLDED,
  foldedNote,
  hiddenPanel,
  isDrawnUnfolded,
  isFoldedDetails,
  unfilledNote,
} from "./folded_panels.js";
import { hidesAllInside } from "./hiding.js";
import { isSecret } from "./known_elements.js";
import { isInStruck, isStruck, notationWithSigns } from "./notation.js";
import { pictureAddress } from "./pictures.js";
import { charsOf, isSetApart, markUnseen, sightOf } from "./sight.js";
import { isRendered } from "./visibility.js";

const SKIPPED = new Set([
  "script",
  "style",
  "template",
  "head",
  "svg",
  "canvas",
  "datalist",
  "object",
  "embed",
]);
const KEPT = [
  "alt",
  "title",
  "class",
  "id",
  "role",
  "lang",
  "start",
  "reversed",
  "colspan",
  "rowspan",
  "data-lang",
  "data-language",
  "aria-label",
];
const NUMBERINGS = new Map(
  Object.entries({
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
  }),
);
const VOID = new Set(["br", "hr", "img", "input", "wbr", "col"]);
const MAX_NESTING = 200;

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** @param {Element} element */
function attributesOf(element) {
  const pairs = KEPT.map((name) => [name, element.getAttribute(name)]);
  if (element instanceof HTMLAnchorElement && element.href) pairs.push(["href", element.href]);
  if (element instanceof HTMLImageElement) pairs.push(["src", pictureAddress(element)]);
  if (element instanceof HTMLLIElement) pairs.push(["value", element.getAttribute("value")]);
  if (element instanceof HTMLOListElement)
    pairs.push([
      "type",
      NUMBERINGS.get(getComputedStyle(element).listStyleType) ?? element.getAttribute("type"),
    ]);
  if (element instanceof HTMLInputElement)
    pairs.push(["type", element.type], ["checked", element.checked ? "" : null]);
  return pairs
    .map(([name, value]) => (typeof value === "string" ? ` ${name}="${escapeHtml(value)}"` : ""))
    .join("");
}

/**
 * The tag to write: Markdown needs to know blocks from inlines, whatever the element is called.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
function tagOf(element, style) {
  const name = element.localName;
  if (name === "textarea") return "pre";
  if (name === "select") return "span";
  if (
    !["span", "slot", "html", "body", "form", "frameset", "math", "noscript"].includes(name) &&
    /^[a-z\d]+$/.test(name)
  )
    return name;
  return /^(inline|contents|math)/.test(style.display) ||
    element.closest("pre") ||
    element.matches("math:not([display=block])")
    ? "span"
    : "div";
}

/**
 * What holds for the children of an element. `folded` says that they lie in a folded panel, and are written all the same.
 * @typedef {{depth: number, visible: boolean, struck: boolean, folded: boolean}} Inside
 * @typedef {string | [Node, Inside]} Piece
 */

/** @param {Element[][]} rows @param {Inside} inside @returns {Piece[]} */
function tableOf(rows, inside) {
  /** @param {Element} cell @returns {Piece[]} */
  const write = (cell) => {
    const tag = cell.role === "columnheader" ? "th" : "td";
    const struck = isStruck(cell, getComputedStyle(cell), isInStruck(cell));
    const inCell = { ...inside, depth: inside.depth + 2, visible: true, struck };
    /** @type {Piece[]} */
    const content = [...childrenOf(cell)].map((child) => [child, inCell]);
    return [`<${tag}>`, ...content, `</${tag}>`];
  };
  return rows.length
    ? ["<table>", ...rows.flatMap((row) => ["<tr>", ...row.flatMap(write), "</tr>"]), "</table>"]
    : [];
}

/** @param {string} text @param {boolean} struck */
const textOf = (text, struck) => (struck ? `<del>${escapeHtml(text)}</del>` : escapeHtml(text));

/** The language is often named on the `code` inside. @param {Element} block @param {string} source */
function codeOf(block, source) {
  const code = block.querySelector("code") ?? block;
  return `<pre${attributesOf(block)}><code${attributesOf(code)}>${escapeHtml(source)}</code></pre>`;
}

/**
 * What is shown, as HTML. A frame stands in it as its element. Each piece says how many characters it leaves out.
 * @param {{node: Node | null, showsUnseen?: boolean}} options
 */
export function serialize({ node, showsUnseen }) {
  // The browser's own words in a frame that failed are not the page's.
  if (location.protocol === "chrome-error:" && window !== top) return [];
  /** @type {({html: string, unseen: number} | Element)[]} */
  const parts = [];
  let [html, unseen] = ["", 0];
  /** The cells of grids, which are written as tables. @type {Set<Element>} */
  const tabled = new Set();
  const root = (node && elementOf(node)) ?? document.documentElement;
  /** @type {Piece[]} */
  const todo = [[root, { depth: 0, visible: true, struck: isInStruck(root), folded: false }]];
  for (let next = todo.pop(); next !== undefined; next = todo.pop()) {
    if (typeof next === "string") {
      html += next;
      continue;
    }
    const [one, around] = next;
    if (one instanceof Text && around.visible) {
      // What is folded is marked as that.
      const sight = around.folded ? "seen" : sightOf(one);
      if (sight === "unseen" && !showsUnseen) unseen += charsOf(one);
      else html += textOf(isSetApart(sight) ? markUnseen(one.data) : one.data, around.struck);
    }
    if (!(one instanceof Element) || SKIPPED.has(one.localName) || tabled.has(one)) continue;
    const style = getComputedStyle(one);
    const rendered = around.folded ? isDrawnUnfolded(one, style) : isRendered(one);
    const visible = rendered && (around.folded || !/hidden|collapse/.test(style.visibility));
    const isOpen = visible && !one.hasAttribute("hidden") && (around.folded || !hidesAllInside(one, style));
    const note = isOpen ? null : foldedNote(one, around.folded);
    if (!rendered && !note) {
      // The text is there for a query to tell that it is, and is never written.
      const hidden = hiddenPanel(one);
      if (hidden) html += `<p data-hidden-text="${escapeHtml(hidden.text)}">${hidden.note}</p>`;
      continue;
    }
    const shown = visible || note !== null;
    if (one.matches("iframe,frame")) {
      if (visible && !around.folded) {
        parts.push({ html, unseen }, one);
        [html, unseen] = ["", 0];
      }
      continue;
    }
    const { text, isCode, before = "", after = "" } = (shown && notationWithSigns(one, style)) || {};
    // Raised cents and their decimal point are often placed as boxes of their own.
    const staysInLine =
      one.localName === "span" &&
      (/^[\^_]/.test(before) || (!one.firstElementChild && /^[.,]$/.test(one.textContent ?? "")));
    const tag = staysInLine ? "span" : tagOf(one, style);
    if ((VOID.has(tag) && !shown) || text === "") continue;
    if (note) html += `<p>${escapeHtml(note)}</p>`;
    if (text && isCode) {
      html += codeOf(one, text);
      continue;
    }
    const nested = around.depth < MAX_NESTING;
    const struck = isStruck(one, style, around.struck);
    // Markdown has no line through a part of inline code, so it goes around the whole.
    const isStruckCode = struck && tag === "code";
    html += nested ? `${isStruckCode ? "<del>" : ""}<${tag}${attributesOf(one)}>` : " ";
    if (VOID.has(tag)) continue;
    const isDetails = shown && isFoldedDetails(one);
    if (one.localName === "summary" && one.parentElement && isFoldedDetails(one.parentElement))
      todo.push(`<p>${FOLDED}</p>`);
    if (nested) todo.push(`</${tag}>${isStruckCode ? "</del>" : ""}`);
    if (shown) todo.push(unfilledNote(one));
    if (after) todo.push(textOf(after, struck));
    if (before) html += textOf(before, struck);
    if (text) html += textOf(text, struck);
    else if (one instanceof HTMLTextAreaElement)
      html += isSecret(one) ? "" : escapeHtml(isSetApart(sightOf(one)) ? markUnseen(one.value) : one.value);
    else if (one instanceof HTMLSelectElement)
      html += escapeHtml([...one.selectedOptions].map((option) => option.label).join(", "));
    else {
      const isShut = !isDetails && one.matches("details:not([open]),video,audio");
      const folded = !isShut && (around.folded || isDetails || note !== null);
      const inside = { depth: around.depth + 1, visible: shown && !isShut, struck, folded };
      for (const child of [...childrenOf(one)].toReversed()) todo.push([child, inside]);
      const rows = gridRows(one);
      for (const cell of rows.flat()) tabled.add(cell);
      for (const piece of tableOf(rows, inside).toReversed()) todo.push(piece);
    }
  }
  return [...parts, { html, unseen }];
}
