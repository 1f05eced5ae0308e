//! The menus that one client has been shown, so that an answer need not give them again.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Line;

/// Past this many lines it starts afresh, which only costs some repetition.
const MOST_LINES: usize = 20_000;

#[derive(Default)]
pub struct Seen {
    /// The lines of each site's menus, with the page on which each was last shown.
    menus: HashMap<u64, u64>,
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
}
