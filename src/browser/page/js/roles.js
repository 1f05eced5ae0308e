// Roles from markup, after HTML-AAM and WAI-ARIA.

import { isEditingHost } from "./controls.js";
import { closest, parentOf } from "./dom.js";
import { setOf } from "./strings.js";

const ARIA_ROLES = setOf(
  "alert alertdialog application article banner blockquote button caption cell checkbox code columnheader",
  "combobox complementary contentinfo definition deletion dialog document emphasis feed figure form generic",
  "grid gridcell group heading image img insertion link list listbox listitem log main mark marquee math",
  "menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph",
  "presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox",
  "separator slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term",
  "textbox time timer toolbar tooltip tree treegrid treeitem",
);

/** @type {Record<string, string>} */
const TAG_ROLES = {
  abbr: "abbr",
  article: "article",
  aside: "complementary",
  audio: "audio",
  blockquote: "blockquote",
  button: "button",
  canvas: "canvas",
  caption: "caption",
  code: "code",
  dd: "definition",
  del: "deletion",
  details: "group",
  dialog: "dialog",
  dt: "term",
  em: "emphasis",
  fieldset: "group",
  figure: "figure",
  form: "form",
  frame: "iframe",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  hr: "separator",
  iframe: "iframe",
  ins: "insertion",
  label: "label",
  li: "listitem",
  main: "main",
  mark: "mark",
  math: "math",
  menu: "list",
  meter: "meter",
  nav: "navigation",
  ol: "list",
  optgroup: "group",
  option: "option",
  output: "status",
  p: "paragraph",
  progress: "progressbar",
  s: "deletion",
  search: "search",
  strong: "strong",
  sub: "subscript",
  sup: "superscript",
  td: "cell",
  textarea: "textbox",
  time: "time",
  tr: "row",
  ul: "list",
  video: "video",
};

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  color: "color",
  date: "date",
  "datetime-local": "datetime",
  file: "button",
  image: "button",
  month: "datetime",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
  time: "clock",
  week: "datetime",
};

/** Whether a table holds data, as opposed to laying a page out. @param {Element} table */
const holdsData = (table) =>
  table.hasAttribute("summary") ||
  table.querySelector(":scope>caption,:scope>thead,:scope>*>tr>th") !== null ||
  table.querySelectorAll(":scope>*>tr").length >= 20 ||
  Number(table.getAttribute("border")) > 0;

/** @param {Element} element */
function implicitRole(element) {
  const tag = element.localName;
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("onclick") ? "link" : "";
    case "input": {
      const role = INPUT_ROLES[/** @type {HTMLInputElement} */ (element).type] ?? "textbox";
      return element.hasAttribute("list") && /box|spin/.test(role) && role !== "checkbox" ? "combobox" : role;
    }
    case "select":
      return element.hasAttribute("multiple") || Number(element.getAttribute("size")) > 1
        ? "listbox"
        : "combobox";
    case "img":
      return element.getAttribute("alt") === "" && !element.hasAttribute("title") ? "" : "image";
    case "svg":
      return element.querySelector(":scope>title") || element.hasAttribute("aria-label") ? "image" : "";
    case "header":
    case "footer":
      return closest(parentOf(element), "article,aside,main,nav,section,[role=main]")
        ? ""
        : tag === "header"
          ? "banner"
          : "contentinfo";
    case "section":
      return element.matches("[aria-label],[aria-labelledby]") ? "region" : "";
    case "summary":
      return element.parentElement?.localName === "details" ? "button" : "";
    case "table":
      return holdsData(element) ? "table" : "";
    case "th":
      return element.getAttribute("scope") === "row" ? "rowheader" : "columnheader";
    default:
      return isEditingHost(element) ? "textbox" : (TAG_ROLES[tag] ?? "");
  }
}

/** @param {Element} element */
export function roleOf(element) {
  const said = element
    .getAttribute("role")
    ?.toLowerCase()
    .split(/\s+/)
    .find((role) => ARIA_ROLES.has(role) || role.startsWith("doc-"));
  if (!said || TAG_ROLES[element.localName] === "iframe") return implicitRole(element);
  // What can take the focus cannot be mere presentation.
  if (said === "none" || said === "presentation")
    return element.matches("a[href],button,input,select,textarea") ? implicitRole(element) : "";
  return { generic: "", img: "image" }[said] ?? said;
}
