//! Working in a browser that somebody else started.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::browser_process::Chromium;
use super::relay::Relay;
use crate::browsing::closed_port::ClosedPort;
use crate::harness::{Client, Route, Site, binary, eventually};

#[test]
fn every_spelling_of_the_address_reaches_the_browser() {
    let site = Site::start();
    let url = site.fixture("network/plain");
    let browser = Chromium::start(&url);
    let port = browser.port;
    let reaches = |command: &mut std::process::Command| {
        Client::start(command.arg("serve")).call("list_tabs", json!({})).succeeded().has(&url);
    };
    for spelling in [
        port.to_string(),
        format!("localhost:{port}"),
        format!("http://127.0.0.1:{port}/"),
        format!("ws://127.0.0.1:{port}"),
        browser.socket.clone(),
        browser.profile.path().display().to_string(),
    ] {
        reaches(binary().args(["--cdp-url", &spelling]));
    }
    reaches(binary().args(["--browser-url", &browser.socket]));
    reaches(binary().env("CDP_URL", &browser.socket));
    reaches(binary().env("JMCP_CDP_URL", &browser.socket));
}

#[test]
fn the_users_login_is_used_and_their_tab_is_left_alone() {
    let site = Site::start();
    let login = Route::body("<title>Inbox</title>").header("set-cookie", "member=yes");
    let (inbox, own) = (site.route("/inbox", login), site.fixture("network/plain"));
    let browser = Chromium::start(&inbox);
    let relay = Relay::start(&browser.socket);
    let client = relay.client(&[]);
    let tabs = || client.call("list_tabs", json!({})).succeeded().json()["tabs"].as_array().unwrap().clone();
    let theirs = eventually("the user's tab", || tabs().into_iter().find(|tab| tab["title"] == "Inbox"));
    let cookies_of = |session: &str| {
        client.call("goto", json!({"url": own, "session": session})).succeeded();
        client.call("evaluate", json!({"expression": "document.cookie", "session": session})).json()["result"]
            .clone()
    };
    assert_eq!(cookies_of(""), "member=yes");
    assert_eq!(cookies_of("guest"), "");
    assert_eq!(tabs().len(), 2);
    client.call("list_tabs", json!({"session": "guest"})).lacks(&inbox);

    let targets = browser.get("/json/list");
    let target = targets.as_array().unwrap().iter().find(|target| target["url"] == inbox).unwrap();
    for command in relay.commands() {
        assert_ne!(command["params"]["targetId"], target["id"], "{command}");
        assert!(command["method"] != "Target.setAutoAttach" || command["sessionId"].is_string(), "{command}");
    }

    client.call("snapshot", json!({"tab_id": theirs["tab_id"]})).succeeded().has("Inbox");
    client.call("goto", json!({"url": own})).succeeded();
    assert!(client.finish().success());
    eventually("only the user's tab is left", || (browser.tab_urls() == [inbox.as_str()]).then_some(()));
}

#[test]
fn a_browser_that_asks_its_user_is_asked_once() {
    let browser = Chromium::start("about:blank");
    let relay = Relay::start(&browser.socket);
    relay.hold_handshakes(true);
    let client = relay.client(&["--timeout", "0.5", "--cdp-header", "X-Ticket: 12"]);
    client.call("list_tabs", json!({})).failed().has("allow");
    client.call("goto", json!({"url": "about:blank"})).failed().has("allow");
    relay.hold_handshakes(false);
    eventually("a call that works", || client.call("list_tabs", json!({})).ok.then_some(()));
    let handshakes = relay.handshakes();
    assert!(handshakes.len() == 1 && handshakes[0].contains("x-ticket: 12"), "{handshakes:?}");
}

#[test]
fn a_tab_that_is_closed_while_it_opens_leaves_no_page() {
    let browser = Chromium::start("about:blank");
    let relay = Relay::start(&browser.socket);
    relay.hold_handshakes(true);
    let client = relay.client(&[]);
    let opening = client.begin("open_tab", json!({"url": "about:blank#mine"}));
    eventually("the handshake", || relay.handshakes().pop());
    client.call("close_tab", json!({})).succeeded();
    relay.hold_handshakes(false);
    opening.reply().failed();
    let was_sent = |method: &str| relay.commands().iter().any(|command| command["method"] == method);
    eventually("the page is made and closed", || {
        (was_sent("Target.createTarget") && browser.tab_urls() == ["about:blank"]).then_some(())
    });
    assert!(was_sent("Target.closeTarget"));
}

#[test]
fn a_silent_connection_is_named_and_made_again() {
    static IS_SILENT: AtomicBool = AtomicBool::new(false);
    let browser = Chromium::start("about:blank");
    let pass = |message| Vec::from_iter((!IS_SILENT.load(Ordering::Relaxed)).then_some(message));
    let relay = Relay::rewriting(&browser.socket, pass);
    let client = relay.client(&["--timeout", "4"]);
    let opens = || client.call("goto", json!({"url": "about:blank"})).ok.then_some(());
    eventually("a first page", opens);
    IS_SILENT.store(true, Ordering::Relaxed);
    client.call("snapshot", json!({})).failed().has("silent").lacks("script");
    let health = || client.call("health", json!({})).json();
    assert_eq!((&health()["connected"], &health()["connection"]), (&json!(false), &json!("silent")));
    eventually("the connection is given up", || (health()["tabs"] == 0).then_some(()));
    IS_SILENT.store(false, Ordering::Relaxed);
    eventually("a page in a new connection", opens);
    assert_eq!((relay.handshakes().len(), &health()["connected"]), (2, &json!(true)));
}

#[test]
fn an_address_without_a_browser_fails_and_launches_none() {
    let (port, site, folder) = (ClosedPort::reserve(), Site::start(), tempfile::tempdir().unwrap());
    site.page("/json/version", "<h1>A shop</h1>");
    for (address, cause) in [
        (port.address.as_str(), port.address.as_str()),
        (&site.home, "/json/version"),
        (folder.path().to_str().unwrap(), "DevToolsActivePort"),
        ("not an address", "--cdp-url"),
    ] {
        let client = Client::serve(&["--cdp-url", address]);
        client.call("goto", json!({"url": "about:blank"})).failed().has(cause);
        assert_eq!(client.call("health", json!({})).json()["connected"], false);
    }
}
