// Tells whether the page is still reacting.

import { noteActivity } from "./activity.js";
import { movedBy, runningAnimations } from "./animations.js";
import { changeCount } from "./change_count.js";
import { CONTROL } from "./controls.js";
import { flushMutations } from "./mutations.js";
import { isGliding } from "./unseen_changes.js";

/** Animations that were running before the action. @type {Set<Animation>} */
let earlierAnimations = new Set();
/** The count of changes as the first frame after the last input began. @type {number | null} */
let countAtFrame = null;
let frameRequest = 0;

function forgetFrame() {
  countAtFrame = null;
  cancelAnimationFrame(frameRequest);
}

export function resetSettling() {
  forgetFrame();
  earlierAnimations = new Set(runningAnimations());
}

function noteInput() {
  noteActivity("input");
  forgetFrame();
  frameRequest = requestAnimationFrame(() => {
    flushMutations();
    countAtFrame = changeCount();
  });
}

export function watchInput() {
  for (const type of ["pointerdown", "pointerup", "keydown", "keyup", "input"]) {
    addEventListener(type, noteInput, { capture: true, passive: true });
  }
}

/**
 * @param {{frame: boolean, sinceInput?: boolean}} options `frame` waits until the page has been drawn
 *   again. With `sinceInput`, a frame that has followed the last input and changed nothing will do.
 */
export async function pollActivity({ frame, sinceInput }) {
  if (frame && document.readyState === "loading") {
    await new Promise((parsed) => document.addEventListener("readystatechange", parsed, { once: true }));
  }
  flushMutations();
  const before = changeCount();
  if (frame && !(sinceInput && countAtFrame === before)) await new Promise(requestAnimationFrame);
  flushMutations();
  // A ripple has nothing to read in it. Neither has a backdrop, but a dialog follows it.
  const matters = (/** @type {Element | null} */ element) =>
    element &&
    (element.textContent?.trim() || element.querySelector(CONTROL) || element.clientHeight > innerHeight / 2);
  const parsing = document.readyState === "loading";
  return {
    changes: changeCount(),
    stirred: changeCount() !== before,
    animating:
      !parsing &&
      (isGliding() ||
        runningAnimations().some(
          (animation) => !earlierAnimations.has(animation) && matters(movedBy(animation)),
        )),
    parsing,
  };
}
