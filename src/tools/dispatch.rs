//! Takes a call from either front to its session, its tab and its tool.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use serde_json::{Map, Value};

use super::arguments::Call;
use super::{Run, Tool, batch};
use crate::browser::{Answer, Browser};
use crate::error::{Error, Result};

/// Nothing is awaited before the call has its place in its tab's queue, so calls keep the order in
/// which they are first polled. Dropping the future cancels the call.
pub async fn dispatch(browser: &Browser, tool: &Tool, arguments: Map<String, Value>) -> Result<Answer> {
    let outcome = AssertUnwindSafe(run(browser, tool, arguments)).catch_unwind().await;
    outcome.unwrap_or_else(|_| {
        Err(Error::Lost(format!("{} met an internal error. Other calls still work.", tool.name)))
    })
}

async fn run(browser: &Browser, tool: &Tool, arguments: Map<String, Value>) -> Result<Answer> {
    let call = Call::new(tool, arguments, browser.options())?;
    let session = browser.session(call.session.as_deref())?;
    let id = call.tab_id.as_deref();
    match tool.run {
        Run::Session(run) => run(browser, &session, call).await,
        Run::Tab(run) => run(&session, &*session.tab(id)?, call).await,
        Run::Page(run) if tool.needs_no_page => match session.tab_if_any(id)? {
            Some(tab) => tab.run(move |actor| run(actor, call)).await,
            None => session.scratch_tab().run(move |actor| run(actor, call)).await,
        },
        Run::Page(run) => {
            let opens = call.url.is_some() || batch::opens_url(tool, &call, browser.options())?;
            let tab = if opens { session.tab_to_navigate(id)? } else { session.tab(id)? };
            tab.run(move |actor| run(actor, call)).await
        }
    }
}
