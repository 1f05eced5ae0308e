// The steps of Chrome's Recorder, as `recorded_target.js` and `recorded_input.js` of the page's helper read them.

import { expect } from "@playwright/test";
import { bringTo, enter } from "./actions.js";
import { patienceMs } from "./outcome.js";
import { pinned } from "./targets.js";
import { ANYTHING, like, routeOf } from "./texts.js";

/** @import {BrowserContext, Frame, Locator, Page} from "@playwright/test" */

/** @param {Page} page @param {string} place The origin and the path. */
function framesAt(page, place) {
  const placeOf = (/** @type {string} */ url) => url && new URL(url).origin + routeOf(url);
  return page.frames().filter((frame) => placeOf(frame.url()) === place);
}

/** The one tab that is at a place, or has a frame there. @param {BrowserContext} context @param {string} place */
export async function tabAt(context, place) {
  const [main] = context.pages();
  const all = () =>
    context.pages().filter((page) => framesAt(page, place).some((frame) => frame !== main.mainFrame()));
  await expect
    .poll(() => all().length, { message: `The tabs at ${place}`, timeout: 2 * patienceMs() })
    .toBe(1);
  return all()[0];
}

/** Puppeteer counts all frames, and the Recorder only those of the same site. @param {Frame} parent @param {number} index */
function childrenAt(parent, index) {
  const siteOf = (/** @type {Frame} */ frame) =>
    new URL(frame.url() || "about:blank").hostname.split(".").slice(-2).join(".");
  const own = parent.childFrames().filter((child) => ["", siteOf(parent)].includes(siteOf(child)));
  return [...new Set([parent.childFrames()[index], own[index]])].filter(Boolean);
}

/** @param {Frame} root @param {Locator} outer @param {string} link */
function follow(root, outer, link) {
  const [, kind = "css", rest = link] = /^(aria|text|xpath|pierce)\/(.*)$/s.exec(link) ?? [];
  if (kind === "text") {
    // The Recorder writes a short text whole, and of a longer one a start that ends with a word.
    const start = new RegExp(like(rest).source.replace(/\$$/, "(?<=\\s)"), "iu");
    return rest.length < 12
      ? outer.getByText(like(rest))
      : outer.getByText(like(rest)).or(outer.getByText(start));
  }
  if (kind !== "aria") return outer.locator(`${kind === "xpath" ? kind : "css"}=${rest}`);
  const [, name = rest, role = ""] = /^(.*)\[role=["']([^"']*)["']\]$/s.exec(rest) ?? [];
  const isPart = /^(generic|none|image|img|graphics-symbol|paragraph|strong|[A-Z].*)$/.test(role);
  if (isPart && !name)
    return outer
      .and(root.locator("button,a[href]"))
      .or(outer.and(root.locator(":not(button,a[href])")).locator("*"));
  const named =
    "button link textbox searchbox combobox listbox spinbutton slider checkbox radio switch tab option menuitem treeitem heading cell columnheader row img";
  const roles = role && !isPart ? [role] : named.split(" ");
  const ways = roles.map((one) =>
    outer.getByRole(/** @type {"button"} */ (one), { name: name ? like(name) : undefined }),
  );
  const others =
    role && !isPart
      ? []
      : [outer.getByLabel(like(name)), outer.locator("summary").filter({ hasText: like(name) })];
  return [...ways, ...others].reduce((all, one) => all.or(one));
}

/**
 * Finds what the words of the selectors hold for. A position never overrules them.
 * @param {string[][]} selectors @param {{place?: string, frame?: number[]}} where
 */
export function recorded(selectors, { place, frame = [] } = {}) {
  const having = (/** @type {RegExp} */ kind) =>
    selectors.filter((chain) => chain.some((link) => kind.test(link)));
  const [[aria], [text], placed] = [/^aria\//, /^text\//, /^xpath\/|:(nth|first|last)-/].map(having);
  const paths = selectors.filter((chain) => !having(/^(aria|text)\//).includes(chain));
  const endsInPart = /^aria\/\[role=.(generic|none|image|img|graphics|paragraph|strong|[A-Z])/.test(
    aria?.at(-1) ?? "",
  );
  return async (/** @type {Page} */ page) => {
    let roots = place ? framesAt(page, place) : [page.mainFrame()];
    for (const index of frame) roots = roots.flatMap((root) => childrenAt(root, index));
    const found = [];
    for (const root of roots) {
      const start = (/** @type {string[]} */ chain) =>
        /^(xpath\/|html|:root)/.test(chain[0]) ? /** @type {any} */ (root) : root.locator(":root");
      const any = (/** @type {string[][]} */ chains) =>
        chains
          .map((chain) => chain.reduce((outer, link) => follow(root, outer, link), start(chain)))
          .reduce((all, one) => all.or(one), root.locator(":not(*)"))
          .filter({ visible: true });
      const steady = any(paths.filter((chain) => !placed.includes(chain)));
      const field = root.locator("input,select,textarea,[contenteditable]");
      const prefer = async (/** @type {Locator} */ some, /** @type {Locator} */ all) =>
        (await some.count()) ? some : all;
      // A field's text is what it held at the time.
      let way = text ? await prefer(steady.and(field), any([text])) : await prefer(steady, any(paths));
      if (aria)
        way = any([aria]).filter({
          hasNot: endsInPart ? undefined : follow(root, /** @type {any} */ (root), aria[aria.length - 1]),
        });
      if (aria && text)
        way = await prefer(
          way.and(field),
          way.filter({ hasText: like(text[text.length - 1].slice(5), ANYTHING) }),
        );
      way = await prefer(way.and(endsInPart ? any(paths) : steady), way);
      const all = await way.all();
      found.push(...(all.length === 1 ? [await pinned(root, all[0])] : all));
    }
    return found;
  };
}

/** Runs in the page, and tells how a recorded input is to be done. @param {Element} element @param {{x: number, y: number} | null} offset */
function useOf(element, offset) {
  const [holder, key] = [/** @type {any} */ (window), Symbol.for("recorded")];
  /** @type {{element?: Element, isClick?: boolean}} */
  const { element: before, isClick } = holder[key] ?? {};
  const { x, y, width, height } = element.getBoundingClientRect();
  const box = isClick ? (before?.matches("input") ? null : before?.closest("label")?.control) : null;
  const isBox = (/** @type {Element | null | undefined} */ one) =>
    one?.matches("[type=checkbox],[type=radio]");
  holder[key] = { element, isClick: offset !== null };
  if (!offset && isBox(element)) return isClick && [before, box].includes(element) ? "already" : "tick";
  if (!offset) return element.matches("select") ? "choose" : "plain";
  // The Recorder also notes the click that a label passes on, and the one that ends the move of a slider.
  const isPassedOn =
    box &&
    isBox(box) &&
    (box.offsetWidth ? box === element && (offset.x > width || offset.y > height) : element.contains(box));
  if (isPassedOn || (before === element && !isClick && element.matches("[type=range]")))
    return ((holder[key] = {}), "already");
  if (
    element.matches("canvas,[type=range],[type=image],img[usemap],img[ismap],[role=slider],[role=slider] *")
  )
    return "point";
  if (element.closest("a[href],button,input,select,textarea,label") || Math.max(width, height) <= 48)
    return "plain";
  const isBeside =
    element.childElementCount && document.elementFromPoint(x + offset.x, y + offset.y) === element;
  return !element.textContent?.trim() || element instanceof SVGElement || isBeside ? "point" : "plain";
}

/** Keeps the point only where it matters. @param {Locator} target @param {{x: number, y: number}} position @param {Parameters<Locator["click"]>[0]} options */
export async function clickNear(target, position, options = {}) {
  const use = await target.evaluate(useOf, position);
  return use === "already" ? use : target.click(use === "point" ? { ...options, position } : options);
}

/** The Recorder has one kind of step for all fields, with the value of each. @param {Locator} field @param {string} value */
export async function change(field, value) {
  const use = await field.evaluate(useOf, null);
  if (use === "choose") return field.selectOption({ value });
  if (use === "tick") return bringTo(field, "checked", value !== "" && value !== "false");
  return use === "already" ? use : enter(field, value);
}
