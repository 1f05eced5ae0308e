// Formulas as TeX. A typesetter draws one in pieces whose order means nothing, and keeps its source or MathML beside them.

import { squeeze } from "./strings.js";

const MAX_DEPTH = 100;
/** For a formula of which the page keeps only the drawing. */
const UNREADABLE = "[formula]";

/** The `math` element that is all the content of this one. @param {Element | null} element */
function mathIn(element) {
  while (element && element.localName !== "math" && element.childNodes.length === 1)
    element = element.firstElementChild;
  return element?.localName === "math" ? element : null;
}

/** The MathML of an element that is a formula, or that holds only that and a drawing of it. @param {Element} element */
export function mathOf(element) {
  if (element.localName === "math") return element;
  if (element.childElementCount !== 2) return null;
  const [first, last] = [element.firstElementChild, element.lastElementChild];
  const isDrawing = (/** @type {Element | null} */ one) => one?.getAttribute("aria-hidden") === "true";
  const math = isDrawing(last) ? mathIn(first) : isDrawing(first) ? mathIn(last) : null;
  const hasText = () => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return math && !hasText() ? math : null;
}

/** Spaces keep two numbers apart, and a name such as `sin` from the letters beside it. @param {string[]} parts */
const inRow = (parts) =>
  parts.reduce((row, part) => {
    const touches = /\p{L}{2} \p{L}|\p{L} \p{L}{2}|\d \d/u.test(`${row.slice(-2)} ${part.slice(0, 2)}`);
    return row + (touches ? " " : "") + part;
  }, "");

/** @param {string} sign @param {string} [script] */
const attached = (sign, script = "") => script && sign + (script.length > 1 ? `{${script}}` : script);

/** @param {Element} element @param {number} depth @returns {string} */
function toTex(element, depth) {
  if (/^(annotation|mphantom)/.test(element.localName)) return "";
  if (element.localName === "mspace") return " ";
  if (!element.firstElementChild || depth > MAX_DEPTH) {
    const text = squeeze(element.textContent).replace(/[\u2061-\u2064]/g, "");
    return element.localName === "mtext" && text ? `\\text{${text}}` : text;
  }
  const parts = Array.from(element.children, (child) => toTex(child, depth + 1));
  const [first = "", second = "", third = ""] = parts;
  const base = /^(.?|[\p{L}\d.]+|\(.*\))$/u.test(first) ? first : `{${first}}`;
  switch (element.localName) {
    case "mfrac":
      return /^0(\D*)$/.test(element.getAttribute("linethickness") ?? "")
        ? `{${first} \\atop ${second}}`
        : `\\frac{${first}}{${second}}`;
    case "msqrt":
      return `\\sqrt{${inRow(parts)}}`;
    case "menclose": {
      const notation = element.getAttribute("notation") ?? "longdiv";
      const command =
        notation === "radical" ? "sqrt" : /^\w+strike$/.test(notation) ? "cancel" : `enclose{${notation}}`;
      return `\\${command}{${inRow(parts)}}`;
    }
    case "mroot":
      return `\\sqrt[${second}]{${first}}`;
    case "msup":
      return base + attached("^", second);
    case "msub":
    case "munder":
    case "msubsup":
    case "munderover":
      return base + attached("_", second) + attached("^", third);
    case "mover":
      return `\\overset{${second}}{${first}}`;
    case "mmultiscripts": {
      const split = [...element.children].findIndex((child) => child.localName === "mprescripts");
      const scripts = (/** @type {string[]} */ some) =>
        some.map((script, at) => attached(at % 2 ? "^" : "_", script)).join("");
      return split < 0
        ? base + scripts(parts.slice(1))
        : `{}${scripts(parts.slice(split + 1))}${base}${scripts(parts.slice(1, split))}`;
    }
    case "mfenced":
      return (element.getAttribute("open") ?? "(") + parts.join(",") + (element.getAttribute("close") ?? ")");
    case "mtable":
      return `\\begin{matrix}${parts.join(" \\\\ ")}\\end{matrix}`;
    case "mtr":
    case "mlabeledtr":
      return parts.join(" & ");
    default:
      return inRow(parts);
  }
}

/** The source that MathJax keeps: in a script up to version 2, and in an attribute from version 4. @param {Element} element */
function mathJaxSource(element) {
  if (element.localName === "mjx-container")
    return element.querySelector("[data-latex]")?.getAttribute("data-latex");
  const id = /^(MathJax-Element-\d+)-Frame$/.exec(element.getAttribute("id") ?? "")?.[1];
  const script = id ? document.getElementById(id) : null;
  return script?.matches("script[type^='math/tex']") ? script.textContent : null;
}

/** The formula that an element is, between dollar signs. @param {Element} element */
export function formulaOf(element) {
  const math = mathOf(element);
  const source =
    mathJaxSource(element) ??
    (math && (math.querySelector("annotation[encoding*=tex i]")?.textContent ?? toTex(math, 0)));
  if (source) return `$${squeeze(source).replace(/^\{\\(?:display|text)style (.*)\}$/, "$1")}$`;
  // KaTeX stacks the parts of a fraction, a power or a matrix from the bottom up.
  if (element.matches(".katex"))
    return element.querySelector(".vlist") ? UNREADABLE : `$${squeeze(element.textContent)}$`;
  return element.localName === "mjx-container" ? UNREADABLE : null;
}
