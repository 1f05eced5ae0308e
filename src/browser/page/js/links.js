// Lists the links of a document.

import { descendants } from "./dom.js";
import { seenWords } from "./sight.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

/** @param {Element} element */
function linkOf(element) {
  const href = element.matches("a[href],area[href]") && element.getAttribute("href");
  if (href === false || href === null || !URL.canParse(href, element.baseURI)) return null;
  const url = new URL(href, element.baseURI);
  const own = element instanceof HTMLElement ? element.innerText : element.textContent;
  const { words, leftOut } = seenWords(element, own ?? "");
  const text =
    (leftOut ? `${words.slice(0, 150)} (unseen text: ${leftOut} characters)` : squeeze(words)) ||
    element.ariaLabel ||
    element.querySelector("[alt]")?.getAttribute("alt") ||
    element.getAttribute("title");
  return url.protocol === "javascript:" ? null : { url: url.href, text: squeeze(text).slice(0, 200) };
}

/** Links in document order. A frame stands among them as its element. */
export function links() {
  /** @type {({url: string, text: string} | Element)[]} */
  const found = [];
  for (const element of descendants(document)) {
    const part = element.matches("iframe,frame") ? element : linkOf(element);
    if (part) found.push(part);
  }
  return found;
}

/** Whether an attribute has a link ask first, or send something other than a GET. @param {Attr} attribute */
function marksAction({ name, value }) {
  if (/^on(click|mouse)/.test(name)) return /confirm|submit\s*\(/i.test(value);
  if (/-method$/.test(name)) return value.toLowerCase() !== "get";
  return /(^|[-:])confirm|hx-(post|put|patch|delete)$/.test(name);
}

/** What a crawl needs to know of a document besides its text. */
export function crawlFacts() {
  const elements = [...descendants(document)];
  const found = elements.flatMap((element) => {
    const link = linkOf(element);
    if (!link) return [];
    const isButton = element.getAttribute("role") === "button";
    return { ...link, isButton, isMarkedAction: [...element.attributes].some(marksAction) };
  });
  const hasPasswordField = elements.some(
    (element) => element.matches("input[type=password]") && isShown(element),
  );
  return { links: found, hasPasswordField };
}
