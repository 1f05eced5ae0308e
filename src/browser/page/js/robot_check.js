// What a nearly empty page has of a check for robots, in any language. `content/challenge.rs` weighs it.

import { isShown } from "./visibility.js";
import { CAPTCHA, CHECK_PAGE, SLIDER } from "./words.js";

/** A page with more of either has content of its own. */
const MOST_ELEMENTS = 600;
const MOST_LINKS = 10;
const FIELD = "input:not([type=hidden],[type=submit],[type=button],[type=image]),textarea,select";

/** @param {Element} element */
const markupOf = (element) =>
  ["id", "class", "name", "action", "src"]
    .map((name) => element.getAttribute(name)?.replace(/^data:.*/s, "") ?? "")
    .join(" ");

export function signsOfCheck() {
  const all = document.getElementsByTagName("*");
  if (all.item(MOST_ELEMENTS) || document.querySelectorAll("a[href]").length > MOST_LINKS) return null;
  const elements = [...all];
  const shown = elements.filter((element) => !element.matches("script,link") && isShown(element));
  // A badge in a corner guards an ordinary form, and asks nothing.
  const isCaptcha = (/** @type {Element} */ element) =>
    CAPTCHA.test(markupOf(element)) && !element.closest("[class*=badge],[data-size=invisible],button");
  const fields = shown.filter((element) => element.matches(FIELD));
  const isPuzzle = (/** @type {Element} */ element) =>
    element.matches("canvas,[role=slider],[type=range]") || SLIDER.test(markupOf(element));
  const [only] = fields.length === 1 ? fields : [];
  const isAnswer =
    only?.matches("[type=checkbox],[type=range]") ||
    (only?.matches("input:not([type=search],[type=password],[type=email])") &&
      (isCaptcha(only) || only.closest("form")?.querySelector("img,canvas")));
  return {
    vendor: elements.some((one) => one.matches("script[src],iframe,form") && CHECK_PAGE.test(markupOf(one))),
    captcha: shown.some(isCaptcha) || CAPTCHA.test(location.pathname),
    puzzle: Boolean(isAnswer) || shown.some(isPuzzle),
    asksMore: fields.length > Number(Boolean(isAnswer)),
  };
}
