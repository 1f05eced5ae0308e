//! Quoting, clipping and paging of text that a page controls.

use std::borrow::Cow;
use std::fmt::Write;

/// The most characters in one answer, in a page answer, and in an effect.
pub const ANSWER_CHARS: usize = 20_000;
pub const PAGE_CHARS: usize = 8_000;
pub const EFFECT_CHARS: usize = 4_000;
/// Kept free for the line that says how to get the rest.
pub const CUT_NOTE_CHARS: usize = 140;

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

/// The form in which names and queries are compared.
pub fn fold(text: &str) -> String {
    tidy(text).to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}

/// What `max_chars` means: absent is the usual limit, and 0 is none.
pub fn budget(max_chars: Option<usize>) -> usize {
    match max_chars {
        None => ANSWER_CHARS,
        Some(0) => usize::MAX,
        Some(chars) => chars,
    }
}

/// The part of `text` from character `offset` on, cut at a line if one is near, naming the next offset.
/// `None` if the offset lies past the end.
pub fn page(text: &str, offset: usize, budget: usize) -> Option<String> {
    let start = if offset == 0 { 0 } else { text.char_indices().nth(offset)?.0 };
    let rest = &text[start..];
    if rest.chars().nth(budget).is_none() {
        return Some(rest.into());
    }
    let room = budget.saturating_sub(CUT_NOTE_CHARS).max(budget / 2).max(1);
    let limit = rest.char_indices().nth(room).map_or(rest.len(), |(at, _)| at);
    let end = rest[..limit].rfind('\n').map(|at| at + 1).filter(|&at| at > limit / 2).unwrap_or(limit);
    let (shown, left) = rest.split_at(end);
    let next = offset + shown.chars().count();
    let gap = if shown.ends_with('\n') { "" } else { "\n" };
    Some(format!("{shown}{gap}… {} more characters: call again with offset={next}", left.chars().count()))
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
    fn pages_add_up_to_the_whole() {
        let text: String = (0..400).map(|n| format!("línea {n}\n")).collect();
        let (mut offset, mut seen) = (0, String::new());
        loop {
            let part = page(&text, offset, 500).unwrap();
            assert!(part.chars().count() <= 500);
            let Some((shown, note)) = part.split_once('…') else { break seen += &part };
            seen += shown;
            offset = note.rsplit('=').next().unwrap().parse().unwrap();
        }
        assert_eq!(seen, text);
        assert_eq!(page(&text, 1_000_000, 500), None);
    }
}
