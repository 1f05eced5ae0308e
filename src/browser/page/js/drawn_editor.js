// Editors and terminals that take keys in a field of their own, and draw their text elsewhere or only in part.

import { clippersOf, overlap } from "./clipping.js";
import { CONTROL, hasValue, isEditingHost } from "./controls.js";
import { closest, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { rangeOver, textsUnder } from "./shown.js";
import { isShown } from "./visibility.js";

/** What floats over an editor's text, and is no part of it. */
const POPUP = "[role=listbox],[role=tooltip],[role=dialog],[role=alert],[role=status],[aria-live]";
const MOST_TEXTS = 5000;

/** @param {Element} field */
export const isHiddenInput = (field) =>
  field instanceof HTMLTextAreaElement
    ? layout.isSliver(field)
    : !hasValue(field) && !isEditingHost(field) && !(field instanceof HTMLElement && field.isContentEditable);

/**
 * What takes the text of an editor that has no field at all.
 * @param {Element} field @returns {{text: string, updateSelection: (start: number, end: number) => void} | null}
 */
export const editContextOf = (field) => Reflect.get(field, "editContext") ?? null;

/** The box in which a hidden input's text is drawn. @param {Element} field */
export function surfaceOf(field) {
  if (!(field instanceof HTMLTextAreaElement)) return field;
  const isRoomy = (/** @type {Element} */ one) => one.clientHeight > 12 && one.clientWidth > 40;
  const surface = lineage(field).slice(1, 5).find(isRoomy);
  return surface && !surface.matches("body,html,form,main") ? surface : null;
}

/** @typedef {{text: Text, box: DOMRect}} Placed */

/** The texts of each row from left to right, since editors reuse their elements in any order. @param {Element} surface */
function rowsIn(surface) {
  const view = surface.getBoundingClientRect();
  /** @type {Placed[]} */
  const placed = [];
  for (const text of textsUnder(surface, (inner) => inner.matches(`${POPUP},${CONTROL}`))) {
    const box = rangeOver(text).getClientRects()[0];
    const isInView = box && box.bottom > view.top && box.top < view.bottom && box.right > view.left;
    if (isInView && placed.push({ text, box }) === MOST_TEXTS) break;
  }
  /** @type {Placed[][]} */
  const rows = [];
  for (const one of placed.toSorted((a, b) => a.box.top - b.box.top)) {
    const [row, first] = [rows.at(-1), rows.at(-1)?.[0]];
    if (row && first && one.box.top < first.box.top + first.box.height / 2) row.push(one);
    else rows.push([one]);
  }
  return rows.map((row) => row.toSorted((a, b) => a.box.left - b.box.left));
}

/** Line numbers rise from row to row, and stand in blocks apart from the text. @param {Placed[][]} rows */
function withoutLineNumbers(rows) {
  const blockOf = (/** @type {Placed} */ { text }) =>
    lineage(text).find((one) => !getComputedStyle(one).display.startsWith("inline"));
  const isNumber = (/** @type {Placed[]} */ [first, second]) =>
    first && /^\s*\d+\s*$/.test(first.text.data) && (!second || blockOf(first) !== blockOf(second));
  const numbered = rows.filter(isNumber);
  const hasGutter =
    numbered.some((row) => row.length > 1) || (rows.length === 1 && rows[0]?.[0]?.text.data === "1");
  return hasGutter ? rows.map((row) => (numbered.includes(row) ? row.slice(1) : row)) : rows;
}

/**
 * The lines that a hidden input draws. White space between texts is told from their places.
 * @param {Element} field @param {(text: Text) => boolean} [counts]
 */
export function drawnLines(field, counts = () => true) {
  const surface = surfaceOf(field);
  const rows = withoutLineNumbers(surface ? rowsIn(surface) : []).map((row) =>
    row.filter(({ text }) => counts(text)),
  );
  const margin = Math.min(...rows.map(([first]) => first?.box.left ?? Infinity));
  return rows.flatMap((row) => {
    let [line, end] = ["", margin];
    for (const { text, box } of row) {
      const gap = text.data.includes("\n")
        ? 0
        : Math.round(((box.left - end) * text.length) / (box.width || 1));
      line += " ".repeat(Math.min(Math.max(gap, 0), 80)) + text.data;
      end = box.right;
    }
    return line
      .replaceAll("\u00a0", " ")
      .split("\n")
      .map((part) => part.trimEnd())
      .filter(Boolean);
  });
}

/** Whether an editor has more text than it draws. @param {Element} field */
export function drawsPart(field) {
  if (isHiddenInput(field)) {
    const surface = surfaceOf(field);
    if (!surface) return false;
    const rows = rowsIn(surface);
    const view = surface.getBoundingClientRect();
    const [first, last] = [rows[0]?.[0], rows.at(-1)?.[0]];
    const isFull = first && last && last.box.bottom - first.box.top > view.height - 3 * last.box.height;
    return (
      Boolean(isFull && rows.length > 3) ||
      (Number(first?.text.data) > 1 && withoutLineNumbers(rows) !== rows)
    );
  }
  const [scroller, box] = [clippersOf(field)[0], field.getBoundingClientRect()];
  if (box.height < 2 * Math.min(scroller?.clientHeight ?? innerHeight, innerHeight)) return false;
  const withText = [...field.children].filter((child) => child.textContent || child.firstElementChild);
  const drawn = withText.reduce(
    (sum, child) => sum + (overlap(child.getBoundingClientRect(), box)?.height ?? 0),
    0,
  );
  return withText.length > 0 && drawn < box.height / 2;
}

/** The lines that an editor draws and hides from screen readers. @param {Element} element */
export const hiddenLines = (element) =>
  element instanceof HTMLTextAreaElement && isShown(element) && isHiddenInput(element)
    ? drawnLines(element, (text) => closest(text, "[aria-hidden=true]") !== null)
    : [];
