//! What an action did to the page: the page if it is a new one, and otherwise only what changed.

use std::sync::Arc;

use tokio::time::Instant;

use super::side_effects::{invalid_fields, side_effects, unseen_changes};
use super::{
    Action, Baseline, Finding, Matches, Note, Operation, PageView, RequestLine, Scope, Shortfall, Verdict,
    missed_notices,
};
use crate::browser::locate::RefTable;
use crate::browser::page::{self, Look, Reach, TreeCache};
use crate::browser::tab::PageInfo;
use crate::content::caveat::Caveat;
use crate::content::text::{PAGE_CHARS, budget};
use crate::content::tree::diff::{Diff, Kind};
use crate::content::tree::{Key, Label, Line, Outline, Row};
use crate::error::Result;

/// On a page of more lines, a jump to a fragment is answered with what stands there.
const LONG_PAGE_LINES: usize = 100;
/// A dialog that is drawn anew at each step looks like one more.
const MOST_MODALS: usize = 4;

/// What a call asks of its answer.
#[derive(Clone, Debug, Default)]
pub struct Narrowing {
    pub query: Option<String>,
    pub max_chars: Option<usize>,
    /// A query that matches nothing leaves the answer as it would be without one.
    pub falls_back: bool,
}

impl Narrowing {
    pub fn is_asked(&self) -> bool {
        self.query.is_some() || self.max_chars.is_some()
    }
}

/// All that is known of a finished action.
#[derive(Debug)]
pub struct Report {
    pub verdict: Verdict,
    pub operation: Operation,
    pub target: Option<Label>,
    pub shortfall: Option<Shortfall>,
    pub effect: Effect,
}

#[derive(Debug)]
pub struct Effect {
    pub page: PageInfo,
    /// The document and its title are those of the last answer that showed the page.
    pub keeps_title: bool,
    pub notes: Vec<Note>,
    pub content: Content,
    pub max_chars: Option<usize>,
}

impl Effect {
    pub fn is_new_page(&self) -> bool {
        match &self.content {
            Content::Page(_) => true,
            Content::Matches(matches) => matches.is_new_page,
            _ => false,
        }
    }
}

#[derive(Debug)]
pub enum Content {
    /// No input was needed, or this is a step of a batch, whose one effect comes at its end.
    Omitted,
    /// The next page has not arrived yet.
    Leaving,
    Page(PageView),
    Changes(Box<Changes>),
    Matches(Matches),
}

#[derive(Debug)]
pub struct Changes {
    pub old: Arc<Outline>,
    pub new: Arc<Outline>,
    pub diff: Diff,
    /// The row that was acted on.
    pub own_row: Option<Arc<Row>>,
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
    /// The outline from before each open modal dialog took what lay under it out of the tree, the lowest first.
    under_modals: Vec<Arc<Outline>>,
}

impl Told {
    pub fn note_shown(&mut self, tree: &TreeCache) {
        self.last = Some(Baseline::of(tree));
    }
}

/// `None` for a wait, which is how a download of any earlier action is seen to its end.
fn answers_for_downloads_since(action: &Action) -> Option<Instant> {
    let is_wait = matches!(action.operation, Operation::Paused(_) | Operation::ConditionsHeld { .. });
    (!is_wait).then_some(action.before.at)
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

    pub async fn report(&mut self, action: Action, narrowing: Narrowing) -> Result<Report> {
        let Narrowing { query, max_chars, falls_back } = narrowing;
        let chars = max_chars.filter(|_| query.is_none()).map_or(PAGE_CHARS, |chars| budget(Some(chars)));
        let last_shown = self.told.last.clone();
        let mut report = self.report_in_full(action, chars).await?;
        report.effect.keeps_title = !report.effect.is_new_page()
            && last_shown.is_some_and(|last| {
                !last.is_replaced_in(self.tree) && last.title == self.tree.top().summary.title
            });
        report.effect.max_chars = max_chars;
        // What went wrong is shown by the changes, whatever was asked for.
        let may_narrow = report.shortfall.is_none() && !matches!(report.effect.content, Content::Leaving);
        if let Some(query) = query.filter(|_| may_narrow) {
            let matches = Matches::find(self.tree, query, report.effect.is_new_page()).await?;
            if falls_back && matches.entries.is_empty() {
                report.effect.notes.push(Note::NoMatch(matches.query));
            } else {
                report.effect.content = Content::Matches(matches);
                self.told.note_shown(self.tree);
            }
        }
        Ok(report)
    }

    /// Of a new page, `chars` characters are read.
    async fn report_in_full(&mut self, mut action: Action, chars: usize) -> Result<Report> {
        if action.scope == Scope::Nothing {
            return self.report_step(action);
        }
        if (self.widen(&mut action) || chars > PAGE_CHARS) && action.is_new_page(self.tree) {
            let reach = if chars == usize::MAX { Reach::Whole } else { Reach::Chars(chars) };
            self.tree.refresh_unless_leaving(Look::reaching(reach)).await?;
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
            let changes = (!is_new_page).then(|| self.changes(&action, &mut notes));
            reacted |= changes.as_ref().is_none_or(|changes| !changes.diff.is_empty());
            let content = self.content(changes, chars).await?;
            self.told.note_shown(self.tree);
            content
        };
        if matches!(content, Content::Page(_)) {
            let is_told = |caveat: &Caveat| {
                matches!(caveat, Caveat::Loading | Caveat::Fetching) && !action.pending.is_empty()
            };
            notes.extend(
                page::caveats(self.tree).await.into_iter().filter(|one| !is_told(one)).map(Note::Caveat),
            );
        }
        Ok(self.finish(action, reacted, notes, content))
    }

    /// For a step of a batch.
    pub fn report_step(&mut self, mut action: Action) -> Result<Report> {
        if action.scope == Scope::Nothing {
            return Ok(self.finish(action, false, Vec::new(), Content::Omitted));
        }
        self.widen(&mut action);
        action.check_arrival(self.tree)?;
        let diff = action.diff(self.tree);
        self.confirm_own_row(&action, &diff);
        let reacted = !diff.is_empty() || self.has_reacted_beside_tree(&action);
        let mut notes = action.notes.clone();
        notes.extend(invalid_fields(self.tree, self.refs));
        let lost = self.tree.tab().take_lost_downloads(answers_for_downloads_since(&action));
        notes.extend(lost.into_iter().map(Note::Side));
        notes.extend(action.pending.first().map(|first| Note::StillLoading(vec![first.clone()])));
        Ok(self.finish(action, reacted, notes, Content::Omitted))
    }

    /// The caller knows what it has done to a row, so the refs in that row hold although it now reads otherwise.
    fn confirm_own_row(&mut self, action: &Action, diff: &Diff) {
        let outline = self.tree.outline();
        let subject = action.subject.and_then(|key| outline.index_of(action.drawn_as(key, self.tree)));
        // The subject may have gone, as a cell's editor does.
        let was = action.subject.and_then(|key| action.before.outline.line_of(key));
        let row = subject
            .map(|at| &outline.lines[at])
            .or(was)
            .and_then(|line| outline.spans.get(&line.row.as_ref()?.key));
        let row = row.or(subject.and_then(|at| outline.rows_around(at).next()));
        // A form or a panel may count as a row too, with that one in it.
        let old = &action.before.outline;
        let subject_was = action.subject.and_then(|key| old.index_of(key));
        let held_subject = |at: usize| {
            let row =
                old.line_of(outline.lines[at].key).and_then(|line| old.spans.get(&line.row.as_ref()?.key));
            row.zip(subject_was).is_some_and(|(row, subject)| row.contains(&subject))
        };
        for &(at, kind) in &diff.changes {
            let is_own = Some(at) == subject || row.is_some_and(|row| row.contains(&at)) || held_subject(at);
            if is_own
                && matches!(kind, Kind::Changed(_) | Kind::InChangedRow)
                && self.refs.known(&outline.lines[at]).is_some()
            {
                self.refs.show(&outline.lines[at]);
            }
        }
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
        let since = answers_for_downloads_since(&action);
        let Action { operation, target, mut finding, .. } = action;
        if !matches!(finding, Finding::Missed(_))
            && notes.iter().any(|note| matches!(note, Note::Side(event) if event.is_lost_download(since)))
        {
            finding = Finding::Missed(Shortfall::DownloadLost);
        }
        let only_blurred = notes.iter().any(|note| matches!(note, Note::OnlyBlurred));
        let verdict = finding.verdict(reacted && !only_blurred);
        let shortfall = if let Finding::Missed(shortfall) = finding { Some(shortfall) } else { None };
        Report {
            verdict,
            operation,
            target,
            shortfall,
            effect: Effect {
                page: self.tree.page_info(),
                keeps_title: false,
                notes,
                content,
                max_chars: None,
            },
        }
    }

    /// Without `changes`, the page is a new one.
    async fn content(&mut self, changes: Option<Box<Changes>>, chars: usize) -> Result<Content> {
        let Some(changes) = changes else {
            self.told.under_modals.clear();
            return Ok(Content::Page(PageView::read(self.tree, chars).await?));
        };
        let is_long = changes.new.lines.len() > LONG_PAGE_LINES || !changes.new.gaps.is_empty();
        // A table of contents may mark the item that was clicked.
        let has_only_jumped = changes.url_changed
            && changes.diff.removed.is_empty()
            && changes.diff.changes.iter().all(|(_, kind)| matches!(kind, Kind::Changed(_)));
        if is_long && has_only_jumped {
            let view = PageView::read(self.tree, chars).await?;
            if view.is_fragment {
                return Ok(Content::Page(view));
            }
        }
        Ok(Content::Changes(changes))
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

    fn changes(&mut self, action: &Action, notes: &mut Vec<Note>) -> Box<Changes> {
        let (before, new) = (&action.before, self.tree.outline().clone());
        let mut old = before.outline.clone();
        // A modal dialog takes the page out of the tree. Neither its leaving nor its return is news.
        let (below, has_switched) = (&mut self.told.under_modals, new.modal_key != old.modal_key);
        let back_at =
            below.iter().position(|earlier| earlier.modal_key == new.modal_key).filter(|_| has_switched);
        let modal_opened = has_switched && back_at.is_none() && new.modal.is_some();
        if let Some(page) = back_at.and_then(|at| below.drain(at..).next()) {
            old = page;
            notes.extend(new.modal.is_none().then_some(Note::ModalClosed));
        } else if modal_opened {
            below.truncate(MOST_MODALS);
            below.push(old.clone());
            notes.extend(old.modal.is_none().then_some(Note::ModalOpened));
        }
        let mut diff = if Arc::ptr_eq(&old, &before.outline) {
            action.diff(self.tree).into_owned()
        } else {
            Diff::between(&old, &new)
        };
        if modal_opened && new.modal.as_ref().is_some_and(|modal| modal.len() * 2 > new.lines.len()) {
            diff.removed.clear();
        }
        if diff.is_empty() {
            let is_on_canvas = self.tree.documents().iter().any(|document| document.summary.on_canvas);
            notes.extend(is_on_canvas.then_some(Note::OnCanvas));
            notes.extend(
                Caveat::of_unseen(new.unseen_chars.saturating_sub(old.unseen_chars)).map(Note::Caveat),
            );
        }
        let url_changed = self.tree.tab().read(|facts| facts.navigation.url != before.url);
        self.confirm_own_row(action, &diff);
        let title = &self.tree.top().summary.title;
        if !url_changed && before.title != *title {
            notes.push(Note::Title(title.clone()));
        }
        let is_listed = |key| diff.changes.iter().any(|&(at, _)| new.lines[at].key == key);
        // After steps the focus is on the last one's target, unless a field has taken it.
        let is_news = |&key: &Key| match action.scope {
            Scope::Steps if !diff.is_empty() => {
                !is_listed(key) && new.line_of(key).is_some_and(Line::takes_text)
            }
            // A dialog gives the focus back to what has opened it.
            _ if has_switched && !modal_opened => false,
            _ => action.subject.is_none() || !is_listed(key),
        };
        let focus = self.moved_focus(action).filter(is_news);
        notes.extend(focus.and_then(|key| self.refs.label(&new, key)).map(Note::Focus));
        let (removed_unread, sent) =
            if diff.is_empty() { self.hidden_changes(before) } else { Default::default() };
        Box::new(Changes {
            own_row: action.subject.and_then(|key| old.line_of(key)?.row.clone()),
            has_page_notes: notes.len() != action.notes.len(),
            old,
            new,
            diff,
            url_changed,
            removed_unread,
            sent,
        })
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
