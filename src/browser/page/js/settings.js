// What a session's settings need of a document.

/**
 * Changes the storage, and gives what it then holds. Null if the document is at another origin.
 * @param {{origin: string, add: [string, string][], clear: boolean}} options
 */
function useStorage({ origin, add, clear }) {
  if (location.origin !== origin) return null;
  if (clear) localStorage.clear();
  for (const [name, value] of add) localStorage.setItem(name, value);
  const names = Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index) ?? "");
  return names.sort().map((name) => [name, localStorage.getItem(name) ?? ""]);
}

const windowSize = () => [innerWidth, innerHeight];

/** Chromium checks only the first zone that it is given. @param {{timeZone: string}} options */
function knowsTimeZone({ timeZone }) {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** A frame without an address of its own has its parent's. */
const ownOrigin = () => window.origin ?? location.origin;

/** From now on the field is shown like a password's. @param {{node: Node | null}} options */
function keepSecret({ node }) {
  const entry = node instanceof HTMLInputElement && known.get(node);
  if (entry) entry.secret = true;
}
