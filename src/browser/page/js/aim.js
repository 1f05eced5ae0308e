// Where a person would point at an element: at its words, its handle or its stroke.

import { middleOf, overlap, viewportBox } from "./clipping.js";
import { CONTROL } from "./controls.js";
import { descendants, elementAt, holds, lineage, parentOf } from "./dom.js";
import { isMarkedClickable } from "./known_elements.js";
import { rangeOver, textsUnder } from "./shown.js";
import { fold, squeeze } from "./strings.js";
import { isPerceivable } from "./visibility.js";

/** Something taller than this may be an area, such as a map, whose words are only a caption. */
const AREA_HEIGHT = 200;
const TEXTS_TRIED = 40;
/** The parts of these that take a click do what the whole is there for. */
const ITEM = "[role=option],[role=treeitem],[role=tab],[role^=menuitem],[role=columnheader],th";

/** @param {Element} element */
export const isOwnControl = (element) =>
  element.matches(`${CONTROL},label[for],[onclick]`) || isMarkedClickable(element);

/**
 * Whether `hit` is a part of the target with other words than its first. A listener further up may give it another job.
 * @param {Element | null} hit @param {Element} target
 */
export function isOtherPart(hit, target) {
  if (!hit || !holds(target, hit) || target.matches(CONTROL) || !squeeze(hit.textContent)) return false;
  return !holds(hit, textsUnder(target).next().value ?? hit);
}

/**
 * The middle of the target's own words, unless its own middle leads to the same element.
 * @param {Element} target @param {string} words The words that it was named by.
 */
export function pointOnWords(target, words) {
  const box = target.getBoundingClientRect();
  if (!target.firstElementChild && !target.shadowRoot) return null;
  if (target.matches("[contenteditable],[role=slider],svg")) return null;
  if (box.height > AREA_HEIGHT && !words) {
    const middle = middleOf(overlap(box, viewportBox()) ?? box);
    if (!isOtherPart(elementAt(middle.x, middle.y), target)) return null;
  }
  // The words in a list's box are its values, which may have buttons that remove them.
  if (
    !words &&
    !target.matches(ITEM) &&
    (target.matches("[role=combobox]") || target.querySelector("[role=combobox],select"))
  )
    return null;
  const whole = squeeze(target.textContent);
  const isApart = (/** @type {Element} */ inner) =>
    inner.matches(CONTROL) ||
    (isOwnControl(inner) && !target.matches(ITEM) && squeeze(inner.textContent) !== whole);
  const texts = [];
  for (const text of textsUnder(target, isApart)) {
    if (/[\p{L}\p{N}]/u.test(text.data) && texts.push(text) === TEXTS_TRIED) break;
  }
  const said = (/** @type {Text} */ text) => fold(text.data);
  const wanted = fold(words);
  const text =
    texts.find((one) => said(one) === wanted) ?? texts.find((one) => said(one).includes(wanted)) ?? texts[0];
  const [line, holder] = text ? [rangeOver(text).getClientRects()[0], parentOf(text)] : [];
  if (!line || !holder) return null;
  const { x, y } = middleOf(box);
  return elementAt(x, y) === holder ? { x, y } : middleOf(line);
}

/** @param {Element} element */
const looksGrabbable = (element) =>
  element.getAttribute("draggable") === "true" ||
  /^(grab|move|all-scroll|[nr][so]w?-resize)$/.test(getComputedStyle(element).cursor);

/** The one handle by which the target, or the row that it names, is dragged. @param {Element} target */
export function handleOf(target) {
  const chain = lineage(target);
  if (chain.slice(0, 6).some(looksGrabbable)) return null;
  const height = target.getBoundingClientRect().height;
  for (const row of chain.slice(0, 4)) {
    if (row.querySelectorAll("*").length > 60 || row.getBoundingClientRect().height > 4 * height + 40) break;
    const all = [...descendants(row)].filter((one) => looksGrabbable(one) && isPerceivable(one));
    const outermost = all.filter((one) => !all.some((other) => other !== one && holds(other, one)));
    const [handle, another] = outermost;
    if (handle) return another || /[\p{L}\p{N}]{3}/u.test(handle.textContent ?? "") ? null : handle;
  }
  return null;
}

/** Points along the lines that an SVG element draws. @param {Element} target */
export function* pointsOnStroke(target) {
  if (!(target instanceof SVGElement)) return;
  const shapes = [target, ...target.querySelectorAll("*")].filter((one) => one instanceof SVGGeometryElement);
  for (const shape of shapes.filter((one) => one.checkVisibility()).slice(0, 4)) {
    const [length, matrix] = [shape.getTotalLength(), shape.getScreenCTM()];
    if (!length || !matrix) continue;
    for (const share of [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95]) {
      const { x, y } = shape.getPointAtLength(share * length).matrixTransform(matrix);
      yield { x: Math.round(x), y: Math.round(y) };
    }
  }
}

/**
 * The drawn item that says what an option for screen readers does.
 * @param {Element} option
 */
export function drawnOption(option) {
  const name = squeeze(option.ariaLabel ?? option.textContent);
  const list = option.closest("[role=listbox]");
  const around = list && !isPerceivable(list) ? parentOf(list) : null;
  const text = around && [...textsUnder(around)].find((one) => squeeze(one.data) === name);
  return text ? parentOf(text) : null;
}

/** The link that has the title of an item, which the tree shows as one control with it. @param {Element} item */
export function titleLink(item) {
  if (!item.matches("[role=treeitem],[role=tab],[role=menuitem]")) return null;
  const [title] = textsUnder(item);
  const link = title?.parentElement?.closest("a[href]");
  return link && link !== item && item.contains(link) ? link : null;
}
