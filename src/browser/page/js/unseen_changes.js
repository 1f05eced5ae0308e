// What input changes without changing the tree: a scroll position, an editor's formatting, a drawing, a place.

import { focused, lineage, originOf, ownNode } from "./dom.js";
import { isPerceivable } from "./visibility.js";

let hadInput = false;
/** The element that last scrolled, and where it had been before. @type {{element: Element, left: number} | null} */
let scrolled = null;
/** @type {WeakMap<Element, number>} */
const lefts = new WeakMap();
let scrolledAt = -Infinity;
/** The editor that had the focus at the input, and its markup then. @type {[HTMLElement, string] | null} */
let editor = null;
/** The element that was pressed, and its box then. @type {[Element, DOMRect] | null} */
let pressed = null;
let redrawn = false;
/** A pressed button may shift or shrink by so many pixels for show. */
const NUDGE = 4;

export function resetUnseenChanges() {
  [hadInput, scrolled, editor, pressed, redrawn] = [false, null, null, null, false];
}

/** @param {Event} event */
function notePress(event) {
  const target = originOf(event);
  if (target instanceof Element) pressed ??= [target, target.getBoundingClientRect()];
}

/** Takes note of a mutation of `element` if that is in the SVG picture that was pressed. @param {Element} element */
export function noteDrawing(element) {
  if (!redrawn && pressed && element instanceof SVGElement)
    redrawn = (element.ownerSVGElement ?? element).contains(pressed[0]);
}

/** The box of the pressed element, if it has moved or changed its size. */
function movedBox() {
  if (!pressed?.[0].isConnected || scrolled) return null;
  const [was, { x, y, width, height }] = [pressed[1], pressed[0].getBoundingClientRect()];
  const shifts = [x - was.x, y - was.y, width - was.width, height - was.height];
  return width > 0 && shifts.some((shift) => Math.abs(shift) > NUDGE) ? { x, y, width, height } : null;
}

/** The elements that format an editor's text, each with the length of that text. @param {HTMLElement} host */
const formattingOf = (host) =>
  Array.from(host.querySelectorAll("*"))
    .filter((one) => one.textContent && (one.localName !== "span" || one.hasAttribute("style")))
    .map((one) => [one.localName, one.getAttribute("style"), one.textContent?.length])
    .join();

function noteInput() {
  if (hadInput) return;
  hadInput = true;
  const anchor = getSelection()?.anchorNode;
  const host = (anchor instanceof Element ? anchor : anchor?.parentElement)?.closest("[contenteditable]");
  if (host instanceof HTMLElement && host.isContentEditable) editor = [host, formattingOf(host)];
}

/** @param {Event} event */
function noteScroll(event) {
  const target = ownNode(event.target);
  const element = target instanceof Element ? target : document.scrollingElement;
  if (!element) return;
  if (hadInput && !element.matches("input")) {
    if (scrolled?.element !== element) scrolled = { element, left: lefts.get(element) ?? 0 };
    scrolledAt = performance.now();
  }
  lefts.set(element, element.scrollLeft);
}

export function watchUnseenChanges() {
  for (const type of ["pointerdown", "keydown", "wheel"])
    addEventListener(type, noteInput, { capture: true, passive: true });
  addEventListener("pointerdown", notePress, { capture: true, passive: true });
  addEventListener("scroll", noteScroll, { capture: true, passive: true });
}

/** Whether a scroll that the input began is still gliding. */
export const isGliding = () => scrolled !== null && performance.now() - scrolledAt < 50;

/** @param {Element} element @param {boolean} sideways */
export function positionOf(element, sideways) {
  const at = sideways ? element.scrollLeft : element.scrollTop;
  const most = sideways
    ? element.scrollWidth - element.clientWidth
    : element.scrollHeight - element.clientHeight;
  return { at: Math.round(at), most: Math.max(most, 0), sideways };
}

/** Whether the input went to a canvas, or to the hidden field that takes the keys for one. */
function isOnCanvas() {
  const target = hadInput ? (pressed?.[0] ?? focused()) : null;
  if (!target || target === document.body) return false;
  if (target.matches("canvas")) return true;
  const isStandIn = target.matches("textarea,input") && !isPerceivable(target);
  const around = lineage(target)
    .slice(0, isStandIn ? 4 : 1)
    .filter((one) => !one.matches("html"));
  return around.some((one) => (one.querySelector("canvas")?.clientHeight ?? 0) > one.clientHeight / 2);
}

export const unseenChanges = () => ({
  scrolled: scrolled && positionOf(scrolled.element, scrolled.element.scrollLeft !== scrolled.left),
  reformatted: editor !== null && formattingOf(editor[0]) !== editor[1],
  moved: movedBox(),
  redrawn,
  onCanvas: isOnCanvas(),
});
