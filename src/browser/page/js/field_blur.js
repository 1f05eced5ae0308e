// A press takes the focus from the field before it. Tells what that changed from what the press did.

import { changeCount } from "./change_count.js";
import { hasValue } from "./controls.js";
import { allRoots, focused, holds, lineage, originOf } from "./dom.js";
import { layout } from "./layout.js";
import { flushMutations } from "./mutations.js";
import { acceptValues } from "./typed_values.js";

/** In pixels, between a field and its popup. */
const NEAR = 24;
const STATES = ["aria-checked", "aria-expanded", "aria-pressed", "aria-selected"];
/** In a document of more elements, finding out which text is shown would slow the press. */
const LARGE_DOCUMENT = 4000;

/**
 * How the page read at the press, and at the start and the end of the blur.
 * @type {{field: Element, isPart: boolean, atPress: string, atStart?: string, atEnd?: string, onEnd: () => void} | null}
 */
let blur = null;
let lastText = { changes: -1, text: "" };

/** The page's text and the states of its controls. A ripple or a focus ring is in neither. */
function readPage() {
  flushMutations();
  const roots = allRoots();
  if (lastText.changes !== changeCount()) {
    const isLarge = document.getElementsByTagName("*").item(LARGE_DOCUMENT) !== null;
    const own = isLarge ? document.body?.textContent : document.body?.innerText;
    lastText = { changes: changeCount(), text: own + roots.map((root) => root.textContent).join() };
  }
  const controls = roots.flatMap((root) => [
    ...root.querySelectorAll(`input,textarea,select,[${STATES.join("],[")}]`),
  ]);
  const states = controls.map((control) => {
    const { value, checked } = /** @type {HTMLInputElement} */ (control);
    return [value, checked, STATES.map((name) => control.getAttribute(name))];
  });
  return [document.title, scrollY, lastText.text, states].join();
}

/** Whether an element is a part of a field's own widget: its stepper, or something in its picker. @param {Element} hit @param {Element} field */
function isPartOf(hit, field) {
  const box = layout.boxOf(field);
  const touches = (/** @type {Element} */ one) => {
    const { top, height } = layout.boxOf(one);
    return top < box.top + box.height + NEAR && top + height > box.top - NEAR;
  };
  const own = lineage(hit).filter((one) => !holds(one, field));
  if (own.some((one) => /absolute|fixed/.test(getComputedStyle(one).position) && touches(one))) return true;
  return !/\p{L}/u.test(hit.textContent ?? "") && touches(hit) && own.length <= 4;
}

/** To be called as a press begins. @param {Element} hit @param {() => void} onEnd Is called once a field's blur has been handled. */
export function expectBlur(hit, onEnd) {
  const field = focused();
  const isField = hasValue(field) || (field instanceof HTMLElement && field.isContentEditable);
  lastText.changes = -1;
  blur = field && isField ? { field, isPart: isPartOf(hit, field), atPress: readPage(), onEnd } : null;
}

/** @param {Event} event */
function startBlur(event) {
  if (!blur || blur.atStart !== undefined || originOf(event) !== blur.field) return;
  blur.atStart = readPage();
  // What such a press has put into the field is what it was for. A picker may take any other as the end of typing.
  if (blur.isPart) acceptValues();
}

/** To be called at whatever follows the blur. True if there has been one. */
export function endBlur() {
  if (blur?.atStart === undefined) return false;
  if (blur.atEnd === undefined) {
    blur.atEnd = readPage();
    blur.onEnd();
  }
  return true;
}

/** Whether the blur changed a page that the press had left as it was. */
export const onlyBlurChangedPage = () =>
  blur?.atEnd !== undefined && blur.atPress === blur.atStart && blur.atStart !== blur.atEnd;

export function changedSinceBlur() {
  lastText.changes = -1;
  return blur?.atEnd !== readPage();
}

export function forgetBlur() {
  blur = null;
}

export function watchBlurs() {
  for (const type of ["change", "blur"]) addEventListener(type, startBlur, true);
  addEventListener("focus", endBlur, true);
}
