// The accessibility tree, computed here: for engines that have none to give, and for what one leaves out.

/** Nothing under these is a node of its own. */
const LEAF_ROLES = setOf("textbox searchbox date datetime clock color iframe canvas video audio");
const NEVER_SHOWN = "head,script,style,template,noscript,datalist,title,desc,defs";
const DESCRIBED = "[aria-label],[aria-labelledby],[aria-busy]";

/** @typedef {[id: unknown, role: string, name: string, children: unknown[], value?: string, level?: number, states?: number, options?: string[]]} TreeNode */

/** Elements that the browser says listen for a click. @type {WeakSet<Element>} */
const listening = new WeakSet();

/** Gives the nodes back, so that the caller learns this tree's ids for them. @param {{nodes: (Node | null)[]}} options */
function noteListeners({ nodes }) {
  for (const node of nodes) if (node instanceof Element) listening.add(node);
  return nodes;
}

/** Everything outside a modal dialog is inert. */
const topModal = () => [...roots].flatMap((root) => [...root.querySelectorAll("dialog[open]")]).findLast(isModal) ?? null;

/** @param {Element} element @param {Element | null} modal */
const isLeftOut = (element, modal) =>
  element.getAttribute("aria-hidden") === "true" ||
  element.matches(NEVER_SHOWN) ||
  (element.hasAttribute("inert") && !(modal && holds(element, modal))) ||
  !(isRendered(element) || (element.matches("option,optgroup") && !element.hasAttribute("hidden")));

/** Whether an element only styles a stretch of text. @param {Element} element @param {CSSStyleDeclaration} style */
const isTransparent = (element, style) =>
  /^(inline|contents)$/.test(style.display) &&
  !known.get(element)?.mark &&
  !listening.has(element) &&
  !element.matches(`${DESCRIBED},br`) &&
  !roleOf(element);

/**
 * The nodes that stand directly under an element, each with the style that its text is drawn in.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Element | null} modal
 * @param {[Node, CSSStyleDeclaration][]} found
 */
function treeChildren(element, style, modal, found = []) {
  const aboveModal = modal !== null && element !== modal && holds(element, modal);
  const showsText = style.visibility !== "hidden" && !aboveModal && !element.matches("details:not([open]),select");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (showsText && (/\S/.test(child.data) || found.length)) found.push([child, style]);
    } else if (child instanceof Element && !isLeftOut(child, modal) && (!aboveModal || holds(child, modal))) {
      const inner = getComputedStyle(child);
      if (isTransparent(child, inner)) treeChildren(child, inner, modal, found);
      else found.push([child, inner]);
    }
  }
  return found;
}

/** @param {Node} node @param {CSSStyleDeclaration} style @param {Element | null} modal @returns {[TreeNode, [Node, CSSStyleDeclaration][]]} */
function treeNode(node, style, modal) {
  if (node instanceof Text) return [[encode(node), "text", drawnText(node, style), []], []];
  if (!(node instanceof Element)) {
    const top = document.documentElement;
    return [[encode(node), "document", "", top ? [encode(top)] : []], top ? [[top, getComputedStyle(top)]] : []];
  }
  if (node.localName === "br") return [[encode(node), "text", "\n", []], []];
  const present = style.visibility !== "hidden" && !(modal && node !== modal && holds(node, modal));
  const role = present ? roleOf(node) : "";
  const dropDown = node instanceof HTMLSelectElement && role === "combobox";
  const children = LEAF_ROLES.has(role) || dropDown ? [] : treeChildren(node, style, modal);
  const ids = children.map(([child]) => encode(child));
  const plain = !present || (!node.hasAttributes() && !NAMED_BY_CONTENT.has(role) && !node.matches(`${CONTROL},fieldset,table,figure,progress,svg`));
  if (plain || (!role && !node.matches(DESCRIBED))) return [[encode(node), role, "", ids], children];
  const level = role === "heading" ? Number(node.getAttribute("aria-level")) || Number(node.localName[1]) || 2 : 0;
  const options = dropDown ? [...node.options].map((option) => squeeze(option.label)) : [];
  return [[encode(node), role, nameOf(node, role), ids, valueOf(node, role), Math.min(level, 99), statesOf(node, role), options], children];
}

/** @param {{nodes: (Node | null)[], depth: number}} options `depth` is how many levels below `nodes` to read too. */
function readTree({ nodes, depth }) {
  const modal = topModal();
  /** @type {[Node, CSSStyleDeclaration, number][]} */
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
