//! Giving a session's tab to a person, and keeping what they type from the agent.

use std::sync::Arc;

use serde_json::json;
use tokio::time::Instant;

use super::{Session, Tab};
use crate::browser::page::{Look, TreeCache};
use crate::browser::tab::{HelpRequest, Hold};
use crate::error::Result;
use crate::flow::{Done, Entry, Observed, Record, route_of};
use crate::policy::mask::Masker;

/// Anything shorter is in every page by chance.
const LEAST_CHARS: usize = 3;

/// What people have typed in a session's tabs.
#[derive(Default)]
pub struct PersonInput {
    /// Since they last moved to another field.
    run: String,
    pub masker: Masker,
}

impl PersonInput {
    pub fn add(&mut self, text: &str) {
        self.run += text;
    }

    pub fn erase(&mut self) {
        self.run.pop();
    }

    pub fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.learn(&run);
    }

    fn learn(&mut self, text: &str) {
        for part in text.lines().map(str::trim).filter(|part| part.chars().count() >= LEAST_CHARS) {
            self.masker.learn(part);
        }
    }
}

impl Session {
    /// Oldest first, with any that has closed or crashed and is still listed.
    pub fn tabs_of(&self, hold: &Hold) -> Vec<Arc<Tab>> {
        let mut tabs = self.all_tabs();
        tabs.retain(|tab| tab.state().hold().is_some_and(|own| std::ptr::eq(&*own, hold)));
        tabs
    }

    /// The popups that the tab has opened go with it. A hold that it is under already is replaced.
    pub fn hand_over(&self, tab: &Tab, request: Option<HelpRequest>) {
        let earlier = tab.state().hold();
        let (url, began) = match &earlier {
            Some(hold) => (hold.url.clone(), hold.began),
            None => (tab.state().read(|facts| facts.navigation.url.clone()), Instant::now()),
        };
        let hold = Arc::new(Hold { tab_id: tab.id().into(), url, began, request });
        let mut held: Vec<String> =
            earlier.iter().flat_map(|hold| self.tabs_of(hold)).map(|tab| tab.id().into()).collect();
        held.push(tab.id().into());
        for other in self.all_tabs() {
            let is_popup = other.state().opener_id().is_some_and(|opener| held.contains(&opener))
                && other.state().hold().is_none();
            if is_popup || held.iter().any(|id| id == other.id()) {
                held.push(other.id().into());
                other.state().hand_over(hold.clone());
            }
        }
    }

    pub fn hand_back(&self, hold: &Hold) {
        self.typed.lock().end_run();
        for tab in self.tabs_of(hold) {
            tab.state().hand_back();
            let Some(request) =
                hold.request.as_ref().filter(|asked| asked.is_journalled && tab.id() == hold.tab_id)
            else {
                continue;
            };
            let route = tab.state().read(|facts| route_of(&facts.navigation.url));
            let done = Done {
                tool: "handoff",
                args: [("message".into(), json!(request.message))].into_iter().collect(),
                observed: Observed {
                    page: Some(route).filter(|route| *route != route_of(&hold.url)),
                    ..Observed::default()
                },
                ..Done::default()
            };
            let (opener, record) = (tab.state().opener_id(), Record::Done(Box::new(done)));
            self.journal.lock().push(Entry {
                tab: tab.id().into(),
                opener,
                url: hold.url.clone(),
                popup: None,
                record,
            });
        }
    }

    /// After a hold, the fields that the person has typed in are shown like a password's. That covers a window too.
    pub async fn hide_typed_fields(&self, tree: &mut TreeCache) -> Result<()> {
        let Some(began) = tree.tab().read(|facts| facts.ended_hold.filter(|_| !facts.crashed)) else {
            return Ok(());
        };
        if tree.refresh_unless_leaving(Look::default()).await? {
            let milliseconds = began.elapsed().as_secs_f64() * 1000.0;
            let found = tree.in_every_document(|frame| frame.keep_typed_secret(milliseconds)).await?;
            found.iter().flat_map(|(_, texts)| texts).for_each(|text| self.typed.lock().learn(text));
            tree.refresh_unless_leaving(Look::thorough()).await?;
        }
        tree.tab().forget_ended_hold();
        Ok(())
    }
}
