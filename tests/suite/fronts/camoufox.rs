//! Launching Camoufox, speaking Juggler and leaving, against the scripted peer.

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

use super::camoufox_peer::{Peer, goto};
use crate::harness::{Client, eventually};

fn arguments(peer: &Peer) -> String {
    serde_json::from_value::<Vec<String>>(peer.launch()["arguments"].take()).unwrap().join(" ")
}

#[test]
fn it_starts_quiet_and_empty_on_a_pair_of_sockets() {
    let peer = Peer::new();
    let _client = peer.browse(&["--browser-arg=-extra"]);
    let line = arguments(&peer);
    assert!(
        line.starts_with(&format!("-no-remote -headless -profile {}/", peer.path("tmp").display())),
        "{line}"
    );
    assert!(line.ends_with("/profile -juggler-pipe -extra -silent"), "{line}");
    let launch = peer.launch();
    assert_eq!(launch["has_sockets"], true);
    for preference in [
        r#""browser.sessionhistory.max_entries", 50"#,
        r#""network.proxy.allow_hijacking_localhost", false"#,
        r#""toolkit.telemetry.enabled", false"#,
        r#""app.update.auto", false"#,
    ] {
        assert!(launch["user_js"].as_str().unwrap().contains(preference), "{preference}");
    }
    assert_eq!(peer.params_of("Browser.enable"), json!({"attachToDefaultContext": false}));
    assert!(peer.params_of("Browser.newPage")["browserContextId"].is_string());
    assert_eq!(peer.errors(), "");
}

#[test]
fn a_kept_profile_is_the_default_context_and_is_closed_in_order() {
    let peer = Peer::new();
    assert!(peer.browse(&["--profile", "kept", "--headed"]).finish().success());
    let line = arguments(&peer);
    assert!(line.starts_with("-no-remote -wait-for-browser -foreground -profile /"), "{line}");
    assert!(line.ends_with("/kept -juggler-pipe about:blank"), "{line}");
    assert_eq!(peer.params_of("Browser.enable"), json!({"attachToDefaultContext": true}));
    assert_eq!(peer.params_of("Browser.newPage"), json!({}));
    assert_eq!(peer.calls().last().unwrap()["method"], "Browser.close");
    assert_eq!(peer.errors(), "");
}

#[cfg(target_os = "linux")]
#[test]
fn it_is_found_where_it_was_fetched_or_the_error_says_how_to_fetch_it() {
    let peer = Peer::new();
    let serve = |path: std::ffi::OsString| {
        Client::start(
            peer.server()
                .args(["--engine", "camoufox"])
                .env("XDG_CACHE_HOME", peer.path("cache"))
                .env("PATH", path),
        )
    };
    goto(&serve(peer.path("nothing").into()), "first")
        .failed()
        .has("jmcp install camoufox")
        .has("camoufox fetch");
    let builds = peer.path("cache/camoufox/browsers/official");
    fs::create_dir_all(&builds).unwrap();
    std::os::unix::fs::symlink(peer.folder(), builds.join("152.0.4-beta.28")).unwrap();
    goto(&serve(std::env::var_os("PATH").unwrap()), "first").succeeded().has("Shown at");
}

#[test]
fn a_page_is_known_from_the_events_that_come_before_its_reply() {
    let peer = Peer::new();
    let client = Client::start(&mut peer.command(&[]));
    let open = |page| client.begin("open_tab", json!({"url": format!("http://127.0.0.1/{page}")}));
    for (sent, page) in [(open("one"), "one"), (open("two"), "two")] {
        let opened = sent.reply().succeeded().text;
        let tab = opened.split_whitespace().find_map(|word| word.strip_prefix("tab_id=")).unwrap();
        client.call("snapshot", json!({"tab_id": tab})).has(&format!("Shown at http://127.0.0.1/{page}"));
    }
    assert_eq!(client.call("list_tabs", json!({})).json()["tabs"].as_array().unwrap().len(), 2);
    assert_eq!(peer.errors(), "");
}

#[test]
fn a_process_switch_drops_the_ids_that_begin_again() {
    let peer = Peer::new();
    let client = peer.browse(&[]);
    // The second switch gives a new world the id of the last, and the page after it that of the first.
    for (page, world) in [("switch-1", "id-2"), ("switch-2", "id-2"), ("last", "id-4")] {
        goto(&client, page).succeeded().has(&format!("Shown at http://127.0.0.1/{page}"));
        assert_eq!(peer.params_of("Runtime.callFunction")["executionContextId"], world);
    }
    assert_eq!(peer.errors(), "");
}

#[test]
fn a_dialog_holds_its_call_until_it_is_answered() {
    let peer = Peer::new();
    let client = peer.browse(&[]);
    client.call("press", json!({"key": "F2"})).succeeded().has("For whom?");
    client.call("dialog", json!({"accept": false})).succeeded();
    assert_eq!(peer.params_of("Page.handleDialog")["accept"], false);
    client.call("press", json!({"key": "F2"})).succeeded().has("For whom?");
    client.call("dialog", json!({"accept": true, "text": "Ada"})).succeeded().has("first to Ada");
    assert_eq!(peer.errors(), "");
}

/// With every log on, into the file `log`.
fn logging(peer: &Peer, flags: &[&str]) -> Client {
    let log = File::create(peer.path("log")).unwrap();
    Client::start(peer.command(flags).args(["--log-level", "trace"]).stderr(log))
}

#[track_caller]
fn assert_echoed_but_not_logged(peer: &Peer, client: &Client, secrets: &[&str]) {
    client.finish();
    let log = fs::read_to_string(peer.path("log")).unwrap();
    for secret in secrets {
        assert!(peer.errors().contains(secret), "the peer never echoed {secret}");
        assert!(!log.contains(secret), "{log}");
    }
}

#[test]
fn an_echoed_error_leaks_no_cookie_and_no_typed_text() {
    let peer = Peer::new();
    let client = logging(&peer, &[]);
    goto(&client, "first").succeeded();
    let refused = |field: &str, tool, arguments: Value, secret| {
        peer.order(json!({"lacks": field}));
        client.call(tool, arguments).lacks(secret)
    };
    let cookie = json!({"name": "member", "value": "hush-cookie", "domain": "127.0.0.1", "path": "/"});
    peer.write("login.json", json!({"cookies": [cookie], "origins": []}).to_string());
    refused("cookies", "state", json!({"action": "load", "path": "login.json"}), "hush-cookie")
        .has("not taken");
    refused("keyCode", "press", json!({"key": "q"}), "KeyQ").failed().has("keyCode");
    peer.order(json!({}));
    client.call("press", json!({"key": "F2"})).succeeded();
    refused("promptText", "dialog", json!({"accept": true, "text": "hush-typed"}), "hush-typed")
        .failed()
        .has("promptText");
    assert_echoed_but_not_logged(&peer, &client, &["hush-cookie", "KeyQ", "hush-typed"]);
}

#[test]
fn the_last_words_of_a_failed_start_leak_no_parameters() {
    let peer = Peer::new();
    peer.order(json!({"lacks": "bypass"}));
    let client = logging(&peer, &["--proxy", "http://hush-host.localhost:9"]);
    goto(&client, "first").failed().lacks("hush-host");
    assert_echoed_but_not_logged(&peer, &client, &["hush-host"]);
}

fn is_running(pid: &Value) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

/// Ends the server of a browser that does not notice the end of its input.
fn assert_nothing_is_left_after(end: impl FnOnce(&Client)) {
    let peer = Peer::new();
    peer.order(json!({"hangs": true}));
    let client = peer.browse(&[]);
    let (pid, profile) = (peer.launch()["pid"].take(), peer.launch()["arguments"][3].take());
    let profile = std::path::Path::new(profile.as_str().unwrap());
    assert!(is_running(&pid) && profile.exists());
    end(&client);
    eventually("the browser and its profile go", || (!is_running(&pid) && !profile.exists()).then_some(()));
}

#[test]
fn nothing_is_left_after_the_input_ends() {
    assert_nothing_is_left_after(|client| assert!(client.finish().success()));
}

#[test]
fn nothing_is_left_after_the_server_is_killed() {
    assert_nothing_is_left_after(|client| client.process.lock().unwrap().kill().unwrap());
}

#[test]
fn a_browser_that_dies_is_replaced() {
    let peer = Peer::new();
    let client = peer.browse(&[]);
    let pid = peer.launch()["pid"].take();
    // SAFETY: kill has no preconditions, and the id is that of this test's peer, which is not yet reaped.
    unsafe { libc::kill(pid.as_i64().unwrap() as i32, libc::SIGKILL) };
    eventually("the loss", || (client.call("health", json!({})).json()["connected"] == false).then_some(()));
    goto(&client, "second").succeeded().has("Shown at http://127.0.0.1/second");
    assert_ne!(peer.launch()["pid"], pid);
}
