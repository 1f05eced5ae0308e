// A line's first key tries the field out. The rest is sent right behind it, and is stopped here if that went badly.

/** A handler that takes longer may have opened a dialog, and the browser drops keys meanwhile. */
const LONGEST_TRIAL_MS = 50;

/** @typedef {{state: "open" | "passed" | "failed", expected: string, pressed: number | null, isRead: boolean}} Trial */

/**
 * None where a key could go to another frame, out of reach, or where the next box of a code may follow.
 * @param {Element} field @param {string} first @param {boolean} append @returns {Trial | null}
 */
function openTrial(field, first, append) {
  if (window !== top || window.length > 0 || isNarrow(field)) return null;
  return { state: "open", expected: (append ? textOf(field) : "") + first, pressed: null, isRead: false };
}

/** Whether an event comes after a first key that the page did not simply take. @param {Event} event */
function followsFailedTrial(event) {
  const trial = typing?.trial;
  if (!typing || !trial || trial.isRead) return false;
  // A dialog may have held the page for longer than the guard lasts.
  if (trial.state === "open" && trial.pressed !== null) renewGuard(typing);
  if (performance.now() > typing.until) return false;
  if (trial.state === "open" && event.type === "keydown") {
    if (trial.pressed === null) trial.pressed = performance.now();
    else trial.state = "failed";
  } else if (trial.state === "open" && event instanceof InputEvent && (event.data?.length ?? 0) > 1) {
    const prompt = trial.pressed !== null && performance.now() - trial.pressed < LONGEST_TRIAL_MS;
    const { held, fields, text, handledKey } = viewField(typing);
    trial.state = prompt && held && fields === 1 && !handledKey && text === trial.expected ? "passed" : "failed";
  }
  return trial.state === "failed";
}

/** The last reading, if the trial is passed. */
async function readFieldOnceDrawn() {
  const trial = typing?.trial;
  await pulse({ frame: true, sinceInput: true });
  // The caller may have stopped waiting, and typed on.
  return trial && !trial.isRead && trial === typing?.trial ? readField({ done: trial.state === "passed" }) : null;
}
