//! A node on its way to becoming a line.

use super::Line;
use super::notation::join_pieces;
use crate::content::text::tidy;
use crate::engine::{NodeId, Role};

/// More lines than this are not joined into one.
const PLAIN_LINES: usize = 12;
const MOST_PARTS: usize = 40;

/// A line with its descendants, before depths and rows are known.
#[derive(Default)]
pub struct Item {
    pub line: Line,
    /// A silent item only groups its children.
    pub silent: bool,
    pub unread: bool,
    pub children: Vec<Item>,
    /// Nodes that were folded into this one.
    pub aliases: Vec<NodeId>,
    /// Text that later text may still be joined to.
    pub open: bool,
}

impl Item {
    /// Itself and its descendants that are printed, in order.
    pub fn printed(&self) -> impl Iterator<Item = &Line> {
        let mut todo = vec![self];
        std::iter::from_fn(move || {
            loop {
                let item = todo.pop()?;
                todo.extend(item.children.iter().rev());
                if !item.silent {
                    return Some(&item.line);
                }
            }
        })
    }

    pub fn inside(&self) -> impl Iterator<Item = &Line> {
        self.children.iter().flat_map(Self::printed)
    }

    /// The lines inside but for those in a control, if all of them have been read and they are not very many.
    pub fn parts(&self) -> Option<Vec<&Line>> {
        let (mut todo, mut parts): (Vec<_>, Vec<_>) = (self.children.iter().rev().collect(), Vec::new());
        while let Some(item) = todo.pop() {
            if item.unread || parts.len() > MOST_PARTS {
                return None;
            }
            parts.extend((!item.silent).then_some(&item.line));
            if item.silent || !item.line.actionable {
                todo.extend(item.children.iter().rev());
            }
        }
        Some(parts)
    }

    /// The item that prints its first or its last line, through wrappers, unless that has lines in it.
    pub fn edge_line(&mut self, is_last: bool) -> Option<&mut Self> {
        if !self.silent {
            let is_leaf = self.inside().next().is_none();
            return is_leaf.then_some(self);
        }
        let mut printing =
            self.children.iter_mut().filter(|child| child.unread || child.printed().next().is_some());
        if is_last { printing.next_back() } else { printing.next() }?.edge_line(is_last)
    }

    /// The text inside, if there is nothing else and all of it has been read.
    pub fn plain_text(&self) -> Option<String> {
        let mut parts = Vec::new();
        for line in self.inside() {
            if line.actionable
                || !matches!(line.role, Role::Plain | Role::Image | Role::Group)
                || parts.len() > PLAIN_LINES
            {
                return None;
            }
            parts.push(line.name.as_str());
        }
        Some(parts.join(" "))
    }

    pub fn absorb_children(&mut self) {
        self.absorb(|_| false);
    }

    pub fn absorb_all_but_controls(&mut self) {
        self.absorb(|item| item.line.actionable);
    }

    fn absorb(&mut self, spares: fn(&Self) -> bool) {
        self.line.volatile |= self.children.iter().flat_map(Self::printed).any(|line| line.volatile);
        let mut todo = std::mem::take(&mut self.children);
        while let Some(child) = todo.pop() {
            if spares(&child) {
                self.children.insert(0, child);
                continue;
            }
            self.aliases.push(child.line.key.node);
            self.aliases.extend(child.aliases);
            todo.extend(child.children);
        }
    }
}

/// Gives each run of text its final wording, and drops those that say nothing.
pub fn close_runs(items: &mut Vec<Item>) {
    let alone = items.len() == 1;
    items.retain_mut(|item| {
        if item.line.pieces.is_empty() || !item.line.name.is_empty() {
            return true;
        }
        item.open = false;
        let line = &mut item.line;
        let raw = join_pieces(&line.pieces);
        // A line break that survived layout was meant: preformatted text, or `br`.
        let keeps_lines = raw.trim().contains('\n') && line.is_text();
        line.name = if keeps_lines { raw.trim_matches('\n').trim_end().into() } else { tidy(&raw) };
        line.pieces.retain_mut(|piece| {
            piece.text = tidy(&piece.text);
            !piece.text.is_empty()
        });
        line.volatile = line.pieces.iter().any(|piece| piece.volatile);
        if let Some(first) = line.pieces.first().filter(|_| line.is_text()) {
            line.key.node = first.node;
        }
        let separates = !alone && line.name.chars().all(|c| " |»›·•.,;:".contains(c));
        !(line.name.is_empty() || separates) || line.actionable
    });
}
