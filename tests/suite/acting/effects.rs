//! An effect tells what changed, what went wrong, and nothing else.

use serde_json::json;

use crate::harness::{Agent, Route, ref_of};

on_every_engine!(
    an_effect_is_the_change_alone,
    a_click_that_does_nothing_says_so,
    added_and_removed_controls_come_with_their_refs,
    a_large_effect_is_cut_with_an_offset_that_goes_on_from_there,
    failed_requests_and_uncaught_errors_are_told_once,
    a_navigation_answers_with_the_page_and_its_status,
    a_page_in_a_legacy_encoding_reads_right,
    page_text_is_well_formed_and_cannot_pass_for_a_node,
);

fn an_effect_is_the_change_alone(a: &Agent) {
    a.open("effects/counter");
    a.click("Add one").has("~ \"Total 1\"").lacks("Stock");
}

fn a_click_that_does_nothing_says_so(a: &Agent) {
    a.open("effects/counter");
    a.click("Idle").has("nothing changed");
}

fn added_and_removed_controls_come_with_their_refs(a: &Agent) {
    a.open("effects/disclosure").lacks("Watch the video");
    let video = ref_of(&a.click("Method").has("+ ").lacks("Recipe").text, "Watch the video");
    a.click_on_ref(&video);
    a.click("Method").has(&format!("- link \"Watch the video\" [{video}]"));
    a.saw(&["video"]);
}

fn a_large_effect_is_cut_with_an_offset_that_goes_on_from_there(a: &Agent) {
    a.open("effects/disclosure");
    let effect = a.click("List every step").text;
    assert!(effect.chars().count() <= 4000, "{effect}");
    let offset = effect.rsplit_once("offset=").unwrap().1.lines().next().unwrap();
    let shown = effect.matches("Stir for").count();
    a.ok("snapshot", json!({"offset": offset}))
        .has(&format!("the {shown}th"))
        .lacks(&format!("the {}th", shown - 1));
}

fn failed_requests_and_uncaught_errors_are_told_once(a: &Agent) {
    a.site.route("/archive", Route::body("").status(507));
    a.open("effects/trouble");
    a.click("Store").has("shelf is full").has("failed request: PUT").has("/archive 507");
    a.click("Promise").has("never kept").lacks("shelf is full").lacks("/archive");
}

fn a_navigation_answers_with_the_page_and_its_status(a: &Agent) {
    a.site.route("/post", Route::body("<title>Teapot</title><h1>No coffee</h1>").status(418));
    a.open("settling/posting");
    a.click("Post it").has(" 418 \"Teapot\"").has("heading \"No coffee\"").lacks("Stay here");
}

fn a_page_in_a_legacy_encoding_reads_right(a: &Agent) {
    let greek =
        Route::body(*b"<h1>\xe3\xe5\xe9\xe1</h1>").header("content-type", "text/html; charset=iso-8859-7");
    a.site.route("/post", greek);
    a.open("settling/posting");
    a.click("Post it").has("γεια");
}

fn page_text_is_well_formed_and_cannot_pass_for_a_node(a: &Agent) {
    a.open("effects/awkward_text");
    a.click("Quote").has("fox").has("half").has("Forged").lacks("button \"Forged\"");
}
