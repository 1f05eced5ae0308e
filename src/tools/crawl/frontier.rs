//! Which addresses a crawl has met, which it is still to open, and why it leaves the others.

use std::collections::{HashSet, VecDeque};

use texting_robots::Robot;
use url::Url;

/// Bounds the memory for a site that makes up addresses without end.
const MOST_ADDRESSES: usize = 100_000;
const NO_PAGES: &str = "7z apk avi bin bmp bz2 css csv deb dmg doc docx epub exe gif gz ico iso jar jpeg jpg js mov mp3 mp4 \
    msi ogg otf png ppt pptx rar rpm svg tar tgz ttf wasm wav webm webp whl woff woff2 xls xlsx xml xz zip zst";
/// A crawl has the session's cookies, and on some sites a mere link does these.
const ACTIONS: &str = "logout logoff signout unsubscribe delete";

pub struct Frontier {
    pub under: Url,
    pub robot: Option<Robot>,
    met: HashSet<String>,
    queue: VecDeque<Url>,
    pub forbidden: usize,
    pub actions: usize,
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

fn route(url: &Url) -> Option<&str> {
    url.fragment().filter(|fragment| fragment.len() > 1 && fragment.starts_with(['/', '!']))
}

fn is_action(url: &Url) -> bool {
    let rest =
        format!("{}?{}", url.path(), url.query().unwrap_or_default()).to_lowercase().replace(['-', '_'], "");
    rest.split(['/', '?', '=', '&'])
        .any(|part| ACTIONS.split(' ').any(|action| part.trim_end_matches(".php") == action))
}

impl Frontier {
    pub fn new(under: Url) -> Self {
        Self { under, robot: None, met: HashSet::new(), queue: VecDeque::new(), forbidden: 0, actions: 0 }
    }

    pub fn is_inside(&self, url: &Url) -> bool {
        let rest = url.path().strip_prefix(self.under.path().trim_end_matches('/'));
        (url.scheme(), url.host(), url.port()) == (self.under.scheme(), self.under.host(), self.under.port())
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn allows(&self, url: &Url) -> bool {
        self.robot.as_ref().is_none_or(|robot| robot.allowed(url.as_str()))
    }

    /// False if it has been met before.
    pub fn meet(&mut self, url: &Url) -> bool {
        self.met.len() < MOST_ADDRESSES && self.met.insert(identity(url))
    }

    pub fn offer(&mut self, mut url: Url) {
        let extension = url.path().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        let is_file = extension.is_some_and(|extension| NO_PAGES.split(' ').any(|known| known == extension));
        if is_file || !self.is_inside(&url) || !self.meet(&url) {
            return;
        }
        if route(&url).is_none() {
            url.set_fragment(None);
        }
        match () {
            () if !self.allows(&url) => self.forbidden += 1,
            () if is_action(&url) => self.actions += 1,
            () => self.queue.push_back(url),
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
        let mut frontier = Frontier::new(under.clone());
        frontier.robot = Robot::new("jmcp", b"User-agent: *\nDisallow: /docs/dr*ts").ok();
        let links = "/docs/ /docs/index.html /docs/a#x /docs/a?utm_source=y /docs/a?p=2 /docs/#/route /docs2/a //b.test/docs/b \
            /docs/a.ZIP /docs/drafts /docs/log-out /docs/?action=delete /docs/deleted-files";
        links.split(' ').for_each(|link| frontier.offer(under.join(link).unwrap()));
        let queued: Vec<_> = frontier.waiting().iter().map(|url| &url[url::Position::BeforePath..]).collect();
        assert_eq!(queued, ["/docs/", "/docs/a", "/docs/a?p=2", "/docs/#/route", "/docs/deleted-files"]);
        assert_eq!((frontier.forbidden, frontier.actions), (1, 2));
    }
}
