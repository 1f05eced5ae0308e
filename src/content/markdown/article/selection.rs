//! Decides which blocks are kept. Scores alone would leave holes that a reader cannot see, so whatever
//! belongs with a kept block is kept too.

use std::ops::Range;

use super::page::{Element, MOST_ROW_SIZE, PROSE_SIZE, Page, Sums};
use super::purpose::Purpose;
use super::repeats;

/// Even odds are at zero. The bar is higher since the rules here only add.
const LEAST_SCORE: f32 = 1.5;
/// Scores that find less text than this have not understood the page.
const LEAST_CONTENT: f32 = 200.0;
/// With this share of its text kept, a card, a post, a list or a table is content.
const LEAST_SHARE: f32 = 0.3;
/// How deep among the paragraphs of a text its lists, tables and code may be wrapped.
const MOST_WRAPPERS: usize = 7;

struct Selection<'a> {
    page: &'a Page<'a>,
    kept: Vec<bool>,
}

/// For each block, whether it is part of the main content.
pub fn kept(page: &Page, scores: &[f32]) -> Vec<bool> {
    let mut selection = Selection { page, kept: scores.iter().map(|score| *score > LEAST_SCORE).collect() };
    if selection.sizes().total() < LEAST_CONTENT {
        selection.keep_landmark();
    }
    selection.keep_paragraphs();
    selection.keep_items();
    selection.keep_rest_of_article();
    selection.keep_structures();
    selection.keep_headings();
    repeats::leave_out(page, &mut selection.kept);
    selection.kept
}

impl Selection<'_> {
    fn sizes(&self) -> Sums {
        let blocks = self.page.blocks.iter().zip(&self.kept);
        Sums::new(blocks.map(|(block, is_kept)| if *is_kept { block.size } else { 0.0 }))
    }

    fn share(&self, sizes: &Sums, element: &Element) -> f32 {
        sizes.of(&element.blocks) / self.page.sizes.of(&element.blocks).max(1.0)
    }

    /// The marks of furniture that the block has and `around` has not.
    fn furniture(&self, block: usize, around: &Element) -> Purpose {
        (self.page.marks(block) - around.marks()) & Purpose::FURNITURE
    }

    /// All of `main`, or else of the `article`s, or else of the page, but for its stated margins.
    fn keep_landmark(&mut self) {
        let page = self.page;
        let stated = |at: usize| page.elements[page.blocks[at].holder].stated;
        let is_present = |landmark: &Purpose| (0..page.blocks.len()).any(|at| stated(at).contains(*landmark));
        let landmark = [Purpose::MAIN, Purpose::ARTICLE].into_iter().find(is_present).unwrap_or_default();
        for (at, is_kept) in self.kept.iter_mut().enumerate() {
            *is_kept &= page.blocks[at].size >= PROSE_SIZE;
            *is_kept |= stated(at).contains(landmark) && !stated(at).intersects(Purpose::MARGIN);
        }
    }

    /// Whatever stands between the paragraphs of a text, and the sentences, code and tables around them.
    fn keep_paragraphs(&mut self) {
        let (page, sizes) = (self.page, self.sizes());
        let mut spans = vec![None::<Range<usize>>; page.elements.len()];
        for (at, block) in page.blocks.iter().enumerate() {
            if self.kept[at] && block.size - block.linked >= PROSE_SIZE {
                spans[page.container(block)].get_or_insert(at..at).end = at + 1;
            }
        }
        let data = Purpose::CODE | Purpose::TABLE;
        for (at, block) in page.blocks.iter().enumerate() {
            let may_be_wrapped = page.marks(at).intersects(data | Purpose::LIST | Purpose::QUOTE);
            let text = std::iter::successors(Some(page.container(block)), |one| page.elements[*one].parent)
                .take(if may_be_wrapped { MOST_WRAPPERS } else { 1 })
                .find_map(|one| Some((&page.elements[one], spans[one].as_ref()?)));
            let Some((text, span)) = text else { continue };
            let is_between = span.contains(&at) && block.copies < 3;
            let is_data = (page.marks(at) - text.marks()).intersects(data);
            self.kept[at] |= (is_between || block.link_share() < 0.5 && (block.ends_sentence() || is_data))
                && self.share(&sizes, text) > 0.5
                && self.furniture(at, text).is_empty();
        }
    }

    /// The last paragraphs of an `article` often have a wrapper of their own.
    fn keep_rest_of_article(&mut self) {
        let (page, sizes) = (self.page, self.sizes());
        let is_story = |one: &&Element| one.tag() == "article" && sizes.share(&one.blocks) > 0.5;
        let Some(article) = page.elements.iter().rfind(is_story) else { return };
        for at in article.blocks.clone().filter(|at| sizes.of(&(article.blocks.start..*at)) > LEAST_CONTENT) {
            let block = &page.blocks[at];
            let is_sentence = block.ends_sentence() && block.link_share() < 0.5 && block.earlier_copies == 0;
            self.kept[at] |= is_sentence && self.furniture(at, article).is_empty();
        }
    }

    /// It opens with a heading or an author, and is more than a plain `div`.
    fn is_section_or_post(&self, element: &Element) -> bool {
        let opening = self.page.marks(element.blocks.start) - element.marks();
        opening.intersects(Purpose::HEADING | Purpose::AUTHOR)
            && (element.tag() != "div" || element.node.attr("class").is_some())
    }

    /// Where most cards are content, all are, each with its title and its price. One long section or post
    /// outscores the others, so for those one is enough.
    fn keep_items(&mut self) {
        let (page, sizes) = (self.page, self.sizes());
        for list in &page.lists {
            let items = || list.iter().map(|item| &page.elements[*item]);
            let content: Vec<_> = items().filter(|item| self.share(&sizes, item) > LEAST_SHARE).collect();
            let Some(model) = content.first() else { continue };
            let is_listing = list.len() > 2 && content.len() * 2 > list.len();
            let is_part = self.is_section_or_post(model);
            let belongs = |item: &&Element| {
                let is_like_model = || {
                    self.is_section_or_post(item)
                        && !(item.marks() - model.marks()).intersects(Purpose::FURNITURE)
                        && item.blocks.clone().map(|at| page.blocks[at].linked).sum::<f32>() * 2.0
                            < page.sizes.of(&item.blocks)
                };
                is_listing || is_part && is_like_model()
            };
            let items: Vec<_> = items().filter(belongs).collect();
            for (item, at) in items.into_iter().flat_map(|item| item.blocks.clone().map(move |at| (item, at)))
            {
                let (block, furniture) = (&page.blocks[at], self.furniture(at, item));
                let is_label = block.copies > 2 && block.digit_share() == 0.0;
                let is_author =
                    furniture.contains(Purpose::AUTHOR) && block.linked > 0.0 && block.digit_share() < 0.5;
                self.kept[at] |= furniture.is_empty() && !is_label || is_author;
            }
        }
    }

    /// A table, a list or a piece of code is not given in part.
    fn keep_structures(&mut self) {
        let (page, sizes) = (self.page, self.sizes());
        for one in &page.elements {
            let least_share = match one.tag() {
                "pre" => 0.0,
                "tr" if page.sizes.of(&one.blocks) < MOST_ROW_SIZE => 0.0,
                "table" | "ul" | "ol" | "dl" | "blockquote" => LEAST_SHARE,
                _ => continue,
            };
            if self.share(&sizes, one) > least_share {
                for at in one.blocks.clone() {
                    self.kept[at] |= (self.furniture(at, one) - Purpose::METADATA).is_empty();
                }
            }
        }
    }

    /// The title, and the headings of what is kept.
    fn keep_headings(&mut self) {
        let page = self.page;
        for at in (1..page.blocks.len()).rev() {
            let furniture = self.furniture(at - 1, &page.elements[page.blocks[at].holder]);
            let is_heading = |at| page.marks(at).contains(Purpose::HEADING);
            // A run of linked headings is a list of other pages.
            let is_teaser = is_heading(at) && page.blocks[at - 1].link_share() > 0.9;
            self.kept[at - 1] |= self.kept[at] && is_heading(at - 1) && !is_teaser && furniture.is_empty();
        }
        if let Some(title) = page.title {
            self.kept[title] = true;
        }
    }
}
