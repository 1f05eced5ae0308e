// Names for icons that have none.

import { captionOf } from "./captions.js";
import { descendants } from "./dom.js";
import { isDrawnSwitch } from "./drawn_state.js";
import { seenWords } from "./sight.js";
import { anyOf, squeeze } from "./strings.js";
import { isShown } from "./visibility.js";
import { ACTIONS, ARROW, FILLER, NAMING_ATTRIBUTES } from "./words.js";

/** Only a script with spaces shows where a word ends. */
const LETTER = "[\\w\\p{sc=Cyrillic}]";
const ACTION_WORDS = new RegExp(`(?<!${LETTER})${anyOf(ACTIONS)}(?!${LETTER})`, "u");

/** @param {string | null | undefined} text */
function wordsOf(text) {
  const words = (text ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  const direction = ARROW.test(words.join(" "));
  return words.filter(
    (word) =>
      word.length > 1 && !/\d/.test(word) && (!FILLER.has(word) || (direction && /left|right/.test(word))),
  );
}

/** The name of the file or sprite in a URL. @param {string | null | undefined} url */
const fileOf = (url) =>
  !url || url.includes("data:") ? "" : /([\w-]+)(?:\.\w+)?(?:\?[^#]*)?["')]*$/.exec(url)?.[1];

/** @param {Element} element */
function hintsOf(element) {
  const attribute = (/** @type {string} */ name) => element.getAttribute(name);
  const style = getComputedStyle(element);
  const picture = [style.backgroundImage, style.maskImage, style.content].find((value) =>
    value?.startsWith("url("),
  );
  const sprite =
    element.localName === "use" ? (attribute("href") ?? attribute("xlink:href")) : attribute("src");
  const named = NAMING_ATTRIBUTES.map(attribute);
  return [fileOf(sprite), fileOf(picture), ...named].map(wordsOf).filter((words) => words.length);
}

/** The colour that the page gives this one element, as a swatch has. @param {Element} element */
function swatchColour(element) {
  const set =
    element instanceof HTMLElement && !element.firstElementChild ? element.style.backgroundColor : "";
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(set)?.slice(1);
  return channels ? [`#${channels.map((one) => Number(one).toString(16).padStart(2, "0")).join("")}`] : [];
}

/** @param {Element} element @returns {{name: string, around?: Element | null, source?: "markup"}} */
function nameAndSource(element) {
  // The tooltip of an option is not that of its list.
  const family = [element, ...(element.matches("select") ? [] : [...descendants(element)].slice(0, 6))];
  const told = family.map(
    (one) => one.getAttribute("title") ?? one.getAttribute("aria-label") ?? one.getAttribute("data-tooltip"),
  );
  const isTickLabel =
    element instanceof HTMLLabelElement && element.control?.matches("[type=checkbox],[type=radio]");
  const isField =
    element.matches("input,select,textarea,[contenteditable]") || isTickLabel || isDrawnSwitch(element);
  const said = told.find(Boolean) ?? (isField ? "" : ownWords(element));
  if (/[\p{L}\p{N}]/u.test(said ?? "")) return { name: squeeze(said).replace(/^(.{60}).+/u, "$1…") };
  const hints = family.flatMap(hintsOf);
  const action = hints.find((hint) => ACTION_WORDS.test(hint.join(" ")));
  // The words beside an icon say what it works on, and its class what it does.
  const caption = isField || !action ? captionOf(element, !isField) : null;
  const words = action ?? hints[0] ?? wordsOf(fileOf(element.getAttribute("href")));
  const name = [...[...new Set(words)].slice(0, 3), ...swatchColour(element)].join(" ");
  return caption ?? { name, source: "markup" };
}

/** @param {Element} element */
export const guessName = (element) => nameAndSource(element).name;

/** What it shows, and only failing that what it hides, such as a closed menu. @param {Element} element */
const ownWords = (element) =>
  seenWords(
    element,
    (element instanceof HTMLElement && element.innerText.trim()) || (element.textContent ?? ""),
  ).words;

/** A wordless icon inside something clickable, named like a thing to do. @param {Element} element */
export function isActionIcon(element) {
  if (element.childElementCount || element.parentElement instanceof SVGElement) return false;
  if (/[\p{L}\p{N}]/u.test(element.textContent ?? "")) return false;
  return (
    Boolean(element.parentElement?.textContent?.trim() || element.parentElement?.childElementCount !== 1) &&
    hintsOf(element).some((words) => ACTION_WORDS.test(words.join(" ")))
  );
}

/** @param {{nodes: (Node | null)[]}} options */
export function guess({ nodes }) {
  return nodes.map((node) => {
    if (!(node instanceof Element)) return { name: "", useless: true };
    const { width, height } = node.getBoundingClientRect();
    const { name, around, source = "words" } = nameAndSource(node);
    const resizes = getComputedStyle(node).cursor.endsWith("resize") || /\bresizer?\b/.test(name);
    return {
      name,
      around,
      source,
      action: ACTION_WORDS.test(name.toLowerCase()),
      useless: width < 2 || height < 2 || resizes || !isShown(node),
    };
  });
}
