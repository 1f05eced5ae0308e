// Names for icons that have none.

import { captionOf } from "./captions.js";
import { closest, descendants } from "./dom.js";
import { isDrawnSwitch } from "./drawn_state.js";
import { ACTION_WORDS, fileOf, hintsOf, wordsOf } from "./markup_names.js";
import { fillsViewport, isHiddenBehindModal } from "./modal.js";
import { SPLITTER, isPaneBar } from "./resize_handles.js";
import { seenWords } from "./sight.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

const FIELD = "input,select,textarea,[contenteditable],[role=combobox],[role=slider],[role=switch]";

/** The colour that the page gives this one element or what fills it, as a swatch has. @param {Element} element */
function swatchColour(element) {
  const parts = [element, ...descendants(element)];
  const colours =
    parts.length > 4 ? [] : parts.map((one) => one instanceof HTMLElement && one.style.backgroundColor);
  const channels = /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(colours.findLast(Boolean) || "");
  if (!channels) return [];
  const bytes = [
    ...channels.slice(1, 4).map(Number),
    ...(channels[4] ? [Math.round(255 * Number(channels[4]))] : []),
  ];
  return [`#${bytes.map((one) => one.toString(16).padStart(2, "0")).join("")}`];
}

/** @param {Element} element @returns {{name: string, around?: Element | null, source?: "markup"}} */
function nameAndSource(element) {
  // The tooltip of an option is not that of its list.
  const isAlone = element.matches("select,[contenteditable]");
  const family = [element, ...(isAlone ? [] : [...descendants(element)].slice(0, 6))];
  const told = family.map(
    (one) => one.getAttribute("title") ?? one.getAttribute("aria-label") ?? one.getAttribute("data-tooltip"),
  );
  const isTickLabel =
    element instanceof HTMLLabelElement && element.control?.matches("[type=checkbox],[type=radio]");
  const isField = element.matches(FIELD) || isTickLabel || isDrawnSwitch(element);
  const said = told.find(Boolean) ?? (isField ? "" : ownWords(element));
  if (/[\p{L}\p{N}]/u.test(said ?? "")) return { name: squeeze(said).replace(/^(.{60}).+/u, "$1…") };
  // The classes of a field say how it looks.
  const hints = family.flatMap((one) => hintsOf(one, !isField || isDrawnSwitch(element)));
  const action = hints.find((hint) => ACTION_WORDS.test(hint.join(" ")));
  // The words beside an icon say what it works on, and its class what it does.
  const caption = isField || !action ? captionOf(element, !isField) : null;
  const words = action ?? hints[0] ?? wordsOf(fileOf(element.getAttribute("href")));
  const name = [...[...new Set(words)].slice(0, 3), ...(isField ? [] : swatchColour(element))].join(" ");
  return caption ?? (words.length || !name ? { name, source: "markup" } : { name });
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
    const resizes =
      getComputedStyle(node).cursor.endsWith("resize") ||
      /\bresizer?\b/.test(`${name} ${node.getAttribute("class")}`);
    const isBackdrop = fillsViewport(node) && !node.textContent?.trim();
    const isUseless = width < 2 || height < 2 || resizes || isBackdrop || isHiddenBehindModal(node);
    return {
      name,
      around,
      source,
      action: ACTION_WORDS.test(name.toLowerCase()),
      useless: !isShown(node) || (isUseless && !closest(node, SPLITTER) && !isPaneBar(node)),
    };
  });
}
