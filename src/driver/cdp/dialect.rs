//! The points at which a browser can differ from Chromium in the middle of work that it shares with it.

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::RequestPattern;

use super::overrides::RequestPaused;
use super::page::CdpPage;
use crate::engine::{FrameId, NodeId, Watched};
use crate::error::Result;

/// Chosen once, when a page is made.
#[async_trait]
pub(super) trait Dialect: Send + Sync {
    /// The bytes of a finished response that no `Network.dataReceived` has told.
    fn untold_bytes(&self, encoded_length: u64) -> Option<u64>;

    /// An address on the origin that asks for a password.
    fn challenger<'a>(&self, challenge_origin: &'a str, request_url: &'a str) -> &'a str;

    /// The requests that are always intercepted: those that are `watched`, and those that the driver needs.
    fn own_patterns(&self, watched: &Watched) -> Vec<RequestPattern> {
        let pattern = |part| RequestPattern { url_pattern: Some(format!("*{part}*")), ..Default::default() };
        watched.parts.iter().map(pattern).collect()
    }

    /// Gives the request back, unless the dialect sees to it.
    fn request_paused(&self, _: &CdpPage, paused: RequestPaused) -> Option<RequestPaused> {
        Some(paused)
    }

    /// The ids of the nodes in the helper's result, whose handle is `array`. `serialized` has those that
    /// came with the result, and the default id for the others.
    async fn node_ids(
        &self,
        page: &CdpPage,
        frame: &FrameId,
        array: String,
        serialized: Vec<NodeId>,
    ) -> Result<Vec<NodeId>>;
}

pub(super) struct ChromiumDialect;

#[async_trait]
impl Dialect for ChromiumDialect {
    fn untold_bytes(&self, _: u64) -> Option<u64> {
        None
    }

    fn challenger<'a>(&self, challenge_origin: &'a str, _: &'a str) -> &'a str {
        challenge_origin
    }

    async fn node_ids(&self, _: &CdpPage, _: &FrameId, _: String, ids: Vec<NodeId>) -> Result<Vec<NodeId>> {
        Ok(ids)
    }
}
