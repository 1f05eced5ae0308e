//! How a tab stood at one moment. An effect is what differs from that.

use std::sync::Arc;

use tokio::time::Instant;

use crate::browser::page::TreeCache;
use crate::content::tree::new_texts::EarlierPage;
use crate::content::tree::{DocId, Key, Outline};

#[derive(Clone)]
pub struct Baseline {
    pub at: Instant,
    pub outline: Arc<Outline>,
    behind_dialog: Option<Arc<Outline>>,
    /// The top document, and how often it had been begun again.
    document: (DocId, u64),
    pub title: String,
    pub focus: Option<Key>,
    pub selection: String,
    pub url: String,
    pub commits: u64,
    pub dialogs: u64,
    pub requests: u64,
    pub messages: u64,
    /// The notices that had come since the last answer, by their ids.
    pub untold_notices: Vec<(DocId, u64)>,
}

impl Baseline {
    pub fn of(tree: &TreeCache) -> Self {
        let top = tree.top();
        tree.tab().read(|facts| Self {
            at: Instant::now(),
            outline: tree.outline().clone(),
            behind_dialog: tree.behind_dialog().cloned(),
            document: (top.id, top.restarts),
            title: top.summary.title.clone(),
            focus: tree.focus(),
            selection: tree.selection().into(),
            url: facts.navigation.url.clone(),
            commits: facts.navigation.commits,
            dialogs: facts.dialogs.total,
            requests: facts.network.total,
            messages: facts.console.total,
            untold_notices: tree.untold_notices().map(|(doc, notice)| (doc, notice.id)).collect(),
        })
    }

    /// With the page as it is now, for when the agent has been told of that but not of all else.
    pub fn with_page_of(self, tree: &TreeCache) -> Self {
        let Self { outline, behind_dialog, document, title, focus, selection, url, .. } = Self::of(tree);
        Self { outline, behind_dialog, document, title, focus, selection, url, ..self }
    }

    pub fn page(&self) -> EarlierPage {
        EarlierPage { outline: self.outline.clone(), behind_dialog: self.behind_dialog.clone() }
    }

    /// Whether the tree now is that of another document, so that the two cannot be compared.
    pub(super) fn is_replaced_in(&self, tree: &TreeCache) -> bool {
        self.document != (tree.top().id, tree.top().restarts)
    }
}
