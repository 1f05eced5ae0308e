//! A browser with a `/tmp` of its own, as Ubuntu's snaps have.

use std::fs;

use serde_json::json;

use crate::fronts::browser_process::stand_in;
use crate::harness::{Client, Route, Site, eventually, serving};

fn files_cross_to_a_snap_and_back(engine: &str, program: &str) {
    // Not in /tmp itself, which the wrapper hides.
    let home = tempfile::tempdir_in("/var/tmp").unwrap();
    let commands = home.path().join("snap/bin");
    fs::create_dir_all(&commands).unwrap();
    let confined = r#"mount -t tmpfs tmpfs /tmp && TMPDIR=/tmp exec "$@""#;
    let script = format!(r#"exec unshare --map-root-user --mount sh -c '{confined}' sh {program} "$@""#);
    let mut command = serving(engine);
    command
        .args(["--browser-path", &stand_in(&commands, &script), "--output-dir"])
        .arg(home.path().join("out"));
    command.args((engine == "chromium").then_some("--browser-arg=--no-sandbox"));
    command.args((engine == "chromium").then(|| format!("--browser-arg={}", crate::harness::LOOPBACK_ONLY)));
    let (client, site) =
        (Client::start(command.env("HOME", home.path()).env("TMPDIR", "/tmp")), Site::start());

    site.route("/report.csv", Route::body("a,b").header("content-disposition", "attachment"));
    let page = "<a href=/report.csv>Report</a><input type=file aria-label=Scan onchange='files[0].text().then(hit)'>";
    client.call("goto", json!({"url": site.page("/", page)})).succeeded();
    let scan = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    fs::write(&scan, "ink").unwrap();
    client.call("upload", json!({"name": "Scan", "paths": [scan.path()]})).succeeded().has("sent as bytes");
    assert_eq!(eventually("the upload", || site.hits().pop()), "ink");
    client.call("click", json!({"name": "Report"})).succeeded();
    eventually("the download", || {
        fs::read(home.path().join("out/report.csv")).ok().filter(|bytes| bytes == b"a,b")
    });

    assert!(client.finish().success());
    assert_eq!(fs::read_dir(home.path().join("snap/browser/common")).unwrap().count(), 0);
}

#[test]
fn chromium() {
    files_cross_to_a_snap_and_back("chromium", r#""$chromium""#);
}

#[test]
fn firefox() {
    files_cross_to_a_snap_and_back("firefox", "$(command -v firefox-esr || command -v firefox)");
}
