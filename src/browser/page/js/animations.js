// CSS animations and transitions that are under way.

import { allRoots, forgetDetachedRoots } from "./dom.js";
import { layout } from "./layout.js";

/** Transitions of these move nothing and reveal nothing. */
const COSMETIC = /color|background|border|shadow|outline|fill|stroke|filter|decoration/;

export function runningAnimations() {
  forgetDetachedRoots();
  return layout
    .drawn(allRoots())
    .flatMap((root) => root.getAnimations())
    .filter((animation) => animation.playState === "running");
}

/** The element that an animation will soon have finished moving or revealing. @param {Animation} animation */
export function movedBy(animation) {
  const effect = animation.effect;
  if (!(effect instanceof KeyframeEffect) || effect.pseudoElement) return null;
  const left = Number(effect.getComputedTiming().endTime) - Number(animation.currentTime);
  const cosmetic = animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty);
  return left < 2500 && !cosmetic ? effect.target : null;
}
