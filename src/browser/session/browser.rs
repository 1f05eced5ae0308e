//! The browser that a server's sessions share, and the list of those sessions.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use parking_lot::Mutex;

use super::activity::Activity;
use super::connection::BrowserConnection;
use super::{Options, Session};
use crate::browser::answer::Health;
use crate::error::{Error, Result};
use crate::launch::{EngineKind, Origin, Running};
use crate::os;
use crate::policy::view::Key;
use crate::timing::TIMING;
use crate::wire::cleanup;

const MAX_SESSIONS: usize = 200;
pub(super) const DEFAULT_SESSION: &str = "default";

/// What the sessions of a server have in common. On a Grid, each has a connection of its own.
#[derive(Clone)]
pub(super) struct Common {
    pub options: Arc<Options>,
    pub connection: Arc<BrowserConnection>,
    pub last_tab: Arc<AtomicU64>,
    pub last_ref: Arc<AtomicU64>,
}

pub struct Browser {
    common: Arc<Common>,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
    /// The default sessions of connected clients, which are never idle.
    pinned: Mutex<HashSet<String>>,
    pub activity: Mutex<Activity>,
    /// The live view's origin on loopback, once it listens.
    pub view_origin: tokio::sync::OnceCell<String>,
    /// Opens all of the view.
    pub view_key: Key,
    /// How many views are open.
    pub watchers: AtomicUsize,
}

impl Browser {
    /// Starts nothing: the first call that needs a browser does.
    pub fn new(options: Options) -> Arc<Self> {
        let connection = Arc::new(BrowserConnection::new(&options));
        let common = Common {
            options: Arc::new(options),
            connection,
            last_tab: Arc::default(),
            last_ref: Arc::default(),
        };
        Arc::new(Self {
            common: Arc::new(common),
            sessions: Mutex::default(),
            pinned: Mutex::default(),
            activity: Mutex::default(),
            view_origin: Default::default(),
            view_key: Key::fresh(),
            watchers: AtomicUsize::new(0),
        })
    }

    pub fn options(&self) -> &Arc<Options> {
        &self.common.options
    }

    pub fn sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().values().cloned().collect()
    }

    /// Keeps the session of that name from expiring.
    pub(super) fn pin(&self, name: &str) {
        self.pinned.lock().insert(name.into());
    }

    /// Closes the session of a client that has gone.
    pub(super) fn unpin_and_close(&self, name: &str) {
        self.pinned.lock().remove(name);
        self.close_later(|other, _| other == name);
    }

    pub(super) fn existing_session(&self, name: &str) -> Option<Arc<Session>> {
        self.sessions.lock().get(name).cloned()
    }

    pub(super) fn session(&self, name: &str, is_default: bool) -> Result<Arc<Session>> {
        let mut sessions = self.sessions.lock();
        if let Some(session) = sessions.get(name) {
            return Ok(session.clone());
        }
        sessions.retain(|_, session| Arc::strong_count(session) > 1 || session.holds_anything());
        if sessions.len() >= MAX_SESSIONS {
            return Err(Error::Input(format!(
                "There are {MAX_SESSIONS} sessions already. Close one with close_session."
            )));
        }
        let origin = &self.options().origin;
        let common = match origin.is_one_for_each_session() {
            true => Arc::new(Common {
                connection: Arc::new(BrowserConnection::new(self.options())),
                ..(*self.common).clone()
            }),
            false => self.common.clone(),
        };
        let shown = if is_default { DEFAULT_SESSION } else { name };
        let session = Session::new(shown, is_default && origin.has_lasting_profile(), common);
        sessions.insert(name.into(), session.clone());
        Ok(session)
    }

    /// Gives the ids of the tabs that were closed.
    pub async fn close_session(&self, session: &Arc<Session>) -> Vec<String> {
        self.sessions.lock().retain(|_, other| !Arc::ptr_eq(other, session));
        session.close().await
    }

    fn close_later(&self, is_over: impl Fn(&str, &Arc<Session>) -> bool) {
        let over: Vec<_> = self.sessions.lock().extract_if(|name, session| is_over(name, session)).collect();
        for (_, session) in over {
            cleanup::spawn(
                async move { drop(tokio::time::timeout(TIMING.session_close, session.close()).await) },
            );
        }
    }

    /// Closes each session that has had no call for `ttl`, unless it is a connected client's own. Never returns.
    pub async fn expire_sessions(&self, ttl: Duration) {
        loop {
            tokio::time::sleep((ttl / 4).min(TIMING.idle_poll)).await;
            let pinned = self.pinned.lock().clone();
            self.close_later(|name, session| !pinned.contains(name) && session.idle_for() > ttl);
        }
    }

    /// Closes a launched browser that has had no tab and no call for `idle`. Never returns.
    pub async fn rest_when_idle(&self, idle: Duration) {
        let is_unused = || {
            self.sessions().iter().all(|session| session.idle_for() > idle && session.live_tabs().is_empty())
        };
        let mut last_used = tokio::time::Instant::now();
        loop {
            tokio::time::sleep((idle / 4).min(TIMING.idle_poll)).await;
            let is_launched = matches!(self.options().origin, Origin::Launch { .. })
                && self.common.connection.running().is_some();
            if !is_launched || !is_unused() {
                last_used = tokio::time::Instant::now();
            } else if last_used.elapsed() > idle / 2 {
                let (sessions, patience) = (self.sessions(), TIMING.storage_carry + self.options().timeout);
                let logins =
                    futures::future::try_join_all(sessions.iter().map(|session| session.logins_in_browser()));
                if let Ok(Ok(logins)) = tokio::time::timeout(patience, logins).await
                    && is_unused()
                {
                    for (session, logins) in sessions.iter().zip(logins) {
                        logins.into_iter().for_each(|logins| session.carry(logins));
                    }
                    self.common.connection.stop().await;
                }
            }
        }
    }

    /// For a caller that wants to know at once whether there is a browser.
    pub async fn connect(&self) -> Result<()> {
        let connection = &self.common.connection;
        tokio::time::timeout(self.options().timeout, connection.connect())
            .await
            .map_err(|_| connection.still_connecting())?
            .map(drop)
    }

    /// A browser that is connected, if there is one.
    pub fn running(&self) -> Option<Arc<Running>> {
        let of_a_session =
            || self.sessions.lock().values().find_map(|session| session.common.connection.running());
        self.common.connection.running().or_else(of_a_session)
    }

    pub async fn health(&self) -> Health {
        let is_silent = self.common.connection.is_silent().await;
        let running = self.running();
        let identity = running.as_ref().map(|running| running.engine.identity());
        let browser_mb = running.as_ref().and_then(|running| running.memory_mb());
        let chosen = self.options().origin.engine().map(EngineKind::name);
        Health {
            engine: identity.as_ref().map(|identity| identity.engine).or(chosen),
            version: identity.map(|identity| identity.version),
            identity: running.as_ref().and_then(|running| running.identity.clone()),
            is_running: running.is_some(),
            is_silent,
            tabs: self.sessions.lock().values().map(|session| session.live_tabs().len()).sum(),
            memory_mb: os::memory_mb(&[std::process::id()]).unwrap_or_default()
                + browser_mb.unwrap_or_default(),
            tasks: tokio::runtime::Handle::current().metrics().num_alive_tasks(),
        }
    }

    /// Leaves nothing behind: no launched browser, and no tab of jmcp's own in an attached one.
    pub async fn shut_down(&self) {
        let sessions: Vec<_> = self.sessions.lock().drain().map(|(_, session)| session).collect();
        if !matches!(self.options().origin, Origin::Launch { .. }) {
            let closing = futures::future::join_all(sessions.iter().map(|session| session.close()));
            let _ = tokio::time::timeout(TIMING.sessions_close_at_exit, closing).await;
        }
        drop(sessions);
        self.common.connection.stop().await;
        cleanup::finished().await;
    }
}
