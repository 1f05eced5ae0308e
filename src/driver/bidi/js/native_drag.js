// Firefox begins a native drag and moves it along, but never drops. This makes the missing events
// from what the real ones carried. `globalThis` is the sandbox's, which the page cannot see.
function nativeDrag(step) {
  if (step === "watch") {
    globalThis.drag?.watching.abort();
    const drag = (globalThis.drag = { watching: new AbortController(), data: [], latest: {} });
    const { signal } = drag.watching;
    const note = (event) => {
      if (!event.isTrusted) return;
      const path = event.composedPath();
      drag.latest[event.type] = { event, target: path[0] };
      if (event.type !== "dragstart") return;
      // The data can be read only during this event, which any of the page's listeners may stop.
      const read = ({ dataTransfer }) => (drag.data = [...dataTransfer.types].map((type) => [type, dataTransfer.getData(type)]));
      for (const node of path) node.addEventListener("dragstart", read, { signal });
    };
    const watch = (view) => {
      for (const type of ["dragstart", "dragover", "drop", "dragend"]) view.addEventListener(type, note, { capture: true, signal });
      for (const owner of view.document.querySelectorAll("iframe, frame")) if (owner.contentDocument) watch(owner.contentWindow);
    };
    return watch(window);
  }
  const drag = globalThis.drag;
  if (!drag) return;
  const { dragstart, dragover, drop, dragend } = drag.latest;
  const fire = (type, { target }) => {
    const dataTransfer = new DataTransfer();
    for (const [format, value] of drag.data) dataTransfer.setData(format, value);
    dataTransfer.dropEffect = dragover?.event.defaultPrevented ? "move" : "none";
    const { clientX, clientY, screenX, screenY } = (dragover ?? dragstart).event;
    const init = { dataTransfer, clientX, clientY, screenX, screenY, bubbles: true, composed: true, cancelable: type === "drop" };
    target.dispatchEvent(new DragEvent(type, init));
  };
  const isUnderWay = dragstart && !dragstart.event.defaultPrevented && !dragend;
  if (step === "drop") {
    if (isUnderWay && !drop && dragover?.event.defaultPrevented) fire("drop", dragover);
    return;
  }
  drag.watching.abort();
  globalThis.drag = null;
  if (isUnderWay) fire("dragend", dragstart);
}
