//! Why a call did not do what was asked, as facts. `render` words them.

use std::time::Duration;

use super::tab::{PageInfo, Progress, TabName};
use crate::content::caveat::Caveat;
use crate::content::tree::Label;
use crate::engine::{Dialog, Point};
use crate::error::{Error, ErrorKind};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Failure {
    pub cause: Box<Cause>,
    /// Input had been sent, so the page may have changed.
    pub after_input: bool,
    pub page: Option<Box<PageInfo>>,
}

#[derive(Debug)]
pub enum Cause {
    Error(Error),
    Refusal(Refusal),
    /// With how far the call had got, if it was a batch.
    Interruption(Interruption, Option<Progress>),
}

/// The page is such that the call would not do what was asked, so nothing was sent.
#[derive(Debug)]
pub enum Refusal {
    /// This tab does not know the ref. `was_given` if another tab or an old page had it.
    UnknownRef {
        number: u64,
        was_given: bool,
        tab_id: String,
    },
    /// The ref's element had no line, and has gone.
    BareRefGone {
        number: u64,
    },
    RefGone {
        number: u64,
        was: Label,
        page_was_left: bool,
        nearest: Vec<Label>,
    },
    /// The element is there, but its name or row reads otherwise. `elsewhere` reads as it did.
    RefChanged {
        number: u64,
        was: Label,
        now: Label,
        elsewhere: Vec<Label>,
    },
    NoSuchName {
        name: String,
        nearest: Vec<Label>,
        caveats: Vec<Caveat>,
    },
    /// Nothing has the words of `within`.
    NoSuchPlace {
        words: String,
        nearest: Vec<Label>,
        caveats: Vec<Caveat>,
    },
    NoSelectorMatch {
        selector: String,
        caveats: Vec<Caveat>,
    },
    /// No match is where `within` says, or there are fewer than `nth`.
    NotAmong {
        within: Option<String>,
        nth: Option<usize>,
        /// `None` if the candidates only come near the name.
        total: Option<usize>,
        are_elsewhere: bool,
        candidates: Vec<Label>,
    },
    /// A flow's target fits `total` elements, and not one or `of`. The candidates are those, or the nearest.
    NotAsDescribed {
        total: usize,
        of: Option<usize>,
        candidates: Vec<Label>,
        caveats: Vec<Caveat>,
    },
    AmbiguousName {
        name: String,
        total: usize,
        candidates: Vec<Label>,
    },
    AmbiguousSelector {
        selector: String,
        total: usize,
        candidates: Vec<Label>,
    },
    Target(Label, Obstacle),
    DisabledAt {
        point: Point,
        target: Option<Label>,
    },
    /// The input would have sent a field that no longer holds what was typed.
    ValueAltered(Alteration),
    NoEarlierPage,
    NoLaterPage,
    DialogOpen(OpenDialog),
    PersonHasTab {
        tab_id: String,
    },
    NoDialog {
        tab_id: String,
    },
    /// A batch's `dialog` step found none to answer.
    StepOpenedNoDialog,
}

/// A field whose text the page has changed into what may mean something else.
#[derive(Debug)]
pub struct Alteration {
    pub field: Option<Label>,
    /// What it held and what it holds. `None` for a secret.
    pub texts: Option<[String; 2]>,
}

/// What is wrong with a target that was found.
#[derive(Debug)]
pub enum Obstacle {
    Covered {
        cover: Option<Label>,
        controls: Vec<Label>,
    },
    Disabled,
    Hidden,
    /// It is drawn where no scrolling brings it into view.
    Clipped,
    /// Controls of its own fill all of it.
    Crowded,
    Gone,
    Moving,
    /// Something else comes under the pointer whenever it nears the target.
    CoveredOnApproach,
    /// The page does not state whether it is in this state. `looks` are the states that are guessed from how it is drawn.
    StateUnknown {
        state: &'static str,
        looks: Vec<String>,
    },
    /// It holds several controls that have this state.
    SeveralToggles(&'static str),
    /// The field wants a date in an order that it does not state.
    DateOrderUnknown(String),
    NoTextField,
    IsList,
    ReadOnly,
    /// The page gives the focus to something else.
    FocusWithheld {
        focus: Option<Label>,
    },
    /// A date, colour or range does not take the text. Holds the input's `type`.
    WrongFormat(String),
    OutOfRange {
        min: Option<f64>,
        max: Option<f64>,
    },
    /// The text does not have a part for each of these segments.
    TakesSegments(Vec<String>),
    /// The text to select is not in the target.
    NoSuchText(String),
    TakesOneValue {
        given: usize,
    },
    TakesOneFile {
        given: usize,
    },
    TakesOneFolder,
    OptionDisabled(String),
    /// Only a guess says that it is chosen, and a click might switch it off.
    OptionLooksChosen(String),
    /// It leads to another page, so it is not pressed to see whether it opens a list.
    IsLink,
    NoSuchOption {
        wanted: String,
        options: Vec<String>,
    },
    /// The same for a list that the page draws itself.
    OptionNotOffered {
        wanted: String,
        offered: Vec<String>,
    },
    NothingToScrollTo,
    NothingToCapture,
}

#[derive(Clone, Debug)]
pub struct OpenDialog {
    pub tab: TabName,
    pub dialog: Dialog,
}

/// The call was cut short.
#[derive(Debug)]
pub enum Interruption {
    /// By a dialog in a tab that shares this one's process.
    HeldUp(OpenDialog),
    TimedOut {
        limit: Duration,
        stall: Stall,
    },
    /// The call's time ran out during a step of a batch.
    StepTimedOut,
    /// `wait` ran out of time.
    Unmet {
        waited: Duration,
        condition: Unmet,
        caveats: Vec<Caveat>,
    },
    Closed(ClosedTab),
    Crashed(TabName),
    /// A person took the tab while the call was under way.
    Taken,
    BrowserLost(Vec<TabName>),
}

#[derive(Debug)]
pub struct ClosedTab {
    pub tab: TabName,
    /// The tab that is current instead.
    pub current: Option<String>,
}

/// What a call that timed out was waiting for.
#[derive(Debug)]
pub enum Stall {
    Loading {
        url: String,
    },
    BusyScript,
    /// The browser itself does not answer.
    Silence,
    Unknown,
}

#[derive(Debug)]
pub enum Unmet {
    Loading,
    Downloading(String),
    Url {
        actual: String,
        wanted: String,
    },
    TextAbsent(String),
    TextPresent(String),
    /// The text is not on show, but not all of the page has been read.
    TextMayBeThere(String),
    Selector(String),
}

impl Failure {
    fn of(cause: Cause) -> Self {
        Self { cause: Box::new(cause), after_input: false, page: None }
    }

    pub fn interrupted(interruption: Interruption, progress: Option<Progress>) -> Self {
        Self::of(Cause::Interruption(interruption, progress))
    }

    /// Notes whether the step had begun its input. A refusal comes before any is sent all the same.
    pub fn after_input(self, had_begun: bool) -> Self {
        Self { after_input: had_begun && !matches!(*self.cause, Cause::Refusal(_)), ..self }
    }

    pub fn on_page(self, page: PageInfo) -> Self {
        Self { page: Some(Box::new(page)), ..self }
    }

    pub fn kind(&self) -> ErrorKind {
        match &*self.cause {
            Cause::Error(error) => error.kind(),
            Cause::Refusal(refusal) => refusal.kind(),
            Cause::Interruption(Interruption::HeldUp(_), _) => ErrorKind::DialogOpen,
            Cause::Interruption(Interruption::Closed(_), _) => ErrorKind::Closed,
            Cause::Interruption(Interruption::Taken, _) => ErrorKind::Person,
            Cause::Interruption(Interruption::Crashed(_), _) => ErrorKind::Crashed,
            Cause::Interruption(Interruption::BrowserLost(_), _) => ErrorKind::Disconnected,
            Cause::Interruption(
                Interruption::TimedOut { .. } | Interruption::StepTimedOut | Interruption::Unmet { .. },
                _,
            ) => ErrorKind::Timeout,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::of(Cause::Error(error))
    }
}

impl Failure {
    /// Whether its element or its document has gone.
    pub fn is_stale(&self) -> bool {
        matches!(*self.cause, Cause::Error(Error::Stale))
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::of(Cause::Refusal(refusal))
    }
}

impl Obstacle {
    pub fn of(self, target: &Label) -> Failure {
        Refusal::Target(target.clone(), self).into()
    }

    fn kind(&self) -> ErrorKind {
        match self {
            Self::Covered { .. } | Self::CoveredOnApproach => ErrorKind::Covered,
            Self::Disabled | Self::ReadOnly | Self::OptionDisabled(_) => ErrorKind::Disabled,
            Self::Hidden | Self::Clipped | Self::NothingToScrollTo | Self::NothingToCapture => {
                ErrorKind::Hidden
            }
            Self::Gone => ErrorKind::Stale,
            Self::Crowded | Self::SeveralToggles(_) => ErrorKind::Ambiguous,
            Self::Moving => ErrorKind::Moving,
            Self::StateUnknown { .. }
            | Self::OptionLooksChosen(_)
            | Self::IsLink
            | Self::NoTextField
            | Self::IsList => ErrorKind::WrongTarget,
            Self::FocusWithheld { .. } => ErrorKind::NotApplied,
            Self::WrongFormat(_)
            | Self::DateOrderUnknown(_)
            | Self::OutOfRange { .. }
            | Self::TakesSegments(_)
            | Self::TakesOneValue { .. }
            | Self::TakesOneFolder
            | Self::TakesOneFile { .. } => ErrorKind::InvalidInput,
            Self::NoSuchText(_) | Self::NoSuchOption { .. } | Self::OptionNotOffered { .. } => {
                ErrorKind::NotFound
            }
        }
    }
}

impl Refusal {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::UnknownRef { was_given: true, .. }
            | Self::BareRefGone { .. }
            | Self::RefGone { .. }
            | Self::RefChanged { .. } => ErrorKind::Stale,
            Self::UnknownRef { was_given: false, .. }
            | Self::NoSuchName { .. }
            | Self::NoSuchPlace { .. }
            | Self::NoSelectorMatch { .. }
            | Self::NotAmong { .. }
            | Self::NotAsDescribed { total: 0, .. }
            | Self::NoEarlierPage
            | Self::NoLaterPage
            | Self::NoDialog { .. }
            | Self::StepOpenedNoDialog => ErrorKind::NotFound,
            Self::AmbiguousName { .. } | Self::AmbiguousSelector { .. } | Self::NotAsDescribed { .. } => {
                ErrorKind::Ambiguous
            }
            Self::Target(_, obstacle) => obstacle.kind(),
            Self::ValueAltered(_) => ErrorKind::NotApplied,
            Self::DisabledAt { .. } => ErrorKind::Disabled,
            Self::DialogOpen(_) => ErrorKind::DialogOpen,
            Self::PersonHasTab { .. } => ErrorKind::Person,
        }
    }
}
