//! The Chrome DevTools Protocol, with flat sessions on the browser's root connection.

mod command;
mod cookies;
mod dialect;
mod editing;
mod emulation;
mod events;
mod guard;
mod input;
mod lightpanda;
mod listeners;
mod network;
mod overrides;
mod page;
mod remote_object;
mod screencast;
mod script;
mod setup;
mod targets;
mod tree;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    self, BrowserContextId, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::{storage, target};
use chromiumoxide_types::Command;
use parking_lot::Mutex;

use self::command::RawCommand;
use self::cookies::CdpCookies;
use self::dialect::{ChromiumDialect, Dialect};
use self::emulation::Product;
use self::guard::AllowedRequests;
pub use self::lightpanda::{Dial, Lightpanda};
use self::page::CdpPage;
use self::targets::TargetInfo;
use super::fields::{ReadFields, messages};
use crate::engine::{Abilities, ContextId, Cookie, Engine, ForeignTab, Identity, Observer, Page, Setup};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::transport::Transport;
use crate::wire::{Connection, Listener, Pending};

messages! {
    struct BrowserVersion {
        product: String,
        user_agent: String,
    }

    struct CreatedContext {
        browser_context_id: String,
    }

    struct CreatedTarget {
        target_id: String,
    }

    struct AttachedSession {
        session_id: String,
    }

    struct TargetList {
        target_infos: Vec<TargetInfo>,
    }

    struct ContextList {
        browser_context_ids: Vec<String>,
    }
}

type SessionId = Arc<str>;

pub struct Cdp {
    me: Weak<Self>,
    connection: Connection,
    setup: Setup,
    product: OnceLock<Product>,
    registry: Mutex<SessionRegistry>,
}

#[derive(Default)]
struct SessionRegistry {
    /// By the page's own session, and by those of its out-of-process frames.
    pages: HashMap<SessionId, Arc<CdpPage>>,
    contexts: HashSet<ContextId>,
    downloads: HashMap<String, Arc<CdpPage>>,
    allowed: AllowedRequests,
}

/// Closes a new tab whose set-up fails or is given up.
struct UnreadyTab<'a>(&'a Cdp, Option<String>);

impl Drop for UnreadyTab<'_> {
    fn drop(&mut self) {
        if let Some(target) = &self.1 {
            self.0.send(target::CloseTargetParams::new(target.clone()));
        }
    }
}

impl Drop for Cdp {
    fn drop(&mut self) {
        self.connection.close();
    }
}

impl Cdp {
    pub const ABILITIES: Abilities = Abilities::TREE
        .union(Abilities::LAYOUT)
        .union(Abilities::STATELESS_KEYS)
        .union(Abilities::SCREENSHOTS)
        .union(Abilities::DIALOGS)
        .union(Abilities::CLOSED_ROOTS)
        .union(Abilities::LISTENERS)
        .union(Abilities::PDF)
        .union(Abilities::EMULATION)
        .union(Abilities::SHARED_STORAGE)
        .union(Abilities::COLOR_SCHEME)
        .union(Abilities::CANCELLABLE_TEXT)
        .union(Abilities::FILE_DRAGS)
        .union(Abilities::WORKER_RULES)
        .union(Abilities::TOUCH)
        .union(Abilities::FOLDERS);

    fn start(transport: Transport, setup: Setup) -> Arc<Self> {
        Arc::new_cyclic(|me: &Weak<Self>| Self {
            me: me.clone(),
            connection: Connection::start(transport, me.clone() as Weak<dyn Listener>),
            setup,
            product: OnceLock::new(),
            registry: Mutex::default(),
        })
    }

    pub async fn connect(transport: Transport, setup: Setup) -> Result<Arc<Self>> {
        let cdp = Self::start(transport, setup);
        let version = cdp.send(browser::GetVersionParams::default());
        cdp.watch_targets();
        cdp.route_downloads(None);
        let BrowserVersion { product, user_agent } = version.fields().await?;
        if cdp.setup.pages.is_guarded {
            cdp.guard_browser().await?;
        }
        let desktop_agent = (cdp.setup.owned && user_agent.contains("HeadlessChrome"))
            .then(|| user_agent.replace("HeadlessChrome", "Chrome"));
        let _ = cdp.product.set(Product {
            version: product,
            is_on_macos: user_agent.contains("Macintosh"),
            desktop_agent,
        });
        Ok(cdp)
    }

    fn send(&self, command: impl Command) -> Pending {
        command::send(&self.connection, None, command)
    }

    fn route_downloads(&self, context: Option<&ContextId>) {
        // The downloads of a person's own profile keep going where that person wants them.
        let (behavior, download_path) = if self.stages_downloads(context) {
            let staging = self.setup.download_staging.to_string_lossy();
            (SetDownloadBehaviorBehavior::AllowAndName, Some(staging.into()))
        } else {
            (SetDownloadBehaviorBehavior::Default, None)
        };
        let browser_context_id = context_id(context);
        self.send(SetDownloadBehaviorParams {
            behavior,
            browser_context_id,
            download_path,
            events_enabled: Some(true),
        });
    }

    fn stages_downloads(&self, context: Option<&ContextId>) -> bool {
        self.setup.owned || context.is_some()
    }

    /// Opens a blank tab, and gives its target.
    async fn create_target(&self, context: Option<&ContextId>) -> Result<String> {
        let command = target::CreateTargetParams {
            browser_context_id: context_id(context),
            ..target::CreateTargetParams::new("about:blank")
        };
        Ok(self.send(command).fields::<CreatedTarget>().await?.target_id)
    }

    async fn attach(&self, target: &str) -> Result<SessionId> {
        let command =
            target::AttachToTargetParams { target_id: target.to_owned().into(), flatten: Some(true) };
        Ok(self.send(command).fields::<AttachedSession>().await?.session_id.into())
    }

    async fn drive(
        &self,
        target: &str,
        context: Option<&ContextId>,
        dialect: Arc<dyn Dialect>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<CdpPage>> {
        let page = CdpPage::new(self, target, self.attach(target).await?, context.cloned(), dialect);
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
        Identity { engine: "chromium", version: self.product.get().cloned().unwrap_or_default().version }
    }

    fn is_connected(&self) -> bool {
        self.connection.is_open()
    }

    async fn ping(&self) {
        let _ = self.send(browser::GetVersionParams::default()).await;
    }

    fn abandon(&self) {
        self.connection.abandon();
    }

    async fn new_context(&self) -> Result<ContextId> {
        let command =
            target::CreateBrowserContextParams { dispose_on_detach: Some(true), ..Default::default() };
        let context = self.send(command).fields::<CreatedContext>().await?.browser_context_id;
        self.registry.lock().contexts.insert(context.clone());
        self.route_downloads(Some(&context));
        Ok(context)
    }

    async fn close_context(&self, context: &ContextId) -> Result<()> {
        self.registry.lock().contexts.remove(context);
        self.send(target::DisposeBrowserContextParams::new(context.clone())).done().await
    }

    async fn cookies(&self, context: Option<&ContextId>) -> Result<Vec<Cookie>> {
        let command = storage::GetCookiesParams { browser_context_id: context_id(context) };
        let reply: CdpCookies = self.send(command).fields().await?;
        Ok(reply.cookies.into_iter().map(cookies::read).collect())
    }

    async fn set_cookies(&self, context: Option<&ContextId>, cookies: &[Cookie]) -> Result<()> {
        let cookies = cookies.iter().map(cookies::write).collect();
        let command = storage::SetCookiesParams { cookies, browser_context_id: context_id(context) };
        self.send(RawCommand::based_on(command).with_required_list("cookies")).done().await
    }

    async fn clear_cookies(&self, context: Option<&ContextId>) -> Result<()> {
        self.send(storage::ClearCookiesParams { browser_context_id: context_id(context) }).done().await
    }

    async fn open_page(
        &self,
        context: Option<&ContextId>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<dyn Page>> {
        let target = self.create_target(context).await?;
        let mut unready = UnreadyTab(self, Some(target.clone()));
        let page = self.drive(&target, context, Arc::new(ChromiumDialect), observer).await?;
        self.prepare(&page, self.setup.viewport).done().await?;
        unready.1 = None;
        Ok(page)
    }

    async fn foreign_tabs(&self) -> Result<Vec<ForeignTab>> {
        let targets = self.send(target::GetTargetsParams::default());
        let contexts = self.send(target::GetBrowserContextsParams::default());
        let targets: TargetList = targets.fields().await?;
        // Contexts that any client made are that client's business.
        let private = contexts.fields::<ContextList>().await.unwrap_or_default().browser_context_ids;
        let registry = self.registry.lock();
        let driven: HashSet<&str> = registry.pages.values().map(|page| &*page.target).collect();
        Ok(targets
            .target_infos
            .into_iter()
            .filter(TargetInfo::is_tab)
            .filter(|info| info.browser_context_id.as_ref().is_none_or(|context| !private.contains(context)))
            .map(|info| ForeignTab { id: info.target_id, url: info.url, title: info.title })
            .filter(|tab| !driven.contains(tab.id.as_str()) && !tab.url.starts_with("devtools:"))
            .collect())
    }

    async fn adopt_page(&self, id: &str, observer: Arc<dyn Observer>) -> Result<Arc<dyn Page>> {
        let page =
            self.drive(id, None, Arc::new(ChromiumDialect), observer).await.map_err(|error| match error {
                Error::Protocol { .. } => Error::TabClosed,
                other => other,
            })?;
        self.prepare(&page, None);
        page.announce_url().await;
        Ok(page)
    }

    async fn leave(&self) {
        if self.setup.owned {
            let _ =
                tokio::time::timeout(TIMING.chromium_close, self.send(browser::CloseParams::default())).await;
        }
        self.connection.close();
    }
}

fn context_id(context: Option<&ContextId>) -> Option<BrowserContextId> {
    context.map(BrowserContextId::new)
}
