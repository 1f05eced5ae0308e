//! The tool that saves a session's steps, replays them and exports them.

mod imported;
mod plan;
mod recording;
mod replay;
mod row_file;
mod rows;
mod run;
mod run_tabs;
mod sign_in;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

pub(super) use self::recording::{Recording, record_closing, record_late_dialog};
pub(super) use self::replay::verify;
use self::rows::RowsArguments;
use self::run::Run as FlowRunner;
use super::arguments::Call;
use super::schema::params;
use super::{Run, Tool};
use crate::browser::Session;
use crate::browser::answer::{Body, FlowAnswer};
use crate::browser::failure::Result;
use crate::content::text::quote_clipped;
use crate::error::Error;
use crate::flow::{self, Flow, Identity, Journal, Values, export, sensitive};
use crate::off_thread::off_thread;
use crate::policy::files::Files;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Start,
    Save,
    Run,
    Export,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Action,
    path: Option<String>,
    /// Each NAME=value. save makes that value a variable, run sets it
    #[serde(default)]
    vars: Vec<String>,
    /// A CSV file: one run a row
    rows: Option<String>,
    /// Of rows, such as gbk
    encoding: Option<String>,
    /// The Playwright test, or the rows' results
    to: Option<String>,
    #[serde(default)]
    overwrite: bool,
    /// Skip the rows that are done
    #[serde(default)]
    resume: bool,
    /// The step to begin at
    #[schemars(range(min = 1))]
    from: Option<u32>,
}

pub const FLOW: Tool = Tool::new(
    "flow",
    "Save the session's steps that worked (since start) to a file, run one without a model, or export it as a test.",
    "flow run order.json --vars PLANT=Fern",
    Run::Session(|_, session, call| flow(session, call).boxed()),
)
.takes(params!(Arguments), &["action", "path"]);

fn read(files: &Files, path: &str) -> Result<Flow, Error> {
    let path = files.readable(path)?;
    Flow::parse(&Files::read(&path)?)
        .map_err(|why| Error::Input(format!("Nothing was run. {}: {why}.", path.display())))
}

async fn save(
    session: &Arc<Session>,
    call: &Call,
    path: &str,
    vars: BTreeMap<String, String>,
    overwrite: bool,
) -> Result<FlowAnswer, Error> {
    let _turn = session.flow_turn.lock().await;
    recording::catch_up(session, call.options.timeout).await;
    let (journal, options) = (session.journal.lock().clone(), call.options.clone());
    let typed = session.typed.lock().masker.clone();
    let is_flow =
        |bytes: &[u8]| Flow::parse(bytes).is_ok() || bytes.windows(7).any(|word| word == b"\"steps\"");
    let file = options.files.output_of_kind(path, &["json"], overwrite, is_flow)?;
    let (path, scripts) = (file.path().to_owned(), journal.scripts);
    let composing = off_thread(move || {
        let composed = flow::compose(&journal, &vars, &options.secrets.now(), &typed)?;
        file.write(composed.flow.to_text().as_bytes())?;
        Ok::<_, Error>(composed)
    });
    let mut composed = composing.await?;
    let is_by_hand = session.journal.lock().flow.replace(Identity::of(&composed.flow, &path)).is_none();
    let values = Values { vars: std::mem::take(&mut composed.values), secrets: &call.options.secrets.now() };
    if is_by_hand && scripts == 0 {
        sign_in::note_recorded(session, &composed.flow, &values).await;
    }
    Ok(FlowAnswer::Saved { path, composed, scripts })
}

fn export(files: &Files, path: &str, to: Option<String>, overwrite: bool) -> Result<FlowAnswer, Error> {
    let title = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let mut flow = read(files, path)?;
    sensitive::hide_in(&mut flow);
    if let Some((number, step)) = (1..).zip(&flow.steps).find(|(_, step)| super::find(&step.tool).is_none()) {
        let tool = quote_clipped(&step.tool, 60);
        return Err(Error::Input(format!("Nothing was exported. In step {number}, {tool} is not a tool.")));
    }
    let exported = export::playwright(&flow, &title);
    let to = to.unwrap_or_else(|| format!("{title}.spec.ts"));
    let file = files.output(&to, &["ts", "js", "mjs"], overwrite)?;
    file.write(exported.source.as_bytes())?;
    Ok(FlowAnswer::Exported { path: file.path().into(), exported })
}

async fn flow(session: &Arc<Session>, call: Call) -> Result<Body> {
    let Arguments { action, path, vars, rows, encoding, to, overwrite, resume, from } = call.parse()?;
    let (name, takes): (_, &[_]) = match action {
        Action::Start => ("start", &[]),
        Action::Save => ("save", &["path", "vars"]),
        Action::Run if rows.is_some() => {
            ("run with rows", &["path", "vars", "rows", "encoding", "to", "resume"])
        }
        Action::Run => ("run without rows", &["path", "vars", "from"]),
        Action::Export => ("export", &["path", "to"]),
    };
    let given = [
        ("path", path.is_some()),
        ("vars", !vars.is_empty()),
        ("rows", rows.is_some()),
        ("encoding", encoding.is_some()),
        ("to", to.is_some()),
        ("resume", resume),
        ("from", from.is_some()),
    ];
    // An agent may well name the file when it starts.
    let is_extra =
        |(argument, is_given): &&(&str, bool)| *is_given && !takes.contains(argument) && *argument != "path";
    if let Some((extra, _)) = given.iter().find(is_extra) {
        return Err(Error::Input(format!("flow {name} takes no {extra}.")).into());
    }
    let path = path.ok_or_else(|| Error::Input("Give a path, such as order.json.".into()));
    let (vars, files) = (flow::parse_assignments(&vars)?, &call.options.files);
    let answer = match action {
        Action::Start => {
            *session.journal.lock() = Journal::default();
            FlowAnswer::Started
        }
        Action::Save => save(session, &call, &path?, vars, overwrite).await?,
        Action::Export => export(files, &path?, to, overwrite)?,
        Action::Run => {
            let path = path?;
            let mut flow = read(files, &path)?;
            let identity = Identity::of(&flow, Path::new(&path));
            for step in flow.steps.iter_mut().filter(|step| overwrite && step.args.contains_key("path")) {
                step.args.insert("overwrite".into(), true.into());
            }
            let runner = FlowRunner::new(session, &call, &flow, identity);
            match rows {
                Some(path) => rows::run(&runner, vars, RowsArguments { path, to, resume, encoding }).await?,
                None => {
                    FlowAnswer::Ran(runner.run_once(vars, from.map_or(0, |from| from as usize - 1)).await?)
                }
            }
        }
    };
    Ok(Body::Flow(Box::new(answer)))
}
