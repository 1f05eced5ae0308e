// The text of a cell as data: as it was written, with its line breaks, and with what its fields hold.

import { hasValue } from "./controls.js";
import { childrenOf } from "./dom.js";
import { FOLDED, foldedNote, hiddenPanel, isDrawnUnfolded, isFoldedDetails } from "./folded_panels.js";
import { isSecret } from "./known_elements.js";
import { STRIKE, isInStruck, isStruck, notationWithSigns } from "./notation.js";
import { hidesContent } from "./shown.js";
import { charsOf, isSetApart, markUnseen, sightOf } from "./sight.js";
import { flowsInline, isRendered, isShown } from "./visibility.js";

/** @import {Notation} from "./notation.js" */

/** Marks the edge of a block, so that several edges give one line break. */
const EDGE = "\0";
/** Marks each end of a struck text, so that neighbours can be joined. */
const STRUCK = "\uFDD0";
/** A space in code, which does not collapse. */
const KEPT_SPACE = "\uFDD1";

let showsUnseen = false;
/** The texts that cells have left out, and their length since it was last taken. */
let leftOut = { texts: new WeakSet(), chars: 0 };

/** @param {boolean} showsAll What a person cannot see is given too, marked. */
export function beginCells(showsAll) {
  [showsUnseen, leftOut] = [showsAll, { texts: new WeakSet(), chars: 0 }];
}

export function takeUnseenChars() {
  const { chars } = leftOut;
  leftOut.chars = 0;
  return chars;
}

/** What is kept for screen readers would repeat or label a value, so it counts only in a cell that shows none. @param {Text} node @param {string} text @param {Around} around */
function asSeen(node, text, { folded, readsNames, omitted }) {
  const sight = folded ? "seen" : sightOf(node);
  if (sight === "seen" || sight === "appearing" || (sight === "name" && readsNames)) return text;
  const isWorded = /[\p{L}\p{N}]/u.test(text);
  if (sight === "doubtful" || (sight === "aside" && readsNames) || (showsUnseen && isWorded))
    return markUnseen(text);
  if (isWorded || sight === "unseen") omitted.push(node);
  return "";
}

/** @param {Element} field */
function fieldText(field) {
  if (field instanceof HTMLSelectElement)
    return [...field.selectedOptions].map((option) => option.label).join(", ");
  if (hasValue(field))
    return isSecret(field) || field.type === "password"
      ? ""
      : isSetApart(sightOf(field))
        ? markUnseen(field.value)
        : field.value;
  return null;
}

/** @typedef {{style: CSSStyleDeclaration, struck: boolean, folded: boolean, readsNames: boolean, omitted: Text[]}} Around */

/** @param {string} text @param {boolean} struck */
const marked = (text, struck) => (struck ? text.replace(/\S(.*\S)?/g, `${STRUCK}$&${STRUCK}`) : text);

/** @param {Element} element @param {Around} inside @param {Notation | null} notation */
function writeContent(element, inside, notation) {
  const { text, isCode, before = "", after = "" } = notation ?? {};
  if (text !== undefined) return isCode ? text.replaceAll(" ", KEPT_SPACE) : marked(text, inside.struck);
  const isDetails = isFoldedDetails(element);
  const around = isDetails ? { ...inside, folded: true } : inside;
  const parts = Array.from(childrenOf(element), (child) => {
    const part = write(child, around);
    return isDetails && child.nodeName === "SUMMARY" ? `${part}${FOLDED}${EDGE}` : part;
  });
  return marked(before, inside.struck) + parts.join("") + marked(after, inside.struck);
}

/** @param {Node} node @param {Around} around @returns {string} */
function write(node, around) {
  if (node instanceof Text) {
    if (around.style.visibility === "hidden" && !around.folded) return "";
    const keepsSpaces = /^(pre|break-spaces)/.test(around.style.whiteSpace);
    const text = asSeen(node, keepsSpaces ? node.data : node.data.replace(/[ \t\r\n]+/g, " "), around);
    return marked(
      keepsSpaces && node.parentElement?.closest("pre") ? text.replaceAll(" ", KEPT_SPACE) : text,
      around.struck,
    );
  }
  if (!(node instanceof Element) || node.matches("svg,script,style,[role=tooltip],[role=menu]")) return "";
  if (node.localName === "br") return "\n";
  const held = isShown(node) ? fieldText(node) : null;
  if (held !== null) return held;
  const style = getComputedStyle(node);
  const isHidden = around.folded
    ? !isDrawnUnfolded(node, style) || node.matches("select")
    : hidesContent(node);
  const note =
    isHidden || style.visibility === "hidden" || node.hasAttribute("hidden")
      ? foldedNote(node, around.folded)
      : null;
  if (isHidden && !note && (around.folded || !isRendered(node) || node.matches("select,title,desc"))) {
    const hidden = hiddenPanel(node);
    return hidden ? EDGE + hidden.note + EDGE : "";
  }
  const notation = notationWithSigns(node, style);
  const struck = isStruck(node, style, around.struck);
  const inside = writeContent(
    node,
    { ...around, style, struck, folded: around.folded || note !== null },
    notation,
  );
  if (note) return EDGE + note + EDGE + inside + EDGE;
  if (
    (isHidden && !inside.trim()) ||
    flowsInline(style) ||
    /^[\^_]/.test(notation?.before ?? "") ||
    node.matches("ruby,ruby *,math:not([display=block])")
  )
    return inside;
  const standsBeside =
    style.display.startsWith("inline") ||
    (/flex/.test(around.style.display) && around.style.flexDirection === "row");
  return standsBeside ? ` ${inside} ` : EDGE + inside + EDGE;
}

/** The elements that are drawn in a cell, also those that come through a slot. @param {Node} root @returns {Element[]} */
const elementsIn = (root) =>
  [...childrenOf(root)].flatMap((child) => (child instanceof Element ? [child, ...elementsIn(child)] : []));

/** What a cell without words shows. @param {Element} cell */
function pictured(cell) {
  const inner = elementsIn(cell);
  const tick = inner.find((one) => one.matches("input[type=checkbox],[role=checkbox],[role=switch]"));
  if (tick) return tick instanceof HTMLInputElement ? String(tick.checked) : (tick.ariaChecked ?? "");
  const gauge = inner.find((one) => one.matches("progress[value],meter,[aria-valuenow]"));
  if (gauge) return gauge.ariaValueText ?? gauge.ariaValueNow ?? gauge.getAttribute("value") ?? "";
  const picture = inner.find((one) => one.matches("img[alt],[role=img][aria-label],svg[aria-label]"));
  if (picture) return picture.getAttribute("alt") ?? picture.getAttribute("aria-label") ?? "";
  const icon = inner.find(
    (one) =>
      one.matches("[title],[aria-label]") && !one.closest("a[href],button,[role=button]") && isShown(one),
  );
  return icon?.getAttribute("aria-label") ?? icon?.getAttribute("title") ?? "";
}

/** @param {Element} cell @param {boolean} readsNames @param {Text[]} omitted Gets the texts that are left out. */
function writeCell(cell, readsNames, omitted) {
  const style = getComputedStyle(cell);
  const inside = {
    style,
    struck: isStruck(cell, style, isInStruck(cell)),
    folded: false,
    readsNames,
    omitted,
  };
  const notation = notationWithSigns(cell, style);
  // What is asked for is not left out.
  const text = fieldText(cell) ?? writeContent(cell, inside, notation?.text === "" ? null : notation);
  const joined = text
    .replace(/\uFDD0( *)\uFDD0/g, "$1")
    .replace(/ *\0[\0 ]*/g, "\n")
    .replaceAll("\u00a0", " ");
  const spaced = /^(pre|break-spaces)/.test(style.whiteSpace)
    ? joined
    : joined.replace(/ *\n */g, "\n").replace(/ {2,}/g, " ");
  return spaced.replaceAll(STRUCK, STRIKE).replaceAll(KEPT_SPACE, " ").trim();
}

/** @param {Text[]} texts */
function countLeftOut(texts) {
  for (const text of texts.filter((one) => !leftOut.texts.has(one))) {
    leftOut.texts.add(text);
    leftOut.chars += charsOf(text);
  }
}

/** @param {Element} cell @param {boolean} [needsValue] Failing words, a picture or a name for screen readers will do. */
export function wordsIn(cell, needsValue = false) {
  /** @type {Text[]} */
  const omitted = [];
  let text = writeCell(cell, false, omitted);
  if (!text && needsValue) text = pictured(cell);
  if (!text && needsValue && omitted.splice(0).length) text = writeCell(cell, true, omitted);
  countLeftOut(omitted);
  return text;
}

/** @param {Element} cell */
export const cellText = (cell) => wordsIn(cell, true);

/** The address of a link that leads to another page. @param {Element | null | undefined} link */
export function addressOf(link) {
  const written = link?.getAttribute("href")?.trim() ?? "";
  if (!link || /^(#?$|javascript:)/i.test(written) || !URL.canParse(written, link.baseURI)) return "";
  return new URL(written, link.baseURI).href;
}

/** @param {Element} cell */
export const linkIn = (cell) =>
  [cell, ...elementsIn(cell)]
    .filter((one) => one.matches("a[href]") && isShown(one))
    .map(addressOf)
    .find(Boolean) ?? "";
