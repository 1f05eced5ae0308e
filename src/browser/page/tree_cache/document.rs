//! One document of a tab: asks it what changed, and follows its frames.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};

use super::Look;
use super::reading::SMALL_DOCUMENT;
use crate::browser::page::PageHelper;
use crate::browser::page::helper::ChangesWish;
use crate::browser::page::replies::{CollectedChanges, DocumentSummary, MarkedNode, Notice};
use crate::content::tree::{DocId, Framed, Mark, Source, UnseenTexts};
use crate::engine::{FrameId, NodeId, Role};
use crate::error::{Error, Result};
use crate::off_thread::Lendable;
use crate::timing::TIMING;

const MAX_FRAME_DEPTH: usize = 8;
const MAX_FRAMES: usize = 50;

static LAST_DOCUMENT: AtomicU64 = AtomicU64::new(0);

pub struct Document {
    pub id: DocId,
    pub frame: FrameId,
    pub source: Lendable<Source>,
    pub summary: DocumentSummary,
    /// Every node has been read.
    pub complete: bool,
    /// Counts the times that a large document was dropped and begun again from its top.
    pub restarts: u64,
    /// The words of what has gone since the last action began, read or not.
    pub removed: Vec<String>,
    /// The outline is older than this.
    pub(super) outdated: bool,
    /// It is read by the helper, since the engine's own tree would take too long.
    pub(super) has_long_text: bool,
    /// The id of the last notice that an answer has covered.
    told_notice: u64,
    /// The elements of the frames that are not read.
    frames_past_limit: Vec<NodeId>,
    /// A person cannot see its frame.
    is_unseen: bool,
    silent: bool,
    /// It is silent because it ran out of time.
    hung: bool,
    pub(super) listener_ids: HashMap<NodeId, NodeId>,
    frames: BTreeMap<NodeId, Document>,
}

impl Document {
    pub(super) fn new(frame: FrameId) -> Self {
        Self {
            id: LAST_DOCUMENT.fetch_add(1, Ordering::Relaxed) + 1,
            frame,
            source: Lendable::default(),
            summary: DocumentSummary::default(),
            complete: false,
            restarts: 0,
            removed: Vec::new(),
            outdated: true,
            has_long_text: false,
            told_notice: 0,
            frames_past_limit: Vec::new(),
            is_unseen: false,
            silent: false,
            hung: false,
            listener_ids: HashMap::new(),
            frames: BTreeMap::new(),
        }
    }

    pub fn children(&self) -> impl Iterator<Item = (NodeId, &Self)> {
        self.frames.iter().filter(|(_, child)| !child.silent).map(|(owner, child)| (*owner, child))
    }

    pub fn child(&self, owner: NodeId) -> Option<&Self> {
        self.frames.get(&owner).filter(|child| !child.silent)
    }

    pub(super) fn find_mut(&mut self, doc: DocId) -> Option<&mut Self> {
        if self.id == doc {
            Some(self)
        } else {
            self.frames.values_mut().find_map(|child| child.find_mut(doc))
        }
    }

    pub fn forget_invalid_fields(&mut self) {
        self.summary.invalid.clear();
        self.frames.values_mut().for_each(Self::forget_invalid_fields);
    }

    pub fn untold_notices(&self) -> impl Iterator<Item = &Notice> {
        self.summary.notices.iter().filter(|notice| notice.id > self.told_notice)
    }

    pub(super) fn mark_notices_told(&mut self) {
        self.told_notice = self.untold_notices().last().map_or(self.told_notice, |notice| notice.id);
        self.frames.values_mut().for_each(Self::mark_notices_told);
    }

    pub(super) fn mark_built(&mut self) {
        self.outdated = false;
        self.frames.values_mut().for_each(Self::mark_built);
    }

    pub(super) fn refresh<'a>(
        &'a mut self,
        helper: &'a PageHelper,
        look: Look,
        patience: Option<Duration>,
        depth: usize,
    ) -> BoxFuture<'a, Result<()>> {
        async move {
            let collecting = self.collect_changes(helper, look);
            let changes = match patience {
                Some(patience) => tokio::time::timeout(patience, collecting)
                    .await
                    .map_err(|_| Error::Timeout(String::new()))??,
                None => collecting.await?,
            };
            self.take_in(helper, changes, look).await?;
            // The frames of a PDF are the browser's viewer.
            if !self.summary.is_pdf {
                self.refresh_frames(helper, look, depth).await;
            }
            Ok(())
        }
        .boxed()
    }

    async fn collect_changes(&mut self, helper: &PageHelper, look: Look) -> Result<CollectedChanges> {
        let mut anew = look.anew && self.summary.elements <= SMALL_DOCUMENT && !self.has_long_text;
        // Until these changes have been taken in whole, the next collection must start over.
        let after = std::mem::take(&mut self.summary.number);
        loop {
            let wish = ChangesWish {
                after,
                anew,
                thorough: look.thorough,
                arming: look.arming,
                is_unseen: self.is_unseen,
            };
            if let Some(changes) = helper.collect_changes(&self.frame, wish).await? {
                if changes.summary.token != self.summary.token {
                    *self = Self { is_unseen: self.is_unseen, ..Self::new(self.frame.clone()) };
                    self.summary.token.clone_from(&changes.summary.token);
                }
                return Ok(changes);
            }
            anew = true;
        }
    }

    async fn take_in(&mut self, helper: &PageHelper, changes: CollectedChanges, look: Look) -> Result<()> {
        let source = &mut *self.source;
        self.outdated |= !changes.marks.is_empty()
            || source.volatile != changes.volatile
            || (&source.modal, &source.popup) != (&changes.modal, &changes.popup);
        let modal = changes.modal.as_ref().map(|modal| modal.node);
        (source.root, source.volatile) = (changes.root, changes.volatile);
        (source.modal, source.popup) = (changes.modal, changes.popup);
        if changes.anew {
            source.marks.clear();
            source.unseen = UnseenTexts::default();
        }
        self.outdated |= source.unseen.apply(changes.unseen);
        for MarkedNode { node, mark } in changes.marks {
            if mark == Mark::default() {
                source.marks.remove(&node);
            } else {
                source.marks.insert(node, mark);
            }
        }
        if look.arming {
            self.removed.clear();
        } else if self.removed.len() < 5 {
            self.removed.extend(changes.removed);
        }
        self.has_long_text = changes.has_long_text;
        self.read(helper, changes.damage, changes.summary.elements, look.reach).await?;
        if let Some(modal) = modal.filter(|_| !self.complete) {
            self.read_subtree(helper, modal).await?;
        }
        self.summary = changes.summary;
        Ok(())
    }

    pub(super) async fn refresh_frames(&mut self, helper: &PageHelper, look: Look, depth: usize) {
        if self.outdated {
            let nodes = &self.source.nodes;
            self.frames.retain(|owner, _| nodes.contains_key(owner));
            let mut owners: Vec<_> =
                nodes.values().filter(|node| node.role == Role::Iframe).map(|node| node.id).collect();
            owners.sort();
            let room = if depth < MAX_FRAME_DEPTH { MAX_FRAMES } else { 0 };
            self.frames_past_limit = owners.split_off(owners.len().min(room));
            // An element that is put back into the document gets a new frame.
            let found = join_all(owners.iter().map(|&owner| helper.content_frame(&self.frame, owner))).await;
            for (owner, frame) in owners.into_iter().zip(found) {
                if let Ok(Some(frame)) = frame
                    && self.frames.get(&owner).is_none_or(|child| child.frame != frame)
                {
                    self.frames.insert(owner, Self::new(frame));
                }
            }
        }
        for (owner, child) in &mut self.frames {
            child.is_unseen = self.source.unseen.is_left_out(*owner);
        }
        join_all(self.frames.values_mut().map(|child| child.refresh_as_frame(helper, look, depth + 1))).await;
        let framed =
            |child: &Self| if child.silent { Framed::Unreadable } else { Framed::Document(child.id) };
        let unread = self.frames_past_limit.iter().map(|&owner| (owner, Framed::PastLimit));
        let frames = unread.chain(self.frames.iter().map(|(owner, child)| (*owner, framed(child)))).collect();
        self.outdated |= self.source.frames != frames;
        self.source.frames = frames;
    }

    async fn refresh_as_frame(&mut self, helper: &PageHelper, look: Look, depth: usize) {
        let patience =
            Some(if self.hung && !look.anew { TIMING.hung_iframe_read } else { TIMING.iframe_read });
        let mut outcome = self.refresh(helper, look, patience, depth).await;
        if matches!(outcome, Err(Error::Stale)) {
            outcome = self.refresh(helper, look, patience, depth).await;
        }
        if let Err(error) = &outcome {
            tracing::debug!(%error, "a frame could not be read");
        }
        (self.silent, self.hung) = (outcome.is_err(), matches!(outcome, Err(Error::Timeout(_))));
    }
}
