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

fn is_right_to_left_letter(letter: char) -> bool {
    letter >= '\u{590}' && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// `glyphs` are in order from the left.
pub fn text(glyphs: &[Glyph]) -> String {
    let mut pieces: Vec<String> = Vec::with_capacity(glyphs.len());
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
            pieces.push(" ".into());
        }
        if let Some(mark) = accent(&glyph.text)
            && let Some(letter) = glyphs.next_if(|next| next.left < glyph.left.midpoint(glyph.right))
        {
            pieces.push(letter.text.replace('ı', "i").chars().chain([mark]).nfc().collect());
            last = Some(letter);
            continue;
        }
        let shifted = base.filter(|_| !is_apart).and_then(|base| shifted(glyph, base));
        if shifted.is_none() {
            base = Some(glyph);
        }
        pieces.push(shifted.unwrap_or_else(|| glyph.text.clone()));
        last = if glyph.width() == 0.0 && !is_apart { last.or(Some(glyph)) } else { Some(glyph) };
    }
    let drawn = pieces.concat();
    tidy(&if drawn.contains(is_right_to_left_letter) {
        in_reading_order(&pieces, is_right_to_left(&drawn))
    } else {
        drawn
    })
}

/// TeX draws an accent, and then its letter under it.
fn accent(text: &str) -> Option<char> {
    let at = ["`", "´", "ˆ", "˜", "¯", "˘", "˙", "¨", "˚", "˝", "ˇ", "¸"]
        .iter()
        .position(|accent| *accent == text)?;
    "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}".chars().nth(at)
}

/// A small raised or lowered digit, so that 10⁶ is not 106.
fn shifted(glyph: &Glyph, base: &Glyph) -> Option<String> {
    let forms = match (base.y - glyph.y) / base.size {
        _ if glyph.size > 0.9 * base.size => return None,
        0.2.. => "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻",
        ..-0.06 => "₀₁₂₃₄₅₆₇₈₉₊₋₋",
        _ => return None,
    };
    let form = |letter| {
        "0123456789+-−".chars().zip(forms.chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)
    };
    Some(glyph.text.chars().map(form).collect())
}

/// The bidirectional algorithm undoes its own reordering, except where two texts would be drawn alike.
/// The letters of one glyph are in reading order already.
fn in_reading_order(pieces: &[String], is_right_to_left: bool) -> String {
    let first = |piece: &String| piece.trim().chars().next().unwrap_or(' ');
    let letters: String = pieces.iter().map(first).collect();
    let info =
        ParagraphBidiInfo::new(&letters, Some(if is_right_to_left { Level::rtl() } else { Level::ltr() }));
    let levels = info.reordered_levels_per_char(0..letters.len());
    let order = ParagraphBidiInfo::reorder_visual(&levels);
    let piece = |at: Option<usize>| at.and_then(|at| order.get(at)).map_or(" ", |&at| &pieces[at]);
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
    (0..order.len()).map(turned).collect()
}
