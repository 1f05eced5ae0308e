//! Takes a connection on through the user's own proxy, with its credentials.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use http_body_util::Empty;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{HOST, PROXY_AUTHORIZATION};
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode, client, server, upgrade};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;
use tokio_socks::tcp::{Socks4Stream, Socks5Stream};
use url::Url;

use super::HostAndPort;
use crate::error::{Error, Result};
use crate::wire::transport::http::{self, Socket};

#[derive(Clone)]
pub struct Upstream {
    /// Its port is always known.
    pub url: Url,
    login: Option<(String, String)>,
}

fn authority((host, port): &HostAndPort) -> String {
    if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
}

/// Many proxies tunnel only to port 443, and want any other plain request spelled out to them.
fn is_plain_request(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start).to_lowercase();
    let is_request = start
        .split_once(" /")
        .is_some_and(|(method, _)| method.bytes().all(|byte| byte.is_ascii_alphabetic()));
    is_request && !start.contains("\r\nupgrade:")
}

impl Upstream {
    /// No error repeats the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self> {
        let url = if text.contains("://") {
            Url::parse(text.trim())
        } else {
            Url::parse(&format!("http://{}", text.trim()))
        };
        let is_proxy = |url: &Url| {
            ["http", "https", "socks", "socks4", "socks5", "socks5h"].contains(&url.scheme())
                && url.has_host()
                && matches!(url.path(), "" | "/")
                && url.query().or(url.fragment()).is_none()
        };
        let mut url = url.ok().filter(is_proxy).ok_or_else(|| {
            Error::Input(
                "--proxy must be like http://user:password@host:8080, with http, https, socks4 or socks5. \
                 Percent-encode / ? and # in a password."
                    .into(),
            )
        })?;
        if url.port_or_known_default().is_none() {
            let _ = url.set_port(Some(1080));
        }
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let login = (!url.username().is_empty() || url.password().is_some())
            .then(|| (decode(url.username()), decode(url.password().unwrap_or_default())));
        Ok(Self { url, login })
    }

    pub fn has_login(&self) -> bool {
        self.login.is_some()
    }

    /// `failed` is called before the browser can see the failure.
    pub(super) async fn relay(&self, mut browser: TcpStream, place: &HostAndPort, failed: impl Fn(String)) {
        let failed = |why: String| failed(format!("the proxy at {} {why}", http::address(&self.url)));
        let mut start = [0; 4096];
        let Ok(length @ 1..) = browser.peek(&mut start).await else { return };
        if self.url.scheme().starts_with("http") && is_plain_request(&start[..length]) {
            let forward = service_fn(|request| async {
                self.forward(request, place).await.inspect_err(|why| failed(why.clone()))
            });
            let mut serving = server::conn::http1::Builder::new();
            let _ = serving
                .preserve_header_case(true)
                .auto_date_header(false)
                .serve_connection(TokioIo::new(browser), forward)
                .await;
            return;
        }
        match self.tunnel(place).await {
            Ok(mut server) => drop(copy_bidirectional(&mut browser, &mut server).await),
            Err(why) => failed(why),
        }
    }

    async fn dial(&self) -> Result<Box<dyn Socket>, String> {
        http::open(&self.url).await.map_err(|_| "cannot be reached".into())
    }

    async fn tunnel(&self, place: &HostAndPort) -> Result<Box<dyn Socket>, String> {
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
    async fn forward(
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
        let socket = TokioIo::new(self.dial().await?);
        let exchange = async {
            let mut client = client::conn::http1::Builder::new();
            let (mut sender, connection) =
                client.preserve_header_case(true).title_case_headers(true).handshake(socket).await?;
            tokio::spawn(connection.with_upgrades());
            sender.send_request(request).await
        };
        let response = exchange.await.map_err(|_| "broke off")?;
        if response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err("did not take the user and password in --proxy (407)".into());
        }
        Ok(response)
    }
}
