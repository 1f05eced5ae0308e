// Turns what a person does over the picture into orders for the page. `view/input.rs` has the other end.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{kind: string, at?: Point, [field: string]: unknown}} Order */

/** A pointer that has moved less than this many pixels is still clicking. */
const SLOP = 6;
/** A press that lasts this long takes hold of what is under it. */
const HOLD_MS = 350;
const DOUBLE_MS = 400;
const LINE_PIXELS = 40;
/** A phone's keyboard sends no Backspace in an empty field. */
const FILLER = "\u200b";

/** @param {MouseEvent | KeyboardEvent} event */
const heldKeys = (event) =>
  [(event.ctrlKey || event.metaKey) && "Shortcut", event.altKey && "Alt", event.shiftKey && "Shift"].filter(
    Boolean,
  );

/** A finger scrolls, unless it has rested first. @param {HTMLTextAreaElement} field @param {(order: Order) => void} send */
function watchPointer(field, send) {
  /** @type {{start: PointerEvent, last: PointerEvent, mode: "press" | "drag" | "scroll", timer: number} | null} */
  let gesture = null;
  let lastClick = { x: 0, y: 0, time: -DOUBLE_MS, count: 0 };
  const share = (/** @type {number} */ x, /** @type {number} */ y) => ({
    x: x / field.clientWidth,
    y: y / field.clientHeight,
  });
  const place = (/** @type {MouseEvent} */ event) => share(event.offsetX, event.offsetY);
  const grab = () => {
    if (gesture?.mode !== "press" || gesture.start.button !== 0) return;
    gesture.mode = "drag";
    send({ kind: "grab", at: place(gesture.start) });
  };
  /** @param {PointerEvent} event */
  const end = (event) => {
    if (!gesture || !event.isPrimary) return;
    const { start, last, mode, timer } = gesture;
    gesture = null;
    clearTimeout(timer);
    if (mode === "drag") send({ kind: "drop", at: place(last) });
    if (mode !== "press" || event.type === "pointercancel") return;
    const isRepeat =
      event.timeStamp - lastClick.time < DOUBLE_MS &&
      Math.hypot(start.x - lastClick.x, start.y - lastClick.y) < SLOP;
    lastClick = { x: start.x, y: start.y, time: event.timeStamp, count: isRepeat ? lastClick.count + 1 : 1 };
    send({
      kind: "click",
      at: place(start),
      button: start.button,
      count: lastClick.count,
      held: heldKeys(start),
    });
  };
  field.addEventListener("pointerdown", (event) => {
    if (field.readOnly || !event.isPrimary) return;
    field.setPointerCapture(event.pointerId);
    gesture = { start: event, last: event, mode: "press", timer: setTimeout(grab, HOLD_MS) };
  });
  field.addEventListener("pointermove", (event) => {
    if (!gesture) return event.pointerType === "mouse" ? send({ kind: "move", at: place(event) }) : undefined;
    const { start, last } = gesture;
    if (
      !event.isPrimary ||
      (gesture.mode === "press" && Math.hypot(event.x - start.x, event.y - start.y) < SLOP)
    )
      return;
    if (gesture.mode === "press" && event.pointerType === "touch") gesture.mode = "scroll";
    grab();
    gesture.last = event;
    if (gesture.mode === "drag") send({ kind: "drag", at: place(event) });
    if (gesture.mode !== "scroll") return;
    const [x, y] = [last.x - event.x, last.y - event.y];
    // A zoomed picture moves first, and the page once that is at its edge.
    const scroller = field.closest("#scroller") ?? field;
    const [left, top] = [scroller.scrollLeft, scroller.scrollTop];
    scroller.scrollBy(x, y);
    if (scroller.scrollLeft === left && scroller.scrollTop === top)
      send({ kind: "wheel", at: place(start), by: share(x, y) });
  });
  field.addEventListener("pointerup", end);
  field.addEventListener("pointercancel", end);
  field.addEventListener("contextmenu", (event) => field.readOnly || event.preventDefault());
  field.addEventListener(
    "wheel",
    (event) => {
      if (field.readOnly || event.ctrlKey) return;
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
      send({ kind: "wheel", at: place(event), by: share(event.deltaX * unit, event.deltaY * unit) });
    },
    { passive: false },
  );
}

/** Text comes from the field, which knows layouts and input methods. @param {HTMLTextAreaElement} field @param {(order: Order) => void} send @param {() => void} leave */
function watchKeys(field, send, leave) {
  let lastEscape = -DOUBLE_MS;
  const takeText = () => {
    const text = field.value.replaceAll(FILLER, "");
    field.value = FILLER;
    if (text) send({ kind: "text", text });
  };
  field.addEventListener("focus", takeText);
  field.addEventListener("compositionend", takeText);
  field.addEventListener(
    "input",
    (event) => (event instanceof InputEvent && event.isComposing) || takeText(),
  );
  field.addEventListener("beforeinput", (event) => {
    const key = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
    if (!key || event.isComposing) return;
    event.preventDefault();
    send({ kind: "key", key, held: [] });
  });
  field.addEventListener("keydown", (event) => {
    const { key } = event;
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    const isText = [...key].length === 1 && !isShortcut;
    const isPaste = (isShortcut && key.toLowerCase() === "v") || (event.shiftKey && key === "Insert");
    const isPartial = /^(Dead|Process|Unidentified|Shift|Control|Alt|AltGraph|Meta|CapsLock)$/.test(key);
    if (field.readOnly || event.isComposing || isText || isPaste || isPartial) return;
    event.preventDefault();
    if (key === "Escape" && event.timeStamp - lastEscape < 2 * DOUBLE_MS) return leave();
    lastEscape = key === "Escape" ? event.timeStamp : -DOUBLE_MS;
    send({ kind: "key", key, held: heldKeys(event) });
  });
}

/** @param {HTMLTextAreaElement} field @param {(order: Order) => void} send @param {() => void} leave Moves the focus out. */
export function watchInput(field, send, leave) {
  const sendIfHeld = (/** @type {Order} */ order) => void (field.readOnly || send(order));
  watchPointer(field, sendIfHeld);
  watchKeys(field, sendIfHeld, leave);
}
