//! What calls give back.

use std::fmt;
use std::path::PathBuf;

use crate::browser::outcome::Verdict;
use crate::policy::guards::{self, Choice};
use crate::render::{Change, Dialog, Element, Facts, Node, Page};

/// What came of an action. It prints as the text that the tool gives a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Outside an [`Error`](super::Error), this is done, unchanged or waiting.
    pub verdict: Verdict,
    /// The element that was acted on.
    pub target: Option<Element>,
    /// The lines of the tree that changed, as many as fit the text. Empty if a new page came.
    pub changes: Vec<Change>,
    /// What else to know: failed requests, uncaught errors, validation messages and the like.
    pub notes: Vec<String>,
    /// The page as it now is. `None` if the tab has gone.
    pub page: Option<Page>,
    /// The dialog that the action waits on.
    pub dialog: Option<Dialog>,
    /// The ids of the tabs that it opened.
    pub new_tabs: Vec<String>,
    /// The files that it downloaded.
    pub downloads: Vec<PathBuf>,
    /// The steps of a batch that ran.
    pub steps: Vec<Outcome>,
    /// The numbers of those that have not, from 1.
    pub steps_not_run: Vec<usize>,
    /// All of this in words, with the tree of a new page.
    pub text: String,
}

impl Outcome {
    pub(super) fn of(text: String, facts: Facts) -> Self {
        Self {
            verdict: facts.verdict.unwrap_or(if facts.kind.is_some() {
                Verdict::Refused
            } else {
                Verdict::Done
            }),
            target: facts.target,
            changes: facts.changes,
            notes: facts.notes,
            page: facts.page,
            dialog: facts.dialog,
            new_tabs: facts.new_tabs,
            downloads: facts.downloads.into_iter().map(Into::into).collect(),
            steps: facts.steps.into_iter().map(|step| Self::of(step.text, step.facts)).collect(),
            steps_not_run: facts.steps_not_run,
            text,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A page's tree, or a part of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tree {
    /// The page that it is of.
    pub page: Page,
    /// Its lines, in order.
    pub nodes: Vec<Node>,
    /// Where to go on, if it was cut.
    pub next_offset: Option<usize>,
    /// The same as the tool prints it.
    pub text: String,
}

/// A page as Markdown, or a part of that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Markdown {
    /// The page that it is of.
    pub page: Page,
    /// The Markdown itself.
    pub text: String,
    /// Where to go on, if it was cut.
    pub next_offset: Option<usize>,
}

/// A screenshot, at most 2,000 pixels a side.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    /// As in a file.
    pub bytes: Vec<u8>,
    /// `image/png` or `image/jpeg`.
    pub mime: &'static str,
}

/// What a guard asks before it lets requests go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// The site that it is mainly about, and that an answer is remembered for.
    pub site: String,
    /// Whether it is about a write, and not only about a visit.
    pub is_write: bool,
    /// For a person: which site, which control, and what would be sent.
    pub text: String,
    /// The answers that it takes, each with a label. Any other counts as [`Choice::Deny`].
    pub choices: Vec<(Choice, String)>,
}

impl Question {
    pub(super) fn of(question: &guards::Question) -> Self {
        Self {
            site: question.site().map(ToString::to_string).unwrap_or_default(),
            is_write: question.requests.iter().any(|one| one.needs.write),
            text: question.text(),
            choices: question.choices(),
        }
    }
}
