//! Follows frames and their navigations. Only a navigation's request says where it is going.

use std::collections::{HashMap, VecDeque};

use serde_json::json;

use super::page::{JugglerPage, JugglerPageState};
use crate::driver::fields::messages;
use crate::engine::{Event, FrameId, RequestId};
use crate::error::{Error, Result};
use crate::timing::TIMING;

/// The top frame. The browser's id for it comes after a popup must be usable, and does not outlast a crash.
pub(super) const TOP: &str = "top";
const REMEMBERED_ENDS: usize = 64;

messages! {
    /// The events of frames and their navigations.
    pub(super) struct FrameProgress {
        frame_id: Option<String>,
        parent_frame_id: Option<String>,
        navigation_id: String,
        url: String,
        error_text: String,
        /// Of a click on a link.
        phase: String,
    }

    struct StartedNavigation {
        navigation_id: Option<String>,
    }

    struct HistoryStep {
        success: bool,
    }
}

#[derive(Default)]
pub(super) struct Navigations {
    loading: HashMap<FrameId, JugglerNavigation>,
    /// Two processes tell of a navigation, so word of its start can come after its end.
    ended: VecDeque<String>,
}

#[derive(Default)]
struct JugglerNavigation {
    id: String,
    url: String,
    request: Option<RequestId>,
    /// Its error page is still to come, under another id.
    has_failed: bool,
}

impl Navigations {
    fn note_end(&mut self, id: &str) {
        self.ended.drain(..self.ended.len().saturating_sub(REMEMBERED_ENDS));
        self.ended.push_back(id.into());
    }

    fn is_loading(&self, frame: &str, id: &str) -> bool {
        self.loading.get(frame).is_some_and(|navigation| navigation.id == id)
    }
}

/// Whether a load ended without a fault: it was cancelled, had no content, or became a download.
pub(super) fn is_called_off(reason: &str) -> bool {
    reason.starts_with("NS_BINDING_") && reason != "NS_BINDING_FAILED"
        || ["NS_ERROR_ABORT", "NS_ERROR_NO_CONTENT"].contains(&reason)
}

impl JugglerPageState {
    /// The seam's id for a frame that the browser names.
    pub fn frame(&self, id: Option<&str>) -> FrameId {
        id.filter(|id| *id != self.top_frame).unwrap_or(TOP).into()
    }

    pub fn browser_frame(&self, frame: &str) -> String {
        if frame == TOP { self.top_frame.clone() } else { frame.into() }
    }

    /// A process that is left does not tell of the frames that go with it.
    fn remove_frames_under(&mut self, frame: &FrameId) -> Vec<FrameId> {
        let mut gone = vec![frame.clone()];
        let mut next = 0;
        while let Some(outer) = gone.get(next).cloned() {
            gone.extend(self.parents.extract_if(|_, parent| *parent == outer).map(|(child, _)| child));
            next += 1;
        }
        gone.split_off(1)
    }
}

impl JugglerPage {
    pub(super) async fn load(&self, url: &str) -> Result<()> {
        if let Some(page) = self.me.upgrade().filter(|page| page.read(|state| state.has_crashed)) {
            self.juggler()?.replace_crashed(&page).await?;
        }
        let _ =
            tokio::time::timeout(TIMING.top_frame_attach, self.until(|state| !state.top_frame.is_empty()))
                .await;
        let params = json!({"frameId": self.read(|state| state.browser_frame(TOP)), "url": url});
        let reply: StartedNavigation =
            self.send("Page.navigate", params).reply().await.map_err(|error| match error {
                Error::Protocol { message, .. } => Error::Navigation { url: url.into(), reason: message },
                other => other,
            })?;
        // A move within the document has no id.
        if let Some(id) = reply.navigation_id.as_deref()
            && !self.read(|state| state.navigations.is_loading(TOP, id))
        {
            self.started(TOP.into(), id, url.into(), None);
        }
        Ok(())
    }

    pub(super) async fn load_again(&self) -> Result<()> {
        match self.read(|state| state.has_crashed.then(|| state.url.clone())) {
            Some(url) => self.load(if url.is_empty() { "about:blank" } else { &url }).await,
            None => self.send_in_turn("Page.reload", json!({})).await,
        }
    }

    pub(super) async fn step_through_history(&self, delta: i32) -> Result<bool> {
        let method = if delta < 0 { "Page.goBack" } else { "Page.goForward" };
        for _ in 0..delta.unsigned_abs() {
            let params = json!({"frameId": self.read(|state| state.browser_frame(TOP))});
            if !self.send(method, params).reply::<HistoryStep>().await?.success {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn navigation_event(&self, name: &str, event: FrameProgress) {
        let FrameProgress { frame_id, navigation_id: id, url, .. } = event;
        let frame = self.read(|state| state.frame(frame_id.as_deref()));
        match name {
            "frameAttached" => self.change(|state| match event.parent_frame_id.as_deref() {
                Some(parent) => drop(state.parents.insert(frame, state.frame(Some(parent)))),
                None => state.top_frame = frame_id.unwrap_or_default(),
            }),
            "frameDetached" => self.frame_detached(frame),
            "linkClicked" if event.phase == "before" => self.emit(Event::Intent { new_tab: false }),
            "willOpenNewWindowAsynchronously" => self.emit(Event::Intent { new_tab: true }),
            "navigationStarted" => self.announced(frame, &id),
            "navigationCommitted" => self.committed(frame, &id, url),
            "navigationAborted" => self.load_failed(frame, &id, &event.error_text),
            "sameDocumentNavigation" if &*frame == TOP => {
                self.change(|state| state.url.clone_from(&url));
                self.emit(Event::UrlChanged { url });
            }
            _ => {}
        }
    }

    /// A navigation that is handed to another program never ends, so the top frame counts as loading only from its request.
    fn announced(&self, frame: FrameId, id: &str) {
        let is_known =
            |all: &Navigations| all.loading.contains_key(&frame) || all.ended.iter().any(|ended| ended == id);
        match &*frame {
            _ if self.read(|state| is_known(&state.navigations)) => {}
            TOP => self.emit(Event::Intent { new_tab: false }),
            _ => self.started(frame, id, String::new(), None),
        }
    }

    pub(super) fn started(&self, frame: FrameId, id: &str, url: String, request: Option<RequestId>) {
        if self.read(|state| state.navigations.ended.iter().any(|ended| ended == id)) {
            return;
        }
        let navigation = JugglerNavigation { id: id.into(), url: url.clone(), request, has_failed: false };
        self.change(|state| state.navigations.loading.insert(frame.clone(), navigation));
        self.emit(Event::NavigationStarted { top: &*frame == TOP, frame, url });
    }

    fn load_failed(&self, frame: FrameId, id: &str, reason: &str) {
        self.change(|state| state.navigations.note_end(id));
        if !self.read(|state| state.navigations.is_loading(&frame, id)) {
            return;
        }
        if is_called_off(reason) {
            return self.drop_navigation(frame);
        }
        self.change(|state| {
            state
                .navigations
                .loading
                .entry(frame.clone())
                .and_modify(|navigation| navigation.has_failed = true);
        });
        self.drop_unless_followed(frame, id);
    }

    /// The page has been let go, and the request that says where to is yet to come.
    pub(super) fn expect_navigation(&self, dialog: &str) {
        if !self.read(|state| state.navigations.loading.contains_key(TOP)) {
            self.started(TOP.into(), dialog, self.read(|state| state.url.clone()), None);
            self.drop_unless_followed(TOP.into(), dialog);
        }
    }

    fn drop_unless_followed(&self, frame: FrameId, id: &str) {
        let (page, id) = (self.me.clone(), id.to_owned());
        tokio::spawn(async move {
            tokio::time::sleep(TIMING.follow_up_load).await;
            if let Some(page) =
                page.upgrade().filter(|page| page.read(|state| state.navigations.is_loading(&frame, &id)))
            {
                page.drop_navigation(frame);
            }
        });
    }

    /// A navigation that the frame's own process never heard of ends with its request.
    pub(super) fn request_failed(&self, request: &RequestId, reason: &str) {
        let found = self.read(|state| {
            let mut loading = state.navigations.loading.iter();
            let (frame, navigation) =
                loading.find(|(_, navigation)| navigation.request.as_ref() == Some(request))?;
            Some((frame.clone(), navigation.id.clone()))
        });
        if let Some((frame, id)) = found {
            self.load_failed(frame, &id, reason);
        }
    }

    pub(super) fn drop_navigation(&self, frame: FrameId) {
        if let Some(navigation) = self.change(|state| state.navigations.loading.remove(&frame)) {
            self.change(|state| state.navigations.note_end(&navigation.id));
            self.emit(Event::NavigationDropped { top: &*frame == TOP, frame });
        }
    }

    fn committed(&self, frame: FrameId, id: &str, url: String) {
        // Each new frame, and each new process, begins with a blank document that nobody asked for.
        if id.is_empty() && url == "about:blank" {
            return;
        }
        let top = &*frame == TOP;
        self.change(|state| state.remove_frames_under(&frame))
            .into_iter()
            .for_each(|inner| self.frame_detached(inner));
        let JugglerNavigation { request, has_failed, .. } = self.change(|state| {
            let navigation = state.navigations.loading.remove(&frame).unwrap_or_default();
            state.navigations.note_end(id);
            state.worlds.document_replaced(&frame);
            if top {
                (state.url, state.title) = (url.clone(), String::new());
            }
            navigation
        });
        self.emit(Event::Committed { frame, top, url, request, error_page: has_failed });
    }

    fn frame_detached(&self, frame: FrameId) {
        self.change(|state| {
            state.parents.remove(&frame);
            state.navigations.loading.remove(&frame);
        });
        self.emit(Event::FrameDetached { frame });
    }

    /// Tells a new observer where the page is, and where it is going.
    pub(super) fn announce_url(&self) {
        let (url, going) = self.read(|state| {
            (state.url.clone(), state.navigations.loading.get(TOP).map(|navigation| navigation.url.clone()))
        });
        if !url.is_empty() {
            self.emit(Event::UrlChanged { url });
        }
        if let Some(url) = going {
            self.emit(Event::NavigationStarted { frame: TOP.into(), top: true, url });
        }
    }
}
