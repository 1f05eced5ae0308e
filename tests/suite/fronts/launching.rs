//! Starting a browser, and leaving nothing of it behind.

use serde_json::json;

use super::browser_process::stand_in;
use crate::harness::{Client, Route, Site};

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
