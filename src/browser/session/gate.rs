//! The one decision on each paused request: the bounds, the routes, a crawl's limits, the guards and extra headers.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::FutureExt;
use tokio::time::Instant;
use uuid::Uuid;

use super::{RequestGate, Session};
use crate::browser::tab::{TabFacts, TabState, Unsent};
use crate::content::hosts::Site;
use crate::content::text::clip;
use crate::engine::{Decision, Interception, PausedRequest, RequestKind, header};
use crate::policy::guards::{Asked, Cause, Influence, Needs, Question, Reason, Ruling, Source, Standing};
use crate::policy::{self, view};
use crate::timing::TIMING;

const URL_CHARS: usize = 1500;

/// A step, with the tab in which it works.
type StepInTab = (Arc<TabState>, Cause);

/// A tab of a crawl, which has its own limits, and its caller's headers only if it is signed in.
pub(super) struct CrawlRules<'a> {
    pub gate: &'a dyn RequestGate,
    pub session: &'a Session,
}

/// Whether a request may have come of the answer to a write of the step under way.
async fn may_be_sequel(tab: &TabState, request: &PausedRequest) -> bool {
    let is_under_way = |facts: &TabFacts| facts.provenance.has_step_under_way();
    let Some(id) = request.id.as_ref().filter(|_| tab.read(is_under_way)) else {
        return tab.read(is_under_way) && request.kind == RequestKind::Message;
    };
    // The answer is told before the request that follows it, though not always before that is paused.
    if tab.read(|facts| facts.writes_since_input().any(|entry| entry.request.id != *id)) {
        let is_logged = |facts: &TabFacts| facts.network.by_protocol_id(id).is_some();
        tab.until_by(Instant::now() + TIMING.request_event, is_logged).await;
    }
    tab.read(|facts| is_under_way(facts) && facts.writes_since_input().any(|entry| entry.status.is_some()))
}

impl Session {
    pub(super) fn decide(
        &self,
        tab: &Arc<TabState>,
        request: PausedRequest,
        crawl: Option<CrawlRules<'_>>,
    ) -> Decision {
        if let Some(why) = self.objection(&request.url) {
            let by = self.cause_of(tab, &request).filter(|_| request.kind == RequestKind::Page);
            self.refuse(tab, by, &request, Reason::Bounds(why));
            return Decision::Now(request.refusal());
        }
        match self.route(tab, &request) {
            Interception::Pass if crawl.as_ref().is_none_or(|crawl| crawl.gate.admits(&request)) => {}
            Interception::Pass => return Decision::Now(Interception::Block),
            routed => return Decision::Now(routed),
        }
        let passing = crawl.map_or(self, |crawl| crawl.session).settings.lock().headers.apply(&request);
        let needs = self.approvals.needs(&request.url, request.is_write());
        let Some(session) = self.weak().upgrade().filter(|_| needs.any()) else {
            self.common.options.origin.clear_host_of(&request.url);
            return Decision::Now(passing);
        };
        let (tab, cause) = (tab.clone(), self.cause_of(tab, &request));
        let undecided = cause.as_ref().map(|(tab, _)| tab.begin_decision());
        let deciding = async move {
            if !session.admits(&tab, &request, needs, cause.clone()).await {
                return request.refusal();
            }
            session.common.options.origin.clear_host_of(&request.url);
            if let Some(cause) =
                cause.filter(|_| needs.write && request.id.is_some() && request.kind == RequestKind::Data)
            {
                tokio::spawn(async move {
                    session.check_departure(&tab, &request, cause).await;
                    drop(undecided);
                });
            }
            passing
        };
        Decision::Later(deciding.boxed())
    }

    /// Why no page of this session may have what is at `url`.
    pub(super) fn objection(&self, url: &str) -> Option<String> {
        let options = self.caller.lock().clone();
        policy::hosts::objection(&options.origin, &options.files, url)
    }

    /// The agent may not put its own pages before a person, or where they could act for one, or where they would last.
    fn route(&self, tab: &TabState, request: &PausedRequest) -> Interception {
        if tab.hold().is_some() || view::is_at_origin(&request.url) {
            return Interception::Pass;
        }
        match self.settings.lock().routes.interception(&request.method, &request.url, request.origin()) {
            Interception::Fulfil { .. } if header(&request.headers, "service-worker").is_some() => {
                Interception::Block
            }
            routed => {
                self.has_forged.fetch_or(matches!(routed, Interception::Fulfil { .. }), Ordering::Relaxed);
                routed
            }
        }
    }

    /// Whether code of the agent's may be running in the tab.
    pub fn is_scripted(&self, tab: &TabState) -> bool {
        self.has_forged.load(Ordering::Relaxed)
            || tab.read(|facts| facts.provenance.influence == Influence::Script)
    }

    /// A popup's page is the doing of its opener's step.
    fn cause_of(&self, tab: &Arc<TabState>, request: &PausedRequest) -> Option<StepInTab> {
        let opener = |tab: &Arc<TabState>| tab.opener().filter(|_| request.kind == RequestKind::Page);
        let mut tabs =
            std::iter::successors(Some(tab.clone()), opener).take_while(|tab| tab.hold().is_none());
        tabs.find_map(|tab| tab.read(|facts| facts.cause_of(request)).map(|cause| (tab, cause)))
    }

    /// The influence on the document that has made a request. One that is being left can still make some, and the next
    /// may do so before it is announced, so the request is looked up in the tab's log.
    async fn influence_on(&self, tab: &TabState, request: &PausedRequest) -> Influence {
        let most = *self.influence.lock();
        let is_current = |facts: &TabFacts| {
            let entry = facts.network.by_protocol_id(request.id.as_ref()?)?;
            Some(entry.number > facts.network.before_page)
        };
        if request.id.is_some()
            && tab.hold().is_none()
            && (most > Influence::None || tab.read(|facts| facts.navigation.is_leaving()))
        {
            tab.until_by(Instant::now() + TIMING.request_event, |facts| is_current(facts).is_some()).await;
        }
        // A socket's report comes in order with the events of its document.
        let is_placed = matches!(request.kind, RequestKind::Socket | RequestKind::Message)
            || tab.read(is_current) == Some(true);
        match self.is_scripted(tab) {
            true => Influence::Script,
            // It may be of any page, also of one that has just been closed.
            false if !is_placed => most,
            false => tab.read(|facts| facts.provenance.influence),
        }
    }

    async fn admits(
        &self,
        tab: &Arc<TabState>,
        request: &PausedRequest,
        mut needs: Needs,
        cause: Option<StepInTab>,
    ) -> bool {
        let (guards, approvals) = (&self.common.options.guards, &self.approvals);
        let Some(site) = Site::of(&request.url) else { return false };
        let is_never =
            approvals.standing(&site) == Some(Standing::Never) && request.kind != RequestKind::Page;
        if needs.visit && !is_never && !approvals.has_denied(&site) && request.kind != RequestKind::Page {
            let influence = self.influence_on(tab, request).await;
            let is_allowed = !approvals.needs(&tab.read(|facts| facts.navigation.url.clone()), false).visit;
            needs.visit = !(is_allowed && tab.adopt_request(request, &site, influence));
        }
        let may_be_script =
            self.is_scripted(tab) || request.is_stray && *self.influence.lock() == Influence::Script;
        let source = tab.read(|facts| match &facts.hold {
            Some(_) if facts.provenance.person_has_acted && !may_be_script => Source::Person,
            Some(_) if !facts.is_routine(request) => Source::PersonOrAgent,
            _ if cause.is_some() => Source::Agent,
            _ => Source::Page,
        });
        // A site that is denied for good is one that the page does without.
        let is_dispensable = is_never && tab.read(TabFacts::site).as_ref() != Some(&site);
        let outcome = match guards.ruling(needs, source) {
            Ruling::Pass => Ok(()),
            Ruling::Refuse(reason) => Err(reason),
            Ruling::Ask if approvals.take_unused(request) => Ok(()),
            Ruling::Ask => {
                let asker = cause.as_ref().map_or(tab, |(tab, _)| tab);
                let asked = Asked::new(request, site, needs, self.line(tab, request), |body| {
                    self.conceal(tab.read(|facts| facts.masker.body(body)))
                });
                let question = Question {
                    id: Uuid::new_v4().simple().to_string(),
                    tab_id: asker.id().into(),
                    page: asker.read(|facts| (self.conceal(facts.location()), facts.site())),
                    cause: cause.as_ref().map(|(_, cause)| cause.clone()),
                    requests: Vec::new(),
                    can_remember: guards.remembered.is_some(),
                };
                let may_follow = !may_be_script && may_be_sequel(asker, request).await;
                tokio::select! {
                    outcome = approvals.ask(question, asked, may_follow) => outcome.and_then(|()| {
                        let is_lost = needs.write && tab.read(|facts| facts.is_given_up(request));
                        is_lost.then(|| approvals.keep_unused(request)).map_or(Ok(()), |()| Err(Reason::GivenUp))
                    }),
                    () = asker.until(|facts| facts.lost.is_some()) => {
                        approvals.withdraw(|question| question.tab_id == asker.id());
                        Err(Reason::Unanswered)
                    }
                }
            }
        };
        let by = cause.filter(|_| !is_dispensable);
        outcome.map_err(|reason| self.refuse(tab, by, request, reason)).is_ok()
    }

    /// Firefox tells that a page has aborted a paused request only once that is let go.
    async fn check_departure(&self, tab: &TabState, request: &PausedRequest, (asker, cause): StepInTab) {
        let commits = tab.read(|facts| facts.navigation.commits);
        let has_outcome = |facts: &TabFacts| {
            let entry = request.id.as_ref().and_then(|id| facts.network.by_protocol_id(id));
            entry.is_none_or(|entry| entry.status.is_some() || entry.ended.is_some())
        };
        tab.until_by(Instant::now() + TIMING.allowed_request_abort, has_outcome).await;
        if tab.read(|facts| facts.is_given_up(request) && facts.navigation.commits == commits) {
            asker.fail_step(&cause, Unsent { line: self.line(tab, request), reason: Reason::Aborted });
        }
    }

    fn conceal(&self, text: String) -> String {
        self.typed.lock().masker.text(&self.common.options.secrets.now().conceal(text))
    }

    fn line(&self, tab: &TabState, request: &PausedRequest) -> String {
        let url = self.conceal(tab.read(|facts| facts.masker.readable_url(&request.url)));
        let verb = match request.kind {
            RequestKind::Socket => "a connection to",
            RequestKind::Message => "a message to",
            _ => &request.method,
        };
        format!("{verb} {}", clip(&url, URL_CHARS))
    }

    /// `by` is the step that fails for it.
    fn refuse(&self, tab: &TabState, by: Option<StepInTab>, request: &PausedRequest, reason: Reason) {
        let unsent = Unsent { line: self.line(tab, request), reason };
        tab.note_unsent(request);
        match by {
            Some((asker, cause)) => asker.fail_step(&cause, unsent),
            None if tab.sight(request) && tab.hold().is_none() => self.approvals.note(unsent),
            None => {}
        }
    }
}
