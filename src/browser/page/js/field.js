// Which field a target stands for, what kind it is, and what it holds.

import { controlOf, hasValue, isEditingHost } from "./controls.js";
import { closest, descendants, elementOf, lineage } from "./dom.js";
import { hasLayout } from "./layout.js";
import { isPerceivable, isShown } from "./visibility.js";
import { isSecret } from "./walk.js";

/** Their keys depend on the locale, so the value is set instead. */
const SET_DIRECTLY = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);
const EDITABLE = "input,textarea,[contenteditable]:not([contenteditable=false]),[role=textbox]";

/** The field that a node is, labels, lies in, or alone contains. @param {Node} node */
function fieldOf(node) {
  const control = controlOf(node);
  if (hasValue(control) || control instanceof HTMLSelectElement) return control;
  const element = elementOf(node);
  const host = lineage(element).findLast(
    (one) => isEditingHost(one) || (one instanceof HTMLElement && one.isContentEditable),
  );
  if (host || !element) return host ?? null;
  const inside = [...descendants(element)].filter(
    (one) => one.matches(EDITABLE) && isShown(one) && (hasValue(one) || one.localName !== "input"),
  );
  return inside.length === 1 ? (inside[0] ?? null) : closest(element, "[role=textbox]");
}

/** An editor that takes keys in a field of its own and draws the text elsewhere. @param {Element} field */
export const isConduit = (field) =>
  field instanceof HTMLTextAreaElement
    ? hasLayout() &&
      (!isPerceivable(field) ||
        field.getBoundingClientRect().width < 20 ||
        (field.parentElement?.getBoundingClientRect().height ?? 9) < 2)
    : !hasValue(field) && !isEditingHost(field) && !(field instanceof HTMLElement && field.isContentEditable);

/** @param {Element} field */
export function textOf(field) {
  const drawn = isConduit(field)
    ? lineage(field)
        .slice(0, 4)
        .find((one) => one instanceof HTMLElement && one.innerText.trim())
    : field;
  if (hasValue(drawn ?? null)) return /** @type {HTMLInputElement} */ (drawn).value;
  if (drawn && !hasLayout())
    return [...drawn.childNodes].map((node) => (node.nodeName === "BR" ? "\n" : node.textContent)).join("");
  return drawn instanceof HTMLElement ? drawn.innerText : "";
}

/** @param {Node} node */
export function describeField(node) {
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
    readOnly:
      (hasValue(field) && field.readOnly) ||
      field.ariaReadOnly === "true" ||
      field.getAttribute("contenteditable") === "false",
    secret: type === "password" || isSecret(field),
    suggests: field.matches(
      "[role=combobox],[aria-autocomplete],[aria-haspopup],[aria-controls],[type=search],[autocomplete=off]",
    ),
    maxLength: hasValue(field) && field.maxLength > 0 ? field.maxLength : null,
    scripted: !hasLayout() && (!hasValue(field) || field.getRootNode() !== document),
    // A script cannot put the caret at the end of these.
    caretless: ["email", "number"].includes(type) ? textOf(field) : null,
    mac: /Mac/.test(navigator.platform),
  };
}
