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
#[derive(Clone, Debug, Default)]
pub struct UnseenTexts {
    texts: HashMap<NodeId, Unseen>,
    /// Each name that is made of such a text, without and with what is left out.
    names: HashMap<NodeId, [String; 2]>,
}

/// `None` is for a text or a name that is as the tree gives it again.
#[derive(Default, Deserialize)]
pub struct UnseenUpdate {
    texts: Vec<(NodeId, Option<Unseen>)>,
    names: Vec<(NodeId, Option<[String; 2]>)>,
}

fn update<T>(known: &mut HashMap<NodeId, T>, changes: Vec<(NodeId, Option<T>)>) {
    for (node, change) in changes {
        match change {
            Some(now) => known.insert(node, now),
            None => known.remove(&node),
        };
    }
}

impl UnseenTexts {
    /// False if there are none.
    pub fn apply(&mut self, UnseenUpdate { texts, names }: UnseenUpdate) -> bool {
        let has_any = !texts.is_empty() || !names.is_empty();
        update(&mut self.texts, texts);
        update(&mut self.names, names);
        has_any
    }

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
