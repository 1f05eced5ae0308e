//! A browser that says odd things, or goes away.

use serde_json::{Value, json};

use crate::fronts::browser_process::Chromium;
use crate::fronts::relay::{Relay, Rewrite};
use crate::harness::{Client, Site, eventually};

fn through(rewrite: Rewrite, test: impl FnOnce(&Client)) {
    let (site, browser) = (Site::start(), Chromium::start("about:blank"));
    let relay = Relay::rewriting(&browser.socket, rewrite);
    let client = relay.client(&[]);
    client.call("goto", json!({"url": site.fixture("navigation/first")})).succeeded().has("Harbour");
    test(&client);
}

#[test]
fn unknown_and_malformed_messages_are_passed_over() {
    let with_noise = |text: String| {
        let mut message: Value = serde_json::from_str(&text).unwrap();
        let session = message["sessionId"].clone();
        let body = if message.get("result").is_some() { "result" } else { "params" };
        message[body]["addedLater"] = json!({"nested": [1]});
        message["addedLater"] = true.into();
        vec![
            json!({"method": "Future.happened", "sessionId": session, "params": {"id": 1}}).to_string(),
            json!({"method": "Network.loadingFinished", "sessionId": session, "params": [7]}).to_string(),
            json!({"method": "Page.frameNavigated", "sessionId": "unknown", "params": {}}).to_string(),
            json!({"id": 987_654_321, "result": {}}).to_string(),
            "{not JSON".into(),
            message.to_string(),
        ]
    };
    through(with_noise, |client| {
        client.call("click", json!({"name": "Onward"})).succeeded().has("Lighthouse");
    });
}

#[test]
fn a_lone_surrogate_costs_neither_a_reply_nor_an_event() {
    through(
        |text| vec![text.replace("MARK", r"\udc00")],
        |client| {
            let reply =
                client.call("evaluate", json!({"expression": "console.log('said MARK'); 'gave MARK'"}));
            assert_eq!(reply.json()["result"], "gave \u{fffd}");
            client.call("console", json!({})).has("said \u{fffd}");
        },
    );
}

#[test]
fn a_reply_of_100_megabytes_is_read() {
    let padded = |text: String| match text.strip_prefix('{') {
        Some(rest) if text.contains("heavy") => {
            vec![format!(r#"{{"padding":"{}",{rest}"#, "x".repeat(100 << 20))]
        }
        _ => vec![text],
    };
    through(padded, |client| {
        assert_eq!(client.call("evaluate", json!({"expression": "'heavy'"})).json()["result"], "heavy");
        client.call("snapshot", json!({})).succeeded().has("Harbour");
    });
}

#[test]
fn a_closed_connection_fails_pending_calls_and_the_next_goto_reconnects() {
    let (site, browser) = (Site::start(), Chromium::start("about:blank"));
    let relay = Relay::start(&browser.socket);
    // Longer than a test waits, so running out of time cannot pass for noticing.
    let client = relay.client(&["--timeout", "600"]);
    let url = site.fixture("navigation/first");
    let pending = ["one", "two"].map(|session| {
        client.call("goto", json!({"url": url, "session": session})).succeeded();
        client.begin("evaluate", json!({"expression": "hit(1); new Promise(() => {})", "session": session}))
    });
    eventually("both scripts run", || (site.hits().len() == 2).then_some(()));
    relay.cut();
    for call in pending {
        call.reply().failed().has("goto");
    }
    assert_eq!(client.call("health", json!({})).json()["connected"], false);
    client.call("goto", json!({"url": url, "session": "one"})).succeeded().has("Harbour");
    assert_eq!(relay.handshakes().len(), 2);
}
