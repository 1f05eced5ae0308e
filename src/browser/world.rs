//! Calls into the helper that lives in each document's isolated world.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::engine::{Abilities, AxNode, FrameId, NodeId, Page, States, TreePart};
use crate::error::{Error, Result};

const RESPONSE_PATIENCE: Duration = Duration::from_millis(500);

/// Where a tab's tree comes from, and with it what its [`NodeId`]s mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeSource {
    /// The engine's own tree, with the engine's ids.
    Native,
    /// The helper's, with numbers from its register.
    Script,
}

#[derive(Clone)]
pub struct World {
    pub page: Arc<dyn Page>,
    pub source: TreeSource,
}

/// A node of the helper's tree. It is sent as a list, without the trailing parts that are empty.
#[derive(Deserialize)]
struct ScriptNode(
    NodeId,
    String,
    String,
    Vec<NodeId>,
    #[serde(default)] String,
    #[serde(default)] u8,
    #[serde(default)] u16,
    #[serde(default)] Vec<String>,
);

impl From<ScriptNode> for AxNode {
    fn from(ScriptNode(id, role, name, children, value, level, states, options): ScriptNode) -> Self {
        Self { id, role, name, value, level, states: States::from_bits_truncate(states), options, children }
    }
}

impl World {
    pub fn new(page: Arc<dyn Page>, wanted: Option<TreeSource>) -> Self {
        let usual =
            if page.abilities().contains(Abilities::TREE) { TreeSource::Native } else { TreeSource::Script };
        let source = wanted.unwrap_or(usual);
        Self { page, source }
    }

    pub fn can(&self, ability: Abilities) -> bool {
        self.page.abilities().contains(ability)
    }

    pub fn require(&self, ability: Abilities) -> Result<()> {
        if self.can(ability) { Ok(()) } else { Err(ability.refusal()) }
    }

    /// Every [`NodeId`] in `options` arrives as its node, and every node in the result as its id.
    pub async fn call<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        method: &str,
        options: Value,
    ) -> Result<T> {
        Ok(self.exchange(frame, method, options, (self.source, self.source)).await?.0)
    }

    /// `ids` says whose ids the options hold, and whose the result is to. Also gives the closed
    /// shadow roots of the nodes in a result with the engine's ids.
    async fn exchange<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        method: &str,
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
        let request = json!({"method": method, "options": options, "wantsHandles": ids.1 == TreeSource::Native, "layout": self.can(Abilities::LAYOUT)});
        tracing::trace!(method, "call");
        let reply = self.page.call(frame, request.to_string(), &given).await?;
        let result = if reply.nodes.is_empty() {
            serde_json::from_str(&reply.json)
        } else {
            serde_json::from_str(&reply.json).and_then(|mut result| {
                retag(&mut result, "$handle", &mut |at| json!(reply.nodes.get(at as usize)));
                serde_json::from_value(result)
            })
        };
        let unreadable = |error| Error::Protocol {
            method: method.into(),
            message: format!("its result is unreadable ({error})"),
        };
        Ok((result.map_err(unreadable)?, reply.closed_roots))
    }

    /// The engine's id for a node.
    pub async fn native(&self, frame: &FrameId, node: NodeId) -> Result<NodeId> {
        if self.source == TreeSource::Native {
            return Ok(node);
        }
        let (node, _) =
            self.exchange::<Option<_>>(frame, "echo", json!(node), (self.source, TreeSource::Native)).await?;
        node.ok_or(Error::Stale)
    }

    pub async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>> {
        self.page.content_frame(frame, self.native(frame, owner).await?).await
    }

    /// Lets the helper into the closed shadow roots of `hosts`. True if there were any.
    async fn open_closed_roots(&self, frame: &FrameId, hosts: &[NodeId]) -> Result<bool> {
        let (_, roots) = self
            .exchange::<IgnoredAny>(frame, "echo", json!(hosts), (self.source, TreeSource::Native))
            .await?;
        self.adopt_roots(frame, &roots).await
    }

    async fn adopt_roots(&self, frame: &FrameId, roots: &[NodeId]) -> Result<bool> {
        if roots.is_empty() {
            return Ok(false);
        }
        Ok(self
            .exchange(frame, "adoptRoots", json!({"shadows": roots}), (TreeSource::Native, self.source))
            .await?
            .0)
    }

    /// Calls `survey`. `None` if it met closed shadow roots, which the next one can see into.
    pub async fn survey<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        options: Value,
        hosts: fn(&T) -> &[NodeId],
    ) -> Result<Option<T>> {
        let (survey, roots) =
            self.exchange::<T>(frame, "collectChanges", options, (self.source, self.source)).await?;
        let opened = match self.source {
            TreeSource::Script if self.can(Abilities::CLOSED_ROOTS) && !hosts(&survey).is_empty() => {
                self.open_closed_roots(frame, hosts(&survey)).await?
            }
            _ => self.adopt_roots(frame, &roots).await?,
        };
        Ok((!opened).then_some(survey))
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
        let nodes: Vec<ScriptNode> =
            self.call(frame, "readTree", json!({"nodes": nodes, "depth": depth})).await?;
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
            return self.call(frame, "visibleListeners", Value::Null).await;
        }
        let found = self.page.click_listeners(frame, self.native(frame, root).await?).await?;
        if self.source == TreeSource::Native {
            return Ok(found.into_iter().collect());
        }
        let new: Vec<_> = found.iter().copied().filter(|node| !known.contains_key(node)).collect();
        if !new.is_empty() {
            let ids = (TreeSource::Native, self.source);
            let (own, _) = self
                .exchange::<Vec<Option<NodeId>>>(frame, "noteListeners", json!({"nodes": new}), ids)
                .await?;
            known.extend(new.into_iter().zip(own).filter_map(|(node, own)| Some((node, own?))));
        }
        *known = found.into_iter().filter_map(|node| Some((node, *known.get(&node)?))).collect();
        Ok(known.values().copied().collect())
    }

    /// False while a script or a dialog holds the page.
    pub async fn responds(&self) -> bool {
        let frame = self.page.main_frame();
        let pulse = self.call::<IgnoredAny>(&frame, "pulse", json!({"frame": false}));
        tokio::time::timeout(RESPONSE_PATIENCE, pulse).await.is_ok()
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
