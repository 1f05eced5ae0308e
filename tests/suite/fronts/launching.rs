//! Starting a browser, and leaving nothing of it behind.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::browser_process::stand_in;
use crate::harness::{Client, Route, Site, binary, eventually};

#[test]
fn a_failed_launch_shows_the_browsers_words_and_is_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        r#"[ -e "$here/mended" ] && exec "$chromium" "$@"; echo 'libteapot.so is missing' >&2; exit 127"#;
    let client = Client::serve(&["--browser-path", &stand_in(folder.path(), script)]);
    client.call("goto", json!({"url": "about:blank"})).failed().has("libteapot.so is missing");
    std::fs::write(folder.path().join("mended"), "").unwrap();
    client.call("goto", json!({"url": "about:blank"})).succeeded();
}

#[test]
fn a_browser_that_is_not_there_is_named() {
    let client = Client::serve(&["--browser-path", "/no/such/browser"]);
    assert_eq!(client.call("health", json!({})).succeeded().json()["connected"], false);
    client.call("goto", json!({"url": "about:blank"})).failed().has("/no/such/browser").has("--browser-path");
}

#[test]
fn a_profile_keeps_cookies_across_runs() {
    let (site, profile) = (Site::start(), tempfile::tempdir().unwrap());
    let login = site.route("/login", Route::body("Welcome").header("set-cookie", "member=yes; Max-Age=3600"));
    let reader = site.page("/reader", "<script>document.write(`Cookies: ${document.cookie}`)</script>");
    let visit = |url: &str| {
        Client::serve(&["--profile", profile.path().to_str().unwrap()])
            .call("goto", json!({"url": url}))
            .succeeded()
    };
    visit(&login);
    visit(&reader).has("Cookies: member=yes");
}

/// Every process of a browser has its profile's path among its arguments.
fn runs_in(folder: &Path) -> bool {
    let listing = Command::new("ps").args(["-axww", "-o", "args"]).output().unwrap().stdout;
    String::from_utf8_lossy(&listing).contains(folder.to_str().unwrap())
}

/// Gives the server's temporary folder, once its browser has gone.
fn browse_and_end(end: impl FnOnce(&Client)) -> tempfile::TempDir {
    // jmcp passes over a temporary folder whose path is too long for a socket.
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let client = Client::start(binary().arg("serve").env("TMPDIR", folder.path()));
    client.call("goto", json!({"url": "about:blank"})).succeeded();
    assert!(runs_in(folder.path()));
    end(&client);
    eventually("the browser's end", || (!runs_in(folder.path())).then_some(()));
    folder
}

#[test]
fn nothing_is_left_after_the_input_ends() {
    let folder = browse_and_end(|client| assert!(client.finish().success()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn nothing_is_left_after_a_termination_signal() {
    let folder = browse_and_end(|client| {
        let mut server = client.process.lock().unwrap();
        // SAFETY: kill has no preconditions, and the id is that of a child that is not yet reaped.
        unsafe { libc::kill(server.id() as i32, libc::SIGTERM) };
        assert!(server.wait().unwrap().success());
    });
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_browser_ends_with_a_killed_server() {
    browse_and_end(|client| client.process.lock().unwrap().kill().unwrap());
}
