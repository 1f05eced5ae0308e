//! `--proxy` in Juggler's form.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

use crate::error::{Error, Result};

pub struct Proxy {
    kind: &'static str,
    host: String,
    port: u16,
    login: Option<[String; 2]>,
}

impl Proxy {
    /// The refusal does not repeat the address, which may hold a password.
    pub fn parse(address: &str) -> Result<Self> {
        Self::read(address).ok_or_else(|| {
            Error::Input(
                "Camoufox takes --proxy as scheme://user:password@host:port, where the scheme is http, https, \
                 socks4, socks5 or socks5h, and the user and password are optional and percent-encoded."
                    .into(),
            )
        })
    }

    fn read(address: &str) -> Option<Self> {
        let spelled = if address.contains("://") { address.into() } else { format!("http://{address}") };
        let url = Url::parse(&spelled).ok().filter(|url| matches!(url.path(), "" | "/"))?;
        // Names are resolved by the proxy with every kind.
        let (kind, usual_port) = match url.scheme() {
            "http" => ("http", 80),
            "https" => ("https", 443),
            "socks4" => ("socks4", 1080),
            "socks5" | "socks5h" => ("socks", 1080),
            _ => return None,
        };
        let login = [url.username(), url.password().unwrap_or_default()]
            .map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
        Some(Self {
            kind,
            host: url.host_str()?.trim_matches(['[', ']']).into(),
            port: url.port().unwrap_or(usual_port),
            login: Some(login).filter(|login| login.iter().any(|part| !part.is_empty())),
        })
    }

    pub(super) fn params(&self) -> Value {
        let mut params = json!({"type": self.kind, "host": self.host, "port": self.port, "bypass": []});
        if let Some([user, password]) = &self.login {
            params["username"] = user.as_str().into();
            params["password"] = password.as_str().into();
        }
        params
    }

    /// Without these, requests go around the proxy when they are for loopback or when it fails.
    pub(super) fn preferences() -> Value {
        json!([
            {"name": "network.proxy.allow_hijacking_localhost", "value": true},
            {"name": "network.proxy.failover_direct", "value": false},
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_read_or_refused_without_its_password() {
        let params = |address| Proxy::parse(address).unwrap().params();
        assert_eq!(
            params("localhost:81"),
            json!({"type": "http", "host": "localhost", "port": 81, "bypass": []})
        );
        assert_eq!(
            params("socks5h://[::1]"),
            json!({"type": "socks", "host": "::1", "port": 1080, "bypass": []})
        );
        let secure = params("https://a%40b:p%3A%2F@localhost");
        assert_eq!(
            json!([secure["username"], secure["password"], secure["port"]]),
            json!(["a@b", "p:/", 443])
        );
        for address in ["ftp://ann:hush@localhost:1", "http://ann:1/hush@localhost", "http://", "socks5://"] {
            assert!(!Proxy::parse(address).err().unwrap().to_string().contains("hush"));
        }
    }
}
