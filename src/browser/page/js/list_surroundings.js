// The texts and controls around a list, in their order. `content/paging` reads from them how the list goes on.

import { GRID } from "./aria_grid.js";
import { childrenOf, closest, lineage, parentOf } from "./dom.js";
import { layout } from "./layout.js";
import { describeControl, groupOf, isControl } from "./pager_controls.js";
import { hidesContent } from "./shown.js";
import { anyOf, squeeze } from "./strings.js";
import { isShown } from "./visibility.js";
import { LOADING, SPINNER } from "./words.js";

/** @typedef {"adjacent" | "near" | "far"} Distance */
/** @typedef {{text: string, block: number, isHeading: boolean, element?: Element, control?: object}} Leaf */
/** @typedef {Leaf & {distance: Distance, isAfter: boolean}} Item */
/** What ends the list's own part of the page. @typedef {"row" | "table" | "list" | "margin"} Boundary */
/** @typedef {{skipped: Set<Element>, own: Set<Element>, backwards: boolean, blocks: number, visits: number, loading: Element[]}} Walk */

const MOST_ITEMS = 300;
const MOST_VISITS = 4000;
/** More text than this stands between the list and what belongs to something else. */
const PROSE_CHARS = 400;
/** A row of boxes with less text is one statement. */
const SHORT_LINE_CHARS = 30;
const HEADING = "h1,h2,h3,h4,h5,h6,[role=heading]";
const SECTION = "main,[role=main],article,section";
const DIALOG = "dialog,[role=dialog],[role=alertdialog]";
const SAYS_LOADING = new RegExp(`^${anyOf(LOADING)}.{0,20}$`, "iu");

/** @param {string} text */
export const saysLoading = (text) => SAYS_LOADING.test(text);

/** The controls that were last described. @type {(Element | undefined)[]} */
let controls = [];

/** @param {{place: number}} options */
export const controlAt = ({ place }) => controls[place] ?? null;

/** @param {Node} node */
export function placeOfControl(node) {
  const place = controls.findIndex((one) => one && (one.contains(node) || node.contains(one)));
  return place < 0 ? null : place;
}

/** A pager or a filter may be laid out as a table too. @param {Element} element */
const isOtherTable = (element) =>
  element.matches(`table,${GRID}`) &&
  element.querySelector("th,[role=columnheader]") !== null &&
  element.querySelector("td,[role=gridcell],[role=cell]") !== null;

/** The items of a pager are shorter. @param {Element} element */
const isOtherList = (element) =>
  element.matches("ul,ol,[role=list],[role=feed]") &&
  element.childElementCount > 1 &&
  [...element.children].slice(0, 3).every((item) => squeeze(item.textContent).length > 6);

/** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} isBefore */
const isMargin = (element, style, isBefore) =>
  style.position === "fixed" ||
  element.matches("aside,[role=complementary],[role=contentinfo],[role=banner]") ||
  (isBefore && element.matches("nav,[role=navigation]")) ||
  (element.matches("header,footer") && !closest(element, SECTION));

/** What a field says of the page, such as "2 / 7" for a list of page numbers. @param {Element} field */
function fieldText(field) {
  if (field instanceof HTMLInputElement)
    return /^(text|number)$/.test(field.type) && /^\d+$/.test(field.value) ? field.value : "";
  const numbers =
    field instanceof HTMLSelectElement ? [...field.options].map((one) => /\d+/.exec(one.label)?.[0]) : [];
  const isPages = numbers[0] === "1" && numbers[1] === "2" && field instanceof HTMLSelectElement;
  return isPages ? `${numbers[field.selectedIndex]} / ${numbers.at(-1)}` : "";
}

/**
 * @param {Node} node @param {Walk} walk @param {{block: number, isHeading: boolean, isRow?: boolean, isShort?: boolean}} around
 * @returns {Generator<Leaf | Boundary>}
 */
function* leavesOf(node, walk, { block, isHeading, isRow, isShort }) {
  if (node instanceof Text && /\S/.test(node.data))
    yield { text: node.data.replace(/\s+/g, " "), block, isHeading };
  if (!(node instanceof Element)) return;
  if (walk.skipped.has(node)) return yield "row";
  if (++walk.visits > MOST_VISITS) return;
  if (node.matches("select") && isShown(node) && fieldText(node))
    yield { text: fieldText(node), block: ++walk.blocks, isHeading };
  if (hidesContent(node) || node.matches(DIALOG)) return;
  if (isOtherTable(node) && !walk.own.has(node)) return yield "table";
  if (isOtherList(node)) yield "list";
  const style = getComputedStyle(node);
  if (style.visibility === "hidden") return;
  if (
    node.matches(`[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value]),${SPINNER}`)
  )
    walk.loading.push(node);
  if (isMargin(node, style, walk.backwards)) yield "margin";
  if (isControl(node, style)) {
    const control = describeControl(node, style);
    return yield { text: control.text, block, isHeading, element: node, control };
  }
  if (fieldText(node)) yield { text: fieldText(node), block, isHeading };
  const isInline = /^(inline|contents)/.test(style.display) || (isRow && !node.childElementCount) || isShort;
  const isFlexRow = /flex/.test(style.display) && !/column/.test(style.flexDirection);
  const inner = {
    block: isInline ? block : ++walk.blocks,
    isHeading: isHeading || node.matches(HEADING),
    isRow: isFlexRow,
    isShort: isShort || (isFlexRow && (node.textContent ?? "").trim().length < SHORT_LINE_CHARS),
  };
  const children = [...childrenOf(node)];
  for (const child of walk.backwards ? children.toReversed() : children) yield* leavesOf(child, walk, inner);
}

/** A sidebar. @param {Node} node @param {Element} part The list, or what holds it. */
function standsBeside(node, part) {
  if (!(node instanceof Element)) return false;
  const [one, list] = [layout.boxOf(node), layout.boxOf(part)];
  const isApart = one.left >= list.left + list.width - 2 || one.left + one.width <= list.left + 2;
  return isApart && one.height > 150 && list.width > 0;
}

/** Outwards from the list, to one side. @param {Element} root @param {Walk} walk @returns {Generator<Leaf | Boundary>} */
function* leavesBeyond(root, walk) {
  // In the list's own element, only what is beyond its rows.
  walk.visits = -Infinity;
  const inside = [...leavesOf(root, walk, { block: ++walk.blocks, isHeading: false })];
  const beyond = inside.lastIndexOf("row") + 1;
  if (!walk.backwards) yield* inside.slice(inside.indexOf("row") + 1, beyond).filter(isControlLeaf);
  if (beyond || !walk.backwards) yield* inside.slice(beyond);
  walk.visits = 0;
  for (const part of lineage(root)) {
    const parent = parentOf(part);
    if (!parent || part.matches(`body,${DIALOG}`)) return;
    if (part.matches("main,[role=main]")) yield "margin";
    const [siblings, block] = [[...childrenOf(parent)], ++walk.blocks];
    const at = siblings.indexOf(part);
    for (const sibling of walk.backwards ? siblings.slice(0, at).toReversed() : siblings.slice(at + 1))
      if (!standsBeside(sibling, part)) yield* leavesOf(sibling, walk, { block, isHeading: false });
  }
}

/** @param {Leaf | Boundary} leaf */
const isControlLeaf = (leaf) => typeof leaf !== "string" && Boolean(leaf.control);

/** @param {Element} root @param {Walk} walk @returns {{items: Item[], isLoading: boolean}} */
function sideOf(root, walk) {
  /** @type {Item[]} */
  const items = [];
  /** @type {Distance} */
  let distance = "adjacent";
  let [chars, isLoading, wasHeading] = [0, false, false];
  for (const leaf of leavesBeyond(root, walk)) {
    isLoading ||= distance !== "far" && walk.loading.some(isShown);
    // What follows a heading is the other list's.
    if (distance === "far" ? leaf === "table" || leaf === "list" : leaf === "table" && walk.backwards)
      return { items: items.filter((item) => item.distance !== "far"), isLoading };
    if ((leaf === "margin" || leaf === "table") && distance === "adjacent") distance = "near";
    if (typeof leaf === "string") continue;
    if (!leaf.control) chars += leaf.text.length;
    if (chars > PROSE_CHARS || (leaf.isHeading && !walk.backwards)) distance = "far";
    else if (wasHeading && !leaf.isHeading && distance === "adjacent") distance = "near";
    wasHeading = leaf.isHeading;
    isLoading ||= distance === "adjacent" && !leaf.isHeading && saysLoading(squeeze(leaf.text));
    items.push({ ...leaf, text: leaf.text.slice(0, 200), distance, isAfter: !walk.backwards });
    if (items.length >= MOST_ITEMS) break;
  }
  return { items, isLoading: isLoading || (distance !== "far" && walk.loading.some(isShown)) };
}

/** Whether something after the rows keeps moving, as a spinner does. @param {Element} root */
const isAnimated = (root) =>
  layout
    .drawn([parentOf(root) ?? root])
    .flatMap((around) => around.getAnimations({ subtree: true }))
    .some((animation) => animation.effect?.getComputedTiming().iterations === Infinity);

/** @param {Element} root What holds all of the list. @param {Element[]} lists Its tables. @param {Element[]} parts Its rows and its header. */
export function surroundingsOf(root, lists, parts) {
  const [skipped, own] = [
    new Set(parts),
    new Set([...lists, parts[0], ...parts.slice(-1)].flatMap((one) => lineage(one ?? null))),
  ];
  const [before, after] = [true, false].map((backwards) =>
    sideOf(root, { skipped, own, backwards, blocks: backwards ? 0 : 1e6, visits: 0, loading: [] }),
  );
  const items = [...before.items.toReversed(), ...after.items];
  controls = items.map((item) => item.element);
  const groups = controls.map((control) => control && groupOf(control));
  return {
    address: location.href,
    items: items.map((item, at) => ({ ...item, element: undefined, group: groups.indexOf(groups[at]) })),
    isLoading: before.isLoading || after.isLoading || closest(root, "[aria-busy=true]") !== null,
    isAnimated: isAnimated(root),
  };
}
