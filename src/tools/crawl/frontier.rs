//! Which addresses a crawl has met, which it is still to open, and why it leaves the others.

use std::collections::{HashSet, VecDeque};

use texting_robots::Robot;
use url::Url;

use super::evidence::{Verdict, judge};
use crate::browser::page::replies::CrawlLink;
use crate::content::acting_links::{address_may_act, names_action};
use crate::error::Result;
use crate::off_thread::off_thread;

/// Bounds the memory for a site that makes up addresses without end.
const MOST_ADDRESSES: usize = 100_000;
const NO_PAGES: &str = "7z apk avi bin bmp bz2 css csv deb dmg doc docx epub exe gif gz ico iso jar jpeg jpg js mov mp3 mp4 \
    msi ogg otf png ppt pptx rar rpm svg tar tgz ttf wasm wav webm webp whl woff woff2 xls xlsx xml xz zip zst";
/// Besides those, what a page loads and that acts on nothing.
const ASSETS: &str = "avif json map mjs txt";
/// How many addresses are looked at before other calls get the thread.
const SHARE: usize = 1000;

pub struct Frontier {
    pub under: Url,
    pub robot: Option<Robot>,
    signed_in: bool,
    met: HashSet<String>,
    queue: VecDeque<Url>,
    pub forbidden: usize,
    /// The links that were left because they may act.
    pub actions: Vec<Url>,
    /// Those of them that were left only for their structure.
    doubtful: HashSet<String>,
    /// The linked files that are no pages.
    pub files: Vec<Url>,
}

/// The same for addresses that lead to the same page. A fragment counts only as an application's route.
fn identity(url: &Url) -> String {
    let path = ["index.html", "index.htm"]
        .iter()
        .find_map(|index| url.path().strip_suffix(index))
        .unwrap_or(url.path());
    let query = url.query_pairs().filter(|(name, _)| !name.starts_with("utm_")).collect::<Vec<_>>();
    format!("{} {query:?} {}", path.trim_end_matches('/'), route(url).unwrap_or_default())
}

pub fn route(url: &Url) -> Option<&str> {
    url.fragment().filter(|fragment| fragment.len() > 1 && fragment.starts_with(['/', '!']))
}

fn ends_in(url: &Url, extensions: &str) -> bool {
    let extension = url.path().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    extension.is_some_and(|extension| extensions.split(' ').any(|known| known == extension))
}

pub fn is_file(url: &Url) -> bool {
    ends_in(url, NO_PAGES) || ends_in(url, ASSETS)
}

pub fn is_inside(under: &Url, url: &Url) -> bool {
    let rest = url.path().strip_prefix(under.path().trim_end_matches('/'));
    (url.scheme(), url.host(), url.port()) == (under.scheme(), under.host(), under.port())
        && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Frontier {
    pub fn new(under: Url, robot: Option<Robot>, signed_in: bool) -> Self {
        let (met, queue, actions, doubtful, files) = Default::default();
        Self { under, robot, signed_in, met, queue, forbidden: 0, actions, doubtful, files }
    }

    pub fn allows(&self, url: &Url) -> bool {
        self.robot.as_ref().is_none_or(|robot| robot.allowed(url.as_str()))
    }

    /// False if it has been met before.
    pub fn meet(&mut self, url: &Url) -> bool {
        self.met.len() < MOST_ADDRESSES && self.met.insert(identity(url))
    }

    fn offer(&mut self, mut url: Url, verdict: Verdict) {
        if !is_inside(&self.under, &url) {
            return;
        }
        if route(&url).is_none() {
            url.set_fragment(None);
        }
        if !self.meet(&url) {
            return self.reconsider(url, verdict);
        }
        match () {
            () if ends_in(&url, NO_PAGES) => self.files.push(url),
            () if !self.allows(&url) => self.forbidden += 1,
            () if verdict == Verdict::Action || address_may_act(&url, self.signed_in) => {
                self.actions.push(url)
            }
            () if verdict == Verdict::Doubtful => {
                self.doubtful.insert(identity(&url));
                self.actions.push(url);
            }
            () => self.queue.push_back(url),
        }
    }

    /// A link that tells less, such as an icon, may have come first.
    fn reconsider(&mut self, url: Url, verdict: Verdict) {
        match verdict {
            Verdict::Action => {
                self.doubtful.remove(&identity(&url));
                let queued = self.queue.iter().rposition(|other| *other == url);
                self.actions.extend(queued.and_then(|at| self.queue.remove(at)));
            }
            Verdict::Page if self.doubtful.remove(&identity(&url)) => {
                let left = self.actions.iter().rposition(|other| is_same_page(other, &url));
                self.queue.extend(left.map(|at| self.actions.remove(at)));
            }
            _ => {}
        }
    }

    /// The links of the page at `here`, which shows `html`.
    pub async fn offer_links(&mut self, links: Vec<CrawlLink>, html: &str, here: &Url) -> Result<()> {
        let parsed = links.into_iter().filter_map(|link| Some((Url::parse(&link.url).ok()?, link)));
        let links: Vec<_> = parsed.filter(|(url, _)| is_inside(&self.under, url)).collect();
        let (verdicts, links) = if self.signed_in {
            let (html, here, under) = (html.to_owned(), here.clone(), self.under.clone());
            off_thread(move || Ok((judge(&links, &html, &here, &under), links))).await?
        } else {
            (vec![Verdict::Plain; links.len()], links)
        };
        for ((url, link), verdict) in links.into_iter().zip(verdicts) {
            let acts =
                link.is_marked_action || self.signed_in && (link.is_button || names_action(&link.text));
            self.offer(url, if acts { Verdict::Action } else { verdict });
        }
        Ok(())
    }

    /// For the pages that a site lists, which may be very many.
    pub async fn offer_all(&mut self, urls: Vec<Url>) {
        for (number, url) in (1..).zip(urls) {
            self.offer(url, Verdict::Page);
            if number % SHARE == 0 {
                tokio::task::yield_now().await;
            }
        }
    }

    pub fn take(&mut self) -> Option<Url> {
        self.queue.pop_front()
    }

    pub fn put_back(&mut self, url: Url) {
        self.queue.push_front(url);
    }

    pub fn waiting(&self) -> &VecDeque<Url> {
        &self.queue
    }
}

pub fn is_same_page(one: &Url, other: &Url) -> bool {
    identity(one) == identity(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_page_inside_is_queued_once() {
        let under = Url::parse("http://a.test/docs").unwrap();
        let robot = Robot::new("jmcp", b"User-agent: *\nDisallow: /docs/dr*ts").ok();
        let mut frontier = Frontier::new(under.clone(), robot, false);
        let links = "/docs/ /docs/index.html /docs/a#x /docs/a?utm_source=y /docs/a?p=2 /docs/#/route /docs2/a //b.test/docs/b \
            /docs/a.ZIP /docs/drafts /docs/log-out /docs/?action=delete /docs/deleted-files";
        links.split(' ').for_each(|link| frontier.offer(under.join(link).unwrap(), Verdict::Plain));
        let queued: Vec<_> = frontier.waiting().iter().map(|url| &url[url::Position::BeforePath..]).collect();
        assert_eq!(queued, ["/docs/", "/docs/a", "/docs/a?p=2", "/docs/#/route", "/docs/deleted-files"]);
        assert_eq!((frontier.forbidden, frontier.actions.len(), frontier.files.len()), (1, 2, 1));
    }

    #[test]
    fn only_evidence_frees_a_doubtful_link() {
        use Verdict::{Action, Doubtful, Page, Plain};
        let under = Url::parse("http://a.test/").unwrap();
        for (verdicts, queued) in
            [(&[Doubtful, Plain][..], 0), (&[Doubtful, Page, Page], 1), (&[Doubtful, Action, Page], 0)]
        {
            let mut frontier = Frontier::new(under.clone(), None, true);
            verdicts.iter().for_each(|&verdict| frontier.offer(under.join("?id=1").unwrap(), verdict));
            assert_eq!(
                (frontier.waiting().len(), frontier.actions.len()),
                (queued, 1 - queued),
                "{verdicts:?}"
            );
        }
    }
}
