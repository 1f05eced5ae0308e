/**
 * Logged objects as a console would show them, one level deep. Calls no getter, which a page would notice.
 * @param {...any} given the kind of each object, and then the object
 */
function preview(...given) {
  const MAX_ITEMS = 100;
  /** @param {object} object @param {string} name */
  const own = (object, name) => Object.getOwnPropertyDescriptor(object, name)?.value;
  /** @param {unknown} value */
  function brief(value) {
    if (typeof value === "function") return "function";
    if (typeof value !== "object" || value === null) return String(value).slice(0, 200);
    return Array.isArray(value) ? "[…]" : "{…}";
  }
  /** @param {string} kind @param {object} object */
  function show(kind, object) {
    if (kind === "error") {
      const name = own(object, "name") ?? own(Object.getPrototypeOf(object), "name") ?? "Error";
      return `${brief(name)}: ${brief(own(object, "message") ?? "")}`;
    }
    const names = Object.keys(object);
    const items = names
      .slice(0, MAX_ITEMS)
      .map((name) => (kind === "array" ? "" : `${name}: `) + brief(own(object, name)));
    if (names.length > MAX_ITEMS) items.push("…");
    return kind === "array" ? `[${items.join(", ")}]` : `{${items.join(", ")}}`;
  }
  return given.flatMap((kind, at) => (at % 2 ? [] : [show(kind, given[at + 1])]));
}
