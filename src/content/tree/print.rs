//! Prints lines within a budget. Only a line that is really printed gets its ref.

use std::ops::Range;

use super::line::VALUE_CHARS;
use super::{Line, Outline};
use crate::content::text::{CUT_NOTE_CHARS, clip, count};

/// Deeper lines are not indented further.
const MAX_INDENT: usize = 16;

/// Gives out refs, and learns what the agent has seen.
pub trait Refs {
    /// The number that [`Self::show`] would give.
    fn peek(&self, line: &Line) -> u64;
    fn show(&mut self, line: &Line) -> u64;
    /// The line's number, if it has been given one.
    fn known(&self, line: &Line) -> Option<u64>;
}

#[derive(Clone, Debug)]
pub enum Entry {
    Line {
        index: usize,
        depth: usize,
    },
    /// Part of a long text.
    Excerpt {
        text: String,
        depth: usize,
    },
    Note(String),
}

/// Text that grows line by line up to a number of characters.
pub struct Sheet {
    pub text: String,
    room: usize,
}

impl Sheet {
    pub fn new(room: usize) -> Self {
        Self { text: String::new(), room }
    }

    /// False, and nothing is added, if it does not fit. The first line always does, clipped if need be.
    pub fn add(&mut self, line: &str) -> bool {
        let chars = line.chars().count() + 1;
        if self.text.is_empty() {
            self.text += &clip(line, self.room.max(80));
        } else if chars <= self.room {
            self.text.push('\n');
            self.text += line;
        } else {
            return false;
        }
        self.room = self.room.saturating_sub(chars);
        true
    }

    pub fn add_line(
        &mut self,
        around: (&str, &str),
        line: &Line,
        value_chars: usize,
        refs: &mut dyn Refs,
    ) -> bool {
        let printed = line.print(line.actionable.then(|| refs.peek(line)), value_chars);
        let fits = self.add(&format!("{}{printed}{}", around.0, around.1));
        if fits && line.actionable {
            refs.show(line);
        }
        fits
    }
}

pub fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(MAX_INDENT))
}

impl Outline {
    /// The lines of `span`, with depths counted among those that `keep` chooses.
    pub fn entries(&self, span: Range<usize>, keep: impl Fn(usize) -> bool) -> Vec<Entry> {
        let mut open: Vec<usize> = Vec::new();
        let entry = |index: usize| {
            open.retain(|&end| end > index);
            open.push(self.lines[index].end);
            Entry::Line { index, depth: open.len() - 1 }
        };
        span.filter(|&index| keep(index)).map(entry).collect()
    }

    /// The whole page, as far as it has been read without a gap. A modal dialog comes first.
    pub fn page_entries(&self, keep: impl Fn(usize) -> bool) -> Vec<Entry> {
        let all = 0..self.unread_from.unwrap_or(self.lines.len());
        let Some(modal) = self.modal.clone() else { return self.entries(all, keep) };
        let mut entries = self.entries(modal.clone(), &keep);
        let behind = self.entries(all, |index| !modal.contains(&index) && keep(index));
        if !behind.is_empty() {
            entries
                .push(Entry::Note("(The modal dialog above covers the page below: close it first.)".into()));
            entries.extend(behind);
        }
        entries
    }

    /// Prints `entries` from `offset` on. `unread` says that more follows the last of them.
    pub fn print(
        &self,
        entries: &[Entry],
        offset: usize,
        budget: usize,
        unread: bool,
        refs: &mut dyn Refs,
    ) -> String {
        // A field that is asked for by itself shows its value whole.
        let value_chars =
            if entries.len() == 1 { budget.saturating_sub(500).max(VALUE_CHARS) } else { VALUE_CHARS };
        let mut sheet = Sheet::new(budget.saturating_sub(CUT_NOTE_CHARS).max(budget / 2));
        let fits = |entry: &&Entry| match entry {
            Entry::Line { index, depth } => {
                sheet.add_line((&indent(*depth), ""), &self.lines[*index], value_chars, refs)
            }
            Entry::Excerpt { text, depth } => sheet.add(&(indent(*depth) + text)),
            Entry::Note(note) => sheet.add(note),
        };
        let next = offset + entries.iter().skip(offset).take_while(fits).count();
        let left = entries.len().saturating_sub(next);
        if unread || left > 0 {
            let amount = if unread { "more".into() } else { count(left, "more line") };
            sheet.text += &format!("\n… {amount}: snapshot offset={next}, or search with query");
        }
        sheet.text
    }
}
