//! Tells what an action did: the page if it is a new one, and otherwise only what changed.

use std::time::Duration;

use tokio::time::Instant;

use super::actor::Baseline;
use super::live::{News, State};
use super::mirror::{Look, Reach};
use super::settle::SETTLE_WITHIN;
use super::target::Element;
use super::{Actor, Answer};
use crate::content::text::{EFFECT_CHARS, PAGE_CHARS, clip, quote, quote_clipped};
use crate::content::tree::diff::{Diff, Kind};
use crate::content::tree::print::Refs;
use crate::content::tree::{Key, Line};
use crate::engine::{FrameId, States};
use crate::error::{Error, Result};

/// Debounced handlers cannot be seen, and 300 ms is the delay they most often have.
pub const LINGER: Duration = Duration::from_millis(340);
/// How long a new page may show nothing, or a loading notice, before it is told as it is.
const BLANK_PAGE_PATIENCE: Duration = Duration::from_millis(1500);
const NOTES_OF_A_KIND: usize = 3;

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
    let short = (line.name.len() <= 40).then(|| line.name.to_lowercase()).unwrap_or_default();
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
        loop {
            action.pending = self.settle(&action.before, &frames, &mut deadline).await?;
            let arrived = action.whole_page || self.live.read(|state| state.commits != action.before.commits);
            let reach = if arrived { Reach::Chars(PAGE_CHARS) } else { Reach::Known };
            let looked = self.look_unless_leaving(Look { reach, thorough: true, ..Look::default() }).await?;
            if Instant::now() >= deadline {
                return Ok(());
            }
            if !looked {
                continue;
            }
            let until = (sent + self.patience(action)).min(deadline);
            if Instant::now() >= until {
                return Ok(());
            }
            if !self.linger(&frames, until).await? {
                // Another frame may have changed unwatched.
                return self.look_unless_leaving(Look { reach, ..Look::default() }).await.map(drop);
            }
        }
    }

    fn is_new_page(&self, action: &Action) -> bool {
        action.whole_page || action.before.document != (self.mirror.top.id, self.mirror.top.restarts)
    }

    /// How long after the input the page is given to do more than it has.
    fn patience(&self, action: &Action) -> Duration {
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

    /// Fails if the action led to the browser's own error page.
    pub(super) fn check_arrival(&self, action: &Action) -> Result<()> {
        self.live.read(|state| match &state.failure {
            Some(reason) if state.commits != action.before.commits && state.navigating.is_none() => {
                Err(Error::Navigation { url: state.location(), reason: reason.clone() })
            }
            _ => Ok(()),
        })
    }

    /// An action that was carried out and missed its aim: the reason, and then its effect.
    pub(super) fn tell_failure(&mut self, why: String, action: Action) -> Result<Answer> {
        let effect = self.tell(Action { headline: String::new(), ..action })?.text;
        Err(Error::Refused(format!("{why}\n{effect}").trim_end().into()))
    }

    /// Whether the action has left any trace at all.
    pub(super) fn had_effect(&self, action: &Action) -> bool {
        let before = &action.before;
        let beside = |state: &State| {
            state.network.total != before.requests || state.url != before.url || !state.news.is_empty()
        };
        self.is_new_page(action)
            || self.live.read(beside)
            || !Diff::between(&before.outline, &self.mirror.outline).is_empty()
    }

    /// The answer to an action that has had its reaction.
    pub(super) fn tell(&mut self, action: Action) -> Result<Answer> {
        self.check_arrival(&action)?;
        let going = self.live.read(|state| state.navigating.is_some());
        if self.in_batch {
            return Ok(self.tell_step(action).into());
        }
        let mut notes = action.notes.clone();
        notes.extend(self.side_effects(&action));
        let text = if going {
            let next = "The new page has not arrived yet: use wait.";
            [action.headline].into_iter().chain(notes).chain([next.into()]).collect::<Vec<_>>().join("\n")
        } else if self.is_new_page(&action) {
            self.tell_page(&notes)
        } else {
            self.tell_changes(&action, notes)
        };
        if !going {
            self.told = Some(self.baseline());
        }
        Ok(text.trim_start().to_owned().into())
    }

    /// One line. The row that was acted on counts as seen, so the next step may use its refs.
    fn tell_step(&mut self, action: Action) -> String {
        let outline = self.outline();
        let row = |line: &Line| line.row.as_ref().map(|row| row.key);
        let own_row = action.subject.and_then(|key| action.before.outline.line_of(key)).and_then(row);
        for (at, kind) in Diff::between(&action.before.outline, &outline).changes {
            let line = &outline.lines[at];
            let own = Some(line.key) == action.subject || (own_row.is_some() && row(line) == own_row);
            if own && matches!(kind, Kind::Changed(_) | Kind::InChangedRow) && self.refs.known(line).is_some()
            {
                self.refs.show(line);
            }
        }
        let complaints = self.complaints();
        let pending = action.pending.first().map(|name| format!("still loading: {name}"));
        [action.headline]
            .into_iter()
            .chain(action.notes)
            .chain(complaints)
            .chain(pending)
            .collect::<Vec<_>>()
            .join("; ")
    }

    pub(super) fn status_line(&self) -> String {
        let (status, url) = self.live.read(|state| (state.status, state.location()));
        let status =
            status.filter(|&status| status > 0).map(|status| format!(" {status}")).unwrap_or_default();
        format!("tab_id={}{status} {} {url}", self.live.id, quote_clipped(&self.mirror.top.seen.title, 200))
    }

    fn tell_page(&mut self, notes: &[String]) -> String {
        self.under_modal = None;
        let head = [&[self.status_line()], notes].concat().join("\n");
        let outline = self.outline();
        let room = PAGE_CHARS.saturating_sub(head.chars().count() + 1).max(500);
        let tree = outline.print(
            &outline.page_entries(|_| true),
            0,
            room,
            outline.unread_from.is_some(),
            &mut self.refs,
        );
        format!("{head}\n{}", if tree.is_empty() { "(The page shows nothing.)" } else { &tree })
    }

    fn tell_changes(&mut self, action: &Action, mut notes: Vec<String>) -> String {
        let (before, outline) = (&action.before, self.outline());
        let mut old = before.outline.clone();
        // A modal dialog takes the page out of the tree. Neither its leaving nor its return is news.
        let opened = outline.modal.is_some() && old.modal.is_none();
        if opened {
            self.under_modal = Some(old.clone());
            notes.push("a modal dialog now covers the page".into());
        } else if let Some(page) =
            self.under_modal.take_if(|_| outline.modal.is_none()).filter(|_| old.modal.is_some())
        {
            old = page;
            notes.push("the modal dialog has closed".into());
        }
        let mut diff = Diff::between(&old, &outline);
        if opened && outline.modal.as_ref().is_some_and(|modal| modal.len() * 2 > outline.lines.len()) {
            diff.removed.clear();
        }
        let moved = self.live.read(|state| state.url != before.url);
        if moved && diff.changes.len() * 2 > outline.lines.len().min(200) {
            return self.tell_page(&notes);
        }
        if !moved && before.title != self.mirror.top.seen.title {
            notes.push(format!("the title is now {}", quote_clipped(&self.mirror.top.seen.title, 200)));
        }
        let focus =
            self.mirror.focus().filter(|&focus| Some(focus) != before.focus && Some(focus) != action.subject);
        let shown = |key| diff.changes.iter().any(|&(at, _)| outline.lines[at].key == key);
        let focus = focus.filter(|&key| {
            outline.line_of(key).is_some_and(|line| line.actionable)
                && (action.subject.is_none() || !shown(key))
        });
        notes.extend(focus.and_then(|key| self.label(key)).map(|label| format!("the focus is on {label}")));
        let quiet = notes.len() == action.notes.len() && !moved;
        let mut lines: Vec<_> = moved
            .then(|| self.status_line())
            .into_iter()
            .chain([action.headline.clone()])
            .chain(notes)
            .collect();
        let room =
            EFFECT_CHARS.saturating_sub(lines.iter().map(|line| line.chars().count() + 1).sum()).max(600);
        let own_row = action.subject.and_then(|key| old.line_of(key)?.row.as_ref().map(|row| row.key));
        lines.push(diff.print(&old, &outline, own_row, room, &mut self.refs));
        if diff.is_empty() {
            lines.extend(self.tell_no_change(action, &diff, quiet));
        }
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    fn tell_no_change(&self, action: &Action, diff: &Diff, quiet: bool) -> Vec<String> {
        let unread = self.mirror.documents().into_iter().filter(|document| !document.complete);
        let removed: Vec<_> = unread
            .flat_map(|document| &document.removed)
            .map(|words| format!("- {}", quote_clipped(words, 80)))
            .collect();
        if !removed.is_empty() {
            return removed;
        }
        let mut said = String::from(if quiet { "nothing changed" } else { "nothing else changed" });
        if let Some(line) = diff.ticking.map(|at| &self.mirror.outline.lines[at]) {
            said += &format!(", apart from what changes by itself: {}", line.label(None));
        }
        self.live.read(|state| {
            let (total, at) = (action.before.requests, action.before.at);
            let forms = state
                .network
                .entries()
                .filter(|entry| entry.number > total && entry.request.kind == "document");
            let sent = forms.chain(state.network.since(total, at)).filter(|entry| !entry.has_failed());
            let mut sent = sent.filter_map(|entry| Some((entry, entry.status?)));
            if let Some((entry, status)) = sent.next() {
                said += &format!(
                    "; the page sent {} {} ({status})",
                    entry.request.method,
                    clip(&state.masker.url(&entry.request.url), 80)
                );
            }
        });
        vec![said]
    }

    /// The browser's reasons for not sending a form.
    fn complaints(&mut self) -> Vec<String> {
        let documents = self.mirror.documents().into_iter();
        let invalid = documents.flat_map(|document| {
            document
                .seen
                .invalid
                .iter()
                .map(|(node, said)| (Key { doc: document.id, node: *node }, said.clone()))
        });
        let invalid: Vec<_> = invalid.take(2 * NOTES_OF_A_KIND).collect();
        let word = |(key, said): (Key, String)| {
            format!(
                "validation: {} says {}",
                self.label(key).unwrap_or("a field".into()),
                quote_clipped(&said, 200)
            )
        };
        invalid.into_iter().map(word).collect()
    }

    /// What happened beside the tree: trouble, new tabs, downloads, and what is still under way.
    fn side_effects(&mut self, action: &Action) -> Vec<String> {
        let mut notes = self.complaints();
        for news in self.live.change(|state| std::mem::take(&mut state.news)) {
            match news {
                News::Said(said) => notes.push(said),
                News::Popup(popup) => {
                    if popup.read(|state| state.lost.is_none()) {
                        notes.push(format!(
                            "opened a new tab: tab_id={} {}",
                            popup.id,
                            popup.read(State::location)
                        ));
                    }
                    // A link that opens a tab only to download a file.
                    let inner = popup.change(|state| std::mem::take(&mut state.news)).into_iter();
                    notes.extend(
                        inner.filter_map(|news| if let News::Said(said) = news { Some(said) } else { None }),
                    );
                }
            }
        }
        let before = &action.before;
        self.live.read(|state| {
            let failed =
                state.network.since(before.requests, before.at).filter(|entry| entry.has_failed()).map(
                    |entry| {
                        let outcome = entry.status.map_or_else(
                            || entry.failure.clone().unwrap_or_default(),
                            |status| status.to_string(),
                        );
                        format!(
                            "failed request: {} {} {outcome}",
                            entry.request.method,
                            clip(&state.masker.url(&entry.request.url), 120)
                        )
                    },
                );
            notes.extend(first_few(failed, "network_requests"));
            let thrown = state
                .console
                .uncaught_since(before.messages)
                .map(|said| format!("uncaught error: {}", quote(&clip(said, 200))));
            notes.extend(first_few(thrown, "console"));
            notes.extend(state.chooser.as_ref().map(|_| "it asks for a file: use upload on it".into()));
            let streams = state
                .network
                .streaming(before.requests)
                .map(|entry| clip(&state.masker.url(&entry.request.url), 100).into_owned());
            let pending: Vec<_> =
                action.pending.iter().cloned().chain(streams).take(NOTES_OF_A_KIND).collect();
            notes.extend((!pending.is_empty()).then(|| format!("still loading: {}", pending.join(", "))));
        });
        notes
    }
}

/// The first distinct notes, and which tool has the rest.
fn first_few(notes: impl Iterator<Item = String>, tool: &str) -> Vec<String> {
    let mut distinct = Vec::new();
    for note in notes {
        if distinct.contains(&note) {
            continue;
        }
        if distinct.len() == NOTES_OF_A_KIND {
            distinct.push(format!("and more: see {tool}"));
            break;
        }
        distinct.push(note);
    }
    distinct
}
