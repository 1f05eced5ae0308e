//! Reads a document's nodes: all of a small one, the start of a large one, and then only what changes.

use std::collections::HashSet;

use super::{Document, Reach};
use crate::browser::page::replies::Damage;
use crate::browser::page::{PageHelper, TreeSource};
use crate::content::text::{EFFECT_CHARS, PAGE_CHARS};
use crate::content::tree::{Gap, Source};
use crate::engine::{NodeId, TreePart};
use crate::error::{Error, Result};

/// In elements. Up to here one call for the whole tree is quicker than many for its start.
pub(super) const SMALL_DOCUMENT: usize = 1200;
/// Beyond this a whole read takes seconds, and is made only when the agent asks for it.
const HUGE_DOCUMENT: usize = 20_000;
/// A node read by itself costs about as much as this many in a whole read.
const SINGLE_READ_COST: usize = 4;
/// So few are read singly. Read as children, an omitted one brings its own along, and near the top of a page
/// those may be thousands.
const FEW_NODES: usize = 24;

impl Document {
    /// Without `damage`, nothing that is known can be trusted.
    pub(super) async fn read(
        &mut self,
        helper: &PageHelper,
        damage: Option<Damage>,
        elements: usize,
        reach: Reach,
    ) -> Result<()> {
        let wants_all = reach == Reach::Whole && !self.complete;
        let cheap = |damage: &Damage| {
            // What is replaced while it is read part by part would seem empty.
            let is_fleeting = damage.redrawn && elements <= SMALL_DOCUMENT;
            !wants_all
                && !is_fleeting
                && (damage.size + damage.touched.len()) * SINGLE_READ_COST < elements.max(200)
        };
        let damage = damage.filter(cheap);
        let changed = damage.as_ref().is_none_or(|damage| !damage.touched.is_empty());
        let (frame, root) = (self.frame.clone(), self.source.root);
        let mut ids = std::mem::take(&mut self.listener_ids);
        let listeners = async {
            if changed { helper.click_listeners(&frame, root, &mut ids).await.map(Some) } else { Ok(None) }
        };
        let nodes = self.read_nodes(helper, damage, elements, reach);
        // The script tree keeps an element that it would otherwise omit once it knows that it listens.
        let (listeners, ()) = match helper.source() {
            TreeSource::Native => futures::try_join!(listeners, nodes)?,
            TreeSource::Script => (listeners.await?, nodes.await?),
        };
        self.listener_ids = ids;
        if let Some(listeners) = listeners {
            self.source.listeners = listeners;
        }
        if self.outdated && helper.source() == TreeSource::Native {
            self.read_deferred(helper).await?;
        }
        // Nodes from a document that has just replaced this one do not have its root among them.
        if self.source.nodes.contains_key(&root) { Ok(()) } else { Err(Error::Stale) }
    }

    async fn read_nodes(
        &mut self,
        helper: &PageHelper,
        damage: Option<Damage>,
        elements: usize,
        reach: Reach,
    ) -> Result<()> {
        let limit = if self.complete { HUGE_DOCUMENT } else { SMALL_DOCUMENT };
        match damage {
            Some(damage) if damage.touched.is_empty() => {}
            _ if self.has_long_text => self.read_whole_by_script(helper).await?,
            Some(damage) => {
                // The page changed under the repair.
                if !self.repair(helper, damage).await? && self.complete && elements <= SMALL_DOCUMENT {
                    self.read_whole(helper).await?;
                }
            }
            None if reach == Reach::Whole || elements <= limit => self.read_whole(helper).await?,
            None => self.restart(helper).await?,
        }
        if let (Reach::Chars(chars), false) = (reach, self.complete) {
            self.fill(helper, &[self.source.root], chars).await?;
        }
        Ok(())
    }

    /// An engine's own tree omits content that is rendered only near the screen.
    async fn read_deferred(&mut self, helper: &PageHelper) -> Result<()> {
        let source = &self.source;
        let is_empty = |node: &NodeId| source.nodes.get(node).is_some_and(|node| node.children.is_empty());
        let deferred: Vec<_> = source
            .marks
            .iter()
            .filter(|(_, mark)| mark.deferred)
            .map(|(node, _)| *node)
            .filter(is_empty)
            .collect();
        if !deferred.is_empty() {
            self.source.insert(helper.script_tree(&self.frame, &deferred, u32::MAX).await?);
        }
        Ok(())
    }

    async fn fetch(&mut self, helper: &PageHelper, part: TreePart<'_>) -> Result<()> {
        if !matches!(part, TreePart::Nodes([]) | TreePart::ChildrenOf([])) {
            self.outdated = true;
            let nodes = helper.tree(&self.frame, self.source.root, part).await?;
            self.source.insert(nodes);
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.source.nodes.clear();
        self.source.guesses.clear();
        self.complete = false;
    }

    async fn read_whole(&mut self, helper: &PageHelper) -> Result<()> {
        self.clear();
        self.fetch(helper, TreePart::Whole).await?;
        self.source.close_gaps();
        self.complete = true;
        Ok(())
    }

    async fn read_whole_by_script(&mut self, helper: &PageHelper) -> Result<()> {
        self.clear();
        self.outdated = true;
        let nodes = helper.script_tree(&self.frame, &[self.source.root], u32::MAX).await?;
        self.source.insert(nodes);
        self.complete = true;
        Ok(())
    }

    async fn restart(&mut self, helper: &PageHelper) -> Result<()> {
        self.clear();
        self.restarts += 1;
        let root = [self.source.root];
        self.fetch(helper, TreePart::Nodes(&root)).await?;
        self.fill(helper, &root, PAGE_CHARS).await.map(drop)
    }

    /// False if a node went missing meanwhile.
    async fn repair(&mut self, helper: &PageHelper, damage: Damage) -> Result<bool> {
        let Damage { mut changed, stale, mut touched, rows, .. } = damage;
        let source = &mut *self.source;
        let known: Vec<_> = touched.iter().copied().filter(|node| source.nodes.contains_key(node)).collect();
        if self.complete || changed.is_empty() {
            touched.clone_from(&known);
        }
        touched.iter().for_each(|node| drop(source.guesses.remove(node)));
        changed.extend(stale.into_iter().filter(|node| source.nodes.contains_key(node)));
        changed.iter().for_each(|&node| source.forget(node));
        let children = |source: &Source| -> HashSet<NodeId> {
            known
                .iter()
                .filter_map(|node| source.nodes.get(node))
                .flat_map(|node| node.children.clone())
                .collect()
        };
        let before = if self.complete { HashSet::new() } else { children(source) };
        touched.retain(|node| !changed.contains(node));
        let asked = [touched, changed.clone()].concat();
        let fresh = helper.tree(&self.frame, source.root, TreePart::Nodes(&asked)).await?;
        let (tops, above): (Vec<_>, Vec<_>) = fresh.into_iter().partition(|node| changed.contains(&node.id));
        // What an omitted element had handed up must not be taken as read now that it has it back.
        source.insert(above);
        source.sweep();
        source.insert(tops);
        self.outdated = true;
        let whole = if self.complete {
            self.fill(helper, &[self.source.root], usize::MAX).await?
        } else {
            let new: Vec<_> =
                children(&self.source).difference(&before).copied().filter(|node| node.0 > 0).collect();
            self.fetch(helper, TreePart::Nodes(&new)).await?;
            self.fill(helper, &[rows, changed, new].concat(), 2 * EFFECT_CHARS).await?
        };
        self.source.sweep();
        Ok(whole)
    }

    /// Reads what is missing under `roots`, a level at a time, until it would print as `chars`
    /// characters. False if a node went missing meanwhile.
    async fn fill(&mut self, helper: &PageHelper, roots: &[NodeId], chars: usize) -> Result<bool> {
        let mut whole = true;
        loop {
            let gaps = self.source.gaps(roots, chars);
            if gaps.is_empty() {
                return Ok(whole);
            }
            // A node without a DOM node can be had only through its parent.
            let are_many = gaps.iter().map(|gap| gap.missing.len()).sum::<usize>() > FEW_NODES;
            let by_parent = |gap: &&Gap| (gap.whole && are_many) || gap.missing.iter().any(|node| node.0 < 0);
            let parents: Vec<_> = gaps.iter().filter(by_parent).map(|gap| gap.parent).collect();
            let singles: Vec<_> =
                gaps.iter().filter(|gap| !by_parent(gap)).flat_map(|gap| gap.missing.clone()).collect();
            self.fetch(helper, TreePart::ChildrenOf(&parents)).await?;
            self.fetch(helper, TreePart::Nodes(&singles)).await?;
            for gap in &gaps {
                whole &= !self.source.give_up(gap);
            }
        }
    }

    pub(super) async fn reveal(&mut self, helper: &PageHelper, node: NodeId) -> Result<Vec<NodeId>> {
        let around = helper.in_frame(&self.frame).surroundings(node).await?;
        if let Some(subtree) = around.subtree.filter(|_| !self.complete) {
            let unread: Vec<_> =
                around.chain.iter().copied().filter(|node| !self.source.nodes.contains_key(node)).collect();
            self.fetch(helper, TreePart::Nodes(&unread)).await?;
            self.fill(helper, &[subtree], PAGE_CHARS).await?;
        }
        Ok(around.chain)
    }

    pub(super) async fn read_subtree(&mut self, helper: &PageHelper, node: NodeId) -> Result<()> {
        if !self.source.nodes.contains_key(&node) {
            self.reveal(helper, node).await?;
        }
        self.fill(helper, &[node], PAGE_CHARS).await.map(drop)
    }
}
