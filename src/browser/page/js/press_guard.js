// Checks that a click reaches its target, and stops a press that does not start on it.

import { controlOf } from "./controls.js";
import { elementAt, hasClosedRoot, lineage, originOf } from "./dom.js";
import { endBlur, expectBlur, forgetBlur, onlyBlurChangedPage } from "./field_blur.js";
import { layout } from "./layout.js";
import { currentCopy } from "./redrawn.js";
import {
  acceptBoxes,
  acceptOldValues,
  forgetValues,
  hasAlteredValue,
  hold,
  isBox,
  isHolding,
  releaseHeld,
} from "./typed_values.js";
import { isShown } from "./visibility.js";

const PRESS = ["pointerdown", "mousedown"];
const RELEASE = ["pointerup", "mouseup"];
/** A right click is complete with its menu event, which on most systems comes before the release. */
const CLICK = ["click", "auxclick", "contextmenu"];
/** A field may well drop its text when one of its suggestions is pressed. */
const SUGGESTIONS = "[role=option],[role=listbox],[role=menu],[role=tree]";
/**
 * A guard that nobody collects must not hold back a person's own input for long. After that it only
 * watches. No person points at a page that has no layout.
 */
const GUARD_MS = 3000;

/**
 * @typedef {object} Guard
 * @property {Element} target
 * @property {(hit: Element | null) => boolean} accepts
 * @property {boolean} isControl Anything else leaves its clicks to what is around it.
 * @property {boolean} isRedrawn It may be replaced between press and release, and the click then goes astray.
 * @property {number} until
 * @property {{element: Element, x: number, y: number, states: string}} [press] Where the press landed on it.
 * @property {MouseEvent} [release] The release, if that was on it too.
 * @property {boolean} [hovered]
 * @property {boolean} [clicked]
 * @property {boolean} [blocked]
 * @property {boolean} [strayed]
 * @property {boolean} [lostToBlur] It went away because the field before it was left.
 */

/** @type {Guard | null} */
let pressGuard = null;

/** @param {Pick<Guard, "target" | "accepts" | "isControl" | "isRedrawn">} options */
export function guardPress(options) {
  pressGuard = { ...options, until: performance.now() + GUARD_MS };
}

export function releasePressGuard() {
  pressGuard = null;
  forgetBlur();
  releaseHeld({ carryOut: false });
  acceptOldValues();
}

/** @param {Element} element */
const statesOf = ({ ariaExpanded, ariaChecked, ariaPressed, ariaSelected }) =>
  [ariaExpanded, ariaChecked, ariaPressed, ariaSelected].join();

/** Whether the target has answered the press itself in a way that leaves no click to come. @param {Guard} guard */
function tookPress({ target, accepts, isControl, press, release }) {
  if (!press) return false;
  const { element, x, y, states } = press;
  const hit = elementAt(x, y);
  // A copy that has been drawn in its place has got neither the press nor the click.
  if (!element.isConnected) return !lineage(hit).some((one) => one.isEqualNode(target));
  if (!isShown(element) || element.matches(":disabled,:disabled *") || statesOf(target) !== states)
    return true;
  // An area around plain content may capture the pointer, and then gets the click for it.
  if (accepts(hit)) return !isControl && !release;
  const box = element.getBoundingClientRect();
  return x >= box.left - 1 && x <= box.right && y >= box.top - 1 && y <= box.bottom;
}

/** Keeps an event for later. @param {MouseEvent} event @param {string} type @param {Node | null} node */
function holdEvent(event, type, node) {
  const copy = type.startsWith("pointer") ? new PointerEvent(type, event) : new MouseEvent(type, event);
  hold(() => currentCopy(node)?.dispatchEvent(copy));
}

/**
 * Notes what an event does for the click. False if it must be kept from the page.
 * @param {Guard} guard @param {MouseEvent} event @param {boolean} mayBlock
 */
function admit(guard, event, mayBlock) {
  const { type, clientX: x, clientY: y } = event;
  const origin = originOf(event);
  const hit = origin instanceof Element && !hasClosedRoot(origin) ? origin : elementAt(x, y);
  const isOn = hit !== null && guard.accepts(hit);
  if (type === "pointermove") {
    guard.hovered ||= isOn;
    return true;
  }
  // Something may have moved in since the point was found. An engine may send a click without a press.
  if (!guard.press && (type === "pointerdown" || !(guard.blocked || guard.strayed))) {
    guard.blocked = !isOn && mayBlock;
    guard.strayed ||= !isOn && !mayBlock;
    if (isOn) {
      guard.press = { element: hit, x, y, states: statesOf(guard.target) };
      expectBlur(
        hit,
        () => (guard.lostToBlur = onlyBlurChangedPage() && tookPress({ ...guard, isControl: true })),
      );
    }
  }
  if (guard.blocked || !guard.press) return !guard.blocked;
  if (PRESS.includes(type)) return true;
  if (RELEASE.includes(type) && isOn) guard.release = event;
  // A native list opens at the press, and its popup may take the rest.
  guard.clicked ||= isOn && (CLICK.includes(type) || hit.matches("select,option"));
  if (type === "click" && !isOn && guard.isRedrawn && guard.release) return false;
  if (endBlur() && mayBlock && hasAlteredValue() && !guard.target.closest(SUGGESTIONS)) {
    holdEvent(event, type, hit);
    return false;
  }
  return true;
}

/** Any click may send the fields, but one on a tick box is only a further step in the form. @param {Guard} guard */
function forgetValuesAfter({ target }) {
  if (isBox(controlOf(target))) setTimeout(acceptBoxes);
  else forgetValues();
}

/** @param {Event} event */
function checkPress(event) {
  if (!event.isTrusted) return;
  const mayBlock = pressGuard !== null && layout.mayBlockPress(pressGuard.until);
  if (pressGuard && !admit(pressGuard, /** @type {MouseEvent} */ (event), mayBlock) && mayBlock) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (CLICK.includes(event.type) && pressGuard) {
    forgetValuesAfter(pressGuard);
  }
}

/** Null if this document was not guarding a press, as when the click has replaced it. */
export function pressVerdict() {
  const guard = pressGuard;
  if (!guard) return null;
  const { press, release, hovered = false, blocked = false, strayed = false } = guard;
  if (press || blocked || strayed) pressGuard = null;
  endBlur();
  // The browser makes no click of a press and a release on two copies.
  if (guard.isRedrawn && release?.button === 0 && !guard.clicked && !press?.element.isConnected) {
    holdEvent(release, "click", guard.target);
    guard.clicked = currentCopy(guard.target)?.isConnected ?? false;
  }
  const clicked = guard.clicked ?? false;
  if (press && !isHolding()) forgetValuesAfter(guard);
  return {
    hovered,
    pressed: press !== undefined,
    clicked,
    tookPress: !clicked && !guard.lostToBlur && tookPress(guard),
    blocked,
    strayed,
    held: isHolding(),
    blurChangedPage: onlyBlurChangedPage(),
  };
}

export function watchPresses() {
  for (const type of ["pointermove", ...PRESS, ...RELEASE, ...CLICK, "dblclick"])
    addEventListener(type, checkPress, true);
}
