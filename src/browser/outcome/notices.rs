//! The alerts and toasts that no line of an answer shows.

use super::{Baseline, Note};
use crate::browser::page::TreeCache;

const NOTICES_TOLD: usize = 4;

/// Whether a short text only says that more is to come.
pub fn is_loading_text(text: &str) -> bool {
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
    let short = if text.len() <= 40 { text.to_lowercase() } else { String::new() };
    let rest = WORDS.iter().find_map(|word| short.strip_prefix(word));
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('…') || rest.ends_with("..."))
}

/// Takes the untold notices. One that is still shown is in the answer's lines, unless it had come by `before`.
pub fn missed_notices(tree: &mut TreeCache, before: Option<&Baseline>) -> Vec<Note> {
    let notices = tree.take_notices();
    let without_numbers = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let mut notes = Vec::new();
    for (at, (doc, notice)) in notices.iter().enumerate() {
        let came_before = before.is_some_and(|before| before.untold_notices.contains(&(*doc, notice.id)));
        // Of a counter, only the last figure is news.
        let is_outdated = notices[at + 1..]
            .iter()
            .any(|(_, later)| without_numbers(&later.text) == without_numbers(&notice.text));
        if (notice.gone || came_before) && !is_outdated && !is_loading_text(&notice.text) {
            notes.push(Note::Notice { text: notice.text.clone(), gone: notice.gone });
        }
    }
    notes.split_off(notes.len().saturating_sub(NOTICES_TOLD))
}
