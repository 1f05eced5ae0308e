// The names of the months, as the browser knows them in the page's language and in common ones.

import { fold } from "./strings.js";

const LANGUAGES = ["en", "ru", "zh", "de", "fr", "es", "pt", "it", "nl", "pl", "tr", "uk"];

/** Each way of writing them, as twelve names. @type {string[][] | null} */
let known = null;

/** @param {string} language */
function namesIn(language) {
  const write = (/** @type {Intl.DateTimeFormatOptions} */ style) => {
    const format = new Intl.DateTimeFormat(language, { ...style, calendar: "gregory" });
    const partsOf = (/** @type {number} */ month) => format.formatToParts(new Date(2001, month, 15));
    return Array.from(
      { length: 12 },
      (_, month) => partsOf(month).find(({ type }) => type === "month")?.value ?? "",
    );
  };
  try {
    // Beside a day, many languages put the month in another case.
    return /** @type {const} */ (["long", "short"]).flatMap((month) => [
      write({ month }),
      write({ month, day: "numeric" }),
    ]);
  } catch {
    // The page's language is no valid tag.
    return [];
  }
}

function spellings() {
  const all = () =>
    [...new Set([document.documentElement.lang, navigator.language, ...LANGUAGES])]
      .filter(Boolean)
      .flatMap(namesIn);
  return (known ??= all()
    .map((names) => names.map((name) => fold(name).replace(/\.$/, "")))
    .flatMap((names) => [
      names,
      names.map((name) => (/^\P{sc=Han}{4,}$/u.test(name) ? name.slice(0, 3) : name)),
    ])
    .filter((names) => new Set(names).size === 12 && names.every((name) => /^\p{L}+$/u.test(name))));
}

/** The month that a word is, from 1, and the names of all twelve in that spelling. @param {string} word */
export function monthNamed(word) {
  const wanted = fold(word).replace(/^年|\.$/g, "");
  const numbered = /^(0?[1-9]|1[0-2]) ?([月월])$/.exec(wanted);
  if (numbered)
    return {
      month: Number(numbered[1]),
      names: Array.from({ length: 12 }, (_, at) => `${at + 1}${numbered[2]}`),
    };
  const names = spellings().find((all) => all.includes(wanted));
  return names ? { month: names.indexOf(wanted) + 1, names } : null;
}

/** The first month in a text. @param {string} text */
export function monthIn(text) {
  const words = text.match(/\d{1,2} ?[月월]|\p{L}+/gu) ?? [];
  const numeric = /^\s*(?:\d{4} ?[-/.] ?(\d{1,2})|(\d{1,2}) ?[-/.] ?\d{4})\s*$/.exec(text);
  return numeric
    ? monthNamed(`${numeric[1] ?? numeric[2]}月`)
    : (words.map(monthNamed).find(Boolean) ?? null);
}

/** With the names of months as numbers. A weekday may be spelt like one, so a name counts only beside a number. @param {string} text */
export const withMonthNumbers = (text) =>
  text.replace(/\p{L}{3,}\.?/gu, (word, at) => {
    const [before, after] = [text.slice(0, at), text.slice(at + word.length)];
    const isWeekday =
      /^,? ?\d{1,2} (de )?\p{L}{3}/u.test(after) &&
      monthIn(after.slice(0, 16)) &&
      !/\d\.? (de )?$/.test(before);
    const month = isWeekday ? null : monthNamed(word)?.month;
    return month ? ` ${month} ` : word;
  });
