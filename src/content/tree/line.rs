//! The lines of a tab's tree.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::DocId;
use crate::engine::{NodeId, States};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    pub doc: DocId,
    pub node: NodeId,
}

/// One text node's share of a line or a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub node: NodeId,
    pub text: String,
    pub restless: bool,
}

/// The text of a table row, a list item or one of a run of like siblings: what tells one
/// "Delete" from the next.
#[derive(Debug, PartialEq)]
pub struct Row {
    pub key: Key,
    pub pieces: Vec<Piece>,
}

impl Row {
    /// Whether this row still reads as `earlier` did, clocks aside.
    pub fn reads_as(&self, earlier: &Self) -> bool {
        let same = |(now, then): (&Piece, &Piece)| now.restless || then.restless || now.text == then.text;
        (self.pieces.len() == earlier.pieces.len() && self.pieces.iter().zip(&earlier.pieces).all(same))
            || self.steady().eq(earlier.steady())
    }

    pub fn steady(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter(|piece| !piece.restless).map(|piece| piece.text.as_str())
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub key: Key,
    /// The node that holds this one. A text keeps it when the page replaces the text.
    pub holder: NodeId,
    /// The highest id in the document at the time. Any node above it was made later.
    pub newest: NodeId,
    /// Empty for plain text.
    pub role: String,
    pub name: String,
    pub guessed: bool,
    pub value: String,
    pub level: u8,
    pub states: States,
    pub options: Vec<String>,
    /// A remark of jmcp's own.
    pub note: Cow<'static, str>,
    pub actionable: bool,
    pub restless: bool,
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
        let roles = [
            "textbox",
            "searchbox",
            "combobox",
            "spinbutton",
            "slider",
            "date",
            "datetime",
            "clock",
            "color",
        ];
        roles.contains(&self.role.as_str())
    }

    /// Adds to the note.
    pub fn remark(&mut self, remark: &str) {
        let gap = if self.note.is_empty() { "" } else { ", " };
        self.note = format!("{}{gap}{remark}", self.note).into();
    }

    pub fn is_text(&self) -> bool {
        self.role.is_empty()
    }

    pub fn label(&self, reference: Option<u64>) -> Label {
        let row = self.row.as_ref().map(|row| row.text());
        Label { role: self.role.clone(), name: self.name.clone(), guessed: self.guessed, reference, row }
    }
}

/// Enough to tell which element is meant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// Empty for plain text.
    pub role: String,
    pub name: String,
    pub guessed: bool,
    pub reference: Option<u64>,
    /// The text of its row.
    pub row: Option<String>,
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
    /// The first line that comes after something unread.
    pub unread_from: Option<usize>,
    /// The lines of a dialog that blocks the rest.
    pub modal: Option<Range<usize>>,
    /// Nameless elements that have not been looked at for a guess.
    pub nameless: Vec<Key>,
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

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lines.get(index).and_then(|line| line.parent), |&at| self.lines[at].parent)
    }
}
