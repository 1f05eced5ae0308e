//! The one path of a step, whether it comes alone from a front or in a batch.
//!
//! A [`Step`] exists only once the policy has admitted it, and [`Step::run`] alone does one on a page.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::oneshot;
use tokio::time::Instant;
use url::Url;

use super::arguments::Call;
use super::flow::{self, Recording};
use super::{Run, TabNeed, Tool, actions, batch, extract, logs, navigation, reading};
use crate::browser::act::{self, Context};
use crate::browser::answer::{Answer, Body};
use crate::browser::failure::{Failure, Interruption, Refusal, Result};
use crate::browser::outcome::{Action, Finding, Narrowing, Operation, Pace, Shortfall};
use crate::browser::tab::{CallControl, StepKind, StepUnderWay, TabState, Unsent};
use crate::browser::{Options, Session, Tab, TabParts, read, settings, storage};
use crate::content::text::quote_clipped;
use crate::content::tree::Seen;
use crate::engine::Abilities;
use crate::error::{Error, ErrorKind};
use crate::timing::TIMING;
use crate::{policy, render};

pub struct Step {
    pub tool: &'static Tool,
    pub call: Call,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepContext {
    Alone,
    InBatch { is_last: bool },
    InFlow,
}

/// What a step has in hand while it is its tab's turn.
pub struct Turn<'a> {
    pub parts: &'a mut TabParts,
    pub control: &'a CallControl,
    session: &'a Weak<Session>,
    seen: &'a Mutex<Seen>,
    place: StepContext,
}

impl Step {
    /// Checks that the tool is offered, and that its arguments, paths in URLs and steps can be used.
    pub fn admit(name: &str, arguments: Map<String, Value>, options: &Arc<Options>) -> Result<Self, Error> {
        let tool = match super::find(name) {
            Some(tool) if options.tools.include(name) => tool,
            known => {
                let offered = super::offered(options).map(|tool| tool.name).collect();
                let unknown = Error::UnknownTool { name: quote_clipped(name, 60), offered };
                return Err(if known.is_some() { Error::Blocked(unknown.to_string()) } else { unknown });
            }
        };
        let mut call = Call::new(tool, arguments, options)?;
        if matches!(tool.run, Run::Batch) {
            call.steps = batch::admit_steps(&call)?;
        }
        Ok(Self { tool, call })
    }

    pub fn is_dialog(&self) -> bool {
        matches!(self.tool.run, Run::Dialog)
    }

    /// Whether it starts by opening a URL, and so needs no tab to be there.
    pub fn opens_url(&self) -> bool {
        let first_on_page = || self.call.steps.iter().find(|step| step.tool.tab != TabNeed::Any);
        self.call.url.is_some()
            || (!self.call.steps.is_empty() && first_on_page().is_none_or(Self::opens_url))
    }

    fn leaves_page(&self) -> bool {
        self.opens_url() || [navigation::BACK.name, navigation::FORWARD.name].contains(&self.tool.name)
    }

    /// Takes its place in the tab's queue at the first poll, and runs when its turn comes.
    pub async fn run_in(self, session: &Arc<Session>, tab: &Tab) -> Result<Answer> {
        // A call that a dialog has parked must not keep its session alive.
        let session = Arc::downgrade(session);
        let place = if self.call.expectation.is_some() { StepContext::InFlow } else { StepContext::Alone };
        tab.run(self.call.options.timeout, move |parts, control| {
            Box::pin(async move {
                let seen = self.call.seen.clone();
                self.run(Turn { parts, control: &control, session: &session, seen: &seen, place }).await
            })
        })
        .await
    }

    /// Does the step within the call's deadline, and chooses what of the page its answer shows.
    pub fn run(self, mut turn: Turn<'_>) -> BoxFuture<'_, Result<Answer>> {
        Box::pin(async move {
            let tab = turn.parts.tree().tab().clone();
            let (inputs, deadline) = (tab.read(|facts| facts.inputs), turn.control.deadline.with_margin());
            let is_alone = turn.place == StepContext::Alone;
            let work = Box::pin(self.perform(turn.again()));
            // A batch's step is given up a little early, so that the steps before it can still be told.
            let outcome = if is_alone { Some(work.await) } else { deadline.race(work).await };
            let failure = match outcome {
                Some(Ok(body)) => return Ok(turn.select(body)),
                _ if tab.read(|facts| facts.crashed) => {
                    Failure::interrupted(Interruption::Crashed(tab.name()), None)
                }
                Some(Err(failure)) => failure,
                None => Failure::interrupted(Interruption::StepTimedOut, None),
            };
            Err(failure.after_input(tab.read(|facts| facts.inputs != inputs)).on_page(tab.page_info()))
        })
    }

    /// Makes it the cause of what its tab sends from its first input on.
    fn begin(&self, tab: &Arc<TabState>) -> StepUnderWay {
        let is = |tools: &[&Tool]| tools.iter().any(|tool| tool.name == self.tool.name);
        let kind = match self.tool.run {
            _ if is(&[&reading::EVALUATE]) => StepKind::Scripts,
            _ if is(&[&actions::TYPE, &actions::PRESS, &actions::SELECT, &actions::UPLOAD]) => {
                StepKind::Types
            }
            _ if is(&[&actions::CLICK, &actions::DRAG, &extract::EXTRACT]) => StepKind::Presses,
            _ if is(&[&actions::SCROLL, &actions::HOVER, &actions::WAIT]) => StepKind::Points,
            _ if is(&[&navigation::REFRESH]) => StepKind::Reloads,
            _ => StepKind::Opens,
        };
        // A chord may paste anything, and a file may hold it.
        let text = match (
            self.call.given.get("text").or(self.call.given.get("key")).and_then(Value::as_str),
            kind,
        ) {
            (Some(key), _) if is(&[&actions::PRESS]) && key.contains('+') => "/",
            (Some(text), StepKind::Types) => text,
            _ if is(&[&actions::UPLOAD]) => "/",
            _ => "",
        };
        StepUnderWay::begin(tab, StepUnderWay::number(), self.tool.name, kind, text)
    }

    async fn perform(self, mut turn: Turn<'_>) -> Result<Body> {
        let tab = turn.parts.tree().tab().clone();
        let (off_limits, was_held) = tab.read(|facts| (facts.off_limits(), facts.ended_hold.is_some()));
        if let Some(refusal) = off_limits.filter(|_| !(self.tool.acts() && self.leaves_page())) {
            return Err(refusal.into());
        }
        if was_held {
            turn.session()?.hide_typed_fields(turn.parts.for_reading().0).await?;
        }
        let failure = |unsent: Unsent| Failure::from(Error::Blocked(render::approval::unsent(&unsent)));
        match self.tool.run {
            Run::Action(act) => {
                let (narrowing, expectation) = (self.call.narrowing.clone(), self.call.expectation.clone());
                let (recording, step) = (Recording::begin(&mut turn, &self), self.begin(&tab));
                let mut outcome = act(turn.again(), self.call).await;
                let mut refusal = step.refusal().await;
                if let (Some(expectation), None) = (expectation, &refusal) {
                    outcome =
                        flow::verify(turn.again(), outcome?, &expectation, recording.step_start()).await;
                    refusal = step.refusal().await;
                }
                let action = match (outcome, refusal) {
                    (outcome, None) => outcome?,
                    (Ok(action), Some(unsent)) if !matches!(action.operation, Operation::Stayed(_)) => {
                        action.missed(Shortfall::Unsent(unsent))
                    }
                    (_, Some(unsent)) => return Err(failure(unsent)),
                };
                recording.end_action(turn.parts.tree(), &action);
                // An engine without layout has no viewer, so there every PDF is a download.
                let wants_page = matches!(action.operation, Operation::Stayed(_))
                    || !turn.parts.tree().helper().can(Abilities::LAYOUT);
                let mut body = turn.report(action, narrowing).await?;
                if let (Body::Action(report), true) = (&mut body, wants_page) {
                    read::add_pdf_start(report).await;
                }
                Ok(body)
            }
            Run::Page(run) => {
                let (recording, step) = (Recording::begin(&mut turn, &self), self.begin(&tab));
                let outcome = run(turn.again(), self.call).await;
                let body = step.refusal().await.map_or(outcome, |unsent| Err(failure(unsent)))?;
                recording.end_read(turn.parts.tree(), &body);
                Ok(body)
            }
            Run::Log(read) => {
                let session = turn.session()?;
                let tab = session.live_tab(turn.parts.tree().tab().id()).ok_or(Error::TabClosed)?;
                logs::read(read, &session, &tab, self.call).await
            }
            Run::Batch => batch::run(turn, self.call.steps, self.call.narrowing).await,
            // The step that opens a dialog cannot end before it is answered, so the batch gave this answer ahead.
            Run::Dialog => {
                let deadline = Instant::now() + TIMING.planned_dialog;
                let was_used =
                    turn.parts.tree().tab().until_by(deadline, |facts| facts.dialogs.planned.is_none()).await;
                if was_used { Ok(Body::DialogAnswered) } else { Err(Refusal::StepOpenedNoDialog.into()) }
            }
            Run::Tab(_) | Run::Session(_) | Run::Server(_) => {
                Err(Error::Internal(format!("{} does not work on a page.", self.tool.name)).into())
            }
        }
    }
}

impl Turn<'_> {
    /// Does a part of a call's work in another tab, which is hidden.
    pub async fn aside<T: Send + 'static>(
        session: &Arc<Session>,
        tab: &Tab,
        limit: Duration,
        work: impl for<'a> FnOnce(Turn<'a>) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (session, (sender, mut result)) = (Arc::downgrade(session), oneshot::channel());
        let answer = tab
            .run(limit, |parts, control| {
                Box::pin(async move {
                    let seen = Mutex::default();
                    let turn = Turn {
                        parts,
                        control: &control,
                        session: &session,
                        seen: &seen,
                        place: StepContext::Alone,
                    };
                    let _ = sender.send(work(turn).await?);
                    Ok(Body::Nothing.into())
                })
            })
            .await?;
        let kind =
            if matches!(answer.body, Body::Waiting(_)) { ErrorKind::DialogOpen } else { ErrorKind::Closed };
        result.try_recv().map_err(|_| kind.error("The page opened a dialog, or closed its tab.").into())
    }

    pub fn again(&mut self) -> Turn<'_> {
        self.at(self.place)
    }

    pub fn at(&mut self, place: StepContext) -> Turn<'_> {
        Turn { parts: self.parts, control: self.control, session: self.session, seen: self.seen, place }
    }

    pub fn session(&self) -> Result<Arc<Session>, Error> {
        self.session.upgrade().ok_or(Error::TabClosed)
    }

    /// The last step has nothing after it that would wait for a late reaction.
    pub fn context(&mut self) -> Context<'_> {
        self.parts.for_acting(
            if matches!(self.place, StepContext::InBatch { is_last: false } | StepContext::InFlow) {
                Pace::Hurried
            } else {
                Pace::Patient
            },
        )
    }

    pub fn select(&mut self, body: Body) -> Answer {
        render::select(body, self.parts.for_reading().1, &mut self.seen.lock())
    }

    /// A step of a batch shows nothing of the page unless it asks to, and one of a flow unless it has failed.
    pub async fn report(&mut self, action: Action, narrowing: Narrowing) -> Result<Body> {
        let mut reporter = self.parts.reporter();
        let report = match self.place {
            StepContext::InBatch { .. } if !narrowing.is_asked() => reporter.report_step(action)?,
            StepContext::InFlow if !matches!(action.finding, Finding::Missed(_)) => {
                reporter.report_step(action)?
            }
            _ => reporter.report(action, narrowing).await?,
        };
        Ok(Body::Action(Box::new(report)))
    }

    /// Gets the tab ready to open `url`, if the host rules allow that. Gives the URL without its login.
    pub async fn prepare_to_open(&mut self, mut url: Url, options: &Options) -> Result<Url, Error> {
        policy::hosts::admit(&options.origin, &url)?;
        let (session, tree) = (self.session()?, self.parts.tree());
        act::end_stuck_script(tree).await;
        settings::bind_headers(&session, &url);
        settings::take_login(&session, tree, &mut url).await?;
        storage::seed(&session, tree, &url).await?;
        Ok(url)
    }

    /// An error page is not saved as if it were the page.
    pub fn check_worth_saving(&self) -> Result<(), Error> {
        let tab = self.parts.tree().tab();
        let why = match tab.read(|facts| (facts.navigation.failure.clone(), facts.navigation.status)) {
            (Some(failure), _) => format!("the page did not load ({failure})"),
            (None, Some(status @ 400..)) => format!("the server answered {status}, so this is an error page"),
            _ => return Ok(()),
        };
        Err(ErrorKind::Navigation
            .error(format!("Nothing was saved: {why}. Read it with markdown, without a path.")))
    }

    /// Opens `url`, if there is one, for a tool that reads. Gives the answer if that brought no page.
    pub async fn open_first(&mut self, url: Option<Url>, options: &Options) -> Result<Option<Body>> {
        let Some(url) = url else { return Ok(None) };
        let url = self.prepare_to_open(url, options).await?;
        match act::visit(&mut self.context(), url).await? {
            Some(failed) => self.report(failed, Narrowing::default()).await.map(Some),
            None => Ok(None),
        }
    }
}
