//! Folds a row of a table or grid into one line.

use super::item::Item;
use super::{Cell, Line};
use crate::engine::Role;

const CELL_CHARS: usize = 300;

/// What one cell gives to its row's line.
struct Content<'a> {
    words: Vec<&'a Line>,
    has_control: bool,
    has_field: bool,
}

impl<'a> Content<'a> {
    /// `None` if it holds more than short texts and controls.
    fn of(cell: &'a Item, is_last: bool) -> Option<Self> {
        let own = &cell.line;
        let mut parts = cell.parts().filter(|_| own.role.is_cell() && !cell.unread)?;
        if parts.is_empty() && !own.name.is_empty() {
            parts.push(own);
        } else if own.actionable {
            return None;
        }
        let is_words = |line: &Line| {
            let role = line.role;
            line.note.is_empty()
                && (matches!(role, Role::Plain | Role::Image | Role::Group) || role.is_cell())
        };
        let is_simple = parts.iter().all(|line| line.actionable || is_words(line));
        let has_field = parts.iter().any(|line| line.takes_text());
        let has_control = parts.iter().any(|line| line.actionable);
        // A link is data. A button, a box or what ends the row only says what can be done.
        let is_data = |line: &Line| {
            line.role == Role::Link || (line.role == Role::Clickable && !is_last) || line.role.is_cell()
        };
        parts.retain(|line| {
            !line.name.is_empty() && !line.is_guessed() && (!line.actionable || is_data(line))
        });
        let is_short = parts.iter().map(|line| line.name.len()).sum::<usize>() <= CELL_CHARS;
        (is_simple && is_short && own.note.is_empty()).then_some(Self {
            words: parts,
            has_control,
            has_field,
        })
    }
}

/// A grid's cells all take clicks, and are reached by their text or their column, so they need no lines.
pub(super) fn make_cells_plain(row: &mut Item) {
    let is_bare = |cell: &Item| {
        let line = &cell.line;
        line.role.is_cell()
            && line.role != Role::ColumnHeader
            && line.actionable
            && line.states.is_empty()
            && line.note.is_empty()
            && cell.inside().next().is_none()
    };
    // The days of a calendar have neither.
    let has_words = row
        .children
        .iter()
        .any(|cell| cell.line.name.contains(char::is_alphabetic) && cell.line.name.len() > 2);
    let is_day = |cell: &Item| cell.line.name.starts_with(char::is_numeric);
    let is_filled = |cell: &&Item| is_bare(cell) && !cell.line.name.is_empty() && !cell.line.is_guessed();
    if has_words && row.children.iter().filter(is_filled).count() > 1 && !row.children.iter().all(is_day) {
        row.children.iter_mut().filter(|cell| is_bare(cell)).for_each(|cell| cell.line.actionable = false);
    }
}

/// Makes the cells the row's name, and leaves only its controls under it. False if they do not make a line.
pub(super) fn join_cells(row: &mut Item) -> bool {
    let Some(cells) = (1..)
        .zip(&row.children)
        .map(|(number, cell)| Content::of(cell, number == row.children.len()))
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let words = || cells.iter().flat_map(|cell| &cell.words);
    let chars =
        |actionable| words().filter(|line| line.actionable == actionable).map(|line| line.name.len()).sum();
    let (repeated, plain): (usize, usize) = (chars(true), chars(false));
    let filled = cells.iter().filter(|cell| cell.has_control || !cell.words.is_empty()).count();
    // The fields of a form are told apart by their order. A link is said twice, which must not be most of the row.
    let is_form = cells.iter().filter(|cell| cell.has_field).count() > 1;
    if is_form || filled < 2 || plain == 0 || repeated > plain {
        return false;
    }
    let is_column = |cell: &Content| !cell.has_control || !cell.words.is_empty();
    let columns = cells.iter().position(is_column).unwrap_or_default()
        ..=cells.iter().rposition(is_column).unwrap_or_default();
    let pieces = words().filter(|line| !line.actionable).flat_map(|line| line.words()).collect();
    let cell = |at: usize| match &row.children[at].line {
        own if cells[at].has_control || own.column.is_none() => Cell::of_all(&cells[at].words),
        own => Cell { node: own.key.node, column: own.column.clone(), ..Cell::of_all(&cells[at].words) },
    };
    let cells = columns.map(cell).collect();
    row.line.set_cells(cells);
    row.line.pieces = pieces;
    row.absorb_all_but_controls();
    true
}

/// In a row that is not one line, an empty cell keeps its place.
pub(super) fn row(mut item: Item) -> Item {
    let is_filled = |cell: &Item| cell.printed().next().is_some();
    if item.children.iter().filter(|cell| is_filled(cell)).count() < 2 {
        item.silent = item.line.name.is_empty() && item.line.states.is_empty();
    } else if !join_cells(&mut item) {
        let last = item.children.iter().rposition(is_filled).unwrap_or_default();
        for cell in item.children.iter_mut().take(last).filter(|cell| cell.line.role.is_cell()) {
            cell.silent &= cell.unread || cell.children.iter().any(|child| child.unread) || is_filled(cell);
        }
    }
    item
}
