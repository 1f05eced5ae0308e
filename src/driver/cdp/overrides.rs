//! Request interception and HTTP logins.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    self, AuthChallengeResponse, AuthChallengeResponseResponse, HeaderEntry,
};
use chromiumoxide_cdp::cdp::browser_protocol::{network, page};
use futures::future::try_join_all;
use url::Url;

use super::network::{CdpRequest, headers};
use super::page::CdpPage;
use super::{SessionId, command};
use crate::driver::fields::messages;
use crate::engine::{Emulation, Interception, Login, Observer, PausedRequest, RequestBody, RequestKind};
use crate::error::Result;
use crate::wire::{Connection, Pending};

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

impl RequestPaused {
    pub(super) fn to_request(&self, top_frame: &str) -> PausedRequest {
        let CdpRequest { method, url, has_post_data, post_data, .. } = &self.request;
        let in_frame = self.frame_id != top_frame;
        PausedRequest {
            id: Some(self.network_id.clone()).filter(|id| !id.is_empty()),
            method: method.clone(),
            url: url.clone(),
            headers: headers(self.request.headers.clone()),
            body: match post_data {
                Some(text) => RequestBody::Text(text.clone()),
                None if *has_post_data => RequestBody::Unknown,
                None => RequestBody::None,
            },
            kind: match self.resource_type.as_str() {
                "Document" if in_frame => RequestKind::Frame,
                "Document" => RequestKind::Page,
                "Image" | "Script" | "Stylesheet" | "Font" | "Media" | "TextTrack" | "Manifest" => {
                    RequestKind::Asset
                }
                "Ping" | "CSPViolationReport" => RequestKind::Beacon,
                _ => RequestKind::Data,
            },
            is_image: matches!(self.resource_type.as_str(), "Image" | "Media"),
            in_frame,
            is_stray: false,
        }
    }
}

pub(super) fn resume(
    connection: &Connection,
    session: Option<&SessionId>,
    id: String,
    outcome: Interception,
) {
    let entries = |headers: crate::engine::Headers| {
        Some(headers.into_iter().map(|(name, value)| HeaderEntry { name, value }).collect())
    };
    match outcome {
        Interception::Pass => command::send(connection, session, fetch::ContinueRequestParams::new(id)),
        Interception::PassWith(headers) => {
            let command = fetch::ContinueRequestParams {
                headers: entries(headers),
                ..fetch::ContinueRequestParams::new(id)
            };
            command::send(connection, session, command)
        }
        Interception::Block => {
            let command = fetch::FailRequestParams::new(id, network::ErrorReason::BlockedByClient);
            command::send(connection, session, command)
        }
        Interception::Fulfil { status, headers, body } => {
            let command = fetch::FulfillRequestParams {
                response_headers: entries(headers),
                body: Some(BASE64_STANDARD.encode(body.as_bytes()).into()),
                ..fetch::FulfillRequestParams::new(id, status)
            };
            command::send(connection, session, command)
        }
    };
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
        let pages = &self.setup.pages;
        if overrides.intercepts
            || overrides.login.is_some()
            || pages.is_guarded
            || !pages.watched.parts.is_empty()
        {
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
        let wanted = (intercepts || self.setup.pages.is_guarded).then(|| "*".to_owned()).or(of_login);
        let mut patterns = self.dialect.own_patterns(&self.setup.pages.watched);
        patterns
            .extend(wanted.map(|url| fetch::RequestPattern { url_pattern: Some(url), ..Default::default() }));
        let patterns = Some(patterns);
        self.send_in(session, fetch::EnableParams { patterns, handle_auth_requests: Some(login.is_some()) })
    }

    pub(super) fn confine_session(&self, session: &SessionId) -> Pending {
        let source = format!("({})()", crate::driver::CONFINE);
        self.send_in(session, page::AddScriptToEvaluateOnNewDocumentParams::new(source))
    }

    pub(super) fn request_paused(&self, session: &SessionId, paused: RequestPaused) {
        let Some(paused) = self.dialect.request_paused(self, paused) else { return };
        let (connection, session) = (self.connection.clone(), session.clone());
        let guarded = self.cdp.upgrade().filter(|_| self.setup.pages.is_guarded);
        // Each of its tabs would be asked. The browser's session pauses it again, and asks one.
        if guarded.is_some() && self.state.lock().service_workers.contains(&session) {
            return resume(&connection, Some(&session), paused.request_id, Interception::Pass);
        }
        self.observer.interception(paused.to_request(&self.target)).then(move |outcome| {
            if let Some(cdp) = guarded.filter(|_| outcome.passes()) {
                cdp.registry.lock().allowed.add(paused.fingerprint());
            }
            resume(&connection, Some(&session), paused.request_id, outcome);
        });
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
