//! Where the first round of scoring found content, and how a block stands to that.

use std::collections::HashMap;
use std::ops::Range;

use super::features::{Features, flag};
use super::page::{Page, Sums};
use super::purpose::Purpose;

pub struct FirstRound {
    scores: Vec<f32>,
    chances: Vec<f32>,
    /// Each block's size times its chance.
    content: Sums,
    /// The content and the size of the blocks on each path of tags.
    paths: HashMap<u64, (f32, f32)>,
    /// For each term, the summed chances of the blocks that have it.
    terms: HashMap<u64, f32>,
    /// The blocks of the innermost element with most of the content.
    pub core: Range<usize>,
    /// Those of the innermost element with the title and much of the content.
    pub titled: Range<usize>,
    /// Those of the element with the most content in its own paragraphs.
    pub body: Range<usize>,
    /// The blocks from the first share bar or author's box that follows most of the content.
    pub after_credits: Range<usize>,
    /// Likewise, from the first links to other pages.
    pub after_related: Range<usize>,
    /// The share of the content in the body's paragraphs: high in a story, and low in a listing.
    pub focus: f32,
    /// The share of the core's text that is content.
    pub density: f32,
}

impl FirstRound {
    pub fn new(page: &Page, scores: Vec<f32>) -> Self {
        let chances: Vec<_> = scores.iter().map(|score| 1.0 / (1.0 + (-score).exp())).collect();
        let content = Sums::new(page.blocks.iter().zip(&chances).map(|(block, chance)| block.size * chance));
        let (mut paths, mut terms) = (HashMap::new(), HashMap::new());
        let mut in_paragraphs = vec![0.0; page.elements.len()];
        for (block, chance) in page.blocks.iter().zip(&chances) {
            let path = paths.entry(page.elements[block.owner].path).or_insert((0.0, 0.0));
            *path = (path.0 + block.size * chance, path.1 + block.size);
            in_paragraphs[page.container(block)] += block.size * chance;
            for term in block.terms.iter().filter(|_| block.earlier_copies == 0) {
                *terms.entry(*term).or_insert(0.0) += chance;
            }
        }
        let innermost = |holds: &dyn Fn(&Range<usize>) -> bool| {
            page.elements.iter().map(|one| one.blocks.clone()).rfind(holds).unwrap_or(0..page.blocks.len())
        };
        let core = innermost(&|blocks| content.share(blocks) > 0.6);
        let has_title = |blocks: &Range<usize>| page.title.is_none_or(|title| blocks.contains(&title));
        let body = page.elements.iter().zip(in_paragraphs).max_by(|left, right| left.1.total_cmp(&right.1));
        let (body, in_body) = body.map(|(body, content)| (body.blocks.clone(), content)).unwrap_or_default();
        let after = |purpose: Purpose| {
            let mut blocks = page.title.unwrap_or(0)..page.blocks.len();
            let end = blocks.find(|at| page.marks(*at).intersects(purpose) && content.share(&(0..*at)) > 0.5);
            end.map_or(0..0, |end| end..page.blocks.len())
        };
        Self {
            after_credits: after(Purpose::SHARING | Purpose::AUTHOR),
            after_related: after(Purpose::RELATED),
            titled: innermost(&|blocks| {
                has_title(blocks) && content.share(blocks) > if page.title.is_some() { 0.4 } else { 0.8 }
            }),
            focus: in_body / content.total().max(1.0),
            density: content.of(&core) / page.sizes.of(&core).max(1.0),
            core,
            body,
            scores,
            chances,
            content,
            paths,
            terms,
        }
    }
}

pub struct Context<'a> {
    pub own: &'a Features<'a>,
    pub first: &'a FirstRound,
}

impl Context<'_> {
    pub fn own_score(&self) -> f32 {
        self.first.scores[self.own.at]
    }

    pub fn chance_of_next(&self) -> f32 {
        self.first.chances.get(self.own.at + 1).copied().unwrap_or(0.0)
    }

    pub fn is_in(&self, blocks: &Range<usize>) -> f32 {
        flag(blocks.contains(&self.own.at))
    }

    /// The share of the content that comes before the block.
    pub fn content_before(&self) -> f32 {
        self.first.content.share(&(0..self.own.at))
    }

    /// The share of its terms that other content has too.
    pub fn likeness_to_content(&self) -> f32 {
        let (terms, chance) = (&self.own.block.terms, self.first.chances[self.own.at]);
        let elsewhere = terms.iter().filter_map(|term| self.first.terms.get(term)).map(|all| all - chance);
        elsewhere.map(|chances| chances.clamp(0.0, 1.0)).sum::<f32>() / (terms.len() + 1) as f32
    }

    /// How much of the text on its path of tags is content.
    pub fn density_of_like_blocks(&self) -> f32 {
        let (content, size) = self.path();
        content / size.max(1.0)
    }

    /// How much of the page's text is on that path.
    pub fn share_of_like_blocks(&self) -> f32 {
        self.path().1 / self.own.page.sizes.total().max(1.0)
    }

    fn path(&self) -> (f32, f32) {
        self.first.paths.get(&self.own.owner().path).copied().unwrap_or_default()
    }
}
