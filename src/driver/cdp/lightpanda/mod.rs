//! Lightpanda, which speaks part of CDP and takes one page on each connection.

mod attachment;
mod cookies;
mod dialect;
mod documents;
mod page;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use futures::future::BoxFuture;
use parking_lot::Mutex;

use self::cookies::CookieJar;
use self::page::LightpandaPage;
use super::Cdp;
use super::command::RawCommand;
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{Abilities, ContextId, Cookie, Engine, ForeignTab, Identity, Observer, Page, Setup};
use crate::error::{Error, Result};
use crate::wire::transport::Transport;

messages! {
    struct LightpandaVersion {
        version: Option<String>,
    }
}

/// Makes one more connection to the same server.
pub type Dial = Arc<dyn Fn() -> BoxFuture<'static, Result<Transport>> + Send + Sync>;

pub struct Lightpanda {
    /// Holds no page. It tells when the server is gone.
    first: Arc<Cdp>,
    version: String,
    opener: PageOpener,
    jars: Mutex<HashMap<Option<ContextId>, Arc<CookieJar>>>,
    last_context: AtomicU64,
}

/// All that it takes to open a page.
#[derive(Clone)]
struct PageOpener {
    dial: Dial,
    setup: Setup,
}

impl Lightpanda {
    pub const ABILITIES: Abilities = Abilities::LISTENERS.union(Abilities::WORKER_RULES);

    /// `None` if the browser behind `first` is not Lightpanda, whose `Browser.getVersion` claims to be Chrome.
    pub async fn recognise(first: &Arc<Cdp>, dial: Dial) -> Option<Arc<Self>> {
        let reply: LightpandaVersion = first.send(RawCommand::new("LP.version")).fields().await.ok()?;
        Some(Arc::new(Self {
            first: first.clone(),
            version: reply.version?,
            // Each connection is a browser of jmcp's own, whoever started the server.
            opener: PageOpener { dial, setup: Setup { owned: true, ..first.setup.clone() } },
            jars: Mutex::default(),
            last_context: AtomicU64::new(0),
        }))
    }

    fn jar(&self, context: Option<&ContextId>) -> Arc<CookieJar> {
        self.jars.lock().entry(context.cloned()).or_default().clone()
    }
}

#[async_trait]
impl Engine for Lightpanda {
    fn identity(&self) -> Identity {
        Identity { engine: "lightpanda", version: self.version.clone() }
    }

    fn is_connected(&self) -> bool {
        self.first.is_connected()
    }

    async fn ping(&self) {
        self.first.ping().await;
    }

    fn abandon(&self) {
        self.first.abandon();
    }

    fn has_profile(&self) -> bool {
        false
    }

    /// Every connection is a browser of its own, so a context is only the cookies that its pages share.
    async fn new_context(&self) -> Result<ContextId> {
        Ok(self.last_context.fetch_add(1, Ordering::Relaxed).to_string())
    }

    async fn close_context(&self, context: &ContextId) -> Result<()> {
        self.jars.lock().remove(&Some(context.clone()));
        Ok(())
    }

    async fn cookies(&self, context: Option<&ContextId>) -> Result<Vec<Cookie>> {
        Ok(self.jar(context).change(|cookies| cookies.values().cloned().collect()).await)
    }

    async fn set_cookies(&self, context: Option<&ContextId>, new: &[Cookie]) -> Result<()> {
        // It has no partitions.
        let new = new.iter().map(|cookie| Cookie { partition: None, ..cookie.clone() });
        self.jar(context).change(|held| held.extend(new.map(cookies::keyed))).await;
        Ok(())
    }

    async fn clear_cookies(&self, context: Option<&ContextId>) -> Result<()> {
        self.jar(context).change(HashMap::clear).await;
        Ok(())
    }

    async fn open_page(
        &self,
        context: Option<&ContextId>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<dyn Page>> {
        let page = LightpandaPage::open(self.opener.clone(), self.jar(context)).await?;
        page.observe(observer);
        Ok(page)
    }

    async fn foreign_tabs(&self) -> Result<Vec<ForeignTab>> {
        Ok(Vec::new())
    }

    async fn adopt_page(&self, _: &str, _: Arc<dyn Observer>) -> Result<Arc<dyn Page>> {
        Err(Error::Unsupported("Lightpanda shows no other client's tabs. Chromium and Firefox do.".into()))
    }

    async fn leave(&self) {
        self.first.connection.close();
    }
}
