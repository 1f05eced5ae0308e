//! Judges an action by what the page holds afterwards, never by its input having been sent.

use serde::{Deserialize, Serialize};

use super::{Difference, FieldContent, Stay};
use crate::browser::failure::{Alteration, Refusal};
use crate::browser::page::replies::{Toggle, ToggleState};
use crate::browser::tab::Unsent;
use crate::content::tree::Label;
use crate::error::ErrorKind;
use crate::flow::Observed;

/// How an action ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Its goal was read back. For a plain click, key, hover or drop: it reached the target and the page reacted.
    Done,
    /// A plain click, key, hover or drop reached the target and nothing reacted, or a scroll was at its end.
    Unchanged,
    /// A dialog holds the tab, or a person has been asked.
    Waiting,
    /// Nothing was sent, and the page is as it was.
    Refused,
    /// Input was sent, and the goal does not hold.
    Failed,
}

impl Verdict {
    /// Whether the call counts as an error, and stops a batch.
    pub fn is_error(self) -> bool {
        matches!(self, Self::Refused | Self::Failed)
    }
}

/// What an action read back of its own goal.
#[derive(Debug)]
pub enum Finding {
    /// The goal holds.
    Reached,
    /// The input reached its target, and there is no goal beyond a reaction of the page.
    Delivered,
    /// There was no way to go on, as for a scroll at its end or a leave guard that was dismissed.
    AtLimit,
    Missed(Shortfall),
}

impl Finding {
    pub(super) fn verdict(&self, page_reacted: bool) -> Verdict {
        match self {
            Self::Reached => Verdict::Done,
            Self::Delivered if page_reacted => Verdict::Done,
            Self::Delivered | Self::AtLimit => Verdict::Unchanged,
            Self::Missed(_) => Verdict::Failed,
        }
    }
}

/// How an action whose input was sent missed its goal.
#[derive(Debug)]
pub enum Shortfall {
    /// Something came in front of the target, and got the click.
    ClickIntercepted,
    /// The target got the press, and the click went elsewhere.
    MovedBeforeRelease,
    ClickLost,
    /// The target is in this state instead.
    WrongState(Toggle, ToggleState),
    /// A field that was typed into has changed since, so this input was kept from the page.
    ValueAltered(Alteration, Withheld),
    /// The page moved the focus away while the text was typed.
    FocusMoved {
        to: Option<Label>,
        holds: FieldContent,
        enter_withheld: bool,
    },
    TextNotTaken {
        holds: FieldContent,
        enter_withheld: bool,
    },
    /// The page put a list back to these options.
    SelectionReverted(Vec<String>),
    /// These options were clicked, and the list does not have them chosen.
    NotChosen {
        missing: Vec<String>,
        applied: Vec<String>,
    },
    /// These options were clicked, and the page no longer shows them.
    SwitchedOff(Vec<String>),
    ValueNotReached {
        holds: String,
    },
    NotPicked {
        stop: PickerStop,
        holds: String,
    },
    /// The value was picked, and no key would send it.
    EnterNotPressed,
    /// The picker's control left the page before it could be read back.
    PickerGone,
    /// A double click on a cell opened no field.
    NoEditor,
    /// These options were clicked in a popup that is still open with these buttons, and its control shows no change.
    NotConfirmed {
        clicked: Vec<String>,
        buttons: Vec<String>,
    },
    /// Scrolling did not bring this text, up to the end or for as long as there was time.
    TextNotReached {
        text: String,
        is_at_end: bool,
    },
    /// A dragged item stands after these words, or first if there are none. `None` if it is not in that list.
    WrongPlace {
        after: Option<String>,
    },
    /// This text is selected instead.
    WrongSelection(String),
    /// The page went back to where it was.
    ScrollUndone,
    /// A download that it began or waited for left no file. A note says why.
    DownloadLost,
    NoFileChooser,
    TakesOneFile {
        given: usize,
    },
    TakesOneFolder,
    /// An address that was to be read brought no page.
    NoPage(Stay),
    /// An action of several moves was refused one of the later ones.
    MoveRefused(Box<Refusal>),
    /// One of its moves missed its own goal, on that target.
    MoveFailed(Option<Label>, Box<Shortfall>),
    /// A guard, or the bounds, kept a request of it from being sent.
    Unsent(Unsent),
    /// A flow's step had another outcome than when it was recorded, and led to this instead.
    Differs(Difference, Box<Observed>),
}

/// Why a picker could not be taken to a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PickerStop {
    NotOpened,
    NoDate,
    NoTime,
}

#[derive(Clone, Copy, Debug)]
pub enum Withheld {
    Nothing,
    Click,
    Enter,
    /// Enter was pressed, and its form was not submitted.
    Submission,
}

impl Shortfall {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::ClickIntercepted => ErrorKind::Covered,
            Self::MovedBeforeRelease => ErrorKind::Moving,
            Self::DownloadLost => ErrorKind::File,
            Self::NoFileChooser | Self::NoEditor => ErrorKind::WrongTarget,
            Self::TextNotReached { .. } => ErrorKind::NotFound,
            Self::TakesOneFile { .. } | Self::TakesOneFolder => ErrorKind::InvalidInput,
            Self::Unsent(_) => ErrorKind::Blocked,
            Self::NoPage(_) => ErrorKind::Navigation,
            Self::MoveRefused(refusal) => refusal.kind(),
            Self::MoveFailed(_, shortfall) => shortfall.kind(),
            Self::ClickLost
            | Self::Differs(..)
            | Self::WrongState(..)
            | Self::ValueAltered(..)
            | Self::FocusMoved { .. }
            | Self::TextNotTaken { .. }
            | Self::NotChosen { .. }
            | Self::SwitchedOff(_)
            | Self::ValueNotReached { .. }
            | Self::NotPicked { .. }
            | Self::PickerGone
            | Self::EnterNotPressed
            | Self::NotConfirmed { .. }
            | Self::WrongPlace { .. }
            | Self::WrongSelection(_)
            | Self::ScrollUndone
            | Self::SelectionReverted(_) => ErrorKind::NotApplied,
        }
    }
}
