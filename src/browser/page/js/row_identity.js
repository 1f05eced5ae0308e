// Whether two readings are of the same row, although some of its cells change by themselves.

import { allRoots, childrenOf } from "./dom.js";
import { seenWords } from "./sight.js";
import { anyOf, squeeze } from "./strings.js";
import { AGE, SERIAL_COLUMN } from "./words.js";

/** @import {Field, Row} from "./collections.js" */

const SAYS_AGE = new RegExp(anyOf(AGE), "giu");
const IS_SERIAL = new RegExp(`^${anyOf(SERIAL_COLUMN)}$`, "iu");
/** A longer value in an address is a token, which may be new at each load. */
const TOKEN = /=[^&#]{10,}/g;

/** Through shadow roots and slots. @param {Node} node @returns {string[]} */
function textsIn(node) {
  if (node instanceof Text) return /\S/.test(node.data) ? [squeeze(node.data)] : [];
  return /^(script|style)$/i.test(node.nodeName) ? [] : [...childrenOf(node)].flatMap(textsIn);
}

/** @param {Element} element */
export const textIn = (element) =>
  allRoots().length > 1 || element.shadowRoot ? textsIn(element).join(" ") : squeeze(element.textContent);

/** The same for an answer, without what a person cannot see. @param {Element} element */
export const seenTextIn = (element) => seenWords(element, textIn(element)).words;

/** @param {string} text */
const ageless = (text) => (text.length < 200 ? text.replace(SAYS_AGE, "") : text);

/** The texts of a row that tell it from others. @param {Row} row */
export const partsOf = (row) => textsIn(row.element).map(ageless);

/** @param {string[]} one @param {string[]} other */
export const areEqual = (one, other) =>
  one.length === other.length && one.every((part, at) => part === other[at]);

/**
 * They are equal, or else the first part that tells them apart is as it was, and so are half of all their parts.
 * @param {string[][]} before @param {string[][]} now
 */
export function areSameRows(before, now) {
  if (before.length !== now.length) return false;
  if (before.every((parts, at) => areEqual(parts, now[at]))) return true;
  const columns = [...Array(Math.min(...before.map((parts) => parts.length))).keys()];
  const stays = (/** @type {number} */ column) =>
    before.every((parts, at) => parts[column] === now[at][column]);
  // Rows are often numbered anew on each page.
  const key = columns.find(
    (column) =>
      new Set(before.map((parts) => parts[column])).size === before.length &&
      !before.every((parts, at) => parts[column] === String(Number(before[0][column]) + at)),
  );
  return (
    before.length > 2 && key !== undefined && stays(key) && 2 * columns.filter(stays).length >= columns.length
  );
}

/** A hash that is the same for a row that comes again on another page. @param {Field[]} fields */
export function keyOf(fields) {
  const texts = fields
    .filter(([name]) => fields.length === 1 || !IS_SERIAL.test(name))
    .map(([name, text]) => (name.endsWith("URL") ? text.replace(TOKEN, "") : ageless(text)));
  const all = texts.join("\0");
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let at = 0; at < all.length; at++) {
    low = Math.imul(low ^ all.charCodeAt(at), 0x01000193);
    high = Math.imul((high ^ (high >>> 15)) + all.charCodeAt(at), 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
