//! Turns network events into the seam's, and keeps what is needed to give bodies later.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::navigation::is_called_off;
use super::page::JugglerPage;
use super::{command, list, text};
use crate::engine::{Event, Headers, NetworkEvent, Request, RequestId};
use crate::error::{Error, Result};

/// As many as the request log holds.
const REMEMBERED_REQUESTS: usize = 1000;
const KEPT_BODY_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Requests {
    /// Each hop of a redirect has an id of its own. These are the first and the latest.
    redirected: VecDeque<(RequestId, String)>,
    /// The browser tells a request's body once, and cannot be asked for it.
    bodies: VecDeque<(RequestId, Vec<u8>)>,
    body_bytes: usize,
}

impl Requests {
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
    pub(super) fn network_event(&self, name: &str, params: &Value) {
        let id = self.read(|state| state.requests.first_hop(&text(&params["requestId"])));
        let emit = |event| self.emit(Event::Network(event));
        match name {
            "requestWillBeSent" => self.request_sent(params),
            "responseReceived" => {
                let headers = headers(params);
                let kind = header(&headers, "content-type").and_then(|kind| kind.split(';').next());
                let mime = kind.unwrap_or_default().trim().to_lowercase();
                let status = params["status"].as_u64().and_then(|status| status.try_into().ok());
                emit(NetworkEvent::Response { id, status: status.unwrap_or_default(), headers, mime });
            }
            "requestFinished" => {
                let bytes = params["encodedBodySize"].as_u64().unwrap_or_default();
                emit(NetworkEvent::Data { id: id.clone(), bytes });
                emit(NetworkEvent::Finished { id });
            }
            "requestFailed" => {
                let reason = text(&params["errorCode"]);
                emit(NetworkEvent::Failed {
                    id: id.clone(),
                    cancelled: is_called_off(&reason),
                    reason: reason.clone(),
                });
                self.request_failed(&id, &reason);
            }
            _ => {}
        }
    }

    fn request_sent(&self, params: &Value) {
        let hop = text(&params["requestId"]);
        let id = self.change(|state| state.requests.note_hop(hop, params["redirectedFrom"].as_str()));
        let body = command::bytes(&params["postData"]).filter(|body| !body.is_empty());
        let request = Request {
            id: id.clone(),
            method: text(&params["method"]),
            url: text(&params["url"]),
            kind: kind(params).into(),
            headers: headers(params),
            has_body: body.is_some(),
            body: body.clone().and_then(|body| String::from_utf8(body).ok()),
        };
        if let Some(body) = body {
            self.change(|state| state.requests.keep_body(id.clone(), body));
        }
        if let Some(navigation) = params["navigationId"].as_str() {
            let frame = self.read(|state| state.frame(&params["frameId"]));
            self.started(frame, navigation, request.url.clone(), Some(id));
        }
        if params["isIntercepted"] == true {
            self.request_paused(&params["requestId"], &request);
        }
        self.emit(Event::Network(NetworkEvent::Request(request)));
    }

    pub(super) fn sent_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        let kept = self.read(|state| state.requests.bodies.iter().rfind(|(id, _)| id == request).cloned());
        kept.map(|(_, body)| body).ok_or_else(not_kept)
    }

    pub(super) async fn received_body(&self, request: &RequestId) -> Result<Vec<u8>> {
        let params = json!({"requestId": self.read(|state| state.requests.latest_hop(request))});
        let reply = self.send("Network.getResponseBody", params).reply().await?;
        command::bytes(&reply["base64body"]).filter(|_| reply["evicted"] != true).ok_or_else(not_kept)
    }
}

fn not_kept() -> Error {
    Error::Refused("That body was too large or too old to be kept.".into())
}

fn kind(params: &Value) -> &'static str {
    match params["cause"].as_str().unwrap_or_default().trim_start_matches("TYPE_") {
        _ if params["internalCause"] == "TYPE_INTERNAL_EVENTSOURCE" => "eventsource",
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

fn headers(params: &Value) -> Headers {
    list(&params["headers"]).iter().map(|header| (text(&header["name"]), text(&header["value"]))).collect()
}

pub(super) fn header<'a>(headers: &'a Headers, wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hops_of_a_redirect_share_the_first_id() {
        let mut requests = Requests::default();
        assert_eq!(requests.note_hop("1".into(), None), "1");
        assert_eq!(requests.note_hop("2-r".into(), Some("1")), "1");
        assert_eq!(requests.note_hop("3-r".into(), Some("2-r")), "1");
        assert_eq!((requests.latest_hop("1"), requests.latest_hop("7")), ("3-r".into(), "7".into()));
    }

    #[test]
    fn the_oldest_bodies_make_room() {
        let mut requests = Requests::default();
        ["1", "2", "3"]
            .into_iter()
            .for_each(|id| requests.keep_body(id.into(), vec![0; KEPT_BODY_BYTES / 2]));
        assert_eq!(requests.bodies.iter().map(|(id, _)| id).collect::<Vec<_>>(), ["2", "3"]);
    }
}
