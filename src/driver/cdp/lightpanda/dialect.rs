//! What Lightpanda leaves out of its messages, and where that is found instead.

use std::sync::Arc;

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::browser_protocol::dom::DescribeNodeParams;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::RequestPattern;
use chromiumoxide_cdp::cdp::js_protocol::runtime::GetPropertiesParams;
use futures::future::join_all;

use super::documents::Documents;
use crate::driver::cdp::dialect::Dialect;
use crate::driver::cdp::overrides::RequestPaused;
use crate::driver::cdp::page::{CdpPage, DescribedNode};
use crate::driver::cdp::remote_object::RemoteObject;
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{FrameId, NodeId, Watched};
use crate::error::Result;

messages! {
    struct ObjectProperties {
        result: Vec<ObjectProperty>,
    }

    struct ObjectProperty {
        name: String,
        value: RemoteObject,
    }
}

pub(super) struct LightpandaDialect(pub Arc<Documents>);

#[async_trait]
impl Dialect for LightpandaDialect {
    /// Lightpanda sends no `Network.dataReceived`.
    fn untold_bytes(&self, encoded_length: u64) -> Option<u64> {
        Some(encoded_length)
    }

    /// Lightpanda leaves the challenge's own origin empty.
    fn challenger<'a>(&self, challenge_origin: &'a str, request_url: &'a str) -> &'a str {
        if challenge_origin.is_empty() { request_url } else { challenge_origin }
    }

    fn own_patterns(&self, _: &Watched) -> Vec<RequestPattern> {
        Documents::patterns()
    }

    fn request_paused(&self, page: &CdpPage, paused: RequestPaused) -> Option<RequestPaused> {
        self.0.request_paused(page, paused)
    }

    /// Lightpanda does not put a node's id into a serialised value, so each is asked for.
    async fn node_ids(
        &self,
        page: &CdpPage,
        frame: &FrameId,
        array: String,
        serialized: Vec<NodeId>,
    ) -> Result<Vec<NodeId>> {
        if !serialized.contains(&NodeId::default()) {
            return Ok(serialized);
        }
        let command = GetPropertiesParams { own_properties: Some(true), ..GetPropertiesParams::new(array) };
        let items: ObjectProperties = page.send_to(frame, command).fields().await?;
        // The first item is the JSON.
        let nodes = items.result.into_iter().filter(|item| item.name.parse::<u32>().is_ok_and(|at| at > 0));
        let describe = |item: ObjectProperty| {
            let object_id = Some(item.value.object_id.unwrap_or_default().into());
            page.send_to(frame, DescribeNodeParams { object_id, ..Default::default() })
                .fields::<DescribedNode>()
        };
        let described = join_all(nodes.map(describe)).await;
        Ok(described
            .into_iter()
            .map(|reply| NodeId(reply.unwrap_or_default().node.backend_node_id))
            .collect())
    }
}
