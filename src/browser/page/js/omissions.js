// What a list shows that its rows do not give.

import { addressOf } from "./cell_text.js";
import { layout } from "./layout.js";
import { PRESSABLE } from "./pager_controls.js";
import { textIn } from "./row_identity.js";
import { blocksUnder } from "./shown.js";
import { seenWords } from "./sight.js";
import { isRendered, isShown } from "./visibility.js";

/** @import {Field, Row} from "./collections.js" */

const MOST_TEXTS = 50;
const CLOSED = "[aria-expanded=false]:not([aria-haspopup])";

/** Whether the row has links whose addresses are in none of its fields. @param {Row} row @param {Field[]} fields */
export function hasOtherLinks({ element }, fields) {
  const links = element.querySelectorAll("a[href]");
  const given = fields.filter(([name]) => name.endsWith("URL")).map(([, address]) => address);
  return (
    links.length > given.length &&
    [...links].some((link) => addressOf(link) && !given.includes(addressOf(link)) && isShown(link))
  );
}

/** @param {Element} element */
const isDrawn = (element) =>
  element.matches("svg,svg *,img,canvas,i") ||
  (element.matches("span,b,em") && layout.boxOf(element).width > 4 && !element.textContent);

/** The named columns in which the row shows an icon that has no text. @param {Row} row @param {Field[]} fields @param {Map<number, string>} names */
export function iconColumns({ line }, fields, names) {
  if (!line || fields.every(([, text]) => text)) return [];
  const isIcon = (/** @type {Element} */ one) =>
    isShown(one) && !one.closest(PRESSABLE) && !one.childElementCount && isDrawn(one);
  return [...line.cells()].flatMap(([column, cell]) => {
    const name = names.get(column);
    const isEmpty = name && fields.some((field) => field[0] === name && !field[1]);
    return isEmpty && [...cell.querySelectorAll("*")].some(isIcon) ? [name] : [];
  });
}

/**
 * The texts in the lists that are in no row, such as a footer, and how many rows are not shown.
 * @param {Element[]} lists @param {Element[]} parts The rows and the header.
 */
export function leftOutOf(lists, parts) {
  const [given, [first]] = [new Set(parts), parts];
  const header = new Set(parts.slice(-3).map(textIn));
  const others = lists
    .flatMap((list) =>
      list.localName === "table"
        ? [...list.querySelectorAll(":scope>*>tr")]
        : first?.parentElement === list || lists.length > 1
          ? [...list.children]
          : [],
    )
    .filter((one) => !given.has(one) && !one.matches("script,style,template") && textIn(one));
  const isArticle = (/** @type {Element} */ one) =>
    one.matches("article") || one.querySelector(":scope>article");
  const articles = first && isArticle(first) ? [...document.querySelectorAll("article")] : [];
  const isApart = (/** @type {Element} */ one) =>
    !lists.some((list) => list.contains(one) || one.contains(list));
  const texts = [...others, ...articles.filter(isApart)]
    .filter((one) => isRendered(one) && !header.has(textIn(one)))
    .slice(0, MOST_TEXTS)
    .map((one) => ({ one, own: blocksUnder(one, (part) => part.matches(PRESSABLE)).join(" | ") }))
    // Controls with no words between them are a pager.
    .filter(
      ({ one, own }) => !one.matches(PRESSABLE) && (one.querySelector(PRESSABLE) ? /\p{L}/u : /\S/).test(own),
    )
    .map(({ one }) => seenWords(one, blocksUnder(one).join(" | ")).words.slice(0, 200))
    .filter(Boolean);
  return {
    texts,
    closedRows: parts.filter(
      (one) => one.matches(CLOSED) || one.querySelector(`:scope:is([role=treegrid] *) ${CLOSED}`),
    ).length,
    hiddenRows: others.filter((one) => one.localName === first?.localName && !isRendered(one)).length,
  };
}
