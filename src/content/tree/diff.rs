//! What changed between two outlines.
//!
//! Lines are compared by what they say, not by which element says it. A list that reuses its
//! elements then shows the one row that left, and refs to the rows that shifted stay unconfirmed.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::line::{VALUE_CHARS, state_words};
use super::print::{Refs, Sheet, indent};
use super::{Key, Line, Outline};
use crate::content::text::{CUT_NOTE_CHARS, count, quote_clipped};
use crate::engine::States;

const REMOVED_SHOWN: usize = 8;
/// Up to this many controls that were redrawn as they were are listed with their new refs.
const REDRAWN_SHOWN: usize = 6;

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

#[derive(Debug, Default)]
pub struct Diff {
    /// Indexes into the new outline, in order.
    pub changes: Vec<(usize, Kind)>,
    /// Indexes into the old outline, in order.
    pub removed: Vec<usize>,
    /// A line that changes by itself, and did.
    pub ticking: Option<usize>,
}

fn wording(line: &Line) -> impl Hash + PartialEq {
    (&line.role, &line.name, &line.value, line.states, line.level, &line.options, line.note)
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
        let deadline = Some(Instant::now() + Duration::from_millis(200));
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
        for (was, at) in in_place {
            diff.changes.extend(changed(&old.lines[was], &new.lines[at]).map(|kind| (at, kind)));
        }
        diff.changes.extend(came.into_iter().map(|at| (at, Kind::Added)));
        diff.changes.sort_by_key(|&(at, _)| at);
        diff.removed = gone;
        diff
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.changes.iter().all(|(_, kind)| *kind == Kind::Redrawn)
    }

    /// Lines start with `+` (added), `~` (changed), `>` (moved) or `-` (removed).
    /// `own_row` is the row that was acted on: the agent knows its other controls.
    pub fn print(
        &self,
        old: &Outline,
        new: &Outline,
        own_row: Option<Key>,
        budget: usize,
        refs: &mut dyn Refs,
    ) -> String {
        let removed = self.print_removed(old, refs);
        let room = budget.saturating_sub(removed.chars().count() + 2 * CUT_NOTE_CHARS);
        let mut sheet = Sheet::new(room);
        let redrawn = self.changes.iter().filter(|(_, kind)| *kind == Kind::Redrawn).count();
        let mut open: Vec<usize> = Vec::new();
        let mut previous: Option<usize> = None;
        for (done, &(at, kind)) in self.changes.iter().enumerate() {
            let line = &new.lines[at];
            let row = line.row.as_ref().map(|row| row.key);
            if kind == Kind::InChangedRow && row == own_row && refs.known(line).is_some() {
                refs.show(line);
                continue;
            }
            if kind == Kind::Redrawn && redrawn > REDRAWN_SHOWN {
                continue;
            }
            open.retain(|&end| end > at);
            let follows = previous.is_some_and(|previous| previous + 1 == at);
            let (sign, mut remark) = match kind {
                Kind::Added | Kind::Redrawn => ('+', String::new()),
                Kind::Moved if follows => ('>', String::new()),
                Kind::Moved => ('>', position(new, at)),
                Kind::Changed(lost) if !lost.is_empty() => {
                    ('~', format!(" (no longer{})", state_words(lost)))
                }
                Kind::Changed(_) | Kind::InChangedRow => ('~', String::new()),
            };
            let same_row = previous.is_some_and(|previous| new.lines[previous].context == line.context);
            if row != own_row && !same_row && at > line.context.start && open.is_empty() {
                remark += &line.row_suffix();
            }
            let list = line.parent.map(|list| &new.lines[list].name).filter(|name| !name.is_empty());
            if let Some(list) = list.filter(|_| line.role == "option" && !follows && open.is_empty()) {
                remark += &format!(" in {}", quote_clipped(list, 30));
            }
            if !sheet.add_line((&format!("{sign} {}", indent(open.len())), &remark), line, VALUE_CHARS, refs)
            {
                let left = count(self.changes.len() - done, "more changed line");
                sheet.text += &format!("\n… {left}: snapshot offset={at}");
                break;
            }
            open.push(line.end);
            previous = Some(at);
        }
        let redrawn = (redrawn > REDRAWN_SHOWN)
            .then(|| format!("{redrawn} controls were redrawn as they were; their refs still lead to them"));
        let parts = [Some(sheet.text), Some(removed), redrawn];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn print_removed(&self, old: &Outline, refs: &dyn Refs) -> String {
        let mut out = Vec::new();
        let mut rest = self.removed.as_slice();
        while let Some((&at, later)) = rest.split_first().filter(|_| out.len() < REMOVED_SHOWN) {
            let line = &old.lines[at];
            let inside = later.iter().take_while(|&&other| other < line.end).count();
            let mut text = format!("- {}", line.label(refs.known(line)));
            if inside > 0 && line.name.is_empty() {
                let names: Vec<_> = later[..inside]
                    .iter()
                    .map(|&at| old.lines[at].name.as_str())
                    .filter(|name| !name.is_empty())
                    .take(8)
                    .collect();
                text += &format!(" {}", quote_clipped(&names.join(" "), 80));
            }
            if inside > 0 {
                text += &format!(" with {}", count(inside, "line"));
            }
            out.push(text);
            rest = &later[inside..];
        }
        if !rest.is_empty() {
            out.push(format!("- and {}", count(rest.len(), "more line")));
        }
        out.join("\n")
    }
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

fn position(outline: &Outline, at: usize) -> String {
    match outline.lines[..at].iter().rfind(|line| !line.name.is_empty()) {
        Some(before) => format!(" now after {}{}", before.label(None), before.row_suffix()),
        None => " now first".into(),
    }
}
