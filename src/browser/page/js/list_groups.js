// One list that is drawn as several: under a heading for each letter or day, or as the rows of a grid of cards.

import { childrenOf, parentOf } from "./dom.js";
import { textIn } from "./row_identity.js";
import { isRendered } from "./visibility.js";

/** How many wrappers a group may have around its list. */
const MOST_WRAPPERS = 2;
/** A longer text beside a list is more than its heading. */
const HEADING_CHARS = 80;
const LIST = "table,ul,ol,[role=list]";

/** @param {Element} element */
export const kindOf = (element) =>
  `${element.localName}.${element.classList[0]?.replace(/\d+|odd|even/g, "") ?? ""}`;

/** @param {Element} parent */
const elementsIn = (parent) => [...childrenOf(parent)].filter((child) => child instanceof Element);

/** The cells of a row are unlike, or plain. Cards are alike, and each has several parts. @param {Element[]} cards */
const areCards = (cards) =>
  cards.every(
    (card) =>
      card.querySelector("h2,h3,h4,h5,h6,a[href],img") !== null &&
      card.querySelectorAll("*").length > 1 &&
      kindOf(card.firstElementChild ?? card) === kindOf(cards[0].firstElementChild ?? card),
  );

/**
 * The lists that are like this one, in like wrappers beside it, with no more than a heading between them.
 * @param {Element} list @param {(list: Element) => Element[]} rowsIn
 */
export function groupsOf(list, rowsIn) {
  if (!list.matches(LIST) && !areCards(rowsIn(list))) return [list];
  const path = [list];
  for (let parent = parentOf(list); parent && path.length <= MOST_WRAPPERS + 1; parent = parentOf(parent)) {
    const listIn = (/** @type {Element} */ group) => {
      let found = kindOf(group) === kindOf(path[0]) ? [group] : [];
      for (const step of path.slice(1))
        found = found.flatMap(elementsIn).filter((one) => kindOf(one) === kindOf(step));
      const isAll = found.length === 1 && textIn(group).length - textIn(found[0]).length <= HEADING_CHARS;
      return isAll && isRendered(found[0]) && rowsIn(found[0]).length ? found[0] : null;
    };
    // A list in an item of another is a part of that item.
    if (path[0].matches("li,td,article") || parent.matches("li,td")) break;
    const siblings = elementsIn(parent);
    const lists = siblings.map(listIn);
    const isBreak = (/** @type {number} */ at) =>
      !lists[at] && isRendered(siblings[at]) && textIn(siblings[at]).length > HEADING_CHARS;
    let [first, last] = [lists.indexOf(list), lists.indexOf(list)];
    if (first < 0) break;
    while (first > 0 && !isBreak(first - 1)) first--;
    while (last + 1 < lists.length && !isBreak(last + 1)) last++;
    const found = lists.slice(first, last + 1).filter((one) => one !== null);
    if (found.length > 1) return found;
    path.unshift(parent);
  }
  return [list];
}

/** The heading of one group among others. @param {Element} list @param {Element} holder What holds all the groups. */
export function groupName(list, holder) {
  const caption = list.querySelector(":scope>caption");
  if (caption) return textIn(caption);
  for (let part = /** @type {Element | null} */ (list); part && part !== holder; part = parentOf(part)) {
    const before = part.previousElementSibling;
    const isHeading = before && kindOf(before) !== kindOf(part) && textIn(before).length <= HEADING_CHARS;
    if (isHeading && isRendered(before) && !before.querySelector("table")) return textIn(before);
  }
  return "";
}
