//! Tools for tabs, sessions and the server itself.

use std::sync::Arc;

use futures::FutureExt;
use serde_json::json;

use super::{Run, Tool};
use crate::browser::{Answer, Browser, Session, Tab};
use crate::content::text::{count, quote_clipped};
use crate::error::Result;

pub const LIST_TABS: Tool = Tool::new(
    "list_tabs",
    "The session's tabs, and those of an attached browser. Any tool takes a tab_id, and makes that tab the current one.",
    "list-tabs",
    Run::Session(|_, session, _| async move { Ok(json!({"tabs": session.list_tabs().await?}).into()) }.boxed()),
)
.reads();

pub const STATS: Tool = Tool::new(
    "stats",
    "The tab's URL, the URLs it has visited, and how many refs it has.",
    "stats",
    Run::Page(|actor, _| async move { Ok(actor.stats()) }.boxed()),
)
.reads();

pub const CLOSE_TAB: Tool = Tool::new(
    "close_tab",
    "Close a tab, even a stuck one.",
    "close-tab --tab-id t2",
    Run::Tab(|session, tab, _| close_tab(session, tab).boxed()),
);

async fn close_tab(session: &Session, tab: &Tab) -> Result<Answer> {
    let rest = session
        .close_tab(tab)
        .await
        .map_or("no tab is left".into(), |id| format!("the current tab is now {id}"));
    Ok(format!("closed tab {} ({}); {rest}", tab.id(), tab.url()).into())
}

pub const CLOSE_SESSION: Tool = Tool::new(
    "close_session",
    "Close a session's tabs and forget its cookies. A session is made by naming it in any call.",
    "close-session --session shop",
    Run::Session(|browser, session, _| close_session(browser, session).boxed()),
);

async fn close_session(browser: &Browser, session: &Arc<Session>) -> Result<Answer> {
    let closed = browser.close_session(session).await;
    let ids = if closed.is_empty() { String::new() } else { format!(": {}", closed.join(", ")) };
    Ok(format!(
        "closed session {} with {}{ids}",
        quote_clipped(&session.name, 80),
        count(closed.len(), "tab")
    )
    .into())
}

pub const HEALTH: Tool = Tool::new(
    "health",
    "The engine, whether it is connected, and the number of tabs. Starts no browser.",
    "health",
    Run::Session(|browser, _, _| async move { Ok(browser.health().into()) }.boxed()),
)
.reads();
