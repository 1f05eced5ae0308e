// The form fields that the browser refused during an action.

import { closest, focused, originOf } from "./dom.js";

const SUBMIT_BUTTON = "button:not([type=button],[type=reset]),[type=submit],[type=image]";
const MOST_FIELDS = 20;

const newAttempt = () => ({
  /** Each field with its message. @type {Map<Element, string>} */
  invalid: new Map(),
  focus: focused(),
  /** The action pressed Enter or a submit button. */
  submitted: false,
});
let attempt = newAttempt();

export function resetValidation() {
  attempt = newAttempt();
}

/** @param {Event} event */
export function noteInvalid(event) {
  const target = originOf(event);
  if (target instanceof Element && "validationMessage" in target && attempt.invalid.size < MOST_FIELDS) {
    attempt.invalid.set(target, String(target.validationMessage));
  }
}

/** The fields that kept a form from being sent. A script that merely checks a form fires the same events. */
export function invalidFields() {
  const invalid = [...attempt.invalid].filter(([element]) => element.isConnected);
  const active = focused();
  const reported = active !== null && attempt.invalid.has(active) && active !== attempt.focus;
  return reported || attempt.submitted ? invalid : [];
}

export function watchSubmissions() {
  addEventListener("keydown", (event) => (attempt.submitted ||= event.key === "Enter"), true);
  addEventListener(
    "click",
    (event) => (attempt.submitted ||= closest(originOf(event), SUBMIT_BUTTON) !== null),
    true,
  );
}
