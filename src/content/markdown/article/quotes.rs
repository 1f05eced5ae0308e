//! Shortens the quotes that repeat earlier text, as replies in a thread and pull quotes in a story do.

use std::collections::HashSet;
use std::slice;

use super::super::tree::{Kind, Node, plain_text};
use super::text::{hash, size_of};

/// Texts are compared by runs of this many letters.
const RUN: usize = 12;
/// Enough of a quote to tell whose it is and what it answers.
const OPENING_SIZE: f32 = 60.0;

#[derive(Default)]
struct Seen {
    runs: HashSet<u64>,
    /// The last letters, since a run may go on in the next block.
    tail: Vec<char>,
}

pub fn shorten_repeated(blocks: &mut [Node]) {
    Seen::default().shorten(blocks);
}

impl Seen {
    fn shorten(&mut self, blocks: &mut [Node]) {
        for block in blocks {
            if block.kind == Kind::Quote
                && let Some(opening) = self.opening_if_repeated(&plain_text(&block.children))
            {
                block.children = vec![Node::new(Kind::Paragraph, vec![Node::text(opening)])];
            } else if block.children.iter().all(Node::is_inline) {
                self.tail.extend(letters(&plain_text(slice::from_ref(block))));
                self.runs.extend(self.tail.windows(RUN).map(hash));
                self.tail.drain(..self.tail.len().saturating_sub(RUN));
            } else {
                self.shorten(&mut block.children);
            }
        }
    }

    /// The opening may be new, since it often names the author. Nothing that is cut may be.
    fn opening_if_repeated(&self, quote: &str) -> Option<String> {
        let mut ends = quote.char_indices().map(|(at, _)| at);
        let (opening, rest) = quote.split_at(ends.find(|end| size_of(&quote[..*end]) >= OPENING_SIZE)?);
        let is_known = letters(rest).windows(RUN).all(|run| self.runs.contains(&hash(run)));
        (is_known && letters(rest).len() >= 2 * RUN).then(|| format!("{opening}…"))
    }
}

fn letters(text: &str) -> Vec<char> {
    text.chars().filter(|letter| letter.is_alphanumeric()).collect()
}
