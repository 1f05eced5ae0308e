//! WebDriver names a key by its character, and one that has none by a private-use code point.

use crate::engine::Key;
use crate::error::{Error, Result};

const BY_CODE: &[(&str, char)] = &[
    ("Backspace", '\u{e003}'),
    ("Tab", '\u{e004}'),
    ("Enter", '\u{e006}'),
    ("NumpadEnter", '\u{e007}'),
    ("ShiftLeft", '\u{e008}'),
    ("ControlLeft", '\u{e009}'),
    ("AltLeft", '\u{e00a}'),
    ("Pause", '\u{e00b}'),
    ("Escape", '\u{e00c}'),
    ("PageUp", '\u{e00e}'),
    ("PageDown", '\u{e00f}'),
    ("End", '\u{e010}'),
    ("Home", '\u{e011}'),
    ("ArrowLeft", '\u{e012}'),
    ("ArrowUp", '\u{e013}'),
    ("ArrowRight", '\u{e014}'),
    ("ArrowDown", '\u{e015}'),
    ("Insert", '\u{e016}'),
    ("Delete", '\u{e017}'),
    ("NumpadMultiply", '\u{e024}'),
    ("NumpadAdd", '\u{e025}'),
    ("NumpadSubtract", '\u{e027}'),
    ("NumpadDecimal", '\u{e028}'),
    ("NumpadDivide", '\u{e029}'),
    ("MetaLeft", '\u{e03d}'),
    ("ShiftRight", '\u{e050}'),
    ("ControlRight", '\u{e051}'),
    ("AltRight", '\u{e052}'),
    ("MetaRight", '\u{e053}'),
];

pub(super) fn value(key: &Key) -> Result<char> {
    let numbered = |prefix: &str, first: u32, last: u32, start: u32| {
        let number = key.code.strip_prefix(prefix)?.parse().ok().filter(|n| (first..=last).contains(n))?;
        char::from_u32(start + number - first)
    };
    let named = BY_CODE.iter().find(|(code, _)| *code == key.code).map(|(_, value)| *value);
    named
        .or_else(|| numbered("Numpad", 0, 9, 0xe01a))
        .or_else(|| numbered("F", 1, 12, 0xe031))
        .or_else(|| key.key.parse().ok())
        .ok_or_else(|| {
            Error::Unsupported(format!("Firefox cannot press {}. Use --engine chromium.", key.key))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of(key: &str, code: &'static str) -> Result<char> {
        value(&Key { key: key.into(), code, key_code: 0, location: 0, text: None })
    }

    #[test]
    fn a_key_is_its_character_or_its_code_point_or_refused() {
        assert_eq!(value_of("ё", "").unwrap(), 'ё');
        assert_eq!(value_of("9", "Numpad9").unwrap(), '\u{e023}');
        assert_eq!(value_of("F12", "F12").unwrap(), '\u{e03c}');
        assert!(matches!(value_of("F13", "F13"), Err(Error::Unsupported(_))));
    }
}
