//! Request interception and HTTP logins.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use url::Url;

use super::Bidi;
use super::network::RequestEvent;
use super::page::BidiPage;
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{Decision, Headers, Interception, Login, Observer};
use crate::error::Result;
use crate::wire::{Connection, Pending};

messages! {
    struct NewIntercept {
        intercept: String,
    }
}

#[derive(Default)]
pub(super) struct BidiOverrides {
    /// The browser's id of each intercept in force.
    requests: Option<String>,
    challenges: Option<String>,
    login: Option<Login>,
    /// The request that last got the login. Asked again, it has been turned down.
    answered: Option<String>,
}

impl BidiPage {
    async fn add_intercept(&self, phase: &str) -> Result<String> {
        let params = json!({"phases": [phase], "contexts": [&*self.id]});
        let reply: NewIntercept = self.connection.send(None, "network.addIntercept", params).fields().await?;
        Ok(reply.intercept)
    }

    pub(super) async fn switch_interception(&self, on: bool) -> Result<()> {
        let held = self.state.lock().overrides.requests.take();
        let held = match held {
            None if on => Some(self.add_intercept("beforeRequestSent").await?),
            Some(id) if !on => {
                self.connection.send(None, "network.removeIntercept", json!({"intercept": id})).await?;
                None
            }
            unchanged => unchanged,
        };
        self.state.lock().overrides.requests = held;
        Ok(())
    }

    pub(super) async fn keep_login(&self, login: &Login) -> Result<()> {
        if self.state.lock().overrides.challenges.is_none() {
            let id = self.add_intercept("authRequired").await?;
            self.state.lock().overrides.challenges = Some(id);
        }
        self.state.lock().overrides.login = Some(login.clone());
        Ok(())
    }

    fn login_for(&self, event: &RequestEvent) -> Option<Value> {
        let overrides = &mut self.state.lock().overrides;
        let request = &event.request;
        let origin = Url::parse(&request.url).ok()?.origin().ascii_serialization();
        let is_repeat = overrides.answered.replace(request.id.clone()).as_ref() == Some(&request.id);
        let login = overrides.login.as_ref().filter(|login| login.origin == origin)?;
        (event.response.status == 401 && !is_repeat)
            .then(|| json!({"type": "password", "username": login.user, "password": login.password}))
    }
}

pub(super) fn resume(connection: &Connection, request: &str, outcome: Interception) {
    let list = |headers: Headers| {
        let entry = |(name, value)| json!({"name": name, "value": {"type": "string", "value": value}});
        headers.into_iter().map(entry).collect::<Value>()
    };
    let mut params = json!({"request": request});
    let method = match outcome {
        Interception::Pass => "network.continueRequest",
        Interception::PassWith(headers) => {
            params["headers"] = list(headers);
            "network.continueRequest"
        }
        Interception::Block => "network.failRequest",
        Interception::Fulfil { status, headers, body } => {
            params["statusCode"] = status.into();
            params["headers"] = list(headers);
            params["body"] = json!({"type": "base64", "value": BASE64_STANDARD.encode(body.as_bytes())});
            "network.provideResponse"
        }
    };
    connection.send(None, method, params);
}

impl Bidi {
    pub(super) fn watch_hosts(&self) -> Option<Pending> {
        let hosts = Some(self.setup.pages.watched.hosts).filter(|hosts| !hosts.is_empty())?;
        let patterns: Value = hosts.iter().map(|host| json!({"type": "pattern", "hostname": host})).collect();
        Some(
            self.send(
                "network.addIntercept",
                json!({"phases": ["beforeRequestSent"], "urlPatterns": patterns}),
            ),
        )
    }

    /// A request whose tab is no longer driven must go on too.
    pub(super) fn decide(&self, page: Option<&BidiPage>, context: &str, event: &RequestEvent) {
        let ask = |page: &BidiPage| page.observer.interception(event.to_request(context, &page.id));
        let (connection, id) = (self.connection.clone(), event.request.id.clone());
        page.map_or(Decision::Now(Interception::Pass), ask)
            .then(move |outcome| resume(&connection, &id, outcome));
    }

    pub(super) fn password_asked(&self, page: Option<&BidiPage>, event: &RequestEvent) {
        let request = &event.request.id;
        let answer = match page.and_then(|page| page.login_for(event)) {
            Some(login) => json!({"request": request, "action": "provideCredentials", "credentials": login}),
            None => json!({"request": request, "action": "cancel"}),
        };
        self.send("network.continueWithAuth", answer);
    }
}
