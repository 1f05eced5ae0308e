// What a nearly empty page has of a check for robots, in any language. `content/challenge.rs` weighs it.

import { isShown } from "./visibility.js";
import { CAPTCHA, CHECK_PAGE, SLIDER } from "./words.js";

/** A page with more of either has content of its own. */
const MOST_ELEMENTS = 600;
const MOST_LINKS = 10;
/** These are named after what they are about. */
const PROSE = "h1,h2,h3,h4,h5,h6,a,code,pre,article";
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
    CAPTCHA.test(markupOf(element)) &&
    !element.matches(PROSE) &&
    !element.closest("[class*=badge],[data-size=invisible],button");
  const fields = shown.filter((element) => element.matches(FIELD));
  const isPuzzle = (/** @type {Element} */ element) =>
    element.matches("canvas,[role=slider],[type=range]") || SLIDER.test(markupOf(element));
  const [only] = fields.length === 1 ? fields : [];
  const hasOneField = Boolean(only?.matches("input:not([type=search],[type=password],[type=email])"));
  const isAnswer =
    only?.matches("[type=checkbox],[type=range]") ||
    (hasOneField &&
      (isCaptcha(only) || (only.closest("form") ?? only.parentElement)?.querySelector("img,canvas")));
  return {
    vendor: elements.some((one) => one.matches("script[src],iframe,form") && CHECK_PAGE.test(markupOf(one))),
    captcha:
      shown.some(isCaptcha) ||
      (CAPTCHA.test(location.pathname) &&
        shown.some((one) => one.matches(`${FIELD},iframe,canvas,img,button`))),
    puzzle: Boolean(isAnswer) || shown.some(isPuzzle),
    hasOneField,
    asksMore: fields.length > Number(Boolean(isAnswer)),
  };
}
