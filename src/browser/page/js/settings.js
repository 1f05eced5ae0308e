// What a session's settings need of a document.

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
