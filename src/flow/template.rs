//! The texts of a flow file: `{{NAME}}` is a variable or a secret, `{{#}}` a number, `{{#NAME}}` one of that value,
//! `{{~}}` letters,
//! `{{*}}` anything, and `{{{{` two braces. A value that is filled in is never read for placeholders.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use super::file::for_each_text;
use crate::content::phrase::{Fragment, Phrase, values_of};
use crate::error::{Error, Result};
use crate::policy::secrets::Secrets;

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Fixed(Fragment),
    Name(String),
}

impl Part {
    pub fn text(text: &str) -> Self {
        Self::Fixed(Fragment::Text(text.into()))
    }
}

pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
}

fn placeholder(inside: &str) -> Option<Part> {
    match inside.trim() {
        "#" => Some(Part::Fixed(Fragment::Number)),
        "~" => Some(Part::Fixed(Fragment::Letters)),
        "*" => Some(Part::Fixed(Fragment::Anything)),
        name => is_name(name.strip_prefix('#').unwrap_or(name.trim_start_matches("totp:")))
            .then(|| Part::Name(name.into())),
    }
}

pub fn parse(mut text: &str) -> Vec<Part> {
    let (mut parts, mut plain) = (Vec::new(), String::new());
    while let Some(at) = text.find("{{") {
        plain += &text[..at];
        text = &text[at..];
        let closed = text[2..].split_once("}}").and_then(|(inside, rest)| Some((placeholder(inside)?, rest)));
        text = match (text.strip_prefix("{{{{"), closed) {
            (Some(rest), _) => {
                plain += "{{";
                rest
            }
            (None, Some((part, rest))) => {
                parts.extend([Part::text(&std::mem::take(&mut plain)), part]);
                rest
            }
            (None, None) => {
                plain.push('{');
                &text[1..]
            }
        };
    }
    parts.push(Part::text(&(plain + text)));
    parts.retain(|part| *part != Part::text(""));
    parts
}

pub fn write(parts: &[Part]) -> String {
    let spell = |part: &Part| match part {
        Part::Fixed(Fragment::Text(text)) => text.replace("{{", "{{{{"),
        Part::Fixed(Fragment::Number | Fragment::Amount(_)) => "{{#}}".into(),
        Part::Fixed(Fragment::Letters) => "{{~}}".into(),
        Part::Fixed(Fragment::Anything) => "{{*}}".into(),
        Part::Name(name) => format!("{{{{{name}}}}}"),
    };
    parts.iter().map(spell).collect()
}

pub fn names_in(text: &str) -> impl Iterator<Item = String> + use<> {
    parse(text).into_iter().filter_map(|part| {
        if let Part::Name(name) = part { Some(name.trim_start_matches('#').into()) } else { None }
    })
}

pub fn encode_for_url(value: &str) -> String {
    utf8_percent_encode(value, IN_URL).to_string()
}

/// The variables of one run. A name that is not among them is a secret's.
pub struct Values<'a> {
    pub vars: BTreeMap<String, String>,
    pub secrets: &'a Secrets,
}

impl Values<'_> {
    fn fragments(&self, text: &str) -> Vec<Fragment> {
        let fragment = |part| match part {
            Part::Fixed(fragment) => fragment,
            Part::Name(name) if name.starts_with('#') => {
                let value = self.vars.get(&name[1..]).cloned().unwrap_or_default();
                if value.contains(char::is_alphabetic) || values_of(&value).is_empty() {
                    Fragment::Anything
                } else {
                    Fragment::Amount(value)
                }
            }
            Part::Name(name) => {
                let value = self.vars.get(&name).cloned().unwrap_or_else(|| write(&[Part::Name(name)]));
                Fragment::Text(self.secrets.fill_for_comparing(&value))
            }
        };
        parse(text).into_iter().map(fragment).collect()
    }

    pub fn phrase(&self, text: &str) -> Phrase {
        Phrase::new(&self.fragments(text))
    }

    pub fn path(&self, text: &str) -> Phrase {
        Phrase::of_path(&self.fragments(text))
    }

    /// A secret stays a placeholder, which `type` fills in under its host limits.
    pub fn argument(&self, argument: &str, text: &str) -> Result<String> {
        let parts = parse(text);
        let fill = |(at, part): (usize, &Part)| {
            let value = match part {
                Part::Fixed(Fragment::Text(text)) => return Ok(text.clone()),
                Part::Name(name) => self.vars.get(name),
                Part::Fixed(_) => None,
            };
            let spelled = || write(std::slice::from_ref(part));
            let wrong = |why: &str| Err(Error::Input(format!("{} {why}", spelled())));
            match (argument, value) {
                ("text" | "values", None) => Ok(spelled()),
                (_, None) => wrong(&format!("is no variable, and so cannot stand in {argument}")),
                ("url", Some(value)) if at > 0 => Ok(encode_for_url(value)),
                ("path" | "paths", Some(value))
                    if parts.len() > 1 && (value.contains(['/', '\\']) || value == "..") =>
                {
                    wrong("is part of a file's name, so its value cannot name a folder")
                }
                ("selector" | "to_selector" | "fields" | "expression", Some(_)) if parts.len() > 1 => {
                    wrong(&format!("cannot be part of {argument}, where it would not stay text"))
                }
                (_, Some(value)) => Ok(value.clone()),
            }
        };
        parts.iter().enumerate().map(fill).collect()
    }

    pub fn arguments(&self, arguments: &Map<String, Value>) -> Result<Map<String, Value>> {
        let (mut filled, mut outcome) = (arguments.clone(), Ok(()));
        for (name, value) in &mut filled {
            for_each_text(value, &mut |text| match self.argument(name, text) {
                Ok(done) => *text = done,
                Err(error) => outcome = Err(error),
            });
        }
        outcome.map(|()| filled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text_wherever_it_goes() {
        let secrets = Secrets::default();
        let vars = [("A", "x/{{B}} & y"), ("B", "b")].map(|(name, value)| (name.into(), value.into()));
        let values = Values { vars: vars.into(), secrets: &secrets };
        assert_eq!(
            values.argument("text", "{{{A}}} {{{{B}} {{KEY}}").unwrap(),
            "{x/{{B}} & y} {{B}} {{KEY}}"
        );
        assert_eq!(values.argument("url", "/q?a={{A}}").unwrap(), "/q?a=x%2F%7B%7BB%7D%7D%20%26%20y");
        assert_eq!(values.argument("path", "out-{{B}}.csv").unwrap(), "out-b.csv");
        for (argument, text) in [("path", "out-{{A}}.csv"), ("selector", "#{{B}}"), ("url", "/{{KEY}}")] {
            assert!(values.argument(argument, text).is_err(), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn written_text_reads_back_as_text(text in "[{}A#* ]{1,12}") {
            let parts = [Part::text(&text), Part::Name("N".into())];
            proptest::prop_assert_eq!(parse(&write(&parts)), parts);
        }
    }
}
