// Scrolls a list that may draw only some of its rows.

import { GRID } from "./aria_grid.js";
import { closest, descendants, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { nextFrame } from "./lazy_content.js";
import { textIn } from "./row_identity.js";

const MOST_FRAMES = 12;
/** How far above its rows a grid keeps its scroll bar. */
const GRID_LEVELS = 7;

/** @param {Element} element @param {"X" | "Y"} axis */
const spareOf = (element, axis) =>
  axis === "X" ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;

/** With `hidden`, a script may do the scrolling. @param {Element} element @param {"X" | "Y"} axis */
function scrolls(element, axis) {
  if (element.matches("html") || spareOf(element, axis) <= 4) return false;
  const overflow = getComputedStyle(element)[`overflow${axis}`];
  const hidesRows = axis === "X" || (!element.matches("body") && spareOf(element, axis) > 30);
  return /auto|scroll/.test(overflow) || (overflow === "hidden" && hidesRows);
}

/** @param {Element} row @param {"X" | "Y"} axis */
export const scrollerOf = (row, axis) =>
  layout
    .drawn(lineage(row))
    .slice(1)
    .find((one) => scrolls(one, axis));

/** An empty area beside the rows, which only serves as their scroll bar. @param {Element} row @param {Element | undefined} scroller */
function barBeside(row, scroller) {
  const around = layout.drawn(lineage(row)).slice(1, GRID_LEVELS);
  const inner = scroller && around.includes(scroller) ? [] : around;
  const box = row.getBoundingClientRect();
  const isBar = (/** @type {Element} */ one) => {
    if (one.childElementCount > 2 || one.clientWidth > 40 || !scrolls(one, "Y")) return false;
    const { top, bottom } = one.getBoundingClientRect();
    return bottom - top > box.height && top < box.bottom + 2 * box.height && !textIn(one);
  };
  for (const part of inner)
    for (const other of part.parentElement?.children ?? []) {
      const mayHold = other !== part && !other.textContent?.trim();
      const found = mayHold && [other, ...other.querySelectorAll("div")].slice(0, 8).find(isBar);
      if (found) return found;
    }
  return undefined;
}

/** What scrolls the list of this row. @param {Element} row */
export function areaOf(row) {
  const scroller = scrollerOf(row, "Y");
  return barBeside(row, scroller) ?? scroller ?? document.scrollingElement ?? document.documentElement;
}

/** Waits until the page has drawn what is there. @param {Element} root */
async function drawn(root) {
  let before = null;
  for (let frame = 0; frame < MOST_FRAMES; frame++) {
    await nextFrame();
    const now = root.textContent;
    if (now === before) break;
    before = now;
  }
}

/** False if it could not move. @param {Element} root The list. @param {Element} area @param {ScrollToOptions} to */
export async function scrollList(root, area, to) {
  const [top, left] = [area.scrollTop, area.scrollLeft];
  layout.scrollTo(area, to);
  if (Math.abs(area.scrollTop - top) < 1 && Math.abs(area.scrollLeft - left) < 1) return false;
  await drawn(root);
  return true;
}

/**
 * Some grids have nothing that scrolls, and move their rows when the wheel is turned. False if the rows stay.
 * @param {Element} root @param {Element} row @param {number} deltaY
 */
export async function turnWheel(root, row, deltaY) {
  const before = root.textContent;
  const event = new WheelEvent("wheel", { deltaY, bubbles: true, cancelable: true, composed: true });
  // Such a grid keeps the page from scrolling.
  if (!layout.drawn([row]).length || row.dispatchEvent(event)) return false;
  await drawn(root);
  return root.textContent !== before;
}

/** Whether the list keeps room for more columns than it draws. @param {Element} row */
export function hidesColumns(row) {
  const area = scrollerOf(row, "X");
  const grid = closest(row, `table,${GRID}`);
  if (!area || !grid || holds(grid, area) || !lineage(grid).slice(1, 6).includes(area)) return false;
  const cells = [...descendants(row)].filter((cell) => cell.matches("td,th"));
  const width = cells.reduce((sum, cell) => sum + cell.getBoundingClientRect().width, 0);
  return width > 0 && width < area.scrollWidth - Math.max(60, width / 20);
}
