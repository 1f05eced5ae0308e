//! `press` and `scroll`.

use serde_json::json;

use crate::harness::Agent;

fn keys_arrive_as_trusted_events(agent: &Agent) {
    agent.open("navigation/keys");
    for key in ["Escape", "Control+b", "7"] {
        agent.ok("press", json!({"key": key}));
    }
    agent.saw(&["Escape Escape trusted", "b KeyB ctrl trusted", "7 Digit7 trusted"]);
}

fn keys_do_what_the_browser_does_with_them(agent: &Agent) {
    agent.open("navigation/keys");
    agent.ok("press", json!({"key": if cfg!(target_os = "macos") { "Meta+a" } else { "Control+a" }}));
    agent.ok("press", json!({"key": "Z"})).has("value=\"Z\"");
    agent.ok("press", json!({"key": "Tab"}));
    assert_eq!(agent.evaluate("document.activeElement.id"), "second");
}

fn scrolling_tells_the_position_and_what_is_left(agent: &Agent) {
    agent.open("navigation/scrolling");
    agent.ok("scroll", json!({"direction": "down", "amount": 500})).has("y=500").has("px more below");
    agent.ok("scroll", json!({"direction": "up", "amount": 200})).has("y=300");
    agent.ok("scroll", json!({"direction": "right", "amount": 40})).has("x=40");
    assert_eq!(agent.evaluate("[scrollX, scrollY]"), json!([40, 300]));
    agent.ok("scroll", json!({"direction": "down", "amount": 99_999})).has("no more below");
}

fn a_target_scrolls_its_own_pane_or_comes_into_view(agent: &Agent) {
    agent.open("navigation/scrolling");
    agent.ok("scroll", json!({"name": "In the pane", "direction": "down", "amount": 150}));
    assert_eq!(agent.evaluate("[document.getElementById('pane').scrollTop, scrollY]"), json!([150, 0]));
    agent.ok("scroll", json!({"name": "Far below"}));
    assert_eq!(
        agent.evaluate("document.getElementById('far').getBoundingClientRect().top < innerHeight"),
        true
    );
}

on_every_engine!(
    keys_arrive_as_trusted_events,
    keys_do_what_the_browser_does_with_them,
    scrolling_tells_the_position_and_what_is_left,
    a_target_scrolls_its_own_pane_or_comes_into_view,
);
