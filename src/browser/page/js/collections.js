// Finds the tables, grids and runs of cards in a document, and lists the rows of one.

import { GRID } from "./aria_grid.js";
import { allRoots, closest, descendants, elementOf, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { querySelector } from "./selector.js";
import { squeeze } from "./strings.js";
import { columnNames, linesOf } from "./table_rows.js";
import { isRendered } from "./visibility.js";

/** @typedef {[name: string, text: string]} Field */
/** @typedef {{element: Element, index: number, line?: ReturnType<typeof linesOf>[0]}} Row `index` is 0 if the page gives none. */
/**
 * `signature` is the same for the same collection on another page. Cards have `kind`, and a selector's matches `selector`.
 * @typedef {{root: Element, signature: string, kind?: string, selector?: string}} Collection
 */

const LEAST_CARDS = 3;
const MARGIN =
  "nav,aside,footer,header,[role=navigation],[role=complementary],[role=contentinfo],[role=banner]";
const NO_CARD =
  "p,br,hr,h1,h2,h3,h4,h5,h6,script,style,option,tr,td,th,button,pre,code,svg *,[role=row],[role=gridcell]";
const INDEXES = ["aria-posinset", "data-index", "data-item-index", "data-row-index"];

/** @param {Element} element */
const kindOf = (element) =>
  `${element.localName}.${element.classList[0]?.replace(/\d+|odd|even/g, "") ?? ""}`;

/** @param {Element} element */
const sizeOf = (element) => squeeze(element.textContent || element.shadowRoot?.textContent).length;

/** @param {Element} parent */
const childrenIn = (parent) => [...parent.children, ...(parent.shadowRoot?.children ?? [])];

/** List items and articles are rows whatever their classes. @param {Element} card */
const cardKind = (card) => (card.matches("li,article,[role=listitem]") ? card.localName : kindOf(card));

/** @param {Element} root @returns {Collection} */
const asTable = (root) => ({
  root,
  signature: `table ${[...columnNames(root, linesOf(root)).values()].slice(0, 2).join()}`,
});

/** @param {Element} root @param {string} kind @returns {Collection} */
const asCards = (root, kind) => ({ root, kind, signature: `cards ${kindOf(root)} ${kind}` });

/** @param {Element} element */
const isTable = (element) =>
  element.localName === "table"
    ? !element.matches("[role=presentation],[role=none]") &&
      !(element.querySelector("table") && !element.querySelector(":scope>*>tr>th"))
    : element.matches(GRID) && !element.querySelector("table tr");

/** @param {Element} element @param {number} leastCards @returns {Collection[]} */
function collectionsAt(element, leastCards) {
  if (isTable(element)) return [asTable(element)];
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const child of childrenIn(element))
    if (!child.matches(NO_CARD)) counts.set(cardKind(child), (counts.get(cardKind(child)) ?? 0) + 1);
  const least = element.matches("ul,ol,[role=list],[role=feed]") ? 1 : leastCards;
  return [...counts].filter(([, count]) => count >= least).map(([kind]) => asCards(element, kind));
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
export function rowsOf({ root, kind, selector }) {
  if (!kind && !selector) {
    const lines = linesOf(root).filter((line) => !line.isHeader);
    const rows = lines.map((line) => ({ element: line.element, index: line.index, line }));
    return rows[0]?.index ? rows.toSorted((one, other) => one.index - other.index) : inDrawnOrder(rows);
  }
  const all = selector
    ? (querySelector({ selector, most: Infinity })?.nodes ?? [])
    : childrenIn(root).filter((card) => cardKind(card) === kind);
  const cards = inDrawnOrder(all.filter(isRendered).map((element) => ({ element, index: 0 })));
  const indexes = indexesOf(cards.map((card) => card.element));
  return cards.map((card, at) => ({ ...card, index: indexes[at] ?? 0 }));
}

/** A list that reuses its elements places them in any order. @param {Row[]} rows */
function inDrawnOrder(rows) {
  if (!rows[0] || getComputedStyle(rows[0].element).position !== "absolute") return rows;
  const placed = rows.map((row) => ({ row, box: layout.boxOf(row.element) }));
  return placed.toSorted((a, b) => a.box.top - b.box.top || a.box.left - b.box.left).map(({ row }) => row);
}

/** How likely it is to be what the page is about. @param {Collection} collection */
function scoreOf(collection) {
  const { root, kind } = collection;
  const rows = isRendered(root) ? rowsOf(collection) : [];
  const sizes = rows
    .slice(0, 200)
    .map((row) => Math.min(sizeOf(row.element), 400))
    .filter(Boolean);
  // A few long sections are the layout of a page, and each of many short rows counts.
  const weight =
    (kind ? 1 : 3) *
    (closest(root, MARGIN) ? 0.02 : 1) *
    (kind && rows.some((row) => row.element.querySelector(`table,${GRID}`)) ? 0.05 : 1);
  return weight * sizes.reduce((sum, size) => sum + Math.sqrt(size), 0) * Math.min(sizes.length, 10);
}

/** @param {Element[]} elements */
function candidatesAmong(elements, leastCards = LEAST_CARDS) {
  const all = elements
    .filter((one) => one.childElementCount || one.shadowRoot)
    .flatMap((one) => collectionsAt(one, leastCards));
  const tables = all.filter((one) => !one.kind);
  return all.filter((one) => !one.kind || !tables.some((table) => holds(table.root, one.root)));
}

/** @param {Collection[]} collections */
const bestOf = (collections) =>
  collections
    .map((collection) => ({ collection, score: scoreOf(collection) }))
    .toSorted((one, other) => other.score - one.score)[0];

/**
 * The collection that a selector matches the rows of, that a node is, holds or lies in, or that has this signature.
 * With none of these, the main one.
 * `field` is the CSS of a part that each row has.
 * @param {{node: Node | null, selector: string | null, signature: string | null, field?: string}} wish
 * @returns {{collection: Collection, score: number} | undefined}
 */
export function findCollection({ node, selector, signature, field }) {
  if (selector) {
    const matches = (querySelector({ selector, most: Infinity })?.nodes ?? []).filter(isRendered);
    const [first] = matches;
    if (first && !signature && matches.every(isTable)) return bestOf(matches.map(asTable));
    const isHolder = first && matches.length === 1 && (!field || first.querySelectorAll(field).length > 1);
    const held = isHolder && !signature && bestOf(candidatesAmong([first, ...descendants(first)]));
    if (held) return held;
    const table = first?.matches("tr,[role=row]") ? closest(first, `table,${GRID}`) : null;
    const root = first && (table ?? first.parentElement);
    return root ? { collection: { root, selector, signature: selector }, score: 1 } : undefined;
  }
  const element = node && elementOf(node);
  if (!element) {
    const all = candidatesAmong(
      allRoots()
        .filter((root) => root.isConnected)
        .flatMap((root) => [...root.querySelectorAll("*")]),
      // A last page may have a single card.
      signature ? 1 : LEAST_CARDS,
    );
    return bestOf(signature ? all.filter((one) => one.signature === signature) : all);
  }
  const inside = bestOf(candidatesAmong([element, ...descendants(element)]));
  if (inside?.score) return inside;
  // A heading names what follows it.
  const next =
    element.matches("h1,h2,h3,h4,h5,h6,label,caption") && !closest(element, "li,article,table")
      ? element.nextElementSibling
      : null;
  const following = next && bestOf(candidatesAmong([next, ...descendants(next)]));
  const around = lineage(element).slice(1);
  const table = around.find(isTable);
  const holdsIt = (/** @type {Collection} */ one) => rowsOf(one).some((row) => holds(row.element, element));
  const holder = table
    ? asTable(table)
    : around.flatMap((one) => collectionsAt(one, LEAST_CARDS)).find(holdsIt);
  return following || (holder && { collection: holder, score: 1 }) || inside;
}
