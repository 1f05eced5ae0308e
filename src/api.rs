//! The public library: a third front over the tools.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::browser::{self, Client, Options, Target};
use crate::launch::Origin;
use crate::{error, tools};

/// Why a call failed. Its text says what happened, and what to do next.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(error::Error);

/// A browser that was launched or attached to. A launched one ends with the process at the latest.
pub struct Browser {
    client: Arc<Client>,
}

/// An open tab. It does one thing at a time, in the order asked.
pub struct Tab {
    client: Arc<Client>,
    id: String,
}

async fn call(client: &Client, tool: &str, mut arguments: Value) -> Result<String, Error> {
    let tool = tools::find(tool).ok_or(Error(error::Error::Stale))?;
    let arguments = arguments.as_object_mut().map(std::mem::take).unwrap_or_default();
    tools::dispatch(client, tool, arguments).await.map(|answer| answer.text).map_err(Error)
}

impl Browser {
    /// Starts the first engine that is installed, without a window and with a fresh profile.
    pub async fn launch() -> Result<Self, Error> {
        Self::start(Options::usual().map_err(Error)?).await
    }

    /// Attaches to a running browser at `9222`, `host:9222`, an http(s) or ws(s) URL, or a profile folder.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        let origin = Origin::Attach { address: address.into(), headers: Vec::new(), viewport: None };
        Self::start(Options { origin, ..Options::usual().map_err(Error)? }).await
    }

    async fn start(options: Options) -> Result<Self, Error> {
        let browser = browser::Browser::new(options);
        browser.connect().await.map_err(Error)?;
        Ok(Self { client: Arc::new(Client::lifelong(&browser)) })
    }

    /// Opens a URL in a new tab, and waits for its page to settle.
    pub async fn open(&self, url: &str) -> Result<Tab, Error> {
        let session = self.client.session(None).map_err(Error)?;
        let opened = session.open_tab().map_err(Error)?;
        let tab = Tab { client: self.client.clone(), id: opened.id().into() };
        let outcome = call(&self.client, "goto", json!({"tab_id": tab.id, "url": url})).await;
        if outcome.is_err() {
            session.close_tab(&opened).await;
        }
        outcome.map(|_| tab)
    }

    /// Ends a launched browser. In an attached one, it closes only the tabs that were opened here.
    pub async fn close(self) {
        self.client.browser.shut_down().await;
    }
}

impl Tab {
    /// The whole page as a tree, with a ref such as `[e3]` on all that can be acted on.
    pub async fn snapshot(&self) -> Result<String, Error> {
        call(&self.client, "snapshot", json!({"tab_id": self.id, "max_chars": 0})).await
    }

    /// Clicks a ref such as `e3`, or else the one element of that name, and gives what changed.
    pub async fn click(&self, target: &str) -> Result<String, Error> {
        let by = if Target::parse_ref(target).is_some() { "ref" } else { "name" };
        call(&self.client, "click", json!({"tab_id": self.id, by: target})).await
    }

    /// Closes the tab. Dropping it leaves it open until the browser is closed.
    pub async fn close(self) -> Result<(), Error> {
        call(&self.client, "close_tab", json!({"tab_id": self.id})).await.map(drop)
    }
}
