// Whether a control belongs to the words that `within` has found, or to the item beside theirs. The tree cannot say:
// it drops the wrappers of items that are not built alike, as when one of them lacks the control.

import { closest, elementOf, holds, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { textsUnder } from "./shown.js";
import { isShown } from "./visibility.js";

const ROW = "tr,[role=row]";
const ITEM = "li,article,[role=listitem],[role=treeitem]";
const HEADING = "h1,h2,h3,h4,h5,h6,legend,[role=heading]";
const SECTION = "fieldset,section,article,aside,form,details,dialog,li,[role=dialog],[role=region]";

/** One may have a class more, for its state. @param {Element} one @param {Element} other */
function areAlike(one, other) {
  const [fewer, more] = [one.classList, other.classList].toSorted((a, b) => a.length - b.length);
  return (
    one.localName === other.localName &&
    one.getAttribute("role") === other.getAttribute("role") &&
    (fewer.length ? [...fewer].every((name) => more.contains(name)) : more.length === 0)
  );
}

/** @param {Element} one @param {Element} other */
function areLevel(one, other) {
  const [a, b] = [layout.boxOf(one), layout.boxOf(other)];
  return !(a.top >= b.top + b.height || b.top >= a.top + a.height);
}

/** @param {Element} root */
const wordedUnder = (root) => [...textsUnder(root)].filter((text) => /[\p{L}\p{N}]/u.test(text.data));

/** Whether an item has a part of its own that is built as `title` is. @param {Element} item @param {Element} title @param {Element} control */
const hasTitleLike = (item, title, control) =>
  [...item.getElementsByTagName(title.localName)].some(
    (one) =>
      areAlike(one, title) && !holds(control, one) && !holds(one, control) && isShown(one) === isShown(title),
  );

/** @param {Element} words @param {Element} control */
function isOwn(words, control) {
  const [ownRow, row] = [closest(words, ROW), closest(control, ROW)];
  const around = lineage(words).find((one) => holds(one, control));
  if (!around || around === words || holds(control, words)) return true;
  // A cell that spans several rows speaks for no one of them.
  const spanOf = (/** @type {Element} */ one) => Number(closest(one, "td,th")?.getAttribute("rowspan") ?? 1);
  if (ownRow && ownRow === row && spanOf(words) > spanOf(control)) return false;
  if (ownRow && row && (ownRow !== row || around === row)) return true;
  const heading = closest(words, HEADING);
  const section = heading && closest(heading, SECTION);
  if (heading && section && !holds(section, control) && section.textContent !== heading.textContent)
    return false;
  const [own, other] = [words, control].map((one) => lineage(one)[lineage(one).indexOf(around) - 1]);
  if (around.matches(ITEM) || (wordedUnder(own).length === 1 && areLevel(words, control))) return true;
  const isCard = [around.previousElementSibling, around.nextElementSibling].some(
    (one) => one?.className && areAlike(one, around),
  );
  if (own !== words && areAlike(own, other)) return !hasTitleLike(other, words, control);
  if (isCard) return true;
  // Sections without wrappers each start with a title that is built like the others.
  const siblings = [...around.children];
  const later = siblings.slice(siblings.indexOf(own) + 1, siblings.indexOf(other) + 1);
  const isTitle = (/** @type {Element} */ one) =>
    areAlike(one, own) && wordedUnder(one).some((text) => !holds(control, text));
  return !later.some((one) => (own.className || one === other) && isTitle(one));
}

/** @param {{words: Node | null, control: Node | null}} options */
export function belongsTo(options) {
  const [words, control] = [options.words, options.control].map((node) =>
    node?.isConnected ? elementOf(node) : null,
  );
  return !words || !control || isOwn(words, control);
}
