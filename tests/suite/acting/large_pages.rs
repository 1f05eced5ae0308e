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
