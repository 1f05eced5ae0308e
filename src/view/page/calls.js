// The list of the agent's calls, newest first.

import { make, part } from "./dom.js";

/** @typedef {{number: number, tool: string, began: number, end?: {took: number, verdict: string, tab: string | null, answer: string}}} Call */

const MOST_CALLS = 100;

/** @type {Map<number, HTMLLIElement>} */
const items = new Map();

/** @param {Call} call */
function summaryOf({ tool, began, end }) {
  const verdict = make("span", end?.verdict ?? "running");
  verdict.className = "verdict";
  verdict.dataset.verdict = verdict.textContent ?? "";
  const took = end && (end.took < 1000 ? `${end.took} ms` : `${(end.took / 1000).toFixed(1)} s`);
  const facts = [end?.tab, took, new Date(began).toLocaleTimeString([], { timeStyle: "short" })].filter(
    Boolean,
  );
  const gist = end?.answer.split("\n", 1)[0].replace(/^tab_id=\S+ /, "") ?? "";
  return [make("strong", tool), verdict, make("small", facts.join(" · ")), make("q", gist)];
}

/** @param {Call[]} calls */
export function showCalls(calls) {
  for (const call of calls) {
    let item = items.get(call.number);
    if (!item) {
      item = make("li", make("details", make("summary"), make("pre")));
      items.set(call.number, item);
      part("calls").prepend(item);
    }
    item.querySelector("summary")?.replaceChildren(...summaryOf(call));
    item.querySelector("pre")?.replaceChildren(call.end?.answer ?? "It has not answered yet.");
  }
  for (const number of [...items.keys()].slice(0, -MOST_CALLS)) {
    items.get(number)?.remove();
    items.delete(number);
  }
  part("no-calls").hidden = items.size > 0;
}
