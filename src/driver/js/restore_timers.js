/**
 * Runs in the helper's world, before the helper. In a document that may not run scripts, Chromium drops a timer's
 * callback, and reports "Blocked script execution" as if it were the page's. It does run a posted task.
 */
function restoreTimers() {
  /** @type {any} */
  const globals = globalThis;
  if (!globals.scheduler || !matchMedia("(scripting: none)").matches) return;
  /** @type {Set<number>} */
  const waiting = new Set();
  let last = 0;
  globals.setTimeout = (/** @type {() => void} */ run, delay = 0) => {
    const id = ++last;
    waiting.add(id);
    globals.scheduler.postTask(() => waiting.delete(id) && run(), { delay });
    return id;
  };
  globals.clearTimeout = (/** @type {number} */ id) => void waiting.delete(id);
}
