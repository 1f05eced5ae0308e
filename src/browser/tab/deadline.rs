//! A time limit whose clock stands still while a dialog holds the tab, or a person is asked a question.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::TabState;

#[derive(Clone)]
pub struct Deadline {
    tab: Arc<TabState>,
    limit: Duration,
    started: Instant,
    /// How long the tab had been held before the start.
    held_before: Duration,
}

impl Deadline {
    pub fn start(tab: &Arc<TabState>, limit: Duration) -> Self {
        let held_before = tab.time_held();
        Self { tab: tab.clone(), limit, started: Instant::now(), held_before }
    }

    pub fn limit(&self) -> Duration {
        self.limit
    }

    /// Ends a little sooner, which leaves the call time to say how far it got.
    pub fn with_margin(&self) -> Self {
        Self { limit: self.limit.mul_f64(0.95), ..self.clone() }
    }

    pub fn spent(&self) -> Duration {
        let paused = self.tab.time_held().saturating_sub(self.held_before);
        self.started.elapsed().saturating_sub(paused)
    }

    pub fn left(&self) -> Duration {
        self.limit.saturating_sub(self.spent())
    }

    pub async fn reached(&self) {
        loop {
            sleep(self.left()).await;
            self.tab.until(|facts| facts.dialogs.current().is_none()).await;
            if self.left().is_zero() {
                return;
            }
        }
    }

    /// `None` if the deadline came first.
    pub async fn race<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            outcome = work => Some(outcome),
            () = self.reached() => None,
        }
    }
}
