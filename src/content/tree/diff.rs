//! What changed between two outlines.
//!
//! Lines are compared by what they say, not by which element says it. A list that reuses its
//! elements then shows the one row that left, and refs to the rows that shifted stay unconfirmed.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag};

use super::{Key, Line, Outline};
use crate::engine::States;
use crate::timing::TIMING;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Added,
    /// With the states that it no longer has.
    Changed(States),
    Moved,
    /// The control is as it was, but its row reads otherwise.
    InChangedRow,
    /// A new element that reads as the one before it did.
    Redrawn,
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

fn wording(line: &Line) -> impl Hash + PartialEq {
    (&line.role, &line.name, &line.value, line.states, line.level, &line.options, &line.note)
}

fn token(line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    wording(line).hash(&mut hasher);
    if let Some(row) = line.row.as_ref().filter(|_| line.actionable) {
        row.steady().for_each(|text| text.hash(&mut hasher));
    }
    hasher.finish()
}

/// What stays the same when a line's wording changes in place.
fn place(line: &Line) -> (Key, &str) {
    (if line.is_text() { Key { node: line.holder, ..line.key } } else { line.key }, &line.role)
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
            old.lines.iter().filter(|line| line.restless).map(|l| (place(l), l)).collect();
        let is_clock = |line: &Line| line.restless && clocks.contains_key(&place(line));
        let still: HashSet<_> = new.lines.iter().filter(|line| is_clock(line)).map(place).collect();
        diff.ticking =
            new.lines.iter().position(|line| is_clock(line) && clocks[&place(line)].name != line.name);
        let steady = |outline: &Outline| -> (Vec<usize>, Vec<u64>) {
            let lines = outline
                .lines
                .iter()
                .enumerate()
                .filter(|(_, line)| !(line.restless && still.contains(&place(line))));
            lines.map(|(index, line)| (index, token(line))).unzip()
        };
        let ((old_at, old_tokens), (new_at, new_tokens)) = (steady(old), steady(new));
        let deadline = Some(Instant::now() + TIMING.diff_limit);
        let (mut gone, mut came) = (Vec::new(), Vec::new());
        for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &old_tokens, &new_tokens, deadline)
        {
            let (tag, before, after) = op.as_tag_tuple();
            if tag == DiffTag::Equal {
                let redrawn =
                    |&&at: &&usize| new.lines[at].actionable && !old.spans.contains_key(&new.lines[at].key);
                diff.changes.extend(new_at[after].iter().filter(redrawn).map(|&at| (at, Kind::Redrawn)));
            } else {
                gone.extend(&old_at[before]);
                came.extend(&new_at[after]);
            }
        }
        blame_changed_twins(old, new, &mut gone, &came);
        let identity = |line: &Line| (line.key, token(line));
        let moved =
            pair(&mut gone, &mut came, (|at| identity(&old.lines[at]), |at| identity(&new.lines[at])));
        let is_text = |line: &Line| line.is_text().then(|| place(line).0);
        let keys =
            (|at| is_text(&old.lines[at]).ok_or((at, false)), |at| is_text(&new.lines[at]).ok_or((at, true)));
        let mut in_place = pair(&mut gone, &mut came, keys);
        let alike = pair(&mut gone, &mut came, (|at| token(&old.lines[at]), |at| token(&new.lines[at])));
        diff.changes.extend(moved.into_iter().chain(alike).map(|(_, at)| (at, Kind::Moved)));
        in_place.extend(pair(&mut gone, &mut came, (|at| place(&old.lines[at]), |at| place(&new.lines[at]))));
        let reordered = LazyCell::new(|| reordered(old, new, deadline));
        for (was, at) in in_place {
            let (was, line) = (&old.lines[was], &new.lines[at]);
            let has_moved = line.actionable && wording(was) == wording(line) && reordered.contains(&at);
            diff.changes
                .extend(has_moved.then_some(Kind::Moved).or(changed(was, line)).map(|kind| (at, kind)));
        }
        diff.changes.extend(came.into_iter().map(|at| (at, Kind::Added)));
        diff.changes.sort_by_key(|&(at, _)| at);
        diff.removed = gone;
        if diff.is_empty() && old.lines.len() == new.lines.len() && !std::ptr::eq(old, new) {
            let moved = changed_holders(old, new);
            diff.changes.retain(|(at, _)| !moved.contains(at));
            diff.changes.extend(moved.into_iter().map(|at| (at, Kind::Moved)));
            diff.changes.sort_by_key(|&(at, _)| at);
        }
        diff
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.changes.iter().all(|(_, kind)| *kind == Kind::Redrawn)
    }
}

/// Of old lines that read alike, puts in `gone` the one whose element has changed, for one whose element has not.
fn blame_changed_twins(old: &Outline, new: &Outline, gone: &mut [usize], came: &[usize]) {
    let has_stayed = |line: &Line| new.line_of(line.key).is_some_and(|now| token(now) == token(line));
    let mut stayed = HashMap::<u64, Vec<usize>>::new();
    for (slot, &at) in gone.iter().enumerate().filter(|&(_, &at)| has_stayed(&old.lines[at])) {
        stayed.entry(token(&old.lines[at])).or_default().push(slot);
    }
    let listed: HashSet<_> = gone.iter().copied().collect();
    let controls = came.iter().map(|&at| &new.lines[at]).filter(|line| line.actionable);
    for was in controls.filter_map(|line| old.index_of(line.key)) {
        if !listed.contains(&was)
            && !has_stayed(&old.lines[was])
            && let Some(slot) = stayed.get_mut(&token(&old.lines[was])).and_then(Vec::pop)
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

fn changed(was: &Line, line: &Line) -> Option<Kind> {
    if wording(was) != wording(line) {
        // These come in pairs, so the new one already says that the other is gone.
        let opposites = States::EXPANDED | States::COLLAPSED;
        return Some(Kind::Changed(was.states - line.states - opposites));
    }
    match (&was.row, &line.row) {
        (Some(before), Some(now)) if !now.reads_as(before) => Some(Kind::InChangedRow),
        _ => None,
    }
}
