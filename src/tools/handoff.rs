//! The tool that asks a person for help, and waiting for them.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::arguments::Call;
use super::schema::params;
use super::{Run, Tool};
use crate::browser::answer::{Body, HeldByPerson};
use crate::browser::failure::Result;
use crate::browser::tab::{HelpRequest, TabFacts};
use crate::browser::{Session, Tab};
use crate::engine::Abilities;
use crate::error::Error;
use crate::policy::view::Key;
use crate::view;

const MESSAGE_CHARS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    message: String,
}

pub const HANDOFF: Tool = Tool::new(
    "handoff",
    "Give the tab to a person, as for a login or CAPTCHA. Pass on the link in the answer, then call wait.",
    "handoff 'Please sign in'",
    Run::Tab(|session, tab, call| async move { hand_over(session, tab, &call).await }.boxed()),
)
.takes(params!(Arguments), &["message"]);

pub(super) async fn hand_over(session: &Session, tab: &Tab, call: &Call) -> Result<Body> {
    let Arguments { message } = call.parse()?;
    if !(1..=MESSAGE_CHARS).contains(&message.trim().chars().count()) {
        return Err(Error::Input(format!(
            "message must say what the person is to do, in 1 to {MESSAGE_CHARS} characters."
        ))
        .into());
    }
    if !session.in_time(tab.page()).await?.abilities().contains(Abilities::SCREENSHOTS) {
        return Err(Error::Unsupported(
            "This engine draws nothing that a person could see. --engine chromium or firefox can do it."
                .into(),
        )
        .into());
    }
    tab.state().check_alive()?;
    let origin = match &call.view_origin {
        Some(origin) => origin.clone(),
        None => view::origin(&call.browser.upgrade().ok_or(Error::TabClosed)?).await?,
    };
    // A link that has been passed on already goes on working.
    let key = tab
        .state()
        .hold()
        .and_then(|hold| Some(hold.request.as_ref()?.key.clone()))
        .unwrap_or_else(Key::fresh);
    let link = key.link(&origin);
    let request =
        HelpRequest { message: message.clone(), key, link: link.clone(), is_journalled: call.is_journalled };
    session.hand_over(tab, Some(request));
    let has_window = call.options.origin.has_window();
    Ok(Body::Handoff(HeldByPerson {
        tab_id: tab.id().into(),
        message,
        link: Some(link),
        has_window,
        waited: None,
    }))
}

pub(super) fn is_over(facts: &TabFacts) -> bool {
    facts.hold.is_none() || facts.lost.is_some()
}

/// What `wait` does first in a tab that a person has or had. Gives the answer if they are still at it.
pub(super) async fn await_person(tab: &Tab, call: &mut Call) -> Option<Body> {
    let (began, state) = (Instant::now(), tab.state());
    if state.read(|facts| facts.hold.is_none() && facts.ended_hold.is_none()) {
        return None;
    }
    // The time was meant for the person, and is no pause.
    let asked =
        call.take("timeout_ms").and_then(|limit| limit.as_u64()).map(std::time::Duration::from_millis);
    let most = call.options.timeout.mul_f64(0.8);
    if state.until_by(began + asked.map_or(most, |asked| asked.min(most)), is_over).await {
        return None;
    }
    let request = state.hold().and_then(|hold| Some(hold.request.as_ref()?.link.clone()));
    let (tab_id, waited) = (tab.id().into(), Some(began.elapsed()));
    Some(Body::Handoff(HeldByPerson {
        tab_id,
        message: String::new(),
        link: request,
        has_window: false,
        waited,
    }))
}
