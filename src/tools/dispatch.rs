//! Takes a call from either front to its session, its tab and its tool.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures::FutureExt;
use serde_json::{Map, Value};

use super::arguments::Call;
use super::{Run, Tool, batch};
use crate::browser::{Answer, Browser, Client, Session, Tab};
use crate::error::{Error, Result};
use crate::os;
use crate::policy::secrets::Secrets;

/// A quicker one cannot have used much memory.
const HEAVY_CALL: Duration = Duration::from_millis(400);

/// Nothing is awaited before the call has its place in its tab's queue, so calls keep the order in
/// which they are first polled. Dropping the future cancels the call.
pub async fn dispatch(client: &Client, tool: &Tool, arguments: Map<String, Value>) -> Result<Answer> {
    let began = Instant::now();
    let outcome = AssertUnwindSafe(run(client, tool, arguments)).catch_unwind().await;
    if began.elapsed() > HEAVY_CALL {
        os::return_free_memory();
    }
    let broken =
        |_| Err(Error::Lost(format!("{} met an internal error. Other calls still work.", tool.name)));
    conceal(&client.browser.options().secrets, outcome.unwrap_or_else(broken))
}

fn conceal(secrets: &Secrets, outcome: Result<Answer>) -> Result<Answer> {
    let mut answer = outcome.map_err(|error| error.reworded(|text| secrets.conceal(text)))?;
    if !secrets.is_empty() && !answer.is_structured {
        answer.text = match serde_json::from_str(&answer.text).ok().filter(|_| answer.is_json) {
            Some(mut json) => {
                secrets.conceal_json(&mut json, false);
                json.to_string()
            }
            None => secrets.conceal(answer.text),
        };
    }
    Ok(answer)
}

async fn run(client: &Client, tool: &Tool, arguments: Map<String, Value>) -> Result<Answer> {
    let browser = &client.browser;
    let call = Call::new(tool, arguments, &client.options)?;
    let session = client.session(call.session.as_deref())?;
    let _busy = session.busy();
    let id = call.tab_id.as_deref();
    match tool.run {
        Run::Server(run) => run(browser).await,
        Run::Session(run) => run(browser, &session, call).await,
        Run::Tab(run) => run(&session, &*session.tab(id)?, call).await,
        Run::Page(run) if client.aside => {
            session.scratch_tab().run(call.options.clone(), move |actor| run(actor, call)).await
        }
        Run::Page(run) if tool.needs_no_page => match session.tab_if_any(id)? {
            Some(tab) => tab.run(call.options.clone(), move |actor| run(actor, call)).await,
            None => session.scratch_tab().run(call.options.clone(), move |actor| run(actor, call)).await,
        },
        Run::Page(run) => {
            let opens = call.url.is_some() || batch::opens_url(tool, &call)?;
            let tab = if opens { session.tab_to_navigate(id)? } else { session.tab(id)? };
            tab.run(call.options.clone(), move |actor| run(actor, call)).await
        }
    }
}

/// Runs a tool without arguments on a tab that is open, and leaves the current tab as it is.
pub async fn peek(browser: &Browser, session: &Session, tab: &Tab, tool: &Tool) -> Result<Answer> {
    let call = Call::new(tool, Map::new(), browser.options())?;
    let _busy = session.busy();
    let outcome = match tool.run {
        Run::Page(run) => tab.run(call.options.clone(), move |actor| run(actor, call)).await,
        Run::Tab(run) => run(session, tab, call).await,
        Run::Session(_) | Run::Server(_) => Err(Error::Input(format!("{} is not about a tab.", tool.name))),
    };
    conceal(&browser.options().secrets, outcome)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::browser::Options;
    use crate::tools::tabs::HEALTH;

    #[tokio::test]
    async fn a_panic_is_that_calls_error_alone() {
        let client = Client::lifelong(&Browser::new(Options::usual().unwrap()));
        let broken = Tool { run: Run::Session(|_, _, _| async { panic!("a mistake") }.boxed()), ..HEALTH };
        assert!(
            dispatch(&client, &broken, Map::new()).await.unwrap_err().to_string().contains("internal error")
        );
        assert!(dispatch(&client, &HEALTH, Map::new()).await.is_ok());
    }
}
