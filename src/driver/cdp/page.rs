//! One page target, with the sessions of its out-of-process frames.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::overrides::Overrides;
use super::script::FutureWorld;
use super::{Cdp, SessionId, list, text};
use crate::engine::{
    Abilities, AxNode, Capture, ContextId, Emulation, Evaluated, Event, FrameId, Input, Login, NodeId,
    Observer, ObserverSlot, Page, Reply, RequestId, Setup, TreePart,
};
use crate::error::{Error, Result};
use crate::wire::{Connection, Pending};

/// As many as the request log holds.
const REMEMBERED_REQUESTS: usize = 1000;
const NEW_TAB_INTENT: Duration = Duration::from_secs(2);

pub struct CdpPage {
    cdp: Weak<Cdp>,
    pub(super) connection: Connection,
    pub(super) setup: Setup,
    /// Also the id of the top frame.
    pub(super) target: FrameId,
    pub(super) session: SessionId,
    pub(super) context: Option<ContextId>,
    pub(super) observer: ObserverSlot,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// The frames that have a session of their own.
    pub remote_frames: HashMap<FrameId, SessionId>,
    pub parents: HashMap<FrameId, FrameId>,
    pub worlds: HashMap<FrameId, FutureWorld>,
    /// The loader of the navigation under way in each frame.
    pub loading: HashMap<FrameId, String>,
    /// Requests whose bodies a session other than the page's holds.
    pub remote_requests: VecDeque<(RequestId, SessionId)>,
    pub new_tab_intent: Option<Instant>,
    /// What the native drag under way carries.
    pub drag_data: Option<Value>,
    pub drag_entered: bool,
    pub last_call: u64,
    /// The sessions that keep an accessibility tree.
    pub tree_keepers: Vec<SessionId>,
    pub overrides: Overrides,
    /// The browser sends no `Network.dataReceived`.
    pub counts_bytes_at_end: bool,
    pub keeps_drawing: bool,
}

impl CdpPage {
    pub(super) fn new(cdp: &Cdp, target: &str, session: SessionId, context: Option<ContextId>) -> Arc<Self> {
        Arc::new(Self {
            cdp: cdp.me.clone(),
            connection: cdp.connection.clone(),
            setup: cdp.setup.clone(),
            target: target.into(),
            session,
            context,
            observer: ObserverSlot::default(),
            state: Mutex::default(),
        })
    }

    pub(super) fn emit(&self, event: Event) {
        self.observer.event(event);
    }

    pub(super) fn send(&self, method: &'static str, params: Value) -> Pending {
        self.connection.send(Some(&self.session), method, params)
    }

    pub(super) fn send_to(&self, frame: &FrameId, method: &'static str, params: Value) -> Pending {
        self.connection.send(Some(&self.session_of(frame)), method, params)
    }

    /// The session of the nearest frame that has one.
    pub(super) fn session_of(&self, frame: &FrameId) -> SessionId {
        let state = self.state.lock();
        std::iter::successors(Some(frame), |frame| state.parents.get(*frame))
            .take(state.parents.len() + 1)
            .find_map(|frame| state.remote_frames.get(frame))
            .unwrap_or(&self.session)
            .clone()
    }

    pub(super) fn has_frame(&self, frame: &str) -> bool {
        &*self.target == frame || self.state.lock().parents.contains_key(frame)
    }

    pub(super) fn take_new_tab_intent(&self) -> bool {
        self.state.lock().new_tab_intent.take().is_some_and(|at| at.elapsed() < NEW_TAB_INTENT)
    }

    pub(super) fn resize(&self, viewport: Option<(u32, u32)>) {
        if let Some((width, height)) = viewport {
            let params = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
            self.send("Emulation.setDeviceMetricsOverride", params);
        }
    }

    /// Nothing is awaited in between: a paused page answers only once it runs.
    pub(super) fn prepare(&self, viewport: Option<(u32, u32)>) -> Pending {
        self.resize(viewport);
        self.watch_frames(&self.session)
    }

    /// A tab behind another draws one frame a second, and may never finish a screenshot, unless it is being filmed.
    pub(super) fn keep_drawing(&self) {
        if !std::mem::replace(&mut self.state.lock().keeps_drawing, true) {
            self.send(
                "Page.startScreencast",
                json!({"maxWidth": 1, "maxHeight": 1, "everyNthFrame": i32::MAX}),
            );
        }
    }

    fn watch_frames(&self, session: &SessionId) -> Pending {
        let send = |method, params| self.connection.send(Some(session), method, params);
        send("Page.enable", json!({}));
        send("Runtime.enable", json!({}));
        send("Log.enable", json!({}));
        // Without it a tab in the background takes five seconds over each mouse move.
        send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        if !self.setup.shared_with_person {
            send("Page.setInterceptFileChooserDialog", json!({"enabled": true}));
        }
        let filter = json!([{"type": "iframe"}, {"type": "worker"}]);
        send(
            "Target.setAutoAttach",
            json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter}),
        );
        self.watch_worker(session)
    }

    pub(super) fn watch_worker(&self, session: &SessionId) -> Pending {
        self.connection.send(Some(session), "Network.enable", json!({"maxPostDataSize": 65536}));
        self.connection.send(Some(session), "Runtime.runIfWaitingForDebugger", json!({}))
    }

    pub(super) fn frame_moved_out(&self, frame: FrameId, session: &SessionId) {
        let mut state = self.state.lock();
        state.worlds.remove(&frame);
        state.remote_frames.insert(frame, session.clone());
        drop(state);
        self.repeat_overrides(session);
        self.watch_frames(session);
    }

    pub(super) fn session_ended(&self, session: &str) {
        let mut state = self.state.lock();
        let frames: Vec<_> = state.remote_frames.extract_if(|_, other| &**other == session).collect();
        for (frame, _) in frames {
            state.worlds.remove(&frame);
        }
    }

    pub(super) fn note_request(&self, id: &RequestId, session: &SessionId) {
        if *session != self.session {
            let requests = &mut self.state.lock().remote_requests;
            if requests.len() >= REMEMBERED_REQUESTS {
                requests.pop_front();
            }
            requests.push_back((id.clone(), session.clone()));
        }
    }

    async fn ask_about(&self, request: &RequestId, method: &'static str) -> Result<Value> {
        let remote = self.state.lock().remote_requests.iter().rfind(|(id, _)| id == request).cloned();
        let session = remote.map_or_else(|| self.session.clone(), |(_, session)| session);
        self.connection.send(Some(&session), method, json!({"requestId": request})).read().await
    }

    pub(super) async fn info(&self) -> Result<Value> {
        let params = json!({"targetId": &*self.target});
        let mut reply: Value = self.connection.send(None, "Target.getTargetInfo", params).read().await?;
        Ok(reply.get_mut("targetInfo").map(Value::take).unwrap_or_default())
    }

    /// Tells the observer where a page is that was already running.
    pub(super) async fn announce_url(&self) {
        let url = self.info().await.map(|info| text(&info["url"])).unwrap_or_default();
        if !url.is_empty() && url != "about:blank" {
            self.emit(Event::UrlChanged { url });
        }
    }
}

fn decode(data: &Value, method: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD
        .decode(data.as_str().unwrap_or_default())
        .map_err(|error| Error::Protocol { method: method.into(), message: error.to_string() })
}

fn body(reply: &Value, field: &str) -> Result<Vec<u8>> {
    if reply["base64Encoded"] == true { decode(&reply[field], field) } else { Ok(text(&reply[field]).into()) }
}

#[async_trait]
impl Page for CdpPage {
    fn abilities(&self) -> Abilities {
        super::Cdp::ABILITIES
    }

    fn main_frame(&self) -> FrameId {
        self.target.clone()
    }

    async fn navigate(&self, url: &str) -> Result<()> {
        let reply: Value = self.send("Page.navigate", json!({"url": url})).read().await?;
        match reply["errorText"].as_str() {
            // A download, a 204 or an HTTP error without a body: the events say which.
            None | Some("" | "net::ERR_ABORTED" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE") => Ok(()),
            Some("net::ERR_INVALID_AUTH_CREDENTIALS") => Err(Error::Refused(
                "The server asks for a login (401). Give it in the url, as https://user:password@host/."
                    .into(),
            )),
            Some(reason) => Err(Error::Navigation { url: url.into(), reason: reason.into() }),
        }
    }

    async fn traverse(&self, delta: i32) -> Result<bool> {
        let history: Value = self.send("Page.getNavigationHistory", json!({})).read().await?;
        let index = history["currentIndex"].as_i64().unwrap_or_default() + i64::from(delta);
        let entry = usize::try_from(index).ok().and_then(|index| list(&history["entries"]).get(index));
        // The blank page that every tab starts with is no place to go back to.
        let Some(entry) = entry.filter(|entry| index > 0 || entry["url"] != "about:blank") else {
            return Ok(false);
        };
        self.send("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await?;
        Ok(true)
    }

    async fn reload(&self) -> Result<()> {
        self.send("Page.reload", json!({})).done().await
    }

    async fn title(&self) -> Result<String> {
        // The history holds the title as the page set it; the target's is escaped and may be a URL.
        let history: Value = self.send("Page.getNavigationHistory", json!({})).read().await?;
        let index = history["currentIndex"].as_u64().unwrap_or_default() as usize;
        Ok(text(&history["entries"][index]["title"]))
    }

    async fn call(&self, frame: &FrameId, request: String, nodes: &[NodeId]) -> Result<Reply> {
        self.call_helper(frame, request, nodes).await
    }

    async fn evaluate(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        self.evaluate_in_page(source, finish).await
    }

    async fn interrupt(&self) -> Result<()> {
        self.send("Runtime.terminateExecution", json!({})).done().await
    }

    async fn tree(&self, frame: &FrameId, part: TreePart<'_>) -> Result<Vec<AxNode>> {
        self.read_tree(frame, part).await
    }

    async fn click_listeners(&self, frame: &FrameId, document: NodeId) -> Result<Vec<NodeId>> {
        self.read_listeners(frame, document).await
    }

    async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>> {
        let reply = self.send_to(frame, "DOM.describeNode", json!({"backendNodeId": owner.0}));
        let reply: Value = reply.read().await.map_err(Error::or_stale)?;
        let child = reply["node"]["frameId"].as_str().map(FrameId::from);
        if let Some(child) = &child {
            self.state.lock().parents.insert(child.clone(), frame.clone());
        }
        Ok(child)
    }

    async fn input(&self, events: &[Input]) -> Result<()> {
        self.dispatch(events).await
    }

    async fn set_files(&self, frame: &FrameId, input: NodeId, paths: &[PathBuf]) -> Result<()> {
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        self.send_to(frame, "DOM.setFileInputFiles", json!({"backendNodeId": input.0, "files": files}))
            .done()
            .await
    }

    async fn catch_file_choosers(&self, on: bool) -> Result<()> {
        let params = json!({"enabled": on || !self.setup.shared_with_person});
        let remote: Vec<_> = self.state.lock().remote_frames.values().cloned().collect();
        for session in remote {
            self.connection.send(Some(&session), "Page.setInterceptFileChooserDialog", params.clone());
        }
        self.send("Page.setInterceptFileChooserDialog", params).done().await
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()> {
        let params = json!({"accept": accept, "promptText": text.unwrap_or_default()});
        self.send("Page.handleJavaScriptDialog", params).done().await
    }

    async fn screenshot(&self, capture: Capture) -> Result<Vec<u8>> {
        let mut params = match capture.jpeg_quality {
            Some(quality) => json!({"format": "jpeg", "quality": quality}),
            None => json!({"format": "png"}),
        };
        params["captureBeyondViewport"] = capture.beyond_viewport.into();
        if let Some(clip) = capture.clip {
            params["clip"] =
                json!({"x": clip.x, "y": clip.y, "width": clip.width, "height": clip.height, "scale": 1});
        }
        let reply: Value = self.send("Page.captureScreenshot", params).read().await?;
        decode(&reply["data"], "Page.captureScreenshot")
    }

    async fn request_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        body(&self.ask_about(request, "Network.getRequestPostData").await?, "postData")
    }

    async fn response_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        body(&self.ask_about(request, "Network.getResponseBody").await?, "body")
    }

    async fn intercept(&self, on: bool) -> Result<()> {
        self.change_fetch(|overrides| overrides.intercepts = on).await
    }

    async fn offer_login(&self, login: &Login) -> Result<()> {
        self.change_fetch(|overrides| overrides.login = Some(login.clone())).await
    }

    async fn emulate(&self, emulation: &Emulation) -> Result<()> {
        self.change_emulation(emulation).await
    }

    async fn pdf(&self) -> Result<Vec<u8>> {
        let params = json!({"printBackground": true, "preferCSSPageSize": true});
        let reply: Value = self.send("Page.printToPDF", params).read().await?;
        decode(&reply["data"], "Page.printToPDF")
    }

    async fn close(&self) -> Result<()> {
        self.connection.send(None, "Target.closeTarget", json!({"targetId": &*self.target})).done().await
    }

    async fn release(&self) {
        if let Some(cdp) = self.cdp.upgrade() {
            let _ = cdp.send("Target.detachFromTarget", json!({"sessionId": &*self.session})).await;
        }
    }
}
