// Finds the lists that keep room for all of their rows, and draw only those in view.

import { layout } from "./layout.js";
import { squeeze } from "./strings.js";
import { scrollingAreas } from "./walk.js";

const LEAST_ROWS = 4;
/** An element with more children draws its content. */
const MOST_ROWS = 400;
const MOST_LISTS = 3;

/** With the content that spills out of it, as out of a wrapper of `height: 100%`. @param {Element} element */
function extentOf(element) {
  const { top, height } = element.getBoundingClientRect();
  const spills = element.scrollHeight > height + 1 && getComputedStyle(element).overflowY === "visible";
  return { top, own: spills ? element.scrollHeight : height };
}

/** @param {Element} element */
const hasContent = (element) =>
  /\S/.test(element.textContent ?? "") ||
  element.shadowRoot !== null ||
  element.matches("img,canvas,svg,video,iframe") ||
  element.querySelector("img,canvas,svg,video,iframe") !== null;

/**
 * The element under `holder` with the most height that its content leaves empty.
 * @param {Element} holder @param {number} height @param {number} screen
 * @returns {{holder: Element, height: number, blank: number} | null}
 */
function emptiest(holder, height, screen) {
  const isFull =
    holder.childElementCount > MOST_ROWS || getComputedStyle(holder).contentVisibility === "auto";
  if (isFull || !holder.childElementCount) return null;
  const filled = [...holder.children]
    .map((child) => ({ child, ...extentOf(child) }))
    .filter(({ child, own }) => own > 0 && (own < screen || hasContent(child)));
  // Rows may stand side by side, so heights are not simply added up.
  const boxes = filled.map(({ top, own }) => ({ top, bottom: top + own })).sort((a, b) => a.top - b.top);
  let [covered, bottom] = [0, -Infinity];
  for (const box of boxes) {
    // The margin between two rows is no room for others.
    const from = box.top - bottom < screen / 2 ? bottom : box.top;
    covered += Math.max(box.bottom - from, 0);
    bottom = Math.max(bottom, box.bottom);
  }
  let most = { holder, height, blank: height - covered };
  for (const { child, own } of filled.filter((one) => one.own > 2 * screen).slice(0, 20)) {
    const inner = emptiest(child, own, screen);
    if (inner && inner.blank > most.blank) most = inner;
  }
  return most;
}

/** The nearest run of like elements that have words. @param {Element} holder */
function rowsUnder(holder) {
  let level = [holder];
  for (let depth = 0; depth < 4; depth++) {
    for (const parent of level) {
      const worded = [...parent.children].filter((child) => /\S/.test(child.textContent ?? ""));
      const rows = worded.filter((child) => child.localName === worded[worded.length >> 1]?.localName);
      if (rows.length >= LEAST_ROWS) return rows;
    }
    // An area with a scroll bar of its own is another list.
    const scrolls = (/** @type {Element} */ one) => /auto|scroll/.test(getComputedStyle(one).overflowY);
    level = level
      .flatMap((parent) => [...parent.children])
      .slice(0, 12)
      .filter((child) => !scrolls(child));
  }
  return [];
}

/** @param {Element} scroller */
function listIn(scroller) {
  const isPage = scroller === document.scrollingElement;
  const screen = isPage ? innerHeight : scroller.clientHeight;
  if (screen < 40 || scroller.scrollHeight < 2 * screen) return [];
  const found = emptiest(isPage ? (document.body ?? scroller) : scroller, scroller.scrollHeight, screen);
  if (!found || found.blank < (isPage ? 2 : 1) * screen || found.blank < found.height / 3) return [];
  const rows = rowsUnder(found.holder);
  const drawn = found.height - found.blank;
  // The rows fill the view. A page of a few screen-high sections is no list.
  if (!rows[0] || drawn < 0.6 * screen || drawn / rows.length > 0.7 * screen) return [];
  const first = squeeze(rows[0] instanceof HTMLElement ? rows[0].innerText : rows[0].textContent);
  return [
    {
      first: first.slice(0, 200),
      drawn: rows.length,
      about: Math.round((rows.length * found.height) / drawn),
    },
  ];
}

export function virtualLists() {
  if (!document.scrollingElement) return [];
  return layout
    .drawn([document.scrollingElement, ...scrollingAreas()])
    .flatMap(listIn)
    .slice(0, MOST_LISTS);
}
