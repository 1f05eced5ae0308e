//! `type` on splitters, the headers of columns, and the cells of a grid.

use serde_json::json;

use crate::harness::Agent;

on_engines_with_layout!(
    a_splitter_takes_a_value_between_the_steps_of_its_keys,
    a_pane_and_a_column_take_a_size_in_pixels,
    a_cell_is_reached_by_its_column_and_its_editor_is_opened,
);

fn a_splitter_takes_a_value_between_the_steps_of_its_keys(a: &Agent) {
    a.open("controls/panes").has("separator \"Map share\" [e");
    a.type_into("Map share", "63");
    assert_eq!(a.evaluate("map.style.width"), "63%");
}

fn a_pane_and_a_column_take_a_size_in_pixels(a: &Agent) {
    a.open("controls/panes");
    a.refused("type", json!({"name": "Origin", "text": "180"})).has("is no text field");
    a.type_into("Origin", "180px");
    a.type_into("separator", "320px");
    assert_eq!(a.evaluate("[origins.offsetWidth, index.offsetWidth]"), json!([180, 320]));
}

fn a_cell_is_reached_by_its_column_and_its_editor_is_opened(a: &Agent) {
    a.open("controls/panes").has("row \"Fern | Dry\"").lacks("gridcell \"Fern");
    a.ok("type", json!({"name": "Note", "within": "Moss", "text": "Damp", "submit": true}));
    assert_eq!(a.evaluate("moss.textContent"), "Damp");
    a.refused("type", json!({"name": "Note", "within": "Moss", "text": "Damp and cold", "submit": true}))
        .has("holds \"Damp and\"");
    let said = a.refused("type", json!({"name": "Plant", "within": "Dry", "text": "Ivy"}));
    said.has("opened no field").lacks("Nothing was");
}
