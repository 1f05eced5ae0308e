//! Finds the lines that have the words of `within`.

use std::collections::BTreeMap;

use super::names::Named;
use super::notation::spellings;
use super::{Key, Line, NameSource, Outline};
use crate::content::matching::{Fit, Wanted};

/// A row of more lines is not searched for several cells.
const ROW_LINES: usize = 40;

/// How well a line has the words, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    /// They are its whole text, or a whole cell.
    Whole,
    /// As whole words, so that "Invoice 4" is not in "Invoice 42".
    Words,
}

/// The words that `within` gives.
struct Words {
    whole: Wanted,
    /// What stands between bars, as a row is printed.
    cells: Vec<Wanted>,
}

fn texts_of(line: &Line) -> impl Iterator<Item = &str> {
    let name = Some(&line.name).filter(|_| line.source != NameSource::Markup);
    let own = name.into_iter().chain([&line.title, &line.value]).filter(|text| !text.is_empty());
    own.map(String::as_str).chain(line.parts().map(|(text, _)| text)).flat_map(spellings)
}

fn is_near(wanted: &Wanted, line: &Line) -> bool {
    [&line.name, &line.title, &line.value].iter().any(|text| wanted.is_near(text))
}

fn is_whole(wanted: &Wanted, line: &Line) -> bool {
    texts_of(line).any(|text| wanted.fit(text).is_some_and(|fit| fit <= Fit::Undecorated))
}

/// Elements side by side are often told apart by their margins alone, or in Chinese by a space that folding drops.
fn stands_apart(text: &str, piece: &str) -> bool {
    let is_edge = |before: &str, after: &str| match (before.chars().next_back(), after.chars().next()) {
        (Some(one), Some(next)) => one == ' ' || next == ' ' || (one.is_lowercase() && next.is_uppercase()),
        _ => true,
    };
    let is_edge_at = |at: usize| is_edge(&text[..at], &text[at..]);
    text.match_indices(piece).any(|(at, _)| is_edge_at(at) && is_edge_at(at + piece.len()))
}

fn has_words(wanted: &Wanted, line: &Line) -> bool {
    let is_piece = |text: &str| wanted.fit(text).is_some_and(|fit| fit <= Fit::Folded);
    texts_of(line).any(|text| wanted.is_in(text))
        || line.pieces.iter().any(|piece| is_piece(&piece.text) && stands_apart(&line.name, &piece.text))
}

impl Words {
    fn new(text: &str) -> Self {
        let cells = text.split('|').filter(|cell| !cell.trim().is_empty()).map(Wanted::new).collect();
        Self { whole: Wanted::new(text), cells }
    }

    /// Whether the words are whole cells that follow each other, as a first and a last name are. Anything looser puts
    /// a name together that is not there: "Ann Lee" from Ann Smith and Bob Lee, or "Stage 0" from Stage and its count.
    fn are_next_cells(&self, row: &[Line]) -> bool {
        let cells: Vec<_> =
            row.iter().take(if row[0].has_cells() { 1 } else { row.len() }).flat_map(Line::texts).collect();
        let is_name = |cell: &&&str| self.whole.start().is_some() || cell.contains(char::is_alphabetic);
        let start_with = |first: usize| {
            let ends = (first + 2..).zip(cells[first + 1..].iter().take_while(is_name));
            ends.map(|(end, _)| cells[first..end].join(" "))
                .any(|text| self.whole.fit(&text).is_some_and(|fit| fit != Fit::Unsuffixed))
        };
        (0..cells.len()).filter(|&first| Wanted::new(cells[first]).is_near(self.whole.text())).any(start_with)
    }

    /// How well several cells of a row have the words between them.
    fn spread_over(&self, row: &[Line]) -> Option<Closeness> {
        let all = |has: fn(&Wanted, &Line) -> bool| {
            self.cells.iter().all(|cell| row.iter().any(|line| has(cell, line)))
        };
        match self.cells.len() {
            0 | 1 => self.are_next_cells(row).then_some(Closeness::Words),
            _ if all(is_whole) => Some(Closeness::Whole),
            _ => all(has_words).then_some(Closeness::Words),
        }
    }

    fn closeness(&self, line: &Line) -> Option<Closeness> {
        match () {
            () if line.role.as_str() == self.whole.text() && !line.actionable && !line.is_text() => {
                Some(Closeness::Whole)
            }
            () if !is_near(&self.whole, line) => None,
            () if is_whole(&self.whole, line) => Some(Closeness::Whole),
            () => has_words(&self.whole, line).then_some(Closeness::Words),
        }
    }
}

/// The lines that have some words best.
#[derive(Default)]
pub struct Anchors {
    pub lines: Vec<Named>,
    /// They have more words in the same cell.
    pub are_partial: bool,
}

/// A menu item that reads the same does not keep a title out. Several cells count only if no one text has the words.
pub fn anchors(outline: &Outline, words: &str) -> Anchors {
    let (words, mut found) = (Words::new(words), BTreeMap::<_, Vec<_>>::new());
    for (index, line) in outline.lines.iter().enumerate() {
        words
            .closeness(line)
            .into_iter()
            .for_each(|closeness| found.entry(closeness).or_default().push(index));
    }
    if found.is_empty() {
        let joined =
            (0..outline.lines.len()).filter(|&at| outline.lines[at].has_cells()).map(|at| at..at + 1);
        let is_flat = |row: &&std::ops::Range<usize>| {
            (2..=ROW_LINES).contains(&row.len())
                && outline.lines[row.start + 1..row.end].iter().all(|line| !line.role.is_record())
        };
        for row in joined.chain(outline.rows.iter().filter(is_flat).cloned()) {
            let closeness = words.spread_over(&outline.lines[row.clone()]);
            closeness.into_iter().for_each(|closeness| found.entry(closeness).or_default().push(row.start));
        }
    }
    let is_lone_control = |&at: &usize| {
        let line = &outline.lines[at];
        line.actionable && line.end == at + 1 && line.row.is_none() && !line.has_cells()
    };
    let (mut lines, mut are_partial) = (Vec::new(), false);
    for (closeness, some) in found {
        if lines.iter().all(is_lone_control) {
            lines.extend(some);
            are_partial = closeness == Closeness::Words;
        }
    }
    lines.sort_unstable();
    lines.dedup();
    Anchors {
        lines: lines.into_iter().map(|index| anchor(outline, index, &words.whole)).collect(),
        are_partial,
    }
}

/// A line may join the texts of several elements, of which one has the words.
fn anchor(outline: &Outline, index: usize, wanted: &Wanted) -> Named {
    let line = &outline.lines[index];
    let pieces = || line.pieces.iter();
    let piece = pieces()
        .find(|piece| wanted.fit(&piece.text).is_some())
        .or(pieces().find(|piece| wanted.is_near(&piece.text)));
    Named { index, key: piece.map_or(line.key, |piece| Key { node: piece.node, ..line.key }) }
}

/// The lines that only come near the words, for a refusal to offer what they speak for.
pub fn near_anchors(outline: &Outline, words: &str) -> Vec<Named> {
    let wanted = Wanted::new(words);
    (0..outline.lines.len())
        .filter(|&at| is_near(&wanted, &outline.lines[at]))
        .map(|at| anchor(outline, at, &wanted))
        .collect()
}
