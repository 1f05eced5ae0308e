//! Runs JavaScript: the helper in an isolated world, and the agent's own in the page's.

use std::collections::HashMap;
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::dom::ResolveNodeParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams, CreateIsolatedWorldParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId, ReleaseObjectGroupParams,
    SerializationOptions, SerializationOptionsSerialization,
};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared, join_all};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::page::{CdpPage, backend_id};
use super::remote_object::{RemoteObject, RuntimeReply};
use super::{SessionId, command};
use crate::driver::fields::{Field, ReadFields, messages};
use crate::driver::own_scripts::named;
use crate::engine::{Evaluated, FrameId, NodeId, Reply};
use crate::error::{Error, Result};
use crate::wire::Connection;

const WORLD: &str = "jmcp";
/// An action asks about its element several times, and each look-up would be a round trip.
const KEPT_HANDLES: usize = 32;
/// The results of this many calls are released with one command.
const CALLS_A_GROUP: u64 = 16;
/// Text alone needs no handle, but is sent twice, so a long one stays in its array.
const CALL_HELPER: &str = "async function (...args) { const all = await this(...args); return all.length > 1 || all[0].length > 1e5 ? all : all[0] }";

messages! {
    struct IsolatedWorld {
        execution_context_id: i64,
    }

    struct ResolvedNode {
        object: RemoteObject,
    }
}

/// The helper of one document. Calls go to its object, whose id cannot mean anything in a later
/// document; a context id can, since it restarts in each process.
#[derive(Clone)]
pub(super) struct InstalledHelper {
    context: ExecutionContextId,
    object_id: String,
    kept: Arc<Mutex<HandleCache>>,
}

/// Shared, so that a caller who gives up does not cause a second helper to be installed beside the first.
pub(super) type HelperInstallation = Shared<BoxFuture<'static, Result<InstalledHelper>>>;

#[derive(Default)]
struct HandleCache {
    handles: HashMap<NodeId, String>,
    calls: u64,
    /// The document, as the page's own world has it.
    document: Option<(NodeId, String)>,
}

/// Handles that are released together when a call ends, however it ends.
struct ObjectGroup<'a> {
    page: &'a CdpPage,
    frame: &'a FrameId,
    name: String,
}

impl Drop for ObjectGroup<'_> {
    fn drop(&mut self) {
        self.page.release_group(self.frame, &self.name);
    }
}

impl CdpPage {
    fn group<'a>(&'a self, frame: &'a FrameId) -> ObjectGroup<'a> {
        let mut state = self.state.lock();
        state.last_call += 1;
        ObjectGroup { page: self, frame, name: state.last_call.to_string() }
    }

    fn release_group(&self, frame: &FrameId, name: &str) {
        self.send_to(frame, ReleaseObjectGroupParams::new(name));
    }

    /// The group before this one is kept too, since its calls may be under way.
    fn group_for_result(&self, frame: &FrameId, helper: &InstalledHelper) -> String {
        let mut kept = helper.kept.lock();
        kept.calls += 1;
        let (number, name) = (kept.calls / CALLS_A_GROUP, |number| format!("results {number} {frame}"));
        if number >= 2 && kept.calls.is_multiple_of(CALLS_A_GROUP) {
            self.release_group(frame, &name(number - 2));
        }
        name(number)
    }

    /// A handle from the page's own world. It is in no group, so it lasts until it is released by itself.
    pub(super) async fn page_handle(&self, frame: &FrameId, node: NodeId) -> Result<String> {
        let command = ResolveNodeParams { backend_node_id: backend_id(node), ..Default::default() };
        let resolved: ResolvedNode = self.send_to(frame, command).fields().await.map_err(Error::or_stale)?;
        Ok(resolved.object.object_id.unwrap_or_default())
    }

    pub(super) async fn document_handle(&self, frame: &FrameId, document: NodeId) -> Result<String> {
        let helper = self.helper(frame).await.map_err(Error::or_stale)?;
        let known = helper.kept.lock().document.clone().filter(|(node, _)| *node == document);
        if let Some((_, handle)) = known {
            return Ok(handle);
        }
        let handle = self.page_handle(frame, document).await?;
        helper.kept.lock().document = Some((document, handle.clone()));
        Ok(handle)
    }

    /// Sending the helper's source to each new document would add a fifth to a navigation's time.
    pub(super) fn preload_helper(&self) {
        let source =
            named(&format!("{} = () => {}", preloaded_name(), with_timers(self.setup.helper_script)));
        self.send(AddScriptToEvaluateOnNewDocumentParams {
            world_name: Some(WORLD.into()),
            ..AddScriptToEvaluateOnNewDocumentParams::new(source)
        });
        self.state.lock().preloads_helper = true;
    }

    async fn helper(&self, frame: &FrameId) -> Result<InstalledHelper> {
        let session = self.session_of(frame);
        let making = {
            let mut state = self.state.lock();
            let is_preloaded = state.preloads_helper && session == self.session;
            let script = self.setup.helper_script;
            let install = || install(self.connection.clone(), session, frame.clone(), script, is_preloaded);
            state.helpers.entry(frame.clone()).or_insert_with(|| install().boxed().shared()).clone()
        };
        making.await.inspect_err(|_| self.forget_helper(frame, Result::is_err))
    }

    fn forget_helper(&self, frame: &FrameId, is_meant: impl Fn(&Result<InstalledHelper>) -> bool) {
        let mut state = self.state.lock();
        if state.helpers.get(frame).and_then(Shared::peek).is_some_and(is_meant) {
            state.helpers.remove(frame);
        }
    }

    async fn handle(
        &self,
        frame: &FrameId,
        helper: &InstalledHelper,
        node: NodeId,
        group: &str,
    ) -> Option<String> {
        let command = ResolveNodeParams {
            node_id: None,
            backend_node_id: backend_id(node),
            execution_context_id: Some(helper.context),
            object_group: Some(group.into()),
        };
        self.send_to(frame, command).fields::<ResolvedNode>().await.ok()?.object.object_id
    }

    async fn kept_handle(&self, frame: &FrameId, helper: &InstalledHelper, node: NodeId) -> Option<String> {
        let known = helper.kept.lock().handles.get(&node).cloned();
        if known.is_some() {
            return known;
        }
        // Frames of one process share their groups.
        let group = format!("kept {frame}");
        if helper.kept.lock().handles.len() >= KEPT_HANDLES {
            helper.kept.lock().handles.clear();
            self.release_group(frame, &group);
        }
        let handle = self.handle(frame, helper, node, &group).await?;
        helper.kept.lock().handles.insert(node, handle.clone());
        Some(handle)
    }

    pub(super) async fn call_helper(
        &self,
        frame: &FrameId,
        request: String,
        nodes: &[NodeId],
    ) -> Result<Reply> {
        let helper = self.helper(frame).await.map_err(Error::or_stale)?;
        let group = (nodes.len() > 1).then(|| self.group(frame));
        let handles = match &group {
            Some(group) => {
                join_all(nodes.iter().map(|node| self.handle(frame, &helper, *node, &group.name))).await
            }
            None => join_all(nodes.iter().map(|node| self.kept_handle(frame, &helper, *node))).await,
        };
        let nodes = handles.into_iter().map(|handle| handle.map_or_else(|| by_value(Value::Null), by_handle));
        let command = CallFunctionOnParams {
            object_id: Some(helper.object_id.clone().into()),
            arguments: Some(std::iter::once(by_value(request.into())).chain(nodes).collect()),
            await_promise: Some(true),
            object_group: Some(self.group_for_result(frame, &helper)),
            serialization_options: Some(SerializationOptions {
                serialization: SerializationOptionsSerialization::Deep,
                max_depth: Some(1),
                additional_parameters: Some(json!({"maxNodeDepth": 0, "includeShadowTree": "all"})),
            }),
            ..CallFunctionOnParams::new(named(CALL_HELPER))
        };
        match self.send_to(frame, command).fields::<RuntimeReply>().await {
            Ok(reply) => {
                let mut result = reply.returned()?;
                let array = result.object_id.take().unwrap_or_default();
                let reply = result.into_helper_reply();
                let nodes =
                    self.dialect.node_ids(self, frame, array, reply.nodes).await.map_err(Error::or_stale)?;
                Ok(Reply { nodes, ..reply })
            }
            Err(error) => {
                self.forget_helper(frame, |known| {
                    known.as_ref().is_ok_and(|known| known.object_id == helper.object_id)
                });
                Err(error.or_stale())
            }
        }
    }

    pub(super) async fn load_part(&self, frame: &FrameId, part: &str) -> Result<()> {
        let helper = self.helper(frame).await.map_err(Error::or_stale)?.object_id;
        let command = CallFunctionOnParams {
            object_id: Some(helper.clone().into()),
            arguments: Some(vec![by_handle(helper)]),
            ..CallFunctionOnParams::new(named(part))
        };
        self.send_to(frame, command)
            .fields::<RuntimeReply>()
            .await
            .map_err(Error::or_stale)?
            .returned()
            .map(drop)
    }

    pub(super) async fn evaluate_in_page(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        let group = self.group(&self.target);
        // REPL mode allows `await` at the top, and a `const` that an earlier call declared.
        let command = EvaluateParams {
            repl_mode: Some(true),
            user_gesture: Some(true),
            object_group: Some(group.name.clone()),
            ..EvaluateParams::new(source)
        };
        let reply: RuntimeReply = self.send(command).fields().await.map_err(Error::or_stale)?;
        let value = match reply.returned() {
            Err(Error::Script(why)) if why.starts_with("SyntaxError") && !why.contains("\n    at ") => {
                return Ok(Evaluated::SyntaxError(why));
            }
            other => other?,
        };
        let Some(object) = value.object_id else { return Ok(Evaluated::Value(value.primitive_json())) };
        let command = CallFunctionOnParams {
            object_id: Some(object.clone().into()),
            arguments: Some(vec![by_handle(object)]),
            await_promise: Some(true),
            return_by_value: Some(true),
            user_gesture: Some(true),
            ..CallFunctionOnParams::new(named(finish))
        };
        let reply: RuntimeReply = self.send(command).fields().await.map_err(Error::or_stale)?;
        Ok(Evaluated::Value(reply.returned()?.value.and_then(String::from_scalar).unwrap_or_default()))
    }

    /// The first text that `function` gives in a frame of another process, as Chromium's PDF viewer is.
    pub(super) async fn evaluate_in_remote_frames(&self, function: &'static str) -> Result<String> {
        let sessions: Vec<_> = self.state.lock().remote_frames.values().cloned().collect();
        for session in sessions {
            let command = EvaluateParams {
                await_promise: Some(true),
                ..EvaluateParams::new(format!("({function})()"))
            };
            // The frame of an earlier viewer may be going.
            let reply = command::send(&self.connection, Some(&session), command).fields().await;
            let value = reply.and_then(RuntimeReply::returned).ok().and_then(|returned| returned.value);
            if let Some(text) = value.and_then(String::from_scalar).filter(|text| !text.is_empty()) {
                return Ok(text);
            }
        }
        Ok(String::new())
    }
}

fn with_timers(helper: &str) -> String {
    format!("(({})(), {helper})", include_str!("../js/restore_timers.js"))
}

/// Another jmcp, of another version, may be attached to the same browser.
fn preloaded_name() -> String {
    format!("globalThis.helper{}", std::process::id())
}

async fn install(
    connection: Connection,
    session: SessionId,
    frame: FrameId,
    script: &str,
    is_preloaded: bool,
) -> Result<InstalledHelper> {
    let create = CreateIsolatedWorldParams {
        world_name: Some(WORLD.into()),
        ..CreateIsolatedWorldParams::new(frame.to_string())
    };
    let created: IsolatedWorld = command::send(&connection, Some(&session), create).fields().await?;
    let context = ExecutionContextId::new(created.execution_context_id);
    let object_of = |source: &str| {
        let evaluate = EvaluateParams { context_id: Some(context), ..EvaluateParams::new(named(source)) };
        let reply = command::send(&connection, Some(&session), evaluate).fields::<RuntimeReply>();
        reply.map(|reply| Ok::<_, Error>(reply?.returned()?.object_id))
    };
    let preloaded = if is_preloaded { object_of(&format!("{}?.()", preloaded_name())).await? } else { None };
    let object_id = match preloaded {
        Some(object_id) => object_id,
        // A document that is older than the preload does not have it.
        None => object_of(&with_timers(script)).await?.unwrap_or_default(),
    };
    Ok(InstalledHelper { context, object_id, kept: Arc::default() })
}

fn by_value(value: Value) -> CallArgument {
    CallArgument { value: Some(value), ..CallArgument::default() }
}

fn by_handle(handle: String) -> CallArgument {
    CallArgument { object_id: Some(handle.into()), ..CallArgument::default() }
}
