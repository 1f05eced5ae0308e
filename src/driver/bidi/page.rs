//! One tab, with its frames.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::contexts::ContextRegistry;
use super::focus::FocusTurn;
use super::navigation::{BidiNavigation, NavigationId};
use super::network::BytesValue;
use super::overrides::BidiOverrides;
use super::route::InputRoute;
use super::script::{self, NodeNumbers};
use super::{Bidi, says};
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{
    Abilities, Capture, Emulation, Evaluated, Event, FrameId, Input, Login, NodeId, Observer, ObserverSlot,
    Page, Reply, RequestId, ResponseBody,
};
use crate::error::{Error, Result};
use crate::wire::{Connection, Pending};

messages! {
    /// A screenshot or a PDF, in base64.
    struct BidiRenderedFile {
        data: String,
    }

    struct CollectedData {
        bytes: BytesValue,
    }
}

pub struct BidiPage {
    pub(super) bidi: Weak<Bidi>,
    pub(super) connection: Connection,
    pub(super) helper_script: &'static str,
    /// Also the id of the top frame.
    pub(super) id: FrameId,
    pub(super) observer: ObserverSlot,
    pub(super) state: Mutex<BidiPageState>,
}

#[derive(Default)]
pub(super) struct BidiPageState {
    /// The handle of each document's helper, which means nothing in a later document.
    pub helpers: HashMap<FrameId, String>,
    pub nodes: NodeNumbers,
    pub loading: HashMap<FrameId, BidiNavigation>,
    /// The id of the navigation that brought the top document.
    pub last_commit: NavigationId,
    pub url: String,
    /// As last read, for when the page is too busy to say.
    pub title: String,
    pub crashed: bool,
    /// The frame that last opened a dialog.
    pub asking: Option<FrameId>,
    /// Where the drag under way began.
    pub drag_route: Option<InputRoute>,
    /// Keeps the focus from other tabs until that drag ends.
    pub drag_turn: Option<FocusTurn>,
    pub overrides: BidiOverrides,
    pub emulation: Emulation,
    /// Those that have been given the emulation's permissions.
    pub permitted_origins: HashSet<String>,
    /// `None` for a tab of the browser's own profile that was adopted.
    pub user_context: Option<String>,
}

impl BidiPage {
    pub(super) fn new(bidi: &Bidi, id: &str) -> Arc<Self> {
        Arc::new(Self {
            bidi: bidi.me.clone(),
            connection: bidi.connection.clone(),
            helper_script: bidi.setup.helper_script,
            id: id.into(),
            observer: ObserverSlot::default(),
            state: Mutex::default(),
        })
    }

    pub(super) fn emit(&self, event: Event) {
        self.observer.event(event);
    }

    pub(super) fn registry<T: Default>(&self, work: impl FnOnce(&mut ContextRegistry) -> T) -> T {
        self.bidi.upgrade().map(|bidi| work(&mut bidi.registry.lock())).unwrap_or_default()
    }

    pub(super) fn send(&self, method: &'static str, params: Value) -> Pending {
        self.send_to(&self.id, method, params)
    }

    pub(super) fn send_to(&self, frame: &str, method: &'static str, mut params: Value) -> Pending {
        params["context"] = frame.into();
        self.connection.send(None, method, params)
    }

    pub(super) fn resize(&self, (width, height): (u32, u32)) -> Pending {
        self.send("browsingContext.setViewport", json!({"viewport": {"width": width, "height": height}}))
    }

    /// The bytes of a command that makes a file.
    async fn render(&self, method: &'static str, params: Value) -> Result<Vec<u8>> {
        let reply: BidiRenderedFile = self.send(method, params).fields().await?;
        BASE64_STANDARD
            .decode(reply.data)
            .map_err(|error| Error::Protocol { method: method.into(), message: error.to_string() })
    }

    async fn body(&self, request: &RequestId, side: &str) -> Result<BytesValue> {
        let params = json!({"request": request, "dataType": side});
        let reply: CollectedData = self.connection.send(None, "network.getData", params).fields().await?;
        Ok(reply.bytes)
    }
}

#[async_trait]
impl Page for BidiPage {
    fn abilities(&self) -> Abilities {
        super::Bidi::ABILITIES
    }

    fn is_on_macos(&self) -> bool {
        self.bidi.upgrade().is_some_and(|bidi| bidi.is_on_macos.get() == Some(&true))
    }

    fn main_frame(&self) -> FrameId {
        self.id.clone()
    }

    async fn navigate(&self, url: &str) -> Result<()> {
        self.load(url).await
    }

    async fn traverse(&self, delta: i32) -> Result<bool> {
        match self.send("browsingContext.traverseHistory", json!({"delta": delta})).await {
            Err(error) if says(&error, "no such history entry") => Ok(false),
            other => other.map(|_| true),
        }
    }

    async fn reload(&self) -> Result<()> {
        self.load_again().await
    }

    async fn title(&self) -> Result<String> {
        let read = script::title(&self.connection, &self.id).await;
        let mut state = self.state.lock();
        if let Some(title) = read {
            state.title = title;
        }
        Ok(state.title.clone())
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
        Err(Error::Unsupported("Firefox cannot be told to end a script. Use close_tab.".into()))
    }

    async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>> {
        let owner = self.state.lock().nodes.reference(owner);
        let window = self.run(frame, "(owner) => owner?.contentWindow", json!([owner])).await?;
        let child = window.window_context();
        if let Some(child) = &child {
            self.registry(|registry| registry.add_frame(child.clone(), frame.clone()));
        }
        Ok(child)
    }

    async fn input(&self, events: &[Input]) -> Result<()> {
        self.with_focus(events, self.dispatch(events)).await
    }

    async fn set_files(&self, frame: &FrameId, input: NodeId, paths: &[PathBuf]) -> Result<()> {
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let element = self.state.lock().nodes.reference(input);
        self.send_to(frame, "input.setFiles", json!({"element": element, "files": files})).done().await
    }

    /// Every chooser is an event. Whether it is a window too is a setting of the browser's profile.
    async fn catch_file_choosers(&self, _: bool) -> Result<()> {
        Ok(())
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()> {
        let frame = self.state.lock().asking.clone().unwrap_or_else(|| self.id.clone());
        let params = json!({"accept": accept, "userText": text.unwrap_or_default()});
        self.send_to(&frame, "browsingContext.handleUserPrompt", params).done().await
    }

    async fn screenshot(&self, capture: Capture) -> Result<Vec<u8>> {
        let mut params = match capture.jpeg_quality {
            Some(quality) => json!({"format": {"type": "image/jpeg", "quality": f64::from(quality) / 100.0}}),
            None => json!({"format": {"type": "image/png"}}),
        };
        if let Some(clip) = capture.clip {
            params["origin"] = "document".into();
            params["clip"] =
                json!({"type": "box", "x": clip.x, "y": clip.y, "width": clip.width, "height": clip.height});
        }
        self.render("browsingContext.captureScreenshot", params).await
    }

    async fn request_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        self.body(request, "request").await.map(BytesValue::into_bytes)
    }

    async fn response_body(&self, request: &RequestId) -> Result<ResponseBody> {
        let body = self.body(request, "response").await?;
        Ok(if body.r#type == "base64" {
            ResponseBody::Bytes(body.into_bytes())
        } else {
            ResponseBody::Decoded(body.value)
        })
    }

    async fn intercept(&self, on: bool) -> Result<()> {
        self.switch_interception(on).await
    }

    async fn confine(&self) -> Result<()> {
        let params = json!({"functionDeclaration": crate::driver::CONFINE, "contexts": [&*self.id]});
        self.connection.send(None, "script.addPreloadScript", params).await.map(drop)
    }

    async fn offer_login(&self, login: &Login) -> Result<()> {
        self.keep_login(login).await
    }

    async fn emulate(&self, emulation: &Emulation) -> Result<()> {
        self.change_emulation(emulation).await
    }

    async fn pdf(&self) -> Result<Vec<u8>> {
        self.render("browsingContext.print", json!({"background": true})).await
    }

    async fn close(&self) -> Result<()> {
        self.send("browsingContext.close", json!({})).await?;
        // Firefox reports success for its last tab and keeps it, so that one is emptied.
        if self.registry(|registry| registry.release(&self.id)).is_some() {
            let _ = self.load("about:blank").await;
            self.emit(Event::Closed);
        }
        Ok(())
    }

    async fn release(&self) {
        self.registry(|registry| registry.release(&self.id));
    }
}
