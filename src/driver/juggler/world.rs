//! Each document's isolated world, and calls to the bridge that holds the helper there.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};

use serde_json::{Value, json};

use super::command::SentCommand;
use super::navigation::TOP;
use super::page::{JugglerPage, JugglerPageState};
use super::remote_object::{CallResult, JugglerObject};
use crate::driver::fields::{Field, messages};
use crate::engine::{FrameId, NodeId, Reply};
use crate::error::{Error, Result};
use crate::timing::TIMING;

pub(super) const NAME: &str = "jmcp";
const BRIDGE: &str = include_str!("js/bridge.js");
const BRIDGE_STEP: &str = include_str!("js/cross.js");
/// A bridge numbers its nodes up from its own number.
const NUMBERS_PER_BRIDGE: i64 = 1 << 20;

messages! {
    pub(super) struct ExecutionContextEvent {
        execution_context_id: String,
        aux_data: ExecutionContextOwner,
    }

    pub(super) struct ExecutionContextOwner {
        frame_id: Option<String>,
        name: String,
    }
}

/// A number that no bridge and no node has had.
pub(super) fn fresh_number() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    (LAST.fetch_add(1, Ordering::Relaxed) + 1) * NUMBERS_PER_BRIDGE
}

#[derive(Default)]
pub(super) struct ExecutionContexts {
    /// Counts the processes that the page has had. Ids begin again in each.
    pub process: u64,
    isolated: HashMap<FrameId, String>,
    /// The unnamed worlds, which are the pages' own on some builds.
    unnamed: HashMap<FrameId, String>,
    bridges: HashMap<FrameId, i64>,
}

/// One world of one document.
pub(super) struct ExecutionContext {
    frame: FrameId,
    pub context: String,
    process: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReturnAs {
    Value,
    Handle,
}

impl ExecutionContexts {
    pub fn frame_of(&self, context: &str) -> Option<FrameId> {
        let mut all = self.unnamed.iter().chain(&self.isolated);
        all.find(|(_, id)| *id == context).map(|(frame, _)| frame.clone())
    }

    /// A world can outlive a frame's first, blank document.
    pub fn document_replaced(&mut self, frame: &FrameId) {
        self.bridges.remove(frame);
    }

    pub fn unnamed(&self, frame: &FrameId) -> Option<ExecutionContext> {
        Some(ExecutionContext {
            frame: frame.clone(),
            context: self.unnamed.get(frame)?.clone(),
            process: self.process,
        })
    }

    fn isolated(&self, frame: &FrameId) -> Option<ExecutionContext> {
        Some(ExecutionContext {
            frame: frame.clone(),
            context: self.isolated.get(frame)?.clone(),
            process: self.process,
        })
    }

    fn holds(&self, world: &ExecutionContext) -> bool {
        let has = |worlds: &HashMap<FrameId, String>| worlds.get(&world.frame) == Some(&world.context);
        self.process == world.process && (has(&self.isolated) || has(&self.unnamed))
    }
}

impl JugglerPage {
    pub(super) fn world_event(&self, name: &str, event: ExecutionContextEvent) {
        let (context, about) = (&event.execution_context_id, &event.aux_data);
        self.change(|state| {
            let (frame, worlds) = (state.frame(about.frame_id.as_deref()), &mut state.worlds);
            match (name, about.name.as_str()) {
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
                    *worlds =
                        ExecutionContexts { process: worlds.process + 1, ..ExecutionContexts::default() }
                }
                _ => {}
            }
        });
    }

    async fn isolated_world(&self, frame: &FrameId) -> Result<ExecutionContext> {
        let is_lost = |state: &JugglerPageState| {
            state.has_crashed || state.is_gone || (&**frame != TOP && !state.parents.contains_key(frame))
        };
        let is_settled =
            |state: &JugglerPageState| is_lost(state) || state.worlds.isolated.contains_key(frame);
        if !self.read(is_settled) {
            let _ = tokio::time::timeout(TIMING.isolated_world, self.until(is_settled)).await;
        }
        self.read(|state| state.worlds.isolated(frame).filter(|_| !is_lost(state))).ok_or(Error::Stale)
    }

    pub(super) fn call_function(
        &self,
        context: &str,
        function: &str,
        arguments: Vec<Value>,
        returned: ReturnAs,
    ) -> SentCommand {
        let params = json!({
            "executionContextId": context, "functionDeclaration": function, "args": arguments,
            "returnByValue": returned == ReturnAs::Value,
        });
        self.send("Runtime.callFunction", params)
    }

    pub(super) fn dispose(&self, context: &str, object: &JugglerObject) {
        if let Some(handle) = &object.object_id {
            self.send("Runtime.disposeObject", json!({"executionContextId": context, "objectId": handle}));
        }
    }

    /// The reply, unless the world ends first. A process that is left gives none.
    pub(super) async fn reply_in<T: Field>(
        &self,
        world: &ExecutionContext,
        command: SentCommand,
    ) -> Result<T> {
        tokio::select! {
            biased;
            reply = command.reply() => reply.map_err(Error::or_stale),
            () = self.until(|state| !state.worlds.holds(world)) => Err(Error::Stale),
        }
    }

    /// The same for a script: its result, or what it threw.
    pub(super) async fn result_in(
        &self,
        world: &ExecutionContext,
        command: SentCommand,
    ) -> Result<JugglerObject> {
        self.reply_in::<CallResult>(world, command).await?.returned()
    }

    async fn bridge(&self, frame: &FrameId) -> Result<(ExecutionContext, i64)> {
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
            ReturnAs::Value,
        );
        let number =
            self.result_in(&world, installing).await?.value.and_then(i64::from_scalar).ok_or(Error::Stale)?;
        self.change(|state| {
            state.worlds.holds(&world).then(|| state.worlds.bridges.insert(frame.clone(), number))
        });
        Ok((world, number))
    }

    async fn run_bridge_step(
        &self,
        frame: &FrameId,
        step: &str,
        arguments: Vec<Value>,
        returned: ReturnAs,
    ) -> Result<(ExecutionContext, JugglerObject)> {
        let (world, number) = self.bridge(frame).await?;
        let arguments = [number.into(), step.into()]
            .into_iter()
            .chain(arguments)
            .map(|value: Value| json!({"value": value}));
        let command = self.call_function(&world.context, BRIDGE_STEP, arguments.collect(), returned);
        let result = self.result_in(&world, command).await?;
        if result.value.as_ref().is_none_or(Value::is_null) && result.object_id.is_none() {
            self.change(|state| state.worlds.document_replaced(frame));
            return Err(Error::Stale);
        }
        Ok((world, result))
    }

    /// Runs a step of `bridge.js`, and gives its value.
    pub(super) async fn ask(&self, frame: &FrameId, step: &str, arguments: Vec<Value>) -> Result<Value> {
        let (_, result) = self.run_bridge_step(frame, step, arguments, ReturnAs::Value).await?;
        Ok(result.value.unwrap_or_default())
    }

    pub(super) async fn call_helper(
        &self,
        frame: &FrameId,
        request: String,
        nodes: &[NodeId],
    ) -> Result<Reply> {
        let arguments = std::iter::once(request.into()).chain(nodes.iter().map(|node| node.0.into()));
        let Value::Array(items) = self.ask(frame, "call", arguments.collect()).await? else {
            return Ok(Reply::default());
        };
        let mut items = items.into_iter();
        let json = items.next().and_then(String::from_scalar).unwrap_or_default();
        let nodes = items.map(|node| NodeId(node.as_i64().unwrap_or_default())).collect();
        Ok(Reply { json, nodes, closed_roots: Vec::new() })
    }

    pub(super) async fn load_part(&self, frame: &FrameId, part: &str) -> Result<()> {
        let (world, number) = self.bridge(frame).await?;
        let function = format!("(number, step) => ({BRIDGE_STEP})(number, step, {part})");
        let arguments = vec![json!({"value": number}), json!({"value": "extend"})];
        let command = self.call_function(&world.context, &function, arguments, ReturnAs::Value);
        self.result_in(&world, command).await.map(drop)
    }

    /// Sends a command that takes a node as a frame and a handle.
    pub(super) async fn send_about<T: Field>(
        &self,
        frame: &FrameId,
        node: NodeId,
        method: &'static str,
        mut params: Value,
    ) -> Result<T> {
        let (world, object) =
            self.run_bridge_step(frame, "node", vec![node.0.into()], ReturnAs::Handle).await?;
        params["frameId"] = self.read(|state| state.browser_frame(frame)).into();
        params["objectId"] = json!(object.object_id);
        let command = self.send(method, params);
        // Each command has found its node before the next is read.
        self.dispose(&world.context, &object);
        self.reply_in(&world, command).await
    }
}
