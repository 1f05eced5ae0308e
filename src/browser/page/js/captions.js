// Which controls a label or a caption speaks of.

import { isPlacedFor } from "./caption_places.js";
import { CONTROL, labelsOf } from "./controls.js";
import { closest, descendants, holds, lineage, parentOf, rootOf } from "./dom.js";
import { isDrawnSwitch } from "./drawn_state.js";
import { layout } from "./layout.js";
import { invitesClicks } from "./listeners.js";
import { linesOf, textsUnder } from "./shown.js";
import { squeeze } from "./strings.js";
import { flowsInline, isShown } from "./visibility.js";
import { DROP_DOWN, LABEL } from "./words.js";

/** Around a caption, anything of more elements is a part of the page and not one field. */
const FIELD_ELEMENTS = 80;
const CAPTION_CHARS = 60;
const TICK = "[type=checkbox],[type=radio]";
export const FIELD = "input,select,textarea,button,[role=combobox],[role=textbox]";

/** The elements whose `attribute` names this one. @param {Element} element @param {string} attribute */
export const referrers = (element, attribute) =>
  element.id
    ? [...rootOf(element).querySelectorAll(`[${attribute}]`)].filter((one) =>
        one.getAttribute(attribute)?.split(/\s+/).includes(element.id),
      )
    : [];

/** What the page ties to these words, by `for` or by `aria-labelledby`. @param {Element} element */
export function labelledBy(element) {
  const label = closest(element, "label");
  // `control` is empty for a label of anything but a native field.
  const target = label instanceof HTMLLabelElement && rootOf(label).getElementById(label.htmlFor);
  const captions = lineage(element)
    .slice(0, 3)
    .filter((one) => one === label || one.textContent === element.textContent);
  return [...(target ? [target] : []), ...captions.flatMap((one) => referrers(one, "aria-labelledby"))];
}

/**
 * Whether words that are tied to no control may be taken for this one's caption. They may not if it has a label of
 * its own, or if words like them stand between the two: those are its caption, and these belong to a fixed value.
 * @param {Element} words @param {Element} control
 */
export function maySpeakFor(words, control) {
  const labels = [...labelsOf(control), ...(control.ariaLabelledByElements ?? [])];
  const isOthers = (/** @type {Element} */ label) =>
    !holds(label, words) &&
    !holds(words, label) &&
    !holds(control, label) &&
    /\p{L}/u.test(label.textContent ?? "");
  if (labels.length && labels.every(isOthers)) return false;
  if (!labels.length && !isPlacedFor(words, control, frameOf(control))) return false;
  const caption = closest(words, "label") ?? words;
  const around = lineage(caption).find((one) => holds(one, control));
  const precedes = (/** @type {Node} */ one, /** @type {Node} */ other) =>
    one.compareDocumentPosition(other) === Node.DOCUMENT_POSITION_FOLLOWING;
  const isCaptionBetween = (/** @type {Element} */ one) =>
    precedes(caption, one) &&
    precedes(one, control) &&
    (one.localName === "label" || one.getAttribute("class") === caption.getAttribute("class")) &&
    isShown(one) &&
    /\p{L}/u.test(one.textContent ?? "") &&
    !isHint(one) &&
    !holds(frameOf(control), one);
  return ![...(around?.getElementsByTagName(caption.localName) ?? [])].some(isCaptionBetween);
}

/** The only control beside a caption that is tied to none. @param {Element} element */
export function controlBeside(element) {
  if (closest(element, CONTROL) || element.querySelector(CONTROL) || !element.textContent?.trim())
    return null;
  for (const around of lineage(element).slice(1, 4)) {
    if (around.getElementsByTagName("*").item(FIELD_ELEMENTS)) break;
    const isThere = (/** @type {Element} */ one) => isShown(one) || one.matches(TICK);
    const [first, ...others] = [...descendants(around)].filter((one) => one.matches(CONTROL) && isThere(one));
    if (first)
      return others.every((other) => holds(first, other)) && maySpeakFor(element, first) ? first : null;
  }
  return null;
}

/** @param {Element} element */
const takesClicks = (element) => element.matches(CONTROL) || invitesClicks(element);

/** The outermost things to click under `root`, two at the most. @param {Element} root */
function firstWidgets(root) {
  /** @type {Element[]} */
  const found = [];
  const todo = [...root.children];
  for (let next = todo.pop(); next && found.length < 2; next = todo.pop()) {
    if (!isShown(next)) continue;
    if (takesClicks(next)) found.push(next);
    else todo.push(...next.children);
  }
  return found;
}

/** The one switch or drop-down that the page has drawn beside these words. @param {Element} element */
export function widgetBeside(element) {
  if (takesClicks(element) || !element.textContent?.trim() || firstWidgets(element).length) return null;
  const isDrawnList = (/** @type {Element} */ one) =>
    !one.matches("input,select,a") &&
    [one, one.parentElement].some((part) => DROP_DOWN.test(part?.getAttribute("class") ?? ""));
  for (const around of lineage(element).slice(1, 4)) {
    if (takesClicks(around)) break;
    const [first, another] = firstWidgets(around);
    // Among several fields side by side, a label speaks of the next one.
    const next = another && around === element.parentElement ? element.nextElementSibling : null;
    const only = next ? (takesClicks(next) ? next : firstWidgets(next)[0]) : another ? null : first;
    if (first)
      return only && (isDrawnSwitch(only) || isDrawnList(only)) && maySpeakFor(element, only) ? only : null;
  }
  return null;
}

/** A sentence between a caption and its field. @param {Element} element */
function isHint(element) {
  const text = squeeze(element.textContent);
  return text.length > CAPTION_CHARS || (/[.。!]["”»)]?$/.test(text) && text.length > CAPTION_CHARS / 4);
}

/** What follows a caption and its hint. @param {Element} caption */
export function blockAfter(caption) {
  const next = caption.nextElementSibling;
  const hasControl =
    next?.matches(`${CONTROL},[contenteditable]`) || next?.querySelector(`${CONTROL},[contenteditable]`);
  return next && !hasControl && isHint(next) ? next.nextElementSibling : next;
}

/** The field that follows a label which is tied to none. @param {Element} element @param {string} editable A selector. */
export function fieldAfter(element, editable) {
  if ((takesClicks(element) && !element.matches("label")) || !element.textContent?.trim()) return null;
  const isField = (/** @type {Element} */ one) => one.matches(editable) && !one.matches(TICK) && isShown(one);
  for (const caption of lineage(element).slice(0, 3)) {
    if (caption.querySelector(CONTROL) || squeeze(caption.textContent).length > 3 * CAPTION_CHARS) break;
    const next = blockAfter(caption);
    const [only, another] = next ? [next, ...descendants(next)].filter(isField) : [];
    if (only) return another || !maySpeakFor(element, only) ? null : only;
  }
  const beside = element.matches(LABEL) ? controlBeside(element) : null;
  return beside && isField(beside) ? beside : null;
}

/** The words right before a control, or after a tick box. @param {Element} control @param {boolean} after */
function textBeside(control, after) {
  const step = (/** @type {Node} */ node) => (after ? node.nextSibling : node.previousSibling);
  const isControl = (/** @type {Node | null} */ node) =>
    node instanceof Element && (node.matches(`${CONTROL},script,style`) || node.querySelector(CONTROL));
  let beside = step(control);
  while (beside && !beside.textContent?.trim() && !isControl(beside)) beside = step(beside);
  const before =
    !after &&
    beside instanceof Element &&
    !isControl(beside) &&
    isHint(beside) &&
    beside.previousElementSibling;
  if (before && !isControl(before) && !isHint(before)) beside = before;
  return beside && !isControl(beside) && !(beside instanceof Comment)
    ? ([...textsUnder(beside)].at(0) ?? null)
    : null;
}

/** All of the caption that a text is part of: a word of it may be bold, or a link. @param {Text} text */
export function captionAround(text) {
  const isWords = (/** @type {Node | null} */ node) =>
    node !== null &&
    (!(node instanceof Element) ||
      (flowsInline(getComputedStyle(node)) &&
        !node.matches(`br,${FIELD}`) &&
        !node.querySelector(`br,${FIELD}`)));
  /** @type {Node} */
  let first = text;
  while (first.parentElement && isWords(first.parentElement)) first = first.parentElement;
  while (first.previousSibling && isWords(first.previousSibling)) first = first.previousSibling;
  const run = [first];
  for (let next = first.nextSibling; next && isWords(next); next = next.nextSibling) run.push(next);
  return (
    linesOf(run.flatMap((node) => [...textsUnder(node)])).find(({ nodes }) => nodes.includes(text))?.text ??
    ""
  );
}

/**
 * The box that is drawn around a field which has none of its own, with its values and buttons, or a slider's track.
 * @param {Element} field
 */
export function frameOf(field) {
  const hasEdge = (/** @type {Element} */ one) => {
    const { borderBottomWidth, borderBottomColor, boxShadow } = getComputedStyle(one);
    return (
      (parseFloat(borderBottomWidth) > 0 && !/^rgba.*, 0\)$/.test(borderBottomColor)) || boxShadow !== "none"
    );
  };
  const own = layout.boxOf(field);
  if (field.matches("[role=slider],[type=range]")) {
    const isTrack = (/** @type {Element} */ one) => Math.max(one.clientWidth, one.clientHeight) > 60;
    return lineage(field).slice(0, 4).find(isTrack) ?? field;
  }
  if (!field.matches("input,textarea,[contenteditable],[role=combobox]") || field.matches(TICK)) return field;
  // An editor's frame also holds its toolbar, and a list's several rows of chips.
  const room = own.height + (field.matches("input:not([role=combobox])") ? 20 : 130);
  for (const around of layout.drawn(lineage(field).slice(0, 8))) {
    const box = around.getBoundingClientRect();
    if (box.height > room || around.querySelector("label") || around.matches("td,tr,li,form,body")) break;
    const isOutline = (/** @type {Element} */ one) =>
      one !== field && one.matches("fieldset") && hasEdge(one);
    if (!(hasEdge(around) && layout.isPerceivable(around)) && ![...around.children].some(isOutline)) continue;
    // A card around a field without an edge has the caption in it.
    const [first] = textsUnder(around, (one) => one.matches(`${CONTROL},[contenteditable]`));
    const isCaptioned =
      first &&
      !takesClicks(parentOf(first) ?? around) &&
      parseFloat(getComputedStyle(around).paddingTop) >= 10;
    if (isCaptioned && box.height > own.height + 30) return field;
    const isAsLarge = (/** @type {Element} */ one) => {
      const { width, height } = one.getBoundingClientRect();
      return Math.abs(width - box.width) <= 4 && Math.abs(height - box.height) <= 4;
    };
    return lineage(around).slice(0, 3).findLast(isAsLarge) ?? around;
  }
  return field;
}

/**
 * The words that a person would take for the label of a nameless control, and the element that holds both.
 * @param {Element} control @param {boolean} needsLabel Only words that are marked up as a label will do.
 */
export function captionOf(control, needsLabel) {
  const isTick = control.matches(`${TICK},label,[role=switch]`) || isDrawnSwitch(control);
  const caption = (/** @type {Text | null | undefined} */ words, /** @type {Element | null} */ around) => {
    const name = words ? captionAround(words) : "";
    const counts =
      /\p{L}/u.test(name) && name.length <= CAPTION_CHARS && (!needsLabel || closest(words ?? null, LABEL));
    return counts ? { name, around } : null;
  };
  const whole = control.closest("label") ?? frameOf(control);
  const hasOtherWords = (/** @type {Element} */ around) =>
    !textsUnder(around, (one) => one === whole).next().done;
  let inner = whole;
  for (const around of lineage(whole).slice(1, 7)) {
    // A box in a row that can be clicked is not what the row's words are the name of.
    if (
      around.matches("tr,[role=row],body") ||
      (!around.matches("label") && takesClicks(around) && hasOtherWords(around))
    )
      break;
    const isOwn = (/** @type {Element} */ one) => holds(one, whole) || holds(whole, one);
    const isAlone =
      firstWidgets(around).every(isOwn) &&
      [...around.querySelectorAll("input,select,textarea")].every(
        (one) => isOwn(one) || !isShown(one) || one.ariaHidden === "true",
      );
    // A switch has its words before it as often as after it.
    if (!isAlone && control.matches("[role=switch]:not(input)")) break;
    const isSmall = !around.getElementsByTagName("*").item(FIELD_ELEMENTS);
    const after = isTick && (isAlone || control.matches(TICK)) ? textBeside(inner, true) : null;
    const words = isAlone && isSmall ? textsUnder(around, (one) => one === whole).next().value : null;
    // What follows a field is its unit or a hint.
    const first =
      words && (isTick || words.compareDocumentPosition(whole) & Node.DOCUMENT_POSITION_FOLLOWING)
        ? words
        : null;
    const before = textBeside(inner, false);
    const beside = isTick ? [after, first, before] : [before ?? first];
    const found = caption(
      beside.find((one) => one && isPlacedFor(one, control, whole)),
      around,
    );
    if (found) return found;
    if (!isAlone || (!isSmall && hasOtherWords(around))) break;
    inner = around;
  }
  return null;
}
