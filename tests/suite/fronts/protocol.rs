//! Holds `protocol/cdp.json` to what jmcp really sends, and to what the browser knows.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::browser_process::{Chromium, stand_in};
use super::mcp::tools;
use super::relay::Relay;
use crate::harness::{Client, Route, Site, eventually};
use crate::person::{Person, link_in};

const LISTED: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/protocol/cdp.json"));

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Calls the tools that change a session's settings, in a session of its own, and gives their names.
pub fn set_a_session_up(client: &Client, site: &Site) -> Vec<&'static str> {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    let keep = Route::body("In").header("set-cookie", "a=b").guarded("Basic YTpi");
    let calls = [
        ("goto", json!({"url": site.route("/keep", keep).replace("//", "//a:b@")})),
        ("pdf", json!({"path": folder.path().join("page.pdf")})),
        ("route", json!({"action": "block", "pattern": "/blocked"})),
        ("evaluate", json!({"expression": "Promise.allSettled([fetch('/blocked'), fetch('/headers')])"})),
        ("route", json!({"action": "clear"})),
        ("state", json!({"action": "save", "path": state})),
        ("state", json!({"action": "clear"})),
        ("state", json!({"action": "load", "path": state})),
        ("emulate", json!({"locale": "de", "timezone": "UTC", "user_agent": "Rover", "offline": false})),
        ("emulate", json!({"device": "phone", "location": "1,2", "headers": ["X-Barn: north"]})),
        ("click", json!({"name": "In"})),
        ("emulate", json!({"device": "desktop"})),
    ];
    let call = |(tool, mut arguments): (&'static str, Value)| {
        arguments["session"] = "set up".into();
        client.call(tool, arguments).succeeded();
        tool
    };
    calls.map(call).into()
}

/// Calls every tool, in the ways that need a command of their own.
fn use_every_tool(client: &Client, site: &Site) {
    let mut unused: BTreeSet<String> =
        tools(client).iter().map(|tool| tool["name"].as_str().unwrap().into()).collect();
    let mut call = |tool: &str, arguments| {
        unused.remove(tool);
        let reply = client.call(tool, arguments);
        assert!(reply.ok, "{tool} failed: {}", reply.text);
        reply
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let users_tab = call("list_tabs", json!({})).json()["tabs"][0]["tab_id"].clone();
    call("snapshot", json!({"tab_id": users_tab}));
    call("goto", json!({"url": site.page("/large", &"<p>Filler <a href=#>link</a></p>".repeat(3000))}));
    call("extract", json!({"selector": "p", "limit": 1}));
    call("markdown", json!({"url": site.page("/small", "<p>Small</p>"), "crawl": 1}));
    call("audit", json!({"checks": ["errors"]}));
    let person = Person::at(&link_in(&call("handoff", json!({"message": "Look"})).text));
    person.awaits_control("/large");
    person.clicks("Done");
    call("wait", json!({}));
    call("flow", json!({"action": "start"}));
    call("navigate", json!({"url": site.fixture("network/every-command")}));
    for tool in
        ["back", "forward", "refresh", "markdown", "links", "console", "stats", "health", "capabilities"]
    {
        call(tool, json!({}));
    }
    call("type", json!({"name": "Note", "text": "naïve ☃"}));
    call("press", json!({"key": "Meta+a"}));
    call("select", json!({"name": "Size", "values": ["Large"]}));
    call("upload", json!({"name": "Attachment", "paths": [file.path()]}));
    call("hover", json!({"name": "Card"}));
    call("drag", json!({"name": "Card", "to_name": "Tray"}));
    call("wait", json!({"text": "Dropped"}));
    call("click", json!({"name": "Ask"}));
    call("dialog", json!({"accept": true, "text": "Answered"}));
    call("batch", json!({"steps": [{"tool": "click", "args": {"name": "Popup"}}]}));
    call("scroll", json!({"direction": "down"}));
    call("screenshot", json!({"format": "jpeg", "name": "Note"}));
    call(
        "evaluate",
        json!({"expression": "fetch('/post', {method: 'POST', body: 'x'.repeat(1e5)}).then((r) => r.text())"}),
    );
    let post = call("network_requests", json!({"filter": "/post"})).json()["requests"][0]["id"].clone();
    call("network_requests", json!({"id": post}));
    call("evaluate", json!({"expression": "fetch('/').then(() => { hit('spinning'); for (;;); }); 0"}));
    eventually("the page hangs", || site.hits().pop());
    call("goto", json!({"url": site.fixture("network/plain")}));
    call("scroll", json!({"direction": "down"}));
    call("emulate", json!({"color_scheme": "dark"}));
    call("route", json!({"action": "clear"}));
    call("close_tab", json!({}));
    call("search", json!({"text": "moss"}));
    call("open_tab", json!({"url": "about:blank", "session": "other"}));
    call("close_session", json!({"session": "other"}));
    // verify sends nothing to this browser.
    for tool in set_a_session_up(client, site).into_iter().chain(["verify"]) {
        unused.remove(tool);
    }
    assert!(unused.is_empty(), "this test does not call {unused:?}");
}

fn commands_to_an_attached_browser() -> Vec<Value> {
    let site = Site::start();
    let browser = Chromium::start("about:blank");
    let relay = Relay::start(&browser.socket);
    let search = format!("{}?q={{query}}", site.fixture("reading/results"));
    use_every_tool(&relay.client(&["--viewport", "900x700", "--search-url", &search]), &site);
    relay.commands()
}

/// A launched browser reads its commands from descriptor 3, each ended by a zero byte.
fn commands_to_a_launched_browser() -> Vec<Value> {
    let (folder, profile) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let recorder =
        stand_in(folder.path(), r#"exec "$chromium" "$@" 3< <(exec tee "$here/sent" <&3 4>&- 2>&-)"#);
    let client = Client::serve(&[
        "--browser-path",
        &recorder,
        "--ignore-https-errors",
        "--read-only",
        "--profile",
        profile.path().to_str().unwrap(),
    ]);
    let site = Site::start();
    let script =
        Route::body("fetch('/hit?v=' + self.constructor.name)").header("content-type", "text/javascript");
    site.route("/worker.js", script);
    let workers = "<script>new Worker('/worker.js'); navigator.serviceWorker.register('/worker.js')</script>";
    client.call("goto", json!({"url": site.page("/", workers)})).succeeded();
    eventually("both workers run", || (site.hits().len() == 2).then_some(()));
    client.finish();
    let sent = std::fs::read_to_string(folder.path().join("sent")).unwrap();
    sent.split_terminator('\0').map(|command| serde_json::from_str(command).unwrap()).collect()
}

#[test]
fn the_listed_commands_are_the_ones_sent() {
    let listed: Value = serde_json::from_str(LISTED).unwrap();
    let mut sent = [commands_to_an_attached_browser(), commands_to_a_launched_browser()].concat();
    // This one only asks whether the browser is Lightpanda, and stands in lightpanda.json.
    sent.retain(|command| command["method"] != "LP.version");
    let mut wrong = BTreeSet::new();
    for command in &sent {
        let method = command["method"].as_str().unwrap();
        let Some(entry) = listed["commands"].get(method) else {
            wrong.insert(format!("{method} is not listed"));
            continue;
        };
        let names = command["params"].as_object().into_iter().flat_map(|params| params.keys());
        let unlisted = names.filter(|name| !items(&entry["params"]).any(|listed| listed == *name));
        wrong.extend(unlisted.map(|name| format!("{method}: {name} is not listed")));
    }
    let methods = listed["commands"].as_object().unwrap().keys();
    let unsent = methods.filter(|method| !sent.iter().any(|command| command["method"] == **method));
    wrong.extend(unsent.map(|method| format!("{method} is never sent")));
    assert!(wrong.is_empty(), "protocol/cdp.json: {wrong:#?}");
}

#[test]
fn the_browser_knows_every_listed_name() {
    let listed: Value = serde_json::from_str(LISTED).unwrap();
    let known = Chromium::start("about:blank").get("/json/protocol");
    let mut unknown = Vec::new();
    for kind in ["commands", "events"] {
        for (method, entry) in listed[kind].as_object().unwrap() {
            let (domain, name) = method.split_once('.').unwrap();
            let domain = items(&known["domains"]).find(|other| other["domain"] == domain);
            let Some(definition) =
                domain.and_then(|domain| items(&domain[kind]).find(|other| other["name"] == name))
            else {
                unknown.push(method.clone());
                continue;
            };
            for (ours, theirs) in [("params", "parameters"), ("result", "returns")] {
                let is_known =
                    |field: &Value| items(&definition[theirs]).any(|other| other["name"] == *field);
                unknown.extend(
                    items(&entry[ours])
                        .filter(|field| !is_known(field))
                        .map(|field| format!("{method} {field}")),
                );
            }
        }
    }
    assert!(unknown.is_empty(), "the browser does not know {unknown:#?}");
}

#[test]
fn an_event_with_missing_null_and_mistyped_fields_is_still_read() {
    let damage = |text: String| {
        let mut message: Value = serde_json::from_str(&text).unwrap();
        match message["method"].as_str() {
            Some("Runtime.consoleAPICalled") => {
                message["params"]["stackTrace"] = json!([7]);
                message["params"]["args"][0]["description"] = Value::Null;
                message["params"].as_object_mut().unwrap().remove("type");
            }
            Some("Network.responseReceived") => {
                message["params"]["response"]["headers"] = "none".into();
                message["params"]["response"]["mimeType"] = json!({"odd": true});
            }
            _ => {}
        }
        vec![message.to_string()]
    };
    let (site, browser) = (Site::start(), Chromium::start("about:blank"));
    let relay = Relay::rewriting(&browser.socket, damage);
    let client = relay.client(&[]);
    let url = site.page("/logs", "<p>Tide</p><script>console.log('low water')</script>");
    client.call("goto", json!({"url": url})).succeeded().has("Tide");
    client.call("console", json!({})).has("low water");
    let requests = client.call("network_requests", json!({"filter": "/logs"})).json();
    assert_eq!(requests["requests"][0]["status"], 200, "{requests}");
}
