// The text of a cell as data: as it was written, with its line breaks, and with what its fields hold.

import { hasValue } from "./controls.js";
import { childrenOf, descendants } from "./dom.js";
import { isSecret } from "./known_elements.js";
import { hidesContent } from "./shown.js";
import { flowsInline, isShown } from "./visibility.js";

/** Marks the edge of a block, so that several edges give one line break. */
const EDGE = "\0";

/** @param {Element} field */
function fieldText(field) {
  if (field instanceof HTMLSelectElement)
    return [...field.selectedOptions].map((option) => option.label).join(", ");
  if (hasValue(field)) return isSecret(field) || field.type === "password" ? "" : field.value;
  return null;
}

/** @param {Node} node @param {CSSStyleDeclaration} around @returns {string} */
function write(node, around) {
  if (node instanceof Text) {
    if (around.visibility === "hidden") return "";
    return /^(pre|break-spaces)/.test(around.whiteSpace) ? node.data : node.data.replace(/[ \t\r\n]+/g, " ");
  }
  if (!(node instanceof Element) || node.matches("svg,[role=tooltip],[role=menu]")) return "";
  if (node.localName === "br") return "\n";
  const held = isShown(node) ? fieldText(node) : null;
  if (held !== null || hidesContent(node)) return held ?? "";
  const style = getComputedStyle(node);
  const inside = Array.from(childrenOf(node), (child) => write(child, style)).join("");
  if (flowsInline(style)) return inside;
  const standsBeside =
    style.display.startsWith("inline") || (/flex/.test(around.display) && around.flexDirection === "row");
  return standsBeside ? ` ${inside} ` : EDGE + inside + EDGE;
}

/** What a cell without words shows. @param {Element} cell */
function pictured(cell) {
  const [tick] = [...descendants(cell)].filter((one) => one.matches("input[type=checkbox],[role=checkbox]"));
  if (tick) return tick instanceof HTMLInputElement ? String(tick.checked) : (tick.ariaChecked ?? "");
  const picture = cell.querySelector("img[alt],[role=img][aria-label],svg[aria-label]");
  return picture?.getAttribute("alt") ?? picture?.getAttribute("aria-label") ?? "";
}

/** @param {Element} cell */
export function wordsIn(cell) {
  const style = getComputedStyle(cell);
  const text = fieldText(cell) ?? Array.from(childrenOf(cell), (child) => write(child, style)).join("");
  const joined = text.replace(/ *\0[\0 ]*/g, "\n").replaceAll("\u00a0", " ");
  return (
    /^(pre|break-spaces)/.test(style.whiteSpace)
      ? joined
      : joined.replace(/ *\n */g, "\n").replace(/ {2,}/g, " ")
  ).trim();
}

/** @param {Element} cell */
export const cellText = (cell) => wordsIn(cell) || pictured(cell);

/** The address of a link that leads to another page. @param {Element | null | undefined} link */
export function addressOf(link) {
  const written = link?.getAttribute("href")?.trim() ?? "";
  if (!link || /^(#?$|javascript:)/i.test(written) || !URL.canParse(written, link.baseURI)) return "";
  return new URL(written, link.baseURI).href;
}

/** @param {Element} cell */
export const linkIn = (cell) =>
  [cell, ...descendants(cell)]
    .filter((one) => one.matches("a[href]") && isShown(one))
    .map(addressOf)
    .find(Boolean) ?? "";
