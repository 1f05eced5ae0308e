//! What tells an element from the others of its page, noted when it was used.
//!
//! Which of these clues go into its [`Description`](super::description::Description) is decided later, when it
//! is known which texts are variables.

use super::description::{
    TEXT, frame_of, is_of_family, label_of, name_of, name_without_badge, parts_of, role_of, row_texts,
    sections_of,
};
use super::{Key, Line, Outline};
use crate::content::matching::fold;
use crate::engine::Role;

const MOST_CLUES: usize = 12;
/// A longer name that is made of several texts is a card's, and some of them will change.
const STEADY_NAME_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClueKind {
    Text,
    Row,
    Label,
    Section,
}

#[derive(Clone, Debug)]
pub struct Clue {
    pub kind: ClueKind,
    pub text: String,
    /// Which of how many texts of its kind it is, from 1.
    pub place: (usize, usize),
    /// The lookalikes that it holds for as well, by their lines.
    pub shared: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub role: String,
    /// Empty if it has none, or is known by its texts.
    pub name: String,
    pub guessed: bool,
    /// Its number is a count. Outside the page's navigation it could be a record's, as in "Invoice 42".
    pub has_badge: bool,
    /// No other name of its family differs from it in digits alone.
    pub is_unique_without_digits: bool,
    pub frame: Option<String>,
    pub clues: Vec<Clue>,
    /// It stands in a row of a table or a list, and so acts on that row.
    pub is_in_record: bool,
    /// That row is the only one, so a link in it may be one that every row has.
    pub is_only_record: bool,
    /// Its own line.
    pub index: usize,
    /// The other lines of its family and name, and whether each has its very role.
    pub lookalikes: Vec<(usize, bool)>,
    /// The page was read only in part, so there may be more lookalikes.
    pub is_partial: bool,
}

fn is_in_record(outline: &Outline, index: usize) -> bool {
    let row = outline.lines[index].row.as_ref().and_then(|row| outline.spans.get(&row.key));
    let is_row = |at: usize| outline.lines[at].role.is_record();
    let is_in_run = |row| outline.collections.iter().any(|run| run.contains(row));
    // A field's row is its label.
    let is_field = outline.lines[index].takes_text() && !outline.lines[index].name.is_empty();
    outline.ancestors(index).any(is_row) || (!is_field && row.is_some_and(is_in_run))
}

fn is_in_navigation(outline: &Outline, index: usize) -> bool {
    let navigates = |at: usize| {
        matches!(outline.lines[at].role, Role::Navigation | Role::TabList | Role::MenuBar | Role::Banner)
    };
    outline.ancestors(index).any(navigates)
}

fn is_only_record(outline: &Outline, index: usize) -> bool {
    let Some(row) = outline.ancestors(index).find(|&at| outline.lines[at].role == Role::Row) else {
        return false;
    };
    let table = outline.lines[row].parent.map_or(row..outline.lines[row].end, |at| at..outline.lines[at].end);
    let has_link =
        |at: usize| outline.lines[at..outline.lines[at].end].iter().any(|line| line.role == Role::Link);
    !table.into_iter().any(|at| at != row && outline.lines[at].role == Role::Row && has_link(at))
}

/// The text of a line that is no control, or the part of it that was meant.
fn words_meant<'a>(line: &'a Line, key: Key, words: &str) -> &'a str {
    let named = parts_of(line).find(|part| fold(part) == fold(words));
    let at_node = || line.pieces.iter().find(|piece| piece.node == key.node).map(|piece| piece.text.as_str());
    named.or_else(|| at_node().filter(|_| line.pieces.len() > 1)).unwrap_or(&line.name)
}

impl Signature {
    /// `words` are those by which a text was named. `None` if the element has no line.
    pub fn of(outline: &Outline, key: Key, words: &str) -> Option<Self> {
        let only_line = || outline.spans.get(&key).filter(|span| span.len() == 1).map(|span| span.start);
        let index = outline.index_of(key).or_else(only_line)?;
        let line = &outline.lines[index];
        let is_card = line.actionable
            && line.pieces.len() > 1
            && (line.name.len() > STEADY_NAME_BYTES || line.name.contains(|c: char| c.is_ascii_digit()));
        let (role, name) = match line.actionable {
            true => (role_of(line), if is_card { "" } else { name_of(line) }),
            false if line.name.is_empty() => (role_of(line), ""),
            false => (TEXT, words_meant(line, key, words)),
        };
        let (frame, modal) =
            (frame_of(outline, index), outline.modal.as_ref().filter(|m| m.contains(&index)));
        let family = outline.lines.iter().enumerate().filter(|&(at, other)| {
            at != index && is_of_family(other, role) && modal.is_none_or(|modal| modal.contains(&at))
        });
        let has_same_name = |other: &Line| match name {
            "" if is_card => true,
            "" => other.name.is_empty() || other.is_guessed(),
            _ => {
                name_of(other).eq_ignore_ascii_case(name)
                    || name_without_badge(other) == Some(name)
                    || (!other.actionable && parts_of(other).any(|part| part.eq_ignore_ascii_case(name)))
            }
        };
        let lookalikes =
            family.clone().filter(|&(at, other)| has_same_name(other) && frame_of(outline, at) == frame);
        let letters = |text: &'_ str| text.chars().filter(|c| !c.is_ascii_digit()).collect::<String>();
        let mut signature = Self {
            role: role.into(),
            name: name.into(),
            has_badge: line.has_badge && is_in_navigation(outline, index),
            guessed: line.is_guessed() && line.title.is_empty() && !name.is_empty(),
            is_unique_without_digits: letters(name) != name
                && family
                    .clone()
                    .all(|(_, other)| other.name == name || letters(&other.name) != letters(name)),
            frame: frame.map(Into::into),
            clues: Vec::new(),
            is_in_record: is_in_record(outline, index),
            is_only_record: is_only_record(outline, index),
            index,
            lookalikes: lookalikes.map(|(at, other)| (at, other.role == line.role)).collect(),
            is_partial: !outline.gaps.is_empty(),
        };
        signature.add_clues(ClueKind::Text, |at| parts_of(&outline.lines[at]).filter(move |_| is_card));
        signature.add_clues(ClueKind::Row, |at| row_texts(outline, at));
        // A table's thousand buttons are told apart by their rows, without a search for each one's heading.
        if signature.lookalikes.is_empty() || signature.clues.iter().all(|clue| !clue.shared.is_empty()) {
            signature.add_clues(ClueKind::Label, |at| label_of(outline, at).into_iter());
            signature.add_clues(ClueKind::Section, |at| sections_of(outline, at));
        }
        Some(signature)
    }

    fn add_clues<'a, T: Iterator<Item = &'a str>>(&mut self, kind: ClueKind, texts_of: impl Fn(usize) -> T) {
        let (all, is_name) =
            (texts_of(self.index).count(), |text: &str| kind == ClueKind::Row && text == self.name);
        let own = (1..)
            .zip(texts_of(self.index))
            .filter(|(_, text)| text.contains(char::is_alphanumeric) && !is_name(text));
        let clue = |(nth, text): (usize, &str)| Clue {
            kind,
            text: text.into(),
            place: (nth, all),
            shared: Vec::new(),
        };
        let mut clues: Vec<_> = own.take(MOST_CLUES).map(clue).collect();
        for &(lookalike, _) in self.lookalikes.iter().take(if clues.is_empty() { 0 } else { usize::MAX }) {
            for text in texts_of(lookalike) {
                let same = clues.iter_mut().filter(|clue| clue.text.eq_ignore_ascii_case(text));
                same.filter(|clue| clue.shared.last() != Some(&lookalike))
                    .for_each(|clue| clue.shared.push(lookalike));
            }
        }
        self.clues.extend(clues);
    }
}
