//! Runs JavaScript: the helper in a sandbox, and the agent's own in the page's world.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::page::BidiPage;
use super::remote_value::{EvaluateResult, RemoteValue};
use crate::driver::fields::ReadFields;
use crate::driver::own_scripts::named;
use crate::engine::{Evaluated, FrameId, NodeId, Reply};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::Connection;

const SANDBOX: &str = "jmcp";

/// Gives numbers to the browser's node ids, which are strings.
#[derive(Default)]
pub(super) struct NodeNumbers {
    numbers: HashMap<String, NodeId>,
    shared_ids: HashMap<NodeId, String>,
    last: i64,
}

impl NodeNumbers {
    pub fn number(&mut self, node: &RemoteValue) -> Option<NodeId> {
        let shared_id = node.shared_id.as_deref()?;
        Some(*self.numbers.entry(shared_id.into()).or_insert_with(|| {
            self.last += 1;
            self.shared_ids.insert(NodeId(self.last), shared_id.into());
            NodeId(self.last)
        }))
    }

    /// The node as an argument, or `null` if its document is gone.
    pub fn reference(&self, node: NodeId) -> Value {
        self.shared_ids.get(&node).map_or_else(|| json!({"type": "null"}), |id| json!({"sharedId": id}))
    }

    pub fn clear(&mut self) {
        *self = Self { last: self.last, ..Self::default() };
    }
}

impl BidiPage {
    async fn script(&self, method: &'static str, params: Value) -> Result<EvaluateResult> {
        self.connection.send(None, method, params).fields().await.map_err(|error| {
            // Firefox fails the whole command for a thrown value that has no stack.
            if let Error::Protocol { message, .. } = &error
                && let Some((_, thrown)) = message.split_once("exceptionDetails for exception: ")
            {
                return Error::Script(thrown.into());
            }
            error.or_stale()
        })
    }

    /// Calls one of the driver's own functions in the frame's sandbox.
    pub(super) async fn run(
        &self,
        frame: &str,
        function: &'static str,
        arguments: Value,
    ) -> Result<RemoteValue> {
        self.script("script.callFunction", isolated_call(frame, function, arguments)).await?.returned()
    }

    async fn helper(&self, frame: &FrameId) -> Result<String> {
        if let Some(helper) = self.state.lock().helpers.get(frame) {
            return Ok(helper.clone());
        }
        // A document may be reached before its commit is told, and must not get a second helper then.
        // A sandbox can outlive a frame's first, blank document.
        let function = format!(
            "() => {{ if (globalThis.served !== document) {{ globalThis.helper = {}; globalThis.served = document; }} \
             return globalThis.helper; }}",
            self.helper_script
        );
        let mut params = isolated_call(frame, &function, json!([]));
        params["resultOwnership"] = "root".into();
        let helper = self.script("script.callFunction", params).await?.returned()?.handle.unwrap_or_default();
        Ok(self.state.lock().helpers.entry(frame.clone()).or_insert(helper).clone())
    }

    pub(super) async fn call_helper(
        &self,
        frame: &FrameId,
        request: String,
        nodes: &[NodeId],
    ) -> Result<Reply> {
        let helper = self.helper(frame).await?;
        let nodes = nodes.iter().map(|node| self.state.lock().nodes.reference(*node));
        // Firefox repeats a call in the next document if the first goes away. There the handle fails it.
        let arguments = [json!({"handle": helper}), string(request)].into_iter().chain(nodes).collect();
        let mut params = isolated_call(frame, "(helper, ...given) => helper(...given)", arguments);
        params["serializationOptions"] = json!({"maxDomDepth": 0, "includeShadowTree": "all"});
        let reply = self.script("script.callFunction", params).await;
        let mut state = self.state.lock();
        if reply.is_err() && state.helpers.get(frame) == Some(&helper) {
            state.helpers.remove(frame);
        }
        let mut items = reply?.returned()?.value.into_list().into_iter();
        let json = items.next().and_then(|first| first.value.into_text()).unwrap_or_default();
        let nodes = items.as_slice();
        Ok(Reply {
            json,
            nodes: nodes.iter().map(|node| state.nodes.number(node).unwrap_or_default()).collect(),
            closed_roots: nodes.iter().filter_map(|node| state.nodes.number(node.closed_root()?)).collect(),
        })
    }

    pub(super) async fn load_part(&self, frame: &FrameId, part: &'static str) -> Result<()> {
        self.run(frame, part, json!([{"handle": self.helper(frame).await?}])).await.map(drop)
    }

    pub(super) async fn evaluate_in_page(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        let target = json!({"context": &*self.id});
        // A promise is not awaited here, or a navigation meanwhile would have the source run again.
        let evaluate = |source: &str| {
            let params = json!({
                "expression": source, "target": target, "awaitPromise": false, "userActivation": true,
                "resultOwnership": "root", "serializationOptions": {"maxObjectDepth": 0},
            });
            self.script("script.evaluate", params)
        };
        let mut reply = evaluate(source).await?;
        // Nothing has run yet. In a block, the source may declare what an earlier call did.
        if reply
            .exception_details
            .as_ref()
            .is_some_and(|thrown| thrown.text.starts_with("SyntaxError: redeclaration of"))
        {
            reply = evaluate(&format!("{{{source}\n}}")).await?;
        }
        let never_ran =
            reply.exception_details.as_ref().is_some_and(|thrown| thrown.stack_trace.call_frames.is_empty());
        let value = match reply.returned() {
            Err(Error::Script(why)) if never_ran && why.starts_with("SyntaxError") => {
                return Ok(Evaluated::SyntaxError(why));
            }
            other => other?,
        };
        let Some(handle) = value.handle else { return Ok(Evaluated::Value(value.primitive_json())) };
        let params = json!({
            "functionDeclaration": named(finish), "arguments": [{"handle": handle}], "target": target,
            "awaitPromise": true, "userActivation": true,
        });
        let finished = self.script("script.callFunction", params).await;
        self.connection.send(None, "script.disown", json!({"handles": [handle], "target": target}));
        Ok(Evaluated::Value(finished?.returned()?.value.into_text().unwrap_or_default()))
    }
}

/// The parameters of `script.callFunction` in a frame's sandbox.
pub(super) fn isolated_call(frame: &str, function: &str, arguments: Value) -> Value {
    let target = json!({"context": frame, "sandbox": SANDBOX});
    json!({"functionDeclaration": named(function), "arguments": arguments, "target": target, "awaitPromise": true})
}

/// `None` if the tab is busy, or is one of the browser's own.
pub(super) async fn title(connection: &Connection, tab: &str) -> Option<String> {
    let asking =
        connection.send(None, "script.callFunction", isolated_call(tab, "() => document.title", json!([])));
    let reply: EvaluateResult = tokio::time::timeout(TIMING.tab_title, asking.fields()).await.ok()?.ok()?;
    reply.result.value.into_text()
}

pub(super) fn string(value: impl Into<Value>) -> Value {
    json!({"type": "string", "value": value.into()})
}
