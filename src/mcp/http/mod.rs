//! Streamable HTTP: rmcp's service, behind checks of who is asking and a layer that takes plain `curl`.

mod endpoint;
mod guard;
mod listener;
mod stateless;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderName, Method};
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use self::endpoint::Endpoint;
pub use self::guard::{HttpGuard, parse_origin};
pub use self::listener::{Address, HttpListener};
pub use self::stateless::Stateless;
use super::Server;
use crate::browser::Browser;
use crate::timing::TIMING;
use crate::view;
use crate::wire::http_server;

const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");

/// Never returns.
pub async fn serve(listener: HttpListener, access: HttpGuard, session_ttl: Duration, browser: Arc<Browser>) {
    browser.options().files.forget_deleted();
    let mut clients = LocalSessionManager::default();
    clients.session_config.keep_alive = Some(session_ttl);
    // An answer is the first event of its stream, which is all that a simple client reads.
    clients.session_config.sse_retry = None;
    let clients = Arc::new(clients);
    // The guard checks hosts and origins, for every path.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .disable_allowed_origins()
        .with_sse_retry(None)
        .with_json_response(true);
    let view = access.has_token().then(|| view::router(&browser));
    let serves_view = view.is_some();
    let server = move || Ok(Server { serves_view, ..Server::new(browser.clone()) });
    let endpoint = Endpoint { service: StreamableHttpService::new(server, clients.clone(), config), clients };

    let access = Arc::new(access);
    let origins = access.clone();
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| origins.lists(origin)))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .allow_private_network(true)
        .expose_headers([SESSION_HEADER])
        .max_age(TIMING.cors_preflight_cache);
    // A preflight carries no token, and a page must be able to read a 401. So CORS lies between the two checks.
    let app = Router::new()
        .route("/mcp", any(endpoint::answer))
        .route("/mcp/", any(endpoint::answer))
        .route("/sse", any(endpoint::answer))
        .fallback(async || (axum::http::StatusCode::NOT_FOUND, "jmcp serves MCP at /mcp.\n"))
        .with_state(endpoint)
        .layer(from_fn_with_state(access.clone(), guard::check_token))
        .layer(cors)
        // A person's browser sends no token. The key in the view's link stands in for it.
        .merge(view.unwrap_or_default())
        .layer(from_fn_with_state(access, guard::check_host_and_origin))
        .route("/healthz", get(async || "ok\n"))
        .layer(axum::middleware::map_response(view::sandboxed));
    http_server::serve(listener.socket, app, || Stateless::peer(session_ttl)).await
}
