//! Owns what is kept of a tab's page between calls, and lends each piece of work only what it needs.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crate::browser::act::{self, extract::Extraction};
use crate::browser::locate::RefTable;
use crate::browser::outcome::{Pace, Reporter, Told};
use crate::browser::page::{PageHelper, TreeCache};
use crate::browser::tab::TabState;

pub struct TabParts {
    tree: TreeCache,
    refs: RefTable,
    told: Told,
    /// The last one, which a call may resume.
    extraction: Option<Extraction>,
}

impl TabParts {
    /// `last_ref` is the server's counter of refs.
    pub fn new(helper: PageHelper, tab: Arc<TabState>, last_ref: Arc<AtomicU64>) -> Self {
        Self {
            tree: TreeCache::new(helper, tab),
            refs: RefTable::new(last_ref),
            told: Told::default(),
            extraction: None,
        }
    }

    pub fn tree(&self) -> &TreeCache {
        &self.tree
    }

    pub fn for_acting(&mut self, pace: Pace) -> act::Context<'_> {
        act::Context::new(&mut self.tree, &mut self.refs, pace)
    }

    pub fn for_extracting(&mut self) -> (act::Context<'_>, &mut Option<Extraction>) {
        (act::Context::new(&mut self.tree, &mut self.refs, Pace::Hurried), &mut self.extraction)
    }

    pub fn for_reading(&mut self) -> (&mut TreeCache, &mut RefTable) {
        (&mut self.tree, &mut self.refs)
    }

    pub fn reporter(&mut self) -> Reporter<'_> {
        Reporter::new(&mut self.tree, &mut self.refs, &mut self.told)
    }

    /// The agent has been shown the page as it is now.
    pub fn note_shown(&mut self) {
        self.told.note_shown(&self.tree);
    }
}
