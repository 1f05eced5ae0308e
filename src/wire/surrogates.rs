//! JavaScript strings may hold half of a surrogate pair. Browsers send it as a `\uD800`-style escape,
//! for which a strict JSON parser rejects the whole message.

use memchr::memmem;

const ESCAPE_LENGTH: usize = r"\u0000".len();

/// Replaces every lone surrogate escape with `\uFFFD`, in place and in one pass.
pub fn repair(mut json: String) -> String {
    let finder = memmem::Finder::new(br"\u");
    let mut from = 0;
    while let Some(found) = json.as_bytes().get(from..).and_then(|rest| finder.find(rest)) {
        let (bytes, start) = (json.as_bytes(), from + found);
        let end = start + ESCAPE_LENGTH;
        from = start + 2;
        match code_unit(bytes, start) {
            Some(0xD800..=0xDFFF) if is_escaped(bytes, start) => {}
            Some(0xD800..=0xDBFF) if matches!(code_unit(bytes, end), Some(0xDC00..=0xDFFF)) => {
                from = end + ESCAPE_LENGTH;
            }
            Some(0xD800..=0xDFFF) => json.replace_range(start..end, r"\uFFFD"),
            _ => {}
        }
    }
    json
}

fn code_unit(bytes: &[u8], start: usize) -> Option<u32> {
    let digits = bytes.get(start..start + ESCAPE_LENGTH)?.strip_prefix(br"\u")?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
}

/// Whether the backslash at `index` is the second half of a `\\`.
fn is_escaped(bytes: &[u8], index: usize) -> bool {
    bytes.iter().take(index).rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_lone_halves_change() {
        for (json, repaired) in [
            (r#""a\ud83db""#, r#""a\uFFFDb""#),
            (r#""\uDE00\uD83D""#, r#""\uFFFD\uFFFD""#),
            (r#""\ud83d\ud83d\ude00""#, r#""\uFFFD\ud83d\ude00""#),
            (r#""\\\ud83d""#, r#""\\\uFFFD""#),
            (r#""\\ud83d\ude00""#, r#""\\ud83d\uFFFD""#),
        ] {
            assert_eq!(repair(json.into()), repaired);
        }
        for json in [r#""\ud83d\ude00 \u00e9""#, r#""\\ud83d""#, r"\ud8", r"\ud8я0", r"\u"] {
            assert_eq!(repair(json.into()), json);
        }
    }

    /// A piece of a JSON string, and the UTF-16 that it stands for.
    fn piece() -> impl Strategy<Value = (String, Vec<u16>)> {
        let literal = prop::sample::select(vec!["u", "ud800", "udc00", "я", "😀", "\\", "\""]);
        prop_oneof![
            (0xD7F0..0xE010u16).prop_map(|unit| (format!(r"\u{unit:04x}"), vec![unit])),
            (0xD7F0..0xE010u16).prop_map(|unit| (format!(r"\u{unit:04X}"), vec![unit])),
            literal.prop_map(|text| (text.escape_debug().to_string(), text.encode_utf16().collect())),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn parses_to_the_lossy_reading_of_the_utf16(pieces in prop::collection::vec(piece(), 0..12)) {
            let (texts, units): (Vec<_>, Vec<_>) = pieces.into_iter().unzip();
            let parsed: String = serde_json::from_str(&repair(format!("\"{}\"", texts.concat()))).unwrap();
            prop_assert_eq!(parsed, String::from_utf16_lossy(&units.concat()));
        }
    }
}
