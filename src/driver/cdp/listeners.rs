//! Which elements listen for a click.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use serde_json::{Value, json};

use super::list;
use super::page::CdpPage;
use crate::engine::{FrameId, NodeId};
use crate::error::{Error, Result};

const PRESS_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A framework's root listens for every event there is.
const DELEGATE_LISTENERS: usize = 24;

impl CdpPage {
    /// The browser lists those of inner frames too. Resolved in this frame's world, they would be
    /// made from the wrong frame's classes for good.
    pub(super) async fn read_listeners(&self, frame: &FrameId, document: NodeId) -> Result<Vec<NodeId>> {
        let inner: Vec<FrameId> = {
            let state = self.state.lock();
            let is_local_child = |(child, parent): &(&FrameId, &FrameId)| {
                *parent == frame && !state.remote_frames.contains_key(*child)
            };
            state.parents.iter().filter(is_local_child).map(|(child, _)| child.clone()).collect()
        };
        let mut own = self.listeners_under(frame, &self.document_handle(frame, document).await?).await?;
        if !own.is_empty() {
            let theirs = join_all(inner.iter().map(|child| self.listeners_in_frame(frame, child))).await;
            let theirs: HashSet<_> = theirs.into_iter().flatten().flatten().collect();
            own.retain(|node| !theirs.contains(node));
        }
        Ok(own)
    }

    async fn listeners_in_frame(&self, frame: &FrameId, child: &FrameId) -> Result<Vec<NodeId>> {
        let owner: Value =
            self.send_to(frame, "DOM.getFrameOwner", json!({"frameId": &**child})).read().await?;
        let owner = NodeId(owner["backendNodeId"].as_i64().ok_or(Error::Stale)?);
        let handle = self.page_handle(frame, owner).await?;
        let found = self.listeners_under(frame, &handle).await;
        self.send_to(frame, "Runtime.releaseObject", json!({"objectId": handle}));
        found.map(|nodes| nodes.into_iter().filter(|node| *node != owner).collect())
    }

    /// The handle must be the page's own: one from an isolated world crashes the renderer later.
    async fn listeners_under(&self, frame: &FrameId, handle: &Value) -> Result<Vec<NodeId>> {
        let params = json!({"objectId": handle, "depth": -1, "pierce": true});
        let reply: Value = self
            .send_to(frame, "DOMDebugger.getEventListeners", params)
            .read()
            .await
            .map_err(Error::or_stale)?;
        let mut nodes = HashMap::<i64, Vec<&Value>>::new();
        for listener in list(&reply["listeners"]) {
            if let Some(node) = listener["backendNodeId"].as_i64() {
                nodes.entry(node).or_default().push(&listener["type"]);
            }
        }
        Ok(nodes
            .into_iter()
            .filter(|(_, kinds)| is_clickable(kinds.iter().copied()))
            .map(|(node, _)| NodeId(node))
            .collect())
    }
}

/// Whether an element that listens for these kinds of event is a thing to click.
pub(super) fn is_clickable<'a>(mut kinds: impl ExactSizeIterator<Item = &'a Value>) -> bool {
    kinds.len() < DELEGATE_LISTENERS && kinds.any(|kind| PRESS_EVENTS.iter().any(|press| kind == press))
}
