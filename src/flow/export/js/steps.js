// Plays the steps of a test: finds the target, acts, and checks the outcome.

import { expect, test } from "@playwright/test";
import { expectOutcome, patienceMs } from "./outcome.js";
import { readPage } from "./reading.js";
import { watchRequests } from "./requests.js";
import { proves } from "./texts.js";

/** @import {BrowserContext, Dialog, Locator, Page} from "@playwright/test" */
/** @import {Sent} from "./requests.js" */
/** @import {Phrase} from "./texts.js" */

/**
 * @typedef {(page: Page) => Promise<Locator[]>} Finder Gives what fits now.
 * @typedef {object} Step
 * @property {Finder} [target]
 * @property {Finder} [to]
 * @property {(target: Locator, to: Locator) => unknown} [act] Gives "already" if nothing had to be done.
 * @property {boolean} [optional]
 * @property {{message?: Phrase, accept: boolean, text?: string}[]} [dialogs]
 * @property {Phrase} [page]
 * @property {number} [status]
 * @property {Phrase[]} [sends]
 * @property {Phrase[]} [requests]
 * @property {Phrase[]} [appears]
 * @property {Phrase[]} [shows]
 * @property {Phrase[]} [gone]
 * @property {boolean} [nothingElse]
 * @property {boolean} [changes]
 * @property {boolean} [opensTab]
 * @property {boolean} [closesTab]
 * @property {boolean} [download]
 * @property {boolean} [commits] It presses something.
 * @property {boolean} [settles] It waits for what is still loading.
 * @property {boolean} [navigates]
 * @property {boolean} [last]
 * @property {boolean} [laterWrite]
 * @property {boolean} [imported]
 * @property {Phrase[]} [known] The texts that any step may bring up.
 * @property {Phrase[]} [dismissals] The names of the targets of optional steps.
 */

/** Answers the expected dialogs. Any other is dismissed, and is a difference. @param {Step} step */
function answering({ dialogs = [], navigates }) {
  const waiting = [...dialogs];
  /** @type {{left: number, odd?: string}} */
  const state = { left: navigates ? 0 : waiting.length };
  const answer = (/** @type {Dialog} */ dialog) => {
    const next = waiting.shift();
    const isExpected = next && (!next.message || proves(next.message, dialog.message()));
    state.left = Math.min(state.left, waiting.length);
    if (!isExpected) state.odd = `a dialog says "${dialog.message()}"`;
    return (isExpected && next.accept ? dialog.accept(next.text) : dialog.dismiss()).catch(() => {});
  };
  return { state, answer };
}

/** Runs in the page. @param {Element} element */
function isCovered(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const root = /** @type {Document} */ (element.getRootNode());
  const hit = root.elementFromPoint(x + width / 2, y + height / 2);
  const isShutOut = document.querySelector("dialog:modal") && !element.closest("dialog:modal");
  return Boolean(isShutOut || (hit && !element.contains(hit) && !hit.contains(element)));
}

/**
 * Gives the function that plays one step. That gives the tab which the step opens.
 * @param {BrowserContext} context @param {Pick<Step, "known" | "dismissals" | "imported">} flow
 */
export function player(context, flow = {}) {
  if (!test.info().project.use.actionTimeout) context.setDefaultTimeout(6 * patienceMs());
  const known = [...(flow.known ?? []), ...(flow.dismissals ?? [])];
  /** @type {Map<Page, Sent[]>} */
  const sentBy = new Map();
  /** The optional steps whose targets may yet come, and be in the way. @type {Map<Step, Page>} */
  const passedOver = new Map();
  const clearWay = async (/** @type {Page} */ page) => {
    for (const [step, tab] of passedOver)
      if (tab === page && (await step.target?.(page))?.length && passedOver.delete(step))
        await perform(page, step, new Map());
  };
  /** @param {Page} page @param {Finder} finder @param {boolean} mayClear */
  const find = async (page, finder, mayClear) => {
    const began = Date.now();
    for (let lastBusy = began; ; await page.waitForTimeout(50)) {
      const found = await finder(page).catch(() => []);
      if (found.length === 1) return found[0];
      if (mayClear) await clearWay(page);
      if (sentBy.get(page)?.some((one) => one.isOwn && !one.ended)) lastBusy = Date.now();
      if (Date.now() - lastBusy > patienceMs() || Date.now() - began > 6 * patienceMs())
        expect(found.length, "The number of elements that fit its target").toBe(1);
    }
  };
  /** @param {Page} page @param {Step} step @param {Map<Step, Page>} waiting */
  const perform = async (page, step, waiting) => {
    const target = step.target ? await find(page, step.target, waiting.size > 0) : page.locator(":focus");
    const to = step.to ? await find(page, step.to, waiting.size > 0) : target;
    const unblock = async () => {
      if (await target.evaluateAll((all) => all.length))
        if (await target.evaluate(isCovered)) await clearWay(page);
    };
    const isAtRisk = step.target && waiting.size > 0;
    if (isAtRisk) await unblock();
    const all = sentBy.get(page) ?? [];
    let view = await readPage(page);
    for (; !view && !page.isClosed(); view = await readPage(page)) await page.waitForLoadState();
    const [url, first, { state, answer }] = [page.url(), all.length, answering(step)];
    const popup = step.opensTab ? page.waitForEvent("popup") : undefined;
    const download = step.download ? page.waitForEvent("download") : undefined;
    for (const event of [popup, download]) event?.catch(() => {});
    page.on("dialog", answer);
    // Playwright calls this before each try, so it also sees a banner that comes at the last moment.
    const always = page.locator(":root");
    if (isAtRisk) await page.addLocatorHandler(always, unblock, { noWaitAfter: true });
    const result = await Promise.resolve(step.act?.(target, to)).catch((error) => {
      const isMeant =
        (page.isClosed() && (step.closesTab || step.imported)) ||
        (download && /Download is starting/.test(error.message));
      if (!isMeant) throw error;
    });
    if (isAtRisk && !page.isClosed()) await page.removeLocatorHandler(always);
    const sent = () => all.filter((one, at) => at >= first || (step.settles && !one.ended));
    // A variable may be empty in this run.
    const appears = step.appears?.filter((text) => text.shown);
    if (result !== "already" && view)
      await expectOutcome(page, { ...flow, ...step, known, appears }, { url, view, sent, dialogs: state });
    page.off("dialog", answer);
    if (download) expect(await (await download).failure(), "The failure of its download").toBeNull();
    return popup;
  };
  return (/** @type {string} */ title, /** @type {Page} */ page, /** @type {Step} */ step) =>
    test.step(title, async () => {
      test.setTimeout(test.info().timeout && test.info().timeout + 6 * patienceMs());
      if (!sentBy.has(page)) sentBy.set(page, watchRequests(page));
      if (step.optional && !(await step.target?.(page))?.length) return void passedOver.set(step, page);
      return perform(page, step, passedOver);
    });
}
