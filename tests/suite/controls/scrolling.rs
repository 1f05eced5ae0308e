//! The wheel, and keys that scroll or repeat.

use serde_json::json;

use crate::harness::Agent;

on_engines_with_layout!(
    the_wheel_turns_over_its_target,
    a_scroll_that_the_page_undoes_is_a_failure,
    scrolling_by_a_key_is_a_change,
    a_key_is_pressed_many_times,
    an_editor_in_a_pane_scrolls_its_own_text,
    a_scroll_is_not_proved_by_another_change,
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

fn an_editor_in_a_pane_scrolls_its_own_text(a: &Agent) {
    let page = "<div id=pane style='height: 400px; overflow: auto'><div id=editor>
        <div id=port style='height: 200px; overflow: hidden'><p style='height: 9000px; margin: 0'>Code</div></div>
        <p style='height: 3000px'></div><script>
        port.addEventListener('wheel', (event) => (event.preventDefault(), port.scrollTop += 60), { passive: false })</script>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.ok("scroll", json!({"selector": "#editor", "direction": "down", "amount": 2000})).has("scrolled 60 px");
    assert_eq!(a.evaluate("[pane.scrollTop, port.scrollTop]"), json!([0, 60]));
}

fn a_scroll_is_not_proved_by_another_change(a: &Agent) {
    let page = "<div id=pane style='height: 200px; overflow: auto' onscroll='scrollTop = 0; out.textContent = `Locked`'>
        <p style='height: 3000px'>Terms</div><p id=out>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.refused("scroll", json!({"selector": "#pane", "direction": "down"})).has("scrolled back");
}
