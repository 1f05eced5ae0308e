//! What a list shows that the extracted rows do not give.

use std::collections::BTreeSet;

use crate::browser::page::rows::{ListEnd, OtherList};

const MOST_TEXTS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Omissions {
    /// Such as a footer.
    pub texts: Vec<String>,
    pub blank_rows: usize,
    pub hidden_rows: usize,
    /// They stood at the top of several pages, and are given once.
    pub pinned_rows: usize,
    pub unseen_chars: usize,
    pub has_other_links: bool,
    pub icon_columns: BTreeSet<String>,
    pub other_list: Option<OtherList>,
}

impl Omissions {
    pub(super) fn note(&mut self, end: &ListEnd) {
        let new: Vec<_> = end.texts.iter().filter(|text| !self.texts.contains(text)).cloned().collect();
        self.texts.extend(new.into_iter().take(MOST_TEXTS.saturating_sub(self.texts.len())));
        self.hidden_rows = end.hidden_rows;
    }
}
