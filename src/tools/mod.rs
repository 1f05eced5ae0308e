//! The tools. One [`Tool`] gives a tool's MCP schema, its subcommand and its entry in the docs.

mod actions;
mod arguments;
mod batch;
mod capabilities;
mod dispatch;
mod navigation;
mod reading;
pub mod reference;
mod settings;
mod tabs;
pub mod verify;

use futures::future::BoxFuture;
use serde_json::{Map, Value, json};

use self::arguments::Call;
pub use self::arguments::{Kind, Param, check};
pub use self::dispatch::{dispatch, peek};
use crate::browser::{Actor, Answer, Browser, Session, Tab};
use crate::error::Result;

pub static ALL: &[Tool] = &[
    navigation::GOTO,
    navigation::NAVIGATE,
    navigation::OPEN_TAB,
    navigation::BACK,
    navigation::FORWARD,
    navigation::REFRESH,
    navigation::SEARCH,
    reading::SNAPSHOT,
    reading::MARKDOWN,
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
    reading::EVALUATE,
    reading::NETWORK_REQUESTS,
    reading::CONSOLE,
    settings::ROUTE,
    settings::STATE,
    settings::EMULATE,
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

type Outcome<'a> = BoxFuture<'a, Result<Answer>>;

/// What a tool works on.
#[derive(Clone, Copy)]
enum Run {
    /// A page, when it is the call's turn. Such a tool can be a step of a batch.
    Page(for<'a> fn(&'a mut Actor, Call) -> Outcome<'a>),
    /// A tab, without waiting for its turn.
    Tab(for<'a> fn(&'a Session, &'a Tab, Call) -> Outcome<'a>),
    Session(for<'a> fn(&'a Browser, &'a std::sync::Arc<Session>, Call) -> Outcome<'a>),
    Server(for<'a> fn(&'a Browser) -> Outcome<'a>),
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
    own_params: &'static [Param],
    /// It takes a `url` to open, and whether it must have one.
    url: Option<bool>,
    /// It is about the session, and runs in a hidden tab if there is no other.
    needs_no_page: bool,
    run: Run,
}

const fn common(name: &'static str, help: &'static str) -> Param {
    Param { name, kind: Kind::Text, required: false, help }
}

pub const TARGET: [Param; 3] = [
    common("ref", "A ref from a tree or an effect, such as e12"),
    common("selector", "CSS, through open shadow roots and frames"),
    common("name", "Accessible name or visible text"),
];
const URL: Param = Param { required: true, ..common("url", "") };
const URL_FIRST: Param = common("url", "Open this first");
pub const TAB_ID: Param = common("tab_id", "The tab, if not the current one");
const SESSION: Param = common("session", "An isolated set of tabs and cookies");

impl Tool {
    const fn new(name: &'static str, about: &'static str, example: &'static str, run: Run) -> Self {
        Self {
            name,
            about,
            example,
            read_only: false,
            targets: Targets::No,
            positionals: &[],
            own_params: &[],
            url: None,
            needs_no_page: false,
            run,
        }
    }

    const fn reads(self) -> Self {
        Self { read_only: true, ..self }
    }

    const fn with_or_without_page(self) -> Self {
        Self { needs_no_page: true, ..self }
    }

    const fn targets(self, targets: Targets) -> Self {
        Self { targets, ..self }
    }

    const fn takes(self, own_params: &'static [Param], positionals: &'static [&'static str]) -> Self {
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
        self.url.map(|required| if required { &URL } else { &URL_FIRST }).into_iter().chain(self.own_params)
    }

    pub fn takes_tab(&self) -> bool {
        matches!(self.run, Run::Page(_) | Run::Tab(_))
    }

    pub fn params(&self) -> impl Iterator<Item = &'static Param> {
        let target: &[Param] = if self.targets == Targets::No { &[] } else { &TARGET };
        target
            .iter()
            .chain(self.own_params())
            .chain(self.takes_tab().then_some(&TAB_ID))
            .chain((!matches!(self.run, Run::Server(_))).then_some(&SESSION))
    }

    pub fn input_schema(&self) -> Map<String, Value> {
        let describe = |param: &Param| {
            let mut schema = param.kind.schema();
            // The server's instructions explain the common ones once, instead of thirty times.
            if self.own_params().any(|own| own.name == param.name) && !param.help.is_empty() {
                schema["description"] = param.help.trim().into();
            }
            (param.name.to_owned(), schema)
        };
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), self.params().map(describe).collect::<Map<_, _>>().into());
        let required: Vec<_> = self.params().filter(|param| param.required).map(|param| param.name).collect();
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }
}
