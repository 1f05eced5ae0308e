//! Nodes of a document's accessibility tree, as every tree source gives them.

use serde::{Deserialize, Serialize};

use super::Role;

/// Names a node within one document. A negative id has no DOM node behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Tagged", into = "Tagged")]
pub struct NodeId(pub i64);

/// The form in which an id crosses into the page, where it turns into its element.
#[derive(Serialize, Deserialize)]
struct Tagged {
    #[serde(rename = "$node")]
    id: i64,
}

impl From<Tagged> for NodeId {
    fn from(tagged: Tagged) -> Self {
        Self(tagged.id)
    }
}

impl From<NodeId> for Tagged {
    fn from(node: NodeId) -> Self {
        Self { id: node.0 }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct States: u16 {
        const CHECKED = 1;
        const MIXED = 1 << 1;
        const PRESSED = 1 << 2;
        const SELECTED = 1 << 3;
        const EXPANDED = 1 << 4;
        const COLLAPSED = 1 << 5;
        const DISABLED = 1 << 6;
        const READONLY = 1 << 7;
        const REQUIRED = 1 << 8;
        const INVALID = 1 << 9;
        const MULTIPLE = 1 << 10;
        const BUSY = 1 << 11;
        const MODAL = 1 << 12;
        /// Holds a secret, which is not given.
        const FILLED = 1 << 13;
        const DRAGGABLE = 1 << 14;
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AxNode {
    pub id: NodeId,
    pub role: Role,
    pub name: String,
    pub value: String,
    pub level: u8,
    pub states: States,
    /// The labels in a drop-down, from a source that gives them no nodes.
    pub options: Vec<String>,
    pub children: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug)]
pub enum TreePart<'a> {
    Whole,
    Nodes(&'a [NodeId]),
    ChildrenOf(&'a [NodeId]),
}
