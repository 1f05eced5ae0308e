// The elements that listen for a click.

import { allRoots } from "./dom.js";

/** @type {WeakSet<Element>} */
const listening = new WeakSet();

/** @param {Element} element */
export const listensForClicks = (element) => listening.has(element);

/**
 * Gives the nodes back, so that the caller learns this tree's ids for them.
 * @param {{nodes: (Node | null)[]}} options
 */
export function noteListeners({ nodes }) {
  for (const node of nodes) if (node instanceof Element) listening.add(node);
  return nodes;
}

/** For an engine that tells of no listeners: those set as an attribute or a property, as React does. */
export function visibleListeners() {
  const listens = (/** @type {Element} */ element) =>
    (element instanceof HTMLElement || element instanceof SVGElement) &&
    (element.onclick || element.onmousedown || element.onpointerdown || element.ondblclick);
  return noteListeners({
    nodes: allRoots()
      .flatMap((root) => [...root.querySelectorAll("*")])
      .filter(listens),
  });
}
