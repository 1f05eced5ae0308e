//! Asks a site for its rules and its lists of pages.

use std::collections::{HashSet, VecDeque};

use texting_robots::Robot;
use url::Url;

use super::frontier::Frontier;
use super::visit::CrawlTab;
use crate::browser::answer::CrawlFailure;
use crate::browser::failure::Result;
use crate::browser::tab::Deadline;
use crate::content::site_files::{Sitemap, Unusable, in_llms_txt, in_sitemap, text_of};
use crate::error::ErrorKind;
use crate::off_thread::off_thread;

/// Beyond these, sitemaps are read only while the crawl knows too few pages.
const USUAL_SITEMAPS: usize = 10;
const MOST_SITEMAPS: usize = 200;

/// A list may take half of the time that is left, so that pages are still read after one that never comes.
async fn download(tab: &CrawlTab, url: &Url, deadline: &Deadline) -> Result<String, CrawlFailure> {
    let fetched = tab.fetch(url.clone(), deadline.left() / 2).await.map_err(CrawlFailure::Call)?;
    if fetched.status != 200 {
        return Err(CrawlFailure::Status(fetched.status));
    }
    let text = off_thread(move || Ok(fetched.bytes().ok_or(Unusable::TooLarge).and_then(text_of))).await;
    text.map_err(|error| CrawlFailure::Call(error.into()))?.map_err(CrawlFailure::File)
}

pub async fn robots_txt(tab: &CrawlTab, under: &Url, deadline: &Deadline) -> Result<Option<Robot>> {
    let Some(url) = under.join("/robots.txt").ok().filter(|_| under.has_host()) else { return Ok(None) };
    match download(tab, &url, deadline).await {
        Ok(text) => Ok(off_thread(move || Ok(Robot::new("jmcp", text.as_bytes()).ok())).await?),
        // RFC 9309 has a crawler stay away meanwhile.
        Err(CrawlFailure::Status(status @ (429 | 500..))) => Err(ErrorKind::Navigation
            .error(format!(
                "robots.txt answered {status}, so the site's rules are not known. Try again later."
            ))
            .into()),
        Err(CrawlFailure::Call(failure)) => Err(failure),
        Err(_) => Ok(None),
    }
}

/// Whether a file that the site never named is simply not there. Many sites answer any address with a page.
fn is_absent(failure: &CrawlFailure) -> bool {
    matches!(failure, CrawlFailure::Status(..=428 | 430..=499) | CrawlFailure::File(Unusable::NoSitemap))
}

/// Offers the pages of the sitemaps and of llms.txt, for a crawl of `most` pages. Gives the files that could not be used.
pub async fn offer_listed(
    tab: &CrawlTab,
    frontier: &mut Frontier,
    most: usize,
    deadline: &Deadline,
) -> Result<Vec<(Url, CrawlFailure)>> {
    let under = frontier.under.clone();
    let usual = |name: &str| -> Vec<Url> {
        let places = [under.join(&format!("/{name}")), under.join(name)];
        places.into_iter().flatten().filter(Url::has_host).collect()
    };
    let named =
        frontier.robot.iter().flat_map(|robot| &robot.sitemaps).filter_map(|url| under.join(url).ok());
    let guessed = usual("sitemap.xml").into_iter().map(|url| (url, false));
    let mut queue: VecDeque<_> = named.map(|url| (url, true)).chain(guessed).collect();
    let (mut asked, mut unused, halfway) = (HashSet::new(), Vec::new(), deadline.left() / 2);
    let is_allowed = |frontier: &Frontier, url: &Url| url.origin() != under.origin() || frontier.allows(url);
    while let Some((url, is_named)) = queue.pop_front() {
        if asked.len() >= USUAL_SITEMAPS && frontier.waiting().len() >= most {
            break;
        }
        if !matches!(url.scheme(), "http" | "https") || !asked.insert(url.clone()) {
            continue;
        }
        let text = match () {
            () if !is_allowed(frontier, &url) && !is_named => continue,
            () if !is_allowed(frontier, &url) => Err(CrawlFailure::Forbidden),
            () if asked.len() > MOST_SITEMAPS || deadline.left() < halfway => Err(CrawlFailure::NotReached),
            () => download(tab, &url, deadline).await,
        };
        let failure = match text {
            Ok(text) => {
                let base = url.clone();
                let Sitemap { pages, sitemaps, flaw } =
                    off_thread(move || Ok(in_sitemap(&text, &base))).await?;
                frontier.offer_all(pages).await;
                queue.extend(sitemaps.into_iter().map(|url| (url, true)));
                flaw.map(CrawlFailure::File)
            }
            Err(failure) => Some(failure),
        };
        unused
            .extend(failure.filter(|failure| is_named || !is_absent(failure)).map(|failure| (url, failure)));
    }
    for url in usual("llms.txt") {
        if !frontier.allows(&url) || !asked.insert(url.clone()) {
            continue;
        }
        match download(tab, &url, deadline).await {
            Ok(text) => frontier.offer_all(off_thread(move || Ok(in_llms_txt(&text, &url))).await?).await,
            Err(failure) if is_absent(&failure) => {}
            Err(failure) => unused.push((url, failure)),
        }
    }
    Ok(unused)
}
