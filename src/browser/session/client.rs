//! Whoever makes calls, and so has a default session of its own.

use std::sync::Arc;

use parking_lot::Mutex;

use super::browser::DEFAULT_SESSION;
use super::{Browser, Options, Session};
use crate::content::tree::Seen;
use crate::error::Result;

pub struct Client {
    pub browser: Arc<Browser>,
    /// The server's, but for a command line, which brings its own folders and limits.
    pub options: Arc<Options>,
    /// The name under which the server keeps its default session, which no other client can guess.
    own: String,
    closes_session: bool,
}

impl Client {
    /// One that stays for as long as the browser does.
    pub fn lifelong(browser: &Arc<Browser>) -> Self {
        let client = Self::passing(browser, Self::fresh_name());
        browser.pin(&client.own);
        client
    }

    /// One of many, whose session is closed when it is dropped.
    pub fn connected(browser: &Arc<Browser>) -> Self {
        let mut client = Self::lifelong(browser);
        client.closes_session = true;
        client
    }

    /// One that is there for a single call. Its session lasts until it has been idle too long.
    pub fn passing(browser: &Arc<Browser>, own: String) -> Self {
        Self { browser: browser.clone(), options: browser.options().clone(), own, closes_session: false }
    }

    /// One that shares this one's default session.
    pub fn sibling(&self, options: Arc<Options>) -> Self {
        Self { browser: self.browser.clone(), options, own: self.own.clone(), closes_session: false }
    }

    /// For a call over HTTP, whose files are closed to the server's other clients unless they name the same session.
    pub fn with_own_files(&self, session: Option<&str>) -> Self {
        let files = self.options.files.owned_by(&[&self.own, self.name_for(session)]);
        self.sibling(Arc::new(Options { files, ..(*self.options).clone() }))
    }

    pub fn fresh_name() -> String {
        format!("s{}", uuid::Uuid::new_v4().simple().to_string().split_off(20))
    }

    fn name_for<'a>(&'a self, named: Option<&'a str>) -> &'a str {
        let named = named.or(self.options.session.as_deref());
        named.filter(|name| *name != DEFAULT_SESSION).unwrap_or(&self.own)
    }

    pub fn session(&self, named: Option<&str>) -> Result<Arc<Session>> {
        let name = self.name_for(named);
        self.browser.session(name, name == self.own)
    }

    /// What it has been shown of a session's pages.
    pub fn seen_in(&self, session: &Session) -> Arc<Mutex<Seen>> {
        session.seen_by(&self.own)
    }

    pub fn existing_session(&self, named: Option<&str>) -> Option<Arc<Session>> {
        self.browser.existing_session(self.name_for(named))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if self.closes_session {
            self.browser.unpin_and_close(&self.own);
        }
    }
}
