//! What a key opens: everything, or the tabs of one hand-off for as long as that lasts.

use std::sync::Arc;

use crate::browser::tab::Hold;
use crate::browser::{Browser, Session, Tab};

pub struct Access {
    pub browser: Arc<Browser>,
    /// `None` if it is the one that opens everything.
    handoff_key: Option<String>,
}

/// A tab with its session.
pub type ViewedTab = (Arc<Session>, Arc<Tab>);

impl Access {
    pub fn by_key(browser: Arc<Browser>, key: &str) -> Option<Self> {
        let handoff_key = (!browser.view_key.is(key)).then(|| key.to_owned());
        Some(Self { browser, handoff_key }).filter(|access| !access.has_ended())
    }

    pub fn is_whole(&self) -> bool {
        self.handoff_key.is_none()
    }

    pub fn has_ended(&self) -> bool {
        !self.is_whole() && self.tabs().is_empty()
    }

    /// Oldest first.
    pub fn tabs(&self) -> Vec<ViewedTab> {
        let fits = |key: &String, hold: Option<Arc<Hold>>| {
            hold.is_some_and(|hold| hold.request.iter().any(|asked| asked.key.is(key)))
        };
        let sessions = self.browser.sessions().into_iter();
        let all = sessions
            .flat_map(|session| session.live_tabs().into_iter().map(move |tab| (session.clone(), tab)));
        let mut open: Vec<_> =
            all.filter(|(_, tab)| self.handoff_key.iter().all(|key| fits(key, tab.state().hold()))).collect();
        open.sort_by_key(|(_, tab)| (tab.id().len(), tab.id().to_owned()));
        open
    }

    pub fn tab(&self, id: &str) -> Option<ViewedTab> {
        self.tabs().into_iter().find(|(_, tab)| tab.id() == id)
    }
}
