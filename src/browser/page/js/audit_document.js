// The faults of accessibility that the tree does not show.

import { poorContrasts } from "./contrast.js";
import { closest, descendants, elementOf } from "./dom.js";
import { layout } from "./layout.js";
import { nameOf } from "./names.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

const HINT_CHARS = 40;
const IMAGES = "img,[role=img],input[type=image]";

/** An element, with words for it: its text, its file, or its tag. @param {Node} part */
export function culpritOf(part) {
  const node = elementOf(part) ?? document.documentElement;
  const file =
    node instanceof HTMLImageElement &&
    !node.src.startsWith("data:") &&
    node.src.split(/[?#]/)[0].split("/").pop();
  const text =
    node.childElementCount < 20 && !node.querySelector("script,style") && squeeze(node.textContent);
  const hint =
    file ||
    text ||
    node.localName + (node.id ? `#${node.id}` : node.classList[0] ? `.${node.classList[0]}` : "");
  return { node, hint: hint.slice(0, HINT_CHARS) };
}

/** @param {Element} image */
const lacksText = (image) =>
  !image.matches("img[alt=''],[role=none],[role=presentation]") &&
  !closest(image, "[aria-hidden=true]") &&
  isShown(image) &&
  !["alt", "aria-label", "title"].some((name) => squeeze(image.getAttribute(name))) &&
  !squeeze(nameOf(image, "image"));

export function auditDocument() {
  const elements = [...descendants(document)];
  const isTop = window === top && document.contentType.includes("html");
  return [
    ...elements
      .filter((one) => one.matches(IMAGES) && lacksText(one))
      .map((image) => ({ rule: "imageWithoutText", culprit: culpritOf(image) })),
    ...poorContrasts(layout.drawn(elements)).map(({ element, detail }) => ({
      rule: "contrast",
      culprit: culpritOf(element),
      detail,
    })),
    ...(isTop && !squeeze(document.title) ? [{ rule: "noTitle" }] : []),
    ...(isTop && !document.documentElement.getAttribute("lang") ? [{ rule: "noLanguage" }] : []),
  ];
}
