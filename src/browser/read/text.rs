//! The rendered page as Markdown, as links, and as search results.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;

use super::notes_for_reader;
use crate::browser::failure::Result;
use crate::browser::locate::{Locator, RefTable, Target};
use crate::browser::outcome::Note;
use crate::browser::page::replies::{Part, ShownHtml};
use crate::browser::page::{FrameHelper, Look, Reach, TreeCache, is_challenge};
use crate::browser::tab::PageInfo;
use crate::content::address::readable;
use crate::content::caveat::Caveat;
use crate::content::pdf::Pdf;
use crate::content::search::{self, Hit, Outcome};
use crate::content::text;
use crate::content::tree::DocId;
use crate::error::{Error, ErrorKind};
use crate::off_thread::off_thread;

type Parts<T> = BoxFuture<'static, Result<Vec<Part<T>>, Error>>;

/// What a page, or a part of it, shows.
pub struct Shown {
    pub page: PageInfo,
    pub html: String,
    /// What its links are relative to.
    pub url: String,
    /// It has no site around its text.
    pub is_pdf: bool,
    pub notes: Vec<Note>,
}

impl Shown {
    pub fn of_pdf(pdf: &Pdf, page: PageInfo, shows_unseen: bool) -> Self {
        let unseen = Caveat::of_unseen(pdf.chars_left_out(shows_unseen));
        let notes = pdf.flaws().into_iter().map(Caveat::Pdf).chain(unseen).map(Note::Caveat).collect();
        Self { html: pdf.html(shows_unseen), url: String::new(), is_pdf: true, notes, page }
    }
}

/// A link on a page.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// Absolute.
    pub url: String,
    /// What it reads as.
    pub text: String,
}

#[derive(Debug)]
pub struct MarkdownPart {
    pub page: PageInfo,
    pub part: text::Excerpt,
    pub is_start: bool,
    pub notes: Vec<Note>,
}

/// The parts of a document, with what `of_frame` gives for each frame in the frame's place.
fn gather<'a, T: Send + 'static>(
    tree: &'a mut TreeCache,
    doc: DocId,
    parts: Parts<T>,
    of_frame: &'a (dyn Fn(FrameHelper) -> Parts<T> + Sync),
) -> BoxFuture<'a, Result<Vec<T>, Error>> {
    async move {
        let mut all = Vec::new();
        for part in parts.await? {
            let owner = match part {
                Part::Own(own) => {
                    all.push(own);
                    continue;
                }
                Part::Frame(owner) => owner,
            };
            // The frames of a large document are known only as far as it has been read.
            if tree
                .document(doc)
                .is_some_and(|document| !document.complete && document.child(owner).is_none())
            {
                tree.refresh(Look::reaching(Reach::Whole)).await?;
            }
            if let Some(child) =
                tree.document(doc).and_then(|document| document.child(owner)).map(|child| child.id)
            {
                let parts = of_frame(tree.in_document(child));
                all.extend(gather(tree, child, parts, of_frame).await.unwrap_or_default());
            }
        }
        Ok(all)
    }
    .boxed()
}

/// `with_notes` also takes the notices that have not been told.
pub async fn shown(
    tree: &mut TreeCache,
    refs: &mut RefTable,
    target: Option<&Target>,
    with_notes: bool,
    shows_unseen: bool,
) -> Result<Shown> {
    tree.refresh(Look::default()).await?;
    if let Some(pdf) = tree.pdf() {
        return match target {
            Some(_) => {
                Err(Error::Input("A PDF has no elements. Use query, outline or offset.".into()).into())
            }
            None => Ok(Shown::of_pdf(pdf, tree.page_info(), shows_unseen)),
        };
    }
    let roots = match target {
        Some(target) => {
            let keys = Locator::new(tree, refs).locate_all(target).await?;
            keys.into_iter().map(|key| (key.doc, Some(key.node))).collect()
        }
        None => vec![(tree.top().id, None)],
    };
    // Asked first, so that a page that ends loading meanwhile is not taken to have been read whole.
    let mut notes = if with_notes { notes_for_reader(tree).await } else { Vec::new() };
    let (mut htmls, mut unseen_chars) = (Vec::new(), 0);
    for (doc, node) in roots {
        let parts = tree.in_document(doc).shown_html(node, shows_unseen).boxed();
        let parts = gather(tree, doc, parts, &|frame| frame.shown_html(None, shows_unseen).boxed()).await?;
        unseen_chars += parts.iter().map(|part| part.unseen).sum::<usize>();
        htmls.push(parts.into_iter().map(|ShownHtml { html, .. }| html).collect::<String>());
    }
    // The tree's count is of other text.
    notes.retain(|note| !matches!(note, Note::Caveat(Caveat::Unseen(_))));
    notes.extend(Caveat::of_unseen(unseen_chars).filter(|_| with_notes).map(Note::Caveat));
    // Keeps matches that flow with their text apart.
    let html = htmls.join("<p></p>");
    let (page, url) = (tree.page_info(), tree.tab().read(|facts| facts.navigation.url.clone()));
    Ok(Shown { page, html, url, is_pdf: false, notes })
}

impl MarkdownPart {
    /// `offset` and `budget` are in characters.
    pub fn of(
        whole: &str,
        offset: usize,
        budget: usize,
        page: PageInfo,
        notes: Vec<Note>,
    ) -> Result<Self, Error> {
        let past_end = || {
            Error::Input(format!(
                "offset {offset} is past the end: there are {} characters.",
                whole.chars().count()
            ))
        };
        Ok(Self {
            page,
            part: text::excerpt(whole, offset, budget).ok_or_else(past_end)?,
            is_start: offset == 0,
            notes,
        })
    }
}

pub async fn links(tree: &mut TreeCache) -> Result<Vec<Link>, Error> {
    tree.refresh(Look::default()).await?;
    let (top, parts) = (tree.top().id, tree.in_top().links().boxed());
    let links = gather(tree, top, parts, &|frame| frame.links().boxed()).await?;
    Ok(links.into_iter().map(|link| Link { url: readable(&link.url), text: link.text }).collect())
}

/// Reads the page, which `host` was asked for, as one of search results.
pub async fn search_results(tree: &TreeCache, host: &str) -> Result<Vec<Hit>, Error> {
    let html = tree.in_top().source_html().await?;
    let (url, status) =
        tree.tab().read(|facts| (facts.navigation.url.clone(), facts.navigation.status.unwrap_or(200)));
    match off_thread(move || Ok(search::parse(&html, &url))).await? {
        Outcome::Results(hits) => Ok(hits.into_iter().map(|hit| Hit { url: readable(&hit.url), ..hit }).collect()),
        Outcome::NoResults => Ok(Vec::new()),
        Outcome::Unrecognised if !matches!(status, 202 | 403 | 418 | 429) && !is_challenge(tree, None) => {
            Err(ErrorKind::Navigation.error(format!(
                "{host} answered {status} with a page that holds no results in DuckDuckGo's layout. Open a search engine with goto instead."
            )))
        }
        Outcome::Blocked | Outcome::Unrecognised => Err(Error::Blocked(format!(
            "{host} blocked the search with a bot check, so there are no results. Try again later, or open another search engine with goto."
        ))),
    }
}
