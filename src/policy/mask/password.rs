//! Finds typed passwords in text. The likelier one is to occur by chance, the more its place must show
//! that it is meant.

use std::ops::Range;

use super::{MASK, is_secret};
use crate::policy::secrets::escapes::unescape;
use crate::policy::secrets::pattern::{self, Pattern};

/// Anything shorter turns up by chance even among the numbers and lists of a body.
const MIN_TELLING_CHARS: usize = 4;
/// Letters alone, or digits alone, are an everyday word or number below this length.
const MIN_UNUSUAL_CHARS: usize = 6;
/// From this length on, a mix of letters and other characters is not part of another word.
const MIN_UNIQUE_CHARS: usize = 8;
/// How many characters on each side tell what kind of place a match is in.
const CONTEXT_CHARS: usize = 32;

/// Where a password is hidden.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Where it is the whole value of a field, as for `admin`.
    Value,
    /// Where it is not part of a longer word, as for `sunshine`.
    Word,
    Anywhere,
}

impl Reach {
    fn of(password: &str) -> Self {
        let core = password.trim();
        let is_uniform = core.chars().all(char::is_alphabetic) || core.chars().all(char::is_numeric);
        match core.chars().count() {
            ..MIN_TELLING_CHARS => Self::Value,
            length if length >= MIN_UNIQUE_CHARS * if is_uniform { 2 } else { 1 } => Self::Anywhere,
            // A word such as `password` also names fields.
            length if is_uniform && (length < MIN_UNUSUAL_CHARS || is_secret(core)) => Self::Value,
            _ => Self::Word,
        }
    }
}

#[derive(Clone)]
pub struct Password {
    pub text: String,
    pattern: Pattern,
    reach: Reach,
    /// It stands for each of its starts, which is hidden as a password of that length would be.
    pub is_starts: bool,
}

impl Password {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), pattern: Pattern::new(text), reach: Reach::of(text), is_starts: false }
    }

    pub fn starts_of(text: &str) -> Self {
        Self { pattern: Pattern::new(text).with_starts(), is_starts: true, ..Self::new(text) }
    }

    /// Whether a whole value is this password.
    pub fn is(&self, value: &str) -> bool {
        match self.is_starts {
            true => value.chars().count() >= MIN_TELLING_CHARS && self.text.starts_with(value),
            false => self.text == value,
        }
    }

    pub fn is_telling(&self) -> bool {
        self.text.chars().count() >= MIN_TELLING_CHARS
    }

    /// Whether it cannot be mistaken for the name of a field, or for a number of JSON.
    pub fn is_unlike_names(&self) -> bool {
        !self.is_starts && self.reach != Reach::Value && self.text.parse::<f64>().is_err()
    }

    fn is_meant(&self, text: &str, place: Range<usize>) -> bool {
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let reach = if self.is_starts { Reach::of(&unescape(&text[place.clone()])) } else { self.reach };
        // Many a text begins as a password does, and goes on otherwise.
        if self.is_starts && after.starts_with(is_word_part) && place.len() < 2 * MIN_UNIQUE_CHARS {
            return false;
        }
        if reach == Reach::Anywhere {
            return true;
        }
        if after.starts_with(is_word_part) && self.text.ends_with(is_word_part) {
            return false;
        }
        let start = before.char_indices().nth_back(CONTEXT_CHARS).map_or(0, |(at, _)| at);
        let before = unescape(&before[start..]);
        if reach == Reach::Word {
            return !(before.ends_with(is_word_part) && self.text.starts_with(is_word_part));
        }
        let end = after.char_indices().nth(CONTEXT_CHARS).map_or(after.len(), |(at, _)| at);
        self.is_whole_value(&before, &unescape(&after[..end]))
    }

    fn is_whole_value(&self, before: &str, after: &str) -> bool {
        if let Some(quote) = before.chars().next_back().filter(|c| matches!(c, '"' | '\''))
            && let Some(rest) = after.strip_prefix(quote)
        {
            return !rest.starts_with(':');
        }
        let (before, after) = (before.trim_end_matches(' '), after.trim_start_matches(' '));
        let is_element = before.ends_with('>') && after.starts_with('<');
        let is_cdata = before.ends_with("CDATA[") && after.starts_with("]]>");
        let separators: &[char] = if self.is_telling() { &[',', ';', '\t', '}', '<', '#'] } else { &[] };
        let begins = before.is_empty()
            || before.ends_with(['\n', '\r', '=', ':'])
            || before.ends_with(separators)
            || before.rsplit('\n').next().is_some_and(|line| line.trim_start() == "-");
        let ends = after.is_empty()
            || after.starts_with(['\n', '\r', '&']) && !after.starts_with("&&")
            || after.starts_with(separators);
        is_element || is_cdata || begins && ends && !before.ends_with('<')
    }
}

/// Scripts without case put no space between words, so their letters do not count.
fn is_word_part(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || c.is_numeric()
}

pub fn hide<'a>(text: &str, passwords: impl IntoIterator<Item = &'a Password>) -> String {
    pattern::replace(text, find(text, passwords, |_| true))
}

/// Each place of a password that `accepts` takes, with the mask to put there.
pub fn find<'a>(
    text: &str,
    passwords: impl IntoIterator<Item = &'a Password>,
    accepts: impl Fn(Range<usize>) -> bool,
) -> Vec<(Range<usize>, &'static str)> {
    let passwords: Vec<_> = passwords.into_iter().collect();
    if passwords.is_empty() {
        return Vec::new();
    }
    let patterns: Vec<_> = passwords.iter().map(|password| &password.pattern).collect();
    let found = pattern::find(text, &patterns, |index, place| {
        passwords[index].is_meant(text, place.clone()) && accepts(place)
    });
    found.into_iter().map(|(_, place)| (place, MASK)).collect()
}
