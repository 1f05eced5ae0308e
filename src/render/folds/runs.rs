//! Toolbars, palettes and calendars: many small controls in a row.

use std::collections::HashSet;

use super::names_of;
use crate::content::text::{count, quote};
use crate::content::tree::{Line, NameSource};
use crate::engine::Role;
use crate::render::lines::all_states;
use crate::render::plan::{Form, Plan};

/// Fewer controls are left as they are.
const LONG: usize = 8;
const NAME_CHARS: usize = 48;
const LEAST_DAYS: usize = 28;
/// Of the days that have a state, such as the disabled ones.
const DAYS_TOLD: usize = 6;

/// Whether its name, its role and its states are all that there is to say of it.
fn is_simple(plan: &Plan, at: usize) -> bool {
    let line = plan.line(at);
    plan.slots[at].may_fold()
        && plan.slots[at].remark.is_empty()
        && line.actionable
        && !line.takes_text()
        && line.role != Role::Link
        && line.end == plan.slots[at].index + 1
        && !line.has_cells()
        && (1..=NAME_CHARS).contains(&line.name.chars().count())
        && line.source != NameSource::Markup
        && line.note.is_empty()
}

fn numbers_of(line: &Line) -> impl Iterator<Item = u32> {
    line.name.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse)
}

/// The positions of the days of each calendar, and of the rows that they stand in.
fn calendars(plan: &Plan) -> Vec<Vec<usize>> {
    let all: Vec<_> = (0..plan.slots.len()).collect();
    let is_day =
        |at: usize| is_simple(plan, at) && numbers_of(plan.line(at)).any(|number| (1..=31).contains(&number));
    let is_week = |at: usize| {
        let line = plan.line(at);
        plan.slots[at].may_fold() && line.role == Role::Row && !line.name.contains(char::is_alphabetic)
    };
    let is_month = |stretch: &&[usize]| {
        let days: Vec<_> = stretch.iter().filter(|&&at| is_day(at)).map(|&at| plan.line(at)).collect();
        let follows = |pair: &[&Line]| {
            numbers_of(pair[1]).any(|day| day == 1 || numbers_of(pair[0]).any(|before| day == before + 1))
        };
        days.len() >= LEAST_DAYS
            && days.iter().flat_map(|day| numbers_of(day)).any(|day| day == 28)
            && days.windows(2).all(follows)
    };
    all.split(|&at| !is_day(at) && !is_week(at)).filter(is_month).map(<[usize]>::to_vec).collect()
}

/// A calendar in a page becomes one line, with its first and last day and those that have a state.
pub fn fold_calendars(plan: &mut Plan) {
    for positions in calendars(plan) {
        let days: Vec<_> =
            positions.iter().map(|&at| plan.line(at)).filter(|line| line.role != Role::Row).collect();
        let [first, .., last] = days[..] else { continue };
        let mut words = format!(
            "{} by name: {} to {}",
            count(days.len(), first.role.as_str()),
            quote(&first.name),
            quote(&last.name)
        );
        let marked: Vec<_> = days.iter().filter(|day| all_states(day).next().is_some()).collect();
        for day in marked.iter().take(DAYS_TOLD) {
            words += &format!(", {} {}", quote(&day.name), all_states(day).collect::<Vec<_>>().join(" "));
        }
        if marked.len() > DAYS_TOLD {
            words += &format!(
                ", and {} more with a state: {}",
                marked.len() - DAYS_TOLD,
                plan.way_to(positions[0], "")
            );
        }
        plan.fold(&positions, words);
    }
}

/// One that an action has opened is there to be chosen from, so its days keep their refs.
pub fn leave_out_weeks(plan: &mut Plan) {
    for positions in calendars(plan) {
        let depth = plan.slots[positions[0]].depth;
        for at in positions {
            plan.slots[at].depth = depth;
            if plan.line(at).role == Role::Row {
                plan.slots[at].form = Form::Hidden;
            }
        }
    }
}

/// A run of like controls becomes a line of their names. One that reads as an earlier one only says so.
pub fn fold_runs(plan: &mut Plan) {
    let days: HashSet<_> = calendars(plan).into_iter().flatten().collect();
    let all: Vec<_> = (0..plan.slots.len()).collect();
    let is_next = |&one: &usize, &next: &usize| {
        let kind = |at: usize| {
            (
                plan.line(at).role,
                plan.line(at).parent,
                plan.slots[at].change,
                plan.line(at).row.as_ref().map(|row| row.key),
            )
        };
        !days.contains(&one) && is_simple(plan, one) && is_simple(plan, next) && kind(one) == kind(next)
    };
    // Controls that share a name are told apart by their refs.
    let are_distinct = |run: &&[usize]| {
        (1..run.len()).all(|end| run[..end].iter().all(|&at| plan.line(at).name != plan.line(run[end]).name))
    };
    let runs = all
        .chunk_by(is_next)
        .filter(|run| (LONG..=super::MOST_IN_RUN).contains(&run.len()))
        .filter(are_distinct);
    let runs: Vec<_> = runs.map(<[usize]>::to_vec).collect();
    let mut earlier = Vec::new();
    for run in runs {
        let (role, names) =
            (plan.line(run[0]).role, run.iter().map(|&at| names_of(plan.line(at))).collect::<String>());
        let words = match earlier.last() == Some(&names) {
            true => format!("{} like those above", count(run.len(), role.as_str())),
            false => format!("{} by name:{names}", count(run.len(), role.as_str())),
        };
        plan.fold(&run, words);
        earlier.push(names);
    }
}
