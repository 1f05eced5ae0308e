// One call's choosing of a date or time in a picker: finds the control, what it opens, and what it shows.

import { readCalendar } from "./calendars.js";
import { blockAfter, frameOf, labelledBy, maySpeakFor } from "./captions.js";
import { CONTROL, controlOf, hasValue } from "./controls.js";
import { closest, descendants, elementOf, focused, holds, lineage } from "./dom.js";
import { describeField } from "./field.js";
import { gapBetweenBoxes } from "./layers.js";
import { OPENER } from "./list_control.js";
import { invitesClicks } from "./listeners.js";
import { ACTION_WORDS, wordsOf } from "./markup_names.js";
import { withMonthNumbers } from "./month_names.js";
import { followerOf } from "./redrawn.js";
import { blocksUnder, hidesContent, shownUnder, textsUnder } from "./shown.js";
import { watchValue } from "./typed_values.js";
import { isShown } from "./visibility.js";
import { PICKER } from "./words.js";

/** A picker that was open already lies no further from its control. */
const REACH = 60;

/**
 * @typedef {object} Picking
 * @property {() => Element | null} control
 * @property {boolean} standing The control is the calendar itself.
 * @property {WeakSet<Node>} closedPage What was shown before it was opened.
 * @property {Element | null} popup
 */

/** @type {Picking | null} */
let picking = null;

/** @param {Element} element */
function offersChoice(element) {
  const { cells, columns, timeFields } = readCalendar(element);
  const isClock = timeFields.length > 1 && timeFields.length <= 3 && element.textContent?.includes(":");
  return cells.length > 0 || columns.length > 0 || Boolean(isClock && element.clientHeight < 120);
}

/** @param {Element} element */
const fieldsIn = (element) =>
  [element, ...descendants(element)].filter((one) => hasValue(one) && isShown(one));

/** @param {Element} element */
const takesClicks = (element) =>
  element.matches("button,[role=button],[role=combobox]") || invitesClicks(element);

/** A button that could do anything is not pressed for being given a date. @param {Element} button @param {boolean} hasCaption */
function looksLikePicker(button, hasCaption) {
  if (closest(button, "a[href]:not([href^='#']),[type=submit]")) return false;
  if (button.matches(`${OPENER},[aria-expanded]`)) return true;
  const text = button.textContent ?? "";
  const markup = lineage(button)
    .slice(0, 2)
    .flatMap((one) => wordsOf(`${one.getAttribute("class")} ${one.id}`))
    .join(" ");
  const showsDate = /\d+\D{1,4}\d+\D{1,4}\d+|\d:\d\d/.test(withMonthNumbers(text)) && text.length < 60;
  return (PICKER.test(markup) || (showsDate && hasCaption)) && !ACTION_WORDS.test(text.toLowerCase());
}

/** What a picker may fill. @param {Node} node */
function controlFor(node) {
  const [element, own] = [elementOf(node), controlOf(node)];
  if (!element || !own) return null;
  const field = describeField(node);
  if (field) return field.kind === "line" && !field.secret ? field.node : null;
  const pressed = lineage(own)
    .slice(0, 3)
    .filter((one) => one.clientHeight < 100)
    .findLast(takesClicks);
  if (own.matches(CONTROL) || pressed) {
    const button = own.matches(CONTROL) ? own : (pressed ?? own);
    return (
      fieldsIn(button)[0] ??
      (looksLikePicker(button, own !== element && !holds(own, element)) ? button : null)
    );
  }
  const blocks = [
    ...labelledBy(element),
    ...lineage(element)
      .slice(0, 3)
      .filter((one) => !one.querySelector(CONTROL))
      .map(blockAfter),
  ];
  const block = [element, ...blocks].find((one) => one && (one !== element || offersChoice(one)));
  if (!block || offersChoice(block)) return block ?? null;
  const [first, ...others] = fieldsIn(block);
  const control = first ?? [block, ...descendants(block)].find((one) => isShown(one) && takesClicks(one));
  if (!control || !maySpeakFor(element, control)) return null;
  return (first ? others.every((other) => holds(frameOf(first), other)) : looksLikePicker(control, true))
    ? control
    : null;
}

/** @param {{node: Node | null}} options */
export function beginPicking({ node }) {
  const control = node?.isConnected && controlFor(node);
  if (!control) return null;
  const closedPage = new WeakSet(shownUnder(document.documentElement));
  picking = {
    control: followerOf(control),
    standing: offersChoice(control) && control.clientHeight > 120,
    closedPage,
    popup: null,
  };
  return readPicker();
}

/** What may be its picker, the nearest first. @param {Picking} picking @param {Element} control */
function popupsOf({ closedPage, popup }, control) {
  if (popup?.isConnected && isShown(popup) && !lineage(popup).some(hidesContent) && offersChoice(popup))
    return [popup];
  const floats = (/** @type {Element} */ one) =>
    /absolute|fixed/.test(getComputedStyle(one).position) && one.clientHeight > 30;
  const own = frameOf(control).getBoundingClientRect();
  const gap = (/** @type {Element} */ one) => gapBetweenBoxes(one.getBoundingClientRect(), own);
  // In Firefox, `:focus-within` stops matching while another tab is in front.
  const active = focused();
  const mayBeOpen = control.matches("[aria-expanded=true]") || (active && holds(control, active)) || popup;
  /** @type {Set<Element>} */
  const found = new Set();
  for (const text of textsUnder(document.documentElement)) {
    if (!/^\s*(\d{1,4}(\D|$)|:\s*$)/.test(text.data) || !(mayBeOpen || !closedPage.has(text))) continue;
    const apart = lineage(text).filter((one) => !holds(one, control));
    const layer = apart.findLast(floats);
    const fresh = closedPage.has(text)
      ? null
      : layer && !closedPage.has(layer)
        ? layer
        : apart.findLast((one) => !closedPage.has(one));
    const candidate = fresh ?? (layer && gap(layer) <= REACH ? layer : null);
    if (candidate) found.add(candidate);
  }
  return [...found].sort((a, b) => gap(a) - gap(b)).slice(0, 4);
}

/** @param {Element} popup */
const hasDays = (popup) =>
  [...textsUnder(popup)].filter(({ data }) => /^\s*\d{1,2}\s*$/.test(data)).length >= 28;

export function readPicker() {
  const control = picking?.control();
  if (!picking || !control) return null;
  const popups = picking.standing ? [control] : popupsOf(picking, control);
  const root = popups.find(offersChoice) ?? null;
  picking.popup = root ?? picking.popup;
  const frame = frameOf(control);
  const fields = fieldsIn(frame).filter((one) => !root || !holds(root, one));
  const shown = fields.length
    ? fields.map((field) => (hasValue(field) ? field.value : ""))
    : blocksUnder(control, (inner) => inner === root);
  const buttons = [...frame.querySelectorAll("button")].filter(
    (one) => isShown(one) && !(root && holds(root, one)),
  );
  const calendar = root && readCalendar(root);
  const isChosen = (/** @type {{node: Element}} */ { node }) =>
    lineage(node)
      .slice(0, 3)
      .some((one) => one.matches("[aria-selected=true],[aria-pressed=true],[aria-checked=true]"));
  return {
    openers: [
      control,
      ...buttons.slice(-1).filter((one) => !/clear|close/i.test(one.ariaLabel ?? one.className)),
    ],
    standing: picking.standing,
    format:
      hasValue(control) && !control.matches("[readonly],[inputmode=none]")
        ? describeField(control)?.format
        : null,
    isPair: fields.length === 2,
    isAtStart: fields.length === 2 && fields[1] !== focused(),
    inDialog: lineage(control).some(
      (one) => one.matches("dialog,[role=dialog]") || getComputedStyle(one).position === "fixed",
    ),
    shown: picking.standing ? "" : shown.join(" – "),
    inNumbers: picking.standing ? "" : withMonthNumbers(shown.join(" – ")),
    chosen: calendar?.cells.filter(isChosen) ?? [],
    calendar,
    isUnreadable: !root && popups.some(hasDays),
  };
}

/** Many pickers close only at a press outside them. A real one might land on a control. */
export function pressBesidePicker() {
  const around = (picking && closest(picking.control(), "dialog,[role=dialog],form")) ?? document.body;
  const init = { bubbles: true, composed: true };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"])
    around.dispatchEvent(
      type.startsWith("pointer") ? new PointerEvent(type, init) : new MouseEvent(type, init),
    );
}

/** Has its fields watched until they are sent, as typed ones are. */
export function watchPicked() {
  const control = picking && !picking.standing && picking.control();
  for (const field of control ? fieldsIn(frameOf(control)) : []) if (hasValue(field)) watchValue(field);
}
