// A guard's question, with a button for each answer.

import { make, part, say } from "./dom.js";

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} title
 * @property {string} reason
 * @property {{line: string, fields: string[]}[]} requests
 * @property {[choice: string, label: string][]} choices
 */

/** A click that was meant for the question before must not answer this one. */
const PAUSE_MS = 700;

let shown = "";

/** @param {Question["requests"][number]} request */
const requestItem = ({ line, fields }) =>
  make("li", make("strong", line), ...fields.map((field) => make("span", field)));

/** @param {Question | null | undefined} question @param {(id: string, choice: string) => void} answer */
export function drawQuestion(question, answer) {
  part("question").hidden = !question;
  document.title = question ? `${question.title} · jmcp` : "jmcp live view";
  if (!question || question.id === shown) return;
  const follows = shown !== "";
  shown = question.id;
  say("question-title", question.title);
  say("question-reason", question.reason);
  part("question-requests").replaceChildren(...question.requests.map(requestItem));
  const buttons = question.choices.map(([choice, label]) => {
    const button = make("button", label);
    button.className = choice;
    button.disabled = follows;
    button.onclick = () => answer(question.id, choice);
    return button;
  });
  part("question-choices").replaceChildren(...buttons);
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), PAUSE_MS);
}
