// The rows that are no data: controls, messages, and placeholders for what is loading.

import { descendants } from "./dom.js";
import { layout } from "./layout.js";
import { saysLoading } from "./list_surroundings.js";
import { PRESSABLE, hintOf } from "./pager_controls.js";
import { partsOf, textIn } from "./row_identity.js";
import { spansAll } from "./table_rows.js";
import { isShown } from "./visibility.js";
import { SPINNER } from "./words.js";

/** @import {Row} from "./collections.js" */

const DOTS = /^(?:\s*(?:…|\.{3}))+\s*$/;

/** "Load more" may be dressed as the last row. @param {Row} row @param {Row} other Another row of the list. */
function isLoneControl(row, other) {
  const controlOf = (/** @type {Row} */ { element }) => {
    const control = element.matches(PRESSABLE) ? element : element.querySelector(PRESSABLE);
    return control && textIn(element).length < 200 && textIn(control) === textIn(element) ? control : null;
  };
  const staysHere = (/** @type {Element | null} */ control) =>
    control !== null &&
    !(
      control instanceof HTMLAnchorElement &&
      control.pathname !== location.pathname &&
      control.protocol !== "javascript:"
    );
  const control = controlOf(row);
  return (
    control !== null && (hintOf(control) === "more" || (staysHere(control) && !staysHere(controlOf(other))))
  );
}

/** @param {Row} row */
export const isPagerRow = (row) =>
  spansAll(row) && [...row.element.querySelectorAll(PRESSABLE)].some((one) => /^\d+$/.test(textIn(one)));

/** One line across the end of a table is a message, unless the table has such lines throughout. @param {Row[]} rows */
export function withoutLastLine(rows) {
  const last = rows.at(-1);
  const isMessage = last && spansAll(last) && (isPagerRow(last) || !rows.slice(-40, -1).some(spansAll));
  return last && (isMessage || isLoneControl(last, rows[0])) ? rows.slice(0, -1) : rows;
}

/** @param {Row} row */
export const isBlank = (row) =>
  !textIn(row.element) && !row.element.querySelector("img,input,select,textarea");

/** Of a row that may only keep the place of one that is loading. @param {Row} row */
export const isPlaceholder = (row) =>
  isBlank(row) || DOTS.test(textIn(row.element)) || saysLoading(textIn(row.element));

/** A feed may empty the cards that are out of view. @param {Row} row */
const isEmptyCard = (row) => !row.line && isBlank(row) && layout.boxOf(row.element).height > 40;

/** Whether a part of it has only dots or a spinner. @param {Row} row */
export function hasPendingPart({ element }) {
  const isDots = (/** @type {Element} */ one) =>
    DOTS.test(one.textContent ?? "") && !one.closest(PRESSABLE) && !one.querySelector(PRESSABLE);
  return (
    [...element.querySelectorAll(`[aria-busy=true],${SPINNER}`)].some(isShown) ||
    (/…|\.{3}/.test(element.textContent ?? "") && [...descendants(element)].some(isDots))
  );
}

/** @param {Row} row */
export const filledParts = (row) => partsOf(row).filter((part) => /[\p{L}\p{N}]/u.test(part)).length;

/** The first row below the view that has fewer texts than the list's first. It may be filled when it is seen. @param {Row[]} rows @param {Row} first */
export function firstUnseen(rows, first) {
  const full = filledParts(first);
  return rows.findIndex((row) => layout.boxOf(row.element).top > innerHeight && filledParts(row) < full);
}

/**
 * How many of these rows can be read now. Once the page `isQuiet`, a blank row is only blank, and a lone "Loading" a word.
 * @param {Row[]} rows @param {boolean} isQuiet @param {boolean} awaitsParts
 */
export function countReady(rows, isQuiet, awaitsParts) {
  const lastReady = rows.findLastIndex((row) => !isPlaceholder(row));
  const isLone = rows.length - lastReady <= 2;
  const isFinal = (/** @type {Row} */ row) =>
    isQuiet && (isBlank(row) || (!row.index && isLone && !/\p{L}\P{L}+$/u.test(textIn(row.element))));
  const waiting = rows.findIndex((row, at) =>
    at > lastReady || (row.index > 0 && isPlaceholder(row))
      ? !isFinal(row)
      : awaitsParts && !isQuiet && (hasPendingPart(row) || isEmptyCard(row)),
  );
  return waiting < 0 ? rows.length : waiting;
}
