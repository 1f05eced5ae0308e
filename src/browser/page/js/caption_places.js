// Whether the place of some words agrees with their being a field's caption.

import { CONTROL, labelsOf } from "./controls.js";
import { holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { textsUnder } from "./shown.js";
import { isShown } from "./visibility.js";

const FIELD =
  "input:not([type=hidden],[type=submit],[type=button],[aria-hidden=true]),select,textarea,[role=combobox],[role=switch]";
/** A larger part of the page is no group of fields. */
const MOST_ELEMENTS = 150;

/** @param {Node} one @param {Node} other */
const precedes = (one, other) =>
  Boolean(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);

/**
 * The side of the fields on which their words stand, if they take turns and only one side has words at its end.
 * @param {Element} around @param {Element[]} fields
 */
function sideOfWords(around, fields) {
  const texts = [...textsUnder(around, (one) => one.matches(CONTROL))].filter(({ data }) =>
    /\p{L}/u.test(data),
  );
  const hasWordsBetween = (/** @type {Element | undefined} */ one, /** @type {Element | undefined} */ next) =>
    texts.some((text) => (!one || precedes(one, text)) && (!next || precedes(text, next)));
  if (!fields.slice(1).every((field, at) => hasWordsBetween(fields[at], field))) return null;
  const [first] = fields;
  const [leads, trails] = [hasWordsBetween(undefined, first), hasWordsBetween(fields.at(-1), undefined)];
  const isNamed = labelsOf(first).length > 0 || first.matches("[placeholder],[aria-label],[aria-labelledby]");
  return leads === trails ? null : leads ? "before" : isNamed ? null : "after";
}

/** Level with it, or above or below it. @param {DOMRect} one @param {DOMRect} other */
const isInLine = (one, other) =>
  (one.top < other.bottom && other.top < one.bottom) || (one.left < other.right && other.left < one.right);

/**
 * False if the words are those of another field: they stand on the side where the others have none, or in line with
 * another field and not with this one.
 * @param {Node} words @param {Element} field @param {Element} frame The box around the field.
 */
export function isPlacedFor(words, field, frame) {
  const around = lineage(words).find((one) => holds(one, field));
  if (!around || holds(frame, words) || around.getElementsByTagName("*").item(MOST_ELEMENTS)) return true;
  const all = [...around.querySelectorAll(FIELD)].filter(isShown);
  const fields = all.filter(
    (one) => one === field || !(holds(frame, one) || all.some((other) => other !== one && holds(other, one))),
  );
  if (fields.length < 2 || !fields.includes(field)) return true;
  const side = sideOfWords(around, fields);
  if (side && side !== (precedes(words, field) ? "before" : "after")) return false;
  const box = layout.boxOfNode(words);
  return (
    isInLine(box, layout.boxOfNode(frame)) ||
    !fields.some((other) => other !== field && isInLine(box, layout.boxOfNode(other)))
  );
}
