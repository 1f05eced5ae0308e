// The rows and the column names of a table or an ARIA grid.

import { gridParts } from "./aria_grid.js";
import { cellText, linkIn, wordsIn } from "./cell_text.js";
import { lineage } from "./dom.js";
import { squeeze } from "./strings.js";
import { isRendered } from "./visibility.js";

/** @import {Field, Row} from "./collections.js" */
/** The cells of a row, by column from 0. A cell that spans several stands at each. @typedef {Map<number, Element>} Cells */
/** @typedef {{element: Element, index: number, isHeader: boolean, cells: () => Cells}} Line */

const MOST_SPAN = 1000;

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

/** @param {Element} table @returns {Line[]} */
function tableLines(table) {
  const all = table.querySelectorAll(":scope>tr,:scope>thead>tr,:scope>tbody>tr");
  const rows = [...all].filter(isRendered);
  const cellsOf = (/** @type {Element} */ row) =>
    [...row.children].filter((cell) => cell.matches("td,th") && isRendered(cell));
  /** @type {Cells[]} */
  const spanned = [];
  if (table.querySelector("[rowspan]:not([rowspan='1'])"))
    for (const [at, row] of rows.entries()) {
      spanned[at] = placed(cellsOf(row), spanned[at], (down, column, cell) => {
        if (rows[at + down]?.parentElement === row.parentElement)
          (spanned[at + down] ??= new Map()).set(column, cell);
      });
    }
  const isHeader = (/** @type {Element} */ row) =>
    row.parentElement?.localName === "thead" ||
    (row.querySelector(":scope>th") !== null &&
      cellsOf(row).every((cell) => cell.localName === "th" || !cell.textContent?.trim()));
  const body = rows.findIndex((row) => !isHeader(row));
  return rows.map((element, at) => ({
    element,
    index: numberIn(element, "aria-rowindex"),
    isHeader: body < 0 || at < body,
    cells: () => spanned[at] ?? placed(cellsOf(element)),
  }));
}

/** @param {Element} grid @returns {Line[]} */
const gridLines = (grid) =>
  gridParts(grid).map(({ element, index, cells }) => ({
    element,
    index,
    // A row of filter fields is part of the header, too.
    isHeader: cells.some((cell) => cell.getAttribute("role") === "columnheader"),
    cells: () => placed(cells),
  }));

/** @param {Element} root */
export const linesOf = (root) => (root.localName === "table" ? tableLines(root) : gridLines(root));

/** A table whose body scrolls may have its header in a table of its own. @param {Element} root @param {Line[]} lines */
function headerLines(root, lines) {
  const own = lines.filter((line) => line.isHeader);
  if (own.length || root.localName !== "table") return own;
  const tables = lineage(root)
    .slice(1, 4)
    .flatMap((around) => [...around.querySelectorAll("table")]);
  const others = tables.filter((one) => one !== root && !one.querySelector("tbody td")).map(tableLines);
  return (
    others.find((header) => header.length && header.at(-1)?.cells().size === lines[0]?.cells().size) ?? []
  );
}

/** The names of the columns that are drawn, by their place. @param {Element} root @param {Line[]} lines */
export function columnNames(root, lines) {
  /** @type {Map<number, string[]>} */
  const parts = new Map();
  for (const line of headerLines(root, lines))
    for (const [column, cell] of line.cells()) {
      const words = cell.querySelector("input:not([type=checkbox]),select")
        ? ""
        : squeeze(wordsIn(cell).replace(/[▲▼△▽↑↓⇅]/gu, ""));
      parts.set(column, [...(parts.get(column) ?? []), words]);
    }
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

/** Whether it is a message across the whole table, such as "No results". @param {Row} row */
export function spansAll({ line }) {
  const cells = line?.cells();
  return cells !== undefined && cells.size > 2 && new Set(cells.values()).size === 1;
}
