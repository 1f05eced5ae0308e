//! Why an extraction has ended without evidence that it has every row.

use std::time::Duration;

use crate::browser::failure::Failure;

#[derive(Debug)]
pub enum Stop {
    Limit,
    AnswerFull,
    OutOfTime,
    /// There are more, and `all` was not asked for.
    MoreAhead,
    /// The page says this, such as "1–50 of 350", and shows no way on.
    SaysMore(String),
    /// The page says that there are so many.
    FewerThanStated(usize),
    BeganOnLaterPage,
    /// A control of this name may lead to more rows, or elsewhere.
    Doubtful(String),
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

impl Stop {
    /// Whether nothing but the bounds of one call stood in the way.
    pub fn is_pause(&self) -> bool {
        matches!(self, Self::AnswerFull | Self::OutOfTime)
    }
}
