//! The lines of a tab's tree.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;

use super::DocId;
use super::redrawn::Redrawn;
use crate::engine::{NodeId, Role, States};

/// What stands between the cells of a row or a card in its name.
pub const CELL_GAP: &str = " | ";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    pub doc: DocId,
    pub node: NodeId,
}

/// One text node's share of a line or a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    pub node: NodeId,
    pub text: String,
    /// It keeps changing by itself, like a clock.
    pub volatile: bool,
    /// It is what a field holds.
    pub is_value: bool,
    /// Only its line's name shows this, so that a row stays the same row when it is struck out.
    pub struck: bool,
}

/// A cell of a table's row, or one of the texts of a card.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// Where a click on it goes.
    pub node: NodeId,
    pub text: String,
    /// Its own lines, if it has several.
    pub lines: Vec<Cell>,
    /// The header above a cell that can be clicked.
    pub column: Option<Arc<str>>,
}

impl Cell {
    pub(super) fn of(line: &Line) -> Self {
        Self { node: line.key.node, text: line.name.clone(), lines: Vec::new(), column: line.column.clone() }
    }

    pub(super) fn of_all(lines: &[&Line]) -> Self {
        if let [only] = lines {
            return Self::of(only);
        }
        Self {
            node: lines.first().map(|first| first.key.node).unwrap_or_default(),
            text: lines.iter().map(|line| line.name.as_str()).collect::<Vec<_>>().join(" "),
            lines: lines.iter().copied().map(Self::of).collect(),
            column: None,
        }
    }
}

/// The text of a table row, a list item or one of a run of like siblings: what tells one
/// "Delete" from the next.
#[derive(Debug, PartialEq)]
pub struct Row {
    pub key: Key,
    pub pieces: Vec<Piece>,
    /// None of its siblings reads the same.
    pub is_unique: bool,
}

fn steady(pieces: &[Piece]) -> impl Iterator<Item = &str> {
    pieces.iter().filter(|piece| !piece.volatile).map(|piece| piece.text.as_str())
}

/// Whether two texts are the same, clocks aside.
pub fn read_alike(now: &[Piece], then: &[Piece]) -> bool {
    let same = |(now, then): (&Piece, &Piece)| now.volatile || then.volatile || now.text == then.text;
    (now.len() == then.len() && now.iter().zip(then).all(same)) || steady(now).eq(steady(then))
}

impl Row {
    pub fn reads_as(&self, earlier: &Self) -> bool {
        read_alike(&self.pieces, &earlier.pieces)
    }

    pub fn steady(&self) -> impl Iterator<Item = &str> {
        steady(&self.pieces)
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// Where a name comes from. All but the first are guesses, and are printed with `~`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NameSource {
    /// The page gives it, through the platform.
    #[default]
    Stated,
    /// A tooltip, or words that a person sees on or beside the element.
    Words,
    /// The header of its column.
    Column,
    /// A class, an id or a file name.
    Markup,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub key: Key,
    /// The element that this control was at first, if the page has since replaced that with a copy.
    pub original: Option<Key>,
    /// The node that holds this one. A text keeps it when the page replaces the text.
    pub holder: NodeId,
    /// The highest id in the document at the time. Any node above it was made later.
    pub newest: NodeId,
    pub role: Role,
    pub name: String,
    /// The browser's name for it, if that has more in it, such as the name of an icon.
    pub whole_name: Option<Box<str>>,
    pub source: NameSource,
    /// A picture that is called after its icon, such as `caret-down`.
    pub is_icon: bool,
    /// Of a row or a card that is one line. Its name has them all.
    pub cells: Vec<Cell>,
    /// The header above a field in a table.
    pub column: Option<Arc<str>>,
    /// The tooltip of a control whose name is only a symbol.
    pub title: String,
    pub value: String,
    pub level: u8,
    pub states: States,
    /// States that are guessed from how it is drawn, such as `unread`.
    pub drawn: Vec<String>,
    pub options: Vec<String>,
    /// The options are only the suggestions of a text field.
    pub suggests: bool,
    /// A remark of jmcp's own.
    pub note: Cow<'static, str>,
    pub actionable: bool,
    pub volatile: bool,
    /// A control whose name ends in a count that is a text of its own.
    pub has_badge: bool,
    pub pieces: Vec<Piece>,
    pub depth: usize,
    pub parent: Option<usize>,
    /// The index after this line's last descendant.
    pub end: usize,
    /// The lines that are read together with this one: its row or paragraph.
    pub context: Range<usize>,
    pub row: Option<Arc<Row>>,
}

impl Line {
    pub fn takes_text(&self) -> bool {
        self.role.takes_text() || (self.role == Role::Separator && self.actionable)
    }

    /// A native list, whose options are outside the page.
    pub fn is_drop_down(&self) -> bool {
        !self.options.is_empty() && !self.suggests
    }

    /// What stays the same when the page redraws it.
    pub fn identity(&self) -> Key {
        self.original.unwrap_or(self.key)
    }

    pub fn is_guessed(&self) -> bool {
        self.source != NameSource::Stated
    }

    /// Adds to the note.
    pub fn remark(&mut self, remark: &str) {
        let gap = if self.note.is_empty() { "" } else { ", " };
        self.note = format!("{}{gap}{remark}", self.note).into();
    }

    pub fn is_text(&self) -> bool {
        self.role == Role::Plain
    }

    pub fn has_cells(&self) -> bool {
        !self.cells.is_empty()
    }

    pub(super) fn set_cells(&mut self, cells: Vec<Cell>) {
        self.name = cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join(CELL_GAP);
        self.cells = if cells.len() > 1 { cells } else { Vec::new() };
    }

    /// Its cells, or its name as one.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let name = Some(self.name.as_str()).filter(|_| !self.has_cells());
        self.cells.iter().map(|cell| cell.text.as_str()).chain(name)
    }

    /// Its cells, and the lines in them or in its text, each with the node that has it.
    pub(super) fn parts(&self) -> impl Iterator<Item = (&str, NodeId)> {
        let cells = self.cells.iter().flat_map(|cell| std::iter::once(cell).chain(&cell.lines));
        let lines = self.name.lines().filter(|part| part.len() < self.name.len()).filter_map(|part| {
            Some((part, self.pieces.iter().find(|piece| part.trim_start().starts_with(&piece.text))?.node))
        });
        cells.map(|cell| (cell.text.as_str(), cell.node)).chain(lines)
    }

    /// Its pieces, or its name as one.
    pub fn words(&self) -> Vec<Piece> {
        if !self.pieces.is_empty() || self.name.is_empty() {
            return self.pieces.clone();
        }
        vec![Piece {
            node: self.key.node,
            text: self.name.clone(),
            volatile: self.volatile,
            ..Piece::default()
        }]
    }

    /// All that its printed form says.
    pub fn wording(&self) -> impl Hash + PartialEq {
        let Self { role, name, title, value, states, drawn, level, options, note, .. } = self;
        (role, name, title, value, states, drawn, level, options, note)
    }

    /// Equal for lines that read the same and, if they are controls, stand in rows that do.
    pub fn token(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.wording().hash(&mut hasher);
        if let Some(row) = self.row.as_ref().filter(|_| self.actionable) {
            row.steady().for_each(|text| text.hash(&mut hasher));
        }
        hasher.finish()
    }

    pub fn label(&self, reference: Option<u64>) -> Label {
        let row = self.row.as_ref().map(|row| row.text());
        Label {
            role: self.role,
            name: self.name.clone(),
            guessed: self.is_guessed(),
            reference,
            row,
            shows_row: false,
        }
    }
}

/// Enough to tell which element is meant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    pub role: Role,
    pub name: String,
    pub guessed: bool,
    pub reference: Option<u64>,
    /// The text of its row.
    pub row: Option<String>,
    /// It was found by only a part of its row's words, so an answer names the row.
    pub shows_row: bool,
}

impl Label {
    pub fn text(text: &str) -> Self {
        Self { name: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub lines: Vec<Line>,
    /// The lines under each node, printed or not.
    pub spans: HashMap<Key, Range<usize>>,
    /// The lines that come after something unread, in order.
    pub gaps: Vec<usize>,
    /// The lines of each row, list item or card. An inner one comes before the one around it.
    pub rows: Vec<Range<usize>>,
    /// The lines and the role of each element that the page itself calls a row or an item, in the same order.
    pub records: Vec<(Range<usize>, Role)>,
    /// Like siblings that follow each other, with the lines of each.
    pub collections: Vec<Vec<Range<usize>>>,
    /// The lines of a dialog that blocks the rest.
    pub modal: Option<Range<usize>>,
    /// Which dialog that is.
    pub modal_key: Option<Key>,
    /// The lines of the menu or dialog that the last press has opened, or was made in.
    pub popup: Option<Range<usize>>,
    /// Nameless elements that have not been looked at for a guess.
    pub nameless: Vec<Key>,
    /// How many characters are left out because a person cannot see them.
    pub unseen_chars: usize,
    pub(super) redrawn: Redrawn,
}

impl Outline {
    pub fn index_of(&self, key: Key) -> Option<usize> {
        let start = self.spans.get(&key)?.start;
        let line = self.lines.get(start)?;
        (line.key == key || line.pieces.iter().any(|piece| piece.node == key.node)).then_some(start)
    }

    pub fn line_of(&self, key: Key) -> Option<&Line> {
        self.lines.get(self.index_of(key)?)
    }

    /// Whether a line lies behind a modal dialog, and not in a menu that has opened over that.
    pub fn is_behind_modal(&self, index: usize) -> bool {
        let is_in = |layer: &Option<Range<usize>>| layer.as_ref().map(|lines| lines.contains(&index));
        is_in(&self.modal) == Some(false) && is_in(&self.popup) != Some(true)
    }

    /// Where the lines from `start` on meet something unread, or end.
    pub fn read_until(&self, start: usize) -> usize {
        self.gaps.iter().copied().find(|&gap| gap > start).unwrap_or(self.lines.len())
    }

    /// The lines of each row, list item or card that holds a line, innermost first.
    pub fn rows_around(&self, index: usize) -> impl Iterator<Item = &Range<usize>> {
        self.rows.iter().filter(move |row| row.contains(&index))
    }

    pub fn records_around(&self, index: usize) -> impl Iterator<Item = &(Range<usize>, Role)> {
        self.records.iter().filter(move |(lines, _)| lines.contains(&index))
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lines.get(index).and_then(|line| line.parent), |&at| self.lines[at].parent)
    }
}
