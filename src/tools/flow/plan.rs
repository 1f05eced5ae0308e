//! A flow with the values of one run, checked as far as that can be done without a page.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::replay::ReadyStep;
use super::run::Run;
use crate::browser::outcome::PlaceInFlow;
use crate::error::{Error, Result};
use crate::flow::{Step, Values};

pub struct Plan {
    /// The index of the first of `steps`.
    pub from: usize,
    pub steps: Vec<ReadyStep>,
    pub vars: BTreeMap<String, String>,
}

/// `place` says which row it is about, if any.
pub fn refused(error: &Error, place: &str) -> Error {
    let kind = if matches!(error, Error::Blocked(_)) { Error::Blocked } else { Error::Input };
    kind(format!("Nothing was run: {place}{error}."))
}

impl Run<'_> {
    fn check_names(&self, given: &BTreeMap<String, String>, from: usize) -> Result<()> {
        let (flow, secrets) = (self.flow, self.call.options.secrets.now());
        if let Some(unknown) =
            given.keys().find(|name| !self.names.contains(*name) && !flow.vars.contains_key(*name))
        {
            let known =
                Some(Vec::from_iter(self.names.iter().cloned()).join(", ")).filter(|known| !known.is_empty());
            let known = known.as_deref().unwrap_or("none");
            return Err(Error::Input(format!("the flow has no variable {unknown}. It has {known}")));
        }
        let later: BTreeSet<_> =
            flow.steps.iter().skip(from).filter(|_| from > 0).flat_map(Step::names).collect();
        let is_missing = |name: &&String| {
            !(given.contains_key(*name)
                || flow.vars.get(*name).is_some_and(Option::is_some)
                || secrets.has(name))
        };
        let missing: Vec<_> =
            if from > 0 { &later } else { &self.names }.iter().filter(is_missing).cloned().collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "the flow needs a value for {}. Give it in vars, or in the --secrets file",
            missing.join(", ")
        )))
    }

    pub fn plan(&self, given: &BTreeMap<String, String>, from: usize) -> Result<Plan> {
        self.check_names(given, from)?;
        let (flow, secrets) = (self.flow, &self.call.options.secrets.now());
        let defaults = flow.vars.iter().filter_map(|(name, default)| Some((name.clone(), default.clone()?)));
        let values = Values { vars: defaults.chain(given.clone()).collect(), secrets };
        let known = flow.steps.iter().flat_map(|step| step.expect.appears.iter().chain(&step.expect.allows));
        let dismissed = flow
            .steps
            .iter()
            .filter(|step| step.optional)
            .filter_map(|step| step.target.as_ref()?.name.as_ref());
        let known_texts = Arc::new(known.map(|text| values.phrase(text)).collect::<Vec<_>>());
        let dismissals = Arc::new(dismissed.map(|name| values.phrase(name)).collect::<Vec<_>>());
        let last_write = flow.steps.iter().rposition(|step| !step.expect.sends.is_empty() && !step.optional);
        let last_action = flow.steps.iter().rposition(|step| step.target.is_some() || step.commits());
        let ready = |(at, step): (usize, &Step)| {
            let signed_in =
                self.sign_ins[at].as_ref().and_then(|steps| flow.steps[*steps.end()].expect.page.as_ref());
            let place = PlaceInFlow {
                signed_in: signed_in.map(|path| values.path(path)),
                known_texts: known_texts.clone(),
                dismissals: dismissals.clone(),
                commits: step.commits(),
                is_last: Some(at) == last_action,
                has_later_write: last_write.is_some_and(|write| write > at),
                is_imported: flow.is_imported,
            };
            ReadyStep::new(step, &values, place, &self.call.options).map_err(|error| {
                let kind = if matches!(error, Error::Blocked(_)) { Error::Blocked } else { Error::Input };
                kind(format!("in step {}, {}", at + 1, error.to_string().trim_end_matches('.')))
            })
        };
        let steps = flow.steps.iter().enumerate().skip(from).map(ready).collect::<Result<_>>()?;
        Ok(Plan { from, steps, vars: values.vars })
    }
}
