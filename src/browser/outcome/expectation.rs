//! Waits until a replayed step has had the outcome that it had when it was recorded.

use std::ops::ControlFlow::{self, Break, Continue};

use tokio::time::{Instant, sleep};

use super::{Action, RequestLine, StepStart};
use crate::browser::page::{Look, Reach, TreeCache};
use crate::browser::tab::network::Entry;
use crate::browser::tab::{Deadline, DownloadFate, TabFacts};
use crate::content::phrase::Phrase;
use crate::error::Result;
use crate::flow::{Expect, route_of};
use crate::timing::TIMING;

pub struct Expectation {
    pub outcome: Expect<Phrase>,
    /// The message of each dialog, if it is known.
    pub dialogs: Vec<Option<Phrase>>,
    /// Where the step may lead instead, since the session is signed in already.
    pub signed_in: Option<Phrase>,
}

/// How a step's outcome is not the one expected.
#[derive(Debug)]
pub enum Difference {
    OtherPage { expected: String, actual: String },
    ErrorStatus(u16),
    RequestFailed(RequestLine),
    NotSent(String),
    Unanswered(RequestLine),
    FormRefused,
    TextAbsent(String),
    TextPresent(String),
    NoChange,
    NoDialog,
    NoTab,
    TabStillOpen,
    NoDownload,
    Incomplete,
}

/// Breaks with a difference that no waiting can mend, and continues with one that it may.
type Check = ControlFlow<Difference, Option<Difference>>;

impl Expectation {
    fn check_requests(&self, facts: &TabFacts, step_start: &StepStart) -> Check {
        let mut open = None;
        let expect = &self.outcome;
        for (wanted, is_needed) in
            expect.sends.iter().map(|one| (one, true)).chain(expect.requests.iter().map(|one| (one, false)))
        {
            let fits = |entry: &&Entry| {
                entry.number > step_start.requests
                    && wanted.matches(&format!("{} {}", entry.request.method, route_of(&entry.request.url)))
            };
            let (sent, line) =
                (|| facts.network.entries().filter(fits), |entry| RequestLine::of(entry, &facts.masker));
            // One that the page has tried again with success has not failed.
            match sent().next_back() {
                Some(last) if last.has_failed() => return Break(Difference::RequestFailed(line(last))),
                Some(last) if last.status.is_none() && last.ended.is_none() => {
                    open = Some(Difference::Unanswered(line(last)))
                }
                None if is_needed => open = Some(Difference::NotSent(wanted.to_string())),
                _ => {}
            }
        }
        Continue(open)
    }

    fn check_tab(&self, facts: &TabFacts, step_start: &StepStart) -> Check {
        let (expect, route) = (&self.outcome, route_of(&facts.navigation.url));
        let unsent = self.check_requests(facts, step_start)?;
        let status = facts
            .navigation
            .status
            .filter(|status| *status >= 400 && facts.navigation.commits != step_start.commits);
        if let Some(status) = status.filter(|status| Some(*status) != expect.status) {
            return Break(Difference::ErrorStatus(status));
        }
        if expect.download
            && matches!(facts.side.download, Some(DownloadFate::Failed | DownloadFate::NotKept(_)))
        {
            return Break(Difference::NoDownload);
        }
        // A form that is refused comes back under its own address, which a gap may match.
        let has_stayed = !expect.sends.is_empty() && facts.navigation.url == step_start.url;
        let is_reached = |page: &&Phrase| {
            (page.matches(&route) && !has_stayed) || self.signed_in.iter().any(|other| other.matches(&route))
        };
        let page = expect.page.as_ref().filter(|page| !is_reached(page));
        let differences = [
            (facts.dialogs.answered.len() < self.dialogs.len()).then_some(Difference::NoDialog),
            unsent,
            page.map(|page| Difference::OtherPage { expected: page.to_string(), actual: route.clone() }),
            (expect.opens_tab.is_some() && facts.side.popup.is_none()).then_some(Difference::NoTab),
            (expect.download && facts.side.download.is_none()).then_some(Difference::NoDownload),
            expect.closes_tab.then_some(Difference::TabStillOpen),
        ];
        Continue(differences.into_iter().flatten().next())
    }

    fn check_page(&self, tree: &TreeCache, action: &Action) -> Option<Difference> {
        let (expect, lines) = (&self.outcome, &tree.outline().lines);
        let notices = || {
            tree.untold_notices()
                .filter(|(doc, notice)| !action.before.untold_notices.contains(&(*doc, notice.id)))
        };
        let is_shown = |text: &&Phrase| {
            notices().any(|(_, notice)| text.is_in(&notice.text))
                || lines.iter().any(|line| text.is_in(&line.name))
        };
        let is_left =
            |text: &&Phrase| lines.iter().flat_map(|line| line.texts()).any(|cell| text.matches(cell));
        let absent = expect
            .appears
            .iter()
            .find(|text| !is_shown(text))
            .map(|text| Difference::TextAbsent(text.to_string()));
        absent
            .or_else(|| {
                expect.gone.iter().find(is_left).map(|text| Difference::TextPresent(text.to_string()))
            })
            .or_else(|| (expect.changes && !action.left_a_trace(tree)).then_some(Difference::NoChange))
    }

    /// `None` once all holds. It gives up when the page has been idle for a while, or at the deadline.
    pub async fn await_outcome(
        &self,
        tree: &mut TreeCache,
        action: &Action,
        step_start: &StepStart,
        deadline: &Deadline,
    ) -> Result<Option<Difference>> {
        let (mut last_busy, mut is_whole) = (Instant::now(), false);
        loop {
            if tree.documents().iter().any(|document| !document.summary.invalid.is_empty())
                && !self.outcome.sends.is_empty()
            {
                let is_sent = tree.tab().read(|facts| step_start.requests(facts).next().is_some());
                if !is_sent {
                    return Ok(Some(Difference::FormRefused));
                }
            }
            let difference = match tree.tab().read(|facts| self.check_tab(facts, step_start)) {
                Break(difference) => return Ok(Some(difference)),
                Continue(difference) => difference.or_else(|| self.check_page(tree, action)),
            };
            // Only the whole page can show that a text is gone.
            let is_unsure = !is_whole && !self.outcome.gone.is_empty() && !tree.outline().gaps.is_empty();
            let is_busy = tree
                .tab()
                .read(|facts| !facts.loading(Some((step_start.requests, step_start.at))).is_empty());
            if is_busy {
                last_busy = Instant::now();
            }
            let is_late = last_busy.elapsed() > TIMING.flow_patience || deadline.left().is_zero();
            if (difference.is_none() && !is_unsure) || is_late {
                return Ok(difference);
            }
            if is_whole {
                sleep(TIMING.wait_poll).await;
            }
            tree.refresh_unless_leaving(Look { reach: Reach::Whole, ..Look::thorough() }).await?;
            is_whole = true;
        }
    }
}
