//! What the tree says of values, grids, editors and drawings.

use serde_json::json;

use crate::harness::{Agent, ref_of};

on_engines_with_layout!(
    sliders_and_spin_buttons_show_the_value_that_they_have,
    pinned_cells_stand_in_their_row,
    sorting_is_a_change,
    of_controls_that_read_alike_the_changed_ones_are_told,
    an_editor_that_draws_part_of_its_text_says_so,
    boxes_place_controls_and_list_shapes_with_refs,
);

fn sliders_and_spin_buttons_show_the_value_that_they_have(a: &Agent) {
    let tree = a.open("controls/values").text;
    let line = |name: &str| tree.lines().find(|line| line.contains(name)).unwrap().trim();
    assert!(line("Pace").starts_with("slider") && line("Pace").contains("value=\"Walk\""), "{tree}");
    assert!(line("Heat").contains("value=\"10\"") && !line("Hens").contains("value"), "{tree}");
}

fn pinned_cells_stand_in_their_row(a: &Agent) {
    a.open("controls/grid").has("Dolly | 64").has("Molly | 71");
    a.ok("markdown", json!({})).has("| Dolly | 64 |");
}

fn sorting_is_a_change(a: &Agent) {
    a.open("controls/grid");
    a.click("Weight").has("ascending");
}

fn of_controls_that_read_alike_the_changed_ones_are_told(a: &Agent) {
    let cells = "<button>empty</button>".repeat(9);
    let page =
        format!("<p onclick='for (const at of [2, 4]) this.children[at].textContent = `full`'>{cells}</p>");
    a.ok("goto", json!({"url": a.site.page("/", &page)}));
    let effect = a.ok("click", json!({"selector": "button:nth-child(5)"})).lacks("\n- ").lacks("\n+ ").text;
    assert_eq!(effect.matches("~ button \"full\"").count(), 2, "{effect}");
}

fn an_editor_that_draws_part_of_its_text_says_so(a: &Agent) {
    let page = "<div style='height: 100px; overflow: auto'>
        <div contenteditable role=textbox aria-label=Log style='padding-bottom: 3000px'><div>first line</div></div></div>";
    a.ok("goto", json!({"url": a.site.page("/", page)})).has("first line").has("only part");
}

fn boxes_place_controls_and_list_shapes_with_refs(a: &Agent) {
    a.open("controls/shapes").lacks("circle");
    let tree = a.ok("snapshot", json!({"boxes": true})).has("box 10 150 80 30").has("box 30 30 40 40");
    let tree = tree.has("from 200,20 to 260,100").text;
    for shape in ["red circle", "blue triangle", "green line"] {
        a.ok("click", json!({"ref": ref_of(&tree, shape)}));
    }
    a.saw(&["circle", "polygon", "line"]);
}
