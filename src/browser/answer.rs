//! What a tool gives back, as data. `render` turns it into text and JSON.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::act::extract::Extracted;
use super::failure::{ClosedTab, Failure, OpenDialog, Result};
use super::locate::Target;
use super::outcome::{Note, Report};
use super::read::{Audit, Exchange, Link, MarkdownPart, RequestList, Screenshot, Stats, TreeView};
use super::tab::console::Messages;
use super::tab::{PageInfo, Progress, Unsent};
use crate::content::phrase::Phrase;
use crate::content::search::Hit;
use crate::content::state::{Omission, Part, Reason};
use crate::content::tree::Listed;
use crate::content::tree::description::Description;
use crate::engine::{Cookie, Emulation};
use crate::flow::Composed;
use crate::flow::export::Exported;
use crate::flow::results::RowState;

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
    Markdown(MarkdownPart),
    /// The part of its text that was asked for, and all of it as data.
    Crawl(MarkdownPart, Box<Crawl>),
    Rows(Box<Extracted>),
    Flow(Box<FlowAnswer>),
    Handoff(HeldByPerson),
    Audit(Box<Audit>),
    Screenshot {
        shot: Box<Screenshot>,
        saved_to: Option<PathBuf>,
    },
    SearchResults(Vec<Hit>),
    Console(Messages),
    Structured(Structured),
    /// Of work in a hidden tab, whose result goes to the call that it is a part of.
    Nothing,
    StateLoaded(LoadedState),
    StateCleared(ClearedState),
    TabClosed(ClosedTab),
    SessionClosed {
        name: String,
        tabs: Vec<String>,
        unsent: Vec<Unsent>,
    },
}

impl From<Body> for Answer {
    fn from(body: Body) -> Self {
        Self { body, lines: Vec::new(), answered: None }
    }
}

/// The answers that are printed as JSON.
#[derive(Debug)]
pub enum Structured {
    Links(Vec<Link>, Paging),
    Requests(RequestList, Paging),
    Cookies(Vec<Cookie>, Paging),
    Request(Box<Exchange>),
    /// The value of a script, as JSON text.
    Script(String),
    Saved(PathBuf, Saved),
    /// `misses_workers`: the engine does not hold service workers to what was just set.
    Routes {
        rules: Vec<RouteRule>,
        misses_workers: bool,
    },
    Emulated {
        set: Box<Emulation>,
        headers: crate::policy::headers::ExtraHeaders,
        misses_workers: bool,
        lacks_touch: bool,
    },
    Tabs(Vec<TabEntry>),
    Stats(Stats),
    Health(Health),
    Capabilities(Capabilities),
    Verified(Box<Evidence>),
}

impl From<Structured> for Body {
    fn from(answer: Structured) -> Self {
        Self::Structured(answer)
    }
}

/// The part of a list that is to be printed.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    pub offset: usize,
    pub limit: usize,
}

/// What a file that was written holds.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Saved {
    Pdf {
        size_bytes: usize,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        fetched_again: bool,
    },
    Har {
        size_bytes: usize,
        entries: usize,
        dropped: u64,
    },
    State {
        cookies: usize,
        origins: usize,
        #[serde(skip)]
        left_out: Vec<Omission>,
    },
}

#[derive(Clone, Debug)]
pub struct RouteRule {
    pub pattern: String,
    /// `None` blocks.
    pub answer: Option<Canned>,
}

#[derive(Clone, Debug)]
pub struct Canned {
    pub status: u16,
    pub content_type: String,
    pub body: Arc<str>,
}

/// A tab as `list_tabs` gives it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TabEntry {
    /// Such as `t1`.
    pub tab_id: String,
    /// Its address.
    pub url: String,
    /// Its page's title.
    pub title: String,
    /// Whether calls that name no tab go to this one.
    pub current: bool,
}

#[derive(Debug)]
pub struct Health {
    pub engine: Option<&'static str>,
    pub version: Option<String>,
    pub identity: Option<String>,
    pub is_running: bool,
    /// The connection stands, and the browser does not answer.
    pub is_silent: bool,
    pub tabs: usize,
    pub memory_mb: u64,
    pub tasks: usize,
}

#[derive(Debug)]
pub struct Capabilities {
    pub engine: Option<&'static str>,
    pub supported: Vec<&'static str>,
    pub unsupported: Vec<&'static str>,
    pub depends_on_engine: Vec<&'static str>,
    pub verify_input: &'static str,
    pub verify_limits: VerifyLimits,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VerifyLimits {
    pub seconds: u64,
    pub output_bytes: u64,
    pub memory_mb: u64,
    pub processes: usize,
}

/// What a run of `verify` that passed has found.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub title: String,
    pub input: String,
    pub screenshot_bytes: usize,
    pub engine: String,
    pub browser_version: String,
    pub browser_path: Option<String>,
    pub dom: String,
    pub screenshot_size: [u32; 2],
    pub network_isolation: String,
    pub probe_connections: usize,
    pub peak_memory_mb: u64,
    pub processes: usize,
    pub ms: u64,
    pub limits: VerifyLimits,
    pub browser_sha256: String,
    pub jmcp_sha256: String,
}

/// How far a crawl came, and what it made of its pages.
#[derive(Debug)]
pub struct Crawl {
    pub under: Url,
    pub signed_in: bool,
    pub read: Vec<PageInfo>,
    pub not_reached: Vec<Url>,
    /// Otherwise the number of pages that it was allowed has ended it.
    pub is_out_of_time: bool,
    pub failed: Vec<(Url, CrawlFailure)>,
    /// Those that were read only in part.
    pub partial: Vec<(Url, CrawlFailure)>,
    /// One that was read, and has a password field.
    pub password_page: Option<Url>,
    /// The sitemaps and the like that could not be used, or not to their end.
    pub unused_lists: Vec<(Url, CrawlFailure)>,
    /// How many addresses `robots.txt` forbids.
    pub forbidden: usize,
    /// The links that were left because they may act.
    pub actions: Vec<Url>,
    /// The method and address of what the pages were not let send.
    pub held: Vec<(String, Url)>,
    pub folder: Option<PathBuf>,
    /// The query, and the passages that match it as Markdown.
    pub found: Option<(String, String)>,
}

impl Crawl {
    /// One that has read nothing.
    pub fn new(under: Url, signed_in: bool) -> Self {
        Self {
            under,
            signed_in,
            read: Vec::new(),
            not_reached: Vec::new(),
            is_out_of_time: false,
            failed: Vec::new(),
            password_page: None,
            partial: Vec::new(),
            unused_lists: Vec::new(),
            forbidden: 0,
            actions: Vec::new(),
            held: Vec::new(),
            folder: None,
            found: None,
        }
    }
}

#[derive(Debug)]
pub enum CrawlFailure {
    Call(Failure),
    Status(u16),
    Challenge,
    /// To an address that the crawl may not read.
    Redirect(String),
    /// It redirects to this page, which asks for a password.
    Login(String),
    /// By `robots.txt`.
    Forbidden,
    NotReached,
    File(crate::content::site_files::Unusable),
    Caveat(crate::content::caveat::Caveat),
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
    /// A step that succeeded may have changed the page or the session.
    pub has_acted: bool,
    /// Of all steps together. `None` if the page could not be read after a step had failed.
    pub effect: Option<Answer>,
}

/// A person has the tab.
#[derive(Debug)]
pub struct HeldByPerson {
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
    RanRows(RowsRun),
}

#[derive(Debug, Default)]
pub struct RowsRun {
    pub total: usize,
    pub done: usize,
    pub done_before: usize,
    /// How many of those done have notes in the results.
    pub with_notes: usize,
    pub held: Vec<HeldRow>,
    /// `last` is the run of the row at `line`. No later row has run if that has stopped.
    pub line: usize,
    pub last: FlowRun,
    pub results: PathBuf,
    pub unused_columns: Vec<String>,
    /// The variables that nothing has given a value.
    pub defaults: Vec<String>,
}

/// A row that may have taken effect, and runs only if a person says so.
#[derive(Debug)]
pub struct HeldRow {
    pub line: usize,
    pub state: RowState,
}

/// The last step of a run that has changed the app's data, or may have.
#[derive(Debug)]
pub struct SentWrite {
    /// From 1.
    pub step: usize,
    /// As `POST /path`, if one was seen.
    pub request: Option<String>,
}

#[derive(Debug, Default)]
pub struct FlowRun {
    pub steps: usize,
    /// The index of the step that it began at.
    pub from: usize,
    pub took: Duration,
    /// Where it ended.
    pub page: Option<PageInfo>,
    /// What it downloaded or wrote.
    pub files: Vec<PathBuf>,
    /// The numbers of the steps of a sign-in that was not needed.
    pub skipped: Option<RangeInclusive<usize>>,
    pub sent: Option<SentWrite>,
    /// Of steps that worked, each with its number.
    pub notes: Vec<(usize, Note)>,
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

#[derive(Debug, Default)]
pub struct LoadedState {
    pub cookies: usize,
    /// Those whose storage was loaded whole.
    pub origins: usize,
    /// The names of the cookies that were left out.
    pub expired: Vec<String>,
    pub refused: Vec<String>,
    /// The names of those that lost their `partitionKey`, on an engine without partitions.
    pub unpartitioned: Vec<String>,
    pub left_out: Vec<Omission>,
}

impl LoadedState {
    /// All that the browser lacks now, and that it would have had otherwise.
    pub fn losses(self) -> impl Iterator<Item = Omission> {
        let cookie = |name| Omission { name, ..Omission::of(Part::Cookie, "", Reason::Failed) };
        self.refused.into_iter().map(cookie).chain(self.left_out)
    }
}

#[derive(Debug)]
pub struct ClearedState {
    pub cookies: usize,
    pub origins: usize,
    pub left_out: Vec<Omission>,
}

impl Body {
    /// Whether it only tells what is there. Its step may still have opened a page to find that.
    pub fn is_reading(&self) -> bool {
        match self {
            Self::Structured(answer) => !matches!(
                answer,
                Structured::Script(_) | Structured::Routes { .. } | Structured::Emulated { .. }
            ),
            Self::Tree(_) | Self::Markdown(_) | Self::Rows(_) | Self::Screenshot { .. } => true,
            Self::Console(_) | Self::Audit(_) => true,
            _ => false,
        }
    }
}

impl Answer {
    /// Whether it tells of a failure, although the call ran to its end.
    pub fn is_error(&self) -> bool {
        match &self.body {
            Body::Action(report) => report.verdict.is_error(),
            Body::Batch(batch) => {
                batch.outcomes.last().is_some_and(|last| last.as_ref().map_or(true, Self::is_error))
                    || batch.effect.as_ref().is_some_and(Self::is_error)
            }
            Body::StateLoaded(loaded) => {
                let left_out =
                    !loaded.expired.is_empty() || !loaded.refused.is_empty() || !loaded.left_out.is_empty();
                left_out && loaded.cookies + loaded.origins == 0
            }
            Body::StateCleared(cleared) => {
                cleared.left_out.iter().any(|kept| kept.reason != Reason::Unlisted)
            }
            Body::Flow(flow) => match &**flow {
                FlowAnswer::Ran(run) => run.stop.is_some(),
                FlowAnswer::RanRows(rows) => rows.done < rows.total,
                _ => false,
            },
            _ => false,
        }
    }
}
