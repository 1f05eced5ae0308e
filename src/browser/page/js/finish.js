// Runs in the page's own world: turns the value of an agent's script into JSON.

/** @param {unknown} given */
async function finish(given) {
  const value = await (typeof given === "function" ? given() : given);
  /** @type {unknown[]} */
  const open = [];
  /** @this {unknown} @param {string} _ @param {unknown} item */
  function plain(_, item) {
    if (typeof item === "bigint" || typeof item === "symbol" || typeof item === "function")
      return String(item);
    if (typeof item === "number" && !Number.isFinite(item)) return String(item);
    if (typeof item !== "object" || item === null) return item;
    if (item instanceof Element) return item.outerHTML.slice(0, 500);
    if (item instanceof Node) return item.textContent ?? item.nodeName;
    if (item instanceof Error || item instanceof RegExp || item instanceof Window) return String(item);
    open.length = open.lastIndexOf(this) + 1;
    if (open.includes(item)) return "[circular]";
    const listed =
      item instanceof Set ||
      item instanceof NodeList ||
      item instanceof HTMLCollection ||
      item instanceof DOMTokenList;
    const copy = item instanceof Map ? Object.fromEntries(item) : listed ? [...item] : item;
    open.push(item, copy);
    return copy;
  }
  return JSON.stringify(value, plain) ?? "null";
}
