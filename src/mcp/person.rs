//! Getting a hand-off's link to the client's user.

use axum::http::header::HOST;
use axum::http::request::Parts;
use rmcp::model::{CustomRequest, ServerRequest};
use serde_json::json;

use super::Context;
use crate::render::Handoff;

/// The origin by which the client has reached this server. The guard has checked its host.
pub(super) fn origin_of(context: &Context) -> Option<String> {
    let headers = &context.extensions.get::<Parts>()?.headers;
    let scheme = if headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https") {
        "https"
    } else {
        "http"
    };
    Some(format!("{scheme}://{}", headers.get(HOST)?.to_str().ok()?))
}

/// Asks a client that can to offer its user the link. The call does not wait for that, since the link is in its answer too.
pub(super) fn elicit(context: &Context, Handoff { link, message }: &Handoff) {
    let can_open_urls = context
        .peer
        .peer_info()
        .is_some_and(|client| json!(client.capabilities)["elicitation"]["url"].is_object());
    if can_open_urls {
        let params = json!({"mode": "url", "message": message, "url": link, "elicitationId": uuid::Uuid::new_v4().to_string()});
        let (peer, request) = (context.peer.clone(), CustomRequest::new("elicitation/create", Some(params)));
        tokio::spawn(async move { peer.send_request(ServerRequest::CustomRequest(request)).await });
    }
}
