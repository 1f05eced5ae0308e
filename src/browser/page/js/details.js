// What the accessibility tree tells wrongly or not at all of a control or a grid.

import { isEditingHost, labelsOf } from "./controls.js";
import { hiddenLines } from "./drawn_editor.js";
import { layout } from "./layout.js";
import { listReplacedBy, widgetFor } from "./list_control.js";
import { isNamedAfterIcon } from "./markup_names.js";
import { SPLITTER } from "./resize_handles.js";
import { blocksUnder } from "./shown.js";
import { rangeValue } from "./states.js";
import { ICON_GLYPH } from "./words.js";

/** The elements that may have details. */
const DETAILED =
  "textarea,select,[contenteditable],[role=slider],[role=spinbutton],[aria-valuetext],[aria-rowindex],[aria-rowcount],[aria-sort],input[list],[role=img][aria-label],[role=separator]";

/** The tooltip of a control that shows only a symbol, a number or the glyph of an icon font. @param {Element} element */
export function symbolTitle(element) {
  const title = element.getAttribute("title") ?? element.getAttribute("data-tooltip");
  const text = title && !element.hasAttribute("aria-label") && element.textContent?.trim();
  if (!text) return "";
  const glyph = element.querySelector(ICON_GLYPH)?.textContent?.trim();
  return !/\p{L}{3}/u.test(text) || text === glyph ? title.slice(0, 80) : "";
}

/** @param {Element} element @returns {Record<string, unknown>} */
function factsOf(element) {
  if (element instanceof HTMLSelectElement) return { replaced: widgetFor(element) !== null };
  if (element.matches("[role=img]")) return { icon: isNamedAfterIcon(element) };
  if (element.matches(`[role=slider],[role=spinbutton],[type=range],${SPLITTER}`))
    return { value: rangeValue(element) };
  if (element instanceof HTMLInputElement && element.list)
    return { suggestions: [...element.list.querySelectorAll("option")].map((option) => option.value) };
  if (element instanceof HTMLTextAreaElement || isEditingHost(element)) {
    const lines = hiddenLines(element);
    return {
      lines: lines.length > 0 && lines,
      partial: (lines.length > 0 || isEditingHost(element)) && layout.drawsPart(element),
    };
  }
  const number = (/** @type {string} */ name) =>
    Math.max(parseInt(element.getAttribute(name) ?? "") || 0, 0) || false;
  const sort = element.getAttribute("aria-sort");
  return {
    rowIndex: element.matches("tr,[role=row]") && number("aria-rowindex"),
    rowCount: number("aria-rowcount"),
    sorted: (sort === "ascending" || sort === "descending") && sort,
  };
}

/** @param {Element} element @param {boolean} mayBeClipped */
export function detailsOf(element, mayBeClipped) {
  const facts = element.matches(DETAILED) ? factsOf(element) : {};
  const list = element.matches("[role=combobox],[tabindex='0']") && listReplacedBy(element);
  if (list)
    facts.listName =
      list.ariaLabel ??
      labelsOf(list)
        .flatMap((label) => blocksUnder(label, (inner) => inner === element))
        .join(" ");
  facts.outOfView = mayBeClipped && layout.isOutOfView(element);
  const told = Object.entries(facts).filter(([, fact]) => fact !== false);
  return told.length ? Object.fromEntries(told) : null;
}
