// Knows which fields have been typed in, so that what a person has entered can be kept from the agent.

import { originOf } from "./dom.js";
import { keepSecret, noteTyped } from "./known_elements.js";

const MOST_FIELDS = 100;
const MOST_CHARS = 2000;

/** When each was last typed in, the latest last. @type {{field: WeakRef<HTMLElement>, at: number}[]} */
let typed = [];

export function watchTypedFields() {
  addEventListener(
    "input",
    (event) => {
      const field = originOf(event);
      if (!(field instanceof HTMLElement) || !(event instanceof InputEvent)) return;
      if (event.isTrusted) noteTyped(field);
      typed = typed.filter((one) => one.field.deref() !== field).slice(1 - MOST_FIELDS);
      typed.push({ field: new WeakRef(field), at: performance.now() });
    },
    true,
  );
}

/** Gives the texts of the fields that were typed in during the last `milliseconds`. @param {{milliseconds: number}} options */
export function keepTypedSecret({ milliseconds }) {
  const fields = typed
    .filter(({ at }) => at >= performance.now() - milliseconds)
    .map(({ field }) => field.deref());
  return fields.map((node) => {
    keepSecret({ node: node ?? null });
    const isField = node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement;
    return ((isField ? node.value : node?.innerText) ?? "").slice(0, MOST_CHARS);
  });
}
