//! Hides credentials in URLs, headers and bodies.

mod body;
mod lines;
mod password;
#[cfg(test)]
mod tests;
mod xml;

use percent_encoding::percent_decode_str;

use self::password::Password;
use crate::content::address::readable;

pub const MASK: &str = "***";

/// Masks by the name of a field, and by value for what was typed into password fields.
#[derive(Clone, Default)]
pub struct Masker {
    passwords: Vec<Password>,
}

/// Whether a header, parameter or key of this name holds a credential.
fn is_secret(name: &str) -> bool {
    const PARTS: [&str; 13] = [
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
    ];
    let plain: String = name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    PARTS.iter().any(|part| plain.contains(part))
        || matches!(
            plain.as_str(),
            "pass" | "pwd" | "pw" | "pin" | "otp" | "auth" | "xauth" | "jwt" | "cvv" | "cvc"
        )
}

/// Whether a parameter of an address holds a key. Its name alone may as well be that of a record's key.
fn is_key(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let is_named = name.ends_with("key") || ["session", "sid", "sig", "code", "ticket"].contains(&&*name);
    let has = |is_kind: fn(&char) -> bool| value.chars().any(|c| is_kind(&c));
    let is_random = value.len() >= 20 || (value.len() >= 7 && !value.contains(['-', '_', ' ']));
    let is_mixed = has(char::is_ascii_digit) && has(char::is_ascii_alphabetic);
    (is_named && is_random && is_mixed)
        || ["accesskey", "appkey", "authkey"].contains(&&*name.replace(['_', '-'], ""))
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

    pub fn has_passwords(&self) -> bool {
        !self.passwords.is_empty()
    }

    /// Masks by value alone.
    pub fn text(&self, text: &str) -> String {
        password::hide(text, &self.passwords)
    }

    pub fn is_password(&self, text: &str) -> bool {
        self.passwords.iter().any(|known| known.text == text)
    }

    fn hides(&self, name: &str, value: &str) -> bool {
        !value.is_empty() && (is_secret(name) || self.is_password(value))
    }

    /// For the address of a request in an answer.
    pub fn readable_url(&self, url: &str) -> String {
        readable(&self.url(url))
    }

    /// Keeps the spelling, as a file or a header must.
    pub fn url(&self, url: &str) -> String {
        self.rewrite_url(url, &|name, value| self.hides(name, value) || is_key(name, value))
    }

    /// For the address of a page, which the agent may need again: only passwords are hidden.
    pub fn location(&self, url: &str) -> String {
        let hides =
            |name: &str, value: &str| self.hides("", value) || name.to_lowercase().contains("password");
        readable(&self.rewrite_url(url, &hides))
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
        match url.find(['?', '#']) {
            Some(at) => {
                let parts: Vec<_> = url[at + 1..].split('#').map(|part| form(part, hides)).collect();
                format!("{}{}", &url[..=at], parts.join("#"))
            }
            None => url,
        }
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
            "referer" | "location" | ":path" => self.url(value),
            name if !name.starts_with("access-control-") && self.hides(name, value) => MASK.into(),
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
