//! What a tool gives back, as data. `render` turns it into text and JSON.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::act::extract::Extracted;
use super::failure::{ClosedTab, OpenDialog, Result};
use super::locate::Target;
use super::outcome::Report;
use super::read::{Audit, Markdown, Screenshot, TreeView};
use super::tab::console::Messages;
use super::tab::{PageInfo, Progress};
use crate::content::phrase::Phrase;
use crate::content::search::Hit;
use crate::content::tree::Listed;
use crate::content::tree::description::Description;
use crate::flow::Composed;
use crate::flow::export::Exported;

#[derive(Debug)]
pub struct Answer {
    pub body: Body,
    /// The lines of the body's tree or changes that were chosen to be shown, with their refs.
    pub lines: Vec<Listed>,
    /// The dialog whose answer let the call get this far.
    pub answered: Option<AnsweredDialog>,
}

#[derive(Debug)]
pub enum Body {
    Action(Box<Report>),
    Batch(Box<Batch>),
    Waiting(Box<Waiting>),
    /// The tab closed itself in answer to the input.
    ClosedByAction(ClosedTab),
    /// On an engine whose dialogs do not wait, the next one will get this answer.
    DialogPlanned {
        accept: bool,
    },
    /// A batch's `dialog` step was carried out.
    DialogAnswered,
    Tree(Box<TreeView>),
    Markdown(Markdown),
    Rows(Box<Extracted>),
    Flow(Box<FlowAnswer>),
    Handoff(Handoff),
    Audit(Box<Audit>),
    Screenshot {
        shot: Box<Screenshot>,
        saved_to: Option<PathBuf>,
    },
    SearchResults(Vec<Hit>),
    Console(Messages),
    /// The answer of a tool whose format is JSON.
    Json(Value),
    /// The same for jmcp's account of itself, in which nothing comes from a page.
    OwnJson(Value),
    StateLoaded(LoadedState),
    StateCleared {
        cookies: usize,
        origins: usize,
    },
    TabClosed(ClosedTab),
    SessionClosed {
        name: String,
        tabs: Vec<String>,
    },
}

impl From<Body> for Answer {
    fn from(body: Body) -> Self {
        Self { body, lines: Vec::new(), answered: None }
    }
}

#[derive(Debug)]
pub struct AnsweredDialog {
    pub kind: String,
    pub accepted: bool,
}

#[derive(Debug)]
pub struct Batch {
    /// The page before the first step.
    pub opening: PageInfo,
    /// The tool of every step, run or not.
    pub tools: Vec<&'static str>,
    /// The target that each step gave.
    pub targets: Vec<Option<Target>>,
    /// Of the steps that ran. Only the last can be an error.
    pub outcomes: Vec<Result<Answer>>,
    /// Of all steps together. `None` if the page could not be read after a step had failed.
    pub effect: Option<Answer>,
}

/// A person has the tab.
#[derive(Debug)]
pub struct Handoff {
    pub tab_id: String,
    pub message: String,
    /// `None` if they took it unasked.
    pub link: Option<String>,
    pub has_window: bool,
    /// How long `wait` has waited for them. `None` if they have just been asked.
    pub waited: Option<Duration>,
}

#[derive(Debug)]
pub enum FlowAnswer {
    Started,
    Saved {
        path: PathBuf,
        composed: Composed,
        /// How many scripts were run among its steps.
        scripts: usize,
    },
    Exported {
        path: PathBuf,
        exported: Exported,
    },
    Ran(FlowRun),
    /// `last` is the run of the row at `line`. No later row has run if that has stopped.
    RanRows {
        total: usize,
        done: usize,
        done_before: usize,
        line: usize,
        last: FlowRun,
        results: PathBuf,
        unused_columns: Vec<String>,
    },
}

#[derive(Debug, Default)]
pub struct FlowRun {
    pub steps: usize,
    pub took: Duration,
    /// Where it ended.
    pub page: Option<PageInfo>,
    /// What it downloaded or wrote.
    pub files: Vec<PathBuf>,
    /// The numbers of the steps of a sign-in that was not needed.
    pub skipped: Option<RangeInclusive<usize>>,
    pub stop: Option<FlowStop>,
}

#[derive(Debug)]
pub struct FlowStop {
    /// From 1.
    pub number: usize,
    pub tool: &'static str,
    pub target: Option<Description<Phrase>>,
    /// A failure, an error or a dialog that was not expected.
    pub outcome: Result<Answer>,
}

/// A dialog holds the tab.
#[derive(Debug)]
pub struct Waiting {
    pub page: PageInfo,
    pub dialog: OpenDialog,
    /// The dialog is in another tab of the same process. The call does not go on once it is answered.
    pub is_elsewhere: bool,
    pub progress: Option<Progress>,
}

#[derive(Debug)]
pub struct LoadedState {
    pub cookies: usize,
    pub origins: usize,
    /// The names of the cookies that were left out.
    pub expired: Vec<String>,
    pub refused: Vec<String>,
    /// The names of those that lost their `partitionKey`.
    pub partitioned: Vec<String>,
    /// The file has IndexedDB data, which is not loaded.
    pub has_databases: bool,
}

impl Answer {
    /// Whether it tells of a failure, although the call ran to its end.
    pub fn is_error(&self) -> bool {
        match &self.body {
            Body::Action(report) => report.verdict.is_error(),
            Body::Batch(batch) => {
                batch.outcomes.last().is_some_and(|last| last.as_ref().map_or(true, Self::is_error))
            }
            Body::StateLoaded(loaded) => {
                let left_out =
                    !loaded.expired.is_empty() || !loaded.refused.is_empty() || loaded.has_databases;
                left_out && loaded.cookies + loaded.origins == 0
            }
            Body::Flow(flow) => {
                matches!(&**flow, FlowAnswer::Ran(run) | FlowAnswer::RanRows { last: run, .. } if run.stop.is_some())
            }
            _ => false,
        }
    }
}
