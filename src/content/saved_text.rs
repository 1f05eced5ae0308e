//! Text files as people save them: with a byte order mark, in UTF-16, or with any line ending.

use std::fmt;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// What is wrong with a file. It never repeats a value, which may be a secret.
#[derive(Debug, PartialEq)]
pub struct Flaw {
    pub line: usize,
    pub what: String,
}

impl Flaw {
    pub fn at(line: usize, what: impl Into<String>) -> Self {
        Self { line, what: what.into() }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.what)
    }
}

/// The line on which the text after `head` begins.
pub fn line_after(head: &[u8]) -> usize {
    head.iter().filter(|byte| **byte == b'\n').count() + 1
}

/// The text, with `\n` between its lines.
pub fn decode(bytes: &[u8]) -> Result<String, Flaw> {
    let (encoding, bytes) = as_released(bytes);
    decode_as(bytes, encoding)
}

/// The same in an encoding that the user has named. A byte order mark wins over that.
pub fn decode_as(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Flaw> {
    let mut decoder = encoding.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or_default());
    let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if outcome == DecoderResult::InputEmpty {
        return Ok(text);
    }
    let cause = match encoding.name() {
        "UTF-16LE" | "UTF-16BE" => "it is broken UTF-16".into(),
        name => format!("it is not {name}"),
    };
    Err(Flaw::at(line_after(text.as_bytes()), format!("{cause}. Save the file as UTF-8")))
}

/// A file that one release opens must open in every later one, and 0.1.0 opens UTF-16 that lacks a
/// byte order mark or ends in a stray byte.
fn as_released(bytes: &[u8]) -> (&'static Encoding, &[u8]) {
    let whole_units = &bytes[..bytes.len() & !1];
    match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => (UTF_16LE, whole_units),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => (UTF_16BE, whole_units),
        _ => (UTF_8, bytes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_encodings_and_line_endings_make_no_difference() {
        let wide = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
            "\u{feff}é\r\nb".encode_utf16().flat_map(unit).collect()
        };
        for bytes in ["\u{feff}é\r\nb".into(), "é\rb".into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
        {
            assert_eq!(decode(&bytes).unwrap(), "é\nb");
        }
    }

    #[test]
    fn utf_16_opens_without_a_mark_and_with_a_stray_last_byte() {
        for bytes in [&b"a\0\xe9\0"[..], b"\0a\0\xe9", b"a\0\xe9\0\n", b"\xfe\xff\0a\0\xe9\x1a"] {
            assert_eq!(decode(bytes).unwrap(), "aé");
        }
    }

    #[test]
    fn bytes_that_are_no_text_are_named_by_cause_and_line() {
        for (bytes, start) in [
            (&b"a\ncaf\xe9"[..], "line 2: it is not UTF-8"),
            (b"\xef\xbf\xbd\rb\r\xe9\rd", "line 3: it is not UTF-8"),
            (b"\xff\xfea\0\n\0\0\xd8b\0", "line 2: it is broken UTF-16"),
        ] {
            let message = decode(bytes).unwrap_err().to_string();
            assert!(message.starts_with(start), "{message}");
        }
    }
}
