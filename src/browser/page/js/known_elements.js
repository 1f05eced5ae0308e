// Each element as the last walk found it.

import { hasValue } from "./controls.js";
import { hiddenLines } from "./drawn_editor.js";
import { setOf } from "./strings.js";
import { isShown } from "./visibility.js";

/** @typedef {{content: string | null, nodes: Node[], replaces: boolean}} Notated What its notation was made from. */
/**
 * `open` says that what is inside it can be shown, and `vouched` that one of its children is. `ownText` is what
 * a field held when it was last found to hold no secret.
 * @typedef {{shown: boolean, open: boolean, vouched: boolean, state: string, pointer: boolean, mark: string,
 *   generation: number, secret: boolean, ownText: string, isField: boolean, confines: boolean,
 *   notated: Notated | null}} Known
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
    ownText: "",
    isField,
    confines: false,
    notated: null,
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

/** What the latest secret fields last held. It outlasts a field that the page replaces. @type {Map<Known, string>} */
const secrets = new Map();
const MOST_SECRETS = 20;
/** A shorter secret may be part of any text by chance. */
const DISTINCT_CHARS = 6;

/** Remembers a secret field's text, and makes a secret of any other field that comes to hold it. @param {Element} element */
function trackSecret(element) {
  if (!hasValue(element)) return;
  const { value } = element;
  const entry = known.get(element) ?? addEntry(element);
  if (!value) return;
  const isIn = (/** @type {string} */ secret) =>
    value === secret || (secret.length >= DISTINCT_CHARS && value.includes(secret));
  entry.secret ||=
    element.type === "password" || (value !== entry.ownText && [...secrets.values()].some(isIn));
  if (!entry.secret) return void (entry.ownText = value);
  secrets.delete(entry);
  const [oldest] = secrets.set(entry, value).keys();
  if (oldest && secrets.size > MOST_SECRETS) secrets.delete(oldest);
}

/** What is typed into a plain field is no secret, even if a password is the same. @param {Element} field */
export function noteTyped(field) {
  const entry = known.get(field);
  if (!entry || !hasValue(field)) return;
  entry.ownText = field.value;
  trackSecret(field);
}

/** @param {Element} element */
export function isSecret(element) {
  trackSecret(element);
  return Boolean(known.get(element)?.secret);
}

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
  trackSecret(element);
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
