// Where the unnamed world is isolated, lets it read and set the page's global variables by their names.
function borrowGlobals() {
  const view = /** @type {{wrappedJSObject?: Record<string, unknown>} | null} */ (document.defaultView);
  const page = view === globalThis ? null : view?.wrappedJSObject;
  if (!page) return;
  for (const name of Object.keys(page).filter((name) => !(name in globalThis))) {
    const set = (/** @type {unknown} */ value) => Reflect.set(page, name, value);
    Object.defineProperty(globalThis, name, { get: () => page[name], set, configurable: true });
  }
}
