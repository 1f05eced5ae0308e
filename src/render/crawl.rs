//! A crawl's answer, as text and as data.

use std::path::PathBuf;

use url::Url;

use super::{Crawled, Data, FailedUrl, Reply, failure, joined};
use crate::browser::answer::{Crawl, CrawlFailure};
use crate::browser::read::MarkdownPart;
use crate::content::address::readable;
use crate::content::site_files::{MOST_BYTES, Unusable};
use crate::content::text::{clip, count, quote_clipped};
use crate::error::ErrorKind;

/// How many of the pages that failed, or were not reached, are named.
const NAMED: usize = 3;

fn short(url: &Url) -> String {
    clip(&readable(url.path()), 80).into()
}

/// With its host, if that is another.
fn place(url: &Url, crawl: &Crawl) -> String {
    let host = url.host_str().filter(|_| url.origin() != crawl.under.origin());
    format!("{}{}", clip(host.unwrap_or_default(), 80), short(url))
}

fn first_few(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = if names.len() > NAMED { ", …" } else { "" };
    joined(names.take(NAMED), ", ") + more
}

fn reason(why: &CrawlFailure) -> String {
    match why {
        CrawlFailure::Call(cause) if cause.kind() == ErrorKind::Timeout => "took too long".into(),
        CrawlFailure::Call(cause) => clip(&failure::reply(cause, false).text, 100).into(),
        CrawlFailure::Status(status) => status.to_string(),
        CrawlFailure::Challenge => "a bot check".into(),
        CrawlFailure::Redirect(to) => format!("leads to {}", clip(to, 100)),
        CrawlFailure::Login(to) => format!("leads to a login at {}", clip(to, 100)),
        CrawlFailure::Forbidden => "robots.txt forbids it".into(),
        CrawlFailure::NotReached => "not reached, as the others took too long or were too many".into(),
        CrawlFailure::File(Unusable::TooLarge) => format!("larger than {} MB", MOST_BYTES >> 20),
        CrawlFailure::File(Unusable::BrokenGzip) => "broken gzip".into(),
        CrawlFailure::File(Unusable::BrokenXml) => "broken XML, read up to the fault".into(),
        CrawlFailure::File(Unusable::NoSitemap) => "not a sitemap".into(),
        CrawlFailure::Caveat(caveat) => super::caveats::caveat(caveat),
    }
}

fn failed((url, why): &(Url, CrawlFailure)) -> String {
    format!("{} ({})", short(url), reason(why))
}

/// A redirect that is not followed may or may not lead to a login.
fn about_login(crawl: &Crawl) -> Option<String> {
    let any = |fits: fn(&CrawlFailure) -> bool| crawl.failed.iter().any(|(_, why)| fits(why));
    let met_login = any(|why| matches!(why, CrawlFailure::Status(401 | 403) | CrawlFailure::Login(_)));
    let sign = match &crawl.password_page {
        _ if crawl.signed_in => {
            return met_login.then(|| " The session's login may have ended, or may not reach so far.".into());
        }
        _ if met_login => "It met a login or a refusal".into(),
        Some(url) => format!("{} asks for a password", short(url)),
        None if any(|why| matches!(why, CrawlFailure::Redirect(_))) => {
            "A redirect may have led to a login".into()
        }
        None => return None,
    };
    Some(format!(" {sign}: a crawl runs signed out unless signed_in is given."))
}

/// How much was read, and what was not.
pub fn account(crawl: &Crawl) -> String {
    let Crawl { not_reached, failed: failures, forbidden, actions, held, unused_lists, .. } = crawl;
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
    let partial: Vec<_> = crawl.partial.chunk_by(|one, next| one.0 == next.0).collect();
    if !partial.is_empty() {
        let losses = |losses: &&[(Url, CrawlFailure)]| {
            format!("{} ({})", short(&losses[0].0), joined(losses.iter().map(|(_, why)| reason(why)), "; "))
        };
        said += &format!(" {} read in part: {}.", partial.len(), first_few(partial.iter().map(losses)));
    }
    if *forbidden > 0 {
        said += &format!(" robots.txt forbids {forbidden}.");
    }
    if !actions.is_empty() {
        let (links, names) = (count(actions.len(), "link"), first_few(actions.iter().map(short)));
        said += &format!(" Not followed: {links} that may act, such as log out or delete: {names}.");
    }
    if !held.is_empty() {
        let names = first_few(held.iter().map(|(method, url)| format!("{method} {}", place(url, crawl))));
        let requests = count(held.len(), "request");
        said += &format!(" Not sent, so content may be missing: {requests} that may write: {names}.");
    }
    if !unused_lists.is_empty() {
        let names = first_few(
            unused_lists.iter().map(|(url, why)| format!("{} ({})", place(url, crawl), reason(why))),
        );
        said += &format!(" {} of pages could not be used: {names}.", count(unused_lists.len(), "list"));
    }
    said + &about_login(crawl).unwrap_or_default()
}

/// For a crawl that has found files in its folder that it may not replace.
pub fn not_saved(crawl: &Crawl, kept: &[PathBuf]) -> String {
    format!(
        "{} not replaced, as jmcp did not write what is there, or it has changed since: {}. Choose another folder, or give \
         overwrite. Any other pages were saved. {}",
        count(kept.len(), "file"),
        first_few(kept.iter().map(|path| path.display().to_string())),
        account(crawl)
    )
}

pub(super) fn reply(part: MarkdownPart, crawl: Crawl) -> Reply {
    let addresses = |urls: &[Url]| urls.iter().map(|url| readable(url.as_str())).collect();
    let failure = |(url, why): &(Url, CrawlFailure)| FailedUrl {
        url: readable(url.as_str()),
        status: if let CrawlFailure::Status(status) = why { Some(*status) } else { None },
        reason: reason(why),
    };
    let crawled = Box::new(Crawled {
        pages: crawl.read.iter().map(Into::into).collect(),
        failed: crawl.failed.iter().map(failure).collect(),
        partial: crawl.partial.iter().map(failure).collect(),
        unused_lists: crawl.unused_lists.iter().map(failure).collect(),
        not_reached: addresses(&crawl.not_reached),
        not_followed: addresses(&crawl.actions),
        not_sent: crawl.held.iter().map(|(method, url)| format!("{method} {url}")).collect(),
        forbidden: crawl.forbidden,
        saved_to: crawl.folder,
        passages: crawl.found.map(|(_, passages)| passages),
    });
    let mut reply = super::reading::markdown(part);
    if let Data::Markdown { text, next_offset } = std::mem::take(&mut reply.data) {
        reply.data = Data::Crawl { crawled, text, next_offset };
    }
    reply
}

/// `files` are linked, and are no pages.
pub fn text(crawl: &Crawl, files: &[Url]) -> String {
    let mut account = account(crawl);
    if !files.is_empty() {
        let names = first_few(files.iter().map(short));
        account += &format!(" Not read: {}: {names}.", count(files.len(), "linked file"));
    }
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
    joined([account, saved.unwrap_or_default(), content], "\n\n")
}
