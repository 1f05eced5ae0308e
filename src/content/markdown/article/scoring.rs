//! How likely each block is to be content: two rounds of logistic regression.
//!
//! The weights were fitted together, so fit them again after changing a sign. docs/data.md has the method.

use super::context::{Context, FirstRound};
use super::features::{Features, flag};
use super::page::Page;
use super::purpose::Purpose as P;

/// A weight, and a value that is mostly between 0 and 1.
type OwnSign = (f32, fn(&Features) -> f32);
type ContextSign = (f32, fn(&Context) -> f32);

/// The first round looks at the block and its markup.
#[rustfmt::skip]
const OWN: &[OwnSign] = &[
    ( 0.2, |_| 1.0),
    // Its text
    ( 0.9, |b| flag(b.block.ends_sentence())),
    ( 0.1, |b| flag(b.block.text.contains([',', '，', '、', '،']))),
    (-1.9, |b| flag(b.block.is_cut_short())),
    (-1.1, |b| b.block.digit_share()),
    (-0.8, |b| flag(b.block.earlier_copies > 0)),
    ( 0.6, |b| b.likeness_to_title),
    (-1.0, |b| b.block.link_share() * b.story),
    // Its place
    (-1.2, |b| flag(b.page.title.is_some_and(|title| b.at <= title))),
    (-1.0, |b| b.page.prose.share(&(0..b.at))),
    (-1.1, |b| b.page.sizes.share(&(0..b.at)).powi(8)),
    ( 1.3, |b| b.page.prose.share(&b.parent).sqrt()),
    (-1.1, |b| flag(b.is_outside_main)),
    (-1.1, |b| flag(b.is_outside_article)),
    ( 0.3, |b| flag(b.is_in_item)),
    (-0.6, |b| flag(b.is_in_teaser) * (2.0 * b.story - 1.0)),
    (-0.2, |b| flag(b.is_beside_picture)),
    (-1.3, |b| 1.0 / b.of_its_kind as f32),
    (-0.7, |b| flag(b.is_outside_body)),
    (-0.3, |b| flag(b.is_beside_field)),
    // Its tags and roles
    ( 0.5, |b| flag(b.owner().tag() == "p")),
    ( 0.6, |b| b.stated(P::HEADING)),
    ( 0.6, |b| b.stated(P::CODE | P::TABLE | P::QUOTE)),
    ( 0.3, |b| b.stated(P::ARTICLE)),
    (-1.3, |b| b.stated(P::NAVIGATION)),
    (-0.1, |b| b.stated(P::CONTROL)),
    (-0.4, |b| b.stated(P::ITALIC)),
    // Those, or its classes and ids
    (-0.6, |b| b.marked(P::HEADER)),
    (-3.7, |b| b.marked(P::FOOTER)),
    (-1.9, |b| b.marked(P::ASIDE)),
    (-2.0, |b| b.marked(P::OVERLAY)),
    (-0.9, |b| b.marked(P::NAVIGATION | P::CONTROL | P::SHARING)),
    (-1.2, |b| b.marked(P::RELATED)),
    (-0.9, |b| b.marked(P::PROMOTION)),
    (-4.5, |b| b.marked(P::COMMENT)),
    (-1.6, |b| b.marked(P::REVIEW)),
    (-0.4, |b| b.marked(P::METADATA | P::AUTHOR)),
    (-1.8, |b| b.marked(P::CAPTION)),
];

/// The second looks at how the block and those around it did in the first.
#[rustfmt::skip]
const CONTEXT: &[ContextSign] = &[
    ( 2.3, |_| 1.0),
    ( 2.2, |c| c.own_score()),
    ( 0.8, |c| c.chance_of_next()),
    ( 1.6, |c| c.chance_of_next() * c.own.stated(P::HEADING)),
    ( 3.2, |c| c.density_of_like_blocks()),
    ( 0.8, |c| c.share_of_like_blocks().sqrt()),
    ( 3.0, |c| c.likeness_to_content()),
    ( 4.7, |c| c.is_in(&c.first.titled)),
    ( 1.9, |c| c.is_in(&c.first.body)),
    ( 1.1, |c| c.is_in(&c.first.core) * c.first.focus),
    (-2.2, |c| (1.0 - c.content_before()).powi(16)),
    (-2.4, |c| c.content_before().powi(8)),
    (-5.6, |c| c.own.block.link_share() * c.first.focus),
    ( 0.8, |c| c.own.marked(P::COMMENT)),
    (-1.4, |c| c.own.marked(P::CAPTION)),
    (-3.7, |c| c.own.marked(P::FURNITURE) * c.first.focus),
    (-3.6, |c| (1.0 - c.is_in(&c.first.body)) * c.first.focus),
    (-2.2, |c| flag(c.own.block.copies > 2)),
    (-0.9, |c| 1.0 / c.own.of_its_kind as f32),
    (-0.5, |c| flag(c.own.is_outside_body)),
    (-0.7, |c| c.is_in(&c.first.after_credits)),
    (-0.6, |c| c.is_in(&c.first.after_related)),
    (-0.9, |c| c.own.story),
    (-1.0, |c| flag(c.own.at < c.first.body.start) * c.first.focus),
    // The clearer a page's story is, the less else is kept.
    (-3.4, |c| c.first.focus),
    (-4.8, |c| c.first.density),
];

/// For each block, a score that is higher the more likely it is content.
pub fn scores(page: &Page) -> Vec<f32> {
    let blocks = Features::of_blocks(page);
    let own_score = |block| OWN.iter().map(|(weight, sign)| weight * sign(block)).sum();
    let first = FirstRound::new(page, blocks.iter().map(own_score).collect());
    let score =
        |own| CONTEXT.iter().map(|(weight, sign)| weight * sign(&Context { own, first: &first })).sum();
    blocks.iter().map(score).collect()
}
