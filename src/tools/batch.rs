//! Several tools in one call, with one effect.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::Call;
use super::schema::params;
use super::step::{Place, Step, Turn};
use super::{Run, Tool, actions};
use crate::browser::answer::{Answer, Batch, Body};
use crate::browser::failure::Result;
use crate::browser::outcome::{Action, Deed, Pace, Scope, Verdict};
use crate::browser::page::TreeCache;
use crate::browser::tab::{DialogAnswer, Progress};
use crate::content::text::quote_clipped;
use crate::engine::Abilities;
use crate::error::Error;
use crate::render;

const MAX_STEPS: usize = 100;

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
    r#"batch '[{"tool":"goto","args":{"url":"example.com"}},{"tool":"click","args":{"name":"Learn more"}}]'"#,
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
    let DialogAnswer { accept, text } = answer.unwrap_or(DialogAnswer { accept: false, text: None });
    tree.helper().page().answer_dialog(accept, text.as_deref()).await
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

pub(super) async fn run(mut turn: Turn<'_>, steps: Vec<Step>) -> Result<Body> {
    let tools: Vec<_> = steps.iter().map(|step| step.tool.name).collect();
    let control = turn.control;
    let note_progress = |step| control.set_progress(Progress { tools: tools.clone(), step });
    note_progress(0);
    let before = turn.context().baseline_for_steps().await?;
    let (mut steps, mut outcomes, mut has_failed) = (steps.into_iter().peekable(), Vec::new(), false);
    while !has_failed && let Some(step) = steps.next() {
        note_progress(outcomes.len() + 1);
        let next = steps.peek();
        let next_answer = next
            .filter(|next| next.is_dialog())
            .map(|next| actions::dialog_answer(&next.call))
            .transpose()?;
        let outcome = run_step(turn.at(Place::InBatch { is_last: next.is_none() }), step, next_answer).await;
        has_failed = outcome.as_ref().map_or(true, Answer::is_error);
        outcomes.push(outcome);
    }
    // A step that did not linger may have had its reaction since, so the batch's own effect decides then.
    let is_unchanged = |outcome: &Result<Answer>| matches!(outcome, Ok(Answer { body: Body::Action(report), .. }) if report.verdict == Verdict::Unchanged);
    let action = Action { scope: Scope::Steps, ..Action::new(before, Deed::Nothing, Pace::Patient) };
    let action = if outcomes.iter().all(is_unchanged) { action } else { action.reached() };
    let ending = async {
        // An answer that found no dialog must not accept a later one.
        plan_answer(turn.parts.tree(), None).await?;
        turn.report(action).await
    };
    let effect = match ending.await {
        Ok(body) => Some(render::select(body, turn.parts.for_reading().1)),
        Err(_) if has_failed => None,
        Err(failure) => return Err(failure),
    };
    Ok(Body::Batch(Box::new(Batch { tools, outcomes, effect })))
}
