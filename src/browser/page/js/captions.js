// Which controls a label or a caption speaks of.

import { CONTROL } from "./controls.js";
import { closest, descendants, holds, lineage } from "./dom.js";
import { isShown } from "./visibility.js";

/** Around a caption, anything of more elements is a part of the page and not one field. */
const FIELD_ELEMENTS = 80;

/** @param {Element} element */
export const rootOf = (element) => /** @type {Document | ShadowRoot} */ (element.getRootNode());

/** The elements whose `attribute` names this one. @param {Element} element @param {string} attribute */
export const referrers = (element, attribute) =>
  element.id
    ? [...rootOf(element).querySelectorAll(`[${attribute}]`)].filter((one) =>
        one.getAttribute(attribute)?.split(/\s+/).includes(element.id),
      )
    : [];

/** What the page ties to these words, by `for` or by `aria-labelledby`. @param {Element} element */
export function labelledBy(element) {
  const label = closest(element, "label");
  // `control` is empty for a label of anything but a native field.
  const target = label instanceof HTMLLabelElement && rootOf(label).getElementById(label.htmlFor);
  const captions = lineage(element)
    .slice(0, 3)
    .filter((one) => one === label || one.textContent === element.textContent);
  return [...(target ? [target] : []), ...captions.flatMap((one) => referrers(one, "aria-labelledby"))];
}

/** The only control beside a caption that is tied to none. @param {Element} element */
export function controlBeside(element) {
  if (closest(element, CONTROL) || element.querySelector(CONTROL) || !element.textContent?.trim())
    return null;
  for (const around of lineage(element).slice(1, 4)) {
    if (around.getElementsByTagName("*").item(FIELD_ELEMENTS)) break;
    const isThere = (/** @type {Element} */ one) =>
      isShown(one) || one.matches("[type=checkbox],[type=radio]");
    const [first, ...others] = [...descendants(around)].filter((one) => one.matches(CONTROL) && isThere(one));
    if (first) return others.every((other) => holds(first, other)) ? first : null;
  }
  return null;
}
