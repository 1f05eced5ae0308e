//! Request interception and HTTP logins.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    self, AuthChallengeResponse, AuthChallengeResponseResponse, HeaderEntry,
};
use chromiumoxide_cdp::cdp::browser_protocol::{network, page};
use futures::future::try_join_all;
use url::Url;

use super::SessionId;
use super::network::CdpRequest;
use super::page::CdpPage;
use crate::driver::fields::messages;
use crate::engine::{Emulation, Interception, Login, Observer, Page, PausedRequest};
use crate::error::Result;
use crate::wire::Pending;

messages! {
    pub(super) struct RequestPaused {
        request_id: String,
        request: CdpRequest,
        frame_id: String,
        resource_type: String,
        /// The request's id in the `Network` domain.
        network_id: String,
        /// Only once the response has come.
        response_status_code: Option<u16>,
        response_headers: Vec<ResponseHeader>,
        /// Only in `Fetch.authRequired`.
        auth_challenge: AuthChallenge,
    }

    pub(super) struct ResponseHeader {
        name: String,
        value: String,
    }

    pub(super) struct AuthChallenge {
        source: String,
        origin: String,
    }
}

/// Kept, since each frame that moves to a process of its own needs them again.
#[derive(Clone, Default)]
pub(super) struct CdpOverrides {
    pub intercepts: bool,
    pub is_confined: bool,
    pub login: Option<Login>,
    pub emulation: Emulation,
    /// The request that last got the login. Asked again, it has been turned down.
    answered: Option<String>,
}

impl CdpPage {
    pub(super) fn sessions(&self) -> Vec<SessionId> {
        let remote = self.state.lock().remote_frames.values().cloned().collect::<Vec<_>>();
        std::iter::once(self.session.clone()).chain(remote).collect()
    }

    pub(super) fn service_workers(&self) -> Vec<SessionId> {
        self.state.lock().service_workers.clone()
    }

    /// For a session that has just begun.
    pub(super) fn repeat_fetch(&self, session: &SessionId) {
        let overrides = self.state.lock().overrides.clone();
        if overrides.intercepts || overrides.login.is_some() {
            self.switch_fetch(session);
        }
    }

    pub(super) async fn change_fetch(&self, change: impl FnOnce(&mut CdpOverrides)) -> Result<()> {
        change(&mut self.state.lock().overrides);
        let mut sent = self
            .sessions()
            .into_iter()
            .chain(self.service_workers())
            .map(|session| self.switch_fetch(&session));
        let own = sent.next();
        sent.for_each(drop);
        try_join_all(own).await.map(drop)
    }

    pub(super) fn switch_fetch(&self, session: &SessionId) -> Pending {
        let CdpOverrides { intercepts, login, .. } = self.state.lock().overrides.clone();
        let of_login = login.as_ref().map(|login| format!("{}/*", login.origin));
        let wanted = intercepts.then(|| "*".to_owned()).or(of_login);
        let mut patterns = self.dialect.own_patterns();
        patterns
            .extend(wanted.map(|url| fetch::RequestPattern { url_pattern: Some(url), ..Default::default() }));
        if patterns.is_empty() {
            return self.send_in(session, fetch::DisableParams::default());
        }
        let patterns = Some(patterns);
        self.send_in(session, fetch::EnableParams { patterns, handle_auth_requests: Some(login.is_some()) })
    }

    pub(super) fn confine_session(&self, session: &SessionId) -> Pending {
        let source = format!("({})()", crate::driver::CONFINE);
        self.send_in(session, page::AddScriptToEvaluateOnNewDocumentParams::new(source))
    }

    /// `url` is the request's own, or that of its next hop.
    pub(super) fn decide(&self, paused: &RequestPaused, url: &str) -> Interception {
        self.observer.interception(&PausedRequest {
            method: &paused.request.method,
            url,
            origin: paused.request.origin_header(),
            opens_page: paused.resource_type == "Document" && *paused.frame_id == *self.main_frame(),
        })
    }

    pub(super) fn request_paused(&self, session: &SessionId, paused: RequestPaused) {
        let Some(paused) = self.dialect.request_paused(self, paused) else { return };
        let id = paused.request_id.clone();
        match self.decide(&paused, &paused.request.url) {
            Interception::Pass => self.send_in(session, fetch::ContinueRequestParams::new(id)),
            Interception::Block => self
                .send_in(session, fetch::FailRequestParams::new(id, network::ErrorReason::BlockedByClient)),
            Interception::Fulfil { status, headers, body } => {
                let headers = headers.into_iter().map(|(name, value)| HeaderEntry { name, value });
                let command = fetch::FulfillRequestParams {
                    response_headers: Some(headers.collect()),
                    body: Some(BASE64_STANDARD.encode(body.as_bytes()).into()),
                    ..fetch::FulfillRequestParams::new(id, status)
                };
                self.send_in(session, command)
            }
        };
    }

    pub(super) fn password_asked(&self, session: &SessionId, paused: RequestPaused) {
        let RequestPaused { request_id: id, request, auth_challenge: challenge, .. } = paused;
        let overrides = &mut self.state.lock().overrides;
        let asker = Url::parse(self.dialect.challenger(&challenge.origin, &request.url));
        let asker = asker.ok().map(|url| url.origin().ascii_serialization());
        let is_proxy = challenge.source.eq_ignore_ascii_case("proxy");
        let is_own = |login: &&Login| !is_proxy && asker.as_ref() == Some(&login.origin);
        let response = match overrides.login.as_ref().filter(is_own) {
            Some(login) if overrides.answered.as_ref() != Some(&id) => AuthChallengeResponse {
                response: AuthChallengeResponseResponse::ProvideCredentials,
                username: Some(login.user.clone()),
                password: Some(login.password.clone()),
            },
            _ => AuthChallengeResponse::new(AuthChallengeResponseResponse::CancelAuth),
        };
        overrides.answered = Some(id.clone());
        self.send_in(session, fetch::ContinueWithAuthParams::new(id, response));
    }
}
