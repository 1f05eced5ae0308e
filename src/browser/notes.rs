//! What an effect tells besides the tree.

use super::Actor;
use super::live::{News, State};
use super::reaction::Action;
use crate::content::text::{clip, quote, quote_clipped};
use crate::content::tree::Key;

const NOTES_OF_A_KIND: usize = 3;

impl Actor {
    /// The browser's reasons for not sending a form.
    pub(super) fn complaints(&mut self) -> Vec<String> {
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
    pub(super) fn side_effects(&mut self, action: &Action) -> Vec<String> {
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
