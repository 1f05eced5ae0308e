use serde_json::json;

use super::remote::{Connected, Remote};
use crate::fronts::browser_process::Chromium;
use crate::harness::{Route, Site, eventually};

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

#[test]
fn a_clients_files_are_its_own_and_a_lost_download_is_a_failure() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let out = folder.path().join("out");
    let start = || Remote::start(&["--output-dir", out.to_str().unwrap()]);
    let open = |name: &str| json!({"url": format!("file://{}/{name}", out.display())});
    let file = site
        .route("/f", Route::body("Ann owes 7").header("content-disposition", "attachment; filename=a.txt"));
    let page = site.page("/", "<a href=/f>Get</a> <input type=file aria-label=File>");
    let remote = start();
    let (ann, bob) = (remote.connect(), remote.connect());
    ann.call("goto", json!({"url": file})).succeeded();
    ann.call("wait", json!({"loaded": true})).succeeded();
    ann.call("goto", open("a.txt")).succeeded().has("Ann owes 7");
    ann.call("markdown", json!({"path": "a.md"})).succeeded();
    ann.call("state", json!({"action": "save", "path": "own.json"})).succeeded();
    ann.call("state", json!({"action": "save", "path": "shop.json", "session": "shop"})).succeeded();
    ann.call("state", json!({"action": "load", "path": "shop.json"})).succeeded();
    std::fs::write(out.join("for-all.txt"), "").unwrap();
    bob.call("goto", json!({"url": page})).succeeded();
    bob.call("upload", json!({"name": "File", "paths": ["for-all.txt"]})).succeeded();
    for (tool, arguments) in [
        ("goto", open("a.txt")),
        ("goto", open("")),
        ("markdown", open("a.md")),
        ("upload", json!({"name": "File", "paths": ["a.txt"]})),
        ("upload", json!({"name": "File", "paths": ["."]})),
        ("state", json!({"action": "load", "path": "shop.json"})),
        ("flow", json!({"action": "run", "path": "own.json"})),
        ("markdown", json!({"path": "a.md"})),
    ] {
        bob.call(tool, arguments).failed().has("another client");
    }
    bob.call("markdown", json!({"path": "a.md", "overwrite": true})).succeeded();
    ann.call("markdown", open("a.md")).failed().has("another client");

    let restarted = start();
    let later = restarted.connect();
    later.call("state", json!({"action": "load", "path": "own.json"})).failed().has("another client");
    later
        .call("flow", json!({"action": "run", "path": "shop.json", "session": "shop"}))
        .lacks("another client");

    std::fs::remove_dir_all(&out).unwrap();
    std::fs::write(&out, "in the way").unwrap();
    let steps =
        json!([{"tool": "click", "args": {"name": "Get"}}, {"tool": "wait", "args": {"loaded": true}}]);
    bob.call("batch", json!({"steps": steps})).failed().has("could not be kept");
}
