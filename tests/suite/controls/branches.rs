//! `select` through lists of lists, and on controls that are only like lists.

use serde_json::json;

use crate::harness::Agent;

on_engines_with_layout!(
    a_path_ends_under_its_own_branch,
    a_path_through_a_tree_ticks_only_its_end,
    an_item_of_a_tree_is_opened_by_its_arrow_and_ticked_by_its_box,
    a_list_is_not_covered_by_its_own_value,
    a_choice_that_waits_for_a_button_is_not_called_selected,
);

fn a_path_ends_under_its_own_branch(a: &Agent) {
    a.open("controls/branches");
    a.refused("select", json!({"name": "City", "values": ["Mexico / León"]})).has("Puebla");
    assert_eq!(a.evaluate("'city' in kept"), false);
    a.ok("select", json!({"name": "City", "values": ["Mexico / Córdoba"]}));
    assert_eq!(a.evaluate("kept.city"), "Mexico,Córdoba");
}

fn a_path_through_a_tree_ticks_only_its_end(a: &Agent) {
    a.open("controls/branches");
    a.ok("select", json!({"name": "Shelves", "values": ["Attic / Boxes", "Cellar / Boxes"]}));
    assert_eq!(a.evaluate("kept.ticked"), json!(["Attic,Boxes", "Cellar,Boxes"]));
}

fn an_item_of_a_tree_is_opened_by_its_arrow_and_ticked_by_its_box(a: &Agent) {
    a.open("controls/branches");
    a.ok("click", json!({"name": "Cellar", "expanded": true}));
    a.ok("click", json!({"name": "Jars", "checked": true}));
    assert_eq!(a.evaluate("kept.ticked"), json!(["Cellar,Jars"]));
}

fn a_list_is_not_covered_by_its_own_value(a: &Agent) {
    a.open("controls/branches").has("combobox ~\"Soil\"");
    a.ok("select", json!({"name": "Soil", "values": ["Loam"]}));
    assert_eq!(a.evaluate("kept.soil"), "Loam");
}

fn a_choice_that_waits_for_a_button_is_not_called_selected(a: &Agent) {
    a.open("controls/branches");
    a.refused("select", json!({"name": "Crop", "values": ["Oats"]})).has("\"Save\"").lacks("selected");
    a.click("Save");
    assert_eq!(a.evaluate("kept.crop"), "Oats");
}
