// Where the rows that have not been read yet begin, in a list that grows, is redrawn or reuses its elements.

import { layout } from "./layout.js";
import { squeeze } from "./strings.js";

/** @import {Row} from "./collections.js" */
/**
 * The last row that was read. `tail` ends in its text, and `head` is the text of the first row that was drawn then.
 * @typedef {{element: Element, index: number, place: number, top: number, left: number, head: string, tail: string[]}} Cursor
 */

const TAIL_ROWS = 5;

/** @param {Row | undefined} row */
export const textOf = (row) => squeeze(row?.element.textContent || row?.element.shadowRoot?.textContent);

/** Within all that the area scrolls through. @param {Element} element @param {Element} area */
export function positionIn(element, area) {
  const box = layout.boxOf(element);
  const origin = area === document.scrollingElement ? 0 : area.getBoundingClientRect().top;
  return { top: box.top - origin + area.scrollTop, left: box.left, height: box.height };
}

/** @param {Row[]} rows @param {Row} row @param {Element} area @returns {Cursor} */
export function cursorAt(rows, row, area) {
  const place = rows.lastIndexOf(row);
  const tail = rows.slice(Math.max(place + 1 - TAIL_ROWS, 0), place + 1).map(textOf);
  return {
    element: row.element,
    index: row.index,
    place,
    ...positionIn(row.element, area),
    head: textOf(rows[0]),
    tail,
  };
}

/** Whether the rows up to the cursor are all still there, in their order. @param {Row[]} rows @param {Cursor} cursor */
export const hasGrownFrom = (rows, { place, head, tail }) =>
  textOf(rows[0]) === head && tail.every((text, at) => textOf(rows[place + 1 - tail.length + at]) === text);

/** The place of the first row after the cursor. Null if these rows do not join on to it. @param {Row[]} rows @param {Cursor} cursor @param {Element} area */
export function placeAfter(rows, cursor, area) {
  if (cursor.index && rows[0]?.index) {
    const next = rows.findIndex((row) => row.index > cursor.index);
    if (next < 0) return rows.length;
    return rows[next]?.index === cursor.index + 1 || rows[next - 1]?.index === cursor.index ? next : null;
  }
  const text = cursor.tail.at(-1);
  const standsThere = (/** @type {Row} */ row) => {
    const { top, left, height } = positionIn(row.element, area);
    return Math.abs(top - cursor.top) < height / 2 && Math.abs(left - cursor.left) < 2;
  };
  const endsTail = (/** @type {Row} */ _, /** @type {number} */ at) =>
    cursor.tail.every(
      (one, step) =>
        at + 1 + step < cursor.tail.length || textOf(rows[at + 1 - cursor.tail.length + step]) === one,
    );
  // Equal rows are told apart by their position first.
  const tests = [
    () =>
      rows.findLastIndex(
        (row) => standsThere(row) && (row.element === cursor.element || textOf(row) === text),
      ),
    () => rows.findLastIndex((row) => row.element === cursor.element && textOf(row) === text),
    () => (hasGrownFrom(rows, cursor) ? cursor.place : -1),
    () => (rows.findIndex(endsTail) === rows.findLastIndex(endsTail) ? rows.findIndex(endsTail) : -1),
  ];
  for (const test of tests) {
    const place = test();
    if (place >= 0) return place + 1;
  }
  return null;
}
