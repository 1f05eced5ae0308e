//! The default session of a client that has no `Mcp-Session-Id`.
//!
//! Nothing in such a request tells one client from another, and a shared default would hand one
//! user's logins to the next. So each connection gets a session with a name, and is told the name.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::http::request::Parts;

use crate::browser::Client;
use crate::mcp::Context;
use crate::wire::http_server::Peer;

#[derive(Clone)]
pub struct Stateless {
    pub session: String,
    told: Arc<AtomicBool>,
}

impl Stateless {
    fn fresh() -> Self {
        Self { session: Client::fresh_name(), told: Arc::default() }
    }

    /// For a new connection. Once it has a session, it may be idle for as long as that lasts.
    pub(super) fn peer(session_ttl: Duration) -> Peer {
        let (own, mut peer) = (Self::fresh(), Peer::default());
        let has_session = own.told.clone();
        peer.extensions.insert(ConnectInfo(own));
        peer.extra_wait = Some(Box::new(move || match has_session.load(Ordering::Relaxed) {
            true => session_ttl,
            false => Duration::ZERO,
        }));
        peer
    }

    /// Marks a request that came over this connection. A proxy's connection carries many clients.
    pub(super) fn mark(self, request: &mut Parts) {
        let proxied = ["forwarded", "x-forwarded-for", "x-real-ip", "via"]
            .iter()
            .any(|name| request.headers.contains_key(*name));
        request.extensions.insert(if proxied { Self::fresh() } else { self });
    }

    pub fn of(context: &Context) -> Option<&Self> {
        context.extensions.get::<Parts>()?.extensions.get()
    }

    /// What to add to the answer to a call that named no session.
    pub fn advice(&self, in_use: bool, failed: bool) -> Option<String> {
        match in_use {
            true if self.told.swap(true, Ordering::Relaxed) => None,
            true => Some(format!(
                "Pass session=\"{}\" in later calls to keep these tabs and cookies.",
                self.session
            )),
            false => failed.then(|| "If an earlier answer named a session, pass it.".into()),
        }
    }
}
