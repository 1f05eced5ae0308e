//! One tab, with its frames.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Instant;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::Juggler;
use super::command::{self, SentCommand};
use super::console::ConsoleBacklog;
use super::dialogs::OpenDialog;
use super::navigation::{Navigations, TOP};
use super::network::RequestRecords;
use super::overrides::JugglerOverrides;
use super::world::ExecutionContexts;
use crate::driver::fields::{messages, parse};
use crate::engine::{
    Abilities, Capture, ContextId, Emulation, Evaluated, Event, FrameId, Input, Login, NodeId, Observer,
    Page, Reply, RequestId, ResponseBody,
};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::Connection;

messages! {
    struct NodeDescription {
        content_frame_id: Option<String>,
    }

    struct Screenshot {
        data: Option<String>,
    }
}

pub struct JugglerPage {
    pub(super) me: Weak<Self>,
    juggler: Weak<Juggler>,
    connection: Connection,
    pub(super) context: Option<ContextId>,
    observer: Mutex<Option<Arc<dyn Observer>>>,
    state: watch::Sender<JugglerPageState>,
}

#[derive(Default)]
pub(super) struct JugglerPageState {
    pub session: Arc<str>,
    pub target: String,
    /// The browser's id for the frame that the seam knows as [`TOP`].
    pub top_frame: String,
    pub parents: HashMap<FrameId, FrameId>,
    pub url: String,
    /// As last read, for when the page is too busy to say.
    pub title: String,
    pub worlds: ExecutionContexts,
    pub navigations: Navigations,
    pub requests: RequestRecords,
    pub console: ConsoleBacklog,
    pub dialog: Option<OpenDialog>,
    /// The input that last asked for a file, and its handle.
    pub chooser: Option<(NodeId, String)>,
    pub overrides: JugglerOverrides,
    pub last_input: Option<Instant>,
    pub is_ready: bool,
    pub has_crashed: bool,
    pub is_gone: bool,
}

impl JugglerPage {
    pub(super) fn new(
        juggler: &Juggler,
        session: Arc<str>,
        target: String,
        context: Option<ContextId>,
    ) -> Arc<Self> {
        Arc::new_cyclic(|me| Self {
            me: me.clone(),
            juggler: juggler.me.clone(),
            connection: juggler.connection.clone(),
            context,
            observer: Mutex::default(),
            state: watch::Sender::new(JugglerPageState { session, target, ..JugglerPageState::default() }),
        })
    }

    pub(super) fn read<T>(&self, look: impl FnOnce(&JugglerPageState) -> T) -> T {
        look(&self.state.borrow())
    }

    pub(super) fn change<T: Default>(&self, change: impl FnOnce(&mut JugglerPageState) -> T) -> T {
        let mut result = T::default();
        self.state.send_modify(|state| result = change(state));
        result
    }

    pub(super) async fn until(&self, holds: impl FnMut(&JugglerPageState) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    pub(super) fn juggler(&self) -> Result<Arc<Juggler>> {
        self.juggler.upgrade().ok_or_else(|| Error::Lost("The connection to the browser has closed.".into()))
    }

    pub(super) fn send(&self, method: &'static str, params: Value) -> SentCommand {
        SentCommand::send(&self.connection, Some(&self.read(|state| state.session.clone())), method, params)
    }

    pub(super) fn observe(&self, observer: Arc<dyn Observer>) {
        *self.observer.lock() = Some(observer);
        if self.juggler().is_ok_and(|juggler| !juggler.setup.shared_with_person) {
            self.send("Page.setInterceptFileChooserDialog", json!({"enabled": true}));
        }
    }

    pub(super) fn observer(&self) -> Option<Arc<dyn Observer>> {
        self.observer.lock().clone()
    }

    pub(super) fn is_driven(&self) -> bool {
        self.observer.lock().is_some()
    }

    pub(super) fn emit(&self, event: Event) {
        if let Some(observer) = self.observer() {
            observer.event(event);
        }
    }

    pub(super) fn opened(&self, popup: &Arc<Self>) {
        let Some(observer) = self.observer() else { return };
        let Some(observer) = observer.popup(popup.clone()) else {
            return drop(popup.send("Page.close", json!({})));
        };
        popup.observe(observer);
        // It may have been running while it could not be told from a page that was asked for.
        popup.announce_url();
        popup.announce_dialog();
    }

    pub(super) fn end(&self, event: Event) {
        self.change(|state| state.is_gone = true);
        self.emit(event);
    }

    pub(super) fn translate(&self, method: &str, params: &str) -> serde_json::Result<()> {
        match method.split_once('.').unwrap_or_default() {
            ("Page", "ready") => self.change(|state| state.is_ready = true),
            ("Page", "crashed") => self.crashed(),
            ("Page", "dialogOpened") => self.dialog_opened(parse(params)?),
            ("Page", "dialogClosed") => self.dialog_closed(parse(params)?),
            ("Page", "fileChooserOpened") => self.chooser_opened(parse(params)?),
            ("Page", "uncaughtError") => self.uncaught_error(parse(params)?),
            ("Page", name) => self.navigation_event(name, parse(params)?),
            ("Runtime", "console") => self.console_message(parse(params)?),
            ("Runtime", name) => self.world_event(name, parse(params)?),
            ("Network", name) => self.network_event(name, params)?,
            _ => {}
        }
        Ok(())
    }

    fn crashed(&self) {
        self.change(|state| (state.has_crashed, state.dialog) = (true, None));
        self.emit(Event::Crashed);
        let session = self.read(|state| state.session.clone());
        self.connection.fail_session(&session, &Error::Crashed);
    }
}

#[async_trait]
impl Page for JugglerPage {
    fn abilities(&self) -> Abilities {
        super::Juggler::ABILITIES
    }

    fn main_frame(&self) -> FrameId {
        TOP.into()
    }

    async fn navigate(&self, url: &str) -> Result<()> {
        self.load(url).await
    }

    async fn traverse(&self, delta: i32) -> Result<bool> {
        self.step_through_history(delta).await
    }

    async fn reload(&self) -> Result<()> {
        self.load_again().await
    }

    async fn title(&self) -> Result<String> {
        let top = self.main_frame();
        let asking = self.ask(&top, "title", Vec::new());
        if let Ok(Ok(Value::String(title))) = tokio::time::timeout(TIMING.tab_title, asking).await {
            self.change(|state| state.title = title);
        }
        Ok(self.read(|state| state.title.clone()))
    }

    async fn call(&self, frame: &FrameId, request: String, nodes: &[NodeId]) -> Result<Reply> {
        self.call_helper(frame, request, nodes).await
    }

    async fn extend_helper(&self, frame: &FrameId, part: &'static str) -> Result<()> {
        self.load_part(frame, part).await
    }

    async fn evaluate(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        self.evaluate_in_page(source, finish).await
    }

    async fn interrupt(&self) -> Result<()> {
        Err(Error::Unsupported("Camoufox cannot be told to end a script. Use close_tab.".into()))
    }

    async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>> {
        let reply: NodeDescription = self.send_about(frame, owner, "Page.describeNode", json!({})).await?;
        Ok(reply.content_frame_id.map(Into::into))
    }

    async fn input(&self, events: &[Input]) -> Result<()> {
        self.dispatch(events).await
    }

    async fn set_files(&self, frame: &FrameId, input: NodeId, paths: &[PathBuf]) -> Result<()> {
        self.fill_file_input(frame, input, paths).await
    }

    async fn catch_file_choosers(&self, on: bool) -> Result<()> {
        let enabled = on || !self.juggler()?.setup.shared_with_person;
        self.send("Page.setInterceptFileChooserDialog", json!({"enabled": enabled})).done().await
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()> {
        self.close_dialog(accept, text).await
    }

    async fn screenshot(&self, capture: Capture) -> Result<Vec<u8>> {
        let clip = match capture.clip {
            Some(clip) => json!(clip),
            None => self.ask(&self.main_frame(), "viewport", Vec::new()).await?,
        };
        let mut params = json!({"mimeType": "image/png", "clip": clip, "omitDeviceScaleFactor": true});
        if let Some(quality) = capture.jpeg_quality {
            params["mimeType"] = "image/jpeg".into();
            params["quality"] = quality.into();
        }
        let reply: Screenshot = self.send("Page.screenshot", params).reply().await?;
        let unreadable =
            || Error::Protocol { method: "Page.screenshot".into(), message: "it gave no image".into() };
        command::bytes(reply.data.as_deref()).ok_or_else(unreadable)
    }

    async fn request_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        self.sent_body(request)
    }

    async fn response_body(&self, request: &RequestId) -> Result<ResponseBody> {
        self.received_body(request).await.map(ResponseBody::Bytes)
    }

    async fn intercept(&self, on: bool) -> Result<()> {
        self.switch_interception(on).await
    }

    async fn offer_login(&self, login: &Login) -> Result<()> {
        self.keep_login(login).await
    }

    async fn emulate(&self, emulation: &Emulation) -> Result<()> {
        self.change_emulation(emulation).await
    }

    async fn close(&self) -> Result<()> {
        if self.read(|state| state.has_crashed) {
            return self.juggler().map(|juggler| juggler.forget(self));
        }
        self.send("Page.close", json!({})).done().await
    }

    async fn release(&self) {
        *self.observer.lock() = None;
        self.send("Page.setInterceptFileChooserDialog", json!({"enabled": false}));
        let _ = self.switch_interception(false).await;
    }
}
