//! Leaves out or marks the texts of a tree that a person cannot see, as `js/unseen_texts.js` has judged them.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Deserialize;

use super::Source;
use crate::content::unseen::mark;
use crate::engine::NodeId;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Unseen {
    /// Otherwise it is marked.
    is_left_out: bool,
    chars: usize,
}

/// Those of one document. A field stands for its value, and a frame for its document.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Listed")]
pub struct UnseenTexts {
    texts: HashMap<NodeId, Unseen>,
    /// Each name that is made of such a text, without and with what is left out.
    names: HashMap<NodeId, [String; 2]>,
}

#[derive(Deserialize)]
struct Listed {
    texts: Vec<(NodeId, Unseen)>,
    names: Vec<(NodeId, String, String)>,
}

impl From<Listed> for UnseenTexts {
    fn from(Listed { texts, names }: Listed) -> Self {
        let names = names.into_iter().map(|(node, seen, whole)| (node, [seen, whole])).collect();
        Self { texts: texts.into_iter().collect(), names }
    }
}

impl UnseenTexts {
    pub fn is_left_out(&self, node: NodeId) -> bool {
        self.texts.get(&node).is_some_and(|unseen| unseen.is_left_out)
    }

    pub(super) fn text<'t>(&self, node: NodeId, text: &'t str, shows_all: bool) -> Cow<'t, str> {
        match self.texts.get(&node) {
            None => text.into(),
            Some(unseen) if unseen.is_left_out && !shows_all => " ".into(),
            Some(_) => mark(text).into(),
        }
    }

    /// `None` if the name that the tree gives will do.
    pub(super) fn name(&self, node: NodeId, shows_all: bool) -> Option<&str> {
        Some(&self.names.get(&node)?[usize::from(shows_all)])
    }
}

impl Source {
    /// Of the nodes that have been read.
    pub(super) fn chars_left_out(&self) -> usize {
        let read = self.unseen.texts.iter().filter(|(node, _)| self.nodes.contains_key(node));
        read.filter(|(_, unseen)| unseen.is_left_out).map(|(_, unseen)| unseen.chars).sum()
    }
}
