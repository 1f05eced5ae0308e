//! What passes between `js/extraction.js` and an extraction.

use serde::{Deserialize, Serialize};

use crate::content::paging::{StatedSize, Surroundings};
use crate::content::sheet::Row;
use crate::engine::NodeId;

#[derive(Clone, Debug, Serialize)]
pub struct FieldWish {
    pub name: String,
    /// Empty for the row itself.
    pub css: String,
    pub attribute: Option<String>,
}

/// Which collection to open. With none of the first three, the main one.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CollectionWish<'a> {
    pub node: Option<NodeId>,
    pub selector: Option<&'a str>,
    pub signature: Option<&'a str>,
    /// The like lists beside it belong to it.
    pub is_grouped: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Opened {
    /// How likely the collection is to be the main one. `None` if there is none.
    pub score: Option<f64>,
    /// Finds the same collection on another page.
    pub signature: String,
    pub is_grouped: bool,
    /// It has no rows yet, or it is a menu.
    pub is_marginal: bool,
    pub rival: Option<OtherList>,
    /// The field whose CSS is no selector.
    pub invalid: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct OtherList {
    pub rows: usize,
    pub first: String,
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
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RowBatch {
    pub state: RowState,
    pub rows: Vec<Row>,
    /// For each row, a hash of what does not change by itself.
    pub keys: Vec<u64>,
    pub starts_page: bool,
    /// How many of the rows are one cell across the table.
    pub notes: usize,
    /// How many empty rows were passed over.
    pub blanks: usize,
    /// How many characters the cells leave out because a person cannot see them.
    pub unseen: usize,
    pub has_other_links: bool,
    /// The column of each part of a card, for the next page to use too.
    pub parts: Vec<(String, String)>,
    /// The columns in which a cell has only an icon.
    pub icon_columns: Vec<String>,
    /// At the start of a page, its title and the list's heading. One that it lacks is empty.
    pub headings: Vec<String>,
    pub language: String,
    pub stated: Option<StatedSize>,
    /// Only when no row has come, and none is left to scroll to.
    pub end: Option<ListEnd>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListEnd {
    pub surroundings: Surroundings,
    /// What the list has that is in no row, such as a footer.
    pub texts: Vec<String>,
    pub hidden_rows: usize,
    /// The rows of a tree that are not expanded.
    pub closed_rows: usize,
    /// It keeps room for columns that it does not draw.
    pub hides_columns: bool,
    /// Rows have come above the first, or text into those that were read.
    pub has_gained: bool,
}
