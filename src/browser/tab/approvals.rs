//! A session's questions to a person, one at a time, and what that person has allowed.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::content::hosts::Site;
use crate::engine::{PausedRequest, RequestBody};
use crate::error::Result;
use crate::policy::guards::{Asked, Choice, Guards, Needs, Question, Reason, Standing};
use crate::policy::view::Key;
use crate::timing::TIMING;

const REQUESTS_OF_A_QUESTION: usize = 20;
const ANSWERS_KEPT: usize = 100;
const MOST_UNTOLD: usize = 4;

/// A request that was held back for good.
#[derive(Clone, Debug, PartialEq)]
pub struct Unsent {
    /// Its method and address, with credentials masked.
    pub line: String,
    pub reason: Reason,
}

struct Pending {
    question: Question,
    /// `None` while its requests are being gathered.
    since: Option<Instant>,
    /// How it has been brought before a person. `None` if nobody has been told of it yet.
    channel: Option<Channel>,
    outcome: watch::Sender<Option<Result<(), Reason>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    /// A call is putting it to them, and stays for the answer.
    Direct,
    /// A call has ended with it.
    Answer,
}

/// What a person has said about a step.
struct StepAnswer {
    step: u64,
    input: u64,
    at: Instant,
    /// The site to which a write was allowed, if any.
    outcome: Result<Option<Site>, Reason>,
}

/// All that a question shows of a request.
#[derive(PartialEq)]
struct Sent(String, String, RequestBody);

impl Sent {
    fn of(request: &PausedRequest) -> Self {
        Self(request.method.clone(), request.url.clone(), request.body.clone())
    }
}

#[derive(Default)]
struct State {
    pending: Option<Pending>,
    sites: HashMap<Site, Standing>,
    answers: VecDeque<StepAnswer>,
    /// The ids of the latest questions that a call has ended with.
    put: VecDeque<String>,
    untold: Vec<Unsent>,
    /// The latest requests that were asked about and not allowed, without their fields.
    denied: VecDeque<Asked>,
    /// The last request that was allowed after its page had given it up, and when.
    unused: Option<(Sent, Instant)>,
    /// How long the closed questions were open in all.
    closed_time: Duration,
    last_closed: Option<Instant>,
}

pub struct Approvals {
    guards: Guards,
    state: watch::Sender<State>,
    /// Opens the session's questions in the live view, and nothing else.
    pub key: Key,
}

impl State {
    fn open(&self) -> Option<&Pending> {
        self.pending.as_ref().filter(|pending| pending.since.is_some())
    }

    /// An action may need several writes for the one thing that was allowed. Those that were waiting already were
    /// not shown, and have not come of it.
    fn earlier_answer(
        &self,
        question: &Question,
        asked: &Asked,
        follows: Option<Instant>,
    ) -> Option<Result<(), Reason>> {
        let cause = question.cause.as_ref()?;
        self.answers.iter().filter(|answer| answer.step == cause.step).find_map(|answer| {
            match &answer.outcome {
                Err(reason) => Some(Err(reason.clone())),
                Ok(site) => {
                    let is_sequel =
                        answer.input == cause.input && follows.is_some_and(|began| began >= answer.at);
                    let is_sequel =
                        is_sequel && !self.denied.iter().any(|other| other.endpoint() == asked.endpoint());
                    (is_sequel && site.as_ref() == Some(&asked.site)).then_some(Ok(()))
                }
            }
        })
    }
}

impl Approvals {
    pub fn new(guards: Guards) -> Arc<Self> {
        Arc::new(Self { guards, state: watch::Sender::default(), key: Key::fresh() })
    }

    fn change<T: Default>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = T::default();
        self.state.send_modify(|state| result = change(state));
        result
    }

    async fn until(&self, holds: impl FnMut(&State) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    pub fn standing(&self, site: &Site) -> Option<Standing> {
        self.state.borrow().sites.get(site).copied().max(self.guards.standing(site))
    }

    /// Whether a person has refused to let the agent's pages go there.
    pub fn has_denied(&self, site: &Site) -> bool {
        self.state.borrow().denied.iter().any(|one| one.needs.visit && one.site == *site)
    }

    /// What a request still needs, after the flags and all that has been allowed.
    pub fn needs(&self, url: &str, is_write: bool) -> Needs {
        let needs = self.guards.needs(url, is_write);
        let standing = needs.any().then(|| self.standing(&Site::of(url)?)).flatten();
        self.guards.left(needs, standing)
    }

    /// Waits for a person's word on a request. `question` has no requests yet. `may_follow` is false for one that an
    /// earlier answer must not cover, as when the agent's own script may have made it.
    pub async fn ask(
        self: &Arc<Self>,
        question: Question,
        mut asked: Asked,
        may_follow: bool,
    ) -> Result<(), Reason> {
        let follows = may_follow.then(Instant::now);
        loop {
            let standing = self.standing(&asked.site);
            asked.needs = self.guards.left(asked.needs, standing);
            if !asked.needs.any() {
                return Ok(());
            } else if standing == Some(Standing::Never) && !asked.is_page {
                return Err(Reason::Denied);
            } else if let Some(outcome) = self.state.borrow().earlier_answer(&question, &asked, follows) {
                return outcome;
            }
            if let Some(mut outcome) = self.join(&question, &asked) {
                let given = outcome.wait_for(Option::is_some).await.ok().and_then(|given| given.clone());
                return given.unwrap_or(Err(Reason::Unanswered));
            }
            let other = self.state.borrow().pending.as_ref().map(|pending| pending.question.id.clone());
            self.until(|state| state.pending.as_ref().map(|pending| &pending.question.id) != other.as_ref())
                .await;
        }
    }

    /// `None` while another question is in the way.
    fn join(
        self: &Arc<Self>,
        question: &Question,
        asked: &Asked,
    ) -> Option<watch::Receiver<Option<Result<(), Reason>>>> {
        let step =
            |question: &Question| (question.tab_id.clone(), question.cause.as_ref().map(|cause| cause.step));
        self.change(|state| {
            let pending = state.pending.get_or_insert_with(|| {
                tokio::spawn(self.clone().time(question.id.clone()));
                Pending {
                    question: question.clone(),
                    since: None,
                    channel: None,
                    outcome: watch::Sender::default(),
                }
            });
            let has_room =
                pending.since.is_none() && pending.question.requests.len() < REQUESTS_OF_A_QUESTION;
            (has_room && step(&pending.question) == step(question)).then(|| {
                pending.question.requests.push(asked.clone());
                pending.question.sort();
                pending.outcome.subscribe()
            })
        })
    }

    async fn time(self: Arc<Self>, id: String) {
        sleep(TIMING.question_gathering).await;
        let is_it = |pending: &&mut Pending| pending.question.id == id;
        self.change(|state| {
            state.pending.iter_mut().filter(is_it).for_each(|it| it.since = Some(Instant::now()))
        });
        if timeout(TIMING.question_limit, self.until_closed(&id)).await.is_err() {
            self.close(|question| question.id == id, Err(Reason::Unanswered));
        }
    }

    fn close(&self, is_it: impl Fn(&Question) -> bool, outcome: Result<(), Reason>) {
        self.change(|state| {
            let Some(Pending { question, since, outcome: waiting, .. }) =
                state.pending.take_if(|it| is_it(&it.question))
            else {
                return;
            };
            let at = Instant::now();
            state.closed_time += since.map(|since| at - since).unwrap_or_default();
            state.last_closed = Some(at);
            if outcome.is_err() {
                state.denied.drain(..state.denied.len().saturating_sub(ANSWERS_KEPT));
                state
                    .denied
                    .extend(question.requests.iter().map(|one| Asked { fields: Vec::new(), ..one.clone() }));
            }
            if let Some(cause) = &question.cause {
                let written = question.requests.first().filter(|first| first.needs.write);
                let outcome = outcome.clone().map(|()| written.map(|first| first.site.clone()));
                state.answers.drain(..state.answers.len().saturating_sub(ANSWERS_KEPT));
                state.answers.push_back(StepAnswer { step: cause.step, input: cause.input, at, outcome });
            }
            waiting.send_replace(Some(outcome));
        });
    }

    /// A page's own time limit is often shorter than a person takes, so a second question would end like the first.
    pub fn keep_unused(&self, request: &PausedRequest) {
        let is_known = request.body != RequestBody::Unknown;
        self.change(|state| state.unused = is_known.then(|| (Sent::of(request), Instant::now())));
    }

    /// Whether the very same request has just been allowed, and was not sent.
    pub fn take_unused(&self, request: &PausedRequest) -> bool {
        let is_it = |(sent, at): &mut (Sent, Instant)| {
            at.elapsed() < TIMING.unused_approval && *sent == Sent::of(request)
        };
        self.change(|state| state.unused.take_if(is_it).is_some())
    }

    /// What has not been sent or told, for a session that ends and so will not hear of it again.
    pub fn take_outstanding(&self) -> Vec<Unsent> {
        let waiting = self.question().into_iter().flat_map(|open| open.requests);
        let waiting = waiting.map(|one| Unsent { line: one.line, reason: Reason::Unanswered });
        self.take_untold().into_iter().chain(waiting).collect()
    }

    /// Gives up a question that nobody has answered.
    pub fn withdraw(&self, is_it: impl Fn(&Question) -> bool) {
        self.close(is_it, Err(Reason::Unanswered));
    }

    /// Does nothing unless that question is open and offers that choice. It fails, and the question stays open, if the
    /// answer was to be remembered and cannot be.
    pub fn answer(&self, id: &str, choice: Choice) -> Result<()> {
        let is_it = |question: &Question| question.id == id;
        let offers_it =
            |question: &Question| question.choices().iter().any(|(offered, _)| *offered == choice);
        let Some(question) = self.question().filter(is_it).filter(offers_it) else { return Ok(()) };
        let Some(first) = question.requests.first() else { return Ok(()) };
        let standing = match choice {
            Choice::Allow | Choice::Deny => None,
            Choice::Never => Some(Standing::Never),
            Choice::Session | Choice::Always if first.needs.write => Some(Standing::Write),
            Choice::Session | Choice::Always => Some(Standing::Visit),
        };
        let remembered = self.guards.remembered.as_ref().zip(standing).filter(|_| choice != Choice::Session);
        if let Some((file, standing)) = remembered {
            file.change(|sites| sites.extend([(first.site.to_string(), standing)]))?;
        }
        let is_allowed = !matches!(choice, Choice::Deny | Choice::Never);
        let visited = question.requests.iter().filter(|one| is_allowed && one.needs.visit);
        let for_session =
            standing.filter(|_| remembered.is_none()).map(|standing| (first.site.clone(), standing));
        self.change(|state| {
            state.sites.extend(visited.map(|one| (one.site.clone(), Standing::Visit)).chain(for_session))
        });
        self.close(is_it, if is_allowed { Ok(()) } else { Err(Reason::Denied) });
        Ok(())
    }

    /// The one that is open.
    pub fn question(&self) -> Option<Question> {
        self.state.borrow().open().map(|open| open.question.clone())
    }

    /// The open question, if it has been brought before a person in that way.
    pub fn question_put(&self, channel: Channel) -> Option<Question> {
        self.question()
            .filter(|_| self.state.borrow().open().is_some_and(|open| open.channel == Some(channel)))
    }

    /// Gives the way in which the open question had been brought before a person until now.
    pub fn put(&self, channel: Channel) -> Option<Channel> {
        self.change(|state| {
            let open = state.pending.as_mut().filter(|pending| pending.since.is_some())?;
            let earlier = open.channel;
            open.channel = earlier.filter(|_| channel == Channel::Direct).or(Some(channel));
            if channel == Channel::Answer && earlier != open.channel {
                state.put.drain(..state.put.len().saturating_sub(ANSWERS_KEPT));
                state.put.push_back(open.question.id.clone());
            }
            earlier
        })
    }

    pub fn has_put(&self, id: &str) -> bool {
        self.state.borrow().put.iter().any(|other| other == id)
    }

    pub async fn next_question(&self) -> Question {
        loop {
            self.until(|state| state.open().is_some()).await;
            if let Some(question) = self.question() {
                return question;
            }
        }
    }

    pub async fn until_closed(&self, id: &str) {
        self.until(|state| state.pending.as_ref().is_none_or(|pending| pending.question.id != id)).await;
    }

    /// How long questions have held the session so far.
    pub(super) fn time_open(&self) -> Duration {
        let state = self.state.borrow();
        state.closed_time + state.open().and_then(|open| Some(open.since?.elapsed())).unwrap_or_default()
    }

    /// Since when no question has held the session: `at` or later.
    pub(super) fn free_since(&self, at: Instant) -> Instant {
        let state = self.state.borrow();
        if state.pending.is_some() { Instant::now() } else { state.last_closed.unwrap_or(at).max(at) }
    }

    /// For the next answer to tell.
    pub fn note(&self, unsent: Unsent) {
        self.change(|state| {
            if state.untold.len() < MOST_UNTOLD && !state.untold.contains(&unsent) {
                state.untold.push(unsent);
            }
        });
    }

    pub fn take_untold(&self) -> Vec<Unsent> {
        let has_any = !self.state.borrow().untold.is_empty();
        if has_any { self.change(|state| std::mem::take(&mut state.untold)) } else { Vec::new() }
    }

    pub fn has_grants(&self) -> bool {
        !self.state.borrow().sites.is_empty()
    }
}
