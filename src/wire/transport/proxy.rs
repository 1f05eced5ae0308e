//! Takes a connection through the user's own proxy, with its credentials.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use http_body_util::Empty;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{HOST, PROXY_AUTHORIZATION};
use hyper::{Request, Response, StatusCode, upgrade};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio_socks::tcp::{Socks4Stream, Socks5Stream};
use url::{Host, Url};

use super::http;
use super::socket::{self, Socket};
use crate::error::{Error, Result};

pub type HostAndPort = (String, u16);

#[derive(Clone)]
pub struct Proxy {
    /// Its port is always known.
    pub url: Url,
    login: Option<(String, String)>,
    /// The flag or variable that names it.
    setting: &'static str,
}

fn authority((host, port): &HostAndPort) -> String {
    if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        None => false,
    }
}

impl Proxy {
    /// The one that the environment's variables name for `url`. Loopback has none.
    pub fn for_url(url: &Url, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        let set = |name: &'static str| {
            let spellings = [name.to_lowercase(), name.into()];
            let value = spellings.iter().filter_map(|name| variable(name)).find(|value| !value.is_empty());
            Some((name, value?))
        };
        let for_plain = set("HTTP_PROXY").filter(|_| !socket::is_secure(url));
        let Some((name, text)) = for_plain.or_else(|| set("HTTPS_PROXY")).filter(|_| !is_loopback(url))
        else {
            return Ok(None);
        };
        let (_, exempt) = set("NO_PROXY").unwrap_or_default();
        // The matcher is asked only whether NO_PROXY covers the host.
        let matcher = Matcher::builder().all("http://proxy").no(exempt).build();
        let host = format!("http://{}", url.host_str().unwrap_or_default()).parse();
        host.ok().and_then(|host| matcher.intercept(&host)).map(|_| Self::parse(&text, name)).transpose()
    }

    /// No error repeats the text, which may hold a password.
    pub fn parse(text: &str, setting: &'static str) -> Result<Self> {
        let is_proxy = |url: &Url| {
            ["http", "https", "socks", "socks4", "socks5", "socks5h"].contains(&url.scheme())
                && url.has_host()
                && matches!(url.path(), "" | "/")
                && url.query().or(url.fragment()).is_none()
        };
        let mut url = http::parse_url(text).filter(is_proxy).ok_or_else(|| {
            Error::Input(format!(
                "{setting} must be like http://user:password@host:8080, with http, https, socks4 or socks5. \
                 Percent-encode / ? and # in a password."
            ))
        })?;
        if url.port_or_known_default().is_none() {
            let _ = url.set_port(Some(1080));
        }
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let login = (!url.username().is_empty() || url.password().is_some())
            .then(|| (decode(url.username()), decode(url.password().unwrap_or_default())));
        Ok(Self { url, login, setting })
    }

    pub fn has_login(&self) -> bool {
        self.login.is_some()
    }

    async fn dial(&self) -> Result<Box<dyn Socket>, String> {
        socket::open_directly(&self.url).await.map_err(|_| "cannot be reached".into())
    }

    pub async fn tunnel(&self, place: &HostAndPort) -> Result<Box<dyn Socket>, String> {
        let target = (place.0.as_str(), place.1);
        let refused = |cause: tokio_socks::Error| format!("refused: {cause}");
        Ok(match (self.url.scheme(), &self.login) {
            ("http" | "https", _) => {
                let request = Request::connect(authority(place)).header(HOST, authority(place));
                let response = self
                    .send(request.body(Empty::<Bytes>::new()).map_err(|cause| cause.to_string())?)
                    .await?;
                if !response.status().is_success() {
                    return Err(format!("answered {}", response.status()));
                }
                Box::new(TokioIo::new(upgrade::on(response).await.map_err(|_| "broke off")?))
            }
            ("socks4", None) => Box::new(
                Socks4Stream::connect_with_socket(self.dial().await?, target).await.map_err(refused)?,
            ),
            ("socks4", Some((user, _))) => Box::new(
                Socks4Stream::connect_with_userid_and_socket(self.dial().await?, target, user)
                    .await
                    .map_err(refused)?,
            ),
            (_, None) => Box::new(
                Socks5Stream::connect_with_socket(self.dial().await?, target).await.map_err(refused)?,
            ),
            (_, Some((user, password))) => Box::new(
                Socks5Stream::connect_with_password_and_socket(self.dial().await?, target, user, password)
                    .await
                    .map_err(refused)?,
            ),
        })
    }

    /// The request goes to the place that the rules have passed, whatever its own `Host` says.
    pub async fn forward(
        &self,
        mut request: Request<Incoming>,
        place: &HostAndPort,
    ) -> Result<Response<Incoming>, String> {
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let authority = authority(place);
        let target = format!("http://{}{path}", authority.strip_suffix(":80").unwrap_or(&authority));
        *request.uri_mut() = target.parse().map_err(|_| "cannot be sent that address")?;
        self.send(request).await
    }

    async fn send<B>(&self, mut request: Request<B>) -> Result<Response<Incoming>, String>
    where
        B: Body<Data: Send, Error: std::error::Error + Send + Sync> + Send + 'static,
    {
        if let Some((user, password)) = &self.login {
            let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")));
            request
                .headers_mut()
                .insert(PROXY_AUTHORIZATION, basic.parse().map_err(|_| "has unusable credentials")?);
        }
        let response = http::exchange(self.dial().await?, request).await.map_err(|_| "broke off")?;
        if response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err(format!("did not take the user and password in {} (407)", self.setting));
        }
        Ok(response)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_names_a_proxy_for_hosts_that_it_does_not_exempt() {
        let variables =
            [("HTTPS_PROXY", "secure:1"), ("http_proxy", "plain:2"), ("NO_PROXY", ".corp.test, 10.0.0.0/8")];
        let variable = |name: &str| Some(variables.iter().find(|(known, _)| *known == name)?.1.to_owned());
        for (url, expected) in [
            ("wss://browser.test/a", Some("secure")),
            ("ws://browser.test:9222", Some("plain")),
            ("wss://a.corp.test", None),
            ("https://10.1.2.3", None),
            ("ws://localhost:9222", None),
            ("wss://[::1]:9222", None),
        ] {
            let proxy = Proxy::for_url(&url.parse().unwrap(), variable).unwrap();
            assert_eq!(proxy.as_ref().and_then(|proxy| proxy.url.host_str()), expected, "{url}");
        }
    }
}
