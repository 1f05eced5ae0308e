//! `serve --shared`.

use serde_json::json;

use crate::harness::{Client, Route, Site, eventually};
use crate::shell::{Shell, signal};

#[test]
fn agents_share_one_browser_keep_their_own_tabs_and_outlive_it() {
    let (site, shell) = (Site::start(), Shell::new());
    let agent = |name: &str| {
        let client = Client::start(&mut shell.command(&["serve", "--shared"]));
        client.call("goto", json!({"url": site.page(&format!("/{name}"), name)})).succeeded();
        client
    };
    let (one, two) = (agent("Alder"), agent("Birch"));
    one.call("snapshot", json!({})).has("Alder");
    two.call("snapshot", json!({})).has("Birch");
    two.call("pdf", json!({"path": "birch.pdf"})).succeeded();
    assert!(shell.path("birch.pdf").exists());
    let tabs = || two.call("health", json!({})).json()["tabs"].take();
    assert_eq!(tabs(), 2);
    assert!(one.finish().success());
    eventually("the first agent's tab to close", || (tabs() == 1).then_some(()));
    assert!(shell.feed(2, &["serve", "--shared", "--tools", "goto"], "").1.contains("--tools"));

    let held = site.route("/held", Route::body("").held());
    let under_way = two.begin("goto", json!({"url": held}));
    eventually("the request", || site.requests().iter().any(|line| line.contains("/held")).then_some(()));
    assert!(signal(shell.status()["pid"].as_u64().unwrap(), libc::SIGKILL));
    under_way.reply().failed().has("ended during the call");
    two.call("goto", json!({"url": site.page("/", "Cedar")})).succeeded().has("Cedar");
    shell.run(&["stop"]);
    eventually("the news", || two.call("health", json!({})).text.contains("ended").then_some(()));
    assert!(two.finish().success());
}
