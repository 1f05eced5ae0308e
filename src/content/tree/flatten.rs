//! Lays nested items out as lines, and finds the row that each belongs to.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::item::Item;
use super::line::Piece;
use super::{Key, Line, Outline, Row};

/// Longer text goes on several lines, so that paging can reach all of it.
const LINE_CHARS: usize = 1000;
/// Anything with more lines is a part of the page, not a row.
const ROW_LINES: usize = 40;
const CONTEXT_LINES: usize = 14;

impl Outline {
    pub(super) fn flatten(items: Vec<Item>, modal: Option<Key>) -> Self {
        let mut layout = Layout::default();
        layout.place_all(items, None);
        let mut outline = layout.outline;
        outline.modal =
            modal.and_then(|key| outline.spans.get(&key).cloned()).filter(|span| !span.is_empty());
        outline
    }
}

#[derive(Default)]
struct Layout {
    outline: Outline,
    rows: Vec<Arc<Row>>,
}

impl Layout {
    fn place_all(&mut self, items: Vec<Item>, parent: Option<usize>) {
        let shapes: Vec<_> = items.iter().map(|item| shape(item).filter(|_| items.len() > 1)).collect();
        let mut alike = HashMap::<u64, usize>::new();
        shapes.iter().flatten().for_each(|&shape| *alike.entry(shape).or_default() += 1);
        let mut term: Option<Range<usize>> = None;
        for (item, shape) in items.into_iter().zip(shapes) {
            let is_row = matches!(item.line.role.as_str(), "row" | "listitem")
                || shape.is_some_and(|shape| alike.get(&shape).is_some_and(|&count| count > 1))
                || (item.line.actionable && item.line.name.is_empty() && !item.children.is_empty());
            let introduces = matches!(item.line.role.as_str(), "term" | "heading");
            let span = self.place(item, parent, is_row);
            // A term or a heading is read with the start of what it introduces.
            if let Some(term) = term.take_if(|_| !span.is_empty()) {
                let context = term.start..span.end.min(span.start + CONTEXT_LINES / 2);
                self.outline.lines[term].iter_mut().for_each(|line| line.context = context.clone());
            }
            if introduces {
                term = Some(span);
            }
        }
    }

    fn place(&mut self, item: Item, parent: Option<usize>, is_row: bool) -> Range<usize> {
        let start = self.outline.lines.len();
        let row = is_row.then(|| Arc::new(row_of(&item)));
        self.rows.extend(row);
        let Item { line, silent, unread, children, aliases, .. } = item;
        let key = line.key;
        if unread {
            self.outline.unread_from.get_or_insert(start);
        }
        let nodes: Vec<_> = line.pieces.iter().map(|piece| piece.node).chain(aliases).collect();
        if !silent {
            self.push(line, parent);
        }
        self.place_all(children, if silent { parent } else { Some(start) });
        let span = start..self.outline.lines.len();
        if let Some(line) = self.outline.lines.get_mut(start).filter(|line| !silent && !line.is_text()) {
            line.end = span.end;
        }
        if span.len() <= CONTEXT_LINES {
            let lone = |line: &&mut Line| line.context.len() == 1;
            let lines = self.outline.lines[span.clone()].iter_mut();
            lines.filter(|line| is_row || lone(line)).for_each(|line| line.context = span.clone());
        }
        if is_row {
            self.rows.pop();
        }
        if !unread {
            for node in nodes.into_iter().chain([key.node]) {
                self.outline.spans.insert(Key { node, ..key }, span.clone());
            }
        }
        span
    }

    fn push(&mut self, mut line: Line, parent: Option<usize>) {
        let says_more = |row: &&Arc<Row>| {
            row.pieces.iter().any(|piece| !line.name.contains(&piece.text) && piece.node != line.key.node)
        };
        line.row = self.rows.iter().rev().find(says_more).filter(|_| line.role != "option").cloned();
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

/// Equal for siblings that are built alike. `None` for what cannot be a row.
fn shape(item: &Item) -> Option<u64> {
    let mut roles: Vec<_> =
        item.printed().take(ROW_LINES + 1).map(|line| (line.actionable, &line.role)).collect();
    if !(2..=ROW_LINES).contains(&roles.len()) || item.line.role == "list" {
        return None;
    }
    // A badge or a second button more does not make a row another kind of thing.
    roles.retain(|(actionable, role)| *actionable && *role != "option");
    roles.sort();
    roles.dedup();
    let mut hasher = DefaultHasher::new();
    (&item.line.role, &roles).hash(&mut hasher);
    (!roles.is_empty()).then(|| hasher.finish())
}

fn row_of(item: &Item) -> Row {
    let mut pieces = Vec::new();
    let mut todo = vec![item];
    while let Some(inner) = todo.pop().filter(|_| pieces.len() < ROW_LINES) {
        let line = &inner.line;
        // What is nested in a row has rows of its own.
        if matches!(line.role.as_str(), "list" | "table" | "menu" | "tooltip" | "listbox")
            && !pieces.is_empty()
        {
            continue;
        }
        todo.extend(inner.children.iter().rev());
        // Buttons come and go with the pointer, and say what can be done, not to what.
        let is_button = matches!(line.role.as_str(), "button" | "clickable") && !pieces.is_empty();
        if inner.silent || line.guessed || is_button {
            continue;
        }
        if line.pieces.is_empty() {
            let said = [&line.name, &line.value].into_iter().filter(|text| !text.is_empty());
            pieces.extend(said.map(|text| Piece {
                node: line.key.node,
                text: text.clone(),
                restless: line.restless,
            }));
        } else {
            pieces.extend(line.pieces.iter().take(ROW_LINES).cloned());
        }
    }
    Row { key: item.line.key, pieces }
}
