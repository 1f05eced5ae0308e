//! Chromium's accessibility tree, in the seam's words.

use std::borrow::Cow;

use chromiumoxide_cdp::cdp::browser_protocol::accessibility::{
    self, GetChildAxNodesParams, GetFullAxTreeParams, GetPartialAxTreeParams,
};
use futures::future::join_all;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::SessionId;
use super::page::{CdpPage, backend_id};
use crate::engine::{AxNode, FrameId, NodeId, Role, States, TreePart};
use crate::error::{Error, Result};
use crate::off_thread::{MANY_BYTES, off_thread_if};

#[derive(Deserialize)]
struct TreeReply {
    nodes: Vec<ConvertedNode>,
}

/// A node is converted as it is read, since the browser's form of a whole tree is many times larger.
struct ConvertedNode(Option<AxNode>);

impl<'de> Deserialize<'de> for ConvertedNode {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        NativeNode::deserialize(from).map(convert).map(Self)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NativeNode<'a> {
    /// The same number as the DOM node's backend id, where there is a DOM node.
    node_id: &'a str,
    #[serde(rename = "backendDOMNodeId")]
    backend_id: Option<i64>,
    ignored: bool,
    role: AxValue<Cow<'a, str>>,
    name: AxValue<String>,
    value: AxValue<Value>,
    properties: Vec<NativeProperty<'a>>,
    child_ids: Vec<&'a str>,
}

#[derive(Default, Deserialize)]
struct AxValue<T> {
    #[serde(default)]
    value: T,
}

#[derive(Deserialize)]
struct NativeProperty<'a> {
    name: &'a str,
    #[serde(default)]
    value: AxValue<Value>,
}

impl CdpPage {
    /// Off from a document's start to its first read: a tree that grows with the parser costs more than
    /// one that is built at the end.
    pub(super) fn drop_tree(&self) {
        let mut state = self.state.lock();
        if let Some(at) = state.tree_sessions.iter().position(|session| *session == self.session) {
            state.tree_sessions.swap_remove(at);
            self.send(accessibility::DisableParams::default());
        }
    }

    fn keep_tree(&self, frame: &FrameId) {
        let session = self.session_of(frame);
        let state = &mut *self.state.lock();
        if !state.tree_sessions.contains(&session) {
            self.send_in(&session, accessibility::EnableParams::default());
            let is_attached = |session: &SessionId| {
                *session == self.session || state.remote_frames.values().any(|one| one == session)
            };
            state.tree_sessions.retain(is_attached);
            state.tree_sessions.push(session);
        }
    }

    pub(super) async fn read_tree(&self, frame: &FrameId, part: TreePart<'_>) -> Result<Vec<AxNode>> {
        self.keep_tree(frame);
        let frame_id = || Some(frame.to_string().into());
        let requests: Vec<_> = match part {
            TreePart::Whole => {
                let reply =
                    self.send_to(frame, GetFullAxTreeParams { depth: None, frame_id: frame_id() }).await;
                return nodes_of(reply.map_err(Error::or_stale)?).await;
            }
            TreePart::Nodes(nodes) => {
                let command = |node: &NodeId| GetPartialAxTreeParams {
                    backend_node_id: backend_id(*node),
                    fetch_relatives: Some(false),
                    ..Default::default()
                };
                nodes.iter().map(|node| self.send_to(frame, command(node))).collect()
            }
            TreePart::ChildrenOf(nodes) => {
                let command = |node: &NodeId| GetChildAxNodesParams {
                    id: node.0.to_string().into(),
                    frame_id: frame_id(),
                };
                nodes.iter().map(|node| self.send_to(frame, command(node))).collect()
            }
        };
        let mut found = Vec::new();
        for reply in join_all(requests).await {
            match reply {
                Ok(reply) => found.extend(nodes_of(reply).await?),
                // The node went away while it was being asked about.
                Err(Error::Protocol { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(found)
    }
}

async fn nodes_of(reply: String) -> Result<Vec<AxNode>> {
    off_thread_if(reply.len() > MANY_BYTES, move || parse(&reply)).await?
}

fn parse(reply: &str) -> Result<Vec<AxNode>> {
    let reply: TreeReply = serde_json::from_str(reply).map_err(|error| Error::Protocol {
        method: "Accessibility.getFullAXTree".into(),
        message: format!("its reply is unreadable ({error})"),
    })?;
    Ok(reply.nodes.into_iter().filter_map(|node| node.0).collect())
}

fn convert(node: NativeNode) -> Option<AxNode> {
    if node.role.value == "InlineTextBox" {
        return None;
    }
    let id = NodeId(node.backend_id.or_else(|| node.node_id.parse().ok())?);
    let children = node.child_ids.iter().filter_map(|child| child.parse().ok().map(NodeId)).collect();
    let mut out = AxNode { id, children, ..AxNode::default() };
    // A field's inner text is its value, and would pass for the page's once the field is hidden.
    let is_plain_text =
        |property: &NativeProperty| property.name == "editable" && property.value.value == "plaintext";
    if node.ignored || (node.role.value == "StaticText" && node.properties.iter().any(is_plain_text)) {
        return Some(out);
    }
    out.role = role(&node.role.value);
    out.name = node.name.value;
    out.value = match node.value.value {
        Value::String(value) => value,
        Value::Number(value) => value.to_string(),
        _ => String::new(),
    };
    let has = |name| node.properties.iter().any(|property| property.name == name);
    if has("editable")
        && has("focusable")
        && matches!(out.role, Role::Plain | Role::Paragraph | Role::Group | Role::Document)
    {
        out.role = Role::Textbox;
    }
    for property in &node.properties {
        apply(&mut out, property.name, &property.value.value);
    }
    if !out.value.is_empty() && out.value.chars().all(|c| c == '•') {
        out.value.clear();
        out.states |= States::FILLED;
    }
    if node.role.value == "ListMarker" {
        out = AxNode { id, role: Role::Text, ..AxNode::default() };
    }
    // The children of text and of form controls are the browser's own parts.
    if matches!(
        out.role,
        Role::Text
            | Role::Textbox
            | Role::Searchbox
            | Role::Date
            | Role::DateTime
            | Role::Clock
            | Role::Color
    ) {
        out.children.clear();
    }
    Some(out)
}

fn role(native: &str) -> Role {
    match native {
        "StaticText" | "LineBreak" => Role::Text,
        "RootWebArea" => Role::Document,
        "LabelText" => Role::Label,
        "IframePresentational" => Role::Iframe,
        "LayoutTableRow" => Role::Row,
        "LayoutTableCell" => Role::Cell,
        "MenuListPopup" => Role::Options,
        "MenuListOption" => Role::Option,
        "DisclosureTriangle" | "DisclosureTriangleGrouped" | "ToggleButton" | "PopUpButton" => Role::Button,
        "InputTime" => Role::Clock,
        "ColorWell" => Role::Color,
        "SvgRoot" | "img" => Role::Image,
        other => Role::named(&other.to_lowercase()),
    }
}

fn apply(node: &mut AxNode, property: &str, value: &Value) {
    let on = *value == true || *value == "true" || *value == 1;
    node.states |= match property {
        "checked" | "pressed" if *value == "mixed" => States::MIXED,
        "expanded" if !on => States::COLLAPSED,
        "invalid" if *value != "false" => States::INVALID,
        "level" if node.role == Role::Heading => {
            node.level = value.as_u64().and_then(|level| level.try_into().ok()).unwrap_or_default();
            return;
        }
        "valuetext" => {
            if let Some(said) = value.as_str().filter(|said| !said.is_empty()) {
                node.value = said.into();
            }
            return;
        }
        _ if !on => return,
        "checked" => States::CHECKED,
        "pressed" => States::PRESSED,
        "selected" => States::SELECTED,
        "expanded" => States::EXPANDED,
        "disabled" => States::DISABLED,
        "readonly" => States::READONLY,
        "required" => States::REQUIRED,
        "multiselectable" => States::MULTIPLE,
        "busy" => States::BUSY,
        "modal" => States::MODAL,
        _ => return,
    };
}
