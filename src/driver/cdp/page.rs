//! One page target, with the sessions of its out-of-process frames.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Instant;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use chromiumoxide_cdp::cdp::browser_protocol::{dom, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use chromiumoxide_types::Command;
use parking_lot::Mutex;
use serde_json::Value;

use super::command::{self, RawCommand};
use super::dialect::Dialect;
use super::emulation::Product;
use super::overrides::CdpOverrides;
use super::script::HelperInstallation;
use super::targets::{self, TargetEvent, TargetInfo};
use super::{Cdp, SessionId};
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{
    Abilities, AxNode, Capture, ContextId, Emulation, Evaluated, Event, FileDrag, FrameId, FrameSink, Input,
    Login, NodeId, Observer, ObserverSlot, Page, Point, Rect, Reply, RequestId, ResponseBody, Setup,
    TreePart,
};
use crate::error::{Error, ErrorKind, Result};
use crate::timing::TIMING;
use crate::wire::{Connection, Pending};

/// As many as the request log holds.
const REMEMBERED_REQUESTS: usize = 1000;

messages! {
    struct NavigateReply {
        error_text: String,
    }

    pub(super) struct NavigationHistory {
        current_index: Option<u64>,
        entries: Vec<HistoryEntry>,
    }

    pub(super) struct HistoryEntry {
        id: Option<i64>,
        url: String,
        title: String,
    }

    pub(super) struct DescribedNode {
        node: DomNode,
    }

    pub(super) struct DomNode {
        backend_node_id: i64,
        frame_id: Option<String>,
    }

    /// A screenshot or a PDF, in base64.
    struct RenderedFile {
        data: String,
    }

    /// A request's or a response's.
    struct BodyReply {
        post_data: String,
        body: String,
        base64_encoded: bool,
    }
}

pub struct CdpPage {
    pub(super) cdp: Weak<Cdp>,
    pub(super) connection: Connection,
    pub(super) setup: Setup,
    pub(super) product: Product,
    /// Also the id of the top frame.
    pub(super) target: FrameId,
    pub(super) session: SessionId,
    pub(super) context: Option<ContextId>,
    pub(super) dialect: Arc<dyn Dialect>,
    pub(super) observer: ObserverSlot,
    pub(super) state: Mutex<CdpPageState>,
}

#[derive(Default)]
pub(super) struct CdpPageState {
    /// The frames that have a session of their own.
    pub remote_frames: HashMap<FrameId, SessionId>,
    pub service_workers: Vec<SessionId>,
    pub parents: HashMap<FrameId, FrameId>,
    pub helpers: HashMap<FrameId, HelperInstallation>,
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
    pub tree_sessions: Vec<SessionId>,
    /// Each new document of the page's own session gets the helper's source from the renderer.
    pub preloads_helper: bool,
    pub overrides: CdpOverrides,
    pub keeps_drawing: bool,
    pub frame_sink: Option<FrameSink>,
}

impl CdpPage {
    pub(super) fn new(
        cdp: &Cdp,
        target: &str,
        session: SessionId,
        context: Option<ContextId>,
        dialect: Arc<dyn Dialect>,
    ) -> Arc<Self> {
        Arc::new(Self {
            cdp: cdp.me.clone(),
            connection: cdp.connection.clone(),
            setup: cdp.setup.clone(),
            product: cdp.product.get().cloned().unwrap_or_default(),
            target: target.into(),
            session,
            context,
            dialect,
            observer: ObserverSlot::default(),
            state: Mutex::default(),
        })
    }

    pub(super) fn emit(&self, event: Event) {
        self.observer.event(event);
    }

    pub(super) fn send(&self, command: impl Command) -> Pending {
        self.send_in(&self.session, command)
    }

    pub(super) fn send_to(&self, frame: &FrameId, command: impl Command) -> Pending {
        self.send_in(&self.session_of(frame), command)
    }

    pub(super) fn send_in(&self, session: &SessionId, command: impl Command) -> Pending {
        command::send(&self.connection, Some(session), command)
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
        self.state.lock().new_tab_intent.take().is_some_and(|at| at.elapsed() < TIMING.popup_attribution)
    }

    pub(super) fn session_ended(&self, session: &str) {
        let mut state = self.state.lock();
        state.service_workers.retain(|other| &**other != session);
        let frames: Vec<_> = state.remote_frames.extract_if(|_, other| &**other == session).collect();
        for (frame, _) in frames {
            state.helpers.remove(&frame);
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

    async fn read_body(&self, request: &RequestId, command: impl Command) -> Result<BodyReply> {
        let remote = self.state.lock().remote_requests.iter().rfind(|(id, _)| id == request).cloned();
        let session = remote.map_or_else(|| self.session.clone(), |(_, session)| session);
        self.send_in(&session, command).fields().await
    }

    pub(super) async fn info(&self) -> Result<TargetInfo> {
        let command = target::GetTargetInfoParams { target_id: Some(self.target.to_string().into()) };
        Ok(command::send(&self.connection, None, command).fields::<TargetEvent>().await?.target_info)
    }

    pub(super) async fn history(&self) -> Result<NavigationHistory> {
        self.send(page::GetNavigationHistoryParams::default()).fields().await
    }

    /// False if there is no such entry.
    pub(super) async fn go_to_entry(&self, entry: Option<&HistoryEntry>) -> Result<bool> {
        let Some(id) = entry.and_then(|entry| entry.id) else { return Ok(false) };
        self.send(page::NavigateToHistoryEntryParams::new(id)).await.map(|_| true)
    }

    /// The bytes of a command that makes a file.
    async fn render(&self, command: impl Command) -> Result<Vec<u8>> {
        let method = command.identifier();
        decode(&self.send(command).fields::<RenderedFile>().await?.data, &method)
    }

    /// Tells the observer where a page is that was already running.
    pub(super) async fn announce_url(&self) {
        let url = self.info().await.map(|info| info.url).unwrap_or_default();
        if !url.is_empty() && url != "about:blank" {
            self.emit(Event::UrlChanged { url });
        }
    }
}

pub(super) fn backend_id(node: NodeId) -> Option<dom::BackendNodeId> {
    Some(dom::BackendNodeId::new(node.0))
}

fn decode(data: &str, method: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD
        .decode(data)
        .map_err(|error| Error::Protocol { method: method.into(), message: error.to_string() })
}

#[async_trait]
impl Page for CdpPage {
    fn abilities(&self) -> Abilities {
        super::Cdp::ABILITIES
    }

    fn is_on_macos(&self) -> bool {
        self.product.is_on_macos
    }

    fn main_frame(&self) -> FrameId {
        self.target.clone()
    }

    async fn navigate(&self, url: &str) -> Result<()> {
        let reply: NavigateReply = self.send(page::NavigateParams::new(url)).fields().await?;
        match reply.error_text.as_str() {
            // A download, a 204 or an HTTP error without a body: the events say which.
            "" | "net::ERR_ABORTED" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => Ok(()),
            "net::ERR_INVALID_AUTH_CREDENTIALS" => {
                let login = self.state.lock().overrides.login.clone();
                let was_offered = login.is_some_and(|login| url.starts_with(&format!("{}/", login.origin)));
                Err(ErrorKind::Navigation.error(String::from(if was_offered {
                    "The server refused that login (401). Check the user and the password."
                } else {
                    "The server asks for a login (401). Give it in the url, as https://user:password@host/."
                })))
            }
            reason => Err(Error::Navigation { url: url.into(), reason: reason.into() }),
        }
    }

    async fn traverse(&self, delta: i32) -> Result<bool> {
        let history = self.history().await?;
        let index = history.current_index.unwrap_or_default().checked_add_signed(delta.into());
        let entry = index.and_then(|index| history.entries.get(index as usize));
        // The blank page that every tab starts with is no place to go back to.
        self.go_to_entry(entry.filter(|entry| index != Some(0) || entry.url != "about:blank")).await
    }

    async fn reload(&self) -> Result<()> {
        self.send(page::ReloadParams::default()).done().await
    }

    async fn title(&self) -> Result<String> {
        // The history holds the title as the page set it; the target's is escaped and may be a URL.
        let history = self.history().await?;
        let index = history.current_index.unwrap_or_default() as usize;
        Ok(history.entries.into_iter().nth(index).unwrap_or_default().title)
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

    async fn evaluate_in_viewer(&self, function: &'static str) -> Result<String> {
        self.evaluate_in_remote_frames(function).await
    }

    async fn interrupt(&self) -> Result<()> {
        self.send(runtime::TerminateExecutionParams::default()).done().await
    }

    async fn tree(&self, frame: &FrameId, part: TreePart<'_>) -> Result<Vec<AxNode>> {
        self.read_tree(frame, part).await
    }

    async fn click_listeners(&self, frame: &FrameId, document: NodeId) -> Result<Vec<NodeId>> {
        self.read_listeners(frame, document).await
    }

    async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>> {
        let command = dom::DescribeNodeParams { backend_node_id: backend_id(owner), ..Default::default() };
        let reply: DescribedNode = self.send_to(frame, command).fields().await.map_err(Error::or_stale)?;
        let child = reply.node.frame_id.map(FrameId::from);
        if let Some(child) = &child {
            self.state.lock().parents.insert(child.clone(), frame.clone());
        }
        Ok(child)
    }

    async fn input(&self, events: &[Input]) -> Result<()> {
        self.dispatch(events).await
    }

    async fn set_files(&self, frame: &FrameId, input: NodeId, paths: &[PathBuf]) -> Result<()> {
        let files = paths.iter().map(|path| path.to_string_lossy().into()).collect();
        let command = dom::SetFileInputFilesParams {
            backend_node_id: backend_id(input),
            ..dom::SetFileInputFilesParams::new(files)
        };
        self.send_to(frame, RawCommand::based_on(command).with_required_list("files")).done().await
    }

    async fn drag_files(&self, step: FileDrag, at: Point, paths: &[PathBuf]) -> Result<()> {
        self.dispatch_file_drag(step, at, paths).await
    }

    async fn catch_file_choosers(&self, on: bool) -> Result<()> {
        let command = page::SetInterceptFileChooserDialogParams::new(on || !self.setup.shared_with_person);
        let remote: Vec<_> = self.state.lock().remote_frames.values().cloned().collect();
        for session in remote {
            self.send_in(&session, command.clone());
        }
        self.send(command).done().await
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()> {
        let prompt_text = Some(text.unwrap_or_default().into());
        self.send(page::HandleJavaScriptDialogParams { accept, prompt_text }).done().await
    }

    async fn screenshot(&self, capture: Capture) -> Result<Vec<u8>> {
        let format = match capture.jpeg_quality {
            Some(_) => page::CaptureScreenshotFormat::Jpeg,
            None => page::CaptureScreenshotFormat::Png,
        };
        let clip = |Rect { x, y, width, height }| page::Viewport { x, y, width, height, scale: 1.0 };
        let command = page::CaptureScreenshotParams {
            format: Some(format),
            quality: capture.jpeg_quality.map(Into::into),
            clip: capture.clip.map(clip),
            capture_beyond_viewport: Some(capture.beyond_viewport),
            ..Default::default()
        };
        self.render(command).await
    }

    async fn screencast(&self, sink: Option<FrameSink>) -> Result<bool> {
        self.set_frame_sink(sink).await.map(|()| true)
    }

    async fn request_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        let reply = self.read_body(request, network::GetRequestPostDataParams::new(request.clone())).await?;
        if reply.base64_encoded { decode(&reply.post_data, "postData") } else { Ok(reply.post_data.into()) }
    }

    async fn response_body(&self, request: &RequestId) -> Result<ResponseBody> {
        let reply = self.read_body(request, network::GetResponseBodyParams::new(request.clone())).await?;
        if reply.base64_encoded {
            decode(&reply.body, "body").map(ResponseBody::Bytes)
        } else {
            Ok(ResponseBody::Decoded(reply.body))
        }
    }

    async fn intercept(&self, on: bool) -> Result<()> {
        self.change_fetch(|overrides| overrides.intercepts = on).await
    }

    async fn confine(&self) -> Result<()> {
        self.state.lock().overrides.is_confined = true;
        let bypass =
            chromiumoxide_cdp::cdp::browser_protocol::network::SetBypassServiceWorkerParams::new(true);
        futures::try_join!(self.send(bypass), self.confine_session(&self.session)).map(drop)
    }

    async fn offer_login(&self, login: &Login) -> Result<()> {
        self.change_fetch(|overrides| overrides.login = Some(login.clone())).await
    }

    async fn emulate(&self, emulation: &Emulation) -> Result<()> {
        self.change_emulation(emulation).await
    }

    async fn pdf(&self) -> Result<Vec<u8>> {
        let command = page::PrintToPdfParams {
            print_background: Some(true),
            prefer_css_page_size: Some(true),
            ..Default::default()
        };
        self.render(command).await
    }

    async fn close(&self) -> Result<()> {
        command::send(&self.connection, None, target::CloseTargetParams::new(self.target.to_string()))
            .done()
            .await
    }

    async fn release(&self) {
        if let Some(cdp) = self.cdp.upgrade() {
            let _ = cdp.send(targets::detach(&self.session)).await;
        }
    }
}
