// Judges what a step has sent, as `browser/outcome/expectation.rs` does.

import { fits, routeOf } from "./texts.js";

/** @import {Page, Request} from "@playwright/test" */
/** @import {Step} from "./steps.js" */

/** @typedef {{request: Request, line: string, isWrite: boolean, isOwn: boolean, status?: number, failed?: boolean, ended?: boolean}} Sent */

/** Keeps the page's requests from now on. @param {Page} page */
export function watchRequests(page) {
  /** @type {Sent[]} */
  const sent = [];
  const siteOf = (/** @type {string} */ url) => new URL(url).hostname.split(".").slice(-2).join(".");
  const note = (/** @type {Request | null} */ request, /** @type {Partial<Sent>} */ news) =>
    Object.assign(sent.find((one) => one.request === request) ?? {}, news);
  page.on("request", (request) => {
    const isData = /fetch|xhr/.test(request.resourceType()) && siteOf(request.url()) === siteOf(page.url());
    const isWrite = !/GET|HEAD|OPTIONS/.test(request.method());
    const line = `${request.method()} ${routeOf(request.url())}`;
    sent.push({ request, line, isWrite, isOwn: isData || request.isNavigationRequest() });
  });
  page.on("response", (response) => {
    const news = { status: response.status(), failed: response.status() >= 400 };
    // A body that the page never reads is never finished.
    const isWhole = response.request().resourceType() === "fetch" && "content-length" in response.headers();
    note(response.request(), isWhole ? { ...news, ended: true } : news);
    if (news.failed && !response.request().isNavigationRequest())
      note(response.request().redirectedFrom(), news);
  });
  page.on("requestfinished", (request) => note(request, { ended: true }));
  page.on("requestfailed", (request) => {
    const isCancelled = /abort|cancel/i.test(request.failure()?.errorText ?? "");
    note(request, isCancelled ? { ended: true } : { ended: true, failed: true });
  });
  return sent;
}

/**
 * `failed` cannot be mended by waiting, and `open` may. `unsent` is excused if the page's texts are right.
 * @param {Sent[]} sent @param {Step} step @returns {{failed?: string, open?: string, unsent?: boolean}}
 */
export function judgeRequests(
  sent,
  { sends = [], requests = [], appears = [], commits, last, imported, laterWrite },
) {
  // A page may say "saved" whatever the answer was, so a later write must prove it.
  const isProvedAfter = (/** @type {number} */ at) =>
    laterWrite || sent.slice(at + 1).some((one) => one.isOwn && one.isWrite && one.status && !one.failed);
  const isHandled = (/** @type {Sent} */ one) =>
    /^4(?!0[1238]|29)/.test(String(one.status)) &&
    (one.isWrite
      ? appears.length && isProvedAfter(sent.indexOf(one))
      : (appears.length || !commits) && isProvedAfter(-1));
  const failure = (/** @type {Sent} */ one) => ({
    failed: `${one.line} failed: ${one.status ?? "no answer"}`,
  });
  /** @type {{open?: string, unsent?: boolean}} */
  const found = {};
  for (const wanted of [...sends, ...requests]) {
    const same = sent.filter((one) => fits(wanted, one.line));
    const isRetried = (/** @type {Sent} */ one, /** @type {number} */ at) =>
      same.slice(at + 1).some((later) => !one.isWrite || later.request.url() === one.request.url());
    for (const one of same.filter((one, at) => !isRetried(one, at))) {
      if (one.failed && !isHandled(one)) return failure(one);
      if (!one.status && !one.ended) found.open = `${one.line} got no answer`;
    }
    if (same.length || !sends.includes(wanted)) continue;
    if (appears.length && isProvedAfter(-1)) found.unsent = true;
    else found.open = `${wanted.shown} was not sent`;
  }
  // With nothing else to go by, any write that fails is a refusal.
  const isBlind = commits && (last || imported) && !appears.length && !sends.length;
  const write = isBlind ? sent.findLast((one) => one.isOwn && one.isWrite) : undefined;
  if (write && !write.status && !write.ended) found.open = `${write.line} got no answer`;
  return write?.failed ? failure(write) : found;
}
