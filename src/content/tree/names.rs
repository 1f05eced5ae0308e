//! Finds the lines that a name stands for.

use std::ops::Range;

use super::{Key, Line, Outline};
use crate::content::text::{fold, tidy};

const LONGEST_GUESS: usize = 50;

/// A line, and the node in it that carries the name.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    pub index: usize,
    pub key: Key,
}

/// How well a text matches, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    ExactIgnoringCase,
    /// Exact but for the colon or asterisk that a label ends in.
    Undecorated,
    Partial,
}

fn fit(text: &str, name: &str, folded: &str) -> Option<Fit> {
    let lower = fold(text);
    let decoration = |c: char| c.is_whitespace() || matches!(c, ':' | '*' | '…');
    match () {
        () if !lower.contains(folded) => None,
        () if text == name => Some(Fit::Exact),
        () if lower == folded => Some(Fit::ExactIgnoringCase),
        () if lower.trim_matches(decoration) == folded => Some(Fit::Undecorated),
        () => Some(Fit::Partial),
    }
}

/// The best matches within `span`. Several mean that the name is ambiguous.
/// `suits` says which lines the action could work on at all; they win over all others.
pub fn find(outline: &Outline, span: Range<usize>, name: &str, suits: impl Fn(&Line) -> bool) -> Vec<Named> {
    let (name, folded) = (tidy(name), fold(name));
    let mut found = Vec::new();
    for index in span.filter(|_| !folded.is_empty()) {
        let line = &outline.lines[index];
        // The control itself is the target, whichever of its words were named.
        let node = |piece| if line.actionable { line.key.node } else { piece };
        let pieces = line.pieces.iter().filter(|_| line.pieces.len() > 1 || !line.is_text());
        let texts = pieces.map(|piece| (&piece.text, node(piece.node))).chain([(&line.name, line.key.node)]);
        let best = texts
            .filter_map(|(text, node)| Some((fit(text, &name, &folded)?, node)))
            .min_by_key(|(fit, _)| *fit);
        // A long guess is all the text of a container, and no name of any one part.
        let best =
            best.filter(|(fit, _)| *fit != Fit::Partial || !line.guessed || line.name.len() <= LONGEST_GUESS);
        if let Some((fit, node)) = best {
            let behind_modal = outline.modal.as_ref().is_some_and(|modal| !modal.contains(&index));
            let in_control = line.actionable
                || outline.ancestors(index).any(|at| outline.lines[at].actionable && line.is_text());
            let rank = (!suits(line), fit == Fit::Partial, behind_modal, !in_control, line.guessed, fit);
            found.push((rank, Named { index, key: Key { node, ..line.key } }));
        }
    }
    let best = found.iter().map(|(rank, _)| *rank).min();
    let found: Vec<_> =
        found.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, named)| named).collect();
    if let Some(field) = field_of_segments(outline, &found, &folded) {
        return vec![field];
    }
    let holds_next =
        |at: usize| found.get(at + 1).is_some_and(|next| next.index < outline.lines[found[at].index].end);
    // A caption stands right before the group that it names.
    let names_next = |at: usize| {
        let is_group = |next: &Named| {
            next.index == found[at].index + 1 && outline.lines[next.index].end > next.index + 1
        };
        outline.lines[found[at].index].is_text() && found.get(at + 1).is_some_and(is_group)
    };
    (0..found.len()).filter(|&at| !holds_next(at) && !names_next(at)).map(|at| found[at]).collect()
}

/// The segments of a date may each repeat the name of their field.
fn field_of_segments(outline: &Outline, found: &[Named], folded: &str) -> Option<Named> {
    let [first, .., last] = found else { return None };
    let index = outline.ancestors(first.index).find(|&at| fold(&outline.lines[at].name) == folded)?;
    let are_segments = found.iter().all(|named| outline.lines[named.index].role == "spinbutton");
    (are_segments && last.index < outline.lines[index].end)
        .then(|| Named { index, key: outline.lines[index].key })
}

/// The one native list that has an option of this name, and that option.
pub fn list_with_option<'a>(outline: &'a Outline, name: &str) -> Option<(Key, &'a str)> {
    let folded = fold(name);
    let option = |line: &'a Line| {
        line.options.iter().find(|option| fold(option) == folded).map(|option| (line.key, option.as_str()))
    };
    let mut lists = outline.lines.iter().filter_map(option);
    lists.next().filter(|_| lists.next().is_none())
}

/// The controls whose names are most like `name`, for an error to suggest.
pub fn nearest(outline: &Outline, name: &str, most: usize) -> Vec<usize> {
    let short = |text: &str| fold(text).chars().take(80).collect::<String>();
    let wanted = short(name);
    let percent_alike = |line: &Line| (100.0 * strsim::sorensen_dice(&short(&line.name), &wanted)) as u32;
    let controls =
        outline.lines.iter().enumerate().filter(|(_, line)| line.actionable && !line.name.is_empty());
    let mut scored: Vec<_> = controls
        .map(|(index, line)| (percent_alike(line), index))
        .filter(|(score, _)| *score >= 35)
        .collect();
    scored.sort_by_key(|&(score, index)| (std::cmp::Reverse(score), index));
    scored.into_iter().take(most).map(|(_, index)| index).collect()
}
