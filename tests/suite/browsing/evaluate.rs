//! The agent's own JavaScript.

use serde_json::json;

use crate::harness::{Agent, Route};

fn every_form_of_script_gives_its_value(agent: &Agent) {
    agent.ok("goto", json!({"url": agent.site.page("/", "<script>var stock = 7</script>")}));
    for (source, value) in [
        ("stock", json!(7)),
        ("const n = 2; n * stock", json!(14)),
        ("const n = 3; n * stock", json!(21)),
        ("if (stock) return 'early'; return 'late'", json!("early")),
        ("{a: 1, b: [null, true]}", json!({"a": 1, "b": [null, true]})),
        ("Promise.resolve(stock)", json!(7)),
        ("await Promise.resolve(stock) + 1", json!(8)),
        ("() => stock", json!(7)),
        ("async function () { return stock } // a comment", json!(7)),
    ] {
        assert_eq!(agent.evaluate(source), value, "{source}");
    }
}

fn values_that_json_lacks_are_described(agent: &Agent) {
    agent.open("navigation/second");
    for (source, value) in [
        ("undefined", json!(null)),
        ("NaN", json!("NaN")),
        ("[2n ** 64n]", json!(["18446744073709551616"])),
        ("new Map([['k', new Set([1])]])", json!({"k": [1]})),
        ("const ring = {}; ring.next = ring; ring", json!({"next": "[circular]"})),
        ("const twice = {}; [twice, twice]", json!([{}, {}])),
        ("document.querySelector('h1')", json!("<h1>Lighthouse</h1>")),
        (r"'a\ud800'", json!("a\u{fffd}")),
        (r"['a\ud800']", json!(["a\u{fffd}"])),
    ] {
        assert_eq!(agent.evaluate(source), value, "{source}");
    }
}

fn a_failing_script_runs_once_and_says_why(agent: &Agent) {
    agent.open("navigation/second");
    let failure = |source: &str| agent.refused("evaluate", json!({"expression": source}));
    failure("throw new RangeError('too far')").has("RangeError").has("too far");
    failure("Promise.reject('declined')").has("declined");
    failure("1 +* 2").has("not valid JavaScript");
    failure("hit('ran'); JSON.parse('{')").has("SyntaxError");
    agent.saw(&["ran"]);
}

fn a_huge_result_is_cut_and_still_json(agent: &Agent) {
    agent.open("navigation/second");
    let reply = agent.ok("evaluate", json!({"expression": "'\"x'.repeat(500000)"}));
    assert!(reply.text.chars().count() <= 20_000);
    assert_eq!(reply.json()["total_chars"], 1_000_000);
}

fn a_content_security_policy_does_not_stop_scripts(agent: &Agent) {
    let page = Route::body("<h1>Strict</h1>").header("content-security-policy", "default-src 'none'");
    agent.ok("goto", json!({"url": agent.site.route("/", page)})).has("Strict");
    assert_eq!(agent.evaluate("() => [document.querySelector('h1').textContent]"), json!(["Strict"]));
}

on_every_engine!(
    every_form_of_script_gives_its_value,
    values_that_json_lacks_are_described,
    a_failing_script_runs_once_and_says_why,
    a_huge_result_is_cut_and_still_json,
    a_content_security_policy_does_not_stop_scripts,
);
