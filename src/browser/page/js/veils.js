// The ways in which an element hides what it holds although that is rendered, and whether that will pass.

import { overlap } from "./clipping.js";
import { childrenOf } from "./dom.js";
import { PICTURE } from "./grounds.js";
import { layout } from "./layout.js";

/** In pixels. A box that is narrower or lower shows nothing. */
export const LEAST_ROOM = 2;
/** In milliseconds. */
const LONGEST_FADE = 5000;
const MOST_NODES = 400;

/** @param {CSSStyleDeclaration} style */
export function opacityOf({ opacity, filter }) {
  const filtered = filter && filter !== "none" ? /opacity\(([\d.]+)\)/.exec(filter)?.[1] : undefined;
  return Number(opacity || 1) * Number(filtered ?? 1);
}

/** @param {string} length @param {number} whole What a percentage is of. */
const pixels = (length, whole) => parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);

/** @param {string} shape @param {Element} element */
function isEmptyShape(shape, element) {
  const [, kind, inside = ""] = /^(\w+)\((.*?)(?: round .*| at .*)?\)/.exec(shape) ?? [];
  if (inside.includes("(")) return false;
  const box = layout.boxOf(element);
  const [width, height] = [box.width || 100, box.height || 100];
  const lengths = inside
    .replace(/^[a-z]+,/, "")
    .trim()
    .split(/[\s,]+/);
  if (kind === "inset") {
    const [top, right = top, bottom = top, left = right] = lengths;
    const room = [
      width - pixels(left, width) - pixels(right, width),
      height - pixels(top, height) - pixels(bottom, height),
    ];
    return room.some((side) => side < LEAST_ROOM);
  }
  if (kind === "circle" || kind === "ellipse") return lengths.some((radius) => pixels(radius, width) <= 1);
  if (kind !== "polygon") return false;
  return [width, height].some((whole, axis) => {
    const places = lengths.filter((_, at) => at % 2 === axis).map((length) => pixels(length, whole));
    return Math.max(...places) - Math.min(...places) < LEAST_ROOM;
  });
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} isPlaced `clip` holds only then. */
export function isClippedAway(element, style, isPlaced) {
  const shape = style.clipPath;
  if (shape && shape !== "none" && isEmptyShape(shape, element)) return true;
  const sides =
    isPlaced &&
    /^rect\((.*)\)/
      .exec(style.clip)?.[1]
      .split(/[\s,]+/)
      .map(parseFloat);
  return Boolean(sides && (sides[1] - sides[3] < LEAST_ROOM || sides[2] - sides[0] < LEAST_ROOM));
}

/** The six numbers of its transform on the plane. @param {CSSStyleDeclaration} style */
export function matrixOf({ transform }) {
  const all = /\((.*)\)/.exec(transform)?.[1].split(",").map(Number) ?? [1, 0, 0, 1, 0, 0];
  return all.length === 16 ? [0, 1, 4, 5, 12, 13].map((at) => all[at]) : all;
}

/** How far its own style moves it left or up. @param {CSSStyleDeclaration} style */
export function pushOf(style) {
  const offsets = /absolute|fixed|relative/.test(style.position) ? [style.left, style.top] : [];
  const lengths = [...offsets, style.marginLeft, style.marginTop, style.textIndent];
  return Math.max(...lengths.map((length) => -parseFloat(length) || 0));
}

/** Whether any text or picture of an element lies in `area`. @param {Element} element @param {DOMRect} area */
export function showsAnything(element, area) {
  /** @type {Node[]} */
  const todo = [element];
  for (let node = todo.pop(), looks = 0; node; node = todo.pop()) {
    // What could not be searched may well be there.
    if (++looks > MOST_NODES) return true;
    const isDrawn =
      node instanceof Text ? /\S/.test(node.data) : node instanceof Element && node.matches(PICTURE);
    if (isDrawn && overlap(layout.boxOfNode(node), area)) return true;
    for (const child of childrenOf(node)) todo.push(child);
  }
  return false;
}

/** @param {Element} element @param {RegExp} property @returns {"soon" | "perhaps" | null} */
export function animationOf(element, property) {
  const running = layout
    .drawn([element])
    .flatMap((one) => one.getAnimations())
    .filter(
      ({ playState, effect }) =>
        playState === "running" &&
        effect instanceof KeyframeEffect &&
        effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => property.test(name))),
    );
  // One that follows the scroll position has no end in milliseconds.
  const isBrief = (/** @type {Animation} */ { effect, currentTime }) =>
    !(Number(effect?.getComputedTiming().endTime) - Number(currentTime) > LONGEST_FADE);
  return running.some(isBrief) ? "soon" : running.length ? "perhaps" : null;
}

/** Whether a reader has yet to scroll to it, or has scrolled past it. @param {Element} element */
function isOutOfFocus(element) {
  const { top, height } = layout.boxOf(element);
  const scrolls = () => (document.scrollingElement?.scrollHeight ?? 0) > scrollY + innerHeight + 1;
  return !(top < innerHeight && top + height > 0) || (top + height > innerHeight / 2 && scrolls());
}

/**
 * Whether a script may bring an element in when it is scrolled to. `prepared` says that its style is set for that.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} isTransparent
 * @returns {"prepared" | "perhaps" | null}
 */
export function entranceOf(element, style, isTransparent) {
  if (/absolute|fixed/.test(style.position) || !document.querySelector("script") || !isOutOfFocus(element))
    return null;
  const isPrepared =
    (/[1-9]/.test(style.transitionDuration) && /all|opacity|transform|clip/.test(style.transitionProperty)) ||
    /opacity|transform/.test(style.willChange) ||
    (isTransparent && (/^matrix/.test(style.transform) || /paused/.test(style.animationPlayState)));
  return isPrepared ? "prepared" : isTransparent ? "perhaps" : null;
}
