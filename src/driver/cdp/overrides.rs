//! What a page is made to believe: answers to its requests, a login, and emulation.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures::future::{join_all, try_join_all};
use serde_json::{Value, json};
use url::Url;

use super::page::CdpPage;
use super::{SessionId, text};
use crate::engine::{Emulation, Interception, Login, Observer};
use crate::error::Result;
use crate::wire::Pending;

/// Kept, since each frame that moves to a process of its own needs them again.
#[derive(Clone, Default)]
pub(super) struct Overrides {
    pub intercepts: bool,
    pub login: Option<Login>,
    pub emulation: Emulation,
    /// The request that last got the login. Asked again, it has been turned down.
    answered: Option<Value>,
}

impl CdpPage {
    fn sessions(&self) -> Vec<SessionId> {
        let remote = self.state.lock().remote_frames.values().cloned().collect::<Vec<_>>();
        std::iter::once(self.session.clone()).chain(remote).collect()
    }

    /// For the session of a frame that has just moved out.
    pub(super) fn repeat_overrides(&self, session: &SessionId) {
        let overrides = self.state.lock().overrides.clone();
        if overrides.intercepts || overrides.login.is_some() {
            self.switch_fetch(session);
        }
        self.send_emulation(session, &Emulation { viewport: None, ..overrides.emulation });
    }

    pub(super) async fn change_fetch(&self, change: impl FnOnce(&mut Overrides)) -> Result<()> {
        change(&mut self.state.lock().overrides);
        let mut sent = self.sessions().into_iter().map(|session| self.switch_fetch(&session));
        let own = sent.next();
        sent.for_each(drop);
        try_join_all(own).await.map(drop)
    }

    fn switch_fetch(&self, session: &SessionId) -> Pending {
        let Overrides { intercepts, login, .. } = self.state.lock().overrides.clone();
        let pattern = match &login {
            _ if intercepts => "*".to_owned(),
            Some(login) => format!("{}/*", login.origin),
            None => return self.connection.send(Some(session), "Fetch.disable", json!({})),
        };
        let params = json!({"patterns": [{"urlPattern": pattern}], "handleAuthRequests": login.is_some()});
        self.connection.send(Some(session), "Fetch.enable", params)
    }

    pub(super) fn request_paused(&self, session: &SessionId, params: &Value) {
        let (id, request) = (&params["requestId"], &params["request"]);
        let origin = request["headers"]["Origin"].as_str().or(request["headers"]["origin"].as_str());
        let (method, params) = match self.observer.interception(
            &text(&request["method"]),
            &text(&request["url"]),
            origin,
        ) {
            Interception::Pass => ("Fetch.continueRequest", json!({"requestId": id})),
            Interception::Block => {
                ("Fetch.failRequest", json!({"requestId": id, "errorReason": "BlockedByClient"}))
            }
            Interception::Fulfil { status, headers, body } => {
                let headers: Value =
                    headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
                let body = BASE64_STANDARD.encode(body.as_bytes());
                (
                    "Fetch.fulfillRequest",
                    json!({"requestId": id, "responseCode": status, "responseHeaders": headers, "body": body}),
                )
            }
        };
        self.connection.send(Some(session), method, params);
    }

    pub(super) fn password_asked(&self, session: &SessionId, params: &Value) {
        let (id, challenge) = (&params["requestId"], &params["authChallenge"]);
        let overrides = &mut self.state.lock().overrides;
        // Lightpanda leaves the challenge's own origin empty.
        let asker = challenge["origin"]
            .as_str()
            .filter(|origin| !origin.is_empty())
            .or(params["request"]["url"].as_str());
        let asker = asker.and_then(|url| Url::parse(url).ok()).map(|url| url.origin().ascii_serialization());
        let is_proxy = text(&challenge["source"]).eq_ignore_ascii_case("proxy");
        let is_own = |login: &&Login| !is_proxy && asker.as_ref() == Some(&login.origin);
        let response = match overrides.login.as_ref().filter(is_own) {
            Some(login) if overrides.answered.as_ref() != Some(id) => {
                json!({"response": "ProvideCredentials", "username": login.user, "password": login.password})
            }
            _ => json!({"response": "CancelAuth"}),
        };
        overrides.answered = Some(id.clone());
        let params = json!({"requestId": id, "authChallengeResponse": response});
        self.connection.send(Some(session), "Fetch.continueWithAuth", params);
    }

    pub(super) async fn change_emulation(&self, change: &Emulation) -> Result<()> {
        let mut emulation = self.state.lock().overrides.emulation.clone();
        emulation.take_over(change);
        // The language goes with the user agent, in one command.
        let mut change = change.clone();
        if change.locale.is_some() || change.user_agent.is_some() {
            (change.locale, change.user_agent) = (emulation.locale.clone(), emulation.user_agent.clone());
        }
        self.resize(change.viewport);
        for session in self.sessions().iter().skip(1) {
            self.send_emulation(session, &change);
        }
        let outcomes = join_all(self.send_emulation(&self.session, &change)).await;
        for error in outcomes.into_iter().filter_map(Result::err) {
            // The locale and the time zone belong to the process, which another tab may have set up.
            if !error.to_string().contains("already in effect") {
                return Err(error);
            }
        }
        self.state.lock().overrides.emulation = emulation;
        Ok(())
    }

    fn send_emulation(&self, session: &SessionId, emulation: &Emulation) -> Vec<Pending> {
        let send = |method, params| self.connection.send(Some(session), method, params);
        let mut sent = Vec::new();
        if let Some(dark) = emulation.dark {
            let scheme =
                json!({"name": "prefers-color-scheme", "value": if dark { "dark" } else { "light" }});
            sent.push(send("Emulation.setEmulatedMedia", json!({"features": [scheme]})));
        }
        if let Some(timezone) = &emulation.timezone {
            sent.push(send("Emulation.setTimezoneOverride", json!({"timezoneId": timezone})));
        }
        if let Some(locale) = &emulation.locale {
            sent.push(send("Emulation.setLocaleOverride", json!({"locale": locale})));
        }
        if emulation.locale.is_some() || emulation.user_agent.is_some() {
            let mut params = json!({"userAgent": emulation.user_agent.as_deref().unwrap_or_default()});
            if let Some(locale) = &emulation.locale {
                params["acceptLanguage"] = locale.as_str().into();
            }
            sent.push(send("Emulation.setUserAgentOverride", params));
        }
        if let Some(offline) = emulation.offline {
            let params =
                json!({"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
            sent.push(send("Network.emulateNetworkConditions", params));
        }
        sent
    }
}
