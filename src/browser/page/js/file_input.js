// Finds the input that an upload goes to.

import { controlOf, isDisabled } from "./controls.js";
import { descendants, originOf } from "./dom.js";

/** The file input that was last clicked. @type {HTMLInputElement | null} */
let clickedFileInput = null;

/** The file input that a node is, labels or alone contains. @param {{node: Node | null}} options */
export function fileInput({ node }) {
  const control = node && controlOf(node);
  const inside = control
    ? [control, ...descendants(control)].filter((one) => one.matches("input[type=file]"))
    : [];
  const input = inside.length === 1 ? inside[0] : null;
  if (!(input instanceof HTMLInputElement)) return null;
  return { ...describe(input), disabled: isDisabled(input) };
}

/** @param {{node: Node | null}} options */
export const asksForFolder = ({ node }) => node instanceof Element && node.hasAttribute("webkitdirectory");

/** @param {HTMLInputElement} node */
const describe = (node) => ({ node, wish: { multiple: node.multiple, folder: asksForFolder({ node }) } });

export function takeClickedFileInput() {
  const input = clickedFileInput;
  clickedFileInput = null;
  return input && { ...describe(input), disabled: false };
}

export function watchFileInputs() {
  /** @param {Event} event */
  const noteClick = (event) => {
    const target = originOf(event);
    if (target instanceof HTMLInputElement && target.type === "file") clickedFileInput = target;
  };
  addEventListener("click", noteClick, true);
}
