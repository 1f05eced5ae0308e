// Waits for what a new page has put off with a short timer.

/** A page with less text than this is probably not yet what it will be. */
const SPARSE_CHARS = 1500;

/** The helper's own timers so far. They take their ids from the same counter as the page's. */
let ownTimers = 0;
let ownFrames = 0;

/** @param {() => void} run @param {number} [delay] */
export function setOwnTimer(run, delay) {
  ownTimers++;
  return setTimeout(run, delay);
}

/** @param {FrameRequestCallback} run */
export function requestOwnFrame(run) {
  ownFrames++;
  return requestAnimationFrame(run);
}

function hasPageSetTimers() {
  const before = setOwnTimer(() => {});
  cancelAnimationFrame(requestOwnFrame(() => {}));
  const last = setOwnTimer(() => {});
  // Lightpanda numbers frame requests with the same counter.
  const countsFrames = last - before > 1;
  return last > ownTimers + (countsFrames ? ownFrames : 0);
}

/** How long ago the page's scripts were last given something to work on. */
function idleTime() {
  const [page] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (!page?.domContentLoadedEventEnd) return 0;
  const loads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  const ends = loads
    .filter((load) => /script|fetch|xmlhttp/.test(load.initiatorType))
    .map((load) => load.responseEnd);
  return performance.now() - Math.max(page.domContentLoadedEventEnd, page.loadEventEnd, ...ends);
}

/**
 * False, and at once, if the page has never set a timer. Whether one is still pending cannot be seen from here.
 * Timers fire in order, so those that are due first have run by the end, however busy the page is.
 * @param {{sparse: number, full: number}} options The longest delay to wait for, by how much the page says.
 */
export async function awaitTimers({ sparse, full }) {
  if (!hasPageSetTimers()) return false;
  const isSparse = (document.body?.innerText.length ?? 0) < SPARSE_CHARS;
  const left = (isSparse ? sparse : full) - idleTime();
  await new Promise((passed) => setOwnTimer(() => passed(null), Math.max(left, 0)));
  return true;
}
