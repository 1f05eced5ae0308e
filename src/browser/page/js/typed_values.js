// Watches the fields that have been typed into until something sends them. A page may change one when it is left,
// or a moment after the last key. The event that would send it is then held until the caller has judged the change.

import { originOf } from "./dom.js";
import { isSecret } from "./known_elements.js";

/** A change that comes later than this after any input is no answer to the typing. */
const LATE_MS = 3000;
const MOST_FIELDS = 50;

/**
 * `text` is what the field held when it was last judged, and `beside` gives the words that have come to stand by it.
 * @typedef {{text: string, at: number, beside: () => string[]}} Watched
 * @type {Map<HTMLInputElement | HTMLTextAreaElement, Watched>}
 */
const watched = new Map();
/** Each carries out one event that was kept from the page. @type {(() => void)[]} */
let held = [];
let guardsSubmitUntil = 0;

/** @param {HTMLInputElement | HTMLTextAreaElement} field @param {() => string[]} beside */
export function watchValue(field, beside) {
  const [oldest] = watched.keys();
  if (oldest && watched.size >= MOST_FIELDS) watched.delete(oldest);
  watched.set(field, { text: field.value, at: performance.now(), beside });
}

const altered = () => [...watched].filter(([field, { text }]) => field.isConnected && field.value !== text);

export const hasAlteredValue = () => altered().length > 0;

/** Takes what the fields hold now as right. @param {number} [age] Only those judged so many milliseconds ago. */
export function acceptValues(age = 0) {
  const now = performance.now();
  for (const [field, entry] of watched)
    if (now - entry.at >= age || field.value === entry.text)
      Object.assign(entry, { text: field.value, at: now });
}

/** To be called before an input that may leave a field or send it. */
export const acceptOldValues = () => acceptValues(LATE_MS);

export const forgetValues = () => watched.clear();

/**
 * The fields that no longer hold what they did. Each change is given once.
 * @param {{beforeEnter: boolean}} options Enter makes a field fire `change`, and then submits its form.
 */
export function takeAlteredValues({ beforeEnter }) {
  if (beforeEnter) guardsSubmitUntil = performance.now() + LATE_MS;
  const all = altered().map(([node, { text, beside }]) => ({
    node,
    was: text,
    text: node.value,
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
  if (event.type === "keyup") {
    if (event.key === "Enter" && !isHolding()) forgetValues();
  } else if (!["Enter", "Tab", "Shift"].includes(event.key)) {
    watched.delete(/** @type {HTMLInputElement} */ (originOf(event)));
  }
}

export function watchTypedValues() {
  let wereIntact = true;
  addEventListener("submit", checkSubmit, true);
  addEventListener("keydown", noteKey, true);
  addEventListener("keyup", noteKey, true);
  // Fields may be linked, so what typing into one does to another is no correction.
  addEventListener("input", () => (wereIntact = !hasAlteredValue()), true);
  addEventListener("input", (event) => event.isTrusted && wereIntact && acceptValues());
}
