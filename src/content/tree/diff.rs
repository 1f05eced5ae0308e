//! What changed between two outlines.
//!
//! Lines are compared by what they say, not by which element says it. A list that reuses its
//! elements then shows the one row that left, and refs to the rows that shifted stay unconfirmed.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag};

use super::{Key, Line, Outline, read_alike};
use crate::engine::Role;
use crate::timing::TIMING;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Added,
    /// With its index in the old outline.
    Changed(usize),
    Moved,
    /// The control is as it was, but its row reads otherwise.
    InChangedRow,
}

#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// Indexes into the new outline, in order.
    pub changes: Vec<(usize, Kind)>,
    /// Indexes into the old outline, in order.
    pub removed: Vec<usize>,
    /// A line that changes by itself, and did.
    pub ticking: Option<usize>,
}

/// Up to this many lines that replace as many others may be the same lines, reworded.
const REWORDED_LINES: usize = 8;

/// What stays the same when a line's wording changes in place.
fn place(line: &Line) -> (Key, Role) {
    (if line.is_text() { Key { node: line.holder, ..line.key } } else { line.key }, line.role)
}

/// Takes out of `gone` the first line that `came` can be paired with, for each of `came`.
fn pair<K: Hash + Eq>(
    gone: &mut Vec<usize>,
    came: &mut Vec<usize>,
    keys: (impl Fn(usize) -> K, impl Fn(usize) -> K),
) -> Vec<(usize, usize)> {
    let mut waiting = HashMap::<K, VecDeque<usize>>::new();
    gone.iter().for_each(|&old| waiting.entry(keys.0(old)).or_default().push_back(old));
    let mut pairs = Vec::new();
    came.retain(|&new| {
        let old = waiting.get_mut(&keys.1(new)).and_then(VecDeque::pop_front);
        pairs.extend(old.map(|old| (old, new)));
        old.is_none()
    });
    let paired: HashSet<_> = pairs.iter().map(|&(old, _)| old).collect();
    gone.retain(|old| !paired.contains(old));
    pairs
}

impl Diff {
    pub fn between(old: &Outline, new: &Outline) -> Self {
        let mut diff = Self::default();
        let clocks: HashMap<_, _> =
            old.lines.iter().filter(|line| line.volatile).map(|l| (place(l), l)).collect();
        let is_clock = |line: &Line| {
            let reads_as = |was: &&Line| line.pieces.len() < 2 || read_alike(&line.pieces, &was.pieces);
            line.volatile && clocks.get(&place(line)).is_some_and(reads_as)
        };
        let still: HashSet<_> = new.lines.iter().filter(|line| is_clock(line)).map(place).collect();
        diff.ticking =
            new.lines.iter().position(|line| is_clock(line) && clocks[&place(line)].name != line.name);
        let steady = |outline: &Outline| -> (Vec<usize>, Vec<u64>) {
            let lines = outline
                .lines
                .iter()
                .enumerate()
                .filter(|(_, line)| !(line.volatile && still.contains(&place(line))));
            lines.map(|(index, line)| (index, line.token())).unzip()
        };
        let ((old_at, old_tokens), (new_at, new_tokens)) = (steady(old), steady(new));
        let deadline = Some(Instant::now() + TIMING.diff_limit);
        let (mut gone, mut came, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
        for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &old_tokens, &new_tokens, deadline)
        {
            let (tag, before, after) = op.as_tag_tuple();
            let pairs = old_at[before.clone()].iter().copied().zip(new_at[after.clone()].iter().copied());
            if tag == DiffTag::Equal {
                continue;
            }
            if before.len().min(after.len()) <= REWORDED_LINES {
                let has_name = |&(was, at): &(usize, usize)| old.lines[was].name == new.lines[at].name;
                replaced.extend(pairs.filter(|pair| before.len() == after.len() || has_name(pair)));
            }
            gone.extend(&old_at[before]);
            came.extend(&new_at[after]);
        }
        blame_changed_lookalikes(old, new, &mut gone, &came);
        let identity = |line: &Line| (line.key, line.token());
        let moved =
            pair(&mut gone, &mut came, (|at| identity(&old.lines[at]), |at| identity(&new.lines[at])));
        let is_text = |line: &Line| line.is_text().then(|| place(line).0);
        let keys =
            (|at| is_text(&old.lines[at]).ok_or((at, false)), |at| is_text(&new.lines[at]).ok_or((at, true)));
        let mut in_place = pair(&mut gone, &mut came, keys);
        let alike = pair(&mut gone, &mut came, (|at| old.lines[at].token(), |at| new.lines[at].token()));
        diff.changes.extend(moved.into_iter().chain(alike).map(|(_, at)| (at, Kind::Moved)));
        in_place.extend(pair(&mut gone, &mut came, (|at| place(&old.lines[at]), |at| place(&new.lines[at]))));
        for (was, at) in replaced {
            let (before, line) = (&old.lines[was], &new.lines[at]);
            if let (Ok(gone_at), Ok(came_at)) = (gone.binary_search(&was), came.binary_search(&at))
                && is_reworded(before, line)
            {
                gone.remove(gone_at);
                came.remove(came_at);
                diff.changes.push((at, changed(old, was, line).unwrap_or(Kind::InChangedRow)));
            }
        }
        let reordered = LazyCell::new(|| reordered(old, new, deadline));
        for (was, at) in in_place {
            let line = &new.lines[at];
            let has_moved =
                line.actionable && old.lines[was].wording() == line.wording() && reordered.contains(&at);
            diff.changes
                .extend(has_moved.then_some(Kind::Moved).or(changed(old, was, line)).map(|kind| (at, kind)));
        }
        came.retain(|&at| !was_read_between_ticks(&new.lines[at], old));
        diff.changes.extend(came.into_iter().map(|at| (at, Kind::Added)));
        diff.changes.sort_by_key(|&(at, _)| at);
        gone.retain(|&at| diff.changes.is_empty() || !was_read_between_ticks(&old.lines[at], new));
        diff.removed = gone;
        if diff.is_empty() && old.lines.len() == new.lines.len() && !std::ptr::eq(old, new) {
            diff.changes.extend(changed_holders(old, new).into_iter().map(|at| (at, Kind::Moved)));
        }
        diff
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.changes.is_empty()
    }
}

/// A clock's text may be missing from a read that met its tick.
fn was_read_between_ticks(line: &Line, read: &Outline) -> bool {
    line.volatile && line.is_text() && read.spans.get(&place(line).0).is_some_and(Range::is_empty)
}

fn in_same_row(was: &Line, line: &Line) -> bool {
    match (&was.row, &line.row) {
        (Some(before), Some(now)) => now.reads_as(before),
        (before, now) => before.is_none() && now.is_none(),
    }
}

/// Whether a new element that stands where `was` did is the same thing: a count, a star or a row that has changed.
fn is_reworded(was: &Line, line: &Line) -> bool {
    let letters = |line: &Line| line.name.replace(|c: char| c.is_ascii_digit(), "").trim().to_owned();
    let are_similar = |before: &str, now: &str| strsim::sorensen_dice(before, now) > 0.8;
    let in_another_row = was.row.as_ref().zip(line.row.as_ref()).is_some_and(|(before, now)| {
        line.actionable && !now.reads_as(before) && !are_similar(&before.text(), &now.text())
    });
    was.role == line.role
        && !in_another_row
        && (letters(was) == letters(line)
            || (line.actionable && line.row.is_some() && in_same_row(was, line))
            || (line.has_cells() && are_similar(&was.name, &line.name)))
}

/// Of old lines that read alike, puts in `gone` the one whose element has changed, for one whose element has not.
fn blame_changed_lookalikes(old: &Outline, new: &Outline, gone: &mut [usize], came: &[usize]) {
    let has_stayed = |line: &Line| new.line_of(line.key).is_some_and(|now| now.token() == line.token());
    let mut stayed = HashMap::<u64, Vec<usize>>::new();
    for (slot, &at) in gone.iter().enumerate().filter(|&(_, &at)| has_stayed(&old.lines[at])) {
        stayed.entry(old.lines[at].token()).or_default().push(slot);
    }
    let listed: HashSet<_> = gone.iter().copied().collect();
    let controls = came.iter().map(|&at| &new.lines[at]).filter(|line| line.actionable);
    for was in controls.filter_map(|line| old.index_of(line.key)) {
        if !listed.contains(&was)
            && !has_stayed(&old.lines[was])
            && let Some(slot) = stayed.get_mut(&old.lines[was].token()).and_then(Vec::pop)
        {
            gone[slot] = was;
        }
    }
    gone.sort_unstable();
}

/// The lines whose elements have changed places, whatever their rows now say.
fn reordered(old: &Outline, new: &Outline, deadline: Option<Instant>) -> HashSet<usize> {
    let [before, after] = [old, new].map(|outline| {
        outline.lines.iter().map(|line| (line.key.doc, place(line).0.node)).collect::<Vec<_>>()
    });
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, &before, &after, deadline);
    ops.iter().filter(|op| op.tag() != DiffTag::Equal).flat_map(|op| op.new_range()).collect()
}

/// The lines that one element has handed to the next, which leaves two outlines reading the same.
fn changed_holders(old: &Outline, new: &Outline) -> BTreeSet<usize> {
    let spans = || {
        new.spans
            .iter()
            .filter_map(|(key, now)| Some((old.spans.get(key)?, now)))
            .filter(|(was, now)| was != now)
    };
    let outside = |span: &Range<usize>, other: &Range<usize>| {
        span.clone().filter(|at| !other.contains(at)).collect::<Vec<_>>()
    };
    let left: HashSet<_> = spans().flat_map(|(was, now)| outside(was, now)).collect();
    spans().flat_map(|(was, now)| outside(now, was)).filter(|at| left.contains(at)).collect()
}

fn changed(old: &Outline, was: usize, line: &Line) -> Option<Kind> {
    if old.lines[was].wording() != line.wording() {
        return Some(Kind::Changed(was));
    }
    match (&old.lines[was].row, &line.row) {
        (Some(before), Some(now)) if !now.reads_as(before) => Some(Kind::InChangedRow),
        _ => None,
    }
}
