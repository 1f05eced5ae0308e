//! Quoting, clipping and paging of text that a page controls.

use std::borrow::Cow;
use std::fmt::Write;

/// The most characters in one answer, in a page answer, and in an effect.
pub const ANSWER_CHARS: usize = 20_000;
pub const PAGE_CHARS: usize = 3_000;
pub const EFFECT_CHARS: usize = 3_000;
/// A page answer or an effect of up to this many is printed whole.
pub const SMALL_CHARS: usize = 1_000;
/// Long lists are shortened until a page answer or an effect has no more than this.
pub const BRIEF_CHARS: usize = 1_400;
/// Kept free for the line that says how to get the rest.
pub const CUT_NOTE_CHARS: usize = 140;

const FILE_STEM_CHARS: usize = 60;

/// Puts text in quotes so that it can pass neither for a line of a tree nor for a ref.
pub fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            ']' if ends_like_ref(&out) => out.push_str("\\]"),
            _ if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') => {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
    out
}

fn ends_like_ref(text: &str) -> bool {
    let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() < text.len() && stem.ends_with("[e")
}

pub fn clip(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

pub fn quote_clipped(text: &str, chars: usize) -> String {
    quote(&clip(text, chars))
}

/// Single spaces, and none of the characters that show nothing: icon-font glyphs and zero widths.
pub fn tidy(text: &str) -> String {
    let blank = |c: char| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{200b}' | '\u{feff}' | '\u{ad}');
    let mut out = String::with_capacity(text.len());
    for word in text.split_whitespace().filter(|word| !word.chars().all(blank)) {
        if !out.is_empty() {
            out.push(' ');
        }
        out.extend(word.chars().filter(|&c| !blank(c)));
    }
    out
}

/// What `max_chars` means: absent is the usual limit, and 0 is none.
pub fn budget(max_chars: Option<usize>) -> usize {
    match max_chars {
        None => ANSWER_CHARS,
        Some(0) => usize::MAX,
        Some(chars) => chars,
    }
}

/// A part of a long text.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub text: String,
    /// How many characters follow it.
    pub chars_left: usize,
    pub next_offset: usize,
}

/// The part of `text` from character `offset` on, cut at a line if one is near, with room for a note on the cut.
/// `None` if the offset lies past the end.
pub fn excerpt(text: &str, offset: usize, budget: usize) -> Option<Excerpt> {
    let start = if offset == 0 { 0 } else { text.char_indices().nth(offset)?.0 };
    let rest = &text[start..];
    let mut end = rest.len();
    if rest.chars().nth(budget).is_some() {
        let room = budget.saturating_sub(CUT_NOTE_CHARS).max(budget / 2).max(1);
        let limit = rest.char_indices().nth(room).map_or(rest.len(), |(at, _)| at);
        end = rest[..limit].rfind('\n').map(|at| at + 1).filter(|&at| at > limit / 2).unwrap_or(limit);
    }
    let (shown, left) = rest.split_at(end);
    Some(Excerpt {
        text: shown.into(),
        chars_left: left.chars().count(),
        next_offset: offset + shown.chars().count(),
    })
}

/// The words of `text` as a file's name that is safe on every system, and that is not among `taken`.
pub fn file_stem(text: &str, otherwise: &str, taken: &mut std::collections::HashSet<String>) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").to_lowercase().chars().take(FILE_STEM_CHARS).collect();
    let stem = if stem.is_empty() { otherwise } else { &stem };
    let stems = (1..).map(|copy: u32| if copy == 1 { stem.to_owned() } else { format!("{stem}-{copy}") });
    stems.into_iter().find(|stem| taken.insert(stem.clone())).unwrap_or_default()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_cannot_forge_a_node() {
        assert_eq!(quote("a\"\nbutton \"Pay\" [e7] [x]\u{2028}"), r#""a\"\nbutton \"Pay\" [e7\] [x]\u2028""#);
    }

    #[test]
    fn tidy_drops_glyphs_and_runs_of_space() {
        assert_eq!(tidy(" \u{f1f8} Delete\u{a0}\n all\u{200b} "), "Delete all");
    }

    #[test]
    fn excerpts_add_up_to_the_whole() {
        let text: String = (0..400).map(|n| format!("línea {n}\n")).collect();
        let (mut offset, mut seen) = (0, String::new());
        while let Some(part) = excerpt(&text, offset, 500) {
            assert!(part.text.chars().count() <= 500 && part.text.ends_with('\n'));
            seen += &part.text;
            offset = part.next_offset;
        }
        assert_eq!(seen, text);
    }
}
