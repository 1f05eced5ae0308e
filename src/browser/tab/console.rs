//! A tab's console messages and uncaught errors.

use std::collections::VecDeque;

use crate::content::text::clip;
use crate::engine::{ConsoleMessage, Level};
use crate::policy::mask::Masker;

const MAX_MESSAGES: usize = 1000;
const MESSAGE_CHARS: usize = 2000;

#[derive(Default)]
pub struct ConsoleLog {
    messages: VecDeque<ConsoleMessage>,
    /// How many there have ever been.
    pub total: u64,
    /// The URL of each page that has messages, with how many had come before it. The current page is the last.
    pages: VecDeque<(u64, String)>,
}

impl ConsoleLog {
    pub fn push(&mut self, message: ConsoleMessage, masker: &Masker) {
        if self.messages.len() >= MAX_MESSAGES {
            self.messages.pop_front();
        }
        let text = masker.message(&clip(&message.text, MESSAGE_CHARS));
        let source = clip(&masker.message(&clip(&message.source, MESSAGE_CHARS)), 200).into();
        self.messages.push_back(ConsoleMessage { text, source, ..message });
        self.total += 1;
    }

    pub(super) fn begin_page(&mut self, url: String) {
        self.pages.retain(|(before, _)| *before != self.total);
        if self.pages.len() >= MAX_MESSAGES {
            self.pages.pop_front();
        }
        self.pages.push_back((self.total, url));
    }

    /// The first lines of the errors thrown since there were `total` messages.
    pub fn uncaught_since(&self, total: u64) -> impl Iterator<Item = &str> {
        let skipped = self.messages.len().saturating_sub((self.total - total) as usize);
        let thrown = self.messages.iter().skip(skipped).filter(|message| message.uncaught);
        thrown.map(|message| message.text.lines().next().unwrap_or_default())
    }

    /// The newest `limit` messages of at least this level.
    pub fn newest(&self, least: Level, limit: usize, this_page: bool) -> Messages {
        let dropped = self.total - self.messages.len() as u64;
        let start = self.pages.back().filter(|_| this_page).map_or(0, |(before, _)| *before);
        let numbered = (dropped..).zip(&self.messages);
        let mut matching: Vec<_> =
            numbered.filter(|(number, message)| *number >= start && message.level >= least).collect();
        let earlier = matching.len().saturating_sub(limit);
        let page_of = |number| self.pages.partition_point(|(before, _)| *before <= number);
        let (mut newest, mut page_starts) = (Vec::new(), Vec::new());
        // The messages need no heading while they are all of the current page.
        let mut page = self.pages.len();
        for (number, message) in matching.split_off(earlier) {
            if std::mem::replace(&mut page, page_of(number)) != page {
                let url = page.checked_sub(1).and_then(|at| self.pages.get(at));
                page_starts.extend(url.map(|(_, url)| (newest.len(), url.clone())));
            }
            newest.push(message.clone());
        }
        Messages { newest, page_starts, earlier, dropped: dropped.saturating_sub(start) as usize }
    }
}

#[derive(Debug)]
pub struct Messages {
    /// Oldest first.
    pub newest: Vec<ConsoleMessage>,
    /// The index of each page's first message, with the page's URL.
    pub page_starts: Vec<(usize, String)>,
    /// How many more match.
    pub earlier: usize,
    /// How many the log no longer holds.
    pub dropped: usize,
}
