//! Heavy work that waits for nothing. Every session shares one thread, which such work must not hold.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::error::{Error, Result};

/// Parsing or searching so many bytes, or working through so many lines, takes longer than a change of thread.
pub const MANY_BYTES: usize = 256 << 10;
pub const MANY_LINES: usize = 2000;

pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Error::Internal(format!("Internal error: {error}.")))?
}

pub async fn off_thread_if<T: Send + 'static>(
    is_heavy: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if is_heavy { off_thread(|| Ok(work())).await } else { Ok(work()) }
}

/// A value that can be lent to another thread. It is copied only if it changes while that still has it.
#[derive(Clone, Default)]
pub struct Lendable<T>(Arc<T>);

impl<T: Clone + Default + Send + Sync + 'static> Lendable<T> {
    /// If the caller is dropped while heavy work is under way, the value is left as its default.
    pub async fn change<R: Send + 'static>(
        &mut self,
        is_heavy: bool,
        change: impl FnOnce(&mut T) -> R + Send + 'static,
    ) -> Result<R> {
        let mut lent = std::mem::take(self);
        let outcome;
        (outcome, *self) = off_thread_if(is_heavy, move || (change(&mut lent), lent)).await?;
        Ok(outcome)
    }
}

impl<T> Deref for Lendable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for Lendable<T> {
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}
