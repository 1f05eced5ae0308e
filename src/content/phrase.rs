//! Text with gaps for what differs from one visit to the next. It matches a whole text, regardless of case and spacing.

use std::fmt;
use std::sync::{Arc, OnceLock};

use regex::Regex;

use super::matching::{fold, is_unspaced};
use super::typed_text::numbers_meant;

/// These stand for the gaps while a phrase is folded. Unicode keeps them for such use.
const NUMBER: char = '\u{fdd0}';
const ANYTHING: char = '\u{fdd1}';
const LETTERS: char = '\u{fdd2}';
const GAPS: [char; 3] = [NUMBER, ANYTHING, LETTERS];
/// The scripts that put no spaces between their words, for a character class.
pub const UNSPACED: &str = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}";

#[derive(Clone, Debug, PartialEq)]
pub enum Fragment {
    Text(String),
    /// A word with a digit in it: a count, an id or a date.
    Number,
    /// A number with this value, however the page writes it.
    Amount(String),
    /// A word or its ending, which may be missing: a month, or the plural of a noun.
    Letters,
    Anything,
}

#[derive(Clone, Debug)]
pub struct Phrase {
    shown: String,
    /// Folded, with a sign for each gap.
    marked: String,
    /// For each number, what it must be worth. Empty if it may be any.
    amounts: Vec<Vec<f64>>,
    is_path: bool,
    /// Made at its first use, since most phrases of a long file of rows are only checked.
    regex: Arc<OnceLock<Option<Regex>>>,
}

/// Without the colon, asterisk or slash that may or may not end it.
fn core(text: &str) -> String {
    fold(&text.replace('…', " "))
        .trim_matches(|c: char| c.is_whitespace() || matches!(c, ':' | '*' | '/'))
        .into()
}

/// What the number in a word can mean, without its sign.
pub fn values_of(word: &str) -> Vec<f64> {
    numbers_meant(
        &word
            .trim_matches(|c: char| !c.is_ascii_digit())
            .replace(|c: char| c.is_whitespace() || c == '\'', ""),
    )
}

impl Phrase {
    pub fn new(fragments: &[Fragment]) -> Self {
        let spelled = |[number, anything, letters]: [char; 3]| -> String {
            let spell = |fragment: &Fragment| match fragment {
                Fragment::Text(text) => text.replace(GAPS, ""),
                Fragment::Amount(value) if number != NUMBER => value.clone(),
                Fragment::Number | Fragment::Amount(_) => number.into(),
                Fragment::Anything => anything.into(),
                Fragment::Letters => letters.into(),
            };
            fragments.iter().map(spell).collect()
        };
        let amount = |fragment: &Fragment| match fragment {
            Fragment::Amount(value) => Some(values_of(value)),
            Fragment::Number => Some(Vec::new()),
            _ => None,
        };
        Self {
            shown: spelled(['#', '*', '~']),
            marked: core(&spelled(GAPS)),
            amounts: fragments.iter().filter_map(amount).collect(),
            is_path: false,
            regex: Arc::default(),
        }
    }

    /// For a URL's path, in which a gap stays within one segment.
    pub fn of_path(fragments: &[Fragment]) -> Self {
        Self { is_path: true, ..Self::new(fragments) }
    }

    pub fn is_empty(&self) -> bool {
        self.marked.is_empty()
    }

    fn pattern(&self) -> String {
        let chars: Vec<_> = self.marked.chars().collect();
        let part = |(at, &sign): (usize, &char)| {
            let mut around = at.checked_sub(1).into_iter().chain([at + 1]).filter_map(|at| chars.get(at));
            match sign {
                NUMBER if self.is_path => r"([^/]*\d[^/]*)".into(),
                ANYTHING if self.is_path => "[^/]*".into(),
                NUMBER if around.clone().all(|other| *other == ' ') => r"(\S*\d\S*(?: \d{3}\S*)*)".into(),
                // Inside a word, and so in Chinese, the gap must not swallow a "not".
                NUMBER => format!(r"([^\s(){UNSPACED}]*\d[^\s(){UNSPACED}]*(?: \d{{3}}[\d.,]*)*)"),
                LETTERS => format!(r"[\p{{L}}.--{UNSPACED}]*"),
                ANYTHING => ".*".into(),
                // Folding drops such a space where the gap is filled with Chinese.
                ' ' if around.clone().any(|&other| is_unspaced(other))
                    && around.all(|&other| other != NUMBER) =>
                {
                    " ?".into()
                }
                _ => regex::escape(sign.encode_utf8(&mut [0; 4])),
            }
        };
        format!("^{}$", chars.iter().enumerate().map(part).collect::<String>())
    }

    fn regex(&self) -> Option<&Regex> {
        self.regex.get_or_init(|| Regex::new(&self.pattern()).ok()).as_ref()
    }

    pub fn matches(&self, text: &str) -> bool {
        let text = core(text);
        let longest = self.marked.split(GAPS).map(str::trim).max_by_key(|part| part.len());
        match self.marked.contains(GAPS) {
            false => text == self.marked,
            true => {
                text.contains(longest.unwrap_or_default())
                    && self.regex().is_some_and(|regex| regex.is_match(&text))
            }
        }
    }

    /// The same where the text is to prove something. An amount must be the right one, and "0 rows saved" is no
    /// case of "# rows saved".
    pub fn is_proved_by(&self, text: &str) -> bool {
        let is_right = |(shown, wanted): (Option<regex::Match<'_>>, &Vec<f64>)| {
            let shown = shown.map_or("", |shown| shown.as_str());
            if wanted.is_empty() {
                shown != "0"
            } else {
                values_of(shown).iter().any(|value| wanted.contains(value))
            }
        };
        let has_right_numbers = || {
            let text = core(text);
            let numbers = self.regex().and_then(|regex| regex.captures(&text));
            numbers.is_some_and(|all| all.iter().skip(1).zip(&self.amounts).all(is_right))
        };
        self.matches(text) && (self.amounts.is_empty() || has_right_numbers())
    }
}

impl PartialEq for Phrase {
    fn eq(&self, other: &Self) -> bool {
        (&self.marked, self.is_path) == (&other.marked, other.is_path)
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

#[cfg(test)]
mod tests {
    use super::Fragment::{Anything, Letters, Number, Text};
    use super::*;

    #[test]
    fn only_the_gaps_are_open() {
        let saved = Phrase::new(&[Text("Order (a.b) ".into()), Number, Text(" saved".into())]);
        assert!(saved.matches(" order (A.B)  #17 Saved:") && saved.matches("Order (a.b) 1 200,50 saved"));
        assert!(!saved.matches("Order (axb) 17 saved") && !saved.matches("Order (a.b) not saved"));
        assert!(!saved.matches("Order (a.b) 9 saved as a draft"));
        let issue = Phrase::of_path(&[Text("/".into()), Anything, Text("/issues/".into()), Number]);
        assert!(issue.matches("/moss/issues/12/"));
        assert!(!issue.matches("/moss/issues/new") && !issue.matches("/a/b/issues/12"));
    }

    #[test]
    fn a_gap_swallows_no_refusal() {
        for gap in ["", " "] {
            let sent = Phrase::new(&[Text(format!("订单{gap}")), Number, Text(format!("{gap}提交成功"))]);
            assert!(sent.matches(&format!("订单{gap}A-1042{gap}提交成功")));
            assert!(!sent.matches(&format!("订单{gap}1042未提交成功")));
        }
        let added = Phrase::new(&[Number, Text(" row".into()), Letters]);
        assert!(added.is_proved_by("10 rows") && !added.is_proved_by("0 rows"));
        assert!(!added.matches("2 rows failed"));
        let paid = Phrase::new(&[Text("Paid $".into()), Fragment::Amount("1200,5".into())]);
        assert!(paid.is_proved_by("Paid $1,200.50") && !paid.is_proved_by("Paid $12005.00"));
    }
}
