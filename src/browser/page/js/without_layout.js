// Geometry and pointing on an engine that lays nothing out. Its boxes mean nothing, so only markup and styles count.

import { guard } from "./actionability.js";
import { isOtherPart } from "./aim.js";
import { CONTROL, hasValue, labelsOf } from "./controls.js";
import { closest, holds } from "./dom.js";
import { guessName } from "./guess.js";
import { reaches } from "./hit_test.js";
import { isModal } from "./modal.js";
import { overlayOver } from "./overlays.js";
import { isShown } from "./visibility.js";

const never = () => false;

/** @type {import("./layout.js").Layout} */
export const WITHOUT_LAYOUT = {
  drawn: () => [],
  boxOf: () => ({ top: NaN, left: NaN, width: NaN, height: NaN }),
  boxOfNode: () => new DOMRect(NaN, NaN, NaN, NaN),
  elementAt: () => null,
  measuresInWalk: never,
  isPerceivable: never,
  isOutOfView: never,
  isFlatOrClear: never,
  isConcealed: never,
  isSliver: never,
  drawsPart: never,
  standsInForCanvas: never,
  takesKeys: (field) => hasValue(field) && field.getRootNode() === document,
  textOf: (field) =>
    hasValue(field)
      ? field.value
      : [...field.childNodes].map((node) => (node.nodeName === "BR" ? "\n" : node.textContent)).join(""),
  generatedText: () => "",
  whiteSpaceOf: (element, style) => style.whiteSpace || (element?.closest("pre") ? "pre" : ""),
  gapBetween: (_one, _next, blocks) =>
    blocks.some((style) => !style.display.startsWith("inline")) ? "\n" : " ",
  blockingDialog: (open) =>
    open.findLast((dialog) => isModal(dialog) || dialog.getAttribute("aria-modal") === "true") ?? null,
  endsOf: () => [],
  partToAimAt: (node) => node,
  findPointOn: (target, { purpose }) => checkByStyle(target, purpose),
  findPointThrough: (owner) => checkByStyle(owner, "hover"),
  mayBlockPress: () => true,
  scrollTo() {},
  scrollAlong({ sideways, sign, amount }) {
    window.scrollBy({ [sideways ? "left" : "top"]: sign * (amount ?? innerHeight) });
    return { from: 0, distance: 0, wheel: null };
  },
};

/** What can be told from styles alone. @param {Element} target @param {string} purpose */
function checkByStyle(target, purpose) {
  const surface = [target, ...labelsOf(target)].find(isShown);
  if (!surface) return { state: "hidden" };
  const cover = overlayOver(surface);
  if (cover) return { state: "covered", cover: [cover], hint: guessName(cover) || cover.localName };
  if (getComputedStyle(surface).pointerEvents === "none" || closest(surface, "[inert]"))
    return { state: "disabled" };
  const box = surface.getBoundingClientRect();
  const point = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  const hit = window === window.top ? document.elementFromPoint(point.x, point.y) : null;
  const reached =
    hit === surface ||
    (holds(surface, hit) &&
      closest(hit, CONTROL) === closest(surface, CONTROL) &&
      !isOtherPart(hit, surface));
  if (reached && purpose === "press")
    guard(target, (one) => reaches(target, false)(one) && !overlayOver(surface));
  return { state: "ready", point, unsteady: false, scripted: !reached };
}
