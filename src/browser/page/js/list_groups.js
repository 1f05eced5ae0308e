// One list that is drawn as several: under a heading for each letter or day, or as the rows of a grid of cards.

import { childrenOf, lineage, parentOf } from "./dom.js";
import { seenTextIn, textIn } from "./row_identity.js";
import { isRendered } from "./visibility.js";

/** How many wrappers a group may have around its list. */
const MOST_WRAPPERS = 2;
/** A longer text beside a list is more than its heading. */
const HEADING_CHARS = 80;
export const LIST = "table,ul,ol,[role=list]";

/** @param {Element} element */
export const kindOf = (element) =>
  `${element.localName}.${element.classList[0]?.replace(/\d+|odd|even/g, "") ?? ""}`;

/** @param {Element} parent */
const elementsIn = (parent) => [...childrenOf(parent)].filter((child) => child instanceof Element);

/** The cells of a row are unlike, or plain. Cards are alike, and each has several parts. @param {Element[]} cards */
export const areCards = (cards) =>
  cards.every(
    (card) =>
      card.querySelector("h2,h3,h4,h5,h6,a[href],img") !== null &&
      card.querySelectorAll("*").length > 1 &&
      kindOf(card.firstElementChild ?? card) === kindOf(cards[0].firstElementChild ?? card),
  );

/** Whether a wrapper has nothing but the list, a heading before it, and controls. @param {Element} group @param {Element} list */
function holdsOnly(group, list) {
  const around = lineage(list);
  const others = around
    .slice(0, around.indexOf(group))
    .flatMap((part) => [...childrenOf(parentOf(part) ?? part)].filter((other) => other !== part))
    .filter((other) => other instanceof Text || (other instanceof Element && !other.matches("button")))
    .filter((other) => /\S/.test(other.textContent ?? ""));
  const isHeading = (/** @type {Node} */ other) =>
    other instanceof Element &&
    textIn(other).length <= HEADING_CHARS &&
    other.compareDocumentPosition(list) === Node.DOCUMENT_POSITION_FOLLOWING;
  return others.length <= 1 && others.every(isHeading);
}

/**
 * The lists that are like this one, in like wrappers beside it, with no more than a heading between them.
 * @param {Element} list @param {(other: Element) => boolean} isAlike
 */
export function groupsOf(list, isAlike) {
  const path = [list];
  const listIn = (/** @type {Element} */ group) => {
    let found = kindOf(group) === kindOf(path[0]) ? [group] : [];
    for (const step of path.slice(1))
      found = found.flatMap(elementsIn).filter((one) => kindOf(one) === kindOf(step));
    const [only] = found;
    return found.length === 1 && isRendered(only) && holdsOnly(group, only) && isAlike(only) ? only : null;
  };
  const beside = (/** @type {"previousElementSibling" | "nextElementSibling"} */ side) => {
    const found = [];
    for (let other = path[0][side], headings = 0; other && headings < 2; other = other[side]) {
      const [inside, text] = [listIn(other), isRendered(other) ? textIn(other) : ""];
      if (inside) found.push(inside);
      else if (text.length > HEADING_CHARS || other.matches(LIST) || other.querySelector(LIST)) break;
      else if (other.querySelectorAll("a[href],button").length > 1 && !other.querySelector("h2,h3,h4")) break;
      headings = inside ? 0 : headings + Number(Boolean(text));
    }
    return found;
  };
  for (let parent = parentOf(list); parent && path.length <= MOST_WRAPPERS + 1; parent = parentOf(parent)) {
    // A list in an item of another is a part of that item.
    if (path[0].matches("li,td,article") || parent.matches("li,td") || !holdsOnly(path[0], list)) break;
    const found = [...beside("previousElementSibling").toReversed(), list, ...beside("nextElementSibling")];
    if (found.length > 1) return found;
    path.unshift(parent);
  }
  return [list];
}

/** The heading of one group among others. @param {Element} list @param {Element} holder What holds all the groups. */
export function groupName(list, holder) {
  const caption = list.querySelector(":scope>caption");
  if (caption) return seenTextIn(caption);
  for (let part = /** @type {Element | null} */ (list); part && part !== holder; part = parentOf(part)) {
    const before = part.previousElementSibling;
    const isHeading = before && kindOf(before) !== kindOf(part) && textIn(before).length <= HEADING_CHARS;
    if (isHeading && isRendered(before) && !before.querySelector("table")) return seenTextIn(before);
  }
  return "";
}
