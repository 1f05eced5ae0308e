//! Tools that set a session up: its routes and its stored state.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::reading::paging;
use super::schema::params;
use super::step::Turn;
use super::{Run, TabNeed, Tool};
use crate::browser::answer::{Body, Canned, Saved, Structured};
use crate::browser::failure::Result;
use crate::browser::routes::Routes;
use crate::browser::{settings, storage};
use crate::content::state::Stored;
use crate::engine::Abilities;
use crate::error::Error;
use crate::policy::files::Files;
use crate::{policy, render, view};

const COOKIES_LISTED: u32 = 100;

/// For text that becomes the value of a header.
pub(super) fn header_value(name: &str, value: Option<String>) -> Result<Option<String>, Error> {
    match value {
        Some(value) if value.len() > 2000 || !value.chars().all(|c| c == ' ' || c.is_ascii_graphic()) => {
            Err(Error::Input(format!("{name} must be one line of ASCII, of at most 2000 characters.")))
        }
        value => Ok(value),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RouteAction {
    Block,
    Fulfill,
    Clear,
}

#[derive(Deserialize, JsonSchema)]
struct Route {
    /// Part of a URL, or with * such as **/api/*. clear without it drops every rule
    pattern: Option<String>,
    action: RouteAction,
    #[schemars(range(min = 200, max = 599))]
    status: Option<u32>,
    body: Option<String>,
    content_type: Option<String>,
}

pub const ROUTE: Tool = Tool::new(
    "route",
    "Block the session's requests that match, or answer them. The newest rule wins.",
    "route block '*.png'",
    Run::Page(|turn, call| route(turn, call).boxed()),
)
.takes(params!(Route), &["action", "pattern"])
.in_tab(TabNeed::Any);

fn usual_type(body: &str) -> &'static str {
    match body.trim_start().chars().next() {
        Some('<') => "text/html; charset=utf-8",
        Some('{' | '[') if serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok() => "application/json",
        _ => "text/plain; charset=utf-8",
    }
}

async fn route(turn: Turn<'_>, call: Call) -> Result<Body> {
    let Route { pattern, action, status, body, content_type } = call.parse()?;
    let pattern = pattern.as_deref().map(str::trim).filter(|pattern| !pattern.is_empty());
    let (session, own) = (turn.session()?, turn.parts.tree());
    let answer = match action {
        RouteAction::Clear => {
            let clear = |routes: &mut Routes| {
                let unknown = |rules| Error::Input(format!("No rule has that pattern. In force: {rules}"));
                routes
                    .clear(pattern)
                    .then_some(())
                    .ok_or_else(|| unknown(render::json::routes(&routes.rules())))
            };
            let rules = settings::change_routes(&session, own, clear).await?;
            return Ok(Structured::Routes { rules, misses_workers: false }.into());
        }
        RouteAction::Block => None,
        RouteAction::Fulfill => {
            // The view's origin must be known before a route could put a page there.
            match (&call.view_origin, call.browser.upgrade()) {
                (Some(origin), _) => policy::view::note_origin(origin),
                (None, Some(browser)) => drop(view::origin(&browser).await?),
                (None, None) => {}
            }
            let body = body.unwrap_or_default();
            Some(Canned {
                status: status.map_or(200, |status| status as u16),
                content_type: header_value("content_type", content_type)?
                    .unwrap_or_else(|| usual_type(&body).into()),
                body: body.into(),
            })
        }
    };
    let pattern = pattern.ok_or_else(|| Error::Input("Give a pattern, such as **/api/*.".into()))?;
    let rules = settings::change_routes(&session, own, |routes| routes.add(pattern, answer)).await?;
    Ok(Structured::Routes { rules, misses_workers: !own.helper().can(Abilities::WORKER_RULES) }.into())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum StateAction {
    Save,
    Load,
    Cookies,
    Clear,
}

#[derive(Deserialize, JsonSchema)]
struct State {
    action: StateAction,
    /// Playwright storageState JSON; load also reads cookies.txt
    path: Option<String>,
    #[serde(default)]
    overwrite: bool,
    #[serde(default)]
    offset: usize,
}

pub const STATE: Tool = Tool::new(
    "state",
    "Save, load, list (masked) or clear the session's cookies and storage, to stay signed in.",
    "state save login.json",
    Run::Page(|turn, call| state(turn, call).boxed()),
)
.takes(params!(State), &["action", "path"])
.in_tab(TabNeed::Any);

async fn state(turn: Turn<'_>, call: Call) -> Result<Body> {
    let State { action, path, overwrite, offset } = call.parse()?;
    let path = path.ok_or_else(|| Error::Input("Give a path, such as login.json.".into()));
    let (files, session, limit) = (&call.options.files, turn.session()?, call.options.timeout);
    if matches!(action, StateAction::Load | StateAction::Clear) {
        session.flows.lock().sign_in = None;
    }
    Ok(match action {
        StateAction::Save => {
            let file =
                files.output_of_kind(&path?, &["json"], overwrite, |bytes| Stored::parse(bytes).is_ok())?;
            let stored = storage::read(&session, limit).await?;
            let is_empty = |stored: &Stored| stored.cookies.is_empty() && stored.storage.is_empty();
            let earlier = || Stored::parse(&Files::read(file.path()).ok()?).ok();
            if is_empty(&stored) && !overwrite && earlier().is_some_and(|earlier| !is_empty(&earlier)) {
                return Err(Error::File(format!(
                    "{} holds a login and this session has none, so it was not replaced. Load it, or give overwrite.",
                    file.path().display()
                ))
                .into());
            }
            let text =
                stored.to_json().map_err(|cause| Error::Internal(format!("Nothing was saved: {cause}.")))?;
            file.write(text.as_bytes())?;
            let (cookies, origins, left_out) = (stored.cookies.len(), stored.storage.len(), stored.left_out);
            Structured::Saved(file.path().into(), Saved::State { cookies, origins, left_out }).into()
        }
        StateAction::Load => {
            let path = files.readable(&path?)?;
            let flawed = |flaw| Error::Input(format!("Nothing was loaded. {}, {flaw}.", path.display()));
            Body::StateLoaded(
                storage::load(&session, Stored::parse(&Files::read(&path)?).map_err(flawed)?, limit).await?,
            )
        }
        StateAction::Cookies => {
            Structured::Cookies(storage::cookies(&session).await?, paging(offset, Some(COOKIES_LISTED)))
                .into()
        }
        StateAction::Clear => Body::StateCleared(storage::clear(&session, limit).await?),
    })
}
