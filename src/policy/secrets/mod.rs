//! Values that the agent can have typed, and is never shown.

mod binary;
mod conceal;
mod dotenv;
pub(super) mod escapes;
mod fold;
pub(super) mod pattern;

use crate::content::hosts::HostPattern;
use crate::content::saved_text::{self, Flaw};
use crate::error::{Error, Result};
use pattern::Pattern;

/// `NAME__HOSTS` says where `NAME` may be typed.
const HOSTS_SUFFIX: &str = "__HOSTS";

struct Secret {
    name: String,
    placeholder: String,
    value: String,
    pattern: Pattern,
    /// Empty allows all.
    hosts: Vec<HostPattern>,
}

impl Secret {
    fn new(name: String, value: String) -> Self {
        let (placeholder, pattern) = (format!("{{{{{name}}}}}"), Pattern::new(&value));
        Self { name, placeholder, value, pattern, hosts: Vec::new() }
    }
}

#[derive(Default)]
pub struct Secrets {
    /// The longest comes first, and so names a clipped start that several share.
    all: Vec<Secret>,
}

/// Each `{{NAME}}` with the text before it, and then the rest.
fn placeholders(text: &str) -> (Vec<(&str, &str)>, &str) {
    let (mut found, mut done) = (Vec::new(), 0);
    for (end, _) in text.match_indices("}}") {
        if let Some(start) = text[done..end].rfind("{{").map(|start| done + start) {
            found.push((&text[done..start], &text[start..end + 2]));
            done = end + 2;
        }
    }
    (found, &text[done..])
}

fn name_in(placeholder: &str) -> &str {
    placeholder[2..placeholder.len() - 2].trim()
}

/// Any other, such as `{{user.name}}`, is more likely part of a template that is being typed.
fn looks_like_secret(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
}

impl Secrets {
    pub fn parse(bytes: &[u8]) -> Result<Self, Flaw> {
        let entries = dotenv::parse(&saved_text::decode(bytes)?)?;
        let (limits, values): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.name.ends_with(HOSTS_SUFFIX));
        let mut all: Vec<_> = values.into_iter().map(|entry| Secret::new(entry.name, entry.value)).collect();
        for limit in limits {
            let flaw = |what: &str| Flaw::at(limit.line, format!("{}: {what}", limit.name));
            let secret =
                all.iter_mut().find(|secret| limit.name.strip_suffix(HOSTS_SUFFIX) == Some(&secret.name));
            let secret = secret.ok_or_else(|| flaw("there is no secret of that name"))?;
            let hosts = limit.value.split([',', ' ']).filter(|host| !host.is_empty());
            secret.hosts = hosts.map(str::parse).collect::<Result<_, _>>().map_err(flaw)?;
            if secret.hosts.is_empty() {
                return Err(flaw("it names no host"));
            }
        }
        if all.is_empty() {
            return Err(Flaw::at(1, "the file holds no NAME=value"));
        }
        all.sort_by_key(|secret| std::cmp::Reverse(secret.value.len()));
        Ok(Self { all })
    }

    /// As the agent writes them.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.all.iter().map(|secret| secret.placeholder.clone()).collect();
        names.sort();
        names
    }

    fn named(&self, name: &str) -> Option<&Secret> {
        self.all.iter().find(|secret| secret.name == name)
    }

    /// Whether `text` has a placeholder that is meant for [`Self::fill`].
    pub fn are_asked_for(&self, text: &str) -> bool {
        let is_meant = |name| self.named(name).is_some() || looks_like_secret(name);
        placeholders(text).0.iter().any(|(_, placeholder)| is_meant(name_in(placeholder)))
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// `text` with the values in it, for a document at `origin`.
    pub fn fill(&self, text: &str, origin: &str) -> Result<String> {
        let ((found, rest), mut filled) = (placeholders(text), String::new());
        for (before, placeholder) in found {
            let name = name_in(placeholder);
            let is_allowed = |secret: &Secret| {
                secret.hosts.is_empty() || secret.hosts.iter().any(|host| host.matches_url(origin))
            };
            let value = match self.named(name) {
                Some(secret) if secret.value.is_empty() => {
                    return Err(Error::Input(format!("Nothing was entered: the secret {name} is empty.")));
                }
                Some(secret) if is_allowed(secret) => &secret.value,
                Some(_) => {
                    return Err(Error::Blocked(format!(
                        "Nothing was entered: the secret {name} is not for {origin:.200}."
                    )));
                }
                None if looks_like_secret(name) && !self.is_empty() => {
                    let names = self.names().join(", ");
                    return Err(Error::Input(format!(
                        "Nothing was entered: there is no secret {name:.60}. There are {names}."
                    )));
                }
                None => placeholder,
            };
            filled.extend([before, value]);
        }
        Ok(filled + rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_filled_in_once_and_only_on_its_hosts() {
        let secrets = Secrets::parse(b"A='{{B}}'\nB=b\nB__HOSTS=*.shop.example, localhost:81").unwrap();
        assert_eq!(
            secrets.fill("{{{A}}}} {{ B }} {{x.y}} }}", "https://a.shop.example").unwrap(),
            "{{{B}}}} b {{x.y}} }}"
        );
        for origin in ["https://shop.example.other.example", "http://localhost:82", "null"] {
            assert!(matches!(secrets.fill("{{B}}", origin), Err(Error::Blocked(_))), "{origin}");
        }
        assert!(secrets.fill("{{C}}", "null").unwrap_err().to_string().contains("{{A}}, {{B}}"));
        for (text, line) in [("A=1\nB__HOSTS=a", 2), ("A__HOSTS=\nA=1", 1), ("A=1\n\nA__HOSTS=a/b", 3)] {
            assert_eq!(Secrets::parse(text.as_bytes()).err().unwrap().line, line);
        }
    }
}
