//! A browser, and the tabs that it has.

use std::sync::Arc;

use serde_json::json;

use super::tab::{ask, data};
use super::{Error, LaunchOptions, Tab};
use crate::browser::{self, Client, Options, TabEntry};
use crate::content::search::Hit;
use crate::render::Data;

/// A browser that was launched or attached to. A launched one ends with the process at the latest.
pub struct Browser {
    client: Arc<Client>,
}

impl Browser {
    /// Starts the first engine that is installed, without a window and with a fresh profile.
    pub async fn launch() -> Result<Self, Error> {
        Self::launch_with(LaunchOptions::new()).await
    }

    /// Starts a browser as `options` say.
    pub async fn launch_with(options: LaunchOptions) -> Result<Self, Error> {
        Self::start(options.resolve(None).map_err(Error::plain)?).await
    }

    /// Attaches to a running browser at `9222`, `host:9222`, an http(s) or ws(s) URL, or a profile folder.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::connect_with(address, LaunchOptions::new()).await
    }

    /// Attaches as `options` say. Host rules, a proxy and a fingerprint need a launched browser, and are refused.
    pub async fn connect_with(address: &str, options: LaunchOptions) -> Result<Self, Error> {
        Self::start(options.resolve(Some(address)).map_err(Error::plain)?).await
    }

    async fn start(options: Options) -> Result<Self, Error> {
        let browser = browser::Browser::new(options);
        browser.connect().await.map_err(Error::plain)?;
        Ok(Self { client: Arc::new(Client::lifelong(&browser)) })
    }

    /// Opens a URL in a new tab, and waits for its page to settle.
    pub async fn open(&self, url: &str) -> Result<Tab, Error> {
        let session = self.client.session(None).map_err(Error::plain)?;
        let opened = session.open_tab().map_err(Error::plain)?;
        let tab = self.tab(opened.id());
        let outcome = tab.goto(url).await;
        if outcome.is_err() {
            session.close_tab(&opened).await;
        }
        outcome.map(|_| tab)
    }

    /// The open tabs, popups included, and those of an attached browser.
    pub async fn tabs(&self) -> Result<Vec<TabEntry>, Error> {
        data!(Tabs, ask(&self.client, "list_tabs", json!({})))
    }

    /// The tab with an id from [`Self::tabs`] or [`Outcome::new_tabs`](super::Outcome::new_tabs). If there is none, its
    /// calls fail.
    pub fn tab(&self, id: &str) -> Tab {
        Tab::new(self.client.clone(), id.into())
    }

    /// Searches the web in a hidden tab.
    pub async fn search(&self, words: &str) -> Result<Vec<Hit>, Error> {
        data!(SearchResults, ask(&self.client, "search", json!({"text": words})))
    }

    /// Ends a launched browser. In an attached one, it closes only the tabs that were opened here.
    pub async fn close(self) {
        self.client.browser.shut_down().await;
    }
}
