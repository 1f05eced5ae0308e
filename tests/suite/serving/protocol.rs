use serde_json::{Value, json};

use super::remote::{Remote, STREAMS};
use crate::harness::{Client, Reply, Route, Site, eventually};

const STATELESS: &str = "2026-07-28";

fn with_meta(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
    });
    params
}

fn ask_stateless(remote: &Remote, method: &str, params: Value) -> Value {
    let name = params["name"].as_str().unwrap_or_default().to_owned();
    let headers = [STREAMS, ("MCP-Protocol-Version", STATELESS), ("Mcp-Method", method), ("Mcp-Name", &name)];
    remote.ask(&headers[..if name.is_empty() { 3 } else { 4 }], method, with_meta(params)).message()
}

#[test]
fn a_client_is_given_an_id_and_held_to_it() {
    let remote = Remote::start(&[]);
    for version in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut response = remote.ask(&[STREAMS], "initialize", json!({"protocolVersion": version}));
        assert_eq!(response.message()["result"]["protocolVersion"], version);
    }
    let client = remote.connect();
    let mut plain = remote.ask(&[client.header()], "tools/list", json!({}));
    assert_eq!(plain.header("content-type"), Some("application/json"));
    assert_eq!(plain.message()["result"]["tools"][0]["name"], "goto");
    let pings =
        json!([{"jsonrpc": "2.0", "id": 7, "method": "ping"}, {"jsonrpc": "2.0", "id": 8, "method": "ping"}]);
    assert_eq!(remote.send("POST /mcp", &[client.header()], &pings.to_string()).message()[1]["id"], 8);
    for line in ["GET /mcp", "GET /sse"] {
        assert_eq!(
            remote.send(line, &[client.header()], "").header("content-type"),
            Some("text/event-stream")
        );
    }
    for (body, status) in [("{not json".into(), 400), ("{\"a\":1}".into(), 400), ("x".repeat(20 << 20), 413)]
    {
        assert_eq!(remote.send("POST /mcp", &[client.header()], &body).status, status);
    }
    assert_eq!(client.call("health", json!({})).json()["connected"], false);
    assert_eq!(remote.ask(&[], "tools/list", json!({})).status, 400);
    assert_eq!(remote.send("DELETE /mcp", &[client.header()], "").status, 204);
    assert_eq!(remote.ask(&[client.header()], "ping", json!({})).status, 404);
}

#[test]
fn a_stateless_client_is_told_its_session_and_shares_it_with_nobody() {
    let (remote, site) = (Remote::start(&[]), Site::start());
    let found = ask_stateless(&remote, "server/discover", json!({}));
    assert!(found["result"]["supportedVersions"].as_array().unwrap().contains(&json!(STATELESS)), "{found}");
    assert!(ask_stateless(&remote, "tools/list", json!({}))["result"]["ttlMs"].as_u64() > Some(0));
    let call = |tool, arguments| {
        Reply::of(&ask_stateless(&remote, "tools/call", json!({"name": tool, "arguments": arguments})))
    };
    let opened = call("goto", json!({"url": site.fixture("navigation/second")})).succeeded().text;
    let session = opened.split_once("session=\"").unwrap().1.split('"').next().unwrap();
    call("snapshot", json!({})).failed().has("named a session");
    call("snapshot", json!({"session": session})).succeeded().has("Lighthouse");
}

#[test]
fn standard_input_serves_a_stateless_client_too() {
    let client = Client::unintroduced(crate::harness::binary().arg("serve"));
    let ask = |method| client.request(method, with_meta(json!({}))).message()["result"].take();
    assert!(ask("server/discover")["instructions"].as_str().unwrap().contains("batch"));
    assert_eq!(ask("tools/list")["cacheScope"], "private");
}

#[test]
fn a_long_call_tells_its_progress_and_can_be_cancelled() {
    let (remote, site) = (Remote::start(&["--timeout", "600"]), Site::start());
    let client = remote.connect();
    client.call("goto", json!({"url": site.fixture("navigation/second")})).succeeded();
    let wait = json!({"name": "wait", "arguments": {"text": "never", "timeout_ms": 500_000}, "_meta": {"progressToken": "p"}});
    let mut waiting = remote.ask(&[client.header(), STREAMS], "tools/call", wait);
    assert_eq!(waiting.message()["params"]["progressToken"], "p");
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    assert_eq!(remote.send("POST /mcp", &[client.header()], &cancel.to_string()).status, 202);
    let snapshot = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "snapshot"}});
    Reply::of(&remote.send("POST /mcp", &[client.header()], &snapshot.to_string()).message())
        .has("Lighthouse");
}

#[test]
fn tabs_and_downloads_are_resources_of_their_own_client() {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::start());
    let remote = Remote::start(&["--output-dir", folder.path().to_str().unwrap()]);
    let (client, other) = (remote.connect(), remote.connect());
    let listed = || client.ask("resources/list", json!({}))["result"]["resources"].to_string();
    assert_eq!(listed(), "[]");
    client.call("goto", json!({"url": site.fixture("navigation/second")})).succeeded();
    let file = Route::body("a,b").header("content-disposition", "attachment; filename=\"tide table.csv\"");
    client.call("goto", json!({"url": site.route("/file", file)})).succeeded();
    client.call("open_tab", json!({"url": "about:blank"})).succeeded();
    eventually("the download", || listed().contains("jmcp://downloads/tide%20table.csv").then_some(()));
    for (uri, part) in [
        ("jmcp://tabs/t1/snapshot", "Lighthouse"),
        ("jmcp://tabs/t1/markdown", "Lighthouse"),
        ("jmcp://tabs/t1/network", "second.html"),
        ("jmcp://downloads/tide%20table.csv", "a,b"),
    ] {
        let read = client.ask("resources/read", json!({"uri": uri}));
        assert!(
            listed().contains(uri) && read["result"]["contents"][0]["text"].to_string().contains(part),
            "{read}"
        );
        assert!(other.ask("resources/read", json!({"uri": uri}))["error"].is_object());
    }
    assert_eq!(client.call("stats", json!({})).json()["tab_id"], "t2");
}

#[test]
fn a_prompt_takes_its_arguments() {
    let client = Client::serve(&[]);
    for prompt in client.request("prompts/list", json!({})).message()["result"]["prompts"].as_array().unwrap()
    {
        let get = |arguments| {
            client.request("prompts/get", json!({"name": prompt["name"], "arguments": arguments})).message()
        };
        assert!(
            get(json!({"url": "moss.test", "details": "Kim"}))["result"]
                .to_string()
                .contains("url: moss.test")
        );
        assert_eq!(get(json!({}))["error"]["message"], "url is required.");
    }
}
