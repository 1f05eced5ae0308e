//! Refuses or loses the nth protocol message of a short script, for every n.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::browser_process::Chromium;
use crate::harness::{Client, Site, eventually};
use crate::relay::{Fault, Relay};

const PAGE: &str = "<button onclick=\"hit('pressed'); this.textContent = 'Done'\">Press</button>";
/// Most of a run's time is a wait for what was lost, so runs overlap.
const WORKERS: usize = 4;

fn script(client: &Client) {
    let site = Site::start();
    let opened = client.call("goto", json!({"url": site.page("/", PAGE)}));
    let clicked = client.call("click", json!({"name": "Press"}));
    assert!(!clicked.ok || site.hits() == ["pressed"], "a success that did not happen: {}", clicked.text);
    for reply in [&opened, &clicked, &client.call("close_session", json!({})).succeeded()] {
        assert!(!reply.text.is_empty() && !reply.text.contains("internal error"), "{}", reply.text);
    }
}

/// Takes faults from `next` until one lies past the script's end.
fn endure(fault_at: fn(usize) -> Fault, next: &AtomicUsize) {
    let browser = Chromium::start("about:blank");
    loop {
        let (relay, fault) = (Relay::start(&browser.socket), fault_at(next.fetch_add(1, Ordering::Relaxed)));
        let client = relay.client(&["--timeout", "2", "--session", "own"]);
        let health = || client.call("health", json!({})).json();
        let idle_tasks = health()["tasks"].as_u64().unwrap();
        relay.plan(Some(fault));
        script(&client);
        let is_past_end = relay.plan(None).is_some();
        eventually(&format!("recovery from {fault:?}"), || {
            client.call("state", json!({"action": "cookies"})).ok.then_some(())
        });
        client.call("close_session", json!({})).succeeded();
        // The connection has a reader, a writer and a heartbeat.
        let is_clean = || health()["tasks"].as_u64() <= Some(idle_tasks + 3) && health()["tabs"] == 0;
        eventually(&format!("no task is left by {fault:?}"), || is_clean().then_some(()));
        eventually(&format!("no tab is left by {fault:?}"), || (browser.tab_urls().len() == 1).then_some(()));
        assert!(client.finish().success());
        if is_past_end {
            return;
        }
    }
}

#[test]
fn every_refused_or_lost_message_ends_in_an_answer_and_leaks_nothing() {
    let _alone = crate::alone();
    for fault_at in [Fault::Refuse, Fault::Lose] {
        let next = AtomicUsize::new(0);
        std::thread::scope(|scope| (0..WORKERS).for_each(|_| drop(scope.spawn(|| endure(fault_at, &next)))));
        assert!(next.into_inner() > 30);
    }
}
