//! The request log.

use serde_json::{Value, json};

use super::closed_port::ClosedPort;
use crate::harness::{Agent, Reply, Route, eventually};

/// The requests that match, once `count` of them have ended.
fn ended(agent: &Agent, filter: &str, count: usize) -> Vec<Value> {
    eventually(&format!("{count} ended requests for {filter}"), || {
        let log = agent.ok("network_requests", json!({"filter": filter})).json();
        let rows = log["requests"].as_array().unwrap().clone();
        (rows.len() == count && rows.iter().all(|row| row["ms"].is_number())).then_some(rows)
    })
}

fn detail(agent: &Agent, filter: &str) -> Reply {
    agent.ok("network_requests", json!({"id": ended(agent, filter, 1)[0]["id"]}))
}

fn fetch(agent: &Agent, url: &str, options: Value) {
    agent.evaluate(&format!("fetch({}, {options}).then((r) => r.text(), String)", json!(url)));
}

fn each_hop_of_a_redirect_is_a_request(agent: &Agent) {
    let end = agent.site.route("/hop/end", Route::body("0123456789"));
    let start = agent.site.route("/hop/start", Route::body("").status(301).header("location", &end));
    agent.ok("goto", json!({"url": start}));
    let rows = ended(agent, "/hop/", 2);
    let brief = |row: &Value| json!([row["method"], row["url"], row["status"], row["type"]]);
    assert_eq!(brief(&rows[0]), json!(["GET", start, 301, "document"]));
    assert_eq!(brief(&rows[1]), json!(["GET", end, 200, "document"]));
    assert_eq!(rows[1]["size"], 10);
    detail(agent, "/hop/start").lacks("0123456789");
}

fn failed_requests_can_be_picked_out(agent: &Agent) {
    let port = ClosedPort::reserve();
    agent.open("network/plain");
    fetch(agent, "/absent", json!({}));
    fetch(agent, &format!("http://{}/", port.address), json!({}));
    let rows = ended(agent, "failed", 2);
    assert_eq!(rows[0]["status"], 404);
    assert!(rows[1]["status"].is_null() && rows[1]["error"].is_string(), "{}", rows[1]);
    let second = agent.ok("network_requests", json!({"filter": "failed", "offset": 1, "limit": 1})).json();
    assert_eq!(second["requests"], json!([rows[1]]));
}

fn a_request_has_its_headers_and_both_bodies(agent: &Agent) {
    agent.site.route("/order", Route::body("accepted ✓").header("content-type", "text/plain; charset=utf-8"));
    agent.open("network/plain");
    fetch(agent, "/order", json!({"method": "POST", "body": "two pears", "headers": {"x-till": "till-4"}}));
    let order = detail(agent, "/order").has("till-4").has("text/plain; charset=utf-8").json();
    assert_eq!(order["request_body"], "two pears");
    assert_eq!(order["response_body"], "accepted ✓");
}

fn long_and_binary_bodies_stay_within_an_answer(agent: &Agent) {
    agent.site.route("/long", Route::body("a \"line\"\n".repeat(9000)));
    agent
        .site
        .route("/blob", Route::body([0, 159, 146, 150]).header("content-type", "application/octet-stream"));
    agent.open("network/plain");
    fetch(agent, "/long", json!({"method": "POST", "body": "sent ".repeat(20_000)}));
    fetch(agent, "/blob", json!({}));
    assert!(detail(agent, "/long").has("sent sent").has("offset=").text.chars().count() <= 20_000);
    detail(agent, "/blob").has("4 bytes");
}

fn credentials_are_masked_wherever_they_travel(agent: &Agent) {
    let answer =
        Route::body(r#"{"access_token":"hush-1","plan":"basic"}"#).header("set-cookie", "sid=hush-2");
    agent.site.route("/login", answer);
    agent.open("network/plain");
    agent.evaluate("document.cookie = 'earlier=hush-3; path=/'");
    let headers = json!({"authorization": "Bearer hush-4"});
    let options = json!({"method": "POST", "body": "user=clerk&password=hush-5", "headers": headers});
    fetch(agent, "/login?api_key=hush-6&lang=cy", options);
    let login = eventually("the cookie headers", || {
        Some(detail(agent, "/login"))
            .filter(|login| login.text.contains("earlier=") && login.text.contains("sid="))
    });
    login.has("user=clerk").has("basic").has("lang=cy").lacks("hush");
    agent.ok("network_requests", json!({})).has("/login").lacks("hush");
}

fn addresses_are_readable_and_match_in_either_spelling(agent: &Agent) {
    let (encoded, readable) = ("/%D1%91%D0%B6?q=%E5%8C%97%E4%BA%AC%20a", "/ёж?q=北京%20a");
    let page = format!("<a href='{encoded}'>On</a>");
    agent.ok("goto", json!({"url": agent.site.page("/", &page)}));
    let link = agent.ok("links", json!({})).json()["links"][0]["url"].take();
    assert_eq!(link, format!("{}{readable}", agent.site.home));
    agent.ok("markdown", json!({})).has(&format!("[On]({}{readable})", agent.site.home));
    fetch(agent, &format!("{encoded}&token=%D1%82%D1%81%D1%81"), json!({}));
    for filter in ["/ЁЖ", "%d1%91%d0%b6?q=北"] {
        assert_eq!(ended(agent, filter, 1)[0]["url"], format!("{}{readable}&token=***", agent.site.home));
    }
    agent.ok("route", json!({"action": "fulfill", "pattern": "/ёж?q=北京", "body": "Canned hedgehog"}));
    agent.ok("goto", json!({"url": link})).has("Canned hedgehog").has(readable);
    for url in [encoded, readable] {
        agent.ok("wait", json!({"url": url}));
    }
    agent.ok("list_tabs", json!({})).has(readable);
}

fn requests_of_cross_site_frames_and_workers_are_logged(agent: &Agent) {
    agent.site.route("/from-frame", Route::body("frame's answer"));
    agent.site.route("/from-worker", Route::body("worker's answer"));
    let worker = Route::body("fetch('/from-worker').then((r) => r.text())");
    agent.site.route("/worker.js", worker.header("content-type", "text/javascript"));
    agent.site.page("/frame", "<script>fetch('/from-frame').then((r) => r.text())</script>");
    let html = "<iframe src=@away/frame></iframe><script>window.kept = new Worker('/worker.js')</script>";
    agent.ok("goto", json!({"url": agent.site.page("/", html)}));
    detail(agent, "/from-frame").has("frame's answer");
    detail(agent, "/from-worker").has("worker's answer");
}

on_every_engine!(
    each_hop_of_a_redirect_is_a_request,
    failed_requests_can_be_picked_out,
    a_request_has_its_headers_and_both_bodies,
    long_and_binary_bodies_stay_within_an_answer,
    credentials_are_masked_wherever_they_travel,
    addresses_are_readable_and_match_in_either_spelling,
    requests_of_cross_site_frames_and_workers_are_logged,
);
