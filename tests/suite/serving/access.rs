use serde_json::json;

use super::remote::Remote;
use crate::fronts::browser_process::Chromium;
use crate::harness::{Route, Site, binary, eventually};

const KEY: (&str, &str) = ("Authorization", "Bearer walnut");

#[test]
fn the_token_the_host_and_the_origin_are_checked() {
    let app = "http://localhost:5173";
    let remote = Remote::start(&[
        "--token",
        "walnut",
        "--allow-origin",
        "http://LOCALHOST:5173/",
        "--http-host",
        "jmcp.test",
    ]);
    for (headers, status) in [
        (vec![], 401),
        (vec![("Authorization", "Bearer wal")], 401),
        (vec![("Authorization", "Basic walnut")], 401),
        (vec![KEY], 200),
        (vec![KEY, ("Host", "jmcp.test:443")], 200),
        (vec![KEY, ("Host", "other.test")], 403),
        (vec![KEY, ("Origin", app)], 200),
        (vec![KEY, ("Origin", "http://localhost:5174")], 403),
        (vec![KEY, ("Origin", "null")], 403),
    ] {
        assert_eq!(remote.ask(&headers, "initialize", json!({})).status, status, "{headers:?}");
    }
    let refused = remote.ask(&[("Origin", app)], "initialize", json!({}));
    assert_eq!((refused.status, refused.header("access-control-allow-origin")), (401, Some(app)));
    assert_eq!(remote.send("GET /healthz", &[("Host", "probe.test")], "").status, 200);
}

#[test]
fn without_a_token_it_stays_on_loopback() {
    let remote = Remote::start(&["--http-addr", ":0"]);
    assert!(
        remote.address.starts_with("127.0.0.1:") && remote.said.contains("loopback only"),
        "{}",
        remote.said
    );
    assert_eq!(remote.ask(&[("Host", "rebound.test")], "initialize", json!({})).status, 403);
    for flags in [["--http-addr", "0.0.0.0:0"], ["--allow-origin", "*"]] {
        let refused = binary().args(["serve", "--transport", "http"]).args(flags).output().unwrap();
        assert!(
            refused.status.code() == Some(2) && String::from_utf8_lossy(&refused.stderr).contains("--token")
        );
    }
}

#[test]
fn files_are_confined_to_the_named_folders() {
    let (open, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let remote = Remote::start(&["--output-dir", open.path().to_str().unwrap()]);
    let client = remote.connect();
    client.call("screenshot", json!({"url": "about:blank", "path": other.path().join("a.png")})).failed();
    let manifest = concat!("file://", env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    client.call("goto", json!({"url": manifest})).failed().has("allowed folders");
    client.call("screenshot", json!({"url": "about:blank", "path": "a.png"})).succeeded();
    assert!(open.path().join("a.png").exists());
}

#[test]
fn a_worker_on_another_origin_opens_a_url_in_the_attached_browser() {
    let site = Site::start();
    site.route("/start", Route::body("").held());
    let browser = Chromium::start(&site.fixture("serving/in_browser_client"));
    let remote =
        Remote::start(&["--cdp-url", &browser.socket, "--token", "walnut", "--allow-origin", &site.home]);
    let errand =
        json!({"server": format!("http://{}/mcp", remote.address), "url": site.fixture("navigation/second")});
    site.route("/errand", Route::body(errand.to_string()));
    site.release();
    let answer = eventually("the worker's answer", || site.hits().pop());
    assert!(answer.contains("Lighthouse"), "{answer}");
    assert!(browser.get("/json/list").to_string().contains("navigation/second"));
}
