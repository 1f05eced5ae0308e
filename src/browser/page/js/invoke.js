// The one function that jmcp calls. Arguments and results are JSON, with nodes as node_ids.js writes them.

import { checkActionability, checkWithoutScrolling, guardPoint } from "./actionability.js";
import { collectChanges } from "./collect_changes.js";
import { contentStart } from "./content_start.js";
import { surroundings } from "./damage.js";
import { describeDocument } from "./document_facts.js";
import { adoptRoots } from "./dom.js";
import { changedSinceBlur } from "./field_blur.js";
import { asksForFolder, fileInput, takeClickedFileInput } from "./file_input.js";
import { paste, prefill, setValue } from "./fill.js";
import { showsText } from "./find_text.js";
import { checkThroughFrame, mapFromFrame } from "./frames.js";
import { guess } from "./guess.js";
import { corners, elementsAt } from "./hit_test.js";
import { keepSecret } from "./known_elements.js";
import { layout, setLayout } from "./layout.js";
import { missingContent, passOverPage } from "./lazy_content.js";
import { crawlFacts, links } from "./links.js";
import { noteListeners } from "./listeners.js";
import { nameCandidates } from "./name_search.js";
import { belongsTo } from "./neighbours.js";
import { collectHandlesIn, encode, nodeWithNumber, tidyRegister } from "./node_ids.js";
import { pressVerdict } from "./press_guard.js";
import {
  contentShift,
  finishScroll,
  scrollPosition,
  scrollToNode,
  firstInPane,
  scrollingPane,
  viewport,
} from "./scroll.js";
import { choose, describeList } from "./select.js";
import { querySelector } from "./selector.js";
import { knowsTimeZone, ownOrigin, windowSize } from "./settings.js";
import { awaitQueuedTasks, pollActivity } from "./settling.js";
import { dragByScript, enterByScript, pointByScript, typeByScript } from "./synthetic_events.js";
import { findText, selectText } from "./text_selection.js";
import { partToToggle, readToggle } from "./ticks.js";
import { awaitTimers } from "./timers.js";
import { readTree } from "./tree.js";
import { keepTypedSecret } from "./typed_fields.js";
import { releaseHeld, takeAlteredValues } from "./typed_values.js";
import { commitField, enterField, readField, readFieldOnceDrawn } from "./typing.js";
import { visibleListeners } from "./visible_listeners.js";
import { visibleTexts } from "./visible_texts.js";
import { vitals } from "./vitals.js";
import { WITHOUT_LAYOUT } from "./without_layout.js";

/** A part adds its own when it is loaded: see script.rs. @type {Record<string, (options: any) => unknown>} */
export const METHODS = {
  collectChanges,
  adoptRoots,
  surroundings,
  nameCandidates,
  contentStart,
  guess,
  visibleTexts,
  belongsTo,
  pulse: pollActivity,
  awaitQueuedTasks,
  readTree,
  noteListeners,
  visibleListeners,
  windowSize,
  knowsTimeZone,
  ownOrigin,
  keepSecret,
  keepTypedSecret,
  vitals,
  checkActionability,
  glance: checkWithoutScrolling,
  lift: checkThroughFrame,
  liftAll: mapFromFrame,
  corners,
  under: elementsAt,
  readToggle,
  partToToggle,
  guardPoint,
  pressVerdict,
  changedSinceBlur,
  takeAlteredValues,
  releaseHeld,
  findText,
  selectText,
  enterField,
  commitField,
  readField,
  readFieldOnceDrawn,
  paste,
  prefill,
  setValue,
  describeList,
  choose,
  fileInput,
  asksForFolder,
  pointByScript,
  dragByScript,
  typeByScript,
  enterByScript,
  takeClickedFileInput,
  scrollAlong: (options) => layout.scrollAlong(options),
  finishScroll,
  contentShift,
  scrollToNode,
  scrollingPane,
  firstInPane,
  scrollPosition,
  viewport,
  describeDocument,
  awaitTimers,
  passOverPage,
  missingContent,
  links,
  crawlFacts,
  showsText,
  select: querySelector,
  source: () => document.documentElement.outerHTML,
  echo: (options) => options,
};

/**
 * Gives no text for a method that it does not have yet.
 * @param {string} request @param {...(Node | null)} given @returns {Promise<[string, ...Node[]]>}
 */
export async function invoke(request, ...given) {
  /** @param {string} _ @param {any} value */
  const revive = (_, value) => {
    if (value?.$handle !== undefined) return given[value.$handle] ?? null;
    return value?.$node === undefined ? value : nodeWithNumber(value.$node);
  };
  const { method, options, wantsHandles, hasLayout } = JSON.parse(request, revive);
  if (!Object.hasOwn(METHODS, method)) return [""];
  if (!hasLayout) setLayout(WITHOUT_LAYOUT);
  const handles = wantsHandles ? new Map() : null;
  collectHandlesIn(handles);
  const result = await METHODS[method](options);
  // Another call may have run meanwhile.
  collectHandlesIn(handles);
  const json = JSON.stringify(result ?? null, (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    return value instanceof Node ? encode(value) : value;
  });
  tidyRegister();
  return [json, ...(handles?.keys() ?? [])];
}
