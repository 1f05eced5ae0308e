// Keeps the alerts and toasts that the page shows, since they may be gone before anyone reads the tree.

import { lastActivity } from "./activity.js";
import { closest, lineage } from "./dom.js";
import { layout } from "./layout.js";
import { seenWords } from "./sight.js";
import { squeeze } from "./strings.js";
import { setOwnTimer } from "./timers.js";
import { isShown } from "./visibility.js";

const LIVE = "[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]";
const POPUP = "dialog,[role=dialog],[role=menu],[role=listbox],[role=tooltip]";
/** What is shown for less than this is a flicker. */
const GLANCE_MS = 120;
const MOST_CANDIDATES = 40;
const MOST_NOTICES = 12;
const MOST_CHARS = 400;

/**
 * @typedef {object} Notice
 * @property {number} id
 * @property {string} text
 * @property {string} content All of its element's text, which is the same while that fades in.
 * @property {Element | null} element Null once it has gone.
 * @property {boolean} live The page has marked it as a notice. Otherwise it only floats as one does.
 * @property {boolean} alert
 * @property {number} since
 */

/** @type {Notice[]} */
let notices = [];
let lastId = 0;
/** @type {Set<Element>} */
const candidates = new Set();
let timer = 0;

/** @param {Element} element @param {boolean} isNew */
export function noteCandidate(element, isNew) {
  const isLive = element.closest(LIVE) !== null;
  if (!(isLive || isNew) || candidates.size >= MOST_CANDIDATES * (isLive ? 2 : 1)) return;
  candidates.add(element);
  timer ||= setOwnTimer(lookAtCandidates, GLANCE_MS);
}

/** A text that is only there for screen readers has no size. @param {Element} element */
function shownText(element) {
  if (!(element instanceof HTMLElement) || !element.isConnected || !isShown(element)) return "";
  if (element.childElementCount > 20 || (element.textContent?.length ?? 0) > 4 * MOST_CHARS) return "";
  const isTiny = (/** @type {Element} */ one) =>
    one.clientWidth <= 2 && one.clientHeight <= 2 && getComputedStyle(one).overflow === "hidden";
  if (layout.drawn(lineage(element).slice(0, 3)).some(isTiny)) return "";
  const text = squeeze(seenWords(element, element.innerText).words);
  return text.length <= MOST_CHARS ? text : "";
}

/** @param {Element} element */
function floats(element) {
  const layer = lineage(element)
    .slice(0, 4)
    .find((one) => getComputedStyle(one).position === "fixed");
  if (!layer || closest(element, POPUP) || element.querySelector(`${POPUP},input`)) return false;
  return layer.clientHeight < innerHeight / 3 || getComputedStyle(layer).pointerEvents === "none";
}

function markGone() {
  notices = notices.filter((notice) => {
    if (!notice.element || shownText(notice.element).includes(notice.text)) return true;
    const now = notice.element.textContent === notice.content && shownText(notice.element);
    if (now) return (notice.text = now);
    notice.element = null;
    // What floats and goes after an input was a menu.
    return notice.live || lastActivity("input") < notice.since;
  });
}

function lookAtCandidates() {
  clearTimeout(timer);
  timer = 0;
  markGone();
  for (const candidate of candidates) {
    if (!candidate.isConnected) continue;
    const region = candidate.closest(LIVE);
    const marked = region ? [shownText(region) ? region : candidate] : [...candidate.querySelectorAll(LIVE)];
    const live = marked.length > 0;
    for (const element of live ? marked.slice(0, 4) : [candidate].filter(floats)) {
      const standing = notices.filter((notice) => notice.element && element.contains(notice.element));
      // A region that stacks its notices still holds the earlier ones.
      const text = squeeze(standing.reduce((rest, old) => rest.replace(old.text, ""), shownText(element)));
      const isKnown = notices.some((notice) => notice.element && notice.text.includes(text));
      const alert = element.closest("[role=alert]") !== null;
      if (/\p{L}/u.test(text) && !isKnown)
        notices.push({
          id: ++lastId,
          text,
          content: element.textContent ?? "",
          element,
          live,
          alert,
          since: performance.now(),
        });
    }
  }
  candidates.clear();
  notices = notices.slice(-MOST_NOTICES);
}

export function latestNotices() {
  if (candidates.size || notices.length) lookAtCandidates();
  return notices.map(({ id, text, element, alert, live }) => ({ id, text, gone: !element, alert, live }));
}
