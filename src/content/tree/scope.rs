//! The part of a page that a line speaks for: its row, card, section or dialog.

use std::collections::HashMap;
use std::ops::Range;

use super::names::Named;
use super::{Key, Line, Outline};
use crate::engine::Role;

/// Words in one of these say nothing of the rest of it.
const COLLECTIONS: [Role; 8] =
    [Role::Main, Role::Table, Role::Grid, Role::TreeGrid, Role::List, Role::Tree, Role::Listbox, Role::Cell];

const TITLE_BAR_LINES: usize = 3;

/// Where the lines of a page lie from top to bottom, by their indexes. Empty on an engine without layout.
pub type Levels = HashMap<usize, Range<f64>>;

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
    // An item of a tree does not speak for the one that it lies in, even if it has no control.
    let mut records = outline.records_around(anchor);
    if let Some((item, role)) = records.next()
        && (*role == Role::TreeItem || records.any(|(_, outer)| outer == role))
        && row.as_ref().is_none_or(|row| row.len() > item.len())
    {
        return vec![item.clone()];
    }
    match row.filter(|row| !is_title_bar(row)) {
        _ if line.end > anchor + 1 && line.role != Role::Heading => own,
        // The head of a card, with its author and its menu, looks like a row too.
        Some(row) => {
            let is_card = |outer: &&Range<usize>| {
                let has_only_a_box_before = outline.lines[outer.start..row.start.max(outer.start)]
                    .iter()
                    .all(|line| line.role.is_tick());
                has_only_a_box_before && outer.len() > row.len() && !is_record(&&row)
            };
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

fn is_words(line: &Line) -> bool {
    !line.actionable && !line.name.is_empty()
}

/// The lines whose levels [`Scope::around`] goes by: those near an anchor that no row holds.
pub fn loose_lines(outline: &Outline, anchors: &[Named]) -> Vec<usize> {
    let loose = anchors.iter().map(|anchor| anchor.index).filter(|&anchor| is_loose(outline, anchor));
    loose.flat_map(|anchor| regions(outline, anchor)).flatten().collect()
}

fn is_loose(outline: &Outline, anchor: usize) -> bool {
    outline.rows_around(anchor).next().is_none() && regions(outline, anchor).len() > 1
}

/// The distance of a line that only stands near loose words. Markup does not say whose it is, as in a CSS grid, so
/// it belongs to the words that are level with it.
fn loose_distance(
    outline: &Outline,
    anchor: usize,
    index: usize,
    levels: &Levels,
    distance: usize,
) -> Option<usize> {
    let Some(own) = levels.get(&index).filter(|_| outline.lines[index].actionable) else {
        let follows_other_words = index > 0 && index - 1 != anchor && is_words(&outline.lines[index - 1]);
        return (!outline.lines[index].actionable || (index > anchor && !follows_other_words))
            .then_some(distance);
    };
    let is_level = |other: &Range<f64>| other.contains(&own.start.midpoint(own.end));
    let is_other_words =
        |at: usize| at != anchor && is_words(&outline.lines[at]) && outline.lines[at].is_text();
    match levels.get(&anchor).is_some_and(is_level) {
        true => Some(0),
        false => {
            (!levels.iter().any(|(&at, other)| is_other_words(at) && is_level(other))).then_some(distance)
        }
    }
}

/// The lines of the records in the anchor's own that have words of their own, such as replies or subfolders. Their
/// titles are left out, since those are what the outer one lists.
fn nested_lines(outline: &Outline, anchor: usize) -> Vec<usize> {
    let Some((own, _)) = outline.records_around(anchor).next() else { return Vec::new() };
    let is_nested =
        |lines: &&Range<usize>| own.start < lines.start && lines.end <= own.end && !lines.contains(&anchor);
    let is_title = |&at: &usize| {
        let line = &outline.lines[at];
        !line.name.is_empty() && !matches!(line.role, Role::Button | Role::Clickable) && !line.is_guessed()
    };
    let nested = outline.records.iter().map(|(lines, _)| lines).filter(is_nested);
    nested
        .filter_map(|lines| Some((lines.clone(), lines.clone().find(is_title)?)))
        .flat_map(|(lines, title)| lines.filter(move |&at| at != title))
        .collect()
}

/// The lines that `within` leaves, each with how far it lies from the words, and the node that has those.
#[derive(Clone, Default)]
pub struct Scope(HashMap<usize, (usize, Option<Key>)>);

impl Scope {
    /// What the lines at `anchors` speak for.
    pub fn around(outline: &Outline, anchors: &[Named], levels: &Levels) -> Self {
        let mut scope = Self::default();
        for &Named { index: anchor, key } in anchors {
            let (regions, nested) = (regions(outline, anchor), nested_lines(outline, anchor));
            let is_loose = is_loose(outline, anchor);
            // Where there is more than one region, a control that has words of its own belongs to those.
            let has_own_words = |index: usize| {
                let own = &outline.lines[index].context;
                regions.len() > 1 && !own.contains(&anchor) && outline.lines[own.clone()].iter().any(is_words)
            };
            for (distance, region) in regions.iter().enumerate() {
                for index in region.clone().filter(|index| !has_own_words(*index) && !nested.contains(index))
                {
                    let distance = match is_loose && distance > 0 {
                        true => loose_distance(outline, anchor, index, levels, distance),
                        false => Some(distance),
                    };
                    if let Some(distance) =
                        distance.filter(|&new| scope.distance(index).is_none_or(|known| new < known))
                    {
                        scope.0.insert(index, (distance, Some(key)));
                    }
                }
            }
        }
        scope
    }

    /// All the lines of an element.
    pub fn of_lines(lines: Range<usize>) -> Self {
        Self(lines.map(|index| (index, (0, None))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` for a line outside it.
    pub fn distance(&self, index: usize) -> Option<usize> {
        Some(self.0.get(&index)?.0)
    }

    pub fn words_for(&self, index: usize) -> Option<Key> {
        self.0.get(&index)?.1
    }
}
