//! What a tab is still loading, as far as its events tell.

use tokio::time::Instant;

use super::network::Entry;
use super::{TabFacts, Untold};
use crate::timing::TIMING;

/// Something that has begun and not ended.
pub enum Loading<'a> {
    /// The next top document, by its URL.
    Page(&'a str),
    Request(&'a Entry),
    /// By the file's name.
    Download(&'a str),
    Frame {
        began: Instant,
    },
    /// The page has asked for a navigation, which has not begun.
    Navigation,
    NewTab,
}

impl TabFacts {
    /// What has begun since there were so many requests at that time. With `None`, all but the requests that the page
    /// made of its own accord. While the page is being left, only the next one counts.
    pub fn loading(&self, since: Option<(u64, Instant)>) -> Vec<Loading<'_>> {
        let Self { navigation, network, side, .. } = self;
        if let Some(url) = &navigation.destination {
            return vec![Loading::Page(url)];
        }
        let is_new = |began: Instant| since.is_none_or(|(_, at)| began >= at);
        let downloads = side.downloads.values().filter(|(_, began)| is_new(*began));
        let frames = navigation.loading_frames.values().filter(|began| is_new(**began));
        let is_fresh = |at: Option<Instant>, limit| at.is_some_and(|at| at.elapsed() < limit);
        let opens = |untold: &Untold| matches!(untold, Untold::Popup(popup) if popup.read(Self::is_opening));
        let awaits_tab = is_fresh(navigation.new_tab_intent, TIMING.new_tab)
            || (is_fresh(since.map(|(_, at)| at), TIMING.new_tab) && side.untold.iter().any(opens));

        let mut loading: Vec<_> = network.open(since).map(Loading::Request).collect();
        loading.extend(downloads.map(|(name, _)| Loading::Download(name)));
        loading.extend(frames.max().map(|&began| Loading::Frame { began }));
        loading.extend(is_fresh(navigation.intent, TIMING.navigation_intent).then_some(Loading::Navigation));
        loading.extend(awaits_tab.then_some(Loading::NewTab));
        loading
    }

    fn is_opening(&self) -> bool {
        self.lost.is_none()
            && self.dialogs.current().is_none()
            && (self.navigation.url.is_empty() || self.navigation.is_leaving())
    }
}
