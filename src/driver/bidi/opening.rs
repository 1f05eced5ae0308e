//! Opens a tab, also in a browser that never answers `browsingContext.create`, as Camoufox may not.

use std::sync::Arc;

use serde_json::json;
use tokio::time::{sleep, timeout};

use super::contexts::ContextInfo;
use super::page::BidiPage;
use super::{Bidi, script};
use crate::driver::fields::{messages, parse};
use crate::engine::Observer;
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::Pending;

const OPEN_BLANK: &str = "() => void window.open('about:blank', '_blank', 'noopener')";

messages! {
    struct NewTab {
        context: Option<String>,
    }
}

impl Bidi {
    pub(super) async fn open_tab(&self, context: &str, observer: Arc<dyn Observer>) -> Result<Arc<BidiPage>> {
        // Only the front tab of a window is drawn, so each gets its own where nobody sees them.
        let kind = if self.setup.shared_with_person { "tab" } else { "window" };
        let create = || self.send("browsingContext.create", json!({"type": kind, "userContext": context}));
        let drive = |id: String| {
            let page = BidiPage::new(self, &id);
            self.register(&page, observer);
            page
        };
        if self.setup.owned {
            return created(&create().await?).map(drive);
        }
        // One at a time, or two calls could take the same blank tab.
        let mut hangs = self.creation_hangs.lock().await;
        let mut creating = create();
        let limit = if *hangs { TIMING.tab_creation_after_hang } else { TIMING.tab_creation };
        let fallback = async {
            sleep(limit).await;
            timeout(TIMING.blank_tab, self.blank_tab(context)).await.unwrap_or_else(|_| Err(no_tab()))
        };
        let (id, fell_back) = tokio::select! {
            biased;
            reply = &mut creating => (reply.and_then(|reply| created(&reply)), false),
            id = fallback => (id, true),
        };
        *hangs = fell_back;
        self.registry.lock().scripted_opener = None;
        if fell_back {
            self.close_if_late(creating, id.as_ref().ok().cloned());
        }
        id.map(drive)
    }

    /// A blank tab that nobody drives: one that is there, or else one that a page is made to open.
    async fn blank_tab(&self, context: &str) -> Result<String> {
        let mut asked = false;
        loop {
            let tabs = self.tabs(context).await?;
            let is_free = |tab: &&ContextInfo| tab.url == "about:blank" && !self.is_driven(tab);
            if let Some(tab) = tabs.iter().rfind(is_free) {
                return Ok(tab.context.clone());
            }
            // The browser's own pages run no scripts of ours.
            let openers = tabs.iter().filter(|tab| self.is_driven(tab) || tab.url.starts_with("http"));
            if !asked && let Some(scripted_opener) = openers.max_by_key(|tab| self.is_driven(tab)) {
                asked = true;
                let scripted_opener = scripted_opener.context.clone();
                let mut params = script::isolated_call(&scripted_opener, OPEN_BLANK, json!([]));
                params["userActivation"] = true.into();
                self.registry.lock().scripted_opener = Some(scripted_opener);
                self.send("script.callFunction", params);
            }
            sleep(TIMING.blank_tab_poll).await;
        }
    }

    /// A browser that was only slow must not be left with a tab too many.
    fn close_if_late(&self, creating: Pending, taken: Option<String>) {
        let me = self.me.clone();
        tokio::spawn(async move {
            if let Ok(id) = creating.await.and_then(|reply| created(&reply))
                && Some(&id) != taken.as_ref()
                && let Some(bidi) = me.upgrade().filter(|bidi| bidi.registry.lock().page(&id).is_none())
            {
                bidi.send("browsingContext.close", json!({"context": id}));
            }
        });
    }
}

fn created(reply: &str) -> Result<String> {
    parse::<NewTab>(reply).unwrap_or_default().context.ok_or_else(no_tab)
}

fn no_tab() -> Error {
    Error::Unsupported(
        "The browser does not open a tab when asked, and this session has none to open one from. Leave out \
         session, or open a blank tab in the browser."
            .into(),
    )
}
