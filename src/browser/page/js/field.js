// Which field a target stands for, what kind it is, and what it holds.

import { fieldAfter } from "./captions.js";
import { controlOf, hasValue, isEditingHost, labelsOf } from "./controls.js";
import { closest, descendants, elementOf, lineage, rootOf } from "./dom.js";
import { editContextOf, isHiddenInput } from "./drawn_editor.js";
import { isSecret } from "./known_elements.js";
import { layout } from "./layout.js";
import { anyOf } from "./strings.js";
import { valueControlOf } from "./value_controls.js";
import { isShown } from "./visibility.js";
import { TERMINAL } from "./words.js";

/** Their keys depend on the locale, so the value is set instead. */
const SET_DIRECTLY = new Set(["date", "time", "datetime-local", "month", "week", "color"]);
const HINT_CHARS = 200;
export const EDITABLE = "input,textarea,[contenteditable]:not([contenteditable=false]),[role=textbox]";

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
  const enabled = inside.filter((one) => !one.matches(":disabled,[aria-hidden=true]"));
  const [only, another] = enabled.length ? enabled : inside;
  return only && !another
    ? only
    : (closest(element, "[role=textbox],:is(canvas,[role=application])[tabindex]") ??
        (only ? null : fieldAfter(element, EDITABLE)));
}

/** @param {Element} field */
export const textOf = (field) => layout.textOf(field);

/** A number field whose stepping the page does itself. @param {Element} field */
const isDrawnNumberField = (field) =>
  field.matches("input:is([role=spinbutton],[inputmode][aria-roledescription])") ||
  (field.matches("[type=number]") &&
    lineage(field)
      .slice(1, 4)
      .some(
        (box) => box.querySelectorAll("input").length === 1 && box.querySelectorAll("button").length === 2,
      ));

/** The texts in which a field may say how its value is written, the nearest first. @param {Element} field */
function hintsOf(field) {
  const referred = ["aria-describedby", "aria-labelledby"]
    .flatMap((name) => field.getAttribute(name)?.split(/\s+/) ?? [])
    .map((id) => rootOf(field).getElementById(id));
  const around = lineage(field)
    .slice(1, 3)
    .filter((one) => one.querySelectorAll(EDITABLE).length === 1 && !one.matches("body,html"));
  return [
    ...["aria-placeholder", "title", "aria-label"].map((name) => field.getAttribute(name)),
    ...[...referred, ...labelsOf(field), ...around].map((one) => one?.textContent),
  ].filter((text) => text && text.length <= HINT_CHARS);
}

/** @param {Node} node */
export function describeField(node) {
  const valued = valueControlOf(node, controlOf(node));
  const field = valued?.node ?? fieldOf(node);
  if (!field) return null;
  const type = field instanceof HTMLInputElement ? field.type : "";
  const kinds = {
    select: field instanceof HTMLSelectElement,
    value: SET_DIRECTLY.has(type),
    line: field instanceof HTMLInputElement,
    hiddenInput: isHiddenInput(field),
    area: field instanceof HTMLTextAreaElement,
    editor: true,
  };
  return {
    node: field,
    kind: valued?.kind ?? Object.entries(kinds).find(([, is]) => is)?.[0],
    type,
    readOnly:
      (hasValue(field) && field.readOnly) ||
      field.ariaReadOnly === "true" ||
      (!valued && field.getAttribute("contenteditable") === "false"),
    terminal:
      field.matches("textarea[aria-multiline=false],canvas") ||
      new RegExp(anyOf(TERMINAL), "i").test(field.ariaLabel ?? ""),
    hasEditContext: editContextOf(field) !== null,
    onCanvas: hasValue(field) && !isHiddenInput(field) && layout.standsInForCanvas(field),
    format: {
      placeholder: field.getAttribute("placeholder") ?? "",
      pattern: field.getAttribute("pattern") ?? "",
      hints: field instanceof HTMLInputElement ? hintsOf(field) : [],
    },
    commitsOnBlur: isDrawnNumberField(field),
    secret: type === "password" || isSecret(field),
    private: /\b(cc-(number|csc)|one-time-code|\w+-password)\b/i.test(
      field.getAttribute("autocomplete") ?? "",
    ),
    suggests: field.matches(
      "[role=combobox],[aria-autocomplete],[aria-haspopup],[aria-controls],[type=search],[autocomplete=off]",
    ),
    maxLength: hasValue(field) && field.maxLength > 0 ? field.maxLength : null,
    scripted: !layout.takesKeys(field),
    // A script cannot put the caret at the end of these.
    caretless: ["email", "number"].includes(type) ? textOf(field) : null,
    mac: /Mac/.test(navigator.platform),
  };
}
