// Firefox begins a native drag and moves it along, but puts its events in the middle of each element, and
// never drops. This makes the right events from what the real ones carried. `globalThis` is the sandbox's,
// which the page cannot see.
/** @param {"watch" | "aim" | "drop" | "end"} step @param {number} x @param {number} y */
function nativeDrag(step, x, y) {
  /** @typedef {{event: DragEvent, target: EventTarget}} Seen */
  /** @typedef {{watching: AbortController, data: string[][], latest: Record<string, Seen>, at: number[]}} Drag */
  const kept = /** @type {{drag?: Drag | null}} */ (globalThis);
  if (step === "watch") {
    kept.drag?.watching.abort();
    /** @type {Drag} */
    const drag = (kept.drag = { watching: new AbortController(), data: [], latest: {}, at: [x, y] });
    const { signal } = drag.watching;
    const atPointer = (/** @type {DragEvent} */ event, /** @type {EventTarget} */ target) => {
      const [clientX, clientY] = drag.at;
      if (event.view !== window || Math.hypot(event.clientX - clientX, event.clientY - clientY) < 2)
        return event;
      const { type, dataTransfer, relatedTarget } = event;
      const init = { clientX, clientY, dataTransfer, relatedTarget, view: window };
      const placed = new DragEvent(type, { ...init, bubbles: true, composed: true, cancelable: true });
      event.stopImmediatePropagation();
      if (!target.dispatchEvent(placed)) event.preventDefault();
      return placed;
    };
    const note = (/** @type {DragEvent} */ event) => {
      if (!event.isTrusted) return;
      const path = event.composedPath();
      const hovers = event.type === "dragenter" || event.type === "dragover";
      drag.latest[event.type] = { event: hovers ? atPointer(event, path[0]) : event, target: path[0] };
      if (event.type !== "dragstart") return;
      // The data can be read only during this event, which any of the page's listeners may stop.
      const data = event.dataTransfer;
      const read = () => (drag.data = data?.types.map((type) => [type, data.getData(type)]) ?? []);
      for (const node of path) node.addEventListener("dragstart", read, { signal });
    };
    const watch = (/** @type {Window} */ view) => {
      for (const type of /** @type {const} */ (["dragstart", "dragenter", "dragover", "drop", "dragend"]))
        view.addEventListener(type, note, { capture: true, signal });
      const owners = /** @type {NodeListOf<HTMLIFrameElement>} */ (
        view.document.querySelectorAll("iframe, frame")
      );
      for (const owner of owners)
        if (owner.contentDocument?.defaultView) watch(owner.contentDocument.defaultView);
    };
    return watch(window);
  }
  const drag = kept.drag;
  if (!drag) return;
  if (step === "aim") return void (drag.at = [x, y]);
  const { dragstart, dragover, drop, dragend } = drag.latest;
  const fire = (/** @type {string} */ type, /** @type {Seen} */ { target }) => {
    const dataTransfer = new DataTransfer();
    for (const [format, value] of drag.data) dataTransfer.setData(format, value);
    dataTransfer.dropEffect = dragover?.event.defaultPrevented ? "move" : "none";
    const { clientX, clientY, screenX, screenY } = (dragover ?? dragstart).event;
    const init = {
      dataTransfer,
      clientX,
      clientY,
      screenX,
      screenY,
      bubbles: true,
      composed: true,
      cancelable: type === "drop",
    };
    target.dispatchEvent(new DragEvent(type, init));
  };
  const isUnderWay = dragstart && !dragstart.event.defaultPrevented && !dragend;
  if (step === "drop") {
    if (isUnderWay && !drop && dragover?.event.defaultPrevented) fire("drop", dragover);
    return;
  }
  drag.watching.abort();
  kept.drag = null;
  if (isUnderWay) fire("dragend", dragstart);
}
