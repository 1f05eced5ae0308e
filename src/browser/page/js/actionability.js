// Whether a target can be acted on now, and at which point. If not, why.

import { lastActivity } from "./activity.js";
import { drawnOption, handleOf, isOwnControl, pointOnWords, titleLink } from "./aim.js";
import { movedBy } from "./animations.js";
import { fieldAfter, widgetBeside } from "./captions.js";
import { isOutOfView, visiblePart } from "./clipping.js";
import { CONTROL, controlOf, isDisabled, labelsOf } from "./controls.js";
import { closest, elementAt, elementOf, holds, lineage } from "./dom.js";
import { isHiddenInput } from "./drawn_editor.js";
import { EDITABLE, describeField } from "./field.js";
import { boxesOf, findPoint, reaches } from "./hit_test.js";
import { layout } from "./layout.js";
import { listLabelledBy, openerOf } from "./list_control.js";
import { blockingModal } from "./modal.js";
import { coverOf } from "./overlays.js";
import { guardPress, releasePressGuard } from "./press_guard.js";
import { currentCopy, isRedrawnOften } from "./redrawn.js";
import { WAYS_TO_SCROLL, bringIntoView } from "./scroll.js";
import { hasAlteredValue } from "./typed_values.js";
import { isPerceivable, isRendered, isShown } from "./visibility.js";

/** @param {Element} element */
export function motionOf(element) {
  const chain = lineage(element);
  const animations = chain
    .flatMap((one) => one.getAnimations())
    .filter((animation) => animation.playState === "running");
  return {
    arriving: animations.some(movedBy),
    unsteady:
      animations.length > 0 ||
      performance.now() - Math.max(lastActivity("style"), lastActivity("scroll")) < 60,
  };
}

/**
 * `scroll` asks for the nth way of scrolling, since a frame above this one hid the last point.
 * @typedef {{node: Node | null, purpose: "press" | "hover" | "grab" | "type", words: string, scroll: number | null}}
 *   Check
 */

/** @param {Check} asked @param {number} scrolls How many ways of scrolling may be tried. */
export function checkActionability(asked, scrolls = WAYS_TO_SCROLL) {
  const options = asked.purpose === "type" ? asked : { ...asked, node: currentCopy(asked.node) };
  const field =
    options.purpose === "type" && options.node?.isConnected ? describeField(options.node) : undefined;
  if (field === null) return { state: "unfit" };
  const { node, purpose } = options;
  const option = purpose === "press" && node instanceof HTMLOptionElement && isInDropDown(node) ? node : null;
  const seen = checkPointer(
    { ...options, node: field?.node ?? option?.closest("select") ?? layout.partToAimAt(node, purpose) },
    scrolls,
  );
  return seen.state === "ready"
    ? { ...seen, field, option: option?.label, hasAlteredValue: hasAlteredValue() }
    : seen;
}

/** @param {HTMLOptionElement} option */
const isInDropDown = (option) => option.closest("select")?.matches(":not([multiple],[size]),[size='1']");

/** @param {Node | null} node @param {Check["purpose"]} purpose */
export function partToAimAt(node, purpose) {
  const element = node?.isConnected ? elementOf(node) : null;
  if (!element) return node;
  if (element.matches("[role=option]")) return drawnOption(element) ?? node;
  const link = purpose === "press" ? titleLink(element) : null;
  if (link) return link;
  const list = purpose === "press" ? listLabelledBy(element) : null;
  if (list) return openerOf(list);
  if (purpose === "press" && !closest(element, "label[for]"))
    return (
      widgetBeside(element) ?? (closest(element, CONTROL) ? null : fieldAfter(element, EDITABLE)) ?? node
    );
  return (purpose === "grab" ? handleOf(element) : null) ?? node;
}

/** When each target was last scrolled to. @type {WeakMap<Element, number>} */
const scrolledTo = new WeakMap();
/** A target that is out of view again within this was put back by the page. */
const UNDONE_SCROLL_MS = 500;

/**
 * Whether the page keeps the target out of view. Maps and carousels do, but pan to what gets the focus.
 * @param {Element} target
 */
function resistsScrolling(target) {
  if (!isOutOfView(target)) return false;
  const resists = performance.now() - (scrolledTo.get(target) ?? -Infinity) < UNDONE_SCROLL_MS;
  scrolledTo.set(target, performance.now());
  if (resists && target instanceof HTMLElement) target.focus({ preventScroll: true });
  return resists;
}

/** For a target that may yet be refused. @param {Pick<Check, "node" | "purpose">} options */
export const checkWithoutScrolling = (options) =>
  checkActionability({ ...options, words: "", scroll: null }, 0);

/** @param {Check} options @param {number} scrolls */
function checkPointer(options, scrolls) {
  const { node, purpose } = options;
  const target = node?.isConnected ? elementOf(node) : null;
  if (!node || !target) return { state: "gone" };
  if ((purpose === "press" || purpose === "type") && isDisabled(controlOf(node) ?? node))
    return { state: "disabled" };
  return layout.findPointOn(target, { ...options, node }, scrolls);
}

/** @param {Element} target @param {Check & {node: Node}} check @param {number} scrolls */
export function findPointOn(target, { node, purpose, words, scroll }, scrolls) {
  const accepts = reaches(target, purpose === "type");
  // A styled checkbox is pressed through its label, and a code editor's own field cannot be seen.
  const unseen = !isPerceivable(target) || (target instanceof HTMLTextAreaElement && isHiddenInput(target));
  const standIns = !unseen
    ? []
    : purpose === "type" || target.matches("textarea,[role=combobox],input[aria-haspopup],[type=range]")
      ? lineage(target).slice(1).filter(isPerceivable).slice(0, 1)
      : labelsOf(target);
  const shown =
    node === target
      ? [...standIns, target, ...labelsOf(target)].filter(
          (one) => isShown(one) || (!one.checkVisibility() && isRendered(one)),
        )
      : [node];
  const surfaces = shown.filter((one) => boxesOf(one).length);
  const first = surfaces[0] && elementOf(surfaces[0]);
  if (!first || (purpose === "type" && !isShown(target))) return { state: "hidden" };
  const [frame] = standIns.filter((one) => holds(one, target) && !one.matches("label,body"));
  const around = purpose === "type" ? standIns[0] : frame;
  const within = (/** @type {Element | null} */ hit) =>
    accepts(hit) || (around !== undefined && reaches(around, purpose === "type")(hit));
  const look = () =>
    findPoint(
      surfaces.flatMap((one) => boxesOf(one, words)),
      target,
      within,
      first === node && (purpose === "press" || purpose === "hover") ? pointOnWords(first, words) : null,
      purpose === "press" || purpose === "grab",
    );
  if (scroll !== null) bringIntoView(first, scroll);
  let found = look();
  let scrolled = scroll !== null;
  if (!found.point && scrolls > 0 && resistsScrolling(first)) return { state: "clipped" };
  // A list may ignore the pointer until it has rested, which scrolling it again would put off for ever.
  const isResting = () =>
    getComputedStyle(first).pointerEvents === "none" &&
    visiblePart(first.getBoundingClientRect(), first) !== null;
  for (let attempt = 0; !found.point && attempt < scrolls && !isResting(); attempt++) {
    const before = first.getBoundingClientRect();
    bringIntoView(first, attempt);
    const after = first.getBoundingClientRect();
    scrolled ||= after.top !== before.top || after.left !== before.left;
    const again = look();
    found = again.point ? again : { ...again, ...found };
  }
  const { arriving, unsteady } = motionOf(first);
  if (arriving) return { state: "moving" };
  if (!found.point && found.crowded) return { state: "crowded" };
  if (!found.point && isOutOfView(first)) return { state: "clipped" };
  if (!found.point) {
    const why =
      found.cover && !holds(found.cover, target) ? coverOf(found.cover, target) : unreachable(target);
    const isScripted =
      why.state === "hidden" && purpose === "press" && scrolls > 0 && isForScreenReaders(target);
    return isScripted ? { state: "ready", point: { x: 0, y: 0 }, unsteady: false, scripted: true } : why;
  }
  if (purpose === "press") {
    const isCopy = (/** @type {Element | null} */ hit) => {
      const copy = currentCopy(target);
      return copy !== target && copy instanceof Element && reaches(copy, false)(hit);
    };
    // The events of a click into a frame never come to this document.
    if (elementAt(found.point.x, found.point.y)?.matches("iframe,frame,embed,object")) releasePressGuard();
    else guard(target, (hit) => within(hit) || isCopy(hit));
  }
  // Some pages take a native drag from an item's very middle for a screen reader's.
  if (
    purpose === "grab" &&
    closest(target, "[draggable=true]") &&
    within(elementAt(found.point.x + 2, found.point.y))
  )
    found.point.x += 2;
  return { state: "ready", point: found.point, unsteady: unsteady || scrolled };
}

/** @param {Element} target @param {(hit: Element | null) => boolean} accepts */
export function guard(target, accepts) {
  const isControl = isOwnControl(target) || closest(target, CONTROL) !== null;
  guardPress({ target, accepts, isControl, isRedrawn: isRedrawnOften(target) });
}

/**
 * Watches a press at a point, whatever it lands on. True if a typed field has changed already.
 * @param {{point: {x: number, y: number}}} options
 */
export function guardPoint({ point }) {
  const target = elementAt(point.x, point.y);
  if (target) guardPress({ target, accepts: () => true, isControl: false, isRedrawn: false });
  return hasAlteredValue();
}

/**
 * A button of a pixel or so that no pointer reaches. An app on a canvas offers one to switch its controls on.
 * @param {Element} target
 */
function isForScreenReaders(target) {
  const { width, height } = target.getBoundingClientRect();
  return (
    width <= 2 &&
    height <= 2 &&
    target.matches("button,[role=button]") &&
    !closest(target, "[aria-hidden=true]")
  );
}

/** @param {Element} target */
function unreachable(target) {
  const modal = blockingModal();
  if (modal && !holds(modal, target)) return coverOf(modal, target);
  return {
    state:
      getComputedStyle(target).pointerEvents === "none" || closest(target, "[inert]") ? "disabled" : "hidden",
  };
}
