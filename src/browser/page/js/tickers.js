// Finds the elements that keep changing by themselves, such as clocks. Their changes are no reaction.

import { lastActivity } from "./activity.js";

/** A first change this long after input may still be its result. */
const REACTION_MS = 3500;
const MOST_HISTORIES = 6000;
/** An element that holds so many tickers and nothing else is one itself. */
const LEAST_RUN = 8;
const MOST_TICKERS = 4000;

/** @typedef {{streak: number, since: number, last: number}} History */

/** How each element has been changing. @type {Map<Element, History>} */
const histories = new Map();
/** The tickers as the last action began. @type {{at: number, tickers: Set<Element>}} */
let baseline = { at: 0, tickers: new Set() };

/** @param {Element} element @param {number} now */
export function noteTick(element, now) {
  const past = histories.get(element);
  if (past && now - past.last < 10) return;
  // A list that reuses its rows as it scrolls changes them again and again, and is no clock.
  if (now - lastActivity("scroll") < 150 && !(past && isTicking(element, past, now)))
    return void histories.delete(element);
  const reaction = now - lastActivity("input") < REACTION_MS && (!past || past.last < lastActivity("input"));
  if (past && (isTicking(element, past, now) || (!reaction && past.streak > 0 && past.streak < 3))) {
    past.streak++;
    past.last = now;
  } else {
    histories.delete(element);
    histories.set(element, { streak: reaction ? 0 : 1, since: now, last: now });
    if (histories.size > MOST_HISTORIES)
      histories.delete(/** @type {Element} */ (histories.keys().next().value));
  }
}

/**
 * Changed again and again by itself, and has not stopped. A slow handler holds up a clock without stopping
 * it.
 * @param {Element} element
 * @param {History} past
 * @param {number} now
 */
const isTicking = (element, { streak, since, last }, now) =>
  streak >= 3 &&
  (now - last < (3 * (last - since)) / (streak - 1) + 700 ||
    (baseline.tickers.has(element) && now - baseline.at < REACTION_MS));

/** Clocks and tickers: small elements only, since a list that keeps growing is news. */
function currentTickers() {
  const now = performance.now();
  const found = [...histories].filter(
    ([element, past]) => isTicking(element, past, now) && element.isConnected,
  );
  return found
    .map(([element]) => element)
    .filter((element) => element.querySelectorAll("*").length <= 3)
    .slice(0, MOST_TICKERS);
}

/** The tickers with all that is in them. */
export function volatileNodes() {
  const tickers = currentTickers();
  const inner = tickers.flatMap((element) => [element, ...element.querySelectorAll("*")]);
  // The tree omits inline elements, and by the time that it is read their texts are new ones.
  const counts = new Map();
  for (const { parentElement } of tickers) counts.set(parentElement, (counts.get(parentElement) ?? 0) + 1);
  const runs = [...counts].filter(
    ([parent, count]) => count >= LEAST_RUN && count === parent?.childElementCount,
  );
  return [...inner.flatMap((element) => [element, ...element.childNodes]), ...runs.map(([parent]) => parent)];
}

/** Gives the tickers as an action begins. They count as such while it holds them up. */
export function resetTickers() {
  baseline = { at: performance.now(), tickers: new Set() };
  const tickers = currentTickers();
  baseline.tickers = new Set(tickers);
  return tickers;
}
