//! What is known of one document: its accessibility nodes, and what they leave out.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::notation::Notation;
use super::{NameSource, UnseenTexts};
use crate::engine::{AxNode, NodeId, Role};

/// Never given to two documents.
pub type DocId = u64;

#[derive(Clone, Default)]
pub struct Source {
    pub root: NodeId,
    /// A child that is not in here has not been read yet. Boxed, since up to half of a map's slots are empty.
    pub nodes: HashMap<NodeId, Box<AxNode>>,
    pub marks: HashMap<NodeId, Mark>,
    pub listeners: HashSet<NodeId>,
    pub guesses: HashMap<NodeId, Guess>,
    /// Nodes that keep changing by themselves.
    pub volatile: HashSet<NodeId>,
    pub unseen: UnseenTexts,
    pub frames: HashMap<NodeId, Framed>,
    /// A dialog that blocks the rest of the document.
    pub modal: Option<Layer>,
    /// The menu or dialog that the last press has opened, or was made in.
    pub popup: Option<Layer>,
}

/// A part of a document that floats above the rest.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Layer {
    pub node: NodeId,
    /// The first and the last nodes in it, should the tree omit it.
    pub ends: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framed {
    Document(DocId),
    Unreadable,
    /// There are too many frames, or they lie too deep.
    PastLimit,
}

/// Facts about an element that only its style or attributes give.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Mark {
    pub clickable: bool,
    /// Nothing but its cursor says that it is clickable.
    pub cursor_only: bool,
    /// States that its classes or its style suggest.
    pub drawn: Vec<String>,
    /// The tooltip of a symbol.
    pub title: String,
    pub draggable: bool,
    pub secret: bool,
    /// It flows with the text around it.
    pub inline: bool,
    /// The texts of a label that is drawn apart from those beside it, although it flows with them.
    pub chip: Vec<NodeId>,
    /// A picture whose label is only the name of its icon.
    pub icon: bool,
    /// Its content is rendered only when it is near the screen.
    pub deferred: bool,
    /// A label that stands in for a hidden control of this role, or a bar that resizes panes.
    pub role: Option<Role>,
    pub checked: bool,
    /// A native list in whose place the page shows a widget.
    pub replaced: bool,
    /// The name of the native list in whose place this widget is shown.
    pub list_name: Option<String>,
    /// No scroll bar would bring it into view.
    pub out_of_view: bool,
    /// What a slider or spin button says. An engine's own tree makes one up for an empty one.
    pub value: Option<String>,
    /// The text that an editor or terminal draws, and hides from screen readers.
    pub lines: Vec<String>,
    /// An editor has more text than it draws.
    pub partial: bool,
    /// The row of another table that this one is a pinned copy of, or the rest of.
    pub pinned_to: Option<NodeId>,
    /// Those of a field's `datalist`.
    pub suggestions: Vec<String>,
    pub row_index: Option<u32>,
    pub row_count: Option<u32>,
    pub sorted: Option<SortOrder>,
    /// Boxed, since few elements have one.
    pub notation: Option<Box<Notation>>,
    /// Where the element belongs, should the tree omit it: around these texts, or else after
    /// `previous`, or else at the end of the nearest of `ancestors`.
    pub texts: Vec<NodeId>,
    pub previous: Option<NodeId>,
    pub ancestors: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SortOrder {
    Ascending,
    Descending,
}

/// What a look at a nameless element found.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Guess {
    pub name: String,
    pub source: NameSource,
    /// The name is that of a thing to do.
    pub action: bool,
    /// It cannot be seen, or is a handle for resizing.
    pub useless: bool,
    /// The element around it from whose text the name was taken.
    pub around: Option<NodeId>,
}

/// The children of `parent` that have not been read.
pub struct Gap {
    pub parent: NodeId,
    pub missing: Vec<NodeId>,
    /// True if `missing` is all of the parent's children.
    pub whole: bool,
}

impl Source {
    pub fn insert(&mut self, nodes: Vec<AxNode>) {
        self.nodes.extend(nodes.into_iter().map(|node| (node.id, Box::new(node))));
    }

    pub fn replace(&mut self, nodes: Vec<AxNode>) {
        self.nodes.clear();
        self.guesses.clear();
        self.insert(nodes);
    }

    /// Whether any words have been read under a node.
    pub fn has_text_under(&self, node: NodeId) -> bool {
        let (mut todo, mut seen) = (vec![node], HashSet::new());
        while let Some(id) = todo.pop() {
            match self.nodes.get(&id).filter(|_| seen.insert(id)) {
                Some(node) if node.role == Role::Text || !node.value.is_empty() => return true,
                node => todo.extend(node.iter().flat_map(|node| &node.children)),
            }
        }
        false
    }

    /// Drops a node and everything under it, so that it is read again.
    pub fn forget(&mut self, node: NodeId) {
        let mut todo = vec![node];
        while let Some(node) = todo.pop() {
            self.guesses.remove(&node);
            todo.extend(self.nodes.remove(&node).into_iter().flat_map(|node| node.children));
        }
    }

    /// Takes the children that could not be read out of their parent: they have gone meanwhile.
    /// True if there were any.
    pub fn give_up(&mut self, gap: &Gap) -> bool {
        let lost: HashSet<_> = gap.missing.iter().filter(|node| !self.nodes.contains_key(node)).collect();
        if let Some(parent) = self.nodes.get_mut(&gap.parent).filter(|_| !lost.is_empty()) {
            parent.children.retain(|child| !lost.contains(child));
        }
        !lost.is_empty()
    }

    /// After a whole read, a child that is missing is none.
    pub fn close_gaps(&mut self) {
        for gap in self.gaps(&[self.root], usize::MAX) {
            self.give_up(&gap);
        }
    }

    /// Drops the nodes that are no longer in the tree.
    pub fn sweep(&mut self) {
        let mut kept = HashMap::with_capacity(self.nodes.len());
        let mut todo = vec![self.root];
        while let Some(id) = todo.pop() {
            if let Some(node) = self.nodes.remove(&id) {
                todo.extend(&node.children);
                kept.insert(id, node);
            }
        }
        self.nodes = kept;
        self.guesses.retain(|node, _| self.nodes.contains_key(node) || self.marks.contains_key(node));
    }

    /// The unread places under `roots`, in document order, until what comes before them would
    /// print as about `chars` characters.
    pub fn gaps(&self, roots: &[NodeId], chars: usize) -> Vec<Gap> {
        // One of very many is likely a whole row.
        let unread_chars = |parent: &AxNode| if parent.children.len() > 100 { 60 } else { 30 };
        let mut gaps: Vec<Gap> = Vec::new();
        let mut places = HashMap::new();
        let mut seen = HashSet::new();
        let mut spent = 0;
        let mut todo: Vec<_> = roots.iter().rev().map(|&root| (None, root)).collect();
        while let Some((parent, id)) = todo.pop().filter(|_| spent < chars) {
            match (self.nodes.get(&id), parent) {
                (Some(node), _) if seen.insert(id) => {
                    spent += node.printed_chars();
                    todo.extend(node.children.iter().rev().map(|&child| (Some(node), child)));
                }
                (None, Some(parent)) => {
                    spent += unread_chars(parent);
                    let place = *places.entry(parent.id).or_insert_with(|| {
                        gaps.push(Gap { parent: parent.id, missing: Vec::new(), whole: false });
                        gaps.len() - 1
                    });
                    let gap = &mut gaps[place];
                    gap.missing.push(id);
                    gap.whole = gap.missing.len() == parent.children.len();
                }
                _ => {}
            }
        }
        gaps
    }
}

impl AxNode {
    /// On the low side, so that reading for a budget fills it.
    fn printed_chars(&self) -> usize {
        match self.role {
            Role::Text => self.name.trim().chars().count(),
            Role::Link | Role::Button | Role::Textbox | Role::Checkbox | Role::Radio | Role::Heading => 18,
            Role::Row | Role::ListItem => 4,
            _ => 0,
        }
    }
}
