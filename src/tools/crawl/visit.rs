//! What a crawl does in a hidden tab: reads a page, or fetches a file.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::FutureExt;
use url::Url;

use super::gate::{Rules, TabGate};
use crate::browser::answer::CrawlFailure;
use crate::browser::failure::Result;
use crate::browser::page::replies::{CrawlLink, Fetched};
use crate::browser::read::{self, Shown};
use crate::browser::tab::{StepKind, StepUnderWay};
use crate::browser::{GuardedTab, GuardedTabs, Options, Session, act, storage};
use crate::content::site_files::MOST_BYTES;
use crate::engine::{Abilities, Evaluated};
use crate::error::{Error, ErrorKind};
use crate::policy;
use crate::timing::TIMING;
use crate::tools::step::Turn;

const MOST_ORIGINS_OF_A_FILE: usize = 5;

pub struct Visit {
    pub shown: Shown,
    /// After redirects.
    pub url: Url,
    pub links: Vec<CrawlLink>,
    pub has_password_field: bool,
    pub retry_after: Option<Duration>,
    /// Why the document did not arrive to its end.
    pub broken: Option<String>,
}

pub struct CrawlTab {
    tab: GuardedTab,
    gate: Arc<TabGate>,
    session: Arc<Session>,
    options: Arc<Options>,
}

/// Seconds, or a date. That is by the server's clock, which `date` gives.
fn retry_after(value: &str, date: Option<&str>) -> Option<Duration> {
    value.trim().parse::<u32>().map(|seconds| Duration::from_secs(seconds.into())).ok().or_else(|| {
        let now = date.and_then(|date| httpdate::parse_http_date(date).ok()).unwrap_or_else(SystemTime::now);
        httpdate::parse_http_date(value.trim()).ok()?.duration_since(now).ok()
    })
}

async fn read_page(mut turn: Turn<'_>, url: Url, options: &Options, shows_unseen: bool) -> Result<Visit> {
    let asked = turn.prepare_to_open(url, options).await?;
    turn.parts.tree().helper().page().intercept(true).await?;
    if act::visit(&mut turn.context(), asked.clone()).await?.is_some() {
        return Err(ErrorKind::Navigation.error("It is a download, not a page.").into());
    }
    let (tree, refs) = turn.parts.for_reading();
    let shown = read::shown(tree, refs, None, true, shows_unseen).await?;
    let documents = if shown.is_pdf {
        Vec::new()
    } else {
        tree.in_every_document(|frame| async move { frame.crawl_facts().await }).await?
    };
    let has_password_field = documents.iter().any(|(_, facts)| facts.has_password_field);
    let links = documents.into_iter().flat_map(|(_, facts)| facts.links).collect();
    tree.tab().read(|facts| {
        let document = facts.network.documents_since(0).rfind(|entry| entry.opens_page);
        let retry_after = document.and_then(|entry| {
            retry_after(entry.response_header("retry-after")?, entry.response_header("date"))
        });
        let broken = document.filter(|_| !shown.is_pdf).and_then(|entry| entry.failure.clone());
        let url = Url::parse(&facts.navigation.url).unwrap_or(asked);
        // A script may have left for a page that failed while this one was read.
        if let Some(reason) = facts.navigation.failure.clone() {
            return Err(Error::Navigation { url: facts.location(), reason }.into());
        }
        Ok(Visit { shown, url, links, has_password_field, retry_after, broken })
    })
}

/// Asks from an empty page of the file's own origin, which neither CORS nor a content policy stands in the way of.
async fn fetch_file(turn: Turn<'_>, mut url: Url, options: &Options) -> Result<Fetched> {
    let tree = turn.parts.for_reading().0;
    let mut reason = None;
    for _ in 0..MOST_ORIGINS_OF_A_FILE {
        policy::hosts::admit(&options.origin, &url)?;
        let blank = url.join("/robots.txt").unwrap_or_else(|_| url.clone());
        if !tree.tab().read(|facts| facts.navigation.url == blank.as_str()) {
            storage::open_blank(tree.helper(), tree.tab(), &blank).await?;
        }
        let before = tree.tab().read(|facts| facts.network.total);
        if let Some(fetched) = tree.helper().in_top_frame().fetch_file(url.as_str(), MOST_BYTES).await? {
            return Ok(fetched);
        }
        let last_hop = tree.tab().read(|facts| {
            let entry = facts.network.entries().next_back().filter(|_| facts.network.total > before)?;
            reason = entry.failure.clone();
            Url::parse(&entry.request.url).ok()
        });
        match last_hop.filter(|hop| hop.origin() != url.origin()) {
            Some(elsewhere) => url = elsewhere,
            None => break,
        }
    }
    Err(Error::Navigation { url: url.into(), reason: reason.unwrap_or_else(|| "no answer came".into()) }
        .into())
}

impl CrawlTab {
    pub fn open(tabs: &Arc<GuardedTabs>, rules: &Arc<Rules>, options: &Arc<Options>) -> Self {
        let gate = TabGate::new(rules.clone());
        Self { tab: tabs.open(gate.clone()), gate, session: tabs.session.clone(), options: options.clone() }
    }

    fn begin(&self, kind: StepKind) -> StepUnderWay {
        StepUnderWay::begin(self.tab.state(), self.gate.rules.step, "a crawl", kind, "")
    }

    pub async fn visit(&self, url: Url) -> Result<Visit, CrawlFailure> {
        self.gate.expect(url.clone());
        let _step = self.begin(StepKind::Opens);
        let before = self.tab.state().read(|facts| facts.network.total);
        let (options, shows_unseen) = (self.options.clone(), self.gate.rules.shows_unseen);
        let outcome = Turn::aside(&self.session, &self.tab, TIMING.crawled_page, move |turn| {
            async move { read_page(turn, url, &options, shows_unseen).await }.boxed()
        })
        .await;
        match self.gate.refused_redirect() {
            Some(to) => {
                Err(CrawlFailure::Redirect(self.tab.state().read(|facts| facts.masker.location(to.as_str()))))
            }
            None if outcome.is_err() && self.was_asked_for_login(before) => Err(CrawlFailure::Status(401)),
            None => outcome.map_err(CrawlFailure::Call),
        }
    }

    /// Chromium fails the load of a page that wants an HTTP login. `before` counts the earlier requests.
    fn was_asked_for_login(&self, before: u64) -> bool {
        self.tab.state().read(|facts| {
            let document = facts.network.documents_since(before).next_back();
            document.is_some_and(|entry| {
                entry.status == Some(401) || entry.response_header("www-authenticate").is_some()
            })
        })
    }

    /// For a tab that has visited no page.
    pub async fn fetch(&self, url: Url, limit: Duration) -> Result<Fetched> {
        let (options, _step) = (self.options.clone(), self.begin(StepKind::Fetches));
        Turn::aside(&self.session, &self.tab, limit, move |turn| {
            async move { fetch_file(turn, url, &options).await }.boxed()
        })
        .await
    }

    pub async fn close(self) {
        self.tab.leave_page().await;
    }
}

/// A service worker that the session has for the site would answer for its pages, and some engines do not show what it sends.
pub async fn check_no_service_worker(turn: &Turn<'_>, site: &Url) -> Result<()> {
    const COUNT: &str =
        "async () => String((await navigator.serviceWorker?.getRegistrations())?.length ?? 0)";
    let is_seen = turn.parts.tree().helper().can(Abilities::WORKER_RULES);
    let Some(blank) = site.join("/robots.txt").ok().filter(|_| site.has_host() && !is_seen) else {
        return Ok(());
    };
    let session = turn.session()?;
    let workers = Turn::aside(&session, &session.scratch_tab(), TIMING.crawled_page, move |turn| {
        async move {
            let tree = turn.parts.tree();
            storage::open_blank(tree.helper(), tree.tab(), &blank).await?;
            Ok(tree.helper().page().evaluate("({})", COUNT).await?)
        }
        .boxed()
    })
    .await?;
    if matches!(workers, Evaluated::Value(count) if count == "0") {
        return Ok(());
    }
    Err(Error::Unsupported(
        "This site has a service worker, whose writes this engine cannot hold back. Crawl without signed_in, or with \
         --engine chromium."
            .into(),
    )
    .into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_by_the_servers_clock() {
        let now = Some("Sun, 06 Nov 1994 08:49:37 GMT");
        for (value, seconds) in [(" 7", Some(7)), ("Sun, 06 Nov 1994 08:50:00 GMT", Some(23)), ("soon", None)]
        {
            assert_eq!(retry_after(value, now), seconds.map(Duration::from_secs), "{value}");
        }
        assert_eq!(retry_after("Sun, 06 Nov 1994 08:50:00 GMT", None), None);
    }
}
