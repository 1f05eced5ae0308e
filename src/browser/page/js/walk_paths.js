// Finds the parts of a large document that a walk must visit, at a fraction of the cost of walking it all.

import { isKnownRoot } from "./dom.js";
import { stateOf } from "./known_elements.js";
import { changedNodes } from "./pending_changes.js";
import { isRendered, isShown } from "./visibility.js";

/** @import {Known} from "./known_elements.js" */

/** With more places to visit, the whole document is walked. */
const MOST_PLACES = 200;

/** The elements that walks have visited, until they differ. @type {Map<Element, Known>} */
const watched = new Map();

/** @param {Element} element @param {Known} entry */
export const watch = (element, entry) => void watched.set(element, entry);

export const unwatchAll = () => watched.clear();

/** @param {Element} element @param {Known} entry */
function differs(element, entry) {
  // An element that gets hidden takes its children along, so one that is still shown answers for it.
  const shown = (entry.shown && entry.vouched) || isShown(element);
  if (shown !== entry.shown || (entry.isField && stateOf(element) !== entry.state)) return true;
  if (!shown && isRendered(element) !== entry.open) return true;
  const shadow = entry.open && element.shadowRoot;
  return Boolean(shadow && !isKnownRoot(shadow));
}

/** The elements that have changed, and all those around them. Null if they are too many. */
export function pathsToChanges() {
  const places = changedNodes();
  watched.forEach((entry, element) => {
    if (!element.isConnected) watched.delete(element);
    else if (places.length <= MOST_PLACES && differs(element, entry)) {
      places.push(element);
      watched.delete(element);
    }
  });
  if (places.length > MOST_PLACES) return null;
  /** @type {Set<Element>} */
  const paths = new Set();
  for (const place of places) {
    // Not the way through slots, since the walk goes by where an element is written.
    let node = /** @type {Node | null} */ (place);
    for (; node; node = node instanceof ShadowRoot ? node.host : node.parentNode)
      if (node instanceof Element) paths.add(node);
  }
  return paths;
}
