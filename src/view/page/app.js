// Shows what the server sends, and sends it the person's orders in their order.

import { showCalls } from "./calls.js";
import { byId, make, part, say } from "./dom.js";
import { watchInput } from "./input.js";
import { drawQuestion } from "./question.js";

/** @import {Order} from "./input.js" */
/** @import {Question} from "./question.js" */
/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {string} session
 * @property {string} title
 * @property {string} url
 * @property {boolean} crashed
 * @property {boolean} draws
 * @property {boolean} scripted
 * @property {{kind: string, message: string, text: string} | null} dialog
 * @property {{message: string | null} | null} hold
 */

const RETRY_MS = 1500;

const field = byId("page", HTMLTextAreaElement);
const picture = byId("picture", HTMLImageElement);
const answer = byId("dialog-text", HTMLInputElement);

/** @type {{scope: "whole" | "handoff" | "questions", tabs: Tab[], shown: string | null, question: Question | null} | null} */
let state = null;
/** @type {"connecting" | "live" | "lost" | "ended"} */
let connection = "connecting";
/** The tab that the person has picked. Without one, the server picks. */
let chosen = "";
/** The tab of the picture on show. */
let pictured = "";
/** @type {EventSource | null} */
let events = null;
/** @type {{tab: string, order: Order}[]} */
const unsent = [];
let sending = Promise.resolve();

const isWhole = () => state?.scope === "whole";
const shownTab = () => state?.tabs.find((tab) => tab.id === state?.shown);

async function flush() {
  const tab = unsent[0]?.tab;
  const other = unsent.findIndex((one) => one.tab !== tab);
  const orders = unsent.splice(0, other < 0 ? unsent.length : other).map((one) => one.order);
  if (!orders.length) return;
  const response = await fetch("orders", { method: "POST", body: JSON.stringify({ tab, orders }) }).catch(
    () => null,
  );
  say(
    "problem",
    response ? (response.status === 409 ? await response.text() : "") : "That did not reach the browser.",
  );
  if (response?.ok && !isWhole() && orders.some((order) => order.kind === "done")) end();
}

/** @param {Order} order */
function send(order) {
  const last = unsent.at(-1)?.order;
  // Only the latest place of a pointer matters.
  if (order.kind === "move" && last?.kind === "move") last.at = order.at;
  else if (state?.shown) unsent.push({ tab: state.shown, order });
  sending = sending.then(flush);
}

/** @param {string} question @param {string} choice */
function answerQuestion(question, choice) {
  unsent.push({ tab: "", order: { kind: "answer", question, choice } });
  sending = sending.then(flush);
}

/** @param {Tab} tab */
function tabButton(tab) {
  const place = URL.parse(tab.url)?.host || tab.url;
  const remark = tab.crashed ? "crashed" : tab.hold && isWhole() ? "yours" : place;
  const button = make("button", make("span", tab.title || place), make("small", `${tab.id} · ${remark}`));
  button.dataset.tab = tab.id;
  button.ariaCurrent = String(tab.id === state?.shown);
  return button;
}

function drawTabs() {
  const nav = part("tabs");
  const focused = nav.contains(document.activeElement) && document.activeElement?.getAttribute("data-tab");
  const sessions = Map.groupBy(state?.tabs ?? [], (tab) => tab.session);
  nav.replaceChildren(
    ...[...sessions].flatMap(([name, tabs]) => [
      make("h2", isWhole() ? name : "Tabs"),
      ...tabs.map(tabButton),
    ]),
  );
  nav.hidden = connection === "ended" || (state?.tabs.length ?? 0) < (isWhole() ? 1 : 2);
  [...nav.querySelectorAll("button")].find((button) => button.dataset.tab === focused)?.focus();
}

/** @param {Tab | undefined} tab @returns {[string, string] | null} */
function noticeFor(tab) {
  const isForQuestions = state?.scope === "questions";
  if (connection === "ended")
    return [
      isForQuestions ? "The session is over" : "The agent has the tab again",
      "This link has ended. You can close this page.",
    ];
  if (connection === "lost")
    return ["The connection is lost", "jmcp may have stopped. This page keeps trying."];
  if (!state || state.question) return null;
  if (isForQuestions)
    return ["Nothing is waiting for you", "Keep this page open, and the next question appears here."];
  if (!tab) return ["No tabs are open", "The next page that the agent opens is shown here."];
  if (tab.crashed)
    return ["This page has crashed", tab.hold ? "Reload it to go on." : "The agent can load it again."];
  return tab.draws
    ? null
    : ["There is nothing to see", "This engine draws no pages. Its calls are listed all the same."];
}

/** @param {Tab["dialog"] | undefined} dialog @param {boolean} isHeld */
function drawDialog(dialog, isHeld) {
  const form = part("dialog");
  const message = dialog?.message || (dialog?.kind === "beforeunload" ? "Leave this page?" : "");
  const isNew = dialog && (form.hidden || part("dialog-message").textContent !== message);
  const hadFocus = form.contains(document.activeElement);
  form.hidden = !dialog;
  say("dialog-message", message);
  answer.hidden = dialog?.kind !== "prompt";
  part("dialog-cancel").hidden = dialog?.kind === "alert";
  for (const control of form.querySelectorAll("input,button")) control.toggleAttribute("disabled", !isHeld);
  if (isNew) answer.value = dialog.text;
  if (isNew && isHeld) (answer.hidden ? part("dialog-accept") : answer).focus();
  if (!dialog && hadFocus) field.focus();
}

function draw() {
  const tab = connection === "ended" ? undefined : shownTab();
  const [notice, isLive] = [noticeFor(tab), connection === "live"];
  const isHeld = isLive && Boolean(tab?.hold);
  const hadFocus = part("control").contains(document.activeElement);
  part("connection").dataset.state = connection;
  say(
    "connection",
    { connecting: "Connecting…", live: "Live", lost: "Reconnecting…", ended: "Ended" }[connection],
  );
  drawTabs();
  drawQuestion(isLive ? state?.question : null, answerQuestion);
  part("activity").hidden = !isWhole();
  part("notice").hidden = !notice;
  say("notice-title", notice?.[0] ?? "");
  say("notice-text", notice?.[1] ?? "");
  part("control").hidden = !isLive || !tab?.draws || state?.scope === "questions";
  part("control").classList.toggle("held", isHeld);
  say(
    "holder",
    !isHeld ? "The agent has this tab." : tab?.hold?.message ? "The agent asks:" : "You have this tab.",
  );
  say("message", (isHeld && (tab?.hold?.message ?? "The agent waits until you press Done.")) || "");
  [part("take").hidden, part("done").hidden] = [isHeld, !isHeld];
  if (hadFocus) part(isHeld ? "done" : "take").focus();
  part("window").hidden = !tab?.draws;
  part("window").classList.toggle("stale", !isLive || pictured !== tab?.id);
  part("scroller").hidden = Boolean(tab?.crashed);
  part("hint").hidden = !isHeld || Boolean(notice);
  part("scripted").hidden = !isHeld || !tab?.scripted;
  say("address", tab?.url ?? "");
  field.readOnly = !isHeld || pictured !== tab?.id;
  for (const id of ["back", "reload", "keyboard"]) part(id).toggleAttribute("disabled", !isHeld);
  drawDialog(tab?.dialog, isHeld);
}

function end() {
  events?.close();
  connection = "ended";
  draw();
}

/** A stream that is refused does not say why, so the page itself is asked for. */
async function reconnect() {
  const response = await fetch(".", { method: "HEAD" }).catch(() => null);
  if (response?.status === 404 && !isWhole()) end();
  else if (connection === "lost") connect();
}

function connect() {
  events?.close();
  events = new EventSource(chosen ? `events?${chosen}` : "events");
  const on = (/** @type {string} */ name, /** @type {(data: any) => void} */ take) =>
    events?.addEventListener(name, (event) => take(JSON.parse(event.data)));
  on("state", (next) => {
    const isKnown = (/** @type {Tab} */ tab) => state?.tabs.some((old) => old.id === tab.id) ?? true;
    const hasPopup = next.tabs.some((/** @type {Tab} */ tab) => tab.hold && !isKnown(tab));
    [state, connection] = [next, "live"];
    draw();
    // The popup of a sign-in comes to the front, as its window would.
    if (hasPopup && chosen) choose("");
  });
  on("frame", ({ tab, jpeg }) => {
    picture.src = `data:image/jpeg;base64,${jpeg}`;
    if (pictured === tab) return;
    pictured = tab;
    draw();
  });
  on("calls", showCalls);
  on("ended", end);
  events.onerror = () => {
    events?.close();
    connection = "lost";
    draw();
    setTimeout(reconnect, RETRY_MS);
  };
}

/** @param {string} tab */
function choose(tab) {
  chosen = tab;
  connect();
}

/** @param {string} id @param {(isOn: boolean) => void} apply */
function toggles(id, apply) {
  part(id).onclick = () => {
    const isOn = part(id).ariaPressed !== "true";
    part(id).ariaPressed = String(isOn);
    apply(isOn);
  };
}

for (const kind of ["take", "done", "back", "reload"]) part(kind).onclick = () => send({ kind });
part("tabs").onclick = ({ target }) => {
  const tab = target instanceof Element && target.closest("button")?.dataset.tab;
  if (tab) choose(tab);
};
part("dialog").onsubmit = (event) => {
  event.preventDefault();
  send({ kind: "dialog", accept: true, text: answer.hidden ? null : answer.value });
};
part("dialog-cancel").onclick = () => send({ kind: "dialog", accept: false });
toggles("zoom", (isOn) => part("window").classList.toggle("zoomed", isOn));
// A phone's keyboard would otherwise cover the page at every tap.
field.inputMode = matchMedia("(pointer: coarse)").matches ? "none" : "text";
toggles("keyboard", (isOn) => {
  field.inputMode = isOn ? "text" : "none";
  field.focus();
});
watchInput(field, send, () => part("done").focus());
connect();
