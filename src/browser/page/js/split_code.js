// A code that is typed across several small boxes.

import { hasValue } from "./controls.js";
import { holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { isShown } from "./visibility.js";

/** @param {Element} box */
export const isNarrow = (box) => layout.boxOf(box).width <= 90;

/**
 * Whether the page handing the focus from one field to the next is part of typing, as in a split code.
 * @param {Element} from
 * @param {Element | null} to
 */
export function continues(from, to) {
  if (!hasValue(from) || !hasValue(to) || from.type !== to.type) return false;
  if (!from.isConnected) return from.name === to.name && from.id === to.id;
  const full =
    (from.maxLength > 0 && from.value.length >= from.maxLength && to.maxLength > 0) ||
    (from.value !== "" && isNarrow(from) && isNarrow(to) && (from.maxLength < 0 || to.maxLength === 1));
  return (
    full &&
    lineage(from)
      .slice(1, 5)
      .some((group) => holds(group, to))
  );
}

/** @param {HTMLElement[]} fields */
export function boxesBetween(fields) {
  const group = lineage(fields[0] ?? null).find((one) => fields.every((field) => holds(one, field)));
  const all = /** @type {Element[]} */ (
    [...(group?.querySelectorAll("input") ?? [])].filter((one) => hasValue(one) && isShown(one))
  );
  const places = fields.map((field) => all.indexOf(field));
  return places.includes(-1) ? fields : all.slice(Math.min(...places), Math.max(...places) + 1);
}
