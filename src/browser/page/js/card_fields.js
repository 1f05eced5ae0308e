// The parts of a card or a list item as named fields, or the fields that a call describes.

import { addressOf, cellText, linkIn, wordsIn } from "./cell_text.js";
import { childrenOf, descendants } from "./dom.js";
import { hidingOf } from "./hiding.js";
import { notationOf } from "./notation.js";
import { pictureAddress } from "./pictures.js";
import { squeeze } from "./strings.js";
import { isRendered } from "./visibility.js";
import { STYLE_PREFIX, STYLE_WORDS } from "./words.js";

/** @import {Field} from "./collections.js" */

const PRICE = /^\p{Sc}\s?[\d.,]+$|^\d[\d.,\s]*\p{Sc}$/u;

/** A class that names a thing, not one that sets a style or was generated. @param {string} name */
function meaningOf(name) {
  if (/[\d:[/]/.test(name) || STYLE_PREFIX.test(name)) return "";
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .split(/[-_]+/);
  const telling = words.filter((word) => word.length > 2 && !STYLE_WORDS.has(word));
  return (name.includes("__") ? telling.slice(-1) : telling.slice(-2)).join(" ");
}

/** A term names its value if other cards have it too. Otherwise it is data, such as a title. @param {Element} term @param {Element} card */
function isLabel(term, card) {
  if (term.localName !== "dt" || term.querySelector("a[href]")) return false;
  const [text, others] = [squeeze(term.textContent), [card.previousElementSibling, card.nextElementSibling]];
  const terms = others.flatMap((other) => [...(other?.querySelectorAll("dt") ?? [])]);
  const isKnown = [...partNames.values()].includes(text.charAt(0).toUpperCase() + text.slice(1));
  return (
    /[:：]$/.test(text) || isKnown || !terms.length || terms.some((one) => squeeze(one.textContent) === text)
  );
}

/** @param {Element[]} path From the card down to the part. @param {string} text */
function nameOfPart(path, text) {
  const near = path.slice(1).slice(-2).toReversed();
  const term = near
    .map((one) => one.localName === "dd" && one.previousElementSibling)
    .find((one) => one && isLabel(one, path[0]));
  const said = [
    near.map((one) => one.getAttribute("itemprop") ?? one.getAttribute("data-label")).find(Boolean),
    term && squeeze(term.textContent).replace(/:$/, ""),
    path.some((one) => one.matches("h1,h2,h3,h4,h5,h6,[role=heading]")) && "title",
    near.flatMap((one) => [...one.classList].map(meaningOf)).find(Boolean),
    near.some((one) => one.localName === "time") && "date",
    PRICE.test(text) && "price",
  ];
  const name = said.find(Boolean) || "text";
  return name.charAt(0).toUpperCase() + name.slice(1);
}

/** The same for the same part of each card. Like parts with a class, such as tags, share one. @param {Element} element */
function stepTo(element) {
  const [first] = element.classList;
  const isRepeated =
    element.matches("li") || (first && meaningOf(first)) || element.matches("h1,h2,h3,h4,h5,h6");
  const before = [];
  for (let one = element.previousElementSibling; one && !isRepeated; one = one.previousElementSibling)
    before.push(one);
  const lookalikes = before.filter(
    (one) => one.localName === element.localName && one.classList[0] === first,
  );
  return `${element.localName}.${first ?? ""}:${lookalikes.length}`;
}

/** The name of each part's column, by the steps that lead to it. @type {Map<string, string>} */
export const partNames = new Map();

/** @param {string} slot @param {() => string} name */
function columnOf(slot, name) {
  if (!partNames.has(slot)) {
    const [given, taken] = [name(), new Set(partNames.values())];
    let free = given;
    for (let copy = 2; taken.has(free); copy++) free = `${given} ${copy}`;
    partNames.set(slot, free);
  }
  return partNames.get(slot) ?? "";
}

/** A formula is one text, and raised cents stay with their price. @param {Element} one @param {Element} part It, or its parent. */
function isNotation(one, part) {
  const notation = notationOf(one, getComputedStyle(one));
  return Boolean(
    one === part
      ? notation?.text
      : notation && part.childElementCount < 4 && /^[\^_]/.test(notation.before ?? ""),
  );
}

/** One that has not loaded may have no size. @param {Element} picture */
const isVeiled = (picture) => /opacity|clip/.test(hidingOf(picture)?.how ?? "");

/** @param {Element} card @returns {Field[]} */
export function cardFields(card) {
  /** @type {Map<string, string>} */
  const fields = new Map();
  const add = (/** @type {string} */ column, /** @type {string} */ text, joins = true) => {
    const known = fields.get(column);
    if (text && (joins || !known)) fields.set(column, known ? `${known}, ${text}` : text);
  };
  const links = new Set();
  /** @param {Element[]} path @param {Element} element */
  const visit = (path, element) => {
    // A button after the card's first words is an action on it.
    const isAction = element.matches("button,[role=button]") && fields.size > Number(fields.has("Image"));
    if ((isAction || element.matches("svg") || isLabel(element, card)) && element !== card) return;
    if (!isRendered(element) || element.matches("script,style,select")) return;
    // A wrapper that only some cards have must not move a named part to another column.
    const named = path.findLastIndex((one) => one !== card && [...one.classList].some(meaningOf));
    const slot = path.slice(Math.max(named, 1)).map(stepTo).join(" ");
    if (element instanceof HTMLImageElement && pictureAddress(element) && !isVeiled(element))
      add(
        columnOf(`${slot} src`, () => "Image"),
        pictureAddress(element),
        false,
      );
    const children = [...childrenOf(element)];
    const hasOwnText = children.some((child) => child instanceof Text && /[\p{L}\p{N}]/u.test(child.data));
    const isMarked = () =>
      [element, ...children].some((one) => one instanceof Element && isNotation(one, element));
    if (!hasOwnText && !isMarked()) {
      for (const child of children) if (child instanceof Element) visit([...path, child], child);
      return;
    }
    const text = wordsIn(element);
    if (!text) return;
    // Parts are told apart by their place, which an optional badge or a featured card upsets.
    const isTitle = !fields.has("Title") && nameOfPart(path, text) === "Title";
    const isPrice = named < 1 && PRICE.test(text) && !fields.has("Price");
    const column = columnOf(isTitle ? "title" : isPrice ? "price" : slot, () => nameOfPart(path, text));
    add(column, text);
    const link = path.map(addressOf).findLast(Boolean) ?? linkIn(element);
    if (link && !links.has(link)) add(`${column} URL`, link, false);
    links.add(link);
  };
  visit([card], card);
  if (fields.size && ![...links].some(Boolean)) add("URL", linkIn(card));
  return [...fields];
}

/** @typedef {{name: string, css: string, attribute: string | null}} FieldWish */

/** @param {Element} row @param {FieldWish[]} wishes @returns {Field[]} */
export const chosenFields = (row, wishes) =>
  wishes.map(({ name, css, attribute }) => {
    const found = !css
      ? row
      : (row.querySelector(css) ?? [row, ...descendants(row)].find((one) => one.matches(css)));
    if (!found || !attribute) return [name, found ? cellText(found) : ""];
    const written = found.getAttribute(attribute) ?? "";
    const isAddress = ["href", "src"].includes(attribute) && written && URL.canParse(written, found.baseURI);
    return [name, isAddress ? new URL(written, found.baseURI).href : written];
  });
