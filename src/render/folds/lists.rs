//! Long lists of rows or cards.

use std::collections::HashSet;

use super::{NAMES_CHARS, fold_to_names};
use crate::content::tree::{Line, Listed};
use crate::engine::{Role, States};
use crate::render::plan::{Form, Plan};

/// How many rows of a list may be kept, from which the most that fit are chosen.
const ROWS_KEPT: [usize; 10] = [60, 40, 30, 20, 15, 12, 10, 8, 6, 5];
/// Leaving out fewer rows, or characters of rows, would save less than asking for them costs.
const LEAST_ROWS_CUT: usize = 4;
const LEAST_CHARS_CUT: usize = 1000;
/// Leaving out fewer characters is not worth the line that says so.
const LEAST_CHARS_SAVED: usize = 130;
/// A longer name is what its row is about.
const CONTROL_NAME_CHARS: usize = 24;
/// The six weeks of a calendar. Of so many choices, the last is as likely to be wanted as the first.
const PICKER_CHOICES: usize = 42;
const CONTROLS_LEFT_OUT: &str = "(later rows omit such controls: use name and within)";

/// For each list, the positions of each of its rows that is in the plan.
fn lists(plan: &Plan) -> Vec<Vec<Vec<usize>>> {
    let rows = |run: &Vec<_>| {
        run.iter().cloned().map(|row| plan.foldable(row)).filter(|row| !row.is_empty()).collect()
    };
    plan.outline.collections.iter().map(rows).collect()
}

/// The controls that only say a cell of their row again.
fn clickable_cells<'a>(plan: &'a Plan, row: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    row[1..].iter().copied().filter(move |&at| {
        let (head, line) = (plan.line(row[0]), plan.line(at));
        let bare = Line { role: Role::Clickable, name: line.name.clone(), ..Line::default() };
        line.wording() == bare.wording() && head.texts().any(|cell| cell == line.name)
    })
}

/// The first row of a list that has controls shows them, and the others only those that differ.
pub fn leave_out_repeated_controls(plan: &mut Plan) {
    let mut remark = Some(Listed::Fold(CONTROLS_LEFT_OUT.into()));
    for rows in lists(plan) {
        let controls = |row: &[usize]| -> Vec<usize> {
            let is_control = |&at: &usize| {
                let line = plan.line(at);
                line.actionable
                    && line.name.len() <= CONTROL_NAME_CHARS
                    && !line.takes_text()
                    && line.end == plan.slots[at].index + 1
                    && line.role != Role::Link
                    // A row that omits it must not seem to lack its state.
                    && line.drawn.is_empty()
                    && !line.states.intersects(States::CHECKED | States::PRESSED | States::SELECTED | States::MIXED)
            };
            // Words must be left to tell the row by.
            let has_words = row.iter().any(|&at| !is_control(&at) && !plan.line(at).name.is_empty());
            row.iter().copied().filter(|at| has_words && is_control(at)).collect()
        };
        // The first row may be the one that is ticked.
        let is_like_next = |pair: &[Vec<usize>]| {
            let [one, next] = [&pair[0], &pair[1]].map(|row| controls(row));
            one.iter()
                .any(|&at| next.iter().any(|&other| plan.line(other).wording() == plan.line(at).wording()))
        };
        let Some(first) = rows.windows(2).position(is_like_next) else { continue };
        let model = controls(&rows[first]);
        let is_repeated =
            |&at: &usize| model.iter().any(|&shown| plan.line(shown).wording() == plan.line(at).wording());
        let later = || rows[first + 1..].iter();
        let mut repeated: Vec<_> = later().flat_map(|row| controls(row)).filter(is_repeated).collect();
        // A table whose rows have only a checkbox is there to have them ticked.
        if plan.line(rows[first][0]).role == Role::Row
            && repeated.iter().all(|&at| plan.line(at).role == Role::Checkbox)
        {
            repeated.clear();
        }
        if clickable_cells(plan, &rows[first]).next().is_some() {
            repeated.extend(later().flat_map(|row| clickable_cells(plan, row)));
        }
        if let Some(&last) = rows[first].last()
            && repeated.iter().map(|&at| plan.chars(at)).sum::<usize>() >= LEAST_CHARS_SAVED
        {
            repeated.iter().for_each(|&at| plan.slots[at].form = Form::Hidden);
            plan.slots[last].after = plan.slots[last].after.take().or_else(|| remark.take());
        }
    }
}

fn is_setting(line: &Line) -> bool {
    let is_switch = line.drawn.iter().any(|state| state == "on" || state == "off");
    line.takes_text() || is_switch || matches!(line.role, Role::Radio | Role::Switch)
}

fn is_item(plan: &Plan, row: &[usize]) -> bool {
    matches!(*row, [at] if plan.line(at).actionable && !plan.line(at).has_cells())
}

fn is_picker(plan: &Plan, rows: &[Vec<usize>]) -> bool {
    let is_choice = |row: &Vec<usize>| {
        let line = plan.line(row[0]);
        is_item(plan, row) && line.role != Role::Link && line.name.len() <= CONTROL_NAME_CHARS
    };
    rows.len() <= PICKER_CHOICES && rows.iter().all(is_choice)
}

fn cut_rows<'a>(plan: &Plan, rows: &'a [Vec<usize>], kept: usize, room: usize) -> &'a [Vec<usize>] {
    let chars = |rest: &[Vec<usize>]| rest.iter().flatten().map(|&at| plan.chars(at)).sum::<usize>();
    rows.get(kept..)
        .filter(|rest| rest.len() >= LEAST_ROWS_CUT && chars(rest) >= LEAST_CHARS_CUT.min(room * 3 / 4))
        .unwrap_or_default()
}

pub fn clip_rows(plan: &mut Plan) {
    for at in lists(plan).into_iter().flatten().flatten() {
        if plan.line(at).has_cells() && plan.slots[at].form == Form::Whole {
            plan.slots[at].form = Form::Clipped;
        }
    }
}

/// Drops the last rows of lists, until the plan has about `chars` characters.
pub fn shorten_lists(plan: &mut Plan, chars: usize) {
    let mut lists = lists(plan);
    // Each field of a form is needed.
    lists.retain(|rows| rows.iter().flatten().all(|&at| !is_setting(plan.line(at))));
    lists.retain(|rows| !is_picker(plan, rows));
    let total = plan.total_chars();
    let fits = |&kept: &usize| {
        let cut: HashSet<_> =
            lists.iter().flat_map(|rows| cut_rows(plan, rows, kept, chars)).flatten().collect();
        total - cut.into_iter().map(|&at| plan.chars(at)).sum::<usize>() <= chars
    };
    let kept = [usize::MAX].into_iter().chain(ROWS_KEPT).find(fits).unwrap_or(ROWS_KEPT[ROWS_KEPT.len() - 1]);
    let cuts: Vec<_> =
        lists.iter().map(|rows| cut_rows(plan, rows, kept, chars)).filter(|rest| !rest.is_empty()).collect();
    for rest in cuts {
        let positions = rest.concat();
        if rest.iter().all(|row| is_item(plan, row)) {
            fold_to_names(plan, &positions, NAMES_CHARS);
        } else {
            let more = plan.more(rest.len(), positions[positions.len() - 1]);
            let way = plan.way_to(positions[0], "brief ");
            // With the folds of the lists in these rows.
            let all: Vec<_> = (positions[0]..=positions[positions.len() - 1]).collect();
            all.iter().for_each(|&at| {
                plan.slots[at].after.take_if(|after| matches!(after, Listed::Fold(_))).map_or((), drop)
            });
            let all: Vec<_> = all
                .into_iter()
                .filter(|&at| !plan.slots[at].is_line() || plan.slots[at].may_fold())
                .collect();
            plan.fold(&all, format!("… {more} rows: use query, or {way}"));
        }
    }
}
