// What an element's classes, attributes and picture files say of it.

import { lineage } from "./dom.js";
import { anyOf } from "./strings.js";
import { ACTIONS, ARROW, FILLER, ICON_CLASS, NAMING_ATTRIBUTES } from "./words.js";

/** Only a script with spaces shows where a word ends. */
const LETTER = "[\\w\\p{sc=Cyrillic}]";
export const ACTION_WORDS = new RegExp(`(?<!${LETTER})${anyOf(ACTIONS)}(?!${LETTER})`, "u");
/** A library begins so many of the classes on and around an element with its own name. */
const LIBRARY_CLASSES = 3;

/** @param {string} text */
const split = (text) =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);

/** @param {string | null | undefined} text */
export function wordsOf(text) {
  const words = split(text ?? "");
  const direction = ARROW.test(words.join(" "));
  return words.filter(
    (word) =>
      word.length > 1 && !/\d/.test(word) && (!FILLER.has(word) || (direction && /left|right/.test(word))),
  );
}

/** The name of the file or sprite in a URL. @param {string | null | undefined} url */
export const fileOf = (url) =>
  !url || url.includes("data:") ? "" : /([\w-]+)(?:\.\w+)?(?:\?[^#]*)?["')]*$/.exec(url)?.[1];

/**
 * The words of its classes. Those of a component library say what it is made of and not what it does, so only an action
 * at the end of one counts. Generated classes say nothing.
 * @param {Element} element
 */
function classWords(element) {
  const own = [...element.classList].filter((name) => !/\d|[:[]/.test(name) || ICON_CLASS.test(name));
  if (!own.length) return [];
  const nearby = new Set(
    lineage(element)
      .slice(0, 8)
      .flatMap((one) => [...one.classList]),
  );
  const starts = Array.from(nearby, (name) => split(name)[0]);
  const isOfLibrary = (/** @type {string} */ name) =>
    !ICON_CLASS.test(name) &&
    (/^\w+-?[A-Z][a-z]+\w*-\w/.test(name) ||
      starts.filter((start) => start === split(name)[0]).length >= LIBRARY_CLASSES);
  if (!own.some(isOfLibrary)) return wordsOf(own.join(" "));
  const wordsIn = (/** @type {string} */ name) =>
    isOfLibrary(name)
      ? wordsOf(name)
          .slice(1)
          .slice(-1)
          .filter((word) => ACTION_WORDS.test(word))
      : wordsOf(name);
  return own.filter((name) => isOfLibrary(name) || ICON_CLASS.test(name)).flatMap(wordsIn);
}

/** Each source's words, the most telling first. @param {Element} element @param {boolean} [byClass] */
export function hintsOf(element, byClass = true) {
  const attribute = (/** @type {string} */ name) => element.getAttribute(name);
  const style = getComputedStyle(element);
  const picture = [style.backgroundImage, style.maskImage, style.content].find((value) =>
    value?.startsWith("url("),
  );
  const sprite =
    element.localName === "use" ? (attribute("href") ?? attribute("xlink:href")) : attribute("src");
  // Most ids with a number are generated.
  const own = (/** @type {string} */ name) =>
    name === "id" && /\d/.test(element.id) && !ACTION_WORDS.test(wordsOf(element.id).join(" "))
      ? []
      : wordsOf(attribute(name));
  const named = NAMING_ATTRIBUTES.map((name) =>
    name !== "class" ? own(name) : byClass ? classWords(element) : [],
  );
  const actions = [...element.attributes]
    .filter(
      ({ name, value }) => name.startsWith("data-") && /^\p{L}+$/u.test(value) && ACTION_WORDS.test(value),
    )
    .map(({ value }) => [value]);
  return [wordsOf(fileOf(sprite)), wordsOf(fileOf(picture)), ...named, ...actions].filter(
    (words) => words.length,
  );
}

/** Whether a picture's label is only the name of its icon, such as `caret-down`. @param {Element} picture */
export function isNamedAfterIcon(picture) {
  const label = picture.getAttribute("aria-label");
  if (!label || !/^[a-z]+([-_][a-z]+)*$/.test(label)) return false;
  const isIt = (/** @type {Element} */ one) =>
    one.getAttribute("data-icon") === label || [...one.classList].some((name) => name.endsWith(`-${label}`));
  return [picture, ...picture.children].some(isIt);
}
