// Ways to put text into a field without keys.

import { announceChange, hasValue } from "./controls.js";
import { focused } from "./dom.js";
import { beginTyping, currentField, keepsFocus } from "./typing.js";

/**
 * Editors take pasted text as it is, with no indenting or closing of brackets.
 * @param {{text: string}} options
 */
export function paste({ text }) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  return keepsFocus() && focused()?.dispatchEvent(event) === false;
}

/**
 * Puts text at the caret without telling the page, which hears of it with the next input.
 * @param {{text: string}} options
 */
export function prefill({ text }) {
  const field = currentField();
  if (!hasValue(field) || !keepsFocus()) return false;
  const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
  field.value = field.value.slice(0, start) + text + field.value.slice(end);
  field.setSelectionRange(start + text.length, start + text.length);
  return true;
}

/**
 * False, and nothing is changed, if the field does not take that value.
 * @param {{node: HTMLInputElement | null, text: string}} options
 */
export function setValue({ node, text }) {
  if (!node) return false;
  const before = node.value;
  const wanted = node.type === "datetime-local" ? text.trim().replace(" ", "T") : text.trim();
  node.value = wanted;
  const fallback = node.type === "color" && node.value !== wanted.toLowerCase();
  if (fallback || (wanted && !node.value)) {
    node.value = before;
    return false;
  }
  beginTyping(node, true);
  announceChange(node);
  return true;
}
