// Firefox begins a native drag and moves it along, but never drops. This makes the missing events
// from what the real ones carried. `globalThis` is the sandbox's, which the page cannot see.
/** @param {"watch" | "drop" | "end"} step */
function nativeDrag(step) {
  /** @typedef {{event: DragEvent, target: EventTarget}} Seen */
  /** @typedef {{watching: AbortController, data: string[][], latest: Record<string, Seen>}} Drag */
  const kept = /** @type {{drag?: Drag | null}} */ (globalThis);
  if (step === "watch") {
    kept.drag?.watching.abort();
    /** @type {Drag} */
    const drag = (kept.drag = { watching: new AbortController(), data: [], latest: {} });
    const { signal } = drag.watching;
    const note = (/** @type {DragEvent} */ event) => {
      if (!event.isTrusted) return;
      const path = event.composedPath();
      drag.latest[event.type] = { event, target: path[0] };
      if (event.type !== "dragstart") return;
      // The data can be read only during this event, which any of the page's listeners may stop.
      const data = event.dataTransfer;
      const read = () => (drag.data = data?.types.map((type) => [type, data.getData(type)]) ?? []);
      for (const node of path) node.addEventListener("dragstart", read, { signal });
    };
    const watch = (/** @type {Window} */ view) => {
      for (const type of /** @type {const} */ (["dragstart", "dragover", "drop", "dragend"]))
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
