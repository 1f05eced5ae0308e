// For an engine without layout: where its own input cannot reach, the events are made here. They are not trusted.

/** Whether boxes and hit tests mean anything. Each call says so anew. */
let hasLayout = true; // eslint-disable-line prefer-const -- invoke.js sets it
/** The file input that was last clicked. @type {HTMLInputElement | null} */
let clickedFileInput = null;

/** Whether its styles stretch an element over the whole viewport. @param {Element} element */
function fillsViewport(element) {
  const style = getComputedStyle(element);
  const value = (/** @type {string} */ name) => style.getPropertyValue(name) || (element instanceof HTMLElement ? element.style.getPropertyValue(name) : "");
  if (value("position") !== "fixed" || value("pointer-events") === "none" || !isShown(element)) return false;
  const zero = (/** @type {string} */ name) => /^0(px)?$/.test(value(name));
  return zero("inset") || ["top", "right", "bottom", "left"].every(zero) || ["width", "height"].every((name) => /^100(%|v[wh])$/.test(value(name)));
}

/** The overlay that the styles put over a target. One that comes before the target's own layer is its backdrop. @param {Element} target */
function overlayOver(target) {
  const modal = blockingModal();
  if (modal) return holds(modal, target) ? null : modal;
  const raised = lineage(target).some((element) => getComputedStyle(element).position === "fixed");
  const candidates = raised ? [] : [...document.querySelectorAll("body>*,body>*>*,[style*=fixed]")];
  return candidates.findLast((element) => !holds(element, target) && fillsViewport(element)) ?? null;
}

/** What `aim` can tell from styles alone. @param {Element} target @param {string} purpose */
function aimByStyle(target, purpose) {
  const surface = [target, ...labelsOf(target)].find(isShown);
  if (!surface) return { state: "hidden" };
  const cover = overlayOver(surface);
  if (cover) return { state: "covered", cover: [cover], hint: guessName(cover) || cover.localName };
  if (getComputedStyle(surface).pointerEvents === "none" || closest(surface, "[inert]")) return { state: "disabled" };
  const box = surface.getBoundingClientRect();
  const point = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  const hit = window === window.top ? document.elementFromPoint(point.x, point.y) : null;
  const reached = hit === surface || (holds(surface, hit) && closest(hit, CONTROL) === closest(surface, CONTROL));
  if (reached && purpose === "press") guardPress(reaches(target, false));
  return { state: "ready", point, unsteady: false, scripted: !reached, ticked: isTicked({ node: target }) };
}

/** @param {Element} element @param {string} type @param {MouseEventInit} [more] */
function firePointer(element, type, more = {}) {
  const init = { bubbles: !type.endsWith("enter"), cancelable: true, composed: true, ...more };
  return element.dispatchEvent(type.startsWith("pointer") ? new PointerEvent(type, init) : new MouseEvent(type, init));
}

/** With no clicks it only hovers. @param {{node: Node | null, clicks: number, init: MouseEventInit}} options */
function pointByScript({ node, clicks, init }) {
  const target = node && elementOf(node);
  const element = target && [target, ...labelsOf(target)].find(isShown);
  if (!element) return;
  for (const type of ["pointerover", "mouseover", "mouseenter", "pointermove", "mousemove"]) firePointer(element, type);
  const ending = ["click", "auxclick", "contextmenu"][init.button ?? 0] ?? "click";
  for (let detail = 1; detail <= clicks; detail++) {
    firePointer(element, "pointerdown", init);
    if (firePointer(element, "mousedown", init) && element instanceof HTMLElement) element.focus();
    for (const type of ["pointerup", "mouseup", ending, ...(detail === 2 ? ["dblclick"] : [])]) firePointer(element, type, { ...init, detail });
  }
}

/** A native drag, which needs no geometry. False if the source is not draggable. @param {{from: Node | null, to: Node | null}} options */
function dragByScript({ from, to }) {
  const [source, target] = [closest(from, "[draggable=true]"), to && elementOf(to)];
  if (!source || !target) return false;
  const dataTransfer = new DataTransfer();
  const fire = (/** @type {Element} */ element, /** @type {string} */ type) =>
    element.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, composed: true, dataTransfer }));
  if (fire(source, "dragstart")) {
    fire(target, "dragenter");
    fire(target, fire(target, "dragover") ? "dragleave" : "drop");
    fire(source, "dragend");
  }
  return true;
}

/** Makes `text` the whole content of the field that was entered. @param {{text: string}} options */
function typeByScript({ text }) {
  const field = typing?.fields.at(-1);
  const init = { bubbles: true, composed: true, inputType: "insertText", data: text };
  if (field?.dispatchEvent(new InputEvent("beforeinput", { ...init, cancelable: true }))) {
    if (hasValue(field)) field.value = text;
    else field.replaceChildren(...text.split("\n").flatMap((line, at) => (at ? [document.createElement("br"), line] : [line])));
    field.dispatchEvent(new InputEvent("input", init));
  }
  return readField({ done: false });
}

function enterByScript() {
  const field = typing?.fields.at(-1);
  const fire = (/** @type {string} */ type) => field?.dispatchEvent(new KeyboardEvent(type, { key: "Enter", code: "Enter", bubbles: true, cancelable: true, composed: true }));
  if (fire("keydown") && fire("keypress") && field instanceof HTMLInputElement) field.form?.requestSubmit();
  fire("keyup");
}

function takeClickedFileInput() {
  const input = clickedFileInput;
  clickedFileInput = null;
  return input && { node: input, multiple: input.multiple, disabled: false };
}

addEventListener("click", (event) => {
  const target = originOf(event);
  if (target instanceof HTMLInputElement && target.type === "file") clickedFileInput = target;
}, true);
