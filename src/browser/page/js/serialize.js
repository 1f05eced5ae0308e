// Writes what is shown as HTML.

import { gridRows } from "./aria_grid.js";
import { childrenOf, elementOf } from "./dom.js";
import { isSecret } from "./known_elements.js";
import { isRendered, isShown } from "./visibility.js";

const SKIPPED = new Set([
  "script",
  "style",
  "noscript",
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
const VOID = new Set(["br", "hr", "img", "input", "wbr", "col"]);
const MAX_NESTING = 200;

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** @param {Element} element */
function attributesOf(element) {
  const pairs = KEPT.map((name) => [name, element.getAttribute(name)]);
  if (element instanceof HTMLAnchorElement && element.href) pairs.push(["href", element.href]);
  if (element instanceof HTMLImageElement)
    pairs.push(["src", element.src.startsWith("data:") ? "data:," : element.currentSrc || element.src]);
  if (element instanceof HTMLLIElement) pairs.push(["value", element.getAttribute("value")]);
  if (element instanceof HTMLInputElement)
    pairs.push(["type", element.type], ["checked", element.checked ? "" : null]);
  return pairs
    .map(([name, value]) => (typeof value === "string" ? ` ${name}="${escapeHtml(value)}"` : ""))
    .join("");
}

/**
 * The tag to write: Markdown needs to know blocks from inlines, whatever the element is called.
 * @param {Element} element
 */
function tagOf(element) {
  const name = element.localName;
  if (name === "textarea") return "pre";
  if (name === "select") return "span";
  if (!["span", "slot", "html", "body", "form", "frameset"].includes(name) && /^[a-z\d]+$/.test(name))
    return name;
  return /^(inline|contents)/.test(getComputedStyle(element).display) || element.closest("pre")
    ? "span"
    : "div";
}

/** @typedef {string | [node: Node, depth: number, visible: boolean]} Piece */

/** @param {Element[][]} rows @param {number} depth @returns {Piece[]} */
function tableOf(rows, depth) {
  /** @param {Element} cell @returns {Piece[]} */
  const write = (cell) => {
    const tag = cell.role === "columnheader" ? "th" : "td";
    /** @type {Piece[]} */
    const content = [...childrenOf(cell)].map((child) => [child, depth + 3, true]);
    return [`<${tag}>`, ...content, `</${tag}>`];
  };
  return rows.length
    ? ["<table>", ...rows.flatMap((row) => ["<tr>", ...row.flatMap(write), "</tr>"]), "</table>"]
    : [];
}

/** What is shown, as HTML. A frame stands in it as its element. @param {{node: Node | null}} options */
export function serialize({ node }) {
  // The browser's own words in a frame that failed are not the page's.
  if (location.protocol === "chrome-error:" && window !== top) return [""];
  /** @type {(string | Element)[]} */
  const parts = [];
  let html = "";
  /** The cells of grids, which are written as tables. @type {Set<Element>} */
  const tabled = new Set();
  /** @type {Piece[]} */
  const todo = [[(node && elementOf(node)) ?? document.documentElement, 0, true]];
  for (let next = todo.pop(); next !== undefined; next = todo.pop()) {
    if (typeof next === "string") {
      html += next;
      continue;
    }
    const [one, depth, visible] = next;
    if (one instanceof Text && visible) html += escapeHtml(one.data);
    if (!(one instanceof Element) || SKIPPED.has(one.localName) || tabled.has(one) || !isRendered(one))
      continue;
    const shown = isShown(one) || getComputedStyle(one).visibility === "visible";
    if (one.matches("iframe,frame")) {
      if (shown) parts.push(html, one);
      html = shown ? "" : html;
      continue;
    }
    const tag = tagOf(one);
    if (VOID.has(tag) && !shown) continue;
    const nested = depth < MAX_NESTING;
    html += nested ? `<${tag}${attributesOf(one)}>` : " ";
    if (VOID.has(tag)) continue;
    if (nested) todo.push(`</${tag}>`);
    if (one instanceof HTMLTextAreaElement) html += isSecret(one) ? "" : escapeHtml(one.value);
    else if (one instanceof HTMLSelectElement)
      html += escapeHtml([...one.selectedOptions].map((option) => option.label).join(", "));
    else {
      const ownText = shown && !one.matches("details:not([open]),video,audio");
      for (const child of [...childrenOf(one)].toReversed()) todo.push([child, depth + 1, ownText]);
      const rows = gridRows(one);
      for (const cell of rows.flat()) tabled.add(cell);
      for (const piece of tableOf(rows, depth).toReversed()) todo.push(piece);
    }
  }
  return [...parts, html];
}
