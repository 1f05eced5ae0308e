// Keeps the time that a very long text takes in step with its length.

/** The parser cuts a longer text into nodes of about this length. */
const LONG_TEXT = 60000;

let isHeld = false;

/** @param {Node | null} node */
export const isLongText = (node) => node instanceof Text && node.length > LONG_TEXT;

/** An engine's own tree takes time over such a text that grows with the square of its length. */
export const hasLongText = () =>
  Array.prototype.some.call(document.getElementsByTagName("pre"), ({ firstChild }) => isLongText(firstChild));

/**
 * A browser lays all of a text file out again for each piece that arrives, unless it is hidden meanwhile.
 * Such a document has no script that could notice.
 */
export function holdLayoutOfTextFile() {
  const isTextFile = /^text\/(?!html|xml)|json|javascript/.test(document.contentType);
  if (!isTextFile || document.readyState !== "loading" || !document.documentElement) return;
  isHeld = document.documentElement.hidden = true;
  document.addEventListener("readystatechange", releaseLayout, { once: true });
  // A stream may never end.
  setTimeout(releaseLayout, 3000);
}

export function releaseLayout() {
  if (isHeld) isHeld = document.documentElement.hidden = false;
}
