//! Hides credentials in URLs, headers and bodies.

mod body;
mod keystrokes;
mod lines;
mod password;
#[cfg(test)]
mod tests;
mod xml;

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

pub use self::keystrokes::Keystrokes;
use self::password::Password;
use super::secrets::{binary, pattern};
use crate::content::address::readable;

pub const MASK: &str = "***";

/// Masks by the name of a field, and by value for what was typed into password fields.
#[derive(Clone, Default)]
pub struct Masker {
    passwords: Vec<Password>,
}

/// Whether a header, parameter or key of this name holds a credential.
fn is_secret(name: &str) -> bool {
    const PARTS: [&str; 18] = [
        "password",
        "passwd",
        "passphrase",
        "passcode",
        "secret",
        "token",
        "cookie",
        "authorization",
        "apikey",
        "credential",
        "sessionid",
        "signature",
        "privatekey",
        "csrf",
        "xsrf",
        "wpnonce",
        "пароль",
        "密码",
    ];
    let plain: String = name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    PARTS.iter().any(|part| plain.contains(part))
        || matches!(
            plain.trim_end_matches(['1', '2']),
            "pass" | "pwd" | "pw" | "pin" | "otp" | "auth" | "xauth" | "jwt" | "cvv" | "cvc"
        )
}

/// Whether a parameter of an address holds a key. Its name alone may as well be that of a record's key.
fn is_key(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let is_named = ["key", "sessid"].iter().any(|end| name.ends_with(end))
        || ["session", "sid", "sig", "sign", "hmac", "code", "ticket"].contains(&&*name);
    let has = |is_kind: fn(&char) -> bool| value.chars().any(|c| is_kind(&c));
    let is_random = value.len() >= 20 || (value.len() >= 7 && !value.contains(['-', '_', ' ']));
    let is_mixed = has(char::is_ascii_digit) && has(char::is_ascii_alphabetic)
        || value.len() >= 20
            && has(char::is_ascii_uppercase)
            && has(char::is_ascii_lowercase)
            && !value.contains(' ');
    (is_named && is_random && is_mixed)
        || ["accesskey", "appkey", "authkey"].contains(&&*name.replace(['_', '-'], ""))
}

/// Whether a parameter of a page's own address opens more than that page, as the token in a link to a file does not.
fn opens_account(name: &str) -> bool {
    let plain = name.to_lowercase().replace(['_', '-'], "");
    [
        "password",
        "accesstoken",
        "refreshtoken",
        "idtoken",
        "apikey",
        "accesskey",
        "secretkey",
        "clientsecret",
        "jsessionid",
        "phpsessid",
    ]
    .iter()
    .any(|part| plain.contains(part))
}

/// Whether a field or a prompt with these words asks for a credential.
pub fn is_secret_label(label: &str) -> bool {
    let words: Vec<_> = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // "Token name" asks for a name.
    words.last().is_some_and(|last| {
        is_secret(last)
            || words.len() > 1
                && is_secret(&words[words.len() - 2..].concat())
                && !is_secret(words[words.len() - 2])
    }) || label.to_lowercase().contains("password")
}

/// Whether a field holds a credential. Switches are none, and nor are counts such as `total_tokens`.
fn is_credential(name: &str, value: &str) -> bool {
    let value = value.trim();
    let is_count = || value.parse::<f64>().is_ok() && name.to_lowercase().contains("token");
    is_secret(name) && !matches!(value, "" | "true" | "false" | "null") && !is_count()
}

impl Masker {
    pub fn learn(&mut self, password: &str) {
        if !password.is_empty() && !self.is_password(password) {
            self.passwords.push(Password::new(password));
        }
    }

    /// For a password that is typed key by key.
    pub fn learn_starts(&mut self, password: &str) {
        if !self.passwords.iter().any(|known| known.is_starts && known.text == password) {
            self.passwords.push(Password::starts_of(password));
        }
    }

    pub fn has_passwords(&self) -> bool {
        !self.passwords.is_empty()
    }

    /// Masks by value alone.
    pub fn text(&self, text: &str) -> String {
        password::hide(text, &self.passwords)
    }

    /// The same, but only in the places that `accepts` takes.
    pub fn text_where(&self, text: &str, accepts: impl Fn(Range<usize>) -> bool) -> String {
        pattern::replace(text, password::find(text, &self.passwords, accepts))
    }

    /// The same for a file that is not UTF-8 text.
    pub fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        binary::replace_in_bytes(bytes, |text| password::find(text, &self.passwords, |_| true))
    }

    pub fn is_password(&self, text: &str) -> bool {
        self.passwords.iter().any(|known| !known.is_starts && known.is(text))
    }

    fn hides(&self, name: &str, value: &str) -> bool {
        let is_count = name.to_lowercase().ends_with("tokens") && !is_credential(name, value);
        !value.is_empty()
            && (is_secret(name) && !is_count || self.passwords.iter().any(|known| known.is(value)))
    }

    /// For the address of a request in an answer.
    pub fn readable_url(&self, url: &str) -> String {
        readable(&self.url(url))
    }

    /// Keeps the spelling, as a file or a header must.
    pub fn url(&self, url: &str) -> String {
        self.rewrite_url(url, &|name, value| self.hides(name, value) || is_key(name, value))
    }

    /// For the address of a page, which the agent may need again: only what opens an account is hidden.
    pub fn location(&self, url: &str) -> String {
        let hides = |name: &str, value: &str| self.hides("", value) || opens_account(name);
        readable(&self.rewrite_url(url, &hides))
    }

    /// For a console message, in which browsers give the addresses of requests.
    pub fn message(&self, text: &str) -> String {
        static URL: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r#"\b(?:http|ws)s?://[^\s"'<>]+"#).ok());
        let masked =
            URL.as_ref().map(|url| url.replace_all(text, |found: &Captures<'_>| self.url(&found[0])));
        self.text(masked.as_deref().unwrap_or(text))
    }

    fn rewrite_url(&self, url: &str, hides: &dyn Fn(&str, &str) -> bool) -> String {
        let mut url = url.to_owned();
        if url.contains('@')
            && let Ok(mut parsed) = url::Url::parse(&url)
            && parsed.password().is_some()
            && parsed.set_password(Some(MASK)).is_ok()
        {
            url = parsed.into();
        }
        // A login page is given the address to return to, with all that is in it.
        let holds_key = |value: &str| {
            value
                .split(['?', '#', '&'])
                .skip(1)
                .filter_map(|pair| pair.split_once('='))
                .any(|(name, value)| hides(name, value))
        };
        let hides = |name: &str, value: &str| hides(name, value) || holds_key(value);
        let (path, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
        // Servlets put the session into the path, as in `/cart;jsessionid=1`.
        let in_path = |part: &str| form(part, &|name, _| opens_account(name));
        let path = match path.split_once(';') {
            Some((start, parameters)) => {
                parameters.split(';').fold(start.into(), |path, part| format!("{path};{}", in_path(part)))
            }
            None => path.to_owned(),
        };
        let parts = rest.split_inclusive('#').map(|part| {
            let pairs = part.strip_prefix('?').unwrap_or(part);
            let (start, bare) = (&part[..part.len() - pairs.len()], pairs.trim_end_matches('#'));
            [start, &form(bare, &hides), &pairs[bare.len()..]].concat()
        });
        std::iter::once(path).chain(parts).collect()
    }

    pub fn header(&self, name: &str, value: &str) -> String {
        let cookie = |pair: &str| format!("{}={MASK}", pair.split_once('=').map_or("", |(name, _)| name));
        match name.to_lowercase().as_str() {
            "cookie" => value.split(';').map(cookie).collect::<Vec<_>>().join(";"),
            "set-cookie" => {
                let one = |line: &str| match line.split_once(';') {
                    Some((pair, attributes)) => format!("{};{attributes}", cookie(pair)),
                    None => cookie(line),
                };
                value.lines().map(one).collect::<Vec<_>>().join("\n")
            }
            "referer" | "location" | "content-location" | ":path" => self.url(value),
            "link" | "refresh" => self.message(value),
            name if !name.starts_with("access-control-")
                && (self.hides(name, value) || is_key(name, value)) =>
            {
                MASK.into()
            }
            _ => value.into(),
        }
    }
}

/// Masks `a=1&b=2`, leaving every other pair as it was spelled.
fn form(pairs: &str, hides: &dyn Fn(&str, &str) -> bool) -> String {
    let decode = |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
    let one = |pair: &str| match pair.split_once('=') {
        Some((name, value)) if hides(&decode(name), &decode(value)) => format!("{name}={MASK}"),
        _ => pair.into(),
    };
    pairs.split('&').map(one).collect::<Vec<_>>().join("&")
}
