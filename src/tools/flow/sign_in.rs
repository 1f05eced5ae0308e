//! Whether a session is known to be signed in as a flow would sign it in.

use std::ops::RangeInclusive;

use crate::browser::{Session, SignIn, storage};
use crate::flow::{Flow, Values, digest};

/// Of the address and all that these steps enter. A one-time code from a key is the same each time.
pub fn values_digest(flow: &Flow, steps: &RangeInclusive<usize>, values: &Values<'_>) -> String {
    let filled = |step: &crate::flow::Step| {
        let entered = ["url", "text", "values"].map(|name| step.args.get(name).map(ToString::to_string));
        let value = |name: String| {
            let value = values.vars.get(&name).cloned().unwrap_or_else(|| format!("{{{{{name}}}}}"));
            if value.contains("{{totp:") { value } else { values.secrets.fill_for_comparing(&value) }
        };
        (entered, step.target.clone(), step.names().into_iter().map(value).collect::<Vec<_>>())
    };
    let all: Vec<_> = flow.steps[steps.start() - 1..=*steps.end()].iter().map(filled).collect();
    digest(&serde_json::json!(all).to_string(), 16)
}

async fn cookies_digest(session: &Session) -> Option<String> {
    let cookies = storage::cookies(session).await.ok()?;
    let mut all: Vec<_> = cookies.iter().map(|one| [&one.domain, &one.path, &one.name, &one.value]).collect();
    all.sort();
    Some(digest(&serde_json::json!(all).to_string(), 16))
}

pub fn note(session: &Session, values: String) {
    session.flows.lock().sign_in = Some(SignIn { values, cookies: None, is_disturbed: false });
}

/// At the end of a flow's own steps.
pub async fn note_cookies(session: &Session) {
    if session.flows.lock().sign_in.as_ref().is_some_and(|known| !known.is_disturbed) {
        let cookies = cookies_digest(session).await;
        session.flows.lock().sign_in.iter_mut().for_each(|known| known.cookies = cookies.clone());
    }
}

/// Before a run. Other calls may have changed the account, unless the cookies are as they were.
pub async fn confirm(session: &Session) {
    let Some(known) = session.flows.lock().sign_in.clone().filter(|known| known.is_disturbed) else { return };
    let holds = known.cookies.is_some() && known.cookies == cookies_digest(session).await;
    session.flows.lock().sign_in = holds.then_some(SignIn { is_disturbed: false, ..known });
}

pub fn is_known(session: &Session, values: &str) -> bool {
    session.flows.lock().sign_in.as_ref().is_some_and(|known| known.values == values && !known.is_disturbed)
}

/// For a flow that has just been saved, whose last sign-in is then the session's.
pub async fn note_recorded(session: &Session, flow: &Flow, values: &Values<'_>) {
    let Some(steps) = (0..flow.steps.len()).rev().find_map(|at| flow.sign_in_after(at)) else { return };
    let may_sign_in = |step: &crate::flow::Step| {
        matches!(step.tool.as_str(), "handoff" | "state")
            || step.names().iter().any(|name| flow.vars.get(name).is_none_or(Option::is_none))
    };
    if !flow.steps[steps.end() + 1..].iter().any(may_sign_in) {
        note(session, values_digest(flow, &steps, values));
        note_cookies(session).await;
    }
}
