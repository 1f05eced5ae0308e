//! Follows a control that the page replaces with a copy. Each outline is matched once with the one before it.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::notation::unstruck;
use super::{Key, Line, Outline, Piece, read_alike};
use crate::engine::NodeId;

/// Past so many entries, those of controls that have gone are forgotten.
const MOST_SPARE: usize = 5000;

/// A control of an earlier outline.
#[derive(Clone, Copy, Debug)]
struct Earlier {
    key: Key,
    identity: Key,
    newest: NodeId,
}

#[derive(Clone, Debug, Default)]
pub struct Redrawn {
    /// The latest copy of each control that has been replaced, by the element that it was at first.
    copies: HashMap<Key, Key>,
    /// The controls that have gone without a copy so far, as behind a spinner, by what they read as.
    missing: HashMap<u64, Arc<[Earlier]>>,
}

/// What a field holds is left out, since a change of that is what most redraws are for.
fn row_words(line: &Line) -> impl Iterator<Item = &Piece> {
    line.row.iter().flat_map(|row| &row.pieces).filter(|piece| !piece.is_value)
}

/// The controls that read alike, in order.
fn groups(outline: &Outline, with_rows: bool) -> HashMap<u64, Vec<usize>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for (index, line) in outline.lines.iter().enumerate().filter(|(_, line)| line.actionable) {
        let mut hasher = DefaultHasher::new();
        let dialog = outline.ancestors(index).map(|at| &outline.lines[at]).find(|line| line.role.is_dialog());
        (line.key.doc, line.role, unstruck(&line.name), dialog.map(|dialog| &dialog.name)).hash(&mut hasher);
        row_words(line)
            .filter(|piece| with_rows && !piece.volatile)
            .for_each(|piece| piece.text.hash(&mut hasher));
        groups.entry(hasher.finish()).or_default().push(index);
    }
    groups
}

impl Outline {
    /// The element that is now the control with this [identity](Line::identity).
    pub fn current(&self, identity: Key) -> Key {
        self.redrawn.copies.get(&identity).copied().unwrap_or(identity)
    }

    /// Gives each copy the identity of the control that it has replaced since `old`.
    pub fn succeed(&mut self, old: &Outline) {
        self.redrawn.clone_from(&old.redrawn);
        let has_gone = |line: &Line| line.actionable && !self.spans.contains_key(&line.key);
        let is_same_page = old.lines.first().zip(self.lines.first()).is_none_or(|(was, now)| {
            was.key.doc == now.key.doc || self.lines.iter().any(|line| line.key.doc == was.key.doc)
        });
        if !is_same_page {
            self.redrawn = Redrawn::default();
        } else if !self.redrawn.missing.is_empty() || old.lines.iter().any(has_gone) {
            self.pair(old);
        }
        if self.redrawn.missing.len() + self.redrawn.copies.len() > self.lines.len() + MOST_SPARE {
            self.redrawn.missing.clear();
            self.redrawn.copies.retain(|_, copy| self.spans.contains_key(copy));
        }
        let originals: HashMap<_, _> =
            self.redrawn.copies.iter().map(|(first, copy)| (*copy, *first)).collect();
        for line in self.lines.iter_mut().filter(|line| line.actionable && !originals.is_empty()) {
            line.original = originals.get(&line.key).copied();
        }
    }

    fn pair(&mut self, old: &Outline) {
        let earlier = |&at: &usize| {
            let line = &old.lines[at];
            Earlier { key: line.key, identity: line.identity(), newest: line.newest }
        };
        let (before, now) = (groups(old, true), groups(self, true));
        let mut pairs = Vec::new();
        // Where lookalikes have come or gone, their order does not say which is which.
        for (reading, group) in &now {
            let missing = self.redrawn.missing.remove(reading).map(|all| all.to_vec());
            let was: Option<Vec<_>> =
                before.get(reading).map(|was| was.iter().map(earlier).collect()).or(missing);
            pairs.extend(
                was.filter(|was| was.len() == group.len()).into_iter().flatten().zip(group.iter().copied()),
            );
        }
        let gone = || before.iter().filter(|(reading, _)| !now.contains_key(reading));
        self.redrawn
            .missing
            .extend(gone().map(|(reading, was)| (*reading, was.iter().map(earlier).collect())));
        // A row reads otherwise once a text in it has shown itself to be a clock.
        let unpaired: HashSet<_> =
            gone().flat_map(|(_, was)| was).filter(|&&at| old.lines[at].row.is_some()).collect();
        if !unpaired.is_empty() {
            let (before, words) = (groups(old, false), |line| row_words(line).cloned().collect::<Vec<_>>());
            for (reading, group) in groups(self, false) {
                let was = before.get(&reading).filter(|was| was.len() == group.len()).into_iter().flatten();
                let alike = was.zip(group).filter(|&(was, at)| {
                    unpaired.contains(was) && read_alike(&words(&self.lines[at]), &words(&old.lines[*was]))
                });
                pairs.extend(alike.map(|(was, at)| (earlier(was), at)));
            }
        }
        for (was, at) in pairs {
            let copy = self.lines[at].key;
            // A lookalike that was there all along is another control.
            if !self.spans.contains_key(&was.key) && !old.spans.contains_key(&copy) && copy.node > was.newest
            {
                self.redrawn.copies.insert(was.identity, copy);
            }
        }
    }
}
