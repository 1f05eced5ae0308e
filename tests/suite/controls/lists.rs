//! `select` on lists that a page draws.

use serde_json::json;

use crate::harness::{Agent, Reply};

on_engines_with_layout!(
    a_list_opens_from_its_label_and_takes_a_unique_start,
    the_drawn_twin_of_a_hidden_option_is_chosen,
    a_virtual_list_is_scrolled_to_the_option,
    a_filtered_list_keeps_no_filter_text_after_a_failure,
    a_tree_is_opened_down_to_the_option,
    a_value_that_is_chosen_already_stays_chosen,
    a_failure_says_which_values_were_applied,
    a_choice_that_a_drawn_list_ignores_is_a_failure,
    a_hidden_native_list_gives_way_to_its_widget,
    a_datalist_offers_its_values,
    a_list_that_chooses_at_the_press_is_read_back,
    clicking_an_option_of_a_native_list_chooses_it,
);

fn select(a: &Agent, name: &str, values: &[&str]) -> Reply {
    let reply = a.begin("select", json!({"name": name, "values": values})).reply();
    assert_eq!(a.evaluate("!popup"), true, "the list is still open after: {}", reply.text);
    reply
}

fn a_list_opens_from_its_label_and_takes_a_unique_start(a: &Agent) {
    a.open("controls/lists");
    select(a, "Grain", &["B…"]).failed().has("Barley").has("Buckwheat");
    select(a, "Grain", &["Buck"]).failed();
    select(a, "Grain", &["Buck…"]).succeeded();
    a.saw(&["Buckwheat"]);
}

fn the_drawn_twin_of_a_hidden_option_is_chosen(a: &Agent) {
    a.open("controls/lists");
    select(a, "Cheese", &["Gouda"]).succeeded();
    select(a, "Cheese", &["Feta"]).succeeded();
    a.saw(&["Gouda", "Feta"]);
}

fn a_virtual_list_is_scrolled_to_the_option(a: &Agent) {
    a.open("controls/lists");
    select(a, "Plot", &["Plot 41"]).succeeded();
    a.saw(&["Plot 41"]);
}

fn a_filtered_list_keeps_no_filter_text_after_a_failure(a: &Agent) {
    a.open("controls/lists");
    select(a, "River", &["Rhine"]).failed();
    assert_eq!(a.evaluate("filtered.value"), "");
    select(a, "River", &["Lot"]).succeeded();
    a.saw(&["Lot"]);
}

fn a_tree_is_opened_down_to_the_option(a: &Agent) {
    a.open("controls/lists");
    select(a, "Bird", &["Snipe"]).succeeded();
    a.saw(&["Snipe"]);
}

fn a_value_that_is_chosen_already_stays_chosen(a: &Agent) {
    a.open("controls/lists");
    select(a, "Spices", &["Mace", "Anise"]).succeeded();
    a.saw(&["Mace, Anise"]);
}

fn a_failure_says_which_values_were_applied(a: &Agent) {
    a.open("controls/lists");
    select(a, "Spices", &["Clove", "Saffron"]).failed().has("Saffron").has("chosen before that: \"Clove\"");
    a.saw(&["Mace, Clove"]);
}

fn a_choice_that_a_drawn_list_ignores_is_a_failure(a: &Agent) {
    a.open("controls/lists");
    select(a, "Tariff", &["Night"]).failed().has("did not take the choice");
}

fn a_hidden_native_list_gives_way_to_its_widget(a: &Agent) {
    a.open("controls/lists").has("combobox \"Wool\"").lacks("Shetland");
    select(a, "Wool", &["Cheviot"]).succeeded();
    a.saw(&["Cheviot"]);
    assert_eq!(a.evaluate("behind.value"), "Cheviot");
}

fn a_datalist_offers_its_values(a: &Agent) {
    a.open("controls/lists");
    select(a, "Town", &["Genoa"]).failed().has("Ghent");
    select(a, "Town", &["Graz"]).succeeded();
    assert_eq!(a.evaluate("town"), "Graz");
}

fn clicking_an_option_of_a_native_list_chooses_it(a: &Agent) {
    a.open("controls/lists");
    a.ok("click", json!({"selector": "[aria-label=Knot] option:nth-child(2)"}));
    a.saw(&["Bowline"]);
}

/// The list must not close on blur: in Firefox, any other test's tab may take the focus.
fn a_list_that_chooses_at_the_press_is_read_back(a: &Agent) {
    crate::web::show(
        a,
        "<input role=combobox aria-label=Way aria-controls=list id=way value=Card aria-expanded=false>
        <ul role=listbox id=list hidden><li role=option>Card<li role=option>Transfer</ul><script>
        const open = is => { list.hidden = !is; way.ariaExpanded = is };
        way.onclick = () => open(true);
        list.onmousedown = event => { hit(way.value = event.target.textContent); open(false) }</script>",
    );
    a.ok("select", json!({"name": "Way", "values": ["Transfer"]}));
    a.saw(&["Transfer"]);
}
