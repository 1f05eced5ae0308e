//! Finds the row, card, section or dialog that some words stand for.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::{Key, Line, NameSource, Outline};
use crate::content::matching::{Fit, Wanted};
use crate::engine::Role;

/// Words in one of these say nothing of the rest of it.
const COLLECTIONS: [Role; 8] =
    [Role::Main, Role::Table, Role::Grid, Role::TreeGrid, Role::List, Role::Tree, Role::Listbox, Role::Cell];

const TITLE_BAR_LINES: usize = 3;

/// More words than this are not tried as several cells.
const MOST_WORDS: usize = 12;

/// How well a line has the words, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    /// They are its whole text, or a whole cell.
    Whole,
    /// As whole words, so that "Invoice 4" is not in "Invoice 42".
    Words,
    /// They are spread over several cells.
    Cells,
}

/// The words that `within` gives.
struct Words {
    whole: Wanted,
    /// What stands between bars, as a row is printed.
    cells: Vec<Wanted>,
    /// For each word, the phrases that start with it, shortest first.
    phrases: Vec<Vec<Wanted>>,
}

fn texts_of(line: &Line) -> impl Iterator<Item = &str> {
    let name = Some(&line.name).filter(|_| line.source != NameSource::Markup);
    let own = name.into_iter().chain([&line.title, &line.value]).filter(|text| !text.is_empty());
    own.map(String::as_str).chain(line.parts().map(|(text, _)| text))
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
        let words: Vec<_> = text.split_whitespace().collect();
        let phrases =
            |first| (first..words.len()).map(|last| Wanted::new(&words[first..=last].join(" "))).collect();
        Self {
            whole: Wanted::new(text),
            cells: text.split('|').filter(|cell| !cell.trim().is_empty()).map(Wanted::new).collect(),
            phrases: (0..words.len()).filter(|_| words.len() <= MOST_WORDS).map(phrases).collect(),
        }
    }

    /// Whether the words from `first` on are whole cells. One run of them may be only a part of its cell: with more,
    /// "Ann Lee" would be in a row of Ann Smith and Bob Lee.
    fn fill_cells(&self, line: &Line, first: usize, may_be_part: bool) -> bool {
        let Some(phrases) = self.phrases.get(first) else { return first > 0 };
        (first + 1..).zip(phrases).take_while(|(_, phrase)| phrase.is_near(&line.name)).any(
            |(next, phrase)| {
                (is_whole(phrase, line) && self.fill_cells(line, next, may_be_part))
                    || (may_be_part && has_words(phrase, line) && self.fill_cells(line, next, false))
            },
        )
    }

    fn closeness(&self, line: &Line) -> Option<Closeness> {
        let is_near = [&line.name, &line.title, &line.value].iter().any(|text| self.whole.is_near(text));
        let is_spread = || match &self.cells[..] {
            [] => false,
            [_] => self.phrases.len() > 1 && self.fill_cells(line, 0, true),
            cells => cells.iter().all(|cell| has_words(cell, line)),
        };
        match () {
            () if line.role.as_str() == self.whole.text() && !line.actionable && !line.is_text() => {
                Some(Closeness::Whole)
            }
            () if is_near && is_whole(&self.whole, line) => Some(Closeness::Whole),
            () if is_near && has_words(&self.whole, line) => Some(Closeness::Words),
            () => (line.has_cells() && is_spread()).then_some(Closeness::Cells),
        }
    }
}

/// The lines that have the words best. A menu item that reads the same does not keep a title out.
pub fn anchors(outline: &Outline, words: &str) -> Vec<usize> {
    let (words, mut found) = (Words::new(words), BTreeMap::<_, Vec<_>>::new());
    for (index, line) in outline.lines.iter().enumerate() {
        if let Some(closeness) = words.closeness(line) {
            found.entry(closeness).or_default().push(index);
        }
    }
    let is_lone_control = |&at: &usize| {
        let line = &outline.lines[at];
        line.actionable && line.end == at + 1 && line.row.is_none() && !line.has_cells()
    };
    let mut anchors = Vec::new();
    for lines in found.into_values() {
        if anchors.iter().all(is_lone_control) {
            anchors.extend(lines);
        }
    }
    anchors
}

/// The lines that only come near the words, for a refusal to offer what they speak for.
pub fn near_anchors(outline: &Outline, words: &str) -> Vec<usize> {
    let wanted = Wanted::new(words);
    let is_near = |line: &Line| wanted.is_near(&line.name) || wanted.is_near(&line.value);
    (0..outline.lines.len()).filter(|&at| is_near(&outline.lines[at])).collect()
}

/// From a heading, with an arrow button before it, to the next one that is not below it.
fn section(outline: &Outline, heading: usize) -> Range<usize> {
    let line = &outline.lines[heading];
    let end = line.parent.map_or(outline.lines.len(), |parent| outline.lines[parent].end);
    let ends =
        |at: &usize| outline.lines[*at].role == Role::Heading && outline.lines[*at].level <= line.level;
    let is_arrow = |before: &Line| {
        before.role == Role::Button && before.row.is_none() && !before.name.contains(char::is_alphanumeric)
    };
    let has_arrow = outline.lines[..heading].last().is_some_and(is_arrow);
    heading - usize::from(has_arrow)..(line.end..end).find(ends).unwrap_or(end)
}

/// From a label to the end of the controls that follow it.
fn labelled(outline: &Outline, label: usize) -> Range<usize> {
    let rest = &outline.lines[label + 1..];
    label..label + 1 + rest.iter().take_while(|line| line.actionable && !line.has_cells()).count()
}

fn is_in_run(outline: &Outline, row: &Range<usize>) -> bool {
    let is_like = |other: &Range<usize>| {
        other.len() <= TITLE_BAR_LINES
            && outline.lines.get(other.start).is_some_and(|first| first.role == Role::Heading)
    };
    outline.rows.iter().any(|other| (other.end == row.start || other.start == row.end) && is_like(other))
}

/// What the line at `anchor` speaks for, nearest first.
pub fn regions(outline: &Outline, anchor: usize) -> Vec<Range<usize>> {
    let line = &outline.lines[anchor];
    let has_control = |row: &&Range<usize>| outline.lines[(*row).clone()].iter().any(|line| line.actionable);
    let rows: Vec<_> = outline.rows_around(anchor).collect();
    let is_record = |row: &&Range<usize>| outline.lines[row.start].role.is_record();
    let row = rows.iter().copied().find(|row| has_control(row) || is_record(row)).cloned();
    // A dialog's title bar looks like a row.
    let is_title_bar = |row: &Range<usize>| {
        row.len() <= TITLE_BAR_LINES
            && row.start == anchor
            && line.role == Role::Heading
            && !is_in_run(outline, row)
    };
    let own = Vec::from_iter(Some(anchor..line.end));
    match row.filter(|row| !is_title_bar(row)) {
        _ if line.end > anchor + 1 && line.role != Role::Heading => own,
        // The head of a card, with its author and its menu, looks like a row too.
        Some(row) => {
            let is_card =
                |outer: &&Range<usize>| outer.start == row.start && outer.end > row.end && !is_record(&&row);
            let card = rows.iter().copied().find(is_card).cloned();
            [row].into_iter().chain(card).collect()
        }
        None if line.role == Role::Heading => vec![section(outline, anchor)],
        None if line.has_cells() => own,
        None => {
            let holds = |at: &usize| !COLLECTIONS.contains(&outline.lines[*at].role);
            let holder = outline.ancestors(anchor).next().filter(holds).map(|at| at..outline.lines[at].end);
            [labelled(outline, anchor), line.context.clone()].into_iter().chain(holder).collect()
        }
    }
}

/// The lines that `within` leaves, each with how far it lies from the words.
#[derive(Clone, Default)]
pub struct Scope(HashMap<usize, usize>);

impl Scope {
    /// What the lines at `anchors` speak for.
    pub fn around(outline: &Outline, anchors: &[usize]) -> Self {
        let mut scope = Self::default();
        for &anchor in anchors {
            let regions = regions(outline, anchor);
            // Beside loose words, a control that has words of its own belongs to those.
            let has_own_words = |index: usize| {
                let own = &outline.lines[index].context;
                let is_words = |line: &Line| !line.actionable && !line.name.is_empty();
                regions.len() > 1 && !own.contains(&anchor) && outline.lines[own.clone()].iter().any(is_words)
            };
            for (distance, region) in regions.iter().enumerate() {
                // In a record, so does the control of a record nested in it, such as a reply or a subfolder.
                let is_in_inner_record = |index: usize| {
                    let holds_anchor = |at: usize| (at..outline.lines[at].end).contains(&anchor);
                    let record = outline.ancestors(index).find(|&at| outline.lines[at].role.is_record());
                    outline.lines[region.start].role.is_record() && record.is_some_and(|at| !holds_anchor(at))
                };
                for index in
                    region.clone().filter(|&index| !has_own_words(index) && !is_in_inner_record(index))
                {
                    scope
                        .0
                        .entry(index)
                        .and_modify(|known| *known = distance.min(*known))
                        .or_insert(distance);
                }
            }
        }
        scope
    }

    /// The lines of an element. One that holds no other line stands for its row or section.
    pub fn of_element(outline: &Outline, key: Key) -> Self {
        match outline.spans.get(&key).cloned().unwrap_or_default() {
            span if span.len() == 1 => Self::around(outline, &[span.start]),
            span => Self(span.map(|index| (index, 0)).collect()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` for a line outside it.
    pub fn distance(&self, index: usize) -> Option<usize> {
        self.0.get(&index).copied()
    }
}
