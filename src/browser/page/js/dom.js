// The composed tree, as it is rendered: through shadow roots and slots.

/** Closed shadow roots that the browser has handed over. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** The document and every shadow root that has been seen in it. @type {Set<Document | ShadowRoot>} */
const roots = new Set([document]);

export const allRoots = () => [...roots];

/** @param {ShadowRoot} root */
export const isKnownRoot = (root) => roots.has(root);

/** @param {Document | ShadowRoot} root */
export function addRoot(root) {
  roots.add(root);
}

export function forgetDetachedRoots() {
  for (const root of roots) if (!root.isConnected) roots.delete(root);
}

/** @param {Element} element */
export const hasClosedRoot = (element) => closedRoots.has(element);

/** @param {Element} element */
export const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element) ?? null;

/** True if any of them is new. @param {{shadows: (ShadowRoot | null)[]}} options */
export function adoptRoots({ shadows }) {
  const unknown = shadows.filter((shadow) => shadow !== null).filter((shadow) => !shadowOf(shadow.host));
  for (const shadow of unknown) closedRoots.set(shadow.host, shadow);
  return unknown.length > 0;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** @param {Node} node @returns {Iterable<Node>} */
export function childrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return ((node instanceof Element && shadowOf(node)) || node).childNodes;
}

/**
 * Lightpanda hands a callback the page's own objects, which are not the ones that this world knows.
 * @param {EventTarget | null | undefined} target @returns {Node | null}
 */
export function ownNode(target) {
  if (target instanceof Node) return target;
  return target && "nodeType" in target ? document.createTreeWalker(/** @type {Node} */ (target)).root : null;
}

/** @param {Event} event */
export const originOf = (event) => ownNode(event.composedPath()[0]);

/** The element itself, or the one that holds a text. @param {Node} node */
export const elementOf = (node) => (node instanceof Element ? node : parentOf(node));

/** The node's element and all those around it, innermost first. @param {Node | null} node */
export function lineage(node) {
  const found = [];
  for (let element = node && elementOf(node); element; element = parentOf(element)) found.push(element);
  return found;
}

/** @param {Node | null} node @param {string} selector */
export const closest = (node, selector) => lineage(node).find((element) => element.matches(selector)) ?? null;

/** @param {Element} outer @param {Node | null} inner */
export const holds = (outer, inner) => lineage(inner).includes(outer);

/**
 * Every element under `root`, shadow roots included.
 * @param {ParentNode} root
 * @returns {Generator<Element>}
 */
export function* descendants(root) {
  const own = root instanceof Element && shadowOf(root);
  if (own) yield* descendants(own);
  for (const element of root.querySelectorAll("*")) {
    yield element;
    const shadow = shadowOf(element);
    if (shadow) yield* descendants(shadow);
  }
}

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || holds(inner, element)) return element;
    element = inner;
  }
}

export function focused() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/**
 * Where the ids that an element refers to are looked up. One that was taken out of the page refers to nothing.
 * @param {Element} element
 */
export const rootOf = (element) =>
  element.isConnected
    ? /** @type {Document | ShadowRoot} */ (element.getRootNode())
    : document.createDocumentFragment();
