//! Masks the body of a request or a response. Its format is told from its text.

use serde_json::Value;

use super::{MASK, Masker, form, is_credential, lines, password, xml};

impl Masker {
    /// Hides typed passwords in any text, and fields named like credentials in the formats that have fields.
    pub fn body(&self, body: &str) -> String {
        // A document of YAML begins with three dashes, and a comment of SQL with two.
        match body.lines().next().filter(|line| line.starts_with("--") && !matches!(*line, "--" | "---")) {
            Some(boundary) if [" name=\"", "Content-", "content-"].iter().any(|head| body.contains(head)) => {
                let parts: Vec<_> = body.split(boundary).map(|part| self.part(part)).collect();
                self.hide_in_names(&parts.join(boundary))
            }
            _ => self.document(body),
        }
    }

    fn part(&self, part: &str) -> String {
        let blank_lines =
            ["\r\n\r\n", "\n\n"].into_iter().filter_map(|gap| Some(part.find(gap)? + gap.len()));
        let Some((head, rest)) = blank_lines.min().map(|end| part.split_at(end)) else {
            return self.document(part);
        };
        let name =
            head.split_once(" name=\"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default();
        let value = rest.strip_suffix("\r\n").or(rest.strip_suffix('\n')).unwrap_or(rest);
        let shown = if self.hides(name, value) { MASK.into() } else { self.document(value) };
        [head, &shown, &rest[value.len()..]].concat()
    }

    fn document(&self, text: &str) -> String {
        if let Some(json) = self.json_text(text) {
            return self.hide_in_names(&json);
        }
        let text: String = text.split_inclusive('\n').map(|line| self.json_line(line)).collect();
        // Passwords go first: masking by name could cut one at a separator, and leave the rest.
        let text = password::hide(&text, &self.passwords);
        if text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            xml::mask(&text)
        } else if text.contains(['\n', '<']) {
            lines::mask(&text)
        } else {
            let holds_one = |json: &str| self.json_text(json).is_some_and(|shown| shown != json);
            form(&text, &|name, value| self.hides(name, value) || holds_one(value))
        }
    }

    /// For a body whose values are masked already: a password may still be in a key or a file name.
    fn hide_in_names(&self, text: &str) -> String {
        password::hide(text, self.passwords.iter().filter(|known| known.is_unlike_names()))
    }

    /// A line of NDJSON or of an event stream is masked as JSON, and any other is kept.
    fn json_line(&self, line: &str) -> String {
        let rest = line.strip_prefix("data:").unwrap_or(line).trim_start();
        let json = rest.trim_end();
        match self.json_text(json) {
            Some(shown) => [&line[..line.len() - rest.len()], &shown, &rest[json.len()..]].concat(),
            None => line.into(),
        }
    }

    /// `None` unless `text` is an object or an array. It keeps its spelling if nothing is hidden.
    fn json_text(&self, text: &str) -> Option<String> {
        let json = Some(text.trim_start_matches('\u{feff}'));
        let json = json.filter(|json| json.trim_start().starts_with(['{', '[']))?;
        let mut value: Value = serde_json::from_str(json).ok()?;
        Some(if self.json("", &mut value) { value.to_string() } else { text.into() })
    }

    /// True if anything was hidden.
    fn json(&self, name: &str, value: &mut Value) -> bool {
        let shown = match value {
            Value::Object(map) => {
                // A form is often sent as a list of names and values.
                let named = map.get("name").and_then(Value::as_str).unwrap_or("value").to_owned();
                let mask =
                    |(key, value): (&String, _)| self.json(if key == "value" { &named } else { key }, value);
                return map.iter_mut().map(mask).fold(false, |any, is_hidden| any | is_hidden);
            }
            Value::Array(items) => {
                return items.iter_mut().fold(false, |any, item| self.json(name, item) | any);
            }
            Value::String(text) if self.hides(name, text) => Some(MASK.into()),
            Value::String(text) => {
                let shown = self.json_text(text).unwrap_or_else(|| text.clone());
                Some(password::hide(&shown, &self.passwords)).filter(|shown| shown != text)
            }
            Value::Number(number) => {
                let digits = number.to_string();
                let is_typed = self.passwords.iter().any(|known| known.is_telling() && known.text == digits);
                (is_typed || is_credential(name, &digits)).then(|| MASK.into())
            }
            Value::Null | Value::Bool(_) => None,
        };
        shown.map(|shown: String| *value = shown.into()).is_some()
    }
}
