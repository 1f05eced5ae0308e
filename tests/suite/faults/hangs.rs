//! Pages that never stop.

use serde_json::json;

use crate::fronts::browser_process::Chromium;
use crate::harness::{Agent, Client, Site, eventually, serving};

with_every_engine!(a_looping_page_is_explained_and_holds_up_no_other);
on_every_engine!(floods_of_messages_and_requests_are_cut_and_say_so);

const SPINNER: &str = "<button onclick=\"hit('spinning'); for (;;);\">Spin</button>";

fn a_looping_page_is_explained_and_holds_up_no_other(engine: &str) {
    let (client, site) = (Client::start(serving(engine).args(["--timeout", "6"])), Site::start());
    let (calm, spinner) = (format!("{}/navigation/second.html", site.away), site.page("/", SPINNER));
    // On a busy machine the browser may take longer to start than a call may last.
    let open = |arguments: serde_json::Value| {
        eventually("the page opens", || Some(client.call("goto", arguments.clone())).filter(|reply| reply.ok))
    };
    open(json!({"url": calm, "session": "calm"}));
    for recovery in ["goto", "close_tab"] {
        open(json!({"url": spinner}));
        let spins = site.hits().len();
        let stuck = client.begin("click", json!({"name": "Spin"}));
        eventually("the loop begins", || site.hits().get(spins).cloned());
        client.call("snapshot", json!({"session": "calm"})).succeeded().has("Lighthouse");
        client.call("list_tabs", json!({})).succeeded().has(&spinner);
        if recovery == "close_tab" {
            client.call("close_tab", json!({})).succeeded();
            stuck.reply().failed().has("closed");
        } else {
            stuck.reply().failed().has("script is busy");
        }
        open(json!({"url": calm})).has("Lighthouse");
    }
}

fn floods_of_messages_and_requests_are_cut_and_say_so(a: &Agent) {
    a.open("navigation/second");
    a.evaluate("for (let i = 0; i < 1100; i++) console.log(i + 'y'.repeat(5000)); 0");
    let console = eventually("the last line", || {
        Some(a.ok("console", json!({}))).filter(|reply| reply.text.contains("1099y"))
    });
    assert!(console.has("older messages dropped").text.chars().count() <= 20_000);
    for _ in 0..21 {
        a.evaluate("Promise.all(Array.from({length: 50}, () => fetch('/n' + Math.random()))).then(() => 0)");
    }
    let log = eventually("the last request", || {
        Some(a.ok("network_requests", json!({})).json()).filter(|log| log["dropped"].as_u64() > Some(40))
    });
    assert_eq!(log["pagination"]["total"], 1000);
    a.snapshot().has("Lighthouse");
}

#[test]
fn endless_dialogs_end_with_their_tab_on_chromium() {
    endless_dialogs_end_with_their_tab("chromium");
}

#[test]
fn endless_dialogs_end_with_their_tab_on_firefox() {
    endless_dialogs_end_with_their_tab("firefox");
}

fn endless_dialogs_end_with_their_tab(engine: &str) {
    let (client, site) = (Client::start(&mut serving(engine)), Site::start());
    client
        .call("goto", json!({"url": site.page("/", "<script>for (;;) alert('Again')</script>")}))
        .has("Again");
    for _ in 0..5 {
        client.call("dialog", json!({"accept": true})).succeeded().has("Again");
    }
    client.call("close_tab", json!({})).succeeded();
    client.call("goto", json!({"url": site.fixture("navigation/second")})).succeeded().has("Lighthouse");
}

#[test]
fn a_users_frozen_tabs_hold_up_neither_listing_nor_opening() {
    let site = Site::start();
    site.page(
        "/frozen",
        "<title>Frozen</title><script>setTimeout(() => { hit('frozen'); for (;;); })</script>",
    );
    let browser = Chromium::start(&format!("{}/frozen", site.away));
    eventually("the tab freezes", || site.hits().pop());
    let client = Client::serve(&["--cdp-url", &browser.socket, "--timeout", "600"]);
    client.call("list_tabs", json!({})).succeeded().has("/frozen");
    client.call("goto", json!({"url": site.fixture("navigation/second")})).succeeded().has("Lighthouse");
}
