//! Reads a document's nodes: all of a small one, the start of a large one, and then only what changes.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::json;

use super::{Document, Reach};
use crate::browser::world::World;
use crate::content::text::{EFFECT_CHARS, PAGE_CHARS};
use crate::content::tree::Gap;
use crate::engine::{NodeId, TreePart};
use crate::error::{Error, Result};

/// In elements. Up to here one call for the whole tree is quicker than many for its start.
pub(super) const SMALL_DOCUMENT: usize = 1200;
/// Beyond this a whole read takes seconds, and is made only when the agent asks for it.
const HUGE_DOCUMENT: usize = 20_000;
/// A node read by itself costs about as much as this many in a whole read.
const SINGLE_READ_COST: usize = 4;

/// Which nodes must be read again.
#[derive(Default, Deserialize)]
pub(super) struct Damage {
    /// With all that is under them.
    changed: Vec<NodeId>,
    /// The same, but only if they had been read.
    stale: Vec<NodeId>,
    /// By themselves. Every ancestor of a change is among them.
    touched: Vec<NodeId>,
    /// The number of elements under `changed`.
    size: usize,
}

#[derive(Deserialize)]
struct Surroundings {
    subtree: Option<NodeId>,
    chain: Vec<NodeId>,
}

impl Document {
    /// Without `damage`, nothing that is known can be trusted.
    pub(super) async fn read(
        &mut self,
        world: &World,
        damage: Option<Damage>,
        elements: usize,
        reach: Reach,
    ) -> Result<()> {
        let wants_all = reach == Reach::Whole && !self.complete;
        let cheap = |damage: &Damage| {
            !wants_all && (damage.size + damage.touched.len()) * SINGLE_READ_COST < elements.max(200)
        };
        let damage = damage.filter(cheap);
        let changed = damage.as_ref().is_none_or(|damage| !damage.touched.is_empty());
        let (frame, root) = (self.frame.clone(), self.source.root);
        let listeners = async {
            if changed { world.page.click_listeners(&frame, root).await.map(Some) } else { Ok(None) }
        };
        let nodes = async {
            match damage {
                Some(damage) if changed => self.repair(world, damage).await?,
                Some(_) => {}
                None if reach == Reach::Whole
                    || elements <= if self.complete { HUGE_DOCUMENT } else { SMALL_DOCUMENT } =>
                {
                    self.read_whole(world).await?;
                }
                None => self.restart(world).await?,
            }
            match reach {
                Reach::Chars(chars) if !self.complete => self.fill(world, &[root], chars).await,
                _ => Ok(()),
            }
        };
        let (listeners, ()) = futures::try_join!(listeners, nodes)?;
        if let Some(listeners) = listeners {
            self.source.listeners = listeners.into_iter().collect();
        }
        // Nodes from a document that has just replaced this one do not have its root among them.
        if self.source.nodes.contains_key(&root) { Ok(()) } else { Err(Error::Stale) }
    }

    async fn fetch(&mut self, world: &World, part: TreePart<'_>) -> Result<()> {
        if !matches!(part, TreePart::Nodes([]) | TreePart::ChildrenOf([])) {
            self.outdated = true;
            self.source.insert(world.page.tree(&self.frame, part).await?);
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.source.nodes.clear();
        self.source.guesses.clear();
        self.complete = false;
    }

    async fn read_whole(&mut self, world: &World) -> Result<()> {
        self.clear();
        self.fetch(world, TreePart::Whole).await?;
        self.source.close_gaps();
        self.complete = true;
        Ok(())
    }

    async fn restart(&mut self, world: &World) -> Result<()> {
        self.clear();
        self.restarts += 1;
        let root = [self.source.root];
        self.fetch(world, TreePart::Nodes(&root)).await?;
        self.fill(world, &root, PAGE_CHARS).await
    }

    async fn repair(&mut self, world: &World, damage: Damage) -> Result<()> {
        let Damage { mut changed, stale, mut touched, .. } = damage;
        let source = &mut self.source;
        let pulls_in = !self.complete && !changed.is_empty();
        touched.retain(|node| pulls_in || source.nodes.contains_key(node));
        touched.iter().for_each(|node| drop(source.guesses.remove(node)));
        changed.extend(stale.into_iter().filter(|node| source.nodes.contains_key(node)));
        changed.iter().for_each(|&node| source.forget(node));
        // An element that the tree omits hands its children to the nearest one that it has.
        let children = |nodes: &[NodeId], document: &Self| -> HashSet<NodeId> {
            nodes
                .iter()
                .filter_map(|node| document.source.nodes.get(node))
                .flat_map(|node| node.children.clone())
                .collect()
        };
        let known: Vec<_> =
            touched.iter().copied().filter(|node| self.source.nodes.contains_key(node)).collect();
        let before = children(&known, self);
        self.fetch(world, TreePart::Nodes(&[touched, changed.clone()].concat())).await?;
        if self.complete {
            self.fill(world, &[self.source.root], usize::MAX).await?;
        } else {
            let new: Vec<_> =
                children(&known, self).difference(&before).copied().filter(|node| node.0 > 0).collect();
            self.fetch(world, TreePart::Nodes(&new)).await?;
            self.fill(world, &[changed, new].concat(), 2 * EFFECT_CHARS).await?;
        }
        self.source.sweep();
        Ok(())
    }

    /// Reads what is missing under `roots`, a level at a time, until it would print as `chars` characters.
    async fn fill(&mut self, world: &World, roots: &[NodeId], chars: usize) -> Result<()> {
        loop {
            let gaps = self.source.gaps(roots, chars);
            if gaps.is_empty() {
                return Ok(());
            }
            // A node without a DOM node can be had only through its parent.
            let by_parent = |gap: &&Gap| gap.whole || gap.missing.iter().any(|node| node.0 < 0);
            let parents: Vec<_> = gaps.iter().filter(by_parent).map(|gap| gap.parent).collect();
            let singles: Vec<_> =
                gaps.iter().filter(|gap| !by_parent(gap)).flat_map(|gap| gap.missing.clone()).collect();
            self.fetch(world, TreePart::ChildrenOf(&parents)).await?;
            self.fetch(world, TreePart::Nodes(&singles)).await?;
            gaps.iter().for_each(|gap| self.source.give_up(gap));
        }
    }

    pub(super) async fn reveal(&mut self, world: &World, node: NodeId) -> Result<Vec<NodeId>> {
        let around: Surroundings = world.call(&self.frame, "surroundings", json!({"node": node})).await?;
        if let Some(subtree) = around.subtree.filter(|_| !self.complete) {
            let unread: Vec<_> =
                around.chain.iter().copied().filter(|node| !self.source.nodes.contains_key(node)).collect();
            self.fetch(world, TreePart::Nodes(&unread)).await?;
            self.fill(world, &[subtree], PAGE_CHARS).await?;
        }
        Ok(around.chain)
    }

    pub(super) async fn read_subtree(&mut self, world: &World, node: NodeId) -> Result<()> {
        if !self.source.nodes.contains_key(&node) {
            self.reveal(world, node).await?;
        }
        self.fill(world, &[node], PAGE_CHARS).await
    }
}
