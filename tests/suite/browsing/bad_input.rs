//! Bad input is refused with its cause, and leaves the page as it was.

use serde_json::{Value, json};

use crate::harness::Agent;

fn refuses_each(agent: &Agent, calls: &[(&str, Value, &str)]) {
    let before = agent.open("reading/shop").text;
    for (tool, arguments, cause) in calls {
        let reply = agent.begin(tool, arguments.clone()).reply();
        assert!(
            !reply.ok && reply.text.contains(cause),
            "{tool} {arguments} should name {cause}: {}",
            reply.text
        );
    }
    assert_eq!(agent.snapshot().text, before);
}

fn bad_urls_are_refused(agent: &Agent) {
    refuses_each(
        agent,
        &[
            ("goto", json!({"url": ""}), "url"),
            ("goto", json!({"url": "http://"}), "not valid"),
            ("goto", json!({"url": "two words"}), "search"),
            ("goto", json!({"url": "http://127.0.0.1:99999/"}), "port"),
            ("goto", json!({"url": "javascript:document.write(1)"}), "evaluate"),
            ("open_tab", json!({"url": "about:config"}), "about:"),
            ("markdown", json!({"url": "./notes.html"}), "file://"),
        ],
    );
}

fn bad_targets_are_refused(agent: &Agent) {
    refuses_each(
        agent,
        &[
            ("click", json!({}), "selector"),
            ("click", json!({"ref": "e99999999"}), "e99999999"),
            ("click", json!({"ref": "the button"}), "ref"),
            ("click", json!({"ref": "e1", "name": "Add"}), "name"),
            ("click", json!({"name": "Add"}), "[e"),
            ("snapshot", json!({"selector": "p[["}), "p[["),
            ("snapshot", json!({"selector": "#absent"}), "#absent"),
            ("snapshot", json!({"tab_id": "t0"}), "t0"),
        ],
    );
}

fn bad_arguments_are_refused_by_name(agent: &Agent) {
    refuses_each(
        agent,
        &[
            ("goto", json!({}), "url"),
            ("goto", json!({"url": {"href": "x"}}), "url"),
            ("snapshot", json!({"depth": 2}), "depth"),
            ("snapshot", json!({"interactive": "maybe"}), "interactive"),
            ("snapshot", json!({"offset": -1}), "offset"),
            ("snapshot", json!({"offset": 9999}), "offset"),
            ("markdown", json!({"offset": u64::MAX}), "offset"),
            ("links", json!({"limit": 0}), "limit"),
            ("links", json!({"limit": 1.5}), "limit"),
            ("screenshot", json!({"format": "gif"}), "format"),
            ("screenshot", json!({"quality": 101}), "quality"),
            ("scroll", json!({"direction": "inward"}), "direction"),
            ("press", json!({"key": "Hyper+Banana"}), "Hyper"),
            ("press", json!({"key": "Banana"}), "Banana"),
            ("network_requests", json!({"id": 9999}), "9999"),
            ("dialog", json!({"accept": true}), "dialog"),
        ],
    );
}

fn a_refusal_does_not_echo_a_huge_argument(agent: &Agent) {
    agent.open("reading/shop");
    let huge = "é[ ".repeat(50_000);
    for (tool, argument) in [
        ("goto", "url"),
        ("click", "ref"),
        ("click", "selector"),
        ("press", "key"),
        ("stats", "tab_id"),
        ("stats", &huge),
    ] {
        let length = agent.refused(tool, json!({argument: huge})).text.len();
        assert!(length < 4000, "{tool} answered with {length} bytes");
    }
}

on_every_engine!(
    bad_urls_are_refused,
    bad_targets_are_refused,
    bad_arguments_are_refused_by_name,
    a_refusal_does_not_echo_a_huge_argument,
);
