//! A page on a connection of its own, with what Lightpanda does otherwise than Chromium put right.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::browser_protocol::{network, page};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use futures::future::BoxFuture;
use parking_lot::Mutex;

use super::PageOpener;
use super::cookies::CookieJar;
use super::dialect::LightpandaDialect;
use super::documents::{Documents, Response};
use crate::driver::cdp::Cdp;
use crate::driver::cdp::command::RawCommand;
use crate::driver::cdp::listeners::is_clickable;
use crate::driver::cdp::page::CdpPage;
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{
    Abilities, Capture, Decision, Emulation, Evaluated, Event, FrameId, Input, Interception, Login,
    NetworkEvent, NodeId, Observer, Page, PausedRequest, Reply, RequestId, ResponseBody,
};
use crate::error::{Error, Result};

/// An inline handler is compiled in the world that first fires it, and in the helper's it would
/// miss the page's globals. Reading it from the page's own world compiles it there.
const COMPILE_HANDLERS: &str = "function () { for (const element of this.querySelectorAll('*')) \
    for (const name of element.getAttributeNames()) if (name.startsWith('on')) element[name]; }";

messages! {
    struct InteractiveElements {
        elements: Vec<InteractiveElement>,
    }

    struct InteractiveElement {
        r#type: String,
        listeners: Vec<String>,
        backend_node_id: Option<i64>,
    }
}

pub struct LightpandaPage {
    cdp: Arc<Cdp>,
    inner: Arc<CdpPage>,
    jar: Arc<CookieJar>,
    adapter: Arc<EventAdapter>,
    documents: Arc<Documents>,
}

/// Passes the page's events to its observer, in the form that Chromium's have.
#[derive(Default)]
struct EventAdapter {
    page: OnceLock<Weak<CdpPage>>,
    observer: OnceLock<Arc<dyn Observer>>,
    state: Mutex<AdapterState>,
}

#[derive(Default)]
struct AdapterState {
    /// The history also holds what frames have loaded.
    top_urls: HashSet<String>,
    last_failure: Option<RequestId>,
    /// Whether the next dialog is to be accepted, if that has been said.
    next_answer: Option<bool>,
    closing: bool,
}

impl LightpandaPage {
    pub(super) async fn open(opener: PageOpener, jar: Arc<CookieJar>) -> Result<Arc<Self>> {
        let cdp = Cdp::start((opener.dial)().await?, opener.setup.clone());
        let adapter = Arc::new(EventAdapter::default());
        let (shared_jar, parent) = (jar.clone(), adapter.clone());
        let documents = Arc::new(Documents::new(
            adapter.clone(),
            Box::new(move |response| {
                tokio::spawn(Self::open_popup(opener.clone(), shared_jar.clone(), parent.clone(), response));
            }),
        ));
        let target = cdp.create_target(None).await?;
        let inner =
            cdp.drive(&target, None, Arc::new(LightpandaDialect(documents.clone())), adapter.clone()).await?;
        let _ = adapter.page.set(Arc::downgrade(&inner));
        cdp.route_downloads(None);
        inner.send(page::EnableParams::default());
        inner.send(runtime::EnableParams::default());
        inner.send(network::EnableParams::default());
        inner.switch_fetch(&inner.session);
        inner.resize(cdp.setup.viewport);
        inner.apply_page_options(&inner.session);
        let loading = RawCommand::new("LP.configureLoading")
            .with("subFrame", true)
            .with("externalStylesheets", true)
            .with("worker", true);
        inner.send(loading).await?;
        jar.join(&inner).await;
        Ok(Arc::new(Self { cdp, inner, jar, adapter, documents }))
    }

    /// Runs a popup's document in a tab that can be used.
    fn open_popup(
        opener: PageOpener,
        jar: Arc<CookieJar>,
        parent: Arc<EventAdapter>,
        response: BoxFuture<'static, Result<Response>>,
    ) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let response = response.await?;
            let (page, url) = (Self::open(opener, jar).await?, response.url.clone());
            let Some(observer) = parent.observer.get().and_then(|parent| parent.popup(page.clone())) else {
                return Ok(());
            };
            page.observe(observer);
            page.documents.answer_next_with(response);
            page.navigate(&url).await
        })
    }

    pub(super) fn observe(&self, observer: Arc<dyn Observer>) {
        let _ = self.adapter.observer.set(observer);
    }

    async fn with_cookies(&self) -> &CdpPage {
        self.jar.update_page(&self.inner).await;
        &self.inner
    }
}

impl Drop for LightpandaPage {
    fn drop(&mut self) {
        self.cdp.connection.close();
    }
}

impl EventAdapter {
    fn is_hidden(&self, frame: &FrameId) -> bool {
        !self.page.get().and_then(Weak::upgrade).is_some_and(|page| page.has_frame(frame))
    }
}

impl Observer for EventAdapter {
    fn event(&self, mut event: Event) {
        let Some(observer) = self.observer.get() else { return };
        let mut state = self.state.lock();
        match &mut event {
            Event::NavigationStarted { frame, .. } if self.is_hidden(frame) => {
                event = Event::Intent { new_tab: true };
            }
            Event::Committed { top: true, url, request, error_page, .. } => {
                *error_page = request.is_some() && *request == state.last_failure;
                state.top_urls.insert(url.clone());
            }
            Event::UrlChanged { url } => drop(state.top_urls.insert(url.clone())),
            Event::Network(NetworkEvent::Failed { id, .. }) => state.last_failure = Some(id.clone()),
            Event::DialogOpened(dialog) => {
                event = Event::DialogPassed { dialog: dialog.clone(), answer: state.next_answer.take() };
            }
            Event::Disconnected if state.closing => event = Event::Closed,
            _ => {}
        }
        drop(state);
        observer.event(event);
    }

    fn interception(&self, request: PausedRequest) -> Decision {
        self.observer
            .get()
            .map_or(Decision::Now(Interception::Pass), |observer| observer.interception(request))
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
        let history = self.with_cookies().await.history().await?;
        let top_urls = self.adapter.state.lock().top_urls.clone();
        let tops: Vec<_> =
            (0u64..).zip(&history.entries).filter(|(_, entry)| top_urls.contains(&entry.url)).collect();
        let here = tops.iter().rposition(|(at, _)| Some(*at) <= history.current_index);
        let there = here.and_then(|here| tops.get(here.checked_add_signed(delta as isize)?));
        self.inner.go_to_entry(there.map(|(_, entry)| *entry)).await
    }

    async fn reload(&self) -> Result<()> {
        self.with_cookies().await.reload().await
    }

    async fn title(&self) -> Result<String> {
        Ok(self.inner.info().await?.title)
    }

    async fn call(&self, frame: &FrameId, request: String, nodes: &[NodeId]) -> Result<Reply> {
        self.inner.call(frame, request, nodes).await
    }

    async fn extend_helper(&self, frame: &FrameId, part: &'static str) -> Result<()> {
        self.inner.extend_helper(frame, part).await
    }

    async fn evaluate(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        self.with_cookies().await.evaluate(source, finish).await
    }

    /// Lightpanda's own watchdog ends a script that does not return.
    async fn interrupt(&self) -> Result<()> {
        Ok(())
    }

    async fn click_listeners(&self, frame: &FrameId, document: NodeId) -> Result<Vec<NodeId>> {
        let found = self.inner.send(RawCommand::new("LP.getInteractiveElements").with("nodeId", document.0));
        let object_id = Some(self.inner.page_handle(frame, document).await?.into());
        self.inner.send(runtime::CallFunctionOnParams {
            object_id,
            ..runtime::CallFunctionOnParams::new(COMPILE_HANDLERS)
        });
        let found: InteractiveElements = found.fields().await.map_err(Error::or_stale)?;
        let listens =
            |element: &&InteractiveElement| element.r#type == "listener" && is_clickable(&element.listeners);
        Ok(found
            .elements
            .iter()
            .filter(listens)
            .filter_map(|element| element.backend_node_id.map(NodeId))
            .collect())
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

    /// Lightpanda opens no file choosers.
    async fn catch_file_choosers(&self, _: bool) -> Result<()> {
        Ok(())
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()> {
        self.adapter.state.lock().next_answer = Some(accept);
        let answer = RawCommand::new("LP.handleJavaScriptDialog")
            .with("accept", accept)
            .with("promptText", text.unwrap_or_default());
        self.inner.send(answer).done().await
    }

    fn forget_answer(&self) {
        self.adapter.state.lock().next_answer = None;
    }

    /// What Lightpanda would give is the page's text, typeset anew.
    async fn screenshot(&self, _: Capture) -> Result<Vec<u8>> {
        Err(Abilities::SCREENSHOTS.refusal())
    }

    async fn request_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        self.inner.request_body(request).await
    }

    async fn response_body(&self, request: &RequestId) -> Result<ResponseBody> {
        self.inner.response_body(request).await
    }

    async fn intercept(&self, on: bool) -> Result<()> {
        self.inner.intercept(on).await
    }

    async fn confine(&self) -> Result<()> {
        self.inner.confine_session(&self.inner.session).await.map(drop)
    }

    async fn offer_login(&self, login: &Login) -> Result<()> {
        self.inner.offer_login(login).await
    }

    /// Lightpanda would accept most settings besides the viewport, and ignore them.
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
        self.adapter.state.lock().closing = true;
        self.cdp.connection.close();
        self.inner.emit(Event::Closed);
    }
}
