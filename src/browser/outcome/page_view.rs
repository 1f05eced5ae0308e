//! The page as an action's answer shows it: from where its content starts, or only what a query matches.

use std::sync::Arc;

use crate::browser::page::replies::ContentStart;
use crate::browser::page::{Look, Reach, TreeCache};
use crate::content::tree::{Entry, Key, Outline, query};
use crate::error::{Error, Result};
use crate::off_thread::off_thread_if;

#[derive(Debug)]
pub struct PageView {
    pub outline: Arc<Outline>,
    /// The line at which to start, if the outline alone would not tell.
    pub start: Option<usize>,
    /// The URL's fragment names that line.
    pub is_fragment: bool,
    /// The main headings from there on, read or not.
    pub headings: Vec<String>,
}

#[derive(Debug)]
pub struct Matches {
    pub outline: Arc<Outline>,
    pub entries: Vec<Entry>,
    pub query: String,
    pub is_new_page: bool,
}

impl PageView {
    /// Reads `chars` characters of the content, should it lie where nothing has been read.
    pub(super) async fn read(tree: &mut TreeCache, chars: usize) -> Result<Self> {
        let has_fragment = tree.tab().read(|facts| facts.navigation.url.contains('#'));
        let mut found = ContentStart::default();
        let must_ask = has_fragment || !tree.outline().gaps.is_empty();
        let is_long = || tree.outline().lines.iter().map(|line| line.name.len()).sum::<usize>() > chars;
        if must_ask || is_long() {
            match tree.read_content(chars).await {
                // The next page has come meanwhile, and this one is told as far as it is known.
                Err(Error::Stale) => {}
                outcome => found = outcome?,
            }
        }
        let (outline, doc) = (tree.outline().clone(), tree.top().id);
        let span = |&node| outline.spans.get(&Key { doc, node }).filter(|span| !span.is_empty());
        let start =
            found.nodes.iter().find_map(span).map(|span| span.start).filter(|_| must_ask || found.is_story);
        Ok(Self {
            start,
            is_fragment: found.is_fragment && start.is_some(),
            headings: found.headings,
            outline,
        })
    }
}

impl Matches {
    pub(super) async fn find(tree: &mut TreeCache, query: String, is_new_page: bool) -> Result<Self> {
        if !tree.is_complete() {
            tree.refresh_unless_leaving(Look::reaching(Reach::Whole)).await?;
        }
        let outline = tree.outline().clone();
        let search = move || {
            let entries = query::search(&outline, 0..outline.lines.len(), &query, true, |_| true);
            Self { outline, entries, query, is_new_page }
        };
        off_thread_if(tree.is_large(), search).await
    }
}
