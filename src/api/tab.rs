//! A tab: reading it, and setting its session up.

use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::browser::Client;
use crate::browser::read::{Link, Request, Stats};
use crate::error;
use crate::render::json::merged;
use crate::render::{ConsoleMessage, Cookie, Crawled, Data, Level, Reply, RequestDetail, Rows, SavedFile};
use crate::tools;

/// An open tab. It does one thing at a time, in the order asked.
pub struct Tab {
    caller: Arc<Caller>,
    id: String,
}

pub(super) struct Caller {
    pub client: Client,
    pub asker: Option<tools::Asker>,
}

pub(super) async fn ask(caller: &Caller, tool: &str, arguments: Value) -> Result<Reply, Error> {
    let options = tools::CallOptions { wants_data: true, asker: caller.asker.clone(), ..Default::default() };
    let reply = tools::call_with(&caller.client, tool, arguments, options).await;
    if reply.is_error() { Err(Error::of(reply)) } else { Ok(reply) }
}

/// The data of a call that is to give this variant. A dialog may have interrupted it instead.
macro_rules! data {
    ($variant:ident, $call:expr) => {{
        let reply = $call.await?;
        if let Data::$variant(data) = reply.data { Ok(data) } else { Err(Error::of(reply)) }
    }};
}
pub(super) use data;

impl Tab {
    pub(super) fn new(caller: Arc<Caller>, id: String) -> Self {
        Self { caller, id }
    }

    /// `arguments` are objects, whose fields are put together.
    pub(super) async fn ask<const N: usize>(
        &self,
        tool: &str,
        arguments: [Value; N],
    ) -> Result<Reply, Error> {
        ask(&self.caller, tool, merged(arguments.into_iter().chain([json!({"tab_id": self.id})])).into())
            .await
    }

    /// Such as `t1`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Closes the tab. Dropping it leaves it open until the browser is closed.
    pub async fn close(self) -> Result<(), Error> {
        self.ask("close_tab", []).await.map(drop)
    }

    /// The page, or a part of it, as the lines of its tree.
    pub async fn tree(&self, options: TreeOptions) -> Result<Tree, Error> {
        let reply = self.ask("snapshot", [json!({"max_chars": 0}), options.0.into()]).await?;
        match (reply.facts.page.clone(), reply) {
            (Some(page), Reply { data: Data::Tree { nodes, next_offset }, text, .. }) => {
                Ok(Tree { page, nodes, next_offset, text })
            }
            (_, reply) => Err(Error::of(reply)),
        }
    }

    /// The rendered page, or a part of it, as Markdown.
    pub async fn markdown(&self, options: MarkdownOptions) -> Result<Markdown, Error> {
        let reply = self.ask("markdown", [json!({"max_chars": 0}), options.0.into()]).await?;
        match (reply.facts.page.clone(), reply) {
            (
                Some(page),
                Reply {
                    data: Data::Markdown { text, next_offset } | Data::Crawl { text, next_offset, .. },
                    ..
                },
            ) => Ok(Markdown { page, text, next_offset }),
            (_, reply) => Err(Error::of(reply)),
        }
    }

    /// Follows links from this tab's page in hidden tabs, and reads at most `pages` pages. It runs signed out unless
    /// [`MarkdownOptions::signed_in`] is set.
    pub async fn crawl(&self, pages: u32, options: MarkdownOptions) -> Result<Crawled, Error> {
        let reply = self.ask("markdown", [options.0.into(), json!({"crawl": pages})]).await?;
        if let Data::Crawl { crawled, .. } = reply.data { Ok(*crawled) } else { Err(Error::of(reply)) }
    }

    /// The rows of the page's main table, grid or list, or of the target's.
    pub async fn extract(&self, options: ExtractOptions) -> Result<Rows, Error> {
        data!(Rows, self.ask("extract", [options.0.into()]))
    }

    /// All of the page's links, in frames too.
    pub async fn links(&self) -> Result<Vec<Link>, Error> {
        data!(Links, self.ask("links", []))
    }

    /// An image of the viewport, the page or an element. [`Self::save_screenshot`] keeps a large one's size.
    pub async fn screenshot(&self, options: ScreenshotOptions) -> Result<Image, Error> {
        let mut reply = self.ask("screenshot", [options.0.into()]).await?;
        reply.image.take().map(|(bytes, mime)| Image { bytes, mime }).ok_or_else(|| Error::of(reply))
    }

    /// Writes a screenshot to a `.png` or `.jpg` file.
    pub async fn save_screenshot(
        &self,
        path: impl Into<SavePath>,
        options: ScreenshotOptions,
    ) -> Result<SavedFile, Error> {
        data!(Saved, self.ask("screenshot", [path.into().arguments("path"), options.0.into()]))
    }

    /// Prints the page to a `.pdf` file.
    pub async fn save_pdf(&self, path: impl Into<SavePath>) -> Result<SavedFile, Error> {
        data!(Saved, self.ask("pdf", [path.into().arguments("path")]))
    }

    /// Runs an expression, statements or a function in the page, and gives its awaited value. A value of over
    /// 20,000 characters as JSON is an error.
    pub async fn evaluate<T: DeserializeOwned>(&self, source: &str) -> Result<T, Error> {
        let unfit = |why| Error::plain(error::Error::Input(format!("The script's result {why}.")));
        let value = data!(Script, self.ask("evaluate", [json!({"expression": source})]))?
            .ok_or_else(|| unfit("is too long. Return less, or a slice of it".into()))?;
        T::deserialize(value).map_err(|cause| unfit(format!("is not of the type asked for: {cause}")))
    }

    /// The tab's requests, oldest first. `filter` is part of the URL, a method, a type, a status, or `failed`.
    pub async fn requests(&self, filter: Option<&str>) -> Result<Vec<Request>, Error> {
        data!(Requests, self.ask("network_requests", [json!({"filter": filter})]))
    }

    /// One request with its headers and bodies. `offset` counts characters of the response's body.
    pub async fn request(&self, id: u64, offset: usize) -> Result<RequestDetail, Error> {
        data!(Request, self.ask("network_requests", [json!({"id": id, "offset": offset})]))
    }

    /// Writes the requests to a `.har` file.
    pub async fn save_har(
        &self,
        path: impl Into<SavePath>,
        filter: Option<&str>,
    ) -> Result<SavedFile, Error> {
        data!(
            Saved,
            self.ask("network_requests", [path.into().arguments("har_path"), json!({"filter": filter})])
        )
    }

    /// The console messages and uncaught errors of at least this level, oldest first.
    pub async fn console(&self, least: Level) -> Result<Vec<ConsoleMessage>, Error> {
        data!(Console, self.ask("console", [json!({"level": least, "limit": u32::MAX})]))
    }

    /// Where the tab is and has been.
    pub async fn stats(&self) -> Result<Stats, Error> {
        data!(Stats, self.ask("stats", []))
    }

    /// Blocks every tab's requests that match: part of a URL, or a pattern with `*`. The newest rule wins.
    pub async fn block(&self, pattern: &str) -> Result<(), Error> {
        self.ask("route", [json!({"action": "block", "pattern": pattern})]).await.map(drop)
    }

    /// Answers those requests instead.
    pub async fn fulfill(&self, pattern: &str, response: Response) -> Result<(), Error> {
        self.ask("route", [json!({"action": "fulfill", "pattern": pattern}), response.0.into()])
            .await
            .map(drop)
    }

    /// Drops the rule with that pattern, or every rule.
    pub async fn clear_routes(&self, pattern: Option<&str>) -> Result<(), Error> {
        self.ask("route", [json!({"action": "clear", "pattern": pattern})]).await.map(drop)
    }

    /// Sets what every tab's pages see.
    pub async fn emulate(&self, emulation: Emulation) -> Result<(), Error> {
        self.ask("emulate", [emulation.0.into()]).await.map(drop)
    }

    /// Writes the cookies and storage to a `.json` file, as Playwright's `storageState`. See [`SavedFile::left_out`].
    pub async fn save_state(&self, path: impl Into<SavePath>) -> Result<SavedFile, Error> {
        data!(Saved, self.ask("state", [json!({"action": "save"}), path.into().arguments("path")]))
    }

    /// Loads such a file, or a `cookies.txt`. The outcome's notes say what was left out.
    pub async fn load_state(&self, path: impl AsRef<Path>) -> Result<Outcome, Error> {
        let reply =
            self.ask("state", [json!({"action": "load", "path": path.as_ref().to_string_lossy()})]).await?;
        Ok(Outcome::of(reply.text, reply.facts))
    }

    /// The cookies of all tabs, without their values.
    pub async fn cookies(&self) -> Result<Vec<Cookie>, Error> {
        data!(Cookies, self.ask("state", [json!({"action": "cookies"})]))
    }

    /// Clears the cookies and storage. In an attached browser this is refused.
    pub async fn clear_state(&self) -> Result<(), Error> {
        self.ask("state", [json!({"action": "clear"})]).await.map(drop)
    }
}
