// Looks for words in what is shown.

import { allRoots } from "./dom.js";
import { isSecret } from "./known_elements.js";
import { fold } from "./strings.js";
import { isRendered, isShown } from "./visibility.js";

/** Whether the words are on show, in any spelling. @param {{text: string}} options */
export function showsText({ text }) {
  // It may have been copied from an answer, which marks what is struck out, raised or lowered.
  const wanted = [text, text.replace(/~~|[\^_]\{([^}]*)\}|\^|_(?=\d)/g, "$1")].map(fold);
  /** @param {Node} node */
  const textIn = (node) => {
    if (node instanceof HTMLElement)
      return isRendered(node) && !node.matches("style,script") ? node.innerText : "";
    return node instanceof Text ? node.data : "";
  };
  /** @param {Document | ShadowRoot} root */
  const shows = (root) => {
    const fields = [...root.querySelectorAll("input,textarea")].filter(
      (field) => isShown(field) && !isSecret(field),
    );
    const texts = [
      ...[...root.childNodes].map(textIn),
      ...fields.map((field) => /** @type {HTMLInputElement} */ (field).value),
    ];
    const shown = fold(texts.join(" "));
    return wanted.some((one) => one && shown.includes(one));
  };
  return allRoots().some((root) => (root instanceof Document || isRendered(root.host)) && shows(root));
}
