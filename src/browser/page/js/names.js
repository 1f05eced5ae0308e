// Accessible names, after the W3C's accname.

import { hasValue, labelsOf } from "./controls.js";
import { childrenOf, rootOf } from "./dom.js";
import { isSecret } from "./known_elements.js";
import { drawnText, generatedText } from "./rendered_text.js";
import { roleOf } from "./roles.js";
import { shownValue } from "./states.js";
import { setOf } from "./strings.js";
import { isRendered, isShown } from "./visibility.js";

const NAMED_BY_CONTENT = setOf(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option",
  "radio rowheader switch tab term tooltip treeitem doc-noteref doc-backlink doc-biblioref doc-glossref",
);
/** Their content is no part of the name of what holds them. */
const OPAQUE_IN_NAMES = setOf("group menu tree listbox dialog iframe");
/** @type {Record<string, string>} */
const CAPTIONS = {
  fieldset: ":scope>legend",
  table: ":scope>caption",
  figure: ":scope>figcaption",
  svg: ":scope>title",
};
/** @type {Record<string, string>} */
const BUTTON_WORDS = { submit: "Submit", reset: "Reset", image: "Submit", file: "Choose File", button: "" };

/** @typedef {(text: Text, drawn: string) => string} Writer */
/** @typedef {{seen: Set<Node>, referred: boolean, hidden: boolean, write: Writer}} Naming */

/** @param {string} role */
export const isNamedByContent = (role) => NAMED_BY_CONTENT.has(role);

/** @param {Element} element @param {Naming} naming */
function contentName(element, naming) {
  const style = getComputedStyle(element);
  let text = generatedText(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += naming.write(child, drawnText(child, style));
    if (!(child instanceof Element) || child.matches("script,style,rt,rp") || text.length > 2000) continue;
    const inner = nameWithin(child, naming);
    const flows =
      /^(inline|contents|ruby)?$/.test(getComputedStyle(child).display) &&
      !child.matches("br,img,svg,input,[aria-label]");
    text += flows ? inner : ` ${inner} `;
  }
  return text + generatedText(element, "::after");
}

/**
 * What an element adds to the name of another.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function nameWithin(element, naming) {
  const hidden =
    element.getAttribute("aria-hidden") === "true" ||
    !isRendered(element) ||
    getComputedStyle(element).visibility === "hidden";
  if (naming.seen.has(element) || (hidden && !naming.hidden) || naming.seen.size > 500) return "";
  const role = roleOf(element);
  if (/textbox|searchbox|combobox|slider|spinbutton/.test(role))
    return isSecret(element) ? "" : shownValue(element, role);
  if (OPAQUE_IN_NAMES.has(role) && !naming.referred) return "";
  return (
    givenName(element, naming) ||
    contentName(element, naming) ||
    (role && element.getAttribute("title")) ||
    ""
  );
}

/** The name that the author gave in so many words. @param {Element} element @param {Naming} naming */
function givenName(element, naming) {
  const attribute = (/** @type {string} */ name) => element.getAttribute(name)?.trim() ?? "";
  const referred = naming.referred
    ? []
    : attribute("aria-labelledby")
        .split(/\s+/)
        .flatMap((id) => (id && rootOf(element).getElementById(id)) || []);
  const fromOthers = (/** @type {Element[]} */ others, /** @type {boolean} */ byId) =>
    others
      .map((other) =>
        nameWithin(other, {
          seen: byId ? new Set() : naming.seen,
          referred: true,
          hidden: byId && !isShown(other),
          write: naming.write,
        }),
      )
      .join(" ")
      .trim();
  naming.seen.add(element);
  const said = fromOthers(referred, true) || attribute("aria-label") || fromOthers(labelsOf(element), false);
  if (said) return said;
  const caption = CAPTIONS[element.localName] && element.querySelector(CAPTIONS[element.localName] ?? "");
  if (caption)
    return element.localName === "svg" ? (caption.textContent ?? "") : contentName(caption, naming);
  if (element instanceof HTMLInputElement && element.type in BUTTON_WORDS) {
    const value = element.type === "file" ? null : attribute("alt") || element.getAttribute("value");
    return value ?? BUTTON_WORDS[element.type] ?? "";
  }
  return element.matches("img,area")
    ? attribute("alt")
    : element.matches("option,optgroup")
      ? attribute("label")
      : "";
}

/** @param {Element} element @param {string} role @param {Writer} write */
export function nameOf(element, role, write = (_, drawn) => drawn) {
  const naming = { seen: new Set(), referred: false, hidden: false, write };
  // A cell's line is made of its content anyway.
  const byContent = NAMED_BY_CONTENT.has(role) && !/cell|header|term/.test(role);
  const content = () =>
    (element instanceof HTMLOptionElement ? element.text : contentName(element, naming)).trim();
  const hint = hasValue(element)
    ? element.getAttribute("placeholder")
    : element.getAttribute("aria-placeholder");
  return (
    givenName(element, naming) ||
    (byContent && content()) ||
    (role && element.getAttribute("title")) ||
    hint ||
    ""
  );
}
