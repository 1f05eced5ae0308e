// Native lists.

import { announceChange, controlOf } from "./controls.js";
import { closest } from "./dom.js";
import { squeeze } from "./strings.js";

/** @param {Node | null} node */
function selectOf(node) {
  const control = node && (closest(node, "select") ?? controlOf(node));
  return control instanceof HTMLSelectElement ? control : null;
}

/** Null for anything but a native list. @param {{node: Node | null}} options */
export function describeList({ node }) {
  const list = selectOf(node);
  const describe = (/** @type {HTMLOptionElement} */ option) => ({
    label: squeeze(option.label),
    value: option.value,
    disabled: option.matches(":disabled"),
    selected: option.selected,
  });
  return list && { node: list, multiple: list.multiple, options: [...list.options].map(describe) };
}

/** Gives the list as the page then leaves it. @param {{node: Node | null, indexes: number[]}} options */
export function choose({ node, indexes }) {
  const list = selectOf(node);
  if (!list) return null;
  list.focus({ preventScroll: true });
  for (const option of list.options) option.selected = indexes.includes(option.index);
  announceChange(list);
  return describeList({ node });
}
