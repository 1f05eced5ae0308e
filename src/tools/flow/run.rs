//! One run of a flow: its steps in order, and what they have sent. Each step has the time of one call.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::time::Instant;

use super::super::arguments::Call;
use super::super::{handoff, tabs};
use super::plan::{Plan, refused};
use super::recording::entry;
use super::replay::{Leaving, ReadyStep};
use super::rows::Attempt;
use super::run_tabs::{RunTabs, dismiss_dialog};
use super::sign_in;
use crate::browser::answer::{Answer, Body, FlowRun, FlowStop, SentWrite, Structured};
use crate::browser::failure::Result;
use crate::browser::outcome::{Difference, Note, Shortfall};
use crate::browser::tab::{DownloadFate, TabFacts};
use crate::browser::{Session, Tab};
use crate::error::Error;
use crate::flow::{Effect, Entry, Flow, Identity, Journal, Record, Step, route_of, sensitive};

pub struct Run<'a> {
    pub session: &'a Arc<Session>,
    pub call: &'a Call,
    pub flow: &'a Flow,
    pub identity: Identity,
    /// The variables and secrets that the flow uses.
    pub names: BTreeSet<String>,
    /// For each step, those that sign in after it.
    pub sign_ins: Vec<Option<RangeInclusive<usize>>>,
}

/// A run under way.
pub(super) struct Playing<'a, 't> {
    pub runner: &'a Run<'a>,
    pub plan: &'a Plan,
    effects: &'a [Effect],
    tabs: &'a mut RunTabs<'t>,
    pub run: FlowRun,
    entries: Vec<Entry>,
    /// The optional steps that were not needed so far.
    passed_over: Vec<usize>,
}

/// How a tab stood before a step.
struct Before {
    url: String,
    requests: u64,
    inputs: u64,
}

fn file_of(answer: &Answer, tab: &Tab) -> Option<PathBuf> {
    match (&answer.body, tab.state().read(|facts| facts.side.download.clone())) {
        (Body::Rows(rows), _) => rows.saved_to.clone(),
        (Body::Screenshot { saved_to, .. }, _) => saved_to.clone(),
        (Body::Structured(Structured::Saved(path, _)), _) => Some(path.clone()),
        (_, Some(DownloadFate::Saved { path, .. })) => Some(path),
        _ => None,
    }
}

fn shortfall_of(outcome: &Result<Answer>) -> Option<&Shortfall> {
    if let Ok(Answer { body: Body::Action(report), .. }) = outcome { report.shortfall.as_ref() } else { None }
}

/// `Some` if the step may have written, with the request if one was seen.
fn write_of(
    effect: Effect,
    facts: &TabFacts,
    before: &Before,
    outcome: &Result<Answer>,
) -> Option<Option<String>> {
    let is_same_page =
        |number: u64| facts.network.before_page < before.requests || number <= facts.network.before_page + 1;
    let mut new =
        facts.network.entries().filter(|entry| entry.number > before.requests && is_same_page(entry.number));
    let write = new.find(|entry| {
        entry.is_write() && (effect != Effect::Unlikely || !facts.network.is_background(entry))
    });
    let was_refused = matches!(shortfall_of(outcome), Some(Shortfall::Differs(Difference::FormRefused, _)));
    let has_acted = facts.inputs != before.inputs && !was_refused;
    let is_log_whole =
        facts.lost.is_none() && !facts.crashed && facts.side.popup.is_none() && facts.hold.is_none();
    // A page that did not answer in time may yet send it.
    let is_unknown = !is_log_whole || (outcome.is_err() && has_acted);
    match effect {
        Effect::Aside => None,
        _ if write.is_some() => {
            Some(write.map(|entry| format!("{} {}", entry.request.method, route_of(&entry.request.url))))
        }
        Effect::Seen if has_acted && is_unknown => Some(None),
        Effect::Unseen if has_acted || facts.hold.is_some() => Some(None),
        _ => None,
    }
}

impl<'a> Run<'a> {
    pub fn new(session: &'a Arc<Session>, call: &'a Call, flow: &'a Flow, identity: Identity) -> Self {
        let sign_ins = (0..flow.steps.len()).map(|at| flow.sign_in_after(at)).collect();
        Self { session, call, flow, identity, names: flow.names(), sign_ins }
    }

    /// `columns` are the variables that differ from row to row.
    pub fn effects(&self, given: &BTreeMap<String, String>, columns: &[String]) -> Vec<Effect> {
        let secrets = self.call.options.secrets.now();
        self.flow.effects(|name| {
            let value = given
                .get(name)
                .cloned()
                .unwrap_or_else(|| secrets.fill_for_comparing(&format!("{{{{{name}}}}}")));
            columns.contains(name) || sensitive::card_numbers(&value).next().is_some()
        })
    }

    pub async fn run_once(&self, given: BTreeMap<String, String>, from: usize) -> Result<FlowRun, Error> {
        let total = self.flow.steps.len();
        if from >= total {
            return Err(Error::Input(format!("from is past the flow's last step, which is {total}.")));
        }
        let _turn = self.session.flow_turn.lock().await;
        // The rest of a run is about the same record as its start.
        let mut vars = BTreeMap::new();
        if from > 0 {
            let journal = self.session.journal.lock();
            let is_same = journal.flow.as_ref().is_some_and(|flow| self.identity.continues(flow));
            let earlier = journal.vars.iter().filter(|(name, _)| is_same && self.names.contains(*name));
            vars.extend(earlier.map(|(name, (_, value))| (name.clone(), value.clone())));
        }
        let entered: BTreeSet<_> = self.flow.steps[..from].iter().flat_map(Step::names).collect();
        let has_changed = |(name, value): &(&String, &String)| {
            entered.contains(*name) && vars.get(*name).is_some_and(|was| was != *value)
        };
        if let Some((name, _)) = given.iter().find(has_changed) {
            let why = format!(
                "the steps before from have run with another value of {name}. Run the flow from its start"
            );
            return Err(refused(&Error::Input(why), ""));
        }
        vars.extend(given);
        let plan = self.plan(&vars, from).map_err(|error| refused(&error, ""))?;
        sign_in::confirm(self.session).await;
        let (effects, mut tabs) = (self.effects(&vars, &[]), RunTabs::new(self.session));
        let run = self.play(&plan, &effects, &mut tabs, None).await;
        sign_in::note_cookies(self.session).await;
        Ok(run)
    }

    pub async fn play(
        &self,
        plan: &Plan,
        effects: &[Effect],
        tabs: &mut RunTabs<'_>,
        mut attempt: Option<&mut Attempt<'_>>,
    ) -> FlowRun {
        let (began, steps) = (Instant::now(), self.flow.steps.len());
        {
            let mut flows = self.session.flows.lock();
            flows.last_step = None;
            flows.write_watcher.take_if(|_| plan.from == 0);
        }
        let mut playing = Playing {
            runner: self,
            plan,
            effects,
            tabs,
            run: FlowRun { steps, from: plan.from, ..FlowRun::default() },
            entries: Vec::new(),
            passed_over: Vec::new(),
        };
        let mut at = plan.from;
        while at < steps && playing.run.stop.is_none() {
            let may_write =
                playing.run.sent.is_some() || matches!(effects[at], Effect::Seen | Effect::Unseen);
            match attempt.as_deref_mut() {
                Some(attempt) if may_write => match attempt.start().await {
                    Ok(()) => {}
                    Err(error) => {
                        playing.stop(at, Err(error.into()));
                        break;
                    }
                },
                Some(_) => {}
                None => self.call.meter.set(at, Some(steps)),
            }
            at = playing.step(at).await + 1;
        }
        let Playing { mut run, entries, tabs, .. } = playing;
        self.enter(entries, plan, run.stop.is_some());
        // Another flow's steps may change the account.
        if self.sign_ins.iter().all(Option::is_none) {
            self.session.flows.lock().disturb_sign_in();
        }
        let last = tabs
            .last()
            .and_then(|tab| self.session.live_tab(tab.id()))
            .or_else(|| self.session.live_tabs().pop());
        (run.took, run.page) = (began.elapsed(), last.map(|tab| tab.state().page_info()));
        run
    }

    /// The journal holds a flow's steps once, and after a stop nothing else, so that it can be finished by hand and saved.
    fn enter(&self, entries: Vec<Entry>, plan: &Plan, has_stopped: bool) {
        let mut journal = self.session.journal.lock();
        if self.flow.is_imported {
            return;
        }
        let is_same = journal.flow.as_ref().is_some_and(|flow| self.identity.continues(flow));
        if plan.from == 0 && (has_stopped || is_same) {
            *journal = Journal::default();
        } else if is_same {
            journal.forget_from(plan.from);
        }
        journal.flow = Some(self.identity.clone());
        journal.is_mending |= has_stopped;
        entries.into_iter().for_each(|entry| journal.push(entry));
        for (name, default) in &self.flow.vars {
            journal
                .vars
                .insert(name.clone(), (default.clone(), plan.vars.get(name).cloned().unwrap_or_default()));
        }
    }
}

impl<'a> Playing<'a, '_> {
    pub fn at(&self, at: usize) -> (&'a Step, &'a ReadyStep) {
        (&self.runner.flow.steps[at], &self.plan.steps[at - self.plan.from])
    }

    pub fn stop(&mut self, at: usize, outcome: Result<Answer>) {
        let ready = self.at(at).1;
        self.run.stop =
            Some(FlowStop { number: at + 1, tool: ready.tool, target: ready.target.clone(), outcome });
    }

    pub fn enter(&mut self, at: usize, tab: &Tab, url: String, record: Option<Record>) {
        let as_written = || Record::Replayed(at, Box::new(self.at(at).0.clone()));
        self.entries.push(entry(tab.state(), url, record.unwrap_or_else(as_written)));
    }

    /// Gets rid of the dialog or the leave guard that the run finds in its tab.
    async fn open_first_page(&mut self, at: usize, tab: &mut Arc<Tab>) -> Result<Answer> {
        let ((step, ready), Run { session, call, .. }) = (self.at(at), self.runner);
        let (is_own, limit) = (self.tabs.is_first_own(), call.options.timeout);
        let has_dialog = tab.state().read(|facts| facts.dialogs.current().is_some());
        if has_dialog && !(is_own && dismiss_dialog(tab, limit).await) {
            *tab = self.tabs.replace(step)?;
        }
        let leaving = if is_own { Leaving::Accept } else { Leaving::Ask };
        let commits = |tab: &Tab| tab.state().read(|facts| facts.navigation.commits);
        let (before, mut outcome) = (commits(tab), ready.play(session, tab, leaving, &[]).await);
        // An address that differs only after its # leaves the page as the last run left it.
        if ready.has_worked(&outcome) && commits(tab) == before && tab.url().contains('#') {
            outcome = ready.reload(session, tab, leaving).await;
        }
        let is_guarded =
            tab.state().read(|facts| facts.dialogs.current().is_some_and(|open| open.kind == "beforeunload"));
        if !is_guarded {
            return outcome;
        }
        dismiss_dialog(tab, limit).await;
        *tab = self.tabs.replace(step)?;
        ready.play(session, tab, Leaving::Accept, &[]).await
    }

    async fn perform(&mut self, at: usize, tab: &mut Arc<Tab>) -> Result<Answer> {
        let ((step, ready), Run { session, call, flow, .. }) = (self.at(at), self.runner);
        if ready.tool == tabs::CLOSE_TAB.name {
            tab.state().begin_step();
            tab.check_not_held()?;
            return Ok(tabs::close(session, tab).await?.into());
        }
        if ready.tool == handoff::HANDOFF.name {
            return ready.hand_over(session, tab, call).await;
        }
        if step.opens_url() && flow.steps[self.plan.from..at].iter().all(Step::is_setting) {
            return self.open_first_page(at, tab).await;
        }
        let in_tab =
            self.passed_over.iter().map(|&at| self.at(at)).filter(|(other, _)| other.tab == step.tab);
        ready.play(session, tab, Leaving::Ask, &in_tab.map(|(_, ready)| ready).collect::<Vec<_>>()).await
    }

    /// Gives the index of the last step that it has dealt with.
    async fn step(&mut self, at: usize) -> usize {
        let ((step, ready), session) = (self.at(at), self.runner.session);
        let mut tab = match ready.tab(session, self.tabs, step).await {
            Ok(tab) => tab,
            Err(error) => {
                self.stop(at, Err(error.into()));
                return at;
            }
        };
        let before = tab.state().read(|facts| Before {
            url: facts.navigation.url.clone(),
            requests: facts.network.total,
            inputs: facts.inputs,
        });
        if step.optional && !ready.has_target(session, &tab).await {
            tab.state().begin_step();
            self.passed_over.push(at);
            self.enter(at, &tab, before.url, None);
            return at;
        }
        let outcome = self.perform(at, &mut tab).await;
        let write = tab.state().read(|facts| write_of(self.effects[at], facts, &before, &outcome));
        // The last is the likeliest to be the row's own.
        if let Some(request) = write.filter(|request| request.is_some() || self.run.sent.is_none()) {
            self.run.sent = Some(SentWrite { step: at + 1, request });
        }
        let popup = tab.state().read(|facts| facts.side.popup.clone()).and_then(|id| session.live_tab(&id));
        step.expect
            .opens_tab
            .zip(popup)
            .into_iter()
            .for_each(|(number, popup)| self.tabs.insert(number, popup));
        self.run.files.extend(outcome.as_ref().ok().and_then(|answer| file_of(answer, &tab)));
        let is_handed_over = matches!(outcome, Ok(Answer { body: Body::Handoff(_), .. }));
        let has_worked = ready.has_worked(&outcome);
        if has_worked || is_handed_over {
            self.enter(at, &tab, before.url, None);
        } else if let Some(Shortfall::Differs(_, seen)) = shortfall_of(&outcome) {
            self.enter(
                at,
                &tab,
                before.url,
                Some(Record::Differed(at, Box::new(step.clone()), seen.clone())),
            );
        }
        match outcome {
            Ok(Answer { body: Body::Action(report), .. }) if has_worked => {
                let is_worth_telling = |note: &Note| matches!(note, Note::Handled(_) | Note::Notice { .. });
                self.run.notes.extend(
                    report.effect.notes.into_iter().filter(is_worth_telling).map(|note| (at + 1, note)),
                );
            }
            _ if has_worked => {}
            outcome => {
                self.stop(at, outcome);
                return at;
            }
        }
        // A later answer must not tell of these as news.
        tab.state().take_untold();
        self.pass_sign_in(at, &tab).await
    }
}
