//! What a step led to, for the journal.

use tokio::time::Instant;

use super::{Action, Baseline, Operation, is_loading_text};
use crate::browser::page::TreeCache;
use crate::browser::tab::network::Entry;
use crate::browser::tab::{TabFacts, TabState};
use crate::content::hosts::Site;
use crate::content::matching::letters;
use crate::content::tree::new_texts::{NewText, TextKind, new_texts};
use crate::content::tree::{DocId, Line, Outline};
use crate::engine::Role;
use crate::flow::{Observed, route_of};
use crate::timing::TIMING;

const MOST_TEXTS: usize = 40;
const MOST_HEADINGS: usize = 6;
const TEXT_BYTES: usize = 400;

/// How a tab stood when a step began.
#[derive(Clone)]
pub struct StepStart {
    pub at: Instant,
    pub url: String,
    pub requests: u64,
    pub commits: u64,
    pub inputs: u64,
}

impl StepStart {
    pub fn begin(tab: &TabState) -> Self {
        tab.begin_step();
        tab.read(|facts| Self {
            at: Instant::now(),
            url: facts.navigation.url.clone(),
            requests: facts.network.total,
            commits: facts.navigation.commits,
            inputs: facts.inputs,
        })
    }

    /// The forms, pages and data that have been asked for since, polling aside.
    pub(super) fn requests<'a>(&self, facts: &'a TabFacts) -> impl Iterator<Item = &'a Entry> {
        let data = facts.network.since(self.requests, self.at);
        let data = data.filter(|entry| matches!(entry.request.kind.as_str(), "fetch" | "xhr"));
        facts.network.documents_since(self.requests).chain(data)
    }

    /// Those of them that the step itself has led to, and that went to the page's own site.
    pub fn own_requests<'a>(&self, facts: &'a TabFacts) -> impl Iterator<Item = &'a Entry> {
        let site = Site::of(&self.url);
        // What a new page loads is its own affair.
        let is_same_page = facts.navigation.commits == self.commits;
        self.requests(facts).filter(move |entry| {
            let is_document = entry.request.kind == "document";
            (is_same_page || entry.number <= facts.network.before_page + 1)
                && if is_document { entry.is_write() } else { Site::of(&entry.request.url) == site }
        })
    }

    pub(super) fn has_download(&self, facts: &TabFacts) -> bool {
        facts.side.download.is_some() || facts.side.downloads_since(self.at).next().is_some()
    }
}

/// The names of the lines, and of a row's cells, that `other` does not have.
fn texts_beyond<'a>(lines: impl Iterator<Item = &'a Line>, other: &Outline) -> Vec<String> {
    let lines = lines.filter(|line| !line.volatile && !line.is_guessed() && !is_loading_text(&line.name));
    let texts = lines.flat_map(Line::texts).filter(|text| (1..TEXT_BYTES).contains(&text.len()));
    let is_beyond = |text: &&str| !other.lines.iter().any(|line| line.name.contains(text));
    texts.take(MOST_TEXTS).filter(is_beyond).map(String::from).collect()
}

/// The texts that `now` has gained since `before`, with the toasts that have come and gone. `is_due` chooses
/// among the notices, by their document and id.
pub(super) fn texts_since(
    before: &Baseline,
    now: &Outline,
    tree: &TreeCache,
    most: usize,
    is_due: impl Fn(&(DocId, u64)) -> bool,
) -> Vec<NewText> {
    let mut texts = new_texts(&before.page(), now, most);
    for (doc, notice) in tree.untold_notices() {
        if before.untold_notices.contains(&(doc, notice.id)) || !is_due(&(doc, notice.id)) {
            continue;
        }
        // A new page's bars float too.
        if !notice.live && !notice.gone && before.is_replaced_in(tree) {
            continue;
        }
        let kind = if notice.alert { TextKind::Alert } else { TextKind::Notice };
        let words = letters(&notice.text);
        let is_part =
            |text: &&mut NewText| text.kind != TextKind::Name && words.contains(&letters(&text.text));
        let parts =
            texts.iter_mut().filter(|text| !notice.gone && !letters(&text.text).is_empty()).filter(is_part);
        // One that is shown is in the tree, unless a dialog has taken it out.
        let is_outside_tree = notice.gone || now.modal.is_some() || notice.live;
        if parts.map(|part| part.kind = part.kind.min(kind)).count() == 0 && is_outside_tree {
            let is_repeated =
                !notice.gone && before.outline.lines.iter().any(|line| line.name == notice.text);
            texts.push(NewText { is_gone: notice.gone, is_repeated, ..NewText::new(&notice.text, kind) });
        }
    }
    texts.iter_mut().for_each(|text| text.is_unsteady |= is_loading_text(&text.text));
    texts
}

fn for_journal(mut texts: Vec<NewText>) -> Vec<NewText> {
    texts.retain(|text| text.text.len() < TEXT_BYTES);
    texts
}

fn observe_page(tree: &TreeCache, action: &Action, seen: &mut Observed) {
    let (old, new) = (&*action.before.outline, &**tree.outline());
    let texts = || for_journal(texts_since(&action.before, new, tree, MOST_TEXTS, |_| true));
    seen.is_new_page = action.is_new_page(tree);
    if seen.is_new_page {
        // Only the answer to a form says something that its address does not.
        if seen.page.is_none() || seen.has_write() {
            seen.texts = texts();
        }
        return;
    }
    let diff = action.diff(tree);
    (seen.has_changed, seen.texts) = (!diff.is_empty(), texts());
    let subject = action.subject.and_then(|key| old.index_of(key));
    let is_dialog = |at: usize| matches!(old.lines[at].role, Role::Dialog | Role::AlertDialog);
    seen.was_in_dialog = subject.is_some_and(|at| {
        old.modal.as_ref().is_some_and(|modal| modal.contains(&at)) || old.ancestors(at).any(is_dialog)
    });
    seen.has_lost_target = subject.is_some_and(|at| diff.removed.contains(&at));
    // A modal dialog takes the page out of the tree, and gives it back.
    match (&old.modal, &new.modal) {
        (Some(modal), None) if !diff.removed.is_empty() => {
            seen.gone_texts = texts_beyond(old.lines[modal.clone()].iter(), new);
            seen.closed_dialog = seen.gone_texts.first().cloned();
        }
        (None, Some(_)) => {}
        _ => seen.gone_texts = texts_beyond(diff.removed.iter().map(|&at| &old.lines[at]), new),
    }
}

/// A request that is still under way counts, since a slow server may not have answered yet.
fn succeeded<'a>(requests: impl Iterator<Item = &'a Entry>) -> Vec<(String, String)> {
    let is_good = |entry: &&Entry| !entry.has_failed() && (entry.status.is_some() || entry.ended.is_none());
    let line = |entry: &Entry| (entry.request.method.clone(), route_of(&entry.request.url));
    requests.filter(is_good).take(MOST_TEXTS).map(line).collect()
}

pub fn observe(tree: &TreeCache, step_start: &StepStart, action: Option<&Action>) -> Observed {
    let mut seen = tree.tab().read(|facts| {
        let route = route_of(&facts.navigation.url);
        let is_opened = action.is_none_or(|action| matches!(action.operation, Operation::Navigated(_)));
        Observed {
            page: (is_opened || route != route_of(&step_start.url)).then_some(route),
            status: facts
                .navigation
                .status
                .filter(|status| *status >= 400 && facts.navigation.commits != step_start.commits),
            requests: succeeded(step_start.own_requests(facts)),
            has_download: step_start.has_download(facts),
            ..Observed::default()
        }
    });
    action.inspect(|action| observe_page(tree, action, &mut seen));
    let headings =
        tree.outline().lines.iter().filter(|line| line.role == Role::Heading && line.name.len() < TEXT_BYTES);
    seen.shown = headings.take(MOST_HEADINGS).map(|line| line.name.clone()).collect();
    seen
}

/// The same for a step that has gone wrong, with the words of any new page and of the browser's validation.
pub fn observe_refusal(tree: &TreeCache, step_start: &StepStart, action: &Action) -> Observed {
    let invalid = tree.documents().into_iter().flat_map(|document| &document.summary.invalid);
    let alert = |(_, message): &(_, String)| NewText::new(message, TextKind::Alert);
    let mut texts = texts_since(&action.before, tree.outline(), tree, MOST_TEXTS, |_| true);
    texts.extend(invalid.map(alert));
    Observed { texts, ..observe(tree, step_start, Some(action)) }
}

/// The last step of a tab, whose write or whose outcome may come only after its answer.
pub struct LateOutcome {
    pub step_start: StepStart,
    pub before: Baseline,
    pub ended: Instant,
}

impl LateOutcome {
    /// Adds to `seen` what has come by `now`.
    pub fn amend(&self, tree: &TreeCache, now: &Baseline, seen: &mut Observed) {
        let late = tree.tab().read(|facts| {
            let is_late_write = |entry: &&Entry| {
                entry.is_write()
                    && entry.number <= now.requests
                    && (self.ended..self.ended + TIMING.flow_late_write).contains(&entry.started)
                    && !facts.network.is_background(entry)
            };
            succeeded(self.step_start.own_requests(facts).filter(is_late_write))
        });
        for request in late {
            seen.requests.extend((!seen.requests.contains(&request)).then_some(request));
        }
        if !seen.has_write() {
            return;
        }
        let is_due = |notice: &(DocId, u64)| now.untold_notices.contains(notice);
        let mut texts = for_journal(texts_since(&self.before, &now.outline, tree, MOST_TEXTS, is_due));
        let is_late =
            |text: &NewText| !text.is_unsteady && seen.texts.iter().all(|early| early.text != text.text);
        let has_late_message = texts.iter().any(|text| is_late(text) && text.is_message());
        if !texts.iter().any(is_late) {
            return;
        }
        for early in std::mem::take(&mut seen.texts) {
            if texts.iter().all(|text| text.text != early.text) {
                // What has given way to a later message only said that the page was at work.
                let is_unsteady = early.is_unsteady || has_late_message || !early.is_notice();
                texts.push(NewText { is_unsteady, ..early });
            }
        }
        seen.texts = texts;
    }
}
