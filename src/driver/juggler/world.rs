//! Each document's isolated world, and calls to the bridge that holds the helper there.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::command::Command;
use super::navigation::TOP;
use super::page::{JugglerPage, State};
use super::{list, text};
use crate::engine::{FrameId, NodeId, Reply};
use crate::error::{Error, Result};

pub(super) const NAME: &str = "jmcp";
const BRIDGE: &str = include_str!("js/bridge.js");
const CROSS: &str = include_str!("js/cross.js");
/// Between two documents a frame has no world.
const WORLD_PATIENCE: Duration = Duration::from_secs(2);
/// A bridge numbers its nodes up from its own number.
const NUMBERS_PER_BRIDGE: i64 = 1 << 20;

/// A number that no bridge and no node has had.
pub(super) fn fresh_number() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    (LAST.fetch_add(1, Ordering::Relaxed) + 1) * NUMBERS_PER_BRIDGE
}

#[derive(Default)]
pub(super) struct Worlds {
    /// Counts the processes that the page has had. Ids begin again in each.
    pub process: u64,
    isolated: HashMap<FrameId, Value>,
    /// The unnamed worlds, which are the pages' own on some builds.
    unnamed: HashMap<FrameId, Value>,
    bridges: HashMap<FrameId, i64>,
}

/// One world of one document.
pub(super) struct World {
    frame: FrameId,
    pub context: Value,
    process: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Returned {
    Value,
    Handle,
}

impl Worlds {
    pub fn frame_of(&self, context: &Value) -> Option<FrameId> {
        let mut all = self.unnamed.iter().chain(&self.isolated);
        all.find(|(_, id)| *id == context).map(|(frame, _)| frame.clone())
    }

    /// A world can outlive a frame's first, blank document.
    pub fn document_replaced(&mut self, frame: &FrameId) {
        self.bridges.remove(frame);
    }

    pub fn unnamed(&self, frame: &FrameId) -> Option<World> {
        Some(World { frame: frame.clone(), context: self.unnamed.get(frame)?.clone(), process: self.process })
    }

    fn isolated(&self, frame: &FrameId) -> Option<World> {
        Some(World {
            frame: frame.clone(),
            context: self.isolated.get(frame)?.clone(),
            process: self.process,
        })
    }

    fn holds(&self, world: &World) -> bool {
        let has = |worlds: &HashMap<FrameId, Value>| worlds.get(&world.frame) == Some(&world.context);
        self.process == world.process && (has(&self.isolated) || has(&self.unnamed))
    }
}

impl JugglerPage {
    pub(super) fn world_event(&self, name: &str, params: &Value) {
        let (context, about) = (&params["executionContextId"], &params["auxData"]);
        self.change(|state| {
            let (frame, worlds) = (state.frame(&about["frameId"]), &mut state.worlds);
            match (name, about["name"].as_str().unwrap_or_default()) {
                ("executionContextCreated", NAME) => {
                    worlds.bridges.remove(&frame);
                    worlds.isolated.insert(frame, context.clone());
                }
                ("executionContextCreated", "") => drop(worlds.unnamed.insert(frame, context.clone())),
                ("executionContextDestroyed", _) => {
                    worlds.unnamed.retain(|_, id| id != context);
                    for (frame, _) in worlds.isolated.extract_if(|_, id| id == context) {
                        worlds.bridges.remove(&frame);
                    }
                }
                ("executionContextsCleared", _) => {
                    *worlds = Worlds { process: worlds.process + 1, ..Worlds::default() }
                }
                _ => {}
            }
        });
    }

    async fn isolated_world(&self, frame: &FrameId) -> Result<World> {
        let is_lost = |state: &State| {
            state.has_crashed || state.is_gone || (&**frame != TOP && !state.parents.contains_key(frame))
        };
        let is_settled = |state: &State| is_lost(state) || state.worlds.isolated.contains_key(frame);
        if !self.read(is_settled) {
            let _ = tokio::time::timeout(WORLD_PATIENCE, self.until(is_settled)).await;
        }
        self.read(|state| state.worlds.isolated(frame).filter(|_| !is_lost(state))).ok_or(Error::Stale)
    }

    pub(super) fn call_function(
        &self,
        context: &Value,
        function: &str,
        arguments: Vec<Value>,
        returned: Returned,
    ) -> Command {
        let params = json!({
            "executionContextId": context, "functionDeclaration": function, "args": arguments,
            "returnByValue": returned == Returned::Value,
        });
        self.send("Runtime.callFunction", params)
    }

    pub(super) fn dispose(&self, context: &Value, object: &Value) {
        if let Some(handle) = object.get("objectId") {
            self.send("Runtime.disposeObject", json!({"executionContextId": context, "objectId": handle}));
        }
    }

    /// The reply, unless the world ends first. A process that is left gives none.
    pub(super) async fn reply_in(&self, world: &World, command: Command) -> Result<Value> {
        tokio::select! {
            biased;
            reply = command.reply() => reply.map_err(Error::or_stale),
            () = self.until(|state| !state.worlds.holds(world)) => Err(Error::Stale),
        }
    }

    async fn bridge(&self, frame: &FrameId) -> Result<(World, i64)> {
        let world = self.isolated_world(frame).await?;
        if let Some(number) = self.read(|state| state.worlds.bridges.get(frame).copied()) {
            return Ok((world, number));
        }
        let helper = self.juggler()?.setup.helper_script;
        let function = format!("(number) => ({BRIDGE})(number, () => {helper})");
        let installing = self.call_function(
            &world.context,
            &function,
            vec![json!({"value": fresh_number()})],
            Returned::Value,
        );
        let number =
            result(self.reply_in(&world, installing).await?)?["value"].as_i64().ok_or(Error::Stale)?;
        self.change(|state| {
            state.worlds.holds(&world).then(|| state.worlds.bridges.insert(frame.clone(), number))
        });
        Ok((world, number))
    }

    async fn cross(
        &self,
        frame: &FrameId,
        step: &str,
        arguments: Vec<Value>,
        returned: Returned,
    ) -> Result<(World, Value)> {
        let (world, number) = self.bridge(frame).await?;
        let arguments = [number.into(), step.into()]
            .into_iter()
            .chain(arguments)
            .map(|value: Value| json!({"value": value}));
        let command = self.call_function(&world.context, CROSS, arguments.collect(), returned);
        let result = result(self.reply_in(&world, command).await?)?;
        if result["value"].is_null() && result["objectId"].is_null() {
            self.change(|state| state.worlds.document_replaced(frame));
            return Err(Error::Stale);
        }
        Ok((world, result))
    }

    /// Runs a step of `bridge.js`, and gives its value.
    pub(super) async fn ask(&self, frame: &FrameId, step: &str, arguments: Vec<Value>) -> Result<Value> {
        let (_, mut result) = self.cross(frame, step, arguments, Returned::Value).await?;
        Ok(result.get_mut("value").map(Value::take).unwrap_or_default())
    }

    pub(super) async fn call_helper(
        &self,
        frame: &FrameId,
        request: String,
        nodes: &[NodeId],
    ) -> Result<Reply> {
        let arguments = std::iter::once(request.into()).chain(nodes.iter().map(|node| node.0.into()));
        let answer = self.ask(frame, "call", arguments.collect()).await?;
        let Some((json, nodes)) = list(&answer).split_first() else { return Ok(Reply::default()) };
        let nodes = nodes.iter().map(|node| NodeId(node.as_i64().unwrap_or_default())).collect();
        Ok(Reply { json: text(json), nodes, closed_roots: Vec::new() })
    }

    /// Sends a command that takes a node as a frame and a handle.
    pub(super) async fn send_about(
        &self,
        frame: &FrameId,
        node: NodeId,
        method: &'static str,
        mut params: Value,
    ) -> Result<Value> {
        let (world, object) = self.cross(frame, "node", vec![node.0.into()], Returned::Handle).await?;
        params["frameId"] = self.read(|state| state.browser_frame(frame)).into();
        params["objectId"] = object["objectId"].clone();
        let command = self.send(method, params);
        // Each command has found its node before the next is read.
        self.dispose(&world.context, &object);
        self.reply_in(&world, command).await
    }
}

/// The result of a script, or what it threw.
pub(super) fn result(mut reply: Value) -> Result<Value> {
    let Some(details) = reply.get("exceptionDetails") else {
        return Ok(reply.get_mut("result").map(Value::take).unwrap_or_default());
    };
    Err(Error::Script(match details.get("text").or(details.get("value")) {
        Some(Value::String(said)) => said.clone(),
        Some(other) => other.to_string(),
        None => "a value that the browser does not tell".into(),
    }))
}
