// Finds the element that a flow describes, as `content/tree/description.rs` does.

import { ANYTHING, fits, fold, like } from "./texts.js";

/** @import {Frame, Locator, Page} from "@playwright/test" */
/** @import {Phrase} from "./texts.js" */

/**
 * @typedef {{role?: string, name?: Phrase, guessed?: boolean, text?: Phrase[], label?: Phrase, row?: Phrase[],
 *   section?: Phrase, frame?: Phrase, selector?: string, nth?: number, of?: number}} Description
 */

/** A new design often gives a control another role of its family. */
const FAMILIES = [
  ["button", "link", "clickable", "menuitem", "tab"],
  ["textbox", "searchbox", "combobox", "spinbutton"],
  ["checkbox", "switch", "menuitemcheckbox"],
];

/** What has these roles for jmcp, and none for Playwright. @type {Record<string, string>} */
const WITHOUT_ROLE = {
  button: "summary",
  link: "a:not([href])",
  clickable: "[onclick],[tabindex],img,svg,i",
  textbox: "[contenteditable]:not([contenteditable=false])",
  date: "input[type=date]",
  datetime: "input[type=datetime-local],input[type=month],input[type=week]",
  clock: "input[type=time]",
  color: "input[type=color]",
  canvas: "canvas",
  video: "video",
  audio: "audio",
};

/** The ways to an element of that role and name, the surest first. @param {Frame} root @param {Description} wanted */
function waysTo(root, { role, name, guessed, text = [], selector }) {
  if (!role && !name && !text.length) return [root.locator(`css=${selector}`)];
  const words = name ?? text[0];
  const byRole = (/** @type {string[]} */ roles, /** @type {RegExp | undefined} */ name) =>
    roles
      .map((one) => root.getByRole(/** @type {"button"} */ (one), { name }))
      .reduce((all, one) => all.or(one));
  const family = FAMILIES.find((roles) => roles.includes(role ?? "")) ?? (role ? [role] : FAMILIES.flat());
  const plain = root.locator(WITHOUT_ROLE[role ?? ""] ?? ":not(*)");
  const isText = !role || role === "text" || role === "clickable";
  const byText = isText && words ? [root.getByText(words)] : [];
  if (!name || guessed) {
    const nameless = text.length ? undefined : /^[^\p{L}\p{N}]*$/u;
    return [byRole(role ? [role] : family, nameless).or(plain), ...byText, byRole(family, nameless)];
  }
  const called = root.getByLabel(name).or(root.getByPlaceholder(name)).or(root.getByTitle(name));
  // These often gain a count, as "Issues 3".
  const counted = new RegExp(name.source.replace(/\$$/, "\\(?\\d+\\)?$"), name.flags);
  return [
    byRole(role ? [role] : family, name),
    byRole(family, name),
    ...(role === "button" || role === "link" ? [plain.filter({ hasText: name })] : []),
    !role || role === "clickable" ? called : called.and(byRole(family, undefined).or(plain)),
    ...byText,
    ...(role === "link" || role === "tab" ? [byRole([role], counted)] : []),
  ];
}

/** Runs in the page, and gives the words in and around each element. @param {Element[]} all */
function cluesOf(all) {
  const said = (/** @type {Node | null | undefined} */ node) =>
    (node instanceof HTMLElement ? node.innerText : node?.textContent) ?? "";
  const lineage = (/** @type {Element | null | undefined} */ one) => {
    const found = [];
    for (; one; one = one.parentElement ?? /** @type {ShadowRoot} */ (one.getRootNode()).host)
      found.push(one);
    return found;
  };
  /** The texts that are shown, and are no control's own. @param {Node} root */
  const textsIn = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) found.push(/** @type {Text} */ (walker.currentNode));
    return found.filter(
      ({ data, parentElement: parent }) =>
        /[\p{L}\p{N}]/u.test(data) && parent?.checkVisibility() && !parent.closest("button,select,textarea"),
    );
  };
  const forms = (/** @type {Text | undefined} */ text) => (text ? [text.data, said(text.parentElement)] : []);
  const shape = (/** @type {Element} */ one) =>
    [one.className, ...[one, ...one.children].map((part) => part.tagName)].join();
  const everyText = all.length
    ? textsIn(all[0].getRootNode()).filter((text) => /\p{L}/u.test(text.data))
    : [];
  return all.map((element) => {
    const around = lineage(element).slice(1);
    const isBefore = (/** @type {Node} */ node) =>
      element.compareDocumentPosition(node) === Node.DOCUMENT_POSITION_PRECEDING;
    const others = (/** @type {Element} */ one) => textsIn(one).filter((text) => !element.contains(text));
    const worded = around.filter((one) => !one.matches("html,body,main,td,th,[role$=cell]"));
    const isRow = (/** @type {Element} */ one) =>
      one.matches("tr,li,article,table,[role=row],[role=listitem]") ||
      [...(one.parentElement?.children ?? [])].some((other) => other !== one && shape(other) === shape(one));
    const row =
      worded.find((one) => isRow(one) && others(one).length) ??
      worded.findLast(
        (one) => said(one).length < 300 && !all.some((other) => other !== element && one.contains(other)),
      );
    const label = forms(everyText.findLast(isBefore));
    const cell = element.closest("td");
    const heading = [...document.querySelectorAll("h1,h2,h3,h4,h5,h6,[role=heading]")].findLast(
      (one) => isBefore(one) && one.checkVisibility(),
    );
    /** @type {Record<string, string>} */
    const landmarks = {
      NAV: "navigation",
      HEADER: "banner",
      FOOTER: "contentinfo",
      ASIDE: "complementary",
      UL: "list",
      FIELDSET: "group",
    };
    const namesOf = (/** @type {Element} */ one) => [
      one.ariaLabel ?? "",
      said(document.getElementById(one.getAttribute("aria-labelledby") ?? "")),
      said(one.querySelector(":scope>legend,:scope>caption")),
      one.getAttribute("role") ??
        landmarks[one.tagName] ??
        (one.matches("main,dialog,table,form,article") ? one.localName : ""),
    ];
    return {
      text: [said(element), ...textsIn(element).flatMap(forms)],
      row: row ? others(row).flatMap(forms) : [],
      label,
      section: [...around.flatMap(namesOf), said(heading)],
      beside: [
        ...label,
        ...forms(everyText.find((text) => !isBefore(text))),
        said(cell?.closest("table")?.rows[0]?.cells[cell.cellIndex]),
      ],
      markup: [element, ...element.querySelectorAll("*")]
        .flatMap((one) => [...one.attributes].map(({ value }) => value))
        .join(" "),
      inDialog: element.closest("dialog:modal,[aria-modal=true]") !== null,
      holdsAnother: all.some((other) => other !== element && element.contains(other)),
    };
  });
}

/** Those of `way` that are where the description says, by their indexes. @param {Locator} way @param {Description} wanted */
async function inPlace(way, { name, guessed, text = [], row = [], label, section }) {
  const has = (/** @type {string[]} */ texts, /** @type {Phrase | undefined} */ wanted) =>
    !wanted || texts.some((one) => fits(wanted, one));
  const isInMarkup = (/** @type {string} */ markup) =>
    fits(
      like(ANYTHING, `<${name?.shown.trim().replaceAll(" ", "<")}<`, ANYTHING),
      `<${fold(markup).replace(/[^\p{L}\p{N}]+/gu, "<")}<`,
    );
  const found = [...(await way.evaluateAll(cluesOf)).entries()].filter(
    ([, clues]) =>
      !clues.holdsAnother &&
      text.every((wanted) => has(clues.text, wanted)) &&
      row.every((wanted) => has(clues.row, wanted)) &&
      has(clues.label, label) &&
      has(clues.section, section) &&
      (!guessed || has([...clues.text, ...clues.beside], name) || isInMarkup(clues.markup)),
  );
  const inFront = found.filter(([, clues]) => clues.inDialog);
  return (inFront.length ? inFront : found).map(([at]) => at);
}

/** Marks the element, so that no other takes its place while a click waits for it. @param {Frame} root @param {Locator} one */
export async function pinned(root, one) {
  const mark = (/** @type {HTMLElement} */ { dataset }) => (dataset.flowTarget ??= String(Math.random()));
  return root.locator(`[data-flow-target="${await one.evaluate(mark, null, { timeout: 1000 })}"]`);
}

/** @param {Page} page @param {Phrase | undefined} title */
async function framesCalled(page, title) {
  const titleOf = (/** @type {Element} */ owner) => owner.ariaLabel ?? owner.getAttribute("title") ?? "";
  const found = title ? [] : [page.mainFrame()];
  for (const frame of page.frames().filter((one) => one.parentFrame() && one.url())) {
    const own = title?.shown
      ? [await (await frame.frameElement()).evaluate(titleOf), await frame.title()]
      : [];
    if (!title?.shown || own.some((text) => fits(title, text))) found.push(frame);
  }
  return found;
}

/** Finds what fits all of the description. @param {Description} wanted */
export function the(wanted) {
  const { name, guessed, text, row, label, section, selector, nth, of } = wanted;
  const isPlaced = guessed || text || row || label || section || nth;
  return async (/** @type {Page} */ page) => {
    /** @type {{root: Frame, one: Locator, isAlone: boolean}[]} */
    let found = [];
    for (const root of await framesCalled(page, wanted.frame)) {
      for (const any of waysTo(root, wanted)) {
        let way = any.filter({ visible: true });
        const chosen = name && selector ? way.and(root.locator(`css=${selector}`)) : way;
        if ((await way.count()) > 1 && (await chosen.count())) way = chosen;
        const count = await way.count();
        const isAlone = count === 1 && !isPlaced;
        const places = isAlone ? [0] : count ? await inPlace(way, wanted) : [];
        found.push(...places.map((at) => ({ root, one: isAlone ? way : way.nth(at), isAlone })));
        if (places.length) break;
      }
      if (found.length && root === page.mainFrame()) break;
    }
    if (nth) found = of && of !== found.length ? [] : found.slice(nth - 1, nth);
    const [only, another] = found;
    return only && !another && !only.isAlone
      ? [await pinned(only.root, only.one)]
      : found.map(({ one }) => one);
  };
}
