// Works out which parts of the accessibility tree some changes have put out of date.

import { childrenOf, closest, lineage, parentOf } from "./dom.js";
import { isRedrawnOften } from "./redrawn.js";
import { flowsInline } from "./visibility.js";

/** @import {Changes} from "./pending_changes.js" */

/** The elements whose name or state is taken from one of `nodes`. @param {Set<Node>} nodes */
export function dependants(nodes) {
  const found = [];
  for (const node of nodes) {
    if (node instanceof HTMLLabelElement && node.control) found.push(node.control);
    const id = node instanceof Element && node.getAttribute("id");
    if (!id) continue;
    const root = /** @type {Document | ShadowRoot} */ (node.getRootNode());
    found.push(...root.querySelectorAll(`[aria-labelledby~="${CSS.escape(id)}"]`));
  }
  return found;
}

/** Counts no further than it must, since the element may hold the whole page. @param {Element} element @param {number} most */
function holdsAtMost(element, most) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) if (--most < 0) return false;
  return true;
}

/** @param {Element} element */
const isRowSized = (element) => holdsAtMost(element, 40);

/** @param {Node} node */
const isInline = (node) => node instanceof Element && flowsInline(getComputedStyle(node));

/** A tree may omit an inline element and keep its children. @param {Node} node @returns {Node[]} */
function withHoisted(node) {
  return isInline(node)
    ? [node, ...[...childrenOf(node)].filter((child) => !(child instanceof Comment)).flatMap(withHoisted)]
    : [node];
}

/**
 * The element that keeps the content of `node` in a part of the browser's own making, which cannot be
 * named.
 * @param {Node | null} node
 */
function builtInHolder(node) {
  const block = closest(node, "details") && lineage(node).find((element) => !isInline(element));
  return closest(node, "select") ?? (block?.localName === "details" ? block : null);
}

/** Asked for a node inside something hidden, Chromium would add it to the tree. @param {Node | null} node */
function isInTree(node) {
  const parent = node && parentOf(node);
  return (
    !parent ||
    parent.checkVisibility() ||
    lineage(parent).every((one) => getComputedStyle(one).display !== "none")
  );
}

/** The changes as the fewest subtrees, and every node above them. @param {Changes} changes */
export function damage(changes) {
  const live = (/** @type {Node} */ node) =>
    node.isConnected && !(node instanceof Comment) && !closest(node, "head,script,style");
  const outermost = (/** @type {Node} */ node) =>
    !lineage(parentOf(node)).some((above) => changes.changed.has(above));
  for (const holder of [...changes.touched, ...Array.from(changes.changed, parentOf)].map(builtInHolder)) {
    if (holder) changes.changed.add(holder);
  }
  const changed = [...changes.changed].filter((node) => live(node) && outermost(node));
  // A class can change the text that a style sheet puts before or after something.
  const stale = [...changes.restyled].filter(
    (element) => live(element) && outermost(element) && holdsAtMost(element, 4),
  );
  /** @type {Set<Node>} */
  const touched = new Set([...changes.touched].filter((node) => live(node) && outermost(node)));
  for (const node of [...changed, ...touched]) lineage(parentOf(node)).forEach((above) => touched.add(above));
  // Nothing further down can change a root element that holds only the body.
  const { documentElement, body } = document;
  const onlyBody =
    touched.has(body) && body.previousElementSibling === document.head && !body.nextElementSibling;
  if (onlyBody && !changes.touched.has(documentElement) && !changes.touched.has(body))
    touched.delete(documentElement);
  dependants(new Set([...touched, ...changed])).forEach((element) => touched.add(element));
  const rows = new Set(
    changed.map((node) => closest(node, "tr,li,[role=row]")).filter((row) => row && isRowSized(row)),
  );
  const size = changed.reduce(
    (sum, node) => sum + 1 + (node instanceof Element ? node.querySelectorAll("*").length : 0),
    0,
  );
  const redrawn = changed.some((node) => node instanceof Element && isRedrawnOften(node));
  return {
    redrawn,
    changed: changed.filter(isInTree).flatMap(withHoisted),
    stale: stale.filter(isInTree),
    touched: [...touched].filter(isInTree),
    rows: [...rows].filter(isInTree),
    size,
  };
}

/** What to read to know a node and its row. @param {{node: Node | null}} options */
export function surroundings({ node }) {
  const chain = node?.isConnected ? lineage(node) : [];
  const large = chain.findIndex((element) => !isRowSized(element));
  return { subtree: (large < 0 ? chain.at(-1) : chain[Math.max(large - 1, 0)]) ?? null, chain };
}
