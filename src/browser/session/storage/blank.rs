//! Reaches the storage of any origin and partition through empty pages and frames, for which no server is asked.

use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::browser::page::{FrameHelper, PageHelper};
use crate::browser::session::Session;
use crate::browser::session::tabs::ScratchTab;
use crate::browser::tab::TabState;
use crate::content::state::{Place, Reason};
use crate::engine::Abilities;
use crate::error::{Error, Result};
use crate::timing::TIMING;

const BLANK: &str = "about:blank";

/// A service worker is unlikely to answer for this path.
fn address_in(origin: &str) -> String {
    format!("{origin}/robots.txt")
}

/// Opens an empty page at `url` without asking its server. It leaves interception on.
pub async fn open_blank(helper: &PageHelper, tab: &TabState, url: &Url) -> Result<()> {
    let _blank = tab.serve_blank();
    helper.page().intercept(true).await?;
    go(helper, tab, url.as_str(), false).await
}

/// With `replaces`, the page that is left does not stay in the tab's history.
async fn go(helper: &PageHelper, tab: &TabState, url: &str, replaces: bool) -> Result<()> {
    let commits = tab.read(|facts| facts.navigation.commits);
    if replaces {
        // The document may go before it has answered.
        let _ = tab.unless_leaving(helper.in_top_frame().replace_page(url)).await;
    } else {
        helper.page().navigate(url).await?;
    }
    tab.until(|facts| {
        let navigation = &facts.navigation;
        navigation.commits > commits
            && !navigation.is_leaving()
            && (navigation.url == BLANK) == (url == BLANK)
    })
    .await;
    Ok(())
}

/// One tab's way from place to place. It adds one entry to the tab's history, and leaves interception on.
#[derive(Default)]
pub(super) struct Tour {
    /// The origin of the empty page that the tab is at.
    top: Option<String>,
}

impl Tour {
    /// `work` gives `None` if it finds itself at another origin.
    pub async fn at<T, F: Future<Output = Result<Option<T>>>>(
        &mut self,
        (helper, tab): (&PageHelper, &TabState),
        place: &Place,
        end: Instant,
        work: impl FnOnce(FrameHelper) -> F,
    ) -> Result<T, Reason> {
        let _blank = tab.serve_blank();
        let visit = async { work(self.enter(helper, tab, place).await?).await };
        match timeout_at(end.min(Instant::now() + TIMING.storage_visit), visit).await {
            Ok(Ok(Some(outcome))) => Ok(outcome),
            Ok(failure) => {
                tracing::debug!(error = ?failure.err(), "a storage was not reached");
                Err(Reason::Failed)
            }
            Err(_) => Err(Reason::OutOfTime),
        }
    }

    async fn enter(&mut self, helper: &PageHelper, tab: &TabState, place: &Place) -> Result<FrameHelper> {
        if self.top.is_none() {
            helper.page().intercept(true).await?;
        }
        if self.top.as_deref() != Some(place.top()) {
            go(helper, tab, &address_in(place.top()), self.top.is_some()).await?;
            self.top = Some(place.top().into());
        }
        let mut frame = helper.page().main_frame();
        for origin in place.ancestors.iter().chain([&place.origin]).skip(1) {
            let owner = helper.in_frame(&frame).add_frame(&address_in(origin)).await?;
            frame = helper.content_frame(&frame, owner).await?.ok_or(Error::Stale)?;
        }
        Ok(helper.in_frame(&frame))
    }

    /// For a tab that goes on to a real page, so that `back` does not lead to a made-up address.
    pub async fn finish(self, helper: &PageHelper, tab: &TabState) -> Result<()> {
        if self.top.is_some() {
            let _ = tokio::time::timeout(TIMING.storage_visit, go(helper, tab, BLANK, true)).await;
        }
        helper.page().intercept(tab.has_request_rules()).await
    }
}

/// Makes a tour in a hidden tab, and in another after a failure.
pub(super) struct Visitor<'a> {
    session: &'a Session,
    end: Instant,
    tab: Option<(ScratchTab, Tour)>,
}

impl<'a> Visitor<'a> {
    pub fn new(session: &'a Session, end: Instant) -> Self {
        Self { session, end, tab: None }
    }

    fn tab(&mut self) -> &mut (ScratchTab, Tour) {
        self.tab.get_or_insert_with(|| (self.session.storage_tab(), Tour::default()))
    }

    /// False on an engine where each tab has all of its storage to itself.
    pub async fn is_of_use(&mut self) -> Result<bool> {
        Ok(self.tab().0.page().await?.abilities().contains(Abilities::SHARED_STORAGE))
    }

    pub async fn at<T, F: Future<Output = Result<Option<T>>>>(
        &mut self,
        place: &Place,
        work: impl FnOnce(FrameHelper) -> F,
    ) -> Result<T, Reason> {
        let (end, source) = (self.end, self.session.common.options.tree);
        if Instant::now() >= end {
            return Err(Reason::OutOfTime);
        }
        let (tab, tour) = self.tab();
        let helper = PageHelper::new(tab.page().await.map_err(|_| Reason::Failed)?, source);
        let outcome = tour.at((&helper, tab.state()), place, end, work).await;
        self.tab.take_if(|_| outcome.is_err());
        outcome
    }
}
