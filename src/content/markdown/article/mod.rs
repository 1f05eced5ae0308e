//! Finds the main content of a page.
//!
//! `page` holds its blocks of text, `scoring` rates each by its `features` and its `context`, `selection`
//! decides which stay, `repeats` drops the copies among them, and `pruning` takes out the rest.

mod context;
mod features;
mod page;
mod pruning;
mod purpose;
mod quotes;
mod repeats;
mod scoring;
mod selection;
mod split;
#[cfg(test)]
mod tests;
mod text;

use scraper::ElementRef;

use self::page::Page;
use self::purpose::Purpose;
pub use self::purpose::{is_navigation, is_site_furniture};
use super::clean::Cleaner;
use super::tree::{Kind, Node};

/// A shorter link that stands alone is an item of a menu.
const MENU_ITEM_SIZE: f32 = 25.0;

pub struct Article {
    pub blocks: Vec<Node>,
    /// The share of the page's text that is not in it, from 0 to 1. Menus, and what the page states to be
    /// a footer or an aside, do not count.
    left_out: f32,
}

impl Article {
    /// What is content is a guess, so the reader is told when it has cost most of the page.
    pub fn note(&self) -> Option<Node> {
        let percent = (self.left_out * 100.0).floor();
        let note = format!("(main left out {percent}% of the text. Omit main to read it.)");
        (self.left_out > 0.5).then(|| Node::new(Kind::Paragraph, vec![Node::text(note)]))
    }
}

pub fn extract(root: ElementRef, cleaner: &Cleaner) -> Article {
    let page = Page::new(root);
    let kept = selection::kept(&page, &scoring::scores(&page));
    if !kept.contains(&true) {
        return Article { blocks: cleaner.blocks(root), left_out: 0.0 };
    }
    let pruned = pruning::pruned(root.tree(), &page, &kept);
    let mut blocks = cleaner.blocks(pruned.get(root.id()).and_then(ElementRef::wrap).unwrap_or(root));
    quotes::shorten_repeated(&mut blocks);
    Article { blocks, left_out: left_out(&page, &kept) }
}

fn left_out(page: &Page, kept: &[bool]) -> f32 {
    let (mut inside, mut outside) = (0.0, 0.0);
    for (block, is_kept) in page.blocks.iter().zip(kept) {
        let is_menu_item = block.size < MENU_ITEM_SIZE && block.link_share() == 1.0;
        if *is_kept {
            inside += block.size;
        } else if !is_menu_item && !page.elements[block.holder].stated.intersects(Purpose::MARGIN) {
            outside += block.size;
        }
    }
    outside / (inside + outside)
}
