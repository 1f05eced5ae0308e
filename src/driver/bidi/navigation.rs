//! Follows each frame's navigation to its end, which Firefox often leaves to be inferred.

use std::sync::Arc;

use serde_json::json;
use url::Url;

use super::network::{ABORTED, RequestEvent};
use super::page::BidiPage;
use super::says;
use crate::content::state::site_with_scheme;
use crate::driver::fields::messages;
use crate::driver::prompts;
use crate::engine::{Event, FrameId, PageRequest, RequestId};
use crate::error::{Error, Result};
use crate::timing::TIMING;

const ERROR_PAGES: [&str; 4] = ["neterror", "certerror", "blocked", "httpsonlyerror"];
/// A 204, a page that is not to be left, or another navigation: the events say which.
const CALLED_OFF: [&str; 3] = [ABORTED, "Beforeunload", "interrupted"];

/// `None` in an event that belongs to no navigation.
pub(super) type NavigationId = Option<String>;

messages! {
    pub(super) struct NavigationInfo {
        navigation: NavigationId,
        url: String,
    }
}

pub(super) struct BidiNavigation {
    id: NavigationId,
    url: String,
    request: Option<RequestId>,
}

impl BidiPage {
    pub(super) async fn load(&self, url: &str) -> Result<()> {
        match self.send("browsingContext.navigate", json!({"url": url, "wait": "none"})).done().await {
            Err(error) if CALLED_OFF.iter().any(|words| says(&error, words)) => Ok(()),
            Err(Error::Protocol { message, .. }) => {
                let reason = message.trim_start_matches("unknown error: ").trim_start_matches("Error: ");
                Err(Error::Navigation { url: url.into(), reason: reason.into() })
            }
            other => other,
        }
    }

    pub(super) async fn load_again(&self) -> Result<()> {
        // A tab that has crashed no longer knows its address.
        let lost = Some(self.state.lock()).filter(|state| state.crashed).map(|state| state.url.clone());
        if let Some(url) = lost {
            return self.load(&url).await;
        }
        match self.send("browsingContext.reload", json!({"wait": "none"})).done().await {
            // The load failed, which the events tell.
            Err(error) if says(&error, "unknown error") => Ok(()),
            other => other,
        }
    }

    pub(super) fn navigation_event(&self, frame: FrameId, name: &str, info: NavigationInfo) {
        let (id, url) = (&info.navigation, info.url);
        match name {
            "navigationStarted" => self.started(frame, id, url, None),
            "navigationCommitted" => self.committed(frame, id, url),
            // A document without an element announces no commit.
            "domContentLoaded" if self.is_awaited(&frame, id, &url) => self.committed(frame, id, url),
            "navigationFailed" | "navigationAborted" => self.drop_navigation(frame, id),
            "fragmentNavigated" | "historyUpdated" => {
                if frame == self.id {
                    self.moved_to(url.clone());
                    self.emit(Event::UrlChanged { url });
                }
                self.drop_navigation(frame, id);
            }
            _ => {}
        }
    }

    pub(super) fn document_request_event(self: &Arc<Self>, frame: FrameId, name: &str, event: &RequestEvent) {
        let (id, request) = (&event.navigation, &event.request);
        match name {
            _ if id.is_none() => {}
            // The request for a `data:` document is told late, after its commit.
            "beforeRequestSent" if request.url.starts_with("http") => {
                self.started(frame, id, request.url.clone(), Some(request.id.clone()));
            }
            "responseCompleted" | "responseStarted" => {
                if let Some(url) = event.redirect().filter(|url| prompts::is_for_app(url)) {
                    self.emit(Event::Asked(PageRequest::App(url)));
                }
            }
            "fetchError" if event.error_text == ABORTED => self.drop_navigation(frame, id),
            "fetchError" => {
                let (page, id) = (self.clone(), id.clone());
                tokio::spawn(async move {
                    tokio::time::sleep(TIMING.follow_up_load).await;
                    page.drop_navigation(frame, &id);
                });
            }
            _ => {}
        }
    }

    fn is_loading(&self, frame: &FrameId, id: &NavigationId) -> bool {
        self.state.lock().loading.get(frame).is_some_and(|navigation| navigation.id == *id)
    }

    /// A document that is being left, often an error page, reports under the id of the navigation that leaves it.
    fn is_awaited(&self, frame: &FrameId, id: &NavigationId, url: &str) -> bool {
        let state = self.state.lock();
        let is_old = failed_address(url).is_some() || (*frame == self.id && state.url == url);
        state.loading.get(frame).is_some_and(|next| next.id == *id && (next.url == url || !is_old))
    }

    /// While a page asks whether it may be left, the URL is not yet known.
    fn started(&self, frame: FrameId, id: &NavigationId, url: String, request: Option<RequestId>) {
        // Such a navigation never ends.
        if prompts::is_for_app(&url) {
            self.emit(Event::Asked(PageRequest::App(url)));
        } else {
            self.permit_origin(&url);
            let mut state = self.state.lock();
            // The request may be told before the navigation that made it.
            let told = state.loading.remove(&frame).filter(|known| known.id == *id);
            let request = request.or(told.and_then(|known| known.request));
            state.loading.insert(frame.clone(), BidiNavigation { id: id.clone(), url: url.clone(), request });
            drop(state);
            self.emit(Event::NavigationStarted { top: frame == self.id, frame, url });
        }
    }

    pub(super) fn drop_navigation(&self, frame: FrameId, id: &NavigationId) {
        if self.is_loading(&frame, id) {
            self.state.lock().loading.remove(&frame);
            self.emit(Event::NavigationDropped { top: frame == self.id, frame });
        }
    }

    fn committed(&self, frame: FrameId, id: &NavigationId, url: String) {
        let top = frame == self.id;
        self.frames_detached(self.registry(|registry| registry.remove_frames_under(&frame)));
        let mut state = self.state.lock();
        state.helpers.remove(&frame);
        let failed = failed_address(&url);
        let (error_page, url) = (failed.is_some(), failed.unwrap_or(url));
        let mut ended = state.loading.remove(&frame);
        // An error page can come so late that the next navigation has begun, and that one goes on.
        let next = ended.take_if(|next| error_page && next.id != *id && next.url != url);
        let request = ended.and_then(|navigation| navigation.request);
        if top {
            state.nodes.clear();
            state.title.clear();
            // A tab whose process died goes blank, under the id of the navigation that had filled it.
            let emptied = url == "about:blank" && !state.url.is_empty() && state.last_commit == *id;
            state.crashed = emptied || url.starts_with("about:tabcrashed");
            if state.crashed {
                drop(state);
                return self.emit(Event::Crashed);
            }
            (state.last_commit, state.url) = (id.clone(), url.clone());
        }
        drop(state);
        if top {
            self.registry(|registry| registry.top_sites.extend(site_with_scheme(&url)));
        }
        self.emit(Event::Committed { frame: frame.clone(), top, url, request, error_page });
        if let Some(BidiNavigation { id, url, request }) = next {
            self.started(frame, &id, url, request);
        }
    }

    pub(super) fn moved_to(&self, url: String) {
        self.state.lock().url = url;
    }

    pub(super) fn frames_detached(&self, frames: Vec<FrameId>) {
        for frame in frames {
            let mut state = self.state.lock();
            state.helpers.remove(&frame);
            state.loading.remove(&frame);
            drop(state);
            self.emit(Event::FrameDetached { frame });
        }
    }
}

/// The address that one of the browser's error pages stands in for.
fn failed_address(url: &str) -> Option<String> {
    let url =
        Url::parse(url).ok().filter(|url| url.scheme() == "about" && ERROR_PAGES.contains(&url.path()))?;
    url.query_pairs().find(|(name, _)| name == "u").map(|(_, address)| address.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_browsers_error_pages_stand_in_for_an_address() {
        let page = "about:neterror?e=connectionFailure&u=http%3A//127.0.0.1%3A1/a%3Fb&c=UTF-8";
        assert_eq!(failed_address(page).unwrap(), "http://127.0.0.1:1/a?b");
        for url in ["about:blank?u=x", "http://localhost/neterror?u=x", "about:neterror", ""] {
            assert_eq!(failed_address(url), None, "{url}");
        }
    }
}
