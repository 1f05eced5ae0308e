//! Lines that say what has been said.

use crate::content::matching::{Fit, Wanted};
use crate::content::text::{fold, quote_clipped};
use crate::content::tree::{Line, Seen};
use crate::engine::Role;
use crate::render::plan::{Form, Plan};

const LEAST_LINES: usize = 5;
const LEAST_CHARS: usize = 350;

/// Leaves out each caption whose control, on the next line, has its words as its name.
pub fn leave_out_captions(plan: &mut Plan) {
    for at in 1..plan.slots.len() {
        let (caption, control) = (plan.line(at - 1), plan.line(at));
        let (first, second) = (&plan.slots[at - 1], &plan.slots[at]);
        let is_bare = caption.is_text() && caption.drawn.is_empty() && first.remark.is_empty();
        let are_paired = first.may_fold() && second.may_fold() && first.index + 1 == second.index;
        let is_labelled = control.takes_text()
            || control.role == Role::Checkbox
            || (control.actionable && control.is_guessed());
        let is_its_name =
            || Wanted::new(&control.name).fit(&caption.name).is_some_and(|fit| fit <= Fit::Undecorated);
        if is_bare && are_paired && is_labelled && is_its_name() {
            plan.slots[at - 1].form = Form::Hidden;
        }
    }
}

/// Leaves out the one heading above a query's matches, if the last query's stood under it too.
pub fn leave_out_same_heading(plan: &mut Plan, seen: &mut Seen) {
    let headings: Vec<_> = (0..plan.slots.len()).filter(|&at| plan.line(at).role == Role::Heading).collect();
    let only = (headings == [0] && plan.slots.len() > 1).then(|| plan.line(0));
    let is_match =
        |line: &&Line| plan.sought.iter().any(|word| word == "heading" || fold(&line.name).contains(word));
    let only = only.filter(|line| !is_match(line));
    if seen.note_heading(only) && only.is_some() {
        plan.slots[0].form = Form::Hidden;
    }
}

/// Folds the stretches of a document that have come back as they were printed before.
pub fn fold_repeats(plan: &mut Plan, seen: &Seen) {
    let printed: Vec<_> = (0..plan.slots.len()).filter(|&at| plan.slots[at].is_line()).collect();
    let follows = |&first: &usize, &second: &usize| {
        plan.slots[first].may_fold()
            && plan.slots[second].may_fold()
            && seen.has_pair(plan.line(first), plan.line(second))
    };
    let stretches: Vec<_> =
        printed.chunk_by(follows).filter(|stretch| stretch.len() >= LEAST_LINES).collect();
    for stretch in stretches {
        let mut names = stretch.iter().map(|&at| &plan.line(at).name).filter(|name| !name.is_empty());
        if let (Some(first), Some(last)) = (names.next(), names.next_back())
            && stretch.iter().map(|&at| plan.chars(at)).sum::<usize>() >= LEAST_CHARS
        {
            let (first, last) = (quote_clipped(first, 30), quote_clipped(last, 30));
            let way = plan.way_to(stretch[0], "");
            let words = format!("… {} lines as shown before, from {first} to {last}: {way}", stretch.len());
            plan.fold(stretch, words);
        }
    }
}
