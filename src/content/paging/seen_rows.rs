//! Notices the rows that come again on a later page.

use std::collections::HashMap;

#[derive(Default)]
pub struct SeenRows {
    /// The key of each row that was kept, in their order.
    keys: Vec<u64>,
    /// Where in `keys` each of them stands first.
    first: HashMap<u64, usize>,
    /// Where in `keys` each page starts.
    pages: Vec<usize>,
    /// How many of the list's first rows this page has begun with, while it has had no others.
    repeated_start: Option<usize>,
    /// Equal rows on one page show that they may be equal across pages too.
    has_equal_rows: bool,
    doubled: usize,
    /// The most rows that stood at the top of two pages, in a list that does not just grow.
    pub pinned: usize,
}

impl SeenRows {
    /// False if a page that starts with these rows has been read before.
    pub fn start_page(&mut self, keys: &[u64]) -> bool {
        let is_at = |&start: &usize| start > 0 && self.keys[start..].starts_with(keys);
        if self.pages.iter().any(is_at) {
            return false;
        }
        self.repeated_start = (!self.keys.is_empty()).then_some(0);
        self.pages.push(self.keys.len());
        true
    }

    /// False for a row that each page starts with: a pinned one, or an earlier one of a list that grows by reloading.
    pub fn keep(&mut self, key: u64) -> bool {
        if let Some(count) = self.repeated_start.take() {
            if self.keys.get(count) == Some(&key) {
                self.repeated_start = Some(count + 1);
                return false;
            }
            self.pinned = self.pinned.max(if count < self.keys.len() { count } else { 0 });
        }
        let first = *self.first.entry(key).or_insert(self.keys.len());
        if first < self.pages.last().copied().unwrap_or_default() {
            self.doubled += 1;
        } else {
            self.has_equal_rows |= first < self.keys.len();
        }
        self.keys.push(key);
        true
    }

    /// This page has had nothing but the list's first rows.
    pub fn is_repeating(&self) -> bool {
        self.repeated_start.is_some_and(|count| count > 0)
    }

    /// How many rows came twice, in a list whose rows are otherwise all different.
    pub fn doubled(&self) -> usize {
        if self.has_equal_rows { 0 } else { self.doubled }
    }
}
