// How an audit names the element that a finding is about.

import { elementOf } from "./dom.js";
import { squeeze } from "./strings.js";

const HINT_CHARS = 40;

/** An element, with words for it: its text, its file, or its tag. @param {Node} part */
export function culpritOf(part) {
  const node = elementOf(part) ?? document.documentElement;
  const file =
    node instanceof HTMLImageElement &&
    !node.src.startsWith("data:") &&
    node.src.split(/[?#]/)[0].split("/").pop();
  const text =
    node.childElementCount < 20 && !node.querySelector("script,style") && squeeze(node.textContent);
  const hint =
    file ||
    text ||
    node.localName + (node.id ? `#${node.id}` : node.classList[0] ? `.${node.classList[0]}` : "");
  return { node, hint: hint.slice(0, HINT_CHARS) };
}
