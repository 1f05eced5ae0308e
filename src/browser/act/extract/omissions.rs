//! What a list shows that the extracted rows do not give.

use crate::browser::page::rows::{ListEnd, OtherList};

const MOST_TEXTS: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Omissions {
    /// Such as a footer. Those that differ only in their numbers are given once.
    pub texts: Vec<String>,
    pub blank_rows: usize,
    pub hidden_rows: usize,
    /// They stood at the top of several pages, and are given once.
    pub pinned_rows: usize,
    pub has_other_links: bool,
    pub other_list: Option<OtherList>,
}

impl Omissions {
    pub(super) fn note(&mut self, end: &ListEnd) {
        let words = |text: &str| text.replace(char::is_numeric, "");
        for text in &end.texts {
            match self.texts.iter().position(|known| words(known) == words(text)) {
                Some(at) => self.texts[at].clone_from(text),
                None if self.texts.len() < MOST_TEXTS => self.texts.push(text.clone()),
                None => {}
            }
        }
        self.hidden_rows = end.hidden_rows;
    }
}
