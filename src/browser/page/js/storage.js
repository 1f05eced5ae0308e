// Reads and changes what a document's origin has stored, and makes the frames from which a partition is reached.

import { descendants } from "./dom.js";
import { clearDatabases, readDatabases, writeDatabase } from "./indexed_db.js";
import { ownOrigin } from "./settings.js";

/**
 * @typedef {"local" | "session"} Area
 * @typedef {{ofTab: boolean, ofOrigin: boolean}} Scope `sessionStorage`, and all the rest
 * @typedef {Record<Area, [string, string][]> & {databases: {name: string, json: string}[]}} Contents
 */

/** @param {Scope} scope @returns {Area[]} */
const areasIn = ({ ofTab, ofOrigin }) => [
  ...(ofOrigin ? /** @type {const} */ (["local"]) : []),
  ...(ofTab ? /** @type {const} */ (["session"]) : []),
];

/** Null where the browser denies it, so that the page has none either. @param {Area} area */
function storageOf(area) {
  try {
    return area === "local" ? localStorage : sessionStorage;
  } catch (error) {
    if (/** @type {Error} */ (error).name === "SecurityError") return null;
    throw error;
  }
}

function omissions() {
  /** @type {{part: string, name: string, reason: string}[]} */
  const leftOut = [];
  /** @param {string} part @returns {(name: string, reason: string) => void} */
  const from = (part) => (name, reason) => {
    const isIt = (/** @type {(typeof leftOut)[0]} */ it) =>
      it.part === part && it.name === name && it.reason === reason;
    if (!leftOut.some(isIt)) leftOut.push({ part, name, reason });
  };
  return { leftOut, from };
}

/** Whether the origin's private file system holds anything. */
async function hasFiles() {
  try {
    /** @type {any} */
    const folder = await navigator.storage.getDirectory();
    return !(await folder.keys().next()).done;
  } catch {
    return false;
  }
}

/**
 * Null if the document is at another origin.
 * @param {{origin: string, scope: Scope, room: number}} options `room` is in characters, for the databases
 */
export async function readStorage({ origin, scope, room }) {
  if (ownOrigin() !== origin) return null;
  const { leftOut, from } = omissions();
  /** @type {Contents} */
  const contents = { local: [], session: [], databases: [] };
  for (const area of areasIn(scope)) {
    const storage = storageOf(area);
    const names = Array.from({ length: storage?.length ?? 0 }, (_, index) => storage?.key(index) ?? "");
    for (const name of names.sort()) {
      const value = storage?.getItem(name) ?? "";
      if (name.isWellFormed() && value.isWellFormed()) contents[area].push([name, value]);
      else from(area)(name, "unwritable");
    }
  }
  if (scope.ofOrigin && storageOf("local")) {
    await readDatabases(room, from("database")).then(
      (databases) => (contents.databases = databases),
      () => from("database")("", "failed"),
    );
    if (await hasFiles()) from("files")("", "unsupported");
  }
  return { contents, leftOut };
}

/**
 * Gives what it could not do, or null if the document is at another origin.
 * @param {{origin: string, clear: Scope, isInUse: boolean, add: Contents}} options
 */
export async function changeStorage({ origin, clear, isInUse, add }) {
  if (ownOrigin() !== origin) return null;
  const { leftOut, from } = omissions();
  for (const area of areasIn(clear)) storageOf(area)?.clear();
  if (clear.ofOrigin && storageOf("local"))
    await clearDatabases(isInUse).catch(() => from("database")("", "failed"));
  for (const area of areasIn({ ofTab: true, ofOrigin: true })) {
    for (const [name, value] of add[area]) {
      try {
        /** @type {Storage} */ (storageOf(area)).setItem(name, value);
      } catch {
        from(area)(name, "failed");
      }
    }
  }
  for (const { name, json } of add.databases) {
    await writeDatabase(JSON.parse(json), from("database")).catch(() => from("database")(name, "failed"));
  }
  return leftOut;
}

/** The document's origin, and the elements that hold its frames. */
export const originAndFrames = () => [
  ownOrigin(),
  [...descendants(document)].filter((element) => element.matches("iframe, frame")),
];

/** Gives its element once it has loaded. @param {{url: string}} options */
export function addFrame({ url }) {
  const frame = document.createElement("iframe");
  frame.src = url;
  return new Promise((resolve) => {
    frame.addEventListener("load", () => resolve(frame));
    (document.documentElement ?? document).append(frame);
  });
}

/** Leaves no entry in the tab's history. @param {{url: string}} options */
export const replacePage = ({ url }) => location.replace(url);
