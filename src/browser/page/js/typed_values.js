// Watches the fields that have been typed into or chosen from until something sends them. A page may change one when it is left,
// or a moment after the last key. The event that would send it is then held until the caller has judged the change.

import { focused, originOf } from "./dom.js";
import { isSecret } from "./known_elements.js";
import { fold } from "./strings.js";

/** A change that comes later than this after any input is no answer to the typing. */
const LATE_MS = 3000;
const MOST_FIELDS = 50;

/**
 * `text` is what the field held when it was last judged, and `beside` gives the words that have come to stand by it.
 * `entered` says that it has had Enter, after which it may well be emptied or completed.
 * @typedef {{text: string, at: number, beside: () => string[], entered?: boolean}} Watched
 * @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field
 * @type {Map<Field, Watched>}
 */
const watched = new Map();
/** Each carries out one event that was kept from the page. @type {(() => void)[]} */
let held = [];
let guardsSubmitUntil = 0;

/** @param {Element | null} element @returns {element is HTMLInputElement} */
export const isBox = (element) => element?.matches("input[type=checkbox],input[type=radio]") ?? false;

/** @param {Field} field */
function valueOf(field) {
  if (field instanceof HTMLSelectElement)
    return Array.from(field.selectedOptions, (option) => option.label).join(", ");
  return field.matches("[type=checkbox],[type=radio]")
    ? field.matches(":checked")
      ? "checked"
      : "unchecked"
    : field.value;
}

/** @param {Field} field @param {() => string[]} [beside] */
export function watchValue(field, beside = () => []) {
  const [oldest] = watched.keys();
  if (oldest && watched.size >= MOST_FIELDS) watched.delete(oldest);
  watched.set(field, { text: valueOf(field), at: performance.now(), beside });
}

/** Takes what a field holds now as right, if it is being watched. @param {Field} field */
export const acceptValue = (field) => watched.has(field) && watchValue(field);

const altered = () =>
  [...watched].filter(([field, { text, entered }]) => {
    const now = valueOf(field);
    const isCompleted = now === "" || (/\p{L}/u.test(text) && fold(now).includes(fold(text)));
    return field.isConnected && now !== text && !(entered && isCompleted);
  });

export const hasAlteredValue = () => altered().length > 0;

/** Takes what the fields hold now as right. @param {number} [age] Only those judged so many milliseconds ago. */
export function acceptValues(age = 0) {
  const now = performance.now();
  for (const [field, entry] of watched)
    if (now - entry.at >= age || valueOf(field) === entry.text)
      Object.assign(entry, { text: valueOf(field), at: now });
}

/** To be called before an input that may leave a field or send it. */
export const acceptOldValues = () => acceptValues(LATE_MS);

/** A click on one box may tick or clear others, as "select all" does. */
export const acceptBoxes = () => [...watched.keys()].filter(isBox).forEach(acceptValue);

export const forgetValues = () => watched.clear();

/** A point or a comma may be read as a thousands separator, which many fields of a form show only once they are left. */
function askHowNumberIsRead() {
  const field = focused();
  if (!(field instanceof HTMLInputElement) || !watched.has(field) || !field.form || field.type === "number")
    return;
  if (!/^\P{L}*\d[.,]\d\P{L}*$/u.test(field.value) || field.closest("td,[role=gridcell]")) return;
  field.blur();
  field.focus({ preventScroll: true });
}

/**
 * The fields that no longer hold what they did. Each change is given once.
 * @param {{beforeEnter: boolean}} options Enter makes a field fire `change`, and then submits its form.
 */
export function takeAlteredValues({ beforeEnter }) {
  if (beforeEnter) {
    guardsSubmitUntil = performance.now() + LATE_MS;
    askHowNumberIsRead();
  }
  const all = altered().map(([node, { text, beside }]) => ({
    node,
    was: text,
    text: valueOf(node),
    beside: beside(),
    secret: node.type === "password" || isSecret(node),
  }));
  acceptValues();
  return all;
}

/** @param {() => void} carryOut */
export function hold(carryOut) {
  held.push(carryOut);
}

export const isHolding = () => held.length > 0;

/** @param {{carryOut: boolean}} options */
export function releaseHeld({ carryOut }) {
  const events = held;
  [held, guardsSubmitUntil] = [[], 0];
  if (carryOut && events.length) {
    forgetValues();
    for (const event of events) event();
  }
}

/** @param {SubmitEvent} event */
function checkSubmit(event) {
  const form = originOf(event);
  if (performance.now() > guardsSubmitUntil || !hasAlteredValue() || !(form instanceof HTMLFormElement))
    return forgetValues();
  event.preventDefault();
  event.stopImmediatePropagation();
  const { submitter } = event;
  hold(() => HTMLFormElement.prototype.requestSubmit.call(form, submitter));
}

/** @param {KeyboardEvent} event */
function noteKey(event) {
  if (event.key === "Enter" && event.type === "keyup")
    for (const entry of watched.values()) entry.entered = true;
  else if (event.type === "keydown" && !["Enter", "Tab", "Shift"].includes(event.key))
    watched.delete(/** @type {Field} */ (originOf(event)));
}

export function watchTypedValues() {
  addEventListener("submit", checkSubmit, true);
  addEventListener("keydown", noteKey, true);
  addEventListener("keyup", noteKey, true);
}
