//! Whose doing a tab's requests are: what the agent has put into its document, and which step is at work there.
//!
//! To tell a step's requests from the page's own is a guess. It only decides between asking a person and refusing.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::time::Instant;

use super::network::{Entry, shape_of};
use super::{TabFacts, TabState, Unsent};
use crate::content::hosts::Site;
use crate::engine::{PausedRequest, RequestBody, RequestKind, is_write};
use crate::policy::guards::{Acquaintance, Cause, Influence, is_pages_own};
use crate::timing::TIMING;

const MOST_SIGHTINGS: usize = 200;
const MOST_ACQUAINTANCES: usize = 2000;

/// What a step does to a page.
#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    Opens,
    /// It asks about what the page has been refused while loading.
    Reloads,
    /// jmcp itself asks for a file.
    Fetches,
    /// A scroll or a hover, which carries nothing.
    Points,
    Presses,
    Types,
    Scripts,
}

impl StepKind {
    fn influence(self) -> Influence {
        match self {
            Self::Presses => Influence::Presses,
            Self::Types => Influence::Text,
            Self::Scripts => Influence::Script,
            _ => Influence::None,
        }
    }
}

#[derive(Clone)]
struct StepRecord {
    cause: Cause,
    kind: StepKind,
    ended: Option<Instant>,
}

/// A request that the page has made by itself.
struct Sighting {
    endpoint: String,
    shape: u64,
    at: Instant,
}

#[derive(Default)]
pub struct Provenance {
    /// On the top document and its frames.
    pub influence: Influence,
    /// The agent's script has run in the tab, in any of its documents.
    was_scripted: bool,
    /// What the agent has typed may spell an address, which a preview could load.
    has_typed_address: bool,
    /// The step under way, until it sends its first input.
    next: Option<StepRecord>,
    /// The last step that has.
    last: Option<StepRecord>,
    /// That step has done something to this document, and has not only opened it.
    is_touched: bool,
    loaded: Option<Instant>,
    /// By the site of the page, and the other site.
    acquaintances: HashMap<(Site, Site), Acquaintance>,
    background: VecDeque<Sighting>,
    /// The requests of a step that wait for a decision.
    pub(super) undecided: usize,
    /// The first request of the step under way that was not sent.
    refused: Option<Unsent>,
    /// The person who has the tab has used it.
    pub person_has_acted: bool,
}

fn endpoint(request: &PausedRequest) -> String {
    format!("{} {:.300}", request.method, request.url.split(['?', '#']).next().unwrap_or_default())
}

fn shape(request: &PausedRequest) -> u64 {
    let body = if let RequestBody::Text(text) = &request.body { Some(text.as_str()) } else { None };
    shape_of(&request.method, &request.url, body)
}

impl Provenance {
    pub(super) fn begin_input(&mut self, input: u64) {
        let Some(step) = self.next.take().or_else(|| self.last.take_if(|last| last.ended.is_none())) else {
            return;
        };
        self.is_touched =
            step.kind != StepKind::Opens && (step.kind != StepKind::Reloads || !self.background.is_empty());
        self.raise(step.kind.influence());
        self.last = Some(StepRecord { cause: Cause { input, ..step.cause }, ..step });
    }

    pub(super) fn raise(&mut self, influence: Influence) {
        self.influence = self.influence.max(influence);
        self.was_scripted |= influence == Influence::Script;
    }

    /// A dialog may have kept the step's requests back for long.
    pub(super) fn answer_dialog(&mut self, text: Option<&str>) {
        self.last.iter_mut().for_each(|last| last.ended = last.ended.map(|_| Instant::now()));
        if let Some(text) = text {
            self.raise(Influence::Text);
            self.note_text(text);
        }
    }

    /// Each character counts alone, since a text can be typed in pieces.
    fn note_text(&mut self, text: &str) {
        self.has_typed_address |= text.contains([':', '/', '\\', '&', '<']);
    }

    /// `is_restored` for a document that has come back from the browser's cache, with its scripts.
    pub(super) fn begin_document(&mut self, is_restored: bool) {
        self.influence = match is_restored {
            true if self.was_scripted => Influence::Script,
            _ => Influence::None,
        };
        self.is_touched &= self.last.as_ref().is_some_and(|last| {
            last.ended.is_none() && matches!(last.kind, StepKind::Reloads | StepKind::Fetches)
        });
        (self.loaded, self.has_typed_address) = (Some(Instant::now()), false);
        self.background.clear();
    }

    fn recent_step(&self) -> Option<&StepRecord> {
        self.last.as_ref().filter(|last| last.ended.is_none_or(|at| at.elapsed() < TIMING.late_request))
    }

    pub fn is_at_work(&self) -> bool {
        self.recent_step().is_some()
    }

    pub fn has_step_under_way(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.ended.is_none())
    }

    /// Whether this endpoint is due, by the time between its last two requests.
    fn is_due(&self, endpoint: &str) -> bool {
        let seen = self.background.iter().rev().filter(|one| one.endpoint == endpoint).map(|one| one.at);
        let mut times = seen.chain(self.loaded);
        times.next().zip(times.next()).is_some_and(|(last, before)| {
            last.elapsed().abs_diff(last - before) <= TIMING.timer_jitter + (last - before) / 8
        })
    }
}

impl TabFacts {
    pub fn site(&self) -> Option<Site> {
        Site::of(&self.navigation.url)
    }

    /// Whether the page would have made this request whatever anyone did, as it does a heartbeat.
    pub fn is_routine(&self, request: &PausedRequest) -> bool {
        let (provenance, shape) = (&self.provenance, shape(request));
        let is_repeat = provenance.background.iter().any(|one| one.shape == shape);
        let is_prompt = self.last_input.is_some_and(|at| at.elapsed() < TIMING.prompt_request);
        let signs = [is_repeat, provenance.is_due(&endpoint(request)), !is_prompt];
        let is_report = request.kind == RequestKind::Beacon
            && provenance.influence != Influence::Script
            && (self.navigation.is_leaving() || Site::of(&request.url) != self.site());
        request.kind != RequestKind::Page
            && (is_report || signs.into_iter().filter(|sign| *sign).count() >= 2)
    }

    pub fn writes_since_input(&self) -> impl Iterator<Item = &Entry> {
        let is_since = |entry: &&Entry| self.last_input.is_some_and(|at| entry.started >= at);
        self.network.entries().rev().take_while(is_since).filter(|entry| is_write(&entry.request.method))
    }

    /// Whether the page has aborted a request that has had no answer.
    pub fn is_given_up(&self, request: &PausedRequest) -> bool {
        let entry = request.id.as_ref().and_then(|id| self.network.by_protocol_id(id));
        entry.is_some_and(|entry| entry.cancelled && entry.status.is_none())
    }

    /// The step that a request seems to have come of.
    pub fn cause_of(&self, request: &PausedRequest) -> Option<Cause> {
        let is_caused =
            request.kind == RequestKind::Page || self.provenance.is_touched && !self.is_routine(request);
        self.provenance.recent_step().filter(|_| is_caused).map(|step| step.cause.clone())
    }
}

impl TabState {
    /// Whether a request of an allowed page to another `site` is the page's own. If so, the page is known to use that site.
    pub fn adopt_request(&self, request: &PausedRequest, site: &Site, influence: Influence) -> bool {
        self.change(|facts| {
            let Some(pair) = facts.site().map(|own| (own, site.clone())) else { return false };
            let provenance = &mut facts.provenance;
            let known = provenance.acquaintances.get(&pair).copied().unwrap_or_default();
            // A stranger can get a picture of theirs into many a page, and so be known to it.
            let may_be_typed = provenance.has_typed_address && request.is_image;
            let is_own = !may_be_typed && is_pages_own(request, influence, known);
            if is_own && provenance.acquaintances.len() < MOST_ACQUAINTANCES {
                let now = if request.in_frame { Acquaintance::OfFrame } else { Acquaintance::OfPage };
                provenance.acquaintances.insert(pair, known.max(now));
            }
            is_own
        })
    }

    /// Notes a request that the page has made by itself. False if an answer need not tell of it again.
    pub fn sight(&self, request: &PausedRequest) -> bool {
        self.change(|facts| {
            let (provenance, endpoint) = (&mut facts.provenance, endpoint(request));
            let may_be_of_step = provenance.has_step_under_way() && provenance.is_touched;
            let is_news = !provenance.background.iter().any(|one| one.endpoint == endpoint)
                || may_be_of_step && request.kind == RequestKind::Data && !provenance.is_due(&endpoint);
            provenance.background.drain(..provenance.background.len().saturating_sub(MOST_SIGHTINGS));
            provenance.background.push_back(Sighting { endpoint, shape: shape(request), at: Instant::now() });
            is_news
        })
    }

    pub fn note_unsent(&self, request: &PausedRequest) {
        self.change(|facts| request.id.iter().for_each(|id| facts.network.note_unsent(id.clone())));
    }

    /// Fails the step that it has come of, or the wait that follows that. Otherwise the next answer tells of it.
    pub fn fail_step(&self, cause: &Cause, unsent: Unsent) {
        let unclaimed = self.change(|facts| {
            let provenance = &mut facts.provenance;
            let is_last = provenance.last.as_ref().is_some_and(|last| last.cause.step == cause.step);
            let is_awaited = provenance.next.as_ref().is_some_and(|next| next.cause.tool == "wait");
            match is_last && (provenance.has_step_under_way() || is_awaited) && provenance.refused.is_none() {
                true => provenance.refused.replace(unsent),
                false => Some(unsent).filter(|other| provenance.refused.as_ref() != Some(other)),
            }
        });
        unclaimed.into_iter().for_each(|unsent| self.approvals.note(unsent));
    }

    /// What the step under way works on, for a person to read.
    pub fn note_control(&self, control: impl FnOnce() -> String) {
        if self.read(|facts| facts.provenance.next.as_ref().is_some_and(|next| next.cause.control.is_none()))
        {
            self.change(|facts| {
                facts
                    .provenance
                    .next
                    .iter_mut()
                    .zip([control()])
                    .for_each(|(next, control)| next.cause.control = Some(control))
            });
        }
    }

    pub fn note_person(&self) {
        self.change(|facts| facts.provenance.person_has_acted = true);
    }

    /// A step does not end while the result lives.
    pub fn begin_decision(self: &Arc<Self>) -> impl Drop + use<> {
        struct Undecided(Arc<TabState>);
        impl Drop for Undecided {
            fn drop(&mut self) {
                self.0.change(|facts| facts.provenance.undecided -= 1);
            }
        }
        self.change(|facts| facts.provenance.undecided += 1);
        Undecided(self.clone())
    }
}

/// Makes a step the cause of its tab's requests, from its first input until it is dropped and a little longer.
pub struct StepUnderWay(Arc<TabState>);

impl StepUnderWay {
    /// Steps that share a number are denied together.
    pub fn number() -> u64 {
        static LAST: AtomicU64 = AtomicU64::new(0);
        LAST.fetch_add(1, Ordering::Relaxed)
    }

    /// `text` is what it types.
    pub fn begin(tab: &Arc<TabState>, step: u64, tool: &'static str, kind: StepKind, text: &str) -> Self {
        tab.change(|facts| {
            let cause = Cause { step, input: facts.inputs, tool, control: None };
            facts.provenance.next = Some(StepRecord { cause, kind, ended: None });
            facts.provenance.note_text(text);
            if matches!(kind, StepKind::Scripts | StepKind::Fetches) {
                facts.last_input = Some(Instant::now());
                facts.provenance.begin_input(facts.inputs);
            }
        });
        tab.note_influence(kind.influence());
        if kind == StepKind::Scripts {
            tab.share_script();
        }
        Self(tab.clone())
    }

    /// Waits for the decisions on its requests, and gives the first that was not sent.
    pub async fn refusal(&self) -> Option<Unsent> {
        self.0.until(|facts| facts.provenance.undecided == 0).await;
        let has_one = self.0.read(|facts| facts.provenance.refused.is_some());
        has_one.then(|| self.0.change(|facts| facts.provenance.refused.take())).flatten()
    }
}

impl Drop for StepUnderWay {
    fn drop(&mut self) {
        let untold = self.0.change(|facts| {
            let provenance = &mut facts.provenance;
            provenance.next = None;
            provenance.last.iter_mut().for_each(|last| last.ended = last.ended.or(Some(Instant::now())));
            provenance.refused.take()
        });
        untold.into_iter().for_each(|unsent| self.0.approvals.note(unsent));
    }
}
