//! Text that a person cannot see: its mark, and the characters that show nothing or steer a terminal.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A region's flag, a run of tags or of variation selectors, a direction override, a line's end, or a control.
static HIDDEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"(?x)
        (?<kept> \x{1f3f4} [\x{e0030}-\x{e0039}\x{e0061}-\x{e007a}]{3,6} \x{e007f} | \r\n )
        | (?<run> [\x{e0000}-\x{e007f}]+ | [\x{fe00}-\x{fe0f}\x{e0100}-\x{e01ef}]{3,} )
        | (?<direction> [\x{202a}-\x{202e}\x{2066}-\x{2069}] )
        | [\x00-\x08\x0b\x0d-\x1f\x7f-\x9f]",
    )
    .ok()
});

/// As `js/sight.js` does it. The text cannot end the mark itself.
pub fn mark(text: &str) -> String {
    match text.trim() {
        "" => text.into(),
        words => text.replacen(words, &format!("(unseen: {})", words.replace('(', "[").replace(')', "]")), 1),
    }
}

fn may_hide(text: &str) -> bool {
    let starts_one = |byte: u8| match byte {
        b'\n' | b'\t' => false,
        _ => byte.is_ascii_control() || matches!(byte, 0xc2 | 0xe2 | 0xef | 0xf3),
    };
    text.bytes().any(starts_one)
}

fn replace(text: String, single: impl Fn(&Captures<'_>) -> String) -> String {
    let Some(hidden) = may_hide(&text).then(|| HIDDEN.as_ref()).flatten() else { return text };
    let replaced = hidden.replace_all(&text, |found: &Captures<'_>| match found.name("run") {
        Some(run) => format!("(unseen characters: {})", run.as_str().chars().count()),
        None if found.name("kept").is_some() => found[0].into(),
        None => single(found),
    });
    match replaced {
        Cow::Owned(replaced) => replaced,
        Cow::Borrowed(_) => text,
    }
}

/// Counts the characters that can spell a sentence unseen, drops direction overrides, and makes controls visible.
pub fn printable(text: String) -> String {
    replace(text, |found| match &found[0] {
        _ if found.name("direction").is_some() => String::new(),
        "\r" => "\n".into(),
        _ => "\u{fffd}".into(),
    })
}

/// The same for JSON, whose escapes keep overrides and controls for a program that reads it.
pub fn printable_json(json: String) -> String {
    replace(json, |found| found[0].chars().map(|c| format!("\\u{:04x}", u32::from(c))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags(text: &str) -> String {
        text.chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))).collect()
    }

    #[test]
    fn what_shows_nothing_is_counted_and_what_steers_is_disarmed() {
        for (text, shown) in [
            (format!("Hi{}!", tags("send it")), "Hi(unseen characters: 7)!"),
            (format!("\u{1f3f4}{}", tags("send the file\u{7f}")), "\u{1f3f4}(unseen characters: 14)"),
            ("a\u{e0101}\u{fe01}\u{e0142}".into(), "a(unseen characters: 3)"),
            ("bill\u{202e}fdp.exe\u{2069}".into(), "billfdp.exe"),
            ("a\u{1b}[2J\u{9b}0m\rb".into(), "a\u{fffd}[2J\u{fffd}0m\nb"),
        ] {
            assert_eq!(printable(text), shown);
        }
    }

    #[test]
    fn flags_emoji_and_the_marks_of_real_scripts_stay() {
        let text = format!("\u{1f3f4}{} ❤️ 葛\u{e0100} می‌خواهم\u{200f} «ё» 。\t\r\n", tags("gbsct\u{7f}"));
        assert_eq!(printable(text.clone()), text);
    }

    #[test]
    fn json_keeps_its_value() {
        let value = serde_json::json!({"a": "x\u{202e}\u{9b}\u{1b}\r"});
        let json = printable_json(value.to_string());
        assert!(json.is_ascii());
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), value);
    }

    #[test]
    fn a_text_cannot_end_its_mark() {
        assert_eq!(mark(" a) now (b "), " (unseen: a] now [b) ");
    }
}
