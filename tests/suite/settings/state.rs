use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::{Agent, Route};

on_every_engine!(state_is_saved_cleared_and_loaded, a_bad_state_file_changes_nothing);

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

#[test]
fn a_cookie_that_loses_its_partition_is_named() {
    Agent::run("chromium", "a_cookie_that_loses_its_partition_is_named", |a| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cookie = |name, partition| json!({"name": name, "value": "1", "domain": "chat.test", "secure": true, "partitionKey": partition});
        let cookies = json!([cookie("widget", Some("https://shop.test")), cookie("plain", None)]);
        std::fs::write(&file, cookies.to_string()).unwrap();
        let loaded = a.ok("state", json!({"action": "load", "path": file.path()}));
        loaded
            .has("loaded 2 cookies")
            .has("1 cookie loaded without partitionKey")
            .has("widget")
            .lacks("plain");
    });
}
