use std::process::Command;

use serde_json::json;

use crate::fronts::browser_process::stand_in;
use crate::harness::{Client, eventually, serving};

#[test]
fn it_passes_with_evidence_and_only_one_runs_at_a_time() {
    for engine in ["chromium", "firefox"] {
        let client = Client::start(&mut serving(engine));
        let [first, second] = [(); 2].map(|()| client.begin("verify", json!({})));
        second.reply().failed().has("already running");
        let evidence = first.reply().succeeded().result["structuredContent"].take();
        let wanted = json!({"status": "passed", "network": "disabled", "input": "open-source runtime", "engine": engine});
        assert!(
            wanted.as_object().unwrap().iter().all(|(name, value)| evidence[name] == *value),
            "{evidence}"
        );
        let sum =
            Command::new("shasum").args(["-a", "256", evidence["browserPath"].as_str().unwrap()]).output();
        assert_eq!(evidence["browserSha256"], String::from_utf8_lossy(&sum.unwrap().stdout)[..64]);
        assert_eq!(client.call("health", json!({})).json()["connected"], false);
    }
}

#[test]
fn an_engine_that_draws_nothing_fails_at_the_screenshot_as_capabilities_says() {
    let client = Client::start(&mut serving("lightpanda"));
    let said = client.call("capabilities", json!({})).succeeded().result["structuredContent"].take();
    assert!(
        ["screenshot", "verify"]
            .iter()
            .all(|tool| said["unsupported"].as_array().unwrap().contains(&json!(tool)))
    );
    client.call("verify", json!({})).failed().has("step \"screenshot\"");
}

#[test]
fn it_gets_no_environment_and_is_killed_when_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let hanging = stand_in(folder.path(), r#"env > "$here/env"; echo $$ > "$here/pid"; exec sleep 600"#);
    let client =
        Client::start(serving("chromium").args(["--browser-path", &hanging]).env("CLOUD_KEY", "hush"));
    let call = client.begin("verify", json!({}));
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    let pid: i32 = eventually("the browser starts", || read("pid").trim().parse().ok());
    assert!(read("env").contains("PATH=") && !read("env").contains("hush"));
    client.notify("notifications/cancelled", json!({"requestId": call.id}));
    // SAFETY: signal 0 only asks whether the process is there.
    eventually("the browser ends", || (unsafe { libc::kill(pid, 0) } != 0).then_some(()));
}

#[test]
fn a_browser_that_multiplies_is_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let breeding = stand_in(folder.path(), "for _ in $(seq 70); do sleep 600 & done; wait");
    Client::serve(&["--browser-path", &breeding]).call("verify", json!({})).failed().has("over 64 processes");
}
