//! Tools that set a session up: its routes, its stored state and what it emulates.

use futures::FutureExt;

use super::arguments::{Call, Within, arguments, choice};
use super::{Run, Tool};
use crate::browser::routes::Canned;
use crate::browser::{Actor, Answer};
use crate::engine::Emulation;
use crate::error::{Error, Result};

/// For text that becomes the value of a header.
fn header_value(name: &str, value: Option<String>) -> Result<Option<String>> {
    match value {
        Some(value) if value.len() > 2000 || !value.chars().all(|c| c == ' ' || c.is_ascii_graphic()) => {
            Err(Error::Input(format!("{name} must be one line of ASCII, of at most 2000 characters.")))
        }
        value => Ok(value),
    }
}

#[derive(Clone, Copy)]
enum Routing {
    Block,
    Fulfil,
    Clear,
}

choice!(RouteAction(Routing) {
    "block" => Routing::Block,
    "fulfill" => Routing::Fulfil,
    "clear" => Routing::Clear,
});

arguments!(Route {
    /// Part of a URL, or with * such as **/api/*. clear without it drops every rule
    pattern: Option<String>,
    action: RouteAction,
    status: Option<Within<200, 599>>,
    body: Option<String>,
    content_type: Option<String>,
});

pub const ROUTE: Tool = Tool::new(
    "route",
    "Block the session's requests that match, or answer them. The newest rule wins.",
    "route block '*.png'",
    Run::Page(|actor, call| route(actor, call).boxed()),
)
.takes(Route::PARAMS, &["action", "pattern"])
.with_or_without_page();

fn usual_type(body: &str) -> &'static str {
    match body.trim_start().chars().next() {
        Some('<') => "text/html; charset=utf-8",
        Some('{' | '[') if serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok() => "application/json",
        _ => "text/plain; charset=utf-8",
    }
}

async fn route(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Route { pattern, action, status, body, content_type } = call.parse()?;
    let pattern = pattern.as_deref().map(str::trim).filter(|pattern| !pattern.is_empty());
    let answer = match action.0 {
        Routing::Clear => return actor.change_routes(|routes| routes.clear(pattern)).await,
        Routing::Block => None,
        Routing::Fulfil => {
            let body = body.unwrap_or_default();
            Some(Canned {
                status: status.map_or(200, |status| status.0 as u16),
                content_type: header_value("content_type", content_type)?
                    .unwrap_or_else(|| usual_type(&body).into()),
                body: body.into(),
            })
        }
    };
    let pattern = pattern.ok_or_else(|| Error::Input("Give a pattern, such as **/api/*.".into()))?;
    actor.change_routes(|routes| routes.add(pattern, answer)).await
}

#[derive(Clone, Copy)]
enum Storing {
    Save,
    Load,
    Cookies,
    Clear,
}

choice!(StateAction(Storing) {
    "save" => Storing::Save,
    "load" => Storing::Load,
    "cookies" => Storing::Cookies,
    "clear" => Storing::Clear,
});

arguments!(State {
    action: StateAction,
    /// Playwright storageState JSON; load also reads cookies.txt
    path: Option<String>,
    offset: Option<usize>,
});

pub const STATE: Tool = Tool::new(
    "state",
    "Save, load, list (masked) or clear the session's cookies and localStorage, to stay signed in.",
    "state save login.json",
    Run::Page(|actor, call| state(actor, call).boxed()),
)
.takes(State::PARAMS, &["action", "path"])
.with_or_without_page();

async fn state(actor: &mut Actor, call: Call) -> Result<Answer> {
    let State { action, path, offset } = call.parse()?;
    let path = path.ok_or_else(|| Error::Input("Give a path, such as login.json.".into()));
    let files = &actor.options().files;
    match action.0 {
        Storing::Save => {
            let path = files.writable(&path?, &["json"])?;
            actor.save_state(&path).await
        }
        Storing::Load => {
            let path = files.readable(&path?)?;
            actor.load_state(&path).await
        }
        Storing::Cookies => actor.list_cookies(offset.unwrap_or_default()).await,
        Storing::Clear => actor.clear_state().await,
    }
}

choice!(Scheme(bool) {
    "light" => false,
    "dark" => true,
});

arguments!(Emulate {
    width: Option<Within<1, 16384>>,
    height: Option<Within<1, 16384>>,
    color_scheme: Option<Scheme>,
    /// Such as de-DE
    locale: Option<String>,
    /// Such as Europe/Berlin
    timezone: Option<String>,
    user_agent: Option<String>,
    offline: Option<bool>,
});

pub const EMULATE: Tool = Tool::new(
    "emulate",
    "Set what the session's pages see. What is left out stays as it is.",
    "emulate --width 390 --height 844",
    Run::Page(|actor, call| emulate(actor, call).boxed()),
)
.takes(Emulate::PARAMS, &[])
.with_or_without_page();

async fn emulate(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Emulate { width, height, color_scheme, locale, timezone, user_agent, offline } = call.parse()?;
    let locale = locale.map(|locale| locale.trim().replace('_', "-"));
    let is_tag = |locale: &String| {
        let is_subtag =
            |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
        locale.split('-').all(is_subtag) && matches!(locale.split('-').next().map(str::len), Some(2 | 3))
    };
    if !locale.iter().all(is_tag) {
        return Err(Error::Input("locale must be a language tag, such as de-DE.".into()));
    }
    let change = Emulation {
        viewport: None,
        dark: color_scheme.map(|scheme| scheme.0),
        locale,
        timezone: timezone.map(|zone| zone.trim().into()),
        user_agent: header_value("user_agent", user_agent)?,
        offline,
    };
    actor.emulate([width, height].map(|side| side.map(|side| side.0)), change).await
}
