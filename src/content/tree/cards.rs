//! Puts the plain text of a card on one line.

use super::item::Item;
use super::{Cell, Line};
use crate::engine::Role;

/// A longer text is prose, and keeps its line.
const CELL_CHARS: usize = 200;
const JOINED_CHARS: usize = 700;
const MOST_TEXTS: usize = 24;
const MOST_CONTROLS: usize = 8;
/// An icon, a label and a badge read as one name.
const NAME_CHARS: usize = 32;

fn is_cell(line: &Line) -> bool {
    line.name.len() <= CELL_CHARS && !line.name.contains('\n') && line.note.is_empty()
}

fn is_separator(text: &str) -> bool {
    text.chars().all(|c| "·•|".contains(c))
}

/// Makes the texts in `card` its name, and leaves only its controls under it. It stays as it is if the order of its
/// lines means something, as in a form, or between rows of its own.
pub(super) fn gather_text(card: &mut Item) {
    let Some(parts) = card.parts() else { return };
    let (controls, texts): (Vec<_>, Vec<_>) = parts.into_iter().partition(|line| line.actionable);
    let is_words = |line: &&Line| {
        let is_title = line.role == Role::Heading && card.line.actionable;
        is_cell(line) && (is_title || matches!(line.role, Role::Plain | Role::Image | Role::Group))
    };
    let stands_apart = |(at, line): (usize, &&Line)| {
        let has_lookalike =
            controls[..at].iter().any(|other| (&other.role, &other.name) == (&line.role, &line.name));
        !has_lookalike && !line.takes_text() && (card.line.actionable || line.role != Role::Link)
    };
    // A list after an item's own controls holds its children, as in a tree.
    let after_controls =
        card.children.iter().skip_while(|child| !child.printed().any(|line| line.actionable));
    let has_children = after_controls.skip(1).any(|child| child.line.role == Role::List);
    let chars: usize = texts.iter().map(|line| line.name.len()).sum();
    if !(1..=MOST_TEXTS).contains(&texts.len())
        || has_children
        || chars > JOINED_CHARS
        || controls.len() > MOST_CONTROLS
        || !texts.iter().all(is_words)
        || !controls.iter().enumerate().all(stands_apart)
    {
        return;
    }
    let is_name = card.line.actionable && (texts.len() <= 2 || chars <= NAME_CHARS);
    let pieces = texts.iter().flat_map(|line| line.words()).collect();
    let texts: Vec<_> = texts.into_iter().filter(|line| !is_separator(&line.name)).collect();
    let cells = if is_name { vec![Cell::of_all(&texts)] } else { texts.into_iter().map(Cell::of).collect() };
    card.line.set_cells(cells);
    card.line.pieces = pieces;
    card.absorb_all_but_controls();
}

/// Adds a text to the one before it. False if either is better left by itself.
pub(super) fn join_text(last: &mut Line, next: &Line) -> bool {
    let is_plain = |line: &Line| line.is_text() && !line.pieces.is_empty();
    let fits = is_plain(last)
        && is_plain(next)
        && is_cell(next)
        && (last.has_cells() || is_cell(last))
        && last.name.len() + next.name.len() <= JOINED_CHARS;
    if fits {
        if !is_separator(&next.name) {
            let before =
                if last.has_cells() { std::mem::take(&mut last.cells) } else { vec![Cell::of(last)] };
            last.set_cells(before.into_iter().chain([Cell::of(next)]).collect());
        }
        // A bullet has no node that could be pointed at.
        if last.key.node.0 < 0 {
            last.key = next.key;
        }
        last.pieces.extend_from_slice(&next.pieces);
        last.volatile |= next.volatile;
    }
    fits
}

/// Leaves out the text beside a control that only says its name again.
pub(super) fn merge_captions(items: &mut [Item]) {
    merge_tick_label(items);
    for at in 1..items.len() {
        let [before, after] = &mut items[at - 1..=at] else { continue };
        let (Some(one), Some(other)) = (before.edge_line(true), after.edge_line(false)) else { continue };
        let (text, control) = if one.line.is_text() { (one, other) } else { (other, one) };
        if text.line.is_text()
            && control.line.actionable
            && (control.line.is_guessed() || control.line.role.is_tick())
            && control.line.name == text.line.name
        {
            control.line.pieces = std::mem::take(&mut text.line.pieces);
            control.aliases.push(text.line.key.node);
            text.silent = true;
        }
    }
}

/// For a tick box whose label has several parts.
fn merge_tick_label(items: &mut [Item]) {
    let [tick, label @ ..] = items else { return };
    if tick.silent || !tick.line.role.is_tick() || label.len() > MOST_TEXTS {
        return;
    }
    let lines: Vec<_> = label.iter().flat_map(Item::printed).take(MOST_TEXTS).collect();
    let said: String = lines.iter().flat_map(|line| line.name.split_whitespace()).collect();
    if !lines.is_empty() && lines.iter().all(|line| line.is_text()) && said == tick.line.name.replace(' ', "")
    {
        for part in label {
            part.absorb_children();
            tick.aliases.extend(part.aliases.drain(..).chain([part.line.key.node]));
            part.silent = true;
        }
    }
}
