//! The library's error.

use super::Outcome;
use crate::browser::outcome::Verdict;
use crate::error::{self, ErrorKind};
use crate::render::{Element, Reply};

/// Why a call failed. Its text says what happened, and what to do next.
#[derive(Debug, thiserror::Error)]
#[error("{}", outcome.text)]
pub struct Error {
    kind: ErrorKind,
    outcome: Box<Outcome>,
    candidates: Vec<Element>,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// [`Verdict::Failed`] if input had been sent, so that the page may have changed. Otherwise [`Verdict::Refused`].
    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict
    }

    /// The target, and what a failed action or batch did change.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The elements to choose from instead: other matches, the nearest names, or a cover and its controls.
    pub fn candidates(&self) -> &[Element] {
        &self.candidates
    }

    /// A reply that is no success: an error, or a read that a dialog has interrupted.
    pub(super) fn of(mut reply: Reply) -> Self {
        let (kind, candidates) =
            (reply.facts.kind.unwrap_or(ErrorKind::DialogOpen), std::mem::take(&mut reply.facts.candidates));
        Self { kind, outcome: Box::new(Outcome::of(reply.text, reply.facts)), candidates }
    }

    pub(super) fn plain(error: error::Error) -> Self {
        Self::of(error.into())
    }
}
