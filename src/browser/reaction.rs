//! Waits until a page has had its say about an action.

use std::time::Duration;

use tokio::time::Instant;

use super::actor::Baseline;
use super::mirror::{Look, Reach};
use super::settle::SETTLE_WITHIN;
use super::target::Element;
use super::{Actor, Answer};
use crate::content::text::PAGE_CHARS;
use crate::content::tree::diff::{Diff, Kind};
use crate::content::tree::{Key, Line};
use crate::engine::{FrameId, States};
use crate::error::Result;

/// Debounced handlers cannot be seen, and 300 ms is the delay they most often have.
pub const LINGER: Duration = Duration::from_millis(340);
/// How long a new page may show nothing, or a loading notice, before it is told as it is.
const BLANK_PAGE_PATIENCE: Duration = Duration::from_millis(1500);

/// An action whose input has been sent.
pub struct Action {
    pub before: Baseline,
    /// What was done, in a few words.
    pub headline: String,
    /// What the agent must know, whatever else the answer is.
    pub notes: Vec<String>,
    pub subject: Option<Key>,
    /// Text went into the subject. The field taking it is not yet a reaction.
    pub typed: bool,
    /// The subject offers suggestions, which only a request or new options show to have come.
    pub suggests: bool,
    pub linger: Duration,
    /// Answer with the page even if it is the same document.
    pub whole_page: bool,
    /// What was still under way when the wait ended.
    pub pending: Vec<String>,
}

impl Action {
    pub fn new(before: Baseline, headline: String) -> Self {
        Self {
            before,
            headline,
            notes: Vec::new(),
            subject: None,
            typed: false,
            suggests: false,
            linger: LINGER,
            whole_page: false,
            pending: Vec::new(),
        }
    }

    pub fn on(before: Baseline, verb: &str, element: &Element) -> Self {
        let notes = element.remark.iter().cloned().collect();
        Self { subject: Some(element.key), notes, ..Self::new(before, format!("{verb} {}", element.label)) }
    }
}

/// Whether a line says that more is to come.
fn is_loading_notice(line: &Line) -> bool {
    const WORDS: [&str; 12] = [
        "loading",
        "saving",
        "searching",
        "sending",
        "submitting",
        "processing",
        "uploading",
        "fetching",
        "working",
        "signing in",
        "please wait",
        "one moment",
    ];
    let short = if line.name.len() <= 40 { line.name.to_lowercase() } else { String::new() };
    let rest = WORDS.iter().find_map(|word| short.strip_prefix(word));
    line.states.contains(States::BUSY)
        || (line.role == "progressbar" && line.value.is_empty())
        || (line.role != "link"
            && rest.is_some_and(|rest| rest.is_empty() || rest.ends_with(['…']) || rest.ends_with("...")))
}

impl Actor {
    pub(super) async fn conclude(&mut self, mut action: Action) -> Result<Answer> {
        self.await_reaction(&mut action).await?;
        self.tell(action)
    }

    /// Tells what has happened since the last answer.
    pub(super) async fn catch_up(&mut self, headline: String) -> Result<Answer> {
        let now = self.baseline();
        let mut action = Action { linger: Duration::ZERO, ..Action::new(now, headline) };
        self.await_reaction(&mut action).await?;
        match self.told.clone() {
            Some(told) => action.before = told,
            None => action.whole_page = true,
        }
        self.show(action).await
    }

    /// Like [`Self::tell`], for a baseline that may be of another page.
    pub(super) async fn show(&mut self, action: Action) -> Result<Answer> {
        if self.is_new_page(&action) && !self.in_batch {
            self.look_unless_leaving(Look { reach: Reach::Chars(PAGE_CHARS), ..Look::default() }).await?;
        }
        self.tell(action)
    }

    pub(super) async fn look_unless_leaving(&mut self, look: Look) -> Result<bool> {
        self.check_alive()?;
        let live = self.live.clone();
        tokio::select! {
            biased;
            () = live.until(|state| state.navigating.is_some()) => Ok(false),
            outcome = self.mirror.refresh(look) => outcome.map(|()| true),
        }
    }

    /// Lets the page settle, reads what changed, and lingers while that is nothing or only a promise of more.
    pub(super) async fn await_reaction(&mut self, action: &mut Action) -> Result<()> {
        let sent = Instant::now();
        let mut deadline = sent + SETTLE_WITHIN;
        let frames: Vec<FrameId> = action
            .subject
            .and_then(|key| self.mirror.route(key.doc).ok())
            .into_iter()
            .filter(|route| !route.owners.is_empty())
            .map(|route| route.frame)
            .collect();
        let mut is_read = !action.whole_page && self.was_at_rest(&action.before).await?;
        let mut first_read = None;
        loop {
            if !is_read {
                action.pending = self.settle(&action.before, &frames, &mut deadline).await?;
            }
            let arrived = action.whole_page || self.live.read(|state| state.commits != action.before.commits);
            let reach = if arrived { Reach::Chars(PAGE_CHARS) } else { Reach::Known };
            let looked = std::mem::take(&mut is_read)
                || self.look_unless_leaving(Look { reach, thorough: true, ..Look::default() }).await?;
            if Instant::now() >= deadline {
                return Ok(());
            }
            if !looked {
                continue;
            }
            // A slow answer gets as long to be drawn as the input did.
            let answered =
                self.live.read(|state| state.network.last_answer(action.before.requests, action.before.at));
            let patience = self.patience(action);
            // A busy browser may have used up the time before anything could be seen.
            let earliest = *first_read.get_or_insert_with(Instant::now) + patience / 2;
            let until = (answered.map_or(sent, |at| at.max(sent)) + patience).max(earliest).min(deadline);
            if Instant::now() >= until {
                return Ok(());
            }
            if !self.linger(&frames, until, deadline).await? {
                // Another frame may have changed unwatched.
                return self.look_unless_leaving(Look { reach, ..Look::default() }).await.map(drop);
            }
        }
    }

    pub(super) fn is_new_page(&self, action: &Action) -> bool {
        action.whole_page || action.before.document != (self.mirror.top.id, self.mirror.top.restarts)
    }

    /// How long after the input the page is given to do more than it has.
    pub(super) fn patience(&self, action: &Action) -> Duration {
        let outline = &self.mirror.outline;
        if self.is_new_page(action) {
            let blank = outline.lines.iter().all(|line| line.name.is_empty())
                && self.live.read(|state| state.url.starts_with("http"));
            let unfinished = (blank && self.mirror.top.seen.scripted)
                || outline.lines.iter().take(60).any(is_loading_notice);
            return if unfinished { BLANK_PAGE_PATIENCE } else { Duration::ZERO };
        }
        let diff = Diff::between(&action.before.outline, outline);
        let changed = || {
            diff.changes
                .iter()
                .filter(|(_, kind)| !matches!(kind, Kind::Redrawn | Kind::InChangedRow))
                .map(|&(at, _)| &outline.lines[at])
        };
        if changed().any(is_loading_notice) {
            return SETTLE_WITHIN;
        }
        let before = &action.before;
        let (asked, beside) = self.live.read(|state| {
            let told = !state.news.is_empty()
                || state.chooser.is_some()
                || state.console.uncaught_since(before.messages).next().is_some();
            (
                state.network.since(before.requests, before.at).next().is_some(),
                told || state.dialogs_opened != before.dialogs,
            )
        });
        let refused = self.mirror.documents().iter().any(|document| !document.seen.invalid.is_empty());
        let reacted = match action {
            Action { suggests: true, .. } => {
                changed().any(|line| line.role == "option") || (asked && changed().count() > 1)
            }
            // A button that clears the field comes with the text.
            Action { typed: true, .. } => changed().any(|line| {
                Some(line.key) != action.subject && !matches!(line.role.as_str(), "button" | "clickable")
            }),
            _ => !diff.is_empty(),
        };
        if reacted || beside || refused || self.hurried { Duration::ZERO } else { action.linger }
    }
}
