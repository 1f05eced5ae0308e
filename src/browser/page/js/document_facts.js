// What a reader must know of a document that its tree does not show.

import { virtualLists } from "./virtual_lists.js";

export const describeDocument = () => ({
  loading: document.readyState === "loading",
  mime: document.contentType,
  refresh: document.querySelector("meta[http-equiv=refresh i]:not(noscript *)")?.getAttribute("content"),
  lists: virtualLists(),
});
