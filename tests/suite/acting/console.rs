//! The `console` tool.

use serde_json::json;

use crate::harness::{Agent, eventually};

on_every_engine!(
    messages_and_uncaught_errors_are_listed_with_their_source,
    level_and_limit_narrow_the_log,
    messages_of_a_cross_site_frame_are_listed,
    a_flooded_log_keeps_the_newest_and_counts_the_dropped,
);

fn messages_and_uncaught_errors_are_listed_with_their_source(a: &Agent) {
    a.open("effects/chatty");
    a.click("Fail");
    let log = a.ok("console", json!({})).has("kettle on 3").has("cups").has("warning \"low on milk\"").text;
    let last = log.lines().last().unwrap();
    assert!(last.starts_with("uncaught") && last.contains("pot overflowed"), "{log}");
    assert!(log.lines().all(|line| line.contains("chatty.html")), "{log}");
}

fn level_and_limit_narrow_the_log(a: &Agent) {
    a.open("effects/chatty");
    a.ok("console", json!({"level": "warning"})).has("low on milk").has("no biscuits").lacks("kettle");
    a.ok("console", json!({"limit": 1})).has("no biscuits").has("2 earlier").lacks("low on milk");
}

fn messages_of_a_cross_site_frame_are_listed(a: &Agent) {
    let url =
        a.site.page("/kitchen", "<title>Kitchen</title><iframe src='@away/effects/chatty.html'></iframe>");
    a.ok("goto", json!({"url": url}));
    a.click("Fail").has("pot overflowed");
    a.ok("console", json!({})).has("no biscuits");
}

fn a_flooded_log_keeps_the_newest_and_counts_the_dropped(a: &Agent) {
    a.open("effects/counter");
    a.evaluate("for (let n = 1; n <= 1050; n++) console.log('drip ' + n)");
    let whole = || Some(a.ok("console", json!({}))).filter(|log| log.text.contains("drip 1050"));
    eventually("the last message", whole).has("50 older messages dropped");
}
