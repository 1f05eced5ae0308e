// Takes files as bytes, for a browser that cannot read them from the disk.

/** @type {HTMLInputElement | null} */
let probe = null;
/** @type {{name: string, type: string, lastModified: number, parts: BlobPart[]}[]} */
let received = [];

/** @param {string} base64 */
const bytesOf = (base64) => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

/** A file input that the page never sees. */
export function makeFileProbe() {
  probe = Object.assign(document.createElement("input"), { type: "file" });
  return probe;
}

/** Whether the probe's file has that size and begins so. @param {{size: number, start: string}} options */
export async function probeHolds({ size, start }) {
  const file = probe?.files?.[0];
  probe = null;
  if (file?.size !== size) return false;
  // Firefox keeps the bytes of a page's buffer from the helper, but not their text.
  const expected = new Blob([bytesOf(start)]);
  return (await file.slice(0, expected.size).text()) === (await expected.text());
}

/** Forgets the files from `index` on. @param {{index: number, name: string, kind: string, modified: number}} options */
export function beginFile({ index, name, kind, modified }) {
  received = [...received.slice(0, index), { name, type: kind, lastModified: modified, parts: [] }];
}

/** @param {{bytes: string}} options */
export function extendFile({ bytes }) {
  received.at(-1)?.parts.push(new Blob([bytesOf(bytes)]));
}

/** Puts the files in an input, and gives the sizes of those that it then holds. @param {{node: Node | null}} options */
export function giveFiles({ node }) {
  const transfer = new DataTransfer();
  for (const { name, parts, ...options } of received.splice(0))
    transfer.items.add(new File(parts, name, options));
  if (!(node instanceof HTMLInputElement)) return [];
  node.files = transfer.files;
  const sizes = Array.from(node.files, (file) => file.size);
  node.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  node.dispatchEvent(new Event("change", { bubbles: true }));
  return sizes;
}
