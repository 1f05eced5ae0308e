//! jmcp's copy of a tab's tree, across its frames, kept in step with as little reading as will do.

mod document;
mod reading;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared, join_all};

pub use self::document::Document;
use super::replies::{ContentStart, Notice};
use super::{FrameHelper, PageHelper, TreeSource, pdf};
use crate::browser::tab::{PageInfo, TabState};
use crate::content::pdf::Pdf;
use crate::content::tree::{DocId, Key, Outline};
use crate::engine::{Abilities, FrameId, NodeId, Point};
use crate::error::{Error, Result};
use crate::off_thread::{MANY_LINES, off_thread_if};
use crate::timing::TIMING;

/// Up to this many nameless elements get a guess in one go.
const GUESSES: usize = 400;
/// How often a read begins again because the document was replaced under it.
const STALE_TRIES: u32 = 8;

/// How much of a large document has to be known. A small one is always read whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reach {
    /// What was known before, and what has changed.
    #[default]
    Known,
    /// Enough to print this many characters.
    Chars(usize),
    Whole,
}

/// Which of the lines that a name could stand for the outline is sure to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameCoverage {
    Unknown,
    /// Those that have no other words.
    Exact,
    All,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub reach: Reach,
    /// Also look for what changed without a mutation.
    pub thorough: bool,
    /// Trust nothing that is known of a small document.
    pub anew: bool,
    /// An action follows, so start watching for its reaction.
    pub arming: bool,
}

pub struct TreeCache {
    helper: PageHelper,
    tab: Arc<TabState>,
    top: Document,
    outline: Arc<Outline>,
    /// While a modal dialog is open, the last outline without one.
    behind_dialog: Option<Arc<Outline>>,
    /// The text of the top document, if that is a PDF. Shared, so that a read that is given up is not begun again.
    pdf: Option<(DocId, Shared<BoxFuture<'static, Arc<Pdf>>>)>,
    /// The outline is of this document's PDF.
    outlined_pdf: Option<DocId>,
    shows_unseen: bool,
}

/// Ends [`TreeCache::showing_unseen`], also when its call is cancelled.
pub struct ShowingUnseen<'a>(pub &'a mut TreeCache);

impl Drop for ShowingUnseen<'_> {
    fn drop(&mut self) {
        self.0.set_shows_unseen(false);
    }
}

/// A document's frame, and the frames above it with the element that holds the one below, innermost first.
pub struct Route {
    pub frame: FrameId,
    pub owners: Vec<(DocId, FrameId, NodeId)>,
}

impl Look {
    pub fn arming() -> Self {
        Self { arming: true, ..Self::default() }
    }

    pub fn thorough() -> Self {
        Self { thorough: true, ..Self::default() }
    }

    pub fn reaching(reach: Reach) -> Self {
        Self { reach, ..Self::default() }
    }
}

impl TreeCache {
    pub fn new(helper: PageHelper, tab: Arc<TabState>) -> Self {
        Self {
            top: Document::new(helper.page().main_frame()),
            helper,
            tab,
            outline: Arc::default(),
            behind_dialog: None,
            pdf: None,
            outlined_pdf: None,
            shows_unseen: false,
        }
    }

    /// With `shows`, the outlines that are built meanwhile also have the texts that a person cannot see.
    pub fn showing_unseen(&mut self, shows: bool) -> ShowingUnseen<'_> {
        self.set_shows_unseen(shows);
        ShowingUnseen(self)
    }

    fn set_shows_unseen(&mut self, shows: bool) {
        if std::mem::replace(&mut self.shows_unseen, shows) != shows {
            (self.top.outdated, self.outlined_pdf) = (true, None);
        }
    }

    pub fn helper(&self) -> &PageHelper {
        &self.helper
    }

    pub fn tab(&self) -> &Arc<TabState> {
        &self.tab
    }

    pub fn top(&self) -> &Document {
        &self.top
    }

    pub fn outline(&self) -> &Arc<Outline> {
        &self.outline
    }

    pub fn behind_dialog(&self) -> Option<&Arc<Outline>> {
        self.behind_dialog.as_ref()
    }

    pub fn page_info(&self) -> PageInfo {
        PageInfo { title: self.top.summary.title.clone(), ..self.tab.page_info() }
    }

    /// Its calls fail as stale if the document has gone.
    pub fn in_document(&self, doc: DocId) -> FrameHelper {
        FrameHelper::new(self.helper.clone(), self.route(doc).ok().map(|route| route.frame))
    }

    pub fn in_top(&self) -> FrameHelper {
        self.in_document(self.top.id)
    }

    /// Makes a call in every document, and leaves out those that have just gone.
    pub async fn in_every_document<T, F: Future<Output = Result<T>>>(
        &self,
        call: impl Fn(FrameHelper) -> F,
    ) -> Result<Vec<(DocId, T)>> {
        let docs: Vec<_> = self.documents().iter().map(|document| document.id).collect();
        let answers = join_all(docs.iter().map(|&doc| call(self.in_document(doc)))).await;
        let present =
            docs.into_iter().zip(answers).filter(|(_, answer)| !matches!(answer, Err(Error::Stale)));
        present.map(|(doc, answer)| Ok((doc, answer?))).collect()
    }

    /// Takes points from a document's viewport to the top one.
    pub async fn lift_points(&self, doc: DocId, mut points: Vec<Point>) -> Result<Vec<Point>> {
        for (_, frame, owner) in self.route(doc)?.owners {
            points = self.helper.in_frame(&frame).lift_all(owner, &points).await?;
        }
        Ok(points)
    }

    pub fn forget_invalid_fields(&mut self) {
        self.top.forget_invalid_fields();
    }

    pub fn untold_notices(&self) -> impl Iterator<Item = (DocId, &Notice)> {
        let documents = self.documents().into_iter();
        documents.flat_map(|document| document.untold_notices().map(|notice| (document.id, notice)))
    }

    pub fn take_notices(&mut self) -> Vec<(DocId, Notice)> {
        let notices = self.untold_notices().map(|(doc, notice)| (doc, notice.clone())).collect();
        self.top.mark_notices_told();
        notices
    }

    /// False if the top document is being left.
    pub async fn refresh_unless_leaving(&mut self, look: Look) -> Result<bool> {
        self.tab.check_alive()?;
        let tab = self.tab.clone();
        tokio::select! {
            biased;
            () = tab.until(|facts| facts.navigation.is_leaving()) => Ok(false),
            outcome = self.refresh(look) => outcome.map(|()| true),
        }
    }

    pub async fn refresh(&mut self, look: Look) -> Result<()> {
        self.tab.check_alive()?;
        if self.helper.source() == TreeSource::Native {
            self.helper.require(Abilities::TREE)?;
        }
        let mut tries = 0;
        loop {
            match self.top.refresh(&self.helper, look, None, 0).await {
                Err(Error::Stale) if tries < STALE_TRIES => {
                    tokio::time::sleep(TIMING.stale_read_backoff * tries).await
                }
                outcome => break outcome?,
            }
            tries += 1;
        }
        self.tab.note_title(&self.top.summary.title);
        self.rebuild().await
    }

    /// Reads a node's row, should it lie where nothing has been read. Gives the elements around it,
    /// innermost first: none if it has left the document.
    pub async fn reveal(&mut self, key: Key) -> Result<Vec<NodeId>> {
        let Some(document) = self.top.find_mut(key.doc) else { return Ok(Vec::new()) };
        let chain = document.reveal(&self.helper, key.node).await?;
        self.rebuild().await?;
        Ok(chain)
    }

    /// Reads what may bear a name, in the parts of each document that have not been read.
    pub async fn reveal_name(&mut self, name: &str) -> Result<NameCoverage> {
        let (mut searched, mut known) = (HashSet::new(), NameCoverage::All);
        while known != NameCoverage::Unknown {
            let mut unread = self.documents().into_iter().filter(|document| !document.complete);
            let next = unread.find(|document| searched.insert(document.id)).map(|document| document.id);
            let Some(doc) = next else { break };
            let depth = self.route(doc)?.owners.len();
            let Some(document) = self.top.find_mut(doc) else { break };
            known = known.min(match document.reveal_name(&self.helper, name).await {
                Err(Error::Stale) => NameCoverage::Unknown,
                outcome => outcome?,
            });
            if document.outdated {
                document.refresh_frames(&self.helper, Look::default(), depth).await;
            }
        }
        self.rebuild().await?;
        Ok(known)
    }

    pub fn is_complete(&self) -> bool {
        self.documents().iter().all(|document| document.complete)
    }

    /// Finds where the top document's content starts, and reads `chars` characters of it.
    pub async fn read_content(&mut self, chars: usize) -> Result<ContentStart> {
        let start = self.in_top().content_start(chars).await?;
        self.top.read_from(&self.helper, &start.nodes, chars).await?;
        self.rebuild().await?;
        Ok(start)
    }

    /// What the tab showed at the last refresh, if that is a PDF.
    pub fn pdf(&self) -> Option<&Arc<Pdf>> {
        self.pdf.as_ref()?.1.peek()
    }

    async fn outline_pdf(&mut self) -> Result<()> {
        let doc = self.top.id;
        if self.outlined_pdf != Some(doc) {
            let reading = || (doc, pdf::of_tab(self.helper.clone(), self.tab.clone()).boxed().shared());
            let (_, reading) = self.pdf.get_or_insert_with(reading);
            let (pdf, shows_unseen) = (reading.clone().await, self.shows_unseen);
            let build = move || {
                let mut outline = Outline::build(&[(doc, &pdf.source(shows_unseen))].into(), doc);
                outline.unseen_chars = pdf.chars_left_out(shows_unseen);
                outline
            };
            (self.outline, self.outlined_pdf) = (Arc::new(off_thread_if(true, build).await?), Some(doc));
        }
        self.top.mark_built();
        Ok(())
    }

    async fn rebuild(&mut self) -> Result<()> {
        self.pdf.take_if(|(doc, _)| *doc != self.top.id);
        if self.top.summary.is_pdf {
            return self.outline_pdf().await;
        }
        if !self.documents().iter().any(|document| document.outdated) {
            return Ok(());
        }
        let mut outline = self.build().await?;
        // Dropping a useless element can leave the one around it nameless.
        for _ in 0..4 {
            if outline.nameless.is_empty() {
                break;
            }
            self.guess(&outline.nameless).await;
            outline = self.build().await?;
        }
        let old = self.outline.clone();
        let unblocked = self.behind_dialog.clone().unwrap_or_else(|| old.clone());
        let succeed = move || {
            outline.succeed(&old);
            Arc::new(outline)
        };
        self.outline = off_thread_if(self.is_large(), succeed).await?;
        self.behind_dialog = self.outline.modal.as_ref().map(|_| unblocked);
        self.top.mark_built();
        Ok(())
    }

    /// Whether work on the whole outline belongs on another thread.
    pub fn is_large(&self) -> bool {
        self.outline.lines.len() > MANY_LINES
    }

    async fn build(&self) -> Result<Outline> {
        let (documents, top, shows_unseen) = (self.documents(), self.top.id, self.shows_unseen);
        let is_large = documents
            .iter()
            .any(|document| document.has_long_text || document.source.nodes.len() > MANY_LINES);
        let sources: Vec<_> =
            documents.into_iter().map(|document| (document.id, document.source.clone())).collect();
        let build = move || {
            Outline::build_showing(
                &sources.iter().map(|(id, source)| (*id, &**source)).collect(),
                top,
                shows_unseen,
            )
        };
        off_thread_if(is_large, build).await
    }

    async fn guess(&mut self, nameless: &[Key]) {
        let mut by_document = HashMap::<DocId, Vec<NodeId>>::new();
        nameless.iter().take(GUESSES).for_each(|key| by_document.entry(key.doc).or_default().push(key.node));
        for (doc, nodes) in by_document {
            let Some(document) = self.top.find_mut(doc) else { continue };
            let guesses = self.helper.in_frame(&document.frame).guess(&nodes).await;
            document.source.guesses.extend(nodes.into_iter().zip(guesses.unwrap_or_default()));
        }
    }

    /// The documents that answer, the top one first.
    pub fn documents(&self) -> Vec<&Document> {
        let mut found = vec![&self.top];
        let mut next = 0;
        while let Some(&document) = found.get(next) {
            found.extend(document.children().map(|(_, child)| child));
            next += 1;
        }
        found
    }

    pub fn document(&self, doc: DocId) -> Option<&Document> {
        self.documents().into_iter().find(|document| document.id == doc)
    }

    pub fn route(&self, doc: DocId) -> Result<Route> {
        fn search(document: &Document, doc: DocId) -> Option<Route> {
            if document.id == doc {
                return Some(Route { frame: document.frame.clone(), owners: Vec::new() });
            }
            document.children().find_map(|(owner, child)| {
                let mut route = search(child, doc)?;
                route.owners.push((document.id, document.frame.clone(), owner));
                Some(route)
            })
        }
        search(&self.top, doc).ok_or(Error::Stale)
    }

    /// The selected text, in whichever frame.
    pub fn selection(&self) -> &str {
        let mut all = self.documents().into_iter().map(|document| document.summary.selection.as_str());
        all.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The element that has the keyboard, in whichever frame.
    pub fn focus(&self) -> Option<Key> {
        let mut document = &self.top;
        loop {
            let node = document.summary.focus?;
            match document.child(node) {
                Some(child) => document = child,
                None => return Some(Key { doc: document.id, node }),
            }
        }
    }
}
