//! One document of a tab: asks it what changed, and follows its frames.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::json;

use super::Look;
use super::reading::{Damage, SMALL_DOCUMENT};
use crate::browser::world::World;
use crate::content::tree::{DocId, Framed, Mark, Source};
use crate::engine::{FrameId, NodeId};
use crate::error::{Error, Result};

const MAX_FRAME_DEPTH: usize = 8;
const MAX_FRAMES: usize = 50;
/// A frame that hangs must not take its page with it.
const FRAME_PATIENCE: Duration = Duration::from_millis(2500);
const SILENT_FRAME_PATIENCE: Duration = Duration::from_millis(150);

static LAST_DOCUMENT: AtomicU64 = AtomicU64::new(0);

/// What the last survey said besides the tree.
#[derive(Default, Deserialize)]
pub struct Seen {
    token: String,
    /// Counts the document's surveys.
    pub number: u64,
    /// As [`Pulse::changes`](crate::browser::settle::Pulse) counts them.
    pub changes: u64,
    pub title: String,
    pub elements: usize,
    pub scripted: bool,
    pub focus: Option<NodeId>,
    /// The fields that kept a form from being sent, with the browser's words.
    pub invalid: Vec<(NodeId, String)>,
}

#[derive(Deserialize)]
struct Survey {
    #[serde(flatten)]
    seen: Seen,
    anew: bool,
    root: NodeId,
    damage: Option<Damage>,
    marks: Vec<Marked>,
    hosts: Vec<NodeId>,
    removed: Vec<String>,
    restless: HashSet<NodeId>,
    modal: Option<NodeId>,
}

#[derive(Deserialize)]
struct Marked {
    node: NodeId,
    #[serde(flatten)]
    mark: Mark,
}

pub struct Document {
    pub id: DocId,
    pub frame: FrameId,
    pub source: Source,
    pub seen: Seen,
    /// Every node has been read.
    pub complete: bool,
    /// Counts the times that a large document was dropped and begun again from its top.
    pub restarts: u64,
    /// The words of what has gone since the last action began, read or not.
    pub removed: Vec<String>,
    /// The outline is older than this.
    pub(super) outdated: bool,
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
            source: Source::default(),
            seen: Seen::default(),
            complete: false,
            restarts: 0,
            removed: Vec::new(),
            outdated: true,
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

    pub fn forget_complaints(&mut self) {
        self.seen.invalid.clear();
        self.frames.values_mut().for_each(Self::forget_complaints);
    }

    pub(super) fn mark_built(&mut self) {
        self.outdated = false;
        self.frames.values_mut().for_each(Self::mark_built);
    }

    pub(super) fn refresh<'a>(
        &'a mut self,
        world: &'a World,
        look: Look,
        patience: Option<Duration>,
        depth: usize,
    ) -> BoxFuture<'a, Result<()>> {
        async move {
            let surveying = self.survey(world, look);
            let survey = match patience {
                Some(patience) => tokio::time::timeout(patience, surveying)
                    .await
                    .map_err(|_| Error::Timeout(String::new()))??,
                None => surveying.await?,
            };
            self.take_in(world, survey, look).await?;
            if depth < MAX_FRAME_DEPTH {
                self.refresh_frames(world, look, depth).await;
            }
            Ok(())
        }
        .boxed()
    }

    async fn survey(&mut self, world: &World, look: Look) -> Result<Survey> {
        let mut anew = look.anew && self.seen.elements <= SMALL_DOCUMENT;
        // Until this survey has been taken in whole, the next one must start over.
        let after = std::mem::take(&mut self.seen.number);
        loop {
            let options =
                json!({"after": after, "anew": anew, "thorough": look.thorough, "arming": look.arming});
            if let Some(survey) = world.survey::<Survey>(&self.frame, options, |survey| &survey.hosts).await?
            {
                if survey.seen.token != self.seen.token {
                    *self = Self::new(self.frame.clone());
                    self.seen.token.clone_from(&survey.seen.token);
                }
                return Ok(survey);
            }
            anew = true;
        }
    }

    async fn take_in(&mut self, world: &World, survey: Survey, look: Look) -> Result<()> {
        let source = &mut self.source;
        self.outdated |=
            !survey.marks.is_empty() || source.restless != survey.restless || source.modal != survey.modal;
        (source.root, source.restless, source.modal) = (survey.root, survey.restless, survey.modal);
        if survey.anew {
            source.marks.clear();
        }
        for Marked { node, mark } in survey.marks {
            if mark == Mark::default() {
                source.marks.remove(&node);
            } else {
                source.marks.insert(node, mark);
            }
        }
        if look.arming {
            self.removed.clear();
        } else if self.removed.len() < 5 {
            self.removed.extend(survey.removed);
        }
        self.read(world, survey.damage, survey.seen.elements, look.reach).await?;
        if let Some(modal) = survey.modal.filter(|_| !self.complete) {
            self.read_subtree(world, modal).await?;
        }
        self.seen = survey.seen;
        Ok(())
    }

    async fn refresh_frames(&mut self, world: &World, look: Look, depth: usize) {
        if self.outdated {
            let nodes = &self.source.nodes;
            self.frames.retain(|owner, _| nodes.contains_key(owner));
            let mut owners: Vec<_> =
                nodes.values().filter(|node| node.role == "iframe").map(|node| node.id).collect();
            owners.sort();
            owners.truncate(MAX_FRAMES);
            // An element that is put back into the document gets a new frame.
            let found = join_all(owners.iter().map(|&owner| world.content_frame(&self.frame, owner))).await;
            for (owner, frame) in owners.into_iter().zip(found) {
                if let Ok(Some(frame)) = frame
                    && self.frames.get(&owner).is_none_or(|child| child.frame != frame)
                {
                    self.frames.insert(owner, Self::new(frame));
                }
            }
        }
        join_all(self.frames.values_mut().map(|child| child.refresh_as_frame(world, look, depth + 1))).await;
        let framed =
            |child: &Self| if child.silent { Framed::Unreadable } else { Framed::Document(child.id) };
        let frames = self.frames.iter().map(|(owner, child)| (*owner, framed(child))).collect();
        self.outdated |= self.source.frames != frames;
        self.source.frames = frames;
    }

    async fn refresh_as_frame(&mut self, world: &World, look: Look, depth: usize) {
        let patience = Some(if self.hung && !look.anew { SILENT_FRAME_PATIENCE } else { FRAME_PATIENCE });
        let mut outcome = self.refresh(world, look, patience, depth).await;
        if matches!(outcome, Err(Error::Stale)) {
            outcome = self.refresh(world, look, patience, depth).await;
        }
        if let Err(error) = &outcome {
            tracing::debug!(%error, "a frame could not be read");
        }
        (self.silent, self.hung) = (outcome.is_err(), matches!(outcome, Err(Error::Timeout(_))));
    }
}
