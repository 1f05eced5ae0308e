//! Runs JavaScript: the helper in an isolated world, and the agent's own in the page's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::page::CdpPage;
use super::{list, text};
use crate::engine::{Evaluated, FrameId, NodeId, Reply};
use crate::error::{Error, Result};

const PRESS_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A framework's root listens for every event there is.
const DELEGATE_LISTENERS: usize = 24;

/// Besides custom elements. The closed root of any other, such as an `input`, is the browser's own.
const HOSTS: [&str; 18] = [
    "article",
    "aside",
    "blockquote",
    "body",
    "div",
    "footer",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "main",
    "nav",
    "p",
    "section",
    "span",
];
/// An action asks about its element several times, and each look-up would be a round trip.
const KEPT_HANDLES: usize = 32;
/// Text alone needs no handle, and so no later command to release it.
const CALL_HELPER: &str =
    "async function (...args) { const all = await this(...args); return all.length > 1 ? all : all[0] }";
const KEPT_GROUP: &str = "kept";

/// The helper of one document. Calls go to its object, whose id cannot mean anything in a later
/// document; a context id can, since it restarts in each process.
#[derive(Clone)]
pub(super) struct World {
    context: Value,
    helper: Value,
    handles: Arc<Mutex<HashMap<NodeId, Value>>>,
}

/// Handles that are released together when a call ends, however it ends.
struct Group<'a> {
    page: &'a CdpPage,
    frame: &'a FrameId,
    name: String,
    is_empty: bool,
}

impl Drop for Group<'_> {
    fn drop(&mut self) {
        if !self.is_empty {
            self.page.send_to(self.frame, "Runtime.releaseObjectGroup", json!({"objectGroup": self.name}));
        }
    }
}

impl CdpPage {
    fn group<'a>(&'a self, frame: &'a FrameId) -> Group<'a> {
        let mut state = self.state.lock();
        state.last_call += 1;
        Group { page: self, frame, name: state.last_call.to_string(), is_empty: false }
    }

    async fn world(&self, frame: &FrameId) -> Result<World> {
        if let Some(world) = self.state.lock().worlds.get(frame) {
            return Ok(world.clone());
        }
        let params = json!({"frameId": &**frame, "worldName": "jmcp"});
        let created: Value = self.send_to(frame, "Page.createIsolatedWorld", params).read().await?;
        let context = created["executionContextId"].clone();
        let params = json!({"expression": self.setup.helper_script, "contextId": context});
        let installed: Value = self.send_to(frame, "Runtime.evaluate", params).read().await?;
        let world =
            World { context, helper: returned(&installed)?["objectId"].clone(), handles: Arc::default() };
        Ok(self.state.lock().worlds.entry(frame.clone()).or_insert(world).clone())
    }

    async fn handle(&self, frame: &FrameId, world: &World, node: NodeId, group: &str) -> Option<Value> {
        let params =
            json!({"backendNodeId": node.0, "executionContextId": world.context, "objectGroup": group});
        let resolved: Value = self.send_to(frame, "DOM.resolveNode", params).read().await.ok()?;
        Some(resolved["object"]["objectId"].clone()).filter(Value::is_string)
    }

    async fn kept_handle(&self, frame: &FrameId, world: &World, node: NodeId) -> Option<Value> {
        let known = world.handles.lock().get(&node).cloned();
        if known.is_some() {
            return known;
        }
        // Frames of one process share their groups.
        let group = format!("{KEPT_GROUP} {frame}");
        if world.handles.lock().len() >= KEPT_HANDLES {
            world.handles.lock().clear();
            self.send_to(frame, "Runtime.releaseObjectGroup", json!({"objectGroup": group}));
        }
        let handle = self.handle(frame, world, node, &group).await?;
        world.handles.lock().insert(node, handle.clone());
        Some(handle)
    }

    pub(super) async fn call_helper(
        &self,
        frame: &FrameId,
        request: String,
        nodes: &[NodeId],
    ) -> Result<Reply> {
        let world = self.world(frame).await.map_err(Error::or_stale)?;
        let mut group = self.group(frame);
        let handles = match nodes {
            [node] => vec![self.kept_handle(frame, &world, *node).await],
            _ => join_all(nodes.iter().map(|node| self.handle(frame, &world, *node, &group.name))).await,
        };
        let handles =
            handles.into_iter().map(|id| id.map_or(json!({"value": null}), |id| json!({"objectId": id})));
        let params = json!({
            "objectId": world.helper,
            "functionDeclaration": CALL_HELPER,
            "arguments": std::iter::once(json!({"value": request})).chain(handles).collect::<Value>(),
            "awaitPromise": true,
            "objectGroup": group.name,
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
                    group.is_empty = nodes.len() <= 1;
                    return Ok(Reply { json: json.into(), ..Reply::default() });
                }
                let mut reply = unpack(&array["deepSerializedValue"]["value"]);
                if reply.nodes.contains(&NodeId::default()) {
                    reply.nodes = self.identify(frame, &array["objectId"]).await.map_err(Error::or_stale)?;
                }
                Ok(reply)
            }
            Err(error) => {
                let mut state = self.state.lock();
                if state.worlds.get(frame).is_some_and(|known| known.helper == world.helper) {
                    state.worlds.remove(frame);
                }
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
        let mut own = self.listeners_under(frame, document).await?;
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
        self.listeners_under(frame, owner)
            .await
            .map(|nodes| nodes.into_iter().filter(|node| *node != owner).collect())
    }

    async fn listeners_under(&self, frame: &FrameId, document: NodeId) -> Result<Vec<NodeId>> {
        let group = self.group(frame);
        // The handle must be the page's own: one from an isolated world crashes the renderer later.
        let params = json!({"backendNodeId": document.0, "objectGroup": group.name});
        let handle: Value =
            self.send_to(frame, "DOM.resolveNode", params).read().await.map_err(Error::or_stale)?;
        let params = json!({"objectId": handle["object"]["objectId"], "depth": -1, "pierce": true});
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

/// Whether an element that listens for these kinds of event is a thing to click.
pub(super) fn is_clickable<'a>(mut kinds: impl ExactSizeIterator<Item = &'a Value>) -> bool {
    kinds.len() < DELEGATE_LISTENERS && kinds.any(|kind| PRESS_EVENTS.iter().any(|press| kind == press))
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
        node["value"]["localName"].as_str().is_some_and(|name| name.contains('-') || HOSTS.contains(&name))
    };
    let roots = nodes.iter().filter(is_host).map(|node| &node["value"]["shadowRoot"]);
    Reply {
        json: text(&json["value"]),
        nodes: nodes.iter().map(|node| id(node).unwrap_or_default()).collect(),
        closed_roots: roots.filter(|root| root["value"]["mode"] == "closed").filter_map(id).collect(),
    }
}
