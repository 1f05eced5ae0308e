// The one function that jmcp calls. Arguments and results are JSON, with nodes passed beside it.

/** @type {Record<string, (options: any) => unknown>} */
const METHODS = {
  survey, adoptRoots, surroundings, guess, pulse,
  aim, lift, liftAll, corners, under, isTicked, pressVerdict, dropPoint,
  describeField, enterField, readField, paste, setValue, describeList, choose, fileInput,
  scrollAlong, scrollToNode, scrollPosition, viewport,
  serialize, links, showsText, select,
  source: () => document.documentElement.outerHTML,
};

/** @param {string} request @param {...(Node | null)} given @returns {Promise<[string, ...Node[]]>} */
async function invoke(request, ...given) {
  const revive = (/** @type {string} */ _, /** @type {any} */ value) => (value?.$handle === undefined ? value : (given[value.$handle] ?? null));
  const { method, options } = JSON.parse(request, revive);
  const result = await METHODS[method]?.(options);
  /** @type {Map<Node, number>} */
  const nodes = new Map();
  const json = JSON.stringify(result ?? null, (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (!(value instanceof Node)) return value;
    if (!nodes.has(value)) nodes.set(value, nodes.size);
    return { $handle: nodes.get(value) };
  });
  return [json, ...nodes.keys()];
}
