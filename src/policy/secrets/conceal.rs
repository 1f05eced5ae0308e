//! Puts `{{NAME}}` in place of a secret, in each of the ways in which an answer may spell it.

use std::cell::LazyCell;
use std::ops::Range;

use serde_json::Value;

use super::{Secrets, pattern};

/// The length of the ref or tab id that `text` starts with: `[e12]`, `tab_id=t3`, or a bare `e12` or `t3`.
fn handle_length(text: &str) -> Option<usize> {
    let number = ["[e", "tab_id=t", "e", "t"].iter().find_map(|start| text.strip_prefix(start))?;
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_handle = rest.len() < number.len() && !rest.starts_with(char::is_alphanumeric);
    is_handle.then(|| text.len() - rest.strip_prefix(']').unwrap_or(rest).len())
}

/// Where the refs and tab ids of `text` stand.
fn handles(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (start, first) in text.match_indices(['[', 'e', 't']) {
        let is_free = found.last().is_none_or(|last| last.end <= start);
        if is_free && (first == "[" || !text[..start].ends_with(char::is_alphanumeric)) {
            found.extend(handle_length(&text[start..]).map(|length| start..start + length));
        }
    }
    found
}

/// Whether a place in `text` may be replaced. A secret may begin like a ref, but must then go on past it.
fn sparing_handles(text: &str) -> impl Fn(Range<usize>) -> bool {
    let handles = LazyCell::new(|| handles(text));
    move |place| {
        let next = handles.get(handles.partition_point(|handle| handle.end <= place.start));
        next.is_none_or(|next| place.start < next.start || place.start == next.start && place.end > next.end)
    }
}

impl Secrets {
    /// Each place of a secret that `accepts` takes, with the `{{NAME}}` to put there.
    pub(super) fn find(
        &self,
        text: &str,
        accepts: impl Fn(Range<usize>) -> bool,
    ) -> Vec<(Range<usize>, &str)> {
        let patterns: Vec<_> = self.all.iter().map(|secret| &secret.pattern).collect();
        let found = pattern::find(text, &patterns, |_, place| accepts(place));
        found.into_iter().map(|(index, place)| (place, self.all[index].placeholder.as_str())).collect()
    }

    pub fn conceal(&self, text: String) -> String {
        if self.is_empty() {
            return text;
        }
        let text = pattern::replace(&text, self.find(&text, sparing_handles(&text)));
        let starts = self.usage.starts.lock().clone();
        if starts.has_passwords() { starts.text_where(&text, sparing_handles(&text)) } else { text }
    }

    /// Keeps the JSON well-formed. Keys and numbers are jmcp's own, but for those under `result` and `rows`.
    pub fn conceal_json(&self, value: &mut Value, is_pages: bool) {
        match value {
            Value::String(text) => *text = self.conceal(std::mem::take(text)),
            Value::Number(number) if is_pages => {
                let shown = self.conceal(number.to_string());
                if shown.contains(['{', '*']) {
                    *value = shown.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.conceal_json(item, is_pages)),
            Value::Object(fields) => {
                let conceal = |(name, mut inner): (String, Value)| {
                    self.conceal_json(&mut inner, is_pages || matches!(&*name, "result" | "rows"));
                    (if is_pages { self.conceal(name) } else { name }, inner)
                };
                *fields = std::mem::take(fields).into_iter().map(conceal).collect();
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::content::text::{clip, quote};
    use crate::policy::secrets::Secret;

    fn holding(value: &str) -> Secrets {
        Secrets { all: vec![Secret::new("K".into(), value.into())], ..Secrets::default() }
    }

    /// `text` as it is, and as URLs, JSON and HTML spell what is not ASCII.
    fn escaped(text: &str) -> [String; 5] {
        let encoded = utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let json: String = text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
        let html = text.chars().map(|c| format!("&#{:03};", u32::from(c))).collect();
        [text.into(), encoded, json.replace('\\', "%5C"), json, html]
    }

    #[test]
    fn a_secret_is_concealed_however_css_has_transformed_it() {
        for (value, shown) in [
            ("пароль-Ёж9", "ПАРОЛЬ-ЁЖ9"),
            ("ПАРОЛЬ-ЁЖ9", "Пароль-ёж9"),
            ("straße", "STRASSE"),
            ("STRAẞE", "straße"),
            ("ßeta ﬁn", "Sseta Fin"),
            ("ΟΔΟΣ-7", "οδος-7"),
            ("κωδικός", "ΚΩΔΙΚΟΣ"),
            ("άυλος ή", "ΑΫΛΟΣ Η\u{301}"),
            ("gizli-ışık", "GİZLİ-IŞIK"),
            ("GİZLİ-IŞIK", "gizli-ışık"),
            ("GİZLİ", "gi\u{307}zli\u{307}"),
            ("ÌRĮ\u{301}", "i\u{307}\u{300}rį\u{307}\u{301}"),
            ("ǆep😀", "ǅep😀"),
            ("key-9", "ｋｅｙ－９"),
        ] {
            for spelling in escaped(shown) {
                assert_eq!(holding(value).conceal(format!("({spelling})")), "({{K}})", "{value}");
            }
        }
        assert_eq!(holding("пароль-Ёж9").conceal("ПАРО… ПАР…".into()), "{{K}}… ПАР…");
    }

    #[test]
    fn every_letter_is_concealed_in_both_cases() {
        for letter in ('\0'..=char::MAX).filter(|c| c.is_lowercase() || c.is_uppercase()) {
            let value = format!("{letter}-{letter}");
            let text = format!("{} {}", value.to_uppercase(), value.to_lowercase());
            assert_eq!(holding(&value).conceal(text), "{{K}} {{K}}", "{letter}");
        }
    }

    #[test]
    fn the_starts_of_a_secret_are_concealed_once_it_was_typed_by_keys() {
        for (value, text, shown) in [
            ("tulip-4471", "Got tulip-4, TULIP-447 and tulip-4471", "Got ***, *** and {{K}}"),
            ("tulip-4471", r#"["tuli","tulip"] a tulip, tulip-42"#, r#"["***","***"] a tulip, tulip-42"#),
            ("пароль-Ёж9", "?v=%D0%BF%D0%B0%D1%80%D0%BE%D0%BB%D1%8C-&a=1", "?v=***&a=1"),
            ("我的密码是七个字", "v=我的密码是", "v=***"),
            ("https://a.example/k7", "https://b.example", "https://b.example"),
            ("e123-rest", "[e123]", "[e123]"),
        ] {
            let secrets = holding(value);
            assert!(!secrets.conceal(text.into()).contains("***"));
            secrets.note_typed_by_keys("{{K}}");
            assert_eq!(secrets.conceal(text.into()), shown);
        }
    }

    #[test]
    fn other_words_are_not_taken_for_a_secret() {
        for (value, text) in
            [("pässword", "password"), ("мой", "мои"), ("żal", "zal"), (" ", "a b"), ("", "%")]
        {
            assert_eq!(holding(value).conceal(text.into()), text);
        }
    }

    #[test]
    fn escapes_of_other_formats_and_escapes_within_escapes_are_read() {
        for spelling in [
            "it''s <é>\r\n  😀",
            "it&apos;s&nbsp;&lt;&eacute;&GT;&#xA;&#x1F600;",
            "it&amp;#39;s &amp;lt;é&amp;gt; 😀",
            r"it\'s \x3c\xe9\u003e\r\n\U0001F600",
            r"it's \\u003c\\u00e9>\\n\\ud83d\\ude00",
            "it%26%2339%3Bs+%3C%C3%A9%3E%0D%0A%F0%9F%98%80",
        ] {
            assert_eq!(holding("it's <é>\n😀").conceal(spelling.into()), "{{K}}", "{spelling}");
        }
    }

    #[test]
    fn readings_that_meet_again_do_not_multiply() {
        let text = "\\".repeat(300);
        assert_eq!(holding(&format!("{}x", "\\".repeat(40))).conceal(text.clone()), text);
    }

    #[test]
    fn refs_and_the_shape_of_json_survive_a_short_secret() {
        let tree = "tab_id=t12 \"12\" [e12] [e121] ref e12 the12";
        assert_eq!(holding("12").conceal(tree.into()), "tab_id=t12 \"{{K}}\" [e12] [e121] ref e12 the{{K}}");
        assert_eq!(holding("e12").conceal("[e12]".into()), "[e12]");
        assert_eq!(holding("e12-rest").conceal("e12-rest".into()), "{{K}}");
        let mut answer = json!({"id": 12, "result": {"12": [12, "a12"]}});
        holding("12").conceal_json(&mut answer, false);
        assert_eq!(answer, json!({"id": 12, "result": {"{{K}}": ["{{K}}", "a{{K}}"]}}));
    }

    proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn no_spelling_of_a_secret_is_shown(value in "[f-k]{4}[ -~é☃😀\n]{0,12}[!-~]") {
            let encoded = utf8_percent_encode(&value, NON_ALPHANUMERIC).to_string();
            let inside = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
            for spelling in [
                value.clone(),
                value.to_uppercase(),
                url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
                utf8_percent_encode(&encoded, NON_ALPHANUMERIC).to_string(),
                encoded,
                inside(quote(&value)),
                inside(json!(value).to_string()),
                value.replace('&', "&amp;").replace('<', "&lt;"),
                value.split_whitespace().collect::<Vec<_>>().join(" "),
            ] {
                prop_assert_eq!(holding(&value).conceal(format!("(→{spelling}←)")), "(→{{K}}←)");
            }
            prop_assert_eq!(holding(&value).conceal(clip(&value, 4).into()), "{{K}}…");
        }
    }
}
