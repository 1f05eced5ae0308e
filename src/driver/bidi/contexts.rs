//! Routes events to their page, and follows the contexts that come and go: tabs, popups and frames.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde_json::json;

use super::navigation::NavigationId;
use super::network::RequestEvent;
use super::page::BidiPage;
use super::remote_value::RemoteValue;
use super::{Bidi, console};
use crate::driver::fields::{messages, parse};
use crate::driver::prompts;
use crate::engine::{ContextId, Dialog, DownloadOutcome, Event, FrameId, Observer};
use crate::timing::TIMING;
use crate::wire::Listener;

const MAX_EARLY_EVENTS: usize = 64;

messages! {
    /// What it takes to route any event.
    struct EventAddress {
        context: Option<String>,
        /// A log entry has its context here.
        source: EventSource,
        is_blocked: bool,
    }

    struct ScriptMessage {
        channel: String,
        data: RemoteValue,
        source: EventSource,
    }

    struct EventSource {
        context: String,
        realm: String,
    }

    pub(super) struct ContextInfo {
        context: String,
        url: String,
        user_context: String,
        parent: Option<String>,
        original_opener: Option<String>,
        children: Vec<ContextInfo>,
    }

    struct UserPromptOpened {
        r#type: String,
        message: String,
        default_value: String,
    }

    struct FileDialogOpened {
        element: RemoteValue,
        multiple: bool,
    }

    struct BidiDownload {
        navigation: NavigationId,
        url: String,
        suggested_filename: String,
        status: String,
        filepath: Option<String>,
    }
}

#[derive(Default)]
pub(super) struct ContextRegistry {
    /// The sites whose partitions may hold cookies, which Firefox does not list.
    pub top_sites: HashSet<String>,
    /// Every tab of the browser, with its page if it is driven.
    tabs: HashMap<FrameId, Option<Arc<BidiPage>>>,
    /// The frames of driven tabs.
    parents: HashMap<FrameId, FrameId>,
    /// A new tab starts to load before it is announced. These are such events: context, method and JSON.
    early: VecDeque<(FrameId, String, String)>,
    downloads: HashMap<String, Arc<BidiPage>>,
    pub user_contexts: HashSet<ContextId>,
    /// The tab that is opening another for jmcp, which is therefore no popup.
    pub scripted_opener: Option<String>,
    /// The tab that last got input, and when. It has the focus unless a tab has opened since.
    pub front: Option<(FrameId, Instant)>,
}

impl ContextRegistry {
    /// The context, and then those around it.
    fn lineage<'a>(&'a self, context: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(context), |frame| self.parents.get(*frame).map(|parent| &**parent))
            .take(self.parents.len() + 1)
    }

    pub fn page(&self, context: &str) -> Option<Arc<BidiPage>> {
        self.tabs.get(self.lineage(context).last()?)?.clone()
    }

    pub fn has_frames(&self, context: &str) -> bool {
        self.parents.values().any(|parent| &**parent == context)
    }

    pub fn add_frame(&mut self, frame: FrameId, parent: FrameId) {
        self.parents.insert(frame, parent);
    }

    pub fn add_frames_under(&mut self, info: &ContextInfo) {
        for child in &info.children {
            self.add_frame(child.context.as_str().into(), info.context.as_str().into());
            self.add_frames_under(child);
        }
    }

    pub fn remove_frames_under(&mut self, context: &str) -> Vec<FrameId> {
        let is_under = |frame: &&FrameId| self.lineage(frame).skip(1).any(|outer| outer == context);
        let frames: Vec<_> = self.parents.keys().filter(is_under).cloned().collect();
        for frame in &frames {
            self.parents.remove(frame);
        }
        frames
    }

    /// Stops following a tab that stays open.
    pub fn release(&mut self, tab: &str) -> Option<Arc<BidiPage>> {
        self.remove_frames_under(tab);
        self.tabs.get_mut(tab)?.take()
    }
}

impl Listener for Bidi {
    fn event(self: Arc<Self>, method: &str, _: Option<&str>, params: &str) {
        if self.route_event(method, params).is_err() {
            tracing::debug!(method, "skipped an unreadable event");
        }
    }

    fn closed(&self) {
        let registry = std::mem::take(&mut *self.registry.lock());
        registry.tabs.into_values().flatten().for_each(|page| page.emit(Event::Disconnected));
    }
}

impl Bidi {
    pub(super) fn register(&self, page: &Arc<BidiPage>, observer: Arc<dyn Observer>) {
        page.observer.set(observer);
        self.registry.lock().tabs.insert(page.id.clone(), Some(page.clone()));
    }

    fn route_event(&self, method: &str, params: &str) -> serde_json::Result<()> {
        let EventAddress { context, source, is_blocked } = parse(params)?;
        let context = FrameId::from(context.unwrap_or(source.context));
        let page = self.registry.lock().page(&context);
        match method {
            "browsingContext.contextCreated" => self.context_created(context, &parse(params)?),
            "browsingContext.contextDestroyed" => self.context_destroyed(context),
            "browsingContext.downloadEnd" => self.download_ended(parse(params)?),
            "network.authRequired" if is_blocked => self.password_asked(page.as_deref(), &parse(params)?),
            _ => {
                if method == "network.beforeRequestSent" && is_blocked {
                    match self.setup.pages.is_guarded {
                        true => self.paused_in_guarded_browser(context.clone(), parse(params)?),
                        false => self.decide(page.as_deref(), &context, &parse(params)?),
                    }
                }
                let params = &*self.without_ticket(params);
                match page {
                    Some(page) => self.translate(&page, context, method, params)?,
                    None => self.hold(context, method, params),
                }
            }
        }
        Ok(())
    }

    fn translate(
        &self,
        page: &Arc<BidiPage>,
        frame: FrameId,
        method: &str,
        params: &str,
    ) -> serde_json::Result<()> {
        match method.split_once('.') {
            Some((_, "userPromptOpened")) => {
                let UserPromptOpened { r#type: kind, message, default_value } = parse(params)?;
                page.state.lock().asking = Some(frame);
                page.emit(Event::DialogOpened(Dialog { kind, message, default_text: default_value }));
            }
            Some((_, "userPromptClosed")) => page.emit(Event::DialogClosed),
            Some((_, "fileDialogOpened")) => {
                let FileDialogOpened { element, multiple } = parse(params)?;
                let input = page.state.lock().nodes.number(&element);
                if let Some(input) = input {
                    page.emit(Event::FileChooser { frame, input, multiple });
                }
            }
            Some((_, "downloadWillBegin")) => {
                let download: BidiDownload = parse(params)?;
                self.registry.lock().downloads.insert(download.id(), page.clone());
                page.emit(Event::DownloadStarted { id: download.id(), name: download.suggested_filename });
                page.drop_navigation(frame, &download.navigation);
            }
            Some(("script", "message")) => {
                let ScriptMessage { channel, data, source } = parse(params)?;
                let report = data.value.into_text().unwrap_or_default();
                if channel == super::guard::CHANNEL {
                    self.socket_paused(page, &frame, source.realm, &report);
                } else if let Some(request) = prompts::read_report(&report) {
                    page.emit(Event::Asked(request));
                }
            }
            Some(("browsingContext", name)) => page.navigation_event(frame, name, parse(params)?),
            Some(("network", name)) => {
                let event: RequestEvent = parse(params)?;
                event.translate(name).into_iter().for_each(|event| page.emit(Event::Network(event)));
                page.document_request_event(frame, name, &event);
            }
            Some(("log", "entryAdded")) => page.emit(Event::Console(console::message(parse(params)?))),
            _ => {}
        }
        Ok(())
    }

    /// Keeps an event of a tab that has not been announced yet.
    fn hold(&self, context: FrameId, method: &str, params: &str) {
        let mut registry = self.registry.lock();
        if context.is_empty() || registry.tabs.contains_key(&context) {
            return;
        }
        let recent =
            registry.front.as_ref().filter(|(_, at)| at.elapsed() < TIMING.unannounced_tab_attribution);
        // A person's tabs have frames that are not followed, and that look the same.
        let opens_tab = self.setup.owned && method == "browsingContext.navigationStarted";
        let opener = recent.filter(|_| opens_tab).and_then(|(tab, _)| registry.page(tab));
        if registry.early.len() >= MAX_EARLY_EVENTS {
            registry.early.pop_front();
        }
        registry.early.push_back((context, method.into(), params.into()));
        drop(registry);
        if let Some(opener) = opener {
            opener.emit(Event::Intent { new_tab: true });
        }
    }

    fn context_created(&self, context: FrameId, info: &ContextInfo) {
        let mut registry = self.registry.lock();
        if let Some(parent) = info.parent.as_deref() {
            if registry.page(parent).is_some() {
                registry.add_frame(context, parent.into());
            }
            return;
        }
        registry.front = None;
        registry.tabs.entry(context.clone()).or_default();
        let (early, others): (VecDeque<_>, _) =
            std::mem::take(&mut registry.early).into_iter().partition(|(of, ..)| *of == context);
        registry.early = others;
        let opener =
            info.original_opener.as_deref().filter(|id| registry.scripted_opener.as_deref() != Some(id));
        let Some(opener) = opener.and_then(|opener| registry.page(opener)) else { return };
        drop(registry);
        let page = BidiPage::new(self, &context);
        page.state.lock().user_context = Some(info.user_context.clone());
        let Some(observer) = opener.observer.popup(page.clone()) else {
            return drop(page.send("browsingContext.close", json!({})));
        };
        self.register(&page, observer);
        drop(self.prepare(&page, self.setup.viewport));
        for (context, method, params) in early {
            let _ = self.translate(&page, context, &method, &params);
        }
    }

    fn context_destroyed(&self, context: FrameId) {
        let mut registry = self.registry.lock();
        let page = registry.page(&context);
        let mut frames = registry.remove_frames_under(&context);
        registry.parents.remove(&context);
        registry.tabs.remove(&context);
        drop(registry);
        match page {
            Some(page) if page.id == context => page.emit(Event::Closed),
            Some(page) => {
                frames.push(context);
                page.frames_detached(frames);
            }
            None => {}
        }
    }

    fn download_ended(&self, download: BidiDownload) {
        let id = download.id();
        let Some(page) = self.registry.lock().downloads.remove(&id) else { return };
        let outcome = match download.filepath.map(PathBuf::from) {
            _ if download.status != "complete" => DownloadOutcome::Failed,
            Some(path) if path.parent() == Some(&self.setup.download_staging) => {
                DownloadOutcome::Staged(path)
            }
            path => DownloadOutcome::Kept(path),
        };
        page.emit(Event::DownloadEnded { id, outcome });
    }
}

impl BidiDownload {
    /// A download has no id of its own, and one from a `download` link has no navigation either.
    fn id(&self) -> String {
        format!("{} {:.2000}", self.navigation.as_deref().unwrap_or_default(), self.url)
    }
}
