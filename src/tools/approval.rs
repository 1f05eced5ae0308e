//! Calls in a guarded browser. One stands still while a person is asked about a request, and may end its answer there.
//! It then goes on by itself, and `wait` gives its outcome.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::dispatch::{CallOptions, call_now};
use super::step::Step;
use super::{Run, actions, navigation};
use crate::browser::tab::{Approvals, Channel, StepUnderWay};
use crate::browser::{Client, Session};
use crate::policy::guards::{Choice, Question};
use crate::render::{Reply, approval};
use crate::{policy, view};

/// Puts a question to a person, and is given its link too. `None` if that came to nothing, so that the link is the answer.
pub type Asker = Arc<dyn Fn(Question, String) -> BoxFuture<'static, Option<Choice>> + Send + Sync>;

/// A call whose answer was that it waits.
struct Parked {
    number: u64,
    tool: String,
    outcome: Option<Reply>,
}

#[derive(Default)]
struct ParkedCalls(watch::Sender<VecDeque<Parked>>);

impl ParkedCalls {
    fn park(self: &Arc<Self>, tool: &str, work: BoxFuture<'static, Reply>) {
        let (calls, number) = (self.clone(), StepUnderWay::number());
        self.0.send_modify(|all| all.push_back(Parked { number, tool: tool.into(), outcome: None }));
        tokio::spawn(async move {
            let outcome = Some(work.await);
            calls.0.send_modify(|all| {
                if let Some(own) = all.iter_mut().find(|call| call.number == number) {
                    own.outcome = outcome;
                }
            });
        });
    }

    fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Waits until all have ended.
    async fn take(&self) -> Vec<(String, Reply)> {
        let _ = self.0.subscribe().wait_for(|all| all.iter().all(|call| call.outcome.is_some())).await;
        self.0
            .send_replace(VecDeque::new())
            .into_iter()
            .filter_map(|call| Some((call.tool, call.outcome?)))
            .collect()
    }
}

/// Withdraws a question whose call is cancelled while it is being put.
struct Asking<'a>(&'a Approvals, Option<String>);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.withdraw(|question| Some(&question.id) == self.1.as_ref());
    }
}

/// Does not poll `work` while a question is open, so that it does not judge a page whose requests are paused.
async fn between_questions(approvals: Arc<Approvals>, work: impl Future<Output = Reply>) -> Reply {
    let mut work = std::pin::pin!(work);
    loop {
        tokio::select! {
            biased;
            question = approvals.next_question() => approvals.until_closed(&question.id).await,
            reply = &mut work => return reply,
        }
    }
}

struct GuardedCall<'a> {
    client: &'a Client,
    session: &'a Arc<Session>,
    options: &'a CallOptions,
}

impl GuardedCall<'_> {
    async fn link(&self) -> Result<String, Reply> {
        let origin = match &self.options.view_origin {
            Some(origin) => origin.clone(),
            None => view::origin(&self.client.browser).await?,
        };
        Ok(self.session.approvals.key.link(&origin))
    }

    /// Gives what `work` gives, or else the answer that says what it waits for. `patience` is for a question that the
    /// agent has been told of already.
    async fn run<T>(&self, work: impl Future<Output = T>, patience: Duration) -> Result<T, Reply> {
        let (approvals, until, mut work) =
            (&self.session.approvals, Instant::now() + patience, std::pin::pin!(work));
        loop {
            let question = tokio::select! {
                biased;
                question = approvals.next_question() => question,
                outcome = &mut work => return Ok(outcome),
            };
            let earlier =
                approvals.put(if self.options.asker.is_some() { Channel::Direct } else { Channel::Answer });
            let link = self.link().await?;
            let putting = async {
                match (earlier, &self.options.asker) {
                    (None, Some(asker)) => {
                        let mut asking = Asking(approvals, Some(question.id.clone()));
                        let choice = asker(question.clone(), link.clone()).await;
                        asking.1 = None;
                        choice.is_some_and(|choice| approvals.answer(&question.id, choice).is_ok())
                    }
                    (Some(Channel::Direct), Some(_)) => std::future::pending().await,
                    (Some(_), _) => sleep_until(until).map(|()| false).await,
                    (None, None) => false,
                }
            };
            tokio::select! {
                biased;
                () = approvals.until_closed(&question.id) => {}
                _ = putting => {}
            }
            if approvals.question().is_some_and(|open| open.id == question.id) {
                approvals.put(Channel::Answer);
                return Err(approval::waiting(question, link, earlier.is_none()));
            }
        }
    }

    /// Whether the call leaves the page that the question is about.
    fn gives_up(&self, question: &Question, tool: &str, arguments: &Map<String, Value>) -> bool {
        let options = &self.client.options;
        let step = Step::admit(tool, arguments.clone(), options).ok();
        step.filter(|_| [navigation::GOTO.name, navigation::NAVIGATE.name].contains(&tool)).is_some_and(
            |step| {
                step.call.tab_id.is_none_or(|id| id == question.tab_id)
                    && step.call.url.is_some_and(|url| policy::hosts::admit(&options.origin, &url).is_ok())
            },
        )
    }

    async fn answer(&self, tool: &str, arguments: Map<String, Value>) -> Result<Reply, Reply> {
        let (approvals, parked) = (&self.session.approvals, self.session.extension::<ParkedCalls>());
        let is_wait = tool == actions::WAIT.name;
        match approvals.question_put(Channel::Answer) {
            Some(open) if self.gives_up(&open, tool, &arguments) => {
                approvals.withdraw(|question| question.id == open.id)
            }
            Some(open) if !is_wait => return Err(approval::refusal(open, self.link().await?)),
            _ => {}
        }
        let asked = arguments
            .get("timeout_ms")
            .and_then(|limit| limit.as_u64().or_else(|| limit.as_str()?.parse().ok()));
        let most = self.client.options.timeout.mul_f64(0.8);
        let patience = if is_wait {
            asked.map_or(most, |asked| Duration::from_millis(asked).min(most))
        } else {
            Duration::ZERO
        };
        let mut earlier = Vec::new();
        if !parked.is_empty() {
            earlier = self.run(parked.take(), patience).await.map_err(|waiting| match is_wait {
                true => waiting,
                false => approval::not_begun(waiting),
            })?;
        }
        let is_plain = |(name, value): (&String, &Value)| {
            ["timeout_ms", "session", "tab_id", "query", "max_chars"].contains(&&**name)
                || value.is_null()
                || value == ""
        };
        let has_failed = earlier.last().is_some_and(|(_, reply)| reply.is_error());
        let last =
            (is_wait && (has_failed || arguments.iter().all(is_plain))).then(|| earlier.pop()).flatten();
        let tell_earlier = move |mut reply: Reply| {
            earlier
                .into_iter()
                .rev()
                .for_each(|(tool, outcome)| approval::add_earlier(&mut reply, &tool, &outcome));
            reply
        };
        if let Some((_, reply)) = last {
            return Ok(tell_earlier(reply));
        }
        let (client, options, name) =
            (self.client.sibling(self.client.options.clone()), self.options.clone(), tool.to_owned());
        let work = async move { call_now(&client, &name, arguments, options).await };
        let mut work = between_questions(approvals.clone(), work).boxed();
        let outcome = self.run(&mut work, Duration::ZERO).await.inspect_err(|_| parked.park(tool, work));
        Ok(tell_earlier(outcome.unwrap_or_else(|waiting| waiting)))
    }
}

pub(super) async fn call(
    client: &Client,
    tool: &str,
    arguments: Map<String, Value>,
    options: CallOptions,
) -> Reply {
    let uses_page = super::find(tool).is_some_and(|tool| match tool.run {
        Run::Action(_) | Run::Page(_) | Run::Batch | Run::Dialog => true,
        Run::Tab(_) | Run::Session(_) => {
            [super::flow::FLOW.name, super::handoff::HANDOFF.name].contains(&tool.name)
        }
        Run::Log(_) | Run::Server(_) => false,
    });
    let named = arguments.get("session").and_then(Value::as_str).filter(|name| !name.is_empty());
    let Some(session) = uses_page.then(|| client.session(named).ok()).flatten() else {
        return call_now(client, tool, arguments, options).await;
    };
    let _busy = session.busy();
    let call = GuardedCall { client, session: &session, options: &options };
    call.answer(tool, arguments).await.unwrap_or_else(|reply| reply)
}

/// Takes a person's answer to a question that a call has ended with, and gives that call's outcome. `None` is no answer.
pub async fn resume(
    client: &Client,
    id: &str,
    choice: impl FnOnce(&Question) -> Option<Choice>,
    options: CallOptions,
) -> Reply {
    let sessions = client.browser.sessions();
    let Some(session) = sessions.iter().find(|session| session.approvals.has_put(id)) else {
        return approval::ended();
    };
    if let Some(choice) = session.approvals.question().filter(|open| open.id == id).as_ref().and_then(choice)
        && let Err(error) = session.approvals.answer(id, choice)
    {
        return error.into();
    }
    let (_busy, parked) = (session.busy(), session.extension::<ParkedCalls>());
    match (GuardedCall { client, session, options: &options }).run(parked.take(), Duration::ZERO).await {
        Ok(mut outcomes) => {
            let mut reply = outcomes.pop().map_or_else(approval::ended, |(_, reply)| reply);
            outcomes
                .iter()
                .rev()
                .for_each(|(tool, outcome)| approval::add_earlier(&mut reply, tool, outcome));
            reply
        }
        Err(waiting) => waiting,
    }
}
