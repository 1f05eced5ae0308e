// A table that is drawn as several: its header apart from its body, and some columns pinned beside or over the others.

import { holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { isRendered } from "./visibility.js";

/** How far above its parts a grid's own element may be. */
const LEVELS = 6;
/** An element with more is no grid. */
const MOST_TABLES = 12;

/** The other tables around it, nearest first. @param {Element} table @param {number} levels @param {(tables: HTMLCollectionOf<Element>) => Element[]} pick */
function tablesNear(table, levels, pick) {
  const all = lineage(table)
    .slice(1, levels + 1)
    .flatMap((around) => pick(around.getElementsByTagName("table")));
  return [...new Set(all)].filter((one) => !one.contains(table) && !table.contains(one) && isRendered(one));
}

/** @param {Element} table */
const bodyRows = (table) => table.querySelectorAll(":scope>tbody>tr:has(>td),:scope>tr:has(>td)");

/** The tables without a body that may be its header, the one straight above it first. @param {Element} table */
export function headerTables(table) {
  const { left } = layout.boxOf(table);
  const offset = (/** @type {Element} */ one) => Math.abs(layout.boxOf(one).left - left) || 0;
  return tablesNear(table, 4, (all) => [all[0], all[1], all[2], all[3]].filter(Boolean))
    .filter((one) => !one.querySelector("tbody td"))
    .toSorted((one, other) => offset(one) - offset(other));
}

/** The nearest element that holds them all. @param {Element[]} elements */
export const holderOf = (elements) =>
  lineage(elements[0]).find((around) => elements.every((one) => holds(around, one))) ?? elements[0];

/** @param {Element} table */
const headerText = (table) => table.querySelector("tr:has(>th)")?.textContent?.trim() ?? "";

/** From where to where it is seen, sideways. @param {Element} table @param {Element} holder */
function extentOf(table, holder) {
  const around = lineage(table);
  const boxes = around.slice(0, around.indexOf(holder) + 1).map((one) => one.getBoundingClientRect());
  const drawn = boxes.filter((box) => box.width > 0);
  return {
    left: Math.max(...drawn.map((box) => box.left)),
    right: Math.min(...drawn.map((box) => box.right)),
  };
}

/**
 * The tables whose rows are level with this one's, and which touch or cover it. `isLeft` tells the side that each is on.
 * @param {Element} table @returns {{table: Element, covers: boolean, isLeft: boolean}[]}
 */
export function pinnedParts(table) {
  const others = tablesNear(table, LEVELS, (all) => (all.length > MOST_TABLES ? [] : [...all]));
  const own = others.length ? layout.drawn([...bodyRows(table)]) : [];
  const isLevel = (/** @type {Element} */ other) => {
    const rows = bodyRows(other);
    return (
      rows.length === own.length &&
      [0, own.length - 1].every((at) => {
        const [one, two] = [own[at].getBoundingClientRect(), rows[at].getBoundingClientRect()];
        return Math.abs(one.top - two.top) < one.height / 3;
      })
    );
  };
  return (own.length ? others : []).filter(isLevel).flatMap((other) => {
    const holder = holderOf([table, other]);
    const [main, part] = [extentOf(table, holder), extentOf(other, holder)];
    const overlap = Math.min(main.right, part.right) - Math.max(main.left, part.left);
    const isLeft = part.left + part.right < main.left + main.right;
    // Two halves of a list that stand side by side have the same header.
    const isHalf = overlap <= 4 && headerText(table) !== "" && headerText(table) === headerText(other);
    return overlap < -1.5 || isHalf ? [] : [{ table: other, covers: overlap > 4, isLeft }];
  });
}
