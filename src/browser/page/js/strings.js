// Small operations on text.

/** @param {string | null | undefined} text */
export const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {...string} lines Words with spaces between them. */
export const setOf = (...lines) => new Set(lines.flatMap((line) => line.split(" ")));

/** A pattern for the words of every language. @param {Record<string, string | string[]>} words */
export const anyOf = (words) => `(?:${Object.values(words).flat().join("|")})`;

const UNSPACED =
  "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Myanmar}\\p{sc=Khmer}]";
const SPACE_IN_UNSPACED = new RegExp(`(?<=${UNSPACED}) (?=${UNSPACED})`, "gu");
/** @type {Record<string, string>} */
const SPELLINGS = {
  ё: "е",
  ς: "σ",
  ß: "ss",
  i̇: "i",
  "’": "'",
  "‘": "'",
  "“": '"',
  "”": '"',
  "«": '"',
  "»": '"',
};

/** The form in which texts are compared, as `content/matching/folding.rs` has it. @param {string | null} text */
export function fold(text) {
  if (!/[^\0-~]/.test(text ?? "")) return squeeze(text).toLowerCase();
  const shown = (text ?? "").replace(/[\p{Default_Ignorable_Code_Point}\p{Co}\u0640]/gu, "");
  return squeeze(shown.replace(/[^²³¹¼-¾™№⁰-ₜ⅐-⅟]+/g, (plain) => plain.normalize("NFKC")))
    .toLowerCase()
    .replace(/i\u0307|[ёςß’‘“”«»]/g, (one) => SPELLINGS[one])
    .replace(/[\u2010-\u2015−]/g, "-")
    .replace(SPACE_IN_UNSPACED, "");
}

/** Its letters and digits, folded. @param {string | null} text */
export const letters = (text) => fold(text).replace(/[^\p{L}\p{N}]+/gu, "");
