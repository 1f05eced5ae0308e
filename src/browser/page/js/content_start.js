// Where a reader starts on a page: at the target of its fragment, or else at its main content.

import { seenWords } from "./sight.js";
import { storyStart } from "./story.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

const MOST_NODES = 120;
const MOST_HEADINGS = 60;
const LINE_CHARS = 24;

function fragmentTarget() {
  const written = location.hash.slice(1);
  return (written && (document.querySelector(":target") ?? document.getElementById(written))) || null;
}

/** `start` and what follows it, until they hold `chars` characters. @param {Element} start @param {number} chars */
function following(start, chars) {
  const found = [];
  /** @type {Element | null} */
  let next = start;
  while (next && chars > 0 && found.length < MOST_NODES) {
    found.push(next);
    chars -= squeeze(next.textContent).length;
    while (next && !next.nextElementSibling) next = next.parentElement;
    next = next?.nextElementSibling ?? null;
  }
  return found;
}

/** About how long the lines of what lies between two elements are. @param {Element} from @param {Element} to */
function charsBetween(from, to) {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let chars = 0;
  for (
    let node = /** @type {Node | null} */ (walker.currentNode = from);
    node && node !== to;
    node = walker.nextNode()
  ) {
    const text = node instanceof Text ? squeeze(node.data) : "";
    if (text && node.parentElement && isShown(node.parentElement)) chars += text.length + LINE_CHARS / 3;
    if (node instanceof Element && node.matches("a,button,input,iframe,img,li") && isShown(node))
      chars += LINE_CHARS + (node.getAttribute("alt")?.length ?? 0);
  }
  return chars;
}

/** @param {{chars: number}} options */
export function contentStart({ chars }) {
  const first = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)].find(isShown);
  const [fragment, main] = [fragmentTarget(), first("main,[role=main]")];
  const [top, story] = [main ?? first("h1"), fragment ? null : storyStart()];
  const isStory = story !== null && (!top || charsBetween(top, story) > chars / 3);
  const start = fragment ?? (isStory ? story : top);
  const follows = (/** @type {Element} */ one) =>
    !start || start.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
  const headings = [...(main ?? document).querySelectorAll("h1,h2")].filter(follows).slice(0, MOST_HEADINGS);
  return {
    isFragment: fragment !== null,
    isStory,
    nodes: start ? following(start, chars) : [],
    headings: headings
      .filter(isShown)
      .map((one) => squeeze(seenWords(one, one.textContent ?? "").words).slice(0, 80))
      .filter(Boolean),
  };
}
