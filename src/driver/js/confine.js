// Runs in the page's own world, before its scripts, and closes the ways out that interception does not see.

function confine() {
  const page = /** @type {any} */ (globalThis);
  /** @param {any} owner @param {string} name @param {unknown} result */
  const disable = (owner, name, result) => {
    if (owner?.[name]) owner[name] = () => result;
  };
  // The first request of a new window leaves before anyone can be asked.
  disable(page, "open", null);
  disable(page.HTMLFormElement?.prototype, "submit", undefined);
  addEventListener("submit", (event) => event.preventDefault(), true);
  /** @param {Event} event */
  const stay = (event) => {
    if (event.composedPath().some((node) => node instanceof HTMLAnchorElement)) event.preventDefault();
  };
  addEventListener("click", stay, true);
  // A link outside the document sends the window no event.
  page.HTMLAnchorElement.prototype.click = () => {};

  disable(page.WebSocket?.prototype, "send", undefined);
  delete page.SharedWorker;
  delete page.WebTransport;
  delete page.Navigator?.prototype.serviceWorker;

  // What a page sends as it is left outlives its tab.
  disable(page.Navigator?.prototype, "sendBeacon", true);
  delete page.fetchLater;
  // So does a `keepalive` request that is still paused then, and Chromium lets it go.
  const { fetch } = page;
  /** @param {any} resource @param {RequestInit} [options] */
  page.fetch = (resource, options) =>
    fetch(resource, options?.keepalive || resource?.keepalive ? { ...options, keepalive: false } : options);
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange", "freeze"])
    addEventListener(type, (event) => event.stopImmediatePropagation(), true);
}
