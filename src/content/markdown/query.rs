//! Picks the passages that match a query, each with just enough around it to be understood.

use std::cmp::Reverse;
use std::slice;

use super::ranking;
use super::terms::{is_question, normalise};
use super::tree::{Kind, Node, plain_text};

/// A section, item or definition this short is shown whole.
const SHORT_BYTES: usize = 400;
/// How much is shown of what follows a matching heading or term.
const OPENING_BYTES: usize = 2000;
/// A code block longer than this is a whole file, of which only the lines around a match are shown.
const LONG_CODE_BYTES: usize = 4000;
const CODE_CONTEXT_LINES: usize = 3;
const GAP: &str = "…";

/// Where the query was found, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Scattered,
    Mentioned,
    /// Inside a longer word of a heading or term.
    InTitle,
    Titled,
}

/// Normalised strings that must all be present.
struct Needles<'a>(Vec<&'a str>);

impl Needles<'_> {
    fn all_in(&self, text: &str) -> bool {
        self.0.iter().all(|needle| text.contains(needle))
    }

    fn any_in(&self, text: &str) -> bool {
        self.0.iter().any(|needle| text.contains(needle))
    }

    fn missing_from(&self, text: &str) -> Self {
        Self(self.0.iter().copied().filter(|needle| !text.contains(needle)).collect())
    }

    fn rank_in_title(&self, title: &str) -> Rank {
        let is_word_part = |letter: char| letter.is_alphanumeric() || letter == '_';
        let stands_alone = |needle: &&str| {
            title.match_indices(needle).any(|(start, _)| {
                !title[..start].ends_with(is_word_part)
                    && !title[start + needle.len()..].starts_with(is_word_part)
            })
        };
        if self.0.iter().all(stands_alone) { Rank::Titled } else { Rank::InTitle }
    }
}

struct Passage {
    rank: Rank,
    blocks: Vec<Node>,
}

/// The matching passages under their heading paths, best first. Empty if nothing matches.
pub fn passages(blocks: &[Node], query: &str) -> Vec<Node> {
    Some(literal(blocks, query))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| ranking::passages(blocks, query))
}

/// Those that have the phrase, or else all its words. A question's words stand together by chance, so it is ranked.
pub fn literal(blocks: &[Node], query: &str) -> Vec<Node> {
    let phrase = searchable(&[Node::text(query)]);
    if phrase.is_empty() {
        return Vec::new();
    }
    let mut found = search(blocks, &Needles(vec![&phrase]));
    if found.is_empty() && !is_question(query) {
        // Split first, since folding drops the spaces between Chinese words.
        let words: Vec<_> = query.split_whitespace().map(normalise).collect();
        let words = words.iter().map(|word| word.trim_matches(['"', '\'', '`', ',', '?']));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if !words.is_empty() {
            found = search(blocks, &Needles(words));
        }
    }
    found.sort_by_key(|passage| Reverse(passage.rank));
    found.into_iter().flat_map(|passage| passage.blocks).collect()
}

fn searchable(nodes: &[Node]) -> String {
    normalise(&plain_text(nodes))
}

pub fn level(block: &Node) -> Option<u8> {
    if let Kind::Heading(level) = block.kind { Some(level) } else { None }
}

fn search(blocks: &[Node], needles: &Needles) -> Vec<Passage> {
    let mut found = Vec::new();
    let mut path: Vec<&Node> = Vec::new();
    let mut rest = blocks;
    while let Some((first, after_first)) = rest.split_first() {
        let heading = level(first).map(|_| first);
        if heading.is_some() {
            path.retain(|outer| level(outer) < level(first));
            path.push(first);
            rest = after_first;
        }
        let titles = path.iter().map(|heading| searchable(&heading.children)).collect::<Vec<_>>().join(" ");
        let title = heading.map(|heading| searchable(&heading.children)).unwrap_or_default();
        let is_titled = needles.all_in(&titles) && needles.any_in(&title);

        // What a heading names includes its subsections, as far as the opening reaches.
        let subtree =
            || rest.iter().take_while(|block| level(block).is_none() || level(block) > level(first));
        let opened = if is_titled { opening(subtree()) } else { 0 };
        let length = opened + rest.iter().skip(opened).take_while(|block| level(block).is_none()).count();
        let (body, after) = rest.split_at(length);

        let passage = if is_titled {
            let mut blocks = opening_and_matches(body, opened, needles);
            if after.first().is_some_and(|next| level(next) > level(first)) && blocks.last() != Some(&gap()) {
                blocks.push(gap());
            }
            Some(Passage { rank: needles.rank_in_title(&titles), blocks })
        } else {
            section_matches(body, &titles, needles)
        };
        if let Some(mut passage) = passage {
            passage.blocks.insert(0, path_heading(&path));
            found.push(passage);
        }
        for inner in body.iter().filter(|block| level(block).is_some()) {
            path.retain(|outer| level(outer) < level(inner));
            path.push(inner);
        }
        rest = after;
    }
    found
}

/// Text that comes before any heading gets a rule, or it would seem part of the passage above it.
pub fn path_heading(path: &[&Node]) -> Node {
    let titles: Vec<_> = path.iter().map(|heading| plain_text(&heading.children)).collect();
    match path.last() {
        Some(innermost) => Node::new(
            Kind::Heading(level(innermost).unwrap_or(1).max(1)),
            vec![Node::text(titles.join(" > "))],
        ),
        None => Node::leaf(Kind::Rule),
    }
}

fn section_matches(body: &[Node], titles: &str, needles: &Needles) -> Option<Passage> {
    let text = searchable(body);
    if !needles.any_in(&text) || !needles.missing_from(titles).all_in(&text) {
        return None;
    }
    let unseen = needles.missing_from(titles);
    let needles = if unseen.0.is_empty() { needles } else { &unseen };
    let mut matches = matches(body, needles);
    matches.sort_by_key(|passage| Reverse(passage.rank));
    let rank = matches.first()?.rank;
    let blocks = if text.len() <= SHORT_BYTES {
        body.to_vec()
    } else {
        matches.into_iter().flat_map(|passage| passage.blocks).collect()
    };
    Some(Passage { rank, blocks })
}

/// How many of `blocks` fit in an opening. The first always does.
fn opening<'a>(blocks: impl Iterator<Item = &'a Node>) -> usize {
    let mut bytes = 0;
    let fits = |(index, block): &(usize, &Node)| {
        bytes += plain_text(slice::from_ref(block)).len();
        *index == 0 || bytes <= OPENING_BYTES
    };
    blocks.enumerate().take_while(fits).count()
}

fn gap() -> Node {
    Node::new(Kind::Paragraph, vec![Node::text(GAP)])
}

fn opening_and_matches(blocks: &[Node], opened: usize, needles: &Needles) -> Vec<Node> {
    let (opening, rest) = blocks.split_at(opened);
    let mut shown = opening.to_vec();
    if !rest.is_empty() {
        shown.push(gap());
        let whole_matches =
            matches(rest, needles).into_iter().filter(|passage| passage.rank > Rank::Scattered);
        shown.extend(whole_matches.flat_map(|passage| passage.blocks));
    }
    shown
}

/// The siblings that hold every needle or, if none does, those that hold any. In document order.
fn matches(siblings: &[Node], needles: &Needles) -> Vec<Passage> {
    let texts: Vec<_> = siblings.iter().map(|sibling| searchable(slice::from_ref(sibling))).collect();
    let is_together = texts.iter().any(|text| needles.all_in(text));
    let is_match = |text: &String| if is_together { needles.all_in(text) } else { needles.any_in(text) };
    // A sentence that ends in a colon and the example after it make no sense apart.
    let example_pair = |index: usize| match (siblings.get(index..index + 2)?, texts.get(index..index + 2)?) {
        ([lead, example], [lead_text, example_text])
            if lead.kind == Kind::Paragraph
                && lead_text.ends_with(':')
                && matches!(example.kind, Kind::Code { .. } | Kind::List | Kind::Table) =>
        {
            Some(((lead, lead_text), (example, example_text)))
        }
        _ => None,
    };

    let mut found = Vec::new();
    for (index, (sibling, text)) in siblings.iter().zip(&texts).enumerate() {
        if !is_match(text) {
            continue;
        }
        let mut passage = excerpt(sibling, text, needles);
        if !is_together {
            passage.rank = Rank::Scattered;
        }
        if let Some(((lead, lead_text), _)) = index.checked_sub(1).and_then(example_pair)
            && !is_match(lead_text)
        {
            passage.blocks.insert(0, lead.clone());
        }
        if let Some((_, (example, example_text))) = example_pair(index)
            && !is_match(example_text)
        {
            passage.blocks.push(if example_text.len() <= OPENING_BYTES { example.clone() } else { gap() });
        }
        found.push(passage);
    }
    found
}

/// The part of a matching block that is worth showing.
fn excerpt(block: &Node, text: &str, needles: &Needles) -> Passage {
    // How many children say what the block is about, and so always stay.
    let kept = match block.kind {
        Kind::Definition => return definition_excerpt(block, needles),
        Kind::Code { .. } if text.len() > LONG_CODE_BYTES => return mention(code_excerpt(block, needles)),
        Kind::Table => 1,
        Kind::Item { .. } if text.len() > SHORT_BYTES => 1,
        Kind::List | Kind::Meaning | Kind::Quote => 0,
        _ => return mention(block.clone()),
    };
    let excerpt = with_matching_children(block, kept, needles);
    let only_header_matches =
        block.kind == Kind::Table && excerpt.blocks.iter().all(|table| table.children.len() < 2);
    if only_header_matches { mention(block.clone()) } else { excerpt }
}

fn mention(block: Node) -> Passage {
    Passage { rank: Rank::Mentioned, blocks: vec![block] }
}

fn with_matching_children(block: &Node, kept: usize, needles: &Needles) -> Passage {
    let (head, rest) = block.children.split_at(kept.min(block.children.len()));
    let unseen = needles.missing_from(&searchable(head));
    let matches = matches(rest, if unseen.0.is_empty() { needles } else { &unseen });
    let rank = matches.iter().map(|passage| passage.rank).max().unwrap_or(Rank::Mentioned);
    let children = head.iter().cloned().chain(matches.into_iter().flat_map(|passage| passage.blocks));
    Passage { rank, blocks: vec![Node::new(block.kind.clone(), children.collect())] }
}

fn definition_excerpt(definition: &Node, needles: &Needles) -> Passage {
    let term_count = definition.children.iter().take_while(|part| part.kind == Kind::Term).count();
    let (terms, meanings) = definition.children.split_at(term_count);
    let title = searchable(terms);
    if !needles.all_in(&title) {
        return with_matching_children(definition, term_count, needles);
    }
    let mut parts = terms.to_vec();
    for meaning in meanings {
        parts.push(match meaning.kind {
            Kind::Meaning => {
                let opened = opening(meaning.children.iter());
                Node::new(Kind::Meaning, opening_and_matches(&meaning.children, opened, needles))
            }
            _ => meaning.clone(),
        });
    }
    Passage { rank: needles.rank_in_title(&title), blocks: vec![Node::new(Kind::Definition, parts)] }
}

/// Cuts a very long line, such as minified JSON, after a comma or a space.
fn pieces_of_line(line: &str) -> impl Iterator<Item = &str> {
    let piece_bytes = if line.len() > LONG_CODE_BYTES { SHORT_BYTES / 2 } else { usize::MAX };
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest?;
        let find = |mark| {
            Some(
                text.bytes().skip(piece_bytes).take(piece_bytes).position(|byte| byte == mark)?
                    + piece_bytes
                    + 1,
            )
        };
        let (piece, after) = text.split_at(
            find(b',')
                .or_else(|| find(b' '))
                .unwrap_or_else(|| text.char_indices().nth(piece_bytes).map_or(text.len(), |(at, _)| at)),
        );
        rest = Some(after).filter(|after| !after.is_empty());
        Some(piece)
    })
}

fn code_excerpt(code: &Node, needles: &Needles) -> Node {
    let lines: Vec<&str> = code.source().lines().flat_map(pieces_of_line).collect();
    let hits: Vec<bool> =
        lines.iter().map(|line| needles.any_in(&searchable(&[Node::text(*line)]))).collect();
    // A phrase can span lines, and then no line holds it.
    if !hits.contains(&true) {
        return code.clone();
    }
    let mut shown = Vec::new();
    for (index, line) in lines.into_iter().enumerate() {
        let first = index.saturating_sub(CODE_CONTEXT_LINES);
        if hits.iter().take(index + CODE_CONTEXT_LINES + 1).skip(first).any(|hit| *hit) {
            shown.push(line);
        } else if shown.last() != Some(&GAP) {
            shown.push(GAP);
        }
    }
    Node::new(code.kind.clone(), vec![Node::text(shown.join("\n"))])
}
