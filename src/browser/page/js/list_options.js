// What the options of a list that the page draws say, and whether they are chosen.

import { CONTROL, isDisabled, labelsOf } from "./controls.js";
import { descendants, parentOf } from "./dom.js";
import { drawnStates } from "./drawn_state.js";
import { nameOf } from "./names.js";
import { blocksUnder, rangeOver, textsUnder } from "./shown.js";
import { squeeze } from "./strings.js";
import { flowsInline, isPerceivable, isShown } from "./visibility.js";

export const OPTION = "[role=option],[role=treeitem],[role^=menuitem],[role=radio]";
const TICK_BOX = "input[type=checkbox],input[type=radio],[role=checkbox]";

/** The options that say what they are, among the nodes that are shown. @param {(Element | Text)[]} nodes */
export function markedOptions(nodes) {
  const elements = nodes.filter((node) => node instanceof Element);
  const byRole = elements.filter((one) => one.matches(OPTION));
  if (byRole.length) return byRole;
  // A styled box is itself not shown, but its label is.
  const boxes = elements.map((one) => (one instanceof HTMLLabelElement ? one.control : one));
  return [...new Set(boxes)]
    .filter((one) => one !== null)
    .filter((one) => one.matches(TICK_BOX) && nameOf(one, "checkbox"));
}

/** Each block of words, for a list that gives its options no role. @param {(Element | Text)[]} nodes */
export function plainOptions(nodes) {
  const itemOf = (/** @type {Text} */ text) => {
    let item = parentOf(text);
    while (item && !item.matches(`${CONTROL},label`) && flowsInline(getComputedStyle(item)))
      item = parentOf(item);
    // A link or a button is one option, with its tick and its description.
    const whole = item?.closest("a[href],button");
    return whole && nodes.includes(whole) ? whole : item;
  };
  return [...new Set(nodes.filter((node) => node instanceof Text).map(itemOf))].filter(
    (item) => item !== null,
  );
}

/** @param {Element} inner */
const isNested = (inner) => inner.matches(`[role=group],[role=menu],${OPTION}`);

/** What a box or an attribute says, which is never a mere highlight. @param {Element} option */
function tickOf(option) {
  const box = option.matches(TICK_BOX) ? option : option.querySelector(TICK_BOX);
  const said = option.getAttribute("aria-checked") ?? box?.getAttribute("aria-checked") ?? null;
  // A tree may say so of every item, whether or not it has boxes.
  if (said === "false" && !box && option.matches("[role=treeitem]")) return null;
  if (said !== null) return said === "true";
  return box instanceof HTMLInputElement ? box.checked : null;
}

/** Whether each option shows its first icon, if the list keeps room for a tick by hiding some. @param {Element[]} options */
function drawnTicks(options) {
  const icons = options.map((option) => [...descendants(option)].find((one) => one.matches("svg,i")));
  const drawn = icons.map((icon) => (icon?.checkVisibility() ? isPerceivable(icon) : null));
  return drawn.includes(false) && !options.some((option) => option.hasAttribute("aria-expanded"))
    ? drawn
    : [];
}

/** The arrow before the words of a closed branch. @param {Element} option */
function expanderOf(option) {
  const expanded = option.getAttribute("aria-expanded");
  if (expanded === "true" || !option.matches("[role=treeitem]")) return null;
  const [text] = textsUnder(option);
  const start = text ? rangeOver(text).getBoundingClientRect().left : 0;
  const isArrow = (/** @type {Element} */ one) => {
    const box = one.getBoundingClientRect();
    const looksActive =
      one.matches("button") ||
      (expanded && (one.matches("svg,i") || getComputedStyle(one).cursor === "pointer"));
    return (
      looksActive &&
      isPerceivable(one) &&
      box.width <= 40 &&
      box.right <= start + 1 &&
      !one.matches(TICK_BOX) &&
      !one.querySelector(TICK_BOX)
    );
  };
  return [...descendants(option)].find(isArrow) ?? null;
}

/** @param {Element[]} options @param {boolean} multiple */
export function describeOptions(options, multiple) {
  const ticks = drawnTicks(options);
  const tellsSelection = options.some((option) => option.hasAttribute("aria-selected"));
  return options.map((option, index) => {
    const blocks = blocksUnder(labelsOf(option).find(isShown) ?? option, isNested);
    const name = squeeze(nameOf(option, "option"));
    const value = ["data-value", "value"].map((attribute) => option.getAttribute(attribute));
    const tick = tickOf(option) ?? ticks[index] ?? null;
    return {
      node: option,
      label: blocks.join(" ") || name,
      aliases: [name, blocks[0], option.getAttribute("title"), ...value].filter(Boolean),
      chosen: tick ?? (tellsSelection ? option.getAttribute("aria-selected") === "true" : null),
      looksTicked:
        tick !== true && drawnStates(option, getComputedStyle(option), true, false).includes("checked"),
      certain: tick !== null || multiple,
      disabled: isDisabled(option),
      expander: expanderOf(option),
    };
  });
}
