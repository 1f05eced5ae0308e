//! Toolbars, palettes and calendars: many small controls in a row.

use super::names_of;
use crate::content::text::{count, quote};
use crate::content::tree::{Line, NameSource};
use crate::engine::Role;
use crate::render::lines::all_states;
use crate::render::plan::Plan;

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

/// A calendar becomes one line, with its first and last day and those that have a state.
pub fn fold_calendars(plan: &mut Plan) {
    let all: Vec<_> = (0..plan.slots.len()).collect();
    let is_day =
        |at: usize| is_simple(plan, at) && numbers_of(plan.line(at)).any(|number| (1..=31).contains(&number));
    let is_week = |at: usize| {
        plan.slots[at].may_fold()
            && plan.line(at).role == Role::Row
            && numbers_of(plan.line(at)).all(|n| n < 60)
    };
    let mut folds = Vec::new();
    for stretch in all.split(|&at| !is_day(at) && !is_week(at)) {
        let days: Vec<_> = stretch.iter().filter(|&&at| is_day(at)).map(|&at| plan.line(at)).collect();
        let follows = |pair: &[&Line]| {
            numbers_of(pair[1]).any(|day| day == 1 || numbers_of(pair[0]).any(|before| day == before + 1))
        };
        let has_a_month =
            (28..=31).any(|day| days.iter().any(|line| numbers_of(line).any(|number| number == day)));
        let ([first, .., last], true) =
            (&days[..], days.len() >= LEAST_DAYS && has_a_month && days.windows(2).all(follows))
        else {
            continue;
        };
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
                plan.way_to(stretch[0], "")
            );
        }
        let start =
            stretch.iter().position(|&at| is_day(at) || plan.line(at).name.is_empty()).unwrap_or_default();
        folds.push((stretch[start..].to_vec(), words));
    }
    folds.into_iter().for_each(|(positions, words)| plan.fold(&positions, words));
}

/// A run of like controls becomes a line of their names. One that reads as an earlier one only says so.
pub fn fold_runs(plan: &mut Plan) {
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
        is_simple(plan, one) && is_simple(plan, next) && kind(one) == kind(next)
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
