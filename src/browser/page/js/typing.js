// One call's typing: keeps its keys inside the field, and reads the field back.

import { hasValue } from "./controls.js";
import { focused, holds, lineage } from "./dom.js";
import { editContextOf, isHiddenInput } from "./drawn_editor.js";
import { textOf } from "./field.js";
import { advanceProbe, openProbe } from "./first_key_probe.js";
import { layout } from "./layout.js";
import { pollActivity } from "./settling.js";
import { textsUnder } from "./shown.js";
import { boxesBetween, continues } from "./split_code.js";
import { hasAlteredValue, watchValue } from "./typed_values.js";

/** @import {Probe} from "./first_key_probe.js" */

const TYPING_GUARD_MS = 10000;
/** What an editor makes of shortcuts such as `- ` and `**`. */
const FORMATTED = "li,h1,h2,h3,h4,h5,h6,blockquote,pre,code,b,strong,i,em,s,del,mark,hr,a";

/**
 * @typedef {object} Typing
 * @property {HTMLElement[]} fields More than one in a split code.
 * @property {number} until When the guard on keys ends.
 * @property {Event[]} keys The events of the last key.
 * @property {Element | null} focusTakenBy Where a key would have gone, had the guard not stopped it.
 * @property {Probe | null} probe
 * @property {boolean} watches The field is to keep its text until that is sent.
 * @property {"key" | "insertion" | null} lastInput How the last text to reach the page came.
 * @property {string} lastEventType
 * @property {string} sent The text that has reached the field.
 * @property {Element | null} around The small part of the page that the field is in.
 * @property {string[]} wordsAround Its texts before the typing.
 */

/** @type {Typing | null} */
let typing = null;

/** @param {Element} field */
function surroundingsOf(field) {
  let found = null;
  for (const one of lineage(field).slice(1, 5)) {
    if (one.childElementCount > 40 || one.getElementsByTagName("*").item(120)) break;
    found = one;
  }
  return found;
}

/** @param {Element | null} element */
const wordsIn = (element) => (element ? Array.from(textsUnder(element), (text) => text.data.trim()) : []);

/** The texts that have come to stand beside the field, such as tags. @param {Typing} typing */
function newWordsAround({ around, wordsAround }) {
  const old = [...wordsAround];
  const fresh = wordsIn(around).filter((words) => !old.includes(words) || !old.splice(old.indexOf(words), 1));
  return fresh.map((words) => words.slice(old.find((start) => words.startsWith(start))?.length));
}

/** Puts the caret back behind the text, if the page has moved it into what was just typed. @param {Typing} typing */
function keepCaret(typing) {
  const field = currentField();
  if (!(field instanceof HTMLInputElement || (hasValue(field) && !isHiddenInput(field)))) return;
  const { selectionStart: start, selectionEnd: end, value } = field;
  const rest = value.slice(start ?? value.length).toLowerCase();
  const isOwnText =
    start === end &&
    rest !== "" &&
    (start === 0 || rest.length > 1) &&
    typing.sent.toLowerCase().endsWith(rest);
  if (isOwnText) field.setSelectionRange(value.length, value.length);
}

/** Goes by `input`, since text that a script inserts has no `beforeinput`. @param {Event} event */
function noteSent(event) {
  if (!typing || !event.isTrusted || !(event instanceof InputEvent)) return;
  typing.sent = event.inputType === "insertText" ? typing.sent + (event.data ?? "") : "";
}

/** Gives a field the focus. Keys are not guarded yet. @param {HTMLElement} field @param {boolean} watches */
export function beginTyping(field, watches) {
  const around = hasValue(field) ? surroundingsOf(field) : null;
  /** @type {Typing} */
  const begun = (typing = {
    fields: [field],
    until: 0,
    keys: [],
    focusTakenBy: null,
    probe: null,
    watches,
    lastInput: null,
    lastEventType: "",
    sent: "",
    around,
    wordsAround: wordsIn(around),
  });
  field.focus({ preventScroll: true });
  return begun;
}

/** Leaves the field and comes back to it. */
export function commitField() {
  const field = currentField();
  field?.blur();
  field?.focus({ preventScroll: true });
}

export function endTyping() {
  typing = null;
}

export const currentField = () => typing?.fields.at(-1) ?? null;

/** Whether the focus is where the text belongs. */
export function keepsFocus() {
  const field = currentField();
  const active = focused();
  if (!typing || !field) return false;
  if (active && holds(field, active)) return true;
  if (!continues(field, active)) return false;
  if (!field.isConnected) typing.fields.pop();
  else if (hasValue(active)) active.select();
  typing.fields.push(/** @type {HTMLElement} */ (active));
  return true;
}

/** @param {Typing} typing */
function renewGuard(typing) {
  typing.until = performance.now() + TYPING_GUARD_MS;
}

/**
 * Whether an event comes after a first key that the page did not simply take.
 * @param {Typing} typing
 * @param {Event} event
 */
function followsFailedProbe(typing, event) {
  const { probe } = typing;
  if (!probe || probe.isRead) return false;
  // A dialog may have held the page for longer than the guard lasts.
  if (probe.state === "open" && probe.pressed) renewGuard(typing);
  if (performance.now() > typing.until) return false;
  typing.probe = advanceProbe(probe, event, () => viewField(typing));
  return typing.probe.state === "failed";
}

/** @param {Typing} typing @param {Event} event */
function noteInputKind(typing, { type }) {
  if (type === "keydown") typing.lastInput = "key";
  const keyIsDown = ["keydown", "keypress"].includes(typing.lastEventType);
  if (type === "beforeinput" && !keyIsDown) typing.lastInput = "insertion";
  typing.lastEventType = type;
}

/** @param {Event} event */
function checkKey(event) {
  if (!typing || !event.isTrusted) return;
  noteInputKind(typing, event);
  if (!followsFailedProbe(typing, event)) {
    if (event.type === "keyup" || performance.now() > typing.until) return;
    typing.keys = event.type === "keydown" ? [event] : [...typing.keys.slice(0, 2), event];
    if (keepsFocus()) return keepCaret(typing);
    typing.focusTakenBy = focused();
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function watchKeys() {
  for (const type of ["keydown", "keypress", "beforeinput", "keyup"]) addEventListener(type, checkKey, true);
  addEventListener("input", noteSent, true);
}

/**
 * Focuses a field and selects what typing is to replace.
 * @param {{node: HTMLElement | null, append: boolean, first: string | null, watches: boolean}} options `first` asks for a
 *   probe with that key.
 */
export function enterField({ node, append, first, watches }) {
  if (!node) return null;
  const typing = beginTyping(node, watches);
  if (focused() === node && hasValue(node) && !isHiddenInput(node)) {
    if (append) node.setSelectionRange(node.value.length, node.value.length);
    else node.select();
  } else if (focused() === node && node.isContentEditable) {
    getSelection()?.selectAllChildren(node);
    // The key that then takes the caret into the last line may not work, and text must not replace a
    // selection.
    if (append) getSelection()?.collapseToEnd();
  } else if (!append) {
    const context = editContextOf(node);
    context?.updateSelection(0, context.text.length);
  }
  renewGuard(typing);
  typing.probe = first === null ? null : openProbe(node, first, append);
  return viewField(typing);
}

/** Ends any probe. @param {{done: boolean}} options `done` lifts the guard on keys. */
export function readField({ done }) {
  if (!typing) return null;
  if (done) typing.until = 0;
  else renewGuard(typing);
  if (typing.probe) typing.probe.isRead = true;
  const [own, field] = [typing, currentField()];
  if (own.watches && own.fields.length === 1 && hasValue(field) && !isHiddenInput(field))
    watchValue(field, () => newWordsAround(own));
  return viewField(own);
}

/** The last reading, if the probe is passed. */
export async function readFieldOnceDrawn() {
  const own = typing;
  await pollActivity({ frame: true, sinceInput: true });
  // The caller may have stopped waiting, and typed on.
  const probe = own === typing ? own?.probe : null;
  return probe && !probe.isRead ? readField({ done: probe.state === "passed" }) : null;
}

/** @param {Typing} typing */
function viewField(typing) {
  const held = keepsFocus();
  const last = typing.fields.at(-1) ?? null;
  // A split code may also spread one insertion over its boxes and skip ahead.
  const boxes = typing.fields.length > 1 ? boxesBetween(typing.fields) : typing.fields;
  const text = boxes.map(textOf).join("");
  const isPlain = last instanceof HTMLInputElement;
  return {
    text,
    beside: text.endsWith(typing.sent) && typing.sent ? [] : newWordsAround(typing),
    completion:
      isPlain && last.selectionEnd === text.length && last.selectionStart
        ? text.slice(last.selectionStart)
        : "",
    partial: last !== null && !isPlain && layout.drawsPart(last),
    formatted: Boolean(last?.querySelector(FORMATTED)),
    fields: boxes.length,
    held,
    full:
      hasValue(last) &&
      last.maxLength > 0 &&
      last.value.length >= last.maxLength &&
      last.selectionStart === last.selectionEnd,
    lost: typing.focusTakenBy !== null,
    focus: typing.focusTakenBy ?? focused(),
    handledKey: typing.keys.some((event) => event.defaultPrevented),
    complaint: hasValue(last) ? last.validationMessage : "",
    probe: typing.probe?.state,
    hasAlteredValue: hasAlteredValue(),
    // Chromium drops keys while a dialog is open, so one that was sent behind an insertion may never come.
    endsInInsertion: typing.lastInput === "insertion",
  };
}
