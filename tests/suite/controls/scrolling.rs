//! The wheel, and keys that scroll or repeat.

use serde_json::json;

use crate::harness::Agent;

on_engines_with_layout!(
    the_wheel_turns_over_its_target,
    a_scroll_that_the_page_undoes_is_a_failure,
    scrolling_by_a_key_is_a_change,
    a_key_is_pressed_many_times,
);

fn the_wheel_turns_over_its_target(a: &Agent) {
    a.open("controls/scrolling");
    a.ok("scroll", json!({"name": "Map", "direction": "up"})).has("Zoom 6");
}

fn a_scroll_that_the_page_undoes_is_a_failure(a: &Agent) {
    a.open("controls/scrolling");
    a.refused("scroll", json!({"name": "Chat", "direction": "down"})).has("scrolled back");
}

fn scrolling_by_a_key_is_a_change(a: &Agent) {
    a.open("controls/scrolling");
    a.evaluate("pane.focus(), 0");
    a.ok("press", json!({"key": "PageDown"})).has("it scrolled").lacks("nothing changed");
}

fn a_key_is_pressed_many_times(a: &Agent) {
    a.open("controls/scrolling");
    a.evaluate("counter.focus(), 0");
    a.ok("press", json!({"key": "ArrowUp", "count": 12})).has("12 times");
    assert_eq!(a.evaluate("counter.textContent"), "12");
}
