//! The headers that `emulate` adds, and the requests that get them.

use crate::content::hosts::{HostPattern, Site};
use crate::engine::{Headers, Interception, PausedRequest};

#[derive(Clone, Debug, Default)]
pub struct ExtraHeaders {
    pub headers: Headers,
    /// `None` until a page has been opened.
    pub site: Option<Site>,
    /// That page came over https, so its site gets nothing over plain http.
    needs_https: bool,
    pub hosts: Vec<(String, HostPattern)>,
}

impl ExtraHeaders {
    pub fn new(headers: Headers, hosts: Vec<(String, HostPattern)>) -> Self {
        Self { headers, hosts, ..Self::default() }
    }

    /// Gives them to the site of this page, unless they have one.
    pub fn bind(&mut self, url: &str) {
        if self.site.is_none() && !self.headers.is_empty() {
            (self.site, self.needs_https) = (Site::of(url), url.starts_with("https:"));
        }
    }

    fn go_to(&self, url: &str) -> bool {
        let is_own = self.site.is_some() && Site::of(url) == self.site;
        is_own && (!self.needs_https || url.starts_with("https:"))
            || self.hosts.iter().any(|(_, pattern)| pattern.matches_url(url))
    }

    /// How a request passes.
    pub fn apply(&self, request: &PausedRequest) -> Interception {
        let goes = !self.headers.is_empty() && self.go_to(&request.url);
        // A browser may copy a request's headers to the next hop of its redirect.
        let is_replaced = |(name, value): &(String, String)| {
            self.headers.iter().any(|(own, given)| own.eq_ignore_ascii_case(name) && (goes || given == value))
        };
        if !goes && !request.headers.iter().any(is_replaced) {
            return Interception::Pass;
        }
        let kept = request.headers.iter().filter(|header| !is_replaced(header));
        Interception::PassWith(kept.chain(self.headers.iter().filter(|_| goes)).cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_go_to_their_site_and_the_named_hosts_alone() {
        let hosts = vec![(String::new(), "api.other.example".parse().unwrap())];
        let mut extra = ExtraHeaders::new(vec![("X-Key".into(), "1".into())], hosts);
        ["about:blank", "https://www.shop.co.uk/", "https://later.example/"]
            .iter()
            .for_each(|url| extra.bind(url));
        for (url, goes) in [
            ("https://cdn.shop.co.uk/a", true),
            ("http://www.shop.co.uk/", false),
            ("https://other.co.uk/", false),
            ("https://later.example/", false),
            ("https://api.other.example/", true),
        ] {
            assert_eq!(extra.go_to(url), goes, "{url}");
        }
    }
}
