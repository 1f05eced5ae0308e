//! Why what has been read of a page is not all of it, or is not the page that was meant.

use serde::Deserialize;

use super::pdf::Flaw;

#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// A bot check or a block page stands in for the content.
    Challenge,
    /// The document is still arriving.
    Loading,
    /// A request is unanswered, and the page has little text or shows a placeholder.
    Fetching,
    PartOfList(VirtualList),
    /// So many frames lie past the limit.
    FramesUnread(usize),
    /// A modal dialog has taken the rest of the page out of the tree. Only a miss says so.
    BehindModal,
    /// The address is a file of this type, which has no text.
    Media(String),
    Pdf(Flaw),
    /// So many characters are left out, because a person cannot see them.
    Unseen(usize),
    /// After so many seconds the page goes to this address, or loads itself again.
    Refresh {
        seconds: u32,
        url: Option<String>,
    },
}

/// A list that draws only the rows in view.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct VirtualList {
    /// The text of its first drawn row.
    pub first: String,
    pub drawn: usize,
    /// How many rows its height has room for.
    pub about: usize,
}

impl Caveat {
    pub fn of_unseen(chars: usize) -> Option<Self> {
        (chars > 0).then_some(Self::Unseen(chars))
    }

    /// Whether something that was not found may be on the page all the same.
    pub fn hides_content(&self) -> bool {
        !matches!(self, Self::Refresh { .. })
    }
}
