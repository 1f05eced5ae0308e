//! Tools that read a tab's logs. Alone, they do not wait for its turn.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::Call;
use super::conceal::Concealer;
use super::reading::paging;
use super::schema::params;
use super::{Outcome, Run, Tool};
use crate::browser::answer::{Body, Saved, Structured};
use crate::browser::failure::Result;
use crate::browser::read::{self, Har};
use crate::browser::{Session, Tab};
use crate::engine::Level;
use crate::off_thread::off_thread;

pub(super) type Reader = for<'a> fn(&'a Session, &'a Tab, Call) -> Outcome<'a, Body>;

/// The logs of a tab that a person holds would show what they do there.
pub(super) async fn read(reader: Reader, session: &Session, tab: &Tab, call: Call) -> Result<Body> {
    tab.check_not_held()?;
    reader(session, tab, call).await
}

#[derive(Deserialize, JsonSchema)]
struct Requests {
    /// Part of the URL, a method, a type, a status, or "failed"
    filter: Option<String>,
    /// Default 50
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    #[serde(default)]
    offset: usize,
    /// One request, with its headers and bodies
    id: Option<u64>,
    /// Save them to this .har file instead
    har_path: Option<String>,
    #[serde(default)]
    overwrite: bool,
    #[serde(default)]
    this_page: bool,
}

pub const NETWORK_REQUESTS: Tool = Tool::new(
    "network_requests",
    "The tab's requests, oldest first. Credentials and cookies are masked.",
    "network-requests --filter failed",
    Run::Log(|session, tab, call| requests(session, tab, call).boxed()),
)
.takes(params!(Requests), &[]);

async fn requests(session: &Session, tab: &Tab, call: Call) -> Result<Body> {
    let Requests { filter, limit, offset, id, har_path, overwrite, this_page } = call.parse()?;
    Ok(Body::Structured(match (har_path, id) {
        (Some(path), _) => {
            let file = call.options.files.output(&path, &["har"], overwrite)?;
            let Har { entries, dropped } =
                read::har(tab.state(), &*tab.page().await?, filter.as_deref(), this_page).await;
            let (count, concealer, path) =
                (entries.len(), Concealer::new(&call.options, session), file.path().into());
            let save = move || {
                let creator = json!({"name": "jmcp", "version": env!("CARGO_PKG_VERSION")});
                let mut log = json!({"log": {"version": "1.2", "creator": creator}});
                log["log"]["entries"] = concealer.json(entries.into());
                let text = log.to_string();
                file.write(text.as_bytes()).map(|()| text.len())
            };
            Structured::Saved(
                path,
                Saved::Har { size_bytes: off_thread(save).await?, entries: count, dropped },
            )
        }
        (None, Some(id)) => Structured::Request(
            read::request(tab.state(), tab.open_page().as_deref(), id, offset).await?.into(),
        ),
        (None, None) => Structured::Requests(
            read::requests(tab.state(), filter.as_deref(), this_page),
            paging(offset, limit),
        ),
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Least {
    Debug,
    Log,
    Info,
    Warning,
    Error,
}

#[derive(Deserialize, JsonSchema)]
struct Console {
    /// This level and worse
    level: Option<Least>,
    /// The newest so many; default 50
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    /// Only since the last navigation
    #[serde(default)]
    this_page: bool,
}

pub const CONSOLE: Tool = Tool::new(
    "console",
    "The tab's console messages and uncaught errors, with their source.",
    "console --level error",
    Run::Log(|_, tab, call| console(tab, call).boxed()),
)
.takes(params!(Console), &[])
.reads();

async fn console(tab: &Tab, call: Call) -> Result<Body> {
    let Console { level, limit, this_page } = call.parse()?;
    let least = match level {
        None | Some(Least::Debug) => Level::Debug,
        Some(Least::Log | Least::Info) => Level::Info,
        Some(Least::Warning) => Level::Warning,
        Some(Least::Error) => Level::Error,
    };
    Ok(Body::Console(
        tab.state().read(|facts| facts.console.newest(least, paging(0, limit).limit, this_page)),
    ))
}
