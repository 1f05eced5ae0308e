// Reads a collection batch by batch, scrolling through it.

import { cardFields, chosenFields, partNames } from "./card_fields.js";
import { beginCells, takeUnseenChars } from "./cell_text.js";
import { findCollection, isMarginal, listsOf, rowsOf, signatureOf } from "./collections.js";
import { closest, holds } from "./dom.js";
import { nextFrame } from "./lazy_content.js";
import { describeEnd, headingsOf, statedSize } from "./list_facts.js";
import { groupName } from "./list_groups.js";
import { controlAt, placeOfControl } from "./list_surroundings.js";
import { noteListeners } from "./listeners.js";
import { hasOtherLinks, iconColumns } from "./omissions.js";
import { beginsWith, cursorAt, headOf, isInPlace, placeAfter, positionIn } from "./row_cursor.js";
import { keyOf, partsOf, seenTextIn } from "./row_identity.js";
import {
  countReady,
  filledParts,
  firstUnseen,
  hasPendingPart,
  isBlank,
  isPagerRow,
  isPlaceholder,
  withoutLastLine,
} from "./row_kinds.js";
import { areaOf, scrollList, scrollerOf, turnWheel } from "./row_scrolling.js";
import { holderOf } from "./split_table.js";
import { cellValues, columnNames, forgetLines, linesOf, namedValues, spansAll } from "./table_rows.js";
import { isShown } from "./visibility.js";

/** @import {Collection, Field, Row} from "./collections.js" */
/** @import {FieldWish} from "./card_fields.js" */
/**
 * @typedef {object} Reading
 * @property {Collection} collection
 * @property {string} signature
 * @property {FieldWish[]} fields
 * @property {import("./row_cursor.js").Cursor | null} cursor
 * @property {string[][]} head The first rows of this page.
 * @property {Map<number, string>} names The columns that have been drawn so far.
 * @property {boolean} sweeps Columns may be drawn only when they are scrolled to.
 * @property {boolean} awaitsParts Dots or a spinner in a row have not turned out to stay.
 * @property {{element: Element, start: string}} [first] The first row of this page, with its first text.
 * @property {WeakMap<Element, {start: string, count: number}>} filled The first text of each row that was read, and how many it had.
 * @property {number} vainScrolls How often in a row scrolling to a row has not filled it.
 * @property {number} idle How many batches in a row have had no rows.
 */
/**
 * `notes` counts the rows that are one cell across the table, and `blanks` those that were passed over.
 * @typedef {{rows: Field[][], startsPage: boolean, notes: number, blanks: number, hasOtherLinks: boolean, iconColumns: string[]}} Batch
 */

/** A batch ends after about this long, so that the caller can keep it and report. */
const BATCH_MS = 300;
const BATCH_ROWS = 500;
const TRIES_AT_A_GAP = 6;
const MOST_VAIN_SCROLLS = 2;
const MOST_WHEEL_TURNS = 200;
/** After so many batches without rows, the end is scrolled to once more. */
const IDLE_BATCHES = 6;
const GROUP_COLUMN = "Group";

/** @type {Reading | null} */
let reading = null;
/** The last batch, for a caller that was cancelled before it got it. @type {{number: number, batch: Promise<unknown>} | null} */
let sent = null;

/** @typedef {{wish: Parameters<typeof findCollection>[0], fields: FieldWish[]}} Request */

/** @param {Request} request */
const find = ({ wish, fields }) => findCollection({ ...wish, field: fields.find(({ css }) => css)?.css });

/** @param {Request} request */
export function rankRows(request) {
  const found = find(request);
  return found ? { score: found.score, signature: signatureOf(found.collection) } : {};
}

/** `parts` are the names that the parts of cards got on earlier pages. @param {Request & {parts: [string, string][], showsUnseen: boolean}} request */
export function openRows({ wish, fields, parts, showsUnseen }) {
  const invalid = fields.find(({ css }) => css && !isSelector(css));
  const found = invalid ? undefined : find({ wish, fields });
  partNames.clear();
  beginCells(showsUnseen);
  for (const [slot, name] of parts) partNames.set(slot, name);
  [sent, reading] = [null, null];
  if (!found) return { score: null, invalid: invalid?.name };
  const { collection, score, rival } = found;
  const signature = signatureOf(collection);
  reading = {
    collection,
    signature,
    fields,
    cursor: null,
    head: [],
    names: new Map(),
    sweeps: true,
    idle: 0,
    vainScrolls: 0,
    filled: new WeakMap(),
    awaitsParts: true,
  };
  const other = rival && rowsOf(rival);
  return {
    score,
    signature,
    isGrouped: Boolean(collection.isGrouped),
    isMarginal: isMarginal(collection),
    rival: other?.[0] && { rows: other.length, first: seenTextIn(other[0].element).slice(0, 60) },
  };
}

/** @param {{place: number}} options Among the items of the last surroundings. */
export const pagerControl = (options) => controlAt(options);

/** A control may show in nothing but its listener. @param {{nodes: (Node | null)[]}} options */
export const pagerListeners = (options) => void noteListeners(options);

/** @param {{node: Node | null}} options */
export const pagerPlace = ({ node }) => node && placeOfControl(node);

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
  const { root, selector, isGrouped } = reading.collection;
  if (!root.isConnected || !isShown(root)) {
    const wish = { node: null, selector: selector ?? null, signature: reading.signature, isGrouped };
    reading.collection = findCollection(wish)?.collection ?? reading.collection;
  }
  return reading.collection.root.isConnected ? withoutLastLine(rowsOf(reading.collection)) : [];
}

/** @param {Reading} reading @param {Row[]} rows */
const areaFor = ({ collection }, rows) => areaOf(rows[0]?.element ?? collection.root);

/** @param {Reading} reading @param {Element} area @param {ScrollToOptions} to */
const scrollAndWait = ({ collection }, area, to) => scrollList(collection.root, area, to);

/** @param {Reading} reading */
function noteColumns({ collection: { root }, names }) {
  for (const [column, name] of columnNames(linesOf(root))) if (!names.get(column)) names.set(column, name);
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
  // A row whose cells cannot be told still has its text.
  return values.map((row, at) => (row.size ? namedValues(row, names) : cardFields(rows[at].element)));
}

/** Gives each row the heading of its group. @param {Reading} reading @param {Row[]} rows @param {Field[][]} fields */
function withGroups({ collection, fields: wishes }, rows, fields) {
  const lists = wishes.length ? [] : listsOf(collection);
  if (lists.length < 2 && !(lists.length && partNames.has(GROUP_COLUMN))) return fields;
  const holder = lists.length > 1 ? holderOf(lists) : (lists[0].parentElement?.parentElement ?? lists[0]);
  const names = new Map(lists.map((list) => [list, groupName(list, holder)]));
  if ([...names.values()].filter(Boolean).length < Math.min(lists.length, 2)) return fields;
  const isTaken = fields[0]?.some(([name]) => name === GROUP_COLUMN);
  const column = partNames.get(GROUP_COLUMN) ?? (isTaken ? `${GROUP_COLUMN} heading` : GROUP_COLUMN);
  partNames.set(GROUP_COLUMN, column);
  return fields.map((own, at) => [...own, /** @type {Field} */ ([column, names.get(rows[at].list) ?? ""])]);
}

/** Moves the cursor over them. @param {Reading} reading @param {Row[]} drawn @param {Row[]} ready @param {Batch} batch */
async function take(reading, drawn, ready, batch) {
  const cursor = cursorAt(drawn, ready[ready.length - 1], areaFor(reading, drawn));
  if (!reading.cursor) {
    [reading.head, batch.startsPage] = [headOf(ready), true];
    reading.first = { element: ready[0].element, start: reading.head[0][0] };
  }
  if (!ready[0].index && drawn.length < BATCH_ROWS)
    for (const row of ready)
      reading.filled.set(row.element, { start: partsOf(row)[0], count: filledParts(row) });
  const filled = ready.filter((row) => !isBlank(row) && !isPagerRow(row));
  batch.notes += filled.filter(spansAll).length;
  batch.blanks += ready.filter(isBlank).length;
  const fields = withGroups(reading, filled, await fieldsOf(reading, filled));
  batch.hasOtherLinks ||= !reading.fields.length && filled.some((row, at) => hasOtherLinks(row, fields[at]));
  const icons = filled.flatMap((row, at) => iconColumns(row, fields[at], reading.names));
  batch.iconColumns = [...new Set([...batch.iconColumns, ...icons])];
  batch.rows.push(...fields);
  reading.cursor = cursor;
}

/** Scrolls to the rows that may be filled only when they are seen, for as long as that fills any. @param {Reading} reading @param {Row[]} rows @param {Row[]} rest */
async function showUnseen(reading, rows, rest) {
  const area = areaFor(reading, rows);
  const mayFill = rest.length > 0 && area === document.scrollingElement && document.querySelector("script");
  // A list that draws only some rows takes those away that leave the view.
  while (mayFill && reading.vainScrolls < MOST_VAIN_SCROLLS && !rest[0].index && rows.length < BATCH_ROWS) {
    const row = rest[firstUnseen(rest, rows[0])];
    if (!row || getComputedStyle(row.element).position === "absolute") return;
    const before = filledParts(row);
    const hasMoved = await scrollAndWait(reading, area, { top: positionIn(row.element, area).top - 10 });
    reading.vainScrolls = filledParts(row) > before ? 0 : reading.vainScrolls + 1;
    if (!hasMoved) return;
  }
}

/** Whether the list has gained what can no longer be read: rows above its first, or text in rows that were read. @param {Reading} reading @param {Row[]} rows */
function hasGained({ first, filled }, rows) {
  const top = rows.findIndex((row) => row.element === first?.element);
  const isFuller = (/** @type {Row} */ row) => {
    const read = filled.get(row.element);
    return read !== undefined && read.start === partsOf(row)[0] && filledParts(row) > read.count;
  };
  return (top > 0 && first?.start === partsOf(rows[top])[0]) || rows.slice(-BATCH_ROWS).some(isFuller);
}

/** The last row that was read stays drawn, so that the next ones can be joined on to it. @param {Reading} reading @param {Row[]} rows @param {Element} area */
async function scrollOn(reading, rows, area) {
  const top = (reading.cursor?.top ?? 0) - 0.1 * area.clientHeight;
  const further = top > area.scrollTop + 1 ? top : area.scrollTop + 0.7 * area.clientHeight;
  if (await scrollAndWait(reading, area, { top: further })) return true;
  const [first, middle] = [rows[0], rows[rows.length >> 1]].map(
    (row) => row && positionIn(row.element, area).top,
  );
  return rows.length > 1 && turnWheel(reading.collection.root, rows[0].element, middle - first);
}

/** @param {Reading} reading @param {{scrolls: boolean, isQuiet: boolean}} options @param {Batch} batch */
async function readOn(reading, { scrolls, isQuiet }, batch) {
  let [rows, gaps] = [drawnRows(reading), 0];
  const began = performance.now();
  for (; performance.now() - began < BATCH_MS && batch.rows.length < BATCH_ROWS; rows = drawnRows(reading)) {
    const [area, { cursor }] = [areaFor(reading, rows), reading];
    const start = cursor ? placeAfter(rows, cursor, area) : 0;
    if (start === null) {
      if (rows.every(isPlaceholder)) return "held";
      // Halfway back to where it was read at first, and then to there.
      const scrolled = cursor?.scrolled ?? 0;
      const back =
        gaps < TRIES_AT_A_GAP / 2 && area.scrollTop > scrolled
          ? (scrolled + area.scrollTop) / 2
          : scrolled - gaps;
      if (++gaps > TRIES_AT_A_GAP || !(await scrollAndWait(reading, area, { top: back }))) return "lost";
      continue;
    }
    const rest = rows.slice(start, start + BATCH_ROWS);
    if (scrolls) await showUnseen(reading, rows, rest);
    const ready = rest.slice(0, countReady(rest, isQuiet, reading.awaitsParts));
    if (isQuiet && ready.some(hasPendingPart)) reading.awaitsParts = false;
    if (ready.length) {
      await take(reading, rows, ready, batch);
      // The page must see that new rows have pushed its end out of view.
      if (cursor && reading.idle && scrolls) await nextFrame().then(nextFrame);
      [isQuiet, gaps] = [false, 0];
    }
    if (ready.length < rest.length) {
      const top = positionIn(rest[ready.length].element, area).top - area.clientHeight / 3;
      if (!scrolls || !(top > area.scrollTop) || !(await scrollAndWait(reading, area, { top })))
        return "held";
    } else if (start + ready.length >= rows.length && !(scrolls && (await scrollOn(reading, rows, area)))) {
      return "end";
    }
  }
  return "more";
}

/** A page asks for more when its end comes into view, and misses that if it is busy, or if the end never left. @param {Reading} reading */
async function backOff(reading) {
  const area = areaFor(reading, drawnRows(reading));
  const top = area.scrollTop;
  await scrollAndWait(reading, area, { top: top - 2 * area.clientHeight });
  await scrollAndWait(reading, area, { top });
}

/** After a press, starts again at the top if the list shows another page. @param {Reading} reading */
async function followPress(reading) {
  const [rows, { cursor }] = [drawnRows(reading), reading];
  if (!cursor || rows.every(isPlaceholder) || isInPlace(rows, cursor, areaFor(reading, rows))) return;
  await toTop(reading);
  const top = drawnRows(reading);
  if (!top.every(isPlaceholder) && !beginsWith(top, reading.head)) reading.cursor = null;
}

/** A list that draws only some of its rows must be read from its first. @param {Reading} reading */
async function toTop(reading) {
  const rows = drawnRows(reading);
  await scrollAndWait(reading, areaFor(reading, rows), { top: 0 });
  const sideways = rows[0]?.index ? scrollerOf(rows[0].element, "X") : undefined;
  if (sideways) await scrollAndWait(reading, sideways, { left: 0 });
  for (
    let turns = 0, first = rows[0];
    first && turns < MOST_WHEEL_TURNS;
    turns++, first = drawnRows(reading)[0]
  )
    if (!(await turnWheel(reading.collection.root, first.element, -1e5))) break;
}

/**
 * `number` counts the batches that the caller has got. `pressed` says that it has pressed a control for more.
 * @param {{number: number, fromTop: boolean, scrolls: boolean, isQuiet: boolean, pressed: boolean}} options
 */
export function nextRows(options) {
  if (sent?.number !== options.number)
    sent = { number: options.number, batch: reading ? batchOf(reading, options) : Promise.resolve(null) };
  return sent.batch;
}

/** @param {Reading} reading @param {Parameters<typeof nextRows>[0]} options */
async function batchOf(reading, options) {
  if (reading.idle) forgetLines();
  if (options.fromTop) await toTop(reading);
  if (options.pressed) await followPress(reading);
  /** @type {Batch} */
  const batch = { rows: [], startsPage: false, notes: 0, blanks: 0, hasOtherLinks: false, iconColumns: [] };
  if (reading.idle === IDLE_BATCHES && options.scrolls && !options.pressed) await backOff(reading);
  const state = await readOn(reading, options, batch);
  reading.idle = batch.rows.length ? 0 : reading.idle + 1;
  const rows = drawnRows(reading);
  return {
    ...batch,
    state,
    unseen: takeUnseenChars(),
    keys: batch.rows.map(keyOf),
    parts: [...partNames],
    headings: batch.startsPage ? headingsOf(reading.collection, partNames.has(GROUP_COLUMN)) : [],
    language: document.documentElement.lang ?? "",
    stated: statedSize(reading.collection, rows),
    end:
      state === "more" || batch.rows.length
        ? null
        : { ...describeEnd(reading.collection, rows), hasGained: hasGained(reading, rows) },
  };
}
