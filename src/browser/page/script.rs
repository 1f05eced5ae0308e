//! The source of the in-page helper.

mod link;

use std::sync::LazyLock;

use self::link::{Linked, Module, link};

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
    "audit_document",
    "audit_layout",
    "calendars",
    "caption_places",
    "captions",
    "card_fields",
    "cell_editors",
    "cell_text",
    "change_count",
    "clipping",
    "code_blocks",
    "collect_changes",
    "collections",
    "colours",
    "content_start",
    "contrast",
    "controls",
    "culprit",
    "damage",
    "details",
    "document_facts",
    "dom",
    "dragging",
    "drawn_editor",
    "drawn_list",
    "drawn_state",
    "drawn_strike",
    "extraction",
    "fetching",
    "field",
    "field_blur",
    "file_drop",
    "file_input",
    "file_transfer",
    "fill",
    "find_text",
    "first_key_probe",
    "folded_panels",
    "formulas",
    "frames",
    "grounds",
    "guess",
    "hiding",
    "hit_test",
    "indexed_db",
    "invoke",
    "known_elements",
    "layers",
    "layout",
    "lazy_content",
    "like_elements",
    "links",
    "list_control",
    "list_facts",
    "list_groups",
    "list_options",
    "list_surroundings",
    "listeners",
    "long_text",
    "main",
    "marks",
    "markup_names",
    "modal",
    "month_names",
    "mutations",
    "name_search",
    "names",
    "neighbours",
    "node_ids",
    "notation",
    "notices",
    "numbers",
    "overlays",
    "omissions",
    "pager_controls",
    "pending_changes",
    "pickers",
    "pictures",
    "press_guard",
    "recorded_input",
    "recorded_target",
    "redrawn",
    "rendered_text",
    "resize_handles",
    "robot_check",
    "roles",
    "row_cursor",
    "row_identity",
    "row_kinds",
    "row_scrolling",
    "scroll",
    "select",
    "selector",
    "serialize",
    "settings",
    "settling",
    "shapes",
    "shown",
    "sight",
    "split_code",
    "split_table",
    "states",
    "storage",
    "stored_values",
    "story",
    "strings",
    "synthetic_events",
    "table_rows",
    "text_selection",
    "tickers",
    "ticks",
    "timers",
    "tree",
    "tree_items",
    "typed_fields",
    "typed_values",
    "typing",
    "unseen_changes",
    "unseen_texts",
    "validation",
    "value_controls",
    "value_input",
    "veils",
    "virtual_lists",
    "visibility",
    "visible_texts",
    "visible_listeners",
    "vitals",
    "walk",
    "walk_paths",
    "with_layout",
    "without_layout",
    "words",
];

/// The modules that most documents never need. Their exports are methods, and each is sent to a document when one
/// of them is first called there.
const PARTS: &[&str] = &[
    "audit_document",
    "audit_layout",
    "cell_editors",
    "dragging",
    "drawn_list",
    "extraction",
    "fetching",
    "file_drop",
    "file_transfer",
    "pickers",
    "recorded_input",
    "recorded_target",
    "serialize",
    "shapes",
    "storage",
    "value_input",
];

static LINKED: LazyLock<Linked> = LazyLock::new(|| {
    let linked = link(MODULES, "main", "helper", PARTS);
    let linked = linked.unwrap_or_else(|error| panic!("the helper does not link: {error}"));
    Linked { core: as_ascii(&linked.core), ..linked }
});

/// An expression that gives the function behind [`Page::call`](crate::engine::Page::call).
pub fn helper() -> &'static str {
    &LINKED.core
}

/// What [`Page::extend_helper`](crate::engine::Page::extend_helper) needs for a method that the core lacks.
pub(super) fn part_with(method: &str) -> Option<&'static str> {
    LINKED.parts.iter().find(|part| part.exports.contains(&method)).map(|part| part.source.as_str())
}

/// One wider character would make the browser keep the whole source in UTF-16, which is slower to pass and parse.
fn as_ascii(source: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    source
        .split_inclusive('\n')
        .map(|line| if line.is_ascii() { line.to_owned() } else { line.encode_utf16().map(escape).collect() })
        .collect()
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
        let all = LINKED.parts.iter().fold(helper().to_owned(), |all, part| all + &part.source);
        let linked = MODULES.iter().filter(|module| all.contains(&format!("$.{} ??=", module.name)));
        let names = linked.map(|module| module.name).chain(["finish"]);
        assert_eq!(files, names.map(|name| format!("{name}.js")).collect());
    }

    #[test]
    fn the_core_imports_no_part() {
        for part in PARTS {
            assert!(!helper().contains(&format!("$.{part} ??=")), "{part}");
        }
    }
}
