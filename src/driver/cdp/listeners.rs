//! Which elements listen for a click.

use std::collections::{HashMap, HashSet};

use chromiumoxide_cdp::cdp::browser_protocol::dom::GetFrameOwnerParams;
use chromiumoxide_cdp::cdp::browser_protocol::dom_debugger::GetEventListenersParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::ReleaseObjectParams;
use futures::future::join_all;

use super::page::CdpPage;
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{FrameId, NodeId};
use crate::error::{Error, Result};

const PRESS_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A framework's root listens for every event there is.
const DELEGATE_LISTENERS: usize = 24;

messages! {
    struct FrameOwner {
        backend_node_id: Option<i64>,
    }

    struct EventListeners {
        listeners: Vec<EventListener>,
    }

    struct EventListener {
        r#type: String,
        backend_node_id: Option<i64>,
    }
}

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
        let owner: FrameOwner =
            self.send_to(frame, GetFrameOwnerParams::new(child.to_string())).fields().await?;
        let owner = NodeId(owner.backend_node_id.ok_or(Error::Stale)?);
        let handle = self.page_handle(frame, owner).await?;
        let found = self.listeners_under(frame, &handle).await;
        self.send_to(frame, ReleaseObjectParams::new(handle));
        found.map(|nodes| nodes.into_iter().filter(|node| *node != owner).collect())
    }

    /// The handle must be the page's own: one from an isolated world crashes the renderer later.
    async fn listeners_under(&self, frame: &FrameId, handle: &str) -> Result<Vec<NodeId>> {
        let command = GetEventListenersParams {
            object_id: handle.to_owned().into(),
            depth: Some(-1),
            pierce: Some(true),
        };
        let reply: EventListeners = self.send_to(frame, command).fields().await.map_err(Error::or_stale)?;
        let mut nodes = HashMap::<i64, Vec<String>>::new();
        for listener in reply.listeners {
            if let Some(node) = listener.backend_node_id {
                nodes.entry(node).or_default().push(listener.r#type);
            }
        }
        Ok(nodes.into_iter().filter(|(_, kinds)| is_clickable(kinds)).map(|(node, _)| NodeId(node)).collect())
    }
}

/// Whether an element that listens for these kinds of event is a thing to click.
pub(super) fn is_clickable(kinds: &[String]) -> bool {
    kinds.len() < DELEGATE_LISTENERS && kinds.iter().any(|kind| PRESS_EVENTS.contains(&kind.as_str()))
}
