//! Juggler, as Camoufox and Playwright's Firefox speak it: a root session, and one for each page.
//!
//! The browser rejects a field that it does not know and a `null` in an optional one, and sets no time limits.

mod command;
mod console;
mod cookies;
mod dialogs;
mod evaluate;
mod files;
mod input;
mod navigation;
mod network;
mod overrides;
mod page;
mod proxy;
mod remote_object;
mod targets;
mod world;

use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use futures::future::try_join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};

use self::command::SentCommand;
use self::cookies::JugglerCookies;
use self::input::MouseQueue;
use self::targets::TargetRegistry;
use super::fields::messages;
use crate::engine::{Abilities, ContextId, Cookie, Engine, ForeignTab, Identity, Observer, Page, Setup};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::transport::Transport;
use crate::wire::{Connection, Listener};

messages! {
    struct BrowserInfo {
        version: String,
    }

    struct NewBrowserContext {
        browser_context_id: String,
    }
}

/// How the browser was started.
pub struct LaunchFacts {
    /// The browser shows pages a fingerprint, which no override may contradict.
    pub has_identity: bool,
    /// The browser has a blank tab in its own profile. That tab is left alone, as the browser exits with its last.
    pub has_first_tab: bool,
    pub proxy: Option<url::Url>,
}

pub struct Juggler {
    me: Weak<Self>,
    connection: Connection,
    setup: Setup,
    has_identity: bool,
    version: OnceLock<String>,
    registry: Mutex<TargetRegistry>,
    mouse: MouseQueue,
}

impl Juggler {
    pub const ABILITIES: Abilities = Abilities::LAYOUT
        .union(Abilities::SCREENSHOTS)
        .union(Abilities::DIALOGS)
        .union(Abilities::EMULATION)
        .union(Abilities::SHARED_STORAGE)
        .union(Abilities::COLOR_SCHEME);

    pub async fn connect(transport: Transport, mut setup: Setup, start: LaunchFacts) -> Result<Arc<Self>> {
        // The size of the window is part of an identity.
        setup.viewport.take_if(|_| start.has_identity);
        let juggler = Arc::new_cyclic(|me: &Weak<Self>| Self {
            me: me.clone(),
            connection: Connection::start(transport, me.clone() as Weak<dyn Listener>),
            setup,
            has_identity: start.has_identity,
            version: OnceLock::new(),
            registry: Mutex::default(),
            mouse: MouseQueue::default(),
        });
        let mut params = json!({"attachToDefaultContext": start.has_first_tab});
        if start.proxy.is_some() {
            params["userPrefs"] = proxy::preferences();
        }
        juggler.send("Browser.enable", params).done().await?;
        if let Some(proxy) = &start.proxy {
            juggler.send("Browser.setBrowserProxy", proxy::params(proxy)).done().await?;
        }
        if start.has_first_tab {
            juggler.prepare_context(None).await?;
        }
        let info: BrowserInfo = juggler.send("Browser.getInfo", json!({})).reply().await?;
        let _ = juggler.version.set(info.version);
        Ok(juggler)
    }

    fn send(&self, method: &'static str, params: Value) -> SentCommand {
        SentCommand::send(&self.connection, None, method, params)
    }

    fn send_in(&self, context: Option<&ContextId>, method: &'static str, mut params: Value) -> SentCommand {
        if let Some(context) = context {
            params["browserContextId"] = context.as_str().into();
        }
        self.send(method, params)
    }

    async fn prepare_context(&self, context: Option<&ContextId>) -> Result<()> {
        if let Some((width, height)) = self.setup.viewport {
            // For popups. Its reply would wait for the pages that are there to take the size.
            let viewport = json!({"viewportSize": {"width": width, "height": height}});
            self.send_in(context, "Browser.setDefaultViewport", json!({"viewport": viewport}));
        }
        // Naming a world in an init script is the only way to have one made.
        let own = self.setup.pages.init_scripts.iter().map(|script| json!({"script": script}));
        let scripts = [json!({"script": "", "worldName": world::NAME})].into_iter().chain(own);
        let scripts = json!({"scripts": scripts.collect::<Value>()});
        if self.setup.pages.ignores_https_errors {
            self.send_in(context, "Browser.setIgnoreHTTPSErrors", json!({"ignoreHTTPSErrors": true}))
                .done()
                .await?;
        }
        let folder = self.setup.download_staging.to_string_lossy();
        let downloads = json!({"downloadOptions": {"behavior": "saveToDisk", "downloadsDir": folder}});
        let sent = [
            self.send_in(context, "Browser.setInitScripts", scripts),
            self.send_in(context, "Browser.setDownloadOptions", downloads),
        ];
        try_join_all(sent.map(SentCommand::done)).await.map(drop)
    }
}

#[async_trait]
impl Engine for Juggler {
    fn identity(&self) -> Identity {
        Identity { engine: "camoufox", version: self.version.get().cloned().unwrap_or_default() }
    }

    fn is_connected(&self) -> bool {
        self.connection.is_open()
    }

    async fn ping(&self) {
        let _ = self.send("Browser.getInfo", json!({})).done().await;
    }

    fn abandon(&self) {
        self.connection.abandon();
    }

    async fn new_context(&self) -> Result<ContextId> {
        let reply: NewBrowserContext =
            self.send("Browser.createBrowserContext", json!({"removeOnDetach": true})).reply().await?;
        let context = reply.browser_context_id;
        self.prepare_context(Some(&context)).await?;
        Ok(context)
    }

    async fn close_context(&self, context: &ContextId) -> Result<()> {
        self.forget_crashed(context);
        self.send_in(Some(context), "Browser.removeBrowserContext", json!({})).done().await
    }

    async fn cookies(&self, context: Option<&ContextId>) -> Result<Vec<Cookie>> {
        let reply: JugglerCookies = self.send_in(context, "Browser.getCookies", json!({})).reply().await?;
        Ok(reply.cookies.into_iter().map(cookies::read).collect())
    }

    async fn set_cookies(&self, context: Option<&ContextId>, cookies: &[Cookie]) -> Result<()> {
        let params = json!({"cookies": cookies.iter().map(cookies::write).collect::<Value>()});
        self.send_in(context, "Browser.setCookies", params).done().await
    }

    async fn clear_cookies(&self, context: Option<&ContextId>) -> Result<()> {
        self.send_in(context, "Browser.clearCookies", json!({})).done().await
    }

    async fn open_page(
        &self,
        context: Option<&ContextId>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<dyn Page>> {
        let page = self.open_target(context).await?;
        page.observe(observer);
        if let Some(viewport) = self.setup.viewport {
            // The page works at any size.
            let _ = page.resize(viewport).await;
        }
        Ok(page)
    }

    async fn foreign_tabs(&self) -> Result<Vec<ForeignTab>> {
        let pages = self.registry.lock().pages_of(None);
        let mut tabs = Vec::new();
        for page in pages.iter().filter(|page| !page.is_driven()) {
            let (id, url) = page.read(|state| (state.target.clone(), state.url.clone()));
            if !url.is_empty() && url != "about:blank" {
                tabs.push(ForeignTab { id, url, title: page.title().await.unwrap_or_default() });
            }
        }
        Ok(tabs)
    }

    async fn adopt_page(&self, id: &str, observer: Arc<dyn Observer>) -> Result<Arc<dyn Page>> {
        let page = self.registry.lock().by_target(id);
        let page = page.ok_or(Error::TabClosed)?;
        page.observe(observer);
        page.announce_url();
        Ok(page)
    }

    async fn leave(&self) {
        // This command is never answered: the wait ends when the browser hangs up.
        self.send("Browser.close", json!({})).within::<()>(TIMING.firefox_close).await;
        self.connection.close();
    }
}
