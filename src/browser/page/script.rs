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
    "audit_document",
    "audit_layout",
    "captions",
    "card_fields",
    "cell_text",
    "change_count",
    "clipping",
    "collect_changes",
    "collections",
    "content_start",
    "contrast",
    "controls",
    "damage",
    "details",
    "document_facts",
    "dom",
    "dragging",
    "drawn_editor",
    "drawn_list",
    "drawn_state",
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
    "frames",
    "guess",
    "hit_test",
    "invoke",
    "known_elements",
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
    "name_search",
    "names",
    "node_ids",
    "notices",
    "overlays",
    "paging",
    "pending_changes",
    "press_guard",
    "redrawn",
    "rendered_text",
    "roles",
    "row_cursor",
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
    "story",
    "strings",
    "synthetic_events",
    "table_rows",
    "text_selection",
    "tickers",
    "ticks",
    "tree",
    "typed_fields",
    "typed_values",
    "typing",
    "unseen_changes",
    "validation",
    "value_controls",
    "virtual_lists",
    "visibility",
    "visible_listeners",
    "vitals",
    "walk",
    "walk_paths",
    "with_layout",
    "without_layout",
    "words",
];

/// An expression that gives the function behind [`Page::call`](crate::engine::Page::call).
pub fn helper() -> &'static str {
    static LINKED: LazyLock<String> = LazyLock::new(|| {
        let linked = link(MODULES, "main", "helper");
        as_ascii(&linked.unwrap_or_else(|error| panic!("the helper does not link: {error}")))
    });
    &LINKED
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
        let linked = MODULES.iter().filter(|module| helper().contains(&format!("const ${} =", module.name)));
        let names = linked.map(|module| module.name).chain(["finish"]);
        assert_eq!(files, names.map(|name| format!("{name}.js")).collect());
    }
}
