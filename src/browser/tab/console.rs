//! A tab's console messages and uncaught errors.

use std::collections::VecDeque;

use crate::content::text::clip;
use crate::engine::{ConsoleMessage, Level};

const MAX_MESSAGES: usize = 1000;
const MESSAGE_CHARS: usize = 2000;

#[derive(Default)]
pub struct ConsoleLog {
    messages: VecDeque<ConsoleMessage>,
    /// How many there have ever been.
    pub total: u64,
}

impl ConsoleLog {
    pub fn push(&mut self, message: ConsoleMessage) {
        if self.messages.len() >= MAX_MESSAGES {
            self.messages.pop_front();
        }
        let (text, source) = (clip(&message.text, MESSAGE_CHARS).into(), clip(&message.source, 200).into());
        self.messages.push_back(ConsoleMessage { text, source, ..message });
        self.total += 1;
    }

    /// The first lines of the errors thrown since there were `total` messages.
    pub fn uncaught_since(&self, total: u64) -> impl Iterator<Item = &str> {
        let skipped = self.messages.len().saturating_sub((self.total - total) as usize);
        let thrown = self.messages.iter().skip(skipped).filter(|message| message.uncaught);
        thrown.map(|message| message.text.lines().next().unwrap_or_default())
    }

    /// The newest `limit` messages of at least this level.
    pub fn newest(&self, least: Level, limit: usize) -> Messages {
        let matching: Vec<_> = self.messages.iter().filter(|message| message.level >= least).collect();
        let earlier = matching.len().saturating_sub(limit);
        let newest = matching.into_iter().skip(earlier).cloned().collect();
        Messages { newest, earlier, dropped: self.total as usize - self.messages.len() }
    }
}

#[derive(Debug)]
pub struct Messages {
    /// Oldest first.
    pub newest: Vec<ConsoleMessage>,
    /// How many more match.
    pub earlier: usize,
    /// How many the log no longer holds.
    pub dropped: usize,
}
