//! Stretches of a document that have come back as they were printed before.

use crate::content::text::quote_clipped;
use crate::content::tree::Seen;
use crate::render::plan::Plan;

const LEAST_LINES: usize = 5;
const LEAST_CHARS: usize = 350;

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
