// Tells whether the page is still reacting.

import { noteActivity } from "./activity.js";
import { movedBy, runningAnimations } from "./animations.js";
import { changeCount } from "./change_count.js";
import { CONTROL } from "./controls.js";
import { flushMutations } from "./mutations.js";
import { requestOwnFrame, setOwnTimer } from "./timers.js";
import { isGliding } from "./unseen_changes.js";

/** Libraries open a popup in steps, with up to so many frames between two of them. */
const FOLLOWED_FRAMES = 3;

/** Animations that were running before the action. @type {Set<Animation>} */
let earlierAnimations = new Set();
/** The count of changes as the first frame after the last input began. @type {number | null} */
let countAtFrame = null;
let frameRequest = 0;
let framesToFollow = 0;
/** The id of the last frame request made here. The page's requests take theirs from the same counter. */
let lastRequest = 0;
let pageAskedForFrame = false;

/** @param {FrameRequestCallback} callback */
function requestFrame(callback) {
  const id = requestOwnFrame(callback);
  pageAskedForFrame ||= id > lastRequest + 1;
  return (lastRequest = id);
}

/** Chromium puts off the tasks that an input has queued until the next frame, and then runs them in order. */
export async function awaitQueuedTasks() {
  await new Promise(requestFrame);
  await new Promise((done) => setOwnTimer(() => done(null)));
}

/** Waits while the page goes from frame to frame after an input. */
async function followFrames() {
  for (; framesToFollow > 0; framesToFollow--) {
    cancelAnimationFrame(requestFrame(() => {}));
    if (!pageAskedForFrame) break;
    pageAskedForFrame = false;
    await new Promise(requestFrame);
  }
}

function forgetFrame() {
  countAtFrame = null;
  cancelAnimationFrame(frameRequest);
}

export function resetSettling() {
  forgetFrame();
  framesToFollow = 0;
  earlierAnimations = new Set(runningAnimations());
}

function noteInput() {
  noteActivity("input");
  forgetFrame();
  frameRequest = requestFrame(() => {
    flushMutations();
    countAtFrame = changeCount();
  });
  // What was asked for before the action's first input is no reaction to it.
  if (framesToFollow <= 0) pageAskedForFrame = false;
  framesToFollow = FOLLOWED_FRAMES;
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
  if (frame && !(sinceInput && countAtFrame === before)) await new Promise(requestFrame);
  if (frame) await followFrames();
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
