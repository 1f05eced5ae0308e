// Reads a drawn calendar or clock by what it shows: its days, months, years and times, and how to turn its pages.

import { middleOf } from "./clipping.js";
import { CONTROL, hasValue, isDisabled } from "./controls.js";
import { closest, holds, lineage, parentOf } from "./dom.js";
import { guessName } from "./guess.js";
import { invitesClicks } from "./listeners.js";
import { monthIn, monthNamed } from "./month_names.js";
import { shownUnder } from "./shown.js";
import { anyOf, fold, squeeze } from "./strings.js";
import { CONFIRM, DISMISS, ICON_FONT, NEXT, PREVIOUS } from "./words.js";

const LEAST_DAYS = 28;
const LEAST_YEARS = 8;
/** An arrow is no wider. */
const ARROW_SIZE = 90;
const YEAR = /(?<!\d)(1[89]|2[01])\d\d(?!\d)/;
const TIME_PART = /^(\d{1,2}(:\d\d){0,2}( ?[ap]\.?m\.?)?|[ap]\.?m\.?)$/i;

/** A text with the element that has it. @typedef {{node: Element, text: string, box: DOMRect}} Label */
/** What can be chosen. @typedef {{node: Element, year?: number, month?: number, day?: number}} Cell */

/** @param {(Element | Text)[]} nodes @returns {Label[]} */
function labelsAmong(nodes) {
  /** @type {Map<Element, string>} */
  const texts = new Map();
  for (const node of nodes) {
    const element = node instanceof Text ? parentOf(node) : node;
    if (element && node instanceof Text) texts.set(element, (texts.get(element) ?? "") + node.data);
    if (node instanceof HTMLInputElement && hasValue(node)) texts.set(node, node.value);
    // `shownUnder` does not go into native lists.
    for (const list of node instanceof Element ? node.querySelectorAll(":scope>select") : [])
      if (list instanceof HTMLSelectElement && list.checkVisibility())
        texts.set(list, list.selectedOptions[0]?.label ?? "");
  }
  return Array.from(texts, ([node, text]) => ({
    node,
    text: squeeze(text),
    box: node.getBoundingClientRect(),
  })).filter(({ box }) => box.width > 2 && box.height > 2);
}

/** Each label goes with the others in the smallest element that holds at least so many. @param {Label[]} labels @param {number} least */
function groupsOf(labels, least) {
  /** @type {Map<Element, Label[]>} */
  const under = new Map();
  for (const label of labels)
    for (const around of lineage(label.node)) under.get(around)?.push(label) ?? under.set(around, [label]);
  const groupOf = (/** @type {Label} */ { node }) =>
    lineage(node)
      .map((one) => under.get(one) ?? [])
      .find((all) => all.length >= least);
  const groups = [...new Set(labels.map(groupOf))].filter((group) => group !== undefined);
  return groups.filter((group) => group.every((label) => groupOf(label) === group));
}

/** @param {Label[]} labels */
const isUpright = (labels) =>
  labels.every(({ box }) => Math.abs(middleOf(box).x - middleOf(labels[0].box).x) < 8);

/** What stands above some cells, the nearest first, less the row of weekdays. @param {Label[]} labels @param {Label[]} cells */
function headerOf(labels, cells) {
  const top = Math.min(...cells.map(({ box }) => box.top));
  const [left, right] = [
    Math.min(...cells.map(({ box }) => box.left)),
    Math.max(...cells.map(({ box }) => box.right)),
  ];
  // The cells of a list that scrolls may lie above its header.
  const comesFirst = (/** @type {Label} */ { node }) =>
    node.compareDocumentPosition(cells[0].node) & Node.DOCUMENT_POSITION_FOLLOWING;
  const above = labels.filter(
    (label) =>
      !cells.includes(label) &&
      label.box.right > left - 40 &&
      label.box.left < right + 40 &&
      (label.box.top < top || comesFirst(label)),
  );
  const isLevel = (/** @type {Label} */ one, /** @type {Label} */ other) =>
    Math.abs(one.box.top - other.box.top) < 4;
  const distance = (/** @type {Label} */ { box }) =>
    Math.round((top - box.top) / 20) * 1000 + Math.abs(middleOf(box).x - (left + right) / 2);
  return above
    .filter((one) => above.filter((other) => isLevel(one, other)).length < 7)
    .sort((a, b) => distance(a) - distance(b));
}

/** @param {Label[]} header */
function titlesIn(header) {
  const year = header.find(({ text }) => YEAR.test(text));
  const number = header.find(
    ({ text, box }) => year && /^\d\d?$/.test(text) && Math.abs(box.top - year.box.top) < 4,
  );
  return {
    year,
    month: header.find(({ text }) => monthIn(text)) ?? (number && { ...number, text: `${number.text}月` }),
  };
}

/** @param {Label | undefined} label */
const yearOf = (label) => (label ? Number(YEAR.exec(label.text)?.[0]) : undefined);

/** The days of the month itself, without those of its neighbours and the numbers of weeks. @param {Label[]} grid */
function daysOfMonth(grid) {
  const cells = grid.filter(({ node }) => !closest(node, "th,[role=rowheader]"));
  const numberAt = (/** @type {number} */ at) => parseInt(cells[at]?.text ?? "");
  /** @type {{node: Element, day: number}[]} */
  const days = [];
  for (const [at, { node }] of cells.entries()) {
    const day = days.length + 1;
    const isWeek = numberAt(at + 1) === day || (day === 1 && numberAt(at + 1) > 20 && numberAt(at + 2) !== 2);
    if (numberAt(at) === day && !isWeek) days.push({ node, day });
  }
  return days.length >= LEAST_DAYS ? days : [];
}

/** The choices of the view that is in front, and its titles. @param {Label[]} labels */
function viewOf(labels) {
  const own = labels.filter(({ node }) => !node.matches("input,select"));
  const [years] = groupsOf(
    own.filter(({ text }) => /^\d{4}年?$/.test(text)),
    LEAST_YEARS,
  );
  if (years)
    return {
      first: years[0],
      cells: years.map((one) => ({ node: one.node, year: yearOf(one) })),
      titles: null,
    };
  const [months] = groupsOf(
    own.filter(({ text }) => monthNamed(text)),
    12,
  );
  if (months) {
    const titles = { year: titlesIn(headerOf(labels, months)).year, month: undefined };
    const cell = (/** @type {Label} */ { node, text }) => ({
      node,
      year: yearOf(titles.year),
      month: monthNamed(text)?.month,
    });
    return { first: months[0], cells: months.map(cell), titles };
  }
  const numbers = own.filter(({ text }) => /^\d{1,2}日?$/.test(text));
  const inColumns = new Set(groupsOf(numbers, 2).filter(isUpright).flat());
  const grids = groupsOf(
    numbers.filter((one) => !inColumns.has(one)),
    LEAST_DAYS,
  );
  const pages = grids.map((grid) => {
    const titles = titlesIn(headerOf(labels, grid));
    const [year, month] = [yearOf(titles.year), titles.month && monthIn(titles.month.text)?.month];
    return {
      first: grid[0],
      titles,
      cells: year && month ? daysOfMonth(grid).map((day) => ({ ...day, year, month })) : [],
    };
  });
  const read = pages.filter(({ cells }) => cells.length);
  return read[0] ? { ...read[0], cells: read.flatMap(({ cells }) => cells) } : null;
}

/** @param {Element} element */
const takesClicks = (element) => element.matches("button,a,[role=button]") || invitesClicks(element);

/** The wordless buttons before the first cell, from left to right. @param {Element[]} elements @param {Label[]} labels @param {Label} first */
function arrowsAmong(elements, labels, first) {
  const turns = new RegExp(`^\\W*(${anyOf(NEXT)}|${anyOf(PREVIOUS)})( month| year)?\\W*$`, "u");
  const dismisses = new RegExp(`^[×✕✖x]$|${anyOf(DISMISS)}`, "u");
  const isWords = (/** @type {Label} */ { node, text }) =>
    /[\p{L}\p{N}]/u.test(text) &&
    !turns.test(fold(text)) &&
    !ICON_FONT.test(getComputedStyle(node).fontFamily);
  const worded = labels.filter(isWords);
  const isArrow = (/** @type {Element} */ one) => {
    const box = one.getBoundingClientRect();
    return (
      box.width > 2 &&
      box.width <= ARROW_SIZE &&
      (box.top < first.box.top ||
        one.compareDocumentPosition(first.node) === Node.DOCUMENT_POSITION_FOLLOWING) &&
      takesClicks(one) &&
      !worded.some(({ node }) => holds(one, node) || holds(node, one)) &&
      !closest(one, ":disabled,[aria-disabled=true]") &&
      !one.querySelector("input,select") &&
      ![one.textContent, guessName(one)].some((words) => dismisses.test(fold(words)))
    );
  };
  const all = elements.filter(isArrow);
  // Beside a title that is a list, a wordless part belongs to that.
  const isOwn = (/** @type {Element} */ one) =>
    !all.some(
      (other) =>
        other !== one && holds(other, one) && (other.matches(CONTROL) || other.childElementCount < 2),
    ) &&
    !(
      one.childElementCount > 1 &&
      !one.matches(CONTROL) &&
      all.some((other) => other !== one && holds(one, other))
    ) &&
    !one.matches("input") &&
    !lineage(one)
      .slice(1, 3)
      .some((around) => around.clientWidth < 200 && around.querySelector("input"));
  return all.filter(isOwn).sort((a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left);
}

/** A title that is a list or a field is set, and any other is pressed. @param {Label | undefined} label */
function describeTitle(label) {
  if (!label) return null;
  const list = lineage(label.node)
    .slice(0, 3)
    .filter((one) => one.clientWidth < 200)
    .map((one) => (one.matches("select,[role=combobox]") ? one : one.querySelector("[role=combobox]")))
    .find(Boolean);
  const kind = list
    ? "list"
    : label.node.matches("input:not([readonly])")
      ? "field"
      : label.node.matches("input")
        ? "list"
        : "button";
  return { node: list ?? label.node, kind, names: monthIn(label.text)?.names ?? [] };
}

/** @param {Element} root */
export function readCalendar(root) {
  const nodes = [...shownUnder(root)];
  const elements = nodes.filter((node) => node instanceof Element);
  const labels = labelsAmong(nodes);
  const view = viewOf(labels);
  const isTitle = (/** @type {Element} */ one) =>
    one === view?.titles?.year?.node || one === view?.titles?.month?.node;
  const parts = labels.filter(({ node, text }) => TIME_PART.test(text) && !node.matches("input,select"));
  const isTimeField = (/** @type {Element} */ one) =>
    one instanceof HTMLInputElement &&
    !one.readOnly &&
    !isTitle(one) &&
    (one.type === "time" ||
      (hasValue(one) &&
        /^(\d{0,2}|-*)$/.test(one.value) &&
        one.clientWidth < 130 &&
        !one.role?.match(/combobox/)));
  const confirms = new RegExp(`^${anyOf(CONFIRM)}$`, "u");
  return {
    /** @type {Cell[]} */
    cells: view?.cells ?? [],
    arrows: view ? arrowsAmong(elements, labels, view.first) : [],
    yearTitle: describeTitle(view?.titles?.year),
    monthTitle: describeTitle(view?.titles?.month),
    columns: groupsOf(parts, 2)
      .filter(isUpright)
      .map((column) => column.map(({ node, text }) => ({ node, text }))),
    halfOfDay:
      parts.filter(({ text }) => /^[ap]/i.test(text)).map(({ node, text }) => ({ node, text }))[0] ?? null,
    timeFields: elements.filter(isTimeField),
    confirm:
      labels.findLast(
        ({ node, text }) =>
          confirms.test(fold(text)) && !isDisabled(node) && closest(node, "button,a,[role=button]"),
      )?.node ?? null,
  };
}
