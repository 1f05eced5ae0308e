// Small operations on text.

/** @param {string | null | undefined} text */
export const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {...string} lines Words with spaces between them. */
export const setOf = (...lines) => new Set(lines.flatMap((line) => line.split(" ")));
