//! A tab: reading it, and setting its session up.

use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::merged;
use super::*;
use crate::browser::Client;
use crate::browser::read::Stats;
use crate::error;
use crate::render::{ConsoleMessage, Data, Format, Level, Reply};
use crate::tools::{self, CallOptions};

/// An open tab. It does one thing at a time, in the order asked.
pub struct Tab {
    client: Arc<Client>,
    id: String,
}

pub(super) async fn ask(client: &Client, tool: &str, arguments: Value) -> Result<Reply, Error> {
    let reply =
        tools::call_with(client, tool, arguments, CallOptions { wants_data: true, ..CallOptions::default() })
            .await;
    if reply.is_error() { Err(Error::of(reply)) } else { Ok(reply) }
}

pub(super) fn read_json<T: DeserializeOwned>(reply: Reply) -> Result<T, Error> {
    if reply.format == Format::Text {
        return Err(Error::of(reply));
    }
    serde_json::from_str(&reply.text)
        .map_err(|cause| Error::plain(error::Error::Internal(format!("Unreadable answer: {cause}."))))
}

fn at(name: &str, path: &Path) -> Value {
    json!({name: path.to_string_lossy()})
}

impl Tab {
    pub(super) fn new(client: Arc<Client>, id: String) -> Self {
        Self { client, id }
    }

    /// `arguments` are objects, whose fields are put together.
    pub(super) async fn ask<const N: usize>(
        &self,
        tool: &str,
        arguments: [Value; N],
    ) -> Result<Reply, Error> {
        ask(&self.client, tool, merged(arguments.into_iter().chain([json!({"tab_id": self.id})])).into())
            .await
    }

    /// All items of a list that the tool gives a part at a time.
    async fn all<T: DeserializeOwned>(
        &self,
        tool: &str,
        list: &str,
        arguments: Value,
    ) -> Result<Vec<T>, Error> {
        let (mut all, mut offset) = (Vec::new(), Some(0));
        while let Some(from) = offset {
            let part: Value = read_json(self.ask(tool, [arguments.clone(), json!({"offset": from})]).await?)?;
            all.extend(read_json::<Vec<T>>(Reply::json(&part[list]))?);
            offset = part["pagination"]["next_offset"].as_u64().filter(|&next| next > from);
        }
        Ok(all)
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
            (Some(page), Reply { data: Data::Markdown { text, next_offset }, .. }) => {
                Ok(Markdown { page, text, next_offset })
            }
            (_, reply) => Err(Error::of(reply)),
        }
    }

    /// The rows of the page's main table, grid or list, or of the target's.
    pub async fn extract(&self, options: ExtractOptions) -> Result<Rows, Error> {
        read_json(self.ask("extract", [options.0.into()]).await?)
    }

    /// All of the page's links, in frames too.
    pub async fn links(&self) -> Result<Vec<Link>, Error> {
        self.all("links", "links", json!({"limit": u32::MAX})).await
    }

    /// An image of the viewport, the page or an element. [`Self::save_screenshot`] keeps a large one's size.
    pub async fn screenshot(&self, options: ScreenshotOptions) -> Result<Image, Error> {
        let mut reply = self.ask("screenshot", [options.0.into()]).await?;
        reply.image.take().map(|(bytes, mime)| Image { bytes, mime }).ok_or_else(|| Error::of(reply))
    }

    /// Writes a screenshot to a `.png` or `.jpg` file.
    pub async fn save_screenshot(
        &self,
        path: impl AsRef<Path>,
        options: ScreenshotOptions,
    ) -> Result<SavedFile, Error> {
        read_json(self.ask("screenshot", [at("path", path.as_ref()), options.0.into()]).await?)
    }

    /// Prints the page to a `.pdf` file.
    pub async fn save_pdf(&self, path: impl AsRef<Path>) -> Result<SavedFile, Error> {
        read_json(self.ask("pdf", [at("path", path.as_ref())]).await?)
    }

    /// Runs an expression, statements or a function in the page, and gives its awaited value. A value of over
    /// 20,000 characters as JSON is an error.
    pub async fn evaluate<T: DeserializeOwned>(&self, source: &str) -> Result<T, Error> {
        let answer: Value = read_json(self.ask("evaluate", [json!({"expression": source})]).await?)?;
        let unfit = |why| Error::plain(error::Error::Input(format!("The script's result {why}.")));
        if answer["truncated"] == true {
            return Err(unfit("is too long. Return less, or a slice of it".into()));
        }
        T::deserialize(&answer["result"])
            .map_err(|cause| unfit(format!("is not of the type asked for: {cause}")))
    }

    /// The tab's requests, oldest first. `filter` is part of the URL, a method, a type, a status, or `failed`.
    pub async fn requests(&self, filter: Option<&str>) -> Result<Vec<Request>, Error> {
        self.all("network_requests", "requests", json!({"filter": filter, "limit": u32::MAX})).await
    }

    /// One request with its headers and bodies. `offset` counts characters of the response's body.
    pub async fn request(&self, id: u64, offset: usize) -> Result<RequestDetail, Error> {
        read_json(self.ask("network_requests", [json!({"id": id, "offset": offset})]).await?)
    }

    /// Writes the requests to a `.har` file.
    pub async fn save_har(&self, path: impl AsRef<Path>, filter: Option<&str>) -> Result<SavedFile, Error> {
        read_json(
            self.ask("network_requests", [at("har_path", path.as_ref()), json!({"filter": filter})]).await?,
        )
    }

    /// The console messages and uncaught errors of at least this level, oldest first.
    pub async fn console(&self, least: Level) -> Result<Vec<ConsoleMessage>, Error> {
        let reply = self.ask("console", [json!({"level": least, "limit": u32::MAX})]).await?;
        if let Data::Console(messages) = reply.data { Ok(messages) } else { Err(Error::of(reply)) }
    }

    /// Where the tab is and has been.
    pub async fn stats(&self) -> Result<Stats, Error> {
        read_json(self.ask("stats", []).await?)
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

    /// Writes the cookies and `localStorage` to a `.json` file, as Playwright's `storageState`.
    pub async fn save_state(&self, path: impl AsRef<Path>) -> Result<SavedFile, Error> {
        read_json(self.ask("state", [json!({"action": "save"}), at("path", path.as_ref())]).await?)
    }

    /// Loads such a file, or a `cookies.txt`. The outcome's notes say what was left out.
    pub async fn load_state(&self, path: impl AsRef<Path>) -> Result<Outcome, Error> {
        let reply = self.ask("state", [json!({"action": "load"}), at("path", path.as_ref())]).await?;
        Ok(Outcome::of(reply.text, reply.facts))
    }

    /// The cookies of all tabs, without their values.
    pub async fn cookies(&self) -> Result<Vec<Cookie>, Error> {
        self.all("state", "cookies", json!({"action": "cookies"})).await
    }

    /// Clears the cookies and `localStorage`. In an attached browser this is refused.
    pub async fn clear_state(&self) -> Result<(), Error> {
        self.ask("state", [json!({"action": "clear"})]).await.map(drop)
    }
}
