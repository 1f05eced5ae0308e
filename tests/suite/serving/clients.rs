use serde_json::json;

use super::remote::{Connected, Remote};
use crate::fronts::browser_process::Chromium;
use crate::harness::{Site, eventually};

fn tabs(client: &Connected) -> u64 {
    client.call("health", json!({})).json()["tabs"].as_u64().unwrap()
}

#[test]
fn a_clients_tabs_end_with_it_and_a_named_session_stays() {
    let (remote, site) = (Remote::start(&[]), Site::start());
    let (first, second) = (remote.connect(), remote.connect());
    first.call("goto", json!({"url": "about:blank"})).succeeded();
    first.call("goto", json!({"url": site.fixture("navigation/second"), "session": "shop"})).succeeded();
    second.call("snapshot", json!({"tab_id": "t1"})).failed();
    remote.send("DELETE /mcp", &[first.header()], "");
    eventually("the first client's tab closes", || (tabs(&second) == 1).then_some(()));
    second.call("snapshot", json!({"session": "shop"})).succeeded().has("Lighthouse");
}

#[test]
fn idle_clients_and_named_sessions_expire_but_a_listening_client_does_not() {
    let remote = Remote::start(&["--session-ttl", "2"]);
    let listening = remote.connect();
    let _stream = remote.send("GET /mcp", &[listening.header()], "");
    listening.call("goto", json!({"url": "about:blank"})).succeeded();
    listening.call("goto", json!({"url": "about:blank", "session": "shop"})).succeeded();
    let idle = remote.connect();
    idle.call("goto", json!({"url": "about:blank"})).succeeded();
    eventually("two tabs close", || (tabs(&listening) == 1).then_some(()));
    assert_eq!(remote.ask(&[idle.header()], "ping", json!({})).status, 404);
    listening.call("snapshot", json!({})).succeeded();
}

#[test]
fn in_the_users_browser_clients_share_the_logins_and_not_the_current_tab() {
    let site = Site::start();
    let browser =
        Chromium::start(&site.page("/", "<script>document.cookie = 'user=kim'; hit('in')</script>"));
    eventually("the user's page", || site.hits().pop());
    let remote = Remote::start(&["--cdp-url", &browser.socket]);
    let clients = [remote.connect(), remote.connect()];
    for (number, client) in clients.iter().enumerate() {
        client.call("goto", json!({"url": format!("{}/headers?{number}", site.home)})).has("user=kim");
    }
    for (number, client) in clients.iter().enumerate() {
        client.call("stats", json!({})).has(&format!("headers?{number}"));
    }
    clients[0].call("state", json!({"action": "clear"})).failed().has("new session");
}
