//! Turns network events into the seam's.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::driver::fields::messages;
use crate::engine::{Headers, NetworkEvent, PausedRequest, Request, RequestBody, RequestKind};

pub(super) const ABORTED: &str = "NS_BINDING_ABORTED";

messages! {
    /// Any event of the `network` module.
    pub(super) struct RequestEvent {
        navigation: Option<String>,
        request: RequestData,
        response: ResponseData,
        error_text: String,
    }

    pub(super) struct RequestData {
        #[serde(rename = "request")]
        id: String,
        method: String,
        url: String,
        headers: Vec<BidiHeader>,
        body_size: u64,
        destination: String,
        initiator_type: String,
    }

    pub(super) struct ResponseData {
        status: u16,
        headers: Vec<BidiHeader>,
        mime_type: String,
        body_size: u64,
        content: ResponseContent,
    }

    pub(super) struct ResponseContent {
        size: u64,
    }

    pub(super) struct BidiHeader {
        name: String,
        value: BytesValue,
    }

    pub(super) struct BytesValue {
        r#type: String,
        value: String,
    }
}

impl RequestEvent {
    pub fn translate(&self, name: &str) -> Vec<NetworkEvent> {
        let Self { request, response, .. } = self;
        let id = request.id.clone();
        match name {
            // The parts of the browser's own pages.
            _ if request.url.starts_with("chrome:") || request.url.starts_with("resource:") => Vec::new(),
            "beforeRequestSent" => vec![NetworkEvent::Request(Request {
                id,
                method: request.method.clone(),
                url: request.url.clone(),
                kind: self.kind().into(),
                for_worker: request.destination.ends_with("worker"),
                headers: headers(&request.headers),
                has_body: request.body_size > 0,
                body: None,
            })],
            "responseStarted" => vec![NetworkEvent::Response {
                id,
                status: response.status,
                headers: headers(&response.headers),
                mime: response.mime_type.split(';').next().unwrap_or_default().into(),
            }],
            "responseCompleted" => {
                // The decoded size of a document is often not known yet.
                let bytes =
                    if response.content.size > 0 { response.content.size } else { response.body_size };
                vec![NetworkEvent::Data { id: id.clone(), bytes }, NetworkEvent::Finished { id }]
            }
            "fetchError" => {
                let reason = self.error_text.clone();
                vec![NetworkEvent::Failed { id, cancelled: reason == ABORTED, reason }]
            }
            _ => Vec::new(),
        }
    }

    /// `context` is the one that the event names, and `tab` the top one around it.
    pub fn to_request(&self, context: &str, tab: &str) -> PausedRequest {
        let (request, in_frame) = (&self.request, context != tab);
        PausedRequest {
            id: Some(request.id.clone()),
            method: request.method.clone(),
            url: request.url.clone(),
            headers: headers(&request.headers),
            body: if request.body_size > 0 { RequestBody::Unknown } else { RequestBody::None },
            kind: match self.kind() {
                "document" if in_frame => RequestKind::Frame,
                "document" => RequestKind::Page,
                "script" | "stylesheet" | "image" | "font" | "media" => RequestKind::Asset,
                _ if request.url.ends_with(super::guard::BEACON_MARK) => RequestKind::Beacon,
                // A paused beacon has no initiator yet.
                "ping" | "other" if request.method == "POST" => RequestKind::Beacon,
                _ => RequestKind::Data,
            },
            is_image: matches!(self.kind(), "image" | "media"),
            in_frame,
            is_stray: false,
        }
    }

    /// The absolute address that the response sends the browser on to.
    pub fn redirect(&self) -> Option<String> {
        let (_, location) = headers(&self.response.headers)
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case("location"))?;
        url::Url::parse(&location).ok().filter(|_| (300..400).contains(&self.response.status)).map(Into::into)
    }

    fn kind(&self) -> &'static str {
        match (&*self.request.destination, &*self.request.initiator_type) {
            _ if self.navigation.is_some() => "document",
            ("script" | "worker" | "sharedworker" | "serviceworker", _) => "script",
            ("style", _) => "stylesheet",
            ("image", _) => "image",
            ("font", _) => "font",
            ("audio" | "video" | "track", _) => "media",
            (_, "fetch") => "fetch",
            (_, "xmlhttprequest") => "xhr",
            (_, "beacon" | "ping") => "ping",
            _ => "other",
        }
    }
}

pub(super) fn headers(headers: &[BidiHeader]) -> Headers {
    headers.iter().map(|header| (header.name.clone(), header.value.clone().into_text())).collect()
}

impl BytesValue {
    pub fn into_bytes(self) -> Vec<u8> {
        if self.r#type == "base64" {
            BASE64_STANDARD.decode(self.value).unwrap_or_default()
        } else {
            self.value.into()
        }
    }

    pub fn into_text(self) -> String {
        String::from_utf8_lossy(&self.into_bytes()).into_owned()
    }
}
