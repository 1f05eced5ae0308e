// The page's largest paint, its layout shifts and its slowest interaction, as the Core Web Vitals define them.

import { culpritOf } from "./culprit.js";
import { nextFrame } from "./lazy_content.js";

/** @typedef {PerformanceEntry & {element?: Element | null, value: number, hadRecentInput: boolean, sources: {node: Node | null}[], interactionId?: number, target?: Node | null}} Entry */

const TYPES = { lcp: "largest-contentful-paint", cls: "layout-shift", inp: "event" };
/** Shifts count together while they are less than this apart, for at most the second time. */
const [SHIFT_GAP_MS, SHIFT_WINDOW_MS] = [1000, 5000];
const SLOWEST_KEPT = 10;
/** One slowest interaction in so many is an outlier. */
const INTERACTIONS_PER_OUTLIER = 50;

/** Slowest first. @type {{id: number, duration: number, target: WeakRef<Node> | null, words: string}[]} */
let slowest = [];
/** @type {PerformanceObserver | null} */
let observer = null;

const isMeasured = (/** @type {string} */ type) =>
  Boolean(globalThis.PerformanceObserver?.supportedEntryTypes?.includes(type));

/** @param {PerformanceEntry[]} entries */
function noteInteractions(entries) {
  for (const { interactionId: id, duration, target } of /** @type {Entry[]} */ (entries)) {
    if (!id) continue;
    const known = slowest.find((one) => one.id === id) ?? { id, duration, target: null, words: "" };
    known.duration = Math.max(known.duration, duration);
    if (target && !known.target) [known.target, known.words] = [new WeakRef(target), culpritOf(target).hint];
    slowest = [...new Set([...slowest, known])]
      .sort((a, b) => b.duration - a.duration)
      .slice(0, SLOWEST_KEPT);
  }
}

/** The browser keeps paints and shifts for later, but of interactions only the slow ones. */
export function watchInteractions() {
  if (!isMeasured(TYPES.inp) || window !== top) return;
  observer = new PerformanceObserver((list) => noteInteractions(list.getEntries()));
  observer.observe(
    /** @type {PerformanceObserverInit} */ ({ type: TYPES.inp, buffered: true, durationThreshold: 16 }),
  );
  observer.observe({ type: "first-input", buffered: true });
}

/** @param {string} type */
function buffered(type) {
  if (!isMeasured(type)) return [];
  const reader = new PerformanceObserver(() => {});
  reader.observe({ type, buffered: true });
  const entries = reader.takeRecords();
  reader.disconnect();
  return /** @type {Entry[]} */ (entries);
}

/** @param {(Node | null | undefined)[]} nodes */
const culprits = (nodes) =>
  [...new Set(nodes)].flatMap((node) => (node?.isConnected ? [culpritOf(node)] : []));

function worstShifts() {
  /** @type {Entry[][]} */
  const windows = [];
  for (const shift of buffered(TYPES.cls).filter((one) => !one.hadRecentInput)) {
    const last = windows.at(-1);
    const goesOn =
      last &&
      shift.startTime - last[last.length - 1].startTime < SHIFT_GAP_MS &&
      shift.startTime - last[0].startTime < SHIFT_WINDOW_MS;
    if (goesOn) last.push(shift);
    else windows.push([shift]);
  }
  const sum = (/** @type {Entry[]} */ shifts) => shifts.reduce((all, one) => all + one.value, 0);
  const worst = windows.sort((a, b) => sum(b) - sum(a))[0] ?? [];
  const moved = worst
    .sort((a, b) => b.value - a.value)
    .flatMap((shift) => shift.sources.map(({ node }) => node));
  return { value: sum(worst), culprits: culprits(moved).slice(0, 2) };
}

export async function vitals() {
  // An interaction is measured once the frame after it has been shown.
  for (let frame = 0; frame < 4; frame++) await nextFrame();
  noteInteractions(observer?.takeRecords() ?? []);
  const paint = buffered(TYPES.lcp).at(-1);
  const count = "interactionCount" in performance ? Number(performance.interactionCount) : 0;
  const slow = slowest[Math.min(Math.floor(count / INTERACTIONS_PER_OUTLIER), slowest.length - 1)];
  return {
    measured: Object.entries(TYPES).flatMap(([name, type]) => (isMeasured(type) ? [name] : [])),
    lcp: paint && { value: paint.startTime, culprits: culprits([paint.element]) },
    cls: isMeasured(TYPES.cls) ? worstShifts() : null,
    inp: slow && { value: slow.duration, culprits: culprits([slow.target?.deref()]), gone: slow.words },
  };
}
