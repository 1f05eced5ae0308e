// The composed tree, as it is rendered. These files share one scope in an isolated world.

const CONTROL_ROLES = [
  "button", "link", "checkbox", "radio", "switch", "tab", "option", "menuitem", "menuitemcheckbox",
  "menuitemradio", "treeitem", "textbox", "searchbox", "combobox", "slider", "spinbutton",
];
const CONTROL = ["a[href],button,input,select,textarea,summary,option", ...CONTROL_ROLES.map((role) => `[role=${role}]`)].join();

/** Closed shadow roots that the browser has handed over. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** The document and every shadow root that has been seen in it. @type {Set<Document | ShadowRoot>} */
const roots = new Set();

/** @param {Element} element */
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element) ?? null;

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** @param {Node} node @returns {Iterable<Node>} */
function childrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return ((node instanceof Element && shadowOf(node)) || node).childNodes;
}

/**
 * Lightpanda hands a callback the page's own objects, which are not the ones that this world knows.
 * @param {EventTarget | null | undefined} target @returns {Node | null}
 */
function ownNode(target) {
  if (target instanceof Node) return target;
  return target && "nodeType" in target ? document.createTreeWalker(/** @type {Node} */ (target)).root : null;
}

/** @param {Event} event */
const originOf = (event) => ownNode(event.composedPath()[0]);

/** The element itself, or the one that holds a text. @param {Node} node */
const elementOf = (node) => (node instanceof Element ? node : parentOf(node));

/** The node's element and all those around it, innermost first. @param {Node | null} node */
function lineage(node) {
  const found = [];
  for (let element = node && elementOf(node); element; element = parentOf(element)) found.push(element);
  return found;
}

/** @param {Node | null} node @param {string} selector */
const closest = (node, selector) => lineage(node).find((element) => element.matches(selector)) ?? null;

/** @param {Element} outer @param {Node | null} inner */
const holds = (outer, inner) => lineage(inner).includes(outer);

/** Every element under `root`, shadow roots included. @param {ParentNode} root @returns {Generator<Element>} */
function* descendants(root) {
  const own = root instanceof Element && shadowOf(root);
  if (own) yield* descendants(own);
  for (const element of root.querySelectorAll("*")) {
    yield element;
    const shadow = shadowOf(element);
    if (shadow) yield* descendants(shadow);
  }
}

/** @param {Element} element */
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

/** Whether anything inside it can be shown. @param {Element} element */
const isRendered = (element) => element.checkVisibility() || getComputedStyle(element).display === "contents";

/** Whether a person could see it and point at it. @param {Element} element */
function isPlain(element) {
  const box = element.getBoundingClientRect();
  return box.width > 2 && box.height > 2 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/** @param {Node} node */
const isDisabled = (node) =>
  Boolean(closest(node, `${CONTROL},label`)?.matches(":disabled") || closest(node, "[aria-disabled=true]"));

/** A label stands for its control. @param {Node} node */
function controlOf(node) {
  const found = closest(node, `${CONTROL},label`);
  return (found instanceof HTMLLabelElement ? found.control : null) ?? found ?? elementOf(node);
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || holds(inner, element)) return element;
    element = inner;
  }
}

function focused() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/** @param {string | null | undefined} text */
const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** Tells the page of a value that no keystroke could have set. @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {CSSStyleDeclaration} style */
const flowsInline = ({ display }) => display === "inline" || display === "contents";
