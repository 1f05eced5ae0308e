// The elements that listen for a click.

/** @type {WeakSet<Element>} */
const listening = new WeakSet();

/** @param {Element} element */
export const listensForClicks = (element) => listening.has(element);

/** Whatever its role, it has a listener for clicks or shows a hand. @param {Element} element */
export const invitesClicks = (element) =>
  listensForClicks(element) || getComputedStyle(element).cursor === "pointer";

/**
 * Gives the nodes back, so that the caller learns this tree's ids for them.
 * @param {{nodes: (Node | null)[]}} options
 */
export function noteListeners({ nodes }) {
  for (const node of nodes) if (node instanceof Element) listening.add(node);
  return nodes;
}
