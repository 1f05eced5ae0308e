//! The guards: which requests need a person's word, and what becomes of them. Nothing here waits or keeps state.

mod question;
mod remembered;

pub use self::question::{Asked, Cause, Choice, Question};
pub use self::remembered::{Remembered, Standing};
use crate::content::hosts::{HostPattern, Site};
use crate::engine::{PausedRequest, RequestKind};

#[derive(Clone, Debug, Default)]
pub struct Guards {
    pub read_only: bool,
    pub confirms_writes: bool,
    pub confirms_sites: bool,
    pub trusted: Vec<HostPattern>,
    /// `None` for a server whose clients are different people.
    pub remembered: Option<Remembered>,
}

/// What a request may not do unasked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    pub write: bool,
    pub visit: bool,
}

impl Needs {
    pub fn any(self) -> bool {
        self.write || self.visit
    }
}

/// How much the agent has put into a document, and so could have it carry elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Influence {
    #[default]
    None,
    Presses,
    Text,
    Script,
}

/// What is known of another site that a page asks something of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Acquaintance {
    #[default]
    None,
    /// Before it had any of the agent's text, the page has used that site in a frame.
    OfFrame,
    OfPage,
}

/// Whether a request from an allowed page to another site is the page's own, and needs no permission.
pub fn is_pages_own(request: &PausedRequest, influence: Influence, known: Acquaintance) -> bool {
    request.kind != RequestKind::Page
        && match influence {
            Influence::None => true,
            Influence::Presses => request.kind == RequestKind::Asset || known != Acquaintance::None,
            // The text may have gone into a stranger's frame.
            Influence::Text => known == Acquaintance::OfPage && !request.in_frame,
            Influence::Script => false,
        }
}

/// Who has brought a request about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Page,
    Agent,
    /// A person has the tab, but the agent may have prepared this.
    PersonOrAgent,
    Person,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    Pass,
    Ask,
    Refuse(Reason),
}

/// Why a request was not sent.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    ReadOnly,
    Denied,
    Unanswered,
    /// It was allowed, but by then the page had aborted it.
    GivenUp,
    /// The same, but that was told only afterwards, so it may have left.
    Aborted,
    /// The page made it by itself, and nobody is asked about those.
    Unasked,
    /// A rule that holds without any guard, in its own words.
    Bounds(String),
}

impl Guards {
    pub fn is_on(&self) -> bool {
        self.read_only || self.confirms_writes || self.confirms_sites
    }

    /// By the flags alone.
    pub fn needs(&self, url: &str, is_write: bool) -> Needs {
        let is_guarded = || {
            ["http:", "https:", "ws:", "wss:"].iter().any(|scheme| url.starts_with(scheme))
                && !self.trusted.iter().any(|pattern| pattern.matches_url(url))
        };
        let write = is_write && (self.read_only || self.confirms_writes);
        Some(Needs { write, visit: self.confirms_sites })
            .filter(|needs| needs.any() && is_guarded())
            .unwrap_or_default()
    }

    pub fn standing(&self, site: &Site) -> Option<Standing> {
        self.remembered.as_ref()?.standing(site)
    }

    /// What is left of `needs` for a site that a person has answered for. No answer lifts `--read-only`.
    pub fn left(&self, needs: Needs, standing: Option<Standing>) -> Needs {
        match standing {
            Some(Standing::Write) => Needs { write: needs.write && self.read_only, visit: false },
            Some(Standing::Visit) => Needs { visit: false, ..needs },
            Some(Standing::Never) | None => needs,
        }
    }

    pub fn ruling(&self, needs: Needs, source: Source) -> Ruling {
        match source {
            _ if !needs.any() => Ruling::Pass,
            Source::Person => Ruling::Pass,
            Source::PersonOrAgent => Ruling::Ask,
            _ if needs.write && self.read_only => Ruling::Refuse(Reason::ReadOnly),
            Source::Agent => Ruling::Ask,
            Source::Page => Ruling::Refuse(Reason::Unasked),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_person_lifts_read_only_and_a_page_asks_nothing() {
        let trusted = vec!["*.own.example".parse().unwrap()];
        let guards = Guards { read_only: true, confirms_sites: true, trusted, ..Guards::default() };
        let ruling = |url, is_write, standing, source| {
            guards.ruling(guards.left(guards.needs(url, is_write), standing), source)
        };
        let (shop, refused) = ("https://shop.example/", Ruling::Refuse(Reason::ReadOnly));
        assert_eq!(ruling(shop, true, Some(Standing::Write), Source::Agent), refused);
        assert_eq!(ruling("https://own.example/", true, None, Source::Agent), refused);
        assert_eq!(ruling("wss://a.own.example/", true, None, Source::Agent), Ruling::Pass);
        assert_eq!(ruling(shop, true, None, Source::Person), Ruling::Pass);
        assert_eq!(ruling(shop, false, None, Source::Agent), Ruling::Ask);
        assert_eq!(ruling(shop, false, Some(Standing::Visit), Source::Agent), Ruling::Pass);
        assert_eq!(ruling(shop, false, None, Source::Page), Ruling::Refuse(Reason::Unasked));
    }
}
