//! Where a tab is, has been and is going.

use std::collections::HashMap;

use tokio::time::Instant;

use super::network::Entry;
use crate::content::text::clip;
use crate::engine::FrameId;

const MAX_VISITED: usize = 200;
const MAX_URL_CHARS: usize = 8000;

/// Which page an answer is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageInfo {
    pub tab_id: String,
    /// With passwords masked.
    pub url: String,
    pub title: String,
    pub status: Option<u16>,
}

#[derive(Default)]
pub struct Navigation {
    pub url: String,
    pub status: Option<u16>,
    /// As of the last time that the document was read.
    pub title: String,
    /// Why the browser shows its own error page instead of the URL.
    pub failure: Option<String>,
    /// The document's `Refresh` header.
    pub refresh: Option<String>,
    /// Each URL with the status that it last had.
    pub visited: Vec<(String, Option<u16>)>,
    /// Counts the top documents.
    pub commits: u64,
    /// Counts the navigations of the top frame that have ended, in whatever way.
    pub arrivals: u64,
    /// Where the top frame is going.
    pub destination: Option<String>,
    pub loading_frames: HashMap<FrameId, Instant>,
    /// When the page last asked for a navigation, or for a new tab, that has not yet begun.
    pub intent: Option<Instant>,
    pub new_tab_intent: Option<Instant>,
}

impl Navigation {
    pub fn is_leaving(&self) -> bool {
        self.destination.is_some()
    }

    pub(super) fn start(&mut self, frame: FrameId, top: bool, url: String) {
        self.intent = None;
        if top {
            self.destination = Some(url);
        } else {
            self.loading_frames.entry(frame).or_insert_with(Instant::now);
        }
    }

    pub(super) fn stay(&mut self) {
        self.destination = None;
        self.arrivals += 1;
    }

    pub(super) fn arrive(&mut self, url: String) {
        self.arrivals += 1;
        self.intent = None;
        self.url = clip(&url, MAX_URL_CHARS).into_owned();
        if self.url != "about:blank" {
            self.visited.retain(|(visited, _)| *visited != self.url);
            self.visited.push((self.url.clone(), self.status));
            self.visited.drain(..self.visited.len().saturating_sub(MAX_VISITED));
        }
    }

    /// `request` is the one that brought the new top document.
    pub(super) fn commit(&mut self, url: String, request: Option<&Entry>, error_page: bool) {
        // A page that comes back from the browser's cache makes no request.
        let earlier =
            || self.visited.iter().find(|(visited, _)| *visited == url).and_then(|(_, status)| *status);
        self.status = request.map_or_else(earlier, |entry| entry.status);
        self.failure = (error_page && self.status.is_none_or(|status| status < 400)).then(|| {
            request.and_then(|entry| entry.failure.clone()).unwrap_or_else(|| "the load failed".into())
        });
        self.refresh = request.and_then(|entry| entry.response_header("refresh")).map(String::from);
        self.commits += 1;
        self.destination = None;
        self.title.clear();
        self.loading_frames.clear();
        self.arrive(url);
    }
}
