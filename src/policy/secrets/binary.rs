//! Conceals secrets in a file that is not UTF-8 text, and leaves its other bytes as they are.

use std::ops::Range;

use super::Secrets;

/// Stands in for a byte or unit that is no text. It is one byte in UTF-8 and one unit in UTF-16.
const FILLER: char = '\0';

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// Text that takes as many bytes in this encoding as it was read from, but for an odd last one.
    fn read(self, bytes: &[u8]) -> String {
        let wide = |unit: fn([u8; 2]) -> u16| {
            let units = bytes.as_chunks().0.iter().copied().map(unit);
            char::decode_utf16(units).map(|c| c.unwrap_or(FILLER)).collect()
        };
        match self {
            Self::Utf8 => bytes.utf8_chunks().fold(String::new(), |mut text, chunk| {
                text.push_str(chunk.valid());
                text.extend(chunk.invalid().iter().map(|_| FILLER));
                text
            }),
            Self::Utf16Le => wide(u16::from_le_bytes),
            Self::Utf16Be => wide(u16::from_be_bytes),
        }
    }

    fn write(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

impl Secrets {
    /// Finds a secret that is written as UTF-8 or UTF-16, and writes `{{NAME}}` in the same encoding.
    pub fn conceal_bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        if self.is_empty() { bytes } else { replace_in_bytes(&bytes, |text| self.find(text, |_| true)) }
    }
}

/// `find` gives the places in a text, in order, each with what to put there.
pub(in crate::policy) fn replace_in_bytes<'a>(
    bytes: &[u8],
    find: impl Fn(&str) -> Vec<(Range<usize>, &'a str)>,
) -> Vec<u8> {
    use Encoding::*;
    // Amid other data, UTF-16 may begin at an odd byte.
    let views = [(Utf8, 0), (Utf16Le, 0), (Utf16Be, 0), (Utf16Le, 1), (Utf16Be, 1)];
    let mut places = Vec::new();
    for (encoding, offset) in views {
        let text = encoding.read(bytes.get(offset..).unwrap_or_default());
        let (mut read, mut end) = (0, offset);
        for (place, placeholder) in find(&text) {
            let start = end + encoding.write(&text[read..place.start]).len();
            (read, end) = (place.end, start + encoding.write(&text[place]).len());
            places.push((start..end, encoding.write(placeholder)));
        }
    }
    // Views overlap: UTF-16 of Latin letters also reads in the other byte order, one byte further on.
    places.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
    let (mut shown, mut done) = (Vec::with_capacity(bytes.len()), 0);
    for (place, placeholder) in places {
        if let Some(before) = bytes.get(done..place.start) {
            shown.extend_from_slice(before);
            shown.extend(placeholder);
            done = place.end;
        }
    }
    shown.extend_from_slice(&bytes[done..]);
    shown
}

#[cfg(test)]
mod tests {
    use super::Encoding::*;
    use super::*;

    #[test]
    fn a_secret_is_concealed_in_its_encoding_and_the_rest_is_kept() {
        let secrets = Secrets::parse("A=пароль-Ёж9😀\nB='plover 88'\nC=e12".as_bytes()).unwrap();
        for encoding in [Utf8, Utf16Le, Utf16Be] {
            for before in [&b""[..], b"caf\xe9", b"\xff\xfe\x00\xd8\xe2", b"\xd8\xd8\xf0\x9f"] {
                let file = |text| [before, &encoding.write(text), b"\xdc\xdc\xff"].concat();
                let shown = secrets.conceal_bytes(file("é😀=ПАРОЛЬ-ЁЖ9😀;жplover%2088ж plover 88 e12."));
                assert_eq!(shown, file("é😀={{A}};ж{{B}}ж {{B}} {{C}}."), "{before:?}");
            }
        }
        let other: Vec<u8> = (0..=255).cycle().take(1001).collect();
        assert_eq!(secrets.conceal_bytes(other.clone()), other);
        assert_eq!(secrets.conceal_bytes(Vec::new()), b"");
    }
}
