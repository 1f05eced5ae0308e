//! Chooses the changed lines that fit an effect, each with what it takes to place it.

use super::lines::{self, VALUE_CHARS, label, row_suffix, state_words};
use super::select::Selection;
use crate::browser::locate::RefTable;
use crate::browser::outcome::Changes;
use crate::content::text::{CUT_NOTE_CHARS, count, quote_clipped};
use crate::content::tree::diff::Kind;
use crate::content::tree::{ChangeKind, Listed, ListedLine, Outline};

const REMOVED_SHOWN: usize = 8;
/// Up to this many controls that were redrawn as they were are listed with their new refs.
const REDRAWN_SHOWN: usize = 6;

pub(super) fn select(changes: &Changes, budget: usize, refs: &mut RefTable) -> Vec<Listed> {
    let Changes { new, diff, own_row, .. } = changes;
    let removed = removed(changes, refs);
    let mut selection =
        Selection::new(budget.saturating_sub(lines::listing(&removed).chars().count() + 2 * CUT_NOTE_CHARS));
    let redrawn = diff.changes.iter().filter(|(_, kind)| *kind == Kind::Redrawn).count();
    let mut open: Vec<usize> = Vec::new();
    let mut previous: Option<usize> = None;
    for (done, &(index, kind)) in diff.changes.iter().enumerate() {
        let line = &new.lines[index];
        let row = line.row.as_ref().map(|row| row.key);
        // The agent knows the other controls of the row that it acted on.
        if kind == Kind::InChangedRow && row == *own_row && refs.known(line).is_some() {
            refs.show(line);
            continue;
        }
        if kind == Kind::Redrawn && redrawn > REDRAWN_SHOWN {
            continue;
        }
        open.retain(|&end| end > index);
        let follows = previous.is_some_and(|previous| previous + 1 == index);
        let (change, mut remark) = match kind {
            Kind::Added | Kind::Redrawn => (ChangeKind::Added, String::new()),
            Kind::Moved if follows => (ChangeKind::Moved, String::new()),
            Kind::Moved => (ChangeKind::Moved, position(new, index)),
            Kind::Changed(lost) if !lost.is_empty() => (
                ChangeKind::Changed,
                format!(" (no longer {})", state_words(lost).collect::<Vec<_>>().join(" ")),
            ),
            Kind::Changed(_) | Kind::InChangedRow => (ChangeKind::Changed, String::new()),
        };
        let same_row = previous.is_some_and(|previous| new.lines[previous].context == line.context);
        if row != *own_row && !same_row && index > line.context.start && open.is_empty() {
            remark += &row_suffix(&line.label(None));
        }
        let list = line.parent.map(|list| &new.lines[list].name).filter(|name| !name.is_empty());
        if let Some(list) = list.filter(|_| line.role == "option" && !follows && open.is_empty()) {
            remark += &format!(" in {}", quote_clipped(list, 30));
        }
        let describe = |reference| {
            let text = lines::line(line, reference, VALUE_CHARS) + &remark;
            ListedLine { index, depth: open.len(), reference, change: Some(change), text }
        };
        if !selection.add_line(line, refs, describe) {
            selection.chosen.push(Listed::MoreChanges { lines: diff.changes.len() - done, offset: index });
            break;
        }
        open.push(line.end);
        previous = Some(index);
    }
    let redrawn = (redrawn > REDRAWN_SHOWN).then_some(Listed::Redrawn { controls: redrawn });
    selection.chosen.into_iter().chain(removed).chain(redrawn).collect()
}

/// A removed line stands for those that were inside it.
fn removed(changes: &Changes, refs: &RefTable) -> Vec<Listed> {
    let (old, mut listed) = (&changes.old, Vec::new());
    let mut rest = changes.diff.removed.as_slice();
    while let Some((&index, later)) = rest.split_first().filter(|_| listed.len() < REMOVED_SHOWN) {
        let line = &old.lines[index];
        let (inside, reference) =
            (later.iter().take_while(|&&other| other < line.end).count(), refs.known(line));
        let mut text = label(&line.label(reference));
        if inside > 0 && line.name.is_empty() {
            let names = later[..inside].iter().map(|&at| old.lines[at].name.as_str());
            let names: Vec<_> = names.filter(|name| !name.is_empty()).take(8).collect();
            text += &format!(" {}", quote_clipped(&names.join(" "), 80));
        }
        if inside > 0 {
            text += &format!(" with {}", count(inside, "line"));
        }
        listed.push(Listed::Line(ListedLine {
            index,
            depth: 0,
            reference,
            change: Some(ChangeKind::Removed),
            text,
        }));
        rest = &later[inside..];
    }
    listed.extend((!rest.is_empty()).then_some(Listed::MoreRemoved { lines: rest.len() }));
    listed
}

fn position(outline: &Outline, at: usize) -> String {
    let Some(before) = outline.lines[..at].iter().rfind(|line| !line.name.is_empty()) else {
        return " now first".into();
    };
    let place = if before.end > at { "first in" } else { "after" };
    let row =
        if before.row == outline.lines[at].row { String::new() } else { row_suffix(&before.label(None)) };
    format!(" now {place} {}{row}", label(&before.label(None)))
}
