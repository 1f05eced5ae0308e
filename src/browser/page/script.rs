//! The source of the in-page helper.

mod link;

use std::sync::LazyLock;

use self::link::{Module, link};

macro_rules! modules {
    ($($name:literal),* $(,)?) => {
        &[$(Module { name: $name, source: include_str!(concat!("js/", $name, ".js")) }),*]
    };
}

const MODULES: &[Module] = modules![
    "actionability",
    "activity",
    "aim",
    "animations",
    "aria_grid",
    "captions",
    "change_count",
    "clipping",
    "collect_changes",
    "controls",
    "damage",
    "details",
    "document_facts",
    "dom",
    "dragging",
    "drawn_editor",
    "drawn_list",
    "field",
    "file_drop",
    "file_input",
    "fill",
    "find_text",
    "first_key_probe",
    "frames",
    "guess",
    "hit_test",
    "invoke",
    "layout",
    "lazy_content",
    "links",
    "list_control",
    "list_options",
    "listeners",
    "long_text",
    "main",
    "marks",
    "modal",
    "mutations",
    "names",
    "node_ids",
    "notices",
    "overlays",
    "pending_changes",
    "press_guard",
    "redrawn",
    "rendered_text",
    "roles",
    "scroll",
    "select",
    "selector",
    "serialize",
    "settings",
    "settling",
    "shapes",
    "shown",
    "split_code",
    "states",
    "strings",
    "synthetic_events",
    "text_selection",
    "tickers",
    "ticks",
    "tree",
    "typing",
    "unseen_changes",
    "validation",
    "value_controls",
    "virtual_lists",
    "visibility",
    "walk",
];

/// An expression that gives the function behind [`Page::call`](crate::engine::Page::call).
pub fn helper() -> &'static str {
    static LINKED: LazyLock<String> = LazyLock::new(|| {
        link(MODULES, "main", "helper").unwrap_or_else(|error| panic!("the helper does not link: {error}"))
    });
    &LINKED
}

/// Turns the value of the agent's own script into JSON.
pub const FINISH: &str = include_str!("js/finish.js");

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_file_but_finish_is_linked_into_the_helper() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/browser/page/js")).unwrap();
        let files: BTreeSet<_> =
            folder.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        let linked = MODULES.iter().filter(|module| helper().contains(&format!("const ${} =", module.name)));
        let names = linked.map(|module| module.name).chain(["finish"]);
        assert_eq!(files, names.map(|name| format!("{name}.js")).collect());
    }
}
