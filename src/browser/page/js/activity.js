// When the page last had input, scrolled, or had a style set by a script.

const latest = { input: -Infinity, scroll: -Infinity, style: -Infinity };

/** @param {keyof typeof latest} kind */
export function noteActivity(kind) {
  latest[kind] = performance.now();
}

/** @param {keyof typeof latest} kind */
export const lastActivity = (kind) => latest[kind];

export function watchScrolling() {
  addEventListener("scroll", () => noteActivity("scroll"), { capture: true, passive: true });
}
