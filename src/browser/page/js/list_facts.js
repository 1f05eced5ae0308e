// What a page says of a list, apart from its rows.

import { GRID } from "./aria_grid.js";
import { listsOf } from "./collections.js";
import { closest, lineage } from "./dom.js";
import { surroundingsOf } from "./list_surroundings.js";
import { leftOutOf } from "./omissions.js";
import { seenTextIn } from "./row_identity.js";
import { hidesColumns } from "./row_scrolling.js";
import { holderOf, pinnedParts } from "./split_table.js";
import { linesOf, ownLines } from "./table_rows.js";
import { isShown } from "./visibility.js";

/** @import {Collection, Row} from "./collections.js" */

/** The page's title, and the heading right above the list unless that names only a group. @param {Collection} collection @param {boolean} hasGroups */
export function headingsOf({ root }, hasGroups) {
  const above = [...document.querySelectorAll("h1,h2,h3")].filter(
    (one) => one.compareDocumentPosition(root) === Node.DOCUMENT_POSITION_FOLLOWING && isShown(one),
  );
  const nearest = hasGroups ? undefined : above.at(-1);
  const isClose =
    nearest &&
    lineage(root)
      .slice(1, 3)
      .some((around) => nearest.parentElement === around);
  return [above.find((one) => one.matches("h1")), isClose ? nearest : undefined].map((one) =>
    one ? seenTextIn(one).slice(0, 200) : "",
  );
}

/** The lines of its header. @param {Collection} collection */
function headerOf(collection) {
  const { root, kind } = collection;
  const lists = kind || !root.matches(`table,${GRID}`) ? [] : listsOf(collection);
  return lists.flatMap(lists.length > 1 ? ownLines : linesOf).filter((line) => line.isHeader);
}

/** How many rows it says that it has. Pages differ in whether they count the header. @param {Collection} collection @param {Row[]} rows */
export function statedSize(collection, rows) {
  const { root } = collection;
  const rowCount = Number(closest(root, "[aria-rowcount]")?.getAttribute("aria-rowcount"));
  const setSize = Number(rows[0]?.element.getAttribute("aria-setsize"));
  const isCount = (/** @type {number} */ size) => Number.isSafeInteger(size) && size > 0;
  if (!isCount(rowCount)) return isCount(setSize) ? { least: setSize, most: setSize } : null;
  const header = headerOf(collection);
  const least = Math.max(rowCount - header.length - root.querySelectorAll(":scope>tfoot>tr").length, 0);
  const countsHeader = header[0]?.index && (rows.at(-1)?.index || Infinity) <= rowCount;
  return { least, most: countsHeader ? Math.max(rowCount - header.length, 0) : rowCount };
}

/** All that tells whether the list goes on. @param {Collection} collection @param {Row[]} rows */
export function describeEnd(collection, rows) {
  const { root, selector } = collection;
  const lists = listsOf(collection);
  const pinned = root.localName === "table" ? pinnedParts(root).map((part) => part.table) : [];
  const lines = [...rows, ...headerOf(collection)];
  const [parts, indexes] = [lines.map((one) => one.element), new Set(lines.map((one) => String(one.index)))];
  const holder = holderOf([...lists, ...pinned, ...parts.slice(-1)]);
  // A row of a grid may be several elements.
  const copies = [...holder.querySelectorAll("[role=row][aria-rowindex],thead,tfoot:has(th a)")].filter(
    (one) =>
      one.matches("thead,tfoot:not(:has(button))") || indexes.has(one.getAttribute("aria-rowindex") ?? ""),
  );
  return {
    surroundings: surroundingsOf(holder, lists, [...parts, ...pinned, ...copies]),
    ...(selector ? {} : leftOutOf(lists, parts)),
    hidesColumns: rows.length > 0 && !rows[0].index && hidesColumns(rows[0].element),
  };
}
