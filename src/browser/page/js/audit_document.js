// The faults of accessibility that the tree does not show.

import { poorContrasts } from "./contrast.js";
import { culpritOf } from "./culprit.js";
import { closest, descendants } from "./dom.js";
import { layout } from "./layout.js";
import { nameOf } from "./names.js";
import { squeeze } from "./strings.js";
import { isShown } from "./visibility.js";

const IMAGES = "img,[role=img],input[type=image]";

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
