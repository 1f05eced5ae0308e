//! `markdown` with `crawl`: follows a site's links in several hidden tabs.

mod evidence;
mod frontier;
mod gate;
mod listings;
mod output;
mod visit;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::future::join_all;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use url::Url;

use self::frontier::{Frontier, is_inside, is_same_page};
use self::gate::{Rules, Scope};
use self::output::Output;
use self::visit::{CrawlTab, Visit, check_no_service_worker};
use super::arguments::Call;
use super::markdown::Arguments;
use super::step::Turn;
use crate::browser::GuardedTabs;
use crate::browser::answer::{Crawl, CrawlFailure};
use crate::browser::failure::Result;
use crate::browser::outcome::Note;
use crate::browser::tab::PageInfo;
use crate::browser::tab::StepUnderWay;
use crate::content::caveat::Caveat;
use crate::content::markdown::SitePage;
use crate::error::{Error, ErrorKind};
use crate::off_thread::off_thread;
use crate::policy::urls;
use crate::render;
use crate::timing::TIMING;

const TABS: usize = 4;
const TRIES: u32 = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
/// A page with a password field and more links than these may be a page of the site with a login box.
const LINKS_OF_A_LOGIN: usize = 20;

struct Crawler {
    /// It is read wherever it has been let lead.
    start: Url,
    frontier: Frontier,
    output: Output,
    failed: Vec<(Url, CrawlFailure)>,
    /// The first page that was read though it asks for a password.
    password_page: Option<Url>,
    tries: HashMap<Url, u32>,
    /// A hash of each page, since one may have several addresses.
    contents: HashSet<u64>,
    /// Between two requests. With one, a single tab is used.
    pause: Duration,
    next_start: Instant,
}

impl Crawler {
    async fn take_in(&mut self, asked: Url, outcome: Result<Visit, CrawlFailure>) -> Result<()> {
        let Visit { shown, url, links, has_password_field, retry_after, broken } = match outcome {
            Ok(visit) => visit,
            Err(failure) => {
                self.failed.push((asked, failure));
                return Ok(());
            }
        };
        let is_challenge = shown.notes.iter().any(|note| matches!(note, Note::Caveat(Caveat::Challenge)));
        let is_redirected = !is_same_page(&asked, &url);
        let failure = match shown.page.status {
            Some(429 | 503) if self.slow_down(&asked, retry_after) => return Ok(()),
            Some(status @ 400..) => Some(CrawlFailure::Status(status)),
            _ if is_challenge => Some(CrawlFailure::Challenge),
            _ if is_redirected && has_password_field && links.len() <= LINKS_OF_A_LOGIN => {
                Some(CrawlFailure::Login(shown.page.url.clone()))
            }
            _ if is_redirected
                && asked != self.start
                && !(is_inside(&self.frontier.under, &url) && self.frontier.allows(&url)) =>
            {
                Some(CrawlFailure::Redirect(shown.page.url.clone()))
            }
            _ => None,
        };
        let mut hasher = DefaultHasher::new();
        shown.html.hash(&mut hasher);
        if let Some(reason) = failure {
            self.failed.push((asked, reason));
        } else if (!is_redirected || self.frontier.meet(&url)) && self.contents.insert(hasher.finish()) {
            self.frontier.offer_links(links, &shown.html, &url).await?;
            if has_password_field {
                self.password_page.get_or_insert(url.clone());
            }
            self.output.add(shown, &url, broken).await?;
        }
        Ok(())
    }

    /// False if the page has been tried often enough.
    fn slow_down(&mut self, url: &Url, retry_after: Option<Duration>) -> bool {
        let tries = self.tries.entry(url.clone()).or_default();
        *tries += 1;
        self.pause = self.pause.max(TIMING.crawl_backoff * (1 << (*tries - 1)));
        self.next_start =
            self.next_start.max(Instant::now() + retry_after.unwrap_or(self.pause).min(LONGEST_PAUSE));
        if *tries < TRIES {
            self.frontier.put_back(url.clone());
        }
        *tries < TRIES
    }
}

/// `under` may be a whole URL, or a path on the first page's site.
fn scope(under: Option<&str>, first: &Url, call: &Call) -> Result<Url, Error> {
    let unusable = |_| Error::Input("A crawl needs the URL of a site or a folder.".into());
    let mut scope = match under {
        Some(whole) if whole.contains("://") => urls::parse(whole, &call.options.files)?,
        path => first.join(path.unwrap_or("./")).map_err(unusable)?,
    };
    let _ = (scope.set_username(""), scope.set_password(None));
    Ok(scope)
}

/// Gives the first page too, and the linked files that are no pages.
pub(super) async fn run(
    turn: &mut Turn<'_>,
    call: &Call,
    arguments: &Arguments,
) -> Result<(PageInfo, Crawl, Vec<Url>)> {
    let (session, options, most) = (turn.session()?, &call.options, arguments.crawl.unwrap_or(1) as usize);
    let output = Output::new(arguments, options, &session)?;
    let here = || Url::parse(&turn.parts.tree().tab().read(|facts| facts.navigation.url.clone())).ok();
    let start = call
        .url
        .clone()
        .or_else(here)
        .ok_or_else(|| Error::Input("crawl needs a url, or an open page.".into()))?;
    let (signed_in, under) = (arguments.signed_in, arguments.under.as_deref());
    if signed_in {
        check_no_service_worker(turn, &start).await?;
    }
    let roughly = scope(under, &start, call)?;
    let at_first =
        if signed_in || under.is_some() { Scope::Roughly(roughly.clone()) } else { Scope::Anywhere };
    let rules = Arc::new(Rules {
        signed_in,
        shows_unseen: arguments.unseen,
        step: StepUnderWay::number(),
        scope: Mutex::new(at_first),
        held: Mutex::default(),
    });
    let tabs = GuardedTabs::new(&session, signed_in);
    let open_tab = || CrawlTab::open(&tabs, &rules, options);
    let deadline = turn.control.deadline.with_margin().with_margin().with_margin();

    let tab = open_tab();
    let first = match tab.visit(start.clone()).await {
        Ok(first) => first,
        Err(CrawlFailure::Call(failure)) => return Err(failure),
        Err(failure) => {
            let crawl = Crawl { failed: vec![(start, failure)], ..Crawl::new(roughly, signed_in) };
            return Err(ErrorKind::Navigation.error(render::crawl::account(&crawl)).into());
        }
    };
    let (page, under) = (first.shown.page.clone(), scope(under, &first.url, call)?);
    if under.origin() != first.url.origin() && under.has_host() {
        let site = first.url.origin().ascii_serialization();
        return Err(Error::Input(format!("under must be on the site of the first page, {site}.")).into());
    }
    *rules.scope.lock() = Scope::Under(under.clone());
    let fetcher = open_tab();
    let robot = listings::robots_txt(&fetcher, &under, &deadline).await?;
    let delay = robot.as_ref().and_then(|robot| Duration::try_from_secs_f32(robot.delay?).ok());
    let pause = delay.unwrap_or_default().min(LONGEST_PAUSE);
    let mut crawl = Crawler {
        start: start.clone(),
        frontier: Frontier::new(under, robot, signed_in),
        output,
        failed: Vec::new(),
        password_page: None,
        tries: HashMap::new(),
        contents: HashSet::new(),
        pause,
        next_start: Instant::now() + pause,
    };
    crawl.frontier.meet(&start);
    crawl.take_in(start, Ok(first)).await?;
    let unused_lists = listings::offer_listed(&fetcher, &mut crawl.frontier, most, &deadline).await?;
    drop(fetcher);

    let (mut idle, mut open, mut visits) = (vec![tab], Vec::new(), FuturesUnordered::new());
    let is_out_of_time = loop {
        let (read, waiting) = (crawl.output.read.len(), crawl.frontier.waiting().len());
        call.meter.set(read, Some(most.min(read + open.len() + waiting)));
        let may_start = waiting > 0
            && read + open.len() < most
            && open.len() < if crawl.pause.is_zero() { TABS } else { 1 };
        if !may_start && open.is_empty() {
            break false;
        }
        tokio::select! {
            biased;
            () = deadline.reached() => break true,
            Some((tab, url, outcome)) = visits.next() => {
                open.retain(|other| *other != url);
                // A tab that has failed may be held by a script or a dialog.
                idle.extend(Result::<Visit, CrawlFailure>::is_ok(&outcome).then_some(tab));
                crawl.take_in(url, outcome).await?;
            }
            () = sleep_until(crawl.next_start), if may_start => {
                let Some(url) = crawl.frontier.take() else { continue };
                let tab = idle.pop().unwrap_or_else(open_tab);
                crawl.next_start = Instant::now() + crawl.pause;
                open.push(url.clone());
                visits.push(async move {
                    let outcome = tab.visit(url.clone()).await;
                    (tab, url, outcome)
                });
            }
        }
    };
    drop(visits);
    deadline.race(join_all(idle.into_iter().map(CrawlTab::close))).await;
    open.into_iter().for_each(|url| crawl.frontier.put_back(url));
    let Crawler { frontier, output, failed, password_page, .. } = crawl;
    let (not_reached, Frontier { under, forbidden, actions, files, .. }) =
        (frontier.waiting().clone().into(), frontier);
    let Output { read, folder, query, searched, partial, kept, .. } = output;
    let search = |query: String| SitePage::search(searched, &query).map(|passages| (query, passages));
    let found = off_thread(move || query.map(search).transpose()).await?;
    let held = std::mem::take(&mut *rules.held.lock()).into_iter().collect();
    let crawl = Crawl {
        under,
        signed_in,
        read,
        not_reached,
        is_out_of_time,
        failed,
        partial,
        password_page,
        unused_lists,
        forbidden,
        actions,
        held,
        folder,
        found,
    };
    if !kept.is_empty() {
        return Err(Error::File(render::crawl::not_saved(&crawl, &kept)).into());
    }
    if crawl.read.is_empty() {
        return Err(ErrorKind::Navigation.error(render::crawl::account(&crawl)).into());
    }
    Ok((page, crawl, files))
}
