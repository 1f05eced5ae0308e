//! Tests that take all the processors, and would starve any beside them. Cargo runs one test program at a time.

#![allow(clippy::unwrap_used)]

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/fronts/browser_process.rs"]
mod browser_process;
#[allow(dead_code, unused_imports, unused_macros, reason = "the suite uses the rest")]
#[path = "../suite/harness/mod.rs"]
mod harness;
#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/fronts/relay.rs"]
mod relay;
#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/serving/remote.rs"]
mod remote;

mod crowds;
mod injection;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Keeps the other tests of this program waiting.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}
