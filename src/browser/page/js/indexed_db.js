// Reads, writes and clears an origin's IndexedDB, in the shape that Playwright's `storageState` gives it.

import { decodeValue, encodeValue } from "./stored_values.js";

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {Keyed & {name: string, multiEntry?: boolean, unique?: boolean}} Index
 * @typedef {Keyed & {name: string, autoIncrement?: boolean, records: Record<string, unknown>[], indexes?: Index[]}} Store
 * @typedef {{name: string, version: number, stores: Store[]}} Database
 * @typedef {(name: string, reason: string) => void} LeaveOut
 */

const RECORDS_AT_ONCE = 200;
/** A cache must not take the room of the stores beside it. */
const MAX_STORE_CHARS = 8 << 20;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {IDBTransaction} transaction */
const endOf = (transaction) =>
  new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });

/** @param {IDBObjectStore | IDBIndex} keyed @returns {Keyed} */
function writtenKeyPath({ keyPath }) {
  if (keyPath === null) return {};
  return typeof keyPath === "string" ? { keyPath } : { keyPathArray: [...keyPath] };
}

/** @param {Keyed} keyed */
const keyPathOf = (keyed) => keyed.keyPathArray ?? keyed.keyPath;

async function listDatabases() {
  const all = (await window.indexedDB?.databases()) ?? [];
  return [...all].map(({ name, version }) => ({ name: name ?? "", version }));
}

/** @param {string} field @param {unknown} value */
async function writtenField(field, value) {
  const { encoded, isPlain } = await encodeValue(value);
  return isPlain ? { [field]: value } : { [`${field}Encoded`]: encoded };
}

/** @param {string} field @param {Record<string, unknown>} record */
const fieldOf = (field, record) => (field in record ? record[field] : decodeValue(record[`${field}Encoded`]));

/**
 * @param {IDBDatabase} database @param {string} name @param {number} room @param {(reason: string) => void} leaveOut
 * @returns {Promise<[Store, number]>} the store, and its length as text
 */
async function readStore(database, name, room, leaveOut) {
  // A transaction ends as soon as anything else is awaited.
  const open = () => database.transaction(name).objectStore(name);
  const first = open();
  const indexes = [...first.indexNames].map((indexName) => {
    const index = first.index(indexName);
    return { name: indexName, ...writtenKeyPath(index), multiEntry: index.multiEntry, unique: index.unique };
  });
  const empty = { name, records: [], indexes, autoIncrement: first.autoIncrement, ...writtenKeyPath(first) };
  const records = [];
  let length = 0;
  for (let range = null; ;) {
    const store = open();
    /** @type {[IDBValidKey[], unknown[]]} */
    const [keys, values] = await Promise.all([
      resultOf(store.getAllKeys(range, RECORDS_AT_ONCE)),
      resultOf(store.getAll(range, RECORDS_AT_ONCE)),
    ]);
    for (let at = 0; at < keys.length; at++) {
      try {
        const key = store.keyPath === null ? await writtenField("key", keys[at]) : {};
        const record = { ...key, ...(await writtenField("value", values[at])) };
        length += JSON.stringify(record).length;
        records.push(record);
      } catch {
        leaveOut("unwritable");
      }
      if (length > Math.min(room, MAX_STORE_CHARS)) {
        leaveOut("too_large");
        return [empty, 0];
      }
    }
    if (keys.length < RECORDS_AT_ONCE) return [{ ...empty, records }, length];
    range = IDBKeyRange.lowerBound(keys[keys.length - 1], true);
  }
}

/** Each as JSON text. @param {number} room how many characters all may have @param {LeaveOut} leaveOut */
export async function readDatabases(room, leaveOut) {
  const found = [];
  for (const { name } of await listDatabases()) {
    let database;
    try {
      const opening = indexedDB.open(name);
      // It has been deleted meanwhile, and reading must not make it anew.
      opening.onupgradeneeded = () => opening.transaction?.abort();
      database = await resultOf(opening);
      const stores = [];
      for (const storeName of [...database.objectStoreNames]) {
        const [store, length] = await readStore(database, storeName, room, (why) =>
          leaveOut(`${name}/${storeName}`, why),
        );
        stores.push(store);
        room -= length;
      }
      found.push({ name, json: JSON.stringify({ name, version: database.version, stores }) });
    } catch {
      leaveOut(name, "failed");
    } finally {
      database?.close();
    }
  }
  return found;
}

/** All of its records or none. @param {IDBDatabase} database @param {Store} store */
async function writeStore(database, { name, records }) {
  const pairs = [];
  for (const record of records) {
    const hasKey = "key" in record || "keyEncoded" in record;
    pairs.push([await fieldOf("value", record), hasKey ? await fieldOf("key", record) : undefined]);
  }
  const transaction = database.transaction(name, "readwrite");
  try {
    for (const [value, key] of pairs)
      transaction.objectStore(name).put(value, /** @type {IDBValidKey} */ (key));
  } catch (error) {
    transaction.abort();
    throw error;
  }
  await endOf(transaction);
}

/** Adds to a database of the same version. Only its page knows how to move between versions. @param {Database} wanted @param {LeaveOut} leaveOut */
export async function writeDatabase({ name, version, stores }, leaveOut) {
  if ((await listDatabases()).some((other) => other.name === name && other.version !== version)) {
    return leaveOut(name, "other_version");
  }
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const store of stores) {
      const made = opening.result.createObjectStore(store.name, {
        autoIncrement: store.autoIncrement,
        keyPath: keyPathOf(store),
      });
      for (const { multiEntry, unique, ...index } of store.indexes ?? []) {
        made.createIndex(index.name, keyPathOf(index) ?? "", { multiEntry, unique });
      }
    }
  };
  const database = await resultOf(opening);
  for (const store of stores) {
    await writeStore(database, store).catch(() => leaveOut(`${name}/${store.name}`, "failed"));
  }
  database.close();
}

/** A database that a page has open can only be emptied. @param {boolean} isInUse */
export async function clearDatabases(isInUse) {
  for (const { name } of await listDatabases()) {
    const database = await resultOf(indexedDB.open(name));
    const names = [...database.objectStoreNames];
    if (names.length) {
      const transaction = database.transaction(names, "readwrite");
      for (const store of names) transaction.objectStore(store).clear();
      await endOf(transaction);
    }
    database.close();
    if (isInUse) continue;
    const deleting = indexedDB.deleteDatabase(name);
    await Promise.race([resultOf(deleting), new Promise((resolve) => (deleting.onblocked = resolve))]);
  }
}
