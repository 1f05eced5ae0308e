//! Sessions, tabs and everything that is done to a page, written once for every engine.

pub mod act;
mod actor;
mod aim;
mod console;
mod effect;
pub mod files;
mod keys;
mod link;
mod live;
mod mirror;
mod network;
mod notes;
mod reaction;
pub mod read;
mod refs;
pub mod routes;
mod session;
mod settings;
mod settle;
mod storage;
mod tab;
mod target;
pub mod urls;
mod world;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use parking_lot::Mutex;

pub use self::actor::Actor;
use self::files::Files;
use self::link::Link;
pub use self::session::Session;
pub use self::tab::Tab;
pub use self::target::Target;
pub use self::world::TreeSource;
use crate::error::{Error, Result};
use crate::launch::{Origin, platform};

const MAX_SESSIONS: usize = 200;
const DEFAULT_SESSION: &str = "default";

pub struct Options {
    pub origin: Origin,
    pub files: Files,
    /// The limit on one call.
    pub timeout: Duration,
    /// The session of calls that name none.
    pub session: Option<String>,
    pub tree: Option<TreeSource>,
    /// With `{query}` in it.
    pub search_url: String,
}

/// What all sessions of a server have in common.
pub struct Common {
    pub options: Options,
    link: Link,
    last_tab: AtomicU64,
    last_ref: Arc<AtomicU64>,
}

/// What a tool gives back.
#[derive(Debug, Default)]
pub struct Answer {
    pub text: String,
    pub is_json: bool,
    /// The bytes and their MIME type.
    pub image: Option<(Vec<u8>, &'static str)>,
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<serde_json::Value> for Answer {
    fn from(json: serde_json::Value) -> Self {
        Self { text: json.to_string(), is_json: true, image: None }
    }
}

pub struct Browser {
    common: Arc<Common>,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
}

impl Browser {
    /// Starts nothing: the first call that needs a browser does.
    pub fn new(options: Options) -> Self {
        let link = Link::new(options.origin.clone());
        let common = Common { options, link, last_tab: AtomicU64::new(0), last_ref: Arc::default() };
        Self { common: Arc::new(common), sessions: Mutex::default() }
    }

    pub fn options(&self) -> &Options {
        &self.common.options
    }

    fn session_name<'a>(&'a self, name: Option<&'a str>) -> &'a str {
        name.or(self.options().session.as_deref()).unwrap_or(DEFAULT_SESSION)
    }

    pub fn session(&self, name: Option<&str>) -> Result<Arc<Session>> {
        let name = self.session_name(name);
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
        let uses_profile = name == DEFAULT_SESSION && self.options().origin.has_lasting_profile();
        let session = Session::new(name, uses_profile, self.common.clone());
        sessions.insert(name.into(), session.clone());
        Ok(session)
    }

    /// Gives the ids of the tabs that were closed.
    pub async fn close_session(&self, session: &Session) -> Vec<String> {
        self.sessions.lock().remove(&session.name);
        session.close().await
    }

    pub fn health(&self) -> serde_json::Value {
        let running = self.common.link.running();
        let identity = running.as_ref().map(|running| running.engine.identity());
        let browser_mb = running.as_ref().and_then(|running| running.memory_mb());
        serde_json::json!({
            "ok": true,
            "engine": identity.as_ref().map(|identity| identity.engine).or(self.options().origin.engine_name()),
            "version": identity.map(|identity| identity.version),
            "identity": running.as_ref().and_then(|running| running.identity.as_deref()),
            "connected": running.is_some(),
            "tabs": self.sessions.lock().values().map(|session| session.live_tabs().len()).sum::<usize>(),
            "memory_mb": platform::own_memory_mb().unwrap_or_default() + browser_mb.unwrap_or_default(),
            "jmcp_version": env!("CARGO_PKG_VERSION"),
        })
    }

    /// Leaves nothing behind: no launched browser, and no tab of jmcp's own in an attached one.
    pub async fn shut_down(&self) {
        let sessions: Vec<_> = self.sessions.lock().drain().map(|(_, session)| session).collect();
        if matches!(self.options().origin, Origin::Attach { .. }) {
            let closing = futures::future::join_all(sessions.iter().map(|session| session.close()));
            let _ = tokio::time::timeout(Duration::from_secs(2), closing).await;
        }
        self.common.link.stop().await;
    }
}
