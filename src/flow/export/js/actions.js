// The actions that Playwright has no single call for. Each reads its goal back, as jmcp's do.

import { expect } from "@playwright/test";
import { fits, fold, like } from "./texts.js";

/** @import {Locator} from "@playwright/test" */

/** Fills a field, which may format the text but must not cut it. @param {Locator} field @param {string} text */
export async function enter(field, text, { append = false, slowly = false } = {}) {
  const element = await field.elementHandle();
  if (append) await field.press("ControlOrMeta+End");
  else await field.fill(slowly ? "" : text);
  if (append || slowly) await field.page().keyboard.type(text);
  const letters = (/** @type {string} */ all) => fold(all).replace(/[^\p{L}\p{N}]/gu, "");
  const read = () =>
    element?.evaluate((one) => (one.isConnected && "value" in one ? String(one.value) : null));
  // No message shows the text, which may be a secret.
  const holdsIt = async () => letters((await read()?.catch(() => null)) ?? text).includes(letters(text));
  await expect.poll(holdsIt, { message: "The field holds the text" }).toBe(true);
}

/** Runs in the page. Null if the page does not state it. @param {Element} element @param {string} state */
function stateOf(element, state) {
  const STATED =
    state === "checked"
      ? "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed],[aria-selected]"
      : "summary,[aria-expanded]";
  const inside = element.querySelectorAll(STATED);
  const own = element.matches(STATED) ? element : element.closest("label")?.control;
  const control = own ?? (inside.length === 1 ? inside[0] : element.closest(STATED));
  if (!control || !element.isConnected) return null;
  if (state === "expanded")
    return control.matches("summary") ? control.closest("details")?.open : control.ariaExpanded === "true";
  if (control instanceof HTMLInputElement) return control.indeterminate ? "mixed" : control.checked;
  const said = control.ariaChecked ?? control.ariaPressed ?? control.ariaSelected;
  return said === "mixed" ? said : said === "true";
}

/** Clicks only if that is needed. @param {Locator} control @param {"checked" | "expanded"} state @param {boolean} wanted */
export async function bringTo(control, state, wanted) {
  const element = await control.elementHandle();
  const read = async () => element?.evaluate(stateOf, state).catch(() => null);
  const before = await read();
  expect(before, `The page states whether it is ${state}`).not.toBeNull();
  if (before === wanted) return "already";
  await press(control);
  if (before === "mixed" && (await read()) === !wanted) await press(control);
  await expect.poll(async () => (await read()) ?? wanted, { message: `It is ${state}` }).toBe(wanted);
}

/** A box that its label draws is pressed through that. @param {Locator} control */
async function press(control) {
  const labelOver = (/** @type {Element} */ one) => {
    const { x, y, width, height } = one.getBoundingClientRect();
    const isDrawn = width > 2 && document.elementFromPoint(x + width / 2, y + height / 2) === one;
    return isDrawn ? null : /** @type {HTMLInputElement} */ (one).labels?.[0];
  };
  await control.scrollIntoViewIfNeeded();
  await ((await control.evaluateHandle(labelOver)).asElement() ?? control).click();
}

/** Chooses in a native list, or in one that the page draws. @param {Locator} list @param {string[]} values */
export async function choose(list, values) {
  if (await list.evaluate((element) => element.matches("select"))) {
    const read = (/** @type {HTMLSelectElement} */ { options }) =>
      [...options].map(({ label, value, index }) => ({ label, value, index }));
    const indexOf = async (/** @type {string} */ wanted) => {
      const all = await list.evaluate(read);
      // Among numbers, "1" is more likely a label that is missing than the value behind "10".
      const isValue = (/** @type {(typeof all)[0]} */ { label, value }) =>
        fold(value) === fold(wanted) && /\p{L}/u.test(label + value);
      const ranks = [
        all.filter(({ label }) => label === wanted),
        all.filter(({ label }) => fits(like(wanted), label)),
        all.filter(isValue),
      ];
      const best = ranks.find((some) => some.length) ?? [];
      return best.every(({ value }) => value === best[0].value) ? best[0]?.index : undefined;
    };
    for (const value of values)
      await expect.poll(() => indexOf(value), { message: `One option is "${value}"` }).toBeDefined();
    return void (await list.selectOption(
      (await Promise.all(values.map(indexOf))).map((index) => ({ index })),
    ));
  }
  // An open list may hide its own control from a locator.
  const control = await list.elementHandle();
  const root = (await control?.ownerFrame()) ?? list.page();
  const filters = await control?.evaluate((element) => element.matches("input:read-write"));
  for (const value of values) {
    const stated = root
      .getByRole("option", { name: like(value) })
      .or(list.getByRole("radio", { name: like(value) }));
    const drawn = root.getByText(like(value)).filter({ visible: true });
    if (!(await stated.first().isVisible())) await control?.click();
    if (filters) await control?.fill(value);
    await stated.or(drawn).first().waitFor();
    await ((await stated.count()) ? stated : drawn).click();
  }
  const isOpen = await control?.evaluate((one) => one.isConnected && one.ariaExpanded === "true");
  if (isOpen && values.length > 1) await list.page().keyboard.press("Escape");
}

/** Gives files to a file input, or to what opens one. @param {Locator} target @param {string[]} paths */
export async function upload(target, paths) {
  if (await target.evaluate((element) => element.matches("input"))) return target.setInputFiles(paths);
  const [chooser] = await Promise.all([target.page().waitForEvent("filechooser"), target.click()]);
  await chooser.setFiles(paths);
}
