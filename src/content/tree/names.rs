//! Finds the lines that a name stands for.

use super::{CELL_GAP, Key, Line, Outline};
use crate::content::text::{fold, tidy};
use crate::engine::NodeId;

const LONGEST_GUESS: usize = 50;

/// A line, and the node in it that carries the name.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    pub index: usize,
    pub key: Key,
}

/// How well a text matches, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    ExactIgnoringCase,
    /// Exact but for the colon or asterisk that a label ends in.
    Undecorated,
    Partial,
    /// Partial, and it starts in the middle of a word.
    InsideWord,
    /// It is the role, which is all that a nameless control can be called by.
    Role,
}

fn is_decoration(c: char) -> bool {
    c.is_whitespace() || matches!(c, ':' | '*' | '…')
}

/// Whether `caption` is `name`, but for case and a colon at its end.
pub fn is_caption_of(caption: &str, name: &str) -> bool {
    fold(caption).trim_end_matches([':', ' ']) == fold(name)
}

fn fit(text: &str, name: &str, folded: &str) -> Option<Fit> {
    let lower = fold(text);
    match () {
        () if !lower.contains(folded) => None,
        () if text == name => Some(Fit::Exact),
        () if lower == folded => Some(Fit::ExactIgnoringCase),
        () if lower.trim_matches(is_decoration) == folded => Some(Fit::Undecorated),
        () if lower.match_indices(folded).any(|(at, _)| !lower[..at].ends_with(char::is_alphabetic)) => {
            Some(Fit::Partial)
        }
        () => Some(Fit::InsideWord),
    }
}

/// Whether `name` is all of `text` or of one of its cells, but for case, icons and a count at its end.
pub fn is_whole_name(text: &str, name: &str) -> bool {
    let words = |text: &str| fold(text).trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let (folded, wanted) = (fold(name), words(name));
    text.split(CELL_GAP).chain([text]).any(|part| {
        let uncounted = part.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_counted = uncounted.ends_with(' ') && words(uncounted) == wanted;
        fold(part) == folded || (!wanted.is_empty() && (words(part) == wanted || is_counted))
    })
}

/// How good a match is. Less is better, and the fields count in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    is_role: bool,
    unsuited: bool,
    pub(super) partial: bool,
    behind_modal: bool,
    outside_control: bool,
    /// How far it lies from the words that `within` gave.
    pub(super) distance: usize,
    /// It is only one cell of a row.
    in_cell: bool,
    guessed: bool,
    /// It is only a part of the name, such as an icon.
    in_part: bool,
    fit: Fit,
}

impl Rank {
    /// Only a line that has the words can be as good.
    pub fn is_by_words(self) -> bool {
        !self.is_role
    }

    /// Only a line that has the words and no others can be as good.
    pub fn is_exact_and_suited(self) -> bool {
        !self.is_role && !self.unsuited && !self.partial
    }
}

pub type Match = (Rank, Named);

impl Named {
    /// For an element that was found otherwise than by name.
    pub fn unranked(self) -> Match {
        let rank = Rank {
            is_role: false,
            unsuited: false,
            partial: false,
            behind_modal: false,
            outside_control: false,
            distance: 0,
            in_cell: false,
            guessed: false,
            in_part: false,
            fit: Fit::Exact,
        };
        (rank, self)
    }
}

/// The best fit among a line's texts, and the node that has that text.
pub(super) fn best_fit(line: &Line, name: &str, folded: &str) -> Option<(Fit, NodeId)> {
    let own = line.key.node;
    let whole = fit(&line.name, name, folded);
    let unbroken = line.has_cells().then(|| fit(&line.name.replace(CELL_GAP, " "), name, folded)).flatten();
    let titled = fit(&line.title, name, folded).map(|fit| (fit, own));
    let Some(whole) = whole.or(unbroken) else { return titled };
    let pieces = line.pieces.iter().filter(|_| line.pieces.len() > 1 || !line.is_text());
    let first_piece_of = |cell: &str| line.pieces.iter().find(|piece| cell.starts_with(&piece.text));
    let cells = line.name.split(CELL_GAP).filter(|_| line.has_cells());
    let cells = cells.filter_map(|cell| Some((cell, first_piece_of(cell)?.node)));
    let parts = pieces.map(|piece| (piece.text.as_str(), piece.node)).chain(cells);
    let parts = parts.filter_map(|(text, node)| Some((fit(text, name, folded)?, node)));
    parts.chain([(whole, own)]).chain(titled).min_by_key(|(fit, _)| *fit)
}

/// Every line that the name could stand for. `suits` says which the action could work on at all.
pub fn matches(outline: &Outline, name: &str, suits: impl Fn(&Line) -> bool) -> Vec<Match> {
    let (name, folded) = (tidy(name), fold(name));
    let ranked = |(index, line): (usize, &Line)| {
        // A long guess is all the text of a container, and no name of any one part.
        let is_name =
            |(fit, _): &(Fit, _)| *fit < Fit::Partial || !line.guessed || line.name.len() <= LONGEST_GUESS;
        let by_role = || (line.actionable && line.role == folded).then_some((Fit::Role, line.key.node));
        let (fit, node) = best_fit(line, &name, &folded).filter(is_name).or_else(by_role)?;
        let in_control = line.actionable
            || outline.ancestors(index).any(|at| outline.lines[at].actionable && line.is_text());
        let rank = Rank {
            is_role: fit == Fit::Role,
            unsuited: !suits(line),
            partial: matches!(fit, Fit::Partial | Fit::InsideWord),
            behind_modal: outline.modal.as_ref().is_some_and(|modal| !modal.contains(&index)),
            outside_control: !in_control,
            distance: 0,
            in_cell: line.has_cells(),
            guessed: line.guessed,
            in_part: fit < Fit::Partial
                && ![&line.name, &line.title]
                    .iter()
                    .any(|text| fold(text).trim_matches(is_decoration) == folded.trim_matches(is_decoration)),
            fit,
        };
        // The control itself is the target, whichever of its words were named.
        let key = if line.actionable { line.key } else { Key { node, ..line.key } };
        Some((rank, Named { index, key }))
    };
    outline.lines.iter().enumerate().filter(|_| !folded.is_empty()).filter_map(ranked).collect()
}

pub fn best_ranked(found: &[Match]) -> Vec<Named> {
    let best = found.iter().map(|(rank, _)| *rank).min();
    found.iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, named)| *named).collect()
}

/// The best of the matches of `name`, which are in order. Several mean that it is ambiguous.
pub fn best(outline: &Outline, found: &[Match], name: &str) -> Vec<Named> {
    let found = best_ranked(found);
    if let Some(field) = field_of_segments(outline, &found, &fold(name)) {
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
