//! The tools. One [`Tool`] gives a tool's MCP schema, its subcommand and its entry in the docs.

mod actions;
mod approval;
mod arguments;
mod audit;
mod batch;
mod capabilities;
mod conceal;
mod crawl;
mod dispatch;
mod downloads;
mod emulate;
mod extract;
mod flow;
mod handoff;
mod logs;
mod markdown;
mod navigation;
mod reading;
pub mod reference;
pub mod resources;
mod schema;
mod settings;
mod step;
mod tabs;
#[cfg(test)]
mod tests;
pub mod verify;

use std::sync::Arc;

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

pub use self::approval::{Asker, resume};
use self::arguments::Call;
pub use self::arguments::check;
pub use self::dispatch::{CallOptions, TabChoice, call, call_for_data, call_with};
pub use self::downloads::await_downloads;
pub use self::reading::save_bot_check;
use self::schema::params;
pub use self::schema::{Param, ParamKind};
use self::step::Turn;
use crate::browser::answer::Body;
use crate::browser::failure::Result;
use crate::browser::outcome::Action;
use crate::browser::{Browser, Options, Session, Tab};
use crate::error::Error;
use crate::policy::tools::OfferedTools;

pub static ALL: &[Tool] = &[
    navigation::GOTO,
    navigation::NAVIGATE,
    navigation::OPEN_TAB,
    navigation::BACK,
    navigation::FORWARD,
    navigation::REFRESH,
    navigation::SEARCH,
    reading::SNAPSHOT,
    markdown::MARKDOWN,
    extract::EXTRACT,
    reading::LINKS,
    reading::SCREENSHOT,
    actions::CLICK,
    actions::TYPE,
    actions::PRESS,
    actions::SCROLL,
    actions::SELECT,
    actions::HOVER,
    actions::DRAG,
    actions::UPLOAD,
    actions::DIALOG,
    actions::WAIT,
    batch::BATCH,
    flow::FLOW,
    handoff::HANDOFF,
    reading::EVALUATE,
    logs::NETWORK_REQUESTS,
    logs::CONSOLE,
    audit::AUDIT,
    settings::ROUTE,
    settings::STATE,
    emulate::EMULATE,
    reading::PDF,
    tabs::LIST_TABS,
    tabs::STATS,
    tabs::CLOSE_TAB,
    tabs::CLOSE_SESSION,
    tabs::HEALTH,
    capabilities::CAPABILITIES,
    verify::VERIFY,
];

pub fn find(name: &str) -> Option<&'static Tool> {
    ALL.iter().find(|tool| tool.name == name)
}

pub fn offered(options: &Options) -> impl Iterator<Item = &'static Tool> {
    ALL.iter().filter(|tool| options.tools.include(tool.name))
}

/// The tools of these names, which may have dashes as their subcommands do. No names means all.
pub fn offer(names: &[String]) -> Result<OfferedTools, Error> {
    let unknown =
        |name| Error::Input(format!("--tools names {name:?}, which is no tool. jmcp --help lists them."));
    let names = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
    let found =
        names.map(|name| find(&name.replace('-', "_")).map(|tool| tool.name).ok_or_else(|| unknown(name)));
    found.collect::<Result<_, _>>().map(OfferedTools::only)
}

type Outcome<'a, T> = BoxFuture<'a, Result<T>>;

/// How a tool is run.
#[derive(Clone, Copy)]
enum Run {
    /// On a page, when it is the call's turn. The step's path makes the report.
    Action(for<'a> fn(Turn<'a>, Call) -> Outcome<'a, Action>),
    /// The same for a tool that has an answer of its own.
    Page(for<'a> fn(Turn<'a>, Call) -> Outcome<'a, Body>),
    Batch,
    /// Alone it lets the parked call go on. In a batch it answers the dialog of the step before it.
    Dialog,
    /// On a tab, without waiting for its turn.
    Tab(for<'a> fn(&'a Session, &'a Tab, Call) -> Outcome<'a, Body>),
    /// The same for a tool that reads a log, which may also be a batch's step.
    Log(logs::Reader),
    Session(for<'a> fn(&'a Browser, &'a Arc<Session>, Call) -> Outcome<'a, Body>),
    Server(for<'a> fn(&'a Browser) -> Outcome<'a, Body>),
}

/// In which tab a tool that works on a page is run.
#[derive(Clone, Copy, PartialEq)]
enum TabNeed {
    /// The one that is named, or the current one.
    Current,
    /// The same, or a hidden one if there is none, since the tool is about the session.
    Any,
    New,
    Hidden,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Targets {
    No,
    Maybe,
    Always,
}

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    /// A command line, without `jmcp`.
    pub example: &'static str,
    pub read_only: bool,
    /// Whether it takes one of `ref`, `selector` and `name`.
    pub targets: Targets,
    /// The arguments that a command line gives by position, after the target.
    pub positionals: &'static [&'static str],
    own_params: Params,
    /// It takes a `url` to open, and whether it must have one.
    url: Option<bool>,
    tab: TabNeed,
    run: Run,
}

type Params = fn() -> &'static [Param];

/// The arguments that many tools share. [`Call::new`] takes them out by name.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Common {
    /// A ref from a tree or an effect, such as e12
    r#ref: Option<String>,
    /// CSS, through open shadow roots and frames
    selector: Option<String>,
    /// Whole name or visible text, or its start and …
    name: Option<String>,
    /// Text of the row, card, section or dialog that holds the target, or its ref
    within: Option<String>,
    /// Which of several matches, from 1
    #[schemars(range(min = 1))]
    nth: Option<u32>,
    /// Answer with only the lines of the page that have this text. a|b finds either
    query: Option<String>,
    /// The most characters in the answer; 0 for all, with nothing folded
    max_chars: Option<usize>,
    /// Open this first
    url: Option<String>,
    /// The tab, if not the current one
    tab_id: Option<String>,
    /// An isolated set of tabs and cookies
    session: Option<String>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct RequiredUrl {
    url: String,
}

pub const TARGET: [&str; 3] = ["ref", "selector", "name"];

/// Those of `names`, if they are wanted.
fn common(names: &'static [&str], wanted: bool) -> impl Iterator<Item = &'static Param> {
    params!(Common)().iter().filter(move |param| wanted && names.contains(&param.name.as_str()))
}

impl Tool {
    const fn new(name: &'static str, about: &'static str, example: &'static str, run: Run) -> Self {
        Self {
            name,
            about,
            example,
            read_only: false,
            targets: Targets::No,
            positionals: &[],
            own_params: || &[],
            url: None,
            tab: TabNeed::Current,
            run,
        }
    }

    const fn reads(self) -> Self {
        Self { read_only: true, ..self }
    }

    const fn in_tab(self, tab: TabNeed) -> Self {
        Self { tab, ..self }
    }

    const fn targets(self, targets: Targets) -> Self {
        Self { targets, ..self }
    }

    const fn takes(self, own_params: Params, positionals: &'static [&'static str]) -> Self {
        Self { own_params, positionals, ..self }
    }

    const fn opens(self, required: bool) -> Self {
        Self { url: Some(required), positionals: &["url"], ..self }
    }

    fn opens_url(&self) -> bool {
        self.url.is_some()
    }

    /// The arguments that not every tool has.
    pub fn own_params(&self) -> impl Iterator<Item = &'static Param> {
        let required_url = params!(RequiredUrl)().iter().filter(|_| self.url == Some(true));
        required_url.chain(common(&["url"], self.url == Some(false))).chain((self.own_params)())
    }

    /// Whether it ends in a verdict.
    pub fn acts(&self) -> bool {
        matches!(self.run, Run::Action(_) | Run::Batch | Run::Dialog)
    }

    fn reads_reaction(&self) -> bool {
        matches!(self.run, Run::Log(_))
            || [reading::SNAPSHOT.name, markdown::MARKDOWN.name, extract::EXTRACT.name].contains(&self.name)
    }

    fn takes_tab(&self) -> bool {
        !matches!(self.run, Run::Session(_) | Run::Server(_))
            && matches!(self.tab, TabNeed::Current | TabNeed::Any)
    }

    fn can_be_step(&self) -> bool {
        matches!(self.run, Run::Action(_) | Run::Page(_) | Run::Dialog | Run::Log(_)) && self.takes_tab()
    }

    pub fn params(&self) -> impl Iterator<Item = &'static Param> {
        common(&TARGET, self.targets != Targets::No)
            .chain(common(&["within", "nth"], self.targets != Targets::No))
            .chain(self.own_params())
            .chain(common(&["query", "max_chars"], self.acts()))
            .chain(common(&["tab_id"], self.takes_tab()))
            .chain(common(&["session"], !matches!(self.run, Run::Server(_))))
    }

    pub fn input_schema(&self) -> Map<String, Value> {
        let describe = |param: &Param| {
            let mut schema = Value::from(param.schema.clone());
            // The server's instructions explain the common ones once, instead of thirty times.
            if self.own_params().any(|own| own.name == param.name) && !param.help.is_empty() {
                schema["description"] = param.help.as_str().into();
            }
            (param.name.to_owned(), schema)
        };
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), self.params().map(describe).collect::<Map<_, _>>().into());
        let required: Vec<_> =
            self.params().filter(|param| param.required).map(|param| &param.name).collect();
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }
}
