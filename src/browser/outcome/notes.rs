//! What an effect tells besides the tree.

use super::Difference;
use crate::browser::page::replies::ScrollPosition;
use crate::browser::tab::network::Entry;
use crate::browser::tab::{SideEvent, TabName};
use crate::content::caveat::Caveat;
use crate::content::text::clip;
use crate::content::tree::Label;
use crate::engine::Rect;
use crate::policy::mask::Masker;

#[derive(Clone, Debug)]
pub enum Note {
    // Of the action itself
    UntrustedInput,
    /// The click was held back or lost to a redraw, and a script then gave it to the target.
    ClickByScript,
    /// What has changed came of leaving the field that had the focus.
    OnlyBlurred,
    /// The browser has another disk, so a script gave the page the files.
    SentAsBytes,
    NoHoverStyles,
    /// A native list was clicked, which chooses nothing.
    UseSelect,
    /// `{{NAME}}` was typed as it stands, since there are no secrets.
    PlaceholderTyped,
    /// The text went on into so many more boxes.
    Spilled(usize),
    /// The control does not say what it holds.
    Unread,
    /// An editor draws only part of its text, and that part is right.
    ReadInPart,
    /// These options were chosen before the action failed.
    ChosenBefore(Vec<String>),
    ListLeftOpen,
    PickerLeftOpen,
    /// The editor of a cell has the value, and the cell does not show it.
    CellNotCommitted,
    /// The input went to a canvas, and the tree is as it was.
    OnCanvas,
    /// The files were dropped on the target, which opened no chooser.
    Dropped,
    /// The field has formatted what was typed.
    FieldHolds(FieldContent),
    /// A request of a flow's step went otherwise than recorded, and the page showed its outcome all the same.
    Handled(Difference),
    /// The browser's validation message for the field that was typed into.
    TargetInvalid(String),

    // Of the page
    Invalid {
        field: Option<Label>,
        message: String,
    },
    Side(SideEvent),
    /// A PDF that the browser has downloaded instead of showing it.
    DownloadedPdf {
        url: String,
        start: String,
    },
    NewTab(TabName),
    FailedRequest(RequestLine),
    Uncaught(String),
    /// There were more failed requests or errors than are told.
    MoreIn(Log),
    AsksForFile,
    StillLoading(Vec<Pending>),
    /// The URL of a response that goes on sending.
    Streaming(String),
    Notice {
        text: String,
        gone: bool,
    },
    Caveat(Caveat),
    /// Nothing matches this query.
    NoMatch(String),
    ModalOpened,
    ModalClosed,
    Title(String),
    Focus(Label),
    /// Empty if nothing is selected any more.
    Selection(String),
    ScrolledTo(ScrollPosition),
    Reformatted,
    /// What was dragged has this box now.
    MovedTo(Rect),
    Redrawn,
}

#[derive(Clone, Copy, Debug)]
pub enum Log {
    Network,
    Console,
}

/// What a field holds instead of the text that was typed.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldContent {
    /// `None` for a secret.
    pub text: Option<String>,
    pub chars: usize,
    /// The length of the typed text, if the field holds only its start.
    pub cut_from: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RequestLine {
    pub method: String,
    /// With credentials masked.
    pub url: String,
    pub status: Option<u16>,
    pub failure: Option<String>,
}

impl RequestLine {
    /// Requests that differ only past this are told as one.
    const URL_CHARS: usize = 120;

    pub fn of(entry: &Entry, masker: &Masker) -> Self {
        Self {
            method: entry.request.method.clone(),
            url: clip(&masker.readable_url(&entry.request.url), Self::URL_CHARS).into(),
            status: entry.status,
            failure: entry.failure.clone(),
        }
    }
}

/// What was still under way when the wait for it ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Pending {
    Request(RequestLine),
    /// The URL of the next top document.
    Destination(String),
    Download(String),
    Frame,
    Navigation,
    NewTab,
    /// One document is replacing another.
    Page,
    Parsing,
    Animation,
    Mutations,
}
