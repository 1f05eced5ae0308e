// Fields: what kind one is, keeping keystrokes inside it, and reading it back.

const NOT_TEXT = new Set(["checkbox", "radio", "file", "button", "submit", "reset", "image", "hidden"]);
/** Their keys depend on the locale, so the value is set instead. */
const SET_DIRECTLY = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);
const EDITABLE = "input,textarea,[contenteditable]:not([contenteditable=false]),[role=textbox]";
const TYPING_GUARD_MS = 10000;

/** @typedef {{fields: HTMLElement[], until: number, keys: Event[], thief: Element | null, trial?: Trial | null}} Typing */
/** @type {Typing | null} */
let typing = null;

/** @param {Element | null} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
const hasValue = (element) => element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !NOT_TEXT.has(element.type));

/** The field that a node is, labels, lies in, or alone contains. @param {Node} node */
function fieldOf(node) {
  const control = controlOf(node);
  if (hasValue(control) || control instanceof HTMLSelectElement) return control;
  const element = elementOf(node);
  const host = lineage(element).findLast((one) => isEditingHost(one) || (one instanceof HTMLElement && one.isContentEditable));
  if (host || !element) return host ?? null;
  const inside = [...descendants(element)].filter((one) => one.matches(EDITABLE) && isShown(one) && (hasValue(one) || one.localName !== "input"));
  return inside.length === 1 ? (inside[0] ?? null) : closest(element, "[role=textbox]");
}

/** An editor that takes keys in a field of its own and draws the text elsewhere. @param {Element} field */
const isConduit = (field) =>
  field instanceof HTMLTextAreaElement
    ? hasLayout && (!isPlain(field) || field.getBoundingClientRect().width < 20 || (field.parentElement?.getBoundingClientRect().height ?? 9) < 2)
    : !hasValue(field) && !isEditingHost(field) && !(field instanceof HTMLElement && field.isContentEditable);

/** @param {Element} field */
function textOf(field) {
  const drawn = isConduit(field) ? lineage(field).slice(0, 4).find((one) => one instanceof HTMLElement && one.innerText.trim()) : field;
  if (hasValue(drawn ?? null)) return /** @type {HTMLInputElement} */ (drawn).value;
  if (drawn && !hasLayout) return [...drawn.childNodes].map((node) => (node.nodeName === "BR" ? "\n" : node.textContent)).join("");
  return drawn instanceof HTMLElement ? drawn.innerText : "";
}

/** @param {Node} node */
function describeField(node) {
  const field = fieldOf(node);
  if (!field) return null;
  const type = field instanceof HTMLInputElement ? field.type : "";
  const kinds = {
    select: field instanceof HTMLSelectElement,
    value: SET_DIRECTLY.has(type),
    line: field instanceof HTMLInputElement,
    conduit: isConduit(field),
    area: field instanceof HTMLTextAreaElement,
    editor: true,
  };
  return {
    node: field,
    kind: Object.entries(kinds).find(([, is]) => is)?.[0],
    type,
    readOnly: (hasValue(field) && field.readOnly) || field.ariaReadOnly === "true" || field.getAttribute("contenteditable") === "false",
    secret: type === "password" || Boolean(known.get(field)?.secret),
    suggests: field.matches("[role=combobox],[aria-autocomplete],[aria-haspopup],[aria-controls],[type=search],[autocomplete=off]"),
    maxLength: hasValue(field) && field.maxLength > 0 ? field.maxLength : null,
    scripted: !hasLayout && (!hasValue(field) || field.getRootNode() !== document),
    // A script cannot put the caret at the end of these.
    caretless: ["email", "number"].includes(type) ? textOf(field) : null,
    mac: /Mac/.test(navigator.platform),
  };
}

/** @param {Element} box */
const isNarrow = (box) => hasLayout && box.getBoundingClientRect().width <= 90;

/** Whether the page handing the focus from one field to the next is part of typing, as in a split code. @param {Element} from @param {Element | null} to */
function continues(from, to) {
  if (!hasValue(from) || !hasValue(to) || from.type !== to.type) return false;
  if (!from.isConnected) return from.name === to.name && from.id === to.id;
  const full = from.maxLength > 0 ? from.value.length >= from.maxLength && to.maxLength > 0 : from.value !== "" && isNarrow(from) && isNarrow(to);
  return full && lineage(from).slice(1, 4).some((group) => holds(group, to));
}

/** Whether the focus is where the text belongs. */
function keepsFocus() {
  const field = typing?.fields.at(-1);
  const active = focused();
  if (!typing || !field) return false;
  if (active && holds(field, active)) return true;
  if (!continues(field, active)) return false;
  if (!field.isConnected) typing.fields.pop();
  else if (hasValue(active)) active.select();
  typing.fields.push(/** @type {HTMLElement} */ (active));
  return true;
}

/** @param {Typing} typing */
function renewGuard(typing) {
  typing.until = performance.now() + TYPING_GUARD_MS;
}

/** @param {Event} event */
function checkKey(event) {
  if (!typing || !event.isTrusted) return;
  if (!followsFailedTrial(event)) {
    if (event.type === "keyup" || performance.now() > typing.until) return;
    typing.keys = event.type === "keydown" ? [event] : [...typing.keys.slice(0, 2), event];
    if (keepsFocus()) return;
    typing.thief = focused();
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Focuses a field and selects what typing is to replace.
 * @param {{node: HTMLElement | null, append: boolean, first: string | null}} options `first` asks for a trial with that key.
 */
function enterField({ node, append, first }) {
  if (!node) return null;
  typing = { fields: [node], until: 0, keys: [], thief: null };
  node.focus({ preventScroll: true });
  if (focused() === node && hasValue(node) && !isConduit(node)) {
    if (append) node.setSelectionRange(node.value.length, node.value.length);
    else node.select();
  } else if (focused() === node && node.isContentEditable) {
    getSelection()?.selectAllChildren(node);
    // The key that then takes the caret into the last line may not work, and text must not replace a selection.
    if (append) getSelection()?.collapseToEnd();
  }
  renewGuard(typing);
  typing.trial = first === null ? null : openTrial(node, first, append);
  return viewField(typing);
}

/** Ends any trial. @param {{done: boolean}} options `done` lifts the guard on keys. */
function readField({ done }) {
  if (!typing) return null;
  if (done) typing.until = 0;
  else renewGuard(typing);
  if (typing.trial) typing.trial.isRead = true;
  return viewField(typing);
}

/** @param {Typing} typing */
function viewField(typing) {
  const held = keepsFocus();
  const last = typing.fields.at(-1) ?? null;
  // A split code may also spread one insertion over its boxes and skip ahead.
  const boxes = typing.fields.length > 1 ? boxesBetween(typing.fields) : typing.fields;
  return {
    text: boxes.map(textOf).join(""),
    fields: boxes.length,
    held,
    full: hasValue(last) && last.maxLength > 0 && last.value.length >= last.maxLength && last.selectionStart === last.selectionEnd,
    lost: typing.thief !== null,
    focus: typing.thief ?? focused(),
    handledKey: typing.keys.some((event) => event.defaultPrevented),
    complaint: hasValue(last) ? last.validationMessage : "",
    probe: typing.trial?.state,
  };
}

/** @param {HTMLElement[]} fields */
function boxesBetween(fields) {
  const group = lineage(fields[0] ?? null).find((one) => fields.every((field) => holds(one, field)));
  const all = /** @type {Element[]} */ ([...(group?.querySelectorAll("input") ?? [])].filter((one) => hasValue(one) && isShown(one)));
  const places = fields.map((field) => all.indexOf(field));
  return places.includes(-1) ? fields : all.slice(Math.min(...places), Math.max(...places) + 1);
}

/** Editors take pasted text as it is, with no indenting or closing of brackets. @param {{text: string}} options */
function paste({ text }) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return keepsFocus() && focused()?.dispatchEvent(event) === false;
}

/** Puts text at the caret without telling the page, which hears of it with the next input. @param {{text: string}} options */
function prefill({ text }) {
  const field = typing?.fields.at(-1) ?? null;
  if (!hasValue(field) || !keepsFocus()) return false;
  const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
  field.value = field.value.slice(0, start) + text + field.value.slice(end);
  field.setSelectionRange(start + text.length, start + text.length);
  return true;
}

/** False, and nothing is changed, if the field does not take that value. @param {{node: HTMLInputElement | null, text: string}} options */
function setValue({ node, text }) {
  if (!node) return false;
  const before = node.value;
  const wanted = node.type === "datetime-local" ? text.trim().replace(" ", "T") : text.trim();
  node.value = wanted;
  const fallback = node.type === "color" ? node.value !== wanted.toLowerCase() : node.type === "range" && Number.isNaN(parseFloat(wanted));
  if (fallback || (wanted && !node.value)) {
    node.value = before;
    return false;
  }
  typing = { fields: [node], until: 0, keys: [], thief: null };
  node.focus({ preventScroll: true });
  announceChange(node);
  return true;
}

for (const type of ["keydown", "keypress", "beforeinput", "keyup"]) addEventListener(type, checkKey, true);
