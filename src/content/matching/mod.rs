//! Whether a text of the page is the one that a caller asks for. Names, options and rows all go by this.

mod decoration;
mod folding;
#[cfg(test)]
mod tests;

pub use self::decoration::without_number;
use self::decoration::{Core, without_suffix};
pub use self::folding::{fold, has_words, is_unspaced, is_word_char, letters};
use super::text::tidy;

/// How a text is the one that was asked for, best first. A mere resemblance has no place here: see [`Wanted::is_near`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// But for what [`fold`] drops.
    Folded,
    /// But for icons, symbols and punctuation at its ends.
    Undecorated,
    /// But for a shortcut hint or a count.
    Unsuffixed,
    /// It starts with a text that ends in an ellipsis.
    Start,
}

/// A text that a caller asks for.
#[derive(Clone, Debug)]
pub struct Wanted {
    text: String,
    folded: String,
    core: Core,
    letters: String,
}

impl Wanted {
    pub fn new(text: &str) -> Self {
        let folded = fold(text);
        Self { text: tidy(text), core: Core::of(&folded), letters: letters(text), folded }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// What stands before the ellipsis, if it asks for a start.
    pub fn start(&self) -> Option<&str> {
        let start = self.text.strip_suffix('…').or(self.text.strip_suffix("..."))?;
        Some(start.trim_end()).filter(|_| !self.letters.is_empty())
    }

    /// `None` unless it is the whole of `text`, or the start that was asked for.
    pub fn fit(&self, text: &str) -> Option<Fit> {
        let folded = fold(text);
        if folded == self.folded {
            return (!folded.is_empty()).then(|| if text == self.text { Fit::Exact } else { Fit::Folded });
        }
        // Most texts of a page end here.
        let mut rest = folded.chars();
        if self.letters.is_empty() || !self.letters.chars().all(|letter| rest.any(|c| c == letter)) {
            return None;
        }
        let core = Core::of(&folded);
        let mut stems = std::iter::successors(without_suffix(&folded), |stem| without_suffix(stem));
        match () {
            () if core.agrees_with(&self.core) => Some(Fit::Undecorated),
            () if stems.any(|stem| Core::of(&fold(stem)).agrees_with(&self.core)) => Some(Fit::Unsuffixed),
            () => (self.start().is_some() && core.words.starts_with(&self.core.words)).then_some(Fit::Start),
        }
    }

    /// The same for a text whose number at the end is known to be a count.
    pub fn fit_counted(&self, text: &str) -> Option<Fit> {
        let uncounted = || self.fit(without_number(text)?).map(|fit| fit.max(Fit::Unsuffixed));
        self.fit(text).into_iter().chain(uncounted()).min()
    }

    /// Whether it stands in `text` as whole words. A word reaches from space to space, so that "INV-10" is not in
    /// "INV-10-B". A script without spaces has no such words, and `text` must end where it does.
    pub fn is_in(&self, text: &str) -> bool {
        let (text, is_start) = (fold(text), self.start().is_some());
        let part = if is_start { self.folded.trim_end_matches(['.', ' ']) } else { &self.folded };
        let is_edge = |inner: Option<char>, mut outside: &mut dyn Iterator<Item = char>| match inner {
            Some(c) if is_unspaced(c) => !(&mut outside).any(is_word_char),
            _ => {
                let joins = |c: char| is_word_char(c) || "+#@%".contains(c);
                outside.take_while(|&c| c != ' ' && !is_unspaced(c)).all(|c| !joins(c))
            }
        };
        !part.is_empty()
            && text.match_indices(part).any(|(at, _)| {
                let (before, after) = (text[..at].trim_end_matches(['#', '@']), &text[at + part.len()..]);
                let is_signed = part.starts_with(char::is_numeric) && before.ends_with('-');
                !is_signed
                    && is_edge(part.chars().next(), &mut before.chars().rev())
                    && (is_start || is_edge(part.chars().next_back(), &mut after.chars()))
            })
    }

    /// Whether `text` has its letters, with more around them. That is a guess: it may be offered, and never taken.
    pub fn is_near(&self, text: &str) -> bool {
        match self.letters.as_str() {
            "" => !self.folded.is_empty() && fold(text).contains(&self.folded),
            wanted => letters(text).contains(wanted),
        }
    }

    /// From 0 to 100, for ordering what is offered.
    pub fn likeness(&self, text: &str) -> u32 {
        let short = |text: &str| text.chars().take(80).collect::<String>();
        let alike = strsim::sorensen_dice(&short(&fold(text)), &short(&self.folded));
        (if self.is_near(text) { 60.0 + 40.0 * alike } else { 90.0 * alike }) as u32
    }
}
