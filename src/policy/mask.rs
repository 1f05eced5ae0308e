//! Hides credentials in URLs, headers and bodies.

use percent_encoding::percent_decode_str;
use serde_json::Value;

pub const MASK: &str = "***";

/// Masks by the name of a field, and by value for what was typed into password fields.
#[derive(Clone, Default)]
pub struct Masker {
    passwords: Vec<String>,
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

impl Masker {
    pub fn learn(&mut self, password: &str) {
        if !password.is_empty() && !self.passwords.iter().any(|known| known == password) {
            self.passwords.push(password.into());
        }
    }

    fn hides(&self, name: &str, value: &str) -> bool {
        !value.is_empty() && (is_secret(name) || self.passwords.iter().any(|known| known == value))
    }

    pub fn url(&self, url: &str) -> String {
        self.rewrite_url(url, &|name, value| self.hides(name, value))
    }

    /// For the address of a page, which the agent may need again: only passwords are hidden.
    pub fn location(&self, url: &str) -> String {
        self.rewrite_url(url, &|name, value| {
            self.hides("", value) || name.to_lowercase().contains("password")
        })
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

    /// JSON, a form, or multipart form data. Anything else is returned as it is.
    pub fn body(&self, body: &str) -> String {
        if let Ok(mut value @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(body) {
            return if self.json("", &mut value) { value.to_string() } else { body.into() };
        }
        if let Some(boundary) = body.lines().next().filter(|line| line.len() > 2 && line.starts_with("--")) {
            return body.split(boundary).map(|part| self.part(part)).collect::<Vec<_>>().join(boundary);
        }
        if body.contains(['\n', '<']) {
            body.into()
        } else {
            form(body, &|name, value| self.hides(name, value))
        }
    }

    /// True if anything was hidden.
    fn json(&self, name: &str, value: &mut Value) -> bool {
        let hidden = match value {
            Value::Object(map) => {
                return map.iter_mut().fold(false, |any, (key, value)| self.json(key, value) | any);
            }
            Value::Array(items) => {
                return items.iter_mut().fold(false, |any, item| self.json(name, item) | any);
            }
            Value::String(text) => self.hides(name, text),
            // Counts such as `total_tokens` are no secret.
            Value::Number(_) => is_secret(name) && !name.to_lowercase().contains("token"),
            Value::Null | Value::Bool(_) => false,
        };
        if hidden {
            *value = MASK.into();
        }
        hidden
    }

    fn part(&self, part: &str) -> String {
        let Some((head, value)) = part.split_once("\r\n\r\n") else { return part.into() };
        let name =
            head.split_once(" name=\"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default();
        let value = value.strip_suffix("\r\n").unwrap_or(value);
        if self.hides(name, value) { format!("{head}\r\n\r\n{MASK}\r\n") } else { part.into() }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_hidden_and_the_rest_is_kept() {
        let masker = Masker::default();
        assert_eq!(
            masker.url("https://a:b@x.test/p?q=1&api_key=k#access_token=t"),
            "https://a:***@x.test/p?q=1&api_key=***#access_token=***"
        );
        assert_eq!(masker.header("Cookie", "a=1; b=2"), "a=***; b=***");
        assert_eq!(masker.header("Set-Cookie", "a=1; Path=/\nb=2"), "a=***; Path=/\nb=***");
        assert_eq!(masker.header("Authorization", "Bearer x"), MASK);
        assert_eq!(masker.header("Accept", "*/*"), "*/*");
        assert_eq!(
            masker.body(r#"{"user":{"Password":"x"},"total_tokens":7}"#),
            r#"{"user":{"Password":"***"},"total_tokens":7}"#
        );
        assert_eq!(masker.body("sku=7&user%5Bpassword%5D=x"), "sku=7&user%5Bpassword%5D=***");
        let multipart = "--b\r\nContent-Disposition: form-data; name=\"pwd\"\r\n\r\nx\r\n--b--";
        assert_eq!(masker.body(multipart), multipart.replace("\nx", "\n***"));
    }

    #[test]
    fn a_typed_password_is_hidden_under_any_name() {
        let mut masker = Masker::default();
        masker.learn("open sesame");
        assert_eq!(masker.location("http://x.test/?p=open+sesame&token=t"), "http://x.test/?p=***&token=t");
    }
}
