//! What a tool has found, for a caller that wants more than its text. Lists are whole here.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Element, Page};
use crate::browser::TabEntry;
use crate::browser::read::{Link, Request, Stats};
use crate::content::search::Hit;

#[derive(Debug, Default)]
pub enum Data {
    #[default]
    None,
    Tree {
        nodes: Vec<Node>,
        next_offset: Option<usize>,
    },
    Markdown {
        text: String,
        next_offset: Option<usize>,
    },
    Crawl {
        crawled: Box<Crawled>,
        text: String,
        next_offset: Option<usize>,
    },
    Console(Vec<ConsoleMessage>),
    SearchResults(Vec<Hit>),
    Rows(Rows),
    Links(Vec<Link>),
    Requests(Vec<Request>),
    Request(RequestDetail),
    Cookies(Vec<Cookie>),
    /// `None` if it is too long for an answer.
    Script(Option<Value>),
    Saved(SavedFile),
    Tabs(Vec<TabEntry>),
    Stats(Stats),
}

/// A line of a page's tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// Its ref, role and name.
    pub element: Element,
    /// How many of the lines above it hold it.
    pub depth: usize,
    /// What a field holds. A password is never given.
    pub value: String,
    /// Such as `checked`, `disabled` or `expanded`.
    pub states: Vec<String>,
    /// The labels in a drop-down list.
    pub options: Vec<String>,
}

/// How serious a console message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// `console.debug`.
    Debug,
    /// `console.log` and `console.info`.
    Info,
    /// `console.warn`.
    Warning,
    /// `console.error`, and uncaught errors.
    Error,
}

/// A console message or an uncaught error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// How serious it is.
    pub level: Level,
    /// It was thrown, and not logged.
    pub uncaught: bool,
    /// What it says.
    pub text: String,
    /// `url:line`, or empty.
    pub source: String,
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
    /// The controls that may lead to more rows, each with its ref.
    #[serde(default)]
    pub candidates: Vec<String>,
    /// What the page shows that the rows do not give, such as a footer.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// Only the time or the size of one call stopped it, so resuming gives more.
    #[serde(default)]
    pub paused: bool,
    /// The file with all the rows.
    pub saved_to: Option<PathBuf>,
}

/// What a crawl has read, and what it has not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Crawled {
    /// In the order in which they came.
    pub pages: Vec<Page>,
    /// The pages that were opened, and not read.
    pub failed: Vec<FailedUrl>,
    /// The pages that were read only in part, such as a damaged PDF.
    pub partial: Vec<FailedUrl>,
    /// The sitemaps and `llms.txt` files that could not be used, or not to their end.
    pub unused_lists: Vec<FailedUrl>,
    /// The addresses that were still to be opened when the number of pages or the time ran out.
    pub not_reached: Vec<String>,
    /// The links that were left because they may act, such as by signing out or deleting.
    pub not_followed: Vec<String>,
    /// What the pages were not let send, each as a method and an address.
    pub not_sent: Vec<String>,
    /// How many addresses `robots.txt` forbids.
    pub forbidden: usize,
    /// The folder with a file for each page.
    pub saved_to: Option<PathBuf>,
    /// The passages that match the query, as Markdown.
    pub passages: Option<String>,
}

/// An address that a crawl could not use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FailedUrl {
    /// As it was asked for.
    pub url: String,
    /// The HTTP status, if that was the fault.
    pub status: Option<u16>,
    /// In words.
    pub reason: String,
}

/// A file that a call has written.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SavedFile {
    /// Its absolute path.
    #[serde(rename = "saved_to")]
    pub path: PathBuf,
    /// What a state file could not hold, a sentence for each kind.
    #[serde(default)]
    pub left_out: Vec<String>,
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
    /// The site under whose pages alone it is sent, if it is partitioned.
    pub partition_key: Option<String>,
}
