//! Finds the row, card, section or dialog that some words stand for.

use std::collections::BTreeMap;
use std::ops::Range;

use super::names::{Fit, Match, Rank, best_fit};
use super::{Key, Line, Outline};
use crate::content::text::{fold, has_uncut, has_words, tidy};

/// Words in one of these say nothing of the rest of it.
const COLLECTIONS: [&str; 8] = ["main", "table", "grid", "treegrid", "list", "tree", "listbox", "cell"];

const TITLE_BAR_LINES: usize = 3;

/// How well a line has the words, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Exact,
    /// As whole words, so that "Invoice 4" is not in "Invoice 42".
    Phrase,
    /// Each word somewhere, as in several cells.
    Words,
    /// As part of a word, as in a text that an answer had clipped.
    Part,
}

fn closeness(line: &Line, words: &str, folded: &str) -> Option<Closeness> {
    let text = fold(&format!("{} {}", line.name, line.value));
    let is_exact = best_fit(line, words, folded).is_some_and(|(fit, _)| fit < Fit::Partial);
    match () {
        () if is_exact || line.value == words || (line.role == folded && !line.actionable) => {
            Some(Closeness::Exact)
        }
        () if has_words(&text, folded) => Some(Closeness::Phrase),
        () if line.has_cells() && folded.split(' ').all(|one| has_words(&text, one)) => {
            Some(Closeness::Words)
        }
        () => has_uncut(&text, folded, |c| c.is_ascii_digit()).then_some(Closeness::Part),
    }
}

/// The lines that have the words best. A menu item that reads the same does not keep a title out.
pub fn anchors(outline: &Outline, words: &str) -> Vec<usize> {
    let (words, folded) = (tidy(words), fold(words.trim_end_matches('…')));
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (index, line) in outline.lines.iter().enumerate().filter(|_| !folded.is_empty()) {
        if let Some(closeness) = closeness(line, &words, &folded) {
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

/// From a heading, with an arrow button before it, to the next one that is not below it.
fn section(outline: &Outline, heading: usize) -> Range<usize> {
    let line = &outline.lines[heading];
    let end = line.parent.map_or(outline.lines.len(), |parent| outline.lines[parent].end);
    let ends = |at: &usize| outline.lines[*at].role == "heading" && outline.lines[*at].level <= line.level;
    let is_arrow = |before: &Line| {
        before.role == "button" && before.row.is_none() && !before.name.contains(char::is_alphanumeric)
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
            && outline.lines.get(other.start).is_some_and(|first| first.role == "heading")
    };
    outline.rows.iter().any(|other| (other.end == row.start || other.start == row.end) && is_like(other))
}

/// What the line at `anchor` speaks for, nearest first.
pub fn regions(outline: &Outline, anchor: usize) -> Vec<Range<usize>> {
    let line = &outline.lines[anchor];
    let has_control = |row: &&Range<usize>| outline.lines[(*row).clone()].iter().any(|line| line.actionable);
    let rows: Vec<_> = outline.rows.iter().filter(|row| row.contains(&anchor)).collect();
    let is_record =
        |row: &&Range<usize>| matches!(outline.lines[row.start].role.as_str(), "row" | "listitem");
    let row = rows.iter().copied().find(|row| has_control(row) || is_record(row)).cloned();
    // A dialog's title bar looks like a row.
    let is_title_bar = |row: &Range<usize>| {
        row.len() <= TITLE_BAR_LINES
            && row.start == anchor
            && line.role == "heading"
            && !is_in_run(outline, row)
    };
    let own = Vec::from_iter(Some(anchor..line.end));
    match row.filter(|row| !is_title_bar(row)) {
        _ if line.end > anchor + 1 && line.role != "heading" => own,
        // The head of a card, with its author and its menu, looks like a row too.
        Some(row) => {
            let is_card =
                |outer: &&Range<usize>| outer.start == row.start && outer.end > row.end && !is_record(&&row);
            let card = rows.iter().copied().find(is_card).cloned();
            [row].into_iter().chain(card).collect()
        }
        None if line.role == "heading" => vec![section(outline, anchor)],
        None if line.has_cells() => own,
        None => {
            let holds = |at: &usize| !COLLECTIONS.contains(&outline.lines[*at].role.as_str());
            let holder = outline.ancestors(anchor).next().filter(holds).map(|at| at..outline.lines[at].end);
            [labelled(outline, anchor), line.context.clone()].into_iter().chain(holder).collect()
        }
    }
}

/// The matches that lie in what one of the anchors speaks for, in order.
pub fn keep(outline: &Outline, anchors: &[usize], found: &[Match]) -> Vec<Match> {
    let mut kept = BTreeMap::<usize, Match>::new();
    for &anchor in anchors {
        let regions = regions(outline, anchor);
        // Beside loose words, a control that has words of its own belongs to those.
        let has_own_words = |index: usize| {
            let own = &outline.lines[index].context;
            let has_words =
                outline.lines[own.clone()].iter().any(|line| !line.actionable && !line.name.is_empty());
            regions.len() > 1 && has_words && !own.contains(&anchor)
        };
        let is_the_words = |rank: &Rank, index: usize| {
            index == anchor
                && rank.partial
                && !outline.lines[index].actionable
                && !outline.lines[index].has_cells()
        };
        for (distance, region) in regions.iter().enumerate() {
            let first = found.partition_point(|(_, named)| named.index < region.start);
            let inside =
                found.iter().enumerate().skip(first).take_while(|(_, (_, named))| named.index < region.end);
            for (at, &(mut rank, named)) in inside
                .filter(|(_, (rank, named))| !has_own_words(named.index) && !is_the_words(rank, named.index))
            {
                rank.distance = distance;
                let known = kept.entry(at).or_insert((rank, named));
                known.0 = known.0.min(rank);
            }
        }
    }
    kept.into_values().collect()
}

/// The matches in an element. One that holds no other line stands for its row or section.
pub fn keep_in_element(outline: &Outline, key: Key, found: &[Match]) -> Vec<Match> {
    match outline.spans.get(&key) {
        Some(span) if span.len() == 1 => keep(outline, &[span.start], found),
        span => found
            .iter()
            .copied()
            .filter(|(_, named)| span.is_some_and(|span| span.contains(&named.index)))
            .collect(),
    }
}
