//! What the markup around a block says about it.

use std::collections::HashMap;
use std::ops::Range;

use super::page::{Element, Page};
use super::purpose::Purpose;
use super::text::{Block, hash};

/// With this much prose, a page surely has a story.
const STORY_SIZE: f32 = 2500.0;
/// The most text in a form, or around a picture, that counts as beside it.
const WIDGET_SIZE: f32 = 400.0;
/// A teaser is a linked heading and a few lines.
const TEASER_SIZES: Range<f32> = 40.0..700.0;
/// How many of the elements around a block tell its kind.
const KIND_DEPTH: usize = 3;

pub struct Features<'a> {
    pub page: &'a Page<'a>,
    pub at: usize,
    pub block: &'a Block,
    /// The blocks of the innermost element that holds another block too.
    pub parent: Range<usize>,
    pub is_outside_main: bool,
    /// An `article` holds much of the page's prose, but not this block.
    pub is_outside_article: bool,
    /// The page names the text that an author wrote, and this block is not in it.
    pub is_outside_body: bool,
    /// How many blocks have the same tags and classes around them.
    pub of_its_kind: usize,
    pub is_in_item: bool,
    pub is_in_teaser: bool,
    pub is_beside_picture: bool,
    pub is_beside_field: bool,
    /// 1 if it has two of the title's terms.
    pub likeness_to_title: f32,
    /// How much prose the page has, from 0 to 1. With little, its links and teasers are its content.
    pub story: f32,
}

pub fn flag(is_so: bool) -> f32 {
    f32::from(u8::from(is_so))
}

impl<'a> Features<'a> {
    pub fn of_blocks(page: &'a Page) -> Vec<Self> {
        let is_main =
            |one: &&Element| one.stated.contains(Purpose::MAIN) && page.sizes.share(&one.blocks) > 0.1;
        let is_article = |one: &&Element| one.tag() == "article" && page.prose.share(&one.blocks) > 0.3;
        let (main, article) = (page.elements.iter().find(is_main), page.elements.iter().rfind(is_article));
        let is_outside = |element: Option<&Element>, at| element.is_some_and(|one| !one.blocks.contains(&at));
        let items =
            page.lists.iter().filter(|list| list.len() > 2).flatten().map(|item| &page.elements[*item]);
        let items = page.covered(items.filter(|item| page.sizes.of(&item.blocks) < TEASER_SIZES.end));
        let (teasers, pictures, fields) = (teasers(page), beside(page, "img"), beside(page, "input"));
        let title = page.title.map(|title| page.blocks[title].terms.as_slice()).unwrap_or_default();
        let story = (page.story_size() / STORY_SIZE).min(1.0);
        let has_body = (0..page.blocks.len()).any(|at| page.marks(at).contains(Purpose::BODY));
        let of_each_kind = of_each_kind(page);
        let features = |(at, block): (usize, &'a Block)| {
            let parent = page.lineage(block.owner).find(|one| one.blocks.len() > 1);
            let title_terms = block.terms.iter().filter(|term| title.binary_search(term).is_ok());
            Self {
                page,
                at,
                block,
                parent: parent.map_or(at..at + 1, |one| one.blocks.clone()),
                is_outside_main: is_outside(main, at),
                is_outside_article: is_outside(article, at),
                is_outside_body: has_body && !page.marks(at).contains(Purpose::BODY),
                of_its_kind: of_each_kind[at],
                is_in_item: items[at],
                is_in_teaser: teasers[at],
                is_beside_picture: pictures[at],
                is_beside_field: fields[at],
                likeness_to_title: title_terms.take(2).count() as f32 / 2.0,
                story,
            }
        };
        page.blocks.iter().enumerate().map(features).collect()
    }

    pub fn owner(&self) -> &Element<'a> {
        &self.page.elements[self.block.owner]
    }

    pub fn stated(&self, purpose: Purpose) -> f32 {
        flag(self.page.elements[self.block.holder].stated.intersects(purpose))
    }

    pub fn marked(&self, purpose: Purpose) -> f32 {
        flag(self.page.marks(self.at).intersects(purpose))
    }
}

fn of_each_kind(page: &Page) -> Vec<usize> {
    let kind = |block: &Block| {
        hash(page.lineage(block.owner).take(KIND_DEPTH).map(Element::kind).collect::<Vec<_>>())
    };
    let kinds: Vec<_> = page.blocks.iter().map(kind).collect();
    let mut counts = HashMap::new();
    kinds.iter().for_each(|kind| *counts.entry(kind).or_insert(0) += 1);
    kinds.iter().map(|kind| counts[kind]).collect()
}

fn beside(page: &Page, tag: &str) -> Vec<bool> {
    let found = page.elements.iter().enumerate().filter(|(_, one)| one.tag() == tag);
    let is_small = |one: &&Element| page.sizes.of(&one.blocks) < WIDGET_SIZE;
    page.covered(found.filter_map(|(at, _)| page.lineage(at).take_while(is_small).last()))
}

fn teasers(page: &Page) -> Vec<bool> {
    let is_headline = |block: &&Block| {
        page.elements[block.holder].stated.contains(Purpose::HEADING) && block.link_share() > 0.9
    };
    let teaser = |headline: &Block| {
        let rest = |one: &Element| page.sizes.of(&one.blocks) - headline.size;
        let card = page.lineage(headline.owner).find(|one| rest(one) > TEASER_SIZES.start);
        card.filter(|card| rest(card) < TEASER_SIZES.end)
    };
    page.covered(page.blocks.iter().filter(is_headline).filter_map(teaser))
}
