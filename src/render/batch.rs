//! A batch: a line for each step, and then the one effect of them all.

use super::{Facts, Reply, StepFacts, Wish};
use crate::browser::answer::{Batch, Body};
use crate::browser::outcome::Verdict;
use crate::content::text::{ANSWER_CHARS, PAGE_CHARS, clip, count};

/// What the steps' own answers may take, which leaves room for a page answer after them.
const STEPS_CHARS: usize = ANSWER_CHARS - PAGE_CHARS - 2000;
const LEAST_STEP_CHARS: usize = 80;

pub(super) fn reply(Batch { tools, outcomes, effect }: Batch) -> Reply {
    let effect = effect.map(|effect| super::reply(Ok(effect), Wish::default()));
    let (effect_text, facts) = effect.map(|effect| (effect.text, effect.facts)).unzip();
    let mut facts =
        Facts { steps_not_run: (outcomes.len() + 1..=tools.len()).collect(), ..facts.unwrap_or_default() };
    let (mut lines, mut image, mut room, mut has_acted) = (Vec::new(), None, STEPS_CHARS, false);
    for ((number, outcome), tool) in (1..).zip(outcomes).zip(&tools) {
        let only_reads = outcome.as_ref().is_ok_and(|answer| {
            matches!(answer.body, Body::Tree(_) | Body::Markdown(_) | Body::Screenshot { .. })
        });
        let (mut step, later) =
            (super::reply(outcome, Wish { verdict: true, data: false }), tools.len() - number);
        if step.is_error() {
            let rest = if later == 0 {
                String::new()
            } else {
                format!(", so {} did not run", count(later, "later step"))
            };
            lines.push(format!("Step {number} ({tool}) failed{rest}: {}", step.text));
            facts.verdict = Some(step.facts.verdict.filter(|_| !has_acted).unwrap_or(Verdict::Failed));
            let Facts { kind, target, candidates, .. } = step.facts.clone();
            facts = Facts { kind, target, candidates, ..facts };
        } else {
            step.text =
                clip(&step.text, room.saturating_sub(LEAST_STEP_CHARS * later).max(LEAST_STEP_CHARS)).into();
            room = room.saturating_sub(step.text.chars().count());
            lines.push(format!("{number}. {}", step.text));
            image = step.image.or(image);
            has_acted |= !only_reads;
        }
        facts.steps.push(StepFacts {
            tool: (*tool).into(),
            text: step.text,
            facts: Facts { page: None, ..step.facts },
        });
    }
    lines.extend(effect_text);
    Reply { image: image.filter(|_| facts.kind.is_none()), facts, ..Reply::text(lines.join("\n")) }
}
