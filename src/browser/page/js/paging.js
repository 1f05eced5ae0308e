// The control that leads to more rows of a collection, and what the page says of how many there are.

import { GRID } from "./aria_grid.js";
import { isDisabled } from "./controls.js";
import { closest, descendants, holds, lineage } from "./dom.js";
import { anyOf, squeeze } from "./strings.js";
import { isShown } from "./visibility.js";
import {
  CURRENT_PAGE,
  LOADING,
  LOAD_MORE,
  NEXT,
  NEXT_PAGE,
  PAGER,
  PREVIOUS,
  RIGHT_ARROW,
  SPINNER,
} from "./words.js";

/** @import {Collection, Row} from "./collections.js" */

const PRESSABLE =
  "a,button,[role=button],[role=link],input[type=button],input[type=submit],li[title],[onclick]";
const [SAYS_MORE, SAYS_NEXT_PAGE, SAYS_NEXT, SAYS_PREVIOUS] = [LOAD_MORE, NEXT_PAGE, NEXT, PREVIOUS].map(
  (words) => new RegExp(`^${anyOf(words)}$`, "u"),
);
const SAYS_LOADING = new RegExp(`^${anyOf(LOADING)}.{0,20}$`, "i");
const LEVELS = 7;

/** What a control says, without its arrows. @param {Element} control */
function labelsOf(control) {
  const said = [
    control.textContent,
    ...["aria-label", "title", "value"].map((name) => control.getAttribute(name)),
  ];
  return said.map((text) => squeeze(text?.replace(/[^\p{L}\p{N}]+/gu, " ")).toLowerCase()).filter(Boolean);
}

/** @param {Element} control */
const isOff = (control) =>
  isDisabled(control) ||
  [control, control.parentElement].some((one) => /\bdisabled\b/i.test(one?.getAttribute("class") ?? "")) ||
  (control.matches("a:not([href],[onclick],[role],[tabindex])") &&
    getComputedStyle(control).cursor !== "pointer");

/** @param {Element} control */
const sendsForm = (control) =>
  (control instanceof HTMLButtonElement || control instanceof HTMLInputElement) &&
  control.type === "submit" &&
  control.form?.method === "post";

/** The elements around the collection, as long as they hold no other table. @param {Element} root */
function surroundingsOf(root) {
  const isOther = (/** @type {Element} */ one) =>
    !holds(one, root) &&
    !holds(root, one) &&
    one.querySelector("td,[role=gridcell]") !== null &&
    isShown(one);
  const all = lineage(root).slice(0, LEVELS);
  const shared = all.findIndex((around) => [...around.querySelectorAll(`table,${GRID}`)].some(isOther));
  return shared < 0
    ? { areas: all, beside: [] }
    : { areas: all.slice(0, Math.max(shared, 1)), beside: followers(all[Math.max(shared, 1) - 1], isOther) };
}

/** The siblings after an element, up to the next table. @param {Element | undefined} element @param {(table: Element) => boolean} isOther */
function followers(element, isOther) {
  const found = [];
  for (let next = element?.nextElementSibling; next; next = next.nextElementSibling) {
    if ([next, ...next.querySelectorAll("*")].some((one) => one.matches(`table,${GRID}`) && isOther(one)))
      break;
    found.push(next);
  }
  return found;
}

/** The elements near the collection and in none of its rows, nearest first. @param {Collection} collection @param {Row[]} rows */
function elementsNear({ root }, rows) {
  const skipped = new Set(rows.map((row) => row.element).filter((row) => !isLoneControl(row)));
  const { areas, beside } = surroundingsOf(root);
  /** @type {Element[]} */
  const found = [];
  const visit = (/** @type {Element} */ element) => {
    if (
      skipped.has(element) ||
      (element.getAttribute("role") === "row" && element.hasAttribute("aria-rowindex"))
    )
      return;
    skipped.add(element);
    found.push(element);
    for (const child of [...(element.shadowRoot?.children ?? []), ...element.children]) visit(child);
  };
  [...areas, ...beside].forEach(visit);
  return found;
}

/** "Load more" may be dressed as the last row. @param {Element} row */
export const isLoneControl = (row) =>
  (row.textContent?.length ?? 0) < 200 &&
  SAYS_MORE.test(labelsOf(row)[0] ?? "") &&
  [row, ...descendants(row)].some((one) => one.matches(PRESSABLE));

/** @param {Element} element */
const pageNumberOf = (element) =>
  /^\d[\d,]*$/.test(squeeze(element.textContent))
    ? Number(squeeze(element.textContent).replaceAll(",", ""))
    : 0;

/** The page that a row of page numbers marks as the current one, and the control for the one after it. @param {Element[]} near */
function numberedPager(near) {
  const isCurrent = (/** @type {Element} */ one) =>
    one.matches("[aria-current]:not([aria-current=false])") ||
    CURRENT_PAGE.test(one.getAttribute("class") ?? "") ||
    (one.matches("span,b,strong,em") && !closest(one, PRESSABLE) && closest(one, PAGER) !== null);
  for (const current of near.filter(
    (one) => one.childElementCount < 3 && pageNumberOf(one) && isCurrent(one) && isShown(one),
  )) {
    const page = pageNumberOf(current);
    const links = lineage(current)
      .slice(1, 4)
      .map((around) =>
        [...around.querySelectorAll(PRESSABLE)].filter(
          (one) => pageNumberOf(one) && !holds(current, one) && !holds(one, current),
        ),
      );
    const neighbours = links.find((some) => some.some((one) => Math.abs(pageNumberOf(one) - page) === 1));
    if (neighbours) return { page, next: neighbours.find((one) => pageNumberOf(one) === page + 1) };
  }
  return null;
}

/** With gaps around elements, so that a page size of 100 and "1–100" stay two numbers. @param {Node} node @returns {string} */
const spacedText = (node) =>
  node instanceof Element
    ? ` ${[...node.childNodes].map(spacedText).join("")} `
    : node instanceof Text
      ? node.data
      : "";

/** Such as "51–100 of 350" or "Page 2 of 7". @param {Element[]} near */
function statedPlace(near) {
  for (const element of near.filter(
    (one) => one.childElementCount < 8 && (one.textContent?.length ?? 0) < 200,
  )) {
    const text = squeeze(spacedText(element)).replace(/(\d),(?=\d{3})/g, "$1");
    const range = /(\d+) ?(?:[-–—]|to) ?(\d+) of (?:about )?(\d+)/.exec(text);
    const page = /page (\d+) (?:of|\/) (\d+)/i.exec(text);
    const [from, to, total] = (range?.slice(1) ?? (page ? [page[1], page[1], page[2]] : [])).map(Number);
    if (from && to && total && from <= to && to <= total && isShown(element))
      return {
        text: (range ?? page)?.[0],
        isLater: from > 1,
        isLast: to === total,
        total: range ? total : null,
      };
  }
  return null;
}

/** @param {Element} control @param {boolean} hasPager */
function wayOf(control, hasPager) {
  const labels = labelsOf(control);
  const says = (/** @type {RegExp} */ words) => labels.some((label) => words.test(label));
  const inPager = () => hasPager || closest(control, PAGER) !== null;
  if (says(SAYS_MORE))
    return control.hasAttribute("aria-haspopup") || control.hasAttribute("aria-expanded") ? null : "more";
  if (says(SAYS_NEXT_PAGE)) return "next";
  if (says(SAYS_NEXT) && !sendsForm(control) && (inPager() || !closest(control, "form")))
    return control.matches("a[href]") || inPager() ? "next" : "doubtful";
  const sign = squeeze(control.textContent);
  const icon = sign || control.firstElementChild?.getAttribute("class") || "";
  const isArrow =
    /^[›>→▶❯»]$/u.test(sign) ||
    (RIGHT_ARROW.test(icon) && !/double/i.test(icon)) ||
    (!sign && /\bnext\b/i.test(control.getAttribute("class") ?? ""));
  // A double arrow beside a single one leads to the last page.
  const isLast =
    sign === "»" &&
    [...(closest(control, PAGER) ?? control).querySelectorAll(PRESSABLE)].some((one) =>
      /^[›>]$/.test(squeeze(one.textContent)),
    );
  return (isArrow || control.matches("[rel~=next]")) && !isLast && inPager() ? "next" : null;
}

/** @param {Collection} collection @param {Row[]} rows */
export function pagingOf(collection, rows) {
  const near = elementsNear(collection, rows);
  const [numbered, stated] = [numberedPager(near), statedPlace(near)];
  const controls = near.filter(
    (one) => one.matches(PRESSABLE) && (one.textContent?.length ?? 0) < 200 && isShown(one),
  );
  const back = controls.filter((one) => labelsOf(one).some((label) => SAYS_PREVIOUS.test(label)));
  const ways = controls
    .map((control) => ({ control, way: wayOf(control, Boolean(numbered ?? stated)) }))
    .filter(({ way }) => way);
  // A bare "Next" button is trusted when it has a "Previous" beside it.
  const sure = ways.find(
    ({ way, control }) =>
      way !== "doubtful" || back.some((one) => one.parentElement === control.parentElement),
  );
  const control = sure?.control ?? numbered?.next;
  const doubtful = ways.find((one) => !isOff(one.control))?.control;
  return {
    control: control && !isOff(control) ? control : null,
    appends: sure?.way === "more",
    doubtful: !control && doubtful ? squeeze(doubtful.textContent).slice(0, 40) : null,
    isLaterPage: numbered
      ? numbered.page > 1
      : stated
        ? stated.isLater
        : back.some((one) => !isOff(one) && closest(one, PAGER)),
    hasPager: Boolean(sure ?? numbered ?? stated),
    saysMore: stated && !stated.isLast ? stated.text : null,
    total: stated?.total ?? null,
    isLoading: near.some((one) => isLoadingSign(one) && isShown(one)),
  };
}

/** @param {Element} element */
const isLoadingSign = (element) =>
  element.matches(`[aria-busy=true],[role=progressbar]:not([aria-valuenow]),${SPINNER}`) ||
  (!element.childElementCount && SAYS_LOADING.test(squeeze(element.textContent)));
