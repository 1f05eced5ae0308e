//! The lines of an outline that an answer is about, and those of them that it shows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Outline;

/// What an answer would show if it had room.
#[derive(Clone, Debug)]
pub enum Entry {
    Line {
        index: usize,
        depth: usize,
    },
    /// Part of a long text.
    Excerpt {
        index: usize,
        depth: usize,
        text: String,
    },
    /// What follows lies behind the modal dialog above.
    ModalEnd,
    /// So many further hits of a query are left out.
    HitsLeftOut(usize, LesserHit),
}

#[derive(Clone, Copy, Debug)]
pub enum LesserHit {
    InsideWord,
    BehindModal,
}

/// What an answer shows.
#[derive(Clone, Debug)]
pub enum Listed {
    Line(ListedLine),
    ModalEnd,
    /// The tree goes on at `offset`, for `lines` more if that is known.
    More {
        lines: Option<usize>,
        offset: usize,
    },
    /// Stands for lines that are left out, and says how to get them.
    Fold(String),
}

#[derive(Clone, Debug)]
pub struct ListedLine {
    /// Into the outline: the old one for a line that was removed.
    pub index: usize,
    pub depth: usize,
    pub reference: Option<u64>,
    pub change: Option<ChangeKind>,
    /// Without its mark and indent.
    pub text: String,
}

/// What became of a line of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// Its name, value, state or row reads otherwise.
    Changed,
    /// It stands in another place.
    Moved,
    /// It has gone.
    Removed,
}

impl Outline {
    /// The lines of `span`, with depths counted among those that `keep` chooses.
    pub fn entries(&self, span: Range<usize>, keep: impl Fn(usize) -> bool) -> Vec<Entry> {
        let mut open: Vec<usize> = Vec::new();
        let entry = |index: usize| {
            open.retain(|&end| end > index);
            open.push(self.lines[index].end);
            Entry::Line { index, depth: open.len() - 1 }
        };
        span.filter(|&index| keep(index)).map(entry).collect()
    }

    /// The lines of a modal dialog, and of a menu that has opened over it elsewhere in the document.
    fn front(&self) -> Vec<Range<usize>> {
        let Some(modal) = self.modal.clone() else { return Vec::new() };
        let is_apart = |popup: &Range<usize>| popup.end <= modal.start || popup.start >= modal.end;
        let popup = self.popup.clone().filter(is_apart);
        [modal].into_iter().chain(popup).collect()
    }

    /// Where a line stands among [`Self::page_entries`], unless something before it is unread.
    pub fn offset_of(&self, index: usize) -> Option<usize> {
        let front = self.front();
        let mut before = 0;
        for lines in &front {
            if lines.contains(&index) {
                return Some(before + index - lines.start);
            }
            before += lines.len();
        }
        let later: usize = front.iter().filter(|lines| lines.start > index).map(Range::len).sum();
        let offset = index + later + usize::from(!front.is_empty());
        self.gaps.first().is_none_or(|&gap| index <= gap).then_some(offset)
    }

    /// The whole page, as far as it has been read without a gap. A modal dialog comes first.
    pub fn page_entries(&self, keep: impl Fn(usize) -> bool) -> Vec<Entry> {
        let all = 0..self.gaps.first().copied().unwrap_or(self.lines.len());
        let front = self.front();
        if front.is_empty() {
            return self.entries(all, keep);
        }
        let mut entries: Vec<_> = front.iter().flat_map(|lines| self.entries(lines.clone(), &keep)).collect();
        let behind =
            self.entries(all, |index| !front.iter().any(|lines| lines.contains(&index)) && keep(index));
        if !behind.is_empty() {
            entries.push(Entry::ModalEnd);
            entries.extend(behind);
        }
        entries
    }
}
