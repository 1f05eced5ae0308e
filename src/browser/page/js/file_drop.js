// Dropping files on an element, and whether the page takes them.

import { elementOf } from "./dom.js";

/** @type {{events: DragEvent[], watching: AbortController} | null} */
let drag = null;
/** Holds the files where the engine cannot drag any. @type {HTMLInputElement | null} */
let carrier = null;

export function watchFileDrag() {
  drag?.watching.abort();
  const [events, watching] = [/** @type {DragEvent[]} */ ([]), new AbortController()];
  const { signal } = watching;
  addEventListener("dragover", (event) => events.push(event), { capture: true, signal });
  // A drop that the page leaves to the browser would open the file.
  addEventListener("drop", (event) => (event.preventDefault(), watching.abort()), { signal });
  setTimeout(() => watching.abort(), 5000);
  drag = { events, watching };
}

/** Null until the drag has arrived. */
export const acceptsFileDrag = () => drag?.events.at(-1)?.defaultPrevented ?? null;

export function addFileCarrier() {
  carrier = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  for (const type of ["input", "change"]) carrier.addEventListener(type, (event) => event.stopPropagation());
  return document.documentElement.appendChild(carrier);
}

/** Drops the carrier's files with untrusted events. False if the page does not accept them. @param {{node: Node | null}} options */
export function dropByScript({ node }) {
  const [target, dataTransfer] = [node && elementOf(node), new DataTransfer()];
  for (const file of carrier?.files ?? []) dataTransfer.items.add(file);
  carrier?.remove();
  if (!target) return false;
  const { left, top, width, height } = target.getBoundingClientRect();
  const init = { bubbles: true, cancelable: true, composed: true, dataTransfer };
  const at = { clientX: left + width / 2, clientY: top + height / 2 };
  const fire = (/** @type {string} */ type) => target.dispatchEvent(new DragEvent(type, { ...init, ...at }));
  fire("dragenter");
  const accepted = !fire("dragover");
  fire(accepted ? "drop" : "dragleave");
  return accepted;
}
