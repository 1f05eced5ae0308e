// Scrolling the page, or the part of it that scrolls.

import { descendants, elementOf, lineage } from "./dom.js";
import { boxesOf } from "./hit_test.js";
import { hasLayout } from "./layout.js";
import { blockingModal } from "./modal.js";
import { isShown } from "./visibility.js";

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];
/** How many ways `bringIntoView` has. */
export const WAYS_TO_SCROLL = ALIGNMENTS.length;

/** What was last scrolled. @type {Element | null} */
let scroller = null;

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

/**
 * Gives the distance moved, or a point to turn the wheel at if nothing scrolls by itself.
 * @param {{node: Node | null, sideways: boolean, sign: number, amount: number | null}} options
 */
export function scrollAlong({ node, sideways, sign, amount }) {
  if (!hasLayout()) {
    window.scrollBy({ [sideways ? "left" : "top"]: sign * (amount ?? innerHeight) });
    return { distance: 0, wheel: null };
  }
  scroller = scrollerFor(node, sideways);
  const view =
    scroller && scroller !== pageScroller()
      ? [scroller.clientWidth, scroller.clientHeight]
      : [innerWidth, innerHeight];
  const distance = sign * (amount ?? Math.round(0.85 * (view[sideways ? 0 : 1] ?? 0)));
  if (!scroller) return { distance, wheel: { x: innerWidth / 2, y: innerHeight / 2 } };
  const before = scrollPosition({ sideways }).at;
  scroller.scrollBy({ [sideways ? "left" : "top"]: distance, behavior: "instant" });
  return { distance: scrollPosition({ sideways }).at - before, wheel: null };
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
export function scrollPosition({ sideways }) {
  const element = scroller?.isConnected ? scroller : pageScroller();
  const at = sideways ? element.scrollLeft : element.scrollTop;
  const most = sideways
    ? element.scrollWidth - element.clientWidth
    : element.scrollHeight - element.clientHeight;
  return { at: Math.round(at), most: Math.max(most, 0) };
}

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
