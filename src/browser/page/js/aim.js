// Finds a point at which the pointer really reaches a target, and checks that a press lands there.

/** @typedef {{x: number, y: number}} Point */

/** Where in a box to try, as shares of its width and height. */
const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.06, 0.5], [0.94, 0.5], [0.06, 0.1], [0.94, 0.1], [0.06, 0.9], [0.94, 0.9]];
/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];
const PRESS_EVENTS = ["pointermove", "pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"];
/** A guard that nobody collects must not hold back a person's own input for long. After that it only watches. */
const GUARD_MS = 3000;

/** @type {{accepts: (hit: Element | null) => boolean, until: number, hovered: boolean, pressed: boolean, released: boolean, blocked: boolean, strayed: boolean} | null} */
let pressGuard = null;

/** The boxes of a node, or of the given words in a text. @param {Node} node @param {string} [words] */
function boxesOf(node, words = "") {
  const sized = (/** @type {DOMRectList} */ list) => [...list].filter((box) => box.width > 0 && box.height > 0);
  const own = node instanceof Element ? sized(node.getClientRects()) : [];
  if (own.length) return own;
  const range = document.createRange();
  range.selectNodeContents(node);
  const at = node instanceof Text && words ? node.data.toLowerCase().indexOf(words.toLowerCase()) : -1;
  if (node instanceof Text && at >= 0 && at + words.length <= node.length) {
    range.setStart(node, at);
    range.setEnd(node, at + words.length);
  }
  return sized(range.getClientRects());
}

/** @param {Element} element @returns {HTMLLabelElement[]} */
function labelsOf(element) {
  // Each list costs a walk of the whole document.
  if (!element.id && !element.closest("label")) return [];
  // Firefox keeps a label on the list after its `for` has changed.
  return [...(/** @type {HTMLInputElement} */ (element).labels ?? [])].filter((label) => !label.htmlFor || label.htmlFor === element.id);
}

/** Whether a pointer over `hit` is over the target. @param {Element} target @param {boolean} typing */
const reaches = (target, typing) => (/** @type {Element | null} */ hit) => {
  if (!hit) return false;
  if (holds(target, hit)) return true;
  if (labelsOf(target).some((label) => holds(label, hit)) && controlOf(hit) === target) return true;
  if (!target.matches(CONTROL) && holds(hit, target)) return closest(target, CONTROL) === hit || getComputedStyle(target).display === "contents";
  return typing && isDressing(hit, target);
};

/** A placeholder or a chosen value that a widget draws over its own field. @param {Element} hit @param {Element} field */
function isDressing(hit, field) {
  const widget = lineage(field).slice(1, 4).find((element) => holds(element, hit));
  const room = Math.max(field.getBoundingClientRect().height * 3, 60);
  return Boolean(widget && widget.getBoundingClientRect().height <= room && getComputedStyle(hit).position !== "fixed");
}

/** @param {DOMRect[]} boxes @param {Element} target @param {(hit: Element | null) => boolean} accepts */
function findPoint(boxes, target, accepts) {
  /** @type {{point?: Point, cover?: Element}} */
  const found = {};
  for (const box of boxes.slice(0, 8)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across = 0, down = 0] of width >= 1 && height >= 1 ? SPOTS : []) {
      const point = { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
      const hit = elementAt(point.x, point.y);
      if (!accepts(hit)) {
        if (hit) found.cover ??= hit;
        continue;
      }
      // The middle of a card may be its Delete button.
      const chain = lineage(hit);
      const inner = chain.slice(0, Math.max(chain.indexOf(target), 0));
      if (!inner.some((one) => one.matches(CONTROL) || known.get(one)?.mark.includes("clickable"))) return { point };
      if (boxes.length === 1 && target.querySelectorAll(CONTROL).length <= 1 && !found.point) found.point = point;
    }
  }
  return found;
}

/** The overlay that `hit` is part of, and the elements from there down to it. @param {Element} hit @param {Element} target */
function coverOf(hit, target) {
  const chain = lineage(hit).filter((element) => element === hit || !holds(element, target)).toReversed();
  const placed = (/** @type {RegExp} */ how) => chain.findIndex((element) => how.test(getComputedStyle(element).position));
  const start = [placed(/fixed|sticky/), placed(/absolute/), chain.length - 1].find((index) => index >= 0);
  const cover = chain.slice(start);
  const modal = blockingModal();
  return { state: "covered", cover: modal && !holds(modal, target) ? [modal] : cover, hint: guessName(hit) || hit.localName };
}

/** @param {Element} element @param {number} attempt */
function bringIntoView(element, attempt) {
  const boxed = lineage(element).find((one) => one.getClientRects().length) ?? element;
  boxed.scrollIntoView({ block: ALIGNMENTS[attempt % 3] ?? "center", inline: attempt % 3 ? "nearest" : "center", behavior: "instant" });
}

/** @param {Element} element */
function motionOf(element) {
  const chain = lineage(element);
  const animations = chain.flatMap((one) => one.getAnimations()).filter((animation) => animation.playState === "running");
  return { arriving: animations.some(movedBy), unsteady: animations.length > 0 || performance.now() - Math.max(lastStir, lastScroll) < 60 };
}

/**
 * `scroll` asks for the nth way of scrolling, since a frame above this one hid the last point.
 * @typedef {{node: Node | null, purpose: "press" | "hover" | "type", words: string, scroll: number | null}} Aim
 */

/** @param {Aim} options @param {number} scrolls How many ways of scrolling may be tried. */
function aim(options, scrolls = ALIGNMENTS.length) {
  const field = options.purpose === "type" && options.node?.isConnected ? describeField(options.node) : undefined;
  if (field === null) return { state: "unfit" };
  const seen = sight({ ...options, node: field?.node ?? options.node }, scrolls);
  return seen.state === "ready" ? { ...seen, field } : seen;
}

/** Aims without scrolling, at a target that may yet be refused. @param {Pick<Aim, "node" | "purpose">} options */
const glance = (options) => aim({ ...options, words: "", scroll: null }, 0);

/** @param {Aim} options @param {number} scrolls */
function sight({ node, purpose, words, scroll }, scrolls) {
  const target = node?.isConnected ? elementOf(node) : null;
  if (!node || !target) return { state: "gone" };
  if (purpose !== "hover" && isDisabled(controlOf(node) ?? node)) return { state: "disabled" };
  if (!hasLayout) return aimByStyle(target, purpose);
  const accepts = reaches(target, purpose === "type");
  // A styled checkbox is pressed through its label, and a code editor's own field cannot be seen.
  const unseen = !isPlain(target) || (target instanceof HTMLTextAreaElement && isConduit(target));
  const standIns = !unseen ? [] : purpose === "type" ? lineage(target).slice(1).filter(isPlain).slice(0, 1) : labelsOf(target);
  const shown = node === target ? [...standIns, target, ...labelsOf(target)].filter((one) => isShown(one) || !one.checkVisibility() && isRendered(one)) : [node];
  const surfaces = shown.filter((one) => boxesOf(one).length);
  const first = surfaces[0] && elementOf(surfaces[0]);
  if (!first || (purpose === "type" && !isShown(target))) return { state: "hidden" };
  const within = purpose === "type" && standIns[0] ? reaches(standIns[0], true) : accepts;
  const look = () => findPoint(surfaces.flatMap((one) => boxesOf(one, words)), target, within);
  if (scroll !== null) bringIntoView(first, scroll);
  let found = look();
  let scrolled = scroll !== null;
  for (let attempt = 0; !found.point && attempt < scrolls; attempt++) {
    const top = first.getBoundingClientRect().top;
    bringIntoView(first, attempt);
    scrolled ||= first.getBoundingClientRect().top !== top;
    const again = look();
    found = again.point ? again : { ...again, ...found };
  }
  const { arriving, unsteady } = motionOf(first);
  if (arriving) return { state: "moving" };
  if (!found.point) return found.cover && !holds(found.cover, target) ? coverOf(found.cover, target) : unreachable(target);
  if (purpose === "press") guardPress(accepts);
  return { state: "ready", point: found.point, unsteady: unsteady || scrolled, ticked: isTicked({ node }) };
}

/** @param {Element} target */
function unreachable(target) {
  const modal = blockingModal();
  if (modal && !holds(modal, target)) return coverOf(modal, target);
  return { state: getComputedStyle(target).pointerEvents === "none" || closest(target, "[inert]") ? "disabled" : "hidden" };
}

/** Takes a point from a frame's viewport to this one, through any transform. @param {Element} owner @param {Point} point */
function throughFrame(owner, point) {
  let matrix = new DOMMatrix();
  for (const element of lineage(owner)) {
    const { transform, rotate, scale, zoom } = getComputedStyle(element);
    const [scaleX = 1, scaleY = scaleX] = scale === "none" ? [] : scale.split(" ").map(Number);
    const own = new DOMMatrix().scale(Number(zoom) || 1).rotate(parseFloat(rotate) || 0).scale(scaleX, scaleY);
    matrix = own.multiply(new DOMMatrix(transform === "none" ? undefined : transform)).multiply(matrix);
  }
  // An affine transform takes the middle of a box to the middle of its bounds.
  const style = getComputedStyle(owner);
  const { offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (owner);
  const x = point.x + owner.clientLeft + parseFloat(style.paddingLeft) - offsetWidth / 2;
  const y = point.y + owner.clientTop + parseFloat(style.paddingTop) - offsetHeight / 2;
  const bounds = owner.getBoundingClientRect();
  return {
    x: bounds.left + bounds.width / 2 + matrix.a * x + matrix.c * y,
    y: bounds.top + bounds.height / 2 + matrix.b * x + matrix.d * y,
  };
}

/** @param {{owner: Element | null, point: Point}} options */
function lift({ owner, point }) {
  if (!owner?.isConnected) return { state: "gone" };
  if (!hasLayout) return aimByStyle(owner, "hover");
  const lifted = throughFrame(owner, point);
  const hit = elementAt(lifted.x, lifted.y);
  const { arriving, unsteady } = motionOf(owner);
  if (arriving) return { state: "moving" };
  if (hit === owner) return { state: "ready", point: lifted, unsteady };
  return hit && !holds(hit, owner) ? coverOf(hit, owner) : { state: "hidden" };
}

/** @param {{owner: Element | null, points: Point[]}} options */
const liftAll = ({ owner, points }) => (owner ? points.map((point) => throughFrame(owner, point)) : []);

/** The corners of each node's box, in this viewport. @param {{nodes: (Node | null)[], onTop: boolean}} options */
function corners({ nodes, onTop }) {
  return nodes.map((node) => {
    const element = node && elementOf(node);
    if (!node || !element) return null;
    const boxes = [node, ...labelsOf(element)].map((one) => boxesOf(one)).find((list) => list.some((box) => box.width > 2)) ?? [];
    if (!boxes.length || (onTop && !findPoint(boxes, element, reaches(element, true)).point)) return null;
    const edge = (/** @type {"left" | "top" | "right" | "bottom"} */ side) => boxes.map((box) => box[side]);
    return [
      { x: Math.min(...edge("left")), y: Math.min(...edge("top")) },
      { x: Math.max(...edge("right")), y: Math.max(...edge("bottom")) },
    ];
  });
}

/** What is at a point, innermost first. Null outside the viewport. @param {{point: Point}} options */
function under({ point }) {
  const hit = elementAt(point.x, point.y);
  return hit && { chain: lineage(hit), disabled: isDisabled(hit) };
}

/** Whether the target is checked or pressed. Null if it has no such state. @param {{node: Node | null}} options */
function isTicked({ node }) {
  const own = node && controlOf(node);
  const control = own?.matches(CONTROL) ? own : (own?.querySelector("[type=checkbox],[type=radio],[aria-checked]") ?? own);
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) return control.checked;
  const said = control?.ariaChecked ?? control?.ariaPressed ?? control?.ariaSelected ?? null;
  return said === null ? null : said === "true";
}

/** @param {(hit: Element | null) => boolean} accepts */
function guardPress(accepts) {
  pressGuard = { accepts, until: performance.now() + GUARD_MS, hovered: false, pressed: false, released: false, blocked: false, strayed: false };
}

/** Lets a press through only if it starts on the target: something may have moved in since the aim. @param {Event} event */
function checkPress(event) {
  const guard = pressGuard;
  if (!guard || !event.isTrusted) return;
  const { clientX, clientY } = /** @type {MouseEvent} */ (event);
  const hit = originOf(event);
  const seen = hit instanceof Element && !closedRoots.has(hit);
  const on = () => guard.accepts(seen ? hit : elementAt(clientX, clientY));
  if (event.type === "pointermove") return void (guard.hovered ||= on());
  const mayBlock = performance.now() < guard.until;
  if (event.type === "pointerdown" && !guard.pressed) {
    guard.pressed = on();
    guard.blocked = !guard.pressed && mayBlock;
    guard.strayed ||= !guard.pressed && !mayBlock;
  }
  if (event.type === "pointerup" && guard.pressed) guard.released ||= on();
  if (guard.blocked && mayBlock) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function pressVerdict() {
  const { hovered = false, pressed = false, released = false, blocked = false, strayed = false } = pressGuard ?? {};
  if (pressed || blocked || strayed) pressGuard = null;
  return { hovered, pressed, released, blocked, strayed };
}

function releaseGuards() {
  pressGuard = null;
  typing = null;
}

/** Where to let go of a drag. @param {{node: Node | null, position: string}} options */
function dropPoint({ node, position }) {
  const element = node && elementOf(node);
  if (!element?.isConnected) return null;
  // A row is named by the words in it, but is dropped on as a whole.
  const fillsParent = (/** @type {Element} */ one) => squeeze(parentOf(one)?.textContent) === squeeze(one.textContent) && parentOf(one)?.childElementCount === 1;
  const item = (position === "onto" ? null : (closest(element, "li,tr,[draggable=true]") ?? lineage(element).find((one) => !fillsParent(one)))) ?? element;
  const box = item.getBoundingClientRect();
  const beside = (item.nextElementSibling ?? item.previousElementSibling)?.getBoundingClientRect();
  const sideways = beside !== undefined && Math.abs(beside.left - box.left) > Math.abs(beside.top - box.top);
  const share = { before: 0.2, after: 0.8 }[position] ?? 0.5;
  return { x: box.left + box.width * (sideways ? share : 0.5), y: box.top + box.height * (sideways ? 0.5 : share) };
}

for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
