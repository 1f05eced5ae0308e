// Where a drag ends.

import { closest, elementOf, lineage, parentOf } from "./dom.js";
import { squeeze } from "./strings.js";

/** Where to let go of a drag. @param {{node: Node | null, position: string}} options */
export function dropPoint({ node, position }) {
  const element = node && elementOf(node);
  if (!element?.isConnected) return null;
  // A row is named by the words in it, but is dropped on as a whole.
  const fillsParent = (/** @type {Element} */ one) =>
    squeeze(parentOf(one)?.textContent) === squeeze(one.textContent) &&
    parentOf(one)?.childElementCount === 1;
  const item =
    (position === "onto"
      ? null
      : (closest(element, "li,tr,[draggable=true]") ?? lineage(element).find((one) => !fillsParent(one)))) ??
    element;
  const box = item.getBoundingClientRect();
  const beside = (item.nextElementSibling ?? item.previousElementSibling)?.getBoundingClientRect();
  const sideways = beside !== undefined && Math.abs(beside.left - box.left) > Math.abs(beside.top - box.top);
  const share = { before: 0.2, after: 0.8 }[position] ?? 0.5;
  return {
    x: box.left + box.width * (sideways ? share : 0.5),
    y: box.top + box.height * (sideways ? 0.5 : share),
  };
}
