// Reads a page as lines, and tells which of them are new, as `content/tree/new_texts.rs` does.

import { fold } from "./texts.js";

/** @import {Page} from "@playwright/test" */

/**
 * @typedef {object} Line
 * @property {string} text
 * @property {"alert" | "notice" | "toast" | "text" | "value" | "name"} kind
 * @property {string} id Differs once it has been written again.
 * @property {string} row The letters of the record that it stands in.
 * @property {boolean} inDialog
 * @property {boolean} [joined] It is made of several other lines.
 * @typedef {{lines: Line[], changes: string, invalid: number}} View
 */

/** Runs in the page. @returns {View} */
function readDocument() {
  const [holder, key] = [/** @type {any} */ (window), Symbol.for("flow")];
  if (!holder[key]) {
    const own = (holder[key] = { ids: new WeakMap(), changes: Math.random(), invalid: 0 });
    const all = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver(() => own.changes++).observe(document, all);
    for (const type of ["input", "focusin", "scroll"]) addEventListener(type, () => own.changes++, true);
    addEventListener("invalid", () => own.invalid++, true);
  }
  const { ids, changes, invalid } = holder[key];
  const NAMED =
    "a[href],button,summary,label,legend,h1,h2,h3,h4,h5,h6,[role=heading],[role=button],[role=link],[role=tab],[role=option],[role^=menuitem]";
  const POPUP = "dialog,[role=dialog],[role=menu],[role=listbox],[role=tooltip]";
  /** @type {Line[]} */
  const lines = [];
  /** @type {Text[]} */
  let run = [];
  /** @param {string | null} text @param {Node} node @param {Omit<Line, "text" | "id">} place */
  const add = (text, node, place) => {
    if (!ids.has(node)) ids.set(node, String(Math.random()));
    if (text?.trim()) lines.push({ ...place, text: text.replace(/\s+/g, " ").trim(), id: ids.get(node) });
  };
  const endLine = (/** @type {Omit<Line, "text" | "id">} */ place) => {
    const first = run.find((node) => node.data.trim());
    if (first) add(run.map((node) => node.data).join(""), first, place);
    run = [];
  };
  const isRecord = (/** @type {Element} */ one) =>
    one.matches("tr,[role=row],li:not(:only-child),[role=listitem]:not(:only-child)") ||
    ([one.previousElementSibling, one.nextElementSibling].some(
      (other) => one.className && other?.className === one.className && other.children.length > 1,
    ) &&
      !one.querySelector("input,textarea,select"));
  /** Gives its text. @param {Element} element @param {Omit<Line, "text" | "id">} outer @returns {string} */
  const visit = (element, outer) => {
    const style = getComputedStyle(element);
    const isIcon = element.matches("svg,[aria-hidden=true]:not(:has(*))") && !element.querySelector("text");
    if (isIcon || !(element.checkVisibility() || style.display === "contents")) return "";
    if (element.matches("br")) return (run.push(new Text(" ")), " ");
    const place = { ...outer };
    const floats = () =>
      style.position === "fixed" &&
      (element.clientHeight < innerHeight / 3 || style.pointerEvents === "none") &&
      !element.closest(POPUP) &&
      !element.querySelector(`${POPUP},input`);
    const isLive = element.matches("[aria-live=polite],[aria-live=assertive]") && element.clientHeight > 2;
    if (element.matches("[role=alert]")) place.kind = "alert";
    else if (element.matches("[role=status],output") && outer.kind !== "alert") place.kind = "notice";
    else if (element.matches(NAMED) && (outer.kind !== "alert" || element.matches("a,button")))
      place.kind = "name";
    else if (outer.kind === "text" && isLive) place.kind = "notice";
    else if (outer.kind === "text" && floats()) place.kind = "toast";
    if (isRecord(element)) place.row = `:${element.textContent?.replace(/\P{L}/gu, "").slice(0, 300)}`;
    place.inDialog ||= element.matches("dialog:modal,[aria-modal=true]");
    const isField = element.matches("input,textarea,select");
    const isApart = isField || place.kind !== outer.kind || !/^(inline|contents|ruby)/.test(style.display);
    if (isApart) endLine(outer);
    const [first, isShown] = [lines.length, style.visibility === "visible"];
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    let text = "";
    for (const child of isField
      ? []
      : assigned.length
        ? assigned
        : (element.shadowRoot ?? element).childNodes) {
      if (child instanceof Element) text += visit(child, place);
      if (child instanceof Text && isShown) text += run[run.push(child) - 1].data;
    }
    if (isApart) endLine(place);
    text = text.replace(/\s+/g, " ");
    if (isApart && lines.length > first + 1 && text.length < 600 && text.trim() !== lines.at(-1)?.text)
      add(text, element, { ...place, joined: true });
    if (!isShown) return text;
    const { type, value } = /** @type {HTMLInputElement} */ (element);
    if (isField && !/password|checkbox|radio|select/.test(type))
      add(value, element, { ...place, kind: /submit|button|reset/.test(type) ? "name" : "value" });
    const pictures = element.matches(NAMED)
      ? [...element.querySelectorAll("img")].map((one) => one.alt).join(" ")
      : "";
    const names = ["aria-label", "alt", "title", "placeholder"].map((name) => element.getAttribute(name));
    for (const name of new Set([
      ...names,
      ...(pictures ? [`${pictures} ${text}`, `${text} ${pictures}`] : []),
    ]))
      if (name) add(name, element, { ...place, kind: "name" });
    return isApart ? ` ${text} ` : text;
  };
  if (document.body) visit(document.body, { kind: "text", row: "", inDialog: false });
  return { lines, changes: String(changes), invalid };
}

/** With its frames. Null while it is being left. @param {Page} page @returns {Promise<View | null>} */
export async function readPage(page) {
  const all = await Promise.all(
    page.frames().map((frame) => (frame.url() ? frame.evaluate(readDocument).catch(() => null) : null)),
  );
  const views = all.filter((view) => view !== null);
  const invalid = views.reduce((sum, view) => sum + view.invalid, 0);
  return (
    all[0] && {
      lines: views.flatMap((view) => view.lines),
      changes: views.map((view) => view.changes).join(),
      invalid,
    }
  );
}

/** Those of which there is one more, and the notices that were written again. @param {Line[]} before @param {Line[]} now */
export function newLines(before, now) {
  const keysOf = (/** @type {Line} */ { text, kind, row }) =>
    ["", row].map((place) => `${kind === "value"}\n${fold(text)}\n${place}`);
  const gain = new Map();
  for (const [lines, sign] of /** @type {const} */ ([
    [before, -1],
    [now, 1],
  ]))
    for (const key of lines.flatMap((line) => [...new Set(keysOf(line))]))
      gain.set(key, (gain.get(key) ?? 0) + sign);
  const old = new Set(before.map((line) => line.id + line.text));
  return now
    .filter((line) => !old.has(line.id + line.text))
    .map((line) => ({ ...line, repeated: !keysOf(line).some((key) => gain.get(key) > 0) }))
    .filter((line) => !line.repeated || /alert|notice|toast/.test(line.kind));
}
