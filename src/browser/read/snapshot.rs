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
use crate::engine::{Abilities, Role};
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
    /// Leave out the controls that each row repeats.
    pub brief: bool,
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
    pub brief: bool,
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
    let TreeWish { target, query, interactive, boxes, brief, offset, budget } = wish;
    let from_top = offset == 0 && query.is_none() && target.is_none();
    let reach = if from_top && !interactive && !boxes && budget < usize::MAX {
        Reach::Chars(budget)
    } else {
        Reach::Whole
    };
    tree.refresh(Look { reach, anew: offset == 0, ..Look::thorough() }).await?;
    let (within, spans) = match &target {
        Some(target) => Some(spans_of(tree, refs, target).await?),
        None => None,
    }
    .unzip();
    let mut outline = tree.outline().clone();
    let mut shapes = 0..0;
    if boxes {
        tree.helper().require(Abilities::LAYOUT)?;
        shapes = add_shapes(tree, Arc::make_mut(&mut outline), within.flatten()).await?;
    }
    let mut kept = vec![spans.is_none(); outline.lines.len()];
    spans.iter().flatten().chain([&shapes]).for_each(|span| kept[span.clone()].fill(true));
    let span = kept.iter().position(|&is| is).unwrap_or_default()
        ..kept.iter().rposition(|&is| is).map_or(0, |last| last + 1);
    kept.iter_mut().zip(&outline.lines).for_each(|(is, line)| *is &= !interactive || is_interactive(line));
    let (entries, scope) = match (query, spans) {
        (Some(words), _) => {
            let (searched, wanted) = (outline.clone(), words.clone());
            let search = move || query::search(&searched, span, &wanted, false, |index| kept[index]);
            (off_thread_if(tree.is_large(), search).await?, TreeScope::Query(words))
        }
        (None, Some(_)) => (outline.entries(span, |index| kept[index]), TreeScope::Element),
        (None, None) => (outline.page_entries(|index| kept[index]), TreeScope::Page),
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
    let has_unread = from_top && !outline.gaps.is_empty();
    let notes = if offset == 0 { notes_for_reader(tree).await } else { Vec::new() };
    Ok(TreeView { page: tree.page_info(), scope, outline, entries, offset, budget, brief, has_unread, notes })
}

fn is_interactive(line: &Line) -> bool {
    line.actionable || matches!(line.role, Role::Dialog | Role::AlertDialog | Role::Iframe)
}

/// The target's element, if it is just one, and its lines.
async fn spans_of(
    tree: &mut TreeCache,
    refs: &mut RefTable,
    target: &Target,
) -> Result<(Option<Key>, Vec<Range<usize>>)> {
    let mut locator = Locator::new(tree, refs);
    if let Target::Region(words) = target {
        return Ok((None, locator.regions(words).await?));
    }
    let keys = locator.locate_all(target).await?;
    Ok((keys.first().copied().filter(|_| keys.len() == 1), locator.spans_of(&keys).await?))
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
