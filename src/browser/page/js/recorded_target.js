// Finds what the selectors of Chrome's Recorder lead to. Their words decide, and a position never overrules them.

import { CONTROL, hasValue, isEditingHost, labelsOf } from "./controls.js";
import { closest, descendants, holds, shadowOf } from "./dom.js";
import { blockingModal } from "./modal.js";
import { nameOf } from "./names.js";
import { roleOf } from "./roles.js";
import { fold, letters, setOf } from "./strings.js";
import { isShown } from "./visibility.js";

/** The Recorder writes a text of up to this length whole, and of a longer one a start. */
const WHOLE_TEXT = 12;
const LONGEST_TEXT = 2000;
const POSITIONAL = /^xpath\/|:(nth|first|last)-/;
/** The roles of what only draws a part of something, on which Chrome's names and ours differ. */
const PLAIN = setOf("generic none presentation image img graphics-symbol paragraph strong emphasis");
/** Chrome's own roles are capitalised. @param {string} role */
const isPlain = (role) => PLAIN.has(role) || /^[A-Z]/.test(role);

/** @param {string} link */
function parse(link) {
  const [, kind = "css", rest = link] = /^(aria|text|xpath|pierce)\/(.*)$/s.exec(link) ?? [];
  const [, name = rest, role = ""] = (kind === "aria" && /^(.*)\[role=["']([^"']*)["']\]$/s.exec(rest)) || [];
  return { kind, name, role };
}

/** @param {Element} element */
const isField = (element) => hasValue(element) || element.matches("select") || isEditingHost(element);

/** @param {Element} element */
const isOffered = (element) => isShown(element) || labelsOf(element).some(isShown);

/** @param {Element[]} all */
const innermost = (all) => all.filter((one) => !all.some((other) => other !== one && holds(one, other)));

/** @param {Element} element */
const accessibleName = (element) => {
  const role = roleOf(element);
  if (!role && !element.matches("[aria-label],[aria-labelledby]")) return element.getAttribute("title") ?? "";
  return nameOf(element, role) || (/cell|header/.test(role) && element.textContent) || "";
};

/** Browsers differ on the spaces between the parts of a name. @param {string} text */
const packed = (text) => fold(text).replace(/(?<!\d) | (?!\d)/g, "");

/** @param {Element} element @param {string} name @param {string} role */
function hasAria(element, name, role) {
  const own = roleOf(element);
  const isImage = /image|img|graphics/.test(role);
  const hasRole = isPlain(role)
    ? isImage === (own === "image" || element instanceof SVGSVGElement) && !element.matches(CONTROL)
    : !role || own === role || (/cell$/.test(role) && /cell$/.test(own));
  // Chrome has roles of its own for these.
  if (!hasRole && !(/^[A-Z]/.test(role) && element.matches("input,summary"))) return false;
  return (
    !name || (packed(accessibleName(element)) === packed(name) && !closest(element, "[aria-hidden=true]"))
  );
}

/** @param {Element} element */
function textOf(element) {
  const isValued = element.matches("select,textarea,input:not([type=checkbox],[type=radio],[type=image])");
  const text = (isValued ? /** @type {HTMLInputElement} */ (element).value : element.textContent) ?? "";
  return text.length > LONGEST_TEXT ? "" : fold(text);
}

/** @param {Element[]} all @param {string} words */
function withText(all, words) {
  const wanted = fold(words);
  const starting = all.filter((one) => textOf(one).startsWith(wanted) && isOffered(one));
  const whole = starting.filter((one) => textOf(one) === wanted);
  // The start ends with a word, so that "number 7" is none of "number 71".
  const isStart = (/** @type {Element} */ one) => textOf(one)[wanted.length] === " ";
  return innermost(whole.length || words.length < WHOLE_TEXT ? whole : starting.filter(isStart));
}

/** @param {Document | Element} outer @param {string} link @returns {Element[]} */
function follow(outer, link) {
  const { kind, name, role } = parse(link);
  if (kind === "css")
    return [...((outer instanceof Element && shadowOf(outer)) || outer).querySelectorAll(name)];
  if (kind === "xpath") {
    const found = document.evaluate(name, outer, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at));
    return nodes.filter((node) => node instanceof Element);
  }
  const all = [...descendants(outer)];
  if (kind === "pierce") return all.filter((one) => one.matches(name));
  if (kind === "text") return withText(all, name);
  const found = all.filter((one) => hasAria(one, name, role) && isOffered(one));
  // A button that has been drawn with other parts is the same button.
  if (!name && isPlain(role) && outer instanceof Element && outer.matches("button,a[href]")) return [outer];
  return name ? innermost(found) : found;
}

/** @param {string[]} chain */
function matchesOf(chain) {
  /** @type {(Document | Element)[]} */
  let found = [document];
  try {
    for (const link of chain) found = found.flatMap((outer) => follow(outer, link));
  } catch {
    // It is written in a syntax that only Puppeteer has.
    return [];
  }
  return [.../** @type {Set<Element>} */ (new Set(found))].filter(isOffered);
}

/** @param {Element} element @param {Element[]} others */
const isAmong = (element, others) => others.some((other) => holds(element, other) || holds(other, element));

/** @param {Element[]} all @param {(element: Element) => boolean} isBetter */
const prefer = (all, isBetter) => (all.some(isBetter) ? all.filter(isBetter) : all);

/** Whether it has a name that our rules did not give it, as a cell of a table that only lays a page out. @param {Element} element @param {string} name */
function goesBy(element, name) {
  const texts = [accessibleName(element), element.textContent, element.getAttribute("title")];
  return letters(name) !== "" && texts.some((text) => letters(text) === letters(name));
}

/**
 * The elements that all words of the selectors hold for.
 * @param {{selectors: string[][], most: number}} options
 */
export function findRecorded({ selectors, most }) {
  const ofKind = (/** @type {string} */ kind) =>
    selectors.find((chain) => chain.some((link) => parse(link).kind === kind));
  const [aria, text] = [ofKind("aria"), ofKind("text")];
  const paths = selectors.filter((chain) => chain.every((link) => !/^(aria|text)\//.test(link)));
  const isPositional = (/** @type {string[]} */ chain) => chain.some((link) => POSITIONAL.test(link));
  const steady = paths.filter((chain) => !isPositional(chain)).flatMap(matchesOf);
  const placed = paths.filter(isPositional).flatMap(matchesOf);
  const worded = text ? matchesOf(text) : [];
  // A field's text is what it held at the time.
  const fields = [...steady, ...placed.filter((one) => typedInto.has(one))].filter(isField);
  let found = text ? (fields.length ? fields : worded) : steady.length ? steady : placed;
  if (aria) {
    const { name, role } = parse(aria[aria.length - 1] ?? "");
    found = matchesOf(aria);
    if (!found.length && aria.length === 1) found = [...steady, ...placed].filter((one) => goesBy(one, name));
    if (text) found = found.filter((one) => isField(one) || isAmong(one, worded));
    // Within the one thing that was named, a position only tells its parts apart.
    if (!name && isPlain(role) && matchesOf(aria.slice(0, -1)).length === 1)
      found = prefer(found, (one) => placed.includes(one));
  }
  const modal = blockingModal();
  found = prefer(found, (one) => modal !== null && holds(modal, one));
  found = prefer(found, (one) => steady.includes(one));
  const whole = (/** @type {Element} */ one) =>
    one.matches("canvas") ? one : (closest(one, "button,a[href]") ?? one);
  const nodes = [...new Set(found.map((one) => (one.matches(CONTROL) ? one : whole(one))))];
  if (nodes.length === 1 && isField(nodes[0])) typedInto.add(nodes[0]);
  return { nodes: nodes.slice(0, most), total: nodes.length, shown: true };
}

/** The fields that earlier steps have led to, and may have changed. @type {WeakSet<Element>} */
const typedInto = new WeakSet();

/** The control whose label the node is, or lies in. @param {{node: Node | null}} options */
export function labelledControl({ node }) {
  const label = closest(node, `${CONTROL},label`);
  return label instanceof HTMLLabelElement ? label.control : null;
}

export const ownAddress = () => location.href;

/**
 * The frames that an index may mean: Puppeteer counts all, and the Recorder only those of this site.
 * @param {{index: number}} options
 */
export function framesAt({ index }) {
  const all = /** @type {HTMLIFrameElement[]} */ (
    [...descendants(document)].filter((one) => one.matches("iframe,frame"))
  );
  // Both go by the order in which the frames were made, as `window` does.
  const windows = Array.from({ length: window.length }, (_, at) => /** @type {Window | null} */ (window[at]));
  const rank = (/** @type {HTMLIFrameElement} */ owner) => windows.indexOf(owner.contentWindow) >>> 0;
  const siteOf = (/** @type {string} */ host) => host.split(".").slice(-2).join(".");
  const isOwn = (/** @type {HTMLIFrameElement} */ { contentDocument, src }) =>
    contentDocument || !URL.canParse(src) || siteOf(new URL(src).hostname) === siteOf(location.hostname);
  all.sort((one, other) => rank(one) - rank(other));
  return [...new Set([all[index], all.filter(isOwn)[index]])].filter(Boolean);
}
