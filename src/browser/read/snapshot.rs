//! The tree: whole, paged, searched or scoped.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::boxes::{add_boxes, add_shapes};
use super::notes_for_reader;
use crate::browser::failure::Result;
use crate::browser::locate::{Locator, RefTable, Target};
use crate::browser::outcome::Note;
use crate::browser::page::{Look, Reach, TreeCache};
use crate::browser::tab::PageInfo;
use crate::content::text::{clip, count};
use crate::content::tree::{Entry, Key, Line, Outline, query};
use crate::engine::Abilities;
use crate::error::Error;
use crate::off_thread::off_thread_if;

/// The fewest characters that a line with a box prints as.
const LEAST_BOXED_LINE: usize = 16;
const VISITED_SHOWN: usize = 50;

pub struct TreeWish {
    pub target: Option<Target>,
    pub query: Option<String>,
    pub interactive: bool,
    /// Add where each line is drawn, and the shapes.
    pub boxes: bool,
    /// In lines.
    pub offset: usize,
    /// In characters.
    pub budget: usize,
}

#[derive(Debug)]
pub struct TreeView {
    pub page: PageInfo,
    pub scope: TreeScope,
    pub outline: Arc<Outline>,
    pub entries: Vec<Entry>,
    pub offset: usize,
    pub budget: usize,
    /// More follows the last entry, and has not been read.
    pub has_unread: bool,
    pub notes: Vec<Note>,
}

#[derive(Debug)]
pub enum TreeScope {
    Page,
    Element,
    Query(String),
}

pub async fn snapshot(tree: &mut TreeCache, refs: &mut RefTable, wish: TreeWish) -> Result<TreeView> {
    let TreeWish { target, query, interactive, boxes, offset, budget } = wish;
    let from_top = offset == 0 && query.is_none() && target.is_none();
    let reach = if from_top && !interactive && !boxes && budget < usize::MAX {
        Reach::Chars(budget)
    } else {
        Reach::Whole
    };
    tree.refresh(Look { reach, anew: offset == 0, ..Look::thorough() }).await?;
    let (within, span) = match &target {
        Some(target) => Some(span_of(tree, refs, target).await?),
        None => None,
    }
    .unzip();
    let mut outline = tree.outline().clone();
    let mut shapes = 0..0;
    if boxes {
        tree.helper().require(Abilities::LAYOUT)?;
        shapes = add_shapes(tree, Arc::make_mut(&mut outline), within).await?;
    }
    let keep = |index: usize| !interactive || is_interactive(&outline.lines[index]);
    let (entries, scope) = match (query, span) {
        (Some(words), span) => {
            let (searched, wanted) = (outline.clone(), words.clone());
            let search = move || {
                let keep = |index: usize| !interactive || is_interactive(&searched.lines[index]);
                query::search(&searched, span.unwrap_or(0..searched.lines.len()), &wanted, keep)
            };
            (off_thread_if(tree.is_large(), search).await?, TreeScope::Query(words))
        }
        (None, Some(span)) => (
            [span, shapes].into_iter().flat_map(|span| outline.entries(span, keep)).collect(),
            TreeScope::Element,
        ),
        (None, None) => (outline.page_entries(keep), TreeScope::Page),
    };
    if offset > 0 && offset >= entries.len() {
        let lines = count(entries.len(), "line");
        return Err(Error::Input(format!("offset {offset} is past the end: there are {lines}.")).into());
    }
    if boxes {
        let index = |entry: &Entry| if let Entry::Line { index, .. } = entry { Some(*index) } else { None };
        let shown = entries.iter().skip(offset).take(budget / LEAST_BOXED_LINE).filter_map(index);
        add_boxes(tree, Arc::make_mut(&mut outline), shown).await?;
    }
    let has_unread = from_top && outline.unread_from.is_some();
    let notes = if offset == 0 { notes_for_reader(tree).await } else { Vec::new() };
    Ok(TreeView { page: tree.page_info(), scope, outline, entries, offset, budget, has_unread, notes })
}

fn is_interactive(line: &Line) -> bool {
    line.actionable || matches!(line.role.as_str(), "dialog" | "alertdialog" | "iframe")
}

/// The lines under the target, or under the nearest element around it that the tree has.
async fn span_of(tree: &mut TreeCache, refs: &mut RefTable, target: &Target) -> Result<(Key, Range<usize>)> {
    let key = Locator::new(tree, refs).locate(target, |_| true).await?.key;
    let around = tree.reveal(key).await?.into_iter().map(|node| Key { node, ..key });
    let is_shown = tree.in_document(key.doc).corners(&[key.node], false).await?.iter().any(Option::is_some);
    let spans = &tree.outline().spans;
    let span = spans.get(&key).or_else(|| around.filter(|_| is_shown).find_map(|key| spans.get(&key)));
    Ok((key, span.cloned().unwrap_or_default()))
}

/// Where a tab is and has been.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// Such as `t1`.
    pub tab_id: String,
    /// The current address.
    pub url: String,
    /// The latest addresses, oldest first.
    pub visited_urls: Vec<String>,
    /// How many elements of the page have been given a ref.
    pub refs_count: usize,
}

pub fn stats(tree: &TreeCache, refs: &RefTable) -> Stats {
    tree.tab().read(|facts| {
        let visited = facts.navigation.visited.iter().rev().take(VISITED_SHOWN).rev();
        Stats {
            tab_id: tree.tab().id().into(),
            url: facts.location(),
            visited_urls: visited.map(|(url, _)| clip(&facts.masker.location(url), 300).into()).collect(),
            refs_count: refs.count_in(tree.outline()),
        }
    })
}
