// Whether a target can be acted on now, and at which point. If not, why.

import { lastActivity } from "./activity.js";
import { movedBy } from "./animations.js";
import { CONTROL, controlOf, isDisabled, isTicked, labelsOf } from "./controls.js";
import { closest, elementOf, holds, lineage } from "./dom.js";
import { describeField, isConduit } from "./field.js";
import { guessName } from "./guess.js";
import { boxesOf, findPoint, reaches } from "./hit_test.js";
import { hasLayout } from "./layout.js";
import { blockingModal } from "./modal.js";
import { coverOf, overlayOver } from "./overlays.js";
import { guardPress } from "./press_guard.js";
import { WAYS_TO_SCROLL, bringIntoView } from "./scroll.js";
import { isPerceivable, isRendered, isShown } from "./visibility.js";

/** @param {Element} element */
export function motionOf(element) {
  const chain = lineage(element);
  const animations = chain
    .flatMap((one) => one.getAnimations())
    .filter((animation) => animation.playState === "running");
  return {
    arriving: animations.some(movedBy),
    unsteady:
      animations.length > 0 ||
      performance.now() - Math.max(lastActivity("style"), lastActivity("scroll")) < 60,
  };
}

/**
 * `scroll` asks for the nth way of scrolling, since a frame above this one hid the last point.
 * @typedef {{node: Node | null, purpose: "press" | "hover" | "type", words: string, scroll: number | null}}
 *   Check
 */

/** @param {Check} options @param {number} scrolls How many ways of scrolling may be tried. */
export function checkActionability(options, scrolls = WAYS_TO_SCROLL) {
  const field =
    options.purpose === "type" && options.node?.isConnected ? describeField(options.node) : undefined;
  if (field === null) return { state: "unfit" };
  const seen = checkPointer({ ...options, node: field?.node ?? options.node }, scrolls);
  return seen.state === "ready" ? { ...seen, field } : seen;
}

/** For a target that may yet be refused. @param {Pick<Check, "node" | "purpose">} options */
export const checkWithoutScrolling = (options) =>
  checkActionability({ ...options, words: "", scroll: null }, 0);

/** @param {Check} options @param {number} scrolls */
function checkPointer({ node, purpose, words, scroll }, scrolls) {
  const target = node?.isConnected ? elementOf(node) : null;
  if (!node || !target) return { state: "gone" };
  if (purpose !== "hover" && isDisabled(controlOf(node) ?? node)) return { state: "disabled" };
  if (!hasLayout()) return checkByStyle(target, purpose);
  const accepts = reaches(target, purpose === "type");
  // A styled checkbox is pressed through its label, and a code editor's own field cannot be seen.
  const unseen = !isPerceivable(target) || (target instanceof HTMLTextAreaElement && isConduit(target));
  const standIns = !unseen
    ? []
    : purpose === "type"
      ? lineage(target).slice(1).filter(isPerceivable).slice(0, 1)
      : labelsOf(target);
  const shown =
    node === target
      ? [...standIns, target, ...labelsOf(target)].filter(
          (one) => isShown(one) || (!one.checkVisibility() && isRendered(one)),
        )
      : [node];
  const surfaces = shown.filter((one) => boxesOf(one).length);
  const first = surfaces[0] && elementOf(surfaces[0]);
  if (!first || (purpose === "type" && !isShown(target))) return { state: "hidden" };
  const within = purpose === "type" && standIns[0] ? reaches(standIns[0], true) : accepts;
  const look = () =>
    findPoint(
      surfaces.flatMap((one) => boxesOf(one, words)),
      target,
      within,
    );
  if (scroll !== null) bringIntoView(first, scroll);
  let found = look();
  let scrolled = scroll !== null;
  for (let attempt = 0; !found.point && attempt < scrolls; attempt++) {
    const top = first.getBoundingClientRect().top;
    bringIntoView(first, attempt);
    scrolled ||= first.getBoundingClientRect().top !== top;
    const again = look();
    found = again.point ? again : { ...again, ...found };
  }
  const { arriving, unsteady } = motionOf(first);
  if (arriving) return { state: "moving" };
  if (!found.point)
    return found.cover && !holds(found.cover, target) ? coverOf(found.cover, target) : unreachable(target);
  if (purpose === "press") guardPress(accepts);
  return { state: "ready", point: found.point, unsteady: unsteady || scrolled, ticked: isTicked({ node }) };
}

/** @param {Element} target */
function unreachable(target) {
  const modal = blockingModal();
  if (modal && !holds(modal, target)) return coverOf(modal, target);
  return {
    state:
      getComputedStyle(target).pointerEvents === "none" || closest(target, "[inert]") ? "disabled" : "hidden",
  };
}

/** What can be told from styles alone. @param {Element} target @param {string} purpose */
export function checkByStyle(target, purpose) {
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
    hit === surface || (holds(surface, hit) && closest(hit, CONTROL) === closest(surface, CONTROL));
  if (reached && purpose === "press") guardPress(reaches(target, false));
  return { state: "ready", point, unsteady: false, scripted: !reached, ticked: isTicked({ node: target }) };
}
