// What the options of a list that the page draws say, and whether they are chosen.

import { CONTROL, isDisabled, labelsOf } from "./controls.js";
import { closest, descendants, lineage, parentOf } from "./dom.js";
import { drawnStates } from "./drawn_state.js";
import { layout } from "./layout.js";
import { nameOf } from "./names.js";
import { blocksUnder, textsUnder } from "./shown.js";
import { squeeze } from "./strings.js";
import { TICK_BOX, expanderOf, ownBox } from "./tree_items.js";
import { flowsInline, isPerceivable, isShown } from "./visibility.js";

export const OPTION = "[role=option],[role=treeitem],[role^=menuitem],[role=radio]";

/** A tree in a list may wrap the words of each item in an option. @param {Element} one */
const isLabelOfItem = (one) => one.matches("[role=treeitem] [role=option]");

/** The options that say what they are, among the nodes that are shown. @param {(Element | Text)[]} nodes */
export function markedOptions(nodes) {
  const elements = nodes.filter((node) => node instanceof Element);
  const byRole = elements.filter((one) => one.matches(OPTION) && !isLabelOfItem(one));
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
const isNested = (inner) => inner.matches(`[role=group],[role=menu],${OPTION}`) && !isLabelOfItem(inner);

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

/** The box by which an item of a tree is ticked. @param {Element} option */
const boxOfItem = (option) => (option.matches("[role=treeitem]") ? ownBox(option) : null);

/** How deep each option lies in its tree, in any unit. @param {Element[]} options */
function levelsOf(options) {
  const stated = options.map((option) => Number(option.getAttribute("aria-level")));
  if (stated.every(Boolean)) return stated;
  const nested = options.map(
    (option) => lineage(option).filter((one) => one.matches("[role=treeitem]")).length,
  );
  if (nested.some((depth) => depth !== 1)) return nested;
  const indentOf = (/** @type {Element} */ option) => {
    const [text] = textsUnder(option);
    return (text && Math.round(layout.boxOfNode(text).left / 8)) || 0;
  };
  return options.map(indentOf);
}

/** The number of each option's own list, among lists that open beside each other. @param {Element[]} options */
function columnsOf(options) {
  const lists = options.map((option) =>
    option.matches("[role=treeitem]")
      ? null
      : (closest(parentOf(option), "[role=menu],[role=listbox],ul") ?? parentOf(option)),
  );
  const distinct = [...new Set(lists)];
  return lists.map((list) => distinct.indexOf(list));
}

/** @param {Element[]} options @param {boolean} multiple */
export function describeOptions(options, multiple) {
  const ticks = drawnTicks(options);
  const [levels, columns] = [levelsOf(options), columnsOf(options)];
  const tellsSelection = options.some((option) => option.hasAttribute("aria-selected"));
  return options.map((option, index) => {
    const blocks = blocksUnder(labelsOf(option).find(isShown) ?? option, isNested);
    const name = squeeze(nameOf(option, "option"));
    const value = ["data-value", "value"].map((attribute) => option.getAttribute(attribute));
    const expanded = option.getAttribute("aria-expanded");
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
      expander: expanded === "true" ? null : expanderOf(option),
      expanded: expanded === null ? null : expanded === "true",
      isBranch: expanded !== null || option.matches("[aria-haspopup]:not([aria-haspopup=false])"),
      inTree: option.matches("[role=treeitem]"),
      level: levels[index],
      column: columns[index],
      tickBox: boxOfItem(option),
    };
  });
}
