//! Several tools in one call, with one effect.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::Call;
use super::schema::params;
use super::step::{Step, StepContext, Turn};
use super::{Run, Tool, actions};
use crate::browser::answer::{Answer, Batch, Body};
use crate::browser::failure::Result;
use crate::browser::outcome::{Action, Content, Effect, Narrowing, Operation, Pace, Scope, Verdict};
use crate::browser::page::TreeCache;
use crate::browser::tab::{DialogAnswer, Progress};
use crate::content::text::quote_clipped;
use crate::content::tree::Listed;
use crate::engine::Abilities;
use crate::error::Error;

const MAX_STEPS: usize = 100;
/// So few changes are likely a message that the steps brought up, which a closing read may not show.
const CHANGES_AFTER_READ: usize = 6;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Such as [{"tool":"type","args":{"name":"User","text":"kim"}},{"tool":"click","args":{"name":"Log in"}}]
    #[schemars(with = "Vec<StepArguments>")]
    steps: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
struct StepArguments {
    tool: String,
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    args: Value,
}

pub const BATCH: Tool = Tool::new(
    "batch",
    "Run page tools in order on one tab, across pages too, and get one effect. Stops at the first failure.",
    r#"batch 'goto example.com' 'click "Learn more"'"#,
    Run::Batch,
)
.takes(params!(Arguments), &["steps"]);

fn admit_step(step: &Value, batch: &Call) -> Result<Step, Error> {
    let shape = || Error::Input(r#"a step looks like {"tool":"click","args":{"ref":"e3"}}."#.into());
    let StepArguments { tool: name, args } =
        step.as_object().and_then(|fields| StepArguments::deserialize(fields).ok()).ok_or_else(shape)?;
    let arguments = match args {
        Value::Null => Map::new(),
        Value::Object(arguments) => arguments,
        Value::String(text) => serde_json::from_str(&text).map_err(|_| shape())?,
        _ => return Err(shape()),
    };
    if !super::find(&name).is_some_and(Tool::can_be_step) {
        let names: Vec<_> =
            super::offered(&batch.options).filter(|tool| tool.can_be_step()).map(|tool| tool.name).collect();
        return Err(Error::Input(format!(
            "{} cannot be a step. These can: {}.",
            quote_clipped(&name, 40),
            names.join(", ")
        )));
    }
    let step = Step::admit(&name, arguments, &batch.options)?;
    let places = [(&step.call.session, &batch.session), (&step.call.tab_id, &batch.tab_id)];
    if places.iter().any(|(own, all)| own.is_some() && own != all) {
        return Err(Error::Input(
            "all steps run in one tab, so give session and tab_id to the batch itself.".into(),
        ));
    }
    Ok(step)
}

/// Every step is admitted before the first one runs.
pub(super) fn admit_steps(call: &Call) -> Result<Vec<Step>, Error> {
    let Arguments { steps } = call.parse()?;
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(Error::Input(format!("steps must hold 1 to {MAX_STEPS} steps, not {}.", steps.len())));
    }
    if steps[0]["tool"] == actions::DIALOG.name {
        return Err(Error::Input(
            "A dialog step answers the step before it. For one that is open, call dialog.".into(),
        ));
    }
    let admit = |(number, step)| {
        admit_step(step, call).map_err(|error| {
            let kind = if matches!(error, Error::Blocked(_)) { Error::Blocked } else { Error::Input };
            kind(format!("Nothing was run. In step {number}, {error}"))
        })
    };
    (1..).zip(&steps).map(admit).collect()
}

/// Gives the answer to the dialog that the next step is expected to open, or takes it back.
async fn plan_answer(tree: &TreeCache, answer: Option<DialogAnswer>) -> Result<(), Error> {
    let had_one = tree.tab().plan_answer(answer.clone()).is_some();
    if tree.helper().can(Abilities::DIALOGS) || (answer.is_none() && !had_one) {
        return Ok(());
    }
    let page = tree.helper().page();
    match answer {
        Some(DialogAnswer { accept, text }) => page.answer_dialog(accept, text.as_deref()).await,
        None => page.answer_dialog(false, None).await.map(|()| page.forget_answer()),
    }
}

async fn run_step(mut turn: Turn<'_>, step: Step, next_answer: Option<DialogAnswer>) -> Result<Answer> {
    // A dialog step first sees its own answer used, and only then plans that of the next.
    let (before, after) = if step.is_dialog() { (None, next_answer) } else { (next_answer, None) };
    if before.is_some() {
        plan_answer(turn.parts.tree(), before).await?;
    }
    let answer = step.run(turn.again()).await?;
    if after.is_some() {
        plan_answer(turn.parts.tree(), after).await?;
    }
    Ok(answer)
}

/// A batch that ends in a read has shown what it was meant to. Its effect keeps its notes, and a few changes.
fn shorten_after_read(effect: &mut Effect, last: &Answer) {
    let outline = match &last.body {
        Body::Tree(view) => Some(&view.outline),
        Body::Markdown(_) | Body::Crawl(..) | Body::Rows(_) | Body::Structured(_) => None,
        _ => return,
    };
    let key_of = |listed: &Listed| {
        if let Listed::Line(line) = listed { Some(outline?.lines[line.index].key) } else { None }
    };
    let printed: HashSet<_> = last.lines.iter().filter_map(key_of).collect();
    match &mut effect.content {
        Content::Leaving => {}
        Content::Changes(changes) if changes.diff.is_empty() && !changes.url_changed => {}
        Content::Changes(changes) if !changes.url_changed => {
            changes.diff.changes.retain(|&(at, _)| !printed.contains(&changes.new.lines[at].key));
            if changes.diff.is_empty() || changes.diff.changes.len() > CHANGES_AFTER_READ {
                effect.content = Content::Omitted;
            }
        }
        _ => effect.content = Content::Omitted,
    }
}

pub(super) async fn run(mut turn: Turn<'_>, steps: Vec<Step>, narrowing: Narrowing) -> Result<Body> {
    let tools: Vec<_> = steps.iter().map(|step| step.tool.name).collect();
    let targets = steps.iter().map(|step| step.call.target.clone()).collect();
    let control = turn.control;
    let note_progress = |step| control.set_progress(Progress { tools: tools.clone(), step });
    note_progress(0);
    let mut before = turn.context().baseline_for_steps().await?;
    let opening = turn.parts.tree().page_info();
    let (mut steps, mut outcomes, mut has_failed) = (steps.into_iter().peekable(), Vec::new(), false);
    let (mut ends_narrowed, mut has_acted) = (false, false);
    let tab = turn.parts.tree().tab().clone();
    let changes = || tab.read(|facts| (facts.inputs, facts.navigation.commits));
    while !has_failed && let Some(step) = steps.next() {
        note_progress(outcomes.len() + 1);
        let next = steps.peek();
        let next_answer = next
            .filter(|next| next.is_dialog())
            .map(|next| actions::dialog_answer(&next.call))
            .transpose()?;
        let is_narrowed = step.call.narrowing.is_asked();
        // A read sees the page as the step before it left it, so that step waits as the last one does.
        let is_last = next.is_none_or(|next| next.tool.reads_reaction()) || is_narrowed;
        let (only_waits, changes_before) = (step.tool.name == actions::WAIT.name, changes());
        let outcome = run_step(turn.at(StepContext::InBatch { is_last }), step, next_answer).await;
        has_failed = outcome.as_ref().map_or(true, Answer::is_error);
        let only_read = |answer: &Answer| answer.body.is_reading() && changes() == changes_before;
        has_acted |= !has_failed && !only_waits && !outcome.as_ref().is_ok_and(only_read);
        if is_narrowed && outcome.is_ok() {
            before = before.with_page_of(turn.parts.tree());
        }
        ends_narrowed = is_narrowed && outcome.is_ok();
        outcomes.push(outcome);
    }
    // A step that did not linger may have had its reaction since, so the batch's own effect decides then.
    let is_unchanged = |outcome: &Result<Answer>| matches!(outcome, Ok(Answer { body: Body::Action(report), .. }) if report.verdict == Verdict::Unchanged);
    let action = Action { scope: Scope::Steps, ..Action::new(before, Operation::Nothing, Pace::Patient) };
    let action = if outcomes.iter().all(is_unchanged) { action } else { action.reached() };
    // The query was meant for a page that the steps have not reached.
    let narrowing =
        Narrowing { query: narrowing.query.filter(|_| !has_failed), falls_back: true, ..narrowing };
    let has_query = narrowing.query.is_some();
    let ending = async {
        // An answer that found no dialog must not accept a later one.
        plan_answer(turn.parts.tree(), None).await?;
        turn.report(action, narrowing).await
    };
    let effect = match ending.await {
        Ok(mut body) => {
            if let (Body::Action(report), Some(Ok(last)), false) = (&mut body, outcomes.last(), has_query) {
                if ends_narrowed && !matches!(report.effect.content, Content::Leaving) {
                    report.effect.content = Content::Omitted;
                } else {
                    shorten_after_read(&mut report.effect, last);
                }
            }
            Some(turn.select(body))
        }
        Err(_) if has_failed => None,
        Err(failure) => return Err(failure),
    };
    Ok(Body::Batch(Box::new(Batch { opening, tools, targets, outcomes, has_acted, effect })))
}
