// Walks the rendered elements, and remembers each as it was found.

import { isOutOfView } from "./clipping.js";
import { CONTROL } from "./controls.js";
import { detailsOf, hiddenLines } from "./details.js";
import { isKnownRoot, shadowOf } from "./dom.js";
import { hasLayout } from "./layout.js";
import { markOf } from "./marks.js";
import { isRestyled, isTouched, markChanged, markRemoved } from "./pending_changes.js";
import { isRendered, isShown } from "./visibility.js";

/** @import {Around, Mark} from "./marks.js" */
/**
 * @typedef {{shown: boolean, state: string, pointer: boolean, mark: string, secret: boolean, isField:
 *   boolean, confines: boolean}} Known
 */

/** In a document of more elements, measuring its controls at each walk would slow every action. */
const MEASURED_ELEMENTS = 4000;
const FIELDS = new Set(["input", "textarea", "select", "label"]);

/** Each element as the last walk found it. @type {WeakMap<Element, Known>} */
const known = new WeakMap();
let elementCount = 0;
/** The elements whose style gives them a scroll bar if they need one. @type {Set<Element>} */
const scrolling = new Set();

export const scrollingAreas = () =>
  [...scrolling].filter((area) => area.scrollHeight > area.clientHeight + 1);

/** How many elements the last walk visited. */
export const walkedCount = () => elementCount;

/** @param {Element} element */
export const wasWalked = (element) => known.has(element);

/** @param {Element} element */
export const isMarked = (element) => Boolean(known.get(element)?.mark);

/** @param {Element} element */
export const isMarkedClickable = (element) => Boolean(known.get(element)?.mark.includes("clickable"));

/** @param {Element} element */
export const isSecret = (element) => Boolean(known.get(element)?.secret);

/** From now on the field is shown like a password's. @param {{node: Node | null}} options */
export function keepSecret({ node }) {
  const entry = node instanceof HTMLInputElement && known.get(node);
  if (entry) entry.secret = true;
}

/** @param {Element} element */
const asksForPassword = (element) =>
  element instanceof HTMLInputElement &&
  (element.type === "password" || /password/.test(element.autocomplete));

/** What changes without a mutation. @param {Element} element */
function stateOf(element) {
  if (element instanceof HTMLInputElement) {
    return `${element.checked}${element.indeterminate}${element.validity.valid}${element.value}`;
  }
  if (element instanceof HTMLTextAreaElement)
    return element.validity.valid + element.value + hiddenLines(element).join();
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.index).join();
  if (element instanceof HTMLLabelElement && element.control instanceof HTMLInputElement) {
    return String(element.control.checked);
  }
  return "";
}

/**
 * An element that shows something although no children can be seen may have a closed shadow root.
 * @param {Element} element
 */
const mayHideRoot = (element) =>
  !shadowOf(element) &&
  (element.localName.includes("-") ||
    (!element.firstElementChild &&
      element.matches("div,span,section,p,article,aside,main,nav,header,footer") &&
      !element.textContent?.trim()));

/**
 * Compares every rendered element with what it was: CSS shows and hides things without any mutation.
 * @param {boolean} anew
 * @param {(root: ShadowRoot) => void} observe Is given each new shadow root.
 */
export function walk(anew, observe) {
  /** @type {Mark[]} */
  const marks = [];
  /** @type {Element[]} */
  const hosts = [];
  /** @type {[Element, Around & {restyle: boolean, confined: boolean}][]} */
  const todo = [];
  const top = { pointer: false, control: false, clickable: false, restyle: anew, confined: false };
  const measures = hasLayout() && !document.getElementsByTagName("*").item(MEASURED_ELEMENTS);
  if (document.documentElement) todo.push([document.documentElement, top]);
  elementCount = 0;
  for (const area of scrolling) if (!area.isConnected) scrolling.delete(area);
  for (let next = todo.pop(); next; next = todo.pop()) {
    const [element, around] = next;
    const shown = isShown(element);
    let entry = known.get(element);
    const flipped = entry?.shown !== shown;
    const isField = entry?.isField ?? FIELDS.has(element.localName);
    const mayBeClipped =
      measures &&
      shown &&
      around.confined &&
      (element.matches(CONTROL) || Boolean(entry?.mark.includes("clickable")));
    const state = (isField ? stateOf(element) : "") + (mayBeClipped && isOutOfView(element) ? "!" : "");
    if (entry && !anew && (flipped || entry.state !== state)) markChanged(element);
    if (entry?.shown && !shown) markRemoved(element);
    const restyle = around.restyle || flipped || isRestyled(element);
    if (!entry)
      known.set(
        element,
        (entry = { shown, state, pointer: false, mark: "", secret: false, isField, confines: false }),
      );
    if (shown && (restyle || entry.state !== state || isTouched(element))) {
      const style = getComputedStyle(element);
      entry.pointer = /^(pointer|grab|move)$/.test(style.cursor);
      // It stays a secret when a "show password" button turns it into text.
      entry.secret ||= isField && asksForPassword(element);
      entry.confines =
        measures && (/hidden|clip/.test(style.overflow) || /absolute|fixed/.test(style.position));
      if (
        element.firstElementChild &&
        element !== document.documentElement &&
        /auto|scroll/.test(style.overflowY)
      )
        scrolling.add(element);
      const kind = markOf(element, style, around, entry);
      const isPlaced = entry.confines && element.matches(CONTROL);
      const details = detailsOf(element, mayBeClipped || isPlaced);
      const own = details ? { ...kind, ...details } : kind;
      const mark = style.contentVisibility === "auto" ? { ...own, deferred: true } : own;
      const summary = mark ? JSON.stringify(mark, (_, value) => (value instanceof Node ? 0 : value)) : "";
      if (summary !== entry.mark || (mark && (anew || isTouched(element))))
        marks.push({ node: element, ...mark });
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
      confined: around.confined || entry.confines,
    };
    if (shadow && !isKnownRoot(shadow)) {
      observe(shadow);
      markChanged(element);
    }
    for (let child = last; child; child = child.previousElementSibling) todo.push([child, inside]);
    for (let child = shadow?.lastElementChild; child; child = child.previousElementSibling)
      todo.push([child, inside]);
  }
  return { marks, hosts };
}
