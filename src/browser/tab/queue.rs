//! A tab runs one call at a time, in the order asked. A dialog parks the call until it is answered.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::{Mutex, MutexGuard};

use super::{Deadline, DialogAnswer, TabFacts, TabState};
use crate::engine::{Dialog, Page};
use crate::error::{Error, Result};

/// How far a batch has got.
#[derive(Clone, Debug)]
pub struct Progress {
    /// The tool of each step.
    pub tools: Vec<&'static str>,
    /// The step under way, from 1.
    pub step: usize,
}

impl Progress {
    /// The number and tool of each step that has not begun.
    pub fn not_run(&self) -> impl Iterator<Item = (usize, &'static str)> {
        (1..).zip(self.tools.iter().copied()).skip(self.step)
    }
}

/// What a call shares with the queue that drives it.
#[derive(Clone)]
pub struct CallControl {
    pub deadline: Deadline,
    progress: Arc<parking_lot::Mutex<Option<Progress>>>,
}

impl CallControl {
    pub fn start(tab: &Arc<TabState>, limit: Duration) -> Self {
        Self { deadline: Deadline::start(tab, limit), progress: Arc::default() }
    }

    pub fn set_progress(&self, progress: Progress) {
        *self.progress.lock() = Some(progress);
    }

    /// `None` unless the call is a batch.
    pub fn progress(&self) -> Option<Progress> {
        self.progress.lock().clone()
    }
}

pub struct Call<T> {
    pub work: BoxFuture<'static, T>,
    pub control: CallControl,
}

pub enum Ending<T> {
    Finished(T),
    /// The call goes on once this is answered.
    Parked(Dialog),
    TabLost,
    TimedOut,
    /// A person has taken the tab.
    Taken,
    /// The tab has come to a page that no call may work on.
    OffLimits,
}

/// A fair lock, which holds the call that a dialog has parked.
pub struct Queue<T>(Mutex<Option<Call<T>>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Queue<T> {
    /// The place in the queue is taken at the first poll.
    pub async fn turn<'a>(&'a self, tab: &'a TabState) -> Turn<'a, T> {
        Turn { tab, parked: self.0.lock().await }
    }
}

pub struct Turn<'a, T> {
    tab: &'a TabState,
    parked: MutexGuard<'a, Option<Call<T>>>,
}

impl<T> Turn<'_, T> {
    pub fn take_parked(&mut self) -> Option<Call<T>> {
        self.parked.take()
    }

    /// Polls `call` until it ends or something else must be said. `page` gives the page once it is open.
    pub async fn drive(&mut self, mut call: Call<T>, page: impl Fn() -> Option<Arc<dyn Page>>) -> Ending<T> {
        let deadline = &call.control.deadline;
        // A call may leave such a page, which is all that it can do there.
        let (was_off_limits, commits) =
            self.tab.read(|facts| (facts.off_limits().is_some(), facts.navigation.commits));
        let has_gone_off_limits = |facts: &TabFacts| {
            (!was_off_limits || facts.navigation.commits != commits) && facts.off_limits().is_some()
        };
        let dialog = tokio::select! {
            biased;
            () = self.tab.until(|facts| facts.hold.is_some() && facts.lost.is_none()) => return Ending::Taken,
            () = self.tab.until(has_gone_off_limits) => return Ending::OffLimits,
            () = self.tab.until(|facts| facts.lost.is_some()) => return Ending::TabLost,
            outcome = &mut call.work => return Ending::Finished(outcome),
            dialog = unplanned_dialog(self.tab, page, deadline.limit()) => dialog,
            () = deadline.reached() => return Ending::TimedOut,
        };
        *self.parked = Some(call);
        Ending::Parked(dialog)
    }
}

/// Waits for a dialog, answering those whose answer was given ahead.
async fn unplanned_dialog(
    tab: &TabState,
    page: impl Fn() -> Option<Arc<dyn Page>>,
    limit: Duration,
) -> Dialog {
    loop {
        tab.until(|facts| facts.dialogs.current().is_some()).await;
        let Some(dialog) = tab.read(|facts| facts.dialogs.current().cloned()) else { continue };
        let (Some(answer), Some(page)) = (tab.plan_answer(None), page()) else { return dialog };
        if answer_dialog(tab, &*page, &answer, limit).await.is_err() {
            return dialog;
        }
    }
}

/// Answers the open dialog. Deadlines stand still meanwhile, so this has a `limit` of its own.
pub async fn answer_dialog(
    tab: &TabState,
    page: &dyn Page,
    answer: &DialogAnswer,
    limit: Duration,
) -> Result<()> {
    let (default_text, number) = tab.read(|facts| {
        (facts.dialogs.current().map(|dialog| dialog.default_text.clone()), facts.dialogs.total)
    });
    tab.note_answer(answer);
    let answering = page.answer_dialog(answer.accept, answer.text.as_deref().or(default_text.as_deref()));
    let silent = |_| Error::Timeout("The browser did not take the answer to its dialog. Call again.".into());
    tokio::select! {
    biased;
    outcome = tokio::time::timeout(limit, answering) => outcome.map_err(silent)??,
    // The next dialog may hold back the reply.
    () = tab.until(|facts| facts.dialogs.total != number) => {}
    }
    tab.note_dialog_answered(number);
    Ok(())
}
