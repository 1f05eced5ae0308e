// Each element as the last walk found it.

import { hiddenLines } from "./drawn_editor.js";
import { setOf } from "./strings.js";
import { isShown } from "./visibility.js";

/**
 * `open` says that what is inside it can be shown, and `vouched` that one of its children is.
 * @typedef {{shown: boolean, open: boolean, vouched: boolean, state: string, pointer: boolean, mark: string,
 *   generation: number, secret: boolean, isField: boolean, confines: boolean}} Known
 */

const FIELDS = setOf("input textarea select label");

/** @type {WeakMap<Element, Known>} */
const known = new WeakMap();

/** @param {Element} element */
export const entryOf = (element) => known.get(element);

/** @param {Element} element */
export function addEntry(element) {
  const isField = FIELDS.has(element.localName);
  /** @type {Known} */
  const entry = {
    shown: false,
    open: false,
    vouched: false,
    state: "",
    pointer: false,
    mark: "",
    generation: 0,
    secret: false,
    isField,
    confines: false,
  };
  known.set(element, entry);
  return entry;
}

/** @param {Known | undefined} entry */
export const saysClickable = (entry) => Boolean(entry?.mark.startsWith('{"clickable"'));

/** @param {Element} element */
export const wasWalked = (element) => known.has(element);

/** @param {Element} element */
export const isMarked = (element) => Boolean(known.get(element)?.mark);

/** @param {Element} element */
export const isMarkedClickable = (element) => saysClickable(known.get(element));

/** @param {Element} element */
export const isSecret = (element) => Boolean(known.get(element)?.secret);

/** From now on the field is shown like a password's. @param {{node: Node | null}} options */
export function keepSecret({ node }) {
  const entry = node instanceof HTMLInputElement && known.get(node);
  if (!entry) return;
  // With another state, the next walk marks it anew.
  if (entry.state) entry.state += "*";
  entry.secret = true;
}

/** What changes in a field without a mutation. @param {Element} element */
export function stateOf(element) {
  if (element instanceof HTMLInputElement) {
    return `${element.checked}${element.indeterminate}${element.validity.valid}${element.value}`;
  }
  if (element instanceof HTMLTextAreaElement)
    return element.validity.valid + element.value + hiddenLines(element).join();
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.index).join();
  if (element instanceof HTMLLabelElement && element.control instanceof HTMLInputElement) {
    return `${element.control.checked}${isShown(element.control)}`;
  }
  return "";
}
