//! A press lands where a person would put it.

use serde_json::json;

use crate::harness::{Agent, ref_of};

on_engines_with_layout!(
    a_wide_item_is_pressed_on_its_words,
    a_press_avoids_a_control_inside_its_target,
    a_widgets_own_value_is_no_cover,
    a_disabled_part_does_not_disable_its_widget,
    a_line_is_pressed_on_its_stroke,
    a_large_area_is_pressed_in_its_visible_part,
    a_control_off_the_canvas_is_marked_and_refused,
    a_name_stays_with_its_words_when_the_page_redraws,
);

fn a_wide_item_is_pressed_on_its_words(a: &Agent) {
    let tree = a.open("controls/aiming").text;
    a.ok("click", json!({"ref": ref_of(&tree, "treeitem")}));
    a.saw(&["leaf"]);
}

fn a_press_avoids_a_control_inside_its_target(a: &Agent) {
    a.open("controls/aiming");
    a.ok("click", json!({"selector": "#card"}));
    a.saw(&["card"]);
}

fn a_widgets_own_value_is_no_cover(a: &Agent) {
    a.open("controls/aiming");
    a.click("Soil");
    a.saw(&["opened"]);
}

fn a_disabled_part_does_not_disable_its_widget(a: &Agent) {
    a.open("controls/aiming");
    a.click("Pager");
    a.saw(&["pager"]);
}

fn a_line_is_pressed_on_its_stroke(a: &Agent) {
    a.open("controls/aiming");
    a.ok("click", json!({"selector": "#wire"}));
    a.saw(&["wire"]);
}

fn a_large_area_is_pressed_in_its_visible_part(a: &Agent) {
    a.open("controls/aiming");
    a.ok("click", json!({"selector": "#field"}));
    a.saw(&["field"]);
}

fn a_control_off_the_canvas_is_marked_and_refused(a: &Agent) {
    let tree = a.open("controls/aiming").text;
    let marked: Vec<_> = tree.lines().filter(|line| line.contains("out of view")).collect();
    assert!(marked.len() == 1 && marked[0].contains("Sign out"), "{tree}");
    a.refused("click", json!({"name": "Sign out"})).has("out of view");
    a.saw(&[]);
}

fn a_name_stays_with_its_words_when_the_page_redraws(a: &Agent) {
    let page = "<div id=row style='width: 900px' onclick='hit(event.target.localName)'><b>Paddock</b></div>
        <script>row.onpointerenter = () => (row.innerHTML = '<b>Paddock</b>')</script>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.click("Paddock");
    a.saw(&["b"]);
}
