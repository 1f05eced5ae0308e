// The texts by which a person would name an element, where its accessible name runs several together.

import { FIELD, captionAround, widgetBeside } from "./captions.js";
import { labelsOf } from "./controls.js";
import { closest, elementOf } from "./dom.js";
import { linesOf, textsUnder } from "./shown.js";

const EMPHASIS = "b,strong,em,i,u,mark,small,sub,sup,s,del,ins";

/**
 * What a person reads on a control and its labels: all of it, and then each line. A word in a sentence is read by
 * itself only in an element of its own that is more than emphasis.
 * @param {Node | null} node
 */
function textsOf(node) {
  const element = node && elementOf(node);
  if (!element) return [];
  if (node instanceof Text) {
    const standsAlone =
      element.childNodes.length === 1 && !closest(element, `${EMPHASIS},label`) && !widgetBeside(element);
    return ["", captionAround(node), standsAlone ? node.data : ""];
  }
  const labels = [...labelsOf(element), ...(element.ariaLabelledByElements ?? [])];
  const isOther = (/** @type {Element} */ one) => one.matches(FIELD);
  const roots = element.matches("select,textarea,[role=combobox],[role=textbox],[role=listbox]")
    ? labels
    : [...labels, element];
  const lines = [...new Set(roots)]
    .flatMap((root) => linesOf(textsUnder(root, isOther)))
    .map(({ text }) => text);
  return [lines.join(" "), ...lines];
}

/** @param {{nodes: (Node | null)[]}} options */
export const visibleTexts = ({ nodes }) => nodes.map(textsOf);
