//! Splits a document into its elements and its blocks of text. It does not recurse, so any depth is safe.

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use scraper::ElementRef;

use super::super::clean::{is_block, is_unread};
use super::page::Element;
use super::purpose::Purpose;
use super::text::{self, Block};

#[derive(Default)]
struct Splitter<'a> {
    elements: Vec<Element<'a>>,
    blocks: Vec<Block>,
    /// Each open element, with the nearest block-level one.
    open: Vec<(usize, usize)>,
    is_in_block: bool,
}

pub fn split(root: ElementRef) -> (Vec<Element>, Vec<Block>) {
    let (mut splitter, mut unread) = (Splitter::default(), None);
    for edge in root.traverse() {
        match edge {
            Edge::Close(node) if unread == Some(node.id()) => unread = None,
            _ if unread.is_some() => {}
            Edge::Close(node) => ElementRef::wrap(node).into_iter().for_each(|one| splitter.close(one)),
            Edge::Open(node) => match ElementRef::wrap(node) {
                Some(element) if is_unread(element) || stands_for_hidden_text(element) => {
                    unread = Some(node.id())
                }
                Some(element) => splitter.open(element),
                None => splitter.add_text(node.id(), node.value().as_text().map_or("", |text| text)),
            },
        }
    }
    text::finish(&mut splitter.blocks);
    (splitter.elements, splitter.blocks)
}

/// `js/serialize.js` writes such a note in place of a block that the page hides.
pub fn stands_for_hidden_text(element: ElementRef) -> bool {
    element.attr("data-hidden-text").is_some()
}

impl<'a> Splitter<'a> {
    fn open(&mut self, node: ElementRef<'a>) {
        let (at, outer) = (self.elements.len(), self.open.last().copied());
        let parent = outer.map(|(parent, _)| &self.elements[parent]);
        let (stated, path) = parent.map(|parent| (parent.stated, parent.path)).unwrap_or_default();
        self.is_in_block &= !is_block(node);
        self.open.push((at, outer.filter(|_| !is_block(node)).map_or(at, |(_, owner)| owner)));
        self.elements.push(Element {
            node,
            parent: outer.map(|(parent, _)| parent),
            blocks: self.blocks.len()..self.blocks.len(),
            stated: stated | Purpose::stated(node),
            named: Purpose::empty(),
            path: text::hash((path, node.value().name())),
        });
    }

    fn close(&mut self, node: ElementRef) {
        self.is_in_block &= !is_block(node);
        if let (Some((at, _)), Some(&(parent, _))) = (self.open.pop(), self.open.last()) {
            self.cover(parent, self.elements[at].blocks.clone());
        }
    }

    fn cover(&mut self, element: usize, blocks: std::ops::Range<usize>) {
        let held = &mut self.elements[element].blocks;
        if !blocks.is_empty() {
            *held = held.start.min(blocks.start)..blocks.end;
        }
    }

    fn add_text(&mut self, node: NodeId, text: &str) {
        let (size, Some(&(inner, owner))) = (text::size_of(text), self.open.last()) else { return };
        if size > 0.0 && !std::mem::replace(&mut self.is_in_block, true) {
            self.blocks.push(Block { owner, holder: inner, ..Block::default() });
        }
        let Some(block) = self.blocks.last_mut().filter(|_| self.is_in_block) else { return };
        block.text.push_str(text);
        if size == 0.0 {
            return;
        }
        block.nodes.push(node);
        block.size += size;
        if self.elements[inner].stated.contains(Purpose::LINK) {
            block.linked += size;
        }
        // What was opened after the holder cannot hold the text before it.
        let earlier = self.open.partition_point(|(at, _)| *at <= block.holder);
        block.holder = self.open[earlier.saturating_sub(1)].0;
        self.cover(inner, self.blocks.len() - 1..self.blocks.len());
    }
}
