// What a reader must know of a document that its tree does not show.

import { signsOfCheck } from "./robot_check.js";
import { virtualLists } from "./virtual_lists.js";

export const describeDocument = () => ({
  loading: document.readyState === "loading",
  mime: document.contentType,
  refresh: document.querySelector("meta[http-equiv=refresh i]:not(noscript *)")?.getAttribute("content"),
  check: signsOfCheck(),
  lists: virtualLists(),
});
