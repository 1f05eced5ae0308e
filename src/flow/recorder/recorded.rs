//! What a recording says of a step, beyond what a flow can. Only the page can tell what it comes to.

use serde::{Deserialize, Serialize};
use url::Url;

use super::selectors;
use crate::content::tree::description::Description;
use crate::engine::Point;
use crate::flow::route_of;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    /// Its place among the steps that were taken over.
    pub number: usize,
    /// The URL that its popup or its cross-site frame had at the time.
    pub address: Option<String>,
    /// The indexes of the frames that lead on from there.
    pub frame: Vec<usize>,
    /// Ways to the one element, each from the outside in.
    pub selectors: Vec<Vec<String>>,
    pub input: RecordedInput,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", tag = "kind")]
pub enum RecordedInput {
    /// `offset` counts from the element's top left corner.
    Click { offset: Option<Point> },
    /// Of any kind of field.
    Change,
    /// To a position on one axis.
    Scroll { sideways: bool, to: f64 },
    /// For one element or more.
    Wait,
    #[default]
    Other,
}

impl Recorded {
    pub fn describe(&self) -> Description<String> {
        selectors::describe(&self.selectors)
    }

    pub fn css(&self) -> Option<String> {
        self.selectors.iter().find_map(|chain| selectors::css(chain))
    }

    /// The address without its query, which often holds a token of that one visit.
    pub fn place(&self) -> Option<String> {
        place_of(self.address.as_ref()?)
    }

    /// Those that are at the address. With none there, and nothing more to come, those that differ only in the query.
    pub fn at_address<T>(&self, all: Vec<(T, String)>, is_loaded: bool) -> Vec<T> {
        let is_exact = |url: &String| self.address.as_ref() == Some(url);
        let place = self.place().filter(|_| is_loaded && !all.iter().any(|(_, url)| is_exact(url)));
        let fits = |url: &String| is_exact(url) || (place.is_some() && place_of(url) == place);
        all.into_iter().filter(|(_, url)| fits(url)).map(|(one, _)| one).collect()
    }
}

fn place_of(address: &str) -> Option<String> {
    Some(Url::parse(address).ok()?.origin().ascii_serialization() + &route_of(address))
}
