// Where the rows that have not been read yet begin, in a list that grows, is redrawn or reuses its elements.

import { layout } from "./layout.js";
import { areEqual, areSameRows, partsOf } from "./row_identity.js";

/** @import {Row} from "./collections.js" */
/**
 * The last row that was read. `tail` ends in its parts, `head` has those of the first rows that were drawn then, and
 * `scrolled` is how far the list was scrolled.
 * @typedef {{element: Element, index: number, place: number, top: number, left: number, scrolled: number, head: string[][], tail: string[][]}} Cursor
 */

const SAMPLE_ROWS = 5;

/** Within all that the area scrolls through. @param {Element} element @param {Element} area */
export function positionIn(element, area) {
  const box = layout.boxOf(element);
  const origin = area === document.scrollingElement ? 0 : area.getBoundingClientRect().top;
  return { top: box.top - origin + area.scrollTop, left: box.left, height: box.height };
}

/** @param {Row[]} rows */
export const headOf = (rows) => rows.slice(0, SAMPLE_ROWS).map(partsOf);

/** @param {Row[]} rows @param {number} place */
const tailAt = (rows, place) => rows.slice(Math.max(place + 1 - SAMPLE_ROWS, 0), place + 1).map(partsOf);

/** @param {Row[]} rows @param {string[][]} head */
export const beginsWith = (rows, head) => areSameRows(head, rows.slice(0, head.length).map(partsOf));

/** @param {Row[]} rows @param {Row} row @param {Element} area @returns {Cursor} */
export function cursorAt(rows, row, area) {
  const place = rows.lastIndexOf(row);
  return {
    element: row.element,
    index: row.index,
    place,
    ...positionIn(row.element, area),
    scrolled: area.scrollTop,
    head: headOf(rows),
    tail: tailAt(rows, place),
  };
}

/** Whether the rows up to the cursor are all still there, in their order. @param {Row[]} rows @param {Cursor} cursor */
const hasGrownFrom = (rows, { place, head, tail }) =>
  place < rows.length && beginsWith(rows, head) && areSameRows(tail, tailAt(rows, place));

/** @param {Row} row @param {Cursor} cursor @param {Element} area */
function standsAt(row, cursor, area) {
  const { top, left, height } = positionIn(row.element, area);
  return Math.abs(top - cursor.top) < height / 2 && Math.abs(left - cursor.left) < 2;
}

/** Whether the last rows that were read are where they were. @param {Row[]} rows @param {Cursor} cursor @param {Element} area */
export function isInPlace(rows, cursor, area) {
  if (hasGrownFrom(rows, cursor)) return true;
  const tail = tailAt(
    rows,
    rows.findLastIndex((row) => standsAt(row, cursor, area)),
  );
  return tail.length > 1 && areSameRows(cursor.tail.slice(-tail.length), tail);
}

/** The place of the first row after the cursor. Null if these rows do not join on to it. @param {Row[]} rows @param {Cursor} cursor @param {Element} area */
export function placeAfter(rows, cursor, area) {
  if (cursor.index && rows[0]?.index) {
    const next = rows.findIndex((row) => row.index > cursor.index);
    if (next < 0) return rows.length;
    return rows[next]?.index === cursor.index + 1 || rows[next - 1]?.index === cursor.index ? next : null;
  }
  const readsSo = (/** @type {Row} */ row) => areEqual(partsOf(row), cursor.tail.at(-1) ?? []);
  const endsTail = (/** @type {Row} */ row, /** @type {number} */ at) => {
    const tail = readsSo(row) ? tailAt(rows, at).slice(-cursor.tail.length) : [];
    return (
      tail.length >= Math.min(cursor.tail.length, 2) && areSameRows(cursor.tail.slice(-tail.length), tail)
    );
  };
  // Equal rows are told apart by their position first.
  const tests = [
    () => rows.findLastIndex((row) => standsAt(row, cursor, area) && readsSo(row)),
    () => rows.findLastIndex((row) => row.element === cursor.element && readsSo(row)),
    () => (hasGrownFrom(rows, cursor) ? cursor.place : -1),
    () => (rows.findIndex(endsTail) === rows.findLastIndex(endsTail) ? rows.findIndex(endsTail) : -1),
    () => (isInPlace(rows, cursor, area) ? rows.findLastIndex((row) => standsAt(row, cursor, area)) : -1),
  ];
  for (const test of tests) {
    const place = test();
    if (place >= 0) return place + 1;
  }
  return null;
}
