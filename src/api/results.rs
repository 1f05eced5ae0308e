//! What calls give back.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use crate::browser::outcome::Verdict;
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

/// The rows of a table, a grid or a list.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Rows {
    /// In the page's order.
    pub columns: Vec<String>,
    /// The texts of this call's rows by column. With a file, only the first three.
    pub rows: Vec<BTreeMap<String, String>>,
    /// With the rows of the calls that this one resumed.
    pub count: usize,
    /// There is evidence that no row is missing.
    pub complete: bool,
    /// Why they are not complete.
    pub stopped: Option<String>,
    /// Only the time or the size of one call stopped it, so resuming gives more.
    #[serde(default)]
    pub paused: bool,
    /// The file with all the rows.
    pub saved_to: Option<PathBuf>,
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

/// A file that a call has written.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SavedFile {
    /// Its absolute path.
    #[serde(rename = "saved_to")]
    pub path: PathBuf,
}

/// A link on a page.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// Absolute.
    pub url: String,
    /// What it reads as.
    pub text: String,
}

/// A request of a tab, with credentials masked.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// For [`Tab::request`](super::Tab::request).
    pub id: u64,
    /// Such as `GET`.
    pub method: String,
    /// Its address.
    pub url: String,
    /// `None` until it is answered.
    pub status: Option<u16>,
    /// Such as `document`, `fetch` or `image`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The bytes of the response so far.
    pub size: u64,
    /// How long it took. `None` while it is under way.
    #[serde(rename = "ms")]
    pub milliseconds: Option<u64>,
    /// Why it failed.
    pub error: Option<String>,
}

/// A request with its headers and bodies.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct RequestDetail {
    /// What the list says of it.
    #[serde(flatten)]
    pub request: Request,
    /// By name.
    pub request_headers: BTreeMap<String, String>,
    /// By name.
    pub response_headers: BTreeMap<String, String>,
    /// Its start, or in brackets why it cannot be shown.
    pub request_body: Option<String>,
    /// The same. One that is cut ends in a line with the offset at which it goes on.
    pub response_body: Option<String>,
}

/// A cookie, without its value.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cookie {
    /// Its name.
    pub name: String,
    /// With a leading dot it holds for subdomains too.
    pub domain: String,
    /// The path under which it is sent.
    pub path: String,
    /// Seconds since 1970, or -1 for one that ends with the browser.
    pub expires: f64,
    /// Scripts cannot read it.
    pub http_only: bool,
    /// It is sent only over HTTPS.
    pub secure: bool,
    /// `Strict`, `Lax` or `None`.
    pub same_site: String,
}
