//! Which requests a crawl's tabs may send.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use url::Url;

use super::frontier::{is_file, is_inside, is_same_page};
use crate::browser::RequestGate;
use crate::content::acting_links::{address_may_act, address_names_action};
use crate::engine::{PausedRequest, RequestKind};

const MOST_HELD: usize = 1000;

/// What all tabs of a crawl have in common.
pub struct Rules {
    pub signed_in: bool,
    pub shows_unseen: bool,
    /// The number under which a person is asked about its requests.
    pub step: u64,
    pub scope: Mutex<Scope>,
    /// The method and the address, without its query, of each request of a page that was not sent.
    pub held: Mutex<BTreeSet<(String, Url)>>,
}

/// Where a page may redirect to.
pub enum Scope {
    /// The first page is to say what the crawl stays under.
    Anywhere,
    /// The first page may still move to `https` or `www`.
    Roughly(Url),
    Under(Url),
}

pub struct TabGate {
    pub rules: Arc<Rules>,
    asked: Mutex<Option<Url>>,
    refused: Mutex<Option<Url>>,
}

/// `url`, moved to the origin of `other` if the two are one site but for `https` and `www`.
fn on_site_of(url: &Url, other: &Url) -> Option<Url> {
    let site =
        |url: &Url| url.host_str().map(|host| (host.trim_start_matches("www.").to_owned(), url.port()));
    let mut moved = Some(other.clone()).filter(|_| site(url) == site(other))?;
    moved.set_path(url.path());
    Some(moved)
}

impl Rules {
    fn admits_page(&self, asked: &Url, url: &Url) -> bool {
        // A request has no fragment.
        let mut asked = asked.clone();
        asked.set_fragment(url.fragment());
        let is_asked = is_same_page(&asked, url);
        let is_within = |under: &Url| is_inside(under, url) && !address_may_act(url, self.signed_in);
        match &*self.scope.lock() {
            Scope::Anywhere => true,
            Scope::Roughly(under) => {
                is_asked && on_site_of(&asked, url).is_some()
                    || on_site_of(under, url).is_some_and(|under| is_within(&under))
            }
            Scope::Under(under) => is_asked && asked.origin() == url.origin() || is_within(under),
        }
    }
}

impl TabGate {
    pub fn new(rules: Arc<Rules>) -> Arc<Self> {
        Arc::new(Self { rules, asked: Mutex::default(), refused: Mutex::default() })
    }

    /// Comes before the tab opens `url`.
    pub fn expect(&self, url: Url) {
        (*self.asked.lock(), *self.refused.lock()) = (Some(url), None);
    }

    /// Where the page tried to go since then, and was not let.
    pub fn refused_redirect(&self) -> Option<Url> {
        self.refused.lock().clone()
    }
}

impl RequestGate for TabGate {
    fn admits(&self, request: &PausedRequest) -> bool {
        let Ok(mut url) = Url::parse(&request.url) else { return false };
        let is_read = !request.is_write();
        if request.kind == RequestKind::Page && url.has_host() {
            let is_admitted = is_read
                && self.asked.lock().as_ref().is_some_and(|asked| self.rules.admits_page(asked, &url));
            if !is_admitted {
                self.refused.lock().get_or_insert(url);
            }
            return is_admitted;
        }
        // A frame, a prefetch or a script may ask for an address that acts, as a link would.
        let may_act =
            || self.rules.signed_in && url.has_host() && !is_file(&url) && address_names_action(&url);
        if is_read && !may_act() {
            return true;
        }
        url.set_query(None);
        let mut held = self.rules.held.lock();
        if held.len() < MOST_HELD {
            held.insert((request.method.clone(), url));
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_page_may_move_to_https_or_www() {
        let url = |text| Url::parse(text).unwrap();
        let admits = |scope: fn(Url) -> Scope, to| {
            let scope = Mutex::new(scope(url("http://a.test/docs/")));
            Rules { shows_unseen: false, signed_in: true, step: 0, scope, held: Mutex::default() }
                .admits_page(&url("http://a.test/start#/x"), &url(to))
        };
        for (to, at_first, later) in [
            ("http://a.test/start/", true, true),
            ("http://a.test/docs/en", true, true),
            ("https://www.a.test/start", true, false),
            ("https://a.test/docs/en", true, false),
            ("http://b.test/start", false, false),
            ("http://a.test:81/docs/en", false, false),
            ("http://a.test/shop", false, false),
            ("http://a.test/docs/logout", false, false),
        ] {
            assert_eq!((admits(Scope::Roughly, to), admits(Scope::Under, to)), (at_first, later), "{to}");
        }
    }
}
