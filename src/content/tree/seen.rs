//! What one client has been shown, so that an answer need not say it again.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Line;

/// Past this many lines it starts afresh, which only costs some repetition.
const MOST_LINES: usize = 20_000;

#[derive(Default)]
pub struct Seen {
    /// The lines of each site's menus, with the page on which each was last shown.
    menus: HashMap<u64, u64>,
    /// Each two lines of a document that were printed one after the other.
    pairs: HashSet<u64>,
    /// The heading that the last matches of a query stood under.
    heading: Option<u64>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Which item is drawn as the current one differs from page to page, so that is left out.
fn in_site(line: &Line, url: &str) -> u64 {
    hash((url.split('/').nth(2), &line.role, &line.name, &line.value, line.states))
}

fn pair(first: &Line, second: &Line) -> u64 {
    hash((second.key.doc, first.token(), second.token()))
}

impl Seen {
    pub fn note_menu_line(&mut self, line: &Line, url: &str) {
        if self.menus.len() >= MOST_LINES {
            self.menus.clear();
        }
        self.menus.insert(in_site(line, url), hash(url));
    }

    pub fn has_menu_line(&self, line: &Line, url: &str) -> bool {
        self.menus.contains_key(&in_site(line, url))
    }

    pub fn has_menu_line_from_another_page(&self, line: &Line, url: &str) -> bool {
        self.menus.get(&in_site(line, url)).is_some_and(|page| *page != hash(url))
    }

    pub fn note_pair(&mut self, first: &Line, second: &Line) {
        if self.pairs.len() >= MOST_LINES {
            self.pairs.clear();
        }
        self.pairs.insert(pair(first, second));
    }

    /// True if it is the one that was noted last.
    pub fn note_heading(&mut self, heading: Option<&Line>) -> bool {
        let now = heading.map(|line| hash((line.key.doc, line.token())));
        std::mem::replace(&mut self.heading, now) == now
    }

    pub fn has_pair(&self, first: &Line, second: &Line) -> bool {
        self.pairs.contains(&pair(first, second))
    }
}
