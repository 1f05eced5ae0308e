// The values of IndexedDB as JSON, in the notation of Playwright's `storageState`. `blob` and `cryptoKey` are additions.

const MAX_DEPTH = 100;
const CHUNK_BYTES = 0x8000;

/** The constructors of the views, by their short names. @type {Record<string, string>} */
const VIEWS = {
  i8: "Int8Array",
  ui8: "Uint8Array",
  ui8c: "Uint8ClampedArray",
  i16: "Int16Array",
  ui16: "Uint16Array",
  i32: "Int32Array",
  ui32: "Uint32Array",
  f32: "Float32Array",
  f64: "Float64Array",
  bi64: "BigInt64Array",
  bui64: "BigUint64Array",
};

/** @param {unknown} value */
const kindOf = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    text += String.fromCharCode(...bytes.slice(at, at + CHUNK_BYTES));
  }
  return btoa(text);
}

/** Firefox lets this world read a page's buffer only as a copy. @param {ArrayBufferLike} buffer */
function bytesOf(buffer) {
  const bytes = new Uint8Array(buffer.byteLength);
  bytes.set(new Uint8Array(buffer));
  return bytes;
}

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/**
 * Gives the notation, and whether plain JSON says the same. Throws for a value that no file can hold.
 * @param {unknown} whole
 */
export async function encodeValue(whole) {
  /** Containers are numbered from 1, in the order in which they are met. @type {Map<unknown, number>} */
  const numbers = new Map();
  let isPlain = true;

  /** @param {any} value @param {number} depth @returns {Promise<unknown>} */
  async function encode(value, depth) {
    if (depth > MAX_DEPTH || (typeof value === "string" && !value.isWellFormed()))
      throw new RangeError("no JSON");
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (Number.isFinite(value) && !Object.is(value, -0)) return value;
    if (value === null) return { v: "null" };
    // Firefox hides all of a page's set or map from this world.
    if (/^(Opaque|Set|Map)$/.test(kindOf(value))) value = value.wrappedJSObject ?? value;
    const kind = Array.isArray(value) ? "Array" : kindOf(value);
    if (numbers.has(value) || (kind !== "Array" && kind !== "Object")) isPlain = false;
    if (numbers.has(value)) return { ref: numbers.get(value) };
    const members = membersOf(kind, value);
    if (!members) return encodeLeaf(kind, value);
    numbers.set(value, numbers.size + 1);
    /** @type {unknown[]} */
    const list = [kind[0].toLowerCase()];
    for (const member of members) list.push(await encode(member, depth + 1));
    return list;
  }

  const encoded = await encode(whole, 0);
  return { encoded, isPlain };
}

/** @param {string} kind @param {any} value @returns {unknown[] | null} */
function membersOf(kind, value) {
  if (kind === "Array" || kind === "Set") return [...value];
  if (kind === "Map") return [...value].flat();
  return kind === "Object" ? Object.entries(value).flat() : null;
}

/** @param {string} kind @param {any} value */
async function encodeLeaf(kind, value) {
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object") return { v: Object.is(value, -0) ? "-0" : String(value) };
  const view = Object.keys(VIEWS).find((name) => VIEWS[name] === kind);
  if (view) {
    const bytes = bytesOf(value.buffer).subarray(value.byteOffset, value.byteOffset + value.byteLength);
    return { ta: { b: toBase64(bytes), k: view } };
  }
  switch (kind) {
    case "Date":
      return { d: value.toISOString() };
    case "RegExp":
      return { r: { p: value.source, f: value.flags } };
    case "Error":
      return { e: { n: value.name, m: value.message, s: value.stack ?? "" } };
    case "ArrayBuffer":
      return { ab: { b: toBase64(bytesOf(value)) } };
    case "Blob":
    case "File": {
      const { type, name, lastModified } = value;
      return { blob: { b: toBase64(bytesOf(await value.arrayBuffer())), type, name, lastModified } };
    }
    case "CryptoKey": {
      const jwk = await crypto.subtle.exportKey("jwk", value);
      const { name, hash, namedCurve } = value.algorithm;
      return {
        cryptoKey: { jwk, algorithm: { name, hash: hash?.name, namedCurve }, usages: [...value.usages] },
      };
    }
    default:
      throw new TypeError(kind);
  }
}

/** Older versions of Playwright wrote a container as an object with its number. @param {any} node */
function asList(node) {
  if (Array.isArray(node)) return node;
  if (node.a) return ["a", ...node.a];
  return node.o ? ["o", ...node.o.flatMap((/** @type {any} */ { k, v }) => [k, v])] : null;
}

/** Throws for a notation that it does not know. @param {unknown} whole */
export async function decodeValue(whole) {
  /** @type {Map<number, unknown>} */
  const containers = new Map();

  /** @param {any} node @returns {Promise<unknown>} */
  async function decode(node) {
    if (typeof node !== "object" || node === null) return node;
    if ("ref" in node) return containers.get(node.ref);
    const list = asList(node);
    if (!list) return decodeLeaf(node);
    const [tag, ...rest] = list;
    /** @type {any} */
    const container = { a: [], o: {}, m: new Map(), s: new Set() }[/** @type {"a"} */ (tag)];
    if (!container) throw new TypeError("unknown notation");
    containers.set(node.id ?? containers.size + 1, container);
    for (let at = 0; at < rest.length; at++) {
      const first = await decode(rest[at]);
      if (tag === "a") container.push(first);
      else if (tag === "s") container.add(first);
      else if (tag === "m") container.set(first, await decode(rest[++at]));
      // An assignment to `__proto__` would make no property.
      else
        Object.defineProperty(container, String(first), { value: await decode(rest[++at]), ...AS_ASSIGNED });
    }
    return container;
  }

  return decode(whole);
}

const AS_ASSIGNED = { enumerable: true, writable: true, configurable: true };

/** @param {any} node */
function decodeLeaf({ v, d, bi, r, e, ab, ta, blob, cryptoKey }) {
  if (v) return v === "undefined" ? undefined : v === "null" ? null : Number(v);
  if (d !== undefined) return new Date(d ?? NaN);
  if (bi) return BigInt(bi);
  if (r) return new RegExp(r.p, r.f);
  if (e) return Object.assign(new Error(e.m), { name: e.n, stack: e.s });
  if (ab) return fromBase64(ab.b).buffer;
  if (ta) return new /** @type {any} */ (globalThis)[VIEWS[ta.k]](fromBase64(ta.b).buffer);
  if (blob) {
    const parts = [fromBase64(blob.b)];
    return blob.name === undefined ? new Blob(parts, blob) : new File(parts, blob.name, blob);
  }
  if (cryptoKey)
    return crypto.subtle.importKey("jwk", cryptoKey.jwk, cryptoKey.algorithm, true, cryptoKey.usages);
  throw new TypeError("unknown notation");
}
