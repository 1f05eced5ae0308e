//! Several actions at once: as the steps of a batch, or as calls sent without waiting.

use serde_json::{Value, json};

use super::shorthand::{ref_after, tab_named_in};
use crate::harness::{Agent, Route};

on_every_engine!(
    a_batch_crosses_pages_and_ends_with_one_effect,
    a_batch_stops_at_the_first_failure_and_tells_what_was_done,
    a_batch_with_a_malformed_step_or_too_many_runs_none,
    a_batch_can_answer_the_dialog_of_its_step,
    a_batch_held_up_by_a_dialog_goes_on_once_it_is_answered,
    a_later_step_is_refused_when_an_earlier_one_recycled_its_row,
    calls_to_one_tab_run_in_the_order_sent,
    calls_sent_behind_the_first_goto_wait_for_its_page,
    a_busy_tab_does_not_hold_up_another,
);

fn steps(steps: &[(&str, Value)]) -> Value {
    json!({"steps": steps.iter().map(|(tool, args)| json!({"tool": tool, "args": args})).collect::<Vec<_>>()})
}

fn click(name: &str) -> (&'static str, Value) {
    ("click", json!({"name": name}))
}

fn a_batch_crosses_pages_and_ends_with_one_effect(a: &Agent) {
    let order = steps(&[
        ("goto", json!({"url": a.site.fixture("batch/order")})),
        ("type", json!({"name": "Loaves", "text": "3"})),
        ("select", json!({"name": "Flour", "values": ["Spelt"]})),
        click("Review"),
        click("Place order"),
    ]);
    a.ok("batch", order)
        .has("3. selected \"Spelt\"")
        .has("4-5. done")
        .has("Check your order")
        .has("In the oven")
        .lacks("Not placed");
    a.saw(&["?loaves=3&flour=Spelt"]);
}

fn a_batch_stops_at_the_first_failure_and_tells_what_was_done(a: &Agent) {
    a.open("effects/counter");
    let no_field = ("type", json!({"name": "Idle", "text": "x"}));
    a.refused("batch", steps(&[click("Add one"), no_field, click("Add one")])).has("Step 2").has("Total 1");
    a.snapshot().has("Total 1");
}

fn a_batch_with_a_malformed_step_or_too_many_runs_none(a: &Agent) {
    a.open("batch/review");
    a.refused("batch", steps(&[click("Place order"), ("click", json!({"nmae": "x"}))])).has("nmae");
    a.refused("batch", steps(&[click("Place order"), ("teleport", json!({}))])).has("teleport");
    a.refused("batch", steps(&vec![click("Place order"); 101])).has("100");
    a.saw(&[]);
}

fn a_batch_can_answer_the_dialog_of_its_step(a: &Agent) {
    a.open("dialogs/asking");
    let name_her = ("dialog", json!({"accept": true, "text": "Fern"}));
    a.ok("batch", steps(&[click("Name the calf"), name_her])).has("Called Fern");
    a.saw(&["Called Fern"]);
}

fn a_batch_held_up_by_a_dialog_goes_on_once_it_is_answered(a: &Agent) {
    a.open("dialogs/asking");
    a.ok("batch", steps(&[click("Name the calf"), click("Go to the counter")])).has("What is her name?");
    a.ok("dialog", json!({"accept": true})).has("heading \"Stock\"");
    a.saw(&["Called Daisy"]);
}

fn a_later_step_is_refused_when_an_earlier_one_recycled_its_row(a: &Agent) {
    let water = ref_after(&a.open("refs/rows").text, "Chard", "Water");
    let recycle = ("evaluate", json!({"expression": "recycle('Chard', 'Dill', 'Endive')"}));
    a.refused("batch", steps(&[recycle, ("click", json!({"ref": water}))])).has("Step 2");
    a.saw(&[]);
}

fn calls_to_one_tab_run_in_the_order_sent(a: &Agent) {
    a.open("batch/keypad");
    let keys = ["K", "B", "H", "A", "L", "D", "G", "C", "J", "E", "I", "F"];
    let sent = keys.map(|key| a.begin("click", json!({"selector": format!("#{}", key.to_lowercase())})));
    for (call, key) in sent.into_iter().zip(keys) {
        call.reply().succeeded().has(&format!("\"{key}\""));
    }
    a.saw(&keys);
}

fn calls_sent_behind_the_first_goto_wait_for_its_page(a: &Agent) {
    let sent = [
        a.begin("goto", json!({"url": a.site.fixture("batch/review")})),
        a.begin("click", json!({"name": "Place order"})),
        a.begin("snapshot", json!({})),
    ];
    let [_, _, tree] = sent.map(|call| call.reply().succeeded());
    tree.has("In the oven");
}

fn a_busy_tab_does_not_hold_up_another(a: &Agent) {
    a.site.route("/gate", Route::body("opened").held());
    let busy = tab_named_in(&a.open("batch/review").text);
    let free = tab_named_in(&a.ok("open_tab", json!({"url": a.site.fixture("effects/counter")})).text);
    let waiting =
        a.begin("evaluate", json!({"tab_id": busy, "expression": "fetch('/gate').then(r => r.text())"}));
    a.ok("click", json!({"tab_id": free, "name": "Add one"})).has("Total 1");
    a.site.release();
    waiting.reply().succeeded().has("opened");
}
