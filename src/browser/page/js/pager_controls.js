// What a control near a list states about itself, and what its words suggest.

import { addressOf } from "./cell_text.js";
import { isDisabled } from "./controls.js";
import { closest, descendants, lineage } from "./dom.js";
import { listensForClicks } from "./listeners.js";
import { textIn } from "./row_identity.js";
import { anyOf, squeeze } from "./strings.js";
import {
  ACTIONS,
  CURRENT_PAGE,
  LOAD_MORE,
  NEXT,
  NEXT_CLASS,
  NEXT_PAGE,
  PAGER,
  PREVIOUS,
  RIGHT_ARROW,
} from "./words.js";

export const PRESSABLE =
  "a[href],button,summary,[role=button],[role=link],[role=tab],[role=combobox],[onclick]," +
  "input[type=button],input[type=submit],input[type=image]";
const FIELD = "select,textarea,input:not([type=hidden],[type=submit],[type=button],[type=image])";
/** These state that they do something else than to bring rows. */
const OTHER_PURPOSE =
  "[aria-haspopup]:not([aria-haspopup=false]),[aria-pressed],[aria-expanded=true],[role=tab],[role=combobox]," +
  "[role=switch],[role=checkbox],[role=menuitem],[type=reset],[download],[target=_blank],label,label *,input[type=checkbox]," +
  "[role=radio],[role=option],[role=radiogroup] *,[role=tablist] *";
/** Numbers that have one of these among them are the steps of a form, or days. */
const OTHER_CURRENT = "[aria-current=step],[aria-current=date],[aria-current=time]";
const MOST_CHARS = 120;

/** In the order in which they are tried. @type {[string, RegExp][]} */
const HINTS = Object.entries({ more: LOAD_MORE, nextPage: NEXT_PAGE, next: NEXT, previous: PREVIOUS }).map(
  ([hint, words]) => [hint, new RegExp(`^${anyOf(words)}$`, "u")],
);
const SAYS_ACTION = new RegExp(`(^| )${anyOf(ACTIONS)}`, "u");

/** Without a role, by a listener or by its pointer. A wrapper leaves that to the control in it. @param {Element} element @param {CSSStyleDeclaration} style */
export function isControl(element, style) {
  const isStated = element.matches(PRESSABLE);
  if (!isStated && style.cursor !== "pointer" && !listensForClicks(element)) return false;
  if (element.matches("a,button,input")) return true;
  const isSmall = (element.textContent?.length ?? 0) < 4 * MOST_CHARS && textIn(element).length < MOST_CHARS;
  const isList = !isStated && [...element.children].filter((child) => textIn(child)).length > 1;
  return isSmall && !isList && !element.querySelector(`${PRESSABLE},${FIELD}`);
}

/** The control, and the wrappers that hold nothing else. @param {Element} control */
function withWrappers(control) {
  const around = lineage(control).slice(0, 3);
  const shared = around.findIndex(
    (one, at) => at > 0 && (one.childElementCount > 1 || textIn(one) !== textIn(control)),
  );
  return shared < 0 ? around : around.slice(0, shared);
}

/** @param {Element} control */
const textOfControl = (control) => (control instanceof HTMLInputElement ? control.value : textIn(control));

/** @param {Element} control */
function labelsOf(control) {
  const named = [...withWrappers(control), ...[...descendants(control)].slice(0, 3)];
  const given = named.flatMap((one) => ["aria-label", "title", "alt"].map((name) => one.getAttribute(name)));
  return [textOfControl(control), ...given].map(squeeze).filter(Boolean);
}

/** Without its arrows, and what it adds in brackets. @param {string} label */
const wordsOf = (label) =>
  squeeze(label.replace(/(?<=\S.*)[(（].*/u, "").replace(/[^\p{L}\p{N}]+/gu, " ")).toLowerCase();

/** A guess at what it does. @param {Element} control */
export function hintOf(control) {
  const labels = labelsOf(control).map(wordsOf);
  const [hint] = HINTS.find(([, words]) => labels.some((label) => words.test(label))) ?? [];
  // A pager names a row in brackets, but what "Show more" adds there may be its price.
  if (hint) return hint === "more" && /[(（].*\p{L}/u.test(textOfControl(control)) ? null : hint;
  const sign = textOfControl(control).trim();
  const classes = [...withWrappers(control), ...descendants(control)].map((one) => one.getAttribute("class"));
  const isLeftwards = getComputedStyle(control).direction === "rtl";
  if (/^[‹<❮«]{1,2}$/u.test(sign) || sign === (isLeftwards ? "→" : "←")) return "previous";
  if (/^[›>▶❯]$/u.test(sign) || sign === (isLeftwards ? "←" : "→")) return "arrow";
  if (/^(»|>>|››)$/u.test(sign)) return "doubleArrow";
  const icons = [sign, ...classes].map((one) => one ?? "");
  if (icons.some((icon) => RIGHT_ARROW.test(icon) || NEXT_CLASS.test(icon)))
    return icons.some((icon) => /double|last/i.test(icon)) ? "doubleArrow" : "arrow";
  return labels.some((label) => SAYS_ACTION.test(label)) ? "action" : null;
}

/** @param {Element} control */
const formSentBy = (control) =>
  (control instanceof HTMLButtonElement || control instanceof HTMLInputElement) &&
  /^(submit|image)$/.test(control.type)
    ? control.form
    : null;

/** The numbers that it sends with its form. @param {Element} control */
function numbersSentBy(control) {
  const fields = [control, ...(formSentBy(control)?.querySelectorAll("input[type=hidden]") ?? [])];
  return fields
    .map((one) => one.getAttribute("value") ?? "")
    .filter((one) => /^\d{1,9}$/.test(one))
    .map(Number);
}

/** Such as the button of a search field, or the "Apply" beside a list of actions. @param {Element} control */
function servesField(control) {
  const [own, ...around] = lineage(withWrappers(control).at(-1) ?? control).slice(0, 2);
  const neighbours = [own.previousElementSibling, own.nextElementSibling];
  const isField = (/** @type {Element | null} */ one) => {
    const field = one?.matches(FIELD) ? one : one?.querySelector(FIELD);
    // One that holds a number may be the pager's.
    return field && !/^\d+$/.test(/** @type {HTMLInputElement} */ (field).value);
  };
  return neighbours.some(isField) && around[0]?.querySelectorAll(PRESSABLE).length < 3;
}

/** @param {Element} control @param {CSSStyleDeclaration} style */
export function describeControl(control, style) {
  const [parts, group] = [withWrappers(control), groupOf(control)];
  const hasClass = (/** @type {RegExp} */ words) =>
    parts.some((one) => words.test(one.getAttribute("class") ?? ""));
  const { backgroundColor } = getComputedStyle(parts.at(-1) ?? control);
  const rel = control.getAttribute("rel")?.toLowerCase().split(" ") ?? [];
  return {
    text: textOfControl(control).slice(0, MOST_CHARS),
    name: (labelsOf(control).find((label) => /[\p{L}\p{N}]/u.test(label)) ?? textOfControl(control)).slice(
      0,
      MOST_CHARS,
    ),
    isEnabled: !isDisabled(control) && !hasClass(/(\b|_)disabled\b/i),
    isCurrent: parts.some((one) => one.matches("[aria-current]:not([aria-current=false])")),
    looksCurrent: hasClass(CURRENT_PAGE),
    look: [style.color, style.backgroundColor, style.fontWeight, backgroundColor].join(),
    address: control.matches("a") ? addressOf(control).slice(0, 4000) : "",
    rel: rel.includes("next") ? "next" : rel.some((one) => /^prev/.test(one)) ? "previous" : null,
    hint: hintOf(control),
    marksPage: group.querySelector(":scope>[aria-current=page],:scope>*>[aria-current=page]") !== null,
    submits: formSentBy(control) !== null,
    numbers: numbersSentBy(control).slice(0, 40),
    inPager: closest(control, PAGER) !== null && !closest(control, PAGER)?.matches("body,html"),
    hasOtherPurpose:
      control.matches(OTHER_PURPOSE) ||
      (group.childElementCount < 50 && group.querySelector(OTHER_CURRENT) !== null),
    servesField: servesField(control),
  };
}

/** What it is in one with, if that holds other controls. @param {Element} control */
export const groupOf = (control) => withWrappers(control).at(-1)?.parentElement ?? control;
