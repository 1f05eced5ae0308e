//! The limits on tabs, sessions and files. Those on text, images and requests are tested with their tools.

use std::os::unix::process::CommandExt;

use serde_json::json;

use crate::fronts::browser_process::Chromium;
use crate::harness::{Client, Site, binary, serving};

#[test]
fn the_limits_on_tabs_and_sessions_are_refusals_that_lose_nothing() {
    let client = Client::start(&mut serving("lightpanda"));
    let open = |session: &str| client.call("open_tab", json!({"url": "about:blank", "session": session}));
    (0..100).for_each(|_| drop(open("full").succeeded()));
    open("full").failed().has("100 tabs").has("close_tab");
    for number in 1..200 {
        client
            .call("route", json!({"action": "block", "pattern": "ads", "session": number.to_string()}))
            .succeeded();
    }
    open("one more").failed().has("200 sessions").has("close_session");
    assert_eq!(client.call("health", json!({"session": "full"})).json()["tabs"], 100);
    client.call("close_session", json!({"session": "1"})).succeeded();
    open("one more").succeeded();
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let (site, folder, browser) =
        (Site::start(), tempfile::tempdir().unwrap(), Chromium::start("about:blank"));
    let mut command = binary();
    command.args(["serve", "--cdp-url", &browser.socket]).current_dir(&folder);
    // To a writer, a limit on the size of files is a disk that fills up half-way.
    let fill_at_1000_bytes = || {
        // SAFETY: both may be called between fork and exec.
        unsafe {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 1000, rlim_max: 1000 });
        }
        Ok(())
    };
    // SAFETY: see above.
    let client = Client::start(unsafe { command.pre_exec(fill_at_1000_bytes) });
    std::fs::write(folder.path().join("page.png"), "old").unwrap();
    client.call("goto", json!({"url": site.fixture("navigation/second")})).succeeded();
    for (tool, path) in [("screenshot", "page.png"), ("pdf", "page.pdf"), ("pdf", "page.png/inner.pdf")] {
        client.call(tool, json!({"path": path, "overwrite": true})).failed().has("Could not write");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(std::fs::read(folder.path().join("page.png")).unwrap(), b"old");
}
