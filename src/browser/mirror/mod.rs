//! jmcp's copy of a tab's tree, across its frames, kept in step with as little reading as will do.

mod document;
mod reading;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;

pub use self::document::Document;
use super::world::{TreeSource, World};
use crate::content::tree::{DocId, Guess, Key, Outline};
use crate::engine::{Abilities, FrameId, NodeId};
use crate::error::{Error, Result};

/// Up to this many nameless elements get a guess in one go.
const GUESSES: usize = 400;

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

pub struct Mirror {
    world: World,
    pub top: Document,
    pub outline: Arc<Outline>,
}

/// A document's frame, and the frames above it with the element that holds the one below, innermost first.
pub struct Route {
    pub frame: FrameId,
    pub owners: Vec<(DocId, FrameId, NodeId)>,
}

impl Mirror {
    pub fn new(world: World) -> Self {
        Self { top: Document::new(world.page.main_frame()), world, outline: Arc::default() }
    }

    pub async fn refresh(&mut self, look: Look) -> Result<()> {
        if self.world.source == TreeSource::Native {
            self.world.require(Abilities::TREE)?;
        }
        // A navigation in between costs one more try.
        let mut tries = 0;
        loop {
            match self.top.refresh(&self.world, look, None, 0).await {
                Err(Error::Stale) if tries < 8 => {
                    tokio::time::sleep(std::time::Duration::from_millis(10 * tries)).await
                }
                outcome => break outcome?,
            }
            tries += 1;
        }
        self.rebuild().await
    }

    /// Reads a node's row, should it lie where nothing has been read. Gives the elements around it,
    /// innermost first: none if it has left the document.
    pub async fn reveal(&mut self, key: Key) -> Result<Vec<NodeId>> {
        let Some(document) = self.top.find_mut(key.doc) else { return Ok(Vec::new()) };
        let chain = document.reveal(&self.world, key.node).await?;
        self.rebuild().await?;
        Ok(chain)
    }

    async fn rebuild(&mut self) -> Result<()> {
        if !self.documents().iter().any(|document| document.outdated) {
            return Ok(());
        }
        let mut outline = self.build();
        // Dropping a useless element can leave the one around it nameless.
        for _ in 0..4 {
            if outline.nameless.is_empty() {
                break;
            }
            self.guess(&outline.nameless).await;
            outline = self.build();
        }
        self.outline = Arc::new(outline);
        self.top.mark_built();
        Ok(())
    }

    fn build(&self) -> Outline {
        let sources = self.documents().into_iter().map(|document| (document.id, &document.source)).collect();
        Outline::build(&sources, self.top.id)
    }

    async fn guess(&mut self, nameless: &[Key]) {
        let mut by_document = HashMap::<DocId, Vec<NodeId>>::new();
        nameless.iter().take(GUESSES).for_each(|key| by_document.entry(key.doc).or_default().push(key.node));
        for (doc, nodes) in by_document {
            let Some(document) = self.top.find_mut(doc) else { continue };
            let guesses =
                self.world.call::<Vec<Guess>>(&document.frame, "guess", json!({"nodes": nodes})).await;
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

    /// The element that has the keyboard, in whichever frame.
    pub fn focus(&self) -> Option<Key> {
        let mut document = &self.top;
        loop {
            let node = document.seen.focus?;
            match document.child(node) {
                Some(child) => document = child,
                None => return Some(Key { doc: document.id, node }),
            }
        }
    }
}
