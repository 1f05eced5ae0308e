//! A dialog is told at once, blocks only its own tab, and its answer finishes the action.

use serde_json::json;

use super::shorthand::tab_named_in;
use crate::fronts::browser_process::Chromium;
use crate::fronts::relay::Relay;
use crate::harness::{Agent, Reply, Route, Site, eventually};

on_every_engine!(
    a_prompt_is_told_and_its_answer_gives_the_effect,
    two_dialogs_in_a_row_are_answered_one_by_one,
    a_dialog_during_load_is_told_and_then_the_page,
    a_dialog_from_a_cross_site_frame_does_not_wedge_the_tab,
    typing_goes_on_after_a_dialog,
    a_dialog_blocks_its_own_tab_alone,
    a_tab_can_be_closed_under_a_dialog_or_a_leave_guard,
    a_leave_guard_can_keep_the_page_or_let_it_go,
    goto_gets_past_a_leave_guard,
    a_dialog_that_opens_between_calls_is_told_by_the_next,
);

#[track_caller]
fn answer(a: &Agent, accept: bool) -> Reply {
    a.ok("dialog", json!({"accept": accept}))
}

fn a_prompt_is_told_and_its_answer_gives_the_effect(a: &Agent) {
    a.open("dialogs/asking");
    a.click("Name the calf").has("What is her name?").has("Daisy");
    a.ok("dialog", json!({"accept": true, "text": "Blóm"})).has("Called Blóm");
    for accept in [true, false] {
        a.click("Name the calf");
        answer(a, accept);
    }
    a.saw(&["Called Blóm", "Called Daisy", "Called null"]);
}

fn two_dialogs_in_a_row_are_answered_one_by_one(a: &Agent) {
    a.open("dialogs/asking");
    a.click("Sell the herd").has("All of them?");
    answer(a, true).has("Even the bull?");
    answer(a, false).has("Answered true and false");
    a.refused("dialog", json!({"accept": true})).has("No dialog");
    a.saw(&["Answered true and false"]);
}

fn a_dialog_during_load_is_told_and_then_the_page(a: &Agent) {
    a.open("dialogs/on_load").has("Mind the gate");
    answer(a, true).has("heading \"Paddock\"");
    a.saw(&["passed the gate"]);
}

fn a_dialog_from_a_cross_site_frame_does_not_wedge_the_tab(a: &Agent) {
    let url = a
        .site
        .page("/farm", "<title>Farm</title><iframe src='@away/dialogs/asking.html' width=600></iframe>");
    a.ok("goto", json!({"url": url}));
    a.click("Name the calf").has("What is her name?");
    answer(a, true).has("Called Daisy");
    a.saw(&["Called Daisy"]);
}

fn typing_goes_on_after_a_dialog(a: &Agent) {
    a.open("dialogs/on_input");
    a.type_into("Ear tag", "UK 7731").has("Tags are checked");
    answer(a, true);
    assert_eq!(a.held_by("tag"), "UK 7731");
    a.evaluate("tag.addEventListener('input', () => alert('Checked again'), {once: true}), 0");
    a.ok("type", json!({"name": "Ear tag", "text": " 0042", "append": true})).has("Checked again");
    answer(a, true);
    assert_eq!(a.held_by("tag"), "UK 7731 0042");
}

/// Chromium drops a key that it gets while a dialog is open. The relay makes sure that the last one is that late.
#[test]
fn a_key_that_a_dialog_overtakes_is_typed_once() {
    let browser = Chromium::start("about:blank");
    let relay = Relay::start(&browser.socket);
    let a = Agent { client: relay.client(&[]).into(), site: Site::start(), session: "overtaken".into() };
    // The dialog opens on the first key or on the inserted text. A field with a limit gets no probe.
    for (length, limit) in [(1, ""), (3, ""), (3, "maxlength=20")] {
        let page = format!(
            "<label>Ear tag <input id=tag {limit}></label><script>let asked;\
             tag.oninput = () => tag.value.length >= {length} && (asked ??= [alert('Checked')])</script>"
        );
        a.ok("goto", json!({"url": a.site.page("/", &page)}));
        relay.pause("Input.insertText", "Page.javascriptDialogOpening");
        a.type_into("Ear tag", "UK 7731").has("Checked");
        answer(&a, true);
        assert_eq!(a.held_by("tag"), "UK 7731", "a dialog at {length} characters {limit}");
    }
}

fn a_dialog_blocks_its_own_tab_alone(a: &Agent) {
    let blocked = tab_named_in(&a.open("dialogs/asking").text);
    a.click("Name the calf");
    a.refused("click", json!({"name": "Sell the herd"})).has("What is her name?");
    a.ok("open_tab", json!({"url": a.site.fixture("effects/counter")}));
    a.click("Add one").has("Total 1");
    a.ok("dialog", json!({"tab_id": blocked, "accept": true}));
    a.saw(&["Called Daisy"]);
}

fn a_tab_can_be_closed_under_a_dialog_or_a_leave_guard(a: &Agent) {
    for button in ["Name the calf", "Start a draft"] {
        a.open("dialogs/asking");
        // The click fails on an engine that cannot keep the dialog open.
        a.begin("click", json!({"name": button})).reply();
        a.ok("close_tab", json!({}));
        assert_eq!(a.ok("list_tabs", json!({})).json()["tabs"], json!([]));
    }
}

fn a_leave_guard_can_keep_the_page_or_let_it_go(a: &Agent) {
    a.open("dialogs/asking");
    a.click("Start a draft");
    a.click("Go to the counter").has("beforeunload");
    answer(a, false).lacks("not arrived");
    a.snapshot().has("Name the calf");
    a.click("Go to the counter").has("beforeunload");
    answer(a, true).has("heading \"Stock\"");
}

fn goto_gets_past_a_leave_guard(a: &Agent) {
    a.open("dialogs/asking");
    a.click("Start a draft");
    let reply = a.open("effects/counter");
    let page = if reply.text.contains("dialog tool") { answer(a, true) } else { reply };
    page.has("heading \"Stock\"");
}

fn a_dialog_that_opens_between_calls_is_told_by_the_next(a: &Agent) {
    a.site.route("/cue", Route::body("").held());
    a.open("effects/counter");
    a.evaluate("void fetch('/cue').then(() => hit(confirm('Still there?')))");
    a.site.release();
    let told = || a.begin("snapshot", json!({})).reply().text.contains("Still there?").then_some(());
    eventually("word of the dialog", told);
    answer(a, true);
    a.click("Add one").has("Total 1");
    a.saw(&["true"]);
}

#[test]
fn enter_submits_a_form_whose_guard_counts_every_key_as_an_edit() {
    Agent::run("chromium", "enter_submits_a_guarded_form", |a| {
        a.site.page("/saved", "<h1>Saved</h1>");
        let form = "<form action=/saved onkeyup='edited = true' onsubmit='edited = false'><input aria-label=Note></form>
            <script>onbeforeunload = (event) => void (window.edited && event.preventDefault())</script>";
        for submit in [true, false] {
            a.ok("goto", json!({"url": a.site.page("/", form)}));
            let typed = a.ok("type", json!({"name": "Note", "text": "moss", "submit": submit}));
            if submit { typed } else { a.ok("press", json!({"key": "Enter"})) }.has("Saved");
        }
    });
}
