//! The texts and controls around a list, as `js/list_surroundings.js` gives them.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    /// The document's own.
    pub address: String,
    /// In the page's order. The list stands where `is_after` turns true.
    pub items: Vec<Item>,
    pub is_loading: bool,
    pub is_animated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Distance {
    /// Nothing sets it apart from the list.
    #[default]
    Adjacent,
    /// Above the list's heading, or in the page's header or footer.
    Near,
    /// Beyond some prose, or under a later heading.
    Far,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub text: String,
    /// The same for the items of one line or paragraph.
    pub block: u64,
    /// The same for the controls that stand together.
    pub group: usize,
    pub distance: Distance,
    pub is_after: bool,
    pub is_heading: bool,
    pub control: Option<Control>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    pub name: String,
    pub is_enabled: bool,
    pub is_current: bool,
    /// It, or one beside it, is marked as the current page.
    pub marks_page: bool,
    /// Empty unless it is a link to a page.
    pub address: String,
    pub rel: Option<Direction>,
    pub submits: bool,
    /// The numbers that it sends with its form.
    pub numbers: Vec<u64>,
    /// It states that it is a tab, a switch, a menu or the like.
    pub has_other_purpose: bool,
    /// It is the button of a field beside it.
    pub serves_field: bool,
    /// Its colours and weight.
    pub look: String,
    // These three are guessed from words and classes.
    pub hint: Option<Hint>,
    pub looks_current: bool,
    pub in_pager: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Direction {
    Next,
    Previous,
}

/// Those that lead on come first, the likeliest at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Hint {
    NextPage,
    Next,
    Arrow,
    More,
    /// Beside a single arrow, it leads to the last page.
    DoubleArrow,
    Previous,
    Action,
}

impl Control {
    pub fn hints_onward(&self) -> bool {
        self.hint.is_some_and(|hint| hint <= Hint::DoubleArrow)
    }
}

impl Surroundings {
    /// With their places. Those after the list come first, and on each side the nearest.
    pub(super) fn controls(&self) -> impl Iterator<Item = (usize, &Item, &Control)> + Clone {
        let places = self.items.iter().enumerate();
        let after = places.clone().filter(|(_, item)| item.is_after);
        let before = places.rev().filter(|(_, item)| !item.is_after);
        after.chain(before).filter_map(|(place, item)| Some((place, item, item.control.as_ref()?)))
    }

    /// The same for the same control on another page: its words, or else its place among those beside it.
    pub(super) fn identity(&self, place: usize) -> String {
        let Some((item, control)) =
            self.items.get(place).and_then(|item| Some((item, item.control.as_ref()?)))
        else {
            return String::new();
        };
        let name = control.name.split(['(', '（']).find(|part| !part.is_empty()).unwrap_or_default();
        let words: String = name.chars().filter(|c| !c.is_numeric() && !c.is_whitespace()).collect();
        let later =
            self.items[place + 1..].iter().filter(|one| one.control.is_some() && one.group == item.group);
        if name.is_empty() { format!("{}/{:?}", later.count(), control.hint) } else { words }
    }

    /// What it says right after the list. A page may tell there that rows are on their way.
    pub fn text_after(&self) -> String {
        let is_after =
            |item: &&Item| item.is_after && item.distance == Distance::Adjacent && item.control.is_none();
        self.items.iter().filter(is_after).take(3).map(|item| item.text.trim()).collect()
    }
}
