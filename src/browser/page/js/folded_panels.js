// Content that a page shows at a click: closed `details`, the panels of an accordion, and tabs that are not chosen.

import { rootOf } from "./dom.js";
import { layout } from "./layout.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

export const FOLDED = "(folded)";
const OPENER = "[aria-expanded=false],[role=tab]:not([aria-selected=true])";
/** These name an element by its id. If that is hidden, they open it. */
const POINTER = "a[href^='#'],[data-target^='#'],[data-bs-target^='#'],button[aria-controls]";
const TAB =
  "[role=tab],[data-toggle=tab],[data-toggle=pill],[data-bs-toggle=tab],[data-bs-toggle=pill],label";
const BLOCK = "div,section,article,p,ul,ol,dl,dd,table";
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
const isOpener = (element, kind = OPENER) =>
  element.matches(kind) &&
  !element.matches(MENU_OPENER) &&
  (element.matches("[role=tab]") || !isInMenu(element));

/** @param {Element} opener */
function panelsOf(opener) {
  const root = rootOf(opener);
  const targets = ["data-bs-target", "data-target", "href"].map(
    (name) => /^#(.+)/.exec(opener.getAttribute(name) ?? "")?.[1],
  );
  const ids = opener.getAttribute("aria-controls") ?? targets.find(Boolean);
  if (ids) return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
  if (!opener.matches(OPENER)) return [];
  const next = opener.nextElementSibling ?? opener.closest(HEADING)?.nextElementSibling;
  return next && !opener.matches("[role=tab]") && !next.matches("script,style,template,svg") ? [next] : [];
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  try {
    return [...sheet.cssRules].filter((rule) => rule instanceof CSSStyleRule);
  } catch {
    // It is from another origin.
    return [];
  }
}

/** The panels that a rule such as `#two:checked ~ .panel` shows, each with the label to click. @param {Document | ShadowRoot} root */
function panelsOfTicks(root) {
  if (
    !root.querySelector(":is([type=radio],[type=checkbox]) ~ :is(div,section)") ||
    !layout.drawn([root]).length
  )
    return [];
  const showing = [...root.styleSheets]
    .flatMap(rulesOf)
    .filter(({ style }) => style.display && style.display !== "none");
  // Without brackets, each part of a list of selectors is valid by itself.
  const selectors = showing.flatMap(({ selectorText }) =>
    /:checked/.test(selectorText) ? selectorText.split(/,(?![^([]*[)\]])/) : [],
  );
  return selectors.flatMap((selector) => {
    const [, tick, rest] =
      /^([^,]+?):checked( [~+] [^:,]+(?::nth-[a-z-]+\(\d+\))?)$/.exec(selector.trim()) ?? [];
    if (!tick || !CSS.supports(`selector(${tick}${rest})`)) return [];
    return [...root.querySelectorAll(tick + rest)].flatMap((panel) => {
      let input = null;
      for (
        let around = /** @type {Element | null} */ (panel);
        around && !input;
        around = around.parentElement
      )
        for (input = around.previousElementSibling; input && !input.matches(tick);)
          input = input.previousElementSibling;
      const label = input instanceof HTMLInputElement && input.labels?.[0];
      return label && panel.matches(BLOCK) && !label.contains(panel) && !isInMenu(label)
        ? [/** @type {const} */ ([panel, label])]
        : [];
    });
  });
}

/** @param {Element} panel */
function openerOf(panel) {
  const root = /** @type {Document | ShadowRoot} */ (panel.getRootNode());
  if (!openersByRoot.size) queueMicrotask(() => openersByRoot.clear());
  if (!openersByRoot.has(root)) {
    const pointers = [...root.querySelectorAll(POINTER)].filter((one) =>
      panelsOf(one).some((its) => !isShown(its)),
    );
    const openers = [
      ...pointers.filter((one) => isOpener(one, POINTER)),
      ...[...root.querySelectorAll(OPENER)].filter((one) => isOpener(one)),
    ];
    const named = openers.flatMap((one) => panelsOf(one).map((its) => /** @type {const} */ ([its, one])));
    openersByRoot.set(root, new Map([...panelsOfTicks(root), ...named]));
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
  const opener = openerOf(element) ?? tabOf(element);
  const opens = opener ? isInFolded || isShown(opener) : element.matches("[hidden=until-found i]");
  if (!opens || isPopup(element) || !element.textContent?.trim()) return null;
  return opener?.matches(TAB) ? `(folded: ${squeeze(opener.textContent || opener.ariaLabel)})` : FOLDED;
}

/** The tab that a panel names as its label. @param {Element} panel */
function tabOf(panel) {
  const id = panel.matches("[role=tabpanel]") && panel.getAttribute("aria-labelledby");
  return id ? rootOf(panel).getElementById(id) : null;
}

/** @param {Node} node @returns {string} */
const allText = (node) =>
  node instanceof Text
    ? node.data
    : node instanceof Element && !node.matches("script,style,noscript,textarea,select,svg")
      ? Array.from(node.childNodes, allText).join(
          node.firstElementChild?.matches(`${BLOCK},li,tr,td`) ? " " : "",
        )
      : "";

/**
 * A hidden block that only its place makes look like a panel. That is a guess, so `note` stands for its text.
 * @param {Element} element
 */
export function hiddenPanel(element) {
  if (!element.matches(BLOCK) || element.matches("[role=alert],[role=status],[aria-live]")) return null;
  const before = element.previousElementSibling;
  const followsControl =
    before &&
    isShown(before) &&
    (before.matches(`${HEADING},button,[role=button],label,[onclick]`) ||
      (!before.matches("a[href]") && getComputedStyle(before).cursor === "pointer"));
  if (!(followsControl || element.matches("[role=tabpanel]")) || isPopup(element) || isInMenu(element))
    return null;
  const text = squeeze(allText(element));
  return text.length > 1 ? { text, note: `(hidden text: ${[...text].length} characters)` } : null;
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
