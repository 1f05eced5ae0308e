//! What a flow's steps mean for an app: which of them sign in, and which may change its data.

use std::ops::RangeInclusive;

use super::{Flow, Step};
use crate::engine::is_write;

/// A form with more fields than this does more than sign in.
pub(super) const SIGN_IN_FIELDS: usize = 2;

impl Step {
    fn has_recorded_write(&self) -> bool {
        let requests = self.expect.requests.iter();
        !self.expect.sends.is_empty() || requests.filter_map(|line| line.split(' ').next()).any(is_write)
    }

    /// A link that only leads to another page, or a control that only opens or closes.
    fn only_leads_on(&self) -> bool {
        let is_link = self.target.as_ref().is_some_and(|target| target.role.as_deref() == Some("link"));
        let has_moved = self.expect.page.is_some() || self.expect.opens_tab.is_some();
        (is_link && has_moved) || self.args.contains_key("expanded")
    }
}

impl Flow {
    /// The steps of a sign-in that follows step `at`: up to the one that sends a password, or to a hand-off's next page.
    pub fn sign_in_after(&self, at: usize) -> Option<RangeInclusive<usize>> {
        let (steps, first) = (&self.steps, &self.steps[at]);
        first.opens_url().then_some(())?;
        let has_no_default = |name: &String| self.vars.get(name).is_none_or(Option::is_none);
        let (mut end, mut has_secret, mut fields) = (None, false, 0);
        let on_page = |(_, step): &(usize, &Step)| step.tab == first.tab && !step.opens_url();
        for (later, step) in steps.iter().enumerate().skip(at + 1).take_while(on_page) {
            has_secret |=
                step.tool == "handoff" || (step.tool == "type" && step.names().iter().any(has_no_default));
            fields += usize::from(step.tool == "type");
            // Some apps stay at their address.
            let is_sent =
                step.commits() && !step.expect.sends.is_empty() && end.is_none() && fields <= SIGN_IN_FIELDS;
            match (&step.expect.page, has_secret) {
                (None, true) if is_sent => {
                    end = Some(later);
                    break;
                }
                (Some(_), true) => (end, has_secret) = (Some(later), false),
                (Some(_), false) => break,
                (None, _) => {}
            }
        }
        // A flow that ends with it does its chore there, as a payment by card does.
        let does_more = |step: &Step| {
            let only_moves = step.expect.page.is_some() && step.expect.sends.is_empty();
            !(only_moves || step.optional || step.tool == "wait")
        };
        let has_chore = |end: &usize| steps[end + 1..].iter().any(does_more);
        end.filter(has_chore).map(|end| at + 1..=end)
    }

    /// What each step may do to the app's data. `is_rows_own` accepts the variables that no sign-in would have.
    pub fn effects(&self, is_rows_own: impl Fn(&String) -> bool) -> Vec<Effect> {
        let mut is_aside: Vec<_> = self.steps.iter().map(|step| step.optional).collect();
        // A form that makes an account or takes a card looks like a sign-in.
        let sign_in = self.steps.iter().position(Step::opens_url).and_then(|at| self.sign_in_after(at));
        let is_same_for_all = |steps: &RangeInclusive<usize>| {
            !self.steps[steps.start() - 1..=*steps.end()]
                .iter()
                .flat_map(Step::names)
                .any(|name| is_rows_own(&name))
        };
        sign_in.filter(is_same_for_all).into_iter().flatten().for_each(|at| is_aside[at] = true);
        let own = || self.steps.iter().enumerate().filter(|(at, _)| !is_aside[*at]);
        let last_write = own().rfind(|(_, step)| !step.expect.sends.is_empty()).map(|(at, _)| at);
        let last_action = own().rfind(|(_, step)| step.target.is_some() || step.commits()).map(|(at, _)| at);
        let effect = |(at, step): (usize, &Step)| {
            let is_press = (step.commits() && !step.only_leads_on()) || !step.dialogs.is_empty();
            let leads_to = |name: &String| {
                self.steps[at + 1..].iter().any(|later| {
                    later.target.as_ref().is_some_and(|target| target.name.as_ref() == Some(name))
                })
            };
            let only_opens = step.expect.page.is_some()
                || step.args.contains_key("checked")
                || step.expect.appears.iter().any(leads_to);
            let prepares =
                only_opens && last_write.is_some_and(|write| at < write) && step.expect.requests.is_empty();
            match () {
                () if is_aside[at] => Effect::Aside,
                () if step.has_recorded_write() || (is_press && prepares) => Effect::Seen,
                () if is_press || step.tool == "handoff" => Effect::Unseen,
                () if Some(at) == last_action && last_write.is_none() => Effect::Unseen,
                () if step.opens_url() => Effect::Aside,
                () => Effect::Unlikely,
            }
        };
        self.steps.iter().enumerate().map(effect).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// It opens a page, signs in or closes a banner. Whatever it sends may be sent again.
    Aside,
    /// It fills in or follows a link, and wrote nothing when it was recorded.
    Unlikely,
    /// It may write, and the tab's requests then show that.
    Seen,
    /// It may write by GET or over a socket, which cannot be told from reading.
    Unseen,
}
