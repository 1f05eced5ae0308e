// Where a drag ends, and where its item stands in the list afterwards.

import { middleOf, visiblePart } from "./clipping.js";
import { closest, elementAt, elementOf, holds, lineage, parentOf } from "./dom.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

/** How far into an item a drop before or after it goes. */
const EDGE = 0.2;

const LIST = "ul,ol,tbody,[role=list],[role=listbox],[role=rowgroup],[role=tablist]";

/** An item, known also by its words since the page may draw it anew. @typedef {{element: Element, words: string}} Item */
/** `lists` are the elements around the destination. @type {{source: Item, destination: Item, lists: Element[], index: number, home: [Node | null, Node | null]} | null} */
let order = null;

/** Whether the browser itself drags the source, which it does at the first move. */
export const isDraggedNatively = () => closest(order?.source.element ?? null, "[draggable=true]") !== null;

/** Without a leading number, since a list may number its items by their places. @param {Element} element */
function wordsOf(element) {
  const words = squeeze(element.textContent);
  return words.replace(/^\d+\W+(?=\p{L})/u, "");
}

/** A row is named by the words in it, but is dragged as a whole. @param {Element} element @param {Element} other */
function itemOf(element, other) {
  const chain = lineage(element);
  const beside = chain.find((one) => !holds(one, other) && holds(parentOf(one) ?? one, other));
  const row = closest(
    element,
    "li,tr,[draggable=true],[role=row],[role=listitem],[role=option],[role=treeitem],[role=tab]",
  );
  const isCard = (/** @type {Element} */ one) =>
    [one.previousElementSibling, one.nextElementSibling].some(
      (next) =>
        next?.localName === one.localName &&
        next.classList[0] === one.classList[0] &&
        next.childElementCount === one.childElementCount,
    );
  const own = row && !holds(row, other) ? row : chain.find((one) => !holds(one, other) && isCard(one));
  const fillsParent = (/** @type {Element} */ one) =>
    parentOf(one)?.childElementCount === 1 && one !== beside && !parentOf(one)?.matches(LIST);
  // Items of one list are siblings, however each is wrapped.
  const wrapped = lineage(own ?? element).find((one) => !fillsParent(one));
  return wrapped === beside && beside ? beside : (own ?? wrapped ?? element);
}

/** The items of a list as they are drawn, without a copy that follows the pointer. @param {Element} list */
function itemsOf(list) {
  const all = [...list.children].filter((one) => isShown(one) && one.getBoundingClientRect().height > 4);
  const isLifted = (/** @type {Element} */ one) => getComputedStyle(one).position === "fixed";
  const items = all.filter((one) => !isLifted(one));
  // A list that places its items itself may keep them in any order.
  if (!items.every((one) => getComputedStyle(one).position === "absolute")) return items;
  const boxes = new Map(items.map((one) => [one, one.getBoundingClientRect()]));
  const gap = (/** @type {Element} */ a, /** @type {Element} */ b, /** @type {"top" | "left"} */ side) =>
    Math.round(((boxes.get(a)?.[side] ?? 0) - (boxes.get(b)?.[side] ?? 0)) / 4);
  return items.toSorted((a, b) => gap(a, b, "top") || gap(a, b, "left"));
}

/** Where the source and the destination now stand in the destination's list. */
function places() {
  if (!order) return null;
  const { source, destination, lists } = order;
  const reads = (/** @type {Element} */ one, /** @type {Item} */ item) =>
    one.isConnected && wordsOf(one) === item.words;
  const kept = lists.find((one) => one.isConnected);
  const target = reads(destination.element, destination)
    ? destination.element
    : [...(kept?.querySelectorAll(destination.element.localName) ?? [])].find(
        (one) =>
          reads(one, destination) &&
          one.childElementCount === destination.element.childElementCount &&
          (parentOf(one)?.childElementCount ?? 0) > 1,
      );
  const list = target && parentOf(target);
  if (!target || !list) return null;
  const items = itemsOf(list);
  const to = items.indexOf(target);
  const lookalikes = items.filter((one) => one !== target && source.words && reads(one, source));
  const nearest = lookalikes.toSorted(
    (a, b) => Math.abs(items.indexOf(a) - to) - Math.abs(items.indexOf(b) - to),
  )[0];
  const own =
    items.includes(source.element) && (reads(source.element, source) || !nearest) ? source.element : nearest;
  return { items, from: own ? items.indexOf(own) : -1, to };
}

/**
 * Begins to follow two items, and gives their order.
 * @param {{from: Node | null, to: Node | null}} options
 */
export function followOrder({ from, to }) {
  // A source in another document has no place here.
  const [one, other] = [(from && elementOf(from)) ?? document.createElement("div"), to && elementOf(to)];
  order = null;
  if (!other) return null;
  const item = (/** @type {Element} */ element) => ({ element, words: wordsOf(element) });
  const [source, destination] = [item(itemOf(one, other)), item(itemOf(other, one))];
  order = {
    source,
    destination,
    lists: lineage(destination.element).slice(1),
    index: -1,
    home: [source.element.parentNode, source.element.previousElementSibling],
  };
  const found = places();
  // An item of another list is not yet in this one, whatever its words.
  order.index = found?.items.indexOf(source.element) ?? -1;
  return found && { offset: order.index < 0 ? null : order.index - found.to, moved: false, neighbour: "" };
}

/** `offset` is how many places the source stands after the destination. Null if the destination has gone. */
export function readOrder() {
  const found = places();
  if (!found || !order) return null;
  const { items, from, to } = found;
  const neighbour = squeeze(items[from - 1]?.textContent).slice(0, 80);
  const { isConnected, parentNode, previousElementSibling } = order.source.element;
  const astray =
    from < 0 && isConnected && (parentNode !== order.home[0] || previousElementSibling !== order.home[1]);
  return {
    astray,
    offset: from < 0 ? null : from - to,
    item: items[from],
    moved: from !== order.index,
    neighbour,
  };
}

/** A point near the start or the end of an item. @param {Element[]} items @param {number} index @param {boolean} atEnd @param {number | null} x */
function edgeOf(items, index, atEnd, x) {
  const [item, next] = [items[index], items[index + 1] ?? items[index - 1]];
  if (!item) return null;
  item.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const [box, beside] = [item.getBoundingClientRect(), next?.getBoundingClientRect()];
  const share = atEnd ? 1 - EDGE : EDGE;
  const first = items[0]?.getBoundingClientRect();
  const second = items[1]?.getBoundingClientRect() ?? beside;
  const sideways = first && second && Math.abs(second.left - first.left) > Math.abs(second.top - first.top);
  // A list that can be nested takes a move to the side for a change of level.
  const straight = x !== null && x > box.left && x < box.right ? { x } : {};
  if (!sideways)
    return { ...middleOf(visiblePart(box, item) ?? box), ...straight, y: box.top + box.height * share };
  return { ...middleOf(box), x: box.left + box.width * (second.left < first.left ? 1 - share : share) };
}

/**
 * Where to let go before or after the destination. Within one list that is on the last item to be passed,
 * which is right whether the list goes by the pointer's half of an item or gives the source that item's place.
 * @param {{after: boolean, shift: number, x: number | null}} options `shift` aims so many items further on, and `x` is
 *   where the item was grabbed.
 */
export function slotPoint({ after, shift, x }) {
  const found = places();
  if (!found) return null;
  const { items, from, to } = found;
  const gap = Math.min(Math.max(to + Number(after) + shift, 0), items.length);
  if (from < 0)
    return edgeOf(items, after ? Math.max(gap - 1, 0) : Math.min(gap, items.length - 1), after, x);
  return from < gap ? edgeOf(items, gap - 1, true, x) : edgeOf(items, gap, false, x);
}

/** Where to let go on a destination: in the part of it that is in view. @param {{node: Node | null}} options */
export function dropPoint({ node }) {
  const element = node && elementOf(node);
  if (!element?.isConnected) return null;
  const box = element.getBoundingClientRect();
  const seen = visiblePart(box, element);
  // Scrolling an area that is larger than its view would only move it about.
  if (!seen || seen.height < Math.min(box.height, 40) - 1 || seen.width < Math.min(box.width, 40) - 1) {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  }
  const part = visiblePart(element.getBoundingClientRect(), element) ?? element.getBoundingClientRect();
  const points = [0.5, 0.25, 0.75].flatMap((down) =>
    [0.5, 0.25, 0.75].map((across) => ({
      x: part.left + part.width * across,
      y: part.top + part.height * down,
    })),
  );
  return points.find(({ x, y }) => holds(element, elementAt(x, y))) ?? middleOf(part);
}

/** A drag that the page ignored has selected text, and the next would take that along. */
export function clearSelection() {
  getSelection()?.removeAllRanges();
}
