//! What an action did to the page: the page if it is a new one, and otherwise only what changed.

use std::sync::Arc;

use super::side_effects::{invalid_fields, side_effects, unseen_changes};
use super::{Action, Baseline, Deed, Finding, Note, RequestLine, Scope, Shortfall, Verdict, missed_notices};
use crate::browser::locate::RefTable;
use crate::browser::page::{self, Look, Reach, TreeCache};
use crate::browser::tab::PageInfo;
use crate::content::caveat::Caveat;
use crate::content::text::PAGE_CHARS;
use crate::content::tree::diff::{Diff, Kind};
use crate::content::tree::{Key, Label, Line, Outline};
use crate::error::Result;

/// A change of URL with changes to half of so many lines is told as a new page.
const PAGE_LINES: usize = 200;

/// All that is known of a finished action.
#[derive(Debug)]
pub struct Report {
    pub verdict: Verdict,
    pub deed: Deed,
    pub target: Option<Label>,
    pub shortfall: Option<Shortfall>,
    pub effect: Effect,
}

#[derive(Debug)]
pub struct Effect {
    pub page: PageInfo,
    pub notes: Vec<Note>,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    /// No input was needed, or this is a step of a batch, whose one effect comes at its end.
    Omitted,
    /// The next page has not arrived yet.
    Leaving,
    Page(Arc<Outline>),
    Changes(Box<Changes>),
}

#[derive(Debug)]
pub struct Changes {
    pub old: Arc<Outline>,
    pub new: Arc<Outline>,
    pub diff: Diff,
    /// The row that was acted on.
    pub own_row: Option<Key>,
    pub url_changed: bool,
    /// The effect has notes of the page's doing, beside the action's own.
    pub has_page_notes: bool,
    /// The words of what has gone from parts that were never read. Only if `diff` is empty.
    pub removed_unread: Vec<String>,
    /// The first request that was answered. Only if `diff` is empty.
    pub sent: Option<RequestLine>,
}

/// What the agent has been told of a tab's page.
#[derive(Default)]
pub struct Told {
    /// As of the last answer that showed the page.
    last: Option<Baseline>,
    /// The outline from before a modal dialog took the page out of the tree.
    under_modal: Option<Arc<Outline>>,
}

impl Told {
    pub fn note_shown(&mut self, tree: &TreeCache) {
        self.last = Some(Baseline::of(tree));
    }
}

/// Turns finished actions into reports.
pub struct Reporter<'a> {
    tree: &'a mut TreeCache,
    refs: &'a mut RefTable,
    told: &'a mut Told,
}

impl<'a> Reporter<'a> {
    pub fn new(tree: &'a mut TreeCache, refs: &'a mut RefTable, told: &'a mut Told) -> Self {
        Self { tree, refs, told }
    }

    pub async fn report(&mut self, mut action: Action) -> Result<Report> {
        if action.scope == Scope::Nothing {
            return self.report_step(action);
        }
        if self.widen(&mut action) && action.is_new_page(self.tree) {
            self.tree.refresh_unless_leaving(Look::reaching(Reach::Chars(PAGE_CHARS))).await?;
        }
        action.check_arrival(self.tree)?;
        action.prepare_diff(self.tree).await?;
        let mut reacted = self.has_reacted_beside_tree(&action);
        let mut notes = action.notes.clone();
        notes.extend(side_effects(self.tree, self.refs, &action));
        notes.extend(unseen_changes(self.tree, &action));
        let is_new_page = action.is_new_page(self.tree);
        let notices = missed_notices(self.tree, Some(&action.before).filter(|_| !is_new_page));
        notes.extend(notices);
        let content = if self.tree.tab().read(|facts| facts.navigation.is_leaving()) {
            Content::Leaving
        } else {
            let changes =
                (!action.is_new_page(self.tree)).then(|| self.changes(&action, &mut notes)).flatten();
            self.told.note_shown(self.tree);
            reacted |= changes.as_ref().is_none_or(|changes| !changes.diff.is_empty());
            changes.map_or_else(|| self.whole_page(), Content::Changes)
        };
        if matches!(content, Content::Page(_)) {
            let is_told = |caveat: &Caveat| *caveat == Caveat::Loading && !action.pending.is_empty();
            notes.extend(
                page::caveats(self.tree).await.into_iter().filter(|one| !is_told(one)).map(Note::Caveat),
            );
        }
        Ok(self.finish(action, reacted, notes, content))
    }

    /// For a step of a batch. The row that was acted on counts as seen, so the next step may use its refs.
    pub fn report_step(&mut self, mut action: Action) -> Result<Report> {
        if action.scope == Scope::Nothing {
            return Ok(self.finish(action, false, Vec::new(), Content::Omitted));
        }
        self.widen(&mut action);
        action.check_arrival(self.tree)?;
        let outline = self.tree.outline();
        let row = |line: &Line| line.row.as_ref().map(|row| row.key);
        let own_row = action.subject.and_then(|key| action.before.outline.line_of(key)).and_then(row);
        let diff = action.diff(self.tree);
        for &(at, kind) in &diff.changes {
            let line = &outline.lines[at];
            let own = Some(line.key) == action.subject || (own_row.is_some() && row(line) == own_row);
            if own && matches!(kind, Kind::Changed(_) | Kind::InChangedRow) && self.refs.known(line).is_some()
            {
                self.refs.show(line);
            }
        }
        let reacted = !diff.is_empty() || self.has_reacted_beside_tree(&action);
        let mut notes = action.notes.clone();
        notes.extend(invalid_fields(self.tree, self.refs));
        notes.extend(action.pending.first().map(|first| Note::StillLoading(vec![first.clone()])));
        Ok(self.finish(action, reacted, notes, Content::Omitted))
    }

    /// Moves the baseline back as far as the scope says. True if it may then be that of another page.
    fn widen(&mut self, action: &mut Action) -> bool {
        match (action.scope, &self.told.last) {
            (Scope::SinceLastAnswer, Some(last)) => action.before = last.clone(),
            (Scope::SinceLastAnswer, None) => action.scope = Scope::Page,
            // Each step has told its own.
            (Scope::Steps, _) => self.tree.forget_invalid_fields(),
            _ => return false,
        }
        true
    }

    fn finish(&self, action: Action, reacted: bool, notes: Vec<Note>, content: Content) -> Report {
        let Action { deed, target, finding, .. } = action;
        let verdict = finding.verdict(reacted);
        let shortfall = if let Finding::Missed(shortfall) = finding { Some(shortfall) } else { None };
        Report {
            verdict,
            deed,
            target,
            shortfall,
            effect: Effect { page: self.tree.page_info(), notes, content },
        }
    }

    fn whole_page(&mut self) -> Content {
        self.told.under_modal = None;
        Content::Page(self.tree.outline().clone())
    }

    fn has_reacted_beside_tree(&self, action: &Action) -> bool {
        let (before, tree) = (&action.before, &*self.tree);
        let has_said_something = tree.documents().iter().any(|document| {
            !document.summary.invalid.is_empty() || (!document.complete && !document.removed.is_empty())
        });
        has_said_something
            || tree.untold_notices().any(|(doc, notice)| !before.untold_notices.contains(&(doc, notice.id)))
            || action.is_new_page(tree)
            || before.title != tree.top().summary.title
            || self.moved_focus(action).is_some()
            || !unseen_changes(tree, action).is_empty()
            || tree.tab().read(|facts| {
                facts.navigation.is_leaving()
                    || facts.navigation.url != before.url
                    || facts.dialogs.total != before.dialogs
                    || facts.network.any_since(before.requests, before.at)
                    || facts.console.uncaught_since(before.messages).next().is_some()
                    || !facts.side.untold.is_empty()
                    || facts.side.downloads_since(before.at).next().is_some()
                    || facts.side.chooser.is_some()
            })
    }

    /// The control that has got the focus, unless it is the action's own target.
    fn moved_focus(&self, action: &Action) -> Option<Key> {
        let focus =
            self.tree.focus().filter(|&key| ![action.before.focus, action.subject].contains(&Some(key)));
        focus.filter(|&key| self.tree.outline().line_of(key).is_some_and(|line| line.actionable))
    }

    /// `None` if so much has changed that the page is better told whole.
    fn changes(&mut self, action: &Action, notes: &mut Vec<Note>) -> Option<Box<Changes>> {
        let (before, new) = (&action.before, self.tree.outline().clone());
        let mut old = before.outline.clone();
        // A modal dialog takes the page out of the tree. Neither its leaving nor its return is news.
        let modal_opened = new.modal.is_some() && old.modal.is_none();
        if modal_opened {
            self.told.under_modal = Some(old.clone());
            notes.push(Note::ModalOpened);
        } else if let Some(page) =
            self.told.under_modal.take_if(|_| new.modal.is_none()).filter(|_| old.modal.is_some())
        {
            old = page;
            notes.push(Note::ModalClosed);
        }
        let mut diff = if Arc::ptr_eq(&old, &before.outline) {
            action.diff(self.tree).into_owned()
        } else {
            Diff::between(&old, &new)
        };
        if modal_opened && new.modal.as_ref().is_some_and(|modal| modal.len() * 2 > new.lines.len()) {
            diff.removed.clear();
        }
        let url_changed = self.tree.tab().read(|facts| facts.navigation.url != before.url);
        if url_changed && diff.changes.len() * 2 > new.lines.len().min(PAGE_LINES) {
            return None;
        }
        let title = &self.tree.top().summary.title;
        if !url_changed && before.title != *title {
            notes.push(Note::Title(title.clone()));
        }
        let is_listed = |key| diff.changes.iter().any(|&(at, _)| new.lines[at].key == key);
        let focus = self.moved_focus(action).filter(|&key| action.subject.is_none() || !is_listed(key));
        notes.extend(focus.and_then(|key| self.refs.label(&new, key)).map(Note::Focus));
        let (removed_unread, sent) =
            if diff.is_empty() { self.hidden_changes(before) } else { Default::default() };
        Some(Box::new(Changes {
            own_row: action.subject.and_then(|key| old.line_of(key)?.row.as_ref().map(|row| row.key)),
            has_page_notes: notes.len() != action.notes.len(),
            old,
            new,
            diff,
            url_changed,
            removed_unread,
            sent,
        }))
    }

    /// What shows that something happened, although the tree is as it was.
    fn hidden_changes(&self, before: &Baseline) -> (Vec<String>, Option<RequestLine>) {
        let unread = self.tree.documents().into_iter().filter(|document| !document.complete);
        let sent = self.tree.tab().read(|facts| {
            let network = &facts.network;
            let mut all =
                network.documents_since(before.requests).chain(network.since(before.requests, before.at));
            let answered = all.find(|entry| !entry.has_failed() && entry.status.is_some());
            answered.map(|entry| RequestLine::of(entry, &facts.masker))
        });
        (unread.flat_map(|document| document.removed.clone()).collect(), sent)
    }
}
