//! One step of a flow: made ready with a run's values, played in its tab, and checked.

use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::time::Instant;

use super::super::arguments::Call;
use super::super::step::{Step, Turn};
use super::super::{Run, Targets, actions, extract, handoff, navigation, tabs};
use super::imported::{Imported, Move};
use super::run_tabs::RunTabs;
use crate::browser::act;
use crate::browser::answer::{Answer, Body, HeldByPerson};
use crate::browser::failure::{Cause, Failure, Result};
use crate::browser::locate::Target;
use crate::browser::outcome::{
    Action, Expectation, Finding, Judgement, Note, Operation, PlaceInFlow, Shortfall, StepStart, observe,
    observe_refusal,
};
use crate::browser::tab::DialogAnswer;
use crate::browser::{Options, Session, Tab};
use crate::content::phrase::Phrase;
use crate::content::tree::Line;
use crate::content::tree::description::Description;
use crate::content::tree::new_texts::TextKind;
use crate::engine::Abilities;
use crate::error::{Error, ErrorKind};
use crate::flow::{self, Values};
use crate::timing::TIMING;

pub struct ReadyStep {
    pub tool: &'static str,
    pub target: Option<Description<Phrase>>,
    pub expectation: Arc<Expectation>,
    to: Option<Description<Phrase>>,
    args: Map<String, Value>,
    answers: Vec<DialogAnswer>,
    options: Arc<Options>,
    imported: Option<Imported>,
    is_optional: bool,
}

/// What to do if a page asks whether it is to be left.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaving {
    Accept,
    /// As for any other dialog.
    Ask,
}

fn target_of(description: &Description<Phrase>) -> Target {
    match &description.selector {
        Some(css) if !description.names_lines() => Target::Selector(css.clone()),
        _ => Target::Described(Arc::new(description.clone())),
    }
}

/// Makes a difference from the recorded outcome the action's shortfall.
pub async fn verify(
    mut turn: Turn<'_>,
    mut action: Action,
    expectation: &Expectation,
    step_start: &StepStart,
) -> Result<Action> {
    if matches!(action.finding, Finding::Missed(_))
        || matches!(action.operation, Operation::AlreadyInState(..))
    {
        return Ok(action);
    }
    let deadline = turn.control.deadline.with_margin().with_margin();
    let commits = turn.parts.tree().tab().read(|facts| facts.navigation.commits);
    let judgement =
        expectation.await_outcome(turn.parts.for_reading().0, &action, step_start, &deadline).await?;
    // A page that came late must settle before the next step uses it.
    if turn.parts.tree().tab().read(|facts| facts.navigation.commits != commits) {
        act::catch_up(&mut turn.context(), Operation::Nothing).await?;
    }
    let tree = turn.parts.tree();
    match judgement {
        Judgement::Differs(difference) => {
            let seen = observe_refusal(tree, step_start, &action);
            return Ok(action.missed(Shortfall::Differs(difference, Box::new(seen))));
        }
        Judgement::Handled(difference) => action.notes.push(Note::Handled(difference)),
        // A recording does not say what an alert means, so the caller must read it.
        Judgement::Holds if expectation.place.is_imported && expectation.place.commits => {
            let alerts = observe(tree, step_start, Some(&action))
                .texts
                .into_iter()
                .filter(|new| new.kind == TextKind::Alert);
            action.notes.extend(alerts.take(2).map(|new| Note::Notice { text: new.text, gone: new.is_gone }));
        }
        Judgement::Holds => {}
    }
    Ok(action)
}

/// Whether nothing was sent, and a page that is still at work may yet take the step.
fn may_pass(failure: &Failure) -> bool {
    use ErrorKind::{Ambiguous, Covered, Disabled, Hidden, Moving, NotFound, Stale};
    matches!(*failure.cause, Cause::Refusal(_))
        && matches!(failure.kind(), NotFound | Ambiguous | Covered | Disabled | Hidden | Moving | Stale)
}

impl ReadyStep {
    /// Fails as the step would for anything but the page.
    pub fn new(
        step: &flow::Step,
        values: &Values<'_>,
        place: PlaceInFlow,
        options: &Arc<Options>,
    ) -> Result<Self, Error> {
        let phrase = |text: &String| values.phrase(text);
        let describe =
            |target: &Option<Description<String>>| target.as_ref().map(|target| target.map(phrase));
        let answer = |dialog: &flow::Dialog| {
            let text =
                dialog.text.as_ref().map(|text| values.argument("a dialog's text", text)).transpose()?;
            Ok(DialogAnswer { accept: dialog.accept, text })
        };
        let mut outcome = step.expect.map(|path| values.path(path), phrase);
        // A variable may be empty in this run.
        outcome.appears.retain(|text| !text.is_empty());
        let dialogs = step.dialogs.iter().map(|dialog| dialog.message.as_ref().map(phrase)).collect();
        let expectation = Expectation { outcome, dialogs, place };
        let mut ready = Self {
            tool: "",
            target: describe(&step.target),
            to: describe(&step.to),
            args: values.arguments(&step.args)?,
            answers: step.dialogs.iter().map(answer).collect::<Result<_, Error>>()?,
            expectation: Arc::new(expectation),
            options: options.clone(),
            is_optional: step.optional,
            imported: step
                .recorded
                .as_ref()
                .map(|one| Imported::new(one, values, options.timeout))
                .transpose()?,
        };
        let Step { tool, call } = ready.admit(&step.tool, ready.args.clone())?;
        if !matches!(tool.run, Run::Action(_) | Run::Page(_))
            && ![tabs::CLOSE_TAB.name, handoff::HANDOFF.name].contains(&tool.name)
        {
            return Err(Error::Input(format!("{} cannot be a step of a flow", tool.name)));
        }
        if let Some(paths) = call
            .given
            .get("paths")
            .and_then(|paths| serde_json::from_value::<Vec<String>>(paths.clone()).ok())
        {
            options.files.upload(&paths)?;
        }
        let is = |name, value: Value| call.given.get(name) == Some(&value);
        if let Some(path) = call.given.get("path").and_then(Value::as_str)
            && !is("overwrite", true.into())
            && !is("action", "load".into())
        {
            options.files.check_replaceable(path)?;
        }
        ready.tool = tool.name;
        Ok(ready)
    }

    pub async fn tab(
        &self,
        session: &Arc<Session>,
        tabs: &mut RunTabs<'_>,
        step: &flow::Step,
    ) -> Result<Arc<Tab>, Error> {
        match &self.imported {
            Some(imported) => imported.tab(session, tabs, step).await,
            None => tabs.tab_for(step),
        }
    }

    fn own_target(&self) -> Option<Target> {
        let recorded = self.imported.as_ref().map(|imported| Target::Recorded(imported.recorded.clone()));
        self.target.as_ref().map(|target| recorded.unwrap_or_else(|| target_of(target)))
    }

    fn admit(&self, tool: &str, args: Map<String, Value>) -> Result<Step, Error> {
        self.admit_on(self.own_target(), tool, args)
    }

    fn admit_on(
        &self,
        target: Option<Target>,
        tool: &str,
        mut args: Map<String, Value>,
    ) -> Result<Step, Error> {
        // The checks of the arguments ask for a target's name, which the description then replaces.
        let takes_target = super::super::find(tool).is_none_or(|tool| tool.targets != Targets::No);
        if target.is_some() && !takes_target {
            return Err(Error::Input(format!("{tool} takes no target")));
        }
        // The journal keeps a selector for an element that it cannot describe.
        let css = self.imported.as_ref().and_then(|imported| imported.recorded.css());
        let named = css.map_or(("name".into(), "target".into()), |css| ("selector".into(), css.into()));
        args.extend(target.is_some().then_some(named));
        args.extend(self.to.is_some().then(|| ("to_name".into(), "target".into())));
        let mut step = Step::admit(tool, args, &self.options)?;
        step.call.target = target.or(step.call.target);
        step.call.destination = self.to.as_ref().map(target_of);
        (step.call.expectation, step.call.is_journalled) =
            (Some(self.expectation.clone()), self.expectation.place.is_imported);
        Ok(step)
    }

    /// Answers the dialogs that it is known to open. Another is left open, and is the answer.
    async fn play_once(
        &self,
        step: Step,
        session: &Arc<Session>,
        tab: &Tab,
        leaving: Leaving,
    ) -> Result<Answer> {
        // Such an engine's dialogs do not wait.
        if let Some(answer) = self.answers.first()
            && let Some(page) = tab.open_page().filter(|page| !page.abilities().contains(Abilities::DIALOGS))
        {
            page.answer_dialog(answer.accept, answer.text.as_deref()).await?;
        }
        let mut outcome = step.run_in(session, tab).await?;
        let give = async |answer: DialogAnswer| {
            let answering = tab.answer_dialog(answer, self.options.timeout, |_, _| {
                Box::pin(async { Ok(Body::DialogAnswered.into()) })
            });
            Ok::<_, Failure>(Answer { answered: None, ..answering.await? })
        };
        let is_guard =
            matches!(&outcome.body, Body::Waiting(open) if open.dialog.dialog.kind == "beforeunload");
        if is_guard && leaving == Leaving::Accept {
            outcome = give(DialogAnswer { accept: true, text: None }).await?;
        }
        for (answer, message) in self.answers.iter().zip(&self.expectation.dialogs) {
            let is_it = |said: &str| message.as_ref().is_none_or(|message| message.is_proved_by(said));
            if !matches!(&outcome.body, Body::Waiting(open) if !open.is_elsewhere && is_it(&open.dialog.dialog.message))
            {
                break;
            }
            outcome = give(answer.clone()).await?;
        }
        Ok(outcome)
    }

    /// Waits for the person if `flow`'s front can show them the link meanwhile. Otherwise the link is the answer.
    pub async fn hand_over(&self, session: &Arc<Session>, tab: &Tab, flow: &Call) -> Result<Answer> {
        let mut call = self.admit(self.tool, self.args.clone())?.call;
        (call.browser, call.view_origin) = (flow.browser.clone(), flow.view_origin.clone());
        let body = handoff::hand_over(session, tab, &call).await?;
        if !matches!(&body, Body::Handoff(HeldByPerson { message, link: Some(link), .. }) if flow.meter.tell(format!("{message}\n{link}")))
        {
            return Ok(body.into());
        }
        tab.state().until(handoff::is_over).await;
        self.play_once(self.admit(actions::WAIT.name, Map::new())?, session, tab, Leaving::Ask).await
    }

    pub async fn reload(&self, session: &Arc<Session>, tab: &Tab, leaving: Leaving) -> Result<Answer> {
        let mut step = self.admit(navigation::REFRESH.name, Map::new())?;
        step.call.is_journalled = false;
        self.play_once(step, session, tab, leaving).await
    }

    /// Looks once, without waiting. An optional step goes by the words of what it closes, if it has them.
    pub async fn has_target(&self, session: &Arc<Session>, tab: &Tab) -> bool {
        let Some(target) = self.own_target() else { return true };
        let words = self.expectation.outcome.gone.first().filter(|_| self.is_optional).cloned();
        let looking = Turn::aside(session, tab, self.options.timeout, |mut turn| {
            Box::pin(async move {
                let is_there = turn.context().locator().is_there(&target).await?;
                let mut texts = turn.parts.tree().outline().lines.iter().flat_map(Line::texts);
                Ok(words.map_or(is_there, |words| texts.any(|text| words.matches(text))))
            })
        });
        // The step itself tells what is wrong with the tab.
        looking.await.unwrap_or(true)
    }

    async fn try_once(
        &self,
        args: Map<String, Value>,
        session: &Arc<Session>,
        tab: &Tab,
        leaving: Leaving,
    ) -> Result<Answer> {
        let written = Move { tool: self.tool, args, target: self.own_target() };
        let adapted = match &self.imported {
            Some(imported) => imported.adapt(session, tab, written).await?,
            None => Some(written),
        };
        let Some(Move { tool, args, target }) = adapted else { return Ok(Body::Nothing.into()) };
        let mut step = self.admit_on(target, tool, args)?;
        let Expectation { outcome, dialogs, place } = &*self.expectation;
        let in_frame = self.imported.as_ref().filter(|imported| imported.is_in_frame());
        let Some((imported, page)) = in_frame.zip(outcome.page.as_ref()) else {
            return self.play_once(step, session, tab, leaving).await;
        };
        let outcome = flow::Expect { page: None, ..outcome.clone() };
        step.call.expectation =
            Some(Arc::new(Expectation { outcome, dialogs: dialogs.clone(), place: place.clone() }));
        let outcome = self.play_once(step, session, tab, leaving).await;
        if self.has_worked(&outcome) {
            imported.await_frame_at(session, tab, page).await?;
        }
        outcome
    }

    /// `passed_over` are optional steps whose targets may yet come, and be in the way.
    pub async fn play(
        &self,
        session: &Arc<Session>,
        tab: &Tab,
        leaving: Leaving,
        passed_over: &[&Self],
    ) -> Result<Answer> {
        let mut passed_over = passed_over.to_vec();
        let (began, mut args) = (Instant::now(), self.args.clone());
        let (mut last_busy, mut requests) = (began, tab.state().read(|facts| facts.network.total));
        loop {
            let outcome = self.try_once(args.clone(), session, tab, leaving).await;
            if tab.state().read(|facts| !facts.loading(None).is_empty() || facts.network.total != requests) {
                (last_busy, requests) = (Instant::now(), tab.state().read(|facts| facts.network.total));
            }
            match &outcome {
                Err(failure)
                    if may_pass(failure)
                        && last_busy.elapsed() < TIMING.flow_patience
                        && began.elapsed() < self.options.timeout.max(TIMING.flow_patience) =>
                {
                    for optional in std::mem::take(&mut passed_over) {
                        if !optional.has_target(session, tab).await {
                            passed_over.push(optional);
                            continue;
                        }
                        let step = optional.admit(optional.tool, optional.args.clone())?;
                        let outcome = optional.play_once(step, session, tab, Leaving::Ask).await;
                        if !optional.has_worked(&outcome) {
                            return outcome;
                        }
                    }
                    tokio::time::sleep(TIMING.wait_poll).await;
                }
                Ok(Answer { body: Body::Rows(rows), .. })
                    if self.tool == extract::EXTRACT.name
                        && rows.saved_to.is_some()
                        && rows.stopped.as_ref().is_some_and(|stop| stop.is_pause()) =>
                {
                    args.insert("resume".into(), true.into());
                }
                _ => return outcome,
            }
        }
    }

    /// Whether the flow goes on after this outcome.
    pub fn has_worked(&self, outcome: &Result<Answer>) -> bool {
        outcome.as_ref().is_ok_and(|answer| match &answer.body {
            Body::Waiting(_) | Body::Handoff(_) => false,
            Body::Rows(rows) => rows.stopped.is_none() || !self.expectation.outcome.complete,
            _ => !answer.is_error(),
        })
    }
}
