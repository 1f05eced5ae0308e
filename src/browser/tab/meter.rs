//! How far a long call has got, for its front to show.

use std::sync::Arc;

use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    pub done: usize,
    pub total: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Meter {
    count: Arc<Mutex<Option<Count>>>,
    /// What its front has yet to show a person. `None` if it has no way to.
    notices: Option<Arc<Mutex<Vec<String>>>>,
}

impl Meter {
    /// For a command line.
    pub fn with_notices() -> Self {
        Self { notices: Some(Arc::default()), ..Self::default() }
    }

    pub fn set(&self, done: usize, total: Option<usize>) {
        *self.count.lock() = Some(Count { done, total: total.filter(|total| *total >= done) });
    }

    /// `None` if the call counts nothing.
    pub fn get(&self) -> Option<Count> {
        *self.count.lock()
    }

    /// False if no person would see it before the call ends.
    pub fn tell(&self, notice: String) -> bool {
        // A command hears of notices with the count.
        self.count.lock().get_or_insert(Count { done: 0, total: None });
        self.notices.as_ref().map(|notices| notices.lock().push(notice)).is_some()
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.notices.as_ref().map(|notices| std::mem::take(&mut *notices.lock())).unwrap_or_default()
    }
}
