//! `known_gaps.txt`: the tests that an engine is expected to fail, each under its reason and with its failure.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// One limit of one engine.
pub struct Gap {
    pub engine: &'static str,
    pub reason: &'static str,
    /// Each test's name, and how it fails.
    pub tests: Vec<(&'static str, &'static str)>,
}

/// How a test's panic begins when a call should have failed and did not. That is a fault on any engine.
const FALSE_SUCCESS: &str = "the call reported success";

thread_local! {
    /// How the running test is expected to fail.
    static EXPECTED: Cell<Option<&'static str>> = const { Cell::new(None) };
}

pub fn all() -> Vec<Gap> {
    let mut gaps: Vec<Gap> = Vec::new();
    for line in include_str!("../known_gaps.txt")
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
    {
        let (name, text) =
            line.trim().split_once(": ").unwrap_or_else(|| panic!("no `name: text` in {line:?}"));
        if line.starts_with(' ') {
            gaps.last_mut().expect("a test before any reason").tests.push((name, text));
        } else {
            gaps.push(Gap { engine: name, reason: text, tests: Vec::new() });
        }
    }
    gaps
}

pub fn expected_failure(engine: &str, test: &str) -> Option<&'static str> {
    let mut tests = all().into_iter().filter(|gap| gap.engine == engine).flat_map(|gap| gap.tests);
    tests.find(|(name, _)| *name == test).map(|(_, failure)| failure)
}

/// Whether the running test is expected to fail with this message.
pub fn is_expected(message: &str) -> bool {
    let Some(expected) = EXPECTED.get() else { return false };
    let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
    expected.split(" ... ").try_fold(&message[..], |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

/// Passes only if `test` panics as `expected` says, and not over a false success.
pub fn must_fail(name: &str, expected: &'static str, test: impl FnOnce()) {
    EXPECTED.set(Some(expected));
    let Err(panic) = catch_unwind(AssertUnwindSafe(test)) else {
        panic!("it passes on this engine: take it out of known_gaps.txt");
    };
    let message =
        panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let message = message.unwrap_or_default();
    let is_fault = message.contains(FALSE_SUCCESS);
    assert!(
        !is_fault,
        "a false success in {name} is no known gap. The call must fail or be refused:\n{message}"
    );
    assert!(is_expected(message), "known_gaps.txt expects the failure `{expected}`, but it was:\n{message}");
}
