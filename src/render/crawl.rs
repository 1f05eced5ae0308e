//! The text of a crawl's answer.

use url::Url;

use super::{failure, joined};
use crate::browser::answer::{Crawl, CrawlFailure};
use crate::content::address::readable;
use crate::content::text::{clip, count, quote_clipped};

/// How many of the pages that failed, or were not reached, are named.
const NAMED: usize = 3;

fn short(url: &Url) -> String {
    clip(&readable(url.path()), 80).into()
}

fn first_few(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = if names.len() > NAMED { ", …" } else { "" };
    joined(names.take(NAMED), ", ") + more
}

fn failed((url, why): &(Url, CrawlFailure)) -> String {
    let reason = match why {
        CrawlFailure::Call(cause) => clip(&failure::reply(cause, false).text, 100).into(),
        CrawlFailure::Status(status) => status.to_string(),
        CrawlFailure::Challenge => "a bot check".into(),
        CrawlFailure::Redirect(to) => format!("leads to {}", clip(to, 100)),
    };
    format!("{} ({reason})", short(url))
}

/// How much was read, and what was not.
pub fn account(crawl: &Crawl) -> String {
    let Crawl { not_reached, failed: failures, forbidden, actions, .. } = crawl;
    let (pages, under) = (count(crawl.read.len(), "page"), readable(crawl.under.as_str()));
    let mut said = format!("Read {pages} under {}.", clip(&under, 200));
    if !not_reached.is_empty() {
        let limit = if crawl.is_out_of_time { "the call's time ran out" } else { "crawl allows no more" };
        let names = first_few(not_reached.iter().map(short));
        said += &format!(" {} not reached, as {limit}: {names}.", count(not_reached.len(), "known page"));
    }
    if !failures.is_empty() {
        said += &format!(" {} failed: {}.", failures.len(), first_few(failures.iter().map(failed)));
    }
    if *forbidden > 0 {
        said += &format!(" robots.txt forbids {forbidden}.");
    }
    if *actions > 0 {
        said += &format!(" Not followed: {} that may log out or delete.", count(*actions, "link"));
    }
    said
}

pub fn text(crawl: &Crawl) -> String {
    let saved =
        crawl.folder.as_ref().map(|folder| format!("Saved a file for each page in {}", folder.display()));
    let listed = crawl.read.iter().map(|page| format!("{} {}", page.url, quote_clipped(&page.title, 100)));
    let content = match &crawl.found {
        Some((query, passages)) if passages.is_empty() => {
            format!("Nothing on these pages matches {}. Try fewer or other words.", quote_clipped(query, 100))
        }
        Some((_, passages)) => passages.clone(),
        None if saved.is_some() => String::new(),
        None => joined(listed, "\n"),
    };
    joined([account(crawl), saved.unwrap_or_default(), content], "\n\n")
}
