//! Takes out of an article's blocks what no markup gave away: teasers in it, and bylines and appeals at its ends.

use std::slice;

use super::super::tree::{Kind, Node, linked_size, plain_text};

/// A line this long is prose, even without a full stop.
const PROSE_BYTES: usize = 140;
/// A shorter link names a thing, and no other story.
const HEADLINE_BYTES: usize = 30;
/// Ends that would hold more than this share of the text are the text, as in a poem or a list.
const MOST_TRIMMED: usize = 5;

fn text_of(block: &Node) -> String {
    fn without_images(node: &Node) -> Node {
        let children = node.children.iter().filter(|child| !matches!(child.kind, Kind::Image { .. }));
        Node::new(node.kind.clone(), children.map(without_images).collect())
    }
    plain_text(&[without_images(block)])
}

/// Such as "Read more: [another story]", or a list of those.
fn is_teaser(block: &Node) -> bool {
    let (text, linked) = (text_of(block), linked_size(slice::from_ref(block)));
    let is_labelled =
        text.split_once(':').is_some_and(|(label, rest)| label.len() < 25 && linked * 10 >= rest.len() * 9);
    let is_menu = (block.kind == Kind::List || block.children.iter().any(|child| child.kind == Kind::Break))
        && linked * 10 >= text.len() * 8;
    let is_lone_link = block.kind == Kind::Paragraph && linked * 100 >= text.len() * 95;
    let may_be = matches!(block.kind, Kind::Paragraph | Kind::List | Kind::Heading(_))
        && !text.is_empty()
        && !text.contains("://");
    may_be && linked > HEADLINE_BYTES && (is_labelled || is_menu || is_lone_link)
}

fn is_prose(block: &Node) -> bool {
    let text = text_of(block);
    let ends_sentence =
        text.trim_end_matches(['"', '”', '’', '»', ')', '\'']).ends_with(['.', '!', '?', '。', '…', ':']);
    match block.kind {
        Kind::Heading(_) | Kind::Rule => false,
        Kind::Paragraph => {
            text.len() >= PROSE_BYTES
                || ends_sentence && text.len() > 25 && 2 * linked_size(slice::from_ref(block)) < text.len()
        }
        Kind::List => text.len() >= PROSE_BYTES,
        _ => true,
    }
}

/// Such as "Follow us on…" or "Sign up for…", which a site adds to each of its articles.
fn is_appeal(block: &Node) -> bool {
    let text = text_of(block).to_lowercase();
    let starts = [
        "follow ",
        "sign up",
        "subscribe",
        "click here",
        "like us",
        "read more",
        "copyright",
        "©",
        "for more ",
        "want more",
        "get the latest",
        "share this",
    ];
    block.kind == Kind::Paragraph
        && text.len() < 300
        && (starts.iter().any(|start| text.starts_with(start))
            || ["our newsletter", "all rights reserved", " on twitter", "follow us"]
                .iter()
                .any(|part| text.contains(part)))
}

pub fn trim(mut blocks: Vec<Node>) -> Vec<Node> {
    let size = |blocks: &[Node]| blocks.iter().map(|block| text_of(block).len()).sum::<usize>();
    let teasers: usize =
        blocks.iter().filter(|block| is_teaser(block)).map(|block| text_of(block).len()).sum();
    if teasers * 3 < size(&blocks) {
        blocks.retain(|block| !is_teaser(block));
    }
    let most = size(&blocks) / MOST_TRIMMED;
    let is_text = |block: &Node| is_prose(block) && !is_appeal(block);
    let (Some(first), Some(last)) = (blocks.iter().position(is_text), blocks.iter().rposition(is_text))
    else {
        return blocks;
    };
    let trims = [size(&blocks[..first]) <= most, size(&blocks[last + 1..]) <= most];
    let stays = |(at, block): &(usize, Node)| {
        let opens_text = *at + 1 == first && matches!(block.kind, Kind::Heading(_));
        let is_picture = *at < first && text_of(block).is_empty() && block.kind == Kind::Paragraph;
        opens_text
            || is_picture
            || block.kind == Kind::Heading(1) && *at < first
            || !(trims[0] && *at < first || trims[1] && *at > last)
    };
    blocks.into_iter().enumerate().filter(stays).map(|(_, block)| block).collect()
}
