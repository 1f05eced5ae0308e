// The rows and the column names of a table or an ARIA grid.

import { gridParts, isDrawnRow } from "./aria_grid.js";
import { cellText, linkIn, wordsIn } from "./cell_text.js";
import { textIn } from "./row_identity.js";
import { blocksUnder } from "./shown.js";
import { headerTables, pinnedParts } from "./split_table.js";
import { squeeze } from "./strings.js";
import { isRendered, isShown } from "./visibility.js";

/** @import {Field, Row} from "./collections.js" */
/** The cells of a row, by column from 0. A cell that spans several stands at each. @typedef {Map<number, Element>} Cells */
/** @typedef {{element: Element, index: number, isHeader: boolean, cells: () => Cells}} Line */

const MOST_SPAN = 1000;
const LONG_TABLE = 300;

/** @param {Element} element @param {string} name */
const numberIn = (element, name) => parseInt(element.getAttribute(name) ?? "") || 0;

/** @param {Element} cell @param {"colspan" | "rowspan"} name */
const spanOf = (cell, name) =>
  Math.min(Math.max(numberIn(cell, name) || numberIn(cell, `aria-${name}`), 1), MOST_SPAN);

/**
 * @param {Element[]} cells
 * @param {Cells} taken The places that cells of the rows above reach down into.
 * @param {(rows: number, column: number, cell: Element) => void} [reachDown]
 */
function placed(cells, taken = new Map(), reachDown = () => {}) {
  let column = 0;
  for (const cell of cells) {
    if (numberIn(cell, "aria-colindex")) column = numberIn(cell, "aria-colindex") - 1;
    else while (taken.has(column)) column++;
    for (let left = spanOf(cell, "colspan"); left > 0; left--, column++) {
      taken.set(column, cell);
      for (let rows = 1; rows < spanOf(cell, "rowspan"); rows++) reachDown(rows, column, cell);
    }
  }
  return taken;
}

/** The lines of a long table, until the document changes. @type {Map<Element, Line[]>} */
const kept = new Map();
const changes = new MutationObserver(() => forgetLines());

/** A style sheet can show a row without any change to the document. */
export function forgetLines() {
  kept.clear();
  changes.disconnect();
}

/** @param {Element} table */
function tableLines(table) {
  if (changes.takeRecords().length) forgetLines();
  const lines = kept.get(table) ?? readLines(table);
  if (lines.length > LONG_TABLE && !kept.has(table)) {
    kept.set(table, lines);
    changes.observe(table.getRootNode(), { subtree: true, childList: true, attributes: true });
  }
  return lines;
}

/** A header that stays in view may be a copy, which lies over the table's own. @param {Element} row */
const isCopiedHeader = (row) => row.matches("thead>*") && isRendered(row) && textIn(row) !== "";

/** @param {Element} table @returns {Line[]} */
function readLines(table) {
  const all = table.querySelectorAll(":scope>tr,:scope>thead>tr,:scope>tbody>tr");
  const rows = [...all].filter((row) => row.firstElementChild && (isDrawnRow(row) || isCopiedHeader(row)));
  const cellsOf = (/** @type {Element} */ row) =>
    [...(row.querySelector(":scope>td,:scope>th") ? row.children : row.querySelectorAll("td,th"))].filter(
      (cell) => cell.matches("td,th") && isRendered(cell),
    );
  /** @type {Cells[]} */
  const spanned = [];
  if (table.querySelector("[rowspan]:not([rowspan='1'])"))
    for (const [at, row] of rows.entries()) {
      spanned[at] = placed(cellsOf(row), spanned[at], (down, column, cell) => {
        if (rows[at + down]?.parentElement === row.parentElement)
          (spanned[at + down] ??= new Map()).set(column, cell);
      });
    }
  const hasOnlyHeaders = (/** @type {Element} */ row) =>
    row.querySelector(":scope>th") !== null &&
    cellsOf(row).every((cell) => cell.localName === "th" || !textIn(cell));
  const isHeader = (/** @type {Element} */ row) =>
    row.parentElement?.localName === "thead" || hasOnlyHeaders(row);
  // A title or a pager may stand above the header, across the table.
  const wide = rows.findIndex((row) => cellsOf(row).length > 1);
  const start = wide > 0 && wide < 3 && isHeader(rows[wide]) ? wide : 0;
  const body = rows.findIndex((row, at) => at >= start && !isHeader(row));
  const header = new Set(rows.slice(start, Math.max(body, 0)).map(textIn));
  return rows.slice(start).map((element, at) => ({
    element,
    index: numberIn(element, "aria-rowindex"),
    isHeader: body < 0 || start + at < body || (hasOnlyHeaders(element) && header.has(textIn(element))),
    cells: () => spanned[start + at] ?? placed(cellsOf(element)),
  }));
}

/** @param {Element} grid @returns {Line[]} */
const gridLines = (grid) =>
  gridParts(grid, true).map(({ element, index, cells }) => ({
    element,
    index,
    // A row of filter fields is part of the header, too.
    isHeader: cells.some((cell) => cell.matches("[role=columnheader],thead *")),
    cells: () => placed(cells),
  }));

/** Of one table or grid, without its other parts. @param {Element} root */
export const ownLines = (root) => (root.localName === "table" ? tableLines(root) : gridLines(root));

/** A table whose body scrolls may have its header in a table of its own. @param {Element} root */
function withHeader(root) {
  const lines = ownLines(root);
  if (root.localName !== "table" || lines[0]?.isHeader) return lines;
  const width = lines[0]?.cells().size ?? 0;
  // The header may have a cell above the scroll bar.
  const fits = (/** @type {Line | undefined} */ line) =>
    line?.cells().size === width || (line?.cells().size === width + 1 && !cellAt(line, width));
  return [
    ...(headerTables(root)
      .map(tableLines)
      .find((header) => fits(header.at(-1))) ?? []),
    ...lines,
  ];
}

/** @param {Line} line @param {number} column */
function cellAt(line, column) {
  const cell = line.cells().get(column);
  return cell ? cellText(cell) : "";
}

/** Adds the cells of a pinned part to those of the rows. @param {Line[]} lines @param {ReturnType<typeof pinnedParts>[0]} part */
function withPart(lines, { table, covers, isLeft }) {
  const others = withHeader(table);
  const [shift, widthOf] = [
    others.length - lines.length,
    (/** @type {Line[]} */ some) => some.findLast((line) => !line.isHeader)?.cells().size ?? 0,
  ];
  const [width, added] = [widthOf(lines), widthOf(others)];
  const [ownStart, start] = covers ? [0, isLeft ? 0 : width - added] : isLeft ? [added, 0] : [0, width];
  return lines.map((line, at) => ({
    ...line,
    cells() {
      const cells = new Map([...line.cells()].map(([column, cell]) => [column + ownStart, cell]));
      for (const [column, cell] of others[at + shift]?.cells() ?? [])
        if (!covers || !cellAt(line, column + start)) cells.set(column + start, cell);
      return cells;
    },
  }));
}

/** The header and the rows, each whole. @param {Element} root @returns {Line[]} */
export const linesOf = (root) =>
  (root.localName === "table" ? pinnedParts(root) : []).reduce(withPart, withHeader(root));

/** What a filter in it holds is no part of a header. @param {Element} cell */
function headerText(cell) {
  const hasFilter = [...cell.querySelectorAll("input:not([type=checkbox]),select")].some(isShown);
  const isDrawn = !cell.parentElement || isDrawnRow(cell.parentElement);
  const text = !isDrawn ? textIn(cell) : hasFilter ? blocksUnder(cell).join(" ") : wordsIn(cell);
  return squeeze(text.replace(/[▲▼△▽↑↓⇅]/gu, ""));
}

/** The names of the columns that are drawn, by their place. @param {Line[]} lines */
export function columnNames(lines) {
  /** @type {Map<number, string[]>} */
  const parts = new Map();
  for (const line of lines.filter((one) => one.isHeader))
    for (const [column, cell] of line.cells())
      parts.set(column, [...(parts.get(column) ?? []), headerText(cell)]);
  return new Map(
    [...parts].map(([column, words]) => [column, [...new Set(words)].filter(Boolean).join(" / ")]),
  );
}

/** What a row says in each column that is drawn. @param {Line} line @param {Map<number, string>} names */
export function cellValues(line, names) {
  /** @type {Map<number, {text: string, link: string}>} */
  const values = new Map();
  for (const [column, cell] of line.cells()) {
    // The box that selects a row is no data.
    const text = names.get(column) ? cellText(cell) : wordsIn(cell);
    values.set(column, { text, link: linkIn(cell) });
  }
  return values;
}

/** @param {ReturnType<typeof cellValues>} values @param {Map<number, string>} names @returns {Field[]} */
export function namedValues(values, names) {
  /** @type {Map<string, number>} */
  const uses = new Map();
  return [...values]
    .toSorted(([one], [other]) => one - other)
    .flatMap(([column, { text, link }]) => {
      const given = names.get(column) || `Column ${column + 1}`;
      uses.set(given, (uses.get(given) ?? 0) + 1);
      const name = uses.get(given) === 1 ? given : `${given} ${uses.get(given)}`;
      /** @type {Field[]} */
      const fields = text || names.get(column) ? [[name, text]] : [];
      return link ? [...fields, /** @type {Field} */ ([`${name} URL`, link])] : fields;
    });
}

/** Whether it is one cell across the table, such as a note or "No results". @param {Row} row */
export function spansAll({ element, line }) {
  const cells = element.querySelector(":scope>[colspan],:scope>[aria-colspan]") && line?.cells();
  return Boolean(cells && cells.size > 1 && new Set(cells.values()).size === 1);
}
