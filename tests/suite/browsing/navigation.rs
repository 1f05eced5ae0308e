//! Opening URLs, and moving through history.

use serde_json::json;

use super::closed_port::ClosedPort;
use crate::harness::{Agent, Route};

fn goto_answers_with_a_status_line_and_the_tree(agent: &Agent) {
    let page = agent.open("navigation/second").has("heading \"Lighthouse\" level=1");
    let status = page.text.lines().next().unwrap();
    let rest = format!(" 200 \"Second stop\" {}", agent.site.fixture("navigation/second"));
    assert!(status.starts_with("tab_id=t") && status.ends_with(&rest), "{status}");
    page.has("button \"Light the lamp\" [e");
}

fn history_is_walked_to_both_ends(agent: &Agent) {
    agent.open("navigation/first");
    agent.ok("navigate", json!({"url": agent.site.fixture("navigation/second")}));
    agent.refused("forward", json!({})).has("history");
    agent.ok("back", json!({})).has("Harbour").lacks("Lighthouse");
    agent.refused("back", json!({})).has("history");
    agent.ok("forward", json!({})).has("Lighthouse");
}

fn a_page_that_comes_back_from_the_cache_counts_as_reached(agent: &Agent) {
    agent.open("navigation/first");
    let away = format!("{}/navigation/second.html", agent.site.away);
    agent.ok("goto", json!({"url": away}));
    let steps = ["back", "forward", "back", "forward", "back"].map(|tool| json!({"tool": tool}));
    agent.ok("batch", json!({"steps": steps})).has("1-5. done").has("Harbour");
}

fn history_holds_moves_within_a_document(agent: &Agent) {
    agent.open("navigation/first");
    agent.evaluate("window.kept = 1; history.pushState(null, '', '?step=2')");
    agent.ok("back", json!({})).lacks("step=2");
    agent.ok("forward", json!({})).has("step=2");
    let url = format!("{}?step=2#quay", agent.site.fixture("navigation/first"));
    agent.ok("goto", json!({"url": url})).has("#quay");
    assert_eq!(agent.evaluate("window.kept"), 1);
}

fn refresh_asks_the_server_again(agent: &Agent) {
    agent.ok("goto", json!({"url": agent.site.page("/tide", "Low tide")})).has("Low tide");
    agent.site.page("/tide", "High tide");
    agent.ok("refresh", json!({})).has("High tide").lacks("Low tide");
}

fn redirects_end_at_the_last_page(agent: &Agent) {
    let end = format!("{}/navigation/second.html", agent.site.away);
    let moved = agent.site.route("/moved", Route::body("").status(302).header("location", &end));
    agent.ok("goto", json!({"url": moved})).has(&end).has("Lighthouse");
    agent.open("navigation/scripted-redirect").has("Lighthouse").lacks("One moment");
}

fn urls_are_taken_as_people_type_them(agent: &Agent) {
    let (home, away) = (&agent.site.home, &agent.site.away);
    for (typed, opened) in [
        (home.replace("http://", ""), home),
        (away.replace("http://", ""), away),
        (format!(" \t{home}"), home),
        (away.to_uppercase(), away),
    ] {
        let page = agent.ok("goto", json!({"url": format!("{typed}/navigation/first.html?q=é ")}));
        page.has(&format!("{opened}/navigation/first.html?q=é")).has("Harbour");
    }
}

fn pages_without_a_server_open(agent: &Agent) {
    agent.ok("goto", json!({"url": "data:text/html,<h1>Inline</h1>"})).has("heading \"Inline\"");
    agent.ok("goto", json!({"url": "about:blank"})).has("about:blank").lacks("Inline");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("local.html");
    std::fs::write(&file, "<h1>On disk</h1>").unwrap();
    agent.ok("goto", json!({"url": format!("file://{}", file.display())})).has("heading \"On disk\"");
}

fn an_http_error_is_a_page_with_its_status(agent: &Agent) {
    let missing = agent.site.route("/missing", Route::body("<h1>Not stocked</h1>").status(404));
    agent.ok("goto", json!({"url": missing})).has(" 404 ").has("Not stocked");
    agent.ok("markdown", json!({})).has("404").has("Not stocked");
    let empty = agent.site.route("/empty", Route::body("").status(500));
    agent.ok("goto", json!({"url": empty})).has(" 500 ");
}

fn an_unreachable_host_fails_and_the_tab_carries_on(agent: &Agent) {
    let port = ClosedPort::reserve();
    agent.refused("goto", json!({"url": port.address})).has(&port.address);
    agent.open("navigation/first").has(" 200 ").has("Harbour");
}

fn an_answer_without_a_page_leaves_the_old_one(agent: &Agent) {
    agent.open("navigation/first");
    let nothing = agent.site.route("/nothing", Route::body("").status(204));
    agent.refused("goto", json!({"url": nothing})).has("204");
    agent.snapshot().has("Harbour");
}

fn a_redirect_loop_fails(agent: &Agent) {
    let url = agent.site.route("/loop", Route::body("").status(302).header("location", "/loop"));
    agent.refused("goto", json!({"url": url})).has(&url);
}

fn a_resource_that_never_arrives_is_named(agent: &Agent) {
    agent.site.route("/stuck.js", Route::body("").held());
    let url = agent.site.page("/", "<h1>Usable</h1><script async src=/stuck.js></script>");
    agent.ok("goto", json!({"url": url})).has("Usable").has("stuck.js");
}

on_every_engine!(
    goto_answers_with_a_status_line_and_the_tree,
    history_is_walked_to_both_ends,
    a_page_that_comes_back_from_the_cache_counts_as_reached,
    history_holds_moves_within_a_document,
    refresh_asks_the_server_again,
    redirects_end_at_the_last_page,
    urls_are_taken_as_people_type_them,
    pages_without_a_server_open,
    an_http_error_is_a_page_with_its_status,
    an_unreachable_host_fails_and_the_tab_carries_on,
    an_answer_without_a_page_leaves_the_old_one,
    a_redirect_loop_fails,
    a_resource_that_never_arrives_is_named,
);
