//! Camoufox is the one engine that the tests can do without.

use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use serde_json::json;

use super::{Client, serving};

const NOT_RUN: &str = "
********************************************************************************
* NO CAMOUFOX WAS FOUND. The tests in ::camoufox:: behaviour modules and in
* camoufox_real DID NOT RUN, although they are counted as passed.
* Run `camoufox fetch`, or set CAMOUFOX_PATH.
********************************************************************************
";

/// One that is named or installed counts even if it is broken, so that its tests fail.
pub fn is_there() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let is_missing = || {
            let reply = Client::start(&mut serving("camoufox")).call("goto", json!({"url": "about:blank"}));
            !reply.ok && reply.text.contains("No Camoufox was found")
        };
        let found = std::env::var_os("CAMOUFOX_PATH").is_some() || !is_missing();
        if !found {
            // The test runner captures `eprintln!`, and shows it only for a failure.
            std::io::stderr().write_all(NOT_RUN.as_bytes()).unwrap();
        }
        found
    });
    *FOUND
}

/// Its tabs share one mouse, which a test that leaves a dialog open would keep from the others.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}
