//! What the page says of the lists, pickers, sliders and segmented fields that it draws itself.

use serde::Deserialize;

use super::replies::NativeOption;
use crate::content::typed_text::FieldFormat;
use crate::engine::{NodeId, Point};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Choices {
    pub opener: NodeId,
    /// It is a link to another page, and says nothing of a list.
    pub is_link: bool,
    /// Its options are always shown.
    pub standing: bool,
    pub open: bool,
    pub in_dialog: bool,
    /// The page says that these are its options. Otherwise they are only what has appeared.
    pub is_stated: bool,
    /// The words of the buttons that have opened with its options.
    pub buttons: Vec<String>,
    pub options: Vec<Choice>,
    /// The texts that the control shows apart from its list.
    pub shown: Vec<String>,
    /// The options of the hidden native list that keeps its value.
    pub behind: Vec<NativeOption>,
    /// The field that narrows the list.
    pub filter: Option<NodeId>,
    pub filter_text: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    pub node: NodeId,
    pub label: String,
    /// Its accessible name, first line and value.
    pub aliases: Vec<String>,
    pub chosen: Option<bool>,
    /// `chosen` cannot be a mere highlight.
    pub certain: bool,
    /// Only a class says so.
    pub looks_ticked: bool,
    pub disabled: bool,
    /// What opens it, if it is a closed branch of a tree.
    pub expander: Option<NodeId>,
    pub expanded: Option<bool>,
    /// The page states that it has options under it.
    pub is_branch: bool,
    pub in_tree: bool,
    /// In a tree, more is deeper.
    pub level: i32,
    /// Which of the lists that open beside each other it is in.
    pub column: usize,
    /// What ticks it, if it is an item of a tree.
    pub tick_box: Option<NodeId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PickerReading {
    /// What may open it, the likeliest first.
    pub openers: Vec<NodeId>,
    /// Its calendar is always shown.
    pub standing: bool,
    pub in_dialog: bool,
    /// Only a field that takes typed text has one.
    pub format: Option<FieldFormat>,
    /// It has a field for each end of a range.
    pub is_pair: bool,
    /// It has not gone on to the second of those.
    pub is_at_start: bool,
    /// What its control shows.
    pub shown: String,
    /// The same, with the names of months as numbers.
    pub in_numbers: String,
    /// The cells that are stated to be chosen.
    pub chosen: Vec<CalendarCell>,
    /// `None` while it is closed.
    pub calendar: Option<Calendar>,
    /// Something with the days of a month is open, and could not be read as a calendar.
    pub is_unreadable: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Calendar {
    pub cells: Vec<CalendarCell>,
    /// The wordless buttons above the cells, from left to right.
    pub arrows: Vec<NodeId>,
    pub year_title: Option<Title>,
    pub month_title: Option<Title>,
    /// Of hours, minutes, seconds and halves of the day, or one of whole times.
    pub columns: Vec<Vec<TimeOption>>,
    pub time_fields: Vec<NodeId>,
    /// What shows AM or PM beside those, and changes when it is pressed.
    pub half_of_day: Option<TimeOption>,
    pub confirm: Option<NodeId>,
}

/// A day, a month or a year.
#[derive(Clone, Deserialize)]
pub struct CalendarCell {
    pub node: NodeId,
    pub year: Option<u32>,
    pub month: Option<u32>,
    pub day: Option<u32>,
}

/// What says which year or month a calendar shows.
#[derive(Clone, Deserialize)]
pub struct Title {
    pub node: NodeId,
    pub kind: TitleKind,
    /// Of the twelve months, as this one is spelt.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TitleKind {
    Button,
    List,
    Field,
}

#[derive(Clone, Deserialize)]
pub struct TimeOption {
    pub node: NodeId,
    pub text: String,
}

#[derive(Clone, Default, Deserialize)]
pub struct RangeReading {
    pub now: Option<f64>,
    /// The value in words.
    pub text: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Only a native range tells its step.
    pub step: Option<f64>,
    pub native: bool,
    /// It has the focus.
    pub held: bool,
    /// Its keys are up and down.
    pub upright: bool,
    pub track: Option<Track>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Track {
    /// At the least value and at the most.
    pub ends: [Point; 2],
    /// `None` if the track has no handle.
    pub grip: Option<Point>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Segment {
    pub node: NodeId,
    /// Its label and name, in lower case.
    pub hint: String,
    pub text: String,
    pub now: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Deserialize)]
pub struct Star {
    pub node: NodeId,
    pub number: f64,
    pub ticked: Option<bool>,
}

/// Where a dragged item stands in the list of its destination.
#[derive(Deserialize)]
pub struct Order {
    /// How many places after the destination. `None` if it is not in that list.
    pub offset: Option<i32>,
    /// The element that it now is.
    pub item: Option<NodeId>,
    /// It is not where it was.
    pub moved: bool,
    /// It has been put somewhere else than into the destination's list.
    #[serde(default)]
    pub astray: bool,
    /// The words of the item before it.
    pub neighbour: String,
}

/// Something drawn that the tree has no words for.
#[derive(Deserialize)]
pub struct Shape {
    pub node: NodeId,
    pub kind: String,
    pub colour: [u8; 3],
    pub outlined: bool,
    /// Of a line.
    pub ends: Vec<Point>,
    pub words: String,
}
