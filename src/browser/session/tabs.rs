//! An isolated set of tabs and cookies.

use std::any::Any;
use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{join_all, maybe_done};
use parking_lot::Mutex;

use super::browser::Common;
use super::connection::SharedTask;
use super::flows::FlowState;
use super::person::PersonInput;
use super::settings::Settings;
use super::{Options, Tab};
use crate::browser::answer::TabEntry;
use crate::browser::tab::{Approvals, Loss, SideEvent, TabHost, TabName, TabState};
use crate::content::address::readable;
use crate::content::text::{clip, quote_clipped};
use crate::content::tree::Seen;
use crate::engine::{ContextId, Page};
use crate::error::{Error, Result};
use crate::flow::Journal;
use crate::launch::{Origin, Running};
use crate::policy::guards::Influence;
use crate::policy::view;
use crate::timing::TIMING;

/// The id of every tab that the agent never sees.
pub const HIDDEN_TAB: &str = "hidden";
const MAX_TABS: usize = 100;
const MAX_DOWNLOADS: usize = 100;
const LOST_TABS_LISTED: usize = 20;

pub struct Session {
    me: Weak<Self>,
    pub name: String,
    /// It works in the browser's own profile instead of a context of its own.
    pub(super) uses_profile: bool,
    pub(super) common: Arc<Common>,
    pub(super) context: tokio::sync::Mutex<Option<(Weak<Running>, ContextId)>>,
    /// A tab that is still opening must not make it a new context.
    pub(super) is_closed: AtomicBool,
    /// Held while a new browser is given the logins of the last.
    pub(super) restoring: tokio::sync::Mutex<()>,
    tabs: Mutex<Tabs>,
    pub(super) settings: Mutex<Settings>,
    /// The files that its tabs have downloaded, the latest last.
    downloads: Mutex<VecDeque<PathBuf>>,
    /// What the client that called last has been shown, with that client's name.
    seen: Mutex<(String, Arc<Mutex<Seen>>)>,
    pub journal: Mutex<Journal>,
    pub flows: Mutex<FlowState>,
    /// Held by the flow that is running.
    pub flow_turn: tokio::sync::Mutex<()>,
    pub typed: Mutex<PersonInput>,
    pub approvals: Arc<Approvals>,
    /// Those of the last call, whose folders are the ones that its pages may have files from.
    pub caller: Mutex<Arc<Options>>,
    /// The most that the agent has put into any of its pages.
    pub(super) influence: Mutex<Influence>,
    /// A route has answered a request, so any page may hold the agent's code.
    pub(super) has_forged: AtomicBool,
    extension: OnceLock<Arc<dyn Any + Send + Sync>>,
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
    /// The ids of the lost tabs that an answer has named.
    told_lost: HashSet<String>,
}

impl Session {
    pub(super) fn new(name: &str, uses_profile: bool, common: Arc<Common>) -> Arc<Self> {
        Arc::new_cyclic(|me| Self {
            me: me.clone(),
            name: name.into(),
            uses_profile,
            approvals: Approvals::new(common.options.guards.clone()),
            caller: Mutex::new(common.options.clone()),
            influence: Mutex::default(),
            has_forged: AtomicBool::new(false),
            extension: OnceLock::new(),
            common,
            context: tokio::sync::Mutex::default(),
            is_closed: AtomicBool::new(false),
            restoring: tokio::sync::Mutex::default(),
            tabs: Mutex::default(),
            settings: Mutex::default(),
            downloads: Mutex::default(),
            seen: Mutex::default(),
            journal: Mutex::default(),
            flows: Mutex::default(),
            flow_turn: tokio::sync::Mutex::default(),
            typed: Mutex::default(),
            activity: Mutex::new((0, Instant::now())),
        })
    }

    pub(super) fn weak(&self) -> Weak<Self> {
        self.me.clone()
    }

    /// What the layer above keeps with the session, which is of one type.
    pub fn extension<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        self.extension.get_or_init(|| Arc::new(T::default())).clone().downcast().unwrap_or_default()
    }

    pub fn downloads(&self) -> Vec<PathBuf> {
        self.downloads.lock().iter().cloned().collect()
    }

    pub(super) fn seen_by(&self, client: &str) -> Arc<Mutex<Seen>> {
        let mut seen = self.seen.lock();
        if seen.0 != client {
            *seen = (client.into(), Arc::default());
        }
        seen.1.clone()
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
            || self.journal.lock().entries().next().is_some()
            || !self.settings.lock().is_empty()
            || self.approvals.has_grants()
            || self.context.try_lock().map_or(true, |context| context.is_some())
    }

    pub fn live_tabs(&self) -> Vec<Arc<Tab>> {
        self.tabs.lock().open.iter().filter(|tab| !tab.is_lost()).cloned().collect()
    }

    /// Oldest first, with any that is lost and still listed.
    pub fn all_tabs(&self) -> Vec<Arc<Tab>> {
        let mut tabs = self.tabs.lock().open.clone();
        tabs.sort_by_key(|tab| (tab.id().len(), tab.id().to_owned()));
        tabs
    }

    /// Unlike [`Self::tab`], this leaves the current tab as it is.
    pub fn live_tab(&self, id: &str) -> Option<Arc<Tab>> {
        self.live_tabs().into_iter().find(|tab| tab.id() == id)
    }

    /// The lost tabs, for an answer to name.
    pub(super) fn lost_tabs(&self) -> Vec<TabName> {
        let mut tabs = self.tabs.lock();
        let lost: Vec<_> =
            tabs.open.iter().rev().filter(|tab| tab.is_lost()).map(|tab| tab.state().name()).collect();
        tabs.told_lost = lost.iter().map(|tab| tab.id.clone()).collect();
        lost.into_iter().take(LOST_TABS_LISTED).collect()
    }

    fn has_untold_loss(&self) -> bool {
        let tabs = self.tabs.lock();
        let mut untold = tabs.open.iter().filter(|tab| !tabs.told_lost.contains(tab.id()));
        untold.any(|tab| tab.state().read(|facts| facts.lost == Some(Loss::Disconnected)))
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
                Error::NotFound(
                    "There is no open tab. Open one with goto, or name one from list_tabs.".into(),
                )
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
                return Err(Error::NotFound(format!(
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
        let own = self
            .tabs
            .lock()
            .open
            .iter()
            .rfind(|tab| !tab.is_adopted())
            .filter(|tab| !tab.is_lost() && !tab.is_reserved())
            .cloned();
        own.map_or_else(|| self.open_tab(), |tab| self.tab(Some(tab.id())))
    }

    pub fn open_tab(&self) -> Result<Arc<Tab>> {
        let loss = self.has_untold_loss().then(|| self.lost_tabs());
        let mut tabs = self.tabs.lock();
        tabs.open.retain(|tab| !tab.is_lost());
        if tabs.open.len() >= MAX_TABS {
            return Err(Error::Input(format!(
                "This session has {MAX_TABS} tabs already. Close some with close_tab."
            )));
        }
        let tab = self.new_tab(self.next_tab_id());
        if let Some(lost) = loss {
            tab.state().note(SideEvent::BrowserLost(lost));
        }
        tabs.open.push(tab.clone());
        Ok(tab)
    }

    pub fn scratch_tab(&self) -> ScratchTab {
        ScratchTab(self.new_tab(HIDDEN_TAB.into()))
    }

    /// One for empty pages only. It has none of the session's settings, and does not wait for its logins.
    pub(super) fn storage_tab(&self) -> ScratchTab {
        let state = TabState::new(HIDDEN_TAB.into(), self.me.clone());
        let (session, observer) = (self.me.upgrade(), state.clone());
        let page = SharedTask::spawn(async move {
            let session = session.ok_or(Error::TabClosed)?;
            let (engine, context) = session.context_as_it_is().await?;
            session.in_time(engine.open_page(context.as_ref(), observer)).await
        });
        ScratchTab(Tab::new(state, page, false, self))
    }

    /// A hidden tab whose requests `host` decides on.
    pub(super) fn confined_tab(&self, host: Weak<dyn TabHost>) -> Arc<Tab> {
        self.open_page_for(TabState::new(HIDDEN_TAB.into(), host), true)
    }

    fn new_tab(&self, id: String) -> Arc<Tab> {
        self.open_page_for(TabState::new(id, self.me.clone()), false)
    }

    fn open_page_for(&self, state: Arc<TabState>, is_confined: bool) -> Arc<Tab> {
        let (session, observer) = (self.me.upgrade(), state.clone());
        let page = SharedTask::spawn(async move {
            let session = session.ok_or(Error::TabClosed)?;
            let (engine, context) = session.engine().await?;
            if observer.id() != HIDDEN_TAB {
                session.tell_losses(&observer);
            }
            let page = session.in_time(engine.open_page(context.as_ref(), observer)).await?;
            if is_confined && let Err(error) = session.in_time(page.confine()).await {
                let _ = session.in_time(page.close()).await;
                return Err(error);
            }
            session.set_up(page, false).await
        });
        Tab::new(state, page, false, self)
    }

    fn adopt(&self, id: &str, foreign: String) -> Arc<Tab> {
        let state = TabState::new(id.into(), self.me.clone());
        let (session, observer) = (self.me.upgrade(), state.clone());
        let page = SharedTask::spawn(async move {
            let session = session.ok_or(Error::TabClosed)?;
            let (engine, _) = session.engine().await?;
            session.set_up(session.in_time(engine.adopt_page(&foreign, observer)).await?, true).await
        });
        Tab::new(state, page, true, self)
    }

    pub(super) fn insert_popup(&self, page: Arc<dyn Page>) -> Option<Arc<TabState>> {
        let mut tabs = self.tabs.lock();
        let current = tabs.open.last().cloned();
        tabs.open.retain(|tab| {
            !tab.is_lost() || current.as_ref().is_some_and(|current| Arc::ptr_eq(current, tab))
        });
        if tabs.open.len() >= MAX_TABS {
            return None;
        }
        let state = TabState::new(self.next_tab_id(), self.me.clone());
        let mut applying = Box::pin(maybe_done(self.settings.lock().apply_to(page.clone())));
        applying.as_mut().now_or_never();
        // A popup that is held by a dialog must be usable before it has taken the settings.
        tokio::spawn(applying);
        tabs.open.insert(0, Tab::new(state.clone(), SharedTask::spawn(async { Ok(page) }), false, self));
        Some(state)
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
        self.approvals.withdraw(|_| true);
        let tabs = std::mem::take(&mut *self.tabs.lock()).open;
        let (adopted, own): (Vec<_>, Vec<_>) = tabs.iter().partition(|tab| tab.is_adopted());
        let closed = own.iter().map(|tab| tab.id().to_owned()).collect();
        if self.common.options.origin.is_one_for_each_session() {
            self.common.connection.stop().await;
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
    pub async fn list_tabs(&self) -> Result<Vec<TabEntry>> {
        let mut tabs = self.all_tabs();
        tabs.retain(|tab| !tab.is_lost());
        let current = self.tabs.lock().open.last().map(|tab| tab.id().to_owned());
        let entry = |id: &str, url: &str, title: &str| TabEntry {
            tab_id: id.into(),
            url: clip(&readable(url), 500).into(),
            title: clip(title, 200).into(),
            current: Some(id) == current.as_deref(),
        };
        let titles =
            join_all(tabs.iter().map(|tab| tokio::time::timeout(TIMING.tab_title, tab.title()))).await;
        let mut list: Vec<_> = tabs
            .iter()
            .zip(titles)
            .map(|(tab, title)| match tab.state().hold() {
                Some(_) => entry(tab.id(), "", "(a person has this tab)"),
                None => entry(tab.id(), &tab.url(), &title.unwrap_or_default()),
            })
            .collect();
        if !self.is_in_users_browser() {
            return Ok(list);
        }
        let connection = &self.common.connection;
        let listing = async { connection.connect().await?.engine.foreign_tabs().await };
        let found = tokio::time::timeout(self.common.options.timeout, listing)
            .await
            .map_err(|_| connection.still_connecting())??;
        let known = &mut self.tabs.lock().foreign;
        let mut ids: HashMap<_, _> = known.drain().map(|(id, foreign)| (foreign, id)).collect();
        for tab in found.into_iter().filter(|tab| !view::is_view(&tab.url)) {
            let id = ids.remove(&tab.id).unwrap_or_else(|| self.next_tab_id());
            list.push(entry(&id, &tab.url, &tab.title));
            known.insert(id, tab.id);
        }
        Ok(list)
    }
}
