//! Hidden tabs whose every request is put to a gate, and sessions that have none of another's logins.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::time::timeout;

use super::gate::CrawlRules;
use super::{Session, Tab};
use crate::browser::tab::{Approvals, TabHost, TabState};
use crate::content::state::Place;
use crate::engine::{Decision, Page, PausedRequest};
use crate::error::{Error, Result};
use crate::policy::guards::Influence;
use crate::timing::TIMING;
use crate::wire::cleanup;

/// Must not block.
pub trait RequestGate: Send + Sync {
    fn admits(&self, request: &PausedRequest) -> bool;
}

/// Opens guarded tabs, with a session's logins or without. A context of its own is closed with the last of them.
pub struct GuardedTabs {
    /// Whose routes hold.
    caller: Arc<Session>,
    pub session: Arc<Session>,
}

struct GuardedHost {
    tabs: Arc<GuardedTabs>,
    gate: Arc<dyn RequestGate>,
}

/// It opens no other tab and keeps no download. It closes when it is dropped.
pub struct GuardedTab {
    tab: Arc<Tab>,
    host: Arc<GuardedHost>,
}

impl GuardedTabs {
    pub fn new(caller: &Arc<Session>, signed_in: bool) -> Arc<Self> {
        let session = if signed_in {
            caller.clone()
        } else {
            let session = Session::new(&caller.name, false, caller.common.clone());
            *session.settings.lock() = caller.settings.lock().signed_out();
            session
        };
        Arc::new(Self { caller: caller.clone(), session })
    }

    pub fn open(self: &Arc<Self>, gate: Arc<dyn RequestGate>) -> GuardedTab {
        let host = Arc::new(GuardedHost { tabs: self.clone(), gate });
        GuardedTab { tab: self.session.confined_tab(Arc::downgrade(&host) as _), host }
    }
}

impl Drop for GuardedTabs {
    fn drop(&mut self) {
        if !Arc::ptr_eq(&self.session, &self.caller) {
            let session = self.session.clone();
            cleanup::spawn(async move { session.close_context().await });
        }
    }
}

impl GuardedTab {
    /// Ends the page's scripts. A request that is paused while its tab closes would be let go.
    pub async fn leave_page(&self) {
        leave_page(&self.tab).await;
    }
}

async fn leave_page(tab: &Tab) {
    let is_at_page = tab.state().read(|facts| !matches!(&*facts.navigation.url, "" | "about:blank"));
    let Some(page) = tab.open_page().filter(|_| is_at_page && !tab.is_lost()) else { return };
    let leaving = async {
        if page.navigate("about:blank").await.is_ok() {
            tab.state().until(|facts| facts.navigation.url == "about:blank" || facts.lost.is_some()).await;
        }
    };
    let _ = timeout(TIMING.navigation_start, leaving).await;
}

impl std::ops::Deref for GuardedTab {
    type Target = Tab;

    fn deref(&self) -> &Tab {
        &self.tab
    }
}

impl Drop for GuardedTab {
    fn drop(&mut self) {
        let (tab, host) = (self.tab.clone(), self.host.clone());
        cleanup::spawn(async move {
            leave_page(&tab).await;
            tab.close().await;
            drop(host);
        });
    }
}

impl TabHost for GuardedHost {
    fn explain_failure(&self, url: &str) -> Option<String> {
        self.tabs.session.explain_failure(url)
    }

    fn keep_download(&self, staged: &Path, _: &str) -> Result<(PathBuf, u64)> {
        let _ = std::fs::remove_file(staged);
        Err(Error::Blocked("A crawl keeps no download.".into()))
    }

    fn note_visit(&self, place: Place) {
        self.tabs.session.note_visit(place);
    }

    fn interception(&self, tab: &Arc<TabState>, request: PausedRequest) -> Decision {
        self.tabs.caller.decide(
            tab,
            request,
            Some(CrawlRules { gate: &*self.gate, session: &self.tabs.session }),
        )
    }

    fn objection(&self, url: &str) -> Option<String> {
        self.tabs.caller.objection(url)
    }

    fn approvals(&self) -> Arc<Approvals> {
        self.tabs.caller.approvals.clone()
    }

    fn note_influence(&self, _: Influence) {}

    fn has_request_rules(&self) -> bool {
        true
    }

    fn add_popup(&self, _: Arc<dyn Page>) -> Option<Arc<TabState>> {
        None
    }
}
