//! Ranks a page's passages for a query in ordinary words, by BM25 over word stems.

use std::slice;

use super::query::{level, path_heading};
use super::render;
use super::terms::Terms;
use super::tree::{Kind, Node, linked_size, plain_text};

const PASSAGE_BYTES: usize = 550;
const ANSWER_BYTES: usize = 2200;
/// A passage that scores below this share of the best one is left out.
const LEAST_SHARE: f64 = 0.55;
/// BM25's usual constants.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.6;

struct Passage<'a> {
    path: Vec<&'a Node>,
    blocks: Vec<Node>,
}

fn size(blocks: &[Node]) -> usize {
    plain_text(blocks).len()
}

/// Divides a long block into blocks of its kind. A table's header and a definition's term stand in each.
fn pieces(block: &Node) -> Vec<Node> {
    let repeated = match block.kind {
        _ if size(slice::from_ref(block)) <= PASSAGE_BYTES => return vec![block.clone()],
        Kind::Paragraph if size(slice::from_ref(block)) <= 2 * PASSAGE_BYTES => return vec![block.clone()],
        Kind::Code { .. } => {
            let lines = block.source().split_inclusive('\n').map(Node::text).collect();
            let joined = |lines: Vec<Node>| {
                lines
                    .iter()
                    .map(|line| if let Kind::Text(text) = &line.kind { text.as_str() } else { "" })
                    .collect::<String>()
            };
            return runs(lines)
                .into_iter()
                .map(|lines| Node::new(block.kind.clone(), vec![Node::text(joined(lines))]))
                .collect();
        }
        Kind::Text(ref text) => {
            let sentences = text.split_inclusive(". ").flat_map(|part| part.split_inclusive('。'));
            return sentences.map(Node::text).collect();
        }
        Kind::Table | Kind::Definition => 1,
        Kind::List | Kind::Item { .. } | Kind::Meaning | Kind::Quote | Kind::Paragraph => 0,
        _ => return vec![block.clone()],
    };
    let (head, rest) = block.children.split_at(repeated.min(block.children.len()));
    let runs = runs(rest.iter().flat_map(pieces).collect());
    runs.into_iter().map(|run| Node::new(block.kind.clone(), [head, &run].concat())).collect()
}

/// Gathers neighbours up to the size of a passage. What a colon announces stays with it.
fn runs(blocks: Vec<Node>) -> Vec<Vec<Node>> {
    let (mut all, mut bytes, mut announces): (Vec<Vec<Node>>, _, _) = (Vec::new(), 0, false);
    for block in blocks {
        let text = plain_text(slice::from_ref(&block));
        bytes += text.len();
        let room = if announces { 2 * PASSAGE_BYTES } else { PASSAGE_BYTES };
        announces = text.ends_with(':') && !block.is_inline();
        match all.last_mut() {
            Some(run) if bytes <= room => run.push(block),
            _ => {
                bytes = text.len();
                all.push(vec![block]);
            }
        }
    }
    all
}

fn divide(blocks: &[Node]) -> Vec<Passage<'_>> {
    let (mut all, mut path) = (Vec::new(), Vec::<&Node>::new());
    for mut section in blocks.chunk_by(|_, next| level(next).is_none()) {
        if let Some((heading, body)) = section.split_first().filter(|(first, _)| level(first).is_some()) {
            path.retain(|outer| level(outer) < level(heading));
            path.push(heading);
            section = body;
        }
        let runs = runs(section.iter().flat_map(pieces).collect());
        all.extend(runs.into_iter().map(|blocks| Passage { path: path.clone(), blocks }));
    }
    all
}

/// What a passage has of the terms.
struct Counts {
    /// A word in the passage's own heading counts twice, and one in a heading above that half.
    by_term: Vec<f64>,
    /// The terms that closely follow the one before them in the query.
    paired: Vec<usize>,
    length: f64,
    /// A table of contents has the words, and not the answer.
    is_menu: bool,
}

fn count(passage: &Passage, terms: &Terms) -> Counts {
    let (body, mut by_term) = (terms.in_text(&plain_text(&passage.blocks)), vec![0.0; terms.count]);
    body.iter().flatten().for_each(|&term| by_term[term] += 1.0);
    for (height, heading) in passage.path.iter().rev().enumerate() {
        let weight = if height == 0 { 2.0 } else { 0.5 };
        terms
            .in_text(&plain_text(&heading.children))
            .into_iter()
            .flatten()
            .for_each(|term| by_term[term] += weight);
    }
    let follows = |term: &usize| {
        (1..body.len())
            .any(|at| body[at] == Some(*term) && body[at.saturating_sub(3)..at].contains(&Some(term - 1)))
    };
    Counts {
        paired: (1..by_term.len()).filter(follows).collect(),
        by_term,
        length: body.len() as f64,
        is_menu: 2 * linked_size(&passage.blocks) > size(&passage.blocks),
    }
}

/// The best passages under their heading paths, after a line that says that they are no literal matches.
pub fn passages(blocks: &[Node], query: &str) -> Vec<Node> {
    let (all, terms) = (divide(blocks), Terms::new(query, &plain_text(blocks)));
    let counts: Vec<_> = all.iter().map(|passage| count(passage, &terms)).collect();
    let total = counts.len() as f64;
    let mean_length = counts.iter().map(|one| one.length).sum::<f64>() / total;
    let holders = |term: usize| counts.iter().filter(|one| one.by_term[term] > 0.0).count() as f64;
    let rarity: Vec<_> = (0..terms.count)
        .map(holders)
        .map(|holders| (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln())
        .collect();
    let score = |one: &Counts| {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * one.length / mean_length.max(1.0));
        let single = one
            .by_term
            .iter()
            .zip(&rarity)
            .map(|(count, rarity)| rarity * count * (SATURATION + 1.0) / (count + damping));
        let paired = one.paired.iter().map(|&term| rarity[term].min(rarity[term - 1]) / 2.0);
        let has_enough = one.by_term.iter().filter(|count| **count > 0.0).count() >= terms.least;
        has_enough.then(|| single.chain(paired).sum::<f64>() * if one.is_menu { 0.5 } else { 1.0 })
    };
    let mut scored: Vec<_> =
        counts.iter().zip(all).filter_map(|(one, passage)| Some((score(one)?, passage))).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let Some(&(best, _)) = scored.first() else { return Vec::new() };
    let mut found =
        vec![Node::new(Kind::Paragraph, vec![Node::text("(No exact match. The closest passages:)")])];
    let mut bytes = 0;
    for (_, Passage { path, blocks }) in
        scored.into_iter().take_while(|(score, _)| *score >= best * LEAST_SHARE)
    {
        let shown = [vec![path_heading(&path)], blocks].concat();
        let is_first = bytes == 0;
        bytes += render::markdown(&shown).len();
        if bytes > ANSWER_BYTES && !is_first {
            break;
        }
        found.extend(shown);
    }
    found
}
