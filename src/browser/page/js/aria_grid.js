// The rows of a table or grid that is made of elements with roles.

import { closest, descendants } from "./dom.js";
import { isRendered } from "./visibility.js";

const GRID = "[role=grid],[role=treegrid],[role=table]";
const CELL = "[role=gridcell],[role=cell],[role=columnheader],[role=rowheader]";

/** @param {Element} element @param {string} name */
const indexOf = (element, name) => Number(element.getAttribute(name)) || 0;

/** @param {Element} element @param {string} selector @param {string} owner */
const partsOf = (element, selector, owner) =>
  [...descendants(element)].filter(
    (one) => one.matches(selector) && closest(one, owner) === element && isRendered(one),
  );

/**
 * The cells of each row, in their order. A row with pinned cells is several elements with one index.
 * None for anything else, and for a native table.
 * @param {Element} grid
 */
export function gridRows(grid) {
  if (!grid.hasAttribute("role") || !grid.matches(GRID) || grid.localName === "table") return [];
  const rows = partsOf(grid, "[role=row]:not(tr)", GRID);
  const areNumbered = rows.every((row) => indexOf(row, "aria-rowindex"));
  /** @type {Map<number, Element[]>} */
  const cells = new Map();
  for (const [place, row] of rows.entries()) {
    const index = areNumbered ? indexOf(row, "aria-rowindex") : place;
    cells.set(index, [...(cells.get(index) ?? []), ...partsOf(row, CELL, "[role=row]")]);
  }
  return [...cells]
    .toSorted(([one], [other]) => one - other)
    .map(([, row]) => row.toSorted((a, b) => indexOf(a, "aria-colindex") - indexOf(b, "aria-colindex")))
    .filter((row) => row.length > 0);
}
