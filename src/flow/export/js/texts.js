// Compares texts as `content/phrase.rs` does. The patterns hold every spelling, since Playwright folds nothing.

/** @typedef {RegExp & {shown: string}} Phrase */

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;

/** A word with a digit in it. */
export const NUMBER = Symbol("#");

/** Letters, or nothing. */
export const LETTERS = Symbol("~");

export const ANYTHING = Symbol("*");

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
  const signs = parts.flatMap(
    (part) => /** @type {(string | symbol)[]} */ (typeof part === "string" ? [...fold(part)] : [part]),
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
  return Object.assign(new RegExp(`^${edge}${pieces.join("")}${edge}$`, "iu"), { shown });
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

/** "0 rows saved" is no case of "# rows saved". @param {RegExp} wanted @param {string} text */
export function proves(wanted, text) {
  return fits(wanted, text)?.slice(1).includes("0") === false;
}

/** The path of a URL, with a fragment that is a route. @param {string} address */
export function routeOf(address) {
  const { pathname, hash } = new URL(address);
  const route = pathname + (/^#[/!]/.test(hash) ? hash.split("?")[0] : "");
  return route.replace(/(%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll("%", ""), "hex").toString(),
  );
}
