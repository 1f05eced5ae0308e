// One call's choosing from a list that the page draws: finds its options once it is open, and reads its value.

import { hasValue } from "./controls.js";
import { closest, descendants, focused, holds, lineage } from "./dom.js";
import { isSecret } from "./known_elements.js";
import { layout } from "./layout.js";
import { nextFrame } from "./lazy_content.js";
import {
  OPENER,
  controlledBy,
  listControlOf,
  nativeListBehind,
  openerOf,
  valueBoxOf,
} from "./list_control.js";
import { OPTION, describeOptions, markedOptions, plainOptions } from "./list_options.js";
import { blockingModal } from "./modal.js";
import { blocksUnder, hidesContent, shownUnder } from "./shown.js";
import { squeeze } from "./strings.js";
import { isRendered, isShown } from "./visibility.js";

/**
 * @typedef {object} Choosing
 * @property {Element[]} chain The control and the elements around it.
 * @property {boolean} standing Its options are always shown.
 * @property {WeakSet<Node>} closedPage What was shown before it was opened.
 * @property {Element[]} options As they were last found.
 */

/** @type {Choosing | null} */
let choosing = null;

const shownInPage = () => [...shownUnder(document.documentElement)];

/** @param {Element} element */
const isOnShow = (element) => element.isConnected && isShown(element) && !lineage(element).some(hidesContent);

/** @param {Element} control */
const saysItIsOpen = (control) =>
  closest(control, `:is(${OPENER})[aria-expanded]`)?.getAttribute("aria-expanded") === "true";

/** The control, or the one that the page has drawn in its place. @param {Choosing} choosing */
function controlOf({ chain }) {
  const kept = chain.find((one) => one.isConnected) ?? null;
  return kept === chain[0] || !kept || kept === document.body ? (chain[0] ?? null) : listControlOf(kept);
}

/** @param {{node: Node | null}} options */
export function beginChoosing({ node }) {
  const control = node?.isConnected ? listControlOf(node) : null;
  if (!control) return null;
  const opens = control.matches(`${OPENER},[aria-expanded]`);
  const standing = !opens && markedOptions([...shownUnder(control)].slice(1)).length > 0;
  choosing = { chain: lineage(control), standing, closedPage: new WeakSet(), options: [] };
  if (!standing) noteClosedPage();
  if (saysItIsOpen(control)) {
    const shown = markedOptions(shownInPage());
    const floating = shown.filter((one) => floats(one, control));
    // A list that is added to the page when it opens is the last one there.
    const last = closest(shown.at(-1) ?? null, "[role=listbox]");
    const own = floating.length ? floating : shown.filter((one) => last && holds(last, one));
    for (const option of own) choosing.closedPage.delete(option);
  }
  return readChoices();
}

/** To be called before the list is opened: what is shown after that is the list. */
export function noteClosedPage() {
  if (choosing) choosing.closedPage = new WeakSet(shownInPage());
}

/** Whether a node is in a layer above the control. @param {Node} node @param {Element} control */
const floats = (node, control) =>
  lineage(node).some((one) => !holds(one, control) && /absolute|fixed/.test(getComputedStyle(one).position));

/** The lists that the control says it opens. @param {Element} control */
function namedLists(control) {
  const active = focused();
  const owners = [control, ...(active?.matches(OPENER) && saysItIsOpen(control) ? [active] : [])];
  const drawnFor = (/** @type {Element} */ list) =>
    // A list of no size is there for screen readers, and the one that is drawn stands beside it.
    isRendered(list) && saysItIsOpen(control) && hidesContent(list) ? list.parentElement : list;
  return owners
    .flatMap(controlledBy)
    .map(drawnFor)
    .filter((list) => list !== null)
    .filter((list) => !holds(list, control) && isOnShow(list));
}

/** @param {Choosing} choosing @param {Element} control @param {Element} valueBox */
function findOptions({ standing, closedPage }, control, valueBox) {
  const lists = standing ? [control] : namedLists(control);
  const inLists = [...new Set(lists.flatMap((list) => [...shownUnder(list)]))];
  const marked = markedOptions(inLists);
  if (marked.length) return { options: marked, areSure: true };
  const fresh = standing ? [] : shownInPage().filter((node) => !closedPage.has(node));
  // What is new in the control itself is a value that it shows.
  const apart = fresh.filter((node) => !holds(valueBox, node) || floats(node, control));
  const unnamed = markedOptions(apart);
  if (unnamed.length) return { options: unnamed, areSure: true };
  if (inLists.length) return { options: plainOptions(inLists), areSure: true };
  const inFlow = markedOptions(fresh);
  return { options: inFlow.length ? inFlow : plainOptions(apart), areSure: false };
}

/** The field that narrows the list. @param {Choosing} choosing @param {Element} control @param {Element} valueBox */
function filterOf({ closedPage, options }, control, valueBox) {
  const takesText = (/** @type {Element | null} */ one) =>
    one instanceof HTMLInputElement &&
    hasValue(one) &&
    !one.readOnly &&
    !one.disabled &&
    isShown(one) &&
    !one.matches("[inputmode=none],[aria-readonly=true],[aria-hidden=true],[type=password]");
  const popup = lineage(options[0] ?? null).findLast((one) => !closedPage.has(one));
  const isPart = (/** @type {Element} */ one) =>
    holds(control, one) ||
    !closedPage.has(one) ||
    (holds(valueBox, one) && one.matches("[aria-autocomplete],[type=search],[autocomplete=off]"));
  const near = [control, focused(), ...(popup ? descendants(popup) : []), ...descendants(valueBox)];
  return /** @type {HTMLInputElement | undefined} */ (
    near.find((one) => one && takesText(one) && isPart(one))
  );
}

/** What the closed control shows. @param {Element} control @param {Element} valueBox @param {Element[]} options */
function shownBy(control, valueBox, options) {
  const isList = (/** @type {Element} */ inner) =>
    !holds(inner, control) && (inner.matches("label") || options.includes(inner));
  const fields = [valueBox, ...descendants(valueBox)].filter(
    (one) => one instanceof HTMLInputElement && (one.type === "hidden" || hasValue(one)) && !isSecret(one),
  );
  const said = ["aria-label", "title"].map((name) => control.getAttribute(name));
  const values = fields.map((field) => /** @type {HTMLInputElement} */ (field).value);
  return [...blocksUnder(valueBox, isList), ...values, ...said].map(squeeze).filter(Boolean);
}

/** The words of the buttons that have opened with the options, and are none of them. @param {Choosing} choosing @param {Element} control */
function buttonsBeside({ closedPage, options }, control) {
  const [first] = options;
  const popup = lineage(first ?? null).findLast((one) => !closedPage.has(one) && !holds(one, control));
  const isButton = (/** @type {Element} */ one) =>
    one.matches("button,[role=button],[type=submit]") && isShown(one);
  const isStated = first?.matches(`${OPTION},input`);
  // Without roles, every button counts as an option. Those at the end of a dialog are unlike the rest.
  const isOption = (/** @type {Element} */ one) =>
    options.some((option) => holds(option, one) || holds(one, option)) &&
    (isStated || !holds(popup ?? control, blockingModal()));
  return (popup ? [...descendants(popup)] : [])
    .filter((one) => isButton(one) && !isOption(one))
    .map((one) => squeeze(one instanceof HTMLInputElement ? one.value : one.textContent))
    .filter((words) => /\p{L}{2}/u.test(words));
}

export function readChoices() {
  const control = choosing && controlOf(choosing);
  if (!choosing || !control) return null;
  const valueBox = choosing.standing ? control : valueBoxOf(control);
  const { options, areSure } = findOptions(choosing, control, valueBox);
  const listIsShown = areSure ? options.length > 0 : choosing.options.some(isOnShow);
  choosing.options = options;
  const multiple = closest(options[0] ?? control, "[aria-multiselectable=true]") !== null;
  const filter = choosing.standing ? undefined : filterOf(choosing, control, valueBox);
  const native = nativeListBehind(valueBox, control);
  return {
    opener: openerOf(control),
    isLink: control.matches(
      `a[href]:not([href^="#"],[href^="javascript:"],[href=""],[role],[aria-expanded],${OPENER})`,
    ),
    standing: choosing.standing,
    open: !choosing.standing && (listIsShown || (saysItIsOpen(control) && control.isConnected)),
    buttons: choosing.standing ? [] : buttonsBeside(choosing, control),
    inDialog:
      closest(control, "dialog,[role=dialog]") !== null || holds(blockingModal() ?? document.head, control),
    isStated: areSure || saysItIsOpen(control),
    options: describeOptions(options, multiple),
    shown: choosing.standing || !control.isConnected ? [] : shownBy(control, valueBox, options),
    behind: [...(native?.options ?? [])].map(({ label, value, selected }) => ({
      label: squeeze(label),
      value,
      selected,
      disabled: false,
    })),
    filter,
    filterText: filter?.value ?? "",
  };
}

/**
 * Scrolls the list to the options after those that it draws, or to its top. False if it did not move.
 * @param {{toTop: boolean}} options
 */
export async function scrollChoices({ toTop }) {
  const last = choosing?.options.findLast((option) => option.isConnected);
  const control = choosing?.chain[0];
  const scrolls = (/** @type {Element} */ one) =>
    one.scrollHeight > one.clientHeight + 8 &&
    getComputedStyle(one).overflowY !== "visible" &&
    one.clientHeight > 20;
  const list = layout
    .drawn(lineage(last ?? null))
    .find((one) => (one === control || !holds(one, control ?? null)) && scrolls(one));
  if (!list || !last) return false;
  const before = list.scrollTop;
  const ahead = last.getBoundingClientRect().top - list.getBoundingClientRect().top;
  list.scrollTo({ top: toTop ? 0 : before + Math.max(ahead, list.clientHeight * 0.8), behavior: "instant" });
  const moved = Math.abs(list.scrollTop - before) >= 1;
  // The page hears of it in the next frame, and has drawn by the one after. A hidden tab has no frames.
  for (let frames = moved ? 2 : 0; frames > 0; frames--) {
    await nextFrame();
  }
  return moved;
}

export function blurFocused() {
  const active = focused();
  if (active instanceof HTMLElement) active.blur();
}
