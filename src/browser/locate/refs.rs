//! The refs of one tab, each with what the agent last saw of its element.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::ResolvedTargets;
use crate::content::tree::{DocId, Key, Label, Line, NameSource, Outline, Piece, Row, read_alike};
use crate::engine::Role;

/// How many refs to elements that are no longer shown are kept, for their errors and for redrawn ones.
const SPARE_RECORDS: usize = 5000;

#[derive(Clone)]
pub(super) struct Record {
    /// See [`Line::identity`].
    pub identity: Key,
    /// `None` for an element that has no line of its own.
    pub shown: Option<LastShown>,
}

#[derive(Clone)]
pub(super) struct LastShown {
    doc: DocId,
    role: Role,
    name: String,
    /// The name is a guess, or changes by itself.
    loose_name: bool,
    /// The parts of a name that has several.
    pieces: Vec<Piece>,
    row: Option<Arc<Row>>,
}

impl LastShown {
    fn of(line: &Line) -> Self {
        Self {
            doc: line.key.doc,
            role: line.role,
            name: line.name.clone(),
            loose_name: line.is_guessed() || line.volatile,
            pieces: if line.pieces.len() > 1 { line.pieces.clone() } else { Vec::new() },
            row: line.row.clone(),
        }
    }

    pub fn label(&self) -> Label {
        let row = self.row.as_ref().map(|row| row.text());
        Label { role: self.role, name: self.name.clone(), row, ..Label::default() }
    }

    fn names(&self, line: &Line) -> bool {
        let has_ticked = line.volatile && (self.pieces.is_empty() || read_alike(&line.pieces, &self.pieces));
        self.name == line.name || has_ticked || (self.loose_name && line.is_guessed())
    }

    /// Whether the element still reads as the agent last saw it.
    pub fn holds_for(&self, line: &Line, outline: &Outline) -> bool {
        self.names(line)
            && match (&self.row, &line.row) {
                (None, _) => true,
                (Some(then), Some(now)) if now.reads_as(then) => true,
                (Some(then), Some(now)) if now.key == then.key => false,
                // The last of a run of siblings is no row any more, but its words must still be there.
                (Some(then), _) => {
                    let span = outline.spans.get(&then.key).unwrap_or(&line.context).clone();
                    let lines = &outline.lines[span];
                    let has = |line: &Line, text| {
                        line.name == text
                            || line.value == text
                            || line.pieces.iter().any(|piece| piece.text == text)
                    };
                    then.steady().all(|text| lines.iter().any(|line| has(line, text)))
                }
            }
    }

    /// Whether only digits differ, as with a clock that has not yet shown itself to be one.
    pub fn may_be_ticking(&self, line: &Line) -> bool {
        let letters = |name: &str, row: &Option<Arc<Row>>| {
            let row = row.as_ref().map(|row| row.text()).unwrap_or_default();
            name.chars().chain(row.chars()).filter(|c| !c.is_ascii_digit()).collect::<String>()
        };
        letters(&self.name, &self.row) == letters(&line.name, &line.row)
    }

    /// Where a list that reuses its elements now shows this. A row that read like another when it was shown could be either.
    pub fn moved_to(&self, outline: &Outline) -> Option<usize> {
        let then = self.row.as_ref().filter(|row| row.is_unique)?;
        let is_alike = |line: &Line| {
            let in_same_row = line.row.as_ref().is_some_and(|now| now.reads_as(then));
            line.key.doc == self.doc && line.role == self.role && line.name == self.name && in_same_row
        };
        let mut alike = (0..outline.lines.len()).filter(|&at| is_alike(&outline.lines[at]));
        alike.next().filter(|_| alike.next().is_none())
    }
}

pub struct RefTable {
    /// The server's, so that no number is given out twice.
    last: Arc<AtomicU64>,
    records: HashMap<u64, Record>,
    numbers: HashMap<Key, u64>,
    /// The names made from markup that an answer has shown.
    pub(super) shown_guesses: Arc<HashSet<String>>,
    pub resolved: ResolvedTargets,
    /// A control that the last click has expanded, and the field that alone came of that.
    pub opened_field: Option<(Key, Key)>,
}

impl RefTable {
    pub fn new(last: Arc<AtomicU64>) -> Self {
        Self {
            last,
            records: HashMap::new(),
            opened_field: None,
            numbers: HashMap::new(),
            shown_guesses: Arc::default(),
            resolved: ResolvedTargets::default(),
        }
    }

    pub(super) fn get(&self, number: u64) -> Option<&Record> {
        self.records.get(&number)
    }

    /// Whether what some fields hold is part of the row that the ref was shown in.
    pub(super) fn is_told_by_values(&self, number: u64) -> bool {
        let row = self.get(number).and_then(|record| record.shown.as_ref()?.row.as_ref());
        row.is_some_and(|row| row.pieces.iter().any(|piece| piece.is_value))
    }

    pub(super) fn was_given(&self, number: u64) -> bool {
        (1..=self.last.load(Ordering::Relaxed)).contains(&number)
    }

    fn record(&mut self, identity: Key, shown: Option<LastShown>) -> u64 {
        let number =
            *self.numbers.entry(identity).or_insert_with(|| self.last.fetch_add(1, Ordering::Relaxed) + 1);
        self.records.insert(number, Record { identity, shown });
        number
    }

    /// A ref for an element that has no line, such as a backdrop.
    pub fn bare(&mut self, key: Key) -> u64 {
        self.numbers.get(&key).copied().unwrap_or_else(|| self.record(key, None))
    }

    pub fn count_in(&self, outline: &Outline) -> usize {
        self.numbers.keys().filter(|key| outline.spans.contains_key(&outline.current(**key))).count()
    }

    pub fn prune(&mut self, outline: &Outline) {
        if self.records.len() <= outline.lines.len() + 2 * SPARE_RECORDS {
            return;
        }
        let mut spare: Vec<_> = self
            .numbers
            .iter()
            .filter(|(key, _)| !outline.spans.contains_key(&outline.current(**key)))
            .map(|(_, n)| *n)
            .collect();
        spare.sort_unstable_by(|a, b| b.cmp(a));
        for number in spare.into_iter().skip(SPARE_RECORDS) {
            self.records.remove(&number).map(|record| self.numbers.remove(&record.identity));
        }
    }

    /// The number that [`Self::show`] would give.
    pub fn peek(&self, line: &Line) -> u64 {
        self.known(line).unwrap_or_else(|| self.last.load(Ordering::Relaxed) + 1)
    }

    /// Gives the line its ref, and notes that the agent has now seen it read this way.
    pub fn show(&mut self, line: &Line) -> u64 {
        if line.source == NameSource::Markup && !self.shown_guesses.contains(&line.name) {
            Arc::make_mut(&mut self.shown_guesses).insert(line.name.clone());
        }
        self.record(line.identity(), Some(LastShown::of(line)))
    }

    /// The line's number, if it has been given one.
    pub fn known(&self, line: &Line) -> Option<u64> {
        self.numbers.get(&line.identity()).copied()
    }
}
