//! The text of a row of glyphs, with its spaces and in reading order.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

use super::glyphs::Glyph;
use crate::content::text::tidy;

/// In ems. A wider gap is a space.
pub const SPACE: f64 = 0.12;
/// Chinese and Japanese have no spaces, but are spread out to fill a line, and set off from digits.
const SPACE_BETWEEN_IDEOGRAPHS: f64 = 0.6;

const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("«", "»")];

/// Raised, they are still part of their word.
const ORDINAL_ENDINGS: [&str; 10] = ["st", "nd", "rd", "th", "er", "re", "ème", "º", "ª", "TM"];
/// More is small print.
const MOST_SCRIPT_CHARS: usize = 40;

/// A glyph or a space.
#[derive(Clone)]
struct Piece {
    text: String,
    /// `^` if it is raised, `_` if it is lowered.
    script: Option<char>,
    is_struck: bool,
}

pub fn is_cjk(letter: char) -> bool {
    matches!(letter, '\u{2e80}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether most of its letters are written from the right.
pub fn is_right_to_left(text: &str) -> bool {
    let weight = |letter| {
        if is_right_to_left_letter(letter) { 1 } else { -i64::from(bidi_class(letter) == BidiClass::L) }
    };
    text.chars().map(weight).sum::<i64>() > 0
}

/// Latin names may outweigh the short words between them. `drawn` is in order from the left.
fn starts_at_right(drawn: &str) -> bool {
    let words = drawn.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let are_rtl: Vec<_> = words.map(|word| word.contains(is_right_to_left_letter)).collect();
    let count = are_rtl.iter().filter(|is_rtl| **is_rtl).count();
    are_rtl.last() == Some(&true) && count > 1 && 2 * count >= are_rtl.len()
}

fn is_right_to_left_letter(letter: char) -> bool {
    letter >= '\u{590}' && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// `glyphs` are in order from the left.
pub fn text(glyphs: &[Glyph]) -> String {
    let mut pieces: Vec<Piece> = Vec::with_capacity(glyphs.len());
    let (mut last, mut base): (Option<&Glyph>, Option<&Glyph>) = (None, None);
    let mut glyphs = glyphs.iter().peekable();
    while let Some(glyph) = glyphs.next() {
        // A mark that is drawn before its letter lies somewhere above it.
        let left = glyphs.peek().map_or(glyph.left, |next| next.left.min(glyph.left));
        let is_apart = last.is_some_and(|last| {
            let is_unspaced =
                last.text.chars().last().zip(glyph.text.chars().next()).is_some_and(|(one, next)| {
                    (is_cjk(one) || is_cjk(next))
                        && [one, next].into_iter().all(|letter| is_cjk(letter) || letter.is_ascii_digit())
                });
            left - last.right
                > if is_unspaced { SPACE_BETWEEN_IDEOGRAPHS } else { SPACE } * last.size.max(glyph.size)
        });
        if is_apart {
            let is_struck = glyph.is_struck && last.is_some_and(|last| last.is_struck);
            pieces.push(Piece { text: " ".into(), script: None, is_struck });
        }
        if let Some(mark) = accent(&glyph.text)
            && let Some(letter) = glyphs.next_if(|next| next.left < glyph.left.midpoint(glyph.right))
        {
            let text = letter.text.replace('ı', "i").chars().chain([mark]).nfc().collect();
            pieces.push(Piece { text, script: None, is_struck: letter.is_struck });
            last = Some(letter);
            continue;
        }
        let script = base.filter(|_| !is_apart).and_then(|base| script(glyph, base));
        if script.is_none() {
            if last.is_some_and(|last| glyph.is_denominator_of(last)) {
                pieces.push(Piece { text: "/".into(), script: None, is_struck: glyph.is_struck });
            }
            base = Some(glyph).filter(|glyph| !glyph.is_blank());
        }
        pieces.push(Piece { text: glyph.text.clone(), script, is_struck: glyph.is_struck });
        last = if glyph.width() == 0.0 && !is_apart { last.or(Some(glyph)) } else { Some(glyph) };
    }
    let drawn = joined(&pieces);
    if drawn.contains(is_right_to_left_letter) {
        pieces = in_reading_order(&pieces, is_right_to_left(&drawn) || starts_at_right(&drawn));
    }
    let stretch = |pieces: &[Piece]| match with_scripts(pieces) {
        text if pieces[0].is_struck => marked(&text, "~~", "~~"),
        text => text,
    };
    tidy(&pieces.chunk_by(|one, next| one.is_struck == next.is_struck).map(stretch).collect::<String>())
}

fn joined(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

/// The marks go inside any spaces at its ends.
fn marked(text: &str, before: &str, after: &str) -> String {
    match text.trim() {
        "" => text.into(),
        words => text.replacen(words, &[before, words, after].concat(), 1),
    }
}

/// Writes raised and lowered text as that of a web page is: `10^6`, `H_2O`, `x^{n+1}`.
fn with_scripts(pieces: &[Piece]) -> String {
    let (mut whole, mut runs) =
        (String::new(), pieces.chunk_by(|one, next| one.script == next.script).peekable());
    while let Some(run) = runs.next() {
        let text = joined(run);
        let (words, next) = (text.trim(), runs.peek().map_or("", |next| &next[0].text));
        let is_sign = |letter: char| "+-−".contains(letter);
        // Brackets and symbols stand apart by themselves.
        let needs_sign = words.contains(|letter: char| letter.is_alphanumeric() || is_sign(letter))
            && !words.starts_with('[')
            && !ORDINAL_ENDINGS.contains(&words)
            && words.chars().count() <= MOST_SCRIPT_CHARS;
        let token = words.trim_matches(is_sign);
        let is_all = |kind: fn(char) -> bool, token: &str| {
            token.chars().all(kind) && !(text.ends_with(kind) && next.starts_with(kind))
        };
        let is_one_token = is_all(char::is_alphabetic, token)
            || is_all(char::is_numeric, &token.replacen(['.', ','], "", 1));
        whole += &match run[0].script.filter(|_| needs_sign) {
            Some(sign) if is_one_token => marked(&text, &sign.to_string(), ""),
            Some(sign) => marked(&text, &format!("{sign}{{"), "}"),
            None => text,
        };
    }
    whole
}

/// TeX draws an accent, and then its letter under it.
fn accent(text: &str) -> Option<char> {
    let at = ["`", "´", "ˆ", "˜", "¯", "˘", "˙", "¨", "˚", "˝", "ˇ", "¸"]
        .iter()
        .position(|accent| *accent == text)?;
    "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}".chars().nth(at)
}

/// The sign of a small glyph that is raised or lowered.
fn script(glyph: &Glyph, base: &Glyph) -> Option<char> {
    match (base.y - glyph.y) / base.size {
        _ if glyph.size > 0.9 * base.size => None,
        0.2.. => Some('^'),
        ..-0.06 => Some('_'),
        _ => None,
    }
}

/// The bidirectional algorithm undoes its own reordering, except where two texts would be drawn alike.
/// The letters of one glyph are in reading order already.
fn in_reading_order(pieces: &[Piece], is_right_to_left: bool) -> Vec<Piece> {
    let first = |piece: &Piece| piece.text.trim().chars().next().unwrap_or(' ');
    let letters: String = pieces.iter().map(first).collect();
    let info =
        ParagraphBidiInfo::new(&letters, Some(if is_right_to_left { Level::rtl() } else { Level::ltr() }));
    let levels = info.reordered_levels_per_char(0..letters.len());
    let order = ParagraphBidiInfo::reorder_visual(&levels);
    let piece = |at: Option<usize>| at.and_then(|at| order.get(at)).map_or(" ", |&at| &pieces[at].text);
    // Producers differ in whether a mirrored bracket is named for its meaning or for its shape. Its place tells.
    let turned = |at: usize| {
        let (before, own, after) = (piece(at.checked_sub(1)), piece(Some(at)), piece(Some(at + 1)));
        let pair =
            BRACKETS.iter().find(|pair| levels[order[at]].is_rtl() && (own == pair.0 || own == pair.1));
        match (pair, before == " ", after.starts_with(char::is_alphanumeric)) {
            (Some((opening, _)), true, true) => opening,
            (Some((_, closing)), false, false) => closing,
            _ => own,
        }
    };
    (0..order.len()).map(|at| Piece { text: turned(at).into(), ..pieces[order[at]].clone() }).collect()
}
