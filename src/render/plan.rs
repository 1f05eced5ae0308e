//! The lines that an answer is about, each with the form in which it is to be printed.

use std::collections::HashMap;
use std::ops::Range;

use super::lines::{self, VALUE_CHARS};
use super::select::Selection;
use crate::browser::locate::RefTable;
use crate::content::matching::fold;
use crate::content::text::{clip, quote};
use crate::content::tree::{CELL_GAP, ChangeKind, Entry, LesserHit, Line, Listed, ListedLine, Outline};

/// What is left of each text in a row that is clipped.
const CELL_CHARS: usize = 48;
/// About what quotes, a ref and the line's end take.
const LINE_OVERHEAD: usize = 8;

#[derive(Clone, Default, PartialEq)]
pub(super) enum Form {
    #[default]
    Whole,
    /// With its long cells cut short.
    Clipped,
    /// This part of its text.
    Excerpt(String),
    /// With a ref, though it cannot be acted on.
    Referable,
    Hidden,
    /// These words stand for it, and for the hidden lines after it.
    Fold(String),
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    pub index: usize,
    pub depth: usize,
    pub change: Option<ChangeKind>,
    pub form: Form,
    /// The first to go from an effect that is too long.
    pub is_minor: bool,
    /// Added to its line.
    pub remark: String,
    /// A line of jmcp's own that follows it.
    pub after: Option<Listed>,
}

impl Slot {
    /// Whether its own words are printed.
    pub fn is_line(&self) -> bool {
        !matches!(self.form, Form::Hidden | Form::Fold(_))
    }

    /// A line that has changed or moved is news in itself.
    pub fn may_fold(&self) -> bool {
        self.is_line() && matches!(self.change, None | Some(ChangeKind::Added))
    }
}

pub(super) struct Plan<'a> {
    pub outline: &'a Outline,
    /// In the order of printing.
    pub slots: Vec<Slot>,
    /// The words of the query, folded. A cell that has one is never clipped.
    pub sought: Vec<String>,
    /// Of each line's slot.
    positions: HashMap<usize, usize>,
}

impl<'a> Plan<'a> {
    pub fn new(outline: &'a Outline, slots: Vec<Slot>) -> Self {
        let positions = slots.iter().enumerate().map(|(position, slot)| (slot.index, position)).collect();
        Self { outline, slots, sought: Vec::new(), positions }
    }

    pub fn of_entries(outline: &'a Outline, entries: &[Entry]) -> Self {
        let mut slots: Vec<Slot> = Vec::new();
        for entry in entries {
            match *entry {
                Entry::Line { index, depth } => slots.push(Slot { index, depth, ..Slot::default() }),
                Entry::Excerpt { index, depth, ref text } => {
                    slots.push(Slot { index, depth, form: Form::Excerpt(text.clone()), ..Slot::default() });
                }
                Entry::HitsLeftOut(number, lesser) => {
                    let place = match lesser {
                        LesserHit::InsideWord => "inside longer words",
                        LesserHit::BehindModal => "behind the dialog",
                    };
                    if let Some(last) = slots.last_mut() {
                        let earlier =
                            last.after.as_ref().map(|after| lines::listed(after) + " ").unwrap_or_default();
                        last.after = Some(Listed::Fold(format!("{earlier}({number} more {place})")));
                    }
                }
                Entry::ModalEnd => {
                    slots.last_mut().into_iter().for_each(|last| last.after = Some(Listed::ModalEnd))
                }
            }
        }
        Self::new(outline, slots)
    }

    pub fn line(&self, position: usize) -> &'a Line {
        &self.outline.lines[self.slots[position].index]
    }

    /// The positions of those of these lines that may be folded.
    pub fn foldable(&self, span: Range<usize>) -> Vec<usize> {
        let positions = span.filter_map(|index| self.positions.get(&index).copied());
        positions.filter(|&position| self.slots[position].may_fold()).collect()
    }

    /// Prints `words` in place of all these.
    pub fn fold(&mut self, positions: &[usize], words: String) {
        positions.iter().for_each(|&position| self.slots[position].form = Form::Hidden);
        if let Some(&first) = positions.first() {
            self.slots[first].form = Form::Fold(words);
        }
    }

    /// The call that prints the tree from a slot on.
    pub fn way_to(&self, position: usize, arguments: &str) -> String {
        match self.outline.offset_of(self.slots[position].index) {
            Some(offset) => format!("snapshot {arguments}offset={offset}"),
            None => "snapshot with query".into(),
        }
    }

    /// Such as `12 more`, or only `more` if what follows the slot at `last` is unread.
    pub fn more(&self, number: usize, last: usize) -> String {
        let is_open = self.outline.gaps.contains(&self.line(last).end);
        if is_open { "more".into() } else { format!("{number} more") }
    }

    fn clipped(&self, line: &Line) -> String {
        let is_sought = |cell| self.sought.iter().any(|word| fold(cell).contains(word));
        let cells: Vec<_> = line
            .texts()
            .map(|cell| clip(cell, if is_sought(cell) { usize::MAX } else { CELL_CHARS }))
            .collect();
        cells.join(CELL_GAP)
    }

    /// About how many characters a slot prints as.
    pub fn chars(&self, position: usize) -> usize {
        let (slot, line) = (&self.slots[position], self.line(position));
        let name = match &slot.form {
            Form::Hidden => return 0,
            Form::Fold(words) => return words.len(),
            Form::Clipped => self.clipped(line).len(),
            Form::Excerpt(text) => text.len(),
            Form::Whole | Form::Referable => line.name.len(),
        };
        let rest = line.role.as_str().len()
            + line.title.len()
            + line.value.len().min(VALUE_CHARS)
            + slot.remark.len();
        name + rest + 2 * slot.depth + LINE_OVERHEAD
    }

    pub fn total_chars(&self) -> usize {
        (0..self.slots.len()).map(|position| self.chars(position)).sum()
    }

    /// `None` if it is hidden.
    pub fn listed(&self, position: usize, reference: Option<u64>, value_chars: usize) -> Option<Listed> {
        let (&Slot { index, depth, change, ref form, ref remark, .. }, line) =
            (&self.slots[position], self.line(position));
        let text = match form {
            Form::Hidden => return None,
            Form::Fold(words) => return Some(Listed::Fold(lines::prefix(change, depth) + words)),
            Form::Excerpt(text) => quote(text),
            Form::Clipped => lines::line_named(line, &self.clipped(line), reference, value_chars),
            Form::Whole | Form::Referable => lines::line(line, reference, value_chars),
        };
        Some(Listed::Line(ListedLine { index, depth, reference, change, text: text + remark }))
    }

    /// Adds the slots while they fit, which gives out their refs. Gives the position of the first that did not.
    pub fn print(&self, selection: &mut Selection, refs: &mut RefTable) -> Option<usize> {
        for (position, slot) in self.slots.iter().enumerate() {
            let line = self.line(position);
            let has_ref = slot.is_line() && (line.actionable || slot.form == Form::Referable);
            let listed = self.listed(position, has_ref.then(|| refs.peek(line)), selection.value_chars);
            if listed.is_some_and(|listed| !selection.add(listed)) {
                return Some(position);
            }
            if has_ref {
                refs.show(line);
            }
            if let Some(after) = &slot.after {
                selection.add(after.clone());
            }
        }
        None
    }
}
