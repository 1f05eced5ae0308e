//! The steps of a run that has stopped, and those by which it was finished by hand.

use serde_json::Value;

use super::{Composer, ENTERED, field_name};
use crate::content::tree::new_texts::TextKind;
use crate::error::{Error, Result};
use crate::flow::outcome::{self, Manner};
use crate::flow::template::{self, Part};
use crate::flow::{Done, Entry, Observed, Record, Step, commits};

impl Composer<'_> {
    /// Whether a call by hand went to the target of a replayed step.
    fn has_same_target(&self, step: &Step, done: &Done) -> bool {
        let name = step.target.as_ref().and_then(|target| target.name.as_deref()).unwrap_or_default();
        done.tool == step.tool && self.replayed.phrase(name).matches(field_name(done))
    }

    pub(super) fn is_done_again(&self, entry: &Entry, later: &[&Entry]) -> bool {
        let Record::Differed(_, step, _) = &entry.record else { return false };
        later
            .iter()
            .any(|entry| matches!(&entry.record, Record::Done(done) if self.has_same_target(step, done)))
    }

    /// A value that is typed by hand over a variable's mends that run. As a step it would be typed in every run.
    pub(super) fn take_as_correction(&mut self, entry: &Entry) -> bool {
        let Record::Done(done) = &entry.record else { return false };
        let entered = |args: &serde_json::Map<String, Value>| {
            let value = args.get("text").or(args.get("values"))?;
            Some(value.get(0).unwrap_or(value).as_str()?.to_owned())
        };
        let on_page = self
            .steps
            .iter()
            .rev()
            .take_while(|step| step.expect.page.is_none() && step.expect.sends.is_empty());
        let earlier = on_page.filter(|_| !field_name(done).is_empty()).find(|step| {
            self.has_same_target(step, done)
                && step.target.as_ref().is_some_and(|one| one.nth.is_none() && one.row.is_empty())
        });
        let parts = earlier.and_then(|step| entered(&step.args)).map(|text| template::parse(&text));
        match (parts.as_deref(), entered(&done.args)) {
            (Some([Part::Name(name)]), Some(value)) if self.replayed.vars.contains_key(name) => {
                self.vars.note_entered(name, Some(&value));
                !commits(done.tool, &done.args)
            }
            _ => false,
        }
    }

    /// A chore that was begun anew by hand would be in the flow twice, once with the values of that day.
    pub(super) fn check_is_no_repeat(
        &self,
        entry: &Entry,
        earlier: &[&Entry],
        is_mending: bool,
    ) -> Result<()> {
        let (Record::Done(done), true) = (&entry.record, is_mending) else { return Ok(()) };
        let is_repeated = |step: &Step| {
            let has_variable = !step.names().is_empty() && !step.commits();
            let has_written = !step.expect.sends.is_empty() && done.observed.has_write();
            (has_variable || has_written) && !field_name(done).is_empty() && self.has_same_target(step, done)
        };
        let repeated = earlier.iter().find_map(|entry| match &entry.record {
            Record::Replayed(at, step) if is_repeated(step) => Some(at + 1),
            _ => None,
        });
        repeated.map_or(Ok(()), |number| {
            Err(Error::Input(format!(
                "Nothing was saved: step {number} of the run that stopped was done again by hand, and the flow would do \
                 it twice. Call flow start and record the whole chore, or run the flow and do only the step that fails."
            )))
        })
    }

    pub(super) fn replayed_step(&mut self, step: &Step) -> Step {
        let entered = ENTERED.iter().filter_map(|name| step.args.get(*name));
        entered
            .flat_map(|text| template::names_in(&text.to_string()))
            .for_each(|name| self.vars.note_entered(&name, None));
        // What it has brought up is not known.
        self.was_in_dialog = step.expect.page.is_none();
        step.clone()
    }

    /// Saving accepts the other outcome, unless the app has plainly refused.
    pub(super) fn differed_step(&mut self, step: &Step, seen: &Observed) -> Step {
        let mut step = self.replayed_step(step);
        let has_alert = seen.texts.iter().any(|new| new.kind == TextKind::Alert);
        let was_refused =
            seen.status.is_some() || (!step.expect.sends.is_empty() && (!seen.has_write() || has_alert));
        if !was_refused {
            let manner = Manner {
                commits: step.commits(),
                delivers: !step.expect.sends.is_empty(),
                has_goal: false,
                signs_in: false,
            };
            let earlier = std::mem::replace(&mut step.expect, outcome::expect(seen, manner, &mut self.vars));
            // What differs between the two runs is data.
            if step.expect.appears.iter().any(|text| earlier.appears.contains(text)) {
                step.expect.appears.retain(|text| earlier.appears.contains(text));
                step.expect.nothing_else = false;
            }
            step.expect.shows = earlier.shows;
            self.relearnt.push(self.steps.len() + 1);
        }
        step
    }
}
