//! Runs JavaScript: the helper in an isolated world, and the agent's own in the page's.

use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared, join_all};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::page::CdpPage;
use super::{SessionId, list, text};
use crate::engine::{Evaluated, FrameId, NodeId, Reply};
use crate::error::{Error, Result};
use crate::wire::Connection;

/// Besides custom elements. The closed root of any other, such as an `input`, is the browser's own.
const HOSTS: &str =
    "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span";
/// An action asks about its element several times, and each look-up would be a round trip.
const KEPT_HANDLES: usize = 32;
/// The results of this many calls are released with one command.
const CALLS_A_GROUP: u64 = 16;
/// Text alone needs no handle.
const CALL_HELPER: &str =
    "async function (...args) { const all = await this(...args); return all.length > 1 ? all : all[0] }";

/// The helper of one document. Calls go to its object, whose id cannot mean anything in a later
/// document; a context id can, since it restarts in each process.
#[derive(Clone)]
pub(super) struct World {
    context: Value,
    helper: Value,
    kept: Arc<Mutex<Kept>>,
}

/// Shared, so that a caller who gives up does not cause a second helper to be installed beside the first.
pub(super) type FutureWorld = Shared<BoxFuture<'static, Result<World>>>;

#[derive(Default)]
struct Kept {
    handles: HashMap<NodeId, Value>,
    calls: u64,
    /// The document, as the page's own world has it.
    document: Option<(NodeId, Value)>,
}

/// Handles that are released together when a call ends, however it ends.
struct Group<'a> {
    page: &'a CdpPage,
    frame: &'a FrameId,
    name: String,
}

impl Drop for Group<'_> {
    fn drop(&mut self) {
        self.page.release_group(self.frame, &self.name);
    }
}

impl CdpPage {
    fn group<'a>(&'a self, frame: &'a FrameId) -> Group<'a> {
        let mut state = self.state.lock();
        state.last_call += 1;
        Group { page: self, frame, name: state.last_call.to_string() }
    }

    fn release_group(&self, frame: &FrameId, name: &str) {
        self.send_to(frame, "Runtime.releaseObjectGroup", json!({"objectGroup": name}));
    }

    /// The group before this one is kept too, since its calls may be under way.
    fn group_for_result(&self, frame: &FrameId, world: &World) -> String {
        let mut kept = world.kept.lock();
        kept.calls += 1;
        let (number, name) = (kept.calls / CALLS_A_GROUP, |number| format!("results {number} {frame}"));
        if number >= 2 && kept.calls.is_multiple_of(CALLS_A_GROUP) {
            self.release_group(frame, &name(number - 2));
        }
        name(number)
    }

    /// A handle from the page's own world. It is in no group, so it lasts until it is released by itself.
    pub(super) async fn page_handle(&self, frame: &FrameId, node: NodeId) -> Result<Value> {
        let resolving = self.send_to(frame, "DOM.resolveNode", json!({"backendNodeId": node.0}));
        Ok(resolving.read::<Value>().await.map_err(Error::or_stale)?["object"]["objectId"].take())
    }

    pub(super) async fn document_handle(&self, frame: &FrameId, document: NodeId) -> Result<Value> {
        let world = self.world(frame).await.map_err(Error::or_stale)?;
        let known = world.kept.lock().document.clone().filter(|(node, _)| *node == document);
        if let Some((_, handle)) = known {
            return Ok(handle);
        }
        let handle = self.page_handle(frame, document).await?;
        world.kept.lock().document = Some((document, handle.clone()));
        Ok(handle)
    }

    async fn world(&self, frame: &FrameId) -> Result<World> {
        let session = self.session_of(frame);
        let making = {
            let mut state = self.state.lock();
            let install =
                || install(self.connection.clone(), session, frame.clone(), self.setup.helper_script);
            state.worlds.entry(frame.clone()).or_insert_with(|| install().boxed().shared()).clone()
        };
        making.await.inspect_err(|_| self.forget_world(frame, Result::is_err))
    }

    fn forget_world(&self, frame: &FrameId, is_meant: impl Fn(&Result<World>) -> bool) {
        let mut state = self.state.lock();
        if state.worlds.get(frame).and_then(Shared::peek).is_some_and(is_meant) {
            state.worlds.remove(frame);
        }
    }

    async fn handle(&self, frame: &FrameId, world: &World, node: NodeId, group: &str) -> Option<Value> {
        let params =
            json!({"backendNodeId": node.0, "executionContextId": world.context, "objectGroup": group});
        let resolved: Value = self.send_to(frame, "DOM.resolveNode", params).read().await.ok()?;
        Some(resolved["object"]["objectId"].clone()).filter(Value::is_string)
    }

    async fn kept_handle(&self, frame: &FrameId, world: &World, node: NodeId) -> Option<Value> {
        let known = world.kept.lock().handles.get(&node).cloned();
        if known.is_some() {
            return known;
        }
        // Frames of one process share their groups.
        let group = format!("kept {frame}");
        if world.kept.lock().handles.len() >= KEPT_HANDLES {
            world.kept.lock().handles.clear();
            self.release_group(frame, &group);
        }
        let handle = self.handle(frame, world, node, &group).await?;
        world.kept.lock().handles.insert(node, handle.clone());
        Some(handle)
    }

    pub(super) async fn call_helper(
        &self,
        frame: &FrameId,
        request: String,
        nodes: &[NodeId],
    ) -> Result<Reply> {
        let world = self.world(frame).await.map_err(Error::or_stale)?;
        let group = (nodes.len() > 1).then(|| self.group(frame));
        let handles = match &group {
            Some(group) => {
                join_all(nodes.iter().map(|node| self.handle(frame, &world, *node, &group.name))).await
            }
            None => join_all(nodes.iter().map(|node| self.kept_handle(frame, &world, *node))).await,
        };
        let handles =
            handles.into_iter().map(|id| id.map_or(json!({"value": null}), |id| json!({"objectId": id})));
        let params = json!({
            "objectId": world.helper,
            "functionDeclaration": CALL_HELPER,
            "arguments": std::iter::once(json!({"value": request})).chain(handles).collect::<Value>(),
            "awaitPromise": true,
            "objectGroup": self.group_for_result(frame, &world),
            "serializationOptions": {
                "serialization": "deep",
                "maxDepth": 1,
                "additionalParameters": {"maxNodeDepth": 0, "includeShadowTree": "all"},
            },
        });
        match self.send_to(frame, "Runtime.callFunctionOn", params).read::<Value>().await {
            Ok(reply) => {
                let array = returned(&reply)?;
                if let Some(json) = array["value"].as_str().or(array["deepSerializedValue"]["value"].as_str())
                {
                    return Ok(Reply { json: json.into(), ..Reply::default() });
                }
                let mut reply = unpack(&array["deepSerializedValue"]["value"]);
                if reply.nodes.contains(&NodeId::default()) {
                    reply.nodes = self.identify(frame, &array["objectId"]).await.map_err(Error::or_stale)?;
                }
                Ok(reply)
            }
            Err(error) => {
                self.forget_world(frame, |known| {
                    known.as_ref().is_ok_and(|known| known.helper == world.helper)
                });
                Err(error.or_stale())
            }
        }
    }

    pub(super) async fn evaluate_in_page(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        let group = self.group(&self.target);
        // REPL mode allows `await` at the top, and a `const` that an earlier call declared.
        let params = json!({
            "expression": source, "replMode": true, "userGesture": true, "objectGroup": group.name,
        });
        let reply: Value = self.send("Runtime.evaluate", params).read().await.map_err(Error::or_stale)?;
        let value = match returned(&reply) {
            Err(Error::Script(why)) if why.starts_with("SyntaxError") && !why.contains("\n    at ") => {
                return Ok(Evaluated::SyntaxError(why));
            }
            other => other?,
        };
        let Some(object) = value.get("objectId") else { return Ok(Evaluated::Value(primitive(value))) };
        let params = json!({
            "objectId": object, "functionDeclaration": finish, "arguments": [{"objectId": object}],
            "awaitPromise": true, "returnByValue": true, "userGesture": true,
        });
        let reply: Value =
            self.send("Runtime.callFunctionOn", params).read().await.map_err(Error::or_stale)?;
        Ok(Evaluated::Value(text(&returned(&reply)?["value"])))
    }

    /// For a browser that does not put a node's id into a serialised value.
    async fn identify(&self, frame: &FrameId, array: &Value) -> Result<Vec<NodeId>> {
        let params = json!({"objectId": array, "ownProperties": true});
        let items: Value = self.send_to(frame, "Runtime.getProperties", params).read().await?;
        let is_node = |item: &&Value| {
            item["name"].as_str().and_then(|name| name.parse::<u32>().ok()).is_some_and(|at| at > 0)
        };
        let describe = |item: &Value| {
            self.send_to(frame, "DOM.describeNode", json!({"objectId": item["value"]["objectId"]}))
                .read::<Value>()
        };
        let described = join_all(list(&items["result"]).iter().filter(is_node).map(describe)).await;
        Ok(described
            .into_iter()
            .map(|node| {
                NodeId(node.unwrap_or_default()["node"]["backendNodeId"].as_i64().unwrap_or_default())
            })
            .collect())
    }
}

async fn install(connection: Connection, session: SessionId, frame: FrameId, helper: &str) -> Result<World> {
    let send = |method, params| connection.send(Some(&session), method, params).read::<Value>();
    let mut created =
        send("Page.createIsolatedWorld", json!({"frameId": &*frame, "worldName": "jmcp"})).await?;
    let context = created["executionContextId"].take();
    let installed = send("Runtime.evaluate", json!({"expression": helper, "contextId": context})).await?;
    Ok(World { context, helper: returned(&installed)?["objectId"].clone(), kept: Arc::default() })
}

/// The result of a script, or what it threw.
fn returned(reply: &Value) -> Result<&Value> {
    match reply.get("exceptionDetails") {
        Some(details) => Err(Error::Script(thrown(details))),
        None => Ok(&reply["result"]),
    }
}

pub(super) fn thrown(details: &Value) -> String {
    let exception = &details["exception"];
    match (exception["description"].as_str(), exception.get("value")) {
        (Some(description), _) => description.into(),
        (None, Some(Value::String(said))) => said.clone(),
        (None, Some(value)) => value.to_string(),
        (None, None) => text(&details["text"]),
    }
}

/// A value without a handle, as JSON. `NaN` and big integers become strings.
fn primitive(value: &Value) -> String {
    value.get("value").unwrap_or(&value["unserializableValue"]).to_string()
}

/// The helper returns its JSON and then the nodes that the JSON mentions.
fn unpack(items: &Value) -> Reply {
    let Some((json, nodes)) = list(items).split_first() else { return Reply::default() };
    let id = |node: &Value| node["value"]["backendNodeId"].as_i64().map(NodeId);
    let is_host = |node: &&Value| {
        node["value"]["localName"]
            .as_str()
            .is_some_and(|name| name.contains('-') || HOSTS.split(' ').any(|host| host == name))
    };
    let roots = nodes.iter().filter(is_host).map(|node| &node["value"]["shadowRoot"]);
    Reply {
        json: text(&json["value"]),
        nodes: nodes.iter().map(|node| id(node).unwrap_or_default()).collect(),
        closed_roots: roots.filter(|root| root["value"]["mode"] == "closed").filter_map(id).collect(),
    }
}
