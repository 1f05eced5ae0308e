// A press takes the focus from the field before it. Tells what that changed from what the press did.

import { changeCount } from "./change_count.js";
import { hasValue } from "./controls.js";
import { allRoots, focused, originOf } from "./dom.js";
import { flushMutations } from "./mutations.js";
import { acceptValues } from "./typed_values.js";

const STATES = ["aria-checked", "aria-expanded", "aria-pressed", "aria-selected"];
/** In a document of more elements, finding out which text is shown would slow the press. */
const LARGE_DOCUMENT = 4000;

/**
 * How the page read at the press, and at the start and the end of the blur.
 * @type {{field: Element, atPress: string, atStart?: string, atEnd?: string, onEnd: () => void} | null}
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

/** To be called as a press begins. @param {() => void} onEnd Is called once a field's blur has been handled. */
export function expectBlur(onEnd) {
  const field = focused();
  const isField = hasValue(field) || (field instanceof HTMLElement && field.isContentEditable);
  lastText.changes = -1;
  blur = field && isField ? { field, atPress: readPage(), onEnd } : null;
}

/** @param {Event} event */
function startBlur(event) {
  if (!blur || blur.atStart !== undefined || originOf(event) !== blur.field) return;
  blur.atStart = readPage();
  // What the press itself has put into a field is what it was for.
  acceptValues();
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
