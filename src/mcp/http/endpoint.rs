//! Puts a request into the form that rmcp insists on, and its answer into the form that was asked for.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use serde_json::Value;

use super::{SESSION_HEADER, Stateless};
use crate::mcp::Server;
use crate::mcp::incoming::{self, INVALID_REQUEST, MAX_REQUEST_BYTES};

const MAX_CLIENTS: usize = 2000;
const MAX_BATCH: usize = 100;
const JSON: HeaderValue = HeaderValue::from_static("application/json");
const STREAM: &str = "text/event-stream";

#[derive(Clone)]
pub struct Endpoint {
    pub service: StreamableHttpService<Server, LocalSessionManager>,
    pub clients: Arc<LocalSessionManager>,
}

fn json(status: StatusCode, message: &Value) -> Response {
    (status, [(CONTENT_TYPE, JSON)], format!("{message}\n")).into_response()
}

fn refuse(status: StatusCode, id: &Value, why: &str) -> Response {
    json(status, &incoming::refusal(id, INVALID_REQUEST, why))
}

/// `None` if it is too large. The rest is read and dropped, or its sender would see a reset and not the refusal.
async fn read_body(body: Body) -> Result<Option<Vec<u8>>, axum::Error> {
    let (mut chunks, mut kept) = (body.into_data_stream(), Some(Vec::new()));
    while let Some(chunk) = chunks.next().await.transpose()? {
        kept.take_if(|kept| kept.len() + chunk.len() > MAX_REQUEST_BYTES);
        kept.iter_mut().for_each(|kept| kept.extend_from_slice(&chunk));
    }
    Ok(kept)
}

pub async fn answer(
    State(endpoint): State<Endpoint>,
    ConnectInfo(connection): ConnectInfo<Stateless>,
    request: Request,
) -> Response {
    let (mut head, body) = request.into_parts();
    let wants_stream = head
        .headers
        .get_all(ACCEPT)
        .iter()
        .any(|kinds| kinds.to_str().is_ok_and(|kinds| kinds.contains(STREAM)));
    head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    if head.method != Method::POST {
        let response = endpoint.service.handle(Request::from_parts(head, Body::empty())).await;
        // The Python SDK takes rmcp's 202 for a DELETE that has failed.
        let is_deleted = response.status() == StatusCode::ACCEPTED;
        return if is_deleted { StatusCode::NO_CONTENT.into_response() } else { response.into_response() };
    }
    // A page's form could post any type, but the guard has refused its origin.
    head.headers.insert(CONTENT_TYPE, JSON);
    head.headers.remove(CONTENT_LENGTH);
    if !head.headers.contains_key(SESSION_HEADER) {
        connection.mark(&mut head);
    }
    let message = match read_body(body).await {
        Ok(Some(bytes)) => incoming::parse(&bytes),
        Ok(None) => return json(StatusCode::PAYLOAD_TOO_LARGE, &incoming::too_large(&Value::Null)),
        Err(_) => return StatusCode::REQUEST_TIMEOUT.into_response(),
    };
    match message {
        Err(refusal) => json(StatusCode::BAD_REQUEST, &refusal),
        Ok(Value::Array(batch)) => endpoint.batch(head, batch).await,
        Ok(message) if wants_stream => endpoint.forward(head, message).await,
        Ok(message) => as_json(endpoint.forward(head, message).await).await,
    }
}

impl Endpoint {
    async fn forward(&self, mut head: Parts, mut message: Value) -> Response {
        incoming::complete(
            &mut message,
            head.headers.get("mcp-protocol-version").and_then(|named| named.to_str().ok()),
        );
        if message["method"] == "initialize" {
            // A client that starts over may still send the id that has expired.
            head.headers.remove(SESSION_HEADER);
            if self.clients.sessions.read().await.len() >= MAX_CLIENTS {
                return refuse(
                    StatusCode::SERVICE_UNAVAILABLE,
                    &message["id"],
                    "There are too many clients. Try later.",
                );
            }
        }
        let response = self.service.handle(Request::from_parts(head, Body::from(message.to_string()))).await;
        // rmcp's status for a body that it cannot read.
        if response.status() == StatusCode::UNSUPPORTED_MEDIA_TYPE {
            return refuse(StatusCode::BAD_REQUEST, &message["id"], "Not a JSON-RPC message of MCP.");
        }
        response.into_response()
    }

    /// Protocol version 2025-03-26 lets a client send several messages as a list.
    async fn batch(&self, head: Parts, batch: Vec<Value>) -> Response {
        if !(1..=MAX_BATCH).contains(&batch.len()) {
            return refuse(
                StatusCode::BAD_REQUEST,
                &Value::Null,
                &format!("A list holds 1 to {MAX_BATCH} messages."),
            );
        }
        let mut answers = Vec::new();
        for message in batch {
            let response = self.forward(head.clone(), message).await;
            if !response.status().is_success() && answers.is_empty() {
                return response;
            }
            answers.extend(last_message(response.into_body()).await);
        }
        if answers.is_empty() {
            StatusCode::ACCEPTED.into_response()
        } else {
            json(StatusCode::OK, &answers.into())
        }
    }
}

/// The response that ends a stream of events, or that is the whole body.
async fn last_message(body: Body) -> Option<Value> {
    let bytes = to_bytes(body, usize::MAX).await.ok()?;
    let lines = bytes.rsplit(|byte| *byte == b'\n').map(|line| line.strip_prefix(b"data:").unwrap_or(line));
    lines
        .filter_map(|line| serde_json::from_slice::<Value>(line).ok())
        .find(|message| message.get("id").is_some())
}

async fn as_json(response: Response) -> Response {
    if response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != STREAM) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    head.headers.insert(CONTENT_TYPE, JSON);
    match last_message(body).await {
        Some(message) => Response::from_parts(head, format!("{message}\n").into()),
        // The call was cancelled, and so has no answer.
        None => StatusCode::ACCEPTED.into_response(),
    }
}
