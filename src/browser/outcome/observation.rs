//! What a step led to, for the journal.

use tokio::time::Instant;
use url::Url;

use super::{Action, Operation, is_loading_text};
use crate::browser::page::TreeCache;
use crate::browser::tab::network::Entry;
use crate::browser::tab::{TabFacts, TabState};
use crate::content::tree::diff::Kind;
use crate::content::tree::{Line, Outline};
use crate::engine::Role;
use crate::flow::{Observed, route_of};

const MOST_TEXTS: usize = 40;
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

    pub(super) fn has_download(&self, facts: &TabFacts) -> bool {
        facts.side.download.is_some() || facts.side.downloads_since(self.at).next().is_some()
    }
}

/// The last two labels of the host, which an app's API mostly shares and its trackers do not.
fn site_of(url: &str) -> Option<Vec<String>> {
    Some(Url::parse(url).ok()?.host_str()?.rsplit('.').take(2).map(String::from).collect())
}

/// The names of the lines, and of a row's cells, that `other` does not have.
fn texts_beyond<'a>(lines: impl Iterator<Item = &'a Line>, other: &Outline) -> Vec<String> {
    let lines = lines.filter(|line| !line.volatile && !line.is_guessed() && !is_loading_text(&line.name));
    let texts = lines.flat_map(Line::texts).filter(|text| (1..TEXT_BYTES).contains(&text.len()));
    let is_beyond = |text: &&str| !other.lines.iter().any(|line| line.name.contains(text));
    texts.take(MOST_TEXTS).filter(is_beyond).map(String::from).collect()
}

fn observe_page(tree: &TreeCache, action: &Action, seen: &mut Observed) {
    let (old, new) = (&*action.before.outline, &**tree.outline());
    let (came, went): (Vec<_>, Vec<_>) = if action.is_new_page(tree) {
        // Only the answer to a form says something that its address does not.
        if seen.requests.iter().all(|(method, _)| method == "GET") {
            return;
        }
        let known: std::collections::HashSet<_> = old.lines.iter().map(|line| &line.name).collect();
        ((0..new.lines.len()).filter(|&at| !known.contains(&new.lines[at].name)).collect(), Vec::new())
    } else {
        let diff = action.diff(tree);
        seen.has_changed = !diff.is_empty();
        let came = diff.changes.iter().filter(|(_, kind)| matches!(kind, Kind::Added | Kind::Changed(_)));
        (came.map(|(at, _)| *at).collect(), diff.removed.clone())
    };
    let is_notice = |at: usize| {
        new.ancestors(at).chain([at]).any(|at| matches!(new.lines[at].role, Role::Alert | Role::Status))
    };
    let texts = |is_wanted: &dyn Fn(usize) -> bool| {
        texts_beyond(came.iter().filter(|&&at| is_wanted(at)).map(|&at| &new.lines[at]), old)
    };
    let is_text = |at: usize| {
        !new.lines[at].actionable
            && !matches!(new.lines[at].role, Role::Heading | Role::Dialog | Role::AlertDialog)
    };
    let passing = tree
        .untold_notices()
        .filter(|(doc, notice)| !action.before.untold_notices.contains(&(*doc, notice.id)));
    seen.notices = texts(&|at| is_notice(at) && is_text(at));
    if seen.notices.is_empty() {
        seen.notices
            .extend(passing.map(|(_, notice)| notice.text.clone()).filter(|text| !is_loading_text(text)));
    }
    (seen.new_texts, seen.new_names) = (texts(&is_text), texts(&|at| !is_text(at)));
    // A modal dialog takes the page out of the tree, and gives it back.
    match (&old.modal, &new.modal) {
        (Some(modal), None) if !went.is_empty() => {
            seen.closed_dialog = texts_beyond(old.lines[modal.clone()].iter(), new).into_iter().next();
            seen.new_names.clear();
        }
        (None, Some(_)) => {}
        _ => seen.gone_texts = texts_beyond(went.iter().map(|&at| &old.lines[at]), new),
    }
}

pub fn observe(tree: &TreeCache, step_start: &StepStart, action: Option<&Action>) -> Observed {
    let mut seen = tree.tab().read(|facts| {
        let (route, site) = (route_of(&facts.navigation.url), site_of(&step_start.url));
        let is_opened = action.is_none_or(|action| matches!(action.operation, Operation::Navigated(_)));
        let is_own = |entry: &&Entry| {
            let is_page = entry.request.kind == "document" && entry.request.method == "GET";
            entry.status.is_some() && !entry.has_failed() && !is_page && site_of(&entry.request.url) == site
        };
        // What a new page loads is its own affair.
        let own = step_start.requests(facts).filter(|entry| {
            facts.navigation.commits == step_start.commits || entry.number <= facts.network.before_page + 1
        });
        Observed {
            page: (is_opened || route != route_of(&step_start.url)).then_some(route),
            status: facts
                .navigation
                .status
                .filter(|status| *status >= 400 && facts.navigation.commits != step_start.commits),
            requests: own
                .filter(is_own)
                .take(MOST_TEXTS)
                .map(|entry| (entry.request.method.clone(), route_of(&entry.request.url)))
                .collect(),
            has_download: step_start.has_download(facts),
            ..Observed::default()
        }
    });
    action.inspect(|action| observe_page(tree, action, &mut seen));
    seen
}
