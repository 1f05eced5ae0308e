//! What passes between `js/extraction.js` and an extraction.

use serde::{Deserialize, Serialize};

use crate::content::sheet::Row;
use crate::engine::NodeId;

#[derive(Clone, Debug, Serialize)]
pub struct FieldWish {
    pub name: String,
    /// Empty for the row itself.
    pub css: String,
    pub attribute: Option<String>,
}

#[derive(Deserialize)]
pub struct Opened {
    /// How likely the collection is to be the main one. `None` if there is none.
    pub score: Option<f64>,
    /// Finds the same collection on another page.
    pub signature: String,
    /// The field whose CSS is no selector.
    pub invalid: Option<String>,
}

/// A control has been pressed for more rows.
#[derive(Clone, Copy, Serialize)]
pub struct Press {
    /// It adds to the rows, and does not replace them.
    pub appends: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RowState {
    More,
    /// All that is there has been read.
    End,
    /// The next rows are placeholders.
    Held,
    /// The rows that are drawn do not join on to those that were read.
    Lost,
    /// The press has brought no rows yet.
    Unturned,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RowBatch {
    pub state: RowState,
    pub rows: Vec<Row>,
    /// The column of each part of a card, for the next page to use too.
    pub parts: Vec<(String, String)>,
    /// How many rows the collection says that it has.
    pub stated: Option<usize>,
    pub is_table: bool,
    /// Left out in the middle of a collection.
    pub paging: Option<Paging>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paging {
    pub control: Option<NodeId>,
    pub appends: bool,
    /// The text of a control that may lead to more rows, or elsewhere.
    pub doubtful: Option<String>,
    pub is_later_page: bool,
    pub has_pager: bool,
    /// Such as "1–50 of 350".
    pub says_more: Option<String>,
    pub total: Option<usize>,
    pub is_loading: bool,
}
