//! Calls into the helper that lives in each document's isolated world.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::calls::{FrameHelper, Method};
use super::replies::CollectedChanges;
use super::script::part_with;
use crate::engine::{Abilities, AxNode, FrameId, NodeId, Page, Reply, TreePart};
use crate::error::{Error, Result};
use crate::off_thread::{MANY_BYTES, off_thread_if};
use crate::timing::TIMING;

/// Where a tab's tree comes from, and with it what its [`NodeId`]s mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeSource {
    /// The engine's own tree, with the engine's ids.
    Native,
    /// The helper's, with numbers from its register.
    Script,
}

#[derive(Clone)]
pub struct PageHelper {
    page: Arc<dyn Page>,
    source: TreeSource,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ChangesWish {
    /// The number of the collection that was last taken in whole.
    pub after: u64,
    pub anew: bool,
    pub thorough: bool,
    pub arming: bool,
    /// A person cannot see the document's frame.
    pub is_unseen: bool,
}

impl PageHelper {
    pub fn new(page: Arc<dyn Page>, wanted: Option<TreeSource>) -> Self {
        let usual =
            if page.abilities().contains(Abilities::TREE) { TreeSource::Native } else { TreeSource::Script };
        let source = wanted.unwrap_or(usual);
        Self { page, source }
    }

    pub fn page(&self) -> &Arc<dyn Page> {
        &self.page
    }

    pub fn source(&self) -> TreeSource {
        self.source
    }

    pub fn in_frame(&self, frame: &FrameId) -> FrameHelper {
        FrameHelper::new(self.clone(), Some(frame.clone()))
    }

    pub fn in_top_frame(&self) -> FrameHelper {
        self.in_frame(&self.page.main_frame())
    }

    pub fn can(&self, ability: Abilities) -> bool {
        self.page.abilities().contains(ability)
    }

    pub fn require(&self, ability: Abilities) -> Result<()> {
        if self.can(ability) { Ok(()) } else { Err(ability.refusal()) }
    }

    /// Every [`NodeId`] in `options` arrives as its node, and every node in the result as its id.
    pub(super) async fn call<T: DeserializeOwned + Send + 'static>(
        &self,
        frame: &FrameId,
        method: Method,
        options: Value,
    ) -> Result<T> {
        Ok(self.exchange(frame, method, options, (self.source, self.source)).await?.0)
    }

    /// `ids` says whose ids the options hold, and whose the result is to. Also gives the closed
    /// shadow roots of the nodes in a result with the engine's ids.
    async fn exchange<T: DeserializeOwned + Send + 'static>(
        &self,
        frame: &FrameId,
        method: Method,
        mut options: Value,
        ids: (TreeSource, TreeSource),
    ) -> Result<(T, Vec<NodeId>)> {
        let mut given = Vec::new();
        if ids.0 == TreeSource::Native {
            retag(&mut options, "$node", &mut |id| {
                given.push(NodeId(id));
                json!({"$handle": given.len() - 1})
            });
        }
        let request = json!({"method": method.name(), "options": options, "wantsHandles": ids.1 == TreeSource::Native, "hasLayout": self.can(Abilities::LAYOUT)});
        tracing::trace!(method = method.name(), "call");
        let Reply { json, nodes, closed_roots } = self.send(frame, method, &request, &given).await?;
        let is_large = json.len() > MANY_BYTES;
        let parse = move || {
            if nodes.is_empty() {
                return serde_json::from_str(&json);
            }
            let mut result = serde_json::from_str(&json)?;
            retag(&mut result, "$handle", &mut |at| json!(nodes.get(at as usize)));
            serde_json::from_value(result)
        };
        let result = off_thread_if(is_large, parse).await?;
        let unreadable = |error| Error::Protocol {
            method: method.name().into(),
            message: format!("its result is unreadable ({error})"),
        };
        Ok((result.map_err(unreadable)?, closed_roots))
    }

    /// The helper answers nothing to a method of a part that its document has not been sent yet.
    async fn send(
        &self,
        frame: &FrameId,
        method: Method,
        request: &Value,
        nodes: &[NodeId],
    ) -> Result<Reply> {
        let reply = self.page.call(frame, request.to_string(), nodes).await?;
        let Some(part) = reply.json.is_empty().then(|| part_with(method.name())).flatten() else {
            return Ok(reply);
        };
        self.page.extend_helper(frame, part).await?;
        let reply = self.page.call(frame, request.to_string(), nodes).await?;
        // Another document has come meanwhile.
        if reply.json.is_empty() { Err(Error::Stale) } else { Ok(reply) }
    }

    /// The engine's id for a node.
    pub async fn native(&self, frame: &FrameId, node: NodeId) -> Result<NodeId> {
        if self.source == TreeSource::Native {
            return Ok(node);
        }
        let (node, _) = self
            .exchange::<Option<_>>(frame, Method::Echo, json!(node), (self.source, TreeSource::Native))
            .await?;
        node.ok_or(Error::Stale)
    }

    /// `input` is the engine's id of a file input.
    pub async fn asks_for_folder(&self, frame: &FrameId, input: NodeId) -> bool {
        let ids = (TreeSource::Native, self.source);
        let asking = self.exchange(frame, Method::AsksForFolder, json!({"node": input}), ids);
        asking.await.is_ok_and(|(asks, _)| asks)
    }

    /// Puts the files that were sent in `input`, an id of the engine's, and gives the sizes that it then holds.
    pub async fn give_files(&self, frame: &FrameId, input: NodeId) -> Result<Vec<u64>> {
        let ids = (TreeSource::Native, self.source);
        Ok(self.exchange(frame, Method::GiveFiles, json!({"node": input}), ids).await?.0)
    }

    pub async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>> {
        self.page.content_frame(frame, self.native(frame, owner).await?).await
    }

    /// Lets the helper into the closed shadow roots of `hosts`. True if there were any.
    async fn open_closed_roots(&self, frame: &FrameId, hosts: &[NodeId]) -> Result<bool> {
        let (_, roots) = self
            .exchange::<IgnoredAny>(frame, Method::Echo, json!(hosts), (self.source, TreeSource::Native))
            .await?;
        self.adopt_roots(frame, &roots).await
    }

    async fn adopt_roots(&self, frame: &FrameId, roots: &[NodeId]) -> Result<bool> {
        if roots.is_empty() {
            return Ok(false);
        }
        Ok(self
            .exchange(frame, Method::AdoptRoots, json!({"shadows": roots}), (TreeSource::Native, self.source))
            .await?
            .0)
    }

    /// `None` if it met closed shadow roots, which the next try can see into.
    pub(super) async fn collect_changes(
        &self,
        frame: &FrameId,
        wish: ChangesWish,
    ) -> Result<Option<CollectedChanges>> {
        let ids = (self.source, self.source);
        let (changes, roots) =
            self.exchange::<CollectedChanges>(frame, Method::CollectChanges, json!(wish), ids).await?;
        let opened = match self.source {
            TreeSource::Script if self.can(Abilities::CLOSED_ROOTS) && !changes.hosts.is_empty() => {
                self.open_closed_roots(frame, &changes.hosts).await?
            }
            _ => self.adopt_roots(frame, &roots).await?,
        };
        Ok((!opened).then_some(changes))
    }

    pub async fn tree(&self, frame: &FrameId, root: NodeId, part: TreePart<'_>) -> Result<Vec<AxNode>> {
        match (self.source, part) {
            (TreeSource::Native, part) => self.page.tree(frame, part).await,
            (TreeSource::Script, TreePart::Whole) => self.script_tree(frame, &[root], u32::MAX).await,
            (TreeSource::Script, TreePart::Nodes(nodes)) => self.script_tree(frame, nodes, 0).await,
            (TreeSource::Script, TreePart::ChildrenOf(nodes)) => self.script_tree(frame, nodes, 1).await,
        }
    }

    /// The helper's account of `nodes`, and of `depth` levels below them.
    pub async fn script_tree(&self, frame: &FrameId, nodes: &[NodeId], depth: u32) -> Result<Vec<AxNode>> {
        let nodes = self.in_frame(frame).read_tree(nodes, depth).await?;
        Ok(nodes.into_iter().map(Into::into).collect())
    }

    /// The elements that listen for a click. `known` keeps the script tree's ids for the engine's.
    pub async fn click_listeners(
        &self,
        frame: &FrameId,
        root: NodeId,
        known: &mut HashMap<NodeId, NodeId>,
    ) -> Result<HashSet<NodeId>> {
        if !self.can(Abilities::LISTENERS) {
            return self.in_frame(frame).visible_listeners().await;
        }
        let found = self.page.click_listeners(frame, self.native(frame, root).await?).await?;
        if self.source == TreeSource::Native {
            return Ok(found.into_iter().collect());
        }
        let new: Vec<_> = found.iter().copied().filter(|node| !known.contains_key(node)).collect();
        if !new.is_empty() {
            let ids = (TreeSource::Native, self.source);
            let (own, _) = self
                .exchange::<Vec<Option<NodeId>>>(frame, Method::NoteListeners, json!({"nodes": new}), ids)
                .await?;
            known.extend(new.into_iter().zip(own).filter_map(|(node, own)| Some((node, own?))));
        }
        *known = found.into_iter().filter_map(|node| Some((node, *known.get(&node)?))).collect();
        Ok(known.values().copied().collect())
    }

    /// False while a script or a dialog holds the page.
    pub async fn responds(&self) -> bool {
        let pulse = self.in_top_frame().pulse(false, false);
        tokio::time::timeout(TIMING.page_response, pulse).await.is_ok()
    }
}

/// Replaces each `{tag: number}` in `value`.
fn retag(value: &mut Value, tag: &str, replace: &mut dyn FnMut(i64) -> Value) {
    match value {
        Value::Object(map) => match map.get(tag).and_then(Value::as_i64) {
            Some(number) => *value = replace(number),
            None => map.values_mut().for_each(|inner| retag(inner, tag, replace)),
        },
        Value::Array(items) => items.iter_mut().for_each(|inner| retag(inner, tag, replace)),
        _ => {}
    }
}
