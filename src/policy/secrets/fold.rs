//! Reduces letters to a form that CSS `text-transform` does not change, in any language.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Gives `c` in lower case and usual width, with each accent apart. Any white space is a space.
pub fn fold(c: char, mut emit: impl FnMut(char)) {
    if c.is_whitespace() {
        emit(' ');
    } else if c.is_ascii() {
        emit(c.to_ascii_lowercase());
    } else {
        decompose_compatible(c, |part| {
            // The way through upper case joins ß with ss, ς with σ and ı with i. ẞ must first become ß.
            let lower = part.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
            // An accent that stands alone, such as ´, decomposes into a space and a mark.
            lower.filter(|part| *part != ' ').for_each(&mut emit);
        });
    }
}

/// Whether a page may add or drop the folded character `next` after `previous`.
pub fn is_optional(previous: char, next: char) -> bool {
    const DOT_ABOVE: char = '\u{307}';
    const OGONEK: char = '\u{328}';
    match previous {
        ' ' => next == ' ',
        // Greek capitals lose their accents, and some gain a diaeresis.
        'α'..='ω' => is_combining_mark(next),
        // Turkish capitals gain the dot, and so do Lithuanian small letters under an accent.
        'i' | 'j' | OGONEK => next == DOT_ABOVE,
        _ => false,
    }
}
