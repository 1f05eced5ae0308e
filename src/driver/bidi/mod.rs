//! WebDriver BiDi, as Firefox and its forks speak it: one session, which covers the whole browser.

mod console;
mod contexts;
mod cookies;
mod emulation;
mod focus;
mod guard;
mod input;
mod keys;
mod navigation;
mod network;
mod opening;
mod overrides;
mod page;
mod remote_value;
mod route;
mod script;

use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use futures::future::{join_all, try_join_all};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::timeout;

use self::contexts::{ContextInfo, ContextRegistry};
use self::page::BidiPage;
use super::fields::{ReadFields, messages};
use super::prompts;
use crate::content::state::site_with_scheme;
use crate::engine::{
    Abilities, ContextId, Cookie, Engine, Event, ForeignTab, Identity, Observer, Page, Setup,
};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::transport::Transport;
use crate::wire::{Connection, Listener, Pending, cleanup};

/// The user context of the browser's own profile.
const OWN_PROFILE: &str = "default";
const MAX_BODY_BYTES: u64 = 32 << 20;
const LOCKED: &str = "This Firefox debug port already has its one client, or had one that left without ending \
    its session, which keeps the port locked. Close the other client. If there is none, restart the browser.";

messages! {
    struct NewSession {
        capabilities: SessionCapabilities,
    }

    struct SessionCapabilities {
        browser_version: String,
        platform_name: String,
    }

    struct NewUserContext {
        user_context: String,
    }

    struct ContextTree {
        contexts: Vec<ContextInfo>,
    }
}

pub struct Bidi {
    me: Weak<Self>,
    connection: Connection,
    setup: Setup,
    version: OnceLock<String>,
    registry: Mutex<ContextRegistry>,
    /// Shared by tabs that are opening, or held by the one that is getting input.
    focus: Arc<tokio::sync::RwLock<()>>,
    /// Held while a tab is opened in somebody else's browser. True once that has been seen to hang.
    creation_hangs: tokio::sync::Mutex<bool>,
    /// The session is a WebDriver server's, which also ends it.
    borrows_session: bool,
    is_on_macos: OnceLock<bool>,
}

impl Bidi {
    pub const ABILITIES: Abilities = Abilities::LAYOUT
        .union(Abilities::SCREENSHOTS)
        .union(Abilities::DIALOGS)
        .union(Abilities::CLOSED_ROOTS)
        .union(Abilities::PDF)
        .union(Abilities::EMULATION)
        .union(Abilities::SHARED_STORAGE);

    fn start(transport: Transport, setup: Setup, borrows_session: bool) -> Arc<Self> {
        Arc::new_cyclic(|me: &Weak<Self>| Self {
            me: me.clone(),
            connection: Connection::start(transport, me.clone() as Weak<dyn Listener>),
            setup,
            version: OnceLock::new(),
            registry: Mutex::default(),
            focus: Arc::default(),
            creation_hangs: tokio::sync::Mutex::default(),
            borrows_session,
            is_on_macos: OnceLock::new(),
        })
    }

    /// A port that another client holds is an [`Error::Start`].
    pub async fn connect(transport: Transport, setup: Setup) -> Result<Arc<Self>> {
        let bidi = Self::start(transport, setup, false);
        let prompts = json!({"default": "ignore", "beforeUnload": "ignore"});
        let mut wanted = json!({"capabilities": {"alwaysMatch": {"unhandledPromptBehavior": prompts}}});
        if bidi.setup.pages.ignores_https_errors && bidi.setup.owned {
            wanted["capabilities"]["alwaysMatch"]["acceptInsecureCerts"] = true.into();
        }
        let session: NewSession = bidi.send("session.new", wanted).fields().await.map_err(|error| {
            if says(&error, "Maximum number of active sessions") {
                Error::Start(LOCKED.into())
            } else {
                error
            }
        })?;
        bidi.subscribe(&session.capabilities.browser_version, &session.capabilities.platform_name).await
    }

    /// For the socket of a session that a WebDriver server has made.
    pub async fn join(
        transport: Transport,
        setup: Setup,
        browser_version: &str,
        platform: &str,
    ) -> Result<Arc<Self>> {
        Self::start(transport, setup, true).subscribe(browser_version, platform).await
    }

    async fn subscribe(self: Arc<Self>, browser_version: &str, platform: &str) -> Result<Arc<Self>> {
        let _ = self.is_on_macos.set(platform.to_lowercase().starts_with("mac"));
        let _ = self.version.set(format!("Firefox/{browser_version}"));
        // Whole modules, since a name that an older browser lacks would fail the subscription.
        let events = json!({"events": ["browsingContext", "network", "log"]});
        self.send("session.subscribe", events).await?;
        if self.setup.pages.is_guarded {
            self.guard_browser().await?;
        }
        let mut extras = vec![self.send("session.subscribe", json!({"events": ["input"]}))];
        if self.setup.owned {
            extras.extend(self.watch_hosts());
            extras.extend([self.keep_bodies(None), self.stage_downloads(None)]);
        }
        if let Some(watcher) = prompts::watcher(&self.setup) {
            let channel = json!({"type": "channel", "value": {"channel": "prompts"}});
            extras.push(self.send("session.subscribe", json!({"events": ["script.message"]})));
            extras.push(self.send(
                "script.addPreloadScript",
                json!({"functionDeclaration": watcher, "arguments": [channel]}),
            ));
        }
        if self.setup.owned {
            extras.extend(self.add_init_scripts(None));
        }
        if !self.setup.shared_with_person {
            // Nobody is there to answer the browser's password prompt.
            extras.push(self.send("network.addIntercept", json!({"phases": ["authRequired"]})));
        }
        for error in join_all(extras).await.into_iter().filter_map(Result::err) {
            tracing::debug!(%error, "going on without it");
        }
        Ok(self)
    }

    fn send(&self, method: &'static str, params: Value) -> Pending {
        self.connection.send(None, method, params)
    }

    /// For one tab, or for all.
    fn keep_bodies(&self, tab: Option<&str>) -> Pending {
        let mut params = json!({"dataTypes": ["request", "response"], "maxEncodedDataSize": MAX_BODY_BYTES});
        if let Some(tab) = tab {
            params["contexts"] = json!([tab]);
        }
        self.send("network.addDataCollector", params)
    }

    /// For one tab, or for all.
    fn add_init_scripts(&self, tab: Option<&str>) -> Vec<Pending> {
        let add = |source| {
            let mut params = json!({"functionDeclaration": format!("() => {{\n{source}\n}}")});
            if let Some(tab) = tab {
                params["contexts"] = json!([tab]);
            }
            self.send("script.addPreloadScript", params)
        };
        self.setup.pages.init_scripts.iter().map(add).collect()
    }

    fn stage_downloads(&self, context: Option<&ContextId>) -> Pending {
        let folder = self.setup.download_staging.to_string_lossy();
        let mut params = json!({"downloadBehavior": {"type": "allowed", "destinationFolder": folder}});
        if let Some(context) = context {
            params["userContexts"] = json!([context]);
        }
        self.send("browser.setDownloadBehavior", params)
    }

    /// Every tab of a user context, without its frames.
    async fn tabs(&self, context: &str) -> Result<Vec<ContextInfo>> {
        let tree: ContextTree = self.send("browsingContext.getTree", json!({"maxDepth": 0})).fields().await?;
        Ok(tree.contexts.into_iter().filter(|tab| tab.user_context == context).collect())
    }

    fn is_driven(&self, tab: &ContextInfo) -> bool {
        self.registry.lock().page(&tab.context).is_some()
    }

    /// Sends at once what a newly driven tab needs. The tab works without it, so failures are not told.
    fn prepare(&self, page: &BidiPage, viewport: Option<(u32, u32)>) -> impl Future<Output: Send> + use<> {
        let resizing = viewport.map(|viewport| page.resize(viewport));
        let keeping = (!self.setup.owned).then(|| self.keep_bodies(Some(&page.id)));
        let scripts = (!self.setup.owned).then(|| self.add_init_scripts(Some(&page.id)));
        join_all(resizing.into_iter().chain(keeping).chain(scripts.into_iter().flatten()))
    }

    /// Firefox forgets a `session.end` if the connection closes before its reply, so that is awaited.
    fn disconnect(&self, last_command: &'static str) -> impl Future<Output = ()> + Send + use<> {
        // User contexts outlive a session, so those made here are removed.
        let contexts = std::mem::take(&mut self.registry.lock().user_contexts);
        let remove = |id| self.send("browser.removeUserContext", json!({"userContext": id}));
        let (removing, connection) = (join_all(contexts.iter().map(remove)), self.connection.clone());
        async move {
            let _ = timeout(TIMING.user_context_removal, removing).await;
            let _ = timeout(TIMING.firefox_close, connection.send(None, last_command, json!({}))).await;
            connection.close();
        }
    }
}

/// Covers a connection that fails or is given up half-way, which would leave the port locked.
impl Drop for Bidi {
    fn drop(&mut self) {
        if self.borrows_session {
            self.connection.close();
        } else if self.connection.is_open() {
            cleanup::spawn(self.disconnect("session.end"));
        }
    }
}

#[async_trait]
impl Engine for Bidi {
    fn identity(&self) -> Identity {
        Identity { engine: "firefox", version: self.version.get().cloned().unwrap_or_default() }
    }

    fn is_connected(&self) -> bool {
        self.connection.is_open()
    }

    async fn ping(&self) {
        let _ = self.send("session.status", json!({})).await;
    }

    fn abandon(&self) {
        // Should it get through, the port is free for the next connection.
        self.send("session.end", json!({}));
        self.connection.abandon();
    }

    async fn new_context(&self) -> Result<ContextId> {
        let params = if self.setup.pages.ignores_https_errors {
            json!({"acceptInsecureCerts": true})
        } else {
            json!({})
        };
        let reply: NewUserContext = self.send("browser.createUserContext", params).fields().await?;
        let context = reply.user_context;
        self.registry.lock().user_contexts.insert(context.clone());
        if !self.setup.owned {
            let _ = self.stage_downloads(Some(&context)).await;
        }
        Ok(context)
    }

    async fn close_context(&self, context: &ContextId) -> Result<()> {
        self.registry.lock().user_contexts.remove(context);
        self.send("browser.removeUserContext", json!({"userContext": context})).done().await
    }

    async fn cookies(&self, context: Option<&ContextId>) -> Result<Vec<Cookie>> {
        self.cookies_with_partitions(context).await
    }

    async fn set_cookies(&self, context: Option<&ContextId>, cookies: &[Cookie]) -> Result<()> {
        let set = |cookie: &Cookie| {
            let site = cookie.partition.as_ref().and_then(|partition| partition.top_site.as_deref());
            self.registry.lock().top_sites.extend(site.and_then(site_with_scheme));
            let params =
                json!({"cookie": cookies::write(cookie), "partition": cookies::partition(context, site)});
            self.send("storage.setCookie", params)
        };
        try_join_all(cookies.iter().map(set)).await.map(drop)
    }

    async fn clear_cookies(&self, context: Option<&ContextId>) -> Result<()> {
        self.send("storage.deleteCookies", json!({"partition": cookies::partition(context, None)}))
            .done()
            .await
    }

    async fn open_page(
        &self,
        context: Option<&ContextId>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<dyn Page>> {
        let context = context.map_or(OWN_PROFILE, String::as_str);
        let page = self.between_inputs(self.open_tab(context, observer)).await?;
        page.state.lock().user_context = Some(context.into());
        self.prepare(&page, self.setup.viewport).await;
        Ok(page)
    }

    async fn foreign_tabs(&self) -> Result<Vec<ForeignTab>> {
        let tabs = self.tabs(OWN_PROFILE).await?;
        // An owned browser's blank tab is only there to keep it running.
        let is_spare = |tab: &ContextInfo| self.setup.owned && tab.url == "about:blank";
        let foreign = tabs.iter().filter(|tab| !self.is_driven(tab) && !is_spare(tab)).map(async |tab| {
            let id = tab.context.clone();
            let title = script::title(&self.connection, &id).await.unwrap_or_default();
            ForeignTab { id, url: tab.url.clone(), title }
        });
        Ok(join_all(foreign).await)
    }

    async fn adopt_page(&self, id: &str, observer: Arc<dyn Observer>) -> Result<Arc<dyn Page>> {
        let tree = self.send("browsingContext.getTree", json!({"root": id})).fields::<ContextTree>().await;
        let tree = tree.map_err(|error| match error {
            Error::Protocol { .. } => Error::TabClosed,
            other => other,
        })?;
        let (page, tab) = (BidiPage::new(self, id), tree.contexts.into_iter().next().unwrap_or_default());
        self.register(&page, observer);
        self.registry.lock().add_frames_under(&tab);
        if tab.url != "about:blank" {
            page.moved_to(tab.url.clone());
            page.emit(Event::UrlChanged { url: tab.url });
        }
        drop(self.prepare(&page, None));
        Ok(page)
    }

    async fn leave(&self) {
        // Closing the browser ends the session too.
        self.disconnect(if self.setup.owned { "browser.close" } else { "session.end" }).await;
    }
}

/// Whether the browser refused a command in these words.
fn says(error: &Error, words: &str) -> bool {
    matches!(error, Error::Protocol { message, .. } if message.contains(words))
}
