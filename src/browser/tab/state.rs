//! A tab's state, kept up to date from its events. Waiters watch the state, so they cannot miss one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

use super::approvals::Approvals;
use super::dialogs::DialogAnswer;
use super::facts::{Loss, TabFacts};
use super::hold::Hold;
use super::navigation::PageInfo;
use super::side_events::{DownloadFate, FileChooser, SideEvent, TabName, Untold};
use super::write_guard;
use crate::content::hosts::{Site, is_link_local, place_of};
use crate::content::state::Place;
use crate::engine::{
    Decision, Dialog, DownloadOutcome, Event, Interception, Interest, NetworkEvent, Observer, Page,
    PausedRequest, header,
};
use crate::error::{Error, Result};
use crate::policy::guards::{Guards, Influence};
use crate::policy::mask::Keystrokes;
use crate::policy::view;

/// What a tab needs of the session that holds it.
pub trait TabHost: Send + Sync {
    /// What the filter proxy knows of a request that has failed.
    fn explain_failure(&self, url: &str) -> Option<String>;
    /// Gives the path and size under which a finished download is kept.
    fn keep_download(&self, staged: &Path, name: &str) -> Result<(PathBuf, u64)>;
    fn note_visit(&self, place: Place);
    fn interception(&self, tab: &Arc<TabState>, request: PausedRequest) -> Decision;
    /// Why no page may have what is at this address.
    fn objection(&self, url: &str) -> Option<String>;
    fn approvals(&self) -> Arc<Approvals>;
    /// What the agent has put into one of its tabs.
    fn note_influence(&self, influence: Influence);
    /// Whether it needs its tabs' requests to be intercepted.
    fn has_request_rules(&self) -> bool;
    /// `None` if there is no room for another tab.
    fn add_popup(&self, page: Arc<dyn Page>) -> Option<Arc<TabState>>;
}

pub struct TabState {
    id: String,
    pub opened: Instant,
    me: Weak<Self>,
    /// The tab that opened this one.
    opener: OnceLock<Weak<Self>>,
    /// The tabs whose pages can reach into each other, by having opened one another. They share this list.
    family: Mutex<Arc<Mutex<Vec<Weak<Self>>>>>,
    host: Weak<dyn TabHost>,
    pub(super) approvals: Arc<Approvals>,
    facts: watch::Sender<TabFacts>,
}

/// Ends [`TabState::serve_blank`], so that a cancelled call does not leave its tab answering with nothing.
pub struct ServingBlank<'a>(&'a TabState);

impl Drop for ServingBlank<'_> {
    fn drop(&mut self) {
        self.0.change(|facts| facts.serves_blank = false);
    }
}

/// Ends [`TabState::mask_keystrokes`].
pub struct MaskingKeystrokes<'a>(&'a TabState);

impl Drop for MaskingKeystrokes<'_> {
    fn drop(&mut self) {
        self.0.change(|facts| facts.keystrokes = None);
    }
}

/// What a host rule forbids has not been loaded, even where an engine announces its frame as it would any other.
fn is_kept_by_proxy(url: &str) -> bool {
    url.starts_with("http")
        && !view::is_view(url)
        && place_of(url).is_some_and(|(host, _)| !is_link_local(&host))
}

impl TabState {
    pub fn new(id: String, host: Weak<dyn TabHost>) -> Arc<Self> {
        Arc::new_cyclic(|me| Self {
            id,
            opened: Instant::now(),
            me: me.clone(),
            opener: OnceLock::new(),
            family: Mutex::new(Arc::new(Mutex::new(vec![me.clone()]))),
            approvals: host
                .upgrade()
                .map_or_else(|| Approvals::new(Guards::default()), |host| host.approvals()),
            host,
            facts: watch::Sender::default(),
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn weak(&self) -> Weak<Self> {
        self.me.clone()
    }

    pub fn name(&self) -> TabName {
        TabName { id: self.id.clone(), url: self.read(TabFacts::location) }
    }

    pub fn page_info(&self) -> PageInfo {
        self.read(|facts| PageInfo {
            tab_id: self.id.clone(),
            url: facts.location(),
            title: facts.navigation.title.clone(),
            status: facts.navigation.status.filter(|&status| status > 0),
        })
    }

    pub fn read<T>(&self, look: impl FnOnce(&TabFacts) -> T) -> T {
        look(&self.facts.borrow())
    }

    pub(super) fn change<T: Default>(&self, change: impl FnOnce(&mut TabFacts) -> T) -> T {
        let mut result = T::default();
        self.facts.send_modify(|facts| result = change(facts));
        result
    }

    pub async fn until(&self, holds: impl FnMut(&TabFacts) -> bool) {
        let _ = self.facts.subscribe().wait_for(holds).await;
    }

    /// False if the deadline came first.
    pub async fn until_by(&self, deadline: Instant, holds: impl FnMut(&TabFacts) -> bool) -> bool {
        tokio::time::timeout_at(deadline, self.until(holds)).await.is_ok()
    }

    /// `None` if the top document is being left. The browser holds calls back until the next one arrives.
    pub async fn unless_leaving<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        tokio::select! {
            biased;
            () = self.until(|facts| facts.navigation.is_leaving()) => Ok(None),
            outcome = work => match outcome {
                Err(Error::Stale) => Ok(None),
                outcome => outcome.map(Some),
            },
        }
    }

    /// A crashed page would leave a call unanswered.
    pub fn check_alive(&self) -> Result<()> {
        if self.read(|facts| facts.crashed) { Err(Error::Crashed) } else { Ok(()) }
    }

    pub fn explain_failure(&self, url: &str) -> Option<String> {
        self.host.upgrade()?.explain_failure(url)
    }

    pub fn has_request_rules(&self) -> bool {
        self.host.upgrade().is_some_and(|host| host.has_request_rules())
    }

    pub fn hold(&self) -> Option<Arc<Hold>> {
        self.read(|facts| facts.hold.clone())
    }

    pub fn hand_over(&self, hold: Arc<Hold>) {
        self.change(|facts| {
            facts.provenance.person_has_acted &= facts.hold.is_some();
            (facts.hold, facts.dialogs.planned) = (Some(hold), None);
        });
    }

    pub fn hand_back(&self) {
        self.change(|facts| {
            facts.ended_hold = facts.ended_hold.or(facts.hold.take().map(|hold| hold.began));
            facts.side.chooser = None;
            facts.side.push(Untold::Event(SideEvent::HandedBack));
        });
    }

    pub fn forget_ended_hold(&self) {
        self.change(|facts| facts.ended_hold = None);
    }

    pub fn opener(&self) -> Option<Arc<Self>> {
        self.opener.get()?.upgrade()
    }

    pub fn opener_id(&self) -> Option<String> {
        Some(self.opener()?.id.clone())
    }

    fn relatives(&self) -> Vec<Arc<Self>> {
        let family = self.family.lock().clone();
        let mut family = family.lock();
        family.retain(|tab| tab.upgrade().is_some_and(|tab| tab.read(|facts| facts.lost.is_none())));
        family.iter().filter_map(Weak::upgrade).collect()
    }

    /// A script of the agent's in one tab may have put itself into the others of its family.
    pub(super) fn share_script(&self) {
        let family = self.relatives();
        if family.iter().any(|tab| tab.read(|facts| facts.provenance.influence == Influence::Script)) {
            family.iter().for_each(|tab| tab.change(|facts| facts.provenance.raise(Influence::Script)));
            self.note_influence(Influence::Script);
        }
    }

    pub(super) fn note_influence(&self, influence: Influence) {
        self.host.upgrade().inspect(|host| host.note_influence(influence));
    }

    /// How long dialogs and questions to a person have held it so far.
    pub(super) fn time_held(&self) -> Duration {
        self.read(|facts| facts.dialogs.time_open()) + self.approvals.time_open()
    }

    /// Since when neither has: `at` or later.
    pub fn free_since(&self, at: Instant) -> Instant {
        self.approvals.free_since(self.read(|facts| facts.dialogs.free_since(at)))
    }

    /// Forgets the popup, the download and the dialogs of the step before.
    pub fn begin_step(&self) {
        self.change(|facts| {
            (facts.side.popup, facts.side.download) = (None, None);
            facts.dialogs.answered.clear();
        });
    }

    pub(super) fn note_answer(&self, answer: &DialogAnswer) {
        self.change(|facts| {
            let message = facts.dialogs.current().map(|dialog| dialog.message.clone());
            facts.dialogs.note_answer(&message.unwrap_or_default(), answer.clone());
            if facts.hold.is_none() {
                facts.provenance.answer_dialog(answer.text.as_deref());
            }
        });
    }

    /// To be called right before an action sends input.
    pub fn begin_input(&self) {
        self.change(|facts| {
            (facts.acting, facts.side.chooser, facts.dialogs.dismissed) = (true, None, None);
            (facts.inputs, facts.last_input) = (facts.inputs + 1, Some(Instant::now()));
            facts.provenance.begin_input(facts.inputs);
        });
    }

    /// Whether input had been sent. Later requests count as the page's own doing.
    pub fn end_input(&self) -> bool {
        self.change(|facts| std::mem::take(&mut facts.acting))
    }

    /// Gives the answer that was planned before, if no dialog has taken it.
    pub fn plan_answer(&self, answer: Option<DialogAnswer>) -> Option<DialogAnswer> {
        self.change(|facts| std::mem::replace(&mut facts.dialogs.planned, answer))
    }

    /// A question that the engine has answered unasked during the action under way, in the top document with that
    /// count. It is then the caller's to tell.
    pub fn take_dismissed_dialog(&self, commits: u64) -> Option<Dialog> {
        let (dialog, _) = self.read(|facts| {
            facts.dialogs.dismissed.clone().filter(|(_, document)| facts.acting && *document == commits)
        })?;
        let is_it = |untold: &Untold| matches!(untold, Untold::Event(SideEvent::DialogPassed { dialog: told, .. }) if told.message == dialog.message);
        self.change(|facts| {
            facts.dialogs.dismissed = None;
            facts.side.untold.retain(|untold| !is_it(untold));
        });
        Some(dialog)
    }

    /// The event that says so may come late. `number` keeps the next dialog from being closed instead.
    pub(super) fn note_dialog_answered(&self, number: u64) {
        self.change(|facts| {
            if facts.dialogs.total == number {
                facts.dialogs.close();
            }
        });
    }

    pub fn note_title(&self, title: &str) {
        if self.read(|facts| facts.navigation.title != title) {
            self.change(|facts| facts.navigation.title = title.into());
        }
    }

    pub fn note_password(&self, password: &str) {
        self.change(|facts| facts.masker.learn(password));
    }

    pub fn note_password_typed_by_keys(&self, password: &str) {
        self.change(|facts| facts.masker.learn_starts(password));
    }

    /// Keeps the parts of a password out of the logs, until the result is dropped.
    pub fn mask_keystrokes(&self, password: &str) -> MaskingKeystrokes<'_> {
        self.change(|facts| facts.keystrokes = Some(Keystrokes::of(password)));
        MaskingKeystrokes(self)
    }

    pub fn note_closed(&self) {
        self.change(|facts| facts.lost = facts.lost.or(Some(Loss::Closed)));
    }

    pub fn note(&self, event: SideEvent) {
        self.change(|facts| facts.side.push(Untold::Event(event)));
    }

    pub fn take_untold(&self) -> Vec<Untold> {
        self.change(|facts| std::mem::take(&mut facts.side.untold))
    }

    /// Leaves the other events for a later answer.
    pub fn take_lost_downloads(&self, since: Option<Instant>) -> Vec<SideEvent> {
        let is_lost =
            |untold: &Untold| matches!(untold, Untold::Event(event) if event.is_lost_download(since));
        if !self.read(|facts| facts.side.untold.iter().any(is_lost)) {
            return Vec::new();
        }
        self.change(|facts| {
            let lost = facts.side.untold.extract_if(.., |untold| is_lost(untold));
            lost.filter_map(|untold| if let Untold::Event(event) = untold { Some(event) } else { None })
                .collect()
        })
    }

    pub fn take_chooser(&self) -> Option<FileChooser> {
        self.change(|facts| facts.side.chooser.take())
    }

    /// Answers every intercepted request with an empty page, until the result is dropped.
    pub fn serve_blank(&self) -> ServingBlank<'_> {
        self.change(|facts| facts.serves_blank = true);
        ServingBlank(self)
    }

    fn note_visit(&self, url: &str, is_top: bool) {
        let place = self.read(|facts| {
            let around = if is_top { &[] } else { std::slice::from_ref(&facts.navigation.url) };
            Place::of(url, around).filter(|_| !facts.serves_blank)
        });
        if let Some((host, place)) = self.host.upgrade().zip(place) {
            host.note_visit(place);
        }
    }

    /// A tab that was opened only for a download closes at once, so its opener has the download.
    fn download_owner(&self, event: &Event) -> Option<Arc<Self>> {
        let is_for_opener = self.read(|facts| match event {
            Event::DownloadStarted { .. } => matches!(facts.navigation.url.as_str(), "" | "about:blank"),
            Event::DownloadEnded { id, .. } => !facts.side.downloads.contains_key(id),
            _ => false,
        });
        self.opener.get().filter(|_| is_for_opener)?.upgrade()
    }

    /// On another thread, since the file may have to be copied. It counts as under way until then.
    fn end_download(&self, id: String, outcome: DownloadOutcome) {
        let download = self.read(|facts| facts.side.downloads.get(&id).cloned());
        let (Some((name, began)), Some(me)) = (download, self.me.upgrade()) else { return };
        tokio::task::spawn_blocking(move || {
            let fate = me.download_fate(&name, &outcome);
            me.change(|facts| {
                facts.side.download = Some(fate.clone());
                facts.side.push(Untold::Event(SideEvent::Download { name, fate, began }));
                facts.apply(Event::DownloadEnded { id, outcome });
            });
        });
    }

    /// Not every engine pauses the request for a file, and a name can stand for a link-local address.
    fn check_document(&self, is_top: bool, url: &str, request: Option<&String>) {
        let host = self.host.upgrade();
        let why =
            self.read(|facts| match facts.from_link_local.as_ref().is_some_and(|id| Some(id) == request) {
                true => host
                    .as_ref()?
                    .objection("http://169.254.0.0/")
                    .map(|_| "a link-local address has served it".into()),
                false if is_kept_by_proxy(url) => None,
                false => host.as_ref()?.objection(url),
            });
        if why.is_some() || is_top {
            self.change(|facts| facts.trespass = why);
        }
    }

    fn download_fate(&self, name: &str, outcome: &DownloadOutcome) -> DownloadFate {
        match (outcome, self.host.upgrade()) {
            (DownloadOutcome::Staged(staged), Some(host)) if staged.exists() => host
                .keep_download(staged, name)
                .map_or_else(DownloadFate::NotKept, |(path, bytes)| DownloadFate::Saved { path, bytes }),
            (DownloadOutcome::Failed, _) => DownloadFate::Failed,
            (DownloadOutcome::Kept(Some(path)), _) if path.exists() => DownloadFate::Saved {
                path: path.clone(),
                bytes: path.metadata().map_or(0, |file| file.len()),
            },
            _ => DownloadFate::OnBrowsersMachine,
        }
    }
}

impl Observer for TabState {
    fn event(&self, mut event: Event) {
        if let Some(opener) = self.download_owner(&event) {
            return opener.event(event);
        }
        let is_new_page = matches!(event, Event::Committed { top: true, .. });
        if let Event::Committed { top, url, request, error_page, .. } = &event {
            self.check_document(*top, if *error_page { "" } else { url }, request.as_ref());
        }
        match &mut event {
            Event::Network(NetworkEvent::Failed { id, reason, cancelled: false }) => {
                let url = self.read(|facts| Some(facts.network.by_protocol_id(id)?.request.url.clone()));
                if let Some(why) = url.and_then(|url| self.explain_failure(&url)) {
                    *reason = why;
                }
            }
            Event::Committed { url, top, error_page: false, .. } => self.note_visit(url, *top),
            Event::UrlChanged { url } => self.note_visit(url, true),
            _ => {}
        }
        match event {
            Event::DownloadEnded { id, outcome } => self.end_download(id, outcome),
            event => self.change(|facts| facts.apply(event)),
        }
        if is_new_page {
            self.share_script();
        }
    }

    fn interception(&self, request: PausedRequest) -> Decision {
        if self.read(|facts| facts.serves_blank) {
            let headers = [("content-type", "text/html"), ("cache-control", "no-store")];
            let headers = headers.map(|(name, value)| (name.into(), value.into())).into();
            let body = "<!doctype html><link rel=icon href=data:,>".into();
            return Decision::Now(Interception::Fulfil { status: 200, headers, body });
        }
        let refused = request.is_write().then(|| self.change(|facts| write_guard::refuse(facts, &request)));
        match (refused.flatten(), self.host.upgrade().zip(self.me.upgrade())) {
            (Some(refusal), _) => Decision::Now(refusal),
            (None, Some((host, me))) => host.interception(&me, request),
            (None, None) => Decision::Now(Interception::Block),
        }
    }

    fn interest(&self, request: &PausedRequest) -> Interest {
        let from = request.origin().or(header(&request.headers, "referer")).and_then(Site::of);
        let site = from.or_else(|| Site::of(&request.url));
        self.read(|facts| {
            let places = [&facts.navigation.url].into_iter().chain(&facts.navigation.destination);
            match places.map(|url| Site::of(url)).any(|own| own == site) && facts.lost.is_none() {
                true if facts.provenance.is_at_work() || facts.hold.is_some() => Interest::Acting,
                true => Interest::SameSite,
                false => Interest::None,
            }
        })
    }

    fn popup(&self, page: Arc<dyn Page>) -> Option<Arc<dyn Observer>> {
        let popup = self.host.upgrade()?.add_popup(page);
        if let Some(popup) = &popup {
            let _ = popup.opener.set(self.me.clone());
            let family = self.family.lock().clone();
            family.lock().push(popup.me.clone());
            *popup.family.lock() = family;
            self.share_script();
            self.hold().into_iter().for_each(|hold| popup.hand_over(hold));
            if self.read(|facts| facts.provenance.person_has_acted) {
                popup.note_person();
            }
        }
        self.change(|facts| {
            facts.navigation.new_tab_intent = None;
            facts.side.popup = popup.as_ref().map(|popup| popup.id.clone());
            facts.side.push(popup.clone().map_or(Untold::Event(SideEvent::PopupRefused), Untold::Popup));
        });
        Some(popup?)
    }
}
