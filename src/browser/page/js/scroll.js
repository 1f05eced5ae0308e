// Scrolling the page, or the part of it that scrolls.

import { middleOf, viewportBox, visiblePart } from "./clipping.js";
import { descendants, elementAt, elementOf, holds, lineage } from "./dom.js";
import { isHiddenInput, surfaceOf } from "./drawn_editor.js";
import { boxesOf } from "./hit_test.js";
import { blockingModal } from "./modal.js";
import { squeeze } from "./strings.js";
import { positionOf } from "./unseen_changes.js";
import { isShown } from "./visibility.js";

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];
/** How many ways `bringIntoView` has. */
export const WAYS_TO_SCROLL = ALIGNMENTS.length;

/** No line of text is so high. */
const AREA_HEIGHT = 80;
/** A title with a count or a line of help. */
const CAPTION_CHARS = 200;

/** What was last scrolled. @type {Element | null} */
let scroller = null;

/** What stood in its middle before that. @type {{element: Element, box: DOMRect, text: string | null} | null} */
let landmark = null;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** @param {Element} element @param {boolean} sideways */
function canScroll(element, sideways) {
  const spare = sideways
    ? element.scrollWidth - element.clientWidth
    : element.scrollHeight - element.clientHeight;
  if (spare < 2) return false;
  const overflow = (/** @type {Element} */ one) =>
    getComputedStyle(one)[sideways ? "overflowX" : "overflowY"];
  if (element !== pageScroller())
    return element !== document.body || overflow(document.documentElement) !== "visible"
      ? /auto|scroll/.test(overflow(element))
      : false;
  return ![document.documentElement, document.body].some((one) => one && /hidden|clip/.test(overflow(one)));
}

/** @param {Element} within @param {boolean} sideways */
function largestScroller(within, sideways) {
  const area = (/** @type {Element} */ element) => element.clientWidth * element.clientHeight;
  const able = [within, ...descendants(within)].filter(
    (element) => canScroll(element, sideways) && isShown(element),
  );
  return able.toSorted((a, b) => area(b) - area(a))[0];
}

/** @param {Node | null} node @param {boolean} sideways */
function scrollerFor(node, sideways) {
  const start = (node && elementOf(node)) ?? blockingModal();
  const around = lineage(start).find((element) => element !== pageScroller() && canScroll(element, sideways));
  if (start && around === start) return around;
  const page = canScroll(pageScroller(), sideways) ? pageScroller() : null;
  return (
    around ??
    (start && largestScroller(start, sideways)) ??
    page ??
    largestScroller(document.documentElement, sideways) ??
    null
  );
}

/** A box that hides more than it shows and has no scroll bar scrolls by script, if at all. @param {Element} element @param {boolean} sideways */
function hidesMore(element, sideways) {
  const { most } = positionOf(element, sideways);
  const overflow = getComputedStyle(element)[sideways ? "overflowX" : "overflowY"];
  return (
    overflow === "hidden" && most > (sideways ? element.clientWidth : element.clientHeight) / 2 && most > 40
  );
}

/**
 * Where to turn the wheel for a target that has no scroll bar of its own, and what may then scroll.
 * @param {Element} target @param {Element | null} native @param {boolean} sideways
 */
function wheelOver(target, native, sideways) {
  const chain = lineage(target).filter((one) => one !== document.body && one !== pageScroller());
  const inner = chain.slice(0, native && chain.includes(native) ? chain.indexOf(native) : undefined);
  const part = visiblePart(target.getBoundingClientRect(), target);
  // An editor's frame holds the box that scrolls, and is hardly larger.
  const fillsTarget = (/** @type {Element} */ one) =>
    holds(target, one) && one.clientWidth * one.clientHeight > (target.clientWidth * target.clientHeight) / 2;
  const under = part && native !== target ? lineage(elementAt(middleOf(part).x, middleOf(part).y)) : [];
  const scripted = [...inner, ...under.filter(fillsTarget)].find((one) => hidesMore(one, sideways));
  if (native && native !== pageScroller()) {
    const isElsewhere = !chain.includes(native) && !holds(target, native);
    // A heading stands for the pane near it. An area, such as a map, stands for itself.
    if (isElsewhere && part && part.height >= AREA_HEIGHT)
      return { point: middleOf(part), moves: scripted ?? null };
    if (!scripted || !chain.includes(native)) return null;
  }
  return part && { point: middleOf(part), moves: scripted ?? native };
}

/**
 * Scrolls what has a scroll bar. For anything else, gives a point to turn the wheel at.
 * @param {{node: Node | null, sideways: boolean, sign: number, amount: number | null}} options
 */
export function scrollAlong({ node, sideways, sign, amount }) {
  const own = node && elementOf(node);
  const target = own instanceof HTMLTextAreaElement && isHiddenInput(own) ? surfaceOf(own) : own;
  const native = scrollerFor(target, sideways);
  const over = target && wheelOver(target, native, sideways);
  scroller = over ? over.moves : native;
  const view =
    scroller && scroller !== pageScroller()
      ? [scroller.clientWidth, scroller.clientHeight]
      : [innerWidth, innerHeight];
  const distance = sign * (amount ?? Math.round(0.85 * (view[sideways ? 0 : 1] ?? 0)));
  const from = scrollPosition({ sideways }).at;
  if (over || !scroller)
    return { from, distance, wheel: over?.point ?? { x: innerWidth / 2, y: innerHeight / 2 } };
  const area =
    scroller === pageScroller() ? viewportBox() : visiblePart(scroller.getBoundingClientRect(), scroller);
  const element = area && elementAt(middleOf(area).x, middleOf(area).y);
  landmark = element && { element, box: element.getBoundingClientRect(), text: element.textContent };
  scroller.scrollBy({ [sideways ? "left" : "top"]: distance, behavior: "instant" });
  return { from, distance: scrollPosition({ sideways }).at - from, wheel: null };
}

/**
 * The pane that a node lies in, holds or is the caption of. It outlasts the rows of a virtual list.
 * @param {{node: Node | null, sideways: boolean}} options
 */
export function scrollingPane({ node, sideways }) {
  const scrolls = (/** @type {Element} */ one) =>
    one !== pageScroller() && isShown(one) && (canScroll(one, sideways) || hidesMore(one, sideways));
  for (const one of lineage(node).filter((one) => one !== document.body && one !== pageScroller())) {
    if (scrolls(one)) return one;
    const isCaption = squeeze(one.textContent).length <= CAPTION_CHARS && !isRow(one);
    const later = [...(one.parentElement?.children ?? [])].filter(
      (other) => isCaption && one.compareDocumentPosition(other) === Node.DOCUMENT_POSITION_FOLLOWING,
    );
    const near = [...(one === (node && elementOf(node)) ? [one] : []), ...later.slice(0, 3)];
    const pane = near.flatMap((part) => [part, ...descendants(part)]).find(scrolls);
    if (pane) return pane;
  }
  return null;
}

/** @param {Element} element */
const isRow = (element) => element.matches("li,tr,[role=row],[role=option],[role=listitem]");

/** The first of these nodes that lies in `pane`, or without one in the page. @param {{nodes: (Node | null)[], pane: Element | null}} options */
export const firstInPane = ({ nodes, pane }) =>
  nodes.find((node) => node && (!pane || holds(pane, node))) ?? null;

/** How far the content has moved since `scrollAlong`. Null if it has been replaced. @param {{sideways: boolean}} options */
export function contentShift({ sideways }) {
  if (!landmark?.element.isConnected || landmark.element.textContent !== landmark.text) return null;
  const side = sideways ? "left" : "top";
  return Math.round(Math.abs(landmark.element.getBoundingClientRect()[side] - landmark.box[side]));
}

/**
 * Corrects what the wheel has moved: a browser may cut the page's way short, and a list may multiply its own.
 * @param {{sideways: boolean, from: number, distance: number}} options
 */
export function finishScroll({ sideways, from, distance }) {
  const overshot = Math.abs(scrollPosition({ sideways }).at - from) > 2 * Math.abs(distance);
  if (scroller === pageScroller() || overshot)
    scroller?.scrollTo({ [sideways ? "left" : "top"]: from + distance, behavior: "instant" });
}

/** @param {Element} element @param {number} attempt */
export function bringIntoView(element, attempt) {
  const boxed = lineage(element).find((one) => one.getClientRects().length) ?? element;
  boxed.scrollIntoView({
    block: ALIGNMENTS[attempt % WAYS_TO_SCROLL] ?? "center",
    inline: attempt % WAYS_TO_SCROLL ? "nearest" : "center",
    behavior: "instant",
  });
}

/** @param {{node: Node | null, ifNeeded: boolean}} options */
export function scrollToNode({ node, ifNeeded }) {
  const element = node && elementOf(node);
  if (!node || !element || !boxesOf(node).length) return false;
  if (ifNeeded) element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  else bringIntoView(element, 0);
  scroller =
    lineage(element)
      .slice(1)
      .find((one) => canScroll(one, false)) ?? null;
  return true;
}

/** @param {{sideways: boolean}} options */
export const scrollPosition = ({ sideways }) =>
  positionOf(scroller?.isConnected ? scroller : pageScroller(), sideways);

export function viewport() {
  const { scrollWidth, scrollHeight } = pageScroller();
  return {
    view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: {
      x: 0,
      y: 0,
      width: Math.max(scrollWidth, innerWidth),
      height: Math.max(scrollHeight, innerHeight),
    },
  };
}
