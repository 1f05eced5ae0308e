//! A tab's alerts, confirms, prompts and leave guards.

use std::time::Duration;

use tokio::time::Instant;

use crate::engine::Dialog;

const MOST_ANSWERS: usize = 100;

#[derive(Clone, Debug)]
pub struct DialogAnswer {
    pub accept: bool,
    /// For a prompt. `None` keeps its default.
    pub text: Option<String>,
}

#[derive(Default)]
pub struct Dialogs {
    /// With the time at which it opened.
    open: Option<(Dialog, Instant)>,
    /// How many there have ever been.
    pub total: u64,
    /// The answer to the next dialog, given ahead.
    pub planned: Option<DialogAnswer>,
    /// The message and the answer of each that has been answered since the step under way began.
    pub answered: Vec<(String, DialogAnswer)>,
    /// How long the closed ones were open in all.
    closed_time: Duration,
    last_closed: Option<Instant>,
    /// A question that the engine has answered unasked since the last input, with the count of top documents then.
    pub(super) dismissed: Option<(Dialog, u64)>,
}

impl Dialogs {
    pub fn current(&self) -> Option<&Dialog> {
        self.open.as_ref().map(|(dialog, _)| dialog)
    }

    /// Since when no dialog has held the tab: `at` or later.
    pub fn free_since(&self, at: Instant) -> Instant {
        if self.open.is_some() { Instant::now() } else { self.last_closed.unwrap_or(at).max(at) }
    }

    /// How long dialogs have held the tab so far.
    pub(super) fn time_open(&self) -> Duration {
        self.closed_time + self.open.as_ref().map(|(_, since)| since.elapsed()).unwrap_or_default()
    }

    pub(super) fn open(&mut self, dialog: Dialog) {
        self.close();
        self.open = Some((dialog, Instant::now()));
        self.total += 1;
    }

    pub(super) fn note_answer(&mut self, message: &str, answer: DialogAnswer) {
        if self.answered.len() < MOST_ANSWERS {
            self.answered.push((message.into(), answer));
        }
    }

    pub(super) fn close(&mut self) {
        self.closed_time = self.time_open();
        self.last_closed = self.open.take().map(|_| Instant::now()).or(self.last_closed);
    }
}
