// The rows of a table or grid that is made of elements with roles.

import { closest, descendants } from "./dom.js";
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

/**
 * Each row with its cells, in their order. A row with pinned cells is several elements with one index.
 * None for anything else, and for a native table.
 * @param {Element} grid
 */
export function gridParts(grid) {
  if (!grid.hasAttribute("role") || !grid.matches(GRID) || grid.localName === "table") return [];
  const rows = partsOf(grid, "[role=row]:not(tr)", GRID);
  const areNumbered = rows.every((row) => indexOf(row, "aria-rowindex"));
  /** @type {Map<number, {element: Element, index: number, cells: Element[]}>} */
  const found = new Map();
  for (const [place, element] of rows.entries()) {
    const index = areNumbered ? indexOf(element, "aria-rowindex") : 0;
    const [row, cells] = [found.get(index || place), partsOf(element, CELL, "[role=row]")];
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
