//! Reads the escapes of URLs, JSON, YAML, Markdown, HTML and XML, for text whose format is not known.

use std::borrow::Cow;

/// The characters that begin an escape.
pub const ESCAPE_MARKS: [char; 3] = ['%', '\\', '&'];
/// The length of HTML's longest entity name.
const MAX_ENTITY_CHARS: usize = 32;
/// How YAML and CSV write a quote, and CDATA the last character of its own end.
const DOUBLED: [(&str, char); 3] = [("''", '\''), ("\"\"", '"'), ("]]><![CDATA[>", '>')];

/// Each character that the start of `text` may stand for, with the length of its spelling.
///
/// An escape may be escaped once more, as where JSON is a parameter of a URL.
pub fn readings(text: &str, mut found: impl FnMut(char, usize)) {
    let Some(plain) = text.chars().next() else { return };
    found(plain, plain.len_utf8());
    if ESCAPE_MARKS.contains(&plain) {
        let mut once = text.chars();
        if let Some(c) = escape(&mut once) {
            found(c, text.len() - once.as_str().len());
        }
        let mut twice = Unescaped(text.chars());
        if let Some(c) = escape(&mut twice) {
            found(c, text.len() - twice.0.as_str().len());
        }
    } else if let Some((spelling, c)) = DOUBLED.iter().find(|(spelling, _)| text.starts_with(spelling)) {
        found(*c, spelling.len());
    }
}

/// `text` with two layers of escapes undone.
pub fn unescape(text: &str) -> Cow<'_, str> {
    if text.contains(ESCAPE_MARKS) { Unescaped(Unescaped(text.chars())).collect() } else { text.into() }
}

/// The same characters with one layer of escapes undone.
#[derive(Clone)]
struct Unescaped<I>(I);

impl<I: Iterator<Item = char> + Clone> Iterator for Unescaped<I> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        let mut ahead = self.0.clone();
        match escape(&mut ahead) {
            Some(c) => {
                self.0 = ahead;
                Some(c)
            }
            None => self.0.next(),
        }
    }
}

fn escape(chars: &mut impl Iterator<Item = char>) -> Option<char> {
    match chars.next()? {
        '%' => percent(chars),
        '\\' => backslash(chars),
        '&' => entity(chars),
        _ => None,
    }
}

fn hex(chars: &mut impl Iterator<Item = char>, digits: usize) -> Option<u32> {
    (0..digits).try_fold(0, |number, _| Some(number << 4 | chars.next()?.to_digit(16)?))
}

fn percent(chars: &mut impl Iterator<Item = char>) -> Option<char> {
    let first = chars.next()?;
    // JavaScript's `escape`.
    if first.eq_ignore_ascii_case(&'u') {
        return char::from_u32(hex(chars, 4)?);
    }
    let mut bytes = [u8::try_from(first.to_digit(16)? << 4 | hex(chars, 1)?).ok()?, 0, 0, 0];
    let length = bytes[0].leading_ones().max(1) as usize;
    for byte in bytes.get_mut(1..length)? {
        chars.next().filter(|mark| *mark == '%')?;
        *byte = u8::try_from(hex(chars, 2)?).ok()?;
    }
    str::from_utf8(&bytes[..length]).ok()?.chars().next()
}

fn backslash(chars: &mut impl Iterator<Item = char>) -> Option<char> {
    match chars.next()? {
        'n' | 'N' => Some('\n'),
        'r' | 'R' => Some('\r'),
        't' | 'T' => Some('\t'),
        'x' | 'X' => char::from_u32(hex(chars, 2)?),
        'u' | 'U' => match hex(chars, 4)? {
            // No text holds these two controls, so they begin YAML's and Python's eight digits.
            plane @ (0 | 1) => char::from_u32(plane << 16 | hex(chars, 4)?),
            high @ 0xd800..0xdc00 => {
                chars.next().filter(|mark| *mark == '\\')?;
                chars.next().filter(|letter| letter.eq_ignore_ascii_case(&'u'))?;
                let units = [u16::try_from(high).ok()?, u16::try_from(hex(chars, 4)?).ok()?];
                char::decode_utf16(units).next()?.ok()
            }
            unit => char::from_u32(unit),
        },
        other => (!other.is_alphanumeric()).then_some(other),
    }
}

fn entity(chars: &mut impl Iterator<Item = char>) -> Option<char> {
    let mut name = String::new();
    loop {
        match chars.next()? {
            ';' => break,
            c if (c.is_ascii_alphanumeric() || c == '#') && name.len() < MAX_ENTITY_CHARS => name.push(c),
            _ => return None,
        }
    }
    if let Some(number) = name.strip_prefix('#') {
        let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
        return char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    }
    let named = |name: &str| {
        let entities = &html_escape::NAMED_ENTITIES;
        let index = entities.binary_search_by_key(&name.as_bytes(), |(name, _)| name).ok()?;
        entities[index].1.chars().next()
    };
    // A page may show escaped text in capitals.
    named(&name).or_else(|| named(&name.to_ascii_lowercase()))
}
