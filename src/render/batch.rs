//! A batch: a line for each step, and then the one effect of them all.

use super::lines::status_line;
use super::{Facts, Reply, StepFacts, Wish};
use crate::browser::answer::{Answer, Batch, Body};
use crate::browser::outcome::Verdict;
use crate::content::text::{ANSWER_CHARS, PAGE_CHARS, clip, count};

/// What the steps' own answers may take, which leaves room for a page answer after them.
const STEPS_CHARS: usize = ANSWER_CHARS - PAGE_CHARS - 2000;
const LEAST_STEP_CHARS: usize = 80;

/// A step that reads as the one before it is the same step, though the page may have redrawn its target.
fn without_refs(text: &str) -> String {
    text.split(' ').filter(|word| !word.starts_with("[e")).collect()
}

pub(super) fn reply(Batch { opening, tools, outcomes, effect }: Batch) -> Reply {
    let effect = effect.map(|effect| super::reply(Ok(effect), Wish::default()));
    let (effect_text, facts) = effect.map(|effect| (effect.text, effect.facts)).unzip();
    let mut facts =
        Facts { steps_not_run: (outcomes.len() + 1..=tools.len()).collect(), ..facts.unwrap_or_default() };
    let (mut lines, mut image, mut room, mut has_acted) = (Vec::new(), None, STEPS_CHARS, false);
    let (opening, mut last_status) = (status_line(&opening), None);
    // The first of the steps that have done the same as the last one, and what that was.
    let mut repeated: Option<(usize, String)> = None;
    for ((number, outcome), tool) in (1..).zip(outcomes).zip(&tools) {
        let only_reads = outcome.as_ref().is_ok_and(|answer| {
            matches!(answer.body, Body::Tree(_) | Body::Markdown(_) | Body::Screenshot { .. })
        });
        let row = match &outcome {
            Ok(Answer { body: Body::Action(report), .. }) => {
                report.target.as_ref().and_then(|target| target.row.clone())
            }
            _ => None,
        };
        let (mut step, later) =
            (super::reply(outcome, Wish { verdict: true, data: false }), tools.len() - number);
        let known = last_status.as_ref().unwrap_or(&opening);
        step.text = match step.text.split_once('\n').filter(|(first, _)| first.starts_with("tab_id=")) {
            Some((status, rest)) if status == known => rest.into(),
            Some((status, _)) => {
                last_status = Some(status.to_owned());
                step.text
            }
            None => step.text,
        };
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
            let said = without_refs(&step.text) + &row.unwrap_or_default();
            match repeated.as_ref().filter(|(_, last)| *last == said && !only_reads) {
                Some((first, _)) => {
                    lines.pop();
                    lines.push(format!("{first}-{number}. {}", step.text));
                }
                None => {
                    lines.push(format!("{number}. {}", step.text));
                    repeated = Some((number, said));
                }
            }
            image = step.image.or(image);
            has_acted |= !only_reads;
        }
        facts.steps.push(StepFacts {
            tool: (*tool).into(),
            text: step.text,
            facts: Facts { page: None, ..step.facts },
        });
    }
    let untold = |text: String| match last_status.and_then(|status| text.strip_prefix(&(status + "\n"))) {
        Some(rest) => rest.to_owned(),
        None => text,
    };
    lines.extend(effect_text.map(untold).filter(|text| !text.is_empty()));
    Reply { image: image.filter(|_| facts.kind.is_none()), facts, ..Reply::text(lines.join("\n")) }
}
