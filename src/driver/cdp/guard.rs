//! What a guarded browser needs besides each page's interception.
//!
//! A page's interception misses workers that outlive it, and lets its paused requests go when the tab closes. So the
//! browser's own session pauses every request a second time, and passes those that a page's observer has allowed.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::{fetch, page};
use chromiumoxide_cdp::cdp::js_protocol::{debugger, runtime};

use super::command::send;
use super::overrides::{RequestPaused, resume};
use super::page::CdpPage;
use super::{Cdp, SessionId, targets};
use crate::driver::sockets;
use crate::engine::{Decision, Interception, Interest, Observer, PausedRequest};
use crate::wire::Pending;

/// The global through which the socket guard reports. It is taken away before the page can see it.
pub(super) const BINDING: &str = "jmcpSockets";
const MOST_ALLOWED: usize = 2000;

/// The requests that a page's observer has allowed, and that the browser's session has not paused yet.
#[derive(Default)]
pub(super) struct AllowedRequests(VecDeque<u64>);

impl RequestPaused {
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.network_id, &self.request.method, &self.request.url, &self.request.post_data)
            .hash(&mut hasher);
        hasher.finish()
    }
}

impl AllowedRequests {
    pub fn add(&mut self, fingerprint: u64) {
        self.0.drain(..self.0.len().saturating_sub(MOST_ALLOWED));
        self.0.push_back(fingerprint);
    }

    fn take(&mut self, fingerprint: u64) -> bool {
        self.0.iter().position(|other| *other == fingerprint).and_then(|at| self.0.remove(at)).is_some()
    }
}

impl Cdp {
    pub(super) async fn guard_browser(&self) -> crate::error::Result<()> {
        let all = fetch::RequestPattern { url_pattern: Some("*".into()), ..Default::default() };
        self.send(fetch::EnableParams { patterns: Some(vec![all]), handle_auth_requests: None }).done().await
    }

    pub(super) fn paused_in_browser(&self, paused: RequestPaused) {
        let is_allowed = self.registry.lock().allowed.take(paused.fingerprint());
        let decision = if is_allowed || !paused.request.url.starts_with("http") {
            Decision::Now(Interception::Pass)
        } else {
            let request = PausedRequest { id: None, is_stray: true, ..paused.to_request(&paused.frame_id) };
            match self.claimant(&request) {
                Some(page) => page.observer.interception(request),
                None => Decision::Now(Interception::Block),
            }
        };
        let connection = self.connection.clone();
        decision.then(move |outcome| resume(&connection, None, paused.request_id, outcome));
    }

    /// `None` also if the request may be of either of two contexts, whose users must not learn of each other.
    fn claimant(&self, request: &PausedRequest) -> Option<Arc<CdpPage>> {
        let pages: Vec<_> = self.registry.lock().pages.values().cloned().collect();
        let ranked: Vec<_> = pages.into_iter().map(|page| (page.observer.interest(request), page)).collect();
        let (most, best) = ranked.iter().max_by_key(|(interest, _)| *interest)?;
        let has_rival =
            ranked.iter().any(|(interest, page)| interest == most && page.context != best.context);
        (*most != Interest::None && !has_rival).then(|| best.clone())
    }
}

fn socket_guard() -> String {
    let guard = sockets::guard("");
    format!(
        "{{ const report = globalThis.{BINDING}; delete globalThis.{BINDING}; ({guard})(report ?? (() => {{}})); }}"
    )
}

impl CdpPage {
    pub(super) fn guard_documents(&self, session: &SessionId) {
        if self.setup.pages.is_guarded {
            self.send_in(session, runtime::AddBindingParams::new(BINDING));
            let command = page::AddScriptToEvaluateOnNewDocumentParams {
                run_immediately: Some(true),
                ..page::AddScriptToEvaluateOnNewDocumentParams::new(socket_guard())
            };
            self.send_in(session, command);
        }
    }

    /// A command can be overtaken by the worker's start, so a worker is also stopped before its script.
    pub(super) fn guard_worker(&self, session: &SessionId) {
        if self.setup.pages.is_guarded {
            self.send_in(session, runtime::AddBindingParams::new(BINDING));
            self.send_in(session, debugger::EnableParams::default());
            let before_script = debugger::SetInstrumentationBreakpointInstrumentation::BeforeScriptExecution;
            self.send_in(session, debugger::SetInstrumentationBreakpointParams::new(before_script));
            self.send_in(session, targets::auto_attach(&["worker"]));
            self.run_socket_guard(session);
        }
    }

    fn run_socket_guard(&self, session: &SessionId) -> Pending {
        let command = runtime::EvaluateParams::new(socket_guard());
        self.send_in(session, runtime::EvaluateParams { disable_breaks: Some(true), ..command })
    }

    /// A service worker keeps its breakpoint, since it may be started again.
    pub(super) fn worker_paused(&self, session: &SessionId) {
        let restarts = self.state.lock().service_workers.contains(session);
        let (guarded, connection, session) =
            (self.run_socket_guard(session), self.connection.clone(), session.clone());
        tokio::spawn(async move {
            guarded.await.map(|_| match restarts {
                true => drop(send(&connection, Some(&session), debugger::ResumeParams::default())),
                false => drop(send(&connection, Some(&session), debugger::DisableParams::default())),
            })
        });
    }

    pub(super) fn socket_paused(&self, session: &SessionId, context: i64, report: &str) {
        let in_frame = self.state.lock().remote_frames.values().any(|other| other == session);
        let (connection, session) = (self.connection.clone(), session.clone());
        let answer = move |function: String| {
            let command = runtime::CallFunctionOnParams {
                execution_context_id: Some(runtime::ExecutionContextId::new(context)),
                ..runtime::CallFunctionOnParams::new(function)
            };
            send(&connection, Some(&session), command);
        };
        sockets::answer_report(report, in_frame, |request| self.observer.interception(request), answer);
    }
}
