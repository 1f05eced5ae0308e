// Finds the tables, grids and runs of cards in a document, and lists the rows of one.

import { GRID } from "./aria_grid.js";
import { allRoots, closest, descendants, elementOf, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { LIST, areCards, groupsOf, kindOf } from "./list_groups.js";
import { textIn } from "./row_identity.js";
import { querySelector } from "./selector.js";
import { holderOf, pinnedParts } from "./split_table.js";
import { columnNames, linesOf, ownLines } from "./table_rows.js";
import { isRendered } from "./visibility.js";

/** @typedef {[name: string, text: string]} Field */
/**
 * `index` is 0 if the page gives none. `list` is the table or list that holds it.
 * @typedef {{element: Element, index: number, list: Element, line?: ReturnType<typeof linesOf>[0]}} Row
 */
/**
 * Cards have `kind`, and a selector's matches `selector`. With `isGrouped`, the like lists beside it belong to it.
 * @typedef {{root: Element, kind?: string, selector?: string, isGrouped?: boolean}} Collection
 */

const LEAST_CARDS = 3;
const MARGIN =
  "nav,aside,footer,header,[role=navigation],[role=complementary],[role=contentinfo],[role=banner],[role=doc-endnotes],[role=doc-bibliography],[role=doc-toc]";
const NO_CARD =
  "p,br,hr,h1,h2,h3,h4,h5,h6,script,style,option,tr,td,th,button,pre,code,svg *,[role=row],[role=gridcell]";
const INDEXES = ["aria-posinset", "data-index", "data-item-index", "data-row-index"];

/** @param {Element} parent */
const childrenIn = (parent) => [...parent.children, ...(parent.shadowRoot?.children ?? [])];

/** List items and articles are rows whatever their classes. @param {Element} card */
const cardKind = (card) => (card.matches("li,article,[role=listitem]") ? card.localName : kindOf(card));

/** A card that stands out may have one more class. @param {Element} card @param {string} kind */
const isOfKind = (card, kind) =>
  cardKind(card) === kind ||
  (!card.matches(NO_CARD) && [...card.classList].some((name) => `${card.localName}.${name}` === kind));

/** @param {Element} root @returns {Collection} */
const asTable = (root) => ({ root });

/** @param {ReturnType<typeof linesOf>} lines */
const shapeOf = (lines) =>
  [...columnNames(lines).values()].filter(Boolean).join() || String(lines[0]?.cells().size);

/** The same for the same collection on another page. @param {Collection} collection */
export function signatureOf({ root, kind, selector }) {
  if (selector) return selector;
  if (!kind) return `table ${shapeOf(linesOf(root)).split(",", 2).join()}`;
  const path = lineage(root).filter((one) => !one.matches("body,html"));
  // A second list may be built in the same way, such as one of recommendations.
  const alike = [...(root.parentElement?.children ?? [root])].filter((one) => kindOf(one) === kindOf(root));
  const place = root.classList.length ? alike.indexOf(root) : 0;
  return `cards ${path.slice(0, 3).map(kindOf).join(" ")} ${place} ${kind}`;
}

/** Whether the grid's rows are in tables that are only its parts. @param {Element} grid */
const hasRowsInTables = (grid) =>
  grid.querySelector("tr[role=row],table[role=presentation] tr,tr[aria-rowindex]") !== null &&
  !grid.querySelector(GRID) &&
  (grid.querySelectorAll("table").length < 3 ||
    grid.querySelector("tr[aria-rowindex],[role=gridcell]") !== null);

/** @param {Element} element */
const isTable = (element) =>
  element.localName === "table"
    ? !element.matches("[role=presentation],[role=none]") &&
      !(element.querySelector("table") && !element.querySelector(":scope>*>tr>th"))
    : element.matches(GRID) && (!element.querySelector("table tr") || hasRowsInTables(element));

/** @param {Element} element @param {number} leastCards @returns {Collection[]} */
function collectionsAt(element, leastCards) {
  if (isTable(element)) return [asTable(element)];
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const child of childrenIn(element))
    if (!child.matches(NO_CARD)) counts.set(cardKind(child), (counts.get(cardKind(child)) ?? 0) + 1);
  const least = element.matches("ul,ol,[role=list],[role=feed]") ? 1 : leastCards;
  return [...counts].filter(([, count]) => count >= least).map(([kind]) => ({ root: element, kind }));
}

/** @param {Element} card */
const hasTitleLink = (card) =>
  card.querySelector(":is(h1,h2,h3,h4,h5,h6) a[href],a[href] :is(h2,h3,h4,h5,h6)") !== null;

/** A featured card may be built otherwise, but has a linked title like the others. @param {Element} list @param {string} kind */
function cardsIn(list, kind) {
  const children = childrenIn(list);
  const own = children.filter((card) => isOfKind(card, kind));
  if (
    own.length === children.length ||
    own.length < children.length / 2 ||
    !own.slice(0, 3).every(hasTitleLink)
  )
    return own;
  const isFeatured = (/** @type {Element} */ one) =>
    hasTitleLink(one) && one.querySelectorAll("h1,h2,h3,h4").length < 2;
  return children.filter(
    (card) => isOfKind(card, kind) || (!card.matches(`${NO_CARD},${MARGIN}`) && isFeatured(card)),
  );
}

/** The tables or lists that it consists of. @param {Collection} collection */
export function listsOf({ root, kind, isGrouped }) {
  if (!isGrouped || (!kind && root.localName !== "table")) return [root];
  if (kind) {
    const isGroup = (/** @type {Element} */ list) => cardsIn(list, kind).length > 0;
    return root.matches(LIST) || areCards(cardsIn(root, kind).slice(0, 9)) ? groupsOf(root, isGroup) : [root];
  }
  const isAlike = (/** @type {Element} */ other) =>
    other.querySelector("td") !== null && shapeOf(ownLines(other)) === shapeOf(ownLines(root));
  const groups = groupsOf(root, isAlike);
  return groups.length > 1 && pinnedParts(root).length ? [root] : groups;
}

/** The numbers that a virtual list gives its items, if they count up by one. @param {Element[]} cards */
function indexesOf(cards) {
  for (const name of INDEXES) {
    const given = cards.map(
      (card) => parseInt(card.getAttribute(name) ?? "") + Number(name !== "aria-posinset"),
    );
    if (given.every((index, at) => index > 0 && index === (given[0] ?? 0) + at)) return given;
  }
  return [];
}

/** In the order in which they are drawn. @param {Collection} collection @returns {Row[]} */
export function rowsOf(collection) {
  const { root, kind, selector } = collection;
  const lists = listsOf(collection);
  if (!kind && !selector) {
    const rows = lists.flatMap((list) =>
      (lists.length > 1 ? ownLines(list) : linesOf(list))
        .filter((line) => !line.isHeader)
        .map((line) => ({ element: line.element, index: lists.length > 1 ? 0 : line.index, list, line })),
    );
    return rows[0]?.index ? rows.toSorted((one, other) => one.index - other.index) : inDrawnOrder(rows);
  }
  const all = selector
    ? (querySelector({ selector, most: Infinity })?.nodes ?? []).map((element) => ({ element, list: root }))
    : lists.flatMap((list) => cardsIn(list, kind ?? "").map((element) => ({ element, list })));
  const cards = inDrawnOrder(
    all.filter((card) => isRendered(card.element)).map((card) => ({ ...card, index: 0 })),
  );
  const indexes = indexesOf(cards.map((card) => card.element));
  return cards.map((card, at) => ({ ...card, index: indexes[at] ?? 0 }));
}

/** A list that reuses its elements places them in any order. @param {Row[]} rows */
function inDrawnOrder(rows) {
  if (!rows[0] || getComputedStyle(rows[0].element).position !== "absolute") return rows;
  const placed = rows.map((row) => ({ row, box: layout.boxOf(row.element) }));
  return placed.toSorted((a, b) => a.box.top - b.box.top || a.box.left - b.box.left).map(({ row }) => row);
}

/** Footnotes and references each link back to their place, and a table of contents links to places too. @param {Row[]} rows */
function isAboutThePage(rows) {
  const inward = rows.slice(0, 20).filter(({ element }) => {
    const id = element.querySelector("a[href^='#']")?.getAttribute("href")?.slice(1);
    const place = id && document.getElementById(id);
    return place && !element.contains(place);
  });
  return inward.length > 0.7 * Math.min(rows.length, 20);
}

/** How likely it is to be what the page is about. @param {Collection} collection */
function scoreOf(collection) {
  const { root, kind } = collection;
  if (!isRendered(root)) return 0;
  const rows = rowsOf(collection);
  const sizes = rows
    .slice(0, 200)
    .map((row) => Math.min(textIn(row.element).length, 400))
    .filter(Boolean);
  const lines = kind ? [] : linesOf(root);
  const hasHeader = lines[0]?.isHeader && lines.slice(0, 4).some((line) => line.cells().size > 1);
  // The copy of a table that holds only its pinned columns has fewer cells.
  const width = 1 + (rows[0]?.line?.cells().size ?? 0) / 1000;
  const weight =
    (kind ? 1 : hasHeader ? 8 : 3) *
    (closest(root, MARGIN) || (kind && isAboutThePage(rows)) ? 0.02 : 1) *
    (kind && rows.some((row) => row.element.matches("table") || row.element.querySelector(`table,${GRID}`))
      ? 0.05
      : 1);
  // A few long sections are the layout of a page, and each of many short rows counts. A table's rows may come later.
  const size = sizes.reduce((sum, size) => sum + Math.sqrt(size), 0) * Math.min(sizes.length, 10);
  return weight * width * (size || (hasHeader ? 1 : 0));
}

/** With `isGrouped`, each group of lists once. With a `signature`, only those that have it. @param {Element[]} elements */
function candidatesAmong(elements, isGrouped = true, signature = "") {
  // A last page may have a single card.
  const leastCards = signature ? 1 : LEAST_CARDS;
  const all = elements
    .filter((one) => one.childElementCount || one.shadowRoot)
    .flatMap((one) => collectionsAt(one, leastCards));
  const tables = new Set(all.filter((one) => !one.kind).map((one) => one.root));
  const grids = new Set([...tables].filter((one) => one.localName !== "table"));
  const isPart = (/** @type {Collection} */ { root, kind }) =>
    lineage(root).some((around) => (kind ? tables.has(around) : around !== root && grids.has(around)));
  const isWanted = (/** @type {Collection} */ one) =>
    !one.kind === signature.startsWith("table") && signatureOf(one) === signature;
  /** @type {Collection[]} */
  const found = [];
  const [grouped, groupCounts] = [new Set(), new Map()];
  for (const one of all.filter((one) => !isPart(one) && (!signature || isWanted(one)))) {
    if (grouped.has(one.root)) continue;
    const collection = { ...one, isGrouped };
    const lists = listsOf(collection);
    for (const list of lists.slice(1)) grouped.add(list);
    if (lists.length > 1) groupCounts.set(holderOf(lists), lists.length);
    found.push(collection);
  }
  // The groups themselves look like a run of cards.
  return found.filter(({ root, kind }) => !kind || groupCounts.get(root) !== cardsIn(root, kind).length);
}

/** `rival` is the next best that is no part of it, if that is a list of some weight too. @param {Collection[]} collections */
function bestOf(collections) {
  const [best, ...others] = collections
    .map((collection) => ({ collection, score: scoreOf(collection) }))
    .toSorted((one, other) => other.score - one.score);
  if (!best) return undefined;
  const { root } = best.collection;
  const parts = root.localName === "table" ? pinnedParts(root).map((part) => part.table) : [];
  const lists = listsOf(best.collection);
  const isApart = (/** @type {Element} */ other) =>
    !parts.includes(other) && !lists.some((one) => holds(one, other) || holds(other, one));
  const rival = others.find(
    (one) => one.score > Math.max(best.score / 5, 20) && isApart(one.collection.root),
  );
  return { ...best, rival: rival?.collection };
}

/** @param {Element} target */
const bestIn = (target) =>
  bestOf(
    candidatesAmong([target, ...descendants(target)]).map((one) => ({
      ...one,
      isGrouped: listsOf(one).every((list) => list !== target && holds(target, list)),
    })),
  );

/** Whether it has nothing to show for being the main one, which may be yet to come. @param {Collection} collection */
export const isMarginal = (collection) =>
  closest(collection.root, MARGIN) !== null || !rowsOf(collection).length;

/**
 * The collection that a selector matches the rows of, that a node is, holds or lies in, or that has this signature.
 * With none of these, the main one.
 * `field` is the CSS of a part that each row has.
 * @param {{node: Node | null, selector: string | null, signature: string | null, field?: string, isGrouped?: boolean}} wish
 * @returns {{collection: Collection, score: number, rival?: Collection} | undefined}
 */
export function findCollection({ node, selector, signature, field, isGrouped = true }) {
  if (selector) {
    const matches = (querySelector({ selector, most: Infinity })?.nodes ?? []).filter(isRendered);
    const [first] = matches;
    if (first && !signature && matches.every(isTable)) return bestOf(matches.map(asTable));
    const isHolder = first && matches.length === 1 && (!field || first.querySelectorAll(field).length > 1);
    const held = isHolder && !signature && bestIn(first);
    if (held) return held;
    const table = first?.matches("tr,[role=row]") ? closest(first, `table,${GRID}`) : null;
    const root = first && (table ?? first.parentElement);
    return root ? { collection: { root, selector }, score: 1 } : undefined;
  }
  const element = node && elementOf(node);
  if (!element) {
    const all = candidatesAmong(
      allRoots()
        .filter((root) => root.isConnected)
        .flatMap((root) => [...root.querySelectorAll("*")]),
      isGrouped,
      signature ?? "",
    );
    return bestOf(all);
  }
  const inside = bestIn(element);
  if (inside?.score) return inside;
  // A heading names what follows it.
  const next =
    element.matches("h1,h2,h3,h4,h5,h6,label,caption") && !closest(element, "li,article,table")
      ? element.nextElementSibling
      : null;
  const following = next && bestIn(next);
  const around = lineage(element).slice(1);
  const table = around.findLast((one) => one.localName !== "table" && isTable(one)) ?? around.find(isTable);
  const holdsIt = (/** @type {Collection} */ one) => rowsOf(one).some((row) => holds(row.element, element));
  const holder = table
    ? asTable(table)
    : around.flatMap((one) => collectionsAt(one, LEAST_CARDS)).find(holdsIt);
  return following || (holder && { collection: holder, score: 1 }) || inside;
}
