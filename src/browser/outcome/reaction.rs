//! Waits until a page has had its say about an action.

use std::time::Duration;

use tokio::time::Instant;

use super::settle::{arrived_at_rest, linger, outstanding, settle, was_at_rest, was_at_rest_once_answered};
use super::{Action, Expected, Pace, Scope, is_loading_text};
use crate::browser::page::{Look, Reach, TreeCache};
use crate::content::text::PAGE_CHARS;
use crate::content::tree::Line;
use crate::content::tree::diff::Kind;
use crate::engine::States;
use crate::error::Result;
use crate::flow::route_of;
use crate::timing::TIMING;

/// A new page's loading notice is looked for among so many of its first lines.
const TOP_LINES: usize = 60;

/// Whether a line says that more is to come.
fn is_loading_notice(line: &Line) -> bool {
    line.states.contains(States::BUSY)
        || (line.role == "progressbar" && line.value.is_empty())
        || (line.role != "link" && is_loading_text(&line.name))
}

/// Lets the page settle, reads what changed, and lingers while that is nothing or only a promise of more.
pub async fn await_reaction(tree: &mut TreeCache, action: &mut Action) -> Result<()> {
    let (sent, tab) = (Instant::now(), tree.tab().clone());
    let mut deadline = sent + TIMING.settle_limit;
    let route = action.subject.and_then(|key| tree.route(key.doc).ok());
    let iframe =
        route.filter(|route| !route.owners.is_empty()).map(|route| tree.helper().in_frame(&route.frame));
    let whole_page = action.scope == Scope::Page;
    let mut is_read = if whole_page {
        let look = Look { reach: Reach::Chars(PAGE_CHARS), ..Look::thorough() };
        arrived_at_rest(tree, &action.before, look).await?
    } else {
        was_at_rest(tree, &action.before).await?
            || was_at_rest_once_answered(tree, &action.before, deadline).await?
    };
    let mut first_read = None;
    loop {
        if !is_read {
            action.pending = settle(tree, &action.before, iframe.as_ref(), &mut deadline).await?;
        }
        let before = &action.before;
        let arrived = whole_page || tab.read(|facts| facts.navigation.commits != before.commits);
        let reach = if arrived { Reach::Chars(PAGE_CHARS) } else { Reach::Known };
        let read_at = Instant::now();
        let has_read = std::mem::take(&mut is_read)
            || tree.refresh_unless_leaving(Look { reach, ..Look::thorough() }).await?;
        if Instant::now() >= deadline {
            return Ok(());
        }
        let answered = tab.read(|facts| facts.network.last_answer(before.requests, before.at));
        // Firefox may tell of a request only after the page has been seen at rest.
        let is_behind = answered.is_some_and(|at| at > read_at)
            || tab.read(|facts| !outstanding(facts, before).is_empty());
        if !has_read || is_behind {
            continue;
        }
        action.prepare_diff(tree).await?;
        // A slow answer gets as long to be drawn as the input did.
        let patience = patience(tree, action);
        // A busy browser may have used up the time before anything could be seen.
        let earliest = *first_read.get_or_insert_with(Instant::now) + patience / 2;
        let until = (answered.map_or(sent, |at| at.max(sent)) + patience).max(earliest).min(deadline);
        if Instant::now() >= until {
            return Ok(());
        }
        if !linger(tree, iframe.as_ref(), until, deadline).await? {
            // Another frame may have changed unwatched.
            return tree.refresh_unless_leaving(Look::reaching(reach)).await.map(drop);
        }
    }
}

/// How long after the input the page is given to do more than it has.
pub fn patience(tree: &TreeCache, action: &Action) -> Duration {
    let (before, outline) = (&action.before, tree.outline());
    if action.is_new_page(tree) {
        let is_blank = outline.lines.iter().all(|line| line.name.is_empty())
            && tree.tab().read(|facts| facts.navigation.url.starts_with("http"));
        let unfinished = (is_blank && tree.top().summary.scripted)
            || outline.lines.iter().take(TOP_LINES).any(is_loading_notice);
        return if unfinished { TIMING.blank_page } else { Duration::ZERO };
    }
    let diff = action.diff(tree);
    let changed = || {
        let real = diff.changes.iter().filter(|(_, kind)| *kind != Kind::InChangedRow);
        real.map(|&(at, _)| &outline.lines[at])
    };
    if changed().any(is_loading_notice) {
        return TIMING.settle_limit;
    }
    let is_as_it_was = |&(at, kind): &(usize, Kind)| match kind {
        Kind::Changed(was) => {
            let (old, new) = (&before.outline.lines[was], &outline.lines[at]);
            (&old.name, &old.value, old.states) == (&new.name, &new.value, new.states)
        }
        kind => kind == Kind::InChangedRow,
    };
    let has_new_route = || tree.tab().read(|facts| route_of(&facts.navigation.url) != route_of(&before.url));
    if diff.removed.is_empty() && diff.changes.iter().all(is_as_it_was) && has_new_route() {
        return TIMING.route_draw;
    }
    let (has_asked, reacted_beside_tree) = tree.tab().read(|facts| {
        let reacted = !facts.side.untold.is_empty()
            || facts.side.chooser.is_some()
            || facts.console.uncaught_since(before.messages).next().is_some()
            || facts.dialogs.total != before.dialogs;
        (facts.network.since(before.requests, before.at).next().is_some(), reacted)
    });
    let form_was_refused = tree.documents().iter().any(|document| !document.summary.invalid.is_empty());
    let reacted = match action.expected {
        Expected::Suggestions => {
            changed().any(|line| line.role == "option") || (has_asked && changed().count() > 1)
        }
        // A button that clears the field comes with the text.
        Expected::ChangeBesideField => changed().any(|line| {
            Some(line.key) != action.subject && !matches!(line.role.as_str(), "button" | "clickable")
        }),
        Expected::AnyChange => !diff.is_empty() || tree.top().summary.reformatted,
    };
    let is_over = reacted || reacted_beside_tree || form_was_refused || action.pace == Pace::Hurried;
    if is_over { Duration::ZERO } else { action.linger }
}
