// Reads a collection batch by batch, scrolling through it.

import { cardFields, chosenFields, partNames } from "./card_fields.js";
import { findCollection, rowsOf } from "./collections.js";
import { closest, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { nextFrame } from "./lazy_content.js";
import { isLoneControl, pagingOf } from "./paging.js";
import { cursorAt, hasGrownFrom, placeAfter, positionIn, textOf } from "./row_cursor.js";
import { cellValues, columnNames, linesOf, namedValues, spansAll } from "./table_rows.js";

/** @import {Collection, Field, Row} from "./collections.js" */
/** @import {FieldWish} from "./card_fields.js" */
/**
 * @typedef {object} Reading
 * @property {Collection} collection
 * @property {FieldWish[]} fields
 * @property {import("./row_cursor.js").Cursor | null} cursor
 * @property {Map<number, string>} names The columns that have been drawn so far.
 * @property {boolean} sweeps Columns may be drawn only when they are scrolled to.
 * @property {string} page What its rows said when a control was pressed for more.
 * @property {number} blanks The rows that have been passed over.
 */

/** A batch ends after about this long, so that the caller can keep it and report. */
const BATCH_MS = 300;
const BATCH_ROWS = 500;
const MOST_FRAMES = 12;
const TRIES_AT_A_GAP = 4;

/** @type {Reading | null} */
let reading = null;
/** The last batch, for a caller that was cancelled before it got it. @type {{number: number, batch: Promise<unknown>} | null} */
let sent = null;

/**
 * @param {Parameters<typeof findCollection>[0] & {fields: FieldWish[], parts: [string, string][]}} wish
 *   `parts` are the names that the parts of cards got on earlier pages.
 */
export function openRows({ fields, parts, ...wish }) {
  const invalid = fields.find(({ css }) => css && !isSelector(css));
  const found = invalid ? undefined : findCollection({ ...wish, field: fields.find(({ css }) => css)?.css });
  partNames.clear();
  for (const [slot, name] of parts) partNames.set(slot, name);
  sent = null;
  reading = found
    ? {
        collection: found.collection,
        fields,
        cursor: null,
        names: new Map(),
        sweeps: true,
        page: "",
        blanks: 0,
      }
    : null;
  return {
    score: found?.score ?? null,
    signature: found?.collection.signature ?? "",
    invalid: invalid?.name,
  };
}

/** @param {string} css */
function isSelector(css) {
  try {
    return !document.createDocumentFragment().querySelector(css);
  } catch {
    return false;
  }
}

/** Finds the collection again if the page has replaced it. @param {Reading} reading */
function drawnRows(reading) {
  const { root, selector, signature } = reading.collection;
  if (!root.isConnected) {
    const found = findCollection({ node: null, selector: selector ?? null, signature });
    reading.collection = found?.collection ?? reading.collection;
  }
  const rows = reading.collection.root.isConnected ? rowsOf(reading.collection) : [];
  const last = rows.at(-1);
  return last && (isLoneControl(last.element) || spansAll(last)) ? rows.slice(0, -1) : rows;
}

/** @param {Element} element @param {"X" | "Y"} axis */
function scrollerOf(element, axis) {
  const overflows = (/** @type {Element} */ one) =>
    axis === "X" ? one.scrollWidth > one.clientWidth + 4 : one.scrollHeight > one.clientHeight + 4;
  const scrolls = (/** @type {Element} */ one) =>
    /auto|scroll/.test(getComputedStyle(one)[`overflow${axis}`]) ||
    (axis === "X" && getComputedStyle(one).overflowX === "hidden");
  return layout
    .drawn(lineage(element))
    .slice(1)
    .find((one) => !one.matches("html") && overflows(one) && scrolls(one));
}

/** @param {Reading} reading @param {Row[]} rows */
const areaOf = ({ collection }, rows) =>
  scrollerOf(rows[0]?.element ?? collection.root, "Y") ||
  document.scrollingElement ||
  document.documentElement;

/** Scrolls, and waits until the page has drawn what is there. False if it could not move. @param {Reading} reading @param {Element} area @param {ScrollToOptions} to */
async function scrollAndWait({ collection }, area, to) {
  const [top, left] = [area.scrollTop, area.scrollLeft];
  layout.scrollTo(area, to);
  if (Math.abs(area.scrollTop - top) < 1 && Math.abs(area.scrollLeft - left) < 1) return false;
  let before = null;
  for (let frame = 0; frame < MOST_FRAMES; frame++) {
    await nextFrame();
    const now = collection.root.textContent;
    if (now === before) break;
    before = now;
  }
  return true;
}

/** @param {Reading} reading */
function noteColumns({ collection: { root }, names }) {
  for (const [column, name] of columnNames(root, linesOf(root)))
    if (!names.get(column)) names.set(column, name);
}

/** Adds the cells that are drawn only when they are scrolled to. @param {Reading} reading @param {Row[]} rows @param {ReturnType<typeof cellValues>[]} values */
async function sweep(reading, rows, values) {
  const [{ root }, first] = [reading.collection, rows[0]];
  const area = first?.index ? scrollerOf(first.element, "X") : undefined;
  const stated = Number(root.getAttribute("aria-colcount")) || Infinity;
  const drawn = values[0]?.size ?? 0;
  if (!area || !holds(root, area) || drawn >= stated) return;
  // Each sweep goes the other way, which saves scrolling back.
  const step = (area.scrollLeft > 0 ? -1 : 1) * 0.7 * area.clientWidth;
  const places = new Map(rows.map((row, at) => [row.index, values[at]]));
  const take = () => {
    noteColumns(reading);
    for (const { index, line } of drawnRows(reading))
      for (const [column, value] of line && places.has(index) ? cellValues(line, reading.names) : [])
        if (!places.get(index)?.get(column)?.text) places.get(index)?.set(column, value);
  };
  if (step < 0 && (await scrollAndWait(reading, area, { left: area.scrollWidth }))) take();
  while (await scrollAndWait(reading, area, { left: area.scrollLeft + step })) take();
  reading.sweeps = (values[0]?.size ?? 0) > drawn;
}

/** @param {Reading} reading @param {Row[]} rows @returns {Promise<Field[][]>} */
async function fieldsOf(reading, rows) {
  const { collection, fields, names } = reading;
  if (fields.length) return rows.map((row) => chosenFields(row.element, fields));
  const lines =
    collection.selector && closest(rows[0]?.element ?? null, "tr,[role=row]") === rows[0]?.element
      ? linesOf(collection.root)
      : [];
  const lineOf = (/** @type {Row} */ row) => row.line ?? lines.find((line) => line.element === row.element);
  if (!rows.every(lineOf)) return rows.map((row) => cardFields(row.element));
  noteColumns(reading);
  const values = rows.map(lineOf).map((line) => (line ? cellValues(line, names) : new Map()));
  if (reading.sweeps) await sweep(reading, rows, values);
  return values.map((row) => namedValues(row, names));
}

/** Of a row that only keeps the place of one that is loading. @param {Row} row */
const isBlank = (row) =>
  /^(loading\W*)?$/i.test(textOf(row)) && !row.element.querySelector("img,input,select,textarea");

/** @param {Row[]} rows */
const pageText = (rows) => rows.map(textOf).join("\n");

/**
 * @param {Reading} reading
 * @param {{scrolls: boolean, skipsBlanks: boolean}} options
 * @param {Field[][]} read Is given the rows.
 */
async function readOn(reading, { scrolls, skipsBlanks }, read) {
  const began = performance.now();
  let [rows, gaps] = [drawnRows(reading), 0];
  for (; performance.now() - began < BATCH_MS && read.length < BATCH_ROWS; rows = drawnRows(reading)) {
    const area = areaOf(reading, rows);
    const start = reading.cursor ? placeAfter(rows, reading.cursor, area) : 0;
    if (start === null) {
      if (!rows.length || rows.every(isBlank)) return "held";
      const back = (reading.cursor?.top ?? 0) - area.clientHeight / 2;
      if (++gaps > TRIES_AT_A_GAP || !(await scrollAndWait(reading, area, { top: back - gaps })))
        return "lost";
      continue;
    }
    const rest = rows.slice(start, start + BATCH_ROWS);
    // A blank row between others of a plain table is only blank.
    const blank = rest.findIndex((row, at) => isBlank(row) && (row.index || rest.slice(at).every(isBlank)));
    const ready = blank < 0 || skipsBlanks ? rest : rest.slice(0, blank);
    const last = ready.at(-1);
    if (last) {
      const [cursor, filled] = [cursorAt(rows, last, area), ready.filter((row) => !isBlank(row))];
      read.push(...(await fieldsOf(reading, filled)));
      Object.assign(reading, { cursor, blanks: reading.blanks + ready.length - filled.length });
      skipsBlanks = false;
    }
    if (start + ready.length < rows.length && ready.length === rest.length) continue;
    if (ready.length < rest.length) {
      const waiting = rest[ready.length]?.element;
      const top = scrolls && waiting ? positionIn(waiting, area).top - area.clientHeight / 3 : area.scrollTop;
      if (top <= area.scrollTop || !(await scrollAndWait(reading, area, { top }))) return "held";
      continue;
    }
    // The last row that was read stays drawn, so that the next ones can be joined on to it.
    const top = (reading.cursor?.top ?? 0) - 0.1 * area.clientHeight;
    const further = top > area.scrollTop + 1 ? top : area.scrollTop + 0.7 * area.clientHeight;
    if (!scrolls || !(await scrollAndWait(reading, area, { top: further }))) return "end";
  }
  return "more";
}

/** Whether the rows that a press has brought are there. If they are another page, starts again at its top. @param {Reading} reading @param {boolean} appends */
async function hasTurned(reading, appends) {
  const [rows, { cursor }] = [drawnRows(reading), reading];
  if (!rows.length || rows.every(isBlank) || pageText(rows) === reading.page) return false;
  const goesOn =
    cursor &&
    (hasGrownFrom(rows, cursor) || (appends && placeAfter(rows, cursor, areaOf(reading, rows)) !== null));
  if (goesOn && (appends || rows.length > cursor.place + 1)) return true;
  reading.cursor = null;
  await toTop(reading);
  return true;
}

/** A list that draws only some of its rows must be read from its first. @param {Reading} reading */
async function toTop(reading) {
  await scrollAndWait(reading, areaOf(reading, drawnRows(reading)), { top: 0 });
}

/**
 * `number` counts the batches that the caller has got. `pressed` says that it has pressed a control for more, and of which kind.
 * @param {{number: number, fromTop: boolean, scrolls: boolean, skipsBlanks: boolean, pressed: {appends: boolean} | null}} options
 */
export function nextRows(options) {
  if (sent?.number !== options.number)
    sent = { number: options.number, batch: reading ? batchOf(reading, options) : Promise.resolve(null) };
  return sent.batch;
}

/** @param {Reading} reading @param {Parameters<typeof nextRows>[0]} options */
async function batchOf(reading, options) {
  if (options.fromTop) await toTop(reading);
  /** @type {Field[][]} */
  const read = [];
  const isUnturned = options.pressed && !(await hasTurned(reading, options.pressed.appends));
  const state = isUnturned ? "unturned" : await readOn(reading, options, read);
  const [rows, { root, kind }] = [drawnRows(reading), reading.collection];
  if (state === "end") reading.page = pageText(rows);
  const headers = kind ? 0 : linesOf(root).filter((line) => line.isHeader).length;
  const stated =
    Number(root.getAttribute("aria-rowcount")) || Number(rows[0]?.element.getAttribute("aria-setsize"));
  return {
    state,
    rows: read,
    parts: [...partNames],
    stated: stated > 0 ? Math.max(stated - headers - reading.blanks, 0) : null,
    isTable: !kind,
    paging: state === "more" && !options.fromTop ? null : pagingOf(reading.collection, rows),
  };
}
