// What keeps a rendered text from being seen: its opacity, its size, its place, a clip or its colour.

import { overlap, viewportBox } from "./clipping.js";
import { canvasColour, over, readColour } from "./colours.js";
import { elementOf, lineage, parentOf } from "./dom.js";
import { blendsInto, mayStandOut } from "./grounds.js";
import { layout } from "./layout.js";
import { squeeze } from "./strings.js";
import {
  LEAST_ROOM,
  animationOf,
  entranceOf,
  isClippedAway,
  matrixOf,
  opacityOf,
  pushOf,
  showsAnything,
} from "./veils.js";

/** @import {Colour} from "./colours.js" */
/**
 * `ink` is a clear colour. With `unsure`, it may yet come into view. `passing` hides nothing, since it is being animated right now.
 * @typedef {{by: Element, how: "opacity" | "size" | "place" | "clip" | "ink" | "colour" | "unsure" | "passing"}} Hiding
 */
/**
 * An element that cuts off what leaves `box`. A fixed element counts as one that cuts nothing off.
 * @typedef {{element: Element, box: DOMRect, scrolls: boolean, isFixed: boolean, outer: Clipper | null}} Clipper
 */
/**
 * What an element and those around it do to its text. `placedIn` is the clipper of a child that is placed absolutely.
 * @typedef {{style: CSSStyleDeclaration | null, hiding: Hiding | null, opacity: number, ground: Colour,
 *   clipper: Clipper | null, placedIn: Clipper | null, isEntering: boolean}} Setting
 */

const LEAST_OPACITY = 0.05;
/** Below this, an animation may be the reason. */
const FAINT = 0.4;
/** In pixels, and in square pixels for each character. */
const [LEAST_HEIGHT, LEAST_AREA] = [3.5, 3];
/** In pixels. No slide or row is moved so far by an offset, or so far by a transform. */
const [FAR, VERY_FAR] = [500, 5000];
const ENDLESS = 1e9;
const ANIMATED = {
  opacity: /opacity|filter/,
  size: /transform|scale|rotate|fontSize/,
  place: /transform|translate|left|right|top|bottom|margin|inset/,
  clip: /clip|eight|idth|grid/,
  ink: /olor/,
  colour: /olor/,
};
const UNKNOWN = [NaN, NaN, NaN, 1];

/** These last for one reading. @type {Map<Element | null, Setting>} */
const settings = new Map();
/** @type {Map<Element, boolean>} */
const showing = new Map();

export function forgetSettings() {
  settings.clear();
  showing.clear();
}

/** @param {Hiding | null} hiding */
export const isFinal = (hiding) => hiding !== null && hiding.how !== "unsure" && hiding.how !== "passing";

/** @param {Element} by @param {keyof ANIMATED} how @param {boolean} [mayEnter] @returns {Hiding | null} */
function hidingBy(by, how, mayEnter = false) {
  const animation = animationOf(by, ANIMATED[how]);
  if (animation) return { by, how: animation === "soon" ? "passing" : "unsure" };
  const entrance = mayEnter && entranceOf(by, getComputedStyle(by), how === "opacity");
  return entrance === "prepared" ? null : { by, how: entrance ? "unsure" : how };
}

/** @returns {Setting} */
function pageSetting() {
  queueMicrotask(forgetSettings);
  // An engine without layout knows only `style` attributes, and not what lies behind what.
  const isKnown =
    layout.drawn([document]).length ||
    !document.querySelector("style,link[rel~=stylesheet],img,[bgcolor],[style*=background]");
  const ground = isKnown ? canvasColour() : UNKNOWN;
  return { style: null, hiding: null, opacity: 1, ground, clipper: null, placedIn: null, isEntering: false };
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Clipper | null} outer @returns {Clipper | null} */
function asClipper(element, style, outer) {
  const overflow = style.overflow;
  if (
    overflow === "visible" ||
    !overflow ||
    element === document.body ||
    element === document.documentElement
  )
    return outer;
  if (!(element instanceof HTMLElement) || /^(inline|contents|none|table-row.*)$/.test(style.display))
    return outer;
  const { left, top, width, height } = layout.boxOfNode(element);
  const [x, y = x] = overflow.split(" ").map((one) => one !== "visible");
  const box = new DOMRect(
    x ? left : -ENDLESS,
    y ? top : -ENDLESS,
    x ? width : 2 * ENDLESS,
    y ? height : 2 * ENDLESS,
  );
  return { element, box, scrolls: /auto|scroll/.test(overflow), isFixed: false, outer };
}

/** @param {Element} element */
const isOnTop = (element) => element.matches(":modal,:popover-open");

/** @param {Element} element @param {Setting} around @returns {Setting} */
function settingIn(element, around) {
  // Nothing around an element of the top layer hides it.
  if (element.matches("dialog,[popover]") && layout.drawn([element]).some(isOnTop)) around = settingOf(null);
  if (isFinal(around.hiding)) return around;
  const style = getComputedStyle(element);
  if (style.display === "contents") return { ...around, style };
  const position = style.position;
  const isPlaced = position === "absolute" || position === "fixed";
  let { hiding, isEntering, ground } = around;
  let opacity = opacityOf(style);
  const isClipped = isClippedAway(element, style, isPlaced);
  if (isClipped || opacity < LEAST_OPACITY) {
    const own = hidingBy(element, isClipped ? "clip" : "opacity", true);
    [hiding, opacity, isEntering] = [isFinal(own) ? own : (hiding ?? own), 1, true];
  } else if (opacity < FAINT && animationOf(element, ANIMATED.opacity)) opacity = 1;
  const background = readColour(style.backgroundColor);
  if (background[3] > 0) ground = background[3] === 1 ? background : over(background, ground);
  let outer = position === "absolute" ? around.placedIn : around.clipper;
  if (position === "fixed")
    outer = { element, box: layout.boxOfNode(element), scrolls: false, isFixed: true, outer: null };
  const clipper = asClipper(element, style, outer);
  const holdsPlaced = clipper === around.placedIn || position !== "static" || style.transform !== "none";
  const placedIn = holdsPlaced ? clipper : around.placedIn;
  return { style, hiding, opacity: around.opacity * opacity, ground, clipper, placedIn, isEntering };
}

/** @param {Element | null} element @returns {Setting} */
function settingOf(element) {
  const unknown = [];
  let setting = settings.get(element);
  for (; !setting && element; setting = settings.get(element)) {
    unknown.push(element);
    element = parentOf(element);
  }
  if (!setting) settings.set(null, (setting = pageSetting()));
  for (let next = unknown.pop(); next; next = unknown.pop())
    settings.set(next, (setting = settingIn(next, setting)));
  return setting;
}

/** @param {Element} element @param {DOMRect} area */
function shows(element, area) {
  if (!showing.has(element)) showing.set(element, showsAnything(element, area));
  return showing.get(element);
}

/** @param {DOMRect} box */
const isFlat = (box) => box.width < LEAST_ROOM || box.height < LEAST_ROOM;

/** @param {Element} element */
const shiftOf = (element) => -Math.min(...matrixOf(getComputedStyle(element)).slice(4));

/** What has moved a text out of its clipper, unless that is a carousel or scrolls. @param {Element} element @param {DOMRect} box @param {Clipper} clipper */
function hidingOutside(element, box, { element: holder, box: area, scrolls }) {
  const isBehind = box.right + holder.scrollLeft <= area.left || box.bottom + holder.scrollTop <= area.top;
  const isBare = !scrolls && !shows(holder, area);
  if (!isBehind && !isBare) return null;
  const around = lineage(element);
  const inside = around.slice(0, around.indexOf(holder) + 1);
  const pushed = inside.find((one) => pushOf(getComputedStyle(one)) >= FAR || shiftOf(one) >= VERY_FAR);
  if (pushed && (pushed === holder ? isBare : !shows(pushed, area))) return hidingBy(pushed, "place");
  if (!isBare) return null;
  // A line often slides into a box of its own height.
  const slid = inside.find((one) => getComputedStyle(one).transform !== "none");
  return slid ? hidingBy(slid, "place", true) : hidingBy(holder, "clip");
}

/** @param {Element} element @param {DOMRect} box @param {boolean} isEntering */
function hidingOffPage(element, box, isEntering) {
  if (box.right > 0 && box.bottom > 0 && box.left < VERY_FAR) return null;
  const root = document.scrollingElement ?? document.documentElement;
  const isRightToLeft = getComputedStyle(document.body ?? root).direction === "rtl";
  const left = -scrollX - (isRightToLeft ? Math.min(root.scrollWidth - root.clientWidth, FAR) : 0);
  const page = new DOMRect(left, -scrollY, VERY_FAR, ENDLESS);
  if (box.right > page.left && box.bottom > page.top && box.left < page.right) return null;
  const moved = lineage(element).findLast((one) => {
    const style = getComputedStyle(one);
    const isFarRight = style.position === "absolute" && parseFloat(style.left) >= VERY_FAR;
    const push = Math.max(pushOf(style), isEntering ? 0 : shiftOf(one));
    // Without boxes, only a long way proves anything.
    return (isFarRight || push >= (Number.isNaN(box.left) ? 2 * FAR : 1)) && !shows(one, page);
  });
  return moved ? hidingBy(moved, "place", pushOf(getComputedStyle(moved)) === 0) : null;
}

/** @param {Element} element @param {DOMRect} box @param {Setting} setting */
function hidingByPlace(element, box, { clipper, isEntering }) {
  for (; clipper; clipper = clipper.outer) {
    const { element: holder, box: area } = clipper;
    if (clipper.isFixed) {
      // One that lies in a transform scrolls with that.
      const stays = holder instanceof HTMLElement && holder.offsetParent === null;
      const isAway =
        stays && !Number.isNaN(box.left) && ![box, area].some((one) => overlap(one, viewportBox()));
      if (isAway) return hidingBy(holder, "place");
    } else if (isFlat(area)) return hidingBy(holder, "clip");
    else if (!Number.isNaN(box.left) && !overlap(box, area)) {
      const hiding = hidingOutside(element, box, clipper);
      if (hiding) return hiding;
      [element, box] = [holder, layout.boxOfNode(holder)];
    }
  }
  return hidingOffPage(element, box, isEntering);
}

/** @param {Element} element */
function isShrunk(element) {
  const style = getComputedStyle(element);
  const [a, b, c, d] = matrixOf(style);
  return Math.abs(a * d - b * c) < 0.04 || parseFloat(style.scale) < 0.2;
}

/** @param {Text | Element} node @param {Element} element @param {DOMRect} box @param {Setting} setting */
function hidingBySize(node, element, box, { style, isEntering }) {
  const area = box.width * box.height;
  const length = node instanceof Text ? node.length : 1;
  if (box.height >= LEAST_HEIGHT && area >= LEAST_AREA * length) return null;
  if (node instanceof Text && parseFloat(style?.fontSize ?? "") < LEAST_HEIGHT)
    return hidingBy(element, "size");
  const shrunk = lineage(element).find(isShrunk);
  if (shrunk) return isEntering ? null : hidingBy(shrunk, "size", true);
  // What has no box at all is not rendered, and a mark or a soft hyphen has no width.
  const letters = node instanceof Text ? squeeze(node.data).replace(/[\p{M}\p{Cf}]/gu, "").length : 1;
  const isSmall = box.height < LEAST_HEIGHT || area < LEAST_AREA * letters;
  return isSmall && letters && (area > 0 || box.top || box.left) ? hidingBy(element, "size") : null;
}

/** @param {Element} element @param {DOMRect} box @param {Setting} setting @returns {Hiding | null} */
function hidingByColour(element, box, { style, ground, opacity }) {
  if (!style || element instanceof SVGElement) return null;
  const colour = readColour(style.webkitTextFillColor || style.color);
  const isClear = colour[3] * opacity < LEAST_OPACITY;
  if (!(isClear || blendsInto(colour, ground, opacity)) || mayStandOut(element, box, ground)) return null;
  if (isClear) return hidingBy(element, "ink");
  // The page around a frame shows through it.
  const isOnCanvas = window !== top && ground === settings.get(null)?.ground;
  return isOnCanvas ? null : hidingBy(element, "colour");
}

/** Whether it has a box with room for nothing, or is transparent. @param {Element} element @param {CSSStyleDeclaration} style */
export function hidesAllInside(element, style) {
  if (style.overflow === "visible" && style.opacity !== "0") return false;
  const { hiding, clipper } = settingOf(element);
  return (
    (isFinal(hiding) && hiding?.by === element) ||
    (clipper?.element === element && !clipper.isFixed && isFlat(clipper.box))
  );
}

/** Null if nothing hides it. @param {Text | Element} node @returns {Hiding | null} */
export function hidingOf(node) {
  const element = elementOf(node);
  const setting = settingOf(element);
  if (!element || isFinal(setting.hiding)) return setting.hiding;
  // To measure what is rendered only near the screen would lay all of it out.
  const isLaidOut =
    element.checkVisibility({ contentVisibilityAuto: true }) || setting.style?.display === "contents";
  const box = isLaidOut ? layout.boxOfNode(node) : new DOMRect(NaN, NaN, NaN, NaN);
  const own =
    hidingBySize(node, element, box, setting) ??
    hidingByPlace(element, box, setting) ??
    (node instanceof Text ? hidingByColour(element, box, setting) : null);
  return isFinal(own) ? own : (setting.hiding ?? own);
}
