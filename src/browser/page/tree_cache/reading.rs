//! Reads a document's nodes: all of a small one, the start of a large one, and then only what changes.

use std::collections::HashSet;

use futures::future::try_join_all;

use super::{Document, NameCoverage, Reach};
use crate::browser::page::replies::Damage;
use crate::browser::page::{PageHelper, TreeSource};
use crate::content::text::{EFFECT_CHARS, PAGE_CHARS};
use crate::content::tree::{Gap, Source};
use crate::engine::{AxNode, NodeId, TreePart};
use crate::error::{Error, Result};
use crate::off_thread::{MANY_LINES, off_thread_if};

/// In elements. Up to here one call for the whole tree is quicker than many for its start.
pub(super) const SMALL_DOCUMENT: usize = 1200;
/// Beyond this a whole read takes seconds, and is made only when the agent asks for it.
const HUGE_DOCUMENT: usize = 20_000;
/// A node read by itself costs about as much as this many in a whole read.
const SINGLE_READ_COST: usize = 4;
/// So few are read singly. Read as children, an omitted one brings its own along, and near the top of a page
/// those may be thousands.
const FEW_NODES: usize = 24;
/// An element with so few children wraps one thing.
const FEW_CHILDREN: usize = 4;
/// Each is read with its row, which for more would cost what a whole read does.
const MOST_NAME_CANDIDATES: usize = 40;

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

    /// An engine's own tree omits the text of content that is rendered only near the screen.
    async fn read_deferred(&mut self, helper: &PageHelper) -> Result<()> {
        let source = &self.source;
        let is_empty = |node: &NodeId| source.nodes.contains_key(node) && !source.has_text_under(*node);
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

    fn is_large(&self) -> bool {
        self.source.nodes.len() > MANY_LINES
    }

    /// Only while changes are taken in: what a cancelled call leaves then is read anew.
    async fn replace_nodes(&mut self, nodes: Vec<AxNode>) -> Result<()> {
        let is_heavy = self.is_large() || nodes.len() > MANY_LINES;
        (self.complete, self.outdated) = (false, true);
        self.source.change(is_heavy, |source| source.replace(nodes)).await
    }

    async fn sweep(&mut self) -> Result<()> {
        self.source.change(self.is_large(), Source::sweep).await
    }

    async fn read_whole(&mut self, helper: &PageHelper) -> Result<()> {
        self.replace_nodes(helper.tree(&self.frame, self.source.root, TreePart::Whole).await?).await?;
        self.source.change(self.is_large(), Source::close_gaps).await?;
        self.complete = true;
        Ok(())
    }

    async fn read_whole_by_script(&mut self, helper: &PageHelper) -> Result<()> {
        self.replace_nodes(helper.script_tree(&self.frame, &[self.source.root], u32::MAX).await?).await?;
        self.complete = true;
        Ok(())
    }

    async fn restart(&mut self, helper: &PageHelper) -> Result<()> {
        self.replace_nodes(Vec::new()).await?;
        self.restarts += 1;
        let root = [self.source.root];
        self.fetch(helper, TreePart::Nodes(&root)).await?;
        self.fill(helper, &root, PAGE_CHARS).await.map(drop)
    }

    /// False if a node went missing meanwhile.
    async fn repair(&mut self, helper: &PageHelper, damage: Damage) -> Result<bool> {
        let Damage { mut changed, stale, mut touched, rows, .. } = damage;
        let source = &mut *self.source;
        source.guesses.retain(|_, guess| guess.around.is_none_or(|around| !touched.contains(&around)));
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
        self.sweep().await?;
        self.source.insert(tops);
        self.outdated = true;
        let whole = if self.complete {
            self.fill(helper, &[self.source.root], usize::MAX).await?
        } else {
            let new: Vec<_> =
                children(&self.source).difference(&before).copied().filter(|node| node.0 > 0).collect();
            self.fetch(helper, TreePart::Nodes(&new)).await?;
            self.fill(helper, &[rows, changed, new].concat(), 2 * EFFECT_CHARS).await?
        };
        self.sweep().await?;
        Ok(whole)
    }

    /// Reads what is missing under `roots`, a level at a time, until it would print as `chars`
    /// characters. False if a node went missing meanwhile.
    async fn fill(&mut self, helper: &PageHelper, roots: &[NodeId], chars: usize) -> Result<bool> {
        let mut whole = true;
        loop {
            let (source, roots) = (self.source.clone(), roots.to_vec());
            let is_heavy = self.is_large() && chars == usize::MAX;
            let gaps = off_thread_if(is_heavy, move || source.gaps(&roots, chars)).await?;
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

    /// Reads the row of each node that may bear `name`, and the elements of the frames.
    pub(super) async fn reveal_name(&mut self, helper: &PageHelper, name: &str) -> Result<NameCoverage> {
        let frame = helper.in_frame(&self.frame);
        let Some(candidates) = frame.name_candidates(name, MOST_NAME_CANDIDATES).await? else {
            return Ok(NameCoverage::Unknown);
        };
        let wanted = candidates.nodes.iter().chain(&candidates.frames);
        let around = try_join_all(wanted.map(|&node| frame.surroundings(node))).await?;
        let chains: HashSet<_> = around.iter().flat_map(|around| &around.chain).collect();
        let unread: Vec<_> =
            chains.into_iter().copied().filter(|node| !self.source.nodes.contains_key(node)).collect();
        self.fetch(helper, TreePart::Nodes(&unread)).await?;
        let rows: Vec<_> = around.iter().filter_map(|around| around.subtree).collect();
        self.fill(helper, &rows, rows.len() * PAGE_CHARS).await?;
        // The tree may hold a node elsewhere than the document does, as with `aria-owns`.
        self.sweep().await?;
        let is_read = |node| self.source.nodes.contains_key(node);
        Ok(match candidates.only_exact {
            _ if !candidates.nodes.iter().all(is_read) => NameCoverage::Unknown,
            true => NameCoverage::Exact,
            false => NameCoverage::All,
        })
    }

    /// Reads elements that follow each other, until they would print as `chars` characters.
    pub(super) async fn read_from(
        &mut self,
        helper: &PageHelper,
        nodes: &[NodeId],
        chars: usize,
    ) -> Result<()> {
        let Some(&first) = nodes.first().filter(|_| !self.complete) else { return Ok(()) };
        let chain = helper.in_frame(&self.frame).surroundings(first).await?.chain;
        let mut unread = [&chain, nodes].concat();
        unread.retain(|node| !self.source.nodes.contains_key(node));
        self.fetch(helper, TreePart::Nodes(&unread)).await?;
        // Between an element and its child, the tree may have a part of the browser's own, as in `details`.
        let lacks = |outer: &NodeId, inner| {
            self.source.nodes.get(outer).is_some_and(|outer| !outer.children.contains(inner))
        };
        let broken: Vec<_> =
            chain.windows(2).filter(|pair| lacks(&pair[1], &pair[0])).map(|pair| pair[1]).collect();
        self.fetch(helper, TreePart::ChildrenOf(&broken)).await?;
        self.fill(helper, nodes, chars).await?;
        // It also has what styles add after an element, which would end the answer if it stayed unread.
        let is_narrow = |outer: &&NodeId| {
            self.source.nodes.get(outer).is_none_or(|outer| outer.children.len() <= FEW_CHILDREN)
        };
        let holder = chain.iter().skip(1).take(2).take_while(is_narrow).last().copied();
        self.fill(helper, holder.as_slice(), chars).await.map(drop)
    }

    pub(super) async fn read_subtree(&mut self, helper: &PageHelper, node: NodeId) -> Result<()> {
        if !self.source.nodes.contains_key(&node) {
            self.reveal(helper, node).await?;
        }
        self.fill(helper, &[node], PAGE_CHARS).await.map(drop)
    }
}
