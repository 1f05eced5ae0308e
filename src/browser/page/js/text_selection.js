// The text that is selected, and selecting some.

import { hasValue } from "./controls.js";
import { elementOf, focused, lineage } from "./dom.js";
import { isHiddenInput, surfaceOf } from "./drawn_editor.js";
import { isSecret } from "./known_elements.js";
import { layout } from "./layout.js";
import { textsUnder } from "./shown.js";
import { squeeze } from "./strings.js";

export function selectedText() {
  const field = focused();
  if (!hasValue(field)) return getSelection()?.isCollapsed === false ? squeeze(String(getSelection())) : "";
  if (isSecret(field) || field.type === "password") return "";
  return squeeze(field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0));
}

/** The first place of `wanted` among the texts under `root`, whatever white space it has. @param {Node} root @param {string} wanted */
function rangeOf(root, wanted) {
  const places = [...textsUnder(root)].flatMap((text) =>
    Array.from(text.data.matchAll(/\S/g), ({ index }) => ({ text, index })),
  );
  const bare = wanted.replace(/\s/g, "");
  const at = places
    .map(({ text, index }) => text.data[index])
    .join("")
    .indexOf(bare);
  const [first, last] = [places[at], places[at + bare.length - 1]];
  if (!first || !last) return null;
  const range = document.createRange();
  range.setStart(first.text, first.index);
  range.setEnd(last.text, last.index + 1);
  return range;
}

/** @param {Node} node */
const holderOf = (node) =>
  node instanceof HTMLTextAreaElement && isHiddenInput(node) ? surfaceOf(node) : elementOf(node);

/**
 * Scrolls to the text, and gives the points to drag between: none if the pointer cannot select it. Null if the
 * target has no such text.
 * @param {{node: Node | null, text: string}} options
 */
export function findText({ node, text }) {
  const holder = node && holderOf(node);
  if (hasValue(holder)) return holder.value.includes(text) && !isSecret(holder) ? [] : null;
  const range = holder && rangeOf(holder, text);
  if (!range) return null;
  const start = elementOf(range.startContainer);
  // A drag that starts on these takes them along, or presses them.
  return start?.closest("a[href],button,label,summary,[draggable=true]") ? [] : layout.endsOf(range);
}

/** Scrolls to a range, and gives the points at its ends if both are in view. @param {Range} range */
export function endsOf(range) {
  elementOf(range.startContainer)?.scrollIntoView({
    block: "nearest",
    inline: "nearest",
    behavior: "instant",
  });
  // A drag that starts on selected text takes it along.
  getSelection()?.removeAllRanges();
  const boxes = [...range.getClientRects()].filter(({ width }) => width > 0);
  const [first, last] = [boxes[0], boxes.at(-1)];
  if (!first || !last || first.top < 0 || last.bottom > innerHeight) return [];
  return [
    { x: Math.ceil(first.left), y: first.top + first.height / 2 },
    { x: Math.floor(last.right - 0.5), y: last.top + last.height / 2 },
  ];
}

/**
 * Makes the selection exactly that text, and gives what is then selected. Null for an editor that keeps its
 * selection to itself.
 * @param {{node: Node | null, text: string}} options
 */
export function selectText({ node, text }) {
  const holder = node && holderOf(node);
  if (selectedText() === squeeze(text) && !hasValue(holder)) return selectedText();
  if (node instanceof HTMLTextAreaElement && holder !== node) return null;
  const range = holder && !hasValue(holder) ? rangeOf(holder, text) : null;
  if (hasValue(holder)) {
    holder.focus({ preventScroll: true });
    const at = holder.value.indexOf(text);
    if (at >= 0 && holder.selectionStart !== null) holder.setSelectionRange(at, at + text.length);
  } else if (range) {
    const editor = lineage(holder).findLast((one) => one instanceof HTMLElement && one.isContentEditable);
    const active = focused();
    if (editor instanceof HTMLElement) editor.focus({ preventScroll: true });
    else if (hasValue(active)) active.blur();
    getSelection()?.setBaseAndExtent(
      range.startContainer,
      range.startOffset,
      range.endContainer,
      range.endOffset,
    );
  }
  return selectedText();
}
