// What a list shows that its rows do not give.

import { addressOf } from "./cell_text.js";
import { PRESSABLE } from "./pager_controls.js";
import { textIn } from "./row_identity.js";
import { blocksUnder } from "./shown.js";
import { isRendered, isShown } from "./visibility.js";

/** @import {Field, Row} from "./collections.js" */

const MOST_TEXTS = 4;

/** Whether the row has links whose addresses are in none of its fields. @param {Row} row @param {Field[]} fields */
export function hasOtherLinks({ element }, fields) {
  const links = element.querySelectorAll("a[href]");
  const given = fields.filter(([name]) => name.endsWith("URL")).map(([, address]) => address);
  return (
    links.length > given.length &&
    [...links].some((link) => addressOf(link) && !given.includes(addressOf(link)) && isShown(link))
  );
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
  const texts = others
    .filter((one) => isRendered(one) && !header.has(textIn(one)))
    .slice(0, 4 * MOST_TEXTS)
    .map((one) => ({ one, own: blocksUnder(one, (part) => part.matches(PRESSABLE)).join(" | ") }))
    // Controls with no words between them are a pager.
    .filter(
      ({ one, own }) => !one.matches(PRESSABLE) && (one.querySelector(PRESSABLE) ? /\p{L}/u : /\S/).test(own),
    )
    .map(({ one }) => blocksUnder(one).join(" | ").slice(0, 200));
  return {
    texts: texts.slice(0, MOST_TEXTS),
    hiddenRows: others.filter((one) => one.localName === first?.localName && !isRendered(one)).length,
  };
}
