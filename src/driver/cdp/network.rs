//! Turns a page's network events into the seam's.

use serde_json::Value;

use super::SessionId;
use super::page::CdpPage;
use crate::driver::fields::{Field, messages, parse};
use crate::engine::{Event, Headers, NetworkEvent, Request};

messages! {
    struct RequestWillBeSent {
        request_id: String,
        frame_id: Option<String>,
        loader_id: Option<String>,
        r#type: Option<String>,
        request: CdpRequest,
        redirect_response: Option<CdpResponse>,
    }

    pub(super) struct CdpRequest {
        method: String,
        url: String,
        /// By name.
        headers: Value,
        has_post_data: bool,
        post_data: Option<String>,
    }

    struct CdpResponse {
        status: u16,
        headers: Value,
        mime_type: String,
        #[serde(rename = "remoteIPAddress")]
        remote_address: String,
    }

    struct ResponseReceived {
        request_id: String,
        r#type: String,
        response: CdpResponse,
    }

    struct ExtraInfo {
        request_id: String,
        headers: Value,
    }

    struct LoadingProgress {
        request_id: String,
        data_length: u64,
        encoded_data_length: u64,
    }

    struct LoadingFailed {
        request_id: String,
        error_text: String,
        canceled: bool,
    }
}

impl CdpPage {
    pub(super) fn network_event(
        &self,
        session: &SessionId,
        name: &str,
        params: &str,
    ) -> serde_json::Result<()> {
        let emit = |event| self.emit(Event::Network(event));
        match name {
            "requestWillBeSent" => self.request_sent(parse(params)?),
            "responseReceived" => {
                let ResponseReceived { request_id, r#type: kind, response } = parse(params)?;
                if let ("Document", Ok(address)) =
                    (&*kind, response.remote_address.trim_matches(['[', ']']).parse())
                {
                    self.emit(Event::DocumentServer { request: request_id.clone(), address });
                }
                emit(response.into_event(request_id));
            }
            "requestWillBeSentExtraInfo" | "responseReceivedExtraInfo" => {
                let info: ExtraInfo = parse(params)?;
                let response = name.starts_with("response");
                emit(NetworkEvent::RawHeaders {
                    id: info.request_id,
                    response,
                    headers: headers(info.headers),
                });
            }
            "dataReceived" => {
                let LoadingProgress { request_id: id, data_length: bytes, .. } = parse(params)?;
                emit(NetworkEvent::Data { id, bytes });
            }
            "loadingFinished" => {
                let LoadingProgress { request_id: id, encoded_data_length, .. } = parse(params)?;
                self.note_request(&id, session);
                if let Some(bytes) = self.dialect.untold_bytes(encoded_data_length) {
                    emit(NetworkEvent::Data { id: id.clone(), bytes });
                }
                emit(NetworkEvent::Finished { id });
            }
            "loadingFailed" => {
                let LoadingFailed { request_id: id, error_text: reason, canceled: cancelled } =
                    parse(params)?;
                let navigating = self
                    .state
                    .lock()
                    .loading
                    .iter()
                    .find(|(_, loader)| **loader == id)
                    .map(|(f, _)| f.clone());
                emit(NetworkEvent::Failed { id, reason, cancelled });
                // Any other failure commits an error page.
                if let Some(frame) = navigating.filter(|_| cancelled) {
                    self.drop_navigation(frame);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn request_sent(&self, event: RequestWillBeSent) {
        let emit = |event| self.emit(Event::Network(event));
        let RequestWillBeSent {
            request_id: id,
            frame_id,
            loader_id,
            r#type: kind,
            request,
            redirect_response,
        } = event;
        if let Some(response) = redirect_response {
            emit(response.into_event(id.clone()));
            emit(NetworkEvent::Finished { id: id.clone() });
        }
        if let (Some(frame), Some("Document")) = (frame_id, kind.as_deref()) {
            self.navigation_started(frame.into(), id.clone(), request.url.clone());
        }
        emit(NetworkEvent::Request(Request {
            id,
            method: request.method,
            url: request.url,
            kind: kind.as_deref().unwrap_or("other").to_lowercase(),
            for_worker: loader_id.as_deref() == Some("") && kind.as_deref() == Some("Script"),
            headers: headers(request.headers),
            has_body: request.has_post_data,
            body: request.post_data,
        }));
    }
}

impl CdpResponse {
    fn into_event(self, id: String) -> NetworkEvent {
        NetworkEvent::Response {
            id,
            status: self.status,
            headers: headers(self.headers),
            mime: self.mime_type,
        }
    }
}

pub(super) fn headers(by_name: Value) -> Headers {
    let Value::Object(by_name) = by_name else { return Headers::new() };
    by_name.into_iter().map(|(name, value)| (name, String::from_scalar(value).unwrap_or_default())).collect()
}
