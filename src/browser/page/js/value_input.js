// Reading and moving the controls that value_controls.js finds.

import { middleOf } from "./clipping.js";
import { hasValue, labelsOf } from "./controls.js";
import { closest, focused, holds, lineage, parentOf } from "./dom.js";
import { layout } from "./layout.js";
import { SPLITTER, paneOf, resizeHandleOf } from "./resize_handles.js";
import { squeeze } from "./strings.js";
import { segmentsOf, starsOf } from "./value_controls.js";

/** @param {Element} element @param {...string} attributes */
function numberIn(element, ...attributes) {
  const number = parseFloat(attributes.map((name) => element.getAttribute(name)).find(Boolean) ?? "");
  return Number.isNaN(number) ? null : number;
}

/** Where the ends of a slider's track are, and where it is held. @param {Element} slider */
function trackOf(slider) {
  const vertical = slider.getAttribute("aria-orientation") === "vertical";
  const length = (/** @type {Element} */ one) => one.getBoundingClientRect()[vertical ? "height" : "width"];
  const breadth = (/** @type {Element} */ one) => one.getBoundingClientRect()[vertical ? "width" : "height"];
  const chain = lineage(slider).slice(0, 6);
  const handle = chain.find(layout.isPerceivable);
  const track = chain.find((one) => handle && length(one) > Math.max(2.5 * breadth(handle), 40));
  if (!handle || !track || !slider.matches("[role=slider],[type=range]")) return null;
  const [box, grip] = [track.getBoundingClientRect(), middleOf(handle.getBoundingClientRect())];
  const ends = vertical
    ? [box.bottom, box.top].map((y) => ({ ...grip, y }))
    : [box.left, box.right].map((x) => ({ ...grip, x }));
  const isReversed = !vertical && getComputedStyle(track).direction === "rtl";
  return { ends: isReversed ? ends.toReversed() : ends, grip: holds(handle, track) ? null : grip };
}

/** How far a bar that states no bounds is taken to move, in pixels. */
const LEEWAY = 1000;

/**
 * A bar between panes as a slider. Without a value of its own it has the size of its pane, in pixels.
 * @param {Element} bar
 */
function readBar(bar) {
  const own = [bar, ...bar.children]
    .map((one) => one.getBoundingClientRect())
    .find((box) => box.width && box.height);
  const [pane, room] = [paneOf(bar), parentOf(bar)].map((one) => one?.getBoundingClientRect());
  if (!own || !pane || !room) return null;
  const sideways = own.height >= own.width || closest(bar, "th,[role=columnheader]") !== null;
  const [axis, size] = /** @type {["x", "width"] | ["y", "height"]} */ (
    sideways ? ["x", "width"] : ["y", "height"]
  );
  const [grip, stated] = [middleOf(own), numberIn(bar, "aria-valuenow")];
  const now = stated ?? pane[size];
  const [min, max] =
    stated === null
      ? [0, now + LEEWAY]
      : [numberIn(bar, "aria-valuemin") ?? 0, numberIn(bar, "aria-valuemax") ?? 100];
  // A first estimate of the pixels for a unit, which the drag corrects.
  const scale =
    stated === null ? Math.sign(grip[axis] - middleOf(pane)[axis]) : max <= 100 ? room[size] / 100 : 1;
  const at = (/** @type {number} */ value) => ({ ...grip, [axis]: grip[axis] + (value - now) * scale });
  return {
    // A pointer cannot tell fractions of these apart.
    now: max - min >= 10 ? Math.round(now) : now,
    text: "",
    min,
    max,
    step: null,
    native: false,
    held: stated !== null && focused() === bar,
    upright: !sideways,
    track: { ends: [at(min), at(max)], grip },
  };
}

/** @param {{node: Element | null, focus: boolean}} options */
export function readRange({ node, focus }) {
  if (!node?.isConnected) return null;
  if (focus && (node instanceof HTMLElement || node instanceof SVGElement))
    node.focus({ preventScroll: true });
  if (node.matches(SPLITTER) || resizeHandleOf(node) === node) return readBar(node);
  const native = node instanceof HTMLInputElement;
  const bound = (/** @type {string} */ name, /** @type {number} */ usual) =>
    native ? (numberIn(node, name) ?? usual) : numberIn(node, `aria-value${name}`);
  return {
    now: native ? Number(node.value) : numberIn(node, "aria-valuenow"),
    text: node.getAttribute("aria-valuetext") ?? "",
    min: bound("min", 0),
    max: bound("max", 100),
    step: native && node.getAttribute("step") !== "any" ? (numberIn(node, "step") ?? 1) : null,
    native,
    held: holds(node, focused()),
    upright: native || node.matches("[role=spinbutton],[aria-orientation=vertical]"),
    track: trackOf(node),
  };
}

/** @param {{node: HTMLInputElement | null, value: number, quietly: boolean}} options */
export function moveRange({ node, value, quietly }) {
  if (!node) return;
  node.value = String(value);
  for (const type of quietly ? [] : ["input", "change"])
    node.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** For a page that takes a range's value only when the pointer lets go of it. @param {{node: Element | null}} options */
export function releaseRange({ node }) {
  node?.dispatchEvent(new PointerEvent("pointerup", { bubbles: true, composed: true }));
  node?.dispatchEvent(new MouseEvent("mouseup", { bubbles: true, composed: true }));
}

/** @param {{node: Element | null}} options */
export const readSegments = ({ node }) =>
  (node?.isConnected ? segmentsOf(node) : []).map((segment) => ({
    node: segment,
    hint: [segment.ariaLabel, labelsOf(segment)[0]?.textContent, segment.getAttribute("name")]
      .join(" ")
      .toLowerCase(),
    text: squeeze(hasValue(segment) ? segment.value : segment.textContent),
    now: numberIn(segment, "aria-valuenow"),
    max: numberIn(segment, "aria-valuemax", "max"),
  }));

/** False if the page keeps the focus from it. @param {{node: HTMLElement | null}} options */
export function enterSegment({ node }) {
  if (!node) return false;
  // Coming to a segment anew makes the next digit its first.
  if (focused() === node) node.blur();
  node.focus({ preventScroll: true });
  if (hasValue(node)) node.select();
  return focused() === node;
}

/** @param {{node: Element | null}} options */
export const readStars = ({ node }) => (node ? starsOf(node) : []);
