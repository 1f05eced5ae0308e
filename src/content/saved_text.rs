//! Text files as people save them: with a byte order mark, in UTF-16, or with any line ending.

use std::fmt;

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
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| Flaw::at(1, "it is broken UTF-16. Save the file as UTF-8"))
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => wide(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => wide(u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map(String::from).map_err(|error| {
            Flaw::at(line_after(&bytes[..error.valid_up_to()]), "it is not UTF-8. Save the file as UTF-8")
        })?,
    };
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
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
        assert_eq!(decode(b"a\ncaf\xe9").unwrap_err().line, 2);
    }
}
