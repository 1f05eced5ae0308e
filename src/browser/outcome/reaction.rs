//! Waits until a page has had its say about an action.

use std::time::Duration;

use super::settle::settle;
use super::{Action, Expected, Pace, is_loading_text};
use crate::browser::page::TreeCache;
use crate::content::text::quote_clipped;
use crate::content::tree::Line;
use crate::content::tree::diff::Kind;
use crate::engine::{Role, States};
use crate::error::{Error, Result};
use crate::flow::route_of;
use crate::timing::TIMING;

/// A new page's loading notice is looked for among so many of its first lines.
const TOP_LINES: usize = 60;

/// Whether a line seems to say that more is to come. Its words are a guess, which only lengthens a wait.
fn is_loading_notice(line: &Line) -> bool {
    line.states.contains(States::BUSY)
        || (line.role == Role::ProgressBar && line.value.is_empty())
        || (line.role != Role::Link && is_loading_text(&line.name))
}

/// Lets the page settle, reads what changed, and lingers while that is nothing or only a promise of more.
/// Fails if the engine has answered a question that the input brought up.
pub async fn await_reaction(tree: &mut TreeCache, action: &mut Action) -> Result<()> {
    settle(tree, action).await?;
    let Some(dialog) = tree.tab().take_dismissed_dialog(action.before.commits) else {
        return Ok(());
    };
    Err(Error::Unsupported(format!(
        "The page opened a {} dialog {}, which was dismissed, as this engine cannot keep a dialog open. \
         Call dialog first to give the answer in advance, and then repeat the action. \
         With --engine chromium or firefox, a dialog waits.",
        dialog.kind,
        quote_clipped(&dialog.message, 500),
    )))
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
            changed().any(|line| line.role == Role::Option) || (has_asked && changed().count() > 1)
        }
        // A button that clears the field comes with the text.
        Expected::ChangeBesideField => changed().any(|line| {
            Some(line.key) != action.subject && !matches!(line.role, Role::Button | Role::Clickable)
        }),
        Expected::AnyChange => !diff.is_empty() || tree.top().summary.reformatted,
    };
    let is_over = reacted || reacted_beside_tree || form_was_refused || action.pace == Pace::Hurried;
    if is_over { Duration::ZERO } else { action.linger }
}
