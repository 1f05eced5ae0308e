// Finds where the text of a news story or a blog post begins, past its galleries and share bars.

import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";
import { BESIDE_STORY } from "./words.js";

const LEAST_STORY_CHARS = 500;
const LEAST_PARAGRAPH_CHARS = 50;
const MOST_PARAGRAPHS = 600;
const BESIDE = `nav,aside,footer,figure,li,dialog,[role=dialog],${BESIDE_STORY}`;

/** Its text outside links, if that is more than a label. @param {Element} paragraph */
function proseIn(paragraph) {
  const linked = [...paragraph.querySelectorAll("a")].map((link) => link.textContent).join("");
  const chars = squeeze(paragraph.textContent).length - squeeze(linked).length;
  return chars >= LEAST_PARAGRAPH_CHARS && !paragraph.closest(BESIDE) ? chars : 0;
}

/** The first paragraph of the first long run of them. Null unless the page calls itself an article. */
export function storyStart() {
  if (
    !document.querySelector("meta[property='og:type'][content*=article i],[itemprop=articleBody],article h1")
  )
    return null;
  /** @type {Map<Element, {first: Element, chars: number}>} */
  const runs = new Map();
  for (const paragraph of [...document.querySelectorAll("p")].slice(0, MOST_PARAGRAPHS)) {
    const [chars, parent] = [proseIn(paragraph), paragraph.parentElement];
    const holder = parent?.childElementCount === 1 ? parent.parentElement : parent;
    if (!chars || !holder || !isShown(paragraph)) continue;
    const run = runs.get(holder) ?? { first: parent?.childElementCount === 1 ? parent : paragraph, chars: 0 };
    runs.set(holder, { ...run, chars: run.chars + chars });
  }
  const least = Math.max(LEAST_STORY_CHARS, ...[...runs.values()].map((run) => run.chars / 4));
  let first = [...runs.values()].find((run) => run.chars >= least)?.first ?? null;
  while (first?.previousElementSibling?.matches("p")) first = first.previousElementSibling;
  return first;
}
