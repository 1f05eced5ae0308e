//! What stands around a name and is no part of it: icons, symbols, a required mark, a shortcut hint or a count.

use std::sync::LazyLock;

use regex::Regex;

use super::folding::{is_unspaced, is_word_char};

/// Punctuation that never tells one name from another.
const PUNCTUATION: &str = " :*.,;!?'\"()[]。、「」『』《》【】•·";

/// Arrows, shapes, dingbats and emoji.
fn is_picture(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{21ff}' | '\u{2300}'..='\u{23ff}' | '\u{2500}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
        && !c.is_alphanumeric()
}

/// A folded name, taken apart.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Core {
    /// With a space only between two words of a script that has spaces.
    pub words: String,
    /// Those that were taken off, apart from punctuation.
    symbols: String,
}

impl Core {
    pub fn of(folded: &str) -> Self {
        let (Some(first), Some((last, end))) =
            (folded.find(is_word_char), folded.char_indices().rfind(|&(_, c)| is_word_char(c)))
        else {
            return Self { words: folded.replace(' ', ""), symbols: String::new() };
        };
        let (before, after) = (&folded[..first], &folded[last + end.len_utf8()..]);
        // A sign or a unit makes another number, and C++ is not C.
        let is_sign = |c: char| !is_picture(c) && !PUNCTUATION.contains(c) && !"#№".contains(c);
        let lead = match folded[first..].starts_with(char::is_numeric) {
            true => before.find(is_sign).unwrap_or(first - usize::from(before.ends_with(['.', ',']))),
            false => first - usize::from(before == "."),
        };
        let rest = match end.is_numeric() {
            true => after.trim_start_matches(|c| is_sign(c) || c == ' '),
            false => after.trim_start_matches(['+', '#', '-']),
        };
        let inside = &folded[lead..folded.len() - rest.len()];
        let taken =
            folded[..lead].chars().chain(inside.chars().filter(|&c| is_picture(c))).chain(rest.chars());
        let mut words = String::with_capacity(inside.len());
        let is_spaced = |c: char| is_word_char(c) && !is_unspaced(c);
        for word in inside.split(|c| c == ' ' || is_picture(c)) {
            words.extend((words.ends_with(is_spaced) && word.starts_with(is_spaced)).then_some(' '));
            words.push_str(word);
        }
        Self { words, symbols: taken.filter(|&c| !PUNCTUATION.contains(c)).collect() }
    }

    /// The caller may leave symbols out, and add those that a page draws as icons. But "Zoom +" is not "Zoom -".
    pub fn agrees_with(&self, asked: &Self) -> bool {
        let is_icon = |c| is_picture(c) || "+<>‹›×".contains(c);
        self.words == asked.words
            && (asked.symbols.is_empty()
                || self.symbols == asked.symbols
                || (self.symbols.is_empty() && asked.symbols.chars().all(is_icon)))
    }
}

static SUFFIX: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let chord = r"(?:(?:\b(?:ctrl|control|cmd|command|alt|option|shift|meta|strg) ?\+ ?|[⌘⌃⌥⇧] ?\+? ?)+(?:\w{1,9}|\S))";
    let count = r"(?:\d{1,3}(?:[ ,.]\d{3})*|\d+(?:[.,]\d)?k)\+?";
    let required =
        "required|обязательно(?:е поле)?|必填项?|必須|erforderlich|pflichtfeld|obligatoire|obligatorio";
    // Chinese and Japanese menus give the access key in brackets.
    let access_key = r"(?<before>[\p{Han}\p{Katakana}\p{Hiragana}]) ?\(&?[a-z]\)";
    Regex::new(&format!(
        r"(?:{chord}|[(\[] ?(?:{chord}|esc|f\d\d?|{count}|{required}) ?[)\]]|{access_key})[ :*.]*$"
    ))
    .ok()
});

/// A folded name without the shortcut hint, the bracketed count or the word "required" at its end.
pub(super) fn without_suffix(folded: &str) -> Option<&str> {
    let found = SUFFIX.as_ref()?.captures(folded)?;
    Some(&folded[..found.name("before").map_or(found.get(0)?.start(), |before| before.end())])
}

/// A name without the number that ends it. Whether that is a count, the text alone does not say.
pub fn without_number(name: &str) -> Option<&str> {
    let number = name.trim_end_matches(['+', 'k', 'K']);
    let rest = number.trim_end_matches(|c: char| c.is_numeric() || c == ',' || c == '.');
    number.ends_with(char::is_numeric).then_some(rest).filter(|rest| rest.contains(char::is_alphabetic))
}
