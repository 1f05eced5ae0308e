//! A page as a list of text blocks, with the elements that hold them.

use std::collections::BTreeMap;
use std::ops::Range;

use scraper::ElementRef;

use super::purpose::Purpose;
use super::split::split;
use super::text::Block;

/// A block with this much text outside links is prose.
pub const PROSE_SIZE: f32 = 80.0;
/// A larger row of a table lays out the page.
pub const MOST_ROW_SIZE: f32 = 1500.0;
/// With less prose beside them, comments are what the page is for.
const LEAST_STORY: f32 = 300.0;
/// Keeps the work on an absurdly deep page in proportion to its size.
const MOST_ANCESTORS: usize = 64;

pub struct Page<'a> {
    /// In document order, so a parent comes before its children.
    pub elements: Vec<Element<'a>>,
    pub blocks: Vec<Block>,
    /// The first block of the heading that names the page.
    pub title: Option<usize>,
    /// Each has two or more siblings of one kind, with several blocks each: cards, posts or rows.
    pub lists: Vec<Vec<usize>>,
    pub sizes: Sums,
    pub prose: Sums,
}

pub struct Element<'a> {
    pub node: ElementRef<'a>,
    pub parent: Option<usize>,
    /// The blocks whose text lies in it, in whole or in part.
    pub blocks: Range<usize>,
    /// By itself or by an ancestor.
    pub stated: Purpose,
    pub named: Purpose,
    /// The same for elements that are reached through the same tags.
    pub path: u64,
}

impl Element<'_> {
    pub fn tag(&self) -> &str {
        self.node.value().name()
    }

    /// Its tag and its first class, which the items of a list share.
    pub fn kind(&self) -> (&str, Option<&str>) {
        (self.tag(), self.node.attr("class").and_then(|classes| classes.split_whitespace().next()))
    }

    pub fn marks(&self) -> Purpose {
        self.stated | self.named
    }
}

/// Running totals of a value that each block has.
pub struct Sums(Vec<f64>);

impl Sums {
    pub fn new(values: impl Iterator<Item = f32>) -> Self {
        let totals = values.scan(0.0, |total, value| {
            *total += f64::from(value);
            Some(*total)
        });
        Self(std::iter::once(0.0).chain(totals).collect())
    }

    pub fn of(&self, blocks: &Range<usize>) -> f32 {
        (self.0[blocks.end] - self.0[blocks.start]) as f32
    }

    pub fn total(&self) -> f32 {
        self.of(&(0..self.0.len() - 1))
    }

    pub fn share(&self, blocks: &Range<usize>) -> f32 {
        self.of(blocks) / self.total().max(1.0)
    }
}

impl<'a> Page<'a> {
    pub fn new(root: ElementRef<'a>) -> Self {
        let (elements, blocks) = split(root);
        let sizes = Sums::new(blocks.iter().map(|block| block.size));
        let unlinked = blocks.iter().map(|block| block.size - block.linked);
        let prose = Sums::new(unlinked.map(|size| if size < PROSE_SIZE { 0.0 } else { size }));
        let mut page = Self { lists: lists(&elements), elements, blocks, title: None, sizes, prose };
        page.read_names();
        page.title = page.find_title();
        page
    }

    /// The element, then its ancestors.
    pub fn lineage(&self, element: usize) -> impl Iterator<Item = &Element<'a>> {
        let parent = |one: &&Element| self.elements.get(one.parent?);
        std::iter::successors(self.elements.get(element), parent).take(MOST_ANCESTORS)
    }

    /// The element of which the block is a paragraph.
    pub fn container(&self, block: &Block) -> usize {
        let owner = &self.elements[block.owner];
        owner.parent.filter(|_| owner.blocks.len() == 1).unwrap_or(block.owner)
    }

    pub fn marks(&self, block: usize) -> Purpose {
        self.elements[self.blocks[block].holder].marks()
    }

    /// For each block, whether it lies in one of the elements.
    pub fn covered<'b>(&self, elements: impl Iterator<Item = &'b Element<'b>>) -> Vec<bool> {
        let mut covered = vec![false; self.blocks.len()];
        elements.for_each(|element| covered[element.blocks.clone()].fill(true));
        covered
    }

    /// The prose outside comments and margins.
    pub fn story_size(&self) -> f32 {
        let beside = Purpose::COMMENT | Purpose::FOOTER | Purpose::ASIDE | Purpose::OVERLAY;
        let story = (0..self.blocks.len()).filter(|at| !self.marks(*at).intersects(beside));
        story.map(|at| self.prose.of(&(at..at + 1))).sum()
    }

    fn is_in_data_row(&self, element: usize) -> bool {
        let is_in_table = self.elements[element].stated.contains(Purpose::TABLE);
        let row = self.lineage(element).take_while(|_| is_in_table).find(|one| one.tag() == "tr");
        row.is_some_and(|row| row.blocks.len() > 1 && self.sizes.of(&row.blocks) < MOST_ROW_SIZE)
    }

    fn read_names(&mut self) {
        let mut is_thread = false;
        for at in 0..self.elements.len() {
            let Element { node, parent, ref blocks, stated, .. } = self.elements[at];
            let (named, prose) = (Purpose::named(node), self.prose.share(blocks));
            is_thread |= named.contains(Purpose::THREAD) && prose > 0.5;
            // The class of a token or a cell says what kind of data it is, and a wrapper's what else it holds.
            let is_data = stated.contains(Purpose::CODE) || self.is_in_data_row(at);
            let own = match named {
                _ if is_data || self.sizes.share(blocks) > 0.9 => Purpose::empty(),
                _ if prose > 0.6 => named & (Purpose::COMMENT | Purpose::BODY),
                _ => named,
            };
            self.elements[at].named = own | parent.map(|at| self.elements[at].named).unwrap_or_default();
        }
        if is_thread || self.story_size() < LEAST_STORY {
            self.elements.iter_mut().for_each(|element| element.named.remove(Purpose::COMMENT));
        }
    }

    /// The first `h1` that is least like a logo.
    fn find_title(&self) -> Option<usize> {
        let titles = self.elements.iter().filter(|one| one.tag() == "h1" && !one.blocks.is_empty());
        let doubts = |title: &&Element| {
            let margins = Purpose::MARGIN | Purpose::OVERLAY;
            let is_inside = title.stated.intersects(Purpose::MAIN | Purpose::ARTICLE);
            (title.marks().intersects(margins), !is_inside, self.blocks[title.blocks.start].linked > 0.0)
        };
        titles.min_by_key(doubts).map(|title| title.blocks.start)
    }
}

fn lists(elements: &[Element]) -> Vec<Vec<usize>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for (at, one) in elements.iter().enumerate().filter(|(_, one)| one.blocks.len() > 1) {
        kinds.entry((one.parent, one.kind())).or_default().push(at);
    }
    kinds.into_values().filter(|items| items.len() > 1).collect()
}
