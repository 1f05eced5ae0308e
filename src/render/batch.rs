//! A batch: what its steps have to say, and then the one effect of them all.

use super::lines::{short_status_line, status_line};
use super::{Facts, Reply, StepFacts, Wish, joined, operations};
use crate::browser::answer::{Answer, Batch, Body};
use crate::browser::locate::Target;
use crate::browser::outcome::{Operation, Report, Verdict};
use crate::browser::tab::PageInfo;
use crate::content::matching::Wanted;
use crate::content::text::{ANSWER_CHARS, PAGE_CHARS, clip, count};
use crate::engine::Role;

/// What the steps' own answers may take, which leaves room for a page answer after them.
const STEPS_CHARS: usize = ANSWER_CHARS - PAGE_CHARS - 2000;
const LEAST_STEP_CHARS: usize = 80;
const DONE: &str = "done";

fn report_of(answer: &Answer) -> Option<&Report> {
    if let Body::Action(report) = &answer.body { Some(report) } else { None }
}

fn page_of(answer: &Answer) -> Option<PageInfo> {
    match &answer.body {
        Body::Action(report) => Some(report.effect.page.clone()),
        Body::Tree(view) => Some(view.page.clone()),
        _ => None,
    }
}

/// The line of an operation that would only repeat its step. Where jmcp had a choice of target, the agent must see it.
fn foreseen_operation(report: &Report, asked: Option<&Target>) -> Option<String> {
    let is_as_named = match (asked.map(Target::base), &report.target) {
        (Some(Target::Ref(_)), _) | (None, None) => true,
        (None, Some(_)) => matches!(report.operation, Operation::Pressed { .. }),
        // A click on plain text may have been meant for a control. Text goes only into a field.
        (Some(Target::Name(name)), Some(found)) => {
            (found.role != Role::Plain || matches!(report.operation, Operation::Typed { .. }))
                && Wanted::new(name).start().is_none()
                && !found.shows_row
        }
        _ => false,
    };
    let is_plain = matches!(
        report.operation,
        Operation::Clicked { .. }
            | Operation::AlreadyInState(..)
            | Operation::Hovered { .. }
            | Operation::Pressed { .. }
            | Operation::Typed { .. }
            | Operation::ValueSet
            | Operation::Navigated(_)
    );
    (is_as_named && is_plain && report.verdict == Verdict::Done)
        .then(|| operations::operation(&report.operation, report.target.as_ref()))
}

/// Leaves of a status line only what differs from the page that was last named, which `page` then is.
fn without_known_status(text: &str, page: Option<PageInfo>, known: &mut PageInfo) -> String {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let Some(page) = page.filter(|_| first.starts_with("tab_id=")) else { return text.into() };
    let status = match (page.title == known.title && page.status == known.status, page.url == known.url) {
        (true, true) => String::new(),
        (true, false) if page.status < Some(400) => short_status_line(&page),
        _ => status_line(&page),
    };
    *known = page;
    joined([status, rest.into()], "\n")
}

/// The steps' lines. Steps that say the same share one.
#[derive(Default)]
struct StepLines {
    lines: Vec<String>,
    /// The first of the steps that have said the same as the last one, and what that was.
    run: Option<(usize, String)>,
}

impl StepLines {
    /// `gist` is `None` for a step that keeps its own line.
    fn add(&mut self, number: usize, text: &str, gist: Option<String>) {
        match self.run.as_ref().filter(|(_, last)| Some(last) == gist.as_ref()) {
            Some((first, _)) => {
                self.lines.pop();
                self.lines.push(format!("{first}-{number}. {text}"));
            }
            None => {
                self.lines.push(format!("{number}. {text}"));
                self.run = gist.map(|gist| (number, gist));
            }
        }
    }
}

/// A step that reads as the one before it is the same step, though the page may have redrawn its target.
fn without_refs(text: &str) -> String {
    text.split(' ').filter(|word| !word.starts_with("[e")).collect()
}

pub(super) fn reply(Batch { opening, tools, targets, outcomes, has_acted, effect }: Batch) -> Reply {
    let last_page = effect.as_ref().and_then(page_of);
    let effect = effect.map(|effect| super::reply(Ok(effect), Wish::default()));
    let (effect_text, facts) = effect.map(|effect| (effect.text, effect.facts)).unzip();
    let mut facts =
        Facts { steps_not_run: (outcomes.len() + 1..=tools.len()).collect(), ..facts.unwrap_or_default() };
    let (mut told, mut known) = (StepLines::default(), opening);
    let (mut image, mut room) = (None, STEPS_CHARS);
    for ((number, outcome), (tool, asked)) in (1..).zip(outcomes).zip(tools.iter().zip(&targets)) {
        let answer = outcome.as_ref().ok();
        let keeps_own_line = answer.is_some_and(|answer| {
            matches!(
                answer.body,
                Body::Tree(_)
                    | Body::Markdown(_)
                    | Body::Crawl(..)
                    | Body::Screenshot { .. }
                    | Body::Console(_)
            )
        });
        let (report, page) = (answer.and_then(report_of), answer.and_then(page_of));
        let row = report.and_then(|report| report.target.as_ref()?.row.clone());
        let foreseen = report.and_then(|report| foreseen_operation(report, asked.as_ref()));
        let (mut step, later) =
            (super::reply(outcome, Wish { verdict: true, data: false }), tools.len() - number);
        step.text = without_known_status(&step.text, page, &mut known);
        if step.is_error() {
            let rest = if later == 0 {
                String::new()
            } else {
                format!(", so {} did not run", count(later, "later step"))
            };
            told.lines.push(format!("Step {number} ({tool}) failed{rest}: {}", step.text));
            facts.verdict = Some(step.facts.verdict.filter(|_| !has_acted).unwrap_or(Verdict::Failed));
            let Facts { kind, target, candidates, .. } = step.facts.clone();
            facts = Facts { kind, target, candidates, ..facts };
        } else {
            step.text =
                clip(&step.text, room.saturating_sub(LEAST_STEP_CHARS * later).max(LEAST_STEP_CHARS)).into();
            let news = step.text.split('\n').filter(|line| Some(*line) != foreseen.as_deref());
            let news = news.collect::<Vec<_>>().join("\n");
            room = room.saturating_sub(news.chars().count());
            if news.is_empty() {
                told.add(number, DONE, Some(DONE.into()));
            } else {
                told.add(
                    number,
                    &news,
                    (!keeps_own_line).then(|| without_refs(&news) + &row.unwrap_or_default()),
                );
            }
            image = step.image.or(image);
        }
        facts.steps.push(StepFacts {
            tool: (*tool).into(),
            text: step.text,
            facts: Facts { page: None, ..step.facts },
        });
    }
    let effect_text = effect_text.map(|text| without_known_status(&text, last_page, &mut known));
    let text = joined(told.lines.into_iter().chain(effect_text), "\n");
    Reply { image: image.filter(|_| facts.kind.is_none()), facts, ..Reply::text(text) }
}
