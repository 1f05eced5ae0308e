//! The Chrome DevTools Protocol, with flat sessions on the browser's root connection.

mod cookies;
mod events;
mod input;
mod lightpanda;
mod listeners;
mod overrides;
mod page;
mod script;
mod targets;
mod tree;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};

pub use self::lightpanda::{Dial, Lightpanda};
use self::page::CdpPage;
use super::fields::{list, text};
use crate::engine::{Abilities, ContextId, Cookie, Engine, ForeignTab, Identity, Observer, Page, Setup};
use crate::error::{Error, Result};
use crate::wire::transport::Transport;
use crate::wire::{Connection, Listener, Pending};

type SessionId = Arc<str>;

pub struct Cdp {
    me: Weak<Self>,
    connection: Connection,
    setup: Setup,
    version: OnceLock<String>,
    registry: Mutex<Registry>,
}

#[derive(Default)]
struct Registry {
    /// By the page's own session, and by those of its out-of-process frames.
    pages: HashMap<SessionId, Arc<CdpPage>>,
    contexts: HashSet<ContextId>,
    downloads: HashMap<String, Arc<CdpPage>>,
}

/// Closes a new tab whose set-up fails or is given up.
struct Unready<'a>(&'a Cdp, Option<String>);

impl Drop for Unready<'_> {
    fn drop(&mut self) {
        if let Some(target) = &self.1 {
            self.0.send("Target.closeTarget", json!({"targetId": target}));
        }
    }
}

impl Drop for Cdp {
    fn drop(&mut self) {
        self.connection.close();
    }
}

impl Cdp {
    pub const ABILITIES: Abilities = Abilities::all();

    fn start(transport: Transport, setup: Setup) -> Arc<Self> {
        Arc::new_cyclic(|me: &Weak<Self>| Self {
            me: me.clone(),
            connection: Connection::start(transport, me.clone() as Weak<dyn Listener>),
            setup,
            version: OnceLock::new(),
            registry: Mutex::default(),
        })
    }

    pub async fn connect(transport: Transport, setup: Setup) -> Result<Arc<Self>> {
        let cdp = Self::start(transport, setup);
        let version = cdp.send("Browser.getVersion", json!({}));
        cdp.watch_targets();
        cdp.route_downloads(None);
        let version: Value = version.read().await?;
        let _ = cdp.version.set(text(&version["product"]));
        Ok(cdp)
    }

    fn send(&self, method: &'static str, params: Value) -> Pending {
        self.connection.send(None, method, params)
    }

    fn route_downloads(&self, context: Option<&ContextId>) {
        // The downloads of a person's own profile keep going where that person wants them.
        let mut params = if self.stages_downloads(context) {
            json!({"behavior": "allowAndName", "downloadPath": self.setup.download_staging.to_string_lossy()})
        } else {
            json!({"behavior": "default"})
        };
        params["eventsEnabled"] = true.into();
        self.send("Browser.setDownloadBehavior", in_context(params, context));
    }

    fn stages_downloads(&self, context: Option<&ContextId>) -> bool {
        self.setup.owned || context.is_some()
    }

    async fn attach(&self, target: &str) -> Result<SessionId> {
        let reply: Value =
            self.send("Target.attachToTarget", json!({"targetId": target, "flatten": true})).read().await?;
        Ok(text(&reply["sessionId"]).into())
    }

    async fn drive(
        &self,
        target: &str,
        context: Option<&ContextId>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<CdpPage>> {
        let page = CdpPage::new(self, target, self.attach(target).await?, context.cloned());
        self.register(&page, observer);
        Ok(page)
    }

    fn register(&self, page: &Arc<CdpPage>, observer: Arc<dyn Observer>) {
        page.observer.set(observer);
        self.registry.lock().pages.insert(page.session.clone(), page.clone());
    }

    /// Keeping a tab drawing costs time with each frame, so one that has its window to itself is spared.
    fn prepare(&self, page: &Arc<CdpPage>, viewport: Option<(u32, u32)>) -> Pending {
        let ready = page.prepare(viewport);
        let registry = self.registry.lock();
        let in_window = || registry.pages.values().filter(|other| other.context == page.context);
        if self.setup.shared_with_person || in_window().any(|other| !Arc::ptr_eq(other, page)) {
            in_window().for_each(|tab| tab.keep_drawing());
        }
        ready
    }
}

#[async_trait]
impl Engine for Cdp {
    fn identity(&self) -> Identity {
        Identity { engine: "chromium", version: self.version.get().cloned().unwrap_or_default() }
    }

    fn is_connected(&self) -> bool {
        self.connection.is_open()
    }

    async fn new_context(&self) -> Result<ContextId> {
        let reply: Value =
            self.send("Target.createBrowserContext", json!({"disposeOnDetach": true})).read().await?;
        let context = text(&reply["browserContextId"]);
        self.registry.lock().contexts.insert(context.clone());
        self.route_downloads(Some(&context));
        Ok(context)
    }

    async fn close_context(&self, context: &ContextId) -> Result<()> {
        self.registry.lock().contexts.remove(context);
        self.send("Target.disposeBrowserContext", json!({"browserContextId": context})).done().await
    }

    async fn cookies(&self, context: Option<&ContextId>) -> Result<Vec<Cookie>> {
        let reply: Value = self.send("Storage.getCookies", in_context(json!({}), context)).read().await?;
        // Without its partition, such a cookie would be set again for every site that embeds its own.
        let plain = list(&reply["cookies"]).iter().filter(|cookie| cookie["partitionKey"].is_null());
        Ok(plain.map(cookies::read).collect())
    }

    async fn set_cookies(&self, context: Option<&ContextId>, cookies: &[Cookie]) -> Result<()> {
        let params = json!({"cookies": cookies.iter().map(cookies::write).collect::<Value>()});
        self.send("Storage.setCookies", in_context(params, context)).done().await
    }

    async fn clear_cookies(&self, context: Option<&ContextId>) -> Result<()> {
        self.send("Storage.clearCookies", in_context(json!({}), context)).done().await
    }

    async fn open_page(
        &self,
        context: Option<&ContextId>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<dyn Page>> {
        let params = in_context(json!({"url": "about:blank"}), context);
        let reply: Value = self.send("Target.createTarget", params).read().await?;
        let mut unready = Unready(self, Some(text(&reply["targetId"])));
        let page = self.drive(&text(&reply["targetId"]), context, observer).await?;
        self.prepare(&page, self.setup.viewport).done().await?;
        unready.1 = None;
        Ok(page)
    }

    async fn foreign_tabs(&self) -> Result<Vec<ForeignTab>> {
        let targets = self.send("Target.getTargets", json!({}));
        let contexts = self.send("Target.getBrowserContexts", json!({}));
        let targets: Value = targets.read().await?;
        // Contexts that any client made are that client's business.
        let contexts: Value = contexts.read().await.unwrap_or_default();
        let private = list(&contexts["browserContextIds"]);
        let registry = self.registry.lock();
        let driven: HashSet<&str> = registry.pages.values().map(|page| &*page.target).collect();
        Ok(list(&targets["targetInfos"])
            .iter()
            .filter(|info| info["type"] == "page" && info["subtype"].is_null())
            .filter(|info| !private.contains(&info["browserContextId"]))
            .map(|info| ForeignTab {
                id: text(&info["targetId"]),
                url: text(&info["url"]),
                title: text(&info["title"]),
            })
            .filter(|tab| !driven.contains(tab.id.as_str()) && !tab.url.starts_with("devtools:"))
            .collect())
    }

    async fn adopt_page(&self, id: &str, observer: Arc<dyn Observer>) -> Result<Arc<dyn Page>> {
        let page = self.drive(id, None, observer).await.map_err(|error| match error {
            Error::Protocol { .. } => Error::TabClosed,
            other => other,
        })?;
        self.prepare(&page, None);
        page.announce_url().await;
        Ok(page)
    }

    async fn leave(&self) {
        if self.setup.owned {
            let _ = tokio::time::timeout(Duration::from_secs(1), self.send("Browser.close", json!({}))).await;
        }
        self.connection.close();
    }
}

fn in_context(mut params: Value, context: Option<&ContextId>) -> Value {
    if let Some(context) = context {
        params["browserContextId"] = context.as_str().into();
    }
    params
}
