//! A block of text, measured in ways that hold in any script.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use ego_tree::NodeId;

/// A word of fewer letters is too common to say what a text is about.
const LEAST_TERM: usize = 4;
/// What follows is mostly a word's ending.
const STEM: usize = 5;

/// The text between one block-level tag and the next.
#[derive(Default)]
pub struct Block {
    pub text: String,
    pub nodes: Vec<NodeId>,
    /// The nearest block-level element.
    pub owner: usize,
    /// The innermost element that holds all of the text.
    pub holder: usize,
    pub size: f32,
    pub linked: f32,
    /// Sorted hashes.
    pub terms: Vec<u64>,
    /// How many blocks before it have the same text.
    pub earlier_copies: usize,
    pub copies: usize,
}

impl Block {
    pub fn link_share(&self) -> f32 {
        self.linked / self.size.max(1.0)
    }

    pub fn digit_share(&self) -> f32 {
        self.text.chars().filter(|letter| letter.is_numeric()).count() as f32 / self.size.max(1.0)
    }

    pub fn ends_sentence(&self) -> bool {
        let text = self.text.trim_end_matches(['"', '\'', '”', '’', '»', ')', '）', '」']);
        text.ends_with(['.', '!', '?', '。', '！', '？', '؟', '।'])
    }

    pub fn is_cut_short(&self) -> bool {
        let text = self.text.trim_end_matches(']');
        text.ends_with("...") || text.ends_with('…')
    }
}

/// Works out what needs the whole text of the blocks.
pub fn finish(blocks: &mut [Block]) {
    let mut counts = HashMap::new();
    for block in blocks.iter_mut() {
        block.text = block.text.split_whitespace().collect::<Vec<_>>().join(" ");
        block.terms = terms(&block.text);
        let count = counts.entry(hash(&block.text)).or_insert(0);
        block.earlier_copies = *count;
        *count += 1;
    }
    for block in blocks {
        block.copies = counts.get(&hash(&block.text)).copied().unwrap_or(1);
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Chinese, Japanese or Korean.
fn is_syllable(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// In letters of an alphabet, of which a syllable is worth three.
pub fn size_of(text: &str) -> f32 {
    let size = |letter| if is_syllable(letter) { 3 } else { usize::from(!letter.is_whitespace()) };
    text.chars().map(size).sum::<usize>() as f32
}

/// The starts of its longer words, and its pairs of syllables.
fn terms(text: &str) -> Vec<u64> {
    let letters: Vec<_> = text.to_lowercase().chars().collect();
    let words = letters.split(|letter| !letter.is_alphabetic() || is_syllable(*letter));
    let stems = words.filter(|word| word.len() >= LEAST_TERM).map(|word| &word[..word.len().min(STEM)]);
    let pairs = letters.windows(2).filter(|pair| pair.iter().copied().all(is_syllable));
    let mut terms: Vec<_> = stems.chain(pairs).map(hash).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}
