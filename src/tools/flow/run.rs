//! One run of a flow: its values, its tabs, and its steps in order. Each step has the time of one call.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use tokio::time::Instant;

use super::super::arguments::Call;
use super::super::{handoff, tabs};
use super::recording::entry;
use super::replay::ReadyStep;
use crate::browser::answer::{Answer, Body, FlowRun, FlowStop, Structured};
use crate::browser::failure::Result;
use crate::browser::outcome::Shortfall;
use crate::browser::tab::DownloadFate;
use crate::browser::{Session, Tab};
use crate::error::Error;
use crate::flow::{self, Entry, Flow, Journal, Record, Values, route_of};

pub struct Run<'a> {
    pub session: &'a Arc<Session>,
    pub call: &'a Call,
    pub flow: &'a Flow,
}

/// A flow with the values of one run.
pub struct PreparedFlow {
    steps: Vec<ReadyStep>,
    vars: BTreeMap<String, String>,
}

/// The tabs of a run, by their numbers.
type Tabs = HashMap<usize, Arc<Tab>>;

fn file_of(answer: &Answer, tab: &Tab) -> Option<PathBuf> {
    match (&answer.body, tab.state().read(|facts| facts.side.download.clone())) {
        (Body::Rows(rows), _) => rows.saved_to.clone(),
        (Body::Screenshot { saved_to, .. }, _) => saved_to.clone(),
        (Body::Structured(Structured::Saved(path, _)), _) => Some(path.clone()),
        (_, Some(DownloadFate::Saved { path, .. })) => Some(path),
        _ => None,
    }
}

impl Run<'_> {
    /// The variables that have no value among `given`, the defaults and the secrets.
    pub fn missing(&self, given: &BTreeMap<String, String>, from: usize) -> Vec<String> {
        let names: std::collections::BTreeSet<_> =
            self.flow.steps.iter().skip(from).flat_map(flow::Step::names).collect();
        let has_default = |name: &String| self.flow.vars.get(name).is_some_and(Option::is_some);
        let is_known = |name: &String| {
            given.contains_key(name) || has_default(name) || self.call.options.secrets.now().has(name)
        };
        names.into_iter().filter(|name| !is_known(name)).collect()
    }

    /// The last step of a sign-in that follows step `at`, unless the run is for another account than the recorded one.
    fn sign_in_end(&self, at: usize, vars: &BTreeMap<String, String>) -> Option<usize> {
        let (steps, default) =
            (&self.flow.steps, |name: &String| self.flow.vars.get(name).and_then(Option::as_ref));
        steps[at].opens_url().then_some(())?;
        let (mut end, mut has_secret) = (None, false);
        for (later, step) in steps
            .iter()
            .enumerate()
            .skip(at + 1)
            .take_while(|(_, step)| step.tab == steps[at].tab && !step.opens_url())
        {
            if step
                .names()
                .iter()
                .any(|name| default(name).is_some_and(|default| Some(default) != vars.get(name)))
            {
                break;
            }
            has_secret |= step.tool == handoff::HANDOFF.name;
            has_secret |= step.tool == "type" && step.names().iter().any(|name| default(name).is_none());
            match (&step.expect.page, has_secret) {
                (Some(_), true) => (end, has_secret) = (Some(later), false),
                (Some(_), false) => break,
                (None, _) => {}
            }
        }
        end.filter(|&end| steps[end].expect.page != steps[at].expect.page)
    }

    /// Checks all that can be checked without a page.
    pub fn plan(&self, given: &BTreeMap<String, String>, from: usize) -> Result<PreparedFlow, Error> {
        let names = self.flow.names();
        if let Some(unknown) =
            given.keys().find(|name| !names.contains(*name) && !self.flow.vars.contains_key(*name))
        {
            let known = Some(Vec::from_iter(names).join(", ")).filter(|known| !known.is_empty());
            return Err(Error::Input(format!(
                "the flow has no variable {unknown}. It has {}",
                known.as_deref().unwrap_or("none")
            )));
        }
        let missing = self.missing(given, from);
        if !missing.is_empty() {
            return Err(Error::Input(format!(
                "the flow needs a value for {}. Give it in vars, or in the --secrets file",
                missing.join(", ")
            )));
        }
        let defaults =
            self.flow.vars.iter().filter_map(|(name, default)| Some((name.clone(), default.clone()?)));
        let values = Values {
            vars: defaults.chain(given.clone()).collect(),
            secrets: &self.call.options.secrets.now(),
        };
        let ready = |(at, step): (usize, &flow::Step)| {
            let signed_in =
                self.sign_in_end(at, &values.vars).and_then(|end| self.flow.steps[end].expect.page.as_ref());
            ReadyStep::new(step, &values, signed_in, &self.call.options, self.flow.is_imported).map_err(
                |error| {
                    let kind = if matches!(error, Error::Blocked(_)) { Error::Blocked } else { Error::Input };
                    kind(format!("in step {}, {}", at + 1, error.to_string().trim_end_matches('.')))
                },
            )
        };
        let steps = self.flow.steps.iter().enumerate().skip(from).map(ready).collect::<Result<_, _>>()?;
        Ok(PreparedFlow { steps, vars: values.vars })
    }

    pub async fn run_once(&self, given: &BTreeMap<String, String>, from: usize) -> Result<FlowRun, Error> {
        let total = self.flow.steps.len();
        if from >= total {
            return Err(Error::Input(format!("from is past the flow's last step, which is {total}.")));
        }
        let plan = self.plan(given, from).map_err(|error| refused(&error, ""))?;
        Ok(self.play(&plan, from, |at| self.call.meter.set(at, Some(total))).await.0)
    }

    fn tab_for(&self, step: &flow::Step, tabs: &mut Tabs) -> Result<Arc<Tab>, Error> {
        let tab = match tabs.get(&step.tab_number()) {
            Some(tab) => self.session.tab(Some(tab.id())).map_err(|_| Error::TabClosed)?,
            None if step.opens_url() && !tabs.is_empty() => self.session.open_tab()?,
            None if step.opens_url() || step.is_setting() => self.session.tab_to_navigate(None)?,
            None => self.session.tab(None)?,
        };
        tabs.insert(step.tab_number(), tab.clone());
        Ok(tab)
    }

    /// Does a step, and gives its entry for the journal unless nothing was sent.
    async fn play_step(
        &self,
        step: &flow::Step,
        ready: &ReadyStep,
        tabs: &mut Tabs,
        run: &mut FlowRun,
    ) -> (Result<Answer>, Option<Entry>) {
        let tab = match self.tab_for(step, tabs) {
            Ok(tab) => tab,
            Err(error) => return (Err(error.into()), None),
        };
        let url = tab.state().read(|facts| facts.navigation.url.clone());
        let outcome = if ready.tool == tabs::CLOSE_TAB.name {
            tab.state().begin_step();
            async { Ok(tab.check_not_held().map(|()| tabs::close(self.session, &tab))?.await?.into()) }.await
        } else if ready.tool == handoff::HANDOFF.name {
            ready.hand_over(self.session, &tab, self.call).await
        } else {
            ready.play(self.session, &tab).await
        };
        let popup =
            tab.state().read(|facts| facts.side.popup.clone()).and_then(|id| self.session.live_tab(&id));
        tabs.extend(step.expect.opens_tab.zip(popup));
        run.files.extend(outcome.as_ref().ok().and_then(|answer| file_of(answer, &tab)));
        let record = match outcome.as_ref().map(|answer| &answer.body) {
            _ if ready.has_worked(&outcome) => {
                // A later answer must not tell of these as news.
                tab.state().take_untold();
                Some(Record::Replayed(Box::new(step.clone())))
            }
            Ok(Body::Handoff(_)) => Some(Record::Replayed(Box::new(step.clone()))),
            Ok(Body::Action(report)) if matches!(report.shortfall, Some(Shortfall::Differs(_))) => {
                Some(Record::Differed(Box::new(flow::Step { expect: Default::default(), ..step.clone() })))
            }
            _ => None,
        };
        (outcome, record.filter(|_| !self.flow.is_imported).map(|record| entry(tab.state(), url, record)))
    }

    /// Also gives the tabs that it has opened beside its first.
    pub async fn play(
        &self,
        plan: &PreparedFlow,
        from: usize,
        progress: impl Fn(usize),
    ) -> (FlowRun, Vec<Arc<Tab>>) {
        let (began, steps) = (Instant::now(), &self.flow.steps);
        let (mut run, mut tabs, mut entries) =
            (FlowRun { steps: steps.len(), ..FlowRun::default() }, Tabs::new(), Vec::new());
        let mut at = from;
        while let Some(step) = steps.get(at).filter(|_| run.stop.is_none()) {
            progress(at);
            let ready = &plan.steps[at - from];
            let (outcome, entry) = self.play_step(step, ready, &mut tabs, &mut run).await;
            entries.extend(entry);
            let route = tabs
                .get(&step.tab_number())
                .map(|tab| tab.state().read(|facts| route_of(&facts.navigation.url)));
            let is_elsewhere = ready
                .expectation
                .outcome
                .page
                .as_ref()
                .zip(route)
                .is_some_and(|(page, route)| !page.matches(&route));
            if !ready.has_worked(&outcome) {
                run.stop = Some(FlowStop {
                    number: at + 1,
                    tool: ready.tool,
                    target: ready.target.clone(),
                    outcome,
                });
            } else if let Some(end) = self.sign_in_end(at, &plan.vars).filter(|_| is_elsewhere) {
                let as_if_done = |step: &flow::Step| {
                    Some(Entry {
                        record: Record::Replayed(Box::new(step.clone())),
                        ..entries.last()?.clone()
                    })
                };
                let skipped: Vec<_> = steps[at + 1..=end].iter().filter_map(as_if_done).collect();
                entries.extend(skipped);
                (run.skipped, at) = (Some(at + 2..=end + 1), end);
            }
            at += 1;
        }
        self.enter(entries, plan, run.stop.is_some() && from == 0);
        (run.took, run.page) =
            (began.elapsed(), self.session.live_tabs().pop().map(|tab| tab.state().page_info()));
        tabs.remove(&1);
        (run, tabs.into_values().collect())
    }

    /// After a stop the journal holds this run alone, so that it can be finished by hand and saved.
    fn enter(&self, entries: Vec<Entry>, plan: &PreparedFlow, starts_anew: bool) {
        let mut journal = self.session.journal.lock();
        if starts_anew && !self.flow.is_imported {
            *journal = Journal::default();
        }
        entries.into_iter().for_each(|entry| journal.push(entry));
        for (name, default) in &self.flow.vars {
            journal
                .vars
                .insert(name.clone(), (default.clone(), plan.vars.get(name).cloned().unwrap_or_default()));
        }
    }
}

/// `place` says which row it is about, if any.
pub fn refused(error: &Error, place: &str) -> Error {
    let kind = if matches!(error, Error::Blocked(_)) { Error::Blocked } else { Error::Input };
    kind(format!("Nothing was run: {place}{error}."))
}
