//! Why an extraction has ended without evidence that it has every row.

use std::time::Duration;

use crate::browser::failure::Failure;
use crate::content::paging::Doubt;

#[derive(Debug)]
pub enum Stop {
    Limit,
    AnswerFull,
    OutOfTime,
    /// There are more, and `all` was not asked for.
    MoreAhead,
    Doubt(Doubt),
    /// So many rows came on two pages.
    Shifted(usize),
    /// The way on led to a page with this heading.
    OtherPage(String),
    /// The control was only tried, and this request of its was not sent.
    WriteRefused(String),
    /// The engine cannot try whether scrolling brings more.
    NoScrolling,
    Gap(Gap),
    /// The control for more rows brought this text, and no rows.
    Message(String),
    RequestFailed {
        url: String,
        status: Option<u16>,
    },
    /// Rows were still loading after so long.
    Stalled(Duration),
    /// The control was pressed, and no rows came.
    NoNewRows,
    RepeatedPage,
    /// The rows changed so that the place in them was lost.
    PlaceLost,
    Failed(Failure),
}

/// What a list has that could not be read.
#[derive(Clone, Copy, Debug)]
pub enum Gap {
    HiddenColumns,
    /// Some rows of a tree are not expanded.
    ClosedRows,
    /// Rows came above the first, or text into those that had been read.
    LateContent,
}

impl Stop {
    /// Whether nothing but the bounds of one call stood in the way.
    pub fn is_pause(&self) -> bool {
        matches!(self, Self::AnswerFull | Self::OutOfTime)
    }
}
