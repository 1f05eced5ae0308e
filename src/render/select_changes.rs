//! Chooses the changed lines that fit an effect, each with what it takes to place it.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::folds::Subject;
use super::lines::{self, VALUE_CHARS, all_states, label, row_suffix};
use super::plan::{Form, Plan, Slot};
use super::select::{Room, Selection};
use crate::browser::locate::RefTable;
use crate::browser::outcome::Changes;
use crate::content::text::{count, quote_clipped};
use crate::content::tree::diff::Kind;
use crate::content::tree::{ChangeKind, Line, Listed, ListedLine, OUT_OF_VIEW, Outline, Seen};
use crate::engine::Role;

const REMOVED_SHOWN: usize = 8;
/// What was removed gets this share of an effect, and no fewer than so many characters.
const SHARE_OF_REMOVED: usize = 8;
const LEAST_REMOVED_CHARS: usize = 120;
/// More lines than this that were removed side by side are told in one, by their first names.
const REMOVED_APART: usize = 2;
const REMOVED_NAMES: usize = 3;
/// More controls than this that only went out of view or came into it are counted.
const SCROLLED_APART: usize = 4;
/// In a new view, so few lines between new ones only happen to read as some of the old view did.
const CHANCE_LINES: usize = 4;
/// So few new lines by themselves are likely a message.
const MESSAGE_LINES: usize = 3;

pub(super) fn select(changes: &Changes, room: Room, refs: &mut RefTable, seen: &Seen) -> Vec<Listed> {
    let removed =
        removed(changes, refs, (room.most / SHARE_OF_REMOVED).max(LEAST_REMOVED_CHARS.min(room.most / 5)));
    let mut plan = Plan::new(&changes.new, slots(changes, refs));
    if let Some(folding) = room.folding(Subject::Changes, seen, "") {
        fold_scrolled(&mut plan, changes);
        folding.apply(&mut plan);
    }
    note_rows_that_stayed(&mut plan, changes);
    let mut selection = Selection::leaving_room_for_a_note(
        room.most.saturating_sub(lines::listing(&removed).chars().count()),
    );
    let mut left_out = drop_least_useful(&mut plan, selection.room);
    if let Some(cut) = plan.print(&mut selection, refs) {
        left_out.extend((cut..plan.slots.len()).filter(|&at| plan.slots[at].form != Form::Hidden));
    }
    let more = left_out.iter().min().map(|&first| {
        Listed::Fold(format!("… {}: {}", count(left_out.len(), "more changed line"), plan.way_to(first, "")))
    });
    selection.chosen.into_iter().chain(more).chain(removed).collect()
}

/// In a new view, all that is drawn anew is new, wherever the old view had such a line.
fn of_new_view(changes: &Changes) -> Vec<(usize, Kind)> {
    let is_new = |index: usize| !changes.old.spans.contains_key(&changes.new.lines[index].key);
    let mut all = Vec::new();
    for &(index, kind) in &changes.diff.changes {
        let kind = if kind == Kind::Moved && is_new(index) { Kind::Added } else { kind };
        if let (Some(&(last, Kind::Added)), Kind::Added) = (all.last(), kind)
            && index - last <= CHANCE_LINES + 1
        {
            all.extend((last + 1..index).filter(|&at| is_new(at)).map(|at| (at, Kind::Added)));
        }
        all.push((index, kind));
    }
    all
}

fn lost_states(was: &Line, line: &Line) -> Vec<String> {
    // These come in pairs, so the new one already says that the other is gone.
    let is_paired = |state: &str| matches!(state, "expanded" | "collapsed" | "~on" | "~off");
    all_states(was).filter(|state| !is_paired(state) && all_states(line).all(|now| now != *state)).collect()
}

/// Whether only the mark of the current item has come or gone.
fn is_marked_otherwise(was: &Line, line: &Line) -> bool {
    let mut marks = was.drawn.iter().chain(&line.drawn);
    marks.all(|state| matches!(&**state, "active" | "current" | "highlighted"))
        && was.drawn != line.drawn
        && (&was.name, &was.value, was.states) == (&line.name, &line.value, line.states)
}

/// Counts the controls that have only gone out of view or come into it, if there are many.
fn fold_scrolled(plan: &mut Plan, changes: &Changes) {
    let has_only_scrolled = |&(index, kind): &(usize, Kind)| {
        let (Kind::Changed(was), line) = (kind, &changes.new.lines[index]) else { return None };
        let was = &changes.old.lines[was];
        let is_else_the_same = Line { note: line.note.clone(), ..was.clone() }.wording() == line.wording();
        (is_else_the_same && (was.note == OUT_OF_VIEW || line.note == OUT_OF_VIEW)).then_some(index)
    };
    let scrolled: HashSet<_> = changes.diff.changes.iter().filter_map(has_only_scrolled).collect();
    // On their own they are the news, as in a carousel.
    if scrolled.len() > SCROLLED_APART && scrolled.len() < plan.slots.len() {
        let positions: Vec<_> =
            (0..plan.slots.len()).filter(|&at| scrolled.contains(&plan.slots[at].index)).collect();
        plan.fold(&positions, format!("{} controls went out of view or came into it", positions.len()));
    }
}

/// A list that a filter has refilled would otherwise seem to hold only its new rows.
fn note_rows_that_stayed(plan: &mut Plan, Changes { old, new, diff, .. }: &Changes) {
    let has_gone = |row: &&Range<usize>| diff.removed.binary_search(&row.start).is_ok();
    let thinned = old
        .collections
        .iter()
        .filter(|rows| rows.iter().filter(has_gone).count() > REMOVED_APART.max(rows.len() / 2));
    let kept: HashSet<_> =
        thinned.flatten().filter(|row| !has_gone(row)).map(|row| old.lines[row.start].token()).collect();
    if kept.is_empty() {
        return;
    }
    let listed: HashSet<_> = plan.slots.iter().map(|slot| slot.index).collect();
    let has_stayed =
        |row: &&Range<usize>| !listed.contains(&row.start) && kept.contains(&new.lines[row.start].token());
    for rows in &new.collections {
        let ([first, .., last], stayed @ 1..) = (&rows[..], rows.iter().filter(has_stayed).count()) else {
            continue;
        };
        let in_list =
            |slot: &Slot| slot.form != Form::Hidden && (first.start..last.end).contains(&slot.index);
        if let Some(at) = plan.slots.iter().rposition(in_list) {
            let way = new
                .offset_of(first.start)
                .map_or(String::new(), |offset| format!(": snapshot brief offset={offset}"));
            let words = format!("… this list also has {} from before{way}", count(stayed, "row"));
            plan.slots[at].after = Some(Listed::Fold(words));
        }
    }
}

/// The one line whose only change is that the mark of the current item went to another.
fn former_current_item(Changes { old, new, diff, .. }: &Changes) -> Option<usize> {
    let lost_only_its_mark = |&(index, kind): &(usize, Kind)| {
        let (Kind::Changed(was), line) = (kind, &new.lines[index]) else { return None };
        let was = &old.lines[was];
        let is_taken =
            |&(at, _): &(usize, Kind)| new.lines[at].drawn == was.drawn && new.lines[at].role == was.role;
        let has_lost_it = is_marked_otherwise(was, line) && line.drawn.is_empty();
        (has_lost_it && diff.changes.iter().any(is_taken)).then_some(index)
    };
    let mut all = diff.changes.iter().filter_map(lost_only_its_mark);
    all.next().filter(|_| all.next().is_none())
}

fn slots(changes: &Changes, refs: &mut RefTable) -> Vec<Slot> {
    let Changes { old, new, diff, own_row, url_changed, .. } = changes;
    let (mut slots, mut open): (Vec<Slot>, Vec<usize>) = Default::default();
    let former = former_current_item(changes);
    let same_name = LazyCell::new(|| {
        let mut counts = HashMap::<_, usize>::new();
        new.lines.iter().for_each(|line| *counts.entry((&line.role, &line.name)).or_default() += 1);
        counts
    });
    for (index, kind) in if *url_changed { of_new_view(changes) } else { diff.changes.clone() } {
        let line = &new.lines[index];
        let in_own_row = match (&line.row, own_row) {
            (Some(row), Some(own)) => row.key == own.key || row.reads_as(own),
            (row, own) => row.is_none() && own.is_none(),
        };
        // The agent knows the other controls of the row that it acted on.
        if kind == Kind::InChangedRow && in_own_row && refs.known(line).is_some() {
            refs.show(line);
            continue;
        }
        // A new view says by itself which item of a menu is now the current one.
        let is_implied =
            *url_changed && matches!(kind, Kind::Changed(was) if is_marked_otherwise(&old.lines[was], line));
        if Some(index) == former || is_implied {
            continue;
        }
        open.retain(|&end| end > index);
        let previous = slots.last().map(|slot| slot.index);
        let follows = previous.is_some_and(|previous| previous + 1 == index);
        let (change, mut remark) = match kind {
            Kind::Added => (ChangeKind::Added, String::new()),
            Kind::Moved if follows => (ChangeKind::Moved, String::new()),
            Kind::Moved => (ChangeKind::Moved, position(new, index)),
            Kind::Changed(was) => {
                let lost = lost_states(&old.lines[was], line).join(" ");
                (ChangeKind::Changed, if lost.is_empty() { lost } else { format!(" (no longer {lost})") })
            }
            Kind::InChangedRow => (ChangeKind::Changed, String::new()),
        };
        let same_row = previous.is_some_and(|previous| new.lines[previous].context == line.context);
        // A control that the agent knows, and that has no lookalike, needs no row to tell it by.
        let is_known = || {
            matches!(kind, Kind::Changed(_))
                && refs.known(line).is_some()
                && same_name[&(&line.role, &line.name)] == 1
        };
        if !in_own_row && !same_row && index > line.context.start && open.is_empty() && !is_known() {
            remark += &row_suffix(&line.label(None));
        }
        let list = line.parent.map(|list| &new.lines[list].name).filter(|name| !name.is_empty());
        if let Some(list) = list.filter(|_| line.role == Role::Option && !follows && open.is_empty()) {
            remark += &format!(" in {}", quote_clipped(list, 30));
        }
        let is_minor = matches!(kind, Kind::Moved | Kind::InChangedRow);
        slots.push(Slot {
            index,
            depth: open.len(),
            change: Some(change),
            remark,
            is_minor,
            ..Slot::default()
        });
        open.push(line.end);
    }
    slots
}

/// Whether a line is one of at least three buttons in a row.
fn is_in_toolbar(plan: &Plan, at: usize) -> bool {
    let is_button = |at: usize| at < plan.slots.len() && plan.line(at).role == Role::Button;
    (at.saturating_sub(2)..=at).any(|start| (start..start + 3).all(is_button))
}

/// Hides what does not fit: first the lines that only moved, then toolbars and the end of what is new, and messages, dialogs and
/// changed lines last. Gives their positions.
fn drop_least_useful(plan: &mut Plan, mut room: usize) -> Vec<usize> {
    let all: Vec<_> = (0..plan.slots.len()).collect();
    let mut ranked = Vec::new();
    for stretch in all.chunk_by(|&one, &next| plan.slots[one].index + 1 == plan.slots[next].index) {
        for &at in stretch.iter().filter(|&&at| plan.slots[at].form != Form::Hidden) {
            let (slot, outline) = (&plan.slots[at], plan.outline);
            let speaks_up = |index: usize| {
                matches!(outline.lines[index].role, Role::Alert | Role::AlertDialog | Role::Dialog)
            };
            // A form ends in the buttons that send it.
            let closes_it = plan.line(at).role == Role::Button
                && stretch[stretch.len().saturating_sub(MESSAGE_LINES)..].contains(&at);
            let rank = match slot.change {
                _ if slot.is_minor => 4,
                _ if speaks_up(slot.index) || outline.ancestors(slot.index).any(speaks_up) => 0,
                // What a view says is worth more than the buttons around it.
                Some(ChangeKind::Added) if stretch.len() > MESSAGE_LINES && !closes_it => {
                    2 + u8::from(plan.line(at).role == Role::Button && is_in_toolbar(plan, at))
                }
                _ => 1,
            };
            ranked.push((rank, at));
        }
    }
    ranked.sort_unstable();
    let fits = |&&(_, at): &&(u8, usize)| {
        let listed = plan.listed(at, plan.line(at).actionable.then_some(1000), VALUE_CHARS);
        let chars: usize = listed
            .iter()
            .chain(&plan.slots[at].after)
            .map(|one| lines::listed(one).chars().count() + 1)
            .sum();
        room.checked_sub(chars).map(|left| room = left).is_some()
    };
    let kept = ranked.iter().take_while(fits).count().max(1);
    let dropped: Vec<_> = ranked.into_iter().skip(kept).map(|(_, at)| at).collect();
    dropped.iter().for_each(|&at| (plan.slots[at].form, plan.slots[at].after) = (Form::Hidden, None));
    dropped
}

fn removed(changes: &Changes, refs: &RefTable, chars: usize) -> Vec<Listed> {
    let (old, all) = (&*changes.old, &changes.diff.removed);
    let entry = |index, reference, text| {
        Listed::Line(ListedLine { index, depth: 0, reference, change: Some(ChangeKind::Removed), text })
    };
    if changes.url_changed && all.len() > REMOVED_SHOWN {
        return vec![entry(all[0], None, format!("{} of the view before", count(all.len(), "line")))];
    }
    let (mut listed, mut told) = (Vec::new(), 0);
    for stretch in all.chunk_by(|one, next| one + 1 == *next) {
        if listed.len() >= REMOVED_SHOWN || lines::listing(&listed).len() >= chars {
            break;
        }
        told += stretch.len();
        let is_outermost = |index: &usize| old.lines[*index].parent.is_none_or(|parent| parent < stretch[0]);
        let outermost: Vec<_> = stretch.iter().copied().filter(is_outermost).collect();
        if outermost.len() > REMOVED_APART {
            let text = format!("{} ({})", first_names(old, stretch), count(stretch.len(), "line"));
            listed.push(entry(stretch[0], None, text.trim_start().into()));
            continue;
        }
        for index in outermost {
            let (line, reference) = (&old.lines[index], refs.known(&old.lines[index]));
            let inside: Vec<_> =
                stretch.iter().copied().filter(|at| (index + 1..line.end).contains(at)).collect();
            let mut text = label(&line.label(reference));
            if !inside.is_empty() && line.name.is_empty() {
                text += &format!(" {} ({})", first_names(old, &inside), count(inside.len(), "line"));
            }
            listed.push(entry(index, reference, text));
        }
    }
    listed.extend(
        (told < all.len()).then(|| Listed::Fold(format!("- and {}", count(all.len() - told, "more line")))),
    );
    listed
}

/// Buttons say what could be done, and not what has gone, so they count only if there is nothing else.
fn first_names(outline: &Outline, indexes: &[usize]) -> String {
    let named = || indexes.iter().map(|&at| &outline.lines[at]).filter(|line| !line.name.is_empty());
    let is_telling = |line: &&Line| line.role != Role::Button && !line.is_guessed();
    let has_telling = named().any(|line| is_telling(&line));
    let names =
        named().filter(|line| !has_telling || is_telling(line)).map(|line| quote_clipped(&line.name, 30));
    let names: Vec<_> = names.take(REMOVED_NAMES + 1).collect();
    let more = if names.len() > REMOVED_NAMES { " …" } else { "" };
    names[..names.len().min(REMOVED_NAMES)].join(" ") + more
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
