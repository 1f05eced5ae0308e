//! What a crawl does in a hidden tab: reads a page, and asks the site for its rules and its lists of pages.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use texting_robots::Robot;
use url::Url;

use crate::browser::failure::Result;
use crate::browser::page::TreeCache;
use crate::browser::read::{self, Shown};
use crate::browser::{Options, Session, Tab, act};
use crate::content::markdown;
use crate::content::site_files::{in_llms_txt, in_sitemap, is_sitemap_index};
use crate::error::ErrorKind;
use crate::off_thread::off_thread;
use crate::timing::TIMING;
use crate::tools::step::Turn;

const MOST_FILE_BYTES: usize = 10 << 20;
const MOST_SITEMAPS: usize = 10;

pub struct Visit {
    pub shown: Shown,
    /// After redirects.
    pub url: Url,
    pub links: Vec<Url>,
    pub retry_after: Option<Duration>,
}

#[derive(Default)]
pub struct SiteFiles {
    pub robot: Option<Robot>,
    pub pages: Vec<Url>,
}

pub async fn visit(session: &Arc<Session>, tab: &Tab, url: Url, options: Arc<Options>) -> Result<Visit> {
    Turn::aside(session, tab, TIMING.crawled_page, move |mut turn| {
        async move {
            let asked = turn.prepare_to_open(url, &options).await?;
            if act::visit(&mut turn.context(), asked.clone()).await?.is_some() {
                return Err(ErrorKind::Navigation.error("It is a download, not a page.").into());
            }
            let (tree, refs) = turn.parts.for_reading();
            let shown = read::shown(tree, refs, None, true).await?;
            let links = if shown.is_pdf { Vec::new() } else { read::links(tree).await? };
            let links = links.iter().filter_map(|link| Url::parse(&link.url).ok()).collect();
            Ok(tree.tab().read(|facts| {
                let document = facts.network.documents_since(0).rfind(|entry| entry.opens_page);
                let seconds = document
                    .and_then(|entry| entry.response_header("retry-after")?.trim().parse::<u32>().ok());
                let url = Url::parse(&facts.navigation.url).unwrap_or(asked);
                Visit {
                    shown,
                    url,
                    links,
                    retry_after: seconds.map(|seconds| Duration::from_secs(seconds.into())),
                }
            }))
        }
        .boxed()
    })
    .await
}

async fn fetch(tree: &TreeCache, url: &Url) -> Option<(u16, String)> {
    let fetched = tree.in_top().fetch_file(url.as_str(), MOST_FILE_BYTES).await.ok()??;
    Some((fetched.status, String::from_utf8_lossy(&fetched.bytes()?).into_owned()))
}

async fn text_of(tree: &TreeCache, url: &Url) -> String {
    fetch(tree, url).await.filter(|(status, _)| *status == 200).unwrap_or_default().1
}

/// A site's content policy may keep its pages from fetching, and then the file is opened.
async fn robots_txt(turn: &mut Turn<'_>, url: Url, options: &Options) -> Result<(u16, String)> {
    if let Some(answer) = fetch(turn.parts.tree(), &url).await {
        return Ok(answer);
    }
    turn.open_first(Some(url), options).await?;
    let (tree, refs) = turn.parts.for_reading();
    let Shown { page, html, .. } = read::shown(tree, refs, None, false).await?;
    Ok((
        page.status.unwrap_or(200),
        off_thread(move || markdown::convert(&html, "", &Default::default())).await?,
    ))
}

pub async fn site_files(
    session: &Arc<Session>,
    tab: &Tab,
    under: Url,
    options: Arc<Options>,
) -> Result<SiteFiles> {
    Turn::aside(session, tab, TIMING.crawled_page, move |mut turn| {
        async move {
            let at = |path| under.join(path).ok().filter(|_| under.has_host());
            let Some(robots_url) = at("/robots.txt") else { return Ok(SiteFiles::default()) };
            let robot = match robots_txt(&mut turn, robots_url, &options).await? {
                (200, text) => Robot::new("jmcp", text.as_bytes()).ok(),
                // RFC 9309 has a crawler stay away meanwhile.
                (status @ (429 | 500..), _) => {
                    return Err(ErrorKind::Navigation.error(format!(
                        "robots.txt answered {status}, so the site's rules are not known. Try again later."
                    ))
                    .into());
                }
                _ => None,
            };
            let allows = |url: &Url| {
                url.origin() == under.origin()
                    && robot.as_ref().is_none_or(|robot| robot.allowed(url.as_str()))
            };
            let named = robot.iter().flat_map(|robot| &robot.sitemaps).filter_map(|url| Url::parse(url).ok());
            let mut sitemaps: Vec<_> = named.chain(at("/sitemap.xml")).chain(at("sitemap.xml")).collect();
            let (tree, mut pages, mut read) = (turn.parts.tree(), Vec::new(), Vec::new());
            while let Some(url) = sitemaps
                .iter()
                .find(|url| allows(url) && !read.contains(*url))
                .filter(|_| read.len() < MOST_SITEMAPS)
                .cloned()
            {
                let xml = text_of(tree, &url).await;
                let listed = if is_sitemap_index(&xml) { &mut sitemaps } else { &mut pages };
                listed.extend(off_thread(move || Ok(in_sitemap(&xml))).await?);
                read.push(url);
            }
            let mut lists: Vec<_> =
                at("/llms.txt").into_iter().chain(at("llms.txt")).filter(allows).collect();
            lists.dedup();
            for url in lists {
                pages.extend(in_llms_txt(&text_of(tree, &url).await, &url));
            }
            Ok(SiteFiles { robot, pages })
        }
        .boxed()
    })
    .await
}
