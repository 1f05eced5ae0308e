//! Lays nested items out as lines, and finds the row that each belongs to.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::cards::join_text;
use super::collections::{CollectionFinder, ROW_LINES, cards_among};
use super::item::Item;
use super::notation::unstruck;
use super::{Key, Line, Outline, Piece, Row};
use crate::engine::{Role, States};

/// Longer text goes on several lines, so that paging can reach all of it.
const LINE_CHARS: usize = 1000;
const CONTEXT_LINES: usize = 14;

impl Outline {
    pub(super) fn flatten(items: Vec<Item>) -> Self {
        let mut layout = Layout::default();
        layout.place_all(items, None);
        layout.outline.lines.shrink_to_fit();
        layout.outline
    }
}

#[derive(Default)]
struct Layout {
    outline: Outline,
    rows: Vec<Arc<Row>>,
    /// The line at which a row last began or ended. Texts are not joined across that.
    row_edge: usize,
}

impl Layout {
    fn place_all(&mut self, items: Vec<Item>, parent: Option<usize>) {
        let are_cards = cards_among(&items);
        let (mut term, mut run): (Option<Range<usize>>, _) = (None, CollectionFinder::default());
        let rows = rows_among(&items, &are_cards);
        for ((item, is_card), row) in items.into_iter().zip(are_cards).zip(rows) {
            let introduces = matches!(item.line.role, Role::Term | Role::Heading);
            let span = self.place(item, parent, row);
            self.outline.collections.extend(run.add(&self.outline.lines, span.clone(), is_card));
            // A term or a heading is read with the start of what it introduces.
            if let Some(term) = term.take_if(|_| !span.is_empty()) {
                let context = term.start..span.end.min(span.start + CONTEXT_LINES / 2);
                self.outline.lines[term].iter_mut().for_each(|line| line.context = context.clone());
            }
            if introduces {
                term = Some(span);
            }
        }
        self.outline.collections.extend(run.end());
    }

    fn place(&mut self, item: Item, parent: Option<usize>, row: Option<Row>) -> Range<usize> {
        let (start, is_row) = (self.outline.lines.len(), row.is_some());
        self.rows.extend(row.map(Arc::new));
        if is_row {
            self.row_edge = start;
        }
        let Item { mut line, silent, unread, children, aliases, .. } = item;
        // Only in a row may an icon be a value, such as a status.
        let silent = silent || (line.is_icon && !line.actionable && self.rows.is_empty());
        let (key, role, drawn) = (line.key, line.role, std::mem::take(&mut line.drawn));
        if unread && self.outline.gaps.last() != Some(&start) {
            self.outline.gaps.push(start);
        }
        let nodes: Vec<_> = line.pieces.iter().map(|piece| piece.node).chain(aliases).collect();
        let pieces_before = |lines: &[Line]| start.checked_sub(1).map(|last| lines[last].pieces.len());
        let had = pieces_before(&self.outline.lines);
        if !silent {
            self.push(line, parent);
        }
        self.place_all(children, if silent { parent } else { Some(start) });
        let was_joined = had != pieces_before(&self.outline.lines);
        let span = start - usize::from(was_joined)..self.outline.lines.len();
        if let Some(line) = self.outline.lines.get_mut(start).filter(|line| !silent && !line.is_text()) {
            line.end = span.end;
        }
        if !drawn.is_empty() {
            show_drawn_states(&mut self.outline.lines[span.clone()], span.end, is_row, drawn);
        }
        if span.len() <= CONTEXT_LINES {
            let lone = |line: &&mut Line| line.context.len() == 1;
            let lines = self.outline.lines[span.clone()].iter_mut();
            lines.filter(|line| is_row || lone(line)).for_each(|line| line.context = span.clone());
        }
        if is_row {
            self.rows.pop();
            self.row_edge = span.end;
            self.outline.rows.push(span.clone());
        }
        if (role.is_record() || role == Role::TreeItem) && !span.is_empty() {
            self.outline.records.push((span.clone(), role));
        }
        if !unread {
            for node in nodes.into_iter().chain([key.node]) {
                let known = self.outline.spans.entry(Key { node, ..key }).or_default();
                // A caption that was merged into its control has that control's span.
                if Range::is_empty(known) || !span.is_empty() {
                    known.clone_from(&span);
                }
            }
        }
        span
    }

    fn push(&mut self, mut line: Line, parent: Option<usize>) {
        let in_row = !self.rows.is_empty() && self.outline.lines.len() > self.row_edge;
        if let Some(last) = self.outline.lines.last_mut().filter(|last| in_row && last.parent == parent)
            && join_text(last, &line)
        {
            line = self.outline.lines.pop().unwrap_or_default();
        }
        let says_more = |row: &&Arc<Row>| {
            let is_own =
                |text: &String| line.name.contains(text) && !(line.is_guessed() && line.role.is_tick());
            row.pieces.iter().any(|piece| !is_own(&piece.text) && piece.node != line.key.node)
        };
        line.row = self.rows.iter().rev().find(says_more).filter(|_| line.role != Role::Option).cloned();
        line.parent = parent;
        line.depth = parent.map_or(0, |parent| self.outline.lines[parent].depth + 1);
        if line.is_text() && line.name.len() > LINE_CHARS {
            let text = std::mem::take(&mut line.name);
            for part in split(&text) {
                self.append(Line { name: part.into(), ..line.clone() });
                line.pieces = Vec::new();
            }
        } else {
            self.append(line);
        }
    }

    fn append(&mut self, line: Line) {
        let at = self.outline.lines.len();
        self.outline.lines.push(Line { end: at + 1, context: at..at + 1, ..line });
    }
}

/// Gives them to the element's own line, or to the line that says most of a row that has none. `end` is that of `lines`.
fn show_drawn_states(lines: &mut [Line], end: usize, is_row: bool, drawn: Vec<String>) {
    let line = match lines {
        [first, ..] if first.end == end && (is_row || first.actionable) => Some(first),
        all if is_row => all.iter_mut().rev().max_by_key(|line| line.name.len()),
        _ => None,
    };
    line.filter(|line| !tells_its_state(line)).into_iter().for_each(|line| line.drawn.clone_from(&drawn));
}

fn tells_its_state(line: &Line) -> bool {
    line.states.intersects(
        States::CHECKED | States::SELECTED | States::PRESSED | States::EXPANDED | States::DISABLED,
    ) || line.takes_text()
        || line.role.is_tick()
}

fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let limit = text.char_indices().nth(LINE_CHARS).map(|(at, _)| at);
        let near_end = |at: &usize| limit.is_some_and(|limit| *at > limit / 2);
        let gap = |limit: usize| {
            text[..limit].rfind('\n').filter(near_end).or(text[..limit].rfind(' ').filter(near_end))
        };
        let (part, rest) =
            text.split_at(limit.map_or(text.len(), |limit| gap(limit).map_or(limit, |at| at + 1)));
        text = rest;
        (!part.is_empty()).then_some(part)
    })
}

/// For each of these siblings, its text if it is a row.
fn rows_among(items: &[Item], are_cards: &[bool]) -> Vec<Option<Row>> {
    let row = |(item, &is_card): (&Item, &bool)| {
        let is_named_by_text = item.line.name.is_empty() || !item.line.pieces.is_empty();
        let is_row = item.line.role.is_record()
            || is_card
            || (item.line.actionable && is_named_by_text && !item.children.is_empty());
        is_row.then(|| row_of(item))
    };
    let mut rows: Vec<_> = items.iter().zip(are_cards).map(row).collect();
    let mut firsts = HashMap::<String, &mut Row>::new();
    for row in rows.iter_mut().flatten() {
        match firsts.entry(row.text()) {
            Entry::Occupied(mut first) => (first.get_mut().is_unique, row.is_unique) = (false, false),
            Entry::Vacant(place) => drop(place.insert(row)),
        }
    }
    rows
}

fn row_of(item: &Item) -> Row {
    let mut pieces = Vec::new();
    let mut todo = vec![item];
    while let Some(inner) = todo.pop().filter(|_| pieces.len() < ROW_LINES) {
        let line = &inner.line;
        // What is nested in a row has rows of its own.
        if matches!(line.role, Role::List | Role::Table | Role::Menu | Role::Tooltip | Role::Listbox)
            && !pieces.is_empty()
        {
            continue;
        }
        todo.extend(inner.children.iter().rev());
        // Buttons come and go with the pointer, and say what can be done, not to what.
        let is_button = matches!(line.role, Role::Button | Role::Clickable) && !pieces.is_empty();
        if inner.silent || is_button {
            continue;
        }
        if line.pieces.is_empty() {
            let said = [(&line.name, false), (&line.value, true)]
                .into_iter()
                .filter(|&(text, is_value)| !text.is_empty() && (is_value || !line.is_guessed()));
            let (node, volatile) = (line.key.node, line.volatile);
            pieces.extend(said.map(|(text, is_value)| Piece {
                node,
                text: unstruck(text).into(),
                volatile,
                is_value,
                struck: false,
            }));
        } else {
            pieces.extend(line.pieces.iter().take(ROW_LINES).cloned());
        }
    }
    pieces.shrink_to_fit();
    Row { key: item.line.key, pieces, is_unique: true }
}
