// The one function that jmcp calls. Arguments and results are JSON, in which a node is either a
// handle that the browser passes beside it, or a number from the register kept here.

/** @type {Record<string, (options: any) => unknown>} */
const METHODS = {
  collectChanges: survey, adoptRoots, surroundings, guess, pulse, readTree, noteListeners, visibleListeners, useStorage, windowSize, knowsTimeZone, ownOrigin, keepSecret,
  checkActionability: aim, glance, lift, liftAll, corners, under, isTicked, pressVerdict, dropPoint,
  enterField, readField, readFieldOnceDrawn, paste, prefill, setValue, describeList, choose, fileInput,
  pointByScript, dragByScript, typeByScript, enterByScript, takeClickedFileInput,
  scrollAlong, scrollToNode, scrollPosition, viewport,
  serialize, links, showsText, select,
  source: () => document.documentElement.outerHTML,
  echo: (options) => options,
};

/** @type {WeakMap<Node, number>} */
const numbers = new WeakMap();
/** @type {Map<number, Node>} */
const register = new Map();
let lastNumber = 0;
let registerLimit = 10000;
/** The nodes to pass back as handles, if this call wants them so. @type {Map<Node, number> | null} */
let handles = null;

/** @param {Node} node */
function encode(node) {
  if (!handles) return { $node: numberOf(node) };
  if (!handles.has(node)) handles.set(node, handles.size);
  return { $handle: handles.get(node) };
}

/** @param {Node} node */
function numberOf(node) {
  const number = numbers.get(node) ?? ++lastNumber;
  numbers.set(node, number);
  register.set(number, node);
  return number;
}

function tidyRegister() {
  if (register.size < registerLimit) return;
  for (const [number, node] of register) if (!node.isConnected) register.delete(number);
  registerLimit = 2 * register.size + 10000;
}

/** @param {string} request @param {...(Node | null)} given @returns {Promise<[string, ...Node[]]>} */
async function invoke(request, ...given) {
  /** @param {string} _ @param {any} value */
  const revive = (_, value) => {
    if (value?.$handle !== undefined) return given[value.$handle] ?? null;
    return value?.$node === undefined ? value : (register.get(value.$node) ?? null);
  };
  const { method, options, wantsHandles, layout } = JSON.parse(request, revive);
  hasLayout = layout;
  const own = (handles = wantsHandles ? new Map() : null);
  const result = await METHODS[method]?.(options);
  // Another call may have run meanwhile.
  handles = own;
  const json = JSON.stringify(result ?? null, (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    return value instanceof Node ? encode(value) : value;
  });
  tidyRegister();
  return [json, ...(own?.keys() ?? [])];
}
