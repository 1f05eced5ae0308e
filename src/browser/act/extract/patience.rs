//! Whether more rows may still come, judged by the time since the last ones and by the page's requests.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::Stop;
use crate::browser::tab::TabState;
use crate::browser::tab::network::Entry;
use crate::timing::TIMING;

pub struct Patience {
    /// When the read that last brought rows began, or else the last press. Earlier requests are not for more.
    asked: Instant,
    /// When that read ended.
    since: Instant,
    /// The longest that the page has taken to add rows by itself.
    longest: Duration,
}

impl Patience {
    pub fn new() -> Self {
        Self { asked: Instant::now(), since: Instant::now(), longest: Duration::ZERO }
    }

    pub fn restart(&mut self, asked: Instant) {
        (self.asked, self.since) = (asked, Instant::now());
    }

    /// For a page whose first rows may be on their way.
    pub fn since_load() -> Self {
        Self {
            asked: Instant::now().checked_sub(TIMING.rows_loading).unwrap_or_else(Instant::now),
            ..Self::new()
        }
    }

    /// Rows have come in a read that began at `asked`.
    pub fn note_rows(&mut self, asked: Instant, by_themselves: bool) {
        if by_themselves {
            self.longest = self.longest.max(asked.saturating_duration_since(self.since));
        }
        self.restart(asked);
    }

    pub fn is_spent(&self) -> bool {
        self.since.elapsed() > TIMING.rows_loading
    }

    fn concerns(&self, entry: &Entry, linger: Duration) -> bool {
        matches!(entry.request.kind.as_str(), "fetch" | "xhr" | "document")
            && (self.asked..self.since + linger.max(TIMING.rest_of_page)).contains(&entry.started)
    }

    /// Whether the page has had `linger`, and the answers to what it asked for in that time.
    pub fn is_quiet(&self, tab: &TabState, linger: Duration) -> bool {
        let is_recent = |at: Instant, span| at.elapsed() < span;
        let is_open = |entry: &Entry| match entry.ended {
            Some(ended) => is_recent(ended, TIMING.rows_drawn),
            None => entry.answered.is_none_or(|answered| is_recent(answered, TIMING.body_flow)),
        };
        !is_recent(self.since, linger.max(self.longest.mul_f64(1.5)))
            && !tab
                .read(|facts| facts.network.entries().any(|one| self.concerns(one, linger) && is_open(one)))
    }

    /// A failed request that may have been for more rows. Those to other hosts without an answer are mostly trackers.
    pub fn failure(&self, tab: &TabState) -> Option<Stop> {
        let host = |url: &str| Url::parse(url).ok().and_then(|url| url.host_str().map(String::from));
        tab.read(|facts| {
            let is_own = |entry: &Entry| host(&entry.request.url) == host(&facts.navigation.url);
            let failed = facts.network.entries().rfind(|entry| {
                self.concerns(entry, TIMING.rows_loading)
                    && entry.has_failed()
                    && (entry.status.is_some() || is_own(entry))
            })?;
            Some(Stop::RequestFailed {
                url: facts.masker.readable_url(&failed.request.url),
                status: failed.status,
            })
        })
    }
}
