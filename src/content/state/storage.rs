//! What pages have stored, and where a browser keeps it apart.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::content::hosts::Site;

pub type Storage = BTreeMap<Place, Contents>;
pub type Entries = Vec<(String, String)>;

/// An origin in its partition. A frame has other storage under each site that embeds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The origins around it that decide its partition, from the top. Empty for that of a page at the top.
    pub ancestors: Vec<String>,
    pub origin: String,
}

pub(super) fn web_origin(url: &str) -> Option<String> {
    let url =
        url.get(..4).filter(|start| start.eq_ignore_ascii_case("http")).and_then(|_| Url::parse(url).ok());
    url.filter(|url| matches!(url.scheme(), "http" | "https")).map(|url| url.origin().ascii_serialization())
}

/// Such as `https://example.com`, which is what a partition goes by.
pub fn site_with_scheme(url: &str) -> Option<String> {
    let (origin, site) = (web_origin(url)?, Site::of(url)?);
    let (scheme, site) = (origin.split_once(':')?.0, site.as_str().trim_matches(['[', ']']));
    Some(if site.contains(':') { format!("{scheme}://[{site}]") } else { format!("{scheme}://{site}") })
}

impl Place {
    /// Of the document at `url` inside those at `around`, from the top. `None` unless it is on the web.
    pub fn of(url: &str, around: &[String]) -> Option<Self> {
        let origin = web_origin(url)?;
        let around: Vec<_> = around.iter().filter_map(|url| web_origin(url)).collect();
        let is_foreign = |other: &&String| site_with_scheme(other) != site_with_scheme(&origin);
        let ancestors = match (around.first(), around.iter().find(is_foreign)) {
            (Some(top), Some(foreign)) if top == foreign => vec![top.clone()],
            (Some(top), Some(foreign)) => vec![top.clone(), foreign.clone()],
            _ => Vec::new(),
        };
        Some(Self { ancestors, origin })
    }

    pub fn top(&self) -> &str {
        self.ancestors.first().unwrap_or(&self.origin)
    }

    pub fn is_frame(&self) -> bool {
        !self.ancestors.is_empty()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin)?;
        self.ancestors.iter().rev().try_for_each(|outer| write!(f, " in {outer}"))
    }
}

/// One of IndexedDB. Only the page's helper looks into it, so its numbers and its order stay as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Database {
    pub name: String,
    pub json: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub local: Entries,
    pub session: Entries,
    pub databases: Vec<Database>,
}

/// Which parts of [`Contents`] are meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    /// `sessionStorage`.
    pub of_tab: bool,
    /// `localStorage` and IndexedDB.
    pub of_origin: bool,
}

impl Scope {
    pub const TAB: Self = Self { of_tab: true, of_origin: false };
    pub const ORIGIN: Self = Self { of_tab: false, of_origin: true };
    pub const ALL: Self = Self { of_tab: true, of_origin: true };
}

impl Contents {
    pub fn is_empty(&self) -> bool {
        self.local.is_empty() && self.session.is_empty() && self.databases.is_empty()
    }

    /// About how many bytes it takes in a file.
    pub fn size(&self) -> usize {
        let entries = self.local.iter().chain(&self.session).map(|(name, value)| name.len() + value.len());
        entries.chain(self.databases.iter().map(|database| database.json.len())).sum()
    }

    pub fn only(&self, scope: Scope) -> Self {
        Self {
            local: if scope.of_origin { self.local.clone() } else { Vec::new() },
            session: if scope.of_tab { self.session.clone() } else { Vec::new() },
            databases: if scope.of_origin { self.databases.clone() } else { Vec::new() },
        }
    }

    /// What `later` has under the same name wins.
    pub fn add(&mut self, later: Self) {
        for (entries, later) in [(&mut self.local, later.local), (&mut self.session, later.session)] {
            *entries = entries.drain(..).chain(later).collect::<BTreeMap<_, _>>().into_iter().collect();
        }
        self.databases.retain(|own| later.databases.iter().all(|other| other.name != own.name));
        self.databases.extend(later.databases);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_site_around_a_frame_gives_it_a_partition() {
        let (shop, login, chat) =
            ("https://shop.example", "https://id.shop.example:8443", "https://chat.example");
        for (url, around, shown) in [
            (login, vec![shop], login.to_owned()),
            (chat, vec![shop, login], format!("{chat} in {shop}")),
            (login, vec![shop, shop, chat], format!("{login} in {chat} in {shop}")),
            (shop, vec!["http://shop.example/a"], format!("{shop} in http://shop.example")),
        ] {
            let around: Vec<_> = around.into_iter().map(String::from).collect();
            assert_eq!(Place::of(url, &around).unwrap().to_string(), shown);
        }
        assert_eq!(Place::of("about:blank", &[]), None);
    }
}
