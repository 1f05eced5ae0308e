//! The one form in which texts are compared, in any script. `fold` in `js/strings.js` is its copy for the page.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Icon-font glyphs, soft hyphens, direction marks, joiners and the like, none of which a reader would type.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{640}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{feff}'
    ) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}')
        || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{e0000}'..)
}

/// Superscripts, subscripts and fractions, whose plain forms would make 10⁶ read as 106.
fn keeps_its_form(c: char) -> bool {
    matches!(c, '²' | '³' | '¹' | '¼'..='¾' | '™' | '№' | '\u{2070}'..='\u{209f}' | '\u{2150}'..='\u{215f}')
}

/// Of a script that puts no spaces between its words: Chinese, Japanese, Thai, Lao, Burmese or Khmer.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
        || matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        || matches!(c, '\u{20000}'..='\u{323af}')
}

/// A letter, a digit, or a mark that belongs to one.
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// Drops what differs between two spellings of one text: case, Unicode form, ё and е, the shape of quotes and
/// dashes, invisible marks, runs of spaces, and spaces between Chinese characters.
pub fn fold(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut after_space = false;
    let mut push = |c: char| {
        if c.is_whitespace() {
            return after_space = true;
        }
        let last = out.chars().next_back();
        if std::mem::take(&mut after_space) && last.is_some_and(|last| !(is_unspaced(last) && is_unspaced(c)))
        {
            out.push(' ');
        }
        match c {
            'ё' => out.push('е'),
            'ς' => out.push('σ'),
            'ß' => out.push_str("ss"),
            '‘' | '’' | 'ʼ' => out.push('\''),
            '“' | '”' | '„' | '«' | '»' => out.push('"'),
            '\u{2010}'..='\u{2015}' | '−' => out.push('-'),
            // What is left of a Turkish İ in lower case.
            '\u{307}' if last == Some('i') => {}
            _ => out.push(c),
        }
    };
    if text.is_ascii() {
        text.chars().for_each(|c| push(c.to_ascii_lowercase()));
        return out;
    }
    for part in text.split_inclusive(keeps_its_form) {
        let plain = part.strip_suffix(keeps_its_form).unwrap_or(part);
        let normal = plain.chars().filter(|&c| !is_invisible(c)).nfkc();
        normal.chain(part[plain.len()..].chars()).flat_map(char::to_lowercase).for_each(&mut push);
    }
    out
}

/// A text's letters and digits, folded.
pub fn letters(text: &str) -> String {
    fold(text).replace(|c| !is_word_char(c), "")
}

/// Whether `part` stands in `text` without cutting a run of letters and digits.
pub fn has_words(text: &str, part: &str) -> bool {
    let joins = |inner: Option<char>, outer: Option<char>| {
        inner.is_some_and(is_word_char) && outer.is_some_and(is_word_char)
    };
    !part.is_empty()
        && text.match_indices(part).any(|(at, _)| {
            !joins(part.chars().next(), text[..at].chars().next_back())
                && !joins(part.chars().next_back(), text[at + part.len()..].chars().next())
        })
}
