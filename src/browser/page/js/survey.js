// Says which nodes must be read again, and what the accessibility tree does not tell.

/** @typedef {{shown: boolean, state: string, pointer: boolean, mark: string, secret: boolean, isField: boolean}} Known */
/** @typedef {Record<string, unknown>} Mark */
/** @typedef {{pointer: boolean, control: boolean, clickable: boolean, restyle: boolean}} Around */

/** Each element as the last walk found it. @type {WeakMap<Element, Known>} */
const known = new WeakMap();
const documentToken = String(Math.random());
let surveys = 0;
let elementCount = 0;
/** @type {Element | null} */
let surveyedModal = null;

const FIELDS = new Set(["input", "textarea", "select", "label"]);

/** What changes without a mutation. @param {Element} element */
function stateOf(element) {
  if (element instanceof HTMLInputElement) {
    return `${element.checked}${element.indeterminate}${element.validity.valid}${element.value}`;
  }
  if (element instanceof HTMLTextAreaElement) return element.validity.valid + element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.index).join();
  if (element instanceof HTMLLabelElement && element.control instanceof HTMLInputElement) {
    return String(element.control.checked);
  }
  return "";
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Around} around @param {Known} entry @returns {Mark | null} */
function markOf(element, style, around, entry) {
  if (entry.isField && element instanceof HTMLInputElement) {
    // It stays a secret when a "show password" button turns it into text.
    entry.secret ||= element.type === "password" || /password/.test(element.autocomplete);
    return entry.secret ? { secret: true } : null;
  }
  if (element === document.body || element === document.documentElement) return null;
  if (entry.isField && element instanceof HTMLLabelElement && element.control) {
    const control = element.control;
    if (isShown(control) || !(control instanceof HTMLInputElement)) return null;
    const role = ["checkbox", "radio"].includes(control.type) ? control.type : "button";
    return { role, checked: control.checked, ...placeOf(element, style) };
  }
  const grabbed = entry.pointer && !around.pointer && style.cursor !== "pointer";
  if (element.getAttribute("draggable") === "true" || grabbed) return { draggable: true, ...placeOf(element, style) };
  if (around.control) return null;
  const own = (entry.pointer && !around.pointer) || (around.clickable && isActionIcon(element));
  if (own && !element.matches(CONTROL)) return { clickable: true, ...placeOf(element, style) };
  const besideText = element.previousSibling instanceof Text || element.nextSibling instanceof Text;
  if (!besideText) return null;
  const inTree = element.matches("[id],[title],[lang],[aria-live],[tabindex]") || style.display === "inline-block";
  return inTree && style.display.startsWith("inline") && !element.matches(CONTROL) ? { inline: true } : null;
}

/** Where an element belongs that the accessibility tree may leave out. @param {Element} element @param {CSSStyleDeclaration} style */
function placeOf(element, style) {
  if (style.display !== "inline" && element.textContent?.trim() && !element.closest("[aria-hidden=true]")) return {};
  const texts = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.length < 12 && walker.nextNode()) texts.push(walker.currentNode);
  let previous = element.previousSibling;
  while (previous && !(previous instanceof Element) && !previous.textContent?.trim()) previous = previous.previousSibling;
  return { texts, previous, ancestors: lineage(element).slice(1, 5) };
}

/** An element that shows something although no children can be seen may have a closed shadow root. @param {Element} element */
const mayHideRoot = (element) =>
  !shadowOf(element) &&
  (element.localName.includes("-") ||
    (!element.firstElementChild && element.matches("div,span,section,p,article,aside,main,nav,header,footer") && !element.textContent?.trim()));

/** Compares every rendered element with what it was: CSS shows and hides things without any mutation. @param {boolean} anew */
function walk(anew) {
  /** @type {Mark[]} */
  const marks = [];
  /** @type {Element[]} */
  const hosts = [];
  /** @type {[Element, Around][]} */
  const todo = [];
  const top = { pointer: false, control: false, clickable: false, restyle: anew };
  if (document.documentElement) todo.push([document.documentElement, top]);
  elementCount = 0;
  for (let next = todo.pop(); next; next = todo.pop()) {
    const [element, around] = next;
    const shown = isShown(element);
    let entry = known.get(element);
    const flipped = entry?.shown !== shown;
    const isField = entry?.isField ?? FIELDS.has(element.localName);
    const state = isField ? stateOf(element) : "";
    if (entry && !anew && (flipped || entry.state !== state)) changes.changed.add(element);
    if (entry?.shown && !shown) noteRemoved(element);
    const restyle = around.restyle || flipped || changes.restyled.has(element);
    if (!entry) known.set(element, (entry = { shown, state, pointer: false, mark: "", secret: false, isField }));
    if (shown && (restyle || entry.state !== state || changes.touched.has(element))) {
      const style = getComputedStyle(element);
      entry.pointer = /^(pointer|grab|move)$/.test(style.cursor);
      const own = markOf(element, style, around, entry);
      const mark = style.contentVisibility === "auto" ? { ...own, deferred: true } : own;
      const summary = mark ? JSON.stringify(mark, (_, value) => (value instanceof Node ? 0 : value)) : "";
      if (summary !== entry.mark || (mark && (anew || changes.touched.has(element)))) marks.push({ node: element, ...mark });
      entry.mark = summary;
      if (hosts.length < 500 && mayHideRoot(element)) hosts.push(element);
    } else if (!shown && entry.mark && !entry.secret) {
      marks.push({ node: element });
      entry.mark = "";
    }
    entry.shown = shown;
    entry.state = state;
    elementCount++;
    const shadow = shadowOf(element);
    const last = element.lastElementChild;
    if ((!last && !shadow) || (!shown && !isRendered(element))) continue;
    const inside = {
      pointer: shown ? entry.pointer : around.pointer,
      control: around.control || (entry.pointer && element.matches(`${CONTROL},label`)),
      clickable: around.clickable || entry.mark.includes("clickable"),
      restyle,
    };
    if (shadow && !roots.has(shadow)) {
      observe(shadow);
      changes.changed.add(element);
    }
    for (let child = last; child; child = child.previousElementSibling) todo.push([child, inside]);
    for (let child = shadow?.lastElementChild; child; child = child.previousElementSibling) todo.push([child, inside]);
  }
  return { marks, hosts };
}

/** The dialog that keeps the pointer from everything else. */
function blockingModal() {
  const dialogs = [...roots].flatMap((root) => [...root.querySelectorAll("dialog[open],[role=dialog],[role=alertdialog]")]);
  const open = dialogs.filter(isShown);
  if (!open.length || !hasLayout) return open.findLast((dialog) => isModal(dialog) || dialog.getAttribute("aria-modal") === "true") ?? null;
  const pinned = (/** @type {Element} */ element) => getComputedStyle(element).position === "fixed" || element.matches(":modal");
  const corners = [0.02, 0.97].flatMap((x) => [0.02, 0.97].map((y) => elementAt(x * innerWidth, y * innerHeight)));
  // A toast may stand in one corner.
  const backdrop = corners.find((one) => corners.filter((other) => other === one).length >= 3);
  if (!backdrop) return null;
  if (!lineage(backdrop).some(pinned) && !open.some((dialog) => dialog.ariaModal === "true")) return null;
  const onTop = (/** @type {Element} */ dialog) => {
    const box = dialog.getBoundingClientRect();
    const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
    return holds(dialog, elementAt(box.left + box.width / 2, y));
  };
  return open.filter(onTop).at(-1) ?? null;
}

/** The elements whose name or state is taken from one of `nodes`. @param {Set<Node>} nodes */
function dependants(nodes) {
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

/** @param {Node} node */
const isInline = (node) => node instanceof Element && flowsInline(getComputedStyle(node));

/** A tree may omit an inline element and keep its children. @param {Node} node @returns {Node[]} */
function withHoisted(node) {
  return isInline(node) ? [node, ...[...childrenOf(node)].filter((child) => !(child instanceof Comment)).flatMap(withHoisted)] : [node];
}

/** The element that keeps the content of `node` in a part of the browser's own making, which cannot be named. @param {Node | null} node */
function builtInHolder(node) {
  const block = closest(node, "details") && lineage(node).find((element) => !isInline(element));
  return closest(node, "select") ?? (block?.localName === "details" ? block : null);
}

/** The pending changes as the fewest subtrees, and every node above them. */
function damage() {
  const live = (/** @type {Node} */ node) =>
    node.isConnected && !(node instanceof Comment) && !closest(node, "head,script,style");
  const outermost = (/** @type {Node} */ node) => !lineage(parentOf(node)).some((above) => changes.changed.has(above));
  for (const holder of [...changes.touched, ...Array.from(changes.changed, parentOf)].map(builtInHolder)) {
    if (holder) changes.changed.add(holder);
  }
  const changed = [...changes.changed].filter((node) => live(node) && outermost(node));
  // A class can change the text that a style sheet puts before or after something.
  const stale = [...changes.restyled].filter((element) => live(element) && outermost(element) && element.querySelectorAll("*").length <= 4);
  /** @type {Set<Node>} */
  const touched = new Set([...changes.touched].filter((node) => live(node) && outermost(node)));
  for (const node of [...changed, ...touched]) lineage(parentOf(node)).forEach((above) => touched.add(above));
  // Nothing further down can change a root element that holds only the body.
  const { documentElement, body } = document;
  const onlyBody = touched.has(body) && body.previousElementSibling === document.head && !body.nextElementSibling;
  if (onlyBody && !changes.touched.has(documentElement) && !changes.touched.has(body)) touched.delete(documentElement);
  dependants(new Set([...touched, ...changed])).forEach((element) => touched.add(element));
  const rows = new Set(changed.map((node) => closest(node, "tr,li,[role=row]")).filter((row) => row && row.querySelectorAll("*").length <= 40));
  const size = changed.reduce((sum, node) => sum + 1 + (node instanceof Element ? node.querySelectorAll("*").length : 0), 0);
  return { changed: changed.flatMap(withHoisted), stale, touched: [...touched], rows: [...rows], size };
}

/**
 * @param {{after: number, anew: boolean, thorough: boolean, arming: boolean}} options `after` is the number of the
 * survey that the caller last took in. `thorough` looks for what changed without a mutation.
 */
function survey({ after, anew, thorough, arming }) {
  observe(document);
  noteMutations(observer.takeRecords());
  if (arming) arm();
  const modal = topModal();
  anew ||= after !== surveys || surveys === 0 || changes.flood || modal !== surveyedModal;
  surveyedModal = modal;
  const mutated = changes.touched.size + changes.changed.size > 0;
  const found = anew || thorough || mutated ? walk(anew) : { marks: [], hosts: [] };
  const parts = anew ? null : damage();
  const { removed } = changes;
  changes = newChanges();
  const restless = restlessElements().flatMap((element) => [element, ...element.querySelectorAll("*")]);
  return {
    token: documentToken,
    number: ++surveys,
    anew,
    changes: watch.count,
    root: document,
    scripted: document.querySelector("script") !== null,
    title: document.title,
    elements: elementCount,
    damage: parts && parts.changed.length + parts.touched.length <= 500 ? parts : null,
    ...found,
    removed,
    restless: restless.flatMap((element) => [element, ...element.childNodes]),
    modal: blockingModal(),
    focus: focused(),
    invalid: refusals(),
  };
}

/** True if any of them is new. @param {{shadows: (ShadowRoot | null)[]}} options */
function adoptRoots({ shadows }) {
  const unknown = shadows.filter((shadow) => shadow !== null).filter((shadow) => !shadowOf(shadow.host));
  for (const shadow of unknown) closedRoots.set(shadow.host, shadow);
  return unknown.length > 0;
}

/** What to read to know a node and its row. @param {{node: Node | null}} options */
function surroundings({ node }) {
  const chain = node?.isConnected ? lineage(node) : [];
  const small = chain.filter((element) => element.querySelectorAll("*").length <= 40);
  return { subtree: small.at(-1) ?? chain[0] ?? null, chain };
}
