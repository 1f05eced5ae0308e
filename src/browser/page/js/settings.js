// What a session's settings need of a document.

/**
 * Changes the storage, and gives what it then holds. Null if the document is at another origin.
 * @param {{origin: string, add: [string, string][], clear: boolean}} options
 */
export function useStorage({ origin, add, clear }) {
  if (location.origin !== origin) return null;
  if (clear) localStorage.clear();
  for (const [name, value] of add) localStorage.setItem(name, value);
  const names = Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index) ?? "");
  return names.sort().map((name) => [name, localStorage.getItem(name) ?? ""]);
}

export const windowSize = () => [innerWidth, innerHeight];

/** Chromium checks only the first zone that it is given. @param {{timeZone: string}} options */
export function knowsTimeZone({ timeZone }) {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** A frame without an address of its own has its parent's. */
export const ownOrigin = () => window.origin ?? location.origin;
