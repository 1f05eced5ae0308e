//! A page on a connection of its own, with what Lightpanda does otherwise than Chromium put right.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Opener;
use super::cookies::Jar;
use crate::driver::cdp::listeners::is_clickable;
use crate::driver::cdp::page::CdpPage;
use crate::driver::cdp::{Cdp, list, text};
use crate::engine::{
    Abilities, Capture, Emulation, Evaluated, Event, FrameId, Input, Interception, Login, NetworkEvent,
    NodeId, Observer, Page, Reply, RequestId,
};
use crate::error::{Error, Result};

/// An inline handler is compiled in the world that first fires it, and in the helper's it would
/// miss the page's globals. Reading it from the page's own world compiles it there.
const COMPILE_HANDLERS: &str = "function () { for (const element of this.querySelectorAll('*')) \
    for (const name of element.getAttributeNames()) if (name.startsWith('on')) element[name]; }";

pub struct LightpandaPage {
    cdp: Arc<Cdp>,
    inner: Arc<CdpPage>,
    jar: Arc<Jar>,
    relay: Arc<Relay>,
}

/// Stands between the page and its observer.
struct Relay {
    opener: Opener,
    jar: Arc<Jar>,
    page: OnceLock<Weak<CdpPage>>,
    observer: OnceLock<Arc<dyn Observer>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The history also holds what frames have loaded.
    top_urls: HashSet<String>,
    /// Popups, which Lightpanda loads out of reach.
    hidden_frames: HashSet<FrameId>,
    last_failure: Option<RequestId>,
    accepts_next_dialog: bool,
    closing: bool,
}

impl LightpandaPage {
    pub(super) async fn open(opener: Opener, jar: Arc<Jar>) -> Result<Arc<Self>> {
        let cdp = Cdp::start((opener.dial)().await?, opener.setup.clone());
        let relay = Arc::new(Relay {
            opener,
            jar: jar.clone(),
            page: OnceLock::new(),
            observer: OnceLock::new(),
            state: Mutex::default(),
        });
        let reply: Value = cdp.send("Target.createTarget", json!({"url": "about:blank"})).read().await?;
        let inner = cdp.drive(&text(&reply["targetId"]), None, relay.clone()).await?;
        let _ = relay.page.set(Arc::downgrade(&inner));
        inner.state.lock().counts_bytes_at_end = true;
        cdp.route_downloads(None);
        for method in ["Page.enable", "Runtime.enable", "Network.enable"] {
            inner.send(method, json!({}));
        }
        inner.resize(cdp.setup.viewport);
        let loading = json!({"subFrame": true, "externalStylesheets": true, "worker": true});
        inner.send("LP.configureLoading", loading).await?;
        jar.join(&inner).await;
        Ok(Arc::new(Self { cdp, inner, jar, relay }))
    }

    pub(super) fn observe(&self, observer: Arc<dyn Observer>) {
        let _ = self.relay.observer.set(observer);
    }

    async fn with_cookies(&self) -> &CdpPage {
        self.jar.serve(&self.inner).await;
        &self.inner
    }
}

impl Drop for LightpandaPage {
    fn drop(&mut self) {
        self.cdp.connection.close();
    }
}

impl Relay {
    fn is_hidden(&self, frame: &FrameId) -> bool {
        !self.page.get().and_then(Weak::upgrade).is_some_and(|page| page.has_frame(frame))
    }

    /// Opens the address of a popup in a tab that can be used.
    fn open_popup(&self, url: String, opener: Arc<dyn Observer>) {
        let opening = LightpandaPage::open(self.opener.clone(), self.jar.clone());
        tokio::spawn(async move {
            let page = opening.await?;
            let Some(observer) = opener.popup(page.clone()) else { return Ok(()) };
            page.observe(observer);
            page.navigate(&url).await
        });
    }
}

impl Observer for Relay {
    fn event(&self, mut event: Event) {
        let Some(observer) = self.observer.get() else { return };
        let mut state = self.state.lock();
        match &mut event {
            Event::NavigationStarted { frame, url, .. } if self.is_hidden(frame) => {
                if url.starts_with("http") && state.hidden_frames.insert(frame.clone()) {
                    self.open_popup(url.clone(), observer.clone());
                }
                event = Event::Intent { new_tab: true };
            }
            Event::Committed { top: true, url, request, error_page, .. } => {
                *error_page = request.is_some() && *request == state.last_failure;
                state.top_urls.insert(url.clone());
            }
            Event::UrlChanged { url } => drop(state.top_urls.insert(url.clone())),
            Event::Network(NetworkEvent::Failed { id, .. }) => state.last_failure = Some(id.clone()),
            Event::DialogOpened(dialog) => {
                event = Event::DialogPassed {
                    dialog: dialog.clone(),
                    accepted: std::mem::take(&mut state.accepts_next_dialog),
                };
            }
            Event::Disconnected if state.closing => event = Event::Closed,
            _ => {}
        }
        drop(state);
        observer.event(event);
    }

    fn interception(&self, method: &str, url: &str, origin: Option<&str>) -> Interception {
        self.observer.get().map_or(Interception::Pass, |observer| observer.interception(method, url, origin))
    }

    fn popup(&self, _: Arc<dyn Page>) -> Option<Arc<dyn Observer>> {
        None
    }
}

#[async_trait]
impl Page for LightpandaPage {
    fn abilities(&self) -> Abilities {
        super::Lightpanda::ABILITIES
    }

    fn main_frame(&self) -> FrameId {
        self.inner.main_frame()
    }

    async fn navigate(&self, url: &str) -> Result<()> {
        self.with_cookies().await.navigate(url).await
    }

    async fn traverse(&self, delta: i32) -> Result<bool> {
        let history: Value =
            self.with_cookies().await.send("Page.getNavigationHistory", json!({})).read().await?;
        let top_urls = self.relay.state.lock().top_urls.clone();
        let entries = list(&history["entries"]).iter().enumerate();
        let tops: Vec<_> = entries.filter(|(_, entry)| top_urls.contains(&text(&entry["url"]))).collect();
        let here = tops.iter().rposition(|(at, _)| Some(*at as u64) <= history["currentIndex"].as_u64());
        let Some((_, entry)) = here.and_then(|here| tops.get(here.checked_add_signed(delta as isize)?))
        else {
            return Ok(false);
        };
        self.inner.send("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await?;
        Ok(true)
    }

    async fn reload(&self) -> Result<()> {
        self.with_cookies().await.reload().await
    }

    async fn title(&self) -> Result<String> {
        Ok(text(&self.inner.info().await?["title"]))
    }

    async fn call(&self, frame: &FrameId, request: String, nodes: &[NodeId]) -> Result<Reply> {
        self.inner.call(frame, request, nodes).await
    }

    async fn evaluate(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        self.with_cookies().await.evaluate(source, finish).await
    }

    /// Lightpanda's own watchdog ends a script that does not return.
    async fn interrupt(&self) -> Result<()> {
        Ok(())
    }

    async fn click_listeners(&self, _: &FrameId, document: NodeId) -> Result<Vec<NodeId>> {
        let found = self.inner.send("LP.getInteractiveElements", json!({"nodeId": document.0}));
        let handle = self.inner.send("DOM.resolveNode", json!({"backendNodeId": document.0})).read::<Value>();
        let handle = handle.await.map_err(Error::or_stale)?;
        let params =
            json!({"objectId": handle["object"]["objectId"], "functionDeclaration": COMPILE_HANDLERS});
        self.inner.send("Runtime.callFunctionOn", params);
        let found: Value = found.read().await.map_err(Error::or_stale)?;
        let listens = |element: &&Value| {
            element["type"] == "listener" && is_clickable(list(&element["listeners"]).iter())
        };
        let elements = list(&found["elements"]).iter().filter(listens);
        Ok(elements.filter_map(|element| element["backendNodeId"].as_i64().map(NodeId)).collect())
    }

    async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>> {
        self.inner.content_frame(frame, owner).await
    }

    async fn input(&self, events: &[Input]) -> Result<()> {
        self.with_cookies().await.input(events).await
    }

    async fn set_files(&self, frame: &FrameId, input: NodeId, paths: &[PathBuf]) -> Result<()> {
        self.with_cookies().await.set_files(frame, input, paths).await
    }

    /// It opens none.
    async fn catch_file_choosers(&self, _: bool) -> Result<()> {
        Ok(())
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()> {
        self.relay.state.lock().accepts_next_dialog = accept;
        let params = json!({"accept": accept, "promptText": text.unwrap_or_default()});
        self.inner.send("LP.handleJavaScriptDialog", params).done().await
    }

    /// What it would give is the page's text, typeset anew.
    async fn screenshot(&self, _: Capture) -> Result<Vec<u8>> {
        Err(Abilities::SCREENSHOTS.refusal())
    }

    async fn request_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        self.inner.request_body(request).await
    }

    async fn response_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        self.inner.response_body(request).await
    }

    async fn intercept(&self, on: bool) -> Result<()> {
        self.inner.intercept(on).await
    }

    async fn offer_login(&self, login: &Login) -> Result<()> {
        self.inner.offer_login(login).await
    }

    /// It would accept most of the rest, and ignore it.
    async fn emulate(&self, emulation: &Emulation) -> Result<()> {
        if !emulation.is_only_viewport() {
            return Err(Abilities::EMULATION.refusal());
        }
        self.inner.emulate(emulation).await
    }

    async fn close(&self) -> Result<()> {
        self.jar.collect().await;
        self.release().await;
        Ok(())
    }

    async fn release(&self) {
        self.relay.state.lock().closing = true;
        self.cdp.connection.close();
        self.inner.emit(Event::Closed);
    }
}
