//! What jmcp does for Lightpanda that other engines do themselves.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::relay::Relay;
use crate::harness::{Agent, Client, Route, Site, eventually, serving};

struct Server(Child, u16);

impl Server {
    fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new("lightpanda");
        command.args(["serve", "--host", "127.0.0.1", "--port", &port.to_string()]);
        command.env("LIGHTPANDA_DISABLE_TELEMETRY", "true").stdout(Stdio::null()).stderr(Stdio::null());
        let server = Self(command.spawn().expect("no Lightpanda is installed: run scripts/test"), port);
        eventually("its port", || TcpStream::connect(("127.0.0.1", port)).ok());
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn its_port_is_recognised_in_every_spelling_and_loads_frames_and_styles() {
    let (server, site) = (Server::start(), Site::start());
    site.route("/look.css", Route::body(".gone { display: none }").header("content-type", "text/css"));
    site.page("/inner", "<p>Framed words</p>");
    let url = site.page(
        "/",
        "<link rel=stylesheet href=/look.css><p class=gone>Unseen</p><iframe src=/inner></iframe>",
    );
    let port = server.1;
    for address in [port.to_string(), format!("http://127.0.0.1:{port}"), format!("ws://127.0.0.1:{port}")] {
        let client = Client::serve(&["--cdp-url", &address]);
        client.call("goto", json!({"url": url})).succeeded().has("Framed words").lacks("Unseen");
        assert_eq!(client.call("health", json!({})).json()["engine"], "lightpanda");
    }
}

#[test]
fn the_loss_of_the_server_names_the_tabs() {
    let (server, site) = (Server::start(), Site::start());
    let (client, url) = (Client::serve(&["--cdp-url", &server.1.to_string()]), site.page("/", "<p>Here</p>"));
    client.call("goto", json!({"url": url})).succeeded();
    drop(server);
    client.call("snapshot", json!({})).failed().has(&url);
}

#[test]
fn cookies_follow_a_session_from_tab_to_tab() {
    Agent::run("lightpanda", "cookies_in_step", |a| {
        let url = a.site.page("/", "<p>Plain</p>");
        let cookies = |tab: &serde_json::Value| {
            a.ok("evaluate", json!({"tab_id": tab, "expression": "document.cookie"})).json()["result"].clone()
        };
        let open = |url: &str| {
            a.ok("open_tab", json!({"url": url}));
            a.ok("stats", json!({})).json()["tab_id"].clone()
        };
        let first = open(&url);
        let second = open(&a.site.route("/in", Route::body("in").header("set-cookie", "badge=7; Path=/")));
        assert_eq!(cookies(&first), "badge=7");
        a.evaluate("document.cookie = 'badge=; Path=/; Max-Age=0'; document.cookie = 'shift=late; Path=/'");
        a.ok("close_tab", json!({"tab_id": first}));
        assert_eq!(cookies(&second), "shift=late");
    });
}

#[test]
fn a_dialog_takes_the_answer_that_was_given_ahead() {
    Agent::run("lightpanda", "dialog_ahead", |a| {
        let url = a.site.page("/", "<button onclick=\"hit(prompt('Which field?'))\">Ask</button>");
        a.ok("goto", json!({"url": url}));
        a.refused("click", json!({"name": "Ask"})).has("Which field?").has("in advance");
        a.ok("dialog", json!({"accept": true, "text": "North"})).has("next one");
        a.click("Ask").has("accepted").lacks("dismissed");
        a.ok("dialog", json!({"accept": false}));
        a.click("Ask").has("dismissed, as you had asked");
        a.saw(&["null", "North", "null"]);
    });
}

#[test]
fn a_question_that_nobody_answered_stops_a_batch() {
    Agent::run("lightpanda", "dialog_unanswered", |a| {
        let page = "<input aria-label=Herd oninput=\"window.asked ??= confirm('Rename it?')\">\
            <button onclick=\"hit('saved')\">Save</button>";
        a.ok("goto", json!({"url": a.site.page("/", page)}));
        let steps = json!([{"tool": "type", "args": {"name": "Herd", "text": "north"}},
{"tool": "click", "args": {"name": "Save"}}]);
        a.refused("batch", json!({"steps": steps})).has("Rename it?").has("in advance");
        a.saw(&[]);
    });
}

#[test]
fn a_popup_keeps_its_cookies_and_obeys_routes() {
    Agent::run("lightpanda", "moved_popups", |a| {
        let body = "<script>document.title = document.cookie</script><h1>Served</h1>";
        a.site.route("/served", Route::body(body).header("set-cookie", "seat=4; Path=/"));
        let page = "<a href=/served target=_blank>One</a> <a href=/mocked target=_blank>Two</a>";
        a.ok("goto", json!({"url": a.site.page("/", page)}));
        a.ok("route", json!({"pattern": "*/mocked", "action": "fulfill", "body": "Stand-in"}));
        let tabs = || a.ok("list_tabs", json!({})).json()["tabs"].clone();
        for (count, link, text) in [(1, "One", "Served"), (2, "Two", "Stand-in")] {
            a.ok("click", json!({"tab_id": tabs()[0]["tab_id"], "name": link}));
            let popup = eventually("the popup", || tabs().get(count).map(|tab| tab["tab_id"].clone()));
            a.ok("wait", json!({"tab_id": popup, "text": text}));
        }
        assert_eq!(tabs()[1]["title"], "seat=4");
    });
}

#[test]
fn what_it_cannot_do_is_refused_with_an_engine_that_can() {
    Agent::run("lightpanda", "refusals", |a| {
        a.open("effects/counter");
        a.refused("screenshot", json!({})).has("--engine chromium");
        a.refused("click", json!({"x": 5, "y": 5})).has("--engine chromium");
    });
    for flags in [&["--tree", "native"][..], &["--headed"]] {
        let client = Client::start(serving("lightpanda").args(flags));
        client.call("goto", json!({"url": "data:text/html,x"})).failed().has("--engine chromium");
    }
}

#[test]
fn every_command_it_gets_is_listed_in_protocol() {
    let (server, site) = (Server::start(), Site::start());
    let relay = Relay::start(&format!("ws://127.0.0.1:{}/", server.1));
    let client = relay.client(&[]);
    let set = site.page("/", "<button onclick=\"document.cookie = 'a=1'\">Set</button><button onclick=\"document.cookie = 'a=; max-age=0'\">Drop</button><a href=/ target=_blank>Again</a>");
    client.call("goto", json!({"url": set})).succeeded();
    client.call("dialog", json!({"accept": true, "text": "ahead"})).succeeded();
    client.call("click", json!({"name": "Set"})).succeeded();
    client.call("open_tab", json!({"url": set})).succeeded();
    client.call("click", json!({"name": "Drop"})).succeeded();
    client.call("click", json!({"name": "Again"})).succeeded();
    eventually("the popup", || client.call("list_tabs", json!({})).json()["tabs"].get(2).map(drop));
    client.call("refresh", json!({"tab_id": "t1"})).succeeded();
    let [own, shared] =
        [include_str!("../../../protocol/lightpanda.json"), include_str!("../../../protocol/cdp.json")]
            .map(|text| serde_json::from_str::<serde_json::Value>(text).unwrap()["commands"].take());
    let sent: Vec<_> =
        relay.commands().iter().map(|command| command["method"].as_str().unwrap().to_owned()).collect();
    let unlisted: Vec<_> =
        sent.iter().filter(|method| own.get(method).or(shared.get(method)).is_none()).collect();
    let unsent: Vec<_> = own.as_object().unwrap().keys().filter(|method| !sent.contains(method)).collect();
    assert!(unlisted.is_empty() && unsent.is_empty(), "not listed: {unlisted:?}; never sent: {unsent:?}");
}
