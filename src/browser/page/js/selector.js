// Finds elements by CSS selector, through shadow roots.

import { labelsOf } from "./controls.js";
import { allRoots, closest } from "./dom.js";
import { isShown } from "./visibility.js";

/**
 * The matches of a CSS selector in the document and its shadow roots. Null if it is no selector.
 * @param {{selector: string, most: number}} options
 */
export function querySelector({ selector, most }) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    return null;
  }
  const live = allRoots().filter((root) => root.isConnected);
  let all = live.flatMap((root) => [...root.querySelectorAll(selector)]);
  if (!all.length && live.length > 1) all = acrossHosts(selector);
  const shown = all.filter((element) => isShown(element) || labelsOf(element).some(isShown));
  const found = shown.length ? shown : all;
  return { nodes: found.slice(0, most), total: found.length, shown: shown.length > 0 };
}

/** `host inner`, where `inner` lies in a shadow root under `host`. @param {string} selector */
function acrossHosts(selector) {
  for (const { index } of selector.matchAll(/\s+/g)) {
    const [outer, inner] = [
      selector.slice(0, index).replace(/\s*>$/, ""),
      selector.slice(index).replace(/^\s*>/, ""),
    ];
    try {
      const shadows = allRoots().filter((root) => root instanceof ShadowRoot && closest(root.host, outer));
      const found = shadows.flatMap((root) => [...root.querySelectorAll(inner)]);
      if (found.length) return found;
    } catch {
      // That space was inside a string or brackets.
    }
  }
  return [];
}
