//! Calls that the tests of actions make over and over.

use serde_json::json;

use crate::harness::{Agent, Reply, ref_of};

impl Agent {
    #[track_caller]
    pub(super) fn click_on_ref(&self, reference: &str) -> Reply {
        self.ok("click", json!({"ref": reference}))
    }

    #[track_caller]
    pub(super) fn click_is_refused(&self, reference: &str) -> Reply {
        self.refused("click", json!({"ref": reference}))
    }

    /// What the field with this id holds, by the page's own account.
    #[track_caller]
    pub(super) fn held_by(&self, id: &str) -> String {
        let script = format!("(field => field.value ?? field.innerText)(document.getElementById('{id}'))");
        self.evaluate(&script).as_str().unwrap().into()
    }
}

/// The ref of the first `name` that follows `row`.
#[track_caller]
pub fn ref_after(text: &str, row: &str, name: &str) -> String {
    let (_, rest) = text.split_once(row).unwrap_or_else(|| panic!("no {row:?} in:\n{text}"));
    ref_of(rest, name)
}

/// The id in the first `tab_id=` of `text`.
#[track_caller]
pub fn tab_named_in(text: &str) -> String {
    let found = regex::Regex::new(r"tab_id=(\w+)").unwrap().captures(text);
    found.unwrap_or_else(|| panic!("no tab_id in:\n{text}"))[1].into()
}
