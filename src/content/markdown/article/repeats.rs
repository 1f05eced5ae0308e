//! Leaves out the copies that a layout makes: a second one for narrow screens, a preview, or the slides with
//! which a carousel loops. What an author repeats stays, such as a refrain or a remark under each function.

use std::collections::{HashMap, HashSet};

use super::page::{Element, Page};
use super::purpose::Purpose;

/// A shorter text, such as a price, may be the same by chance.
const LEAST_SIZE: f32 = 30.0;
/// Within this many blocks, two copies of a title belong to one card.
const NEAR: usize = 3;

pub fn leave_out(page: &Page, kept: &mut [bool]) {
    leave_out_items(page, kept);
    leave_out_blocks(page, kept);
    if let Some(title) = page.title {
        kept[title] = true;
    }
}

/// Items with the text and the addresses of an earlier one. Without an address, they may be two lines of a bill.
fn leave_out_items(page: &Page, kept: &mut [bool]) {
    for list in &page.lists {
        let mut seen = HashSet::new();
        for item in list.iter().map(|item| &page.elements[*item]) {
            let blocks = &page.blocks[item.blocks.clone()];
            if blocks.iter().any(|block| block.copies == 1) || !kept[item.blocks.clone()].contains(&true) {
                continue;
            }
            let addresses =
                item.node.descendent_elements().filter_map(|one| one.attr("href").or(one.attr("src")));
            let addresses: Vec<_> = addresses.collect();
            let texts: Vec<_> = blocks.iter().map(|block| &block.text).collect();
            let is_row = item.stated.contains(Purpose::TABLE);
            if !is_row && !addresses.is_empty() && !seen.insert((texts, addresses)) {
                kept[item.blocks.clone()].fill(false);
            }
        }
    }
}

/// Blocks with the text of an earlier one, in other markup.
fn leave_out_blocks(page: &Page, kept: &mut [bool]) {
    let markup = |at: usize| page.lineage(page.blocks[at].owner).map(Element::kind);
    let mut firsts = HashMap::new();
    for (at, block) in page.blocks.iter().enumerate() {
        let is_verbatim = page.marks(at).intersects(Purpose::CODE | Purpose::TABLE | Purpose::QUOTE);
        if !kept[at] || block.size < LEAST_SIZE || is_verbatim {
            continue;
        }
        let first = *firsts.entry(&block.text).or_insert(at);
        // Without its title, a card would read as part of the one before.
        let is_title = block.linked > 0.0 || page.marks(at).contains(Purpose::HEADING);
        kept[at] = is_title && (at - first > NEAR || block.linked > page.blocks[first].linked)
            || markup(first).eq(markup(at));
    }
}
