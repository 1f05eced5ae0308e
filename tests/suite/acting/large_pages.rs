//! Effects and refs on a page too large to be read whole at first.

use serde_json::json;

use super::shorthand::ref_after;
use crate::harness::Agent;

on_every_engine!(
    open_ledger,
    a_default_snapshot_of_a_large_page_keeps_to_the_limit,
    an_action_far_down_tells_its_changes_alone,
    a_change_in_the_unread_part_is_told,
    a_removal_from_the_unread_part_is_told,
    a_row_hidden_in_the_unread_part_is_told,
    refs_from_a_search_far_down_are_held_to_their_rows,
    a_name_is_found_without_reading_the_rest,
    a_namesake_in_the_unread_part_is_not_missed,
    a_better_match_in_the_unread_part_wins,
    what_changes_without_a_mutation_is_told_in_a_very_large_page,
);

fn open_ledger(a: &Agent) {
    let page = a.open("effects/ledger").has("offset=").lacks("Entry 399").text;
    assert!(page.chars().count() <= 8000, "{page}");
}

fn a_default_snapshot_of_a_large_page_keeps_to_the_limit(a: &Agent) {
    open_ledger(a);
    let tree = a.snapshot().has("offset=").text;
    assert!(tree.chars().count() <= 20_000, "{tree}");
}

fn an_action_far_down_tells_its_changes_alone(a: &Agent) {
    for target in [json!({"selector": "#r380 button:first-child"}), json!({"name": "Pay 380"})] {
        open_ledger(a);
        let effect = a.ok("click", target).has("paid").has("Last paid: r380").lacks("Entry 379").text;
        assert!(effect.len() < 400, "{effect}");
    }
    a.saw(&["Pay 380 in Entry 380"; 2]);
}

fn a_change_in_the_unread_part_is_told(a: &Agent) {
    open_ledger(a);
    a.ok("click", json!({"selector": "#settle"})).has("settled").has("Entry 399").lacks("Entry 398");
}

fn a_removal_from_the_unread_part_is_told(a: &Agent) {
    open_ledger(a);
    a.ok("click", json!({"selector": "#drop"})).has("Entry 399").lacks("nothing changed").lacks("Entry 398");
}

fn a_row_hidden_in_the_unread_part_is_told(a: &Agent) {
    open_ledger(a);
    a.evaluate("document.querySelector('h1').addEventListener('click', () => rows.lastChild.hidden = true)");
    a.ok("click", json!({"selector": "h1"})).has("Entry 399").lacks("nothing changed");
}

fn refs_from_a_search_far_down_are_held_to_their_rows(a: &Agent) {
    open_ledger(a);
    let strike = |entry| ref_after(&a.ok("snapshot", json!({"query": entry})).text, entry, "Strike");
    let (gone, renamed) = (strike("Entry 350"), strike("Entry 360"));
    a.click_on_ref(&gone).has("Entry 350").lacks("Entry 351");
    a.click_is_refused(&gone);
    a.evaluate("document.querySelector('#r360 td').textContent = 'Refund'");
    a.click_is_refused(&renamed).has("Refund");
    a.saw(&["Strike in Entry 350"]);
}

fn a_name_is_found_without_reading_the_rest(a: &Agent) {
    a.open("effects/archive");
    // Exact among many that have the words, and then as the start of one name.
    a.click("Fetch 59");
    a.click("Fetch 577…");
    a.type_into("Archivist", "M");
    a.saw(&["Fetch 59", "Fetch 577", "M"]);
    // A row that had been read would be told line by line.
    a.evaluate("document.querySelector('h1').addEventListener('click', () => boxes.children[400].remove())");
    a.ok("click", json!({"selector": "h1"})).has("Box 400").lacks("link \"Box 400\"");
}

fn a_namesake_in_the_unread_part_is_not_missed(a: &Agent) {
    let has_layout = a.ok("health", json!({})).json()["engine"] != "lightpanda";
    let names = ["Label", "Picture box", "Referred", "In shadow", "In frame", "Split word", "Moved"];
    for name in names.into_iter().chain(has_layout.then_some("Open shelf")) {
        a.open("effects/archive");
        a.refused("click", json!({"name": name})).has("matches 2");
    }
}

fn a_better_match_in_the_unread_part_wins(a: &Agent) {
    a.open("effects/archive");
    a.click("Stamp");
    a.open("effects/archive");
    a.refused("click", json!({"name": "trash"})).has("~\"trash\"");
    a.click("trash");
    a.saw(&["stamp", "trash"]);
}

fn what_changes_without_a_mutation_is_told_in_a_very_large_page(a: &Agent) {
    let page = format!(
        "<style>#more {{ display: none }} #tick:checked ~ #more {{ display: block }} #tick:checked ~ #less {{ display: none }}</style>
        <input id=tick type=checkbox aria-label=Switch><div id=less><p><b>Summary</b></p></div><div id=more><p><a href=/>Details</a></p></div>
        <button onclick=\"note.value = 'Noted'\">Fill</button><input id=note aria-label=Note>
        <button onclick=\"host.attachShadow({{mode: 'open'}}).innerHTML = '<p>Shaded</p>'\">Shade</button><div id=host></div>{}",
        "<p><b>Some</b> <i>filler</i></p>".repeat(1500)
    );
    a.ok("goto", json!({"url": a.site.page("/very-large", &page)}));
    a.click("Fill").has("value=\"Noted\"");
    a.click("Shade").has("+ \"Shaded\"");
    if a.ok("health", json!({})).json()["engine"] != "lightpanda" {
        for _ in 0..2 {
            a.click("Switch").has("+ link \"Details\"").has("- \"Summary\"");
            a.click("Switch").has("- link \"Details\"").has("+ \"Summary\"");
        }
    }
}
