// For an engine without layout: where its own input cannot reach, the events are made here. They are not
// trusted.

import { hasValue, labelsOf } from "./controls.js";
import { closest, elementOf } from "./dom.js";
import { currentField, readField } from "./typing.js";
import { isShown } from "./visibility.js";

/** @param {Element} element @param {string} type @param {MouseEventInit} [more] */
function firePointer(element, type, more = {}) {
  const init = { bubbles: !type.endsWith("enter"), cancelable: true, composed: true, ...more };
  return element.dispatchEvent(
    type.startsWith("pointer") ? new PointerEvent(type, init) : new MouseEvent(type, init),
  );
}

/**
 * With no clicks it only hovers.
 * @param {{node: Node | null, clicks: number, init: MouseEventInit}} options
 */
export function pointByScript({ node, clicks, init }) {
  const target = node && elementOf(node);
  const element = target && [target, ...labelsOf(target)].find(isShown);
  if (!element) return;
  for (const type of ["pointerover", "mouseover", "mouseenter", "pointermove", "mousemove"])
    firePointer(element, type);
  const ending = ["click", "auxclick", "contextmenu"][init.button ?? 0] ?? "click";
  for (let detail = 1; detail <= clicks; detail++) {
    firePointer(element, "pointerdown", init);
    if (firePointer(element, "mousedown", init) && element instanceof HTMLElement) element.focus();
    for (const type of ["pointerup", "mouseup", ending, ...(detail === 2 ? ["dblclick"] : [])])
      firePointer(element, type, { ...init, detail });
  }
}

/**
 * A native drag, which needs no geometry. False if the source is not draggable.
 * @param {{from: Node | null, to: Node | null}} options
 */
export function dragByScript({ from, to }) {
  const [source, target] = [closest(from, "[draggable=true]"), to && elementOf(to)];
  if (!source || !target) return false;
  const dataTransfer = new DataTransfer();
  const fire = (/** @type {Element} */ element, /** @type {string} */ type) =>
    element.dispatchEvent(
      new DragEvent(type, { bubbles: true, cancelable: true, composed: true, dataTransfer }),
    );
  if (fire(source, "dragstart")) {
    fire(target, "dragenter");
    fire(target, fire(target, "dragover") ? "dragleave" : "drop");
    fire(source, "dragend");
  }
  return true;
}

/** Makes `text` the whole content of the field that was entered. @param {{text: string}} options */
export function typeByScript({ text }) {
  const field = currentField();
  const init = { bubbles: true, composed: true, inputType: "insertText", data: text };
  if (field?.dispatchEvent(new InputEvent("beforeinput", { ...init, cancelable: true }))) {
    if (hasValue(field)) field.value = text;
    else
      field.replaceChildren(
        ...text.split("\n").flatMap((line, at) => (at ? [document.createElement("br"), line] : [line])),
      );
    field.dispatchEvent(new InputEvent("input", init));
  }
  return readField({ done: false });
}

export function enterByScript() {
  const field = currentField();
  const fire = (/** @type {string} */ type) =>
    field?.dispatchEvent(
      new KeyboardEvent(type, {
        key: "Enter",
        code: "Enter",
        bubbles: true,
        cancelable: true,
        composed: true,
      }),
    );
  if (fire("keydown") && fire("keypress") && field instanceof HTMLInputElement) field.form?.requestSubmit();
  fire("keyup");
}
