use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::{Agent, Route};

on_every_engine!(state_is_saved_cleared_and_loaded, a_bad_state_file_changes_nothing);

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        every_storage_of_a_page_and_its_frame_is_kept,
        a_partitioned_cookie_keeps_its_partition
    );
}

fn visit(a: &Agent, origin: &str) -> (String, Value) {
    (
        a.ok("goto", json!({"url": format!("{origin}/headers")})).text,
        a.evaluate("localStorage.getItem('theme')"),
    )
}

/// The file is the same on every engine, which is why one engine's loads on another.
fn state_is_saved_cleared_and_loaded(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    let sign_in = Route::body("<script>localStorage.setItem('theme', 'dusk')</script>In")
        .header("set-cookie", "sid=hush; HttpOnly; SameSite=Lax; Path=/");
    a.ok("goto", json!({"url": a.site.route("/in", sign_in)}));
    a.ok("state", json!({"action": "cookies"})).has("sid").lacks("hush");
    a.ok("state", json!({"action": "save", "path": path}));
    let cookie = json!({
        "name": "sid", "value": "hush", "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true,
        "secure": false, "sameSite": "Lax",
    });
    let origin = json!({"origin": a.site.home, "localStorage": [{"name": "theme", "value": "dusk"}]});
    let saved: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!(saved, json!({"cookies": [cookie], "origins": [origin]}));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);

    a.ok("state", json!({"action": "clear"}));
    let (page, theme) = visit(a, &a.site.home);
    assert!(!page.contains("sid") && theme.is_null(), "{page} {theme}");

    a.ok("close_session", json!({}));
    a.refused("state", json!({"action": "save", "path": path})).has("holds a login");
    a.ok("state", json!({"action": "load", "path": path})).has("1 cookie");
    let (page, theme) = visit(a, &a.site.home);
    assert!(page.contains("sid=hush") && theme == "dusk", "{page} {theme}");
    let (page, theme) = visit(a, &a.site.away);
    assert!(!page.contains("sid") && theme.is_null(), "{page} {theme}");
    assert!(!a.site.requests().iter().any(|request| request.contains("robots")));
}

fn a_bad_state_file_changes_nothing(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let (cookies, other) = (folder.path().join("cookies.txt"), folder.path().join("package.json"));
    let good = "127.0.0.1\tFALSE\t/\tFALSE\t0\tlang\tpt\r\n127.0.0.1\tFALSE\t/\tFALSE\t1000\told\tx\r\n";
    std::fs::write(&cookies, format!("{good}broken\r\n")).unwrap();
    a.refused("state", json!({"action": "load", "path": cookies})).has("line 3");
    assert_eq!(a.ok("state", json!({"action": "cookies"})).json()["cookies"], json!([]));
    std::fs::write(&cookies, good).unwrap();
    a.ok("state", json!({"action": "load", "path": cookies})).has("1 cookie expired: \"old\"");
    assert!(visit(a, &a.site.home).0.contains("cookie: lang=pt"));

    std::fs::write(&other, "{\"name\": \"app\"}").unwrap();
    a.refused("state", json!({"action": "save", "path": other})).has("something else");
    assert_eq!(std::fs::read_to_string(other).unwrap(), "{\"name\": \"app\"}");
}

fn every_storage_of_a_page_and_its_frame_is_kept(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    let holds = |query: &str, in_page: &str, in_frame: &str| {
        let frames = ["@home", "@away"]
            .map(|origin| format!("<iframe src={origin}/web/stored_login.html{query}></iframe>"));
        a.ok("goto", json!({"url": a.site.page("/", &frames.concat())}));
        a.ok("wait", json!({"text": format!("127.0.0.1 holds {in_page}")}));
        a.ok("wait", json!({"text": format!("localhost holds {in_frame}")}));
    };
    let (page, frame, nothing) =
        ("58a 127.0.0.1 127.0.0.1", "58a localhost localhost", "undefined undefined undefined");
    holds("?in", page, frame);
    a.ok("state", json!({"action": "save", "path": path})).lacks("left_out");
    let saved: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!(saved["origins"][0]["indexedDB"][0]["stores"][0]["indexes"][0]["keyPath"], "name");
    a.ok("state", json!({"action": "clear"}));
    holds("", nothing, nothing);

    a.ok("close_session", json!({}));
    a.ok("state", json!({"action": "load", "path": path}))
        .has("the storage of 2 origins")
        .lacks("not loaded");
    holds("", page, frame);
    // What the frame stored is not that of its site as a page.
    a.ok("goto", json!({"url": format!("{}/web/stored_login.html", a.site.away)}));
    a.ok("wait", json!({"text": format!("localhost holds {nothing}")}));
}

fn a_partitioned_cookie_keeps_its_partition(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let (given, saved) = (folder.path().join("given.json"), folder.path().join("saved.json"));
    let cookie = |value, partition| json!({"name": "sid", "value": value, "domain": "chat.test", "secure": true, "sameSite": "None", "partitionKey": partition});
    let cookies = json!([cookie("widget", Some("https://shop.test")), cookie("Иван", None)]);
    std::fs::write(&given, cookies.to_string()).unwrap();
    a.ok("state", json!({"action": "load", "path": given})).has("loaded 2 cookies").lacks("partitionKey");
    a.ok("state", json!({"action": "save", "path": saved}));
    let saved: Value = serde_json::from_slice(&std::fs::read(&saved).unwrap()).unwrap();
    let mut found: Vec<_> = saved["cookies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["value"], it["partitionKey"]))
        .collect();
    found.sort();
    assert_eq!(found, [r#""widget" "https://shop.test""#, r#""Иван" null"#]);
}
