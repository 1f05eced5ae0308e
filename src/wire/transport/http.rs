//! One HTTP request to a browser's debug address, plain or over TLS.

use std::error::Error as StdError;
use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::Builder;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use url::{Position, Url};

use crate::error::{Error, Result};
use crate::timing::TIMING;

const MAX_BODY_BYTES: usize = 64 << 10;

/// Trusted certificates, read at the first secure connection.
pub(super) type Roots = LazyLock<Arc<RootCertStore>>;

pub(super) static NATIVE_ROOTS: Roots = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Arc::new(roots)
});

pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

/// Sends a GET to an http, https, ws or wss URL, on a connection of its own. `headers` win over the
/// `Host` and `Authorization` that the URL implies.
pub async fn get(url: &Url, headers: &[(String, String)]) -> Result<Response<Incoming>> {
    get_trusting(url, headers, &NATIVE_ROOTS).await
}

/// Sends JSON, or nothing, to an http or https URL.
pub async fn call(
    method: Method,
    url: &Url,
    headers: &[(String, String)],
    json: Option<String>,
) -> Result<Response<Incoming>> {
    let mut request = request(url, headers)?;
    *request.method_mut() = method;
    if let Some(json) = json {
        request
            .headers_mut()
            .insert(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"));
        *request.body_mut() = json.into();
    }
    send(url, request, &NATIVE_ROOTS).await
}

pub(super) async fn get_trusting(
    url: &Url,
    headers: &[(String, String)],
    roots: &Roots,
) -> Result<Response<Incoming>> {
    let mut request = request(url, headers)?;
    let response = send(url, request.clone(), roots).await?;
    let status = response.status();
    if status != StatusCode::INTERNAL_SERVER_ERROR {
        return Ok(response);
    }
    // Chrome serves only a `Host` that is an IP address or localhost, whatever name led to it.
    if !body(response).await.is_some_and(|text| text.starts_with(b"Host header")) {
        return Err(refusal(url, status));
    }
    request.headers_mut().insert(HOST, HeaderValue::from_static("localhost"));
    send(url, request, roots).await
}

/// The body of a response, unless it is cut short or too long to be a browser's.
pub async fn body(response: Response<Incoming>) -> Option<Bytes> {
    Some(Limited::new(response.into_body(), MAX_BODY_BYTES).collect().await.ok()?.to_bytes())
}

async fn send(url: &Url, request: Request<Full<Bytes>>, roots: &Roots) -> Result<Response<Incoming>> {
    let socket = TokioIo::new(connect(url, roots).await?);
    let exchange = async {
        let (mut sender, connection) = Builder::new().title_case_headers(true).handshake(socket).await?;
        tokio::spawn(connection.with_upgrades());
        sender.send_request(request).await
    };
    exchange.await.map_err(|cause| not_a_browser(url, cause))
}

/// A connection to a URL's host and port, secure if its scheme is.
pub async fn open(url: &Url) -> Result<Box<dyn Socket>> {
    connect(url, &NATIVE_ROOTS).await
}

async fn connect(url: &Url, roots: &Roots) -> Result<Box<dyn Socket>> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let port = url.port_or_known_default().unwrap_or_default();
    let tcp = tokio::time::timeout(TIMING.tcp_connect, TcpStream::connect((host, port)))
        .await
        .unwrap_or_else(|_| Err(std::io::ErrorKind::TimedOut.into()))
        .and_then(|tcp| tcp.set_nodelay(true).map(|()| tcp))
        .map_err(|cause| unanswered(url, cause))?;
    if !is_secure(url) {
        return Ok(Box::new(tcp));
    }
    secure(tcp, host, Arc::clone(roots)).await.map_err(|cause| {
        Error::Start(format!(
            "No secure connection to {}: {cause}. Check that it serves TLS. To trust a private \
             certificate, name its file in SSL_CERT_FILE.",
            address(url)
        ))
    })
}

async fn secure(
    tcp: TcpStream,
    host: &str,
    roots: Arc<RootCertStore>,
) -> Result<Box<dyn Socket>, Box<dyn StdError + Send + Sync>> {
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let name = ServerName::try_from(host.to_owned())?;
    Ok(Box::new(TlsConnector::from(Arc::new(config)).connect(name, tcp).await?))
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it is far quicker to build than AWS-LC"
)]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn request(url: &Url, headers: &[(String, String)]) -> Result<Request<Full<Bytes>>> {
    let mut given = HeaderMap::new();
    for (name, value) in headers {
        let (name, value) = header(name, value).ok_or_else(|| {
            Error::Start(
                "A header for the browser has characters that HTTP forbids. Check --cdp-header.".into(),
            )
        })?;
        given.append(name, value);
    }
    let mut builder = Request::get(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort]);
    if !url.username().is_empty() || url.password().is_some() {
        let userinfo = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let credentials: Vec<u8> = percent_decode_str(&userinfo).collect();
        builder = builder.header(AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(credentials)));
    }
    let mut request = builder.body(Full::default()).map_err(|cause| {
        Error::Start(format!("The URL for {} cannot be sent: {cause}. Check --cdp-url.", address(url)))
    })?;
    request.headers_mut().extend(given);
    Ok(request)
}

/// The header, if HTTP allows such a name and value.
pub fn header(name: &str, value: &str) -> Option<(HeaderName, HeaderValue)> {
    Some((name.parse().ok()?, value.parse().ok()?))
}

pub fn is_secure(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "wss")
}

/// Host and port, for messages. Any other part of a URL may hold a credential.
pub fn address(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

pub fn unanswered(url: &Url, cause: impl std::fmt::Display) -> Error {
    Error::Start(format!(
        "No browser answers at {}: {cause}. Start one with a debug port, such as \
         `chromium --remote-debugging-port={} --user-data-dir=FOLDER`, or turn on \
         chrome://inspect/#remote-debugging in a running Chrome. Without --cdp-url, jmcp starts its own.",
        address(url),
        url.port().unwrap_or(9222)
    ))
}

pub fn not_a_browser(url: &Url, cause: impl std::fmt::Display) -> Error {
    Error::Start(format!(
        "{} did not answer as a browser's debug port does: {cause}. Check the scheme and port in --cdp-url.",
        address(url)
    ))
}

/// The error for an unwelcome status. The body is left out, since servers echo the URL in it.
pub fn refusal(url: &Url, status: StatusCode) -> Error {
    let remedy = match status.as_u16() {
        401 | 407 => "Check the credentials in --cdp-url or --cdp-header.",
        403 => {
            "If the browser asked whether to allow debugging, try again and allow it. Otherwise check \
                the credentials in --cdp-url or --cdp-header."
        }
        404 => "A browser's ws:// URL changes each time it starts: give --cdp-url just the host and port.",
        300..=399 => "Give --cdp-url the address that it redirects to.",
        429 | 502..=504 => "Try again later.",
        _ => "Check that --cdp-url names a browser's debug port.",
    };
    Error::Start(format!("{} refused the connection with HTTP {status}. {remedy}", address(url)))
}
