//! What a key opens: everything, the tabs of one hand-off for as long as that lasts, or one session's questions.

use std::sync::Arc;

use crate::browser::{Browser, Session, Tab};
use crate::policy::guards::Question;

pub struct Access {
    pub browser: Arc<Browser>,
    key: String,
    pub scope: Scope,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Whole,
    Handoff,
    /// It shows the tab that a question is about, and cannot take it over.
    Questions,
}

/// A tab with its session.
pub type ViewedTab = (Arc<Session>, Arc<Tab>);

impl Access {
    pub fn by_key(browser: Arc<Browser>, key: &str) -> Option<Self> {
        let scope = match browser.sessions().iter().any(|session| session.approvals.key.is(key)) {
            _ if browser.view_key.is(key) => Scope::Whole,
            true => Scope::Questions,
            false => Scope::Handoff,
        };
        Some(Self { browser, key: key.into(), scope }).filter(|access| !access.has_ended())
    }

    pub fn has_ended(&self) -> bool {
        match self.scope {
            Scope::Whole => false,
            Scope::Handoff => self.tabs().is_empty(),
            Scope::Questions => {
                !self.browser.sessions().iter().any(|session| session.approvals.key.is(&self.key))
            }
        }
    }

    fn opens(&self, session: &Session, tab: &Tab) -> bool {
        match self.scope {
            Scope::Whole => true,
            Scope::Handoff => tab
                .state()
                .hold()
                .is_some_and(|hold| hold.request.iter().any(|asked| asked.key.is(&self.key))),
            Scope::Questions => {
                session.approvals.key.is(&self.key)
                    && session.approvals.question().is_some_and(|question| question.tab_id == tab.id())
            }
        }
    }

    /// Oldest first.
    pub fn tabs(&self) -> Vec<ViewedTab> {
        let sessions = self.browser.sessions().into_iter();
        let all = sessions
            .flat_map(|session| session.live_tabs().into_iter().map(move |tab| (session.clone(), tab)));
        let mut open: Vec<_> = all.filter(|(session, tab)| self.opens(session, tab)).collect();
        open.sort_by_key(|(_, tab)| (tab.id().len(), tab.id().to_owned()));
        open
    }

    pub fn tab(&self, id: &str) -> Option<ViewedTab> {
        self.tabs().into_iter().find(|(_, tab)| tab.id() == id)
    }

    /// The open questions that it may answer, in a steady order.
    pub fn questions(&self) -> Vec<(Arc<Session>, Question)> {
        let sessions = self.browser.sessions().into_iter();
        let mut open: Vec<_> = sessions
            .filter_map(|session| session.approvals.question().map(|question| (session, question)))
            .collect();
        open.retain(|(session, question)| match self.scope {
            Scope::Whole => true,
            Scope::Handoff => self.tab(&question.tab_id).is_some(),
            Scope::Questions => session.approvals.key.is(&self.key),
        });
        open.sort_by_key(|(_, question)| question.cause.as_ref().map(|cause| cause.step));
        open
    }
}
