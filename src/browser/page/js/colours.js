// Colours as numbers, and how they mix.

import { layout } from "./layout.js";

/** Red, green and blue to 255, and alpha to 1. @typedef {number[]} Colour */

/** An engine without layout gives a colour as it was written. @type {Map<string, Colour>} */
const known = new Map([
  ["transparent", [0, 0, 0, 0]],
  ["white", [255, 255, 255, 1]],
  ["black", [0, 0, 0, 1]],
]);
const MOST_KNOWN = 5000;

/** @param {string} css @returns {Colour} */
function parse(css) {
  const plain = /^rgba?\(([^)]*)\)$/.exec(css)?.[1].split(",").map(Number);
  if (plain) return [...plain, 1].slice(0, 4);
  const digits = /^#([\da-f]{3}|[\da-f]{6})$/i.exec(css)?.[1];
  const pairs = digits?.length === 3 ? [...digits].map((digit) => digit + digit) : digits?.match(/../g);
  if (pairs) return [...pairs.map((pair) => parseInt(pair, 16)), 1];
  // A canvas knows every way to write a colour.
  const pixel =
    layout.drawn([document]).length &&
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!pixel) return [NaN, NaN, NaN, 1];
  pixel.fillStyle = css;
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** What cannot be read is NaN. @param {string} css */
export function readColour(css) {
  let colour = known.get(css);
  if (!colour) {
    colour = parse(css);
    if (known.size < MOST_KNOWN) known.set(css, colour);
  }
  return colour;
}

/** @param {Colour} upper @param {Colour} lower */
export function over(upper, lower) {
  const alpha = upper[3] + lower[3] * (1 - upper[3]);
  const mixed = (/** @type {number} */ at) =>
    alpha ? (upper[at] * upper[3] + lower[at] * lower[3] * (1 - upper[3])) / alpha : 0;
  return [mixed(0), mixed(1), mixed(2), alpha];
}

/** What the browser paints behind a page. */
export function canvasColour() {
  const scheme = getComputedStyle(document.documentElement).colorScheme;
  const stated = scheme === "normal" ? document.querySelector("meta[name=color-scheme]") : null;
  const offered = stated?.getAttribute("content") ?? scheme;
  const isDark =
    /dark/.test(offered) && (!/light/.test(offered) || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}
