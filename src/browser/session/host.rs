//! What a session does for the events of its tabs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Session;
use crate::browser::tab::{Approvals, TabHost, TabState};
use crate::content::state::Place;
use crate::engine::{Decision, Page, PausedRequest};
use crate::error::Result;
use crate::policy::guards::Influence;

impl TabHost for Session {
    fn explain_failure(&self, url: &str) -> Option<String> {
        self.common.connection.running()?.filter_proxy.as_ref()?.explain(url)
    }

    fn keep_download(&self, staged: &Path, name: &str) -> Result<(PathBuf, u64)> {
        let caller = self.caller.lock().clone();
        caller.files.keep_download(staged, name).inspect(|(path, _)| self.note_download(path.clone()))
    }

    fn note_visit(&self, place: Place) {
        self.settings.lock().places.note(place);
    }

    fn interception(&self, tab: &Arc<TabState>, request: PausedRequest) -> Decision {
        self.decide(tab, request, None)
    }

    fn objection(&self, url: &str) -> Option<String> {
        Self::objection(self, url)
    }

    fn approvals(&self) -> Arc<Approvals> {
        self.approvals.clone()
    }

    fn note_influence(&self, influence: Influence) {
        let mut most = self.influence.lock();
        *most = influence.max(*most);
    }

    fn has_request_rules(&self) -> bool {
        self.settings.lock().intercepts()
    }

    fn add_popup(&self, page: Arc<dyn Page>) -> Option<Arc<TabState>> {
        self.insert_popup(page)
    }
}
