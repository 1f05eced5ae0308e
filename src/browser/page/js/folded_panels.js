// Content that a page shows at a click: closed `details`, the panels of an accordion, and tabs that are not chosen.

import { layout } from "./layout.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

export const FOLDED = "(folded)";
const OPENER = "[aria-expanded=false],[role=tab]:not([aria-selected=true])";
/** What these open is a way to something else, and no content. */
const MENU_OPENER = "[aria-haspopup]:not([aria-haspopup=false]),[role=combobox],[role^=menu],[role=treeitem]";
const MENU =
  "nav,[role=navigation],[role^=menu],[role=listbox],[role$=dialog],[role=tooltip],dialog,[popover]";
/** What is folded in the margins of a site is its menus. */
const MARGIN = "[role=banner],[role=contentinfo],:is(header,footer):not(:is(main,article,section) *)";
const HEADING = "h1,h2,h3,h4,h5,h6,dt,[role=heading]";

/** For each root, the opener of each panel. It lasts for one reading. @type {Map<Node, Map<Element, Element>>} */
const openersByRoot = new Map();

/** The header of a card, as opposed to a site's, has no links. @param {Element} element */
const isInMenu = (element) =>
  Boolean(element.closest(MENU) ?? element.closest(MARGIN)?.querySelector("a[href]:not([href^='#'])"));

/** @param {Element} element */
const isOpener = (element) =>
  element.matches(OPENER) &&
  !element.matches(MENU_OPENER) &&
  (element.matches("[role=tab]") || !isInMenu(element));

/** @param {Element} opener */
function panelsOf(opener) {
  const root = /** @type {Document | ShadowRoot} */ (opener.getRootNode());
  const ids = opener.getAttribute("aria-controls") ?? /^#(.+)/.exec(opener.getAttribute("href") ?? "")?.[1];
  if (ids) return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
  const next = opener.nextElementSibling ?? opener.closest(HEADING)?.nextElementSibling;
  return next && !opener.matches("[role=tab]") && !next.matches("script,style,template,svg") ? [next] : [];
}

/** @param {Element} panel */
function openerOf(panel) {
  const root = /** @type {Document | ShadowRoot} */ (panel.getRootNode());
  if (!openersByRoot.size) queueMicrotask(() => openersByRoot.clear());
  if (!openersByRoot.has(root)) {
    const openers = [...root.querySelectorAll(OPENER)].filter(isOpener);
    openersByRoot.set(root, new Map(openers.flatMap((one) => panelsOf(one).map((its) => [its, one]))));
  }
  return openersByRoot.get(root)?.get(panel);
}

/** One that would open above the page is a menu or a popup. @param {Element} panel */
const isPopup = (panel) =>
  panel.matches(MENU) ||
  (/absolute|fixed/.test(getComputedStyle(panel).position) && !panel.matches("[role=tabpanel]"));

/**
 * What to write before the text of an element that is not shown. Null if it is no folded panel.
 * @param {Element} element @param {boolean} isInFolded It lies in a panel that is folded itself.
 */
export function foldedNote(element, isInFolded) {
  const opener = openerOf(element);
  if (!opener || !(isInFolded || isShown(opener)) || isPopup(element) || !element.textContent?.trim())
    return null;
  return opener.matches("[role=tab]")
    ? `(folded: ${squeeze(opener.textContent || opener.ariaLabel)})`
    : FOLDED;
}

/** Whether an element in a folded panel would be drawn once that is open. @param {Element} element @param {CSSStyleDeclaration} style */
export const isDrawnUnfolded = (element, style) =>
  style.display !== "none" ||
  // An engine without layout gives this style to all that a closed `details` holds.
  (!layout.drawn([element]).length && element.matches("details:not([open])>:not([hidden])"));

/** Whether it is a closed `details` with content. @param {Element} element */
export const isFoldedDetails = (element) =>
  element.localName === "details" &&
  !element.hasAttribute("open") &&
  !isInMenu(element) &&
  !element.querySelector(":scope>summary")?.matches(MENU_OPENER) &&
  ![...element.children].some(isPopup);

/** What to write after a control whose panel the page fills only when it is opened. @param {Element} element */
export function unfilledNote(element) {
  if (!element.hasAttributes() || !isOpener(element) || !element.textContent?.trim()) return "";
  const opensPanel = element.matches("[role=tab],[aria-controls]") || element.closest(HEADING);
  const isFilled = panelsOf(element).some((panel) => panel.textContent?.trim() && !panel.matches(HEADING));
  return opensPanel && !isFilled ? " (folded: click to read)" : "";
}
