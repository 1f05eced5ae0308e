// Compares texts as `content/phrase.rs` does. The patterns hold every spelling, since Playwright folds nothing.

/** @typedef {RegExp & {shown: string, amounts: number[][]}} Phrase */

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;

/** A word with a digit in it. */
export const NUMBER = Symbol("#");

/** Letters, or nothing. */
export const LETTERS = Symbol("~");

export const ANYTHING = Symbol("*");

/** A number of this value, however the page writes it. @param {string} value */
export function amount(value) {
  return /\p{L}/u.test(value) || !valuesOf(value).length ? ANYTHING : Symbol.for(value);
}

/** What the number in a word can mean, with a point or with a comma. @param {string} word */
function valuesOf(word) {
  const digits = word.replace(/^\D+|\D+$|[\s']/g, "");
  const forms = [
    /^([1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)(?:\.(\d+))?$/,
    /^([1-9]\d{0,2}(?:\.\d{2,3})*\.\d{3}|\d+)(?:,(\d+))?$/,
  ];
  const readings = forms.map((form) => form.exec(digits)).filter((found) => found !== null);
  return readings.map(([, whole, fraction = "0"]) => Number(`${whole.replace(/\D/g, "")}.${fraction}`));
}

/** A whole text, in any case and spacing. @param {(string | symbol)[]} parts @returns {Phrase} */
export function like(...parts) {
  return phrase(parts, false);
}

/** The same for the path of a URL, in which a gap stays within one segment. @param {(string | symbol)[]} parts */
export function path(...parts) {
  return phrase(parts, true);
}

/** @param {(string | symbol)[]} parts @param {boolean} isPath */
function phrase(parts, isPath) {
  const valueOf = (/** @type {string | symbol} */ part) =>
    typeof part === "string" ? undefined : Symbol.keyFor(part);
  const amounts = parts
    .filter((part) => part === NUMBER || valueOf(part))
    .map((part) => valuesOf(valueOf(part) ?? ""));
  const signs = parts.flatMap(
    (part) =>
      /** @type {(string | symbol)[]} */ (
        typeof part === "string" ? [...fold(part)] : [valueOf(part) ? NUMBER : part]
      ),
  );
  const isEdge = (/** @type {unknown} */ sign) => typeof sign === "string" && " :*/".includes(sign);
  while (isEdge(signs[0])) signs.shift();
  while (isEdge(signs.at(-1))) signs.pop();
  const isIn = (/** @type {string} */ set, /** @type {unknown} */ sign) =>
    sign === NUMBER ? set === "\\d" : typeof sign === "string" && new RegExp(`[${set}]`, "u").test(sign);
  const pieces = signs.map((sign, at) => {
    const around = [signs[at - 1] ?? " ", signs[at + 1] ?? " "];
    const word = `[^\\s${around.every((other) => other === " ") ? "" : "()"}${UNSPACED}]*`;
    if (sign === NUMBER) return isPath ? "([^/]*\\d[^/]*)" : `(${word}\\d${word}(?:\\s\\d{3}[\\d.,]*)*)`;
    if (sign === LETTERS) return `(?:(?![${UNSPACED}])[\\p{L}.])*`;
    if (typeof sign !== "string") return isPath ? "[^/]*" : "[^]*";
    if (sign !== " ") return spellings(sign);
    // Browsers differ on the spaces between parts, but a number must not run into its neighbour.
    const isNeeded = around.includes(NUMBER) || around.every((other) => isIn("\\d", other));
    return isNeeded && !around.some((other) => isIn(`${UNSPACED}\\p{P}`, other)) ? "\\s+" : "\\s*";
  });
  const edge = "[\\s:：*/…\\p{Co}\\p{Cf}]*";
  const shown = signs.length
    ? parts.map((part) => (typeof part === "string" ? part : part.description)).join("")
    : "";
  return Object.assign(new RegExp(`^${edge}${pieces.join("")}${edge}$`, "iu"), { shown, amounts });
}

/** Escaped by number, so that no sign can end the selector that Playwright puts it in. @param {string} sign */
function spellings(sign) {
  const wide = /[!-/:-@[-`{-~]/.test(sign) ? String.fromCharCode(sign.charCodeAt(0) + 0xfee0) : "";
  const all = (["её", "σς", "'‘’ʼ", '"“”„«»', "-‐‑‒–—―−"].find((same) => same[0] === sign) ?? sign) + wide;
  const escaped = all.replace(/[!-/:-@[-`{-~]/g, (one) => `\\x${one.charCodeAt(0).toString(16)}`);
  return [...all].length > 1 ? `[${escaped}]` : sign === "ß" ? "(?:ß|ss)" : escaped;
}

/** Drops what differs between two spellings of one text. @param {string} text */
export function fold(text) {
  return text
    .replace(/[\p{Default_Ignorable_Code_Point}\p{Co}]/gu, "")
    .replace(/[^²³¹¼-¾™№⁰-ₜ⅐-⅟]+/g, (plain) => plain.replaceAll("…", " ").normalize("NFKC"))
    .toLowerCase()
    .replaceAll("ё", "е")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[‐-―−]/g, "-")
    .replace(/\s+/g, " ");
}

/** @param {RegExp} wanted @param {string} text */
export function fits(wanted, text) {
  const folded = fold(text);
  const joined = folded.replace(new RegExp(`(?<=[${UNSPACED}]) (?=[${UNSPACED}])`, "gu"), "");
  return wanted.exec(folded) ?? wanted.exec(joined);
}

/** An amount must be the right one, and "0 rows saved" is no case of "# rows saved". @param {Phrase} wanted @param {string} text */
export function proves(wanted, text) {
  const isRight = (/** @type {string} */ shown, /** @type {number} */ at) =>
    wanted.amounts[at].length
      ? valuesOf(shown).some((value) => wanted.amounts[at].includes(value))
      : shown !== "0";
  return fits(wanted, text)?.slice(1).every(isRight) ?? false;
}

/** The path of a URL, with a fragment that is a route. @param {string} address */
export function routeOf(address) {
  const { pathname, hash } = new URL(address);
  const route = pathname + (/^#[/!]/.test(hash) ? hash.split("?")[0] : "");
  return route.replace(/(%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll("%", ""), "hex").toString(),
  );
}
