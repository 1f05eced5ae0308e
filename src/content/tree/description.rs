//! An element as a person would describe it, which holds from one visit of a page to the next.

use serde::{Deserialize, Serialize};

use super::names::Named;
use super::{Key, Line, Outline};
use crate::content::phrase::Phrase;
use crate::engine::Role;

/// The role of what has none.
pub const TEXT: &str = "text";

/// A new design often gives a control another role of its family.
const FAMILIES: [&[&str]; 3] = [
    &["button", "link", "clickable", "menuitem", "tab"],
    &["textbox", "searchbox", "combobox", "spinbutton"],
    &["checkbox", "switch", "menuitemcheckbox"],
];
/// These hold rows or text, and say nothing of where on the page they are.
const NO_SECTIONS: [Role; 6] =
    [Role::Row, Role::ListItem, Role::Cell, Role::GridCell, Role::Iframe, Role::Heading];
/// How many lines before a control its label may stand.
const LABEL_DISTANCE: usize = 4;

/// All that is given must hold. `T` is how texts are written: as in a file, or ready to match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "T: Deserialize<'de> + Default"))]
pub struct Description<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<T>,
    /// The page gives it no name, and `name` is from the words in or beside it. Other tools do not know it so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guessed: bool,
    /// Texts in an element that has several, such as a card.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<T>,
    /// The words before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<T>,
    /// Texts of its row, list item or card.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<T>,
    /// The first of `row` is this one of so many texts, from 1. In a row with as many, another column does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<(usize, usize)>,
    /// The name or role of something around it, or the heading above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<T>,
    /// The title of its frame, which may be empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<T>,
    /// Alone it names the element. Beside a name it only chooses among several matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// Which of several that nothing tells apart, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<usize>,
    /// How many of those there must be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<usize>,
}

impl<T> Description<T> {
    pub fn map<U>(&self, map: impl Fn(&T) -> U) -> Description<U> {
        Description {
            role: self.role.clone(),
            name: self.name.as_ref().map(&map),
            guessed: self.guessed,
            text: self.text.iter().map(&map).collect(),
            label: self.label.as_ref().map(&map),
            row: self.row.iter().map(&map).collect(),
            column: self.column,
            section: self.section.as_ref().map(&map),
            frame: self.frame.as_ref().map(&map),
            selector: self.selector.clone(),
            nth: self.nth,
            of: self.of,
        }
    }

    /// Whether it can be looked for in a tree.
    pub fn names_lines(&self) -> bool {
        self.role.is_some() || self.name.is_some() || !self.text.is_empty()
    }
}

pub(super) fn role_of(line: &Line) -> &str {
    if line.is_text() { TEXT } else { line.role.as_str() }
}

pub(super) fn is_of_family(line: &Line, role: &str) -> bool {
    role_of(line) == role
        || (role == TEXT && !line.actionable)
        || FAMILIES.iter().any(|family| family.contains(&role) && family.contains(&line.role.as_str()))
}

/// A control is called by its tooltip if its name is only a symbol.
pub(super) fn name_of(line: &Line) -> &str {
    if line.title.is_empty() { &line.name } else { &line.title }
}

/// The parts of a line that can be named alone.
pub(super) fn parts_of(line: &Line) -> impl Iterator<Item = &str> {
    let cells = line.cells.iter().map(|cell| cell.text.as_str());
    let whole = Some(line.name.as_str()).filter(|_| line.pieces.is_empty());
    cells.chain(line.pieces.iter().map(|piece| piece.text.as_str())).chain(whole)
}

/// The words of a control that has a count beside them, in an element of its own.
pub(super) fn name_without_badge(line: &Line) -> Option<&str> {
    Some(line.has_badge.then_some(&line.name)?.rsplit_once(' ')?.0)
}

/// What a field holds is left out, since a flow may have typed it.
pub(super) fn row_texts(outline: &Outline, index: usize) -> impl Iterator<Item = &str> {
    let pieces = outline.lines[index].row.iter().flat_map(|row| &row.pieces);
    pieces.filter(|piece| !piece.volatile && !piece.is_value).map(|piece| piece.text.as_str())
}

pub(super) fn label_of(outline: &Outline, index: usize) -> Option<&str> {
    let before = outline.lines[index.saturating_sub(LABEL_DISTANCE)..index].iter().rev();
    let mut words = before.filter(|line| !line.actionable && line.name.contains(char::is_alphabetic));
    words.next().map(|line| line.name.as_str())
}

/// Nearest first, and the heading last.
pub(super) fn sections_of(outline: &Outline, index: usize) -> impl Iterator<Item = &str> {
    let around = outline.ancestors(index).map(|at| &outline.lines[at]);
    let around = around.filter(|line| !line.is_text() && !NO_SECTIONS.contains(&line.role));
    let heading = outline.lines[..index].iter().rev().filter(|line| line.role == Role::Heading).take(1);
    around.chain(heading).map(|line| if line.name.is_empty() { line.role.as_str() } else { &line.name })
}

pub(super) fn frame_of(outline: &Outline, index: usize) -> Option<&str> {
    let frame = outline.ancestors(index).map(|at| &outline.lines[at]).find(|line| line.role == Role::Iframe);
    frame.map(|line| if line.is_guessed() { "" } else { line.name.as_str() })
}

/// Keeps those that `is_better` accepts, if there are any.
fn prefer(found: &mut Vec<Named>, is_better: impl Fn(usize) -> bool) {
    if found.iter().any(|named| is_better(named.index)) {
        found.retain(|named| is_better(named.index));
    }
}

impl Description<Phrase> {
    /// The lines of this role and name, wherever they are.
    pub fn with_name(&self, outline: &Outline) -> Vec<Named> {
        let named = |(index, line): (usize, &Line)| {
            self.role.as_ref().is_none_or(|role| is_of_family(line, role)).then_some(())?;
            self.text.iter().all(|text| parts_of(line).any(|part| text.matches(part))).then_some(())?;
            let node = match &self.name {
                Some(name) if name.matches(&line.name) || name.matches(name_of(line)) => line.key.node,
                Some(name) if line.whole_name.as_ref().is_some_and(|whole| name.matches(whole)) => {
                    line.key.node
                }
                Some(name) if name_without_badge(line).is_some_and(|words| name.matches(words)) => {
                    line.key.node
                }
                Some(name) if !line.actionable => {
                    let part = parts_of(line).find(|part| name.matches(part))?;
                    line.pieces.iter().find(|piece| part.starts_with(&piece.text))?.node
                }
                None if !self.text.is_empty() || line.name.is_empty() || line.is_guessed() => line.key.node,
                _ => return None,
            };
            Some(Named { index, key: Key { node, ..line.key } })
        };
        outline.lines.iter().enumerate().filter_map(named).collect()
    }

    /// Those of `found` that are where it says, before `nth` chooses.
    pub fn in_place(&self, outline: &Outline, mut found: Vec<Named>) -> Vec<Named> {
        found.retain(|&Named { index, .. }| {
            let has = |wanted: &Option<Phrase>, text: Option<&str>| {
                wanted.as_ref().is_none_or(|wanted| text.is_some_and(|text| wanted.matches(text)))
            };
            let is_in = |section: &Phrase| sections_of(outline, index).any(|name| section.matches(name));
            let is_in_column = |((nth, of), wanted): ((usize, usize), &Phrase)| {
                let texts: Vec<_> = row_texts(outline, index).collect();
                texts.len() != of || texts.get(nth.wrapping_sub(1)).is_some_and(|text| wanted.matches(text))
            };
            self.column.zip(self.row.first()).is_none_or(is_in_column)
                && self.row.iter().all(|wanted| row_texts(outline, index).any(|text| wanted.matches(text)))
                && has(&self.label, label_of(outline, index))
                && has(&self.frame, frame_of(outline, index))
                && self.section.as_ref().is_none_or(is_in)
        });
        let line = |index: usize| &outline.lines[index];
        prefer(&mut found, |index| outline.modal.as_ref().is_some_and(|modal| modal.contains(&index)));
        prefer(&mut found, |index| frame_of(outline, index).is_none());
        prefer(&mut found, |index| self.role.as_deref() == Some(role_of(line(index))));
        prefer(&mut found, |index| line(index).actionable);
        prefer(&mut found, |index| name_without_badge(line(index)).is_none());
        found
    }
}
