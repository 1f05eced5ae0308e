// A line through a price that is drawn as a box or a gradient, and not as a text decoration.

import { layout } from "./layout.js";
import { boxAround, shortText } from "./numbers.js";

const CLEAR = /^rgba\(.*, 0\)$/;
/** In pixels. */
const THICKEST_LINE = 4;

/** @param {number} percent */
const isMiddle = (percent) => percent >= 30 && percent <= 70;

/** @param {CSSStyleDeclaration} style */
function hasGradientLine({ backgroundImage: image, backgroundSize, backgroundPositionY }) {
  if (!image?.startsWith("linear-gradient(")) return false;
  const [, width, height] = /^([\d.]+)% ([\d.]+)px$/.exec(backgroundSize) ?? [];
  if (height)
    return (
      +width > 70 &&
      +height <= THICKEST_LINE &&
      /%$/.test(backgroundPositionY) &&
      isMiddle(parseFloat(backgroundPositionY))
    );
  const clear = (image.match(/rgba?\([^)]*\)/g) ?? []).map((colour) => CLEAR.test(colour));
  const stops = (image.match(/[\d.]+(?=%)/g) ?? []).map(Number).filter((stop) => stop % 100);
  const isUpright = /\((to (left|right)|-?90deg|270deg),/.test(image);
  const isBand = stops.length > 1 && stops.every(isMiddle) && Math.max(...stops) - Math.min(...stops) <= 20;
  return !isUpright && isBand && clear[0] && Boolean(clear.at(-1)) && clear.includes(false);
}

/** Whether a box that is placed in the element is a line across its text. @param {Element} element @param {CSSStyleDeclaration} line */
function crosses(element, line) {
  if (line.position !== "absolute" || line.display === "none" || line.visibility !== "visible") return false;
  if (line.opacity === "0" || Number(line.zIndex) < 0) return false;
  const border = parseFloat(line.borderTopWidth) + parseFloat(line.borderBottomWidth);
  const [width, height] = [
    parseFloat(line.width),
    parseFloat(line.height) + (line.boxSizing === "border-box" ? 0 : border),
  ];
  const isPainted = border > 0 || !CLEAR.test(line.backgroundColor) || line.backgroundImage !== "none";
  if (!(isPainted && height > 0 && height <= THICKEST_LINE) && !hasGradientLine(line)) return false;
  const [originX, originY] = line.transformOrigin.split(" ").map(parseFloat);
  const matrix = new DOMMatrix(line.transform);
  const moved = matrix.transformPoint({ x: width / 2 - originX, y: height / 2 - originY });
  const [box, text] = [layout.boxOf(element), boxAround(element)];
  const x = box.left + parseFloat(line.left) + parseFloat(line.marginLeft) + originX + moved.x;
  const y = box.top + parseFloat(line.top) + parseFloat(line.marginTop) + originY + moved.y;
  const length = width * Math.abs(matrix.a);
  // A longer line is a rule that the text sits on, or joins the steps of a form.
  const fits = length > 0.6 * text.width && length < 1.3 * text.width + 12;
  return (
    fits && isMiddle((100 * (x - text.left)) / text.width) && isMiddle((100 * (y - text.top)) / text.height)
  );
}

/** Only a short text with a number is looked at. @param {Element} element @param {CSSStyleDeclaration} style */
export function hasDrawnStrike(element, style) {
  if (!/\d.|.\d/.test(shortText(element) ?? "")) return false;
  if (hasGradientLine(style)) return true;
  if (!/relative|absolute/.test(style.position) || !layout.drawn([element]).length) return false;
  const generated = ["::before", "::after"].map((which) => getComputedStyle(element, which));
  const empty = [...element.children].filter((child) => !child.firstChild);
  return [
    ...generated.filter(({ content }) => content !== "none"),
    ...empty.map((child) => getComputedStyle(child)),
  ].some((line) => crosses(element, line));
}
