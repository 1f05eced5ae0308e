//! What an MCP client sees.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Agent, Client, Site, binary, ref_of};

pub fn tools(client: &Client) -> Vec<Value> {
    client.request("tools/list", json!({})).message()["result"]["tools"].as_array().unwrap().clone()
}

fn assert_portable(schema: &Value, place: &str) {
    for keyword in ["$ref", "$defs", "$schema", "anyOf", "oneOf", "allOf", "const", "format"] {
        assert!(schema.get(keyword).is_none(), "{place} has {keyword}");
    }
    match schema["type"].as_str() {
        Some("array") => assert_portable(&schema["items"], place),
        Some("object") => {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                assert_portable(property, &format!("{place}.{name}"));
            }
            for name in schema["required"].as_array().into_iter().flatten() {
                assert!(schema["properties"].get(name.as_str().unwrap()).is_some(), "{place} lacks {name}");
            }
        }
        kind => {
            assert!(matches!(kind, Some("string" | "integer" | "number" | "boolean")), "{place}: {schema}")
        }
    }
}

#[test]
fn the_tool_list_is_small_and_portable() {
    let tools = tools(&Client::serve(&[]));
    let bytes = json!(tools).to_string().len();
    assert!((1..=40).contains(&tools.len()) && bytes <= 20_000, "{} tools in {bytes} bytes", tools.len());
    for tool in &tools {
        assert!(
            tool["inputSchema"]["type"] == "object" && tool["inputSchema"]["properties"].is_object(),
            "{tool}"
        );
        assert_portable(&tool["inputSchema"], tool["name"].as_str().unwrap());
    }
    let only_reads =
        |name| tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"]["readOnlyHint"] == true;
    assert_eq!(["snapshot", "list_tabs"].map(only_reads), [true; 2]);
    // These can open an address or write a file.
    assert_eq!(
        ["click", "evaluate", "markdown", "links", "search", "network_requests"].map(only_reads),
        [false; 6]
    );
}

#[test]
fn a_tool_that_is_not_offered_is_a_failed_call() {
    let client = Client::serve(&["--tools", "health,list-tabs"]);
    assert_eq!(tools(&client).iter().map(|tool| &tool["name"]).collect::<Vec<_>>(), ["list_tabs", "health"]);
    client.call("evaluate", json!({"expression": "1"})).failed().has("evaluate").has("list_tabs");
    assert!(client.call("health", json!({})).succeeded().result.get("structuredContent").is_none());
}

#[test]
fn garbage_is_answered_and_the_server_carries_on() {
    let mut server = binary().arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let request = |id, method, params| {
        json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
    };
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}});
    let health = |id, session: &str| {
        request(id, "tools/call", json!({"name": "health", "arguments": {"session": session}}))
    };
    let lines: [Vec<u8>; 9] = [
        request(1, "initialize", hello).into(),
        r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#.into(),
        b"\xff\xfe{{".into(),
        "".into(),
        "[1, 2]".into(),
        request(2, "no/such/method", json!({})).into(),
        health(3, &"x".repeat(5 << 20)).into(),
        health(4, "MARK").replace("MARK", r"\ud800").into(),
        health(5, "plain").into(),
    ];
    server.stdin.take().unwrap().write_all(&lines.join(&b'\n')).unwrap();
    let output = String::from_utf8(server.wait_with_output().unwrap().stdout).unwrap();
    let answers = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut codes: Vec<_> =
        answers.map(|answer| (answer["id"].as_u64(), answer["error"]["code"].as_i64())).collect();
    codes.sort();
    let refused = [(None, Some(-32700)), (None, Some(-32600))];
    let answered = [(1, None), (2, Some(-32601)), (3, Some(-32600)), (4, None), (5, None)];
    assert_eq!(codes, [&refused[..], &answered.map(|(id, code)| (Some(id), code))].concat());
}

#[test]
fn a_cancelled_call_frees_its_tab() {
    // Longer than a test waits, so only the cancellation can free the tab.
    let client = Client::serve(&["--timeout", "600"]).into();
    let agent = Agent { client, site: Site::start(), session: "cancelling".into() };
    agent.open("navigation/first");
    let endless = agent.begin("evaluate", json!({"expression": "hit('begun'); new Promise(() => {})"}));
    agent.saw(&["begun"]);
    agent.client.notify("notifications/cancelled", json!({"requestId": endless.id}));
    agent.snapshot().has("Harbour");
}

fn loosely_typed_arguments_are_understood(agent: &Agent) {
    let onward = ref_of(&agent.open("navigation/first").text, "Onward");
    for limit in [json!("1"), json!(1.0)] {
        let links =
            agent.ok("links", json!({"limit": limit, "url": "", "offset": null, "tab_id": ""})).json();
        assert_eq!(links["links"].as_array().unwrap().len(), 1);
    }
    agent.ok("snapshot", json!({"interactive": "true"})).has("Onward").lacks("Harbour");
    for spelling in [format!("@{onward}"), format!("[{onward}]")] {
        agent.ok("snapshot", json!({"ref": spelling, "selector": null})).has("Onward").lacks("new tab");
    }
    let steps = json!([{"tool": "click", "args": {"ref": onward}}]).to_string();
    agent.ok("batch", json!({"steps": steps})).has("Lighthouse");
    agent.client.call("snapshot", json!({"session": agent.session}).to_string().into()).has("Lighthouse");
}

on_every_engine!(loosely_typed_arguments_are_understood);
