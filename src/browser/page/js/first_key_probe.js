// A line's first key shows whether the page simply takes text. The rest is sent right behind it, and is
// cancelled if the page did anything else.

import { textOf } from "./field.js";
import { isNarrow } from "./split_code.js";

/** A handler that takes longer may have opened a dialog, and the browser drops keys meanwhile. */
const LONGEST_PROBE_MS = 50;

/**
 * @typedef {object} Probe
 * @property {"open" | "passed" | "failed"} state
 * @property {string} expected What the field should hold after the first key.
 * @property {number | null} pressed When the first key went down.
 * @property {boolean} isRead The caller has read the field since, which ends the probe.
 */

/**
 * None where a key could go to another frame, out of reach, or where the next box of a code may follow.
 * @param {Element} field @param {string} first @param {boolean} append @returns {Probe | null}
 */
export function openProbe(field, first, append) {
  if (window !== top || window.length > 0 || isNarrow(field)) return null;
  return { state: "open", expected: (append ? textOf(field) : "") + first, pressed: null, isRead: false };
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
    return probe.pressed === null ? { ...probe, pressed: performance.now() } : { ...probe, state: "failed" };
  }
  const isRestOfText = event instanceof InputEvent && (event.data?.length ?? 0) > 1;
  if (!isRestOfText) return probe;
  const prompt = probe.pressed !== null && performance.now() - probe.pressed < LONGEST_PROBE_MS;
  const { held, fields, text, handledKey } = read();
  const taken = prompt && held && fields === 1 && !handledKey && text === probe.expected;
  return { ...probe, state: taken ? "passed" : "failed" };
}
