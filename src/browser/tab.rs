//! A tab runs one call at a time, in the order asked, and no call outlasts its time or its page.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::link::Background;
use super::live::{Live, Loss, State};
use super::world::World;
use super::{Actor, Answer, Common, Options};
use crate::content::text::quote_clipped;
use crate::engine::{Abilities, Dialog, Level, Page};
use crate::error::{Error, Result};

const CLOSE_PATIENCE: Duration = Duration::from_secs(3);

type Job = BoxFuture<'static, Result<Answer>>;

pub struct Tab {
    pub(super) live: Arc<Live>,
    page: Background<Arc<dyn Page>>,
    /// It was somebody else's, and is never closed unasked.
    pub(super) adopted: bool,
    common: Arc<Common>,
    /// A fair lock, which is the queue. It holds the call that a dialog interrupted.
    turn: Mutex<Option<Job>>,
    actor: Arc<Mutex<Option<Actor>>>,
}

impl Tab {
    pub(super) fn new(
        live: Arc<Live>,
        page: Background<Arc<dyn Page>>,
        adopted: bool,
        common: Arc<Common>,
    ) -> Arc<Self> {
        Arc::new(Self { live, page, adopted, common, turn: Mutex::default(), actor: Arc::default() })
    }

    pub fn id(&self) -> &str {
        &self.live.id
    }

    pub fn options(&self) -> &Options {
        &self.common.options
    }

    pub fn url(&self) -> String {
        self.live.read(State::location)
    }

    pub(super) fn is_lost(&self) -> bool {
        self.live.read(|state| state.lost.is_some()) || self.page.finished().is_some_and(|page| page.is_err())
    }

    pub(super) fn is_untold_loss(&self) -> bool {
        self.live.read(|state| state.lost == Some(Loss::Disconnected) && !state.loss_told)
    }

    pub(super) async fn page(&self) -> Result<Arc<dyn Page>> {
        self.page.get().await
    }

    pub(super) fn open_page(&self) -> Option<Arc<dyn Page>> {
        self.page.finished()?.ok()
    }

    pub(super) async fn title(&self) -> String {
        let Some(page) = self.open_page() else { return String::new() };
        page.title().await.unwrap_or_default()
    }

    pub fn console(&self, least: Level, limit: usize) -> String {
        self.live.read(|state| state.console.print(least, limit))
    }

    /// Runs `work` when its turn comes. The place in the queue is taken at the first poll.
    pub async fn run<F>(&self, options: Arc<Options>, work: F) -> Result<Answer>
    where
        F: for<'a> FnOnce(&'a mut Actor) -> BoxFuture<'a, Result<Answer>> + Send + 'static,
    {
        let mut parked = self.turn.lock().await;
        if let Some(dialog) = self.live.read(|state| state.dialog.clone()) {
            return Err(Error::Refused(format!("Nothing was done: {}", self.describe(&dialog))));
        }
        // A person may have answered the dialog that it was waiting on.
        *parked = None;
        self.live.change(|state| state.acting = false);
        let dialogs = self.live.read(|state| state.dialogs_opened);
        self.drive(&mut parked, self.job(options.clone(), work), dialogs, options.timeout).await
    }

    fn job<F>(&self, options: Arc<Options>, work: F) -> Job
    where
        F: for<'a> FnOnce(&'a mut Actor) -> BoxFuture<'a, Result<Answer>> + Send + 'static,
    {
        let (slot, page, live, common) =
            (self.actor.clone(), self.page.clone(), self.live.clone(), self.common.clone());
        async move {
            let page = page.get().await?;
            let mut slot = slot.lock_owned().await;
            let actor = slot.get_or_insert_with(|| Actor::new(page, live, common));
            actor.begin_call(options);
            work(actor).await
        }
        .boxed()
    }

    /// Answers the open dialog, and lets the call that it interrupted go on.
    pub async fn answer_dialog(&self, accept: bool, text: Option<String>) -> Result<Answer> {
        let none = || Error::Refused(format!("No dialog is open in tab {}.", self.id()));
        // With a dialog open every call returns at once, so this wait is short.
        let mut parked = timeout(self.common.options.timeout, self.turn.lock()).await.map_err(|_| none())?;
        let (dialog, dialogs) = self.live.read(|state| (state.dialog.clone(), state.dialogs_opened));
        let page = self.open_page().ok_or_else(none)?;
        if !page.abilities().contains(Abilities::DIALOGS) {
            timeout(self.common.options.timeout, page.answer_dialog(accept, text.as_deref()))
                .await
                .map_err(|_| none())??;
            let verb = if accept { "accepted" } else { "dismissed" };
            return Ok(format!("This engine cannot keep a dialog open, so none was answered. The next one will be {verb}: now do what opens it.").into());
        }
        let dialog = dialog.ok_or_else(none)?;
        let interrupted = parked.take();
        let rest = interrupted.unwrap_or_else(|| {
            self.job(self.common.options.clone(), |actor| actor.catch_up(String::new()).boxed())
        });
        let verb = if accept { "accepted" } else { "dismissed" };
        let said = format!("{verb} the {} dialog", dialog.kind);
        let live = self.live.clone();
        let job = async move {
            page.answer_dialog(accept, Some(&text.unwrap_or(dialog.default_text))).await?;
            live.change(|state| drop(state.dialog.take_if(|_| state.dialogs_opened == dialogs)));
            rest.await
        };
        let mut answer = self.drive(&mut parked, job.boxed(), dialogs, self.common.options.timeout).await?;
        if !answer.is_json && !answer.text.starts_with("tab_id=") {
            answer.text = format!("{said}\n{}", answer.text.trim_start());
        }
        Ok(answer)
    }

    fn describe(&self, dialog: &Dialog) -> String {
        let mut said = match dialog.kind.as_str() {
            "beforeunload" => {
                "the page asks whether to leave it, as changes may be unsaved (beforeunload dialog)".into()
            }
            kind => format!("{kind} dialog {} is open", quote_clipped(&dialog.message, 1500)),
        };
        if !dialog.default_text.is_empty() {
            said += &format!(" with the text {}", quote_clipped(&dialog.default_text, 200));
        }
        format!("{said}. Tab {} waits until you answer with the dialog tool.", self.id())
    }

    async fn drive(
        &self,
        parked: &mut Option<Job>,
        mut job: Job,
        dialogs: u64,
        limit: Duration,
    ) -> Result<Answer> {
        let outcome = tokio::select! {
            biased;
            () = self.live.until(|state| state.lost.is_some()) => Err(Error::Stale),
            outcome = &mut job => outcome,
            dialog = self.unplanned_dialog(dialogs) => {
                *parked = Some(job);
                return Ok(self.describe(&dialog).into());
            }
            said = self.held_by_other_tab() => {
                if self.live.read(|state| state.acting) { Ok(said.into()) } else { Err(Error::Refused(said)) }
            }
            () = sleep(limit) => Err(self.explain_timeout(limit).await),
        };
        let acted = self.live.change(|state| std::mem::take(&mut state.acting));
        outcome.or_else(|error| self.explain_loss(error, acted))
    }

    /// Waits for a dialog after the first `seen`, answering those whose answer was given ahead.
    async fn unplanned_dialog(&self, mut seen: u64) -> Dialog {
        loop {
            self.live.until(|state| state.dialog.is_some() && state.dialogs_opened > seen).await;
            let Some(dialog) = self.live.read(|state| state.dialog.clone()) else { continue };
            seen = self.live.read(|state| state.dialogs_opened);
            let (Some((accept, text)), Some(page)) =
                (self.live.change(|state| state.planned_answer.take()), self.open_page())
            else {
                return dialog;
            };
            if page.answer_dialog(accept, Some(text.as_ref().unwrap_or(&dialog.default_text))).await.is_err()
            {
                return dialog;
            }
        }
    }

    /// A popup and its opener can share a process, so that a dialog in one stops both.
    async fn held_by_other_tab(&self) -> String {
        loop {
            sleep(Duration::from_millis(700)).await;
            let others = self.live.session.upgrade().map(|session| session.live_tabs()).unwrap_or_default();
            let asking =
                others.iter().find_map(|tab| Some((tab, tab.live.read(|state| state.dialog.clone())?)));
            if let Some((tab, dialog)) = asking
                && self.live.read(|state| state.navigating.is_none())
                && !self.responds().await
            {
                return format!(
                    "This tab is held up by tab_id={} {}, where the {}",
                    tab.id(),
                    tab.url(),
                    tab.describe(&dialog)
                );
            }
        }
    }

    async fn responds(&self) -> bool {
        let Some(page) = self.open_page() else { return true };
        World::new(page, self.common.options.tree).responds().await
    }

    async fn explain_timeout(&self, limit: Duration) -> Error {
        if self.common.link.running().is_none() {
            return self.common.link.still_connecting();
        }
        let going = self.live.read(|state| state.navigating.as_ref().map(|url| state.masker.location(url)));
        let why = match going {
            Some(url) => format!(
                "{} is still loading. Use wait, or goto another address",
                crate::content::text::clip(&url, 300)
            ),
            None if !self.responds().await => {
                "the page is not responding, as a script is busy. navigate or close_tab ends it".into()
            }
            None => {
                "the page responds, but this call did not finish. Take a snapshot to see where things stand"
                    .into()
            }
        };
        Error::Timeout(format!("Gave up after {} s: {why}.", limit.as_secs_f64()))
    }

    /// Whatever a call failed with, the loss of its page is the cause worth telling.
    fn explain_loss(&self, error: Error, acted: bool) -> Result<Answer> {
        let (id, url) = (self.id(), self.url());
        let session = self.live.session.upgrade();
        let forget = || {
            let current = session.as_ref().and_then(|session| session.forget(id));
            current.map_or("No tab is left.".into(), |current| format!("The current tab is now {current}."))
        };
        match self.live.read(|state| (state.lost, state.crashed)) {
            (Some(Loss::Closed), _) if acted => {
                Ok(format!("Tab {id} ({url}) has closed. {}", forget()).into())
            }
            (Some(Loss::Closed), _) => Err(Error::Lost(format!("Tab {id} ({url}) has closed. {}", forget()))),
            (Some(Loss::Disconnected), _) => Err(Error::Lost(format!(
                "The browser exited or the connection to it was lost, and with it {}. goto starts afresh.",
                session.map(|session| session.lost_tabs()).unwrap_or_default()
            ))),
            (None, true) => {
                Err(Error::Lost(format!("The page in tab {id} ({url}) has crashed. refresh loads it again.")))
            }
            (None, false) => {
                if self.is_lost() {
                    forget();
                }
                Err(error)
            }
        }
    }

    /// Does not queue: the call under way fails.
    pub(super) async fn close(&self) {
        let closing = async {
            if let Ok(page) = self.page.get().await
                && page.close().await.is_ok()
            {
                self.live.until(|state| state.lost.is_some()).await;
            }
        };
        self.live.change(|state| state.acting = false);
        let _ = timeout(CLOSE_PATIENCE, closing).await;
        self.live.change(|state| state.lost = state.lost.or(Some(Loss::Closed)));
    }

    pub(super) async fn release(&self) {
        if let Some(page) = self.open_page() {
            let _ = timeout(CLOSE_PATIENCE, page.release()).await;
        }
    }
}
