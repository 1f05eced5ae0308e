//! Whether a session is known to be signed in as a flow would sign it in.

use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::Instant;

use super::run::{Playing, Run};
use crate::browser::{Session, SignIn, Tab, storage};
use crate::error::ErrorKind;
use crate::flow::{Flow, Step, Values, digest, route_of};
use crate::timing::TIMING;

/// Of the address and all that these steps enter. A one-time code from a key is the same each time.
fn values_digest(flow: &Flow, steps: &RangeInclusive<usize>, values: &Values<'_>) -> String {
    let filled = |step: &Step| {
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

fn note(session: &Session, values: String) {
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

fn is_known(session: &Session, values: &str) -> bool {
    session.flows.lock().sign_in.as_ref().is_some_and(|known| known.values == values && !known.is_disturbed)
}

/// For a flow that has just been saved, whose last sign-in is then the session's.
pub async fn note_recorded(session: &Session, flow: &Flow, values: &Values<'_>) {
    let Some(steps) = (0..flow.steps.len()).rev().find_map(|at| flow.sign_in_after(at)) else { return };
    let may_sign_in = |step: &Step| {
        matches!(step.tool.as_str(), "handoff" | "state")
            || step.names().iter().any(|name| flow.vars.get(name).is_none_or(Option::is_none))
    };
    if !flow.steps[steps.end() + 1..].iter().any(may_sign_in) {
        note(session, values_digest(flow, &steps, values));
        note_cookies(session).await;
    }
}

impl Playing<'_, '_> {
    /// Whether the first target of these steps comes, or that of an optional one before it.
    async fn has_form(&self, steps: &RangeInclusive<usize>, tab: &Tab, patience: Duration) -> bool {
        let first = steps.clone().find(|&at| !self.at(at).0.optional).unwrap_or(*steps.end());
        let (session, mut idle_since, began) = (self.runner.session, Instant::now(), Instant::now());
        loop {
            for at in *steps.start()..=first {
                if self.at(at).1.has_target(session, tab).await {
                    return true;
                }
            }
            if tab.state().read(|facts| !facts.loading(None).is_empty()) {
                idle_since = Instant::now();
            }
            if idle_since.elapsed() > patience
                || began.elapsed() > TIMING.flow_patience.max(self.runner.call.options.timeout)
            {
                return false;
            }
            tokio::time::sleep(TIMING.wait_poll).await;
        }
    }

    /// If step `at` has led past a sign-in, its steps are left out, provided that the account is known to be the right one.
    pub(super) async fn pass_sign_in(&mut self, at: usize, tab: &Tab) -> usize {
        let Run { session, call, flow, sign_ins, .. } = self.runner;
        let Some(steps) = &sign_ins[at] else { return at };
        let values = Values { vars: self.plan.vars.clone(), secrets: &call.options.secrets.now() };
        let values = values_digest(flow, steps, &values);
        let url = tab.state().read(|facts| facts.navigation.url.clone());
        let is_elsewhere = self
            .at(at)
            .1
            .expectation
            .outcome
            .page
            .as_ref()
            .is_some_and(|page| !page.matches(&route_of(&url)));
        let is_right = is_known(session, &values);
        // Some apps show themselves at the address of their form, which a slow one may not have drawn yet.
        let patience = if is_right { TIMING.linger } else { TIMING.flow_patience };
        if !is_elsewhere && self.has_form(steps, tab, patience).await {
            // If the site shows no form later, these values have done that, even if this run is cut off.
            note(session, values);
            return at;
        }
        if !is_right {
            let why = format!(
                "The site shows no sign-in, and the session is not known to have signed in with these values, so the \
                 account may be another. Sign out or call state clear, and run again. A flow whose rows have different \
                 accounts must end by signing out. If the account is right, a single run can go on with from={}.",
                steps.end() + 2
            );
            self.stop(at, Err(ErrorKind::NotApplied.error(why).into()));
            return at;
        }
        steps.clone().for_each(|skipped| self.enter(skipped, tab, url.clone(), None));
        self.run.skipped = Some(steps.start() + 1..=steps.end() + 1);
        *steps.end()
    }
}
