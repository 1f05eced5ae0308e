//! Finds the parts of a text that differ from run to run.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use super::sensitive::is_credential;
use super::template::Part;
use crate::content::matching::{has_words, is_unspaced};
use crate::content::phrase::{Fragment, UNSPACED, values_of};

/// A number, id or time, or an English name of a month or a day.
static CHANGING: LazyLock<Regex> = LazyLock::new(|| {
    let word = format!(r"[\p{{L}}\d--{UNSPACED}]*\d[\p{{L}}\d--{UNSPACED}]*");
    let month = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|\
        Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|Mon|Tue|Wed|Thu|Fri|Sat|Sun|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day";
    pattern(&format!(
        r"(?<id>\b[0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}})|(?<number>\d{{1,3}}(?:\s\d{{3}})+\b(?:[.,]\d+)?|{word}(?:[-.,:/]{word})*)|\b(?:{month})\b\.?|(?<weekday>(?:星期|周)[一二三四五六日天])"
    ))
});
/// What follows a number and changes with it: a month before its year, the half of the day, or a counted noun.
static AFTER_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let letter = format!(r"[\p{{L}}--{UNSPACED}]");
    pattern(&format!(
        r"^\s(?:(?<month>{letter}{{3,}}\.?),?\s\d{{4}}\b|(?<half>[apAP]\.?[mM]\b\.?)|(?<stem>{letter}{{3,}}?)(?<ending>s|ов|[аеиоуыьяй]{{0,2}})\b)"
    ))
});

/// Whether `value` stands in `text` as whole words. A script without spaces has no edges to go by.
pub(super) fn stands_in(text: &str, value: &str) -> bool {
    let spaced = |text: &str| {
        text.chars().map(|c| if is_unspaced(c) { format!(" {c} ") } else { c.into() }).collect::<String>()
    };
    has_words(&spaced(text), spaced(value).trim())
}

/// Splits the text parts at each place where `value` stands as whole words.
pub(super) fn split_at(parts: Vec<Part>, value: &str, with: &Part) -> Vec<Part> {
    let split = |part: Part| {
        let Part::Fixed(Fragment::Text(text)) = &part else { return vec![part] };
        let (mut parts, mut done) = (Vec::new(), 0);
        for (at, _) in text.match_indices(value) {
            let end = at + value.len();
            let width = |neighbour: Option<char>| neighbour.map_or(0, char::len_utf8);
            let around = at - width(text[..at].chars().next_back())..end + width(text[end..].chars().next());
            if stands_in(&text[around], value) {
                parts.extend([Part::text(&text[done..at]), with.clone()]);
                done = end;
            }
        }
        parts.push(Part::text(&text[done..]));
        parts
    };
    parts.into_iter().flat_map(split).collect()
}

/// A reference or a password that the app has made up becomes a gap.
pub(super) fn without_codes(part: Part) -> Vec<Part> {
    let Part::Fixed(Fragment::Text(text)) = &part else { return vec![part] };
    if let Some((label, value)) = text.split_once([':', '：'])
        && !value.trim().is_empty()
        && !value.trim().contains(|c: char| c.is_whitespace() || is_unspaced(c))
        && is_credential(label, value.trim())
    {
        return vec![
            Part::text(text[..text.len() - value.trim_start().len()].as_ref()),
            Part::Fixed(Fragment::Anything),
        ];
    }
    let is_random = |word: &&str| {
        let humps = word
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let is_capitals = word.len() >= 6 && word.bytes().all(|letter| letter.is_ascii_uppercase());
        word.bytes().all(|letter| letter.is_ascii_alphabetic())
            && (humps.count() >= 3
                || (is_capitals && word.matches(['A', 'E', 'I', 'O', 'U', 'Y']).count() < 2))
    };
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(is_random);
    words.fold(vec![part.clone()], |parts, word| split_at(parts, word, &Part::Fixed(Fragment::Letters)))
}

/// Whether it reads as "2 of 2", which "1 of 2" must not pass for.
fn says_all(text: &str) -> bool {
    let numbers: Vec<_> = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let is_joined = |all: &str| {
        text.split(all).nth(1).is_some_and(|word| word.chars().count() < 8 && word.contains([' ', '/']))
    };
    matches!(numbers[..], [one, other] if one == other && is_joined(one))
}

fn is_status(before: &str, number: &str) -> bool {
    let before = before.to_lowercase();
    number == "200"
        && ["code", "status", "http", "код", "статус", "码"].iter().any(|word| before.contains(word))
}

/// A small number before a word, or after a colon at the end.
fn is_count(before: &str, number: &str, after: &str) -> bool {
    number.len() <= 3
        && !before.trim_end().ends_with(['#', '№'])
        && (after.trim_start().starts_with(char::is_alphabetic)
            || (after.is_empty() && before.trim_end().ends_with([':', '：'])))
}

/// `amounts` are the variables whose values are numbers.
pub(super) fn with_gaps(part: Part, amounts: &[(&String, Vec<f64>)], keeps_counts: bool) -> Vec<Part> {
    let Part::Fixed(Fragment::Text(text)) = &part else { return vec![part] };
    let (mut parts, mut done) = (Vec::new(), 0);
    let mut gap = |range: std::ops::Range<usize>, gap| {
        if range.start >= done {
            parts.extend([Part::text(&text[done..range.start]), gap]);
            done = range.end;
        }
    };
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    for found in CHANGING.captures_iter(text).filter(|_| has_digit) {
        let whole = found.get_match();
        match (found.name("id"), found.name("number")) {
            _ if found.name("weekday").is_some() => gap(whole.range(), Part::Fixed(Fragment::Anything)),
            (None, None) => gap(whole.range(), Part::Fixed(Fragment::Letters)),
            // "0 errors" and "code 00" must stay so.
            _ if whole.as_str().bytes().all(|digit| digit == b'0') => {}
            _ => {
                let shown = values_of(whole.as_str());
                let is_it =
                    |(_, values): &&(&String, Vec<f64>)| values.iter().any(|value| shown.contains(value));
                let amount =
                    amounts.iter().find(is_it).filter(|_| !whole.as_str().contains(char::is_alphabetic));
                let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
                if amount.is_none()
                    && (says_all(text)
                        || is_status(before, whole.as_str())
                        || (keeps_counts && is_count(before, whole.as_str(), after)))
                {
                    continue;
                }
                gap(
                    whole.range(),
                    amount.map_or(Part::Fixed(Fragment::Number), |(name, _)| Part::Name(format!("#{name}"))),
                );
                let is_id = text[..whole.start()].trim_end().ends_with(['#', '№']);
                let after = AFTER_NUMBER.captures(&text[whole.end()..]).filter(|_| !is_id);
                let open = after
                    .and_then(|after| after.name("month").or(after.name("half")).or(after.name("ending")));
                if let Some(open) = open {
                    gap(whole.end() + open.start()..whole.end() + open.end(), Part::Fixed(Fragment::Letters));
                }
            }
        }
    }
    parts.push(Part::text(&text[done..]));
    parts
}
