// The functions that an exported test gets, each only if it is used. An empty line ends one.

import { createHmac } from "node:crypto";

/** @import {Locator, Page, Request} from "@playwright/test" */

/** A whole text, in any case and spacing. @param {(string | RegExp)[]} parts */
export function like(...parts) {
  return new RegExp(`^\\W*${source(parts)}\\W*$`, "i");
}

/** The same, with or without a count after it. @param {(string | RegExp)[]} parts */
export function counted(...parts) {
  return like(...parts, /(\s\(?\d+)?/);
}

/** A part of a text. @param {(string | RegExp)[]} parts */
export function containing(...parts) {
  return new RegExp(source(parts), "i");
}

/** @param {(string | RegExp)[]} parts */
function source(parts) {
  const escaped = (/** @type {string} */ text) =>
    text
      .replace(/[.*+?^${}()|[\]\\/]/g, "\\$&")
      .replace(/\s+/g, "\\s*")
      .replace(/['"`‘’“”>]/g, ".");
  return parts.map((part) => (typeof part === "string" ? escaped(part) : part.source)).join("");
}

/** Clicks only if that is needed to open or close it. @param {Locator} control @param {boolean} wanted */
export async function setExpanded(control, wanted) {
  const isOpen = (/** @type {Element} */ one) =>
    one.closest("summary")?.closest("details")?.open ??
    one.closest("[aria-expanded]")?.ariaExpanded === "true";
  if ((await control.evaluate(isOpen)) !== wanted) await control.click();
}

/** The path of a URL, with a fragment that is a route. @param {string} address */
export function routeOf(address) {
  const { pathname, hash } = new URL(address);
  return decodeURIComponent(pathname + (/^#[/!]/.test(hash) ? hash.split("?")[0] : ""));
}

/** @param {string} name */
export function required(name) {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

/** The current one-time code of a key in base32 or an otpauth:// URI. @param {string} secret */
export function totp(secret) {
  const given = new URLSearchParams(secret.startsWith("otpauth:") ? new URL(secret).search : { secret });
  const digits = Number(given.get("digits") ?? 6);
  const letters = (given.get("secret") ?? "").toUpperCase().match(/[A-Z2-7]/g) ?? [];
  const bits = letters.map((letter) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0"),
  );
  const key = Buffer.from((bits.join("").match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const period = Buffer.alloc(8);
  period.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 1000 / Number(given.get("period") ?? 30))));
  const hash = createHmac(given.get("algorithm") ?? "sha1", key)
    .update(period)
    .digest();
  const code = hash.readUInt32BE(hash[hash.length - 1] & 15) & 0x7fffffff;
  return String(code % 10 ** digits).padStart(digits, "0");
}

/** An element that has no role, by its text, label, placeholder or tooltip. @param {Pick<Locator, "getByText" | "getByLabel" | "getByPlaceholder" | "getByTitle">} root @param {RegExp} name */
export function called(root, name) {
  const named = root.getByText(name).or(root.getByLabel(name));
  return named.or(root.getByPlaceholder(name)).or(root.getByTitle(name)).filter({ visible: true });
}

/** The target in the smallest part of the page that also has each of these texts. @param {Pick<Locator, "locator" | "getByText" | "getByLabel">} root @param {Locator} target @param {RegExp[]} texts */
export function beside(root, target, ...texts) {
  let part = root.locator("*").filter({ has: target });
  for (const text of texts) part = part.filter({ has: root.getByText(text).or(root.getByLabel(text)) });
  return part.last().locator(target);
}

/** Chooses in a native list, or in one that the page draws. @param {Locator} list @param {string[]} values */
export async function choose(list, values) {
  if (await list.evaluate((element) => element.matches("select"))) return list.selectOption(values);
  // An open list may hide its own control from a locator.
  const [control, page] = [await list.elementHandle(), list.page()];
  const filters = await control?.evaluate((element) => element.matches("input:read-write"));
  for (const value of values) {
    const named = page.getByRole("option", { name: like(value) }).or(page.getByText(like(value)));
    const option = named.filter({ visible: true }).last();
    if (value === values[0] || !(await option.isVisible())) await list.click();
    if (filters) await control?.fill(value);
    await option.click();
  }
  if ((await control?.getAttribute("aria-expanded")) === "true") await page.keyboard.press("Escape");
}

/** Gives files to a file input, or to what opens one. @param {Locator} target @param {string[]} paths */
export async function upload(target, paths) {
  if (await target.evaluate((element) => element.matches("input"))) return target.setInputFiles(paths);
  const [chooser] = await Promise.all([target.page().waitForEvent("filechooser"), target.click()]);
  await chooser.setFiles(paths);
}

/** Answers the next dialogs, and gives their messages as they come. @param {Page} page @param {{accept: boolean, text?: string}[]} answers */
export function answer(page, answers) {
  /** @type {string[]} */
  const messages = [];
  page.on("dialog", function give(dialog) {
    const { accept, text } = answers[messages.push(dialog.message()) - 1];
    if (messages.length === answers.length) page.off("dialog", give);
    return accept ? dialog.accept(text) : dialog.dismiss();
  });
  return messages;
}

/** Whether each request like "POST /path" has succeeded. @param {Request[]} requests @param {RegExp} pattern */
export function succeeded(requests, pattern) {
  const matching = requests.filter((request) =>
    pattern.test(`${request.method()} ${routeOf(request.url())}`),
  );
  return Promise.all(matching.map(async (request) => ((await request.response())?.status() ?? 599) < 400));
}
