// Notes what changes in the document, and tells a reaction from what changes by itself.

/** More changed nodes than this are not listed: the document is read anew. */
const FLOOD = 2000;
/** Attributes that change what everything under the element is. */
const INHERITED = new Set(["aria-hidden", "aria-disabled", "inert", "disabled", "role", "contenteditable"]);
/** Attributes that change some other element, which the record does not name. */
const FAR_REACHING = new Set(["for", "slot", "aria-owns"]);
/** A first change this long after input may still be its result. */
const REACTION_MS = 3500;
/** Transitions of these move nothing and reveal nothing. */
const COSMETIC = /color|background|border|shadow|outline|fill|stroke|filter|decoration/;

const SUBMIT_BUTTON = "button:not([type=button],[type=reset]),[type=submit],[type=image]";

const newChanges = () => ({
  /** New, or different all through. @type {Set<Node>} */
  changed: new Set(),
  /** Different in itself, or in which children it has. @type {Set<Node>} */
  touched: new Set(),
  /** Its styles may have changed, and with them all that is under it. @type {Set<Element>} */
  restyled: new Set(),
  /** The words of what went away. @type {string[]} */
  removed: [],
  flood: false,
});
let changes = newChanges();

/** How each element has been changing. @type {Map<Element, {streak: number, since: number, last: number}>} */
const beats = new Map();
let lastInput = -Infinity;
let nextFrame = 0;
let lastScroll = -Infinity;
/** When a script last set a style. */
let lastStir = -Infinity;

/** @param {number} patience How long one element may go on changing before it is no longer waited for. */
const newWatch = (patience) => ({
  patience,
  count: 0,
  /** When each element first changed. @type {WeakMap<Node, number>} */
  first: new WeakMap(),
  armedAt: performance.now(),
  /** What was changing by itself before. @type {Set<Element>} */
  ticking: new Set(),
  /** Animations that were running before. @type {Set<Animation>} */
  old: new Set(),
  /** @type {Map<Element, string>} */
  invalid: new Map(),
  focus: focused(),
  /** The action pressed Enter or a submit button. */
  submitted: false,
  /** The count as the first frame after the last input began. */
  countAtFrame: -1,
});
let watch = newWatch(500);

const observer = new MutationObserver(noteMutations);
/** @type {WeakSet<Node>} */
const observed = new WeakSet();

/** @param {Document | ShadowRoot} root */
function observe(root) {
  roots.add(root);
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  root.addEventListener("invalid", noteInvalid, true);
  root.addEventListener("contentvisibilityautostatechange", ({ target }) => target instanceof Element && changes.changed.add(target), true);
}

/** @param {Event} event */
function noteInvalid(event) {
  const target = originOf(event);
  if (target instanceof Element && "validationMessage" in target && watch.invalid.size < 20) {
    watch.invalid.set(target, String(target.validationMessage));
  }
}

/** The fields that kept a form from being sent. A script that merely checks a form fires the same events. */
function refusals() {
  const invalid = [...watch.invalid].filter(([element]) => element.isConnected);
  const active = focused();
  const reported = active !== null && watch.invalid.has(active) && active !== watch.focus;
  return reported || watch.submitted ? invalid : [];
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  const now = performance.now();
  for (const record of records) {
    const target = ownNode(record.target);
    const element = target instanceof ShadowRoot ? target.host : target && elementOf(target);
    if (!target || !element) {
      changes.flood = true;
      continue;
    }
    if (record.type !== "attributes" || record.attributeName?.startsWith("aria-value")) beat(element, now);
    if (record.attributeName === "style") lastStir = now;
    if (!watch.first.has(element)) watch.first.set(element, now);
    if (now - (watch.first.get(element) ?? now) < watch.patience) watch.count++;
    if (!changes.flood) noteMutation(record, target, element);
  }
  if (changes.changed.size + changes.touched.size > FLOOD) changes = { ...newChanges(), flood: true };
}

/** @param {MutationRecord} record @param {Node} target @param {Element} element */
function noteMutation(record, target, element) {
  changes.touched.add(element);
  if (record.type === "attributes") {
    changes.restyled.add(element);
    changes.flood ||= FAR_REACHING.has(record.attributeName ?? "");
    if (INHERITED.has(record.attributeName ?? "")) changes.changed.add(element);
  } else if (record.type === "characterData") {
    changes.changed.add(target);
  } else {
    for (const node of Array.from(record.addedNodes, ownNode)) if (node) changes.changed.add(node);
    for (const node of Array.from(record.removedNodes, ownNode)) if (node instanceof Element) noteRemoved(node);
    // The space at the edge of a text depends on what stands beside it.
    for (const beside of [record.previousSibling, record.nextSibling].map(ownNode)) {
      if (beside instanceof Text) changes.touched.add(beside);
    }
  }
  if (element.matches("style,head,link")) changes.restyled.add(document.documentElement);
}

/** @param {Element} element */
function noteRemoved(element) {
  if (changes.removed.length < 5 && known.has(element) && !element.matches("script,style,textarea")) {
    const words = squeeze(element.textContent?.slice(0, 200));
    if (words) changes.removed.push(words);
  }
}

/** @param {Element} element @param {number} now */
function beat(element, now) {
  const past = beats.get(element);
  if (past && now - past.last < 10) return;
  // A list that reuses its rows as it scrolls changes them again and again, and is no clock.
  if (now - lastScroll < 150 && !(past && isRestless(element, past, now))) return void beats.delete(element);
  const reaction = now - lastInput < REACTION_MS && (!past || past.last < lastInput);
  if (past && (isRestless(element, past, now) || (!reaction && past.streak > 0 && past.streak < 3))) {
    past.streak++;
    past.last = now;
  } else {
    beats.delete(element);
    beats.set(element, { streak: reaction ? 0 : 1, since: now, last: now });
    if (beats.size > FLOOD) beats.delete(/** @type {Element} */ (beats.keys().next().value));
  }
}

/**
 * Changed again and again by itself, and has not stopped. A slow handler holds up a clock without stopping it.
 * @param {Element} element @param {{streak: number, since: number, last: number}} past @param {number} now
 */
const isRestless = (element, { streak, since, last }, now) =>
  streak >= 3 && (now - last < (3 * (last - since)) / (streak - 1) + 700 || (watch.ticking.has(element) && now - watch.armedAt < REACTION_MS));

/** Clocks and tickers: small elements only, since a list that keeps growing is news. */
function restlessElements() {
  const now = performance.now();
  const found = [...beats].filter(([element, past]) => isRestless(element, past, now) && element.isConnected);
  return found.map(([element]) => element).filter((element) => element.querySelectorAll("*").length <= 3).slice(0, 300);
}

function runningAnimations() {
  for (const root of roots) if (!root.isConnected) roots.delete(root);
  return [...(hasLayout ? roots : [])].flatMap((root) => root.getAnimations()).filter((animation) => animation.playState === "running");
}

/** The element that an animation will soon have finished moving or revealing. @param {Animation} animation */
function movedBy(animation) {
  const effect = animation.effect;
  if (!(effect instanceof KeyframeEffect) || effect.pseudoElement) return null;
  const left = Number(effect.getComputedTiming().endTime) - Number(animation.currentTime);
  const cosmetic = animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty);
  return left < 2500 && !cosmetic ? effect.target : null;
}

/** Starts watching for the reaction to an action. */
function arm() {
  releaseGuards();
  watch = newWatch(1500);
  watch.old = new Set(runningAnimations());
  watch.ticking = new Set(restlessElements());
  for (const element of watch.ticking) watch.first.set(element, -Infinity);
}

function noteInput() {
  lastInput = performance.now();
  const own = watch;
  own.countAtFrame = -1;
  cancelAnimationFrame(nextFrame);
  nextFrame = requestAnimationFrame(() => {
    noteMutations(observer.takeRecords());
    own.countAtFrame = own.count;
  });
}

/**
 * @param {{frame: boolean, sinceInput?: boolean}} options `frame` waits until the page has been drawn again. With
 * `sinceInput`, a frame that has followed the last input and changed nothing will do.
 */
async function pulse({ frame, sinceInput }) {
  if (frame && document.readyState === "loading") {
    await new Promise((parsed) => document.addEventListener("readystatechange", parsed, { once: true }));
  }
  noteMutations(observer.takeRecords());
  const before = watch.count;
  if (frame && !(sinceInput && watch.countAtFrame === before)) await new Promise(requestAnimationFrame);
  noteMutations(observer.takeRecords());
  // A ripple has nothing to read in it. Neither has a backdrop, but a dialog follows it.
  const matters = (/** @type {Element | null} */ element) =>
    element && (element.textContent?.trim() || element.querySelector(CONTROL) || element.clientHeight > innerHeight / 2);
  const parsing = document.readyState === "loading";
  return {
    changes: watch.count,
    stirred: watch.count !== before,
    animating: !parsing && runningAnimations().some((animation) => !watch.old.has(animation) && matters(movedBy(animation))),
    parsing,
  };
}

// The parser's own work is no news, and noting it slows a large page down.
roots.add(document);
if (document.readyState === "loading") document.addEventListener("readystatechange", () => observe(document), { once: true });
else observe(document);
for (const type of ["pointerdown", "pointerup", "keydown", "keyup", "input"]) {
  addEventListener(type, noteInput, { capture: true, passive: true });
}
addEventListener("keydown", (event) => (watch.submitted ||= event.key === "Enter"), true);
addEventListener("click", (event) => (watch.submitted ||= closest(originOf(event), SUBMIT_BUTTON) !== null), true);
addEventListener("scroll", () => (lastScroll = performance.now()), { capture: true, passive: true });
