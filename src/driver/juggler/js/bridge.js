/**
 * Puts what the driver calls into a document's isolated world, once. The browser has no ids for nodes,
 * so they are numbered here. `globalThis` is the world's, which the page cannot see.
 * @typedef {{number: number, document: Document, steps: Record<string, (...given: any[]) => unknown>}} Bridge
 * @param {number} number
 * @param {() => (request: string, ...nodes: (Node | null)[]) => Promise<[string, ...Node[]]>} makeHelper
 * @returns {number} that of the bridge in force
 */
function installBridge(number, makeHelper) {
  const kept = /** @type {{bridge?: Bridge}} */ (globalThis);
  if (kept.bridge?.document === document) return kept.bridge.number;
  const helper = makeHelper();
  /** @type {Map<number, Node>} */
  const nodes = new Map();
  /** @type {WeakMap<Node, number>} */
  const numbers = new WeakMap();

  /** @param {Node} node */
  function numberOf(node) {
    const own = numbers.get(node) ?? number + nodes.size + 1;
    numbers.set(node, own);
    nodes.set(own, node);
    return own;
  }

  /** @param {any} thrown */
  function describe(thrown) {
    if (typeof thrown !== "object" || thrown === null) return String(thrown);
    return typeof thrown.message === "string"
      ? `${thrown.name ?? "Error"}: ${thrown.message}`
      : JSON.stringify(thrown);
  }

  /** @param {string} source @param {string} finishSource */
  async function evaluate(source, finishSource) {
    // Seen from here it is the page's original, whatever the page has put in its place.
    const runInPage = /** @type {(source: string) => any} */ (
      Reflect.get(document.defaultView ?? window, "eval")
    );
    let finish, value;
    try {
      finish = runInPage(`(${finishSource})`);
    } catch {
      return ["forbidden"];
    }
    try {
      value = runInPage(source);
    } catch (thrown) {
      return [compiles(runInPage, source) ? "thrown" : "syntax", describe(thrown)];
    }
    try {
      return ["value", await finish(value)];
    } catch (thrown) {
      return ["thrown", describe(thrown)];
    }
  }

  /** Runs none of it. @param {(source: string) => unknown} run @param {string} source */
  function compiles(run, source) {
    try {
      run(`throw 0;\n${source}`);
    } catch (thrown) {
      return thrown === 0;
    }
  }

  const steps = {
    evaluate,
    /** @param {string} request @param {...number} given */
    async call(request, ...given) {
      const [json, ...found] = await helper(request, ...given.map((own) => nodes.get(own) ?? null));
      return [json, ...found.map(numberOf)];
    },
    extend: (/** @type {(helper: unknown) => void} */ part) => part(helper),
    node: (/** @type {number} */ own) => nodes.get(own),
    /** False if the focus is not in a field of this document. @param {string} text */
    insertIntoField(text) {
      if (!document.activeElement?.matches("input,textarea")) return false;
      document.execCommand("insertText", false, text);
      return true;
    },
    title: () => document.title,
    viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight }),
    /** @param {string} timeZone */
    knowsTimeZone(timeZone) {
      try {
        return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
      } catch {
        return false;
      }
    },
  };
  kept.bridge = { number, document, steps };
  return number;
}
