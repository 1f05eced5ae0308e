//! Where every front hands in a call: admits it, finds its tab, runs it, renders it and conceals secrets.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use serde_json::{Map, Value};

use super::step::Step;
use super::{Run, TabNeed, Tool, actions, approval, conceal, handoff, logs};
use crate::browser::answer::Answer;
use crate::browser::failure::Result;
use crate::browser::tab::{Meter, TabFacts};
use crate::browser::{Browser, Client, HIDDEN_TAB, Session, Tab};
use crate::error::{Error, ErrorKind};
use crate::os;
use crate::render::{self, Reply, Wish};
use crate::timing::TIMING;

#[derive(Clone, Default)]
pub struct CallOptions {
    pub tab: TabChoice,
    /// Fill in [`Reply::data`].
    pub wants_data: bool,
    pub meter: Meter,
    /// Where the client reaches the live view, if that is not on loopback.
    pub view_origin: Option<String>,
    /// Without one, a call that meets a guard's question answers with its link.
    pub asker: Option<approval::Asker>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum TabChoice {
    /// The tab that is named, which becomes the current one, or else the current one.
    #[default]
    Usual,
    /// The tab that is named. The current one stays as it is.
    Aside,
    /// A hidden tab of the call's own, beside whatever else the session does.
    Hidden,
}

pub async fn call(client: &Client, tool: &str, arguments: Value) -> Reply {
    call_with(client, tool, arguments, CallOptions::default()).await
}

/// With [`Reply::data`].
pub async fn call_for_data(client: &Client, tool: &str, arguments: Value) -> Reply {
    call_with(client, tool, arguments, CallOptions { wants_data: true, ..CallOptions::default() }).await
}

/// Nothing is awaited before the call has its place in its tab's queue, so calls keep the order in
/// which they are first polled. Dropping the future cancels the call.
pub async fn call_with(client: &Client, tool: &str, arguments: Value, options: CallOptions) -> Reply {
    let arguments = if let Value::Object(arguments) = arguments { arguments } else { Default::default() };
    match client.options.guards.is_on() {
        true => Box::pin(approval::call(client, tool, arguments, options)).await,
        false => call_now(client, tool, arguments, options).await,
    }
}

pub(super) async fn call_now(
    client: &Client,
    tool: &str,
    arguments: Map<String, Value>,
    options: CallOptions,
) -> Reply {
    let wish = Wish { verdict: super::find(tool).is_some_and(Tool::acts), data: options.wants_data };
    let session =
        arguments.get("session").and_then(Value::as_str).filter(|name| !name.is_empty()).map(String::from);
    let shown = super::find(tool).map(|tool| Shown {
        browser: &client.browser,
        number: client.browser.activity.lock().begin(tool.name),
    });
    client.options.secrets.refresh();
    let work = async {
        let mut step = Step::admit(tool, arguments, &client.options)?;
        (step.call.meter, step.call.view_origin) = (options.meter, options.view_origin);
        step.call.browser = Arc::downgrade(&client.browser);
        // Unboxed, this large future would be part of every caller's, and overflow a 2 MiB stack in a debug build.
        Box::pin(route(client, step, options.tab)).await
    };
    let mut reply = finish(client, tool, work, wish).await;
    if let Some(session) = client.existing_session(session.as_deref()) {
        render::approval::add_unsent(&mut reply, &session.approvals.take_untold());
        reply = conceal::typed(&session.typed.lock().masker, reply);
    }
    shown.inspect(|shown| shown.end(&reply));
    reply
}

/// A call as the live view lists it.
struct Shown<'a> {
    browser: &'a Browser,
    number: u64,
}

impl Shown<'_> {
    fn end(&self, reply: &Reply) {
        let tab_id = reply.facts.page.as_ref().map(|page| page.tab_id.clone()).filter(|id| id != HIDDEN_TAB);
        self.browser.activity.lock().end(
            self.number,
            reply.facts.verdict,
            reply.is_error(),
            tab_id,
            &reply.text,
        );
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.browser.activity.lock().end(self.number, None, true, None, "The call was cancelled.");
    }
}

async fn finish(
    client: &Client,
    tool: &str,
    work: impl Future<Output = Result<Answer>>,
    wish: Wish,
) -> Reply {
    let began = Instant::now();
    let reply = AssertUnwindSafe(async { render::reply(work.await, wish) }).catch_unwind().await;
    if began.elapsed() > TIMING.heavy_call {
        tokio::task::spawn_blocking(os::return_free_memory);
    }
    let broken = |_| Error::Internal(format!("{tool} met an internal error. Other calls still work.")).into();
    conceal::reply(&client.options.secrets.now(), reply.unwrap_or_else(broken))
}

async fn route(client: &Client, mut step: Step, choice: TabChoice) -> Result<Answer> {
    let session = client.session(step.call.session.as_deref())?;
    let _busy = session.busy();
    step.call.seen = client.seen_in(&session);
    *session.caller.lock() = client.options.clone();
    let id = step.call.tab_id.clone();
    let tab = || match (choice, id.as_deref()) {
        (TabChoice::Aside, Some(id)) => session.live_tab(id).ok_or(Error::TabClosed),
        (_, id) => session.tab(id),
    };
    let free = |tab: Arc<Tab>| tab.check_not_reserved().map(|()| tab);
    let tab = match step.tool.run {
        Run::Server(run) => return Ok(run(&client.browser).await?.into()),
        Run::Session(run) => return Ok(run(&client.browser, &session, step.call).await?.into()),
        Run::Tab(run) => {
            let tab = free(tab()?)?;
            if step.tool.name != handoff::HANDOFF.name {
                tab.check_not_held()?;
            }
            return Ok(run(&session, &tab, step.call).await?.into());
        }
        Run::Log(read) => {
            let tab = tab()?;
            tab.state().read(TabFacts::off_limits).map_or(Ok(()), Err)?;
            return Ok(logs::read(read, &session, &tab, step.call).await?.into());
        }
        Run::Dialog => return actions::answer_dialog(&session, &*free(tab()?)?, step.call).await,
        _ if choice == TabChoice::Hidden || step.tool.tab == TabNeed::Hidden => None,
        _ if step.call.has("crawl") && step.opens_url() => None,
        _ if step.tool.tab == TabNeed::New => return run_in_new_tab(&session, step).await,
        _ if step.tool.tab == TabNeed::Any => session.tab_if_any(id.as_deref())?,
        _ if step.opens_url() => Some(session.tab_to_navigate(id.as_deref())?),
        _ => Some(tab()?),
    };
    let tab = tab.map(free).transpose()?;
    if let Some(tab) = tab.as_ref().filter(|_| step.tool.name == actions::WAIT.name)
        && let Some(still_at_it) = handoff::await_person(tab, &mut step.call).await
    {
        return Ok(still_at_it.into());
    }
    match tab {
        Some(tab) => step.run_in(&session, &tab).await,
        None => step.run_in(&session, &session.scratch_tab()).await,
    }
}

/// A tab whose address cannot be opened is not left behind.
async fn run_in_new_tab(session: &Arc<Session>, step: Step) -> Result<Answer> {
    let tab = session.open_tab()?;
    let outcome = step.run_in(session, &tab).await;
    let is_final = |kind| matches!(kind, ErrorKind::Navigation | ErrorKind::Blocked | ErrorKind::Unsupported);
    if outcome.as_ref().is_err_and(|failure| is_final(failure.kind())) {
        session.close_tab(&tab).await;
    }
    outcome
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::browser::Options;

    #[tokio::test]
    async fn a_panic_is_that_calls_error_alone() {
        let client = Client::lifelong(&Browser::new(Options::usual().unwrap()));
        let broken = finish(&client, "health", async { panic!("a mistake") }, Wish::default()).await;
        assert_eq!(broken.facts.kind, Some(ErrorKind::Internal));
        assert!(!call(&client, "health", json!({})).await.is_error());
    }
}
