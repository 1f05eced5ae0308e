//! The live view: a web page on which a person watches the tabs, and takes one over.
//!
//! It reads a tab's state and speaks to its page directly. It never takes a place in a tab's queue or touches its tree.

mod access;
mod frames;
mod input;
mod stream;

use std::net::Ipv4Addr;
use std::sync::{Arc, Weak};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, RawQuery, Request, State};
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio::net::TcpListener;

use self::access::Access;
use self::frames::Frames;
use crate::browser::Browser;
use crate::error::{Error, Result};
use crate::policy::view::{FOLDER, note_origin};
use crate::wire::http_server::{self, Peer};

const FILES: &[(&str, &str, &str)] = &[
    ("", "text/html", include_str!("page/index.html")),
    ("style.css", "text/css", include_str!("page/style.css")),
    ("app.js", "text/javascript", include_str!("page/app.js")),
    ("calls.js", "text/javascript", include_str!("page/calls.js")),
    ("dom.js", "text/javascript", include_str!("page/dom.js")),
    ("input.js", "text/javascript", include_str!("page/input.js")),
    ("question.js", "text/javascript", include_str!("page/question.js")),
];

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

const HEADERS: [(&str, &str); 5] = [
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

#[derive(Clone)]
struct View {
    /// Its server must not keep the browser alive.
    browser: Weak<Browser>,
    frames: Frames,
}

/// The origin of the view on loopback. It starts to listen when this is first asked for.
pub async fn origin(browser: &Arc<Browser>) -> Result<String> {
    let listen = async || {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = socket.local_addr()?.port();
        let check_host = move |request: Request, next: Next| async move {
            let is_own = |host: &HeaderValue| {
                ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}"))
            };
            match request.headers().get(HOST).is_some_and(is_own) {
                true => next.run(request).await,
                false => (StatusCode::FORBIDDEN, "This Host is not served.\n").into_response(),
            }
        };
        let app =
            router(browser).layer(middleware::from_fn(check_host)).layer(middleware::map_response(sandboxed));
        tokio::spawn(http_server::serve(socket, app, Peer::default));
        let origin = format!("http://127.0.0.1:{port}");
        note_origin(&origin);
        Ok(origin)
    };
    let failed =
        |cause: std::io::Error| Error::Start(format!("The live view could not listen on loopback: {cause}."));
    browser.view_origin.get_or_try_init(listen).await.cloned().map_err(failed)
}

/// The link that opens all sessions.
pub async fn link(browser: &Arc<Browser>) -> Result<String> {
    Ok(browser.view_key.link(&origin(browser).await?))
}

/// Whoever serves this checks the `Host`.
pub fn router(browser: &Arc<Browser>) -> Router {
    let to_folder = async |Path(key): Path<String>| {
        let is_plain = key.chars().all(|c| c.is_ascii_hexdigit());
        if is_plain { Redirect::to(&format!("{key}/")).into_response() } else { ended() }
    };
    Router::new()
        .route(&format!("{FOLDER}{{key}}"), get(to_folder))
        .route(&format!("{FOLDER}{{key}}/"), get(answer))
        .route(&format!("{FOLDER}{{key}}/{{file}}"), get(answer).post(take_orders))
        .with_state(View { browser: Arc::downgrade(browser), frames: Frames::default() })
        .layer(middleware::from_fn(guard))
}

/// For every response at the view's origin. The agent could open any other, and its script would there pass for the view's.
pub async fn sandboxed(mut response: Response) -> Response {
    let policy = HeaderValue::from_static("sandbox; default-src 'none'; frame-ancestors 'none'");
    response.headers_mut().entry(CONTENT_SECURITY_POLICY).or_insert(policy);
    response
}

/// No other site's page may ask, whatever `--allow-origin` lets it do with MCP.
async fn guard(request: Request, next: Next) -> Response {
    let headers: &HeaderMap = request.headers();
    let text = |name| headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
    let is_own = |origin: &str| origin.split_once("://").map(|(_, host)| host) == text(HOST);
    let mut response = match text(ORIGIN).is_none_or(is_own) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "This Origin is not allowed.\n").into_response(),
    };
    response.headers_mut().extend(
        HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))),
    );
    response
}

fn ended() -> Response {
    (StatusCode::NOT_FOUND, "This link has ended, or was not copied whole.\n").into_response()
}

impl View {
    /// The path is taken as it came. Decoded, it could spell a key in ways that a driven tab's guard would miss.
    fn admit<'a>(&self, uri: &'a Uri) -> Option<(Access, &'a str)> {
        let (key, file) = uri.path().strip_prefix(FOLDER)?.split_once('/')?;
        Some((Access::by_key(self.browser.upgrade()?, key)?, file))
    }
}

async fn answer(State(view): State<View>, uri: Uri, RawQuery(tab): RawQuery) -> Response {
    let Some((access, file)) = view.admit(&uri) else { return ended() };
    match FILES.iter().find(|(name, ..)| *name == file) {
        Some((_, mime, text)) => {
            let headers = [
                (CONTENT_TYPE, format!("{mime}; charset=utf-8")),
                (CONTENT_SECURITY_POLICY, PAGE_POLICY.into()),
            ];
            (headers, *text).into_response()
        }
        None if file == "events" => stream::open(access, view.frames, tab).into_response(),
        None => ended(),
    }
}

async fn take_orders(State(view): State<View>, uri: Uri, body: Bytes) -> Response {
    let Some((access, "orders")) = view.admit(&uri) else { return ended() };
    // The parser's own message would repeat what was typed.
    let Ok(orders) = serde_json::from_slice(&body) else { return StatusCode::BAD_REQUEST.into_response() };
    match input::carry_out(&access, &view.frames, orders).await {
        Ok(()) => StatusCode::NO_CONTENT.into_response(),
        Err(error) => (StatusCode::CONFLICT, error.to_string()).into_response(),
    }
}
