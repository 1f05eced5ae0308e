//! Writes into a tree's texts the notation that the helper has chosen (`js/notation.js`), such as `10^6`.

use std::collections::HashMap;

use serde::Deserialize;

use super::item::Item;
use super::{Piece, Source};
use crate::content::matching::letters;
use crate::engine::{AxNode, NodeId, Role};

const STRIKE: &str = "~~";

/// How one element is written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Notation {
    /// Stands in place of its content.
    text: Option<String>,
    before: String,
    after: String,
    struck: bool,
    /// Its texts. With `text`, what the tree has in the element's place if it omits that.
    nodes: Vec<NodeId>,
    /// The control whose label it is part of, and how that label is written.
    label: Option<(NodeId, String)>,
}

#[derive(Default)]
struct Affixes {
    before: String,
    after: String,
    struck: bool,
}

/// Those of one document, by the nodes that they change.
#[derive(Default)]
pub(super) struct Notations<'a> {
    affixes: HashMap<NodeId, Affixes>,
    /// Each with whether it flows with the text around it.
    replacements: HashMap<NodeId, (&'a str, bool)>,
    labels: HashMap<NodeId, &'a str>,
    /// How many texts have got a notation so far, and how many elements have been replaced.
    marked: usize,
    pub replaced: usize,
}

impl<'a> Notations<'a> {
    pub fn of(source: &'a Source) -> Self {
        let mut all = Self::default();
        let mut marks: Vec<_> =
            source.marks.iter().filter_map(|(&id, mark)| Some((id, mark.notation.as_ref()?, mark))).collect();
        // Inner elements first, and the same order each time.
        marks.sort_by_key(|(id, notation, _)| (notation.nodes.len(), *id));
        for (id, notation, mark) in marks {
            all.labels.extend(notation.label.as_ref().map(|(control, text)| (*control, text.as_str())));
            if let Some(text) = &notation.text {
                let mut nodes = std::iter::once(&id)
                    .chain(&notation.nodes)
                    .filter(|node| source.nodes.contains_key(node));
                if let Some(&first) = nodes.next() {
                    all.replacements.insert(first, (text, mark.inline));
                    all.affixes.entry(first).or_default().struck |= notation.struck;
                }
                all.replacements.extend(nodes.map(|&node| (node, ("", true))));
                continue;
            }
            for (at, &node) in notation.nodes.iter().enumerate() {
                let affixes = all.affixes.entry(node).or_default();
                affixes.struck |= notation.struck;
                if at == 0 {
                    affixes.before.insert_str(0, &notation.before);
                }
                if at + 1 == notation.nodes.len() {
                    affixes.after.push_str(&notation.after);
                }
            }
        }
        all
    }

    pub fn replacement(&self, node: NodeId) -> Option<(&'a str, bool)> {
        self.replacements.get(&node).copied()
    }

    pub fn piece(&mut self, node: NodeId, text: &str) -> Piece {
        let Some(Affixes { before, after, struck }) = self.affixes.get(&node) else {
            return Piece { node, text: text.into(), ..Piece::default() };
        };
        self.marked += 1;
        Piece { node, text: surround(text, before, after), struck: *struck, ..Piece::default() }
    }

    /// A label's notation counts only while the label is what names the control.
    pub fn name_of<'n>(&'n self, node: &'n AxNode) -> &'n str {
        let label = self.labels.get(&node.id).filter(|label| letters(label) == letters(&node.name));
        label.copied().unwrap_or(&node.name)
    }

    pub fn counts(&self) -> (usize, usize) {
        (self.marked, self.replaced)
    }

    /// Gives an element that is named by its content the notation of that. `before` are the counts before the content.
    pub fn rename(&self, item: &mut Item, before: (usize, usize)) {
        let line = &item.line;
        if self.counts() == before || line.name.is_empty() || line.role.is_cell() || line.role == Role::Row {
            return;
        }
        let texts = item.inside().filter(|inner| !inner.is_guessed() && !inner.name.is_empty());
        let content = texts.map(|inner| inner.name.as_str()).collect::<Vec<_>>().join(" ");
        // A heading's texts get no lines of their own, so a formula must be in its name.
        let has_formula = line.role == Role::Heading && self.replaced != before.1;
        if !content.contains('\n') && (has_formula || letters(&content) == letters(&line.name)) {
            item.line.name = content;
        }
    }
}

/// The marks go inside any spaces at its ends.
fn surround(text: &str, before: &str, after: &str) -> String {
    let (lead, rest) = text.split_at(text.len() - text.trim_start().len());
    let (words, trail) = rest.split_at(rest.trim_end().len());
    [lead, before, words, after, trail].concat()
}

/// The text of a run, with one pair of marks around each stretch that is struck out.
pub(super) fn join_pieces(pieces: &[Piece]) -> String {
    let (mut text, mut rest) = (String::new(), pieces);
    while let Some(first) = rest.first() {
        let goes_on = |piece: &&Piece| first.struck && (piece.struck || piece.text.trim().is_empty());
        let (stretch, after) = rest.split_at(rest.iter().take_while(goes_on).count().max(1));
        if first.struck {
            text += &surround(
                &stretch.iter().map(|piece| piece.text.as_str()).collect::<String>(),
                STRIKE,
                STRIKE,
            );
        } else {
            text += &first.text;
        }
        rest = after;
    }
    text
}

/// A text without the marks of a line through all of it.
pub(super) fn unstruck(text: &str) -> &str {
    let inner = text.strip_prefix(STRIKE).and_then(|rest| rest.strip_suffix(STRIKE));
    inner.filter(|inner| !inner.contains(STRIKE)).unwrap_or(text)
}

/// What is struck out can be named as it is shown, and by its words alone.
pub(super) fn spellings(text: &str) -> impl Iterator<Item = &str> {
    std::iter::once(text).chain(Some(unstruck(text)).filter(|words| words.len() < text.len()))
}
