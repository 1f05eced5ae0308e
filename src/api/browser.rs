//! A browser, and the tabs that it has.

use std::sync::Arc;

use serde_json::json;

use super::tab::{Caller, ask, data};
use super::{Error, LaunchOptions, Tab};
use crate::browser::{self, Client, TabEntry};
use crate::content::search::Hit;
use crate::render::Data;

/// A browser that was launched or attached to. A launched one ends with the process at the latest.
pub struct Browser {
    caller: Arc<Caller>,
}

impl Browser {
    /// Starts the first engine that is installed, without a window and with a fresh profile.
    pub async fn launch() -> Result<Self, Error> {
        Self::launch_with(LaunchOptions::new()).await
    }

    /// Starts a browser as `options` say.
    pub async fn launch_with(options: LaunchOptions) -> Result<Self, Error> {
        Self::start(options, None).await
    }

    /// Attaches to a running browser at `9222`, `host:9222`, an http(s) or ws(s) URL, or a profile folder.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::connect_with(address, LaunchOptions::new()).await
    }

    /// Attaches as `options` say. Host rules, guards, a proxy and a fingerprint need a launched browser, and are refused.
    pub async fn connect_with(address: &str, options: LaunchOptions) -> Result<Self, Error> {
        Self::start(options, Some(address)).await
    }

    async fn start(options: LaunchOptions, address: Option<&str>) -> Result<Self, Error> {
        let asker = options.asker.clone();
        let browser = browser::Browser::new(options.resolve(address).map_err(Error::plain)?);
        browser.connect().await.map_err(Error::plain)?;
        Ok(Self { caller: Arc::new(Caller { client: Client::lifelong(&browser), asker }) })
    }

    /// Opens a URL in a new tab, and waits for its page to settle.
    pub async fn open(&self, url: &str) -> Result<Tab, Error> {
        let session = self.caller.client.session(None).map_err(Error::plain)?;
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
        data!(Tabs, ask(&self.caller, "list_tabs", json!({})))
    }

    /// The tab with an id from [`Self::tabs`] or [`Outcome::new_tabs`](super::Outcome::new_tabs). If there is none, its
    /// calls fail.
    pub fn tab(&self, id: &str) -> Tab {
        Tab::new(self.caller.clone(), id.into())
    }

    /// Searches the web in a hidden tab.
    pub async fn search(&self, words: &str) -> Result<Vec<Hit>, Error> {
        data!(SearchResults, ask(&self.caller, "search", json!({"text": words})))
    }

    /// Ends a launched browser. In an attached one, it closes only the tabs that were opened here.
    pub async fn close(self) {
        self.caller.client.browser.shut_down().await;
    }
}
