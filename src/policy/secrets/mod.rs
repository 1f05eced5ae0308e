//! Values that the agent can have typed, and is never shown.

pub(super) mod binary;
mod conceal;
mod dotenv;
pub(super) mod escapes;
mod fold;
pub(super) mod pattern;
mod scope;
mod store;
mod totp;

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use parking_lot::Mutex;

use self::scope::{AllowedHost, FirstSites};
pub use self::store::SecretStore;
use self::totp::Totp;
use super::mask::Masker;
use crate::content::saved_text::{self, Flaw};
use crate::error::{Error, Result};
use pattern::Pattern;

/// `NAME__HOSTS` says where `NAME` may be typed.
const HOSTS_SUFFIX: &str = "__HOSTS";

/// `{{totp:NAME}}` is the one-time code whose key is `NAME`.
const CODE_PREFIX: &str = "totp:";

struct Secret {
    name: String,
    placeholder: String,
    value: String,
    pattern: Pattern,
    /// Without any, it belongs to the first site that it is typed on.
    hosts: Vec<AllowedHost>,
    /// The name of a line that may have been meant to give its hosts.
    misspelt_limit: Option<String>,
    can_be_typed: bool,
}

impl Secret {
    fn new(name: String, value: String) -> Self {
        let (placeholder, pattern) = (format!("{{{{{name}}}}}"), Pattern::new(&value));
        Self {
            name,
            placeholder,
            value,
            pattern,
            hosts: Vec::new(),
            misspelt_limit: None,
            can_be_typed: true,
        }
    }

    fn only_concealed(name: &str, value: &str) -> Self {
        Self { can_be_typed: false, ..Self::new(name.into(), value.into()) }
    }

    fn totp(&self) -> Result<Totp> {
        Totp::parse(&self.value).ok_or_else(|| {
            let name = &self.name;
            Error::Input(format!(
                "Nothing was entered: the secret {name} is neither a key in base32 nor an otpauth://totp URI."
            ))
        })
    }
}

#[derive(Default)]
pub struct Secrets {
    /// The longest comes first, and so names a clipped start that several share.
    all: Vec<Secret>,
    /// Why the file could not be read again.
    flaw: Option<Error>,
    usage: Arc<Usage>,
}

/// What has been done with the secrets, which outlasts a change of their file.
#[derive(Default)]
struct Usage {
    first_sites: FirstSites,
    /// Hides the starts of those that were typed key by key.
    starts: Mutex<Arc<Masker>>,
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
    name.starts_with(CODE_PREFIX)
        || name.starts_with(|c: char| c.is_ascii_uppercase())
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
        let names: Vec<_> = all.iter().map(|secret| secret.name.clone()).collect();
        for secret in all.iter_mut().filter(|secret| secret.hosts.is_empty()) {
            secret.misspelt_limit =
                names.iter().find(|other| scope::is_misspelt_limit(other, &secret.name)).cloned();
        }
        if all.is_empty() {
            return Err(Flaw::at(1, "the file holds no NAME=value"));
        }
        let key_in_uri = |secret: &Secret| {
            let key = secret.totp().ok()?.spelled_key;
            (key != secret.value).then(|| Secret::only_concealed(&secret.name, &key))
        };
        all.extend(all.iter().filter_map(key_in_uri).collect::<Vec<_>>());
        let mut secrets = Self { all, ..Self::default() };
        secrets.sort();
        Ok(secrets)
    }

    fn sort(&mut self) {
        self.all.sort_by_key(|secret| std::cmp::Reverse(secret.value.len()));
    }

    /// As the agent writes them.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .all
            .iter()
            .filter(|secret| secret.can_be_typed)
            .map(|secret| secret.placeholder.clone())
            .collect();
        names.sort();
        names
    }

    fn named(&self, name: &str) -> Option<&Secret> {
        let name = name.strip_prefix(CODE_PREFIX).unwrap_or(name);
        self.all.iter().find(|secret| secret.name == name && secret.can_be_typed)
    }

    /// Whether `text` has a placeholder that is meant for [`Self::fill`].
    pub fn are_asked_for(&self, text: &str) -> bool {
        let is_meant = |name| self.named(name).is_some() || looks_like_secret(name);
        placeholders(text).0.iter().any(|(_, placeholder)| is_meant(name_in(placeholder)))
    }

    /// Whether `text` asks for a one-time code. Without such a secret, that is an error and never plain text.
    pub fn asks_for_code(text: &str) -> bool {
        placeholders(text).0.iter().any(|(_, placeholder)| name_in(placeholder).starts_with(CODE_PREFIX))
    }

    /// How long to wait before [`Self::fill`], so that no code in `text` is about to run out.
    pub fn delay_for(&self, text: &str) -> Duration {
        let names = placeholders(text).0.into_iter().map(|(_, placeholder)| name_in(placeholder));
        let codes = names
            .filter(|name| name.starts_with(CODE_PREFIX))
            .filter_map(|name| self.named(name)?.totp().ok());
        codes.map(|totp| totp.delay(UNIX_EPOCH.elapsed().unwrap_or_default())).max().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).is_some()
    }

    /// `text` with the values in it, to compare a page's texts with. It must never reach a page.
    pub fn fill_for_comparing(&self, text: &str) -> String {
        let (found, rest) = placeholders(text);
        let value =
            |placeholder| self.named(name_in(placeholder)).map_or(placeholder, |secret| &secret.value);
        found
            .into_iter()
            .flat_map(|(before, placeholder)| [before, value(placeholder)])
            .chain([rest])
            .collect()
    }

    /// `text` with the values in it, for a document at `origin`.
    pub fn fill(&self, text: &str, origin: &str) -> Result<String> {
        let ((found, rest), mut filled, mut used) = (placeholders(text), String::new(), Vec::new());
        for (before, placeholder) in found {
            let name = name_in(placeholder);
            if let Some(flaw) = self
                .flaw
                .as_ref()
                .filter(|_| looks_like_secret(name) || self.all.iter().any(|old| old.name == name))
            {
                return Err(Error::Input(format!(
                    "Nothing was entered: the secrets file has changed, and cannot be used. {flaw}"
                )));
            }
            let code;
            let value = match self.named(name) {
                Some(secret) if secret.value.is_empty() => {
                    return Err(Error::Input(format!("Nothing was entered: the secret {name} is empty.")));
                }
                Some(secret) => {
                    secret.admit(origin, &self.usage.first_sites)?;
                    used.push(secret);
                    if name.starts_with(CODE_PREFIX) {
                        code = secret.totp()?.code(UNIX_EPOCH.elapsed().unwrap_or_default());
                        &code
                    } else {
                        &secret.value
                    }
                }
                None if looks_like_secret(name) && !self.is_empty() => {
                    let (name, names) = (name.trim_start_matches(CODE_PREFIX), self.names().join(", "));
                    return Err(Error::Input(format!(
                        "Nothing was entered: there is no secret {name:.60}. There are {names}."
                    )));
                }
                None if name.starts_with(CODE_PREFIX) => {
                    return Err(Error::Input(
                        "Nothing was entered: a one-time code needs its key in a --secrets file.".into(),
                    ));
                }
                None => placeholder,
            };
            filled.extend([before, value]);
        }
        used.into_iter().for_each(|secret| self.usage.first_sites.note(secret, origin));
        Ok(filled + rest)
    }

    /// Before `text` is filled in and typed key by key. The page may keep each step, and show or send it at any time.
    pub fn note_typed_by_keys(&self, text: &str) {
        for secret in placeholders(text).0.into_iter().filter_map(|(_, found)| self.named(name_in(found))) {
            Arc::make_mut(&mut self.usage.starts.lock()).learn_starts(&secret.value);
        }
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
