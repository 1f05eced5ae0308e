// Gets a page ready for a screenshot of all of it.

import { scrollingAreas } from "./walk.js";

export const nextFrame = () =>
  new Promise((drawn) => void (requestAnimationFrame(drawn), setTimeout(drawn, 100)));

/** Passes once over the page, so that what waits to be seen starts loading. @param {{most: number}} options */
export async function passOverPage({ most }) {
  const [left, top] = [scrollX, scrollY];
  // A feed that grows meanwhile is not followed.
  const end = Math.min(document.scrollingElement?.scrollHeight ?? 0, most);
  if (end <= innerHeight) return;
  for (let y = 0; y < end; y += innerHeight) {
    scrollTo({ top: y, behavior: "instant" });
    await nextFrame();
    await nextFrame();
  }
  scrollTo({ left, top, behavior: "instant" });
  await nextFrame();
}

export function missingContent() {
  const isMain = (/** @type {Element} */ area) =>
    area.clientWidth * area.clientHeight > (innerWidth * innerHeight) / 4;
  const hidden = scrollingAreas()
    .filter(isMain)
    .map((area) => area.scrollHeight - area.clientHeight);
  const isAwaited = (/** @type {HTMLImageElement} */ image) => {
    const box = image.getBoundingClientRect();
    return !image.complete && image.checkVisibility() && box.right >= 0 && box.left < innerWidth;
  };
  return { images: [...document.images].filter(isAwaited).length, scrolledAway: Math.max(0, ...hidden) };
}
