// Lists the links of a document.

import { descendants } from "./dom.js";
import { squeeze } from "./strings.js";

/** Links in document order. A frame stands among them as its element. */
export function links() {
  /** @type {({url: string, text: string} | Element)[]} */
  const found = [];
  for (const element of descendants(document)) {
    const href = element.matches("a[href],area[href]") && element.getAttribute("href");
    if (element.matches("iframe,frame")) found.push(element);
    if (href === false || href === null || !URL.canParse(href, element.baseURI)) continue;
    const url = new URL(href, element.baseURI);
    const own = element instanceof HTMLElement ? element.innerText : element.textContent;
    const text =
      squeeze(own) ||
      element.ariaLabel ||
      element.querySelector("[alt]")?.getAttribute("alt") ||
      element.getAttribute("title");
    if (url.protocol !== "javascript:") found.push({ url: url.href, text: squeeze(text).slice(0, 200) });
  }
  return found;
}
