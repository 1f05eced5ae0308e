//! An isolated set of tabs and cookies.

mod context;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{join_all, maybe_done};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::link::Background;
use super::live::{Live, News};
use super::settings::Settings;
use super::{Common, Tab};
use crate::content::text::{clip, quote_clipped};
use crate::engine::{ContextId, Page};
use crate::error::{Error, Result};
use crate::launch::{Origin, Running};

const MAX_TABS: usize = 100;
const MAX_DOWNLOADS: usize = 100;
const TITLE_PATIENCE: Duration = Duration::from_millis(500);

pub struct Session {
    me: Weak<Self>,
    pub name: String,
    /// It works in the browser's own profile instead of a context of its own.
    uses_profile: bool,
    pub(super) common: Arc<Common>,
    context: tokio::sync::Mutex<Option<(Weak<Running>, ContextId)>>,
    tabs: Mutex<Tabs>,
    pub(super) settings: Mutex<Settings>,
    /// The files that its tabs have downloaded, the latest last.
    pub downloads: Mutex<VecDeque<PathBuf>>,
    /// How many calls are under way, and when the last one ended.
    activity: Mutex<(usize, Instant)>,
}

/// Keeps its session from counting as idle.
pub struct Busy<'a>(&'a Session);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        let mut activity = self.0.activity.lock();
        *activity = (activity.0 - 1, Instant::now());
    }
}

/// A tab that the agent never sees, and that closes when its call ends, however that ends.
pub struct ScratchTab(Arc<Tab>);

impl std::ops::Deref for ScratchTab {
    type Target = Tab;

    fn deref(&self) -> &Tab {
        &self.0
    }
}

impl Drop for ScratchTab {
    fn drop(&mut self) {
        let tab = self.0.clone();
        tokio::spawn(async move { tab.close().await });
    }
}

#[derive(Default)]
struct Tabs {
    /// The one last opened or named comes last. Popups come first until they are named.
    open: Vec<Arc<Tab>>,
    /// The engine's id of each foreign tab that has been listed, by tab id.
    foreign: HashMap<String, String>,
}

impl Session {
    pub(super) fn new(name: &str, uses_profile: bool, common: Arc<Common>) -> Arc<Self> {
        Arc::new_cyclic(|me| Self {
            me: me.clone(),
            name: name.into(),
            uses_profile,
            common,
            context: tokio::sync::Mutex::default(),
            tabs: Mutex::default(),
            settings: Mutex::default(),
            downloads: Mutex::default(),
            activity: Mutex::new((0, Instant::now())),
        })
    }

    pub fn busy(&self) -> Busy<'_> {
        self.activity.lock().0 += 1;
        Busy(self)
    }

    pub(super) fn idle_for(&self) -> Duration {
        let (calls, since) = *self.activity.lock();
        if calls == 0 { since.elapsed() } else { Duration::ZERO }
    }

    pub(super) fn note_download(&self, path: PathBuf) {
        let mut downloads = self.downloads.lock();
        if downloads.len() >= MAX_DOWNLOADS {
            downloads.pop_front();
        }
        downloads.push_back(path);
    }

    pub fn holds_anything(&self) -> bool {
        let tabs = self.tabs.lock();
        !tabs.open.is_empty()
            || !tabs.foreign.is_empty()
            || !self.settings.lock().is_empty()
            || self.context.try_lock().map_or(true, |context| context.is_some())
    }

    pub fn live_tabs(&self) -> Vec<Arc<Tab>> {
        self.tabs.lock().open.iter().filter(|tab| !tab.is_lost()).cloned().collect()
    }

    /// The lost tabs with their URLs, for an error to list.
    pub(super) fn lost_tabs(&self) -> String {
        let tabs = self.tabs.lock();
        let lost: Vec<_> = tabs.open.iter().rev().filter(|tab| tab.is_lost()).collect();
        lost.iter().for_each(|tab| tab.live.change(|state| state.loss_told = true));
        lost.iter().take(20).map(|tab| format!("{} ({})", tab.id(), tab.url())).collect::<Vec<_>>().join(", ")
    }

    fn next_tab_id(&self) -> String {
        format!("t{}", self.common.last_tab.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// The tab with this id, which becomes the current one, or else the current one.
    ///
    /// Like all that follows it does not wait, so calls find their tabs in the order they came.
    pub fn tab(&self, id: Option<&str>) -> Result<Arc<Tab>> {
        let mut tabs = self.tabs.lock();
        let Some(id) = id else {
            let none = || {
                Error::Input("There is no open tab. Open one with goto, or name one from list_tabs.".into())
            };
            return tabs.open.last().cloned().ok_or_else(none);
        };
        let tab = match (tabs.open.iter().position(|tab| tab.id() == id), tabs.foreign.remove(id)) {
            (Some(at), _) => tabs.open.remove(at),
            (None, Some(foreign)) => self.adopt(id, foreign),
            (None, None) => {
                let open: Vec<_> = tabs.open.iter().map(|tab| tab.id()).collect();
                let hint = if open.is_empty() {
                    "It has none: open one with goto".into()
                } else {
                    format!("It has {}", open.join(", "))
                };
                return Err(Error::Input(format!(
                    "There is no tab_id {} in this session. {hint}.",
                    quote_clipped(id, 40)
                )));
            }
        };
        tabs.open.push(tab.clone());
        Ok(tab)
    }

    /// The tab to load a URL in. Somebody else's tab is used only when it is named.
    pub fn tab_to_navigate(&self, id: Option<&str>) -> Result<Arc<Tab>> {
        if id.is_some() {
            return self.tab(id);
        }
        // If that one is lost, another tab's page is not given up in its place.
        let own =
            self.tabs.lock().open.iter().rfind(|tab| !tab.adopted).filter(|tab| !tab.is_lost()).cloned();
        own.map_or_else(|| self.open_tab(), |tab| self.tab(Some(tab.id())))
    }

    pub fn open_tab(&self) -> Result<Arc<Tab>> {
        let is_untold = self.tabs.lock().open.iter().any(|tab| tab.is_untold_loss());
        let loss = is_untold.then(|| {
            format!(
                "The browser had exited or the connection to it was lost, and with it {}.",
                self.lost_tabs()
            )
        });
        let mut tabs = self.tabs.lock();
        tabs.open.retain(|tab| !tab.is_lost());
        if tabs.open.len() >= MAX_TABS {
            return Err(Error::Input(format!(
                "This session has {MAX_TABS} tabs already. Close some with close_tab."
            )));
        }
        let tab = self.new_tab(self.next_tab_id());
        tab.live.change(|state| state.news.extend(loss.map(News::Said)));
        tabs.open.push(tab.clone());
        Ok(tab)
    }

    pub fn scratch_tab(&self) -> ScratchTab {
        ScratchTab(self.new_tab("hidden".into()))
    }

    fn new_tab(&self, id: String) -> Arc<Tab> {
        let live = Live::new(id, self.me.clone());
        let (session, observer) = (self.me.upgrade(), live.clone());
        let page = Background::spawn(async move {
            let session = session.ok_or(Error::Stale)?;
            let (engine, context) = session.engine().await?;
            session.set_up(session.in_time(engine.open_page(context.as_ref(), observer)).await?, false).await
        });
        Tab::new(live, page, false, self.common.clone())
    }

    fn adopt(&self, id: &str, foreign: String) -> Arc<Tab> {
        let live = Live::new(id.into(), self.me.clone());
        let (session, observer) = (self.me.upgrade(), live.clone());
        let page = Background::spawn(async move {
            let session = session.ok_or(Error::Stale)?;
            let (engine, _) = session.engine().await?;
            session.set_up(session.in_time(engine.adopt_page(&foreign, observer)).await?, true).await
        });
        Tab::new(live, page, true, self.common.clone())
    }

    pub(super) fn add_popup(&self, page: Arc<dyn Page>) -> Option<Arc<Live>> {
        let mut tabs = self.tabs.lock();
        let current = tabs.open.last().cloned();
        tabs.open.retain(|tab| {
            !tab.is_lost() || current.as_ref().is_some_and(|current| Arc::ptr_eq(current, tab))
        });
        if tabs.open.len() >= MAX_TABS {
            return None;
        }
        let live = Live::new(self.next_tab_id(), self.me.clone());
        let mut applying = Box::pin(maybe_done(self.settings.lock().apply_to(page.clone())));
        applying.as_mut().now_or_never();
        // A popup that is held by a dialog must be usable before it has taken the settings.
        tokio::spawn(applying);
        tabs.open.insert(
            0,
            Tab::new(live.clone(), Background::spawn(async { Ok(page) }), false, self.common.clone()),
        );
        Some(live)
    }

    pub(super) fn is_in_users_browser(&self) -> bool {
        self.uses_profile && matches!(self.common.options.origin, Origin::Attach { .. })
    }

    /// The tab that is named, or else the latest that still works.
    pub fn tab_if_any(&self, id: Option<&str>) -> Result<Option<Arc<Tab>>> {
        if id.is_some() { self.tab(id).map(Some) } else { Ok(self.live_tabs().pop()) }
    }

    /// Takes a tab off the list, and gives the id of the one that is then current.
    pub(super) fn forget(&self, id: &str) -> Option<String> {
        let mut tabs = self.tabs.lock();
        tabs.open.retain(|tab| tab.id() != id);
        tabs.open.last().map(|tab| tab.id().to_owned())
    }

    pub async fn close_tab(&self, tab: &Tab) -> Option<String> {
        let current = self.forget(tab.id());
        tab.close().await;
        current
    }

    pub(super) async fn close(&self) -> Vec<String> {
        let tabs = std::mem::take(&mut *self.tabs.lock()).open;
        let (adopted, own): (Vec<_>, Vec<_>) = tabs.iter().partition(|tab| tab.adopted);
        let closed = own.iter().map(|tab| tab.id().to_owned()).collect();
        if self.common.options.origin.is_one_for_each_session() {
            self.common.link.stop().await;
            return closed;
        }
        futures::join!(
            join_all(adopted.iter().map(|tab| tab.release())),
            join_all(own.iter().map(|tab| tab.close()))
        );
        self.close_context().await;
        closed
    }

    /// Waits for no tab, so a stuck page cannot hold it up.
    pub async fn list_tabs(&self) -> Result<Vec<Value>> {
        let mut tabs = self.live_tabs();
        let current = self.tabs.lock().open.last().map(|tab| tab.id().to_owned());
        tabs.sort_by_key(|tab| (tab.id().len(), tab.id().to_owned()));
        let entry = |id: &str, url: &str, title: &str| json!({"tab_id": id, "url": clip(url, 500), "title": clip(title, 200), "current": Some(id) == current.as_deref()});
        let titles = join_all(tabs.iter().map(|tab| tokio::time::timeout(TITLE_PATIENCE, tab.title()))).await;
        let mut list: Vec<_> = tabs
            .iter()
            .zip(titles)
            .map(|(tab, title)| entry(tab.id(), &tab.url(), &title.unwrap_or_default()))
            .collect();
        if !self.is_in_users_browser() {
            return Ok(list);
        }
        let link = &self.common.link;
        let listing = async { link.connect().await?.engine.foreign_tabs().await };
        let found = tokio::time::timeout(self.common.options.timeout, listing)
            .await
            .map_err(|_| link.still_connecting())??;
        let known = &mut self.tabs.lock().foreign;
        let mut ids: HashMap<_, _> = known.drain().map(|(id, foreign)| (foreign, id)).collect();
        for tab in found {
            let id = ids.remove(&tab.id).unwrap_or_else(|| self.next_tab_id());
            list.push(entry(&id, &tab.url, &tab.title));
            known.insert(id, tab.id);
        }
        Ok(list)
    }
}
