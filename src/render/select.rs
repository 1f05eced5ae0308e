//! Chooses the lines of a tree that fit an answer. Only a line that is chosen gets its ref.

use super::{effect, lines, notes, select_changes};
use crate::browser::answer::{Answer, Body};
use crate::browser::locate::RefTable;
use crate::browser::outcome::Content;
use crate::content::text::{CUT_NOTE_CHARS, EFFECT_CHARS, PAGE_CHARS, clip, quote};
use crate::content::tree::{Entry, Line, Listed, ListedLine, Outline};

/// What the lines get however long the notes above them are.
const LEAST_PAGE_CHARS: usize = 500;
const LEAST_EFFECT_CHARS: usize = 600;
const LEAST_FIRST_LINE_CHARS: usize = 80;
/// What a line takes besides its value, at the most.
const LINE_HEAD_CHARS: usize = 500;

pub fn select(body: Body, refs: &mut RefTable) -> Answer {
    let taken_by = |head: &[String]| head.iter().map(|line| line.chars().count() + 1).sum::<usize>();
    let lines = match &body {
        Body::Tree(view) => {
            let room = view.budget.saturating_sub(
                taken_by(&[lines::status_line(&view.page)]) + taken_by(&notes::in_brackets(&view.notes)),
            );
            select_entries(&view.outline, &view.entries, view.offset, room, view.has_unread, refs)
        }
        Body::Action(report) => match &report.effect.content {
            Content::Page(outline) => {
                let room = PAGE_CHARS.saturating_sub(taken_by(&effect::head(report))).max(LEAST_PAGE_CHARS);
                select_entries(
                    outline,
                    &outline.page_entries(|_| true),
                    0,
                    room,
                    outline.unread_from.is_some(),
                    refs,
                )
            }
            Content::Changes(changes) => {
                let room =
                    EFFECT_CHARS.saturating_sub(taken_by(&effect::head(report))).max(LEAST_EFFECT_CHARS);
                select_changes::select(changes, room, refs)
            }
            Content::Omitted | Content::Leaving => Vec::new(),
        },
        _ => Vec::new(),
    };
    Answer { lines, ..body.into() }
}

/// A list that grows until it would print as more than a number of characters.
pub(super) struct Selection {
    pub chosen: Vec<Listed>,
    room: usize,
}

impl Selection {
    pub fn new(room: usize) -> Self {
        Self { chosen: Vec::new(), room }
    }

    /// False, and nothing is added, if it does not fit. The first line always does, clipped if need be.
    fn add(&mut self, mut listed: Listed) -> bool {
        let chars = 1 + match &mut listed {
            Listed::Line(line) => {
                let prefix = lines::prefix(line.change, line.depth).len();
                let chars = prefix + line.text.chars().count();
                if self.chosen.is_empty() {
                    line.text =
                        clip(&line.text, self.room.max(LEAST_FIRST_LINE_CHARS).saturating_sub(prefix)).into();
                }
                chars
            }
            other => lines::listed(other).chars().count(),
        };
        let fits = self.chosen.is_empty() || chars <= self.room;
        if fits {
            self.chosen.push(listed);
            self.room = self.room.saturating_sub(chars);
        }
        fits
    }

    /// Adds what `describe` makes of the line's ref, and gives that ref out if it fits.
    pub fn add_line(
        &mut self,
        line: &Line,
        refs: &mut RefTable,
        describe: impl FnOnce(Option<u64>) -> ListedLine,
    ) -> bool {
        let fits = self.add(Listed::Line(describe(line.actionable.then(|| refs.peek(line)))));
        if fits && line.actionable {
            refs.show(line);
        }
        fits
    }
}

/// From `offset` on. `has_unread` says that more follows the last of `entries`.
pub(super) fn select_entries(
    outline: &Outline,
    entries: &[Entry],
    offset: usize,
    budget: usize,
    has_unread: bool,
    refs: &mut RefTable,
) -> Vec<Listed> {
    // A field that is asked for by itself shows its value whole.
    let value_chars =
        if entries.len() == 1 { budget.saturating_sub(LINE_HEAD_CHARS) } else { 0 }.max(lines::VALUE_CHARS);
    let mut selection = Selection::new(budget.saturating_sub(CUT_NOTE_CHARS).max(budget / 2));
    let fits = |entry: &&Entry| match **entry {
        Entry::Line { index, depth } => {
            let line = &outline.lines[index];
            let text = |reference| lines::line(line, reference, value_chars);
            selection.add_line(line, refs, |reference| ListedLine {
                index,
                depth,
                reference,
                change: None,
                text: text(reference),
            })
        }
        Entry::Excerpt { index, depth, ref text } => selection.add(Listed::Line(ListedLine {
            index,
            depth,
            reference: None,
            change: None,
            text: quote(text),
        })),
        Entry::ModalEnd => selection.add(Listed::ModalEnd),
    };
    let next = offset + entries.iter().skip(offset).take_while(fits).count();
    let left = entries.len().saturating_sub(next);
    if has_unread || left > 0 {
        selection.chosen.push(Listed::More { lines: (!has_unread).then_some(left), offset: next });
    }
    selection.chosen
}
