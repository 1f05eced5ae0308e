//! Finds a value in text, in any case and under any escapes.

use std::ops::Range;

use super::escapes::{ESCAPE_MARKS, readings};
use super::fold::{fold, is_optional};

/// A shorter start of a value that was clipped tells too little to hide.
const TELLING_CHARS: usize = 4;

/// A value to look for.
#[derive(Clone)]
pub struct Pattern {
    folded: Vec<char>,
    /// How many of `folded` a clipped value must show to be found.
    telling: usize,
    /// Such a start is found also where nothing marks it as clipped.
    finds_starts: bool,
}

/// How far one reading of the text has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Progress {
    bytes: usize,
    matched: usize,
}

impl Pattern {
    pub fn new(value: &str) -> Self {
        let (mut folded, mut telling) = (Vec::new(), 0);
        for (count, c) in value.trim().chars().enumerate() {
            fold(c, |next| {
                if !folded.last().is_some_and(|previous| is_optional(*previous, next)) {
                    folded.push(next);
                }
            });
            if count < TELLING_CHARS {
                telling = folded.len();
            }
        }
        Self { folded, telling, finds_starts: false }
    }

    pub fn with_starts(self) -> Self {
        Self { finds_starts: true, ..self }
    }

    /// How much of the value is matched once `c` follows the first `matched` characters.
    fn advance(&self, matched: usize, c: char) -> Option<usize> {
        let step = |matched: usize, next: char| match self.folded.split_at(matched) {
            ([.., previous], _) if is_optional(*previous, next) => Some(matched),
            (_, [wanted, ..]) if *wanted == next => Some(matched + 1),
            // A field drops the line breaks of what is typed into it.
            (_, [' ', wanted, ..]) if *wanted == next => Some(matched + 2),
            _ => None,
        };
        let mut reached = Some(matched);
        fold(c, |next| reached = reached.and_then(|matched| step(matched, next)));
        reached
    }

    /// The length of the value, or of its clipped start, if `text` starts with it.
    ///
    /// `open` is lent to save an allocation, and is left empty.
    fn length_at(&self, text: &str, open: &mut Vec<Progress>) -> Option<usize> {
        let (mut whole, mut clipped) = (None, None);
        open.push(Progress { bytes: 0, matched: 0 });
        // Readings are taken up in the order of the text, so those that meet again go on as one.
        while let Some(Progress { bytes, matched }) = open.pop() {
            let rest = &text[bytes..];
            if matched == self.folded.len() {
                whole = Some(bytes);
            } else if matched >= self.telling && (self.finds_starts || rest.starts_with('…')) {
                clipped = Some(bytes);
            }
            readings(rest, |c, length| {
                // Forms send a space as a plus.
                let as_space = if c == '+' { self.advance(matched, ' ') } else { None };
                for matched in [self.advance(matched, c), as_space].into_iter().flatten() {
                    let next = Progress { bytes: bytes + length, matched };
                    if let Err(place) = open.binary_search_by(|other| next.cmp(other)) {
                        open.insert(place, next);
                    }
                }
            });
        }
        whole.or(clipped).filter(|length| *length > 0)
    }
}

/// Where `patterns` stand in `text`, each place with the index of its pattern.
///
/// Places do not overlap: of those that `accepts` takes, the first wins, and then the longest.
pub fn find(
    text: &str,
    patterns: &[&Pattern],
    mut accepts: impl FnMut(usize, Range<usize>) -> bool,
) -> Vec<(usize, Range<usize>)> {
    let mut openers = Openers::new(patterns);
    let (mut found, mut open, mut done) = (Vec::new(), Vec::new(), 0);
    for (start, c) in text.char_indices() {
        if start < done || !openers.contains(c) {
            continue;
        }
        let mut longest = None;
        for (index, pattern) in patterns.iter().enumerate() {
            if let Some(end) = pattern.length_at(&text[start..], &mut open).map(|length| start + length)
                && end > done
                && accepts(index, start..end)
            {
                (longest, done) = (Some((index, start..end)), end);
            }
        }
        found.extend(longest);
    }
    found
}

/// `text` with each place replaced. The places are in order, and do not overlap.
pub fn replace<'a>(text: &str, places: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> String {
    let (mut replaced, mut done) = (String::with_capacity(text.len()), 0);
    for (place, replacement) in places {
        replaced.extend([&text[done..place.start], replacement]);
        done = place.end;
    }
    replaced + &text[done..]
}

/// The characters at which a pattern may begin. Folding is slow, so each is judged once.
struct Openers<'a> {
    patterns: &'a [&'a Pattern],
    /// By blocks of 256 code points, each made when the text first uses it.
    blocks: Vec<Option<Box<[Option<bool>; 256]>>>,
}

impl<'a> Openers<'a> {
    fn new(patterns: &'a [&'a Pattern]) -> Self {
        Self { patterns, blocks: Vec::new() }
    }

    fn contains(&mut self, c: char) -> bool {
        let (block, offset) = (c as usize / 256, c as usize % 256);
        if self.blocks.len() <= block {
            self.blocks.resize(block + 1, None);
        }
        *self.blocks[block].get_or_insert_with(|| Box::new([None; 256]))[offset].get_or_insert_with(|| {
            ESCAPE_MARKS.contains(&c) || self.patterns.iter().any(|pattern| pattern.advance(0, c).is_some())
        })
    }
}
