// A line's first key shows whether the page simply takes text. The rest is sent right behind it, and is
// cancelled if the page did anything else.

import { textOf } from "./field.js";
import { isNarrow } from "./split_code.js";

/**
 * @typedef {object} Probe
 * @property {"open" | "passed" | "failed"} state
 * @property {string} expected What the field should hold after the first key.
 * @property {boolean} pressed The first key has gone down.
 * @property {boolean} isRead The caller has read the field since, which ends the probe.
 */

/**
 * None where a key could go to another frame, out of reach, or where the next box of a code may follow.
 * @param {Element} field @param {string} first @param {boolean} append @returns {Probe | null}
 */
export function openProbe(field, first, append) {
  if (window !== top || window.length > 0 || isNarrow(field)) return null;
  return { state: "open", expected: (append ? textOf(field) : "") + first, pressed: false, isRead: false };
}

/**
 * The probe as an event leaves it.
 * @param {Probe} probe @param {Event} event
 * @param {() => {held: boolean, fields: number, text: string, handledKey: boolean}} read Reads the field.
 * @returns {Probe}
 */
export function advanceProbe(probe, event, read) {
  if (probe.state !== "open") return probe;
  if (event.type === "keydown") {
    return probe.pressed ? { ...probe, state: "failed" } : { ...probe, pressed: true };
  }
  const isRestOfText = event instanceof InputEvent && (event.data?.length ?? 0) > 1;
  if (!isRestOfText) return probe;
  const { held, fields, text, handledKey } = read();
  const taken = probe.pressed && held && fields === 1 && !handledKey && text === probe.expected;
  return { ...probe, state: taken ? "passed" : "failed" };
}
