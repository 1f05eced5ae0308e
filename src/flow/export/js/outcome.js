// Waits for a step's outcome, as `browser/outcome/expectation.rs` does.

import { expect } from "@playwright/test";
import { newLines, readPage } from "./reading.js";
import { judgeRequests } from "./requests.js";
import { fits, fold, proves, routeOf } from "./texts.js";

/** @import {Page} from "@playwright/test" */
/** @import {Line, View} from "./reading.js" */
/** @import {Sent} from "./requests.js" */
/** @import {Step} from "./steps.js" */

/** @typedef {{url: string, view: View, sent: () => Sent[], dialogs: {left: number, odd?: string}}} Start */

/** Such a text tells of work under way, and of no outcome. */
const LOADING =
  /^(loading|saving|sending|submitting|processing|please wait|загрузка|подождите|正在(加载|保存|提交|处理)|(加载|保存|提交|处理)中|请稍[候等])(.{0,25}(…|\.\.\.))?$/i;

/**
 * The first line that speaks against the outcome, even if all that was expected has come.
 * @param {(Line & {repeated: boolean, gone?: boolean})[]} lines @param {Step} step @param {boolean} isNewDialog
 */
function unexpectedLine(
  lines,
  { known = [], sends = [], appears = [], nothingElse, last, page },
  isNewDialog,
) {
  const writes = sends.length > 0;
  const knownLines = lines.filter((line) => known.some((wanted) => fits(wanted, line.text)));
  const isOddDialog = isNewDialog && (writes || last) && !knownLines.some((line) => line.inDialog);
  const counts = (/** @type {(typeof lines)[0]} */ { kind, text, row, inDialog, repeated, gone }) => {
    if (repeated && !(writes && !appears.length)) return false;
    if (LOADING.test(text)) return false;
    if (kind === "alert") return true;
    if (inDialog && isOddDialog) return true;
    if (kind === "notice" || kind === "toast") return writes && !(gone && appears.length);
    return nothingElse && !gone && kind !== "name" && !row;
  };
  const isPartOfKnown = (/** @type {Line} */ line) =>
    knownLines.some(
      (whole) => whole === line || (whole.joined && fold(whole.text).includes(fold(line.text))),
    );
  const odd = lines.filter(
    (line) => !line.joined && /\p{L}/u.test(line.text) && counts(line) && !isPartOfKnown(line),
  );
  const notice = odd.find((line) => line.kind === "alert") ?? odd.find((line) => line.kind === "notice");
  // On the page that it was to reach, many lines are content that is drawn late, and no message.
  const isContent = page && appears.length && !isOddDialog && odd.length > 3;
  return notice ?? (isContent ? undefined : odd[0]);
}

/** @param {Line[]} lines */
function quoting(lines) {
  const texts = new Set(
    lines.filter((line) => !line.joined && /\p{L}/u.test(line.text)).map(({ text }) => `"${text}"`),
  );
  return texts.size ? `The page says ${[...texts].slice(0, 8).join(", ")}` : "The page says nothing new";
}

/** What has yet to come or go. @param {Line[]} lines The new ones. @param {View} view @param {Step} step @param {Start} start */
function missingText(lines, view, { appears = [], shows = [], gone = [], changes }, start) {
  const absent = appears.find((wanted) => !lines.some((line) => proves(wanted, line.text)));
  const left = gone.find((wanted) =>
    view.lines.some((line) => line.kind !== "value" && fits(wanted, line.text)),
  );
  if (absent) return `"${absent.shown}" did not appear`;
  const unshown = shows.find(
    (wanted) => !view.lines.some((line) => line.kind !== "value" && proves(wanted, line.text)),
  );
  if (unshown) return `"${unshown.shown}" is not shown`;
  if (left) return `"${left.shown}" is still there`;
  return changes && view.changes === start.view.changes && !start.sent().length
    ? "nothing changed"
    : undefined;
}

/** @param {Page} page @param {Step} step @param {Start} start @returns {Promise<string | undefined>} */
async function awaitDifference(page, step, start) {
  const { sends = [], appears = [], dismissals = [] } = step;
  const patience = patienceMs();
  /** Notices are kept, since they may go before the rest has come. @type {Map<string, Line & {repeated: boolean}>} */
  const notices = new Map();
  const began = Date.now();
  let [lastBusy, lastFine] = [began, began];
  for (; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    const view = await readPage(page);
    const [sent, now] = [start.sent(), Date.now()];
    if (start.dialogs.odd) return start.dialogs.odd;
    if (page.isClosed()) return step.closesTab || step.imported ? undefined : "its tab was closed";
    const requests = judgeRequests(sent, step);
    const isPage = (/** @type {Sent} */ { request }) =>
      request.isNavigationRequest() && request.frame() === page.mainFrame();
    const status = sent.findLast(isPage)?.status ?? 0;
    if (requests.failed) return requests.failed;
    if (status >= 400 && status !== step.status) return `the page has the status ${status}`;
    const isRefused = view && view.invalid > start.view.invalid && !sent.some((one) => one.isOwn);
    if (isRefused && (sends.length || (step.commits && step.last))) return "the browser refused the form";
    if (sent.some((one) => !one.ended && !/eventsource|media|image|ping/.test(one.request.resourceType())))
      lastBusy = now;
    const isLate = now - lastBusy > patience || now - began > 6 * patience;
    if (!view && isLate) return "the page cannot be read";
    if (!view) continue;
    // A new page's bars float too.
    const isBar = (/** @type {Line} */ line) => line.kind === "toast" && sent.some(isPage);
    const shown = view.lines.map((line) =>
      isBar(line) ? /** @type {Line} */ ({ ...line, kind: "text" }) : line,
    );
    const fresh = newLines(start.view.lines, shown);
    for (const line of fresh) if (/alert|notice|toast/.test(line.kind)) notices.set(line.text, line);
    const past = [...notices.values()].filter((old) => !fresh.some((line) => line.text === old.text));
    const lines = [...fresh, ...past.map((line) => ({ ...line, gone: true }))];
    const isNewDialog =
      view.lines.some((line) => line.inDialog) && !start.view.lines.some((line) => line.inDialog);
    const isDismissal = (/** @type {Line} */ line) =>
      line.inDialog && dismissals.some((name) => fits(name, line.text));
    const isHidden = isNewDialog && !sends.length && !step.last && lines.some(isDismissal);
    // A form that is refused comes back under its own address, which a gap may match.
    const hasStayed = sends.length && page.url() === start.url;
    // A recording names the page that a step has led its frame to.
    const urls = step.imported
      ? page
          .frames()
          .map((frame) => frame.url())
          .filter(Boolean)
      : [page.url()];
    const isThere =
      !step.page || (!hasStayed && urls.some((url) => step.page && fits(step.page, routeOf(url))));
    const missing =
      (start.dialogs.left ? "no dialog opened" : requests.open) ??
      (isThere ? undefined : `the page is ${routeOf(page.url())}, not ${step.page?.shown}`) ??
      (step.closesTab ? "its tab is still open" : undefined) ??
      (isHidden ? undefined : missingText(lines, view, step, start));
    // A page that is only opened may say what it likes.
    const odd =
      step.imported || (step.page && !sends.length) ? undefined : unexpectedLine(lines, step, isNewDialog);
    if (!odd || (missing && odd.kind !== "alert")) lastFine = now;
    if (odd && (now - lastFine > 700 || (isLate && !missing)))
      return quoting([odd, ...lines.filter((line) => line.kind === odd.kind)]);
    if (missing && isLate) return `${missing}. ${quoting(lines.filter((line) => line.kind !== "name"))}`;
    // A refusal needs a moment to be drawn, and a page a moment to get ready for the next step.
    const isUnseenWrite = step.last && step.commits && !sends.length && !step.page;
    const quiet = isUnseenWrite ? 1000 : step.commits || step.page || step.settles ? 300 : 0;
    const isSettled =
      now - lastBusy > quiet ||
      now - began > (step.settles ? 2 * patience : appears.length ? 2000 : patience);
    if (!missing && !odd && (isLate || (isSettled && !requests.unsent))) return undefined;
  }
}

/** How long an idle page is given, in milliseconds. */
export function patienceMs() {
  return Number(process.env.JMCP_PATIENCE_MS ?? 5000);
}

/** @param {Page} page @param {Step} step @param {Start} start */
export async function expectOutcome(page, step, start) {
  const difference = await awaitDifference(page, step, start);
  expect(difference, difference ?? "The outcome is the recorded one").toBeUndefined();
}
