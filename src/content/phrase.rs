//! Text with gaps for what differs from one visit to the next. It matches regardless of case and spacing.

use std::fmt;

use regex::Regex;

use super::matching::{fold, is_unspaced};
use crate::error::{Error, Result};

/// These stand for the gaps while a phrase is folded. Unicode keeps them for such use.
const NUMBER: char = '\u{fdd0}';
const ANYTHING: char = '\u{fdd1}';

#[derive(Clone, Debug, PartialEq)]
pub enum Fragment {
    Text(String),
    /// A word with a digit in it: a count, an id or a date.
    Number,
    Anything,
}

#[derive(Clone, Debug)]
pub struct Phrase {
    shown: String,
    whole: Regex,
    inside: Regex,
}

/// Without the colon, asterisk or slash that may or may not end it.
fn core(text: &str) -> String {
    fold(&text.replace('…', " "))
        .trim_matches(|c: char| c.is_whitespace() || matches!(c, ':' | '*' | '/'))
        .into()
}

impl Phrase {
    pub fn new(fragments: &[Fragment]) -> Result<Self> {
        Self::with_gaps(fragments, r"\S*\d\S*", ".*")
    }

    /// For a URL's path, in which a gap stays within one segment.
    pub fn of_path(fragments: &[Fragment]) -> Result<Self> {
        Self::with_gaps(fragments, r"[^/]*\d[^/]*", "[^/]*")
    }

    fn with_gaps(fragments: &[Fragment], number: &str, anything: &str) -> Result<Self> {
        let spelled = |number: &str, anything: &str| -> String {
            let spell = |fragment: &Fragment| match fragment {
                Fragment::Text(text) => text.replace([NUMBER, ANYTHING], ""),
                Fragment::Number => number.into(),
                Fragment::Anything => anything.into(),
            };
            fragments.iter().map(spell).collect()
        };
        let marked = core(&spelled(&NUMBER.to_string(), &ANYTHING.to_string()));
        // Folding drops such a space where the gap is filled with Chinese.
        let spaced = marked.split_inclusive(' ').map(regex::escape).collect::<Vec<_>>();
        let touches = |at: usize| {
            spaced[at].trim_end().ends_with(is_unspaced)
                || spaced.get(at + 1).is_some_and(|next| next.starts_with(is_unspaced))
        };
        let optional = |at: usize| if spaced[at].ends_with(' ') && touches(at) { "?" } else { "" };
        let source: String = (0..spaced.len()).flat_map(|at| [&spaced[at], optional(at)]).collect();
        let source = source.replace(NUMBER, number).replace(ANYTHING, anything);
        let compile = |source: String| {
            Regex::new(&source).map_err(|_| Error::Input("a text to look for is too long".into()))
        };
        Ok(Self {
            shown: spelled("#", "*"),
            whole: compile(format!("^{source}$"))?,
            inside: compile(format!(r"(^|[^\p{{L}}\p{{N}}]){source}($|[^\p{{L}}\p{{N}}])"))?,
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.whole.is_match(&core(text))
    }

    /// Whether it stands in `text` as whole words.
    pub fn is_in(&self, text: &str) -> bool {
        self.inside.is_match(&core(text))
    }
}

impl PartialEq for Phrase {
    fn eq(&self, other: &Self) -> bool {
        self.whole.as_str() == other.whole.as_str()
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

#[cfg(test)]
mod tests {
    use super::Fragment::{Anything, Number, Text};
    use super::*;

    #[test]
    fn only_the_gaps_are_open() {
        let saved = Phrase::new(&[Text("Order (a.b) ".into()), Number, Text(" saved".into())]).unwrap();
        assert!(saved.matches(" order (A.B)  #17 Saved:") && saved.is_in("Done. Order (a.b) 9 saved!"));
        assert!(!saved.matches("Order (axb) 17 saved") && !saved.matches("Order (a.b) not saved"));
        assert!(!saved.is_in("Reorder (a.b) 9 saved"));
        let issue = Phrase::of_path(&[Text("/".into()), Anything, Text("/issues/".into()), Number]).unwrap();
        assert!(issue.matches("/moss/issues/12/"));
        assert!(!issue.matches("/moss/issues/new") && !issue.matches("/a/b/issues/12"));
    }
}
