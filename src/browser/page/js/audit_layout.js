// What makes the page scroll sideways, and what is too small to tap.

import { isOutOfView, middleOf } from "./clipping.js";
import { isDisabled, labelsOf } from "./controls.js";
import { culpritOf } from "./culprit.js";
import { descendants, holds, lineage, parentOf } from "./dom.js";
import { squeeze } from "./strings.js";
import { isPerceivable } from "./visibility.js";

/** WCAG 2.5.8: a smaller target needs a circle of this size to itself. */
const TARGET_PIXELS = 24;
const TARGETS =
  "a[href],button,input:not([type=hidden]),select,textarea,summary,[role=button],[role=link],[role=checkbox],[role=radio],[role=switch],[role=tab],[role=menuitem]";

/** @param {Element[]} elements */
function overflowing(elements) {
  const root = document.documentElement;
  const page = document.scrollingElement ?? root;
  const width = page.clientWidth;
  if (page.scrollWidth <= width + 1) return [];
  const isBeyond = (/** @type {DOMRect} */ box) =>
    box.right + scrollX > width + 1 ||
    (getComputedStyle(root).direction === "rtl" && box.left + scrollX < -1);
  const sticksOut = (/** @type {Element | null} */ one) =>
    one !== null && isBeyond(one.getBoundingClientRect());
  const isContained = (/** @type {Element} */ one) =>
    lineage(one).some((around) => {
      const style = getComputedStyle(around);
      return (
        style.position === "fixed" ||
        (around !== one && !around.matches("html,body") && style.overflowX !== "visible")
      );
    });
  // A word that cannot be broken sticks out of a box that fits.
  const spills = (/** @type {Element} */ one) =>
    one.scrollWidth > one.clientWidth + 1 &&
    getComputedStyle(one).overflowX === "visible" &&
    [...one.childNodes].some((node) => {
      const range = new Range();
      range.selectNode(node);
      return node instanceof Text && isBeyond(range.getBoundingClientRect());
    });
  const outermost = elements.filter(
    (one) => (sticksOut(one) ? !sticksOut(parentOf(one)) : spills(one)) && !isContained(one),
  );
  const reach = (/** @type {Element} */ one) =>
    Math.round(Math.max(one.getBoundingClientRect().width, one.scrollWidth));
  return (outermost.length ? outermost : [root])
    .sort((a, b) => reach(b) - reach(a))
    .map((one) => ({
      rule: "overflow",
      culprit: culpritOf(one),
      detail: `${reach(one)} px wide from x=${Math.round(one.getBoundingClientRect().left + scrollX)}, in a viewport of ${width}`,
    }));
}

/** A link in a sentence is as large as the text lets it be. @param {Element} target */
function isInText(target) {
  const block = lineage(target).find((one) => !getComputedStyle(one).display.startsWith("inline"));
  if (!block || block === target) return false;
  const linked = [...block.querySelectorAll(TARGETS)].reduce(
    (all, one) => all + squeeze(one.textContent).length,
    0,
  );
  return target.matches("a,[role=link]") && squeeze(block.textContent).length > 2 * linked;
}

/** @param {Element[]} elements */
function smallTargets(elements) {
  const targets = elements
    .filter((one) => one.matches(TARGETS) && !isDisabled(one) && isPerceivable(one))
    .map((element) => ({ element, box: element.getBoundingClientRect() }))
    .filter(
      ({ element, box }) => box.right + scrollX > 0 && box.bottom + scrollY > 0 && !isOutOfView(element),
    )
    .sort((a, b) => a.box.top - b.box.top);
  const isSmall = (/** @type {DOMRect} */ box) => Math.min(box.width, box.height) < TARGET_PIXELS - 0.05;
  /** Each target under every band of the page's height that it is near. @type {Map<number, typeof targets>} */
  const bands = new Map();
  const bandOf = (/** @type {number} */ y) => Math.floor(y / (4 * TARGET_PIXELS));
  for (const target of targets)
    for (
      let band = bandOf(target.box.top - TARGET_PIXELS);
      band <= bandOf(target.box.bottom + TARGET_PIXELS);
      band++
    )
      (bands.get(band) ?? bands.set(band, []).get(band))?.push(target);
  const isCrowded = (/** @type {(typeof targets)[number]} */ { element, box }) => {
    const { x, y } = middleOf(box);
    return bands.get(bandOf(y))?.some((other) => {
      const middle = middleOf(other.box);
      const toEdge = Math.hypot(
        Math.max(other.box.left - x, 0, x - other.box.right),
        Math.max(other.box.top - y, 0, y - other.box.bottom),
      );
      const isNear =
        toEdge < TARGET_PIXELS / 2 - 0.05 ||
        (isSmall(other.box) && Math.hypot(middle.x - x, middle.y - y) < TARGET_PIXELS - 0.05);
      return isNear && !holds(other.element, element) && !holds(element, other.element);
    });
  };
  const hasLargePart = (/** @type {Element} */ one) =>
    [...labelsOf(one), ...one.children].some((part) => !isSmall(part.getBoundingClientRect()));
  return targets
    .filter(
      (target) =>
        isSmall(target.box) &&
        isCrowded(target) &&
        !isInText(target.element) &&
        !hasLargePart(target.element),
    )
    .sort((a, b) => a.box.width * a.box.height - b.box.width * b.box.height)
    .map(({ element, box }) => ({
      rule: "smallTarget",
      culprit: culpritOf(element),
      detail: `${Math.round(box.width)}×${Math.round(box.height)} px`,
    }));
}

export function auditLayout() {
  const elements = [...descendants(document)];
  const lacksViewport =
    document.contentType.includes("html") && !document.querySelector("meta[name=viewport i]");
  return [
    ...overflowing(elements),
    ...smallTargets(elements),
    ...(lacksViewport ? [{ rule: "noViewport" }] : []),
  ];
}
