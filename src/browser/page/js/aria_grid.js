// The rows of a grid that is made of elements with roles, or of several tables.

import { closest, descendants, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { isRendered } from "./visibility.js";

export const GRID = "[role=grid],[role=treegrid],[role=table]";
const CELL = "[role=gridcell],[role=cell],[role=columnheader],[role=rowheader]";

/** @param {Element} element @param {string} name */
const indexOf = (element, name) => Number(element.getAttribute(name)) || 0;

/** @param {Element} element @param {string} selector @param {string} owner */
function partsOf(element, selector, owner) {
  const plain = element.querySelectorAll(selector);
  const all = plain.length ? [...plain] : [...descendants(element)].filter((one) => one.matches(selector));
  return all.filter((one) => (one.closest(owner) ?? closest(one, owner)) === element && isRendered(one));
}

/** A grid may have rows that only give its columns their widths. @param {Element} row */
export function isDrawnRow(row) {
  if (!isRendered(row)) return false;
  const { display, visibility } = getComputedStyle(row);
  return !/hidden|collapse/.test(visibility) && (display === "contents" || layout.boxOf(row).height !== 0);
}

/**
 * Each row with its cells, in their order. A row with pinned cells is several elements with one index.
 * None for anything else, and for a native table.
 * @param {Element} grid @param {boolean} [inTables] The rows of tables in the grid count too.
 */
export function gridParts(grid, inTables = false) {
  if (!grid.hasAttribute("role") || !grid.matches(GRID) || grid.localName === "table") return [];
  const rows = partsOf(grid, inTables ? "[role=row],tr" : "[role=row]:not(tr)", GRID).filter(
    (row) => !inTables || (!row.parentElement?.closest(CELL) && isDrawnRow(row)),
  );
  const cellsOf = (/** @type {Element} */ row) =>
    row.matches("tr") ? [...row.children].filter(isRendered) : partsOf(row, CELL, "[role=row]");
  const areNumbered = rows.every((row) => indexOf(row, "aria-rowindex"));
  /** @type {Map<number, {element: Element, index: number, cells: Element[]}>} */
  const found = new Map();
  for (const [place, element] of rows.entries()) {
    const index = areNumbered ? indexOf(element, "aria-rowindex") : 0;
    const [row, cells] = [found.get(index || place), cellsOf(element)];
    // The part with the most cells is the one that scrolls sideways.
    if (row)
      Object.assign(row, {
        element: cells.length > row.cells.length ? element : row.element,
        cells: [...row.cells, ...cells],
      });
    else found.set(index || place, { element, index, cells });
  }
  const inOrder = [...found].toSorted(([one], [other]) => one - other).map(([, row]) => row);
  for (const { cells } of inOrder)
    cells.sort((a, b) => indexOf(a, "aria-colindex") - indexOf(b, "aria-colindex"));
  return inOrder.filter((row) => row.cells.length > 0);
}

/** @param {Element} grid */
export const gridRows = (grid) => gridParts(grid).map((row) => row.cells);

/** What each table lies over, for one walk. @type {Map<Element, Map<Element, Element>>} */
const pinnedRows = new Map();

export const forgetPinnedRows = () => pinnedRows.clear();

/** @param {Element} one @param {Element} other */
function areLevel(one, other) {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return (
    a.height > 0 && Math.abs(a.top - b.top) < a.height / 3 && a.left < b.right - 2 && b.left < a.right - 2
  );
}

/** Pairs the rows of a table with those of the one that it is laid over, if each is level with one. @param {HTMLTableElement} table */
function rowsBelow(table) {
  const around = layout.drawn(lineage(table).slice(0, 6));
  const layer = around.findIndex((one) => /absolute|sticky/.test(getComputedStyle(one).position));
  const rows = layer < 0 ? [] : [...table.rows];
  const isBelow = (/** @type {HTMLTableElement} */ other) =>
    other.compareDocumentPosition(table) === Node.DOCUMENT_POSITION_FOLLOWING &&
    other.rows.length === rows.length &&
    [0, rows.length - 1].every((at) => areLevel(rows[at], other.rows[at]));
  const holders = rows.length ? around.slice(layer + 1, layer + 4) : [];
  const below = holders.flatMap((holder) => [...holder.getElementsByTagName("table")]).find(isBelow);
  return new Map(below ? rows.map((row, at) => [row, below.rows[at]]) : []);
}

/** The row that this one is a pinned copy of. Such a copy keeps some columns in view while the others scroll. @param {Element} row */
export function pinnedTo(row) {
  const table = row.parentElement?.closest("table");
  if (table && !pinnedRows.has(table)) pinnedRows.set(table, rowsBelow(table));
  return table && pinnedRows.get(table)?.get(row);
}
