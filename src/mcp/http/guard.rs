//! Who may ask: the `Host` against DNS rebinding, the `Origin` against other sites' pages, and the token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use url::{Host, Position, Url};

use super::Address;
use crate::error::{Error, Result};
use crate::os;

const ANY: &str = "*";

pub struct HttpGuard {
    token: Option<String>,
    origins: Vec<String>,
    /// Names besides those of loopback, in lower case.
    hosts: Vec<String>,
}

/// An origin in the form in which browsers send it, or `*`.
pub fn parse_origin(text: &str) -> Result<String, String> {
    let url = Url::parse(text.trim()).ok().filter(|url| url.has_host() && matches!(url.path(), "" | "/"));
    match url {
        _ if text.trim() == ANY => Ok(ANY.into()),
        // `Url::origin` does not know the schemes of browser extensions.
        Some(url) if !text.contains('*') => {
            Ok(format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort]))
        }
        _ => Err("give a scheme and host, such as http://localhost:5173".into()),
    }
}

impl HttpGuard {
    pub fn new(
        token: Option<String>,
        origins: Vec<String>,
        hosts: Vec<String>,
        address: &Address,
    ) -> Result<Self> {
        if token.is_none() && origins.iter().chain(&hosts).any(|name| name == ANY) {
            return Err(Error::Input(
                "With * in --allow-origin or --http-host, any web page could drive the browser. Add --token."
                    .into(),
            ));
        }
        if token.as_ref().is_some_and(|token| !token.chars().all(|c| c == ' ' || c.is_ascii_graphic())) {
            return Err(Error::Input("--token must be printable ASCII, or no client could send it.".into()));
        }
        let own = token.as_ref().and_then(|_| os::host_name());
        let own = own.into_iter().flat_map(|name| [format!("{name}.local"), name]);
        let hosts = hosts.into_iter().chain(own).chain(address.host.clone());
        Ok(Self { token, origins, hosts: hosts.map(|name| name.to_lowercase()).collect() })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub(super) fn lists(&self, origin: &HeaderValue) -> bool {
        self.origins.iter().any(|listed| listed == ANY || listed == origin)
    }

    fn is_own(&self, authority: &str) -> bool {
        let Ok(url) = Url::parse(&format!("http://{authority}")) else { return false };
        let is_listed = |name: &String| name == ANY || name == authority || Some(&**name) == url.host_str();
        // A page that is rebound to this machine keeps its own name, so an address is never one.
        self.hosts.iter().any(is_listed)
            || match url.host() {
                Some(Host::Domain(name)) => name == "localhost",
                Some(Host::Ipv4(address)) => address.is_loopback() || self.has_token(),
                Some(Host::Ipv6(address)) => address.is_loopback() || self.has_token(),
                None => false,
            }
    }
}

pub async fn check_host_and_origin(
    State(access): State<Arc<HttpGuard>>,
    request: Request,
    next: Next,
) -> Response {
    let host = request.headers().get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_same_origin =
        |origin: &HeaderValue| origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes());
    let refusal = match request.headers().get(ORIGIN) {
        _ if !access.is_own(host) => {
            "This Host is not served. Start jmcp with --http-host NAME to serve it.\n"
        }
        Some(origin) if !access.lists(origin) && !is_same_origin(origin) => {
            "This Origin is not allowed. Start jmcp with --allow-origin ORIGIN to allow it.\n"
        }
        _ => return next.run(request).await,
    };
    (StatusCode::FORBIDDEN, refusal).into_response()
}

pub async fn check_token(State(access): State<Arc<HttpGuard>>, request: Request, next: Next) -> Response {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = header
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, token)| token.trim());
    if access.token.as_ref().is_none_or(|token| token.as_bytes().ct_eq(given.as_bytes()).into()) {
        return next.run(request).await;
    }
    let why = "Send the server's --token in the header Authorization: Bearer TOKEN.\n";
    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], why).into_response()
}
