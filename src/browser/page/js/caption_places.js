// Whether the place of some words agrees with their being a field's caption.

import { CONTROL, labelsOf } from "./controls.js";
import { holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { textsUnder } from "./shown.js";
import { isShown } from "./visibility.js";

const FIELD =
  "input:not([type=hidden],[type=submit],[type=button],[aria-hidden=true]),select,textarea,[role=combobox],[role=switch]";
const TICK = "[type=checkbox],[type=radio],[role=switch]";
/** A larger part of the page is no group of fields. */
const MOST_ELEMENTS = 150;

/** @param {Node} one @param {Node} other */
const precedes = (one, other) =>
  Boolean(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);

/**
 * The side of the fields on which their words stand, if they take turns. Boxes with like words at both ends leave it unclear.
 * @param {Element} around @param {Element[]} fields
 */
function sideOfWords(around, fields) {
  const texts = [...textsUnder(around, (one) => one.matches(CONTROL))].filter(({ data }) =>
    /\p{L}/u.test(data),
  );
  const between = (/** @type {Element | undefined} */ one, /** @type {Element | undefined} */ next) =>
    texts.filter((text) => (!one || precedes(one, text)) && (!next || precedes(text, next)));
  if (!fields.slice(1).every((field, at) => between(fields[at], field).length)) return null;
  const [first, second] = fields;
  const last = fields[fields.length - 1];
  const [lead, trail] = [between(undefined, first).at(-1), between(last, undefined).at(0)];
  if (!lead && !trail) return null;
  const isNamed = labelsOf(first).length > 0 || first.matches("[placeholder],[aria-label],[aria-labelledby]");
  if (!lead || !trail) return lead ? "before" : isNamed ? null : "after";
  if (!fields.every((field) => field.matches(TICK))) return null;
  const [inner] = between(first, second);
  // A question or a remark is written otherwise than the captions, or stands on another line.
  const isCaption = (/** @type {Text} */ text, /** @type {Element} */ field) =>
    text.parentElement?.localName === inner.parentElement?.localName &&
    text.parentElement?.className === inner.parentElement?.className &&
    [/[:?：？]\s*$/, /^\s*[(（*]/].every((mark) => mark.test(text.data) === mark.test(inner.data)) &&
    isLevel(layout.boxOfNode(text), layout.boxOfNode(field));
  const [leads, trails] = [isCaption(lead, first), isCaption(trail, last)];
  return leads && trails ? "unclear" : leads ? "before" : trails ? "after" : null;
}

/** @param {DOMRect} one @param {DOMRect} other */
const isLevel = (one, other) => one.top < other.bottom && other.top < one.bottom;

/** Level with it, or above or below it. @param {DOMRect} one @param {DOMRect} other */
const isInLine = (one, other) => isLevel(one, other) || (one.left < other.right && other.left < one.right);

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
