//! Tools for tabs, sessions and the server itself.

use std::sync::Arc;

use futures::FutureExt;

use super::step::Turn;
use super::{Run, Tool, flow};
use crate::browser::answer::{Body, Structured};
use crate::browser::failure::{ClosedTab, Result};
use crate::browser::{Browser, Session, Tab, read};

pub const LIST_TABS: Tool = Tool::new(
    "list_tabs",
    "The session's tabs, and those of an attached browser. Any tool takes a tab_id, and makes that tab the current one.",
    "list-tabs",
    Run::Session(|_, session, _| async move { Ok(Structured::Tabs(session.list_tabs().await?).into()) }.boxed()),
)
.reads();

pub const STATS: Tool = Tool::new(
    "stats",
    "The tab's URL, the URLs it has visited, and how many refs it has.",
    "stats",
    Run::Page(|turn, _| stats(turn).boxed()),
)
.reads();

async fn stats(turn: Turn<'_>) -> Result<Body> {
    let (tree, refs) = turn.parts.for_reading();
    Ok(Structured::Stats(read::stats(tree, refs)).into())
}

pub const CLOSE_TAB: Tool = Tool::new(
    "close_tab",
    "Close a tab, even a stuck one.",
    "close-tab --tab-id t2",
    Run::Tab(|session, tab, _| close_tab(session, tab).boxed()),
);

async fn close_tab(session: &Session, tab: &Tab) -> Result<Body> {
    flow::record_closing(session, tab.state());
    close(session, tab).await
}

pub(super) async fn close(session: &Session, tab: &Tab) -> Result<Body> {
    let current = session.close_tab(tab).await;
    Ok(Body::TabClosed(ClosedTab { tab: tab.state().name(), current }))
}

pub const CLOSE_SESSION: Tool = Tool::new(
    "close_session",
    "Close a session's tabs and forget its cookies. A session is made by naming it in any call.",
    "close-session --session shop",
    Run::Session(|browser, session, _| close_session(browser, session).boxed()),
);

async fn close_session(browser: &Browser, session: &Arc<Session>) -> Result<Body> {
    let unsent = session.approvals.take_outstanding();
    Ok(Body::SessionClosed { tabs: browser.close_session(session).await, name: session.name.clone(), unsent })
}

pub const HEALTH: Tool = Tool::new(
    "health",
    "The engine, whether it is connected, and the number of tabs. Starts no browser.",
    "health",
    Run::Session(|browser, _, _| {
        async move { Ok(Structured::Health(browser.health().await).into()) }.boxed()
    }),
)
.reads();
