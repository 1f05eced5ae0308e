//! Intercepts the documents that Lightpanda would mishandle.
//!
//! It would replace a page with a download or with an answer that has no content, and run a popup's page out of reach.
//! A popup's request is sent once, by its opener and so with the right cookies. Its response is moved to a new tab.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{self, HeaderEntry, RequestPattern, RequestStage};
use chromiumoxide_cdp::cdp::browser_protocol::network::{ErrorReason, ResourceType};
use futures::future::{BoxFuture, ready};
use parking_lot::Mutex;
use uuid::Uuid;

use super::attachment;
use crate::driver::cdp::overrides::RequestPaused;
use crate::driver::cdp::page::CdpPage;
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{
    Decision, DownloadOutcome, Event, Headers, Interception, NetworkEvent, Observer, PausedRequest,
    RequestKind, header,
};
use crate::error::Result;

/// These describe the body as it was sent, and not as the browser gives it.
const TRANSFER_HEADERS: [&str; 3] = ["content-encoding", "content-length", "transfer-encoding"];

messages! {
    struct PausedBody {
        /// In base64.
        body: String,
    }
}

/// A document that has been fetched and not run.
pub(super) struct Response {
    pub url: String,
    status: u16,
    headers: Headers,
    body_base64: String,
}

type OpenPopup = Box<dyn Fn(BoxFuture<'static, Result<Response>>) + Send + Sync>;

pub(super) struct Documents {
    observer: Arc<dyn Observer>,
    open_popup: OpenPopup,
    /// The answer to this page's next request for a document.
    next: Mutex<Option<Response>>,
}

impl Documents {
    pub fn new(observer: Arc<dyn Observer>, open_popup: OpenPopup) -> Self {
        Self { observer, open_popup, next: Mutex::default() }
    }

    pub fn patterns() -> Vec<RequestPattern> {
        let at = |stage| RequestPattern {
            url_pattern: Some("*".into()),
            resource_type: Some(ResourceType::Document),
            request_stage: Some(stage),
        };
        vec![at(RequestStage::Request), at(RequestStage::Response)]
    }

    pub fn answer_next_with(&self, response: Response) {
        *self.next.lock() = Some(response);
    }

    /// Gives a request back if it is for the session's rules to decide.
    pub fn request_paused(&self, page: &CdpPage, paused: RequestPaused) -> Option<RequestPaused> {
        if let Some(status) = paused.response_status_code {
            self.answered(page, paused, status);
            return None;
        }
        if !page.has_frame(&paused.frame_id) {
            return self.popup_requested(page, paused);
        }
        let Some(response) = self.next.lock().take() else { return Some(paused) };
        let is_kept = |(name, _): &(String, String)| !TRANSFER_HEADERS.contains(&&*name.to_lowercase());
        let headers = response.headers.into_iter().filter(is_kept);
        page.send(fetch::FulfillRequestParams {
            response_headers: Some(headers.map(|(name, value)| HeaderEntry { name, value }).collect()),
            body: Some(response.body_base64.into()),
            ..fetch::FulfillRequestParams::new(paused.request_id, response.status)
        });
        None
    }

    /// An answer that a route gives would not be intercepted as a response.
    fn popup_requested(&self, page: &CdpPage, paused: RequestPaused) -> Option<RequestPaused> {
        let request = PausedRequest { kind: RequestKind::Data, ..paused.to_request(&page.target) };
        let Decision::Now(Interception::Fulfil { status, headers, body }) =
            page.observer.interception(request)
        else {
            return Some(paused);
        };
        let body_base64 = BASE64_STANDARD.encode(body.as_bytes());
        (self.open_popup)(Box::pin(ready(Ok(Response {
            url: paused.request.url,
            status,
            headers,
            body_base64,
        }))));
        page.send(fetch::FailRequestParams::new(paused.request_id, ErrorReason::Aborted));
        None
    }

    fn answered(&self, page: &CdpPage, paused: RequestPaused, status: u16) {
        let RequestPaused { request_id: id, request, frame_id, network_id, response_headers, .. } = paused;
        let headers: Headers = response_headers.into_iter().map(|one| (one.name, one.value)).collect();
        let is_redirect = matches!(status, 301..=303 | 307 | 308) && header(&headers, "location").is_some();
        let is_empty = matches!(status, 204 | 205);
        let file_name = header(&headers, "content-disposition")
            .filter(|_| (200..300).contains(&status))
            .and_then(|disposition| attachment::file_name(disposition, &request.url));
        if is_redirect || (page.has_frame(&frame_id) && !is_empty && file_name.is_none()) {
            return drop(page.send(fetch::ContinueRequestParams::new(id)));
        }
        // Lightpanda tells nothing of a response that it is not let have.
        let told =
            NetworkEvent::Response { id: network_id, status, headers: headers.clone(), mime: String::new() };
        page.emit(Event::Network(told));
        if !is_empty {
            let body = page.send(fetch::GetResponseBodyParams::new(id.clone())).fields::<PausedBody>();
            let response = Box::pin(async move {
                Ok(Response { url: request.url, status, headers, body_base64: body.await?.body })
            });
            match file_name {
                Some(name) => self.download(&page.setup.download_staging, name, response),
                None => {
                    page.emit(Event::Intent { new_tab: true });
                    (self.open_popup)(response);
                }
            }
        }
        page.send(fetch::FailRequestParams::new(id, ErrorReason::Aborted));
    }

    fn download(&self, staging: &Path, name: String, response: BoxFuture<'static, Result<Response>>) {
        let (id, observer) = (Uuid::new_v4().to_string(), self.observer.clone());
        let path = staging.join(&id);
        observer.event(Event::DownloadStarted { id: id.clone(), name });
        tokio::spawn(async move {
            let staged = async {
                let body = response.await.ok()?.body_base64;
                let write = move || fs::write(&path, BASE64_STANDARD.decode(body).ok()?).ok().map(|()| path);
                tokio::task::spawn_blocking(write).await.ok()?
            };
            let outcome = staged.await.map_or(DownloadOutcome::Failed, DownloadOutcome::Staged);
            observer.event(Event::DownloadEnded { id, outcome });
        });
    }
}
