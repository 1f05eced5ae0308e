//! A ref means the element that the agent saw, in the row where it saw it, or it is refused.

use serde_json::json;

use super::shorthand::ref_after;
use crate::harness::{Agent, eventually, ref_of};

on_every_engine!(
    a_ref_keeps_its_number_when_rows_come_before_it,
    the_ref_of_a_removed_row_does_not_pass_to_its_neighbour,
    a_ref_is_refused_when_its_row_is_recycled,
    a_recycled_row_can_be_used_once_it_has_been_seen,
    a_ref_into_a_virtual_list_never_acts_on_another_item,
    a_ref_follows_its_row_through_a_re_render,
    a_re_render_with_no_twin_or_two_is_refused,
    a_twin_that_was_there_all_along_is_no_re_render,
    a_clock_in_the_row_does_not_spoil_a_ref_but_other_words_do,
    a_renamed_button_is_refused,
    a_refused_ref_is_not_scrolled_to,
    refs_end_with_their_document_and_are_not_given_again,
    a_ref_does_not_work_in_another_tab,
    controls_without_a_role_get_refs_that_work,
    a_root_that_delegates_gets_no_ref,
    a_password_shows_only_as_filled,
    refs_reach_into_nested_open_shadow_roots,
    refs_reach_into_nested_closed_shadow_roots,
    a_name_prefers_the_exact_the_innermost_and_the_labelled,
    an_ambiguous_target_is_refused_with_refs_that_tell_the_rows_apart,
    a_button_in_a_cards_toolbar_belongs_to_the_card,
    a_button_in_a_rows_list_of_actions_belongs_to_the_row,
    a_row_recycled_again_and_again_by_scrolling_is_no_clock,
);

const ROW_MARKUPS: [&str; 3] = ["table", "list", "cards"];

fn open_with(a: &Agent, page: &str, query: &str) -> String {
    a.ok("goto", json!({"url": format!("{}?{query}", a.site.fixture(page))})).text
}

/// Opens the trays, and gives the ref of the button that waters the chard.
fn chard(a: &Agent, markup: &str) -> String {
    ref_after(&open_with(a, "refs/rows", markup), "Chard", "Water")
}

fn a_ref_keeps_its_number_when_rows_come_before_it(a: &Agent) {
    let water = chard(a, "list");
    a.evaluate("insertFirst('Anise')");
    assert_eq!(ref_after(&a.snapshot().text, "Chard", "Water"), water);
    a.click_on_ref(&water);
    a.saw(&["water Chard"]);
}

fn the_ref_of_a_removed_row_does_not_pass_to_its_neighbour(a: &Agent) {
    for markup in ROW_MARKUPS {
        let discard = ref_after(&open_with(a, "refs/rows", markup), "Chard", "Discard");
        a.click_on_ref(&discard);
        a.click_is_refused(&discard).has("Nearest");
    }
    a.saw(&["discard Chard"; 3]);
}

fn a_ref_is_refused_when_its_row_is_recycled(a: &Agent) {
    for markup in ROW_MARKUPS {
        let water = chard(a, markup);
        a.evaluate("recycle('Chard', 'Dill', 'Endive')");
        let refusal = a.click_is_refused(&water).has("Dill");
        a.click_on_ref(&ref_after(&refusal.text, "What you saw is now", "Water"));
    }
    a.saw(&["water Chard"; 3]);
}

fn a_recycled_row_can_be_used_once_it_has_been_seen(a: &Agent) {
    let water = chard(a, "table");
    a.evaluate("recycle('Basil', 'Fennel', 'Dill')");
    a.snapshot().has("Fennel");
    a.click_on_ref(&water);
    a.saw(&["water Fennel"]);
}

fn a_ref_into_a_virtual_list_never_acts_on_another_item(a: &Agent) {
    let unlock = ref_after(&a.open("refs/virtual_list").text, "Locker 1", "Unlock");
    a.evaluate("document.getElementById('port').scrollTop = 800; fill()");
    a.click_is_refused(&unlock).has("Locker 21");
    a.saw(&[]);
}

fn a_ref_follows_its_row_through_a_re_render(a: &Agent) {
    for markup in ROW_MARKUPS {
        let water = chard(a, markup);
        a.evaluate("redraw('Chard', 'Dill', 'Basil')");
        a.click_on_ref(&water).has("clicked button \"Water\"");
    }
    a.saw(&["water Chard"; 3]);
}

fn a_re_render_with_no_twin_or_two_is_refused(a: &Agent) {
    for plants in ["'Basil', 'Dill'", "'Chard', 'Chard', 'Dill'", "'Dill'"] {
        let water = chard(a, "cards");
        a.evaluate(&format!("redraw({plants})"));
        a.click_is_refused(&water);
    }
    a.saw(&[]);
}

fn a_twin_that_was_there_all_along_is_no_re_render(a: &Agent) {
    a.open("refs/rows");
    a.evaluate("redraw('Dill', 'Dill')");
    let discard = ref_of(&a.snapshot().text, "Discard");
    a.click_on_ref(&discard);
    a.click_is_refused(&discard);
    a.saw(&["discard Dill"]);
}

fn a_clock_in_the_row_does_not_spoil_a_ref_but_other_words_do(a: &Agent) {
    let stop = ref_of(&a.open("refs/clock_in_row").text, "Stop firing");
    let seen = a.evaluate("ticks").as_u64();
    eventually("a tick", || (a.evaluate("ticks").as_u64() > seen).then_some(()));
    a.click_on_ref(&stop);
    a.evaluate("document.getElementById('kiln').textContent = 'East kiln'");
    a.click_is_refused(&stop).has("East kiln");
    a.saw(&["North kiln"]);
}

fn a_renamed_button_is_refused(a: &Agent) {
    let print = ref_of(&a.open("refs/names").text, "\"Print\"");
    a.evaluate("document.getElementById('exact').textContent = 'Shred'");
    a.click_is_refused(&print).has("Shred");
    a.saw(&[]);
}

fn refs_end_with_their_document_and_are_not_given_again(a: &Agent) {
    let old = chard(a, "list");
    a.ok("refresh", json!({})).has("Chard").lacks(&format!("[{old}]"));
    a.click_is_refused(&old);
    a.saw(&[]);
}

fn a_ref_does_not_work_in_another_tab(a: &Agent) {
    let water = chard(a, "list");
    a.ok("open_tab", json!({"url": a.site.fixture("refs/rows")})).lacks(&format!("[{water}]"));
    a.click_is_refused(&water);
    a.saw(&[]);
}

fn controls_without_a_role_get_refs_that_work(a: &Agent) {
    let page = a.open("refs/unmarked_controls").has("\"Loose tile\" [e").has("\"Not yet\" [e").text;
    for name in ["\"small print\"", "\"Unfold map\"", "~\"download\"", "\"Gift wrap\""] {
        a.click_on_ref(&ref_of(&page, name));
    }
    a.saw(&["listener", "cursor", "g1", "wrap true"]);
}

fn a_root_that_delegates_gets_no_ref(a: &Agent) {
    let page = a.open("refs/unmarked_controls").has("Only prose here").text;
    assert_eq!(page.matches("[e").count(), 7, "{page}");
}

fn a_password_shows_only_as_filled(a: &Agent) {
    a.open("refs/unmarked_controls").has("filled").lacks("quince");
    a.type_into("Vault code", "medlar-candle-3").lacks("medlar");
    a.snapshot().lacks("medlar");
}

fn refs_reach_into_nested_open_shadow_roots(a: &Agent) {
    let page = open_with(a, "refs/shadows", "open");
    a.ok("type", json!({"ref": ref_of(&page, "Boat name"), "text": "Tern"}));
    a.ok("click", json!({"selector": ".launch"})).has("Afloat");
    a.saw(&["Tern"]);
}

fn refs_reach_into_nested_closed_shadow_roots(a: &Agent) {
    let page = open_with(a, "refs/shadows", "closed");
    a.ok("type", json!({"ref": ref_of(&page, "Boat name"), "text": "Skua"}));
    a.click_on_ref(&ref_of(&page, "Launch")).has("Afloat");
    a.saw(&["Skua"]);
}

fn a_name_prefers_the_exact_the_innermost_and_the_labelled(a: &Agent) {
    a.open("refs/names");
    for name in ["Print", "Print lab…", "Fold", "Proof copy"] {
        a.click(name);
    }
    a.saw(&["exact", "longer", "inner", "proof"]);
}

fn an_ambiguous_target_is_refused_with_refs_that_tell_the_rows_apart(a: &Agent) {
    a.open("refs/rows");
    a.refused("click", json!({"selector": "li button"})).has("6 elements");
    let refusal = a.refused("click", json!({"name": "Water"}));
    a.click_on_ref(&ref_of(&refusal.text, "Dill"));
    a.saw(&["water Dill"]);
}

fn a_button_in_a_cards_toolbar_belongs_to_the_card(a: &Agent) {
    let terminate = ref_of(&a.open("refs/distant_names").text, "Terminate");
    a.evaluate("document.getElementById('title').textContent = 'Lease for the annex'");
    a.click_is_refused(&terminate).has("annex");
    a.saw(&[]);
}

fn a_button_in_a_rows_list_of_actions_belongs_to_the_row(a: &Agent) {
    let evict = ref_of(&a.open("refs/distant_names").text, "Evict");
    a.evaluate("document.getElementById('tenant').textContent = 'Cobbler'");
    a.click_is_refused(&evict).has("Cobbler");
    a.saw(&[]);
}

fn a_row_recycled_again_and_again_by_scrolling_is_no_clock(a: &Agent) {
    let unlock = ref_after(&a.open("refs/virtual_list").text, "Locker 1", "Unlock");
    a.evaluate(
        "(async () => { for (let n = 0; n < 6; n++) {
            document.getElementById('port').scrollTop += 40;
            await new Promise(next => setTimeout(next, 100));
        } })()",
    );
    a.click_is_refused(&unlock);
    a.saw(&[]);
}

fn a_refused_ref_is_not_scrolled_to(a: &Agent) {
    let evict = ref_of(&a.open("refs/distant_names").text, "Evict");
    a.evaluate(
        "document.body.style.paddingTop = '5000px'; document.getElementById('tenant').textContent = 'Cobbler'",
    );
    a.click_is_refused(&evict).has("Cobbler");
    a.ok("evaluate", json!({"expression": "scrollY === 0 ? 'unmoved' : scrollY"})).has("unmoved");
}
