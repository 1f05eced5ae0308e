//! Turns network events into the seam's, and keeps what is needed to give bodies later.

use std::collections::VecDeque;

use serde_json::json;

use super::command;
use super::navigation::is_called_off;
use super::page::JugglerPage;
use crate::driver::fields::{messages, parse};
use crate::engine::{self, Event, Headers, NetworkEvent, Request, RequestId};
use crate::error::{Error, Result};

/// As many as the request log holds.
const REMEMBERED_REQUESTS: usize = 1000;
const KEPT_BODY_BYTES: usize = 16 << 20;

messages! {
    struct SentRequest {
        request_id: String,
        redirected_from: Option<String>,
        frame_id: Option<String>,
        navigation_id: Option<String>,
        method: String,
        url: String,
        headers: Vec<JugglerHeader>,
        post_data: Option<String>,
        cause: String,
        internal_cause: String,
        is_intercepted: bool,
    }

    /// What follows a request: its response, its end or its failure.
    struct RequestProgress {
        request_id: String,
        status: u16,
        headers: Vec<JugglerHeader>,
        encoded_body_size: u64,
        error_code: String,
    }

    struct JugglerHeader {
        name: String,
        value: String,
    }

    struct ResponseBody {
        base64body: Option<String>,
        evicted: bool,
    }
}

#[derive(Default)]
pub(super) struct RequestRecords {
    /// Each hop of a redirect has an id of its own. These are the first and the latest.
    redirected: VecDeque<(RequestId, String)>,
    /// The browser tells a request's body once, and cannot be asked for it.
    bodies: VecDeque<(RequestId, Vec<u8>)>,
    body_bytes: usize,
}

impl RequestRecords {
    fn first_hop(&self, hop: &str) -> RequestId {
        self.redirected.iter().rfind(|(_, latest)| latest == hop).map_or(hop, |(first, _)| first).into()
    }

    fn latest_hop(&self, request: &str) -> String {
        self.redirected
            .iter()
            .rfind(|(first, _)| first == request)
            .map_or(request, |(_, latest)| latest)
            .into()
    }

    fn note_hop(&mut self, hop: String, redirected_from: Option<&str>) -> RequestId {
        let Some(first) = redirected_from.map(|earlier| self.first_hop(earlier)) else { return hop };
        self.redirected.drain(..self.redirected.len().saturating_sub(REMEMBERED_REQUESTS));
        self.redirected.push_back((first.clone(), hop));
        first
    }

    fn keep_body(&mut self, request: RequestId, body: Vec<u8>) {
        self.body_bytes += body.len();
        self.bodies.push_back((request, body));
        while (self.body_bytes > KEPT_BODY_BYTES || self.bodies.len() > REMEMBERED_REQUESTS)
            && let Some((_, oldest)) = self.bodies.pop_front()
        {
            self.body_bytes -= oldest.len();
        }
    }
}

impl JugglerPage {
    pub(super) fn network_event(&self, name: &str, params: &str) -> serde_json::Result<()> {
        if name == "requestWillBeSent" {
            return parse(params).map(|request| self.request_sent(request));
        }
        let event: RequestProgress = parse(params)?;
        let id = self.read(|state| state.requests.first_hop(&event.request_id));
        let emit = |event| self.emit(Event::Network(event));
        match name {
            "responseReceived" => {
                let headers = headers(event.headers);
                let kind = engine::header(&headers, "content-type").and_then(|kind| kind.split(';').next());
                let mime = kind.unwrap_or_default().trim().to_lowercase();
                emit(NetworkEvent::Response { id, status: event.status, headers, mime });
            }
            "requestFinished" => {
                let bytes = event.encoded_body_size;
                emit(NetworkEvent::Data { id: id.clone(), bytes });
                emit(NetworkEvent::Finished { id });
            }
            "requestFailed" => {
                let reason = event.error_code;
                emit(NetworkEvent::Failed {
                    id: id.clone(),
                    cancelled: is_called_off(&reason),
                    reason: reason.clone(),
                });
                self.request_failed(&id, &reason);
            }
            _ => {}
        }
        Ok(())
    }

    fn request_sent(&self, sent: SentRequest) {
        let id = self.change(|state| {
            state.requests.note_hop(sent.request_id.clone(), sent.redirected_from.as_deref())
        });
        let body = command::bytes(sent.post_data.as_deref()).filter(|body| !body.is_empty());
        let request = Request {
            id: id.clone(),
            kind: kind(&sent).into(),
            for_worker: sent.internal_cause.ends_with("_WORKER"),
            method: sent.method,
            url: sent.url,
            headers: headers(sent.headers),
            has_body: body.is_some(),
            body: body.clone().and_then(|body| String::from_utf8(body).ok()),
        };
        if let Some(body) = body {
            self.change(|state| state.requests.keep_body(id.clone(), body));
        }
        if let Some(navigation) = &sent.navigation_id {
            let frame = self.read(|state| state.frame(sent.frame_id.as_deref()));
            self.started(frame, navigation, request.url.clone(), Some(id));
        }
        if sent.is_intercepted {
            self.request_paused(&sent.request_id, &request);
        }
        self.emit(Event::Network(NetworkEvent::Request(request)));
    }

    pub(super) fn sent_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        let kept = self.read(|state| state.requests.bodies.iter().rfind(|(id, _)| id == request).cloned());
        kept.map(|(_, body)| body).ok_or_else(not_kept)
    }

    pub(super) async fn received_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        let params = json!({"requestId": self.read(|state| state.requests.latest_hop(request))});
        let reply: ResponseBody = self.send("Network.getResponseBody", params).reply().await?;
        command::bytes(reply.base64body.as_deref()).filter(|_| !reply.evicted).ok_or_else(not_kept)
    }
}

fn not_kept() -> Error {
    Error::NotFound("That body was too large or too old to be kept.".into())
}

fn kind(request: &SentRequest) -> &'static str {
    match request.cause.trim_start_matches("TYPE_") {
        _ if request.internal_cause == "TYPE_INTERNAL_EVENTSOURCE" => "eventsource",
        "DOCUMENT" | "SUBDOCUMENT" => "document",
        "SCRIPT" => "script",
        "STYLESHEET" => "stylesheet",
        "IMAGE" | "IMAGESET" => "image",
        "FONT" => "font",
        "MEDIA" => "media",
        "FETCH" => "fetch",
        "XMLHTTPREQUEST" => "xhr",
        "BEACON" | "PING" => "ping",
        "WEBSOCKET" => "websocket",
        _ => "other",
    }
}

fn headers(headers: Vec<JugglerHeader>) -> Headers {
    headers.into_iter().map(|header| (header.name, header.value)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hops_of_a_redirect_share_the_first_id() {
        let mut requests = RequestRecords::default();
        assert_eq!(requests.note_hop("1".into(), None), "1");
        assert_eq!(requests.note_hop("2-r".into(), Some("1")), "1");
        assert_eq!(requests.note_hop("3-r".into(), Some("2-r")), "1");
        assert_eq!((requests.latest_hop("1"), requests.latest_hop("7")), ("3-r".into(), "7".into()));
    }

    #[test]
    fn the_oldest_bodies_make_room() {
        let mut requests = RequestRecords::default();
        ["1", "2", "3"]
            .into_iter()
            .for_each(|id| requests.keep_body(id.into(), vec![0; KEPT_BODY_BYTES / 2]));
        assert_eq!(requests.bodies.iter().map(|(id, _)| id).collect::<Vec<_>>(), ["2", "3"]);
    }
}
