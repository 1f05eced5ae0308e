// The accessibility tree, computed here: for engines that have none to give, and for what one leaves out.

import { CONTROL } from "./controls.js";
import { childrenOf, elementOf, holds } from "./dom.js";
import { isMarked } from "./known_elements.js";
import { layout } from "./layout.js";
import { listensForClicks } from "./listeners.js";
import { isLongText } from "./long_text.js";
import { topModal } from "./modal.js";
import { isNamedByContent, nameOf } from "./names.js";
import { encode, numberOf, usesHandles } from "./node_ids.js";
import { drawnText } from "./rendered_text.js";
import { roleOf } from "./roles.js";
import { shownValue, statesOf } from "./states.js";
import { setOf, squeeze } from "./strings.js";
import { flowsInline, isRendered } from "./visibility.js";

/** Nothing under these is a node of its own. */
const LEAF_ROLES = setOf("textbox searchbox date datetime clock color iframe canvas video audio");
const NEVER_SHOWN = "head,script,style,template,noscript,datalist,title,desc,defs";
const DESCRIBED = "[aria-label],[aria-labelledby],[aria-busy]";

/**
 * @typedef {[id: unknown, role: string, name: string, children: unknown[], value?: string, level?: number,
 *   states?: number, options?: string[]]} TreeNode
 */

/**
 * Text that a style sheet writes. It has no node, so its id is negative.
 * @typedef {{id: unknown, text: string}} Generated
 */
/**
 * A child, with the style that its text is drawn in.
 * @typedef {[Node | Generated, CSSStyleDeclaration]} Child
 */

/** Below any negative id of an engine's own. */
const LONG_TEXT_IDS = -1e12;

/** The handle of a text brings all of the text along a second time. @param {Node} node */
export const idOf = (node) =>
  usesHandles() && isLongText(node) ? { $node: LONG_TEXT_IDS - numberOf(node) } : encode(node);

/** @param {Element} element @param {Element | null} modal */
const isLeftOut = (element, modal) =>
  element.getAttribute("aria-hidden") === "true" ||
  element.matches(NEVER_SHOWN) ||
  (element.hasAttribute("inert") && !(modal && holds(element, modal))) ||
  !(isRendered(element) || (element.matches("option,optgroup") && !element.hasAttribute("hidden")));

/**
 * Whether an element only styles a stretch of text.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
const isTransparent = (element, style) =>
  flowsInline(style) &&
  !isMarked(element) &&
  !listensForClicks(element) &&
  !element.matches(`${DESCRIBED},br`) &&
  !roleOf(element);

/**
 * @param {Element} element
 * @param {"::before" | "::after"} which
 * @param {CSSStyleDeclaration} style
 * @returns {Child[]}
 */
function generatedChild(element, which, style) {
  // An engine's own ids cannot name it.
  const text = usesHandles() ? "" : layout.generatedText(element, which);
  return text.trim()
    ? [[{ id: { $node: -2 * numberOf(element) - Number(which === "::after") }, text }, style]]
    : [];
}

/**
 * The nodes that stand directly under an element.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Element | null} modal
 * @param {Child[]} found
 */
function treeChildren(element, style, modal, found = []) {
  const aboveModal = modal !== null && element !== modal && holds(element, modal);
  const showsText =
    style.visibility !== "hidden" && !aboveModal && !element.matches("details:not([open]),select");
  if (showsText) found.push(...generatedChild(element, "::before", style));
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (showsText && (/\S/.test(child.data) || found.length)) found.push([child, style]);
    } else if (child instanceof Element && !isLeftOut(child, modal) && (!aboveModal || holds(child, modal))) {
      const inner = getComputedStyle(child);
      if (isTransparent(child, inner)) treeChildren(child, inner, modal, found);
      else found.push([child, inner]);
    }
  }
  if (showsText) found.push(...generatedChild(element, "::after", style));
  return found;
}

/**
 * @param {Child[0]} node
 * @param {CSSStyleDeclaration} style
 * @param {Element | null} modal
 * @returns {[TreeNode, Child[]]}
 */
function treeNode(node, style, modal) {
  if (!(node instanceof Node)) return [[node.id, "text", node.text, []], []];
  if (node instanceof Text) return [[idOf(node), "text", drawnText(node, style), []], []];
  if (!(node instanceof Element)) {
    const top = document.documentElement;
    return [
      [encode(node), "document", "", top ? [encode(top)] : []],
      top ? [[top, getComputedStyle(top)]] : [],
    ];
  }
  if (node.localName === "br") return [[encode(node), "text", "\n", []], []];
  const present = style.visibility !== "hidden" && !(modal && node !== modal && holds(node, modal));
  const role = present ? roleOf(node) : "";
  const dropDown = node instanceof HTMLSelectElement && role === "combobox";
  const children = LEAF_ROLES.has(role) || dropDown ? [] : treeChildren(node, style, modal);
  const ids = children.map(([child]) => (child instanceof Node ? idOf(child) : child.id));
  const plain =
    !present ||
    (!node.hasAttributes() &&
      !isNamedByContent(role) &&
      !node.matches(`${CONTROL},fieldset,table,figure,progress,svg`));
  if (plain || (!role && !node.matches(DESCRIBED))) return [[encode(node), role, "", ids], children];
  const level =
    role === "heading" ? Number(node.getAttribute("aria-level")) || Number(node.localName[1]) || 2 : 0;
  const options = dropDown ? [...node.options].map((option) => squeeze(option.label)) : [];
  return [
    [
      encode(node),
      role,
      nameOf(node, role),
      ids,
      shownValue(node, role),
      Math.min(level, 99),
      statesOf(node, role),
      options,
    ],
    children,
  ];
}

/**
 * @param {{nodes: (Node | null)[], depth: number}} options `depth` is how many levels below `nodes` to read
 *   too.
 */
export function readTree({ nodes, depth }) {
  const modal = topModal();
  /** @type {[...Child, number][]} */
  const todo = [];
  for (const node of nodes) {
    const element = node === document ? document.documentElement : node?.isConnected ? elementOf(node) : null;
    if (node && element) todo.push([node, getComputedStyle(element), 0]);
  }
  const found = [];
  for (let next = todo.pop(); next; next = todo.pop()) {
    const [node, style, level] = next;
    const [described, children] = treeNode(node, style, modal);
    found.push(described);
    if (level < depth) for (const [child, inner] of children) todo.push([child, inner, level + 1]);
  }
  return found;
}
