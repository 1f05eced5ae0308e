// What a page draws without words: the shapes of an SVG picture, and boxes of one colour.

import { descendants, elementOf } from "./dom.js";
import { isShown } from "./visibility.js";

const MOST_SHAPES = 500;
const DRAWN = "circle,ellipse,rect,line,polyline,polygon,path,text,use";
/** A picture no larger than this is an icon, whose strokes tell nothing. */
const ICON_SIZE = 40;
const RULED_LINES = 12;

/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/** Red, green and blue of any CSS colour. Null for none. @param {string} colour */
function channelsOf(colour) {
  if (!CSS.supports("color", colour)) return null;
  palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!palette) return null;
  palette.clearRect(0, 0, 1, 1);
  palette.fillStyle = colour;
  palette.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha = 0] = palette.getImageData(0, 0, 1, 1).data;
  return alpha > 12 ? [red, green, blue] : null;
}

/** The lines of squared paper, which are alike and cross most of the picture. @param {SVGElement} shape @param {DOMRect} picture */
function isRuling(shape, picture) {
  if (shape.localName !== "line" || (shape.parentElement?.childElementCount ?? 0) < RULED_LINES) return false;
  const { width, height } = shape.getBoundingClientRect();
  return (height < 2 && width > 0.8 * picture.width) || (width < 2 && height > 0.8 * picture.height);
}

/** @param {SVGElement} shape @param {CSSStyleDeclaration} style */
function describeSvg(shape, style) {
  const picture = shape.ownerSVGElement?.getBoundingClientRect();
  if (!picture || Math.max(picture.width, picture.height) <= ICON_SIZE) return null;
  if (shape.closest("defs,clipPath,mask,marker,pattern,symbol") || isRuling(shape, picture)) return null;
  const { width, height } = shape.getBoundingClientRect();
  if (width + height < 1) return null;
  const fill = shape.localName === "line" ? null : channelsOf(style.fill);
  const colour = fill ?? channelsOf(style.stroke);
  const corners = shape instanceof SVGPolygonElement ? shape.points.length : 0;
  const kind = corners === 3 ? "triangle" : shape.localName;
  const isOpen = shape instanceof SVGGeometryElement && /line|path/.test(kind) && !fill;
  const matrix = isOpen && shape.getScreenCTM();
  const ends = matrix
    ? [0, shape.getTotalLength()].map((at) => shape.getPointAtLength(at).matrixTransform(matrix))
    : [];
  return colour && { kind, colour, outlined: !fill && !isOpen, ends: ends.map(({ x, y }) => ({ x, y })) };
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function describeBox(element, style) {
  const { width, height } = element.getBoundingClientRect();
  if (element.textContent?.trim() || element.matches("input,select,textarea,img,html,body")) return null;
  const colour = Math.min(width, height) >= 4 ? channelsOf(style.backgroundColor) : null;
  const radius = parseFloat(style.borderTopLeftRadius);
  const isRound =
    Math.abs(width - height) < 2 && radius >= (style.borderTopLeftRadius.endsWith("%") ? 50 : width / 2);
  return colour && { kind: isRound ? "circle" : "rect", colour, outlined: false, ends: [] };
}

/** @param {{within: Node | null}} options */
export function shapes({ within }) {
  const found = [];
  for (const node of descendants((within && elementOf(within)) ?? document)) {
    const isSvg = node instanceof SVGElement;
    if ((isSvg ? !node.matches(DRAWN) : node.childElementCount > 1) || !isShown(node)) continue;
    const style = getComputedStyle(node);
    const shape = style.opacity === "0" ? null : isSvg ? describeSvg(node, style) : describeBox(node, style);
    const words = node.localName === "text" ? (node.textContent ?? "") : "";
    if (shape && found.push({ node, words, ...shape }) === MOST_SHAPES) break;
  }
  return found;
}
