//! Finds what an action did beside the tree: trouble, new tabs, downloads, and what is still under way.

use super::{Action, Log, Note, Operation, RequestLine};
use crate::browser::locate::RefTable;
use crate::browser::page::TreeCache;
use crate::browser::tab::{TabFacts, TabState, Untold};
use crate::content::text::clip;
use crate::content::tree::Key;

const NOTES_OF_A_KIND: usize = 3;

/// The browser's reasons for not sending a form.
pub(super) fn invalid_fields(tree: &TreeCache, refs: &mut RefTable) -> Vec<Note> {
    let invalid = tree.documents().into_iter().flat_map(|document| {
        document
            .summary
            .invalid
            .iter()
            .map(|(node, message)| (Key { doc: document.id, node: *node }, message))
    });
    let note = |(key, message): (Key, &String)| Note::Invalid {
        field: refs.label(tree.outline(), key),
        message: message.clone(),
    };
    invalid.take(2 * NOTES_OF_A_KIND).map(note).collect()
}

/// Takes the tab's untold events, so each is told once.
pub(super) fn side_effects(tree: &TreeCache, refs: &mut RefTable, action: &Action) -> Vec<Note> {
    let mut notes = invalid_fields(tree, refs);
    notes.extend(untold_events(tree.tab()));
    notes.extend(tree.tab().read(|facts| trouble(facts, action)));
    notes
}

fn untold_events(tab: &TabState) -> Vec<Note> {
    let mut notes = Vec::new();
    for untold in tab.take_untold() {
        match untold {
            Untold::Event(event) => notes.push(Note::Side(event)),
            Untold::Popup(popup) => {
                if popup.read(|facts| facts.lost.is_none()) {
                    notes.push(Note::NewTab(popup.name()));
                }
                // What the new tab has asked for or downloaded is the doing of this action.
                notes.extend(popup.take_untold().into_iter().filter_map(|untold| match untold {
                    Untold::Event(event) => Some(Note::Side(event)),
                    Untold::Popup(_) => None,
                }));
            }
        }
    }
    notes
}

fn trouble(facts: &TabFacts, action: &Action) -> Vec<Note> {
    let (before, network) = (&action.before, &facts.network);
    let failed = network.since(before.requests, before.at).filter(|entry| entry.has_failed());
    let failed = failed.map(|entry| RequestLine::of(entry, &facts.masker));
    let mut notes = first_few(failed, Note::FailedRequest, Log::Network);
    let thrown = facts.console.uncaught_since(before.messages).map(|message| clip(message, 200).into_owned());
    notes.extend(first_few(thrown, Note::Uncaught, Log::Console));
    notes.extend(facts.side.chooser.as_ref().map(|_| Note::AsksForFile));
    let stream = network.streaming(before.requests).next();
    notes.extend(stream.map(|entry| Note::Streaming(facts.masker.readable_url(&entry.request.url))));
    let pending: Vec<_> = action.pending.iter().take(NOTES_OF_A_KIND).cloned().collect();
    notes.extend((!pending.is_empty()).then_some(Note::StillLoading(pending)));
    notes
}

/// Notes for the first distinct items, and which log has the rest.
fn first_few<T: PartialEq>(items: impl Iterator<Item = T>, note: fn(T) -> Note, log: Log) -> Vec<Note> {
    let (mut distinct, mut more) = (Vec::new(), None);
    for item in items {
        if distinct.contains(&item) {
            continue;
        }
        if distinct.len() == NOTES_OF_A_KIND {
            more = Some(Note::MoreIn(log));
            break;
        }
        distinct.push(item);
    }
    distinct.into_iter().map(note).chain(more).collect()
}

/// What a click, key or drag has changed that no line of the tree shows.
pub(super) fn unseen_changes(tree: &TreeCache, action: &Action) -> Vec<Note> {
    let is_key = matches!(action.operation, Operation::Pressed { .. });
    let is_drag = matches!(action.operation, Operation::Dragged { .. });
    let is_pointer =
        matches!(action.operation, Operation::Clicked { .. } | Operation::Dragged { from: Some(_), .. });
    if !(is_key || is_drag || is_pointer) {
        return Vec::new();
    }
    let summaries = || tree.documents().into_iter().map(|document| &document.summary);
    // A drag between elements may scroll or select on its way, which is no sign that it has worked.
    let is_direct = is_key || is_pointer;
    let selection = Some(tree.selection())
        .filter(|now| is_direct && *now != action.before.selection && (is_key || !now.is_empty()));
    let scrolled = summaries().find_map(|summary| summary.scrolled).filter(|_| is_direct);
    let moved = summaries().find_map(|summary| summary.moved).filter(|_| is_drag);
    let redrawn = moved.is_none() && summaries().any(|summary| summary.redrawn);
    let reformatted = summaries().any(|summary| summary.reformatted);
    let any = selection.is_some() || scrolled.is_some() || reformatted || moved.is_some() || redrawn;
    // Beside a change of the tree these are seldom what the action was for.
    if !any || action.is_new_page(tree) || !action.diff(tree).is_empty() {
        return Vec::from_iter(
            scrolled.filter(|_| !is_pointer && !action.is_new_page(tree)).map(Note::ScrolledTo),
        );
    }
    let notes = [
        selection.map(|text| Note::Selection(text.into())),
        scrolled.map(Note::ScrolledTo),
        reformatted.then_some(Note::Reformatted),
        moved.map(Note::MovedTo),
        redrawn.then_some(Note::Redrawn),
    ];
    notes.into_iter().flatten().collect()
}
