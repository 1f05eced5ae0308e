// Whether the engine lays pages out. Where it does not, boxes and hit tests mean nothing.

let laysOut = true;

export const hasLayout = () => laysOut;

/** Each call says so anew. @param {boolean} value */
export function setHasLayout(value) {
  laysOut = value;
}
