// Native lists.

import { announceChange, controlOf } from "./controls.js";
import { closest } from "./dom.js";
import { widgetFor } from "./list_control.js";
import { squeeze } from "./strings.js";
import { acceptValue, watchValue } from "./typed_values.js";

/** @param {Node | null} node */
function selectOf(node) {
  const control = node && (closest(node, "select") ?? controlOf(node));
  return control instanceof HTMLSelectElement && !widgetFor(control) ? control : null;
}

/** @param {HTMLOptionElement} option */
const describeOption = (option) => ({
  label: squeeze(option.label),
  value: option.value,
  disabled: option.matches(":disabled"),
  selected: option.selected,
});

/** Null for anything but a native list, or a field with a `datalist`. @param {{node: Node | null}} options */
export function describeList({ node }) {
  const list = selectOf(node);
  // The caller judges what it is told here.
  if (list) acceptValue(list);
  if (list) return { node: list, multiple: list.multiple, options: [...list.options].map(describeOption) };
  const field = node && controlOf(node);
  const suggestions = field instanceof HTMLInputElement ? field.list : null;
  const options = [...(suggestions?.querySelectorAll("option") ?? [])].map(describeOption);
  return suggestions ? { node: field, multiple: false, suggests: true, options } : null;
}

/** Gives the list as the page then leaves it. @param {{node: Node | null, indexes: number[]}} options */
export function choose({ node, indexes }) {
  const list = selectOf(node);
  if (!list) return null;
  list.focus({ preventScroll: true });
  for (const option of list.options) option.selected = indexes.includes(option.index);
  announceChange(list);
  watchValue(list);
  return describeList({ node });
}
