//! Puts `{{NAME}}` in place of a secret, in each of the ways in which an answer may spell it.

use serde_json::Value;

use super::{Secret, Secrets};

/// A shorter start of a value that was clipped tells too little to hide.
const TELLING_CHARS: usize = 4;

/// Adds the lengths of the spellings of `wanted` that `text` starts with.
fn spellings(text: &str, wanted: char, lengths: &mut Vec<usize>) {
    let mut add = |spelling: &str| {
        let found = text.get(..spelling.len()).is_some_and(|start| start.eq_ignore_ascii_case(spelling));
        lengths.extend(found.then_some(spelling.len()));
    };
    let mut buffer = [0; 4];
    let plain = wanted.encode_utf8(&mut buffer);
    add(plain);
    match text.as_bytes().first() {
        // Once more where one URL is a parameter of another.
        Some(b'%') => ["%", "%25"]
            .iter()
            .for_each(|mark| add(&plain.bytes().map(|byte| format!("{mark}{byte:02x}")).collect::<String>())),
        Some(b'\\') => {
            let escaped = match wanted {
                '\n' => 'n',
                '\t' => 't',
                other => other,
            };
            ["\\", "\\\\", "\\\\\\"].iter().for_each(|marks| add(&format!("{marks}{escaped}")));
            add(&wanted
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04x}"))
                .collect::<String>());
        }
        Some(b'&') => {
            let names = [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot"), ('\'', "apos")];
            names.iter().filter(|(c, _)| *c == wanted).for_each(|(_, name)| add(&format!("&{name};")));
            add(&format!("&#{};", u32::from(wanted)));
            add(&format!("&#x{:x};", u32::from(wanted)));
        }
        _ => {}
    }
    // Forms send a space as a plus, and pages show any run of white space as one.
    if wanted.is_whitespace() {
        ["", " ", "+", "%2b"].into_iter().for_each(add);
    }
}

impl Secret {
    /// The length of the value, or of its clipped start, if `text` starts with it.
    fn length_at(&self, text: &str) -> Option<usize> {
        let (mut ends, mut lengths, mut clipped) = (vec![0], Vec::new(), None);
        for (count, wanted) in self.value.trim().chars().enumerate() {
            clipped = ends
                .iter()
                .copied()
                .rfind(|end| count >= TELLING_CHARS && text[*end..].starts_with('…'))
                .or(clipped);
            let mut next = Vec::new();
            for end in ends {
                spellings(&text[end..], wanted, &mut lengths);
                next.extend(lengths.drain(..).map(|length| end + length));
            }
            if next.is_empty() {
                return clipped;
            }
            next.sort_unstable();
            next.dedup();
            ends = next;
        }
        ends.pop().filter(|end| *end > 0)
    }

    fn may_start_with(&self, c: char) -> bool {
        "%\\&".contains(c) || self.value.trim().starts_with(|first: char| first.eq_ignore_ascii_case(&c))
    }
}

/// The length of the ref or tab id that `text` starts with: `[e12]`, `tab_id=t3`, or a bare `e12` or `t3`.
fn handle_length(text: &str) -> Option<usize> {
    let number = ["[e", "tab_id=t", "e", "t"].iter().find_map(|start| text.strip_prefix(start))?;
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_handle = rest.len() < number.len() && !rest.starts_with(char::is_alphanumeric);
    is_handle.then(|| text.len() - rest.strip_prefix(']').unwrap_or(rest).len())
}

impl Secrets {
    pub fn conceal(&self, text: String) -> String {
        if self.is_empty() {
            return text;
        }
        let (mut shown, mut rest) = (String::with_capacity(text.len()), text.as_str());
        while let Some(next) = rest.chars().next() {
            let handle =
                handle_length(rest).filter(|_| next == '[' || !shown.ends_with(char::is_alphanumeric));
            let candidates = self.all.iter().filter(|secret| secret.may_start_with(next));
            let mut found = candidates.filter_map(|secret| Some((secret, secret.length_at(rest)?)));
            let taken = match found.find(|(_, length)| Some(*length) > handle) {
                Some((secret, length)) => {
                    shown.extend(["{{", &secret.name, "}}"]);
                    length
                }
                None => {
                    let length = handle.unwrap_or(next.len_utf8());
                    shown.push_str(&rest[..length]);
                    length
                }
            };
            rest = &rest[taken..];
        }
        shown
    }

    /// Keeps the JSON well-formed. Keys and numbers are jmcp's own, but for those under `result`.
    pub fn conceal_json(&self, value: &mut Value, is_pages: bool) {
        match value {
            Value::String(text) => *text = self.conceal(std::mem::take(text)),
            Value::Number(number) if is_pages => {
                let shown = self.conceal(number.to_string());
                if shown.contains('{') {
                    *value = shown.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.conceal_json(item, is_pages)),
            Value::Object(fields) => {
                let conceal = |(name, mut inner): (String, Value)| {
                    self.conceal_json(&mut inner, is_pages || name == "result");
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

    fn holding(value: &str) -> Secrets {
        Secrets { all: vec![Secret { name: "K".into(), value: value.into(), hosts: Vec::new() }] }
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
        #![proptest_config(crate::content::seeded())]

        #[test]
        fn no_spelling_of_a_secret_is_shown(value in "[f-k]{4}[ -~é☃😀\n]{0,12}[!-~]") {
            let encoded = utf8_percent_encode(&value, NON_ALPHANUMERIC).to_string();
            let inside = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
            for spelling in [
                value.clone(),
                value.to_ascii_uppercase(),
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
