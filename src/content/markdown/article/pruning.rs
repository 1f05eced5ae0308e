//! Takes the blocks that are not kept out of a copy of the document.

use std::collections::HashSet;

use ego_tree::Tree;
use scraper::{ElementRef, Node};

use super::super::clean::is_block;
use super::features::flag;
use super::page::{Element, Page, Sums};
use super::purpose::Purpose;
use super::split::stands_for_hidden_text;

const MOST_CAPTION_BLOCKS: usize = 8;

pub fn pruned(document: &Tree<Node>, page: &Page, kept: &[bool]) -> Tree<Node> {
    // Left empty, it still parts the lines around it, and still takes its number in a list.
    let is_emptied = |one: &Element| is_block(one.node) && !one.blocks.is_empty() && one.tag() != "tr";
    let elements = page.elements.iter().zip(staying(page, kept));
    let elements = elements.filter(|(element, stays)| !stays && !is_emptied(element));
    let blocks = page.blocks.iter().zip(kept).filter(|(_, is_kept)| !**is_kept);
    let texts = blocks.flat_map(|(block, _)| block.nodes.iter().copied());
    let notes = document.nodes().filter_map(ElementRef::wrap).filter(|one| stands_for_hidden_text(*one));
    let texts = texts.chain(notes.flat_map(|note| note.children().map(|text| text.id())));
    let mut copy = document.clone();
    for id in elements.map(|(element, _)| element.node.id()).chain(texts) {
        if let Some(mut node) = copy.get_mut(id) {
            node.detach();
        }
    }
    copy
}

/// For each element, whether it stays.
fn staying(page: &Page, kept: &[bool]) -> Vec<bool> {
    let counts = Sums::new(kept.iter().copied().map(flag));
    let has_kept = |element: &Element| counts.of(&element.blocks) > 0.0;
    let mut stays: Vec<_> = page.elements.iter().map(has_kept).collect();
    let links = page.elements.iter().filter(|one| one.tag() == "a" && has_kept(one));
    let targets: HashSet<_> = links.filter_map(|link| link.node.attr("href")).collect();
    for (at, element) in page.elements.iter().enumerate() {
        let Some(parent) = element.parent else { continue };
        let around = &page.elements[parent];
        let is_widget = (element.marks() - around.marks())
            .intersects(Purpose::SHARING | Purpose::PROMOTION | Purpose::MARGIN);
        // A picture, a rule or a break goes with the text beside it.
        let place = element.blocks.start;
        let beside = place.saturating_sub(1).max(around.blocks.start)..(place + 1).min(around.blocks.end);
        let is_figure = || {
            let is_caption = |block| page.marks(block).contains(Purpose::CAPTION);
            around.blocks.len() <= MOST_CAPTION_BLOCKS && around.blocks.clone().all(is_caption)
        };
        stays[at] = match element.tag() {
            // Without it, the cells after it would move to other columns.
            "td" | "th" => stays[parent],
            _ if !element.blocks.is_empty() => continue,
            "a" if repeats_link(element, &targets) => false,
            "img" if is_only_described(page, at) => false,
            _ if around.blocks.is_empty() => stays[parent],
            _ if is_widget => false,
            _ if is_figure() => {
                page.lineage(parent).skip(1).find(|one| one.blocks != around.blocks).is_some_and(has_kept)
            }
            _ => counts.of(&beside) > 0.0,
        };
    }
    for (at, element) in page.elements.iter().enumerate().rev() {
        if let Some(parent) = element.parent {
            stays[parent] |= stays[at];
        }
    }
    stays
}

fn has_address(picture: ElementRef) -> bool {
    picture.attr("src").is_some_and(|address| !address.is_empty() && !address.starts_with("data:"))
}

/// A card often has several links to one page. One without text or a picture adds nothing.
fn repeats_link(link: &Element, targets: &HashSet<&str>) -> bool {
    link.node.attr("href").is_some_and(|target| targets.contains(target))
        && !link.node.descendent_elements().any(has_address)
}

/// A picture without an address is written as its description, which is a caption. In a line of text or in a
/// table it stands for a word, a formula or a tick.
fn is_only_described(page: &Page, at: usize) -> bool {
    let picture = &page.elements[at];
    let owner = page.lineage(at).find(|one| is_block(one.node));
    let owns_text = |owner: &Element| {
        let place = picture.blocks.start;
        let mut beside = page.blocks.iter().skip(place.saturating_sub(1)).take(2);
        beside.any(|block| page.elements[block.owner].node == owner.node)
    };
    !has_address(picture.node) && !picture.stated.contains(Purpose::TABLE) && !owner.is_some_and(owns_text)
}
