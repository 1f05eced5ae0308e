// Which list widget a target stands for, and the parts of it that show while it is closed.

import { labelledBy, maySpeakFor, referrers, widgetBeside } from "./captions.js";
import { CONTROL, controlOf } from "./controls.js";
import { closest, descendants, elementOf, holds, lineage, parentOf, rootOf } from "./dom.js";
import { layout } from "./layout.js";
import { squeeze } from "./strings.js";
import { isPerceivable, isShown } from "./visibility.js";

export const OPENER = "[role=combobox],[aria-haspopup]:not([aria-haspopup=false])";
const LIST = `${OPENER},[role=listbox],[role=radiogroup],[role=tree],[role=menu]`;

/** The elements that this one opens. @param {Element} element */
export const controlledBy = (element) =>
  ["aria-controls", "aria-owns"]
    .flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? [])
    .flatMap((id) => (id && (rootOf(element).getElementById(id) ?? document.getElementById(id))) || []);

/** The widget that a page shows in place of a native list. @param {HTMLSelectElement} select */
export function widgetFor(select) {
  if (isShown(select) && !layout.isConcealed(select)) return null;
  const labels = [...select.options].map((option) => squeeze(option.label)).filter(Boolean);
  const standsIn = (/** @type {Element} */ one) => {
    if (one.matches("label,select") || !isShown(one)) return false;
    if (one.matches(OPENER) || one.querySelector(OPENER)) return true;
    const text = squeeze(one.textContent);
    return (
      labels.includes(text) ||
      (labels.length > 1 && labels.slice(0, 3).every((label) => text.includes(label)))
    );
  };
  const around = lineage(select)
    .slice(1, 3)
    .find((one) => one.matches(`${OPENER},[tabindex='0']`) && isShown(one));
  const beside = [select.nextElementSibling, select.previousElementSibling];
  return around ?? beside.find((one) => one && standsIn(one)) ?? null;
}

/** The native list in whose place the page shows this element. @param {Element} element */
export function listReplacedBy(element) {
  // The part that has the role may lie in wrappers of the widget's own.
  for (const widget of lineage(element).slice(0, element.matches(OPENER) ? 3 : 1)) {
    const near = [widget.previousElementSibling, widget.nextElementSibling];
    const lists = [
      widget === element ? element.querySelector(":scope>select,:scope>*>select") : null,
      ...near,
    ];
    const list = lists.find((one) => one instanceof HTMLSelectElement && widgetFor(one) === widget);
    if (list) return list;
  }
  return null;
}

/** The list that these words are the label of. @param {Element} element */
export function listLabelledBy(element) {
  const own = controlOf(element);
  if (own === element && element.matches(CONTROL)) return null;
  if (own !== element && own && holds(own, element) && own.localName !== "label") return null;
  const isList = (/** @type {Element} */ one) =>
    one instanceof HTMLSelectElement ? widgetFor(one) : one.matches(OPENER) && !holds(one, element);
  return labelledBy(element).some(isList) ? listControlOf(element) : null;
}

/** @param {Element} element */
function onlyListIn(element) {
  const all = [...descendants(element)].filter((one) => one.matches(LIST) && isShown(one));
  const boxes = all.filter((one) => one.matches("[role=combobox]"));
  const [first, ...others] = boxes.length ? boxes : all;
  return first && others.every((other) => holds(first, other)) ? first : null;
}

/** The list that a node is, labels, holds or lies in. Failing that, its own element. @param {Node} node */
export function listControlOf(node) {
  const [own, element] = [controlOf(node), elementOf(node)];
  if (!own || !element) return null;
  const widget = own instanceof HTMLSelectElement ? widgetFor(own) : null;
  if (widget) return widget.matches(LIST) ? widget : (onlyListIn(widget) ?? widget);
  const near = lineage(element).slice(0, 3);
  const isCaption =
    own === element && !element.firstElementChild && getComputedStyle(element).cursor !== "pointer";
  const beside = isCaption || own.matches("label") ? near.slice(1).map(onlyListIn).find(Boolean) : null;
  const found =
    (own.matches("input") && !own.matches(LIST) ? closest(own, "[role=combobox]") : null) ??
    (own.matches(`${LIST},input,button`) ? own : null) ??
    labelledBy(element).find((one) => one.matches(LIST) && isShown(one)) ??
    onlyListIn(element) ??
    closest(element, LIST) ??
    (beside && maySpeakFor(element, beside) ? beside : null) ??
    widgetBeside(element) ??
    own;
  // An open list often has the name of the control that opened it.
  const opener = ["aria-controls", "aria-owns"].flatMap((name) => referrers(found, name));
  return (found.matches(OPENER) ? null : opener.find((one) => one.matches(OPENER))) ?? found;
}

/** The box around a control in which its value is drawn. @param {Element} control */
export function valueBoxOf(control) {
  const isAnother = (/** @type {Element} */ one) =>
    !holds(one, control) &&
    !holds(control, one) &&
    isShown(one) &&
    !one.matches("[aria-hidden=true],[tabindex='-1']");
  const room = Math.max(3 * layout.boxOf(control).height, 120);
  let valueBox = control;
  for (const around of lineage(control).slice(1, 7)) {
    if (
      around.matches("body,form,main,dialog,[role=dialog],tr") ||
      around.getBoundingClientRect().height > room
    )
      break;
    if ([...around.querySelectorAll("[role=combobox],select,textarea")].some(isAnother)) break;
    valueBox = around;
  }
  return valueBox;
}

/** What to press to open a list whose own element may be a sliver. @param {Element} control */
export function openerOf(control) {
  const isRoomy = (/** @type {Element} */ one) => isPerceivable(one) && layout.boxOf(one).width >= 12;
  return lineage(control).slice(0, 4).find(isRoomy) ?? control;
}

/** The native list that a widget keeps its value in. @param {Element} valueBox @param {Element} control */
export function nativeListBehind(valueBox, control) {
  const lists = [...((parentOf(valueBox) ?? valueBox).querySelectorAll("select") ?? [])];
  return (
    lists.find((select) => {
      const widget = widgetFor(select);
      return widget && holds(widget, control);
    }) ?? null
  );
}
