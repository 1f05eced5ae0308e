// The click listeners that a script can see, for an engine that tells of none.

import { allRoots } from "./dom.js";
import { noteListeners } from "./listeners.js";
import { visitedByPartialWalk } from "./walk.js";

/** @type {Element[]} */
let lastVisible = [];

/** @param {Element} element */
const hasHandler = (element) =>
  (element instanceof HTMLElement || element instanceof SVGElement) &&
  (element.onclick || element.onmousedown || element.onpointerdown || element.ondblclick);

/**
 * Those set as an attribute or a property, as React does.
 * In a large document, new ones are looked for only where it has changed.
 */
export function visibleListeners() {
  const changed = visitedByPartialWalk();
  const candidates = changed
    ? [...new Set([...lastVisible.filter((element) => element.isConnected), ...changed])]
    : allRoots().flatMap((root) => [...root.querySelectorAll("*")]);
  lastVisible = candidates.filter(hasHandler);
  return noteListeners({ nodes: lastVisible });
}
