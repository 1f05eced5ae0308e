// States that a page only draws, such as selected or unread, guessed from classes and styles.

import { CONTROL } from "./controls.js";
import { CONTROL_KIND, ON_STATES, STATE, SWITCH, TOGGLE } from "./words.js";

const MOST_VARIANTS = 4;

/** @typedef {Map<string, {first: Element, count: number}>} Variants */

/** The like elements under each parent, by their tags, for one walk. @type {Map<Element, Map<string, Variants>>} */
const variantsUnder = new Map();

export const forgetVariants = () => variantsUnder.clear();

/** @param {Element} element */
const classesOf = (element) =>
  (element.getAttribute("class") ?? "").replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase();

/** @type {Map<string, boolean>} */
const pressClasses = new Map();

/** @param {CSSStyleSheet | CSSGroupingRule} holder @returns {string[]} */
function selectorsIn(holder) {
  try {
    return [...holder.cssRules].flatMap((rule) => [
      ...(rule instanceof CSSStyleRule ? [rule.selectorText] : []),
      ...(rule instanceof CSSGroupingRule ? selectorsIn(rule) : []),
    ]);
  } catch {
    // A style sheet from another site cannot be read.
    return [];
  }
}

/** Whether the style sheets use a class only for an element that is being pressed. @param {string} name */
function stylesOnlyThePress(name) {
  if (!pressClasses.has(name)) {
    const uses = [...document.styleSheets]
      .flatMap(selectorsIn)
      .flatMap((selector) => selector.toLowerCase().split(`.${name}`).slice(1))
      .filter((rest) => !/^[\w-]/.test(rest));
    pressClasses.set(
      name,
      uses.some((rest) => rest.startsWith(":active")) && uses.every((rest) => rest.startsWith(":")),
    );
  }
  return pressClasses.get(name) ?? false;
}

/** @param {Element} element */
function namedStates(element) {
  const said = (/** @type {string} */ name) => (element.getAttribute(name) ?? "false") !== "false";
  const names = [
    // A utility class such as `active:underline` says what would be.
    ...classesOf(element)
      .split(/\s+/)
      .filter((name) => !/[:[]/.test(name) && !(name.endsWith("-active") && stylesOnlyThePress(name))),
    element.getAttribute("data-state") ?? "",
    said("aria-current") ? "current" : "",
    ...["active", "selected", "checked"].filter((name) => said(`data-${name}`)),
  ];
  return [...new Set(names.flatMap((name) => STATE.exec(name)?.[1] ?? []))];
}

/** Whether it is drawn as a switch or a check box, and is none. @param {Element} element */
export function isDrawnSwitch(element) {
  const classes = classesOf(element);
  if (
    !(SWITCH.test(classes) || TOGGLE.test(classes)) ||
    element.matches("input,label,[role],label:has(input) *")
  )
    return false;
  if (/[\p{L}\p{N}]/u.test(element.textContent ?? "") || element.querySelector(CONTROL)) return false;
  const { width, height } = element.getBoundingClientRect();
  // The button that opens a menu is called a toggle too, but is not shaped like one.
  return SWITCH.test(classes) || (width > 1.4 * height && width < 3 * height);
}

/** Nothing if it has a class of unknown meaning, which may well be its state. @param {Element} drawnSwitch */
function switchState(drawnSwitch) {
  if (isSwitchedOn(drawnSwitch)) return ["on"];
  const isPlain = classesOf(drawnSwitch).trim().split(/\s+/).length === 1;
  return isPlain || namedStates(drawnSwitch).includes("off") ? ["off"] : [];
}

/** @param {Element} drawnSwitch */
export const isSwitchedOn = (drawnSwitch) =>
  [drawnSwitch, ...drawnSwitch.children].some((one) =>
    namedStates(one).some((state) => ON_STATES.includes(state)),
  );

/** @param {Element} element */
const variantOf = (element) => `${element.getAttribute("class")} ${element.getAttribute("style")}`;

/** The ways in which the element and those like it beside it are styled. @param {Element} element */
function variantsBeside(element) {
  const isWrapped = element.parentElement?.childElementCount === 1;
  const item = (isWrapped && element.parentElement) || element;
  const [parent, tags] = [item.parentElement ?? item, `${item.localName} ${element.localName}`];
  const byTags = variantsUnder.get(parent) ?? new Map();
  /** @type {Variants} */
  const variants = byTags.get(tags) ?? new Map();
  if (variants.size) return variants;
  for (const child of parent.children) {
    const one = isWrapped ? child.firstElementChild : child;
    if (child.localName !== item.localName || one?.localName !== element.localName) continue;
    const known = variants.get(variantOf(one));
    variants.set(variantOf(one), { first: known?.first ?? one, count: (known?.count ?? 0) + 1 });
  }
  variantsUnder.set(parent, byTags.set(tags, variants));
  return variants;
}

/** How it stands out from the like elements beside it. @param {Element} element @param {CSSStyleDeclaration} style */
function contrast(element, style) {
  const variants = variantsBeside(element);
  const own = variants.get(variantOf(element));
  const others = [...variants.values()].filter((one) => one !== own);
  const total = others.reduce((sum, { count }) => sum + count, own?.count ?? 0);
  if (!own || total < 3 || variants.size > MOST_VARIANTS || CONTROL_KIND.test(classesOf(element))) return [];
  const alike = others.filter(({ first }) => getComputedStyle(first).cursor === style.cursor);
  if (alike.some(({ first }) => namedStates(first).length)) return [];
  const isBold = (/** @type {CSSStyleDeclaration} */ one) => Number(one.fontWeight) >= 600;
  if (isBold(style) && alike.some(({ first }) => !isBold(getComputedStyle(first)))) return ["bold"];
  const usual = others.length === 1 && own.count === 1 && alike[0] && getComputedStyle(alike[0].first);
  return usual && usual.backgroundColor !== style.backgroundColor ? ["highlighted"] : [];
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} acts It is a control, or looks like one.
 * @param {boolean} compares Styles may be compared, which a large document has no time for.
 */
export function drawnStates(element, style, acts, compares) {
  if (!element.hasAttributes() || (!acts && style.display === "inline")) return [];
  if (acts && isDrawnSwitch(element)) return switchState(element);
  const named = namedStates(element);
  return named.length || !acts || !compares ? named : contrast(element, style);
}
