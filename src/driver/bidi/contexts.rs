//! Routes events to their page, and follows the contexts that come and go: tabs, popups and frames.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::page::BidiPage;
use super::{Bidi, list, logs, text};
use crate::engine::{ContextId, Dialog, DownloadOutcome, Event, FrameId, Observer};
use crate::wire::Listener;

const MAX_EARLY_EVENTS: usize = 64;
/// A tab that appears this soon after input is taken to come from it.
const INPUT_OPENS_WITHIN: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Registry {
    /// Every tab of the browser, with its page if it is driven.
    tabs: HashMap<FrameId, Option<Arc<BidiPage>>>,
    /// The frames of driven tabs.
    parents: HashMap<FrameId, FrameId>,
    /// A new tab starts to load before it is announced. These are such events, with their context.
    early: VecDeque<(FrameId, String, Value)>,
    downloads: HashMap<String, Arc<BidiPage>>,
    pub user_contexts: HashSet<ContextId>,
    /// The tab that is opening another for jmcp, which is therefore no popup.
    pub lender: Option<String>,
    /// The tab that last got input, and when. It has the focus unless a tab has opened since.
    pub front: Option<(FrameId, Instant)>,
}

impl Registry {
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

    pub fn add_frames_under(&mut self, info: &Value) {
        for child in list(&info["children"]) {
            self.add_frame(text(&child["context"]).into(), text(&info["context"]).into());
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
        let Ok(params) = serde_json::from_str::<Value>(params) else { return };
        let context = params["context"].as_str().or(params["source"]["context"].as_str());
        let context = FrameId::from(context.unwrap_or_default());
        match method {
            "browsingContext.contextCreated" => self.context_created(context, &params),
            "browsingContext.contextDestroyed" => self.context_destroyed(context),
            "browsingContext.downloadEnd" => self.download_ended(&params),
            "network.authRequired" if params["isBlocked"] == true => {
                let page = self.registry.lock().page(&context);
                self.password_asked(page.as_deref(), &params);
            }
            _ => {
                let page = self.registry.lock().page(&context);
                if method == "network.beforeRequestSent" && params["isBlocked"] == true {
                    self.request_paused(page.as_deref(), &params["request"]);
                }
                match page {
                    Some(page) => self.translate(&page, context, method, &params),
                    None => self.hold(context, method, params),
                }
            }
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

    fn translate(&self, page: &Arc<BidiPage>, frame: FrameId, method: &str, params: &Value) {
        match method.split_once('.') {
            Some((_, "userPromptOpened")) => {
                page.state.lock().asking = Some(frame);
                page.emit(Event::DialogOpened(Dialog {
                    kind: text(&params["type"]),
                    message: text(&params["message"]),
                    default_text: text(&params["defaultValue"]),
                }));
            }
            Some((_, "userPromptClosed")) => page.emit(Event::DialogClosed),
            Some((_, "fileDialogOpened")) => {
                let input = page.state.lock().nodes.number(&params["element"]);
                if let Some(input) = input {
                    page.emit(Event::FileChooser { frame, input, multiple: params["multiple"] == true });
                }
            }
            Some((_, "downloadWillBegin")) => {
                let id = download_id(params);
                self.registry.lock().downloads.insert(id.clone(), page.clone());
                page.emit(Event::DownloadStarted { id, name: text(&params["suggestedFilename"]) });
                page.drop_navigation(frame, &params["navigation"]);
            }
            Some(("browsingContext", name)) => page.navigation_event(frame, name, params),
            Some(("network", name)) => {
                logs::network_events(name, params).into_iter().for_each(|e| page.emit(Event::Network(e)));
                page.document_request_event(frame, name, params);
            }
            Some(("log", "entryAdded")) => page.emit(Event::Console(logs::console_message(params))),
            _ => {}
        }
    }

    fn hold(&self, context: FrameId, method: &str, params: Value) {
        let mut registry = self.registry.lock();
        if context.is_empty() || registry.tabs.contains_key(&context) {
            return;
        }
        let recent = registry.front.as_ref().filter(|(_, at)| at.elapsed() < INPUT_OPENS_WITHIN);
        // A person's tabs have frames that are not followed, and that look the same.
        let opens_tab = self.setup.owned && method == "browsingContext.navigationStarted";
        let opener = recent.filter(|_| opens_tab).and_then(|(tab, _)| registry.page(tab));
        if registry.early.len() >= MAX_EARLY_EVENTS {
            registry.early.pop_front();
        }
        registry.early.push_back((context, method.into(), params));
        drop(registry);
        if let Some(opener) = opener {
            opener.emit(Event::Intent { new_tab: true });
        }
    }

    fn context_created(&self, context: FrameId, info: &Value) {
        let mut registry = self.registry.lock();
        if let Some(parent) = info["parent"].as_str() {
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
        let opener = info["originalOpener"].as_str().filter(|id| registry.lender.as_deref() != Some(id));
        let Some(opener) = opener.and_then(|opener| registry.page(opener)) else { return };
        drop(registry);
        let page = BidiPage::new(self, &context);
        let Some(observer) = opener.observer.popup(page.clone()) else {
            return drop(page.send("browsingContext.close", json!({})));
        };
        self.register(&page, observer);
        drop(self.prepare(&page, self.setup.viewport));
        for (context, method, params) in early {
            self.translate(&page, context, &method, &params);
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

    fn download_ended(&self, params: &Value) {
        let id = download_id(params);
        let Some(page) = self.registry.lock().downloads.remove(&id) else { return };
        let outcome = match params["filepath"].as_str().map(PathBuf::from) {
            _ if params["status"] != "complete" => DownloadOutcome::Failed,
            Some(path) if path.parent() == Some(&self.setup.download_staging) => {
                DownloadOutcome::Staged(path)
            }
            path => DownloadOutcome::Kept(path),
        };
        page.emit(Event::DownloadEnded { id, outcome });
    }
}

/// A download has no id of its own, and one from a `download` link has no navigation either.
fn download_id(params: &Value) -> String {
    format!("{} {:.2000}", text(&params["navigation"]), text(&params["url"]))
}
