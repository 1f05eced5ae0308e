//! Waits until a replayed step has had the outcome that it had when it was recorded.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::observation::texts_since;
use super::{Action, Operation, RequestLine, StepStart, is_loading_text};
use crate::browser::page::{Look, Reach, TreeCache};
use crate::browser::tab::network::Entry;
use crate::browser::tab::{Deadline, DownloadFate, TabFacts};
use crate::content::phrase::Phrase;
use crate::content::tree::new_texts::{NewText, TextKind};
use crate::error::Result;
use crate::flow::{Expect, route_of};
use crate::timing::TIMING;

/// No app means "fine" by these.
const NEVER_HANDLED: [u16; 5] = [401, 402, 403, 408, 429];

pub struct Expectation {
    pub outcome: Expect<Phrase>,
    /// The message of each dialog, if it is known.
    pub dialogs: Vec<Option<Phrase>>,
    pub place: PlaceInFlow,
}

/// What the rest of the flow means for one step.
#[derive(Clone, Default)]
pub struct PlaceInFlow {
    /// Where the step may lead instead, since the session is signed in already.
    pub signed_in: Option<Phrase>,
    /// The texts that any step may bring up. They may come late, and so during another step.
    pub known_texts: Arc<Vec<Phrase>>,
    /// The names of the targets of optional steps.
    pub dismissals: Arc<Vec<Phrase>>,
    pub commits: bool,
    pub is_last: bool,
    pub has_later_write: bool,
    /// It comes from Chrome's Recorder, which notes nothing of what a page says.
    pub is_imported: bool,
}

/// How a step's outcome is not the one expected.
#[derive(Clone, Debug)]
pub enum Difference {
    OtherPage {
        expected: String,
        actual: String,
    },
    ErrorStatus(u16),
    RequestFailed(RequestLine),
    NotSent(String),
    Unanswered(RequestLine),
    FormRefused,
    TextAbsent(String),
    TextPresent(String),
    /// An alert, a message or a dialog that the recording did not have.
    Unexpected(String),
    NoChange,
    NoDialog,
    NoTab,
    TabStillOpen,
    NoDownload,
    Incomplete,
}

pub enum Judgement {
    Holds,
    /// A request went otherwise, and the page has shown its recorded outcome all the same.
    Handled(Difference),
    Differs(Difference),
}

/// Breaks with a difference that no waiting can mend.
type Check<T> = ControlFlow<Difference, T>;

/// What is wrong with the requests so far.
#[derive(Default)]
struct Requests {
    open: Option<Difference>,
    /// These are no differences if the page's texts are right.
    unsent: Option<Difference>,
    handled: Option<Difference>,
}

impl Expectation {
    fn check_requests(&self, facts: &TabFacts, step_start: &StepStart) -> Check<Requests> {
        let (expect, place, mut found) = (&self.outcome, &self.place, Requests::default());
        let line = |entry| RequestLine::of(entry, &facts.masker);
        let wrote_after = |number: u64| {
            let is_taken = |entry: &Entry| entry.is_write() && entry.status.is_some() && !entry.has_failed();
            step_start.own_requests(facts).any(|entry| entry.number > number && is_taken(entry))
        };
        // A page may say "saved" whatever the answer was, so a later write must prove the row.
        let has_texts = !expect.appears.is_empty();
        let may_be_handled = |entry: &Entry| {
            entry
                .status
                .is_some_and(|status| (400..500).contains(&status) && !NEVER_HANDLED.contains(&status))
                && match entry.is_write() {
                    true => has_texts && (place.has_later_write || wrote_after(entry.number)),
                    false => (has_texts || !place.commits) && (place.has_later_write || wrote_after(0)),
                }
        };
        for (wanted, is_needed) in
            expect.sends.iter().map(|one| (one, true)).chain(expect.requests.iter().map(|one| (one, false)))
        {
            let fits = |entry: &&Entry| {
                entry.number > step_start.requests
                    && wanted.matches(&format!("{} {}", entry.request.method, route_of(&entry.request.url)))
            };
            // One that the page has tried again with success has not failed.
            let sent: Vec<_> = facts.network.entries().filter(fits).collect();
            let is_retried = |entry: &Entry| {
                sent.iter().any(|later| {
                    later.number > entry.number
                        && (!entry.is_write() || later.request.url == entry.request.url)
                })
            };
            for &entry in sent.iter().filter(|entry| !is_retried(entry)) {
                match entry.has_failed() {
                    true if may_be_handled(entry) => {
                        found.handled = Some(Difference::RequestFailed(line(entry)))
                    }
                    true => return Break(Difference::RequestFailed(line(entry))),
                    false if entry.status.is_none() && entry.ended.is_none() => {
                        found.open = Some(Difference::Unanswered(line(entry)))
                    }
                    false => {}
                }
            }
            if sent.is_empty() && is_needed {
                let is_excused = has_texts && (place.has_later_write || wrote_after(0));
                *(if is_excused { &mut found.unsent } else { &mut found.open }) =
                    Some(Difference::NotSent(wanted.to_string()));
            }
        }
        // With nothing else to go by, any write that fails is a refusal.
        let is_blind =
            place.commits && !has_texts && expect.sends.is_empty() && (place.is_imported || place.is_last);
        let last_write = step_start.own_requests(facts).filter(|entry| is_blind && entry.is_write()).last();
        match last_write.filter(|entry| entry.has_failed()) {
            Some(entry) => Break(Difference::RequestFailed(line(entry))),
            None => Continue(found),
        }
    }

    fn check_tab(&self, facts: &TabFacts, step_start: &StepStart, action: &Action) -> Check<Requests> {
        let (expect, route) = (&self.outcome, route_of(&facts.navigation.url));
        let requests = self.check_requests(facts, step_start)?;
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
            (page.matches(&route) && !has_stayed)
                || self.place.signed_in.iter().any(|other| other.matches(&route))
        };
        let page = expect.page.as_ref().filter(|page| !is_reached(page));
        // Whether a page asks before it is left depends on what was done there before.
        let lacks_dialog = facts.dialogs.answered.len() < self.dialogs.len()
            && !matches!(action.operation, Operation::Navigated(_));
        let differences = [
            lacks_dialog.then_some(Difference::NoDialog),
            requests.open.clone(),
            page.map(|page| Difference::OtherPage { expected: page.to_string(), actual: route.clone() }),
            (expect.opens_tab.is_some() && facts.side.popup.is_none()).then_some(Difference::NoTab),
            (expect.download && facts.side.download.is_none()).then_some(Difference::NoDownload),
            expect.closes_tab.then_some(Difference::TabStillOpen),
        ];
        Continue(Requests { open: differences.into_iter().flatten().next(), ..requests })
    }

    fn check_page(&self, tree: &TreeCache, action: &Action, texts: &[NewText]) -> Option<Difference> {
        let (expect, lines) = (&self.outcome, &tree.outline().lines);
        let notices = || {
            let all = tree.untold_notices();
            all.filter(|(doc, notice)| !action.before.untold_notices.contains(&(*doc, notice.id)))
        };
        let has_come = |wanted: &&Phrase| {
            texts.iter().any(|new| wanted.is_proved_by(&new.text))
                || notices().any(|(_, notice)| wanted.is_proved_by(&notice.text))
        };
        let is_left =
            |text: &&Phrase| lines.iter().flat_map(|line| line.texts()).any(|cell| text.matches(cell));
        let is_shown =
            |text: &&Phrase| lines.iter().flat_map(|line| line.texts()).any(|cell| text.is_proved_by(cell));
        let has_row = expect.row.first().is_some_and(|first| has_come(&first));
        let absent = expect
            .appears
            .iter()
            .find(|text| !has_come(text))
            .or_else(|| expect.shows.iter().find(|text| !is_shown(text)))
            .or_else(|| expect.row.iter().find(|text| has_row && !has_come(text)));
        absent
            .map(|text| Difference::TextAbsent(text.to_string()))
            .or_else(|| {
                expect.gone.iter().find(is_left).map(|text| Difference::TextPresent(text.to_string()))
            })
            .or_else(|| (expect.changes && !action.left_a_trace(tree)).then_some(Difference::NoChange))
    }

    /// The first text that speaks against the outcome, even if all that was expected has come.
    fn unexpected<'t>(
        &self,
        tree: &TreeCache,
        texts: &'t [NewText],
        is_new_dialog: bool,
    ) -> Option<&'t NewText> {
        let (expect, known) = (&self.outcome, &self.place.known_texts);
        let is_known =
            |text: &str| known.iter().chain(&*self.place.dismissals).any(|phrase| phrase.matches(text));
        let is_in_known_notice = |text: &str| {
            tree.untold_notices().any(|(_, notice)| notice.text.contains(text) && is_known(&notice.text))
        };
        let writes = !expect.sends.is_empty();
        let is_unchecked = writes && expect.appears.is_empty();
        let is_odd_dialog = is_new_dialog
            && (writes || self.place.is_last)
            && !texts.iter().any(|new| new.is_in_dialog && is_known(&new.text));
        let counts = |new: &&NewText| match new.kind {
            _ if new.is_repeated && !is_unchecked => false,
            TextKind::Alert => !is_loading_text(&new.text),
            _ if new.is_in_dialog && is_odd_dialog => true,
            _ if new.is_unsteady => false,
            TextKind::Notice => writes && (is_unchecked || !new.is_gone),
            _ => expect.nothing_else && new.is_message(),
        };
        let has_words = |new: &&NewText| new.text.contains(char::is_alphabetic);
        let odd = texts.iter().filter(counts).filter(has_words);
        odd.filter(|new| !is_known(&new.text) && !is_in_known_notice(&new.text)).min_by_key(|new| new.kind)
    }

    fn is_form_refused(&self, tree: &TreeCache, step_start: &StepStart) -> bool {
        tree.documents().iter().any(|document| !document.summary.invalid.is_empty())
            && (!self.outcome.sends.is_empty() || (self.place.commits && self.place.is_last))
            && tree.tab().read(|facts| step_start.requests(facts).next().is_none())
    }

    /// It gives up when the page has been idle for a while, or at the deadline.
    pub async fn await_outcome(
        &self,
        tree: &mut TreeCache,
        action: &Action,
        step_start: &StepStart,
        deadline: &Deadline,
    ) -> Result<Judgement> {
        let (expect, mut last_busy, mut is_whole) = (&self.outcome, Instant::now(), false);
        let mut unexpected_since = None;
        // A page that is only opened may say what it likes.
        let is_visit = expect.page.is_some() && expect.sends.is_empty();
        let heeds_texts = !is_visit && !self.place.is_imported;
        let has_no_requests = expect.sends.is_empty() && expect.requests.is_empty();
        let stay = match () {
            () if expect.page.is_some() || expect.download || expect.opens_tab.is_some() => Duration::ZERO,
            // With no text to wait for, a refusal needs a moment to be drawn.
            () if expect.nothing_else && expect.appears.is_empty() => TIMING.linger,
            () if self.place.is_last && self.place.commits && has_no_requests && heeds_texts => {
                TIMING.flow_unseen_write
            }
            () => Duration::ZERO,
        };
        loop {
            if self.is_form_refused(tree, step_start) {
                return Ok(Judgement::Differs(Difference::FormRefused));
            }
            let requests = match tree.tab().read(|facts| self.check_tab(facts, step_start, action)) {
                Break(difference) => return Ok(Judgement::Differs(difference)),
                Continue(requests) => requests,
            };
            let texts = match heeds_texts || !expect.appears.is_empty() {
                true => texts_since(&action.before, tree.outline(), tree, usize::MAX, |_| true),
                false => Vec::new(),
            };
            let is_new_dialog = tree.outline().modal.is_some() && action.before.outline.modal.is_none();
            // A dialog that an optional step closes hides the page, where the next step will find its target or stop.
            let is_hidden = is_new_dialog
                && expect.sends.is_empty()
                && !self.place.is_last
                && texts.iter().any(|new| {
                    new.is_in_dialog && self.place.dismissals.iter().any(|name| name.matches(&new.text))
                });
            let difference =
                requests.open.or_else(|| self.check_page(tree, action, &texts).filter(|_| !is_hidden));
            let unexpected = self.unexpected(tree, &texts, is_new_dialog).filter(|_| heeds_texts);
            // Only the whole page can show that a text is gone, or that none has come.
            let needs_whole = !expect.gone.is_empty() || !expect.sends.is_empty();
            let is_unsure = needs_whole && !is_whole && !tree.outline().gaps.is_empty();
            let is_unsure = is_unsure || last_busy.elapsed() < stay;
            let is_busy = tree
                .tab()
                .read(|facts| !facts.loading(Some((step_start.requests, step_start.at))).is_empty());
            if is_busy {
                last_busy = Instant::now();
            }
            let is_late = last_busy.elapsed() > TIMING.flow_patience || deadline.left().is_zero();
            let is_decisive =
                unexpected.is_some_and(|new| new.kind == TextKind::Alert || difference.is_none());
            unexpected_since = is_decisive.then(|| unexpected_since.unwrap_or_else(Instant::now));
            let has_stayed = unexpected_since.is_some_and(|since| since.elapsed() > TIMING.flow_passing_text);
            match (unexpected, difference) {
                (Some(new), _) if is_decisive && (has_stayed || is_late) => {
                    return Ok(Judgement::Differs(Difference::Unexpected(new.text.clone())));
                }
                (_, Some(difference)) if is_late => return Ok(Judgement::Differs(difference)),
                (None, None) if is_late || !(is_unsure || requests.unsent.is_some()) => {
                    return Ok(requests
                        .handled
                        .or(requests.unsent)
                        .map_or(Judgement::Holds, Judgement::Handled));
                }
                _ => {}
            }
            if is_whole {
                sleep(TIMING.wait_poll).await;
            }
            tree.refresh_unless_leaving(Look { reach: Reach::Whole, ..Look::thorough() }).await?;
            is_whole = true;
        }
    }
}
