// What a reader must know of a document that its tree does not show.

import { virtualLists } from "./virtual_lists.js";

/** The parser cuts a longer text into nodes of about this length. */
const LONG_TEXT = 60000;

/** An engine's own tree takes time over such a text that grows with the square of its length. */
export const hasLongText = () =>
  Array.prototype.some.call(
    document.getElementsByTagName("pre"),
    ({ firstChild }) => firstChild instanceof Text && firstChild.length > LONG_TEXT,
  );

export const describeDocument = () => ({
  loading: document.readyState === "loading",
  mime: document.contentType,
  refresh: document.querySelector("meta[http-equiv=refresh i]:not(noscript *)")?.getAttribute("content"),
  lists: virtualLists(),
});
