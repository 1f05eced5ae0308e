//! The tabs of a run. No other call gets them until it ends.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crate::browser::answer::Body;
use crate::browser::tab::DialogAnswer;
use crate::browser::{Session, Tab};
use crate::error::{Error, Result};
use crate::flow::Step;

pub struct RunTabs<'a> {
    session: &'a Arc<Session>,
    by_number: HashMap<usize, Arc<Tab>>,
    /// That of the last step.
    last: Option<Arc<Tab>>,
    /// Whatever the first tab holds is a flow's own doing, and may be given up.
    is_first_own: bool,
}

impl<'a> RunTabs<'a> {
    pub fn new(session: &'a Arc<Session>) -> Self {
        Self { session, by_number: HashMap::new(), last: None, is_first_own: false }
    }

    pub fn insert(&mut self, number: usize, tab: Arc<Tab>) {
        tab.reserve(true);
        self.by_number.insert(number, tab.clone()).inspect(|old| old.reserve(Arc::ptr_eq(old, &tab)));
    }

    pub fn last(&self) -> Option<&Arc<Tab>> {
        self.last.as_ref()
    }

    pub fn is_first_own(&self) -> bool {
        self.is_first_own
    }

    pub fn tab_for(&mut self, step: &Step) -> Result<Arc<Tab>> {
        let tab = match self.by_number.get(&step.tab_number()) {
            Some(tab) => self.session.live_tab(tab.id()).ok_or(Error::TabClosed)?,
            None if step.opens_url() && !self.by_number.is_empty() => self.session.open_tab()?,
            None if step.opens_url() || step.is_setting() => self.session.tab_to_navigate(None)?,
            None => self.session.tab(None)?,
        };
        if self.by_number.is_empty() {
            let state = (tab.id().to_owned(), tab.state().read(|facts| facts.inputs));
            self.is_first_own = self.session.flows.lock().left_tabs.contains(&state);
        }
        self.insert(step.tab_number(), tab.clone());
        self.last = Some(tab.clone());
        Ok(tab)
    }

    /// Leaves the step's tab as it is, since somebody's unsaved work may be in it.
    pub fn replace(&mut self, step: &Step) -> Result<Arc<Tab>> {
        self.insert(step.tab_number(), self.session.open_tab()?);
        self.is_first_own = true;
        self.tab_for(step)
    }

    /// Makes the first tab ready for another run, and closes the others.
    pub async fn end_row(&mut self) {
        self.is_first_own = true;
        let is_done_with =
            |number: &usize, tab: &mut Arc<Tab>| *number != 1 || self.session.live_tab(tab.id()).is_none();
        let closing: Vec<_> = self.by_number.extract_if(is_done_with).collect();
        for (_, tab) in closing {
            self.session.close_tab(&tab).await;
        }
        self.last = self.by_number.get(&1).cloned();
    }
}

/// Whether no dialog holds the tab any more.
pub async fn dismiss_dialog(tab: &Tab, limit: Duration) -> bool {
    let no = DialogAnswer { accept: false, text: None };
    let _ = tab.answer_dialog(no, limit, |_, _| Box::pin(async { Ok(Body::DialogAnswered.into()) })).await;
    tab.state().read(|facts| facts.dialogs.current().is_none())
}

impl Drop for RunTabs<'_> {
    fn drop(&mut self) {
        // A call that has opened a tab of its own meanwhile keeps that as the current one.
        let is_own = |tab: &Arc<Tab>| self.by_number.values().any(|own| Arc::ptr_eq(own, tab));
        if let Some(last) = self.last.as_ref().filter(|_| self.session.live_tabs().last().is_some_and(is_own))
        {
            self.session.live_tab(last.id()).inspect(|last| drop(self.session.tab(Some(last.id()))));
        }
        self.by_number.values().for_each(|tab| tab.reserve(false));
        let state = |tab: &Arc<Tab>| (tab.id().to_owned(), tab.state().read(|facts| facts.inputs));
        if !self.by_number.is_empty() {
            self.session.flows.lock().left_tabs = self.by_number.values().map(state).collect();
        }
    }
}
