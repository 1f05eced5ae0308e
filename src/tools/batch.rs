//! Several tools in one call, with one effect.

use futures::FutureExt;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{Argument, Call, arguments};
use super::{Kind, Run, Tool, actions};
use crate::browser::{Actor, Answer};
use crate::content::text::{ANSWER_CHARS, PAGE_CHARS, clip, count, quote_clipped};
use crate::error::{Error, Result};

const MAX_STEPS: usize = 100;
/// What the steps' own answers may take, which leaves room for a page answer after them.
const STEPS_CHARS: usize = ANSWER_CHARS - PAGE_CHARS - 2000;

#[derive(Deserialize)]
struct Steps(Vec<Value>);

impl Argument for Steps {
    const KIND: Kind = Kind::Steps;
}

arguments!(Batch {
    /// Such as [{"tool":"type","args":{"name":"User","text":"kim"}},{"tool":"click","args":{"name":"Log in"}}]
    steps: Steps,
});

pub const BATCH: Tool = Tool::new(
    "batch",
    "Run page tools in order on one tab, across pages too, and get one effect. Stops at the first failure.",
    r#"batch '[{"tool":"goto","args":{"url":"example.com"}},{"tool":"click","args":{"name":"Learn more"}}]'"#,
    Run::Page(|actor, call| run(actor, call).boxed()),
)
.takes(Batch::PARAMS, &["steps"]);

struct Step {
    tool: &'static Tool,
    call: Call,
}

impl Step {
    fn is_dialog(&self) -> bool {
        self.tool.name == actions::DIALOG.name
    }
}

fn parse_step(step: &Value, batch: &Call) -> Result<Step> {
    let shape = || Error::Input(r#"a step looks like {"tool":"click","args":{"ref":"e3"}}."#.into());
    let fields = step
        .as_object()
        .filter(|fields| fields.keys().all(|key| key == "tool" || key == "args"))
        .ok_or_else(shape)?;
    let name = fields.get("tool").and_then(Value::as_str).ok_or_else(shape)?;
    let arguments: Map<_, _> = match fields.get("args") {
        None | Some(Value::Null) => Map::new(),
        Some(Value::Object(arguments)) => arguments.clone(),
        Some(Value::String(text)) => serde_json::from_str(text).map_err(|_| shape())?,
        Some(_) => return Err(shape()),
    };
    let fits = |tool: &&Tool| {
        (matches!(tool.run, Run::Page(_)) && tool.name != BATCH.name) || tool.name == actions::DIALOG.name
    };
    let tool = super::find(name).filter(fits).ok_or_else(|| {
        let names: Vec<_> = super::ALL.iter().filter(fits).map(|tool| tool.name).collect();
        Error::Input(format!(
            "{} cannot be a step. These can: {}.",
            quote_clipped(name, 40),
            names.join(", ")
        ))
    })?;
    let call = Call::new(tool, arguments, &batch.options)?;
    if [(&call.session, &batch.session), (&call.tab_id, &batch.tab_id)]
        .iter()
        .any(|(own, all)| own.is_some() && own != all)
    {
        return Err(Error::Input(
            "all steps run in one tab, so give session and tab_id to the batch itself.".into(),
        ));
    }
    Ok(Step { tool, call })
}

/// Every step is checked before the first one runs.
fn parse(call: &Call) -> Result<Vec<Step>> {
    let Batch { steps: Steps(steps) } = call.parse()?;
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(Error::Input(format!("steps must hold 1 to {MAX_STEPS} steps, not {}.", steps.len())));
    }
    if steps.first().is_some_and(|step| step["tool"] == actions::DIALOG.name) {
        return Err(Error::Input(
            "A dialog step answers the step before it. For one that is open, call dialog.".into(),
        ));
    }
    let named = |(number, step)| {
        parse_step(step, call)
            .map_err(|error| Error::Input(format!("Nothing was run. In step {number}, {error}")))
    };
    (1..).zip(&steps).map(named).collect()
}

/// Whether this is a batch that starts by opening a URL, and so needs no tab to be there.
pub fn opens_url(tool: &Tool, call: &Call) -> Result<bool> {
    let opens = |steps: Vec<Step>| {
        steps.iter().find(|step| !step.tool.needs_no_page).is_none_or(|step| step.call.url.is_some())
    };
    Ok(tool.name == BATCH.name && opens(parse(call)?))
}

async fn run_step(actor: &mut Actor, step: &Step, next: Option<&Step>) -> Result<Answer> {
    // The step that opens a dialog cannot end before it is answered.
    let used = step.is_dialog() && actor.planned_answer_was_used().await;
    if let Some(next) = next.filter(|next| next.is_dialog()) {
        let (accept, text) = actions::dialog_answer(&next.call)?;
        actor.plan_answer(accept, text).await?;
    }
    match step.tool.run {
        Run::Page(run) => run(actor, step.call.clone()).await,
        _ if used => Ok(String::from("answered the dialog").into()),
        _ => Err(Error::Refused("The step before opened no dialog.".into())),
    }
}

async fn run(actor: &mut Actor, call: Call) -> Result<Answer> {
    let steps = parse(&call)?;
    let begun = actor.begin_steps().await?;
    let (mut lines, mut image, mut failure) = (Vec::new(), None, None);
    let mut room = STEPS_CHARS;
    for (number, step) in (1..).zip(&steps) {
        if number == steps.len() {
            actor.take_time(&begun);
        }
        let running = tokio::time::timeout_at(actor.last_moment(), run_step(actor, step, steps.get(number)));
        match running
            .await
            .unwrap_or_else(|_| Err(Error::Timeout("The call's time ran out during it.".into())))
        {
            Ok(answer) => {
                let text = clip(&answer.text, room.saturating_sub(80 * (steps.len() - number)).max(80));
                room = room.saturating_sub(text.chars().count());
                lines.push(format!("{number}. {text}"));
                image = answer.image.or(image);
            }
            Err(error) => {
                let rest = steps.len() - number;
                let rest = if rest == 0 {
                    String::new()
                } else {
                    format!(", so {} did not run", count(rest, "later step"))
                };
                failure = Some(format!("Step {number} ({}) failed{rest}: {error}", step.tool.name));
                break;
            }
        }
    }
    let failed = failure.is_some();
    lines.extend(failure);
    let effect = actor.end_steps(begun, String::new()).await;
    lines.extend(if failed { effect.ok() } else { Some(effect?) }.map(|effect| effect.text));
    if failed {
        Err(Error::Refused(lines.join("\n")))
    } else {
        Ok(Answer { image, ..lines.join("\n").into() })
    }
}
