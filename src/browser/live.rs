//! A tab's state, kept up to date from its events. Waiters watch the state, so they cannot miss one.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::watch;
use tokio::time::Instant;

use super::Session;
use super::console::ConsoleLog;
use super::network::NetworkLog;
use crate::content::text::{clip, quote_clipped};
use crate::engine::{
    Dialog, DownloadOutcome, Event, FrameId, Interception, NetworkEvent, NodeId, Observer, Page,
};
use crate::policy::mask::Masker;

const MAX_VISITED: usize = 200;
const MAX_NEWS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Closed,
    Disconnected,
}

/// What happened beside the page, kept until an answer tells it.
pub enum News {
    Popup(Arc<Live>),
    Said(String),
}

#[derive(Clone)]
pub struct Chooser {
    pub frame: FrameId,
    pub input: NodeId,
    pub multiple: bool,
}

#[derive(Default)]
pub struct State {
    pub url: String,
    pub status: Option<u16>,
    /// Why the browser shows its own error page instead of the URL.
    pub failure: Option<String>,
    /// Each URL with the status that it last had.
    pub visited: Vec<(String, Option<u16>)>,
    /// Counts the top documents.
    pub commits: u64,
    /// Counts the navigations of the top frame that have ended, in whatever way.
    pub arrivals: u64,
    /// Where the top frame is going.
    pub navigating: Option<String>,
    pub loading_frames: HashMap<FrameId, Instant>,
    /// When the page last asked for a navigation, or for a new tab, that has not yet begun.
    pub intent: Option<Instant>,
    pub new_tab_intent: Option<Instant>,
    pub dialog: Option<Dialog>,
    pub dialogs_opened: u64,
    /// The answer to the next dialog, given ahead: whether to accept, and the text.
    pub planned_answer: Option<(bool, Option<String>)>,
    pub chooser: Option<Chooser>,
    /// The names of the downloads under way, by id.
    pub downloads: HashMap<String, String>,
    pub news: Vec<News>,
    pub network: NetworkLog,
    pub console: ConsoleLog,
    pub masker: Masker,
    /// Input has been sent, and its effect is not yet told.
    pub acting: bool,
    /// Every request is answered with an empty page.
    pub blank: bool,
    pub crashed: bool,
    pub lost: Option<Loss>,
    pub loss_told: bool,
}

impl State {
    /// The URL as answers give it.
    pub fn location(&self) -> String {
        let url =
            if self.url.is_empty() { self.navigating.as_deref().unwrap_or("about:blank") } else { &self.url };
        clip(&self.masker.location(url), 500).into_owned()
    }

    fn tell(&mut self, news: News) {
        if self.news.len() < MAX_NEWS {
            self.news.push(news);
        }
    }

    fn arrive(&mut self, url: String) {
        self.arrivals += 1;
        self.intent = None;
        self.url = clip(&url, 8000).into_owned();
        if self.url != "about:blank" {
            self.visited.retain(|(visited, _)| *visited != self.url);
            self.visited.push((self.url.clone(), self.status));
            self.visited.drain(..self.visited.len().saturating_sub(MAX_VISITED));
        }
    }

    fn commit(&mut self, url: String, request: Option<&str>, error_page: bool) {
        let entry = request.and_then(|id| self.network.by_protocol_id(id));
        // A page that comes back from the browser's cache makes no request.
        let earlier =
            || self.visited.iter().find(|(visited, _)| *visited == url).and_then(|(_, status)| *status);
        self.status = entry.map_or_else(earlier, |entry| entry.status);
        self.failure = (error_page && self.status.is_none_or(|status| status < 400)).then(|| {
            entry.and_then(|entry| entry.failure.clone()).unwrap_or_else(|| "the load failed".into())
        });
        self.network.leave_page(request);
        self.commits += 1;
        self.navigating = None;
        self.loading_frames.clear();
        self.crashed = false;
        self.dialog = None;
        self.arrive(url);
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Intent { new_tab: true } => self.new_tab_intent = Some(Instant::now()),
            Event::Intent { new_tab: false } => self.intent = Some(Instant::now()),
            Event::NavigationStarted { frame, top, url } => {
                self.intent = None;
                if top {
                    self.navigating = Some(url);
                } else {
                    self.loading_frames.entry(frame).or_insert_with(Instant::now);
                }
            }
            Event::NavigationDropped { top: true, .. } => {
                self.navigating = None;
                self.arrivals += 1;
            }
            Event::Committed { top: true, url, request, error_page, .. } => {
                self.commit(url, request.as_deref(), error_page)
            }
            Event::NavigationDropped { frame, .. }
            | Event::Committed { frame, .. }
            | Event::FrameDetached { frame } => {
                self.loading_frames.remove(&frame);
            }
            Event::UrlChanged { url } => self.arrive(url),
            Event::Network(event) => self.network.apply(event, self.acting),
            Event::Console(message) => self.console.push(message),
            Event::DialogOpened(dialog) => {
                self.dialog = Some(dialog);
                self.dialogs_opened += 1;
            }
            Event::DialogPassed { dialog, accepted } => {
                let planned = self.planned_answer.take().is_some();
                let outcome = match dialog.kind.as_str() {
                    _ if accepted => "was accepted, as you had asked",
                    "alert" => "was shown",
                    _ if planned => "was dismissed, as you had asked",
                    _ => {
                        "was dismissed, as this engine cannot keep one open. To accept it, call dialog and then repeat the action"
                    }
                };
                self.tell(News::Said(format!(
                    "{} dialog {} {outcome}",
                    dialog.kind,
                    quote_clipped(&dialog.message, 500)
                )));
            }
            Event::DialogClosed => self.dialog = None,
            Event::FileChooser { frame, input, multiple } => {
                self.chooser = Some(Chooser { frame, input, multiple })
            }
            Event::DownloadStarted { id, name } => {
                self.intent = None;
                self.downloads.insert(id, name);
            }
            Event::DownloadEnded { id, .. } => drop(self.downloads.remove(&id)),
            Event::Crashed => {
                self.crashed = true;
                self.navigating = None;
                self.dialog = None;
            }
            Event::Closed => self.lost = Some(Loss::Closed),
            Event::Disconnected => self.lost = self.lost.or(Some(Loss::Disconnected)),
        }
    }
}

pub struct Live {
    pub id: String,
    pub session: Weak<Session>,
    state: watch::Sender<State>,
}

impl Live {
    pub fn new(id: String, session: Weak<Session>) -> Arc<Self> {
        Arc::new(Self { id, session, state: watch::Sender::default() })
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.borrow())
    }

    pub fn change<T: Default>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = T::default();
        self.state.send_modify(|state| result = change(state));
        result
    }

    pub async fn until(&self, holds: impl FnMut(&State) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    /// False if the deadline came first.
    pub async fn until_by(&self, deadline: Instant, holds: impl FnMut(&State) -> bool) -> bool {
        tokio::time::timeout_at(deadline, self.until(holds)).await.is_ok()
    }

    /// What the filter proxy knows of a request that has failed.
    pub fn explain_failure(&self, url: &str) -> Option<String> {
        self.session.upgrade()?.common.link.running()?.filter_proxy.as_ref()?.explain(url)
    }

    fn download_ended(&self, name: &str, outcome: &DownloadOutcome) -> String {
        let shown = quote_clipped(name, 120);
        let saved = |path: &std::path::Path, bytes: u64| {
            format!("downloaded {shown} to {} ({bytes} bytes)", path.display())
        };
        match (outcome, self.session.upgrade()) {
            (DownloadOutcome::Staged(staged), Some(session)) if staged.exists() => {
                match session.common.options.files.keep_download(staged, name) {
                    Ok((path, bytes)) => {
                        session.note_download(path.clone());
                        saved(&path, bytes)
                    }
                    Err(error) => format!("the download {shown} could not be kept: {error}"),
                }
            }
            (DownloadOutcome::Failed, _) => format!("the download {shown} failed"),
            (DownloadOutcome::Kept(Some(path)), _) if path.exists() => {
                saved(path, path.metadata().map_or(0, |file| file.len()))
            }
            _ => format!("downloaded {shown} on the browser's machine"),
        }
    }
}

impl Observer for Live {
    fn event(&self, mut event: Event) {
        if let Event::Network(NetworkEvent::Failed { id, reason, cancelled: false }) = &mut event
            && let Some(url) = self.read(|state| Some(state.network.by_protocol_id(id)?.request.url.clone()))
            && let Some(why) = self.explain_failure(&url)
        {
            *reason = why;
        }
        if let (Event::Committed { url, error_page: false, .. } | Event::UrlChanged { url }, Some(session)) =
            (&event, self.session.upgrade())
        {
            session.settings.lock().note_origin(url);
        }
        let said = match &event {
            Event::DownloadEnded { id, outcome } => self
                .read(|state| state.downloads.get(id).cloned())
                .map(|name| self.download_ended(&name, outcome)),
            _ => None,
        };
        self.change(|state| {
            said.into_iter().for_each(|said| state.tell(News::Said(said)));
            state.apply(event);
        });
    }

    fn interception(&self, method: &str, url: &str, origin: Option<&str>) -> Interception {
        if self.read(|state| state.blank) {
            let headers = [("content-type", "text/html"), ("cache-control", "no-store")];
            let headers = headers.map(|(name, value)| (name.into(), value.into())).into();
            return Interception::Fulfil {
                status: 200,
                headers,
                body: "<!doctype html><link rel=icon href=data:,>".into(),
            };
        }
        let ask = |session: Arc<Session>| session.settings.lock().routes.interception(method, url, origin);
        self.session.upgrade().map_or(Interception::Pass, ask)
    }

    fn popup(&self, page: Arc<dyn Page>) -> Option<Arc<dyn Observer>> {
        let popup = self.session.upgrade()?.add_popup(page);
        self.change(|state| {
            state.new_tab_intent = None;
            let refused = || News::Said("a new tab was closed at once: this session has too many".into());
            state.tell(popup.clone().map_or_else(refused, News::Popup));
        });
        Some(popup?)
    }
}
