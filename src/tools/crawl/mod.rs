//! `markdown` with `crawl`: follows a site's links in several hidden tabs.

mod frontier;
mod output;
mod visit;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::time::{Instant, sleep_until};
use url::Url;

use self::frontier::{Frontier, is_same_page};
use self::output::Output;
use self::visit::{Visit, site_files, visit};
use super::arguments::Call;
use super::markdown::Arguments;
use super::step::Turn;
use crate::browser::answer::{Crawl, CrawlFailure};
use crate::browser::failure::Result;
use crate::browser::outcome::Note;
use crate::browser::tab::PageInfo;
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

struct Crawler {
    frontier: Frontier,
    output: Output,
    failed: Vec<(Url, CrawlFailure)>,
    tries: HashMap<Url, u32>,
    /// A hash of each page, since one may have several addresses.
    contents: HashSet<u64>,
    /// Between two requests. With one, a single tab is used.
    pause: Duration,
    next_start: Instant,
}

impl Crawler {
    async fn take_in(&mut self, asked: Url, outcome: Result<Visit>) -> Result<()> {
        let Visit { shown, url, links, retry_after } = match outcome {
            Ok(visit) => visit,
            Err(failure) => {
                self.failed.push((asked, CrawlFailure::Call(failure)));
                return Ok(());
            }
        };
        let is_challenge = shown.notes.iter().any(|note| matches!(note, Note::Caveat(Caveat::Challenge)));
        let is_redirected = !is_same_page(&asked, &url);
        let failure = match shown.page.status {
            Some(429 | 503) if self.slow_down(&asked, retry_after) => return Ok(()),
            Some(status @ 400..) => Some(CrawlFailure::Status(status)),
            _ if is_challenge => Some(CrawlFailure::Challenge),
            _ if is_redirected && !(self.frontier.is_inside(&url) && self.frontier.allows(&url)) => {
                Some(CrawlFailure::Redirect(shown.page.url.clone()))
            }
            _ => None,
        };
        let mut hasher = DefaultHasher::new();
        shown.html.hash(&mut hasher);
        if let Some(reason) = failure {
            self.failed.push((asked, reason));
        } else if (!is_redirected || self.frontier.meet(&url)) && self.contents.insert(hasher.finish()) {
            links.into_iter().for_each(|link| self.frontier.offer(link));
            self.output.add(shown, &url).await?;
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
    if scope.origin() != first.origin() && scope.has_host() {
        return Err(Error::Input(format!(
            "under must be on the site of the first page, {}.",
            first.origin().ascii_serialization()
        )));
    }
    let _ = (scope.set_username(""), scope.set_password(None));
    Ok(scope)
}

/// Gives the first page too.
pub(super) async fn run(
    turn: &mut Turn<'_>,
    call: &Call,
    arguments: &Arguments,
) -> Result<(PageInfo, Crawl)> {
    let (session, options, most) = (turn.session()?, &call.options, arguments.crawl.unwrap_or(1) as usize);
    let output = Output::new(arguments, options)?;
    let here = || Url::parse(&turn.parts.tree().tab().read(|facts| facts.navigation.url.clone())).ok();
    let start = call
        .url
        .clone()
        .or_else(here)
        .ok_or_else(|| Error::Input("crawl needs a url, or an open page.".into()))?;
    let tab = session.scratch_tab();
    let first = visit(&session, &tab, start, options.clone()).await?;
    let (page, start) = (first.shown.page.clone(), first.url.clone());
    let mut frontier = Frontier::new(scope(arguments.under.as_deref(), &start, call)?);
    let files = site_files(&session, &tab, frontier.under.clone(), options.clone()).await?;
    let delay = files.robot.as_ref().and_then(|robot| Duration::try_from_secs_f32(robot.delay?).ok());
    let pause = delay.unwrap_or_default().min(LONGEST_PAUSE);
    frontier.robot = files.robot;
    frontier.meet(&start);
    let mut crawl = Crawler {
        frontier,
        output,
        failed: Vec::new(),
        tries: HashMap::new(),
        contents: HashSet::new(),
        pause,
        next_start: Instant::now() + pause,
    };
    crawl.take_in(start, Ok(first)).await?;
    files.pages.into_iter().for_each(|url| crawl.frontier.offer(url));

    let (mut idle, mut open, mut visits) = (vec![tab], Vec::new(), FuturesUnordered::new());
    let deadline = turn.control.deadline.with_margin().with_margin().with_margin();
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
                idle.extend(Result::<Visit>::is_ok(&outcome).then_some(tab));
                crawl.take_in(url, outcome).await?;
            }
            () = sleep_until(crawl.next_start), if may_start => {
                let Some(url) = crawl.frontier.take() else { continue };
                let (tab, session) = (idle.pop().unwrap_or_else(|| session.scratch_tab()), &session);
                crawl.next_start = Instant::now() + crawl.pause;
                open.push(url.clone());
                visits.push(async move {
                    let outcome = visit(session, &tab, url.clone(), options.clone()).await;
                    (tab, url, outcome)
                });
            }
        }
    };
    drop((visits, idle));
    open.into_iter().for_each(|url| crawl.frontier.put_back(url));
    let Crawler { frontier, output, failed, .. } = crawl;
    let (not_reached, Frontier { under, forbidden, actions, .. }) =
        (frontier.waiting().clone().into(), frontier);
    let Output { read, folder, query, searched, .. } = output;
    let search = |query: String| SitePage::search(searched, &query).map(|passages| (query, passages));
    let found = off_thread(move || query.map(search).transpose()).await?;
    let crawl = Crawl { under, read, not_reached, is_out_of_time, failed, forbidden, actions, folder, found };
    if crawl.read.is_empty() {
        return Err(ErrorKind::Navigation.error(render::crawl::account(&crawl)).into());
    }
    Ok((page, crawl))
}
