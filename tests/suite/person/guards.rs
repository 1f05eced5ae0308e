//! Who can reach the view.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{hand_over, link_in};
use crate::harness::{Agent, Site, binary, serving};
use crate::web::show;

/// The whole response. `headers` replace the usual `Host`.
fn ask(method: &str, link: &str, headers: Option<&str>, body: &str) -> String {
    let url = url::Url::parse(link).unwrap();
    let mut socket = TcpStream::connect(url.authority()).unwrap();
    let headers = headers.map_or(format!("Host: {}", url.authority()), String::from);
    write!(
        socket,
        "{method} {} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        url.path(),
        body.len()
    )
    .unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn the_view_needs_its_key_host_and_origin_and_is_closed_to_driven_tabs() {
    Agent::run("chromium", "view-guards", |a| {
        show(a, "<p>Other</p>");
        let other = a.ok("stats", json!({})).json()["tab_id"].take();
        let held = a.open_tab("navigation/first");
        let link = hand_over(a, "Help");
        let own = link.split('/').nth(2).unwrap();
        let orders = |tab: &Value, kind| json!({"tab": tab, "orders": [{"kind": kind}]}).to_string();
        let (address, done) = (format!("{link}orders"), orders(&held.as_str().into(), "done"));
        assert!(ask("GET", &link, None, "").contains("frame-ancestors 'none'"));
        assert!(ask("GET", &link.replace("/view/", "/view/0"), None, "").starts_with("HTTP/1.1 404"));
        for headers in ["Host: rebound.example".into(), format!("Host: {own}\r\nOrigin: {}", a.site.home)] {
            assert!(ask("POST", &address, Some(&headers), &done).starts_with("HTTP/1.1 403"), "{headers}");
        }
        ask("POST", &address, None, &orders(&other, "take"));
        a.refused("goto", json!({"url": link, "tab_id": other})).has("for a person");
        show(a, &format!("<a href={link}>On</a>"));
        a.refused("click", json!({"name": "On"})).has("for a person");
        show(a, "<p>Away again</p>").has("Away again");
        a.ok("wait", json!({"tab_id": held, "timeout_ms": 1})).has("still has");
        assert!(ask("POST", &address, None, &done).starts_with("HTTP/1.1 204"));
        assert!(ask("GET", &link, None, "").starts_with("HTTP/1.1 404"));
    });
}

#[test]
fn with_a_token_the_view_is_served_beside_mcp() {
    let mut command = binary();
    command.args([
        "serve",
        "--transport",
        "http",
        "--http-addr",
        "127.0.0.1:0",
        "--token",
        "sesame",
        "--view",
    ]);
    let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
    let said: Vec<_> =
        BufReader::new(server.stderr.take().unwrap()).lines().take(2).map(Result::unwrap).collect();
    let link = link_in(&said[1]);
    let answers = [
        ask("GET", &link, None, ""),
        ask("GET", &link, Some("Host: rebound.example"), ""),
        ask("GET", &link.replace("/view/", "/other/"), None, ""),
    ];
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(said[0].contains(link.split("/view/").next().unwrap()), "{said:?}");
    assert_eq!(answers.map(|answer| answer[9..12].to_owned()), ["200", "403", "401"]);
}

#[test]
fn a_client_that_opens_urls_is_asked_to_offer_the_link() {
    let site = Site::start();
    let mut server = serving("chromium").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut messages = output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {"url": {}}}, "clientInfo": {"name": "test", "version": "1"}});
    for (id, method, params) in [
        (1, "initialize", hello),
        (2, "tools/call", json!({"name": "goto", "arguments": {"url": site.page("/", "Hi")}})),
    ] {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
            .unwrap();
        messages.find(|message| message["id"] == id).unwrap();
    }
    let handoff = json!({"name": "handoff", "arguments": {"message": "Sign in"}});
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": handoff}))
        .unwrap();
    let asked = messages.find(|message| message["method"] == "elicitation/create").unwrap();
    assert_eq!((&asked["params"]["mode"], &asked["params"]["message"]), (&json!("url"), &json!("Sign in")));
    assert!(ask("GET", asked["params"]["url"].as_str().unwrap(), None, "").starts_with("HTTP/1.1 200"));
    drop(input);
    server.wait().unwrap();
}
