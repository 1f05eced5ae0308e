//! What a session does for the events of its tabs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Session;
use crate::browser::tab::{TabHost, TabState};
use crate::engine::{Interception, Page, PausedRequest};
use crate::error::Result;

impl TabHost for Session {
    fn explain_failure(&self, url: &str) -> Option<String> {
        self.common.connection.running()?.filter_proxy.as_ref()?.explain(url)
    }

    fn keep_download(&self, staged: &Path, name: &str) -> Result<(PathBuf, u64)> {
        self.common
            .options
            .files
            .keep_download(staged, name)
            .inspect(|(path, _)| self.note_download(path.clone()))
    }

    fn note_visit(&self, url: &str) {
        self.settings.lock().note_origin(url);
    }

    fn interception(&self, request: &PausedRequest<'_>) -> Interception {
        self.settings.lock().routes.interception(request.method, request.url, request.origin)
    }

    fn has_request_rules(&self) -> bool {
        !self.settings.lock().routes.is_empty()
    }

    fn add_popup(&self, page: Arc<dyn Page>) -> Option<Arc<TabState>> {
        self.insert_popup(page)
    }
}
