//! HTTP requests, each on a connection of its own, and the words for a debug address that fails one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::client::conn::http1::Builder;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderMap, HeaderName, HeaderValue, LOCATION};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::socket::{self, ConnectError, NATIVE_ROOTS, Roots, Socket, address};
use crate::error::{Error, Result};

const MAX_BODY_BYTES: usize = 64 << 10;

/// A server's address, which is `http` unless it says otherwise.
pub fn parse_url(text: &str) -> Option<Url> {
    Url::parse(&format!("{}{}", if text.contains("://") { "" } else { "http://" }, text.trim())).ok()
}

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
    let socket = socket::open(url, roots).await.map_err(|failure| match failure {
        ConnectError::Unanswered(cause) => unanswered(url, cause),
        ConnectError::Explained(error) => error,
    })?;
    exchange(socket, request).await.map_err(|cause| not_a_browser(url, cause))
}

pub(super) async fn exchange<B>(
    socket: Box<dyn Socket>,
    request: Request<B>,
) -> hyper::Result<Response<Incoming>>
where
    B: Body<Data: Send, Error: std::error::Error + Send + Sync> + Send + 'static,
{
    let (mut sender, connection) = Builder::new()
        .preserve_header_case(true)
        .title_case_headers(true)
        .handshake(TokioIo::new(socket))
        .await?;
    tokio::spawn(connection.with_upgrades());
    sender.send_request(request).await
}

/// Asks a server that is no browser for a file, and follows redirects. The error is the cause alone.
pub async fn fetch(url: &Url) -> anyhow::Result<Response<Incoming>> {
    const MAX_REDIRECTS: usize = 10;
    let (mut url, agent) = (url.clone(), [("User-Agent".into(), "jmcp".into())]);
    for _ in 0..MAX_REDIRECTS {
        let response = exchange(socket::open(&url, &NATIVE_ROOTS).await?, request(&url, &agent)?).await?;
        let Some(location) = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())
        else {
            anyhow::ensure!(response.status().is_success(), "HTTP {}", response.status());
            return Ok(response);
        };
        let next = url.join(location.to_str()?)?;
        anyhow::ensure!(socket::is_secure(&next) || !socket::is_secure(&url), "it redirects away from HTTPS");
        url = next;
    }
    anyhow::bail!("it redirects without end")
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
