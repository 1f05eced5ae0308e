//! Tools that set a session up: its routes, its stored state and what it emulates.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::Call;
use super::schema::params;
use super::step::Turn;
use super::{Run, TabNeed, Tool};
use crate::browser::answer::Body;
use crate::browser::failure::Result;
use crate::browser::routes::Canned;
use crate::browser::{settings, storage};
use crate::content::state::Stored;
use crate::engine::Emulation;
use crate::error::Error;
use crate::policy::files::Files;
use crate::render;

/// For text that becomes the value of a header.
fn header_value(name: &str, value: Option<String>) -> Result<Option<String>, Error> {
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
            return Ok(Body::Json(
                settings::change_routes(&session, own, |routes| routes.clear(pattern)).await?,
            ));
        }
        RouteAction::Block => None,
        RouteAction::Fulfill => {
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
    Ok(Body::Json(settings::change_routes(&session, own, |routes| routes.add(pattern, answer)).await?))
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
    offset: usize,
}

pub const STATE: Tool = Tool::new(
    "state",
    "Save, load, list (masked) or clear the session's cookies and localStorage, to stay signed in.",
    "state save login.json",
    Run::Page(|turn, call| state(turn, call).boxed()),
)
.takes(params!(State), &["action", "path"])
.in_tab(TabNeed::Any);

async fn state(turn: Turn<'_>, call: Call) -> Result<Body> {
    let State { action, path, offset } = call.parse()?;
    let path = path.ok_or_else(|| Error::Input("Give a path, such as login.json.".into()));
    let (files, session, own) = (&call.options.files, turn.session()?, turn.parts.tree().helper());
    Ok(match action {
        StateAction::Save => {
            let path = files.writable(&path?, &["json"])?;
            if path.metadata().is_ok_and(|file| file.len() > 0)
                && Stored::parse(&Files::read(&path)?).is_err()
            {
                return Err(Error::File(format!(
                    "{} holds something else. Choose another path.",
                    path.display()
                ))
                .into());
            }
            let stored = storage::read(&session, own).await?;
            Files::write(&path, format!("{:#}\n", stored.to_json()).as_bytes())?;
            let (cookies, origins) = (stored.cookies.len(), stored.storage.len());
            Body::Json(json!({"saved_to": path.to_string_lossy(), "cookies": cookies, "origins": origins}))
        }
        StateAction::Load => {
            let path = files.readable(&path?)?;
            let flawed = |flaw| Error::Input(format!("Nothing was loaded. {}, {flaw}.", path.display()));
            Body::StateLoaded(
                storage::load(&session, own, Stored::parse(&Files::read(&path)?).map_err(flawed)?).await?,
            )
        }
        StateAction::Cookies => Body::Json(render::json::cookies(storage::cookies(&session).await?, offset)),
        StateAction::Clear => {
            let (cookies, origins) = storage::clear(&session, own).await?;
            Body::StateCleared { cookies, origins }
        }
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Light,
    Dark,
}

#[derive(Deserialize, JsonSchema)]
struct Emulate {
    #[schemars(range(min = 1, max = 16384))]
    width: Option<u32>,
    #[schemars(range(min = 1, max = 16384))]
    height: Option<u32>,
    color_scheme: Option<Scheme>,
    /// Such as de-DE
    locale: Option<String>,
    /// Such as Europe/Berlin
    timezone: Option<String>,
    user_agent: Option<String>,
    offline: Option<bool>,
}

pub const EMULATE: Tool = Tool::new(
    "emulate",
    "Set what the session's pages see. What is left out stays as it is.",
    "emulate --width 390 --height 844",
    Run::Page(|turn, call| emulate(turn, call).boxed()),
)
.takes(params!(Emulate), &[])
.in_tab(TabNeed::Any);

async fn emulate(turn: Turn<'_>, call: Call) -> Result<Body> {
    let Emulate { width, height, color_scheme, locale, timezone, user_agent, offline } = call.parse()?;
    let locale = locale.map(|locale| locale.trim().replace('_', "-"));
    let is_tag = |locale: &String| {
        let is_subtag =
            |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
        locale.split('-').all(is_subtag) && matches!(locale.split('-').next().map(str::len), Some(2 | 3))
    };
    if !locale.iter().all(is_tag) {
        return Err(Error::Input("locale must be a language tag, such as de-DE.".into()).into());
    }
    let change = Emulation {
        viewport: None,
        dark: color_scheme.map(|scheme| matches!(scheme, Scheme::Dark)),
        locale,
        timezone: timezone.map(|zone| zone.trim().into()),
        user_agent: header_value("user_agent", user_agent)?,
        offline,
    };
    let set = settings::emulate(&*turn.session()?, turn.parts.tree(), [width, height], change).await?;
    Ok(Body::Json(render::json::emulation(&set)))
}
