// Checks that a press lands on its target, and stops one that does not.

import { elementAt, hasClosedRoot, originOf } from "./dom.js";

const PRESS_EVENTS = [
  "pointermove",
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
/**
 * A guard that nobody collects must not hold back a person's own input for long. After that it only
 * watches.
 */
const GUARD_MS = 3000;

/**
 * @type {{accepts: (hit: Element | null) => boolean, until: number, hovered: boolean, pressed: boolean,
 *   released: boolean, blocked: boolean, strayed: boolean, awaitsClick: boolean} | null}
 */
let pressGuard = null;

/**
 * @param {(hit: Element | null) => boolean} accepts
 * @param {boolean} [isRedrawn] The target may be replaced between press and release. The click then goes to what
 *   is around it, or to nothing.
 */
export function guardPress(accepts, isRedrawn = false) {
  pressGuard = {
    accepts,
    until: performance.now() + GUARD_MS,
    hovered: false,
    pressed: false,
    released: false,
    blocked: false,
    strayed: false,
    awaitsClick: isRedrawn,
  };
}

export function releasePressGuard() {
  pressGuard = null;
}

/**
 * Lets a press through only if it starts on the target: something may have moved in since its point was
 * found.
 * @param {Event} event
 */
function checkPress(event) {
  const guard = pressGuard;
  if (!guard || !event.isTrusted) return;
  const { clientX, clientY } = /** @type {MouseEvent} */ (event);
  const hit = originOf(event);
  const seen = hit instanceof Element && !hasClosedRoot(hit);
  const on = () => guard.accepts(seen ? hit : elementAt(clientX, clientY));
  if (event.type === "pointermove") return void (guard.hovered ||= on());
  const mayBlock = performance.now() < guard.until;
  if (event.type === "pointerdown" && !guard.pressed) {
    guard.pressed = on();
    guard.blocked = !guard.pressed && mayBlock;
    guard.strayed ||= !guard.pressed && !mayBlock;
  }
  // A right click is complete with its menu event, which on most systems comes before the release.
  if (/^(pointerup|contextmenu)$/.test(event.type) && guard.pressed) guard.released ||= on();
  if (guard.awaitsClick && /^(click|auxclick|contextmenu)$/.test(event.type) && !guard.blocked) {
    guard.awaitsClick = false;
    guard.blocked = !on() && mayBlock;
  }
  if (guard.blocked && mayBlock) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function pressVerdict() {
  const {
    hovered = false,
    pressed = false,
    released = false,
    blocked = false,
    strayed = false,
    awaitsClick = false,
  } = pressGuard ?? {};
  if (pressed || blocked || strayed) pressGuard = null;
  return { hovered, pressed, released, blocked: blocked || (pressed && awaitsClick), strayed };
}

export function watchPresses() {
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
}
