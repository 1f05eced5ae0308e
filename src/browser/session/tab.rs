//! A session's tab: runs calls in turn, and sees that none outlasts its time or its page.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::browser::Common;
use super::connection::SharedTask;
use super::{Session, TabParts};
use crate::browser::answer::{Answer, AnsweredDialog, Body, Waiting};
use crate::browser::failure::{ClosedTab, Failure, Interruption, OpenDialog, Refusal, Result, Stall};
use crate::browser::page::PageHelper;
use crate::browser::tab::{
    Call, CallControl, DialogAnswer, Ending, Loss, Progress, Queue, SideEvent, TabFacts, TabState, Turn,
    answer_dialog,
};
use crate::engine::{Abilities, Page};
use crate::error::{Error, ErrorKind};
use crate::timing::TIMING;

const SILENT_TRIES: usize = 5;

/// What a call does when it is its turn.
pub trait Work:
    for<'a> FnOnce(&'a mut TabParts, CallControl) -> BoxFuture<'a, Result<Answer>> + Send + 'static
{
}
impl<F> Work for F where
    F: for<'a> FnOnce(&'a mut TabParts, CallControl) -> BoxFuture<'a, Result<Answer>> + Send + 'static
{
}

pub struct Tab {
    state: Arc<TabState>,
    page: SharedTask<Arc<dyn Page>>,
    /// It was somebody else's, and is never closed unasked.
    adopted: bool,
    /// A flow is running in it.
    reserved: AtomicBool,
    session: Weak<Session>,
    common: Arc<Common>,
    queue: Queue<Result<Answer>>,
    parts: Arc<Mutex<Option<TabParts>>>,
}

impl Tab {
    pub(super) fn new(
        state: Arc<TabState>,
        page: SharedTask<Arc<dyn Page>>,
        adopted: bool,
        session: &Session,
    ) -> Arc<Self> {
        let (session, common) = (session.weak(), session.common.clone());
        Arc::new(Self {
            state,
            page,
            adopted,
            reserved: AtomicBool::new(false),
            session,
            common,
            queue: Queue::default(),
            parts: Arc::default(),
        })
    }

    pub fn id(&self) -> &str {
        self.state.id()
    }

    pub fn state(&self) -> &Arc<TabState> {
        &self.state
    }

    pub fn url(&self) -> String {
        self.state.read(TabFacts::location)
    }

    pub(super) fn is_adopted(&self) -> bool {
        self.adopted
    }

    pub fn reserve(&self, is_reserved: bool) {
        self.reserved.store(is_reserved, Ordering::Relaxed);
    }

    pub(super) fn is_reserved(&self) -> bool {
        self.reserved.load(Ordering::Relaxed)
    }

    pub fn check_not_reserved(&self) -> Result<(), Error> {
        if !self.is_reserved() {
            return Ok(());
        }
        Err(ErrorKind::Blocked.error(format!(
            "Nothing was done: a flow is running in tab {}. Wait for its end, or use goto, which opens another tab.",
            self.id()
        )))
    }

    pub(super) fn is_lost(&self) -> bool {
        self.state.read(|facts| facts.lost.is_some())
            || self.page.finished().is_some_and(|page| page.is_err())
    }

    /// Waits until the page is open.
    pub async fn page(&self) -> Result<Arc<dyn Page>, Error> {
        self.page.get().await
    }

    pub fn open_page(&self) -> Option<Arc<dyn Page>> {
        self.page.finished()?.ok()
    }

    pub async fn title(&self) -> String {
        let Some(page) = self.open_page() else { return String::new() };
        page.title().await.unwrap_or_default()
    }

    fn open_dialog(&self) -> Option<OpenDialog> {
        let dialog = self.state.read(|facts| facts.dialogs.current().cloned())?;
        Some(OpenDialog { tab: self.state.name(), dialog })
    }

    pub fn check_not_held(&self) -> Result<()> {
        self.state
            .hold()
            .filter(|_| !self.is_lost())
            .map_or(Ok(()), |_| Err(Refusal::PersonHasTab { tab_id: self.id().into() }.into()))
    }

    /// Runs `work` when its turn comes, for at most `limit`. The place in the queue is taken at the first poll.
    pub async fn run(&self, limit: Duration, work: impl Work) -> Result<Answer> {
        let mut turn = self.queue.turn(&self.state).await;
        self.check_not_held()?;
        if let Some(dialog) = self.open_dialog() {
            return Err(Failure::from(Refusal::DialogOpen(dialog)).on_page(self.state.page_info()));
        }
        // A person may have answered the dialog that a call was waiting on.
        let dropped = turn.take_parked().and_then(|call| call.control.progress());
        if let Some(progress) = dropped.filter(|progress| progress.not_run().next().is_some()) {
            self.state.note(SideEvent::BatchDropped(progress));
        }
        self.state.end_input();
        self.drive(&mut turn, self.call(limit, work)).await
    }

    fn call(&self, limit: Duration, work: impl Work) -> Call<Result<Answer>> {
        let (slot, page, state, common) =
            (self.parts.clone(), self.page.clone(), self.state.clone(), self.common.clone());
        let control = CallControl::start(&state, limit);
        let shared = control.clone();
        state.plan_answer(None);
        let work = async move {
            let page = page.get().await?;
            let mut slot = slot.lock_owned().await;
            let new =
                || TabParts::new(PageHelper::new(page, common.options.tree), state, common.last_ref.clone());
            let parts = slot.get_or_insert_with(new);
            let (tree, refs) = parts.for_reading();
            refs.prune(tree.outline());
            work(parts, shared).await
        };
        Call { work: work.boxed(), control }
    }

    /// Answers the open dialog, and lets the call that it interrupted go on. `otherwise` runs if there is none.
    pub async fn answer_dialog(
        &self,
        answer: DialogAnswer,
        limit: Duration,
        otherwise: impl Work,
    ) -> Result<Answer> {
        self.check_not_held()?;
        let none = || Refusal::NoDialog { tab_id: self.id().into() };
        // With a dialog open every call returns at once, so this wait is short.
        let mut turn = timeout(limit, self.queue.turn(&self.state)).await.map_err(|_| none())?;
        let page = self.open_page().ok_or_else(none)?;
        if !page.abilities().contains(Abilities::DIALOGS) {
            timeout(limit, page.answer_dialog(answer.accept, answer.text.as_deref()))
                .await
                .map_err(|_| none())??;
            return Ok(Body::DialogPlanned { accept: answer.accept }.into());
        }
        let kind = self.open_dialog().ok_or_else(none)?.dialog.kind;
        if let Err(error) = answer_dialog(&self.state, &*page, &answer, limit).await {
            // Answering may close the tab, which the call that goes on then tells.
            if self.state.read(|facts| facts.lost.is_none()) {
                return Err(error.into());
            }
        }
        let call = turn.take_parked().unwrap_or_else(|| self.call(limit, otherwise));
        let answered = Some(AnsweredDialog { kind, accepted: answer.accept });
        Ok(Answer { answered, ..self.drive(&mut turn, call).await? })
    }

    async fn drive(&self, turn: &mut Turn<'_, Result<Answer>>, call: Call<Result<Answer>>) -> Result<Answer> {
        let control = call.control.clone();
        let waiting = |dialog, is_elsewhere| {
            let waiting =
                Waiting { page: self.state.page_info(), dialog, is_elsewhere, progress: control.progress() };
            Ok(Body::Waiting(Box::new(waiting)).into())
        };
        let ending = tokio::select! {
            biased;
            ending = turn.drive(call, || self.open_page()) => Ok(ending),
            dialog = self.dialog_in_other_tab() => Err(dialog),
        };
        let failure = match ending {
            Ok(Ending::Parked(dialog)) => {
                return waiting(OpenDialog { tab: self.state.name(), dialog }, false);
            }
            Ok(Ending::Finished(outcome)) => {
                let acted = self.state.end_input();
                return outcome.or_else(|failure| self.explain_loss(failure, acted, control.progress()));
            }
            Ok(Ending::TabLost) => Error::TabClosed.into(),
            Ok(Ending::Taken) => Failure::interrupted(Interruption::Taken, control.progress()),
            Ok(Ending::OffLimits) => self.state.read(TabFacts::off_limits).unwrap_or(Error::Stale).into(),
            Ok(Ending::TimedOut) => self.explain_timeout(&control).await,
            Err(dialog) if self.state.end_input() => return waiting(dialog, true),
            Err(dialog) => Failure::interrupted(Interruption::HeldUp(dialog), control.progress()),
        };
        let acted = self.state.end_input();
        self.explain_loss(
            failure.after_input(acted).on_page(self.state.page_info()),
            acted,
            control.progress(),
        )
    }

    /// A popup and its opener can share a process, so that a dialog in one stops both.
    async fn dialog_in_other_tab(&self) -> OpenDialog {
        loop {
            sleep(TIMING.other_tab_dialog_poll).await;
            let tabs = self.session.upgrade().map(|session| session.live_tabs()).unwrap_or_default();
            if let Some(dialog) = tabs
                .iter()
                .filter(|tab| tab.id() != self.id() && tab.state.hold().is_none())
                .find_map(|tab| tab.open_dialog())
                && !self.state.read(|facts| facts.navigation.is_leaving())
                && self.stays_silent().await
            {
                return dialog;
            }
        }
    }

    /// A busy machine can keep a page from answering once.
    async fn stays_silent(&self) -> bool {
        for _ in 0..SILENT_TRIES {
            if self.responds().await {
                return false;
            }
        }
        true
    }

    async fn responds(&self) -> bool {
        let Some(page) = self.open_page() else { return true };
        PageHelper::new(page, self.common.options.tree).responds().await
    }

    async fn explain_timeout(&self, control: &CallControl) -> Failure {
        let is_silent = self.common.connection.is_silent().await;
        if self.common.connection.running().is_none() && !is_silent {
            return self.common.connection.still_connecting().into();
        }
        let going =
            self.state.read(|facts| Some(facts.masker.location(facts.navigation.destination.as_ref()?)));
        let stall = match going {
            _ if is_silent => Stall::Silence,
            Some(url) => Stall::Loading { url },
            None if !self.responds().await => Stall::BusyScript,
            None => Stall::Unknown,
        };
        Failure::interrupted(
            Interruption::TimedOut { limit: control.deadline.limit(), stall },
            control.progress(),
        )
    }

    /// Whatever a call failed with, the loss of its page is the cause worth telling.
    fn explain_loss(&self, failure: Failure, acted: bool, progress: Option<Progress>) -> Result<Answer> {
        let (tab, session) = (self.state.name(), self.session.upgrade());
        let forget = || session.as_ref().and_then(|session| session.forget(self.id()));
        let has_steps_left = progress.as_ref().is_some_and(|progress| progress.not_run().next().is_some());
        let interruption = match self.state.read(|facts| (facts.lost, facts.crashed)) {
            (Some(Loss::Closed), _) if acted && !has_steps_left => {
                return Ok(Body::ClosedByAction(ClosedTab { tab, current: forget() }).into());
            }
            (Some(Loss::Closed), _) => Interruption::Closed(ClosedTab { tab, current: forget() }),
            (Some(Loss::Disconnected), _) => {
                Interruption::BrowserLost(session.map(|session| session.lost_tabs()).unwrap_or_default())
            }
            (None, true) => Interruption::Crashed(tab),
            (None, false) => {
                if self.is_lost() {
                    forget();
                }
                return Err(failure);
            }
        };
        Err(Failure::interrupted(interruption, progress).after_input(acted))
    }

    /// Does not queue: the call under way fails.
    pub(super) async fn close(&self) {
        // In a task of its own, so that a page that opens only after the limit is closed all the same.
        let (opening, state) = (self.page.clone(), self.state.clone());
        let closing = tokio::spawn(async move {
            if let Ok(page) = opening.get().await
                && let Ok(Ok(())) = timeout(TIMING.tab_close, page.close()).await
            {
                state.until(|facts| facts.lost.is_some()).await;
            }
        });
        self.state.end_input();
        let _ = timeout(TIMING.tab_close, closing).await;
        self.state.note_closed();
    }

    pub(super) async fn release(&self) {
        if let Some(page) = self.open_page() {
            let _ = timeout(TIMING.tab_close, page.release()).await;
        }
    }
}
