//! Tells what an action did: the page if it is a new one, and otherwise only what changed.

use super::live::State;
use super::reaction::Action;
use super::{Actor, Answer};
use crate::content::text::{EFFECT_CHARS, PAGE_CHARS, clip, quote_clipped};
use crate::content::tree::Line;
use crate::content::tree::diff::{Diff, Kind};
use crate::content::tree::print::Refs;
use crate::error::{Error, Result};

impl Actor {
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
}
