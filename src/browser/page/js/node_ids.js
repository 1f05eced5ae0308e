// How a node is written in JSON: as a handle that the browser passes beside it, or as a number from a
// register.

/** @type {WeakMap<Node, number>} */
const numbers = new WeakMap();
/** @type {Map<number, Node>} */
const register = new Map();
let lastNumber = 0;
let registerLimit = 10000;
/** The nodes to pass back as handles, if this call wants them so. @type {Map<Node, number> | null} */
let handles = null;

/** @param {Map<Node, number> | null} collected Is given each node that is encoded, with its position. */
export function collectHandlesIn(collected) {
  handles = collected;
}

export const usesHandles = () => handles !== null;

/** @param {Node} node */
export function encode(node) {
  if (!handles) return { $node: numberOf(node) };
  if (!handles.has(node)) handles.set(node, handles.size);
  return { $handle: handles.get(node) };
}

/** @param {Node} node */
export function numberOf(node) {
  const number = numbers.get(node) ?? ++lastNumber;
  numbers.set(node, number);
  register.set(number, node);
  return number;
}

/** @param {number} number */
export const nodeWithNumber = (number) => register.get(number) ?? null;

export function tidyRegister() {
  if (register.size < registerLimit) return;
  for (const [number, node] of register) if (!node.isConnected) register.delete(number);
  registerLimit = 2 * register.size + 10000;
}
