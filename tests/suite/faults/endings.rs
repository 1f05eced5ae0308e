//! The end of a browser, of a renderer, and of the server.

use serde_json::json;

use super::{descendants, have_ended, pid_of, send};
use crate::fronts::browser_process::Chromium;
use crate::harness::{Client, Site, binary, eventually, serving};

with_every_engine!(
    a_killed_browser_fails_its_calls_and_is_replaced,
    no_browser_or_profile_outlives_the_server
);

const FOREVER: &str = "hit('waiting'); new Promise(() => {})";

fn a_killed_browser_fails_its_calls_and_is_replaced(engine: &str) {
    // Longer than a test waits, so running out of time cannot pass for noticing.
    let (client, site) = (Client::start(serving(engine).args(["--timeout", "600"])), Site::start());
    let (first, second) = (site.fixture("navigation/first"), site.fixture("navigation/second"));
    client.call("goto", json!({"url": first, "session": "idle"})).succeeded();
    client.call("goto", json!({"url": first})).succeeded();
    client.call("open_tab", json!({"url": second})).succeeded();
    let pending = client.begin("evaluate", json!({"expression": FOREVER}));
    eventually("the script runs", || site.hits().pop());
    send(libc::SIGKILL, &descendants(&client, ""));
    pending.reply().failed().has(&format!("t3 ({second})"));
    client.call("snapshot", json!({"tab_id": "t2"})).failed().has(&format!("t2 ({first})"));
    client
        .call("goto", json!({"url": second}))
        .succeeded()
        .has("tab_id=t4")
        .has("Lighthouse")
        .lacks("exited");
    client.call("goto", json!({"url": second, "session": "idle"})).succeeded().has(&format!("t1 ({first})"));
}

fn no_browser_or_profile_outlives_the_server(engine: &str) {
    // The orderly endings share their way out, so the engine that is slow to start tries only one of them.
    let signals = [Some(libc::SIGKILL), Some(libc::SIGTERM), Some(libc::SIGINT), None];
    for signal in signals.into_iter().take(if engine == "firefox" { 2 } else { 4 }) {
        let folder = tempfile::tempdir().unwrap();
        let client = Client::start(serving(engine).env("TMPDIR", folder.path()));
        client.call("goto", json!({"url": "about:blank"})).succeeded();
        let family = descendants(&client, "");
        // A browser that hangs does not notice that its pipe has closed.
        send(libc::SIGSTOP, &descendants(&client, "--remote-debugging-pipe"));
        if let Some(signal) = signal {
            send(signal, &[pid_of(&client)]);
            client.process.lock().unwrap().wait().unwrap();
        }
        assert_eq!(client.finish().success(), signal != Some(libc::SIGKILL));
        eventually("the browser ends", || have_ended(&family));
        if signal == Some(libc::SIGKILL) {
            Client::start(serving(engine).env("TMPDIR", folder.path())).finish();
        }
        assert!(!family.is_empty() && folder.path().read_dir().unwrap().next().is_none(), "{signal:?}");
    }
}

#[test]
fn the_next_start_sweeps_an_abandoned_profile_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let start = || Client::start(binary().arg("serve").env("TMPDIR", folder.path()));
    let count = || folder.path().read_dir().unwrap().count();
    std::fs::create_dir(folder.path().join("jmcp-notes")).unwrap();
    let (living, killed) = (start(), start());
    living.call("goto", json!({"url": "about:blank"})).succeeded();
    let in_use = count();
    killed.call("goto", json!({"url": "about:blank"})).succeeded();
    let family = [descendants(&killed, ""), vec![pid_of(&killed)]].concat();
    send(libc::SIGKILL, &family);
    eventually("they end", || have_ended(&family));
    assert!(count() > in_use);
    start().finish();
    assert_eq!(count(), in_use);
    living.call("snapshot", json!({})).succeeded();
}

#[test]
fn an_attached_browser_and_its_tab_outlive_every_ending() {
    let browser = Chromium::start("about:blank");
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGKILL] {
        let client = Client::serve(&["--cdp-url", &browser.socket]);
        client.call("goto", json!({"url": "data:text/html,own", "session": "own"})).succeeded();
        send(signal, &[pid_of(&client)]);
        client.process.lock().unwrap().wait().unwrap();
        eventually("only the user's tab is left", || (browser.tab_urls() == ["about:blank"]).then_some(()));
    }
}

#[test]
fn a_crashed_renderer_fails_its_call_and_refresh_brings_the_page_back() {
    let (client, site) = (Client::serve(&["--timeout", "600"]), Site::start());
    let url = site.fixture("navigation/second");
    client.call("goto", json!({"url": url})).succeeded();
    let pending = client.begin("evaluate", json!({"expression": FOREVER}));
    eventually("the script runs", || site.hits().pop());
    send(libc::SIGKILL, &descendants(&client, "--type=renderer"));
    pending.reply().failed().has("crashed").has(&url);
    client.call("snapshot", json!({})).failed().has("crashed");
    client.call("refresh", json!({})).succeeded().has("Lighthouse");
}

#[test]
fn an_idle_browser_is_closed_only_without_tabs_and_its_cookies_are_kept() {
    let (client, site) = (Client::serve(&["--idle-timeout", "0.2"]), Site::start());
    let ticking = "<script>document.cookie = 'user=kim'; setInterval(hit, 100, 'tick')</script>";
    client.call("goto", json!({"url": site.page("/", ticking)})).succeeded();
    eventually("many idle periods pass", || site.hits().get(15).cloned());
    let family = descendants(&client, "");
    client.call("close_tab", json!({})).succeeded();
    eventually("the browser is closed", || have_ended(&family));
    client
        .call("goto", json!({"url": format!("{}/headers", site.home)}))
        .succeeded()
        .has("user=kim")
        .lacks("exited");
}
