//! A tab's console messages and uncaught errors.

use std::collections::VecDeque;

use crate::content::text::{ANSWER_CHARS, CUT_NOTE_CHARS, clip, count, quote};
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

    /// The newest messages of at least this level, oldest first.
    pub fn print(&self, least: Level, limit: usize) -> String {
        let matching: Vec<_> = self.messages.iter().filter(|message| message.level >= least).collect();
        let mut room = ANSWER_CHARS - 2 * CUT_NOTE_CHARS;
        let fits =
            |line: &String| room.checked_sub(line.chars().count() + 1).map(|left| room = left).is_some();
        let mut lines: Vec<_> =
            matching.iter().rev().take(limit).map(|message| print(message)).take_while(fits).collect();
        if lines.len() < matching.len() {
            let earlier = count(matching.len() - lines.len(), "earlier message");
            lines.push(format!("… {earlier}: raise limit, or choose a level"));
        }
        let dropped = self.total as usize - self.messages.len();
        if dropped > 0 {
            lines.push(format!("… {} dropped", count(dropped, "older message")));
        }
        lines.reverse();
        if lines.is_empty() { "No messages.".into() } else { lines.join("\n") }
    }
}

fn print(message: &ConsoleMessage) -> String {
    let level = match message.level {
        _ if message.uncaught => "uncaught",
        Level::Debug => "debug",
        Level::Info => "info",
        Level::Warning => "warning",
        Level::Error => "error",
    };
    format!("{level} {} {}", quote(&message.text), message.source.replace(char::is_control, ""))
        .trim_end()
        .into()
}
